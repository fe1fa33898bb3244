//! Rules and numbers as people spell them.

use crate::cells::AnyRule;
use lifeleap::{BigUint, Rule, parse_steps};

#[test]
fn every_usual_spelling_names_its_rule() {
    for (canonical, spellings) in [
        (
            "B3/S23",
            &["Life", "LIFE", "b3s23", "23/3", "S23/B3", "s23b3", "B3_S23", " B3 / S32 ", "B3/23", "B3aceijknqry/S23"]
                [..],
        ),
        ("B234/S", &["B234", "/234", "b234s"]),
        ("B/S23", &["23/", "S23"]),
        ("B2/S34H", &["34/2h", "b2s34h"]),
        ("B013/S2V", &["b013/s2v"]),
        ("B2-a/S12", &["B2ceikn/S12", "b2-as12"]),
        ("B3/S23-a4ei6", &["B3_S23-a4ie6"]),
    ] {
        for spelling in spellings {
            assert_eq!(spelling.parse::<Rule>().unwrap().to_string(), canonical, "{spelling}");
        }
    }
}

#[test]
fn a_rule_is_read_back_as_it_is_displayed() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let rule: Rule = AnyRule::random(&mut random).spelling.parse().unwrap();
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }
}

#[test]
fn other_automata_are_refused_by_name() {
    for (spelling, cause) in [
        ("345/3/6", "Generations"),
        ("B2/S/C3", "Generations"),
        ("g3b2s", "Generations"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("W30", "Wolfram"),
        ("WireWorld", "rule tables"),
        ("B3/S23:K10*,10", "Klein"),
        ("B3/S23:S30", "spheres"),
        ("B3/S23:T0,68", "tubes"),
        ("B3/S23:T30+7,20", "shifted"),
        ("B9/S", "'9' is not a number of neighbours"),
        ("B5/SV", "from 0 to 4"),
        ("B1a/S", "'a' cannot follow 1"),
        ("B3/B3", "'b' is not"),
        ("MAPxyz", "86, 22 or 6"),
        ("23", "mark the births"),
        ("", "empty"),
    ] {
        let message = Rule::parse_with_topology(spelling).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn numbers_may_be_written_as_powers() {
    for text in ["1000000", "1_000_000", "1e6", "1E+6", "0.1e7", "10^6", "1000^2", " 1000000 "] {
        assert_eq!(parse_steps(text).unwrap(), BigUint::from(1_000_000u32), "{text}");
    }
    for text in ["", "-1", "+1", "1.5", "1.25e1", "1e-3", "ten", "2^", "2^4096", "9^999999999", "1e99999", "2^2^2"] {
        assert!(parse_steps(text).is_err(), "{text}");
    }
}
