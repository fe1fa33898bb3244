//! Reads any text as a species' neighbourhood, and as a world file.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(mask) = text.parse::<lifeleap::Mask>() {
        assert_eq!(mask.to_string().parse().ok(), Some(mask));
    }
    lifeleap_fuzz::read_run_and_round_trip(format!("version = 1\n{text}").as_bytes(), &[lifeleap::Format::World]);
});
