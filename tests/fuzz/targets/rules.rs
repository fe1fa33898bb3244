#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok((rule, _)) = lifeleap::Rule::parse_with_topology(text) {
        assert_eq!(rule.to_string().parse().ok(), Some(rule));
    }
});
