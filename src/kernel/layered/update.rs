//! The loops that come before and after the two-state circuit: marking the cells that count as neighbours, and making
//! the new layers from the outcomes.

use super::rule::LayerRule;
use super::species;
use super::strided::{SharedVector, StridedLayers, read};
use crate::kernel::vector::{LANES, Lanes, SimdTask, Vector, shared_vectors};
use std::cell::Cell;

/// Calls a function whose last constant is a number of layers, so that its loops over them are unrolled.
macro_rules! with_layers {
    ($layers:expr, $function:ident $arguments:tt) => {
        match $layers {
            1 => $function::<V, 1> $arguments,
            2 => $function::<V, 2> $arguments,
            3 => $function::<V, 3> $arguments,
            4 => $function::<V, 4> $arguments,
            5 => $function::<V, 5> $arguments,
            6 => $function::<V, 6> $arguments,
            7 => $function::<V, 7> $arguments,
            _ => $function::<V, 8> $arguments,
        }
    };
}

/// The task of setting `marks` for the cells that are in state 1.
pub(in crate::kernel) struct MarkStateOne<'a> {
    pub cells: &'a StridedLayers<'a>,
    pub layers: usize,
    pub marks: &'a [Cell<u64>],
}

impl SimdTask for MarkStateOne<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        with_layers!(self.layers, mark_state_one(*self.cells, shared_vectors(self.marks)))
    }
}

#[inline(always)]
fn mark_state_one<V: Vector, const LAYERS: usize>(cells: StridedLayers, marks: &[SharedVector]) {
    let layers: [_; LAYERS] = std::array::from_fn(
        #[inline(always)]
        |layer| cells.all_old(layer),
    );
    for (at, marks) in marks[..cells.vectors_read()].iter().enumerate() {
        let mut is_one: V = read(&layers[0][at]);
        for layer in &layers[1..] {
            is_one = is_one.and(read::<V>(&layer[at]).not());
        }
        marks.set(is_one.words());
    }
}

/// The task of making the new layers from the old ones, and from the circuit's `outcomes`.
pub(in crate::kernel) struct Update<'a> {
    pub rule: &'a LayerRule,
    pub layers: usize,
    pub range: usize,
    /// Whether the outcomes are those of the opposite rule.
    pub inverts: bool,
    pub cells: &'a StridedLayers<'a>,
    pub outcomes: &'a [Lanes],
}

impl SimdTask for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { rule, layers, range, inverts, cells: &cells, outcomes } = self;
        let (outcomes, flip) = (&outcomes[..cells.length / LANES], V::splat(u64::from(inverts).wrapping_neg()));
        match rule {
            LayerRule::Binary => {}
            &LayerRule::Generations(states) => {
                with_layers!(layers, update_generations(cells, states, outcomes, flip))
            }
            LayerRule::History(neighbours) => update_history(cells, neighbours, outcomes, flip),
            LayerRule::WireWorld => update_wireworld::<V>(cells, outcomes),
            LayerRule::Species(list) => species::step::<V>(cells, list, range),
        }
    }
}

/// Updates the layers under Generations, where they are a binary counter for each cell. The counter goes up unless the
/// cell is empty or survives. `flip` is all ones if the outcomes must be inverted.
#[inline(always)]
fn update_generations<V: Vector, const LAYERS: usize>(
    cells: StridedLayers,
    states: usize,
    outcomes: &[Lanes],
    flip: V,
) {
    let layers: [_; LAYERS] = std::array::from_fn(
        #[inline(always)]
        |layer| [cells.old(layer, 1), cells.next(layer)],
    );
    for (at, outcome) in outcomes.iter().enumerate() {
        let (mut digits, mut is_dying, mut is_last) = ([V::splat(0); LAYERS], V::splat(0), V::splat(!0));
        for (layer, (digit, [old, _])) in digits.iter_mut().zip(layers).enumerate() {
            *digit = read(&old[at]);
            is_dying = if layer > 0 { is_dying.or(*digit) } else { is_dying };
            // The last state always has the highest digit, and no other state has all of its digits.
            let is_unused = if layer + 1 < LAYERS { ((states as u64 - 1) >> layer & 1).wrapping_sub(1) } else { 0 };
            is_last = is_last.and(digit.or(V::splat(is_unused)));
        }
        let mut lives = outcome.get::<V>().xor(flip).and(is_dying.not());
        let mut carry = digits[0].or(is_dying).and(lives.not());
        for (digit, [_, new]) in digits.into_iter().zip(layers) {
            new[at].set(digit.xor(carry).and(is_last.not()).or(lives).words());
            (carry, lives) = (carry.and(digit), V::splat(0));
        }
    }
}

