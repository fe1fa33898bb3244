//! [`Kernel`] holds the circuits and the loops of one automaton. Each layout of cells adds its own methods to it, such
//! as `step_block` in `block.rs`.

use super::circuit::{Basis, Circuit};
use super::layered::{LayerRule, MarkStateOne, StridedLayers, Update};
use super::rule_loop::RuleLoop;
use super::scan::{LineLayout, shared};
use super::vector::{LANES, Lanes};
use crate::model::automaton::Automaton;
use crate::model::isa::Isa;
use crate::model::rule::Rule;
use std::cell::Cell;
use std::sync::OnceLock;

/// An automaton that is a circuit, compiled for one instruction set. It steps stored cells.
///
/// The circuits and their machine code are made when they are first needed, so a kernel is cheap to create.
#[derive(Debug)]
pub(crate) struct Kernel {
    /// The number of bitmaps that hold the cells' states.
    pub layers: usize,
    /// The distance from a cell to its farthest neighbour.
    pub range: usize,
    /// The two-state rule that is applied to the cells that count as neighbours.
    rule: Rule,
    /// What is done with the outcome of `rule` to get the new states.
    layer_rule: LayerRule,
    /// Whether cells can be born with no live cell near them.
    pub(super) fills_empty_space: bool,
    pub(super) isa: Isa,
    pub(super) is_life: bool,
    /// Whether the circuit's outcome must be inverted. A circuit cannot express B0, so it computes the opposite rule.
    inverts: bool,
    /// The code for steps from even generations and, if the rule strobes, for steps from odd ones.
    phases: Vec<Phase>,
    /// The number of gates in a step, which is the measure of its cost.
    gates: OnceLock<usize>,
    /// The kernel for a transposed grid, or `None` if transposing does not change the rule.
    transposed: OnceLock<Option<Box<Self>>>,
}

/// The code for steps from generations of one parity.
#[derive(Debug, Default)]
struct Phase {
    circuit: OnceLock<Circuit>,
    /// A loop for each [`LineLayout`].
    rule_loops: [OnceLock<RuleLoop>; 2],
}

impl Kernel {
    /// Returns the kernel for a two-state `rule`.
    pub fn new(rule: Rule, isa: Isa) -> Self {
        let phases = (0..=usize::from(rule.strobes())).map(|_| Phase::default()).collect();
        Self {
            layers: 1,
            range: 1,
            rule,
            layer_rule: LayerRule::Binary,
            fills_empty_space: false,
            isa: isa.min(Isa::best()),
            is_life: rule == Rule::life(),
            inverts: false,
            phases,
            gates: OnceLock::new(),
            transposed: OnceLock::new(),
        }
    }

    /// Returns the kernel for `automaton`, or `None` if that is not a circuit.
    pub fn of(automaton: &Automaton, isa: Isa) -> Option<Self> {
        let (layer_rule, rule) = LayerRule::of(automaton)?;
        if layer_rule == LayerRule::Binary {
            return Some(Self::new(rule, isa));
        }
        Some(Self {
            layers: automaton.coding().layers(),
            range: automaton.range(),
            layer_rule,
            fills_empty_space: automaton.fills_empty_space(),
            inverts: rule.lives(0),
            ..Self::new(rule.inverted_if_b0(), isa)
        })
    }

    /// Returns whether the automaton has two states and a neighbourhood within 3 x 3 cells.
    #[inline(always)]
    pub fn is_binary(&self) -> bool {
        matches!(self.layer_rule, LayerRule::Binary)
    }

    pub fn isa(&self) -> Isa {
        self.isa
    }

    /// Returns whether steps from odd generations differ from those from even ones.
    pub fn strobes(&self) -> bool {
        self.phases.len() > 1
    }

