//! The values that the rest of the crate passes to the formats and gets back from them. Nothing here parses a file.
//!
//! | file | holds |
//! |---|---|
//! | `format.rs` | the [`Format`] enum, with each format's name and extensions |
//! | `options.rs` | [`ReadOptions`], the caller's choices about reading |
//! | `loaded.rs` | [`LoadedPattern`], the result of reading |
//! | `to_write.rs` | [`PatternToWrite`], the input to a writer |
//! | `metadata.rs` | [`FileMetadata`], a pattern's name, author and comments |
//! | `comments.rs` | compact storage for the comments |

mod comments;
mod format;
mod loaded;
mod metadata;
mod options;
mod to_write;

pub use format::Format;
pub(crate) use loaded::LoadedPattern;
pub(crate) use metadata::{FileMetadata, MetadataText};
pub use options::ReadOptions;
pub(crate) use to_write::PatternToWrite;
