//! Rules and numbers as people spell them.

use crate::cells::AnyRule;
use lifeleap::{Automaton, BigUint, Rule, Topology, parse_steps};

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
fn what_is_no_two_state_rule_is_refused_with_its_cause() {
    for (spelling, cause) in [
        ("345/3/6", "needs an Automaton"),
        ("R5,C0,M1,S34..58,B34..45,NM", "needs an Automaton"),
        ("LifeHistory", "needs an Automaton"),
        ("WireWorld", "no rule has that name"),
        ("W31", "even numbers"),
        ("B3/S23:K10*,10*", "one pair of twisted edges"),
        ("B3/S23:K10*,10+1", "only along its twisted edges"),
        ("B3/S23:S30,20", "must be equal"),
        ("B3/S23:T0,68+1", "endless side"),
        ("B3/S23:T30+7,20+1", "only one pair"),
        ("B3/S23:C30+1,20", "only a torus or a Klein bottle"),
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
fn each_spelling_of_an_automaton_or_a_grid_has_gollys_own() {
    for (spellings, own, states) in [
        ("345/2/4 B2/S345/C4 b2s345/g4 g4b2s345 B2/S345/4", "345/2/4", 4),
        ("BriansBrain brians_brain /2/3", "/2/3", 3),
        ("12/34/3H B34/S12/C3H", "12/34/3H", 3),
        ("23/3/2 23/3", "B3/S23", 2),
        ("lifehistory B3/S23History", "LifeHistory", 7),
        ("23/36Super", "B36/S23Super", 26),
        ("5,34,45,34,58 r5,c0,m1,s34..58,b34..45,nm r5b34t45s34t58", "R5,C0,M1,S34..58,B34..45,NM", 2),
        ("g3r2b7t9s6t10", "R2,C3,M1,S6..10,B7..9,NM", 3),
        ("r2b0000c0s000160z", "R2,C2,S0,6,7,9,B7,8", 2),
        ("R2,C3,S6-9,B7,8,NM", "R2,C3,S6-9,B7,8", 3),
        ("wireworld", "WireWorld", 4),
        ("JVN-29", "JvN29", 29),
    ] {
        for automaton in spellings.split(' ').map(|spelling| spelling.parse::<Automaton>().unwrap()) {
            assert_eq!((&*automaton.to_string(), automaton.states()), (own, states), "{spellings}");
        }
    }
    let suffixes = ["t30", "T0,0", "T30+30,20", "K30,20", "K30*-3,20", "K31*+1,20", "s9,9"];
    let own = [":T30,30", "", ":T30,20", ":K30,20*", ":K30*+1,20", ":K31*,20", ":S9"];
    assert_eq!(suffixes.map(|suffix| suffix.parse::<Topology>().unwrap().suffix()), own);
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
