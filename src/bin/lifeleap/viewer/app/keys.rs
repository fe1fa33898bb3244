//! What each key does on the field. `draw::KEYS` lists them for the user.

use super::{App, Dialogue, LARGEST_STEP_EXPONENT, RATES, Tool};
use crate::boxes::centre;
use crate::viewer::messages::{Command, OnFloating, OnSelection};
use crate::viewer::prompt::Purpose;
use crate::viewer::species_editor::SpeciesEditor;
use lifeleap::{Size, Topology, Transform};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// With Shift, an arrow takes a floating pattern or a selection's corner so many times as far.
const STRIDE: i32 = 10;

impl App {
    pub(super) fn press(&mut self, key: KeyEvent) {
        let (code, shift) = (plain(key), key.modifiers.contains(KeyModifiers::SHIFT));
        if let Some(direction) = direction(code) {
            return match self.tool {
                Tool::Floating | Tool::Selecting(_) => {
                    self.move_cursor(direction.map(|way| if shift { way * STRIDE } else { way }));
                }
                _ if shift || matches!(code, KeyCode::Char(_)) => self.move_cursor(direction),
                _ => self.camera.pan(direction),
            };
        }
        match code {
            KeyCode::Char('[') => self.camera.zoom_by(1, None),
            KeyCode::Char(']') => self.camera.zoom_by(-1, None),
            KeyCode::Char('1') => self.camera.one_cell_per_character(),
            KeyCode::Char('f') => self.fit(),
            KeyCode::Char('m') => self.go_to(Default::default()),
            KeyCode::Char('G') => self.ask(Purpose::Place, ""),
            KeyCode::Char('c') => self.brush = (self.brush + 1) % (self.scene.automaton.states() - 1),
            KeyCode::Char('?') | KeyCode::F(1) => self.dialogue = Some(Dialogue::Help),
            KeyCode::Char('q') => self.quit(),
            _ if self.tool == Tool::Floating => self.press_while_floating(code),
            _ if self.press_on_selection(code) => {}
            _ => self.press_on_field(code),
        }
    }

    fn press_while_floating(&mut self, code: KeyCode) {
        // Golly's keys for these are free here.
        let turn = match code {
            KeyCode::Char('>') => Some(Transform::Rcw),
            KeyCode::Char('<') => Some(Transform::Rccw),
            KeyCode::Char('x') => Some(Transform::FlipX),
            KeyCode::Char('y') => Some(Transform::FlipY),
            _ => transform(code),
        };
        match (code, turn) {
            (_, Some(turn)) => self.commands.push(Command::OnFloating(OnFloating::Turn(turn))),
            (KeyCode::Enter, _) => self.place(),
            (KeyCode::Esc, _) => self.drop_floating(),
            _ => {}
        }
    }

    /// False if the key has nothing to do with a selection.
    fn press_on_selection(&mut self, code: KeyCode) -> bool {
        let is_selecting = matches!(self.tool, Tool::Selecting(_));
        self.finish_selection();
        let has_one = self.tool == Tool::Selected;
        let action = match (code, transform(code)) {
            (KeyCode::Char('v') | KeyCode::Enter, _) if is_selecting => return true,
            (_, Some(turn)) => OnSelection::Turn(turn),
            (KeyCode::Char('y'), _) => OnSelection::Copy,
            (KeyCode::Char('X'), _) => OnSelection::Cut,
            (KeyCode::Char('n'), _) => OnSelection::Advance(1u32.into()),
            (KeyCode::Char('N'), _) => OnSelection::Advance(self.step()),
            (KeyCode::Delete | KeyCode::Backspace, _) if has_one => OnSelection::Clear,
            (KeyCode::Char('5'), _) if has_one => OnSelection::FillRandomly,
            _ => return false,
        };
        self.pause_for(Command::OnSelection(action));
        true
    }

