//! Tests of the store alone. Hashlife's tests exercise it under many threads and tight limits.

mod batches;
mod misuse;
mod races;
