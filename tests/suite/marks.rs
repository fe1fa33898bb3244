//! Checks that the commands keep the marks of History and Super, but ignore them when they analyse a pattern.

use crate::cli_support::*;
use crate::common::GLIDER;
use std::fs;

/// A glider whose cells are in all three live states, among marks. One mark lies in its path.
const MARKED: &str = "x = 5, y = 5, rule = LifeHistory\nBAD$2BC$AEA2$4.D!\n";

#[test]
fn a_file_that_is_run_in_place_keeps_its_marks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.rle");
    fs::write(&path, MARKED).unwrap();
    let later = "#CXRLE Pos=0,0 Gen=4\nx = 5, y = 5, rule = LifeHistory\n2BD$2BC$BDBA$.3A$4.D!\n";
    for (steps, expected) in [(0, MARKED), (4, later)] {
        lifeleap_in(&folder, &format!("run f.rle --steps {steps} -o f.rle")).assert().success().stderr("");
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
    }
}

#[test]
fn marks_are_dropped_by_naming_the_rule_beneath_and_in_no_other_way() {
    assert_eq!(printed("run - --steps 0 --rule Life", MARKED), "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    assert!(refusal("run - --steps 0 --format cells", MARKED).ends_with("--rule Life drops the marks"));
    assert!(messages(&mut lifeleap("run xs4_33 --steps 0 --marks"), 2).contains("unexpected argument '--marks'"));
}

#[test]
fn diff_sees_marks() {
    for (other, code) in [(MARKED.into(), 0), (MARKED.replace("4.D", "4.B"), 1), (MARKED.replace('C', "A"), 1)] {
        lifeleap("diff -").arg(&other).write_stdin(MARKED).assert().code(code);
        lifeleap("diff - --rule Life").arg(&other).write_stdin(MARKED).assert().code(0);
    }
}

#[test]
fn identify_and_period_look_only_at_the_live_cells() {
    for command in [
        "identify -",
        "period -",
        "period - --expect 8",
        "period - --region 0,0,5,5",
        "run - --steps 0 --format apgcode",
    ] {
        for text in [MARKED, &MARKED.replace("History", "Super")] {
            assert_eq!(printed(command, text), printed(command, GLIDER), "{command}");
        }
    }
    assert_eq!(json("period - --json", "x = 2, y = 1, rule = LifeHistory\nAD!")["kind"], "dies");
}

#[test]
fn a_boundary_still_acts_on_the_live_cells_that_are_asked_about() {
    assert_eq!(json("period - --json", "x = 3, y = 3, rule = LifeHistory\n.3F$.2A$.2A!")["kind"], "dies");
    assert_eq!(json("period - --json", "x = 3, y = 4, rule = LifeHistory\nF3$3A!")["period"], "2");
}

#[test]
fn a_mark_in_the_box_is_no_hit() {
    for engine in ["hashlife", "dense", "tiles"] {
        let arguments = |area: &str| format!("info - --until-hit {area} --steps 99 --json --engine {engine}");
        let (ahead, behind) = (json(&arguments("4,4,1,1"), MARKED), json(&arguments("0,0,1,1"), MARKED));
        assert_eq!([&ahead["generation"], &behind["generation"]], ["8", "99"]);
        assert_eq!([&ahead["hit"], &behind["hit"]], [true, false]);
    }
}