    fn press_on_field(&mut self, code: KeyCode) {
        let is_busy = self.is_running || self.working_since.is_some();
        match code {
            KeyCode::Enter if !is_busy => self.run(),
            KeyCode::Esc if !is_busy && self.tool == Tool::Selected => self.select(None),
            KeyCode::Enter | KeyCode::Esc => self.stop(),
            KeyCode::Char(' ') => self.pause_for(Command::Step(1u32.into())),
            KeyCode::Tab => self.pause_for(Command::Step(self.step())),
            KeyCode::Char('b') => self.pause_for(Command::StepBack(1u32.into())),
            KeyCode::Char('B') | KeyCode::BackTab => self.pause_for(Command::StepBack(self.step())),
            KeyCode::Char('+' | '=') => self.set_pace((self.step_exponent + 1).min(LARGEST_STEP_EXPONENT), self.rate),
            KeyCode::Char('-' | '_') => self.set_pace(self.step_exponent.saturating_sub(1), self.rate),
            KeyCode::Char('>' | '.') => self.set_pace(self.step_exponent, (self.rate + 1).min(RATES.len() - 1)),
            KeyCode::Char('<' | ',') => self.set_pace(self.step_exponent, self.rate.saturating_sub(1)),
            KeyCode::Char('g') => self.ask(Purpose::Generation, ""),
            RESET => self.pause_for(Command::Reset),
            KeyCode::Char('z' | 'u') => self.pause_for(Command::Undo),
            KeyCode::Char('Z') => self.pause_for(Command::Redo),
            KeyCode::Char('x') => self.start_stroke(self.ink(), true),
            KeyCode::Char('d' | 'e') if self.tool == Tool::Pen => self.tool = Tool::None,
            KeyCode::Char(tool @ ('d' | 'e')) => {
                self.start_stroke(if tool == 'd' { self.ink() } else { 0 }, false);
                if self.camera.zoom() == 0 {
                    self.select(None);
                    self.tool = Tool::Pen;
                }
            }
            KeyCode::Delete | KeyCode::Backspace => {
                self.message = "all was cleared; z undoes this".into();
                self.pause_for(Command::Edit(Box::new(|pattern| {
                    Ok(pattern.bounds().map_or(Ok(()), |all| pattern.fill(&all, 0))?)
                })));
            }
            KeyCode::Char('5') => {
                let area = self.scene.topology.size().map_or_else(|| self.camera.area(), Size::rect);
                self.pause_for(Command::Edit(Box::new(move |pattern| {
                    Ok(pattern.fill_randomly(&area, 0.5, fastrand::u64(..))?)
                })));
            }
            KeyCode::Char('v') => {
                self.move_cursor([0, 0]);
                self.tool = Tool::Selecting(self.camera.dot_around(&self.cursor));
            }
            SELECT_ALL => self.select(self.scene.topology.size().map(Size::rect).or(self.scene.bounds.clone())),
            KeyCode::Char('p') => self.float(OnFloating::TakeCopied),
            KeyCode::Char('M') => {
                let handle = self.scene.selection.as_ref().map_or(self.cursor.clone(), centre);
                self.cursor = handle.clone();
                if self.camera.dot_over(&handle).is_none() {
                    self.go_to(handle.clone());
                }
                self.float(OnFloating::Lift(handle));
            }
            KeyCode::Char('i') => {
                self.move_cursor([0, 0]);
                self.pause_for(Command::Identify(self.cursor.clone()));
            }
            KeyCode::Char('r') => self.ask_for_rule(),
            KeyCode::Char('w') => {
                let last = self.scene.automaton.species().len().saturating_sub(1);
                self.editor = Some(SpeciesEditor::new(self.brush.min(last)));
            }
            KeyCode::Char('a') => self.commands.push(Command::TrackAges(self.scene.ages.is_none())),
            KeyCode::Char('o') => self.ask(Purpose::Open, ""),
            KeyCode::Char('s') => self.ask_for_file(),
            _ => {}
        }
    }

    fn ask_for_rule(&mut self) {
        match self.scene.topology {
            _ if self.scene.automaton.species().is_empty() => self.ask(Purpose::Rule, self.scene.automaton.to_string()),
            Topology::Plane => self.ask(Purpose::Grid, "plane"),
            Topology::Torus(size) | Topology::Bounded(size) => {
                self.ask(Purpose::Grid, format!("{}x{}", size.width(), size.height()));
            }
            other => self.ask(Purpose::Grid, other.suffix()),
        }
    }
}

/// Ctrl-R and Ctrl-A, as a terminal sends them.
const RESET: KeyCode = KeyCode::Char('\x12');
const SELECT_ALL: KeyCode = KeyCode::Char('\x01');

/// The plain key that does what this does, with Ctrl held or not.
fn plain(key: KeyEvent) -> KeyCode {
    match key.code {
        _ if !key.modifiers.contains(KeyModifiers::CONTROL) => key.code,
        KeyCode::Char('r') => RESET,
        KeyCode::Char('a') => SELECT_ALL,
        KeyCode::Char('x') => KeyCode::Char('X'),
        KeyCode::Char('v') => KeyCode::Char('p'),
        KeyCode::Char('y') => KeyCode::Char('Z'),
        KeyCode::Char(' ') => KeyCode::Char('n'),
        code => code,
    }
}

fn direction(key: KeyCode) -> Option<[i32; 2]> {
    match key {
        KeyCode::Left | KeyCode::Char('h') => Some([-1, 0]),
        KeyCode::Right | KeyCode::Char('l') => Some([1, 0]),
        KeyCode::Up | KeyCode::Char('k') => Some([0, -1]),
        KeyCode::Down | KeyCode::Char('j') => Some([0, 1]),
        _ => None,
    }
}

fn transform(key: KeyCode) -> Option<Transform> {
    match key {
        KeyCode::Char('t') => Some(Transform::Rcw),
        KeyCode::Char('T') => Some(Transform::Rccw),
        KeyCode::Char('H') => Some(Transform::FlipX),
        KeyCode::Char('V') => Some(Transform::FlipY),
        _ => None,
    }
}
