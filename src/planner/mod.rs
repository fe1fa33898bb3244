//! Advancing cells on whichever engine suits them, and skipping whole cycles.
//!
//! A run is a series of *legs*: one Hashlife jump, a short stretch of steps, a leap over islands, or a number of whole
//! periods. Between legs the cells are a finished generation, and the engine may change. A *stop* is a generation at
//! which somebody wants to read them.
//!
//! - `runners` put each engine behind one trait, and `owner` holds whichever has the cells.
//! - `cells` reads them in any form, and converts them.
//! - `planner` picks the engine at `reviews`, from a `survey` of the cells, `hindsight`, the `offers`, and the clock.
//! - `cycle` notices when they repeat, and `card` opens the GPU when a run is worth it.
//! - A `simulation` takes `legs`, and its `itinerary` is the one loop over stops.
//! - `lodging` lets many patterns take turns in one simulation, and a `tripwire` stops a run when a cell enters a box.

mod cells;
mod choice;
mod cycles;
mod owner;
mod runners;
mod setup;
mod simulation;

pub(crate) use owner::READER_BYTES_PER_NODE;
pub(crate) use setup::check_engine;
pub use simulation::Stop;
pub(crate) use simulation::{Itinerary, Moment, Simulation, surely};
