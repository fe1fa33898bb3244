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

#[test]
fn species_that_cannot_live_on_the_new_grid_leave_the_old_one() {
    let mut glider = pattern("x = 3, y = 3, rule = B3/S23:T20,20\nbo$2bo$3o!");
    let (before, mut species) = (glider.clone(), lifeleap::Species::new("mould", 0));
    species.birth = [0].into_iter().collect();
    let rule = RuleOverride::new(None, ReadOptions::default(), &Settings::default()).unwrap();
    let refusal = rule.with_topology(Topology::Plane).with_species(vec![species]).unwrap().apply(&mut glider);
    assert!(matches!(refusal, Err(Error::Unsupported(_))) && glider == before);
}

#[test]
fn a_rule_is_the_same_whether_it_lies_beside_a_pattern_or_inside_it() {
    let folder = tempfile::tempdir().unwrap();
    let load = |transition: &str| {
        let table =
            format!("@RULE Spread\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n{transition}\n");
        std::fs::write(folder.path().join("Spread.rule"), table).unwrap();
        std::fs::write(folder.path().join("cell.rle"), "x = 1, y = 1, rule = Spread\no!\n").unwrap();
        Pattern::load(folder.path().join("cell.rle"), &Settings::default()).unwrap()
    };
    let cell = load("0,1,0,0,0,1");
    assert_eq!(pattern(&cell.to_string()), cell);
    assert_ne!(load("0,1,1,0,0,1"), cell);
}
