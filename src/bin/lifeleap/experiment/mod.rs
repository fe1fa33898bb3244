//! Measures runs, for `--stats` and `lifeleap sweep`, and shows the results.
//!
//! One run is measured from inside its own process, which gives a `Report`. A sweep makes many runs, each as a child
//! process that is given `--stats`, and reads their reports back. Read `report` first, and then `plan`.
//!
//! ```text
//! one run:  ResourceMeter -> Report -> JSON, or the summary
//! a sweep:  SweepPlan -> PlannedRun -> MeasuredRun (with a Report) -> Results -> table, plots
//!                                           '-> rows
//! ```
//!
//! A *look-up* here is always a look-up of a RESULT in the memo, and a *cap* is a value of `--max-memory`.
//!
//! | file | job |
//! |---|---|
//! | `report` | what `--stats` writes as JSON, and the figures that follow from it |
//! | `meter` | asks the system and the processor what this process has used |
//! | `summary` | a report as text, for `--stats -` |
//! | `plan` | a sweep's combinations of settings, and the order of their runs |
//! | `measured_run` | makes one run in a child process |
//! | `results` | groups the runs by combination, and takes their medians |
//! | `rows` | a row of CSV or JSON for each run |
//! | `table` | a line of text for each combination |
//! | `plots/` | chooses what each of a sweep's plots shows |
//! | `chart/` | draws one chart as SVG |
//! | `cachegrind`, `machine` | the simulated caches, and the real ones |
//! | `columns` | aligns the cells of a text table |

mod cachegrind;
mod chart;
mod columns;
mod machine;
mod measured_run;
mod meter;
mod plan;
mod plots;
mod report;
mod results;
mod rows;
mod summary;
mod table;

pub use cachegrind::{CacheGeometry, Cachegrind};
pub use machine::Machine;
pub use measured_run::MeasuredRun;
pub use meter::ResourceMeter;
pub use plan::{CommandOption, KnobValue, PatternFile, PlannedRun, SweepKind, SweepPlan, VariedKnob};
pub use plots::draw_plots;
pub use results::Results;
pub use rows::write_rows;
pub use table::write_table;
