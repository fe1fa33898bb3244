//! Questions that are answered by running a pattern back and forth: a `search`.
//!
//! `period` and `hunt` prove how it repeats, and `region` observes that of a box. `identify` tries all that is known: it
//! may settle into `ash`, or show a `growth` that an `emission` explains. An `identity` is the answer.

mod ash;
mod clumps;
mod emission;
mod growth;
mod hunt;
mod identify;
mod identity;
mod listing;
pub(crate) mod objects;
mod period;
mod region;
mod search;

pub use identity::{Evidence, Identity, IdentityKind, Object};
pub use period::{Period, PeriodKind};
pub(crate) use search::Search;
