//! Bit-sliced stepping: the only SIMD code that knows about rules.
//!
//! A vector holds one bit from each of hundreds of cells, so a few dozen logic instructions step them all. A rule
//! becomes a `circuit` of such instructions, and the circuit a loop in machine code (`jit`) that makes a `slide` along
//! a run of cells. `block`, `tile`, `plain`, `sweep` and `island` each lay out one engine's cells for that loop.
//! `planes` adds more states to it, `states` steps the automata that are no circuits, and `wgsl` writes one for the GPU.
//!
//! They are written once, generic over [`Vector`], the instruction set. Everything between [`Isa::run`] and the vector
//! operations is `#[inline(always)]`, as is any closure in it, which is how it comes to be compiled for the chosen set.

mod block;
pub(crate) mod census;
mod circuit;
mod isa;
pub(crate) mod island;
#[cfg(target_arch = "x86_64")]
mod jit;
mod plain;
mod planes;
mod portable;
mod slide;
pub(crate) mod states;
pub(crate) mod sweep;
pub(crate) mod text;
pub(crate) mod tile;
pub(crate) mod transpose;
mod vector;
#[cfg(feature = "gpu")]
pub(crate) mod wgsl;
#[cfg(target_arch = "x86_64")]
mod x86;

use crate::model::isa::Isa;
pub(crate) use block::{SQUARE_SIDE, Square};
pub(crate) use isa::Task;
pub(crate) use plain::PlainStepper;
pub(crate) use planes::Field;
pub(crate) use slide::Routine;
pub(crate) use vector::{LANES, Lanes, Vector};

use crate::model::automaton::Automaton;
use crate::model::rule::Rule;
use circuit::{Basis, Circuit};
use planes::Planes;
use slide::Lines;
use std::sync::OnceLock;

/// An automaton that is a circuit, for stored cells and one instruction set. Its code is made when first needed.
#[derive(Debug)]
pub(crate) struct Kernel {
    pub layers: usize,
    pub range: usize,
    /// For the cells that count as neighbours, and what is done with its outcome.
    rule: Rule,
    planes: Planes,
    fills_empty_space: bool,
    isa: Isa,
    is_life: bool,
    /// Whether the circuit's outcome must be inverted, as under B0 with a background that stays empty.
    inverts: bool,
    /// For steps from even generations and, if the rule strobes, from odd ones.
    phases: Vec<Phase>,
    gates: OnceLock<usize>,
    /// `None` if that is the same rule.
    transposed: OnceLock<Option<Box<Self>>>,
}

#[derive(Debug, Default)]
struct Phase {
    circuit: OnceLock<Circuit>,
    routines: [OnceLock<Routine>; 2],
}

impl Kernel {
    pub fn new(rule: Rule, isa: Isa) -> Self {
        let phases = (0..=usize::from(rule.strobes())).map(|_| Phase::default()).collect();
        Self {
            layers: 1,
            range: 1,
            rule,
            planes: Planes::Binary,
            fills_empty_space: false,
            isa: isa.min(Isa::best()),
            is_life: rule == Rule::life(),
            inverts: false,
            phases,
            gates: OnceLock::new(),
            transposed: OnceLock::new(),
        }
    }

    /// `None` if the automaton is no circuit.
    pub fn of(automaton: &Automaton, isa: Isa) -> Option<Self> {
        let (planes, rule) = Planes::of(automaton)?;
        if planes == Planes::Binary {
            return Some(Self::new(rule, isa));
        }
        Some(Self {
            layers: automaton.coding().layers(),
            range: automaton.range(),
            planes,
            fills_empty_space: automaton.fills_empty_space(),
            inverts: rule.lives(0),
            ..Self::new(rule.inverted_if_b0(), isa)
        })
    }

    /// Whether it has two states, and looks at 3 x 3 cells.
    #[inline(always)]
    pub fn is_binary(&self) -> bool {
        matches!(self.planes, Planes::Binary)
    }

    pub fn isa(&self) -> Isa {
        self.isa
    }

    /// Whether steps from odd generations differ from those from even ones.
    pub fn strobes(&self) -> bool {
        self.phases.len() > 1
    }

    /// The kernel for a grid whose rows and columns are exchanged.
    pub fn transposed(&self) -> &Self {
        let other = || {
            let (rule, planes) = (self.rule.transposed(), self.planes.transposed());
            let Self { layers, range, fills_empty_space, inverts, .. } = *self;
            (rule != self.rule || planes != self.planes).then(|| {
                Box::new(Self { layers, range, planes, fills_empty_space, inverts, ..Self::new(rule, self.isa) })
            })
        };
        self.transposed.get_or_init(other).as_deref().unwrap_or(self)
    }

    /// Roughly the seconds that a step takes for each cell.
    pub fn seconds_per_cell(&self) -> f64 {
        let per_gate = match self.isa {
            Isa::Avx512 => 0.33e-12,
            Isa::Avx2 => 0.36e-12,
            Isa::Portable if self.is_life => 1.2e-12,
            Isa::Portable => 3e-12,
        };
        (self.gates() + 2) as f64 * per_gate
    }

    /// Makes the code that steps blocks and tiles, unless it has been made.
    pub fn prepare(&self) {
        self.routines(Lines::Packed, false);
    }

    fn gates(&self) -> usize {
        *self.gates.get_or_init(|| self.circuit(0).cost() + self.planes.gates())
    }

    fn circuit(&self, phase: usize) -> &Circuit {
        self.phases[phase]
            .circuit
            .get_or_init(|| Circuit::new(&self.rule.on_stored_cells(phase == 1), Basis::of(self.isa)))
    }

    /// The loop for a step from an odd or an even generation.
    #[inline(always)]
    fn routine(&self, lines: Lines, odd: bool) -> &Routine {
        let phase = usize::from(odd && self.strobes());
        self.phases[phase].routines[lines as usize]
            .get_or_init(|| Routine::new(self.circuit(phase), self.is_life, lines, self.isa))
    }

    /// The loops for a first step from an odd or an even generation, and for the step after it.
    #[inline(always)]
    fn routines(&self, lines: Lines, odd: bool) -> [&Routine; 2] {
        [self.routine(lines, odd), self.routine(lines, !odd)]
    }
}
