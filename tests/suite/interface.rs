//! What makes the library pleasant from Rust: operators, `Display`, and errors that can be told apart.

use lifeleap::{BigUint, Error, Format, Operation, Pattern, ReadOptions, Rect, RuleOverride, Settings, Size, Topology};

fn pattern(text: &str) -> Pattern {
    text.parse().unwrap()
}

#[test]
fn each_operator_combines_cells_as_its_name_says() {
    let (left, right) = (pattern("2o!"), pattern("b2o!"));
    assert_eq!((&left | &right).unwrap(), pattern("3o!"));
    assert_eq!((&left & &right).unwrap(), pattern("bo!"));
    assert_eq!((&left ^ right.clone()).unwrap(), pattern("obo!"));
    assert_eq!((left - right).unwrap(), pattern("o!"));
}

#[test]
fn a_displayed_pattern_parses_as_an_equal_one() {
    assert_eq!(pattern("bo$2bo$3o!").to_string(), "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    let mut gun = pattern(include_str!("../../examples/gosper-gun.rle"));
    gun.advance(BigUint::from(10u32).pow(30)).unwrap();
    assert!(gun.to_string().starts_with("[M2]"));
    for pattern in
        [gun, pattern(include_str!("../../examples/multilife.toml")), pattern("x = 2, y = 1, rule = /2/3\nAB!")]
    {
        assert_eq!(pattern.to_string().parse::<Pattern>().unwrap(), pattern);
    }
}

#[test]
fn errors_have_kinds_that_can_be_matched() {
    let (mut block, torus) = (pattern("2o$2o!"), Topology::Torus(Size::new(1, 1).unwrap()));
    assert!(matches!("x = 1, y = 1\no%!".parse::<Pattern>(), Err(Error::Syntax { line: 2, .. })));
    assert!(matches!("sideways".parse::<lifeleap::Transform>(), Err(Error::Malformed(_))));
    assert!(matches!("B9/S23".parse::<lifeleap::Automaton>(), Err(Error::BadRule(_))));
    assert!(matches!(block.write(Vec::new(), Format::Contest), Err(Error::Unsupported(_))));
    assert!(matches!(block.advance(BigUint::from(1u32) << 4096), Err(Error::TooLarge(_))));
    assert!(matches!(block.set_topology(torus), Err(Error::OutsideGrid(_))));
    assert!(matches!(block.set_cell(0, 0, 2), Err(Error::NoSuchState(_))));
    assert!(matches!(block.cropped(&Rect::new(0, 0, 0u32, 1u32)), Err(Error::Invalid(_))));
    let two_states = block.combined(Operation::Or, &pattern("x = 1, y = 1, rule = /2/3\nB!"));
    assert!(two_states.is_err_and(|error| error.is_bad_input()) && !Error::Interrupted.is_bad_input());
}

#[test]
fn a_rules_suffix_and_another_grid_must_agree() {
    let on_torus = |side| {
        let rule = RuleOverride::new(Some("B36/S23:T8,8"), ReadOptions::default(), &Settings::default()).unwrap();
        rule.with_topology(Topology::Torus(Size::new(side, side).unwrap())).apply(&mut pattern("3o!"))
    };
    assert!(matches!([8, 9].map(on_torus), [Ok(()), Err(Error::Invalid(_))]));
}