/// Updates the layers under History. A cell that dies goes from state 1 to 2, and from 3 or 5 to 4. One that is born
/// goes from 4 to 3, and otherwise to 1. State 6 is a boundary: it never changes, and kills what lives beside it.
#[inline(always)]
fn update_history<V: Vector>(cells: StridedLayers, neighbours: &[[i8; 2]], outcomes: &[Lanes], flip: V) {
    let (twos, fours) = (cells.all_old(1), cells.all_old(2));
    // Most patterns have no boundary, and get a loop that does not look for one. The quickest sign of that is an empty
    // third layer.
    if overlap::<V>(fours, fours) && overlap::<V>(twos, fours) {
        write_history(cells, neighbours, outcomes, flip);
    } else {
        write_history(cells, &[], outcomes, flip);
    }
}

/// Returns whether some cell is set in both layers.
#[inline(always)]
fn overlap<V: Vector>(first: &[SharedVector], second: &[SharedVector]) -> bool {
    let mut both = V::splat(0);
    for (first, second) in first.iter().zip(second) {
        both = both.or(read::<V>(first).and(read(second)));
    }
    both.any_lane() != 0
}

#[inline(always)]
fn write_history<V: Vector>(cells: StridedLayers, neighbours: &[[i8; 2]], outcomes: &[Lanes], flip: V) {
    let (old, new) =
        ([cells.old(0, 1), cells.old(1, 1), cells.old(2, 1)], [cells.next(0), cells.next(1), cells.next(2)]);
    for (at, outcome) in outcomes.iter().enumerate() {
        let (one, two, four): (V, V, V) = (read(&old[0][at]), read(&old[1][at]), read(&old[2][at]));
        let mut lives = outcome.get::<V>().xor(flip).and(two.and(four).not());
        for &offset in neighbours {
            let boundary = cells.neighbour::<V>(1, 1, at, offset).and(cells.neighbour(2, 1, at, offset));
            lives = lives.and(one.and(boundary).not());
        }
        // A birth or a death flips the second bit unless the cell is in state 0 or 5, and the third if it is in 3 or 4.
        let (flips, is_three_or_four) = (lives.xor(one), one.and(two).or(four.and(one.not())));
        new[0][at].set(lives.words());
        new[1][at].set(two.xor(flips.and(two.or(one.xor(four)))).words());
        new[2][at].set(four.xor(flips.and(is_three_or_four)).words());
    }
}

/// Updates the layers under WireWorld. A head (1) becomes a tail (2), a tail becomes a wire (3), and a wire becomes a
/// head if it has one or two heads beside it.
#[inline(always)]
fn update_wireworld<V: Vector>(cells: StridedLayers, outcomes: &[Lanes]) {
    let (old, new) = ([cells.old(0, 1), cells.old(1, 1)], [cells.next(0), cells.next(1)]);
    for (at, fires) in outcomes.iter().enumerate() {
        let (one, two): (V, V) = (read(&old[0][at]), read(&old[1][at]));
        new[0][at].set(two.words());
        new[1][at].set(one.or(two).xor(one.and(two).and(fires.get())).words());
    }
}
