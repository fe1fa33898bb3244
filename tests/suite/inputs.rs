//! Tests the ways of telling the command what to read: a format, a pattern as the argument, and a rule in place of the
//! file's.

use crate::cli_support::*;
use crate::common::GLIDER;

const AS_RLE: &str = "run - --steps 0 --format rle";

#[test]
fn a_named_format_is_read_and_no_other() {
    let glider = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n";
    for format in ["rle", "mc", "cells", "life105", "life106"] {
        let text = printed(&format!("run - --steps 0 --format {format}"), GLIDER);
        assert_eq!(printed(&format!("{AS_RLE} --input-format {format}"), text), glider);
    }
    assert_eq!(printed(&format!("{AS_RLE} --input-format mcell"), "#L .A$..A$3A"), glider);
    for format in ["mc", "cells", "life105", "life106", "contest", "toml", "apgcode", "mcell"] {
        assert!(refusal(&format!("info - --input-format {format}"), GLIDER).starts_with("stdin:"), "{format}");
    }
    assert!(refusal("info xs4_33 --input-format rle", "").contains("'x' is not part of an RLE"));
}

#[test]
fn a_named_format_decides_how_ambiguous_text_is_read() {
    let height = |format| json(&format!("info - --json --input-format {format}"), "2o\n2o\n!")["height"].clone();
    assert_eq!([height("rle"), height("cells")], ["1", "2"]);
}

#[test]
fn the_argument_may_be_an_rle_unless_a_file_has_that_name() {
    let folder = tempfile::tempdir().unwrap();
    let run = |argument: &str| lifeleap_in(&folder, "run --steps 4").arg(argument).assert();
    for argument in ["bo$2bo$3o!", "bo$2bo$3o", GLIDER, "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!"] {
        run(argument).success().stdout("#CXRLE Pos=1,1 Gen=4\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    }
    let block = "#CXRLE Pos=0,0 Gen=4\nx = 2, y = 2, rule = B3/S23\n2o$2o!\n";
    run(&format!("2o$2o{}!", "b".repeat(5000))).success().stdout(block);
    std::fs::write(folder.path().join("3o!"), "2o$2o!").unwrap();
    run("3o!").success().stdout(block);
    assert!(refusal("info wow!", "").starts_with("the argument:1:1: 'w' is not part of an RLE"));
    assert!(refusal("info bob", "").starts_with("bob: "));
}

#[test]
fn a_given_rule_opens_a_file_whose_own_rule_is_unknown() {
    for text in [
        "x = 3, y = 1, rule = Nowhere\n3o!",
        "x = 3, y = 1, rule = B9/S23\n3o!",
        "!Rule: Nowhere\nOOO",
        "#Life 1.05\n#R Nowhere\n***",
        "[M2]\n#R Nowhere\n$$$$$$$***$\n4 0 1 0 0",
        "#MCell 4.20\n#GAME Cyclic CA\n#RULE R1/T3\n#L AAA",
    ] {
        refusal(AS_RLE, text);
        assert_eq!(printed(&format!("{AS_RLE} --rule HighLife"), text), "x = 3, y = 1, rule = B36/S23\n3o!\n");
    }
    let on_a_torus = printed(&format!("{AS_RLE} --rule WireWorld"), "x = 3, y = 1, rule = Nowhere:T9,9\nABC!");
    assert_eq!(on_a_torus, "#CXRLE Pos=-1,0\nx = 3, y = 1, rule = WireWorld:T9,9\nABC!\n");
}

#[test]
fn a_given_rule_opens_a_file_whose_grid_is_too_small() {
    let text = "x = 3, y = 3, rule = B36/S23:T2,2\nbo$2bo$3o!";
    assert!(refusal(AS_RLE, text).contains("live cells outside the grid"));
    for (option, rule) in [
        ("--rule Life", "B3/S23"),
        ("--rule Life:P9,9", "B3/S23:P9,9"),
        ("--rule :T9,9", "B36/S23:T9,9"),
        ("--torus 9x9", "B36/S23:T9,9"),
    ] {
        let rescued = lifeleap(&format!("{AS_RLE} {option}")).write_stdin(text).assert().success();
        let rescued = rescued.stdout(format!("#CXRLE Pos=-1,-1\nx = 3, y = 3, rule = {rule}\nbo$2bo$3o!\n"));
        assert!(String::from_utf8_lossy(&rescued.get_output().stderr).contains("the file's grid was dropped"));
    }
    assert!(refusal(&format!("{AS_RLE} -q --rule :T2,9"), text).contains("does not fit"));
}
