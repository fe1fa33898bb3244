//! Tests of the store's safety. Hashlife's tests exercise it under many threads and tight limits.

mod misuse;
mod races;
