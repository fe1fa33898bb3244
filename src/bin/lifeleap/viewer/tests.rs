//! Tests of the `App` and the `Document`, which are wired together with no thread and no terminal.

use super::Services;
use super::app::App;
use super::document::Document;
use super::messages::Reply;
use lifeleap::{Pattern, Settings, Viewport};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::style::{Color, Modifier};
use std::sync::mpsc::{Receiver, channel};

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!";
const GLIDER_CELLS: [(i32, i32); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
const EMPTY: &str = "x = 0, y = 0\n!";
/// An L of four cells, which looks different after every turn and flip.
const L_SHAPE: &str = "x = 3, y = 2\n3o$o!";
const WORLD: &str = include_str!("../../../../examples/multilife.toml");

struct Viewer {
    app: App,
    document: Document,
    replies: Receiver<Reply>,
}

impl Viewer {
    fn open(text: &str, has_colour: bool) -> Self {
        let (reply_sender, replies) = channel();
        let services = Services {
            options: Default::default(),
            open: |path, settings, options| Ok(options.load(path, settings)?),
            save: |pattern, path| Ok(pattern.save(path)?),
            describe: |out, found| write!(out, "{:?} {}", found.kind, found.apgcode.as_deref().unwrap_or_default()),
        };
        let mut document = Document::new(text.parse().unwrap(), services, reply_sender).unwrap();
        let mut viewer = Self { app: App::new(document.scene().unwrap(), None, has_colour), document, replies };
        viewer.draw(80, 24);
        viewer
    }

    fn draw(&mut self, width: u16, height: u16) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| super::draw::screen(frame, &mut self.app)).unwrap().buffer.clone()
    }

    /// Types `keys`, and returns the screen's text. A control character is Ctrl with its letter, and an arrow such as
    /// `←` is that arrow key.
    fn keys(&mut self, keys: &str) -> String {
        for letter in keys.chars() {
            let key = match letter {
                '\r' => KeyCode::Enter.into(),
                '\t' => KeyCode::Tab.into(),
                '\x1b' => KeyCode::Esc.into(),
                '\x7f' => KeyCode::Delete.into(),
                '←' => KeyCode::Left.into(),
                '→' => KeyCode::Right.into(),
                '⇤' => KeyCode::Home.into(),
                '⇥' => KeyCode::End.into(),
                '⌫' => KeyCode::Backspace.into(),
                '\x01'..='\x1a' => KeyEvent::new(KeyCode::Char((letter as u8 | 0x60).into()), KeyModifiers::CONTROL),
                _ => KeyCode::Char(letter).into(),
            };
            self.send(Event::Key(key));
        }
        self.draw(80, 24).content.iter().map(|cell| cell.symbol()).collect()
    }

    fn send(&mut self, event: Event) -> &mut Self {
        self.app.handle(&event);
        self.settle()
    }

    /// Passes commands and replies between the two sides, as the event loop would.
    fn settle(&mut self) -> &mut Self {
        // A reply may lead to one more command.
        for _ in 0..2 {
            self.app.take_commands().into_iter().for_each(|command| self.document.execute(command));
            self.document.publish();
            self.replies.try_iter().for_each(|reply| self.app.receive(reply));
        }
        self
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        let mut paste = super::paste::Paste::default();
        std::io::Write::write_all(&mut paste, text.as_bytes()).unwrap();
        self.app.paste(paste);
        self.settle()
    }

    /// Returns the x, the y and the state of each live cell within 50 of the origin, in reading order.
    fn cells(&self) -> Vec<(i32, i32, u8)> {
        let shades = (0..).zip(self.app.scene.snapshot.shades(&Viewport::new(-50, -50, 0, 100, 100)));
        shades
            .filter(|(_, shade)| shade.state > 0)
            .map(|(at, shade)| (at % 100 - 50, at / 100 - 50, shade.state))
            .collect()
    }

    /// Types `keys`, and checks that the live cells are then exactly `cells`.
    fn expect_cells(&mut self, keys: &str, cells: &[(i32, i32)]) {
        let screen = self.keys(keys);
        assert_eq!(Vec::from_iter(self.cells().iter().map(|&(x, y, _)| (x, y))), cells, "after {keys:?}:\n{screen}");
    }

    /// Types `keys`, and checks that `text` is then on the screen.
    fn expect(&mut self, keys: &str, text: &str) {
        let screen = self.keys(keys);
        assert!(screen.contains(text), "{text:?} is not on the screen after {keys:?}:\n{screen}");
    }

    /// Returns the last line of the screen, with brackets round the character that a prompt's cursor is on.
    fn prompt_line(&mut self) -> String {
        let screen = self.draw(80, 24);
        let text = |cell: &ratatui::buffer::Cell| match cell.modifier.contains(Modifier::REVERSED) {
            true => format!("[{}]", cell.symbol()),
            false => cell.symbol().into(),
        };
        (0..80).map(|column| text(&screen[(column, 23)])).collect::<String>().trim_end().into()
    }
}

