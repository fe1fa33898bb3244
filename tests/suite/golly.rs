//! Compares the library with `bgolly`. Where that is not installed, the tests say that they were skipped.

use crate::automata::families::{self, Family};
use crate::automata::field::{letters, states_of};
use crate::automata::{GRIDS, read_under, soup, text_of};
use crate::common::*;
use crate::naive::Board;
use crate::programs::is_installed;
use fastrand::Rng;
use lifeleap::{Format, Pattern, Settings};
use std::collections::BTreeSet;
use std::process::Command;

/// Returns the cells that bgolly reaches at `generation` from the file `text`. Its macrocell output keeps their
/// position, and its RLE does not.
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

/// Returns the runs of an RLE on one line, with "." and "A" in place of "b" and "o".
fn body(rle: &str) -> String {
    let lines = rle.lines().skip_while(|line| !line.starts_with("x =")).skip(1);
    let body = String::from_iter(lines.flat_map(str::chars).take_while(|&letter| letter != '!'));
    body.replace('b', ".").replace('o', "A")
}

/// Returns whether bgolly and the library step the file `text` to the same states, wherever those lie. bgolly finds
/// `rule_file` beside the pattern.
fn agrees(algorithm: &str, text: &str, rule_file: &str, steps: u64) -> bool {
    let (folder, mut ours) = (tempfile::tempdir().unwrap(), read_under(text, &Settings::default()));
    let [input, output, rule] = ["in", "out.rle", "Random.rule"].map(|name| folder.path().join(name));
    std::fs::write(&input, text).and_then(|()| std::fs::write(rule, rule_file)).unwrap();
    ours.advance(steps).unwrap();
    let ran = Command::new("bgolly")
        .args(["-q", "-q", "-M", "4000", "-a", algorithm, "-m", &ours.generation().to_string(), "-s"])
        .args([folder.path().join("").as_path(), "-o".as_ref(), &output, &input])
        .output();
    let theirs = std::fs::read_to_string(&output).unwrap_or_else(|_| panic!("{ran:?}\n{text}"));
    body(&theirs) == body(&written(&ours, Format::Rle))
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
    if !is_installed("bgolly") {
        return;
    }
    for seed in 0..90 {
        let mut random = Rng::with_seed(seed);
        let (rule, soup) =
            (TwoStateRule::random(&mut random), Board::soup(random.usize(8..40), random.usize(8..40), seed));
        let grid = ["", ":T45,52", ":P41,40"][seed as usize % 3];
        assert_same_after(&rle_of(&soup, &format!("{}{grid}", rule.spelling)), random.u64(1..80), rule.outcomes[0]);
    }
}

#[test]
fn each_hensel_letter_and_short_map_means_what_it_does_in_golly() {
    if !is_installed("bgolly") {
        return;
    }
    let letters = ["ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce"];
    let rules = (1..)
        .zip(letters)
        .flat_map(|(count, letters)| letters.chars().map(move |letter| format!("B{count}{letter}/S{count}-{letter}")));
    for rule in rules.chain(["MAPHmlphg".into(), "MAPFgFoF2gXgH5oF4B+gH4A6A==".into()]) {
        assert_same_after(&rle_of(&Board::soup(64, 64, 1), &rule), 1, false);
    }
}

#[test]
fn golly_opens_what_we_write_at_the_same_place() {
    if !is_installed("bgolly") {
        return;
    }
    for rule in ["B3/S23", "B36/S23:T150,140"] {
        let mut pattern: Pattern = read(rle_of(&Board::soup(90, 70, 7), rule).replace("-45,-35", "-70,-3"));
        pattern.metadata_mut().set_name("A soup");
        pattern.metadata_mut().add_comment(&format!("Two lines\nof comment {}", "3o$*.O".repeat(5000)));
        let texts =
            [Format::Rle, Format::Macrocell, Format::Life105, Format::Life106].map(|format| written(&pattern, format));
        let (plaintext, start) = (written(&pattern, Format::Plaintext), cells_of(&pattern));
        pattern.advance(10u32).unwrap();
        texts.iter().for_each(|text| assert!(golly(text, 10, true) == cells_of(&pattern), "{text}"));
        assert!(at_origin(golly(&plaintext, 0, true)) == at_origin(start));
    }
}

