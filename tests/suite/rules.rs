//! Tests the ways in which rules, grids and numbers may be spelt.

use crate::automata::families::{self, Family};
use crate::common::{TwoStateRule, read, written};
use lifeleap::{Automaton, BigUint, Format, Rule, Topology, parse_steps};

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
        let rule: Rule = TwoStateRule::random(&mut random).spelling.parse().unwrap();
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }
}

/// Returns the name under which `rule` is written to a file. The pattern is on a torus, where any rule can run.
fn name_in_file(rule: &str) -> String {
    let text = written(&read(format!("x = 1, y = 1, rule = {rule}:T40,40\no!")), Format::Rle);
    text.split_once("rule = ").unwrap().1.split_once(':').unwrap().0.into()
}

#[test]
fn every_name_that_is_shown_or_written_is_read_back_as_the_same_automaton() {
    use families::{generations, hexagonal_letters, history, long_range, two_state, wolfram};
    let all: [Family; 7] = [two_state, wolfram, hexagonal_letters, generations, history, long_range, |random| {
        families::long_range_with(random, 2, 2, true)
    }];
    let mut random = fastrand::Rng::with_seed(2);
    let mut names = Vec::from_iter(all.into_iter().cycle().take(420).map(|family| family(&mut random).name));
    names.extend((0..6).map(|_| families::super_marks(&mut random).name));
    for suffix in ["History", "Super"] {
        names.push(hexagonal_letters(&mut random).name + suffix);
        // A slash may make it look like a Generations rule.
        names.extend(["MAPFAMgVwhXAP4AP4B+gH4/4A", "MAPHm/3/w", "MAPA/2/3g"].map(|map| format!("{map}{suffix}")));
    }
    // These have counts that cannot occur, which a file leaves out.
    names.extend(["R2,C0,M1,S0..3,B7..8,NM", "R2,C3,M1,S0..0,B20..25,NM", "R2,C2,S20-25,B3"].map(String::from));
    for name in names {
        let automaton: Automaton = name.parse().unwrap();
        for spelling in [automaton.to_string(), name_in_file(&name)] {
            let copy: Automaton = spelling.parse().unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(copy == automaton, "{name} is not {spelling}");
        }
    }
}

/// Golly takes an `M` only with one interval in each list, and no letters in a hexagonal rule.
#[test]
fn a_file_has_a_spelling_that_golly_reads() {
    for (rule, in_file) in [
        ("R2,C0,M1,S6,8..9,B7..8,NM", "R2,C0,S5,7-8,B7-8"),
        ("R2,C3,M0,S6,8..9,B3,5,NN", "R2,C3,S6,8-9,B3,5,NN"),
        ("R2,C0,M1,S6..9,B0..8,NM", "R2,C0,S5-8,B0-8"),
        ("R2,C0,M1,S6..9,B7..8,NM", "R2,C0,M1,S6..9,B7..8,NM"),
        ("B2o/S2m34HHistory", "MAPFAMgVwhXAP4AP4B+gH4A6AHistory"),
    ] {
        assert_eq!(name_in_file(rule), in_file);
    }
}

#[test]
fn a_hexagonal_rule_with_letters_is_shown_by_its_name_and_written_as_a_map() {
    for name in ["B2o/S2m34H", "2m34/2o/5H", "B2o/S2m34HHistory", "B2o/S2m34HSuper"] {
        let map = name_in_file(name);
        assert!(map.starts_with("MAP"), "{map}");
        assert_eq!(map.parse::<Automaton>().unwrap().to_string(), name);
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
fn every_spelling_of_an_automaton_or_a_grid_is_shown_as_golly_spells_it() {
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
