//! Rules with more than two states, on one plane of bits for each layer.
//!
//! Generations, History and WireWorld each mark the cells that count as neighbours, slide a two-state circuit over the
//! marks, and then update the layers with a few gates. Species add up their neighbours themselves.

mod species;

use super::Kernel;
use super::isa::Task;
use super::slide::shared;
use super::vector::{LANES, Lanes, Vector, shared_vectors};
use crate::model::automaton::{Automaton, Family};
use crate::model::rule::Rule;
use species::Species;
use std::cell::Cell;

/// The layers of some cells, laid out so that each neighbour of a word is a fixed distance from it. Every engine has such
/// a layout. Distances are in words.
///
/// A step writes each word of new cells at its north-west neighbour, less `source`.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub words: &'a [Cell<u64>],
    /// From one layer to the next.
    pub layer: usize,
    /// Where the old cells start in each layer.
    pub source: usize,
    /// The words of new cells in each layer: whole vectors.
    pub length: usize,
    /// To the next cell east, or 0 if that is the next bit of the same word.
    pub across: usize,
    /// To the next cell south.
    pub down: usize,
}

/// What a rule does beyond its two-state circuit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Planes {
    /// Nothing.
    Binary,
    /// Of so many states.
    Generations(usize),
    /// Given the neighbours that a boundary kills, as east and south.
    History(Vec<[i8; 2]>),
    WireWorld,
    Species(Vec<Species>),
}

impl Planes {
    /// With the rule for the cells that count. `None` if the automaton is no circuit.
    pub fn of(automaton: &Automaton) -> Option<(Self, Rule)> {
        if let Some(rule) = automaton.rule() {
            return Some((Self::Binary, rule));
        }
        match &automaton.family {
            &Family::Generations(rule, states) => Some((Self::Generations(states), rule)),
            Family::History(marked) => {
                let is_seen = |at: &[i8; 2]| marked.neighbourhood as usize & Rule::weight(at.map(i64::from)) != 0;
                let neighbours = (0..9).map(|at| [at % 3 - 1, at / 3 - 1]).filter(is_seen).collect();
                Some((Self::History(neighbours), marked.on_odd_states()))
            }
            Family::Table(table) if table.is_wireworld() => {
                Some((Self::WireWorld, Rule::from_fn(|heads| matches!(heads.count_ones(), 1 | 2))))
            }
            Family::Species(list) => Some((Self::Species(list.iter().map(Species::new).collect()), Rule::default())),
            _ => None,
        }
    }

    pub fn transposed(&self) -> Self {
        match self {
            Self::History(neighbours) => Self::History(transposed(neighbours)),
            Self::Species(list) => Self::Species(list.iter().map(Species::transposed).collect()),
            other => other.clone(),
        }
    }

    /// Roughly what it adds to the circuit's gates.
    pub fn gates(&self) -> usize {
        match self {
            Self::Binary => 0,
            Self::Generations(states) => 10 * (states - 1).ilog2() as usize + 10,
            Self::History(_) => 25,
            Self::WireWorld => 15,
            Self::Species(list) => list.iter().map(Species::gates).sum(),
        }
    }
}

fn transposed(offsets: &[[i8; 2]]) -> Vec<[i8; 2]> {
    offsets.iter().map(|&[east, south]| [south, east]).collect()
}

impl Kernel {
    /// Takes one step. `slide` applies the two-state circuit in the field's layout, from some old cells to new ones.
    #[inline(always)]
    pub fn step_field(&self, field: Field, scratch: &mut Vec<Lanes>, slide: impl Fn(&[Cell<u64>], &[Cell<u64>])) {
        if self.is_binary() {
            slide(&field.words[field.source..], field.words);
        } else {
            self.step_planes(&field, scratch, &slide);
        }
    }