#[test]
fn steps_jumps_undo_and_reset_move_through_time() {
    let mut viewer = Viewer::open(GLIDER, true);
    viewer.expect(" +++\t", "gen 9  pop 5");
    viewer.expect("g10^30\r", "gen 1.00e30");
    viewer.expect("z", "gen 9 ");
    viewer.expect("g2\r", "gen 2 ");
    viewer.expect("\r", "running");
    (0..3).for_each(|_| viewer.document.tick());
    viewer.expect("\r", "gen 26 ");
    viewer.expect("\x12", "gen 0 ");
    viewer.expect("gsoon\r", "'soon' is not a whole number");
}

#[test]
fn edits_can_be_undone_and_are_not_lost_without_asking() {
    let mut viewer = Viewer::open(GLIDER, true);
    viewer.expect("\x7f", "pop 0");
    viewer.expect("dllld", "pop 4");
    viewer.expect("ehe", "pop 2");
    viewer.expect("rB2/S:T20,10\r5", "B2/S");
    viewer.expect("zzz", "pop 4  B3/S23");
    viewer.expect("q", "unsaved edits");
    viewer.keys("n");
    assert!(!viewer.app.has_quit);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.mc");
    std::fs::write(&path, "").unwrap();
    viewer.expect(&format!("s{}\r", path.display()), "Overwrite");
    viewer.keys("yq");
    assert!(viewer.app.has_quit);
    assert_eq!(Pattern::load(path, &Settings::default()).unwrap().population(), 4u32.into());
}

#[test]
fn each_zoom_draws_the_same_five_cells() {
    let mut viewer = Viewer::open(GLIDER, true);
    let dots = |screen: String| -> u32 {
        let weight = |letter: char| match letter {
            '█' => 2,
            '▀' | '▄' => 1,
            '⠀'..='⣿' => (u32::from(letter) & 0xff).count_ones(),
            _ => 0,
        };
        screen.chars().map(weight).sum()
    };
    assert_eq!(["", "[", "[", "[", "[[[[[[[[[["].map(|keys| dots(viewer.keys(keys))), [20, 10, 5, 5, 1]);
    assert_eq!(dots(viewer.keys("g4e20\rf")), 20);
}

#[test]
fn species_are_added_edited_reordered_removed_and_painted() {
    let mut viewer = Viewer::open(WORLD, true);
    let diamonds =
        |viewer: &Viewer| viewer.app.scene.automaton.species().iter().position(|species| species.name == "diamond");
    viewer.expect("wn", "species 1: survives on 2-3, born on 3");
    viewer.expect("s1-3 5\rb2\ropc#102030\rmcross 2\r <", "survives on 1-3 5, born on 2, observes others, pushes out");
    let added = viewer.app.scene.automaton.species()[3].clone();
    assert_eq!((added.colour, added.neighbourhood.offsets().count(), diamonds(&viewer)), ([16, 32, 48], 7, Some(4)));
    viewer.expect("b9\r", "no tally of 'species 1' can reach 9");
    viewer.expect("\x1b\x7f]]x", "paint species 1");
    assert!(viewer.draw(80, 24).content.iter().any(|cell| cell.fg == Color::Rgb(16, 32, 48)));
    viewer.expect("wd", "pop 0  4 species");
}

#[test]
fn ages_count_every_generation_of_a_long_step() {
    let mut viewer = Viewer::open("x = 3, y = 1, rule = B3/S23:T9,9\n3o!", true);
    viewer.keys("a+++\t");
    let ages = viewer.app.scene.ages.as_ref().unwrap();
    assert_eq!([0, 1].map(|x| ages.at([x.into(), 0.into()])), [Some(8), Some(0)]);
}

