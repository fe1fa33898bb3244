//! Advancing cells on whichever engine suits them, and skipping whole cycles.
//!
//! A run is a series of *legs*: one Hashlife jump, a short stretch of dense steps, a leap over islands, or a number of
//! whole periods. Between legs the state is a finished generation, and the engine may change.

mod board;
mod cycle;
mod driver;
mod journal;
mod laws;
mod legs;
mod pace;
mod period;
mod planner;
mod region;
mod survey;
mod window;

pub(crate) use driver::{Driver, Moment};
pub(crate) use laws::Laws;
pub(crate) use period::Search;
pub use period::{Period, PeriodKind};
