#![no_main]

use lifeleap::Format::{Life105, Life106, Macrocell, Plaintext, Rle};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    lifeleap_fuzz::read_run_and_round_trip(bytes, &[[Rle, Macrocell, Plaintext, Life105, Life106][bytes.len() % 5]]);
});
