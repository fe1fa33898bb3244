//! Bit-sliced stepping: the only SIMD code that knows about rules.
//!
//! A vector holds one bit from each of hundreds of cells, so a few dozen logic instructions step them all. A rule
//! becomes a `circuit` of such instructions, and the circuit a loop in machine code (`jit`) that makes a `slide` along
//! a run of cells. `block`, `tile`, `plain`, `sweep` and `island` each lay out one engine's cells for that loop.
//! `states` steps every other automaton, and `wgsl` writes a circuit for the GPU.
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
mod portable;
mod slide;
pub(crate) mod species;
pub(crate) mod states;
pub(crate) mod sweep;
mod tally;
pub(crate) mod text;
pub(crate) mod tile;
pub(crate) mod transpose;
mod vector;
#[cfg(feature = "gpu")]
pub(crate) mod wgsl;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use block::{SQUARE_SIDE, Square};
pub use isa::Isa;
pub(crate) use isa::Task;
pub(crate) use plain::PlainStepper;
pub(crate) use slide::Routine;
pub(crate) use vector::{LANES, Lanes, Vector};

use crate::model::rule::Rule;
use circuit::{Basis, Circuit};
use slide::Lines;
use std::sync::OnceLock;

/// A rule, for stored cells and one instruction set. Its circuits and code are made when first needed.
#[derive(Debug)]
pub(crate) struct Kernel {
    rule: Rule,
    isa: Isa,
    is_life: bool,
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
            rule,
            isa: isa.min(Isa::best()),
            is_life: rule == Rule::life(),
            inverts: false,
            phases,
            gates: OnceLock::new(),
            transposed: OnceLock::new(),
        }
    }

    /// One for [`Self::step_rows`] on literal cells, whose background does not flip. Under B0, its outcome is inverted.
    fn literal(rule: Rule, isa: Isa) -> Self {
        Self { inverts: rule.lives(0), ..Self::new(rule.inverted_if_b0(), isa) }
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
            Some(self.rule.transposed())
                .filter(|&rule| rule != self.rule)
                .map(|rule| Box::new(Self::new(rule, self.isa)))
        };
        self.transposed.get_or_init(other).as_deref().unwrap_or(self)
    }

    /// Roughly the seconds that a slide takes for each cell.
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
        *self.gates.get_or_init(|| self.circuit(0).cost())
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
