//! Memory and cache experiments.
//!
//! A `meter` makes the `report` on one run, which has a `summary`. A `sweep` is a plan of many runs, each of which is
//! a `trial`. Their `results` become `rows`, a `table` and `plots`.

mod axis;
mod cachegrind;
mod chart;
mod machine;
mod meter;
mod plots;
mod report;
mod results;
mod rows;
mod summary;
mod sweep;
mod table;
mod trial;

pub use cachegrind::{Cachegrind, Geometry};
pub use machine::Machine;
pub use meter::Meter;
pub use plots::draw_plots;
pub use results::Results;
pub use rows::write_rows;
pub use sweep::{Design, Input, Setting, Sweep, Value, Varied};
pub use table::write_table;
pub use trial::Trial;