    /// Returns the kernel for a grid whose rows and columns are exchanged.
    pub fn transposed(&self) -> &Self {
        let other = || {
            let (rule, layer_rule) = (self.rule.transposed(), self.layer_rule.transposed());
            let Self { layers, range, fills_empty_space, inverts, .. } = *self;
            (rule != self.rule || layer_rule != self.layer_rule).then(|| {
                Box::new(Self { layers, range, layer_rule, fills_empty_space, inverts, ..Self::new(rule, self.isa) })
            })
        };
        self.transposed.get_or_init(other).as_deref().unwrap_or(self)
    }

    /// Estimates the seconds that a step takes for each cell.
    pub fn seconds_per_cell(&self) -> f64 {
        let per_gate = match self.isa {
            Isa::Avx512 => 0.33e-12,
            Isa::Avx2 => 0.36e-12,
            Isa::Portable if self.is_life => 1.2e-12,
            Isa::Portable => 3e-12,
        };
        (self.gates() + 2) as f64 * per_gate
    }

    /// Generates the code that steps blocks and tiles now, so that the first step does not have to.
    pub fn prepare(&self) {
        self.rule_loops(LineLayout::Packed, false);
    }

    pub(super) fn gates(&self) -> usize {
        *self.gates.get_or_init(|| self.circuit(0).cost() + self.layer_rule.gates())
    }

    fn circuit(&self, phase: usize) -> &Circuit {
        self.phases[phase]
            .circuit
            .get_or_init(|| Circuit::new(&self.rule.on_stored_cells(phase == 1), Basis::of(self.isa)))
    }

    /// Returns the loop for a step from an `odd` or an even generation.
    #[inline(always)]
    pub(super) fn rule_loop(&self, layout: LineLayout, odd: bool) -> &RuleLoop {
        let phase = usize::from(odd && self.strobes());
        self.phases[phase].rule_loops[layout as usize]
            .get_or_init(|| RuleLoop::new(self.circuit(phase), self.is_life, layout, self.isa))
    }

    /// Returns the loops for a step from an `odd` or an even generation, and for the step after it.
    #[inline(always)]
    pub(super) fn rule_loops(&self, layout: LineLayout, odd: bool) -> [&RuleLoop; 2] {
        [self.rule_loop(layout, odd), self.rule_loop(layout, !odd)]
    }

    /// Advances `cells` by one step. `scan(from, to)` must apply the two-state circuit in the caller's layout, reading
    /// old cells from `from` and writing new ones to `to`.
    #[inline(always)]
    pub(super) fn step_strided(
        &self,
        cells: StridedLayers,
        scratch: &mut Vec<Lanes>,
        scan: impl Fn(&[Cell<u64>], &[Cell<u64>]),
    ) {
        if self.is_binary() {
            scan(&cells.words[cells.source..], cells.words);
        } else {
            self.step_layered(&cells, scratch, &scan);
        }
    }

    /// Takes a step with more than two states. The circuit writes its outcomes to `scratch`.
    #[inline(never)]
    fn step_layered(&self, cells: &StridedLayers, scratch: &mut Vec<Lanes>, scan: &Scanner) {
        scratch.resize(scratch.len().max(cells.source / LANES + cells.vectors_read() + 1), Lanes::default());
        let outcomes = shared(Lanes::words_mut(scratch));
        match self.layer_rule {
            LayerRule::Species(_) => {}
            // In these families the first layer is exactly the cells that count as neighbours.
            LayerRule::History(_) | LayerRule::Generations(..=3) => scan(&cells.words[cells.source..], outcomes),
            _ => {
                self.isa.run(MarkStateOne { cells, layers: self.layers, marks: &outcomes[cells.source..] });
                scan(&outcomes[cells.source..], outcomes);
            }
        }
        let Self { layer_rule: ref rule, layers, range, inverts, .. } = *self;
        self.isa.run(Update { rule, layers, range, inverts, cells, outcomes: scratch });
    }
}

/// A function that applies a two-state circuit, reading old cells from one slice and writing new ones to another.
type Scanner<'a> = dyn Fn(&[Cell<u64>], &[Cell<u64>]) + 'a;
