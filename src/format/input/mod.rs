mod detect;
mod resolve;
mod rewind;
mod unpack;
mod upgrade;

pub(crate) use detect::Preview;
pub(crate) use resolve::resolve;
pub(crate) use rewind::Rewindable;
pub(crate) use unpack::{Source, ZipExtras, unpack};
