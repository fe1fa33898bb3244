//! Stepping any automaton.
//!
//! Cells come and go as planes of bits. A rule that is a circuit steps them as they are. A `table` or a rule that counts
//! over a long `range` steps a *sheet*, which has a byte for each cell, and converts them on the way in and out.

mod blocks;
mod range;
mod sieve;
mod table;

use super::isa::{Isa, Task};
use super::vector::{BYTE_ONES, Lanes, Vector};
use super::{Cutout, Kernel};
use crate::model::area::Area;
use crate::model::automaton::{Automaton, Coding, Family};
use crate::model::grid::{BLOCK_SIDE, low_bits};
use crate::model::table::Lookup;
use std::sync::OnceLock;

pub(crate) use blocks::PATCH_SIDE;

/// A loop may read and write this many bytes beyond the last cell of a sheet.
const OVERHANG: usize = 2 * BLOCK_SIDE;

#[derive(Debug)]
pub(crate) struct Stepper {
    pub coding: Coding,
    /// See [`Automaton::live_layers`].
    pub live_layers: usize,
    pub range: usize,
    /// If the automaton is no circuit, this is Life's and unused.
    pub kernel: Kernel,
    is_circuit: bool,
    family: Family,
    /// Made when first needed.
    sheet_rule: OnceLock<Option<SheetRule>>,
}

#[derive(Debug)]
enum SheetRule {
    Table(table::Stages),
    Sieve(sieve::Sifter),
    Range(range::Counter),
}

/// One thread's working room, for one stepper.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    sheet: Vec<u8>,
    next: Vec<u8>,
    walls: Vec<u8>,
    lines: Vec<Lanes>,
    counted: Vec<Lanes>,
    keys: Vec<u16>,
    sums: range::Sums,
}

/// Makes a vector at least so long, and its overhang.
fn with_room<T: Copy + Default>(items: &mut Vec<T>, length: usize) -> &mut [T] {
    if items.len() < length + OVERHANG {
        items.reserve_exact(length + OVERHANG - items.len());
        items.resize(length + OVERHANG, T::default());
    }
    items
}

impl Stepper {
    pub fn new(automaton: &Automaton, isa: Isa) -> Self {
        let kernel = Kernel::of(automaton, isa);
        Self {
            coding: automaton.coding(),
            live_layers: automaton.live_layers(),
            range: automaton.range(),
            is_circuit: kernel.is_some(),
            family: automaton.family.clone(),
            sheet_rule: OnceLock::new(),
            kernel: kernel.unwrap_or_else(|| Kernel::new(Default::default(), isa)),
        }
    }

    /// The most that a rule's table takes, with a stepper's own form of it. No other rule takes much.
    pub fn bytes_for(automaton: &Automaton) -> u64 {
        let Family::Table(table) = &automaton.family else { return 0 };
        let lookup = match &table.lookup {
            Lookup::Diagram(diagram) => table::bytes_for(diagram),
            Lookup::Sieve(sieve) => 2 * sieve.bytes(),
        };
        (lookup + table.source.as_ref().map_or(0, |(text, _)| text.len())) as u64
    }

    /// Whether the kernel steps it, and no sheet is needed.
    pub fn is_circuit(&self) -> bool {
        self.is_circuit
    }

    fn sheet_rule(&self) -> Option<&SheetRule> {
        let make = || match &self.family {
            Family::Table(table) => Some(match &table.lookup {
                Lookup::Diagram(diagram) => SheetRule::Table(table::Stages::new(diagram)),
                Lookup::Sieve(sieve) => SheetRule::Sieve(sieve::Sifter::new(sieve, &table.inputs)),
            }),
            Family::Range(rule) => Some(SheetRule::Range(range::Counter::new(rule))),
            _ => None,
        };
        self.sheet_rule.get_or_init(make).as_ref()
    }

    /// Whether Hashlife's leaves should be patches of bytes, which are smaller and so repeat more. That pays even for
    /// WireWorld, which is a circuit.
    pub fn wants_patches(&self) -> bool {
        matches!(self.family, Family::Table(_)) && self.coding.states > 2
    }

    /// How far from all other cells one can be born, if that is less than the range.
    pub fn birth_range(&self) -> Option<usize> {
        if let Some(SheetRule::Range(counter)) = self.sheet_rule() { counter.birth_range } else { None }
    }

    /// Roughly what a step takes for each cell.
    pub fn seconds_per_cell(&self) -> f64 {
        match (!self.is_circuit).then(|| self.sheet_rule()).flatten() {
            None => self.kernel.seconds_per_cell(),
            Some(SheetRule::Table(stages)) => stages.seconds_per_cell(),
            Some(SheetRule::Sieve(sifter)) => sifter.seconds_per_cell(),
            Some(SheetRule::Range(counter)) => counter.seconds_per_cell(),
        }
    }

