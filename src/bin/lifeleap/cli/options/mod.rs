//! The groups of options that several commands share. A command takes a group by flattening it into its arguments. Each
//! file has a group's definition for clap, and the methods that act on it.
//!
//! The files are listed in the order in which a pattern meets them.
//!
//! | file | the options say |
//! |---|---|
//! | `input` | where the pattern comes from, and which rule and grid it gets |
//! | `knobs` | how the run uses the machine |
//! | `schedule` | how far the run goes, and where its frames are |
//! | `reshape` | how each frame is cropped, turned and moved |
//! | `picture` | what a picture shows, and how it looks |
//! | `output` | where the frames go, and in which format |
//! | `reports` | which statistics and traces are written afterwards |
//! | `values` | (not a group) parsers for sizes, boxes, times and other values |

pub mod input;
pub mod knobs;
pub mod output;
pub mod picture;
pub mod reports;
pub mod reshape;
pub mod schedule;
pub mod values;
