//! Tests `.rule` files: where they may be, what they may say, and how their mistakes are reported.

use crate::common::*;
use lifeleap::{Automaton, Format, Pattern, ReadOptions, Settings};

const CELL: &str = "x = 1, y = 1, rule = Ages\nA!\n";
const HEAD: &str = "@RULE Ages\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n";
/// A rule under which a lone cell in state 1 goes to state 2.
const AGES: &str = "@RULE Ages\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n100002\n";

fn has_aged(mut pattern: Pattern) -> bool {
    pattern.advance(1u32).unwrap();
    pattern.populations() == [0u32.into(), 1u32.into()]
}

#[test]
fn a_rule_may_come_with_its_pattern_and_is_saved_with_it() {
    let tree = "[M2]\n#R Ages\n1 0 0 0 1\n";
    for bytes in [
        format!("{CELL}{AGES}").into_bytes(),
        format!("{AGES}\n{CELL}").into_bytes(),
        format!("{CELL}\n@RULE Other\n@TABLE\nnonsense\n{AGES}@ICONS\n\"..\"\n").replace('\n', " \r\n").into_bytes(),
        format!("{tree}{AGES}").into_bytes(),
        zipped(&[("rules/Ages.rule", AGES.as_bytes()), ("cell.rle", CELL.as_bytes())]),
    ] {
        let pattern = read(&bytes);
        assert!([Format::Rle, Format::Macrocell].into_iter().all(|format| has_aged(read(written(&pattern, format)))));
        assert!(has_aged(pattern));
    }
}

#[test]
fn a_rule_from_a_file_is_saved_with_its_pattern_only_if_that_is_asked() {
    let (directory, mut text) = (tempfile::tempdir().unwrap(), Vec::new());
    std::fs::write(directory.path().join("Ages.rule"), AGES).unwrap();
    let options = ReadOptions::default().beside(directory.path().join("cell.rle"));
    let pattern = options.read(CELL.as_bytes(), &Settings::default()).unwrap();
    let mut options = lifeleap::WriteOptions::from(Format::Rle);
    options.carries_rule = true;
    pattern.write(&mut text, options).unwrap();
    assert!(has_aged(read(text)) && written(&pattern, Format::Rle) == CELL);
}

#[test]
fn a_table_may_be_written_loosely() {
    for body in [
        "1,0,0,0,0,2 # a comment",
        "1 0 0 0 0 2",
        "var a = { 0, 1 }\nvar b={a,2}\n1,a,b,0,0,2",
        "1,{0,1},0,0,0,2",
        "100002\n100001",
        "100002\n@TREE\nnonsense",
        "1,0,0,0,0,2;",
        "1,0,0,0,0,2 grows old",
    ] {
        assert!(has_aged(read(format!("{CELL}{HEAD}{body}"))), "{body}");
    }
}

#[test]
fn the_last_symmetries_are_those_of_the_whole_table() {
    let mut pattern = read(format!("{CELL}{HEAD}010002\nsymmetries:none"));
    pattern.advance(1u32).unwrap();
    assert_eq!(pattern.population(), 2u32.into());
}

#[test]
fn a_users_file_comes_before_a_nickname_and_a_near_miss_is_pointed_out() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("Maze", AGES), ("Life", AGES), ("Paint", "@COLORS\n1 2 3 4")] {
        std::fs::write(folder.path().join(format!("{name}.rule")), text).unwrap();
    }
    let options = ReadOptions::default().beside(folder.path().join("cell.rle"));
    let find = |name| Automaton::parse_with_topology(name, &options).map(|(automaton, _)| automaton.states());
    assert_eq!(["Maze", "Life", "Seeds"].map(|name| find(name).unwrap()), [3, 2, 2]);
    for (name, ending) in [("Paint", "has no @TABLE or @TREE"), ("paint", "is Paint"), ("Maze.rule", "is Maze")] {
        assert!(find(name).unwrap_err().to_string().ends_with(ending), "{:?}", find(name));
    }
}

#[test]
fn colours_come_from_the_rule_or_else_from_its_familys_shared_file() {
    let folder = tempfile::tempdir().unwrap();
    let colours = |own: &str| {
        let files = [("Ages-1.rule", format!("{AGES}{own}")), ("Ages-shared.rule", "@COLORS\n0 0 0 8 8 8".into())];
        files.into_iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let options = ReadOptions::default().beside(folder.path().join("cell.rle"));
        let pattern = options.read(CELL.replace("Ages", "Ages-1").as_bytes(), &Settings::default());
        [1, 2].map(|state| pattern.as_ref().unwrap().automaton().colour(state))
    };
    assert_eq!(colours(""), [[0; 3], [8; 3]]);
    assert_eq!(colours("@COLORS\n1 4 5 6 blue\n9 1 1 1"), [[4, 5, 6], [255, 255, 0]]);
}

#[test]
fn a_mistake_in_a_rule_names_its_line_and_cause() {
    let tree = "@RULE Ages\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=2\n";
    let any = Vec::from_iter((0..200).map(|state| state.to_string())).join(",");
    let huge = format!("{}var a={{{any}}}\nvar b={{a}}\nvar c={{a}}\na,a,b,b,c,c", HEAD.replace(":3", ":200"));
    for (rule, message) in [
        (format!("{HEAD}1,0,0,2"), "line 8: a transition here has 6 entries"),
        (format!("{HEAD}\n1,0,0,0,0,3"), "line 9: there is no state 3"),
        (format!("{HEAD}1,a,0,0,0,2"), "line 8: 'a' is neither a state nor a variable"),
        (format!("{HEAD}var a={{1,2}}\n1,0,0,0,0,a"), "line 9: the outcome must be"),
        (format!("{HEAD}var a={{}}"), "line 8: a variable needs some states"),
        (HEAD.replace("rotate4", "rotate8"), "line 7: 'rotate8' is not one of vonNeumann's symmetries"),
        (HEAD.replace("vonNeumann", "Margolus"), "line 6: 'Margolus' is not one of the neighbourhoods"),
        (HEAD.replace(":3", ":257"), "line 5: n_states must be from 2 to 256"),
        ("@RULE Ages\n@TABLE\n100002".into(), "line 5: a table starts with"),
        (huge, "line 11: with its repeated variables"),
        (format!("{HEAD}000001"), "line 1: under 'Ages', empty space comes alive"),
        (format!("{tree}1 0 2"), "line 8: there is no state 2"),
        (format!("{tree}1 0 1\n2 0 1"), "line 9: node 1 is not an earlier one"),
        (format!("{tree}1 0"), "line 8: '1 0' should be a depth and 2 more"),
        (format!("{tree}1 0 1"), "line 4: num_nodes is 2, but the tree has 1"),
        (format!("{tree}1 0 1\n2 0 0"), "line 4: the tree must end with its root"),
    ] {
        let found = refusal(format!("{CELL}{rule}"));
        assert!(found.starts_with(message), "{found}");
    }
    let found = refusal(zipped(&[("Ages.rule", format!("{HEAD}12").as_bytes()), ("cell.rle", CELL.as_bytes())]));
    assert!(found.contains("Ages.rule:6: a transition"), "{found}");
}
