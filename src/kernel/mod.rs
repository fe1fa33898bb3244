//! Bit-sliced stepping: the only SIMD code that knows about rules.
//!
//! A vector holds one bit from each of 512 cells, so a few dozen logic instructions step them all. Each loop is
//! written once, generic over [`Vector`] (the instruction set) and [`Logic`] (the rule). [`Kernel`] picks both, once,
//! outside the loop.
//!
//! Everything between [`Isa::run`] and the vector operations is `#[inline(always)]` and free of closures. That is how
//! generic code comes to be compiled for the chosen instruction set.

mod block;
mod exceptions;
mod isa;
pub(crate) mod island;
mod logic;
mod lookup;
mod plain;
mod sweep;
pub(crate) mod tally;
pub(crate) mod text;
pub(crate) mod tile;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use block::{SQUARE_SIDE, Square};
pub use isa::Isa;
pub(crate) use isa::Task;
pub(crate) use plain::PlainStepper;
pub(crate) use sweep::{Sweep, Sweeper, fill_ghosts};
pub(crate) use vector::{LANES, Lanes, Vector};

use crate::model::rule::{Counts, Neighbourhood, Rule};
use exceptions::Exceptions;
use logic::{AnyCounts, Life, Logic, Summed};
use lookup::Lookup;

/// A rule, prepared for one instruction set.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    isa: Isa,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Counts(Counts),
    Exceptions(Exceptions),
    Lookup(Lookup),
}

/// A stepping loop that works for any rule on any instruction set.
trait Stepper {
    fn step<V: Vector, L: Logic<V>>(self, logic: L);
}

impl Kernel {
    pub fn new(rule: &Rule, isa: Isa) -> Self {
        let form = match rule.counts(Neighbourhood::Moore) {
            Some(counts) => Form::Counts(counts),
            None => Exceptions::new(rule).map_or_else(|| Form::Lookup(Lookup::new(rule)), Form::Exceptions),
        };
        Self { isa, form }
    }

    /// Roughly the time for each cell, in the woven layout and elsewhere, as multiples of Life's.
    pub fn costs(&self) -> [f64; 2] {
        match &self.form {
            Form::Counts(Counts::LIFE) => [1.0; 2],
            Form::Counts(counts) if counts.as_contest().is_some() => [1.0, 3.0],
            Form::Counts(_) => [3.0; 2],
            Form::Exceptions(exceptions) => [exceptions.cost() / 12.0; 2],
            Form::Lookup(lookup) => [lookup.cost() / 12.0; 2],
        }
    }

    fn run(&self, stepper: impl Stepper) {
        self.isa.run(WithLogic(&self.form, stepper));
    }
}

struct WithLogic<'a, S>(&'a Form, S);

impl<S: Stepper> Task for WithLogic<'_, S> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        match self.0 {
            Form::Counts(Counts::LIFE) => self.1.step::<V, _>(Summed(Life)),
            Form::Counts(counts) => self.1.step::<V, _>(Summed(AnyCounts::new(*counts))),
            Form::Exceptions(exceptions) => self.1.step::<V, _>(exceptions.logic()),
            Form::Lookup(lookup) => self.1.step::<V, _>(lookup),
        }
    }
}
