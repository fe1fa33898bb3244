//! Against `bgolly`, where it is installed. With `LIFELEAP_REQUIRE_GOLLY` set, its absence is a failure.

use crate::cells::*;
use crate::naive::Board;
use fastrand::Rng;
use lifeleap::{Format, Pattern};
use std::process::Command;

fn has_golly() -> bool {
    let is_there = Command::new("bgolly").output().is_ok();
    assert!(is_there || std::env::var_os("LIFELEAP_REQUIRE_GOLLY").is_none(), "bgolly is not installed");
    if !is_there {
        eprintln!("skipped: bgolly is not installed");
    }
    is_there
}

/// What bgolly makes of a file by `generation`. Its macrocell output keeps the position, and its RLE does not.
fn golly(text: &str, generation: u64, keeps_position: bool) -> Cells {
    let folder = tempfile::tempdir().unwrap();
    let (algorithm, name) = if keeps_position { ("HashLife", "out.mc") } else { ("QuickLife", "out.rle") };
    let (input, output) = (folder.path().join("in"), folder.path().join(name));
    std::fs::write(&input, text).unwrap();
    let ran = Command::new("bgolly")
        .args(["-q", "-q", "-a", algorithm, "-m", &generation.to_string(), "-o"])
        .args([&output, &input])
        .output();
    cells_of(&read(std::fs::read(&output).unwrap_or_else(|_| panic!("{ran:?}\n{text}"))))
}

fn at_origin(cells: Cells) -> Cells {
    let (left, top) =
        (cells.iter().map(|cell| cell.0).min().unwrap_or(0), cells.iter().map(|cell| cell.1).min().unwrap_or(0));
    cells.into_iter().map(|(x, y)| (x - left, y - top)).collect()
}

fn assert_same_after(text: &str, steps: u64, has_b0: bool) {
    let mut ours = read(text);
    ours.advance(steps).unwrap();
    let [ours, theirs] =
        [cells_of(&ours), golly(text, steps, !has_b0)].map(|cells| if has_b0 { at_origin(cells) } else { cells });
    assert!(ours == theirs, "after {steps} steps of\n{text}");
}

#[test]
fn generated_rules_and_grids_evolve_as_in_golly() {
    for seed in (0..90).filter(|_| has_golly()) {
        let mut random = Rng::with_seed(seed);
        let (rule, soup) = (AnyRule::random(&mut random), Board::soup(random.usize(8..40), random.usize(8..40), seed));
        let grid = ["", ":T45,52", ":P41,40"][seed as usize % 3];
        assert_same_after(&rle_of(&soup, &format!("{}{grid}", rule.spelling)), random.u64(1..80), rule.outcomes[0]);
    }
}

#[test]
fn each_hensel_letter_and_short_map_means_what_it_does_in_golly() {
    let letters = ["ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce"];
    let rules = (1..)
        .zip(letters)
        .flat_map(|(count, letters)| letters.chars().map(move |letter| format!("B{count}{letter}/S{count}-{letter}")));
    for rule in rules.chain(["MAPHmlphg".into(), "MAPFgFoF2gXgH5oF4B+gH4A6A==".into()]).filter(|_| has_golly()) {
        assert_same_after(&rle_of(&Board::soup(64, 64, 1), &rule), 1, false);
    }
}

#[test]
fn golly_opens_what_we_write_at_the_same_place() {
    for rule in ["B3/S23", "B36/S23:T150,140"].into_iter().filter(|_| has_golly()) {
        let mut pattern: Pattern = read(rle_of(&Board::soup(90, 70, 7), rule).replace("-45,-35", "-70,-3"));
        pattern.set_name("A soup");
        pattern.add_comment(&format!("Two lines\nof comment {}", "3o$*.O".repeat(5000)));
        let texts =
            [Format::Rle, Format::Macrocell, Format::Life105, Format::Life106].map(|format| written(&pattern, format));
        let (plaintext, start) = (written(&pattern, Format::Plaintext), cells_of(&pattern));
        pattern.advance(10u32).unwrap();
        texts.iter().for_each(|text| assert!(golly(text, 10, true) == cells_of(&pattern), "{text}"));
        assert!(at_origin(golly(&plaintext, 0, true)) == at_origin(start));
    }
}