#[test]
fn any_window_can_be_drawn_and_no_color_means_none() {
    let mut viewer = Viewer::open(WORLD, false);
    for keys in ["", "]]]", "?", "?w", "s", "\x1b\x1b[", "[", "vjjll", "M", "[[[", "\x1b\x01i"] {
        viewer.keys(keys);
        for (width, height) in [(0, 0), (1, 1), (3, 3), (7, 2), (81, 5), (200, 60)] {
            assert!(
                viewer
                    .draw(width, height)
                    .content
                    .iter()
                    .all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
            );
        }
    }
}

#[test]
fn a_paste_floats_until_it_is_placed_or_dropped() {
    let mut viewer = Viewer::open(EMPTY, true);
    viewer.paste(L_SHAPE).expect("", "Enter places");
    assert_eq!(viewer.keys("").matches('█').count(), 8);
    viewer.expect_cells("5 g\x7f\x1b", &[]);
    viewer.paste(L_SHAPE).expect_cells("llj\r", &[(1, 0), (2, 0), (3, 0), (1, 1)]);
    viewer.expect_cells("zm", &[]);
    for (keys, cells) in [
        ("t", [(0, -1), (1, -1), (1, 0), (1, 1)]),
        ("T", [(-1, -1), (-1, 0), (-1, 1), (0, 1)]),
        ("H", [(-1, -1), (0, -1), (1, -1), (1, 0)]),
        ("V", [(-1, 0), (-1, 1), (0, 1), (1, 1)]),
        ("tttt", [(-1, -1), (0, -1), (1, -1), (-1, 0)]),
    ] {
        viewer.paste(L_SHAPE).expect_cells(&format!("{keys}\r"), &cells);
        viewer.keys("z");
    }
    viewer.paste("xq4_153\r").expect("\r", "pop 5");
    viewer.paste("quit\rs\r").expect("", "that cannot be pasted: line 1");
    assert!(!viewer.app.has_quit && viewer.app.dialogue.is_none());
}

#[test]
fn a_paste_in_a_prompt_is_text_and_answers_no_question() {
    let mut viewer = Viewer::open(GLIDER, true);
    viewer.keys("xs");
    viewer.paste("one\x1b\x07.rle\rtwo\r").expect("", "): one.rle ");
    viewer.keys("\x1bq");
    viewer.paste("y").expect("", "unsaved edits");
    viewer.keys("nw");
    viewer.paste("n").expect("", "No species yet");
}

#[test]
fn a_prompt_is_edited_at_its_cursor() {
    let mut viewer = Viewer::open(GLIDER, true);
    for (keys, text) in [
        ("G12,4", "12,4[ ]"),
        ("←←", "12[,]4"),
        ("0", "120[,]4"),
        ("⇤-", "-[1]20,4"),
        ("\x7f→⌫", "-[0],4"),
        ("7⇥5", "-70,45[ ]"),
        ("\x01", "[-]70,45"),
        ("\x05e\u{301}←", "-70,45[e\u{301}]"),
        ("\x7f←", "-70,4[5]"),
    ] {
        viewer.keys(keys);
        assert_eq!(viewer.prompt_line(), format!("Go to x,y: {text}"), "after {keys:?}");
    }
    assert_eq!(viewer.paste("1\x012\r3").prompt_line(), "Go to x,y: -70,412[5]");
    viewer.expect("\r", "at -70,4125");
}

#[test]
fn typing_replaces_a_suggestion_but_other_keys_edit_it() {
    for (keys, text) in [("B2", "B2[ ]"), ("⌫4", "B3/S24[ ]"), ("←←←←6", "B36[/]S23"), ("←\x15", "[ ]")] {
        let mut viewer = Viewer::open(GLIDER, true);
        viewer.keys(&format!("r{keys}"));
        assert!(viewer.prompt_line().ends_with(&format!("): {text}")), "{}", viewer.prompt_line());
    }
}

