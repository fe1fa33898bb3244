mod caveat;
mod codecs;
mod dispatch;
mod input;
mod rules;
mod species;
mod text;
mod values;

pub(crate) use caveat::caveat;
pub(crate) use codecs::contest;
pub(crate) use dispatch::{check, read, write};
pub(crate) use input::Source;
pub(crate) use values::{About, Loaded, Saved, Title};
pub use values::{Format, ReadOptions};
