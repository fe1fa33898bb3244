//! A [`Simulation`]: cells at a generation, the loop that advances them, and the methods that read them.
//!
//! `state.rs` defines the type, and most of the other files add the methods for one job. Read `run_loop.rs` first, and
//! follow it down through `reviews.rs` to `segments.rs`.
//!
//! | file | job |
//! |---|---|
//! | `state.rs` | the type, and how it is made, copied and edited |
//! | `run_loop.rs` | the one loop that takes every run from stop to stop |
//! | `reviews.rs` | asks the planner for an engine, and moves the cells to it |
//! | `segments.rs` | runs one segment, or skips cycles |
//! | `reading.rs` | reads the cells at a stop |
//! | `watched_box.rs` | stops a run when a cell enters a box |
//! | `workspace.rs` | lets many patterns take turns in one simulation |
//! | `read_tracker.rs`, `clock.rs` | measure what reading and running cost, for the planner |
//! | `stats_recorder.rs` | gathers the statistics that users see |

mod clock;
mod read_tracker;
mod reading;
mod reviews;
mod run_loop;
mod segments;
mod state;
mod stats_recorder;
#[cfg(test)]
mod tests;
mod watched_box;
mod workspace;

pub(crate) use reading::or_panic;
pub(crate) use run_loop::RunLoop;
pub use run_loop::Stop;
pub(crate) use state::{SavedState, Simulation};