#[test]
fn a_prompt_takes_letters_with_alt_and_backspace_with_any_modifier() {
    let mut viewer = Viewer::open(GLIDER, true);
    viewer.keys("G1 2 3");
    for modifier in [KeyModifiers::SHIFT, KeyModifiers::ALT, KeyModifiers::CONTROL] {
        viewer.send(Event::Key(KeyEvent::new(KeyCode::Backspace, modifier)));
    }
    viewer.send(Event::Key(KeyEvent::new(KeyCode::Char('e'), KeyModifiers::ALT)));
    assert_eq!(viewer.prompt_line(), "Go to x,y: 1 e[ ]");
}

#[test]
fn a_long_prompt_scrolls_to_show_its_cursor() {
    let (mut viewer, middle) = (Viewer::open(GLIDER, true), "-".repeat(200));
    viewer.keys("G");
    assert_eq!(viewer.paste(&format!("a{middle}z")).prompt_line(), format!("{}z[ ]", &middle[..78]));
    viewer.keys("←");
    assert_eq!(viewer.prompt_line(), format!("{}[z]", &middle[..79]));
    viewer.keys("⇤");
    assert_eq!(viewer.prompt_line(), format!("Go to x,y: [a]{}", &middle[..68]));
}

#[test]
fn only_an_empty_field_takes_the_rule_and_the_grid_of_a_paste() {
    let high = "x = 3, y = 1, rule = B36/S23\n3o!";
    let mut viewer = Viewer::open(EMPTY, true);
    viewer.paste(high).expect("\x1b", "pop 0  B3/S23");
    viewer.paste(high).expect("\r", "pop 3  B36/S23");
    viewer.paste("x = 1, y = 1, rule = B2/S\no!").expect("", "its own rule is B2/S");
    viewer.expect("j\r", "pop 4  B36/S23");
    viewer.keys("\x7f");
    viewer.paste("xs4_33").expect("\r\x7f", "pop 0  B36/S23");
    viewer.paste("x = 2, y = 1, rule = /2/3:T9,7\nAB!").expect("", "torus 9x7");
    viewer.expect("", "1: 1  ██ 2: 1");
}

#[test]
fn a_paste_wraps_round_a_torus_and_floats_on_if_a_wall_is_in_its_way() {
    let mut torus = Viewer::open("x = 0, y = 0, rule = B3/S23:T6,6\n!", true);
    torus.paste("3o!").expect_cells("G2,0\r\r", &[(-3, 0), (1, 0), (2, 0)]);
    let mut walled = Viewer::open("x = 0, y = 0, rule = B3/S23:P6,6\n!", true);
    walled.paste("3o!").expect("G2,0\r\r", "outside");
    walled.expect_cells("h\r", &[(0, 0), (1, 0), (2, 0)]);
}

#[test]
fn a_selection_is_copied_cut_moved_turned_and_filled() {
    let mut viewer = Viewer::open("#N name\nx = 7, y = 2\n3o3bo$o!", true);
    let all = [(0, 0), (1, 0), (2, 0), (6, 0), (0, 1)];
    viewer.expect("y", "nothing is selected");
    viewer.expect("mvllj", "3 x 2");
    viewer.expect("y", "copied 4 cells");
    assert_eq!(viewer.app.clipboard_text.take().unwrap(), "x = 3, y = 2, rule = B3/S23\n3o$o!\n");
    viewer.expect_cells("H", &[(0, 0), (1, 0), (2, 0), (6, 0), (2, 1)]);
    viewer.expect_cells("zt", &[(0, 0), (1, 0), (6, 0), (1, 1), (1, 2)]);
    viewer.expect_cells("ttt", &all);
    viewer.expect_cells("Mjj\x1b", &all);
    viewer.expect_cells("mvlljMjj\r", &[(6, 0), (0, 2), (1, 2), (2, 2), (0, 3)]);
    viewer.expect_cells("z", &all);
    viewer.expect_cells("mvlljX", &[(6, 0)]);
    viewer.expect_cells("G1,1\rp\r", &all);
    viewer.keys("G10,10\rvlllllllljjjjjjjj5");
    let (before, filled) = (all.len(), viewer.cells());
    assert!(
        filled.len() > before
            && filled[before..].iter().all(|&(x, y, _)| (10..19).contains(&x) && (10..19).contains(&y))
    );
    viewer.expect_cells("\x7f", &all);
    viewer.expect("\x01\x03", "copied 5 cells");
    viewer.expect("\x03", "unsaved edits");
}

