//! What each key does on the field. The list that the user sees is in `draw/panels.rs`.

use super::prompt::Purpose;
use super::species_editor::SpeciesEditor;
use super::state::{App, Dialogue, RATES, Tool};
use crate::rectangles::centre;
use crate::viewer::messages::{Command, FloatingAction, SelectionAction};
use lifeleap::{Size, Topology, Transform};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// How many dots an arrow with Shift moves a floating pattern, or the corner of a selection.
const SHIFTED_STRIDE: i32 = 10;
/// A step is at most 2 to this power generations.
const MAX_STEP_EXPONENT: u32 = 4000;

// Ctrl-R and Ctrl-A have no plain key that does the same, so their control characters stand for them.
const RESET: KeyCode = KeyCode::Char('\x12');
const SELECT_ALL: KeyCode = KeyCode::Char('\x01');

impl App {
    /// Acts on a key, when no dialogue or panel is open. The keys that are matched here work with every tool.
    pub(super) fn press(&mut self, key: KeyEvent) {
        let (code, shift) = (without_control(key), key.modifiers.contains(KeyModifiers::SHIFT));
        if let Some(direction) = direction(code) {
            return match self.tool {
                Tool::Floating | Tool::Selecting(_) => {
                    self.move_cursor(direction.map(|way| if shift { way * SHIFTED_STRIDE } else { way }));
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
            KeyCode::Char('G') => self.ask(Purpose::Position, ""),
            KeyCode::Char('c') => self.brush_index = (self.brush_index + 1) % (self.scene.automaton.states() - 1),
            KeyCode::Char('?') | KeyCode::F(1) => self.dialogue = Some(Dialogue::Help),
            KeyCode::Char('q') => self.quit(),
            _ if self.tool == Tool::Floating => self.press_while_floating(code),
            _ if self.press_on_selection(code) => {}
            _ => self.press_on_field(code),
        }
    }

    fn press_while_floating(&mut self, code: KeyCode) {
        // Golly's keys for turning and flipping work too, since their other meanings do not apply while cells float.
        let turn = match code {
            KeyCode::Char('>') => Some(Transform::Rcw),
            KeyCode::Char('<') => Some(Transform::Rccw),
            KeyCode::Char('x') => Some(Transform::FlipX),
            KeyCode::Char('y') => Some(Transform::FlipY),
            _ => transform(code),
        };
        match (code, turn) {
            (_, Some(turn)) => self.commands.push(Command::Floating(FloatingAction::Transform(turn))),
            (KeyCode::Enter, _) => self.place_floating(),
            (KeyCode::Esc, _) => self.drop_floating(),
            _ => {}
        }
    }

    /// Finishes any selection that is being made, and acts on the key if it is one for selections.
    /// Returns whether it is such a key.
    fn press_on_selection(&mut self, code: KeyCode) -> bool {
        let is_selecting = matches!(self.tool, Tool::Selecting(_));
        self.finish_selection();
        let has_selection = self.tool == Tool::Selected;
        let action = match (code, transform(code)) {
            (KeyCode::Char('v') | KeyCode::Enter, _) if is_selecting => return true,
            (_, Some(turn)) => SelectionAction::Transform(turn),
            (KeyCode::Char('y'), _) => SelectionAction::Copy,
            (KeyCode::Char('X'), _) => SelectionAction::Cut,
            (KeyCode::Char('n'), _) => SelectionAction::Advance(1u32.into()),
            (KeyCode::Char('N'), _) => SelectionAction::Advance(self.step()),
            (KeyCode::Delete | KeyCode::Backspace, _) if has_selection => SelectionAction::Clear,
            (KeyCode::Char('5'), _) if has_selection => SelectionAction::FillRandomly,
            _ => return false,
        };
        self.pause_and_send(Command::Selection(action));
        true
    }

    /// Acts on a key that is for neither a floating pattern nor a selection.
    fn press_on_field(&mut self, code: KeyCode) {
        let is_busy = self.is_running || self.working_since.is_some();
        match code {
            KeyCode::Enter if !is_busy => self.run(),
            KeyCode::Esc if !is_busy && self.tool == Tool::Selected => self.select(None),
            KeyCode::Enter | KeyCode::Esc => self.stop(),
            KeyCode::Char(' ') => self.pause_and_send(Command::Step(1u32.into())),
            KeyCode::Tab => self.pause_and_send(Command::Step(self.step())),
            KeyCode::Char('b') => self.pause_and_send(Command::StepBack(1u32.into())),
            KeyCode::Char('B') | KeyCode::BackTab => self.pause_and_send(Command::StepBack(self.step())),
            KeyCode::Char('+' | '=') => {
                self.set_speed((self.step_exponent + 1).min(MAX_STEP_EXPONENT), self.rate_index)
            }
            KeyCode::Char('-' | '_') => self.set_speed(self.step_exponent.saturating_sub(1), self.rate_index),
            KeyCode::Char('>' | '.') => self.set_speed(self.step_exponent, (self.rate_index + 1).min(RATES.len() - 1)),
            KeyCode::Char('<' | ',') => self.set_speed(self.step_exponent, self.rate_index.saturating_sub(1)),
            KeyCode::Char('g') => self.ask(Purpose::Generation, ""),
            RESET => self.pause_and_send(Command::Reset),
            KeyCode::Char('z' | 'u') => self.pause_and_send(Command::Undo),
            KeyCode::Char('Z') => self.pause_and_send(Command::Redo),
            KeyCode::Char('x') => self.start_stroke(self.brush_state(), true),
            KeyCode::Char('d' | 'e') if self.tool == Tool::Pen => self.tool = Tool::None,
            KeyCode::Char(tool @ ('d' | 'e')) => {
                self.start_stroke(if tool == 'd' { self.brush_state() } else { 0 }, false);
                if self.camera.zoom() == 0 {
                    self.select(None);
                    self.tool = Tool::Pen;
                }
            }
            KeyCode::Delete | KeyCode::Backspace => {
                self.message = "all was cleared; z undoes this".into();
                self.pause_and_send(Command::Edit(Box::new(|pattern| {
                    Ok(pattern.bounds().map_or(Ok(()), |all| pattern.fill(&all, 0))?)
                })));
            }
            KeyCode::Char('5') => {
                let area = self.scene.topology.size().map_or_else(|| self.camera.area(), Size::rect);
                self.pause_and_send(Command::Edit(Box::new(move |pattern| {
                    Ok(pattern.fill_randomly(&area, 0.5, fastrand::u64(..))?)
                })));
            }
            KeyCode::Char('v') => {
                self.move_cursor([0, 0]);
                self.tool = Tool::Selecting(self.camera.cells_sharing_dot(&self.cursor));
            }
            SELECT_ALL => self.select(self.scene.topology.size().map(Size::rect).or(self.scene.bounds.clone())),
            KeyCode::Char('p') => self.start_floating(FloatingAction::PasteCopied),
            KeyCode::Char('M') => {
                let anchor = self.scene.selection.as_ref().map_or(self.cursor.clone(), centre);
                self.cursor = anchor.clone();
                if self.camera.dot_over(&anchor).is_none() {
                    self.go_to(anchor.clone());
                }
                self.start_floating(FloatingAction::Lift(anchor));
            }
            KeyCode::Char('i') => {
                self.move_cursor([0, 0]);
                self.pause_and_send(Command::Identify(self.cursor.clone()));
            }
            KeyCode::Char('r') => self.ask_for_rule(),
            KeyCode::Char('w') => {
                let last = self.scene.automaton.species().len().saturating_sub(1);
                self.editor = Some(SpeciesEditor::new(self.brush_index.min(last)));
            }
            KeyCode::Char('a') => self.commands.push(Command::TrackAges(self.scene.ages.is_none())),
            KeyCode::Char('o') => self.ask(Purpose::Open, ""),
            KeyCode::Char('s') => self.ask_for_file(),
            _ => {}
        }
    }

    /// Asks for a new rule. A world's species are its rule, so in a world this asks only for a grid.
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

/// Returns the plain key that does the same as `key`, so that Ctrl-X, for example, becomes `X`.
fn without_control(key: KeyEvent) -> KeyCode {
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

/// Returns the way that an arrow, or one of vi's keys, points: as a move east and a move south.
fn direction(key: KeyCode) -> Option<[i32; 2]> {
    match key {
        KeyCode::Left | KeyCode::Char('h') => Some([-1, 0]),
        KeyCode::Right | KeyCode::Char('l') => Some([1, 0]),
        KeyCode::Up | KeyCode::Char('k') => Some([0, -1]),
        KeyCode::Down | KeyCode::Char('j') => Some([0, 1]),
        _ => None,
    }
}

/// Returns the turn or flip that a key stands for.
fn transform(key: KeyCode) -> Option<Transform> {
    match key {
        KeyCode::Char('t') => Some(Transform::Rcw),
        KeyCode::Char('T') => Some(Transform::Rccw),
        KeyCode::Char('H') => Some(Transform::FlipX),
        KeyCode::Char('V') => Some(Transform::FlipY),
        _ => None,
    }
}