    #[inline(never)]
    fn step_planes(&self, field: &Field, scratch: &mut Vec<Lanes>, slide: &Slider) {
        scratch.resize(scratch.len().max(field.source / LANES + field.vectors_read() + 1), Lanes::default());
        let counted = shared(Lanes::words_mut(scratch));
        match self.planes {
            Planes::Species(_) => {}
            // The cells that count are the first layer.
            Planes::History(_) | Planes::Generations(..=3) => slide(&field.words[field.source..], counted),
            _ => {
                self.isa.run(MarkStateOne { field, layers: self.layers, marks: &counted[field.source..] });
                slide(&counted[field.source..], counted);
            }
        }
        self.isa.run(Update { kernel: self, field, outcomes: scratch });
    }
}

/// Applies a two-state circuit, from some old cells to new ones.
type Slider<'a> = dyn Fn(&[Cell<u64>], &[Cell<u64>]) + 'a;

/// A vector of a field, which may be read and written.
type Slot = Cell<[u64; LANES]>;

#[inline(always)]
fn read<V: Vector>(slot: &Slot) -> V {
    V::load(&slot.get())
}

impl<'a> Field<'a> {
    /// Of so many lines that are vectors of [packed](super::slide::Lines) words, in layers that are `layer_lines` apart.
    #[inline(always)]
    pub(super) fn of_packed_lines(words: &'a mut [u64], layer_lines: usize, count: usize) -> Self {
        Self {
            words: shared(words),
            layer: LANES * layer_lines,
            source: 0,
            length: LANES * count,
            across: 0,
            down: LANES,
        }
    }

    /// The vectors of old cells that a step reads in each layer, at a range of 1.
    #[inline(always)]
    fn vectors_read(&self) -> usize {
        (self.length + 2 * (self.across + self.down)).div_ceil(LANES)
    }

    /// Those vectors.
    #[inline(always)]
    fn all_old(&self, layer: usize) -> &'a [Slot] {
        &shared_vectors(&self.words[layer * self.layer + self.source..])[..self.vectors_read()]
    }

    /// Where a layer's new cells go.
    #[inline(always)]
    fn next(&self, layer: usize) -> &'a [Slot] {
        &shared_vectors(&self.words[layer * self.layer..])[..self.length / LANES]
    }

    /// The same cells before a step of some range.
    #[inline(always)]
    fn old(&self, layer: usize, range: usize) -> &'a [Slot] {
        let first = layer * self.layer + self.source + range * (self.across + self.down);
        &shared_vectors(&self.words[first..])[..self.length / LANES]
    }

    /// The cells so far east and south of one vector of those.
    #[inline(always)]
    fn neighbour<V: Vector>(&self, layer: usize, range: usize, at: usize, [east, south]: [i8; 2]) -> V {
        let [x, y] = [east, south].map(|offset| range.wrapping_add_signed(offset.into()));
        let first = layer * self.layer + self.source + LANES * at + x * self.across + y * self.down;
        let cells: V = read(&shared_vectors(&self.words[first..first + LANES])[0]);
        if self.across > 0 { cells } else { cells.shr(east.max(0) as u32).shl((-east).max(0) as u32) }
    }
}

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

struct MarkStateOne<'a> {
    field: &'a Field<'a>,
    layers: usize,
    marks: &'a [Cell<u64>],
}

impl Task for MarkStateOne<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        with_layers!(self.layers, mark_state_one(*self.field, shared_vectors(self.marks)))
    }
}

#[inline(always)]
fn mark_state_one<V: Vector, const LAYERS: usize>(field: Field, marks: &[Slot]) {
    let layers: [_; LAYERS] = std::array::from_fn(
        #[inline(always)]
        |layer| field.all_old(layer),
    );
    for (at, marks) in marks[..field.vectors_read()].iter().enumerate() {
        let mut is_one: V = read(&layers[0][at]);
        for layer in &layers[1..] {
            is_one = is_one.and(read::<V>(&layer[at]).not());
        }
        marks.set(is_one.words());
    }
}

/// Makes the new layers from the old ones, and from the circuit's `outcomes`.
struct Update<'a> {
    kernel: &'a Kernel,
    field: &'a Field<'a>,
    outcomes: &'a [Lanes],
}

