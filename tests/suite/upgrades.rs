//! Tests files that version 0.1.0 wrote under rules whose meaning has since changed, and later files under those rules.
//!
//! Each file of 0.1.0 is named for its generation. Under B0 it holds the literal cells of an 8 x 6 torus.

use crate::automata::field::states_of;
use crate::common::*;
use lifeleap::{Format, Pattern, ReadOptions, Settings};

const SIDES: [i64; 2] = [8, 6];

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn upgraded(text: &str) -> Pattern {
    let mut options = ReadOptions::default();
    options.upgrade = true;
    options.read(text.as_bytes(), &Settings::default()).unwrap()
}

/// Opens a file of 0.1.0. Only a macrocell file says which version wrote it, so any other must be upgraded on request.
fn open(stem: &str, generation: u8, extension: &str) -> Pattern {
    let text = fixture(&format!("0.1/{stem}-{generation}.{extension}"));
    if extension == "mc" { read(text) } else { upgraded(&text) }
}

fn stepped(mut pattern: Pattern) -> Pattern {
    pattern.advance(1u32).unwrap();
    pattern
}

/// Returns 1 for each cell in a live state, and 0 for each other cell.
fn live(pattern: &Pattern) -> Vec<u8> {
    states_of(pattern, SIDES).into_iter().map(|state| state % 2).collect()
}

#[test]
fn literal_cells_become_those_that_differ_from_the_background_and_go_on_alike() {
    for (stem, extensions, backgrounds) in [
        ("flipping", &["mc", "rle", "cells"][..], [0, 1]),
        ("live", &["mc", "rle"], [1, 1]),
        ("near", &["mc"], [0, 1]),
        ("anti-history", &["mc"], [1, 1]),
    ] {
        for extension in extensions {
            for (generation, background) in [2, 3].into_iter().zip(backgrounds) {
                let as_stored = read(fixture(&format!("0.1/{stem}-{generation}.mc")).replace("(lifeleap 0.1.0)", ""));
                let expected = Vec::from_iter(live(&as_stored).into_iter().map(|alive| alive ^ background));
                assert_eq!(live(&open(stem, generation, extension)), expected, "{stem}-{generation}.{extension}");
            }
            assert_eq!(live(&stepped(open(stem, 2, extension))), live(&open(stem, 3, extension)), "{stem}.{extension}");
        }
    }
    assert_eq!(cells_of(&open("flipping", 3, "mc")), [(-4, -1), (-3, -1), (3, -1), (-4, 2), (-3, 2), (3, 2)].into());
}

#[test]
fn a_marked_cell_keeps_its_mark_when_the_background_is_taken_out() {
    // It is stored as 8A$4AC3A$3AD2AEA$ABAB4A$2A2BAC2A$8A!
    let text = written(&open("anti-history", 2, "mc"), Format::Rle);
    assert_eq!(text.lines().last(), Some("3.D$2.C2.D$A.A$.2A.D!"));
}

#[test]
fn a_long_map_under_history_has_the_least_neighbourhood_that_would_do() {
    for extension in ["mc", "rle"] {
        let [before, after] = [2, 3].map(|generation| open("hexagonal-history", generation, extension));
        assert_eq!(before.automaton().to_string(), "B2o3/S12m34HHistory");
        assert_eq!(written(&stepped(before), Format::Rle), written(&after, Format::Rle));
    }
    // Without the upgrade, a boundary acts on all eight neighbours.
    let as_it_stands = stepped(read(fixture("0.1/hexagonal-history-2.rle")));
    assert_eq!([as_it_stands.state(-4, 0), open("hexagonal-history", 3, "rle").state(-4, 0)], [2, 1]);
}

#[test]
fn an_upgrade_changes_no_other_file_and_none_twice() {
    let flipping = "#CXRLE Gen=3\nx = 3, y = 1, rule = B03/S23:T8,6\n3o!".to_owned();
    let ageing = flipping.replace("B03/S23", "R2,C3,S2-9,B0-7");
    for text in [fixture("0.1/glider.rle"), fixture("0.1/flipping-3.mc"), flipping, ageing] {
        assert_eq!(written(&upgraded(&text), Format::Rle), written(&read(&text), Format::Rle));
    }
    let old = open("flipping", 3, "mc");
    assert_eq!(cells_of(&read(written(&old, Format::Macrocell))), cells_of(&old));
}

#[cfg(feature = "cli")]
#[test]
fn the_command_upgrades_macrocell_by_itself_and_other_files_when_asked() {
    for file in ["flipping-3.mc", "flipping-3.rle --upgrade", "flipping-3.cells --upgrade"] {
        let text = crate::cli_support::printed(&format!("run tests/fixtures/0.1/{file} --steps 0 --format rle"), "");
        assert_eq!(text, fixture("0.3/flipping.rle"));
    }
}

#[test]
fn later_files_open_as_they_stand() {
    for extension in ["mc", "rle"] {
        for (stem, generation) in [("flipping", 3), ("hexagonal-history", 2)] {
            let [later, first] = [read(fixture(&format!("0.3/{stem}.{extension}"))), open(stem, generation, "mc")];
            assert_eq!(written(&later, Format::Rle), written(&first, Format::Rle));
        }
    }
    let lists = fixture("0.3/lists.rle");
    let with_middle = lists.replace("R2,C0,S5,7-8,B7-8", "R2,C0,M1,S6,8..9,B7..8,NM");
    assert_eq!(written(&read(with_middle), Format::Rle), lists);
}
