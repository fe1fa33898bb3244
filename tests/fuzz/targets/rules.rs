//! Checks that any rule that can be parsed is parsed the same after it has been printed.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok((rule, _)) = lifeleap::Rule::parse_with_topology(text) {
        assert_eq!(rule.to_string().parse().ok(), Some(rule));
    }
    if let Ok((automaton, topology)) = lifeleap::Automaton::parse_with_topology(text, &Default::default()) {
        let spelling = automaton.to_string() + &topology.map(|topology| topology.suffix()).unwrap_or_default();
        let again = lifeleap::Automaton::parse_with_topology(&spelling, &Default::default()).unwrap();
        assert!(again == (automaton, topology.filter(|&topology| topology != lifeleap::Topology::Plane)));
    }
});
