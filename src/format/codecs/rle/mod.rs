mod body;
mod header;
mod read;
mod write;

pub(crate) use body::{Decoder, Encoder, ExtraLetters};
pub(crate) use header::is_header;
pub(crate) use read::{RleStart, is_body, read};
pub(crate) use write::write;
