//! A fast Hashlife simulator.

pub mod contest;
mod dense;
mod error;
mod format;
mod grid;
mod hashlife;
mod kernel;
mod os;
mod rule;
mod schedule;
mod settings;
mod simulation;
mod topology;
mod workers;

pub use error::{Error, Result};
pub use kernel::Isa;
pub use rule::Rule;
pub use schedule::Schedule;
pub use settings::{Engine, GcPolicy, Interrupt, NodeHasher, Settings};
pub use topology::{Rect, Size, Topology};

#[cfg(test)]
#[path = "../tests/suite/naive.rs"]
#[allow(dead_code, reason = "the unit tests use only part of it")]
mod naive;
