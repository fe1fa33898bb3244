//! Memory and cache experiments: the report on one run, sweeps over many, and their tables and plots.

mod meter;
mod plots;
mod report;
mod summary;
mod sweep;
mod table;

pub use meter::Meter;
pub use plots::draw_plots;
pub use sweep::{Sweep, Trial, Varied};
pub use table::{write_rows, write_table};
