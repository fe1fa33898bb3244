//! One step of a world, in which each species has a layer.
//!
//! A *tally* of neighbours is a binary number in several vectors, one for each digit.

use super::{Field, read, transposed};
use crate::kernel::vector::{LANES, Lanes, Vector};
use crate::model::grid::{low_bits, set_bits};
use crate::model::species::{self, MOST_SPECIES};

/// Bit n of a set of tallies stands for a tally of n.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::kernel) struct Species {
    offsets: Vec<[i8; 2]>,
    survival: u64,
    birth: u64,
    observe_others: bool,
    push_out: bool,
}

impl Species {
    /// It has been checked.
    pub(super) fn new(species: &species::Species) -> Self {
        Self {
            offsets: species.neighbourhood.offsets().collect(),
            survival: species.survival.iter().map(|count| 1 << count).sum(),
            birth: species.birth.iter().map(|count| 1 << count).sum(),
            observe_others: species.observe_others,
            push_out: species.push_out,
        }
    }

    pub(super) fn transposed(&self) -> Self {
        Self { offsets: transposed(&self.offsets), ..*self }
    }

    pub(super) fn gates(&self) -> usize {
        8 * self.offsets.len() + 60
    }
}

#[inline(always)]
pub(super) fn step<V: Vector>(field: Field, list: &[Species], range: usize) {
    // Each neighbour holds one being at most, so even a sum of tallies is at most 8, or 48 at the longest range.
    if range == 1 { step_with::<V, 4>(field, list, range) } else { step_with::<V, 6>(field, list, range) }
}

#[inline(always)]
fn step_with<V: Vector, const DIGITS: usize>(field: Field, list: &[Species], range: usize) {
    let (mut claims, anyone_observes) = ([Lanes::default(); MOST_SPECIES], list.iter().any(|it| it.observe_others));
    let mut layers = [[&[][..]; 2]; MOST_SPECIES];
    let layers = &mut layers[..list.len()];
    layers.iter_mut().enumerate().for_each(|(layer, slots)| *slots = [field.old(layer, range), field.next(layer)]);
    for at in 0..field.length / LANES {
        let (mut occupied, mut total) = (V::splat(0), [V::splat(0); DIGITS]);
        for [old, _] in &*layers {
            occupied = occupied.or(read(&old[at]));
        }
        for (layer, (species, claim)) in list.iter().zip(&mut claims).enumerate() {
            let (held, tally) = (
                read::<V>(&layers[layer][0][at]),
                tally::<V, DIGITS>(
                    #[inline(always)]
                    |offset| field.neighbour(layer, range, at, offset),
                    &species.offsets,
                ),
            );
            let born = is_among(tally, species.birth).and(if species.push_out { held } else { occupied }.not());
            claim.set(if species.observe_others { born } else { born.or(is_among(tally, species.survival).and(held)) });
            if anyone_observes {
                let mut carry = V::splat(0);
                for (total, digit) in total.iter_mut().zip(tally) {
                    (*total, carry) = V::add(*total, digit, carry);
                }
            }
        }
        // The last claimant wins.
        let mut taken = V::splat(0);
        for ((species, claim), [old, new]) in list.iter().zip(&claims).zip(&*layers).rev() {
            let mut claim = claim.get::<V>();
            if species.observe_others {
                claim = claim.or(is_among(total, species.survival).and(read(&old[at])));
            }
            new[at].set(claim.and(taken.not()).words());
            taken = taken.or(claim);
        }
    }
}

/// Adds neighbours four at a time: three full adders leave a single carry, worth four.
#[inline(always)]
fn tally<V: Vector, const DIGITS: usize>(neighbour: impl Fn([i8; 2]) -> V, offsets: &[[i8; 2]]) -> [V; DIGITS] {
    let (mut digits, (fours, rest)) = ([V::splat(0); DIGITS], offsets.as_chunks());
    for &[a, b, c, d] in fours {
        let (ones, first_two) = V::add(digits[0], neighbour(a), neighbour(b));
        let (ones, second_two) = V::add(ones, neighbour(c), neighbour(d));
        let (twos, four) = V::add(digits[1], first_two, second_two);
        (digits[0], digits[1]) = (ones, twos);
        increment(&mut digits[2..], four);
    }
    for &offset in rest {
        increment(&mut digits, neighbour(offset));
    }
    digits
}

#[inline(always)]
fn increment<V: Vector>(digits: &mut [V], mut carry: V) {
    for digit in digits {
        (*digit, carry) = (digit.xor(carry), digit.and(carry));
    }
}

/// The cells whose tallies are in a set. That flips at each threshold where the set starts or stops.
#[inline(always)]
fn is_among<V: Vector, const DIGITS: usize>(tally: [V; DIGITS], set: u64) -> V {
    let mut members = V::splat((set & 1).wrapping_neg());
    for threshold in set_bits((set ^ set << 1) & !1 & low_bits(1 << DIGITS)) {
        // From the lowest digit up: a greater digit wins, a lesser one loses, an equal one changes nothing.
        let mut reaches = V::splat(!0);
        for (place, digit) in tally.into_iter().enumerate() {
            reaches = if threshold >> place & 1 == 1 { reaches.and(digit) } else { reaches.or(digit) };
        }
        members = members.xor(reaches);
    }
    members
}