impl Task for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { kernel, field: &field, outcomes } = self;
        let (outcomes, flip) = (&outcomes[..field.length / LANES], V::splat(u64::from(kernel.inverts).wrapping_neg()));
        match &kernel.planes {
            Planes::Binary => {}
            &Planes::Generations(states) => {
                with_layers!(kernel.layers, update_generations(field, states, outcomes, flip))
            }
            Planes::History(neighbours) => update_history(field, neighbours, outcomes, flip),
            Planes::WireWorld => update_wireworld::<V>(field, outcomes),
            Planes::Species(list) => species::step::<V>(field, list, kernel.range),
        }
    }
}

/// The layers are a binary counter for each cell. It counts up unless the cell is empty or survives.
#[inline(always)]
fn update_generations<V: Vector, const LAYERS: usize>(field: Field, states: usize, outcomes: &[Lanes], flip: V) {
    let layers: [_; LAYERS] = std::array::from_fn(
        #[inline(always)]
        |layer| [field.old(layer, 1), field.next(layer)],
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

/// A cell that dies goes from 1 to 2, and from 3 or 5 to 4. One that is born goes from 4 to 3, and otherwise to 1.
/// State 6 is a boundary: it never changes, and kills what lives beside it.
#[inline(always)]
fn update_history<V: Vector>(field: Field, neighbours: &[[i8; 2]], outcomes: &[Lanes], flip: V) {
    let (twos, fours) = (field.all_old(1), field.all_old(2));
    // Most fields have no boundary, and get a loop that does not look for one. An empty third layer shows that soonest.
    if overlap::<V>(fours, fours) && overlap::<V>(twos, fours) {
        record_history(field, neighbours, outcomes, flip);
    } else {
        record_history(field, &[], outcomes, flip);
    }
}

/// Whether some cell is set in both layers.
#[inline(always)]
fn overlap<V: Vector>(first: &[Slot], second: &[Slot]) -> bool {
    let mut both = V::splat(0);
    for (first, second) in first.iter().zip(second) {
        both = both.or(read::<V>(first).and(read(second)));
    }
    both.any_lane() != 0
}

#[inline(always)]
fn record_history<V: Vector>(field: Field, neighbours: &[[i8; 2]], outcomes: &[Lanes], flip: V) {
    let (old, new) =
        ([field.old(0, 1), field.old(1, 1), field.old(2, 1)], [field.next(0), field.next(1), field.next(2)]);
    for (at, outcome) in outcomes.iter().enumerate() {
        let (one, two, four): (V, V, V) = (read(&old[0][at]), read(&old[1][at]), read(&old[2][at]));
        let mut lives = outcome.get::<V>().xor(flip).and(two.and(four).not());
        for &offset in neighbours {
            let boundary = field.neighbour::<V>(1, 1, at, offset).and(field.neighbour(2, 1, at, offset));
            lives = lives.and(one.and(boundary).not());
        }
        // Those that are born or die change the second bit unless they are in state 0 or 5, and the third if in 3 or 4.
        let (flips, is_three_or_four) = (lives.xor(one), one.and(two).or(four.and(one.not())));
        new[0][at].set(lives.words());
        new[1][at].set(two.xor(flips.and(two.or(one.xor(four)))).words());
        new[2][at].set(four.xor(flips.and(is_three_or_four)).words());
    }
}

/// A head (1) becomes a tail (2), a tail a wire (3), and a wire a head if it has one or two heads beside it.
#[inline(always)]
fn update_wireworld<V: Vector>(field: Field, outcomes: &[Lanes]) {
    let (old, new) = ([field.old(0, 1), field.old(1, 1)], [field.next(0), field.next(1)]);
    for (at, fires) in outcomes.iter().enumerate() {
        let (one, two): (V, V) = (read(&old[0][at]), read(&old[1][at]));
        new[0][at].set(two.words());
        new[1][at].set(one.or(two).xor(one.and(two).and(fires.get())).words());
    }
}
