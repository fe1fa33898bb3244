//! Bytes in, bytes out.

pub(crate) mod contest;
mod lines;