#[test]
fn other_families_evolve_on_every_grid_as_in_golly_which_opens_what_we_write() {
    if !is_installed("bgolly") {
        return;
    }
    let families: [(Family, _); 5] = [
        (families::two_state, "HashLife"),
        (families::wolfram, "HashLife"),
        (families::generations, "Generations"),
        (families::table, "RuleLoader"),
        (families::tree, "RuleLoader"),
    ];
    for seed in 0..3 * families.len() * GRIDS {
        let ((family, algorithm), mut random) = (families[seed % families.len()], Rng::with_seed(seed as u64));
        let member = std::iter::repeat_with(|| family(&mut random)).find(|it| !it.fills_empty_space()).unwrap();
        let sides = [random.i64(2..40), random.i64(2..40)];
        let pattern = read(text_of(&member, &soup(&mut random, &member, seed, sides, 0)));
        // On a finite grid, Golly's HashLife may step even its own macrocell file differently from the same cells in
        // RLE.
        for (format, steps) in [(Format::Rle, 12), (Format::Macrocell, if algorithm == "HashLife" { 0 } else { 12 })] {
            let text = written(&pattern, format);
            assert!(agrees(algorithm, &text, &member.file, steps), "{text}");
        }
    }
}

#[test]
fn larger_than_life_and_history_evolve_as_in_golly() {
    for (algorithm, rule) in [
        ("Larger than Life", "R5,C0,M1,S34..58,B34..45,NM"),
        ("Larger than Life", "R7,C4,M0,S20..70,B35..50,NC:T70,64"),
        ("Larger than Life", "R20,C3,M1,S100..400,B150..300,NN:P64,64"),
        ("RuleLoader", "LifeHistory"),
    ] {
        let mut pattern = read_under(&format!("x = 0, y = 0, rule = {rule}\n!"), &Settings::default());
        pattern.fill_randomly(&lifeleap::Rect::new(-30, -30, 60u32, 60u32), 0.6, 1).unwrap();
        let rules = std::fs::read_to_string("/usr/share/golly/Rules/LifeHistory.rule");
        if is_installed("bgolly")
            && let Ok(table) = rules
        {
            let text = written(&pattern, Format::Rle).replace("rule = LifeHistory", "rule = Random");
            let table = table.replace("@RULE LifeHistory", "@RULE Random");
            let mut by_table = read_under(&(text.clone() + &table), &Settings::default());
            assert!(agrees(algorithm, &(text + &table), &table, 9), "{rule}");
            pattern.advance(9u32).and_then(|()| by_table.advance(9u32)).unwrap();
            assert!(states_of(&pattern, [200; 2]) == states_of(&by_table, [200; 2]), "{rule}");
        }
    }
}

/// Returns a sequence of states in which every possible run of `length` states occurs.
fn de_bruijn(states: u8, length: usize) -> Vec<u8> {
    let (mut sequence, mut seen) = (vec![0; length], BTreeSet::from([vec![0; length]]));
    let run = |sequence: &[u8], state| [&sequence[sequence.len() + 1 - length..], &[state]].concat();
    while let Some(state) = (0..states).rfind(|&state| seen.insert(run(&sequence, state))) {
        sequence.push(state);
    }
    sequence
}

/// Returns an RLE in which a row that has every run of three states lies between uniform rows. The uniform rows go
/// through every pair of states, so every von Neumann neighbourhood occurs. If `one_in` is over 1, only that share of
/// them is kept.
fn neighbourhoods(rule: &str, states: u8, one_in: usize) -> String {
    let row = de_bruijn(states, 3);
    let lines = Vec::from_iter(row.chunks(30).map(|states| String::from_iter(states.iter().map(letters))));
    let (width, lines) = (row.len(), lines.join("\n"));
    let pairs = de_bruijn(states, 2).into_iter().step_by(one_in);
    let rows = pairs.map(|state| format!("{width}{}$\n{lines}$\n", letters(&state)));
    format!("x = 0, y = 0, rule = {rule}\n{}!\n", String::from_iter(rows))
}

/// Each rule with its number of states, and the checksum that all its neighbourhoods had after a step when they were
/// checked against Golly.
const VON_NEUMANN: [(&str, u8, u32); 3] =
    [("JvN29", 29, 3125342224), ("Nobili32", 32, 3322596155), ("Hutton32", 32, 1152971945)];

#[test]
fn von_neumanns_rules_are_as_they_were_when_checked_in_full() {
    for (rule, states, checksum) in VON_NEUMANN {
        let mut pattern = read(neighbourhoods(rule, states, 1));
        pattern.advance(1u32).unwrap();
        let mut sum = flate2::Crc::new();
        sum.update(body(&written(&pattern, Format::Rle)).as_bytes());
        assert_eq!(sum.sum(), checksum, "{rule}");
        assert!(!is_installed("bgolly") || agrees("JvN", &neighbourhoods(rule, states, 101), "", 1), "{rule}");
    }
}

#[test]
#[ignore = "it takes minutes"]
fn von_neumanns_rules_agree_with_golly_on_every_neighbourhood() {
    for (rule, states, _) in VON_NEUMANN {
        assert!(agrees("JvN", &neighbourhoods(rule, states, 1), "", 1), "{rule}");
    }
}
