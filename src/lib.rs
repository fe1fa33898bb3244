//! A fast Hashlife simulator for Conway's Life and its relatives.
//!
//! Start from [`Pattern`]: read one, advance it, ask about it, write it.
//!
//! ```
//! use lifeleap::{BigUint, Pattern, PeriodKind};
//!
//! let mut glider: Pattern = "bo$2bo$3o!".parse()?;
//! let found = glider.period(1000u32, |_| {})?.expect("a glider repeats");
//! assert_eq!((found.kind, found.period), (PeriodKind::Spaceship, 4u32.into()));
//!
//! glider.advance(BigUint::from(10u32).pow(30))?;
//! assert_eq!(glider.bounds().unwrap().x.to_string(), "250000000000000000000000000000");
//! println!("{glider}");
//! # Ok::<(), lifeleap::Error>(())
//! ```
//!
//! An [`Automaton`] is any rule, with up to 256 states, and a [`Topology`] any grid. [`Species`] describe a
//! multi-species world. [`Settings`] choose the engine, the threads and the memory limit, and a [`Workspace`] lets many
//! patterns share them. [`Canvas`] draws pictures, [`stats`] says what a run cost, and [`contest::Job`] runs the
//! contest's job.
//!
//! In the repository, `docs/library.md` shows the common tasks, and `docs/architecture.md` is the way into the source.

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
pub use model::rect::Rect;
pub use model::rule::Rule;
pub use model::schedule::Schedule;
pub use model::settings::{Engine, GcPolicy, Interrupt, LeafSize, NodeHasher, NodeTable, Observer, Settings};
pub use model::species::{Mask, Species, parse_colour, parse_counts};
pub use model::stats;
pub use model::surface::Surface;
pub use model::topology::{Size, Topology};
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

/// Runs the examples of the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
