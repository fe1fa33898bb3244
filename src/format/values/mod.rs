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