    /// The most that a scratch and two cutouts take, to step a sheet with some sides.
    pub fn scratch_bytes(&self, [width, height]: [usize; 2]) -> u64 {
        let each = match self.sheet_rule() {
            Some(SheetRule::Table(stages)) => stages.len() * size_of::<u16>(),
            Some(SheetRule::Range(counter)) => counter.bytes_per_sum(),
            _ => 0,
        };
        ((width + BLOCK_SIDE) * (height + 16) * (8 * (2 + each) + 2 * self.coding.layers()) / 8) as u64
    }

    /// Writes to `new` the cells of an area one step after `old`, which is of an odd or an even generation. The area starts
    /// at a column of `new`, and what it can see at a column of `old`.
    pub fn step_sheet(&self, old: &Cutout, area: Area, odd: bool, scratch: &mut Scratch, new: &mut Cutout) {
        self.kernel.isa.run(Sheet { stepper: self, old, area, odd, scratch, new });
    }

    /// One step from `sheet` to `next`, in which the cells lie a range farther north and west.
    #[inline]
    fn step_bytes(&self, stride: usize, sides: [usize; 2], odd: bool, scratch: &mut Scratch) {
        let (Scratch { sheet, next, keys, sums, .. }, isa) = (scratch, self.kernel.isa);
        let (inner, next) = (sides.map(|side| side - 2 * self.range), with_room(next, stride * sides[1]));
        match self.sheet_rule().expect("a circuit steps planes") {
            SheetRule::Table(stages) => isa.run(table::Step { stages, sheet, stride, inner, next, keys }),
            SheetRule::Sieve(sifter) => sifter.step(sheet, stride, inner, next),
            SheetRule::Range(counter) => isa.run(range::Step { counter, sheet, stride, inner, odd, next, sums }),
        }
    }
}

/// Writes the states of 64 cells, given their `word` in each layer. Only species, which need no sheet, are one-hot.
#[inline(always)]
fn spell<V: Vector>(layers: usize, word: impl Fn(usize) -> u64, states: &mut [u8]) {
    let mut sum = V::splat(0);
    for layer in (0..layers).rev() {
        sum = sum.plus(sum).or(V::of_bytes(&V::spell_bits(word(layer), 0, 1)));
    }
    states[..BLOCK_SIDE].copy_from_slice(&sum.bytes());
}

/// The reverse: `put` hears each layer and its word.
#[inline(always)]
fn unspell<V: Vector>(layers: usize, states: &[u8], mut put: impl FnMut(usize, u64)) {
    let mut states = V::of_bytes(states.first_chunk().expect("a sheet has an overhang"));
    for layer in 0..layers {
        put(layer, V::find_bytes(&states.and(V::splat(BYTE_ONES)).bytes(), 1));
        states = states.shr(1);
    }
}

struct Sheet<'a> {
    stepper: &'a Stepper,
    old: &'a Cutout,
    area: Area,
    odd: bool,
    scratch: &'a mut Scratch,
    new: &'a mut Cutout,
}

impl Task for Sheet<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { stepper, old, area, odd, scratch, new } = self;
        let (seen, layers) = (area.grown(stepper.range as i64), stepper.coding.layers());
        let sides @ [stride, height] = seen.sides();
        let sheet = with_room(&mut scratch.sheet, stride * height);
        // The last cells of each row spill into the next, so they are written first.
        for x in (0..stride).step_by(BLOCK_SIDE).rev() {
            let (words, pitch) = (old.words_from([seen.start[0] + x as i64, seen.start[1]]), old.layer_words());
            for y in 0..height {
                spell::<V>(
                    layers,
                    #[inline(always)]
                    |layer| words[layer * pitch + y],
                    &mut sheet[y * stride + x..],
                );
            }
        }
        stepper.step_bytes(stride, sides, odd, scratch);
        let ([width, height], pitch) = (area.sides(), new.layer_words());
        for x in (0..width).step_by(BLOCK_SIDE) {
            let words = new.words_from_mut([area.start[0] + x as i64, area.start[1]]);
            let used = low_bits(BLOCK_SIDE.min(width - x));
            for y in 0..height {
                let states = &scratch.next[y * stride + x..];
                unspell::<V>(
                    layers,
                    states,
                    #[inline(always)]
                    |layer, word| words[layer * pitch + y] = word & used,
                );
            }
        }
    }
}
