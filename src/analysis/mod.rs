//! Questions that are answered by running a pattern back and forth.

mod period;
mod region;

pub(crate) use period::Search;
pub use period::{Period, PeriodKind};
