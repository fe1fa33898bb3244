//! Measuring how RESULTs are reused, for the options `--reuse` and `--trace`. Hashlife does not need any of this.
//!
//! A [`Record`] holds every look-up of a RESULT in a run, together with the RESULT that it was needed for. It names a
//! RESULT by its node's *serial*, a number that outlasts garbage collections (see `Store::serials`). Everything else is
//! worked out from the record afterwards. Read `record.rs` first.
//!
//! | file | what it holds |
//! |---|---|
//! | `record.rs` | the record, and the recorder that a jump writes it with |
//! | `trace.rs` | the record as CSV |
//! | `distance.rs` | how long it is from one use of a RESULT to the next |
//! | `forecast.rs` | the misses that the run would have under other memory limits |
//! | `replay.rs`, `lanes.rs` | running the record again against models of smaller stores, for that forecast |
//! | `profile.rs` | the distances and the forecast together |
//! | `large.rs` | vectors that are far larger than the caches |

mod distance;
mod forecast;
mod lanes;
mod large;
mod profile;
mod record;
mod replay;
mod trace;

pub(crate) use record::{Record, Recorder};
pub(crate) use trace::TRACE_HEADER;
