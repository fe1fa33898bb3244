//! Checks that any number of steps that can be parsed is parsed the same after it has been printed.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(number) = lifeleap::parse_steps(text) {
        assert_eq!(lifeleap::parse_steps(&number.to_string()).ok(), Some(number));
    }
});
