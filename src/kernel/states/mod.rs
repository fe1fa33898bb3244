//! Stepping any automaton.
//!
//! A rule that is a circuit steps planes of bits. A `table` or a rule that counts over a long `range` steps a *sheet*: rows
//! of bytes, one for each cell. `blocks` has Hashlife's base cases for both.

mod blocks;
mod range;
mod sieve;
mod table;

use super::Kernel;
use super::vector::Lanes;
use crate::model::automaton::{Automaton, Coding, Family};
use crate::model::grid::BLOCK_SIDE;
use crate::model::isa::Isa;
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

/// Rows of states.
pub(crate) struct Sheet<T> {
    pub cells: T,
    pub stride: usize,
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

    /// The most that a scratch takes to step a sheet with some sides.
    pub fn scratch_bytes(&self, [width, height]: [usize; 2]) -> u64 {
        let each = match self.sheet_rule() {
            Some(SheetRule::Table(stages)) => stages.len() * size_of::<u16>(),
            Some(SheetRule::Range(counter)) => counter.bytes_per_sum(),
            _ => 0,
        };
        ((width + BLOCK_SIDE) * (height + 1) * (2 + each)) as u64
    }

    /// An empty sheet, for the caller to fill and then to step.
    #[inline]
    pub fn blank_sheet<'a>(&self, [width, height]: [usize; 2], scratch: &'a mut Scratch) -> Sheet<&'a mut [u8]> {
        let cells = with_room(&mut scratch.sheet, width * height);
        cells[..width * height].fill(0);
        Sheet { cells, stride: width }
    }

    /// Steps that sheet from an odd or an even generation, and returns all but its margin, which is as wide as the range.
    #[inline]
    pub fn step_sheet<'a>(&self, sides: [usize; 2], odd: bool, scratch: &'a mut Scratch) -> Sheet<&'a [u8]> {
        self.step_bytes(sides[0], sides, odd, scratch);
        Sheet { cells: &scratch.next, stride: sides[0] }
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