#[test]
fn a_drag_selects_whole_characters_at_any_zoom() {
    let mut viewer = Viewer::open(GLIDER, true);
    for (keys, size) in [("v", "2 x 3"), ("[", "4 x 3"), ("[", "4 x 6"), ("\x1b[[", "16 x 24")] {
        viewer.keys(keys);
        let kinds = [MouseEventKind::Down, MouseEventKind::Drag, MouseEventKind::Drag, MouseEventKind::Up];
        for (kind, [column, row]) in kinds.into_iter().zip([[13, 7], [60, 23], [10, 5], [10, 5]]) {
            viewer.send(Event::Mouse(MouseEvent {
                kind: kind(MouseButton::Left),
                column,
                row,
                modifiers: KeyModifiers::NONE,
            }));
        }
        viewer.expect("", &format!("{size}  Esc deselects"));
    }
    assert_eq!(viewer.cells().len(), 5);
}

#[test]
fn a_selection_advances_alone_and_grows_to_keep_its_cells() {
    let mut viewer = Viewer::open("x = 12, y = 3\nbo7b3o$2bo$3o!", true);
    viewer.expect_cells("mvlljjnn+N", &[(9, 0), (10, 0), (11, 0), (2, 1), (3, 2), (1, 3), (2, 3), (3, 3)]);
    viewer.expect("", "gen 0 ");
    viewer.expect("", "4 x 4");
}

#[test]
fn redo_and_steps_back_keep_the_edits_that_were_made_on_the_way() {
    let mut viewer = Viewer::open(GLIDER, true);
    viewer.expect("b", "starts at generation 0");
    viewer.keys("g8\r");
    viewer.paste("xs4_33").expect("G-20,0\r\rg20\r", "gen 20  pop 9");
    viewer.expect("b", "gen 19  pop 9");
    viewer.expect("+++B", "gen 11  pop 9");
    viewer.expect("bbb", "gen 8  pop 9");
    viewer.expect("b", "gen 7  pop 5");
    viewer.expect_cells("B", &GLIDER_CELLS);
    viewer.expect("zz", "gen 8  pop 9");
    viewer.expect("Z", "gen 7  pop 5");
    viewer.expect("\x19Z", "nothing to redo");
    viewer.expect("z Z", "nothing to redo");
}

#[test]
fn a_file_is_opened_but_not_over_unsaved_edits_without_asking() {
    let mut viewer = Viewer::open(GLIDER, true);
    viewer.expect("oexamples/acorn.rle\r", "pop 7");
    viewer.expect("z", "nothing to undo");
    viewer.expect("\x7fo'examples/pond.toml'\r", "unsaved edits");
    viewer.expect("n", "pop 0");
    viewer.expect("oexamples/pond.toml\ry", "amoeba");
    viewer.expect("s", "examples/pond.toml");
    viewer.expect("\x1bono such file\r", "amoeba");
    viewer.expect("G-1e30 2^10\r", "at -1.00e30,1024");
    viewer.expect("G5\r", "give a column and a row");
}

#[test]
fn the_object_at_the_cursor_is_identified_without_its_neighbours() {
    let mut viewer = Viewer::open("x = 40, y = 3\nbo5b2o11b2bo4bo$2bo4b2o11b2ob4ob2o$3o17b2bo4bo!", true);
    viewer.expect("mi", "Spaceship xq4_153");
    viewer.expect("\x1bG7,0\ri", "Still xs4_33");
    viewer.expect("\x1bG7,20\ri", "no small object");
    // In some phases, the two halves of the pentadecathlon are far apart.
    for _ in 0..15 {
        viewer.keys(" ");
        let (x, y, _) = viewer.cells().into_iter().find(|&(x, ..)| x > 12).unwrap();
        viewer.expect(&format!("G{x},{y}\ri"), "Oscillator xp15_4r4z4r4");
        viewer.keys("\x1b");
    }
    viewer.expect("\x12mvlljji", "These 5 cells");
    let mut seam = Viewer::open("x = 8, y = 2, rule = B3/S23:T8,8\no6bo$o6bo!", true);
    seam.expect("G3,0\ri", "Still xs4_33");
}

