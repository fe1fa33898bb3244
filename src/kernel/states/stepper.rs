//! [`Stepper`] chooses how an automaton is stepped, and holds its rule in that form.

use super::byte_grid::{ByteGrid, with_room};
use super::{masks, range, stages, table};
use crate::kernel::Kernel;
use crate::kernel::vector::Lanes;
use crate::model::automaton::{Automaton, Family};
use crate::model::bitmap::BLOCK_SIDE;
use crate::model::isa::Isa;
use crate::model::states::LayerCoding;
use crate::model::table::TableForm;
use std::sync::OnceLock;

/// Any automaton, prepared for stepping with one instruction set.
#[derive(Debug)]
pub(crate) struct Stepper {
    pub coding: LayerCoding,
    /// See [`Automaton::live_layers`].
    pub live_layers: usize,
    pub range: usize,
    /// The automaton's kernel. If the automaton is not a circuit, this is Life's, and only its instruction set is used.
    pub kernel: Kernel,
    is_circuit: bool,
    family: Family,
    /// The loop for bytes, if the family has one. It is made when it is first needed.
    byte_rule: OnceLock<Option<ByteRule>>,
}

/// A rule in the form that steps a [`ByteGrid`].
#[derive(Debug)]
pub(super) enum ByteRule {
    Table(stages::Stages),
    Masks(masks::MaskRule),
    Range(range::RangeCounter),
}

/// One thread's buffers, for use with one stepper.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// The cells as bytes before a step, and in `next` after it.
    pub(super) current: Vec<u8>,
    pub(super) next: Vec<u8>,
    /// 255 for each cell of `current` that is a wall.
    pub(super) walls: Vec<u8>,
    /// The layers of a block, as vectors.
    pub(super) lines: Vec<Lanes>,
    /// The outcomes of a two-state circuit.
    pub(super) outcomes: Vec<Lanes>,
    pub(super) keys: Vec<u16>,
    sums: range::SumBuffers,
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
            byte_rule: OnceLock::new(),
            kernel: kernel.unwrap_or_else(|| Kernel::new(Default::default(), isa)),
        }
    }

    /// Returns the most memory that a rule table takes, with a stepper's own form of it. Other rules take next to none.
    pub fn bytes_for(automaton: &Automaton) -> u64 {
        let Family::Table(table) = &automaton.family else { return 0 };
        let lookup = match &table.lookup {
            TableForm::Diagram(diagram) => stages::bytes_for(diagram),
            TableForm::Masks(masks) => 2 * masks.bytes(),
        };
        (lookup + table.source.as_ref().map_or(0, |(text, _)| text.len())) as u64
    }

    /// Returns whether the kernel steps this automaton, so that its cells need not be bytes.
    pub fn is_circuit(&self) -> bool {
        self.is_circuit
    }

    pub(super) fn byte_rule(&self) -> Option<&ByteRule> {
        let make = || match &self.family {
            Family::Table(table) => Some(match &table.lookup {
                TableForm::Diagram(diagram) => {
                    ByteRule::Table(stages::Stages::new(diagram, self.kernel.isa != Isa::Portable))
                }
                TableForm::Masks(masks) => ByteRule::Masks(masks::MaskRule::new(masks, &table.inputs)),
            }),
            Family::Range(rule) => Some(ByteRule::Range(range::RangeCounter::new(rule))),
            _ => None,
        };
        self.byte_rule.get_or_init(make).as_ref()
    }

    /// Returns whether Hashlife's leaves should be patches of 8 x 8 bytes, which are smaller and so repeat more often.
    /// That pays even for WireWorld, which is a circuit.
    pub fn wants_patches(&self) -> bool {
        matches!(self.family, Family::Table(_)) && self.coding.states > 2
    }

    /// Returns the farthest from all live cells that a cell can be born, if that is less than the range.
    pub fn birth_range(&self) -> Option<usize> {
        if let Some(ByteRule::Range(counter)) = self.byte_rule() { counter.birth_range } else { None }
    }

    /// Estimates the seconds that a step takes for each cell.
    pub fn seconds_per_cell(&self) -> f64 {
        match (!self.is_circuit).then(|| self.byte_rule()).flatten() {
            None => self.kernel.seconds_per_cell(),
            Some(ByteRule::Table(stages)) => stages.seconds_per_cell(),
            Some(ByteRule::Masks(mask_rule)) => mask_rule.seconds_per_cell(),
            Some(ByteRule::Range(counter)) => counter.seconds_per_cell(),
        }
    }

    /// Returns the most memory that a [`Scratch`] needs to step a byte grid of this `width` and `height`.
    pub fn scratch_bytes(&self, [width, height]: [usize; 2]) -> u64 {
        let each = match self.byte_rule() {
            Some(ByteRule::Table(stages)) => stages.len() * size_of::<u16>(),
            Some(ByteRule::Range(counter)) => counter.bytes_per_sum(),
            _ => 0,
        };
        ((width + BLOCK_SIDE) * (height + 1) * (2 + each)) as u64
    }

    /// Returns an empty byte grid in `scratch`, for the caller to fill and then to step with [`Self::step_grid`].
    #[inline]
    pub fn blank_grid<'a>(&self, [width, height]: [usize; 2], scratch: &'a mut Scratch) -> ByteGrid<&'a mut [u8]> {
        let cells = with_room(&mut scratch.current, width * height);
        cells[..width * height].fill(0);
        ByteGrid { cells, stride: width }
    }

    /// Steps the grid that [`Self::blank_grid`] gave, from an `odd` or an even generation. Returns the new cells,
    /// which lack a margin as wide as the range.
    #[inline]
    pub fn step_grid<'a>(&self, sides: [usize; 2], odd: bool, scratch: &'a mut Scratch) -> ByteGrid<&'a [u8]> {
        self.step_into_next(sides[0], sides, odd, scratch);
        ByteGrid { cells: &scratch.next, stride: sides[0] }
    }

    /// Takes one step from the scratch's `current` to its `next`, where the cells lie one range farther north and west.
    #[inline]
    pub(super) fn step_into_next(&self, stride: usize, sides: [usize; 2], odd: bool, scratch: &mut Scratch) {
        let (Scratch { current, next, keys, sums, .. }, isa) = (scratch, self.kernel.isa);
        let (inner, next) = (sides.map(|side| side - 2 * self.range), with_room(next, stride * sides[1]));
        match self.byte_rule().expect("a circuit is not stepped as bytes") {
            ByteRule::Table(stages) => isa.run(table::TableStep { stages, current, stride, inner, next, keys }),
            ByteRule::Masks(mask_rule) => mask_rule.step(current, stride, inner, next),
            ByteRule::Range(counter) => isa.run(range::RangeStep { counter, current, stride, inner, odd, next, sums }),
        }
    }
}
