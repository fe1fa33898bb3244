//! Tests the viewer and Snake in a real pseudo-terminal.

use crate::cli_support::{LIFELEAP, wait_until};
use crate::common::{cells_of, read};
use base64::prelude::{BASE64_STANDARD, Engine};
use pty_process::blocking::{Command, Pty};
use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};

const SNAKE: &str = env!("CARGO_BIN_EXE_snake");

struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    screen: Arc<Mutex<vt100::Parser<Clipboard>>>,
}

#[derive(Default)]
struct Clipboard(String);

impl vt100::Callbacks for Clipboard {
    fn copy_to_clipboard(&mut self, _: &mut vt100::Screen, _: &[u8], text: &[u8]) {
        self.0 = String::from_utf8(BASE64_STANDARD.decode(text).unwrap()).unwrap();
    }
}

impl Terminal {
    fn start(program: &str, arguments: &[&str]) -> Self {
        let (pty, far_end) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(24, 80)).unwrap();
        let child = Command::new(program)
            .args(arguments)
            .env_remove("NO_COLOR")
            .env("COLORTERM", "truecolor")
            .spawn(far_end)
            .unwrap();
        let (pty, screen) =
            (Arc::new(pty), Arc::new(Mutex::new(vt100::Parser::new_with_callbacks(24, 80, 0, Clipboard::default()))));
        let (source, sink) = (Arc::clone(&pty), Arc::clone(&screen));
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = (&*source).read(&mut bytes) {
                sink.lock().unwrap().process(&bytes[..count]);
            }
        });
        Self { pty, child, screen }
    }

    fn screen(&self) -> vt100::Screen {
        self.screen.lock().unwrap().screen().clone()
    }

    fn type_then_see(&self, keys: &str, text: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        wait_until(text, || self.screen().contents().contains(text));
    }

    /// Pastes as a terminal does, with Enter for each line's end and in brackets if the program has asked for them.
    /// Then waits for `text` to be shown.
    fn paste_then_see(&self, pasted: &str, text: &str) {
        let [start, end] = if self.screen().bracketed_paste() { ["\x1b[200~", "\x1b[201~"] } else { ["", ""] };
        self.type_then_see(&format!("{start}{}{end}", pasted.replace('\n', "\r")), text);
    }

    fn cells(&self) -> Vec<([u16; 2], vt100::Cell)> {
        let (screen, places) = (self.screen(), (0..24).flat_map(|row| (0..80).map(move |column| [column, row])));
        places.filter_map(|place| Some((place, screen.cell(place[1], place[0])?.clone()))).collect()
    }

    fn find(&self, letter: &str) -> Option<([u16; 2], vt100::Color)> {
        self.cells().iter().find(|(_, cell)| cell.contents() == letter).map(|(place, cell)| (*place, cell.fgcolor()))
    }

    /// Types `keys`, waits for the program to end, asserts that it has restored the terminal, and returns its exit
    /// code.
    fn end_with(&mut self, keys: &str) -> Option<i32> {
        self.type_then_see(keys, "");
        wait_until("the end", || self.child.try_wait().unwrap().is_some());
        wait_until("the old screen", || !self.screen().alternate_screen() && !self.screen().hide_cursor());
        assert_eq!(self.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert!(!self.screen().bracketed_paste());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn a_glider_is_painted_stepped_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("glider.rle");
    let mut viewer = Terminal::start(LIFELEAP, &["view"]);
    viewer.type_then_see("", "gen 0  pop 0  B3/S23");
    // Two cells by keyboard, then three by a drag of the mouse. The origin is at column 41, row 12.
    viewer.type_then_see("lxljx\x1b[<0;41;14M\x1b[<32;45;14M\x1b[<0;45;14m", "pop 5");
    viewer.type_then_see("    ", "gen 4  pop 5");
    viewer.type_then_see("q", "unsaved edits");
    viewer.type_then_see(&format!("s{}\r", path.display()), "saved /");
    assert_eq!(viewer.end_with("q"), Some(0));
    let saved = read(std::fs::read(path).unwrap());
    assert_eq!((cells_of(&saved), saved.generation()), ([(2, 1), (3, 2), (1, 3), (2, 3), (3, 3)].into(), &4u32.into()));
}

#[test]
fn a_post_is_pasted_turned_selected_copied_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (path, trap) = (folder.path().join("mine.rle"), folder.path().join("trap.rle"));
    let post = format!("#C 5 g99\n#C x s{}\n#C q y\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n", trap.display());
    let mut viewer = Terminal::start(LIFELEAP, &["view"]);
    viewer.type_then_see("", "gen 0  pop 0");
    viewer.paste_then_see(&post, "Enter places");
    viewer.type_then_see("H\x1b[C\x1b[B\r", "gen 0  pop 5  B3/S23");
    viewer.paste_then_see("xs4_33", "Enter places");
    viewer.type_then_see("G9,1\r\r", "gen 0  pop 9");
    viewer.paste_then_see(&post, "Enter places");
    viewer.type_then_see("\x1b", "paused");

    // The block is selected by keys, and then the glider by a drag of the middle button. The origin is at column 41,
    // row 12.
    let clipboard = || viewer.screen.lock().unwrap().callbacks().0.clone();
    viewer.type_then_see("G8,0\rvljy", "copied 4 cells");
    assert_eq!(clipboard(), "x = 2, y = 2, rule = B3/S23\n2o$2o!\n");
    viewer.type_then_see("m\x1b[<1;41;12M\x1b[<33;46;14M\x1b[<1;46;14mX", "pop 4");
    assert_eq!(clipboard(), "x = 3, y = 3, rule = B3/S23\nbo$o$3o!\n");
    viewer.type_then_see("G1,11\r", "3 x 3");
    viewer.paste_then_see(&clipboard(), "Enter places");
    viewer.type_then_see("\rs", "Save as");
    viewer.paste_then_see(&format!("{}\n", path.display()), "mine.rle");
    assert!(!path.exists());
    viewer.type_then_see("\r", "saved /");
    assert_eq!(viewer.end_with("q"), Some(0));
    let cells = [(8, 0), (9, 0), (8, 1), (9, 1), (1, 10), (0, 11), (0, 12), (1, 12), (2, 12)];
    assert_eq!(cells_of(&read(std::fs::read(path).unwrap())), cells.into());
    assert!(!trap.exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_paste_of_ten_times_the_memory_limit_is_read_within_it() {
    let viewer = Terminal::start(LIFELEAP, &["view", "--max-memory", "1MiB"]);
    let megabytes = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", viewer.child.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.split_whitespace().next().unwrap().parse::<u64>().unwrap() >> 10
    };
    viewer.type_then_see("", "pop 0");
    viewer.paste_then_see("2o$2o!", "Enter");
    let before = megabytes();
    viewer.paste_then_see(&format!("[code]x = 0, y = 0\n{}![/code]", ("ob".repeat(512) + "$\n").repeat(10_000)), "");
    viewer.type_then_see("\r", "pop 5120000");
    assert!(megabytes() <= before + 6, "{} MiB after {before}", megabytes());
}

#[test]
fn the_viewer_is_drawn_again_when_its_window_changes() {
    let viewer = Terminal::start(LIFELEAP, &["view", "xq4_153"]);
    viewer.type_then_see("", "pop 5");
    let status_row = || viewer.screen().rows(0, 80).position(|row| row.contains("pop 5"));
    let before = status_row().unwrap();
    viewer.pty.resize(pty_process::Size::new(14, 80)).unwrap();
    wait_until("a shorter screen", || status_row() == Some(before - 10));
}

#[test]
fn the_viewer_ends_with_an_error_if_its_terminal_is_closed_and_no_signal_ends_it() {
    let (pty, far_end) = pty_process::blocking::open().unwrap();
    let mut child = Command::new("sh").args(["-c", "trap '' HUP; exec \"$0\" view", LIFELEAP]).spawn(far_end).unwrap();
    (&pty).read_exact(&mut [0]).unwrap();
    drop(pty);
    wait_until("the end", || child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_table_is_shown_in_its_colours_and_changed_to_another_rule() {
    let viewer = Terminal::start(LIFELEAP, &["view", "examples/wireworld-clock.rle"]);
    viewer.type_then_see("", "WireWorld");
    viewer.type_then_see("  ", "gen 2");
    let copper = vt100::Color::Rgb(255, 128, 0);
    let is_copper = |cell: &vt100::Cell| [cell.fgcolor(), cell.bgcolor()].contains(&copper);
    assert!(viewer.cells().iter().any(|([_, row], cell)| *row < 21 && is_copper(cell)));
    viewer.type_then_see("r\x15345/2/4:K60*,40\r", "345/2/4");
}

#[test]
fn the_viewer_names_a_hexagonal_rule_and_saves_its_marks() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("marks.rle"), include_str!("../fixtures/0.3/hexagonal-history.rle"));
    let mut viewer = Terminal::start(LIFELEAP, &["view", "tests/fixtures/0.3/hexagonal-history.rle"]);
    viewer.type_then_see("", "B2o3/S12m34HHistory");
    viewer.type_then_see(&format!("s\x15{}\r", path.display()), "saved /");
    assert_eq!(viewer.end_with("q"), Some(0));
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}

#[test]
fn keys_answer_during_an_endless_jump_and_a_signal_restores_the_terminal() {
    let mut viewer = Terminal::start(LIFELEAP, &["view", "examples/acorn.rle", "--rule", "B2/S23:T500,500"]);
    viewer.type_then_see("", "pop 7");
    viewer.type_then_see("g1e15\r", "working");
    viewer.type_then_see("?", "colour by age");
    viewer.type_then_see("x\r", "paused");
    std::process::Command::new("sh").args(["-c", &format!("kill {}", viewer.child.id())]).status().unwrap();
    assert_eq!(viewer.end_with(""), Some(1));
}

#[test]
fn snake_waits_is_steered_into_a_wall_played_again_and_left_by_the_menu() {
    let mut snake = Terminal::start(SNAKE, &["--size", "30x4", "--seed", "1", "--speed", "50"]);
    snake.type_then_see("", "7  Cycle with repairs");
    snake.type_then_see("\x1b[B\x1b[A\r", "starts. M menu");
    snake.paste_then_see("sq", "");
    // If the snake were not waiting for a key, it would move ten times during this sleep.
    std::thread::sleep(std::time::Duration::from_millis(200));
    snake.type_then_see("", "Length 3 of 120, 0 moves");
    assert_eq!([snake.find("┌").unwrap().0, snake.find("┘").unwrap().0], [[9, 8], [70, 13]]);
    assert_eq!(snake.find("(").unwrap().1, vt100::Color::Idx(3));
    snake.type_then_see("W", "2 moves. Best length 3");
    assert_eq!(snake.find("█").unwrap().0, [14, 9], "it should have hit the top wall");
    snake.type_then_see("\r", "0 moves. Best length 3");
    snake.type_then_see("  ", "Paused");
    snake.type_then_see("m", "1  Play");
    snake.type_then_see("", "Best length 3");
    assert_eq!(snake.end_with("\x1b"), Some(0));
}

#[test]
fn snake_draws_its_tour_and_its_search_and_keys_change_the_speed() {
    let mut snake = Terminal::start(SNAKE, &["hamilton", "--size", "6x6", "--speed", "0.01"]);
    snake.type_then_see("", "speed 0.01/s");
    assert_eq!(snake.cells().iter().filter(|(_, cell)| cell.fgcolor() == vt100::Color::Idx(244)).count(), 2 * 32);
    snake.type_then_see("++-", "speed 0.02/s");
    snake.type_then_see(&"+".repeat(20), "Won! Length 36");
    snake.type_then_see("m2\r", "Enter plays again");
    assert_eq!(snake.end_with("q"), Some(0));

    let odd = Terminal::start(SNAKE, &["--size", "15x15", "--seed", "1"]);
    odd.type_then_see("", "1  Play");
    odd.type_then_see("7\r", "has no tour");
    odd.type_then_see("2\r", "Shortest path");
    wait_until("a visited cell", || odd.find("•").is_some_and(|(_, colour)| colour == vt100::Color::Idx(33)));
}

#[test]
fn each_snake_mode_runs_to_its_end() {
    for (mode, ends) in [
        ("shortest", &["bars the way to the food. Length 1"][..]),
        ("longest", &["Longest path"]),
        ("hamilton", &["Won!"]),
        ("shortcut", &["Won!"]),
        ("repair", &["Won!"]),
        ("ai", &["Won!", "Stuck in a loop", "Game over"]),
    ] {
        let mut snake = Terminal::start(SNAKE, &[mode, "--size", "6x5", "--seed", "2", "--speed", "5000"]);
        snake.type_then_see("", "Enter plays again");
        let screen = snake.screen().contents();
        assert!(ends.iter().any(|end| screen.contains(end)), "{screen}");
        assert_eq!(snake.end_with("q"), Some(0));
    }
}

#[test]
fn snake_needs_no_terminal_to_bench_quit_or_refuse() {
    let run = |arguments: &str, input: &str| {
        assert_cmd::Command::new(SNAKE).args(arguments.split_whitespace()).write_stdin(input).output().unwrap()
    };
    assert!(run("", "what\n9\n").status.success());
    let refused = run("hamilton --size 5x5", "");
    assert!(
        refused.status.code() == Some(2) && String::from_utf8_lossy(&refused.stderr).contains("make one side even")
    );
    let table = String::from_utf8(run("bench --games 3 --walls examples/glider.rle", "").stdout).unwrap();
    assert!(table.contains("with 59 cells to fill") && table.contains("needs a board without walls"), "{table}");
}

#[test]
fn a_long_jump_shows_what_is_known_and_warns_that_it_thrashes() {
    let arguments = "info examples/gosper-gun.rle --steps 2^60 --engine hashlife --max-memory 80KiB";
    let terminal = Terminal::start(LIFELEAP, &Vec::from_iter(arguments.split(' ')));
    for text in ["memory is so short", "so far. Gen ", " results/s"] {
        terminal.type_then_see("", text);
    }
    assert!(!terminal.screen().contents().contains("left"));
}

#[test]
fn the_rows_of_a_series_appear_while_the_next_takes_long() {
    let arguments = "info examples/gosper-gun.rle --at 30,60,2^60 --engine hashlife --max-memory 80KiB --quiet";
    Terminal::start(LIFELEAP, &Vec::from_iter(arguments.split(' '))).type_then_see("", "60,46,");
}
