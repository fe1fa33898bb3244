//! Advancing a pattern on whichever engine suits it, and skipping whole cycles.
//!
//! The rest of the crate sees one type, [`Simulation`]: some cells, their rule and grid, and their generation. This
//! module hides which engine has the cells, and moves them between engines as the pattern changes.
//!
//! # How a run goes
//!
//! A *stop* is a generation at which the caller wants to read the cells: a frame, or the end. The run reaches each stop
//! in *segments*. A segment is one jump of Hashlife, a short stretch of steps, or a number of whole periods.
//!
//! ```text
//! for each stop:                                  simulation/run_loop.rs
//!     until the cells are at the stop:
//!         if a review is due, choose an engine    choice/
//!             and move the cells to it            owner.rs
//!         if a cycle is known, skip its periods   simulation/segments.rs
//!         otherwise run one segment               runners/
//!             and look for a cycle                cycles.rs
//!     let the caller read the cells               simulation/reading.rs
//! ```
//!
//! Exactly one engine has the cells at any time. Between segments they are a finished generation, even after an error.
//!
//! # Files
//!
//! Read `simulation/run_loop.rs` first, and then the overview in `choice/mod.rs`. Each entry uses only those above it.
//!
//! | entry | job |
//! |---|---|
//! | `setup/` | what every engine works with: the rule, the settings, the threads, the memory budget and the GPU |
//! | `cells.rs` | a view of the cells in any engine's form, to read or to convert |
//! | `thread_trials.rs` | decides how many threads Hashlife should have |
//! | `runners/` | the trait for engines, an adapter for each, and how to add one |
//! | `owner.rs` | holds the engine that has the cells, and moves them to another |
//! | `cycles.rs` | notices and proves that the cells repeat |
//! | `choice/` | decides which engine should have the cells |
//! | `simulation/` | the simulation itself, its run loop, and its readers |

mod cells;
mod choice;
mod cycles;
mod owner;
mod runners;
mod setup;
mod simulation;
mod thread_trials;

pub(crate) use owner::READER_BYTES_PER_NODE;
pub(crate) use setup::check_engine;
pub use simulation::Stop;
pub(crate) use simulation::{RunLoop, SavedState, Simulation, or_panic};
