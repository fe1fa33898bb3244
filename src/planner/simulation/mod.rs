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

pub(crate) use reading::surely;
pub(crate) use run_loop::Itinerary;
pub use run_loop::Stop;
pub(crate) use state::{Moment, Simulation};
