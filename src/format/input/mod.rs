//! The steps of reading a file that come before and after the format's own reader, in the order in which they run.
//!
//! | file | job |
//! |---|---|
//! | `unpack.rs` | removes gzip or zip compression |
//! | `rewind.rs` | lets the start of a stream be read twice |
//! | `detect.rs` | chooses a format from the first lines |
//! | `resolve.rs` | looks up the rule that the reader found, and checks the cells against it |
//! | `upgrade.rs` | converts a pattern that lifeleap 0.1 wrote |

mod detect;
mod resolve;
mod rewind;
mod unpack;
mod upgrade;

pub(crate) use detect::Preview;
pub(crate) use resolve::resolve;
pub(crate) use rewind::Rewindable;
pub(crate) use unpack::{Source, ZipExtras, unpack};
