//! Tests files and edits of patterns with more than two states.

use crate::automata::field::states_of;
use crate::common::*;
use lifeleap::{Format, Pattern, Rect, Settings, Topology};

#[test]
fn every_state_has_its_letters_in_rle_and_its_number_in_macrocell() {
    let text = "#CXRLE Pos=-3,0\nx = 7, y = 1, rule = /2/256\nA.XpA2yOqB!\n";
    assert_eq!(states_of(&read(text), [7, 1]), [1, 0, 24, 25, 255, 255, 50]);
    assert_eq!(written(&read(text), Format::Rle), text);
    let tree = read("[M2]\n#R /2/256\n1 1 2 0 255\n2 0 0 0 1\n");
    assert_eq!([(0, 1), (1, 1), (0, 2), (1, 2)].map(|(x, y)| tree.state(x, y)), [1, 2, 0, 255]);
    // With two states, a prefix alone is a live cell.
    assert_eq!(read("x = 4, y = 1\npbxy!").population(), 3u32.into());
}

#[test]
fn a_format_that_cannot_hold_the_states_says_which_can() {
    let pattern = read("x = 2, y = 1, rule = WireWorld\nAC!");
    for format in [Format::Plaintext, Format::Life105, Format::Life106, Format::Contest] {
        let message = pattern.write(Vec::new(), format).unwrap_err().to_string();
        assert!(message.contains("rle and mc can"), "{message}");
    }
}

#[test]
fn history_and_super_keep_their_marks() {
    for rule in ["LifeHistory", "LifeSuper", "B36/S23History"] {
        let text = format!("x = 6, y = 1, rule = {rule}\nABCDEF!\n");
        for pattern in [read(&text), read(written(&read(&text), Format::Macrocell))] {
            assert_eq!((written(&pattern, Format::Rle), pattern.metadata().warnings()), (text.clone(), &[][..]));
        }
    }
}

#[test]
fn a_boundary_under_super_erases_the_labels_beside_it_and_nothing_is_born_on_them() {
    let stepped = |body: &str| {
        let mut pattern = read(format!("x = 2, y = 1, rule = LifeSuper\n{body}"));
        pattern.advance(1u32).unwrap();
        written(&pattern, Format::Rle).lines().last().unwrap().to_owned()
    };
    for label in ['H', 'P', 'R', 'T', 'V', 'X'] {
        assert_eq!(stepped(&format!("F{label}!")), "F!");
        assert_eq!(stepped(&format!("F.{label}!")), format!("F.{label}!"));
        assert_eq!(stepped(&format!("2.F$.{label}$3A!")), "2.F2$BAB$.A!");
    }
    assert_eq!(stepped(".H$3A!"), ".G$BAB$.A!");
}

#[test]
fn mcell_is_read_with_its_game_and_board() {
    let text = "#MCell 4.20\n#GAME Generations\n#RULE 345/2/4\n#BOARD 30x20\n#WRAP 1\n#D Hello\n#L AB$\n#L .C";
    let pattern = read(text);
    assert_eq!((pattern.automaton().to_string() + &pattern.topology().suffix()), "345/2/4:T30,20");
    assert_eq!(
        (states_of(&pattern, [2, 2]), pattern.metadata().comments()),
        (vec![1, 2, 0, 3], &["Hello".to_owned()][..])
    );
    assert_eq!(read("#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L AC").population(), 2u32.into());
    assert!(refusal(text.replace("Generations", "Cyclic CA")).starts_with("line 2: the game 'Cyclic CA' needs"));
    assert!(refusal(text.replace("30x20", "30")).starts_with("line 4: '30' should be a size"));
}

#[test]
fn cells_are_edited_and_carried_to_another_automaton_or_grid() {
    let mut pattern = read("x = 0, y = 0, rule = JvN29\n!");
    let row = |x: i32| Rect::new(x, 0, 1u32, 1u32);
    pattern.fill(&row(-1), 1).and_then(|()| pattern.fill(&row(0), 28)).unwrap();
    assert!(pattern.fill(&row(1), 29).is_err());
    pattern.set_automaton("WireWorld".parse().unwrap(), "S9".parse::<Topology>().ok()).unwrap();
    pattern.advance(1u32).unwrap();
    assert_eq!((pattern.topology().kind(), states_of(&pattern, [3, 1])), ("sphere", vec![2, 1, 0]));
}

#[test]
fn the_files_of_version_0_2_open_with_their_rules_and_species() {
    let open = |name: &str| {
        Pattern::load(format!("{}/tests/fixtures/0.2/{name}", env!("CARGO_MANIFEST_DIR")), &Settings::default())
            .unwrap()
    };
    for (names, rule, populations) in [
        (&["carried.rle", "carried.mc"][..], "Ages:K30*+1,20", &[1u32, 2][..]),
        (&["plane.toml", "species.rle", "species.mc"], "Species", &[3, 4]),
    ] {
        for mut pattern in names.iter().map(|name| open(name)) {
            assert_eq!(pattern.automaton().to_string() + &pattern.topology().suffix(), rule);
            assert_eq!((pattern.generation(), pattern.bounds().unwrap().x), (&2u32.into(), (-7).into()));
            assert_eq!(pattern.automaton().colour(2), [1, 2, 3]);
            pattern.advance(2u32).unwrap();
            assert_eq!(pattern.populations(), Vec::from_iter(populations.iter().map(|&count| count.into())));
        }
    }
}
