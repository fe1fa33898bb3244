//! Reads any bytes as a pattern file. If `OPENING` is set, to `[M2]` say, every input starts with that text, and so
//! goes to one format's reader.
#![no_main]

use lifeleap::Format::{Life105, Life106, Macrocell, Plaintext, Rle};
use std::sync::LazyLock;

static OPENING: LazyLock<String> = LazyLock::new(|| std::env::var("OPENING").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let format = [Rle, Macrocell, Plaintext, Life105, Life106][bytes.len() % 5];
    lifeleap_fuzz::read_run_and_round_trip(&[OPENING.as_bytes(), bytes].concat(), &[format]);
});
