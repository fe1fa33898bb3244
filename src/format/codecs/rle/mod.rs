//! Run-length encoding (RLE): comments, a header, and then a body.
//!
//! ```text
//! #N Glider
//! x = 3, y = 3, rule = B3/S23
//! bo$2bo$3o!
//! ```
//!
//! In the body, `b` is a dead cell, `o` is a live one, `$` ends a row and `!` ends the pattern. A count repeats the
//! symbol after it.
//!
//! | file | job |
//! |---|---|
//! | `write.rs` | writes a file |
//! | `read.rs` | reads a file |
//! | `header.rs` | parses the header |
//! | `body.rs` | decodes and encodes the body |

mod body;
mod header;
mod read;
mod write;

pub(crate) use body::{Decoder, Encoder, ExtraLetters};
pub(crate) use header::is_header;
pub(crate) use read::{RleStart, is_body, read};
pub(crate) use write::write;
