//! The commands. Each module has the command's `Arguments`, which clap parses, and a function that carries it out. No
//! command uses another.
//!
//! A command that simulates has the same four steps, which `period` shows best: it makes a monitor from its
//! `RunOptions`, loads the pattern, does its work, and lets the monitor write the reports.
//!
//! | module | command |
//! |---|---|
//! | `contest` | `lifeleap < in`, which runs the contest's job |
//! | `run/` | advances a pattern, and writes it as text or pictures |
//! | `info` | prints a pattern's population, bounding box and other facts |
//! | `period`, `identify` | say how a pattern repeats, and what it is or becomes |
//! | `combine`, `diff`, `find` | take several patterns, and advance none |
//! | `soup` | makes a random pattern |
//! | `sweep/` | times one run under many settings |
//! | `view` | opens the terminal viewer |
//! | `manual` | `completions` and `man` |

pub mod combine;
pub mod contest;
pub mod diff;
pub mod find;
pub mod identify;
pub mod info;
pub mod manual;
pub mod period;
pub mod run;
pub mod soup;
pub mod sweep;
pub mod view;
