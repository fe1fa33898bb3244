//! Steps a multi-species world, in which each species has a layer.
//!
//! A *tally* is each cell's number of neighbours of one species. It is a binary number, with a vector for each digit.
//! A species *claims* the cells in which it would be born or survive, and the last species to claim a cell gets it.

use super::strided::{StridedLayers, read};
use crate::kernel::vector::{LANES, Lanes, Vector};
use crate::model::bitmap::{low_bits, set_bits};
use crate::model::species::{self, MOST_SPECIES};

/// One species' rule, in the form that the loop reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::kernel) struct Species {
    /// The offsets (east, south) of a cell's neighbours.
    offsets: Vec<[i8; 2]>,
    /// The tallies at which a cell survives, with bit n for a tally of n. `birth` has the same form.
    survival: u64,
    birth: u64,
    /// Whether survival depends on the sum of all the species' tallies, and not just on this one's.
    observe_others: bool,
    /// Whether this species can be born in a cell that another holds.
    push_out: bool,
}

impl Species {
    /// Converts a `species` that has already been validated.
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

/// Returns `offsets` with east and south exchanged.
pub(super) fn transposed(offsets: &[[i8; 2]]) -> Vec<[i8; 2]> {
    offsets.iter().map(|&[east, south]| [south, east]).collect()
}

/// Advances `cells` by one step. `list` has the species of each layer.
#[inline(always)]
pub(super) fn step<V: Vector>(cells: StridedLayers, list: &[Species], range: usize) {
    // Each cell holds one species at most, so even a sum of tallies is at most 8, or 48 at the longest range.
    if range == 1 { step_with::<V, 4>(cells, list, range) } else { step_with::<V, 6>(cells, list, range) }
}

#[inline(always)]
fn step_with<V: Vector, const DIGITS: usize>(cells: StridedLayers, list: &[Species], range: usize) {
    let (mut claims, anyone_observes) = ([Lanes::default(); MOST_SPECIES], list.iter().any(|it| it.observe_others));
    let mut layers = [[&[][..]; 2]; MOST_SPECIES];
    let layers = &mut layers[..list.len()];
    layers.iter_mut().enumerate().for_each(|(layer, vectors)| *vectors = [cells.old(layer, range), cells.next(layer)]);
    for at in 0..cells.length / LANES {
        let (mut occupied, mut total) = (V::splat(0), [V::splat(0); DIGITS]);
        for [old, _] in &*layers {
            occupied = occupied.or(read(&old[at]));
        }
        for (layer, (species, claim)) in list.iter().zip(&mut claims).enumerate() {
            let (held, tally) = (
                read::<V>(&layers[layer][0][at]),
                tally::<V, DIGITS>(
                    #[inline(always)]
                    |offset| cells.neighbour(layer, range, at, offset),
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
        // The last species that claims a cell gets it.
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

/// Counts the neighbours at `offsets`. They are added four at a time, since three full adders then leave just one
/// carry, which is worth four.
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

/// Returns the cells whose `tally` is in `set`. Membership flips at each threshold where a range of the set starts or
/// stops, so the answer is the exclusive or of the tests `tally >= threshold`.
#[inline(always)]
fn is_among<V: Vector, const DIGITS: usize>(tally: [V; DIGITS], set: u64) -> V {
    let mut members = V::splat((set & 1).wrapping_neg());
    for threshold in set_bits((set ^ set << 1) & !1 & low_bits(1 << DIGITS)) {
        // Compare from the lowest digit up: a greater digit wins, a lesser one loses, and an equal one changes nothing.
        let mut reaches = V::splat(!0);
        for (place, digit) in tally.into_iter().enumerate() {
            reaches = if threshold >> place & 1 == 1 { reaches.and(digit) } else { reaches.or(digit) };
        }
        members = members.xor(reaches);
    }
    members
}
