//! The values that the rest of the crate passes to the formats and gets back from them. Nothing here parses a file.
//!
//! | file | holds |
//! |---|---|
//! | `format.rs` | the [`Format`] enum, with each format's name and extensions |
//! | `options.rs` | [`ReadOptions`], the caller's choices about reading |
//! | `loaded.rs` | [`Loaded`], the result of reading |
//! | `to_write.rs` | [`Saved`], the input to a writer |
//! | `metadata.rs` | [`About`], a pattern's name, author and comments |
//! | `comments.rs` | compact storage for the comments |

mod comments;
mod format;
mod loaded;
mod metadata;
mod options;
mod to_write;

pub use format::Format;
pub(crate) use loaded::Loaded;
pub(crate) use metadata::{About, Title};
pub use options::ReadOptions;
pub(crate) use to_write::Saved;