#[test]
fn a_paste_is_read_as_forums_write_it_and_says_when_its_rule_is_not_used() {
    for text in ["See: [code]x = 3, y = 3\rbo$2bo$3o![/code] Nice.", "https://catagolue.example/object/xq4_153/b3s23"] {
        Viewer::open(EMPTY, true).paste(text).expect("\r", "pop 5  B3/S23");
    }
    Viewer::open(EMPTY, true).paste("xq4_153/b36s23").expect("\r", "pop 5  B36/S23");
    for cells in ["3o!", "3B!"] {
        Viewer::open(GLIDER, true).paste(&format!("x = 3, y = 1, rule = FooBar\n{cells}")).expect("", "FooBar");
    }
    Viewer::open("o!", true).paste("x = 9, y = 1, rule = LifeSuper\nABC4.FA!").expect("j\r", "pop 4  B3/S23");
}

#[test]
fn a_large_paste_is_brought_into_view_and_a_long_message_is_shown_whole() {
    let mut viewer = Viewer::open(EMPTY, true);
    viewer.paste("x = 1000, y = 1\no998bo!").keys("\r");
    let view = viewer.app.camera.area();
    assert_eq!(view.union(viewer.app.scene.bounds.as_ref().unwrap()), view);
    viewer.paste("hello").expect("", "or a world");
}

#[test]
fn a_reset_keeps_the_edits_of_the_start_and_a_jump_may_be_relative() {
    let mut viewer = Viewer::open(EMPTY, true);
    viewer.paste(GLIDER).expect("\r\x12", "pop 5");
    viewer.expect("g1,000\rg+20\rg-3\r", "gen 1017 ");
}

#[test]
fn the_first_species_keeps_the_rule_or_says_that_it_cannot() {
    let mut viewer = Viewer::open("x = 3, y = 1, rule = B36/S125\n3o!", true);
    viewer.expect("wn", "survives on 1-2 5, born on 3 6");
    viewer.expect("z", "No species yet");
    viewer.expect("\x1brB2-a/S12\rw", "follows Life and not this rule");
}

#[test]
fn a_world_opens_cell_by_cell_in_its_colours_with_a_live_legend() {
    let mut viewer = Viewer::open(include_str!("../../../../examples/pond.toml"), true);
    let species = viewer.app.scene.automaton.species().to_vec();
    for keys in ["", " ", "f"] {
        let screen = viewer.keys(keys);
        assert!(
            !screen.contains(|letter| ('⠁'..='⣿').contains(&letter)) && (viewer.app.camera.zoom() > 0) == (keys == "f")
        );
        for (species, population) in species.iter().zip(&viewer.app.scene.populations) {
            assert!(screen.contains(&format!("██ {} {population} ", species.name)), "{screen}");
        }
    }
    let mut far = Viewer::open("x = 1000001, y = 1, rule = /2/200\nA999999.pA!", true);
    assert!(far.app.camera.zoom() == 0 && far.keys("").contains(['▀', '▄']));
    far.expect("5", " more");
}

#[test]
fn a_world_is_resized_and_its_species_renamed_with_their_cells() {
    let mut viewer = Viewer::open(WORLD, true);
    let cells = viewer.cells();
    viewer.expect("wrthe first\r\x1b", "██ the first");
    viewer.expect("wrcross\r", "already a species named 'cross'");
    viewer.expect("\x1br", "60x60");
    viewer.expect("80x70\r", "bounded 80x70");
    viewer.expect("rplane\r", "plane");
    assert_eq!(viewer.cells(), cells);
    viewer.expect("r:T20,10\r", "cells did not fit");
    let middle = cells.iter().filter(|(x, y, _)| (-10..10).contains(x) && (-5..5).contains(y));
    assert_eq!(viewer.cells(), Vec::from_iter(middle.copied()));
    viewer.keys("\x7fcc");
    viewer.paste("o!").keys("m\r");
    assert_eq!(viewer.cells(), [(0, 0, 3)]);
}

#[test]
fn a_pattern_on_the_plane_becomes_a_world() {
    let mut viewer = Viewer::open(GLIDER, true);
    viewer.expect("wnn\x1bg400\r", "██ species 1 5  ██ species 2 0");
    viewer.expect("", "plane");
}
