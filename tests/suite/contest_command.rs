//! Tests the contest's job as the command runs it, with `lifeleap < input`.

use crate::cli_support::{LIFELEAP, lifeleap, printed, refusal};
use std::io::{Read, Write};
use std::process::{Command, Stdio};

const BLINKER: &str = "5 4 2 1 2 3 3\n.....\n.###.\n.....\n.....\n";
const FRAMES: &str = "..#..\n..#..\n..#..\n.....\n.....\n.###.\n.....\n.....\n";

#[test]
fn the_published_example_gives_the_published_frames() {
    for engine in ["auto", "hashlife", "dense"] {
        let frames = printed(&format!("--engine {engine}"), include_str!("../../examples/contest.in"));
        assert_eq!(frames, include_str!("../fixtures/contest.out"));
    }
}

#[test]
fn input_as_people_save_it_reads_like_a_clean_file() {
    let variants = [
        BLINKER.to_owned(),
        BLINKER.replace('\n', "\r\n"),
        BLINKER.replace('\n', "\r"),
        BLINKER.replace('\n', " \t\n"),
        BLINKER.replace('\n', "\n\n"),
        BLINKER.replace('\n', "\n  "),
        BLINKER.replace(' ', " \t "),
        BLINKER.trim_end().to_owned(),
        format!("\u{feff}{BLINKER}"),
        format!("\n \n{BLINKER}\n\n"),
    ];
    for input in variants {
        assert_eq!(printed("", input.as_str()), FRAMES, "{input:?}");
    }
}

#[test]
fn bad_input_is_refused_with_its_place_and_cause() {
    let cases = [
        ("", "stdin:1: the input is empty; it should start with the line 'w h n m A B C'"),
        ("2 1 1 1 2 3\n..\n", "stdin:1: the header should be the 7 numbers 'w h n m A B C', but is '2 1 1 1 2 3'"),
        ("2 1 1 1 2 9 3\n..\n", "stdin:1:11: B is '9', but must be a whole number from 0 to 8"),
        ("2 1 1 0 2 3 3\n..\n", "stdin:1:7: m is '0', but must be a whole number from 1 to 18446744073709551615"),
        ("-2 1 1 1 2 3 3\n..\n", "stdin:1:1: w is '-2', but must be a whole number from 1 to 100000000"),
        ("9999999 9999999 1 1 2 3 3\n", "stdin:1: a grid of 9999999 x 9999999 has more than 2^36 cells"),
        ("3 2 1 1 2 3 3\n...\n..\n", "stdin:3:3: row has 2 cells, but the header says w = 3"),
        ("3 2 1 1 2 3 3\n..\n..\n..\n", "stdin:2:3: row has 2 cells, but the header says w = 3 (are w and h swapped?)"),
        ("3 2 1 1 2 3 3\n...\n", "stdin:2: the input ends after 1 rows, but the header says h = 2"),
        ("3 1 1 1 2 3 3\n...\n...\n", "stdin:3: there is more after the last row; the header says h = 1"),
        ("3 1 1 1 2 3 3\n.\x1b.\n", "stdin:2:2: '\\u{1b}' is not a cell; use '.' for dead and '#' for alive"),
    ];
    for (input, message) in cases {
        assert_eq!(refusal("", input), message);
    }
}

#[test]
fn the_environment_can_force_an_instruction_set() {
    lifeleap("").env("LIFELEAP_ISA", "portable").write_stdin(BLINKER).assert().success().stdout(FRAMES);
    lifeleap("").env("LIFELEAP_ISA", "mmx").write_stdin(BLINKER).assert().code(2);
}

fn start_endless_job(output: Stdio) -> std::process::Child {
    let mut child = Command::new(LIFELEAP).stdin(Stdio::piped()).stdout(output).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(BLINKER.replacen('2', "1000000000000000", 1).as_bytes()).unwrap();
    child
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = start_endless_job(Stdio::piped());
    let mut start = [0; FRAMES.len()];
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    assert_eq!(start, FRAMES.as_bytes());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let output = start_endless_job(std::fs::File::create("/dev/full").unwrap().into()).wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot write the frames: No space left on device"));
}

#[test]
fn appending_keeps_what_the_file_held() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"before\n").unwrap();
    let appending = std::fs::OpenOptions::new().append(true).open(file.path()).unwrap();
    let mut child = Command::new(LIFELEAP).stdin(Stdio::piped()).stdout(appending).spawn().unwrap();
    child.stdin.take().unwrap().write_all(BLINKER.replacen('2', "100000", 1).as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(std::fs::read_to_string(file.path()).unwrap() == format!("before\n{}", FRAMES.repeat(50_000)));
}
