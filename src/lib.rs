//! A fast Hashlife simulator for Conway's Life and its relatives.
//!
//! Start from [`Pattern`]: load one, advance it, ask about it, save it.
//!
//! ```
//! use lifeleap::{BigUint, Format, Pattern, PeriodKind, Settings};
//!
//! let mut glider = Pattern::read("x = 3, y = 3\nbo$2bo$3o!".as_bytes(), &Settings::default())?;
//! let found = glider.period(1000u32, |_| {})?.expect("a glider repeats");
//! assert_eq!((found.kind, found.period), (PeriodKind::Spaceship, 4u32.into()));
//!
//! glider.advance(BigUint::from(10u32).pow(30))?;
//! assert_eq!(glider.population(), 5u32.into());
//! assert_eq!(glider.bounds().unwrap().x.to_string(), "250000000000000000000000000000");
//! glider.write(std::io::stdout(), Format::Rle)?;
//! # Ok::<(), lifeleap::Error>(())
//! ```
//!
//! An [`Automaton`] is any rule, with up to 256 states, and a [`Topology`] any grid.
//! [`contest::Job`] runs the contest's job, [`Species`] describe a multi-species world, [`Canvas`] draws pictures, and
//! [`stats`] says what a run cost. [`Settings`] choose the engine, the threads and the memory limit.

mod analysis;
mod base;
pub mod contest;
mod engines;
mod format;
mod kernel;
mod model;
mod pattern;
mod picture;
mod planner;
mod quadtree;

pub use analysis::{Evidence, Field, Identity, IdentityKind, Object, Period, PeriodKind};
pub use base::error::{Error, Result};
pub use base::file::{replaced_file, write_atomically};
pub use format::{Format, ReadOptions};
pub use model::automaton::Automaton;
pub use model::isa::Isa;
pub use model::knobs::{Knob, KnobKind};
pub use model::number::{parse_memory_size, parse_steps};
pub use model::rule::Rule;
pub use model::schedule::Schedule;
pub use model::settings::{Engine, GcPolicy, Interrupt, LeafSize, NodeHasher, NodeTable, Settings};
pub use model::species::{Mask, Species, parse_colour, parse_counts};
pub use model::stats;
pub use model::surface::Surface;
pub use model::topology::{Rect, Size, Topology};
pub use model::transform::Transform;
pub use num_bigint::{BigInt, BigUint};
pub use pattern::{
    Frame, Metadata, Occurrence, Occurrences, Operation, Pattern, Placement, RuleOverride, Run, SearchLimit, Soup,
    Workspace, WriteOptions,
};
pub use picture::{Animation, Canvas, Shade, Snapshot, Style, Theme, Trail, Viewport};
pub use planner::Stop;

#[cfg(test)]
#[path = "../tests/suite/naive.rs"]
#[allow(dead_code, reason = "the unit tests use only part of it")]
mod naive;
