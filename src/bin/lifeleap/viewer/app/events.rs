//! The ways into the [`App`]: keys, the mouse, pastes, changes of size, and the document's replies.

use super::prompt::Answer;
use super::species_editor::Request;
use super::state::{App, Dialogue, Tool};
use crate::viewer::messages::{Command, FloatingAction, Reply, SelectionAction};
use crate::viewer::paste::Paste;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use std::time::Instant;

impl App {
    /// Acts on a key or a mouse event. Any other event, such as a change of size, only has the screen drawn again.
    pub fn handle(&mut self, event: &Event) {
        self.needs_redraw = true;
        match *event {
            Event::Key(key) => self.route_key(key),
            Event::Mouse(mouse) if self.dialogue.is_none() && self.editor.is_none() => self.use_mouse(mouse),
            _ => {}
        }
    }

    /// Gives `key` to whatever has the keyboard. Ctrl-C copies the selection if there is one, and otherwise quits.
    fn route_key(&mut self, key: KeyEvent) {
        self.message.clear();
        let is_control_c = key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
        match self.dialogue.take() {
            Some(Dialogue::ConfirmQuit) if is_control_c => self.has_quit = true,
            None if is_control_c && self.editor.is_none() && self.selection().is_some() => {
                self.finish_selection();
                self.pause_and_send(Command::Selection(SelectionAction::Copy));
                // With nothing selected, a second Ctrl-C quits.
                self.select(None);
            }
            _ if is_control_c => self.quit(),
            Some(dialogue) => self.press_in_dialogue(dialogue, key),
            None if self.editor.is_some() => self.press_in_species_editor(key),
            None => self.press(key),
        }
    }

    /// Acts on `key` in `dialogue`, which has been taken out of `self`. It stays closed unless it is put back here.
    fn press_in_dialogue(&mut self, dialogue: Dialogue, key: KeyEvent) {
        match (dialogue, key.code) {
            (Dialogue::ConfirmQuit, KeyCode::Char('y' | 'Y')) => self.has_quit = true,
            (Dialogue::ConfirmQuit | Dialogue::ConfirmOpen(_), KeyCode::Char('s')) => self.ask_for_file(),
            (Dialogue::ConfirmOpen(path), KeyCode::Char('y' | 'Y')) => {
                self.commands.push(Command::Open { path, may_lose_edits: true });
            }
            (Dialogue::ConfirmOverwrite(path), KeyCode::Char('y' | 'Y')) => self.commands.push(Command::Save(path)),
            (Dialogue::Prompt(prompt), KeyCode::Enter) => match prompt.answer() {
                Ok(Answer::Send(Command::Save(path))) if path.is_file() && Some(&path) != self.file.as_ref() => {
                    self.dialogue = Some(Dialogue::ConfirmOverwrite(path));
                }
                Ok(Answer::Send(command)) => self.pause_and_send(command),
                Ok(Answer::GoTo(cell)) => self.go_to(cell),
                Err(error) => self.message = error.to_string(),
            },
            (Dialogue::Prompt(mut prompt), code) if code != KeyCode::Esc => {
                prompt.edit(key);
                self.dialogue = Some(Dialogue::Prompt(prompt));
            }
            _ => {}
        }
    }

    fn press_in_species_editor(&mut self, key: KeyEvent) {
        let Some(editor) = &mut self.editor else { return };
        match editor.press(key.code, self.scene.automaton.species()) {
            Request::Nothing => {}
            Request::Send(command) => self.pause_and_send(command),
            Request::Ask(prompt) => self.dialogue = Some(Dialogue::Prompt(prompt)),
            Request::Leave => (self.brush_index, self.editor) = (editor.selected, None),
        }
    }

    /// Acts on pasted text, which is never taken as keys. It goes into a prompt if one is open, and is ignored by a
    /// question or the species editor. Otherwise it is read as a pattern, which floats.
    pub fn paste(&mut self, paste: Paste) {
        self.needs_redraw = true;
        self.message.clear();
        match &mut self.dialogue {
            Some(Dialogue::Prompt(prompt)) => prompt.paste(&String::from_utf8_lossy(paste.start())),
            None | Some(Dialogue::Help | Dialogue::Identification(_)) if self.editor.is_none() => {
                self.dialogue = None;
                self.start_floating(FloatingAction::PasteText(paste));
            }
            _ => {}
        }
    }

    /// Sets the columns and rows of characters that show the field. The first call also aims the camera at the pattern.
    pub fn resize(&mut self, size: [u16; 2]) {
        if std::mem::replace(&mut self.camera.size, size).contains(&0) {
            self.reset_view();
        }
    }

    /// Acts on a reply from the document.
    pub fn receive(&mut self, reply: Reply) {
        self.needs_redraw = true;
        match reply {
            Reply::Scene(scene) => {
                self.working_since.take_if(|_| !scene.is_working);
                self.brush_index = self.brush_index.min(scene.automaton.states() - 2);
                self.camera.keeps_colours = self.has_colour && scene.automaton.states() > 2;
                let old = std::mem::replace(&mut self.scene, *scene);
                if old.floating.is_none() {
                    self.bring_floating_into_view();
                }
            }
            Reply::Working => drop(self.working_since.get_or_insert_with(Instant::now)),
            Reply::Failed(message) => (self.message, self.is_running) = (message, false),
            Reply::Message(message) => self.message = message,
            Reply::Identification(text) => _ = self.dialogue.get_or_insert(Dialogue::Identification(text)),
            Reply::Copied(text) => self.clipboard_text = Some(text),
            Reply::IsFloating(true) => self.tool = Tool::Floating,
            Reply::IsFloating(false) => self.select(None),
            Reply::Replaced => {
                self.select(None);
                self.reset_view();
            }
            Reply::Opened(path) => self.file = Some(path).filter(|path| path.is_file()),
            Reply::OpenWouldLoseEdits(path) => self.dialogue = Some(Dialogue::ConfirmOpen(path)),
            Reply::Saved(path) => (self.message, self.file) = (format!("saved {}", path.display()), Some(path)),
            Reply::ReadyToQuit { has_unsaved_edits: true } => {
                (self.dialogue, self.is_quitting) = (Some(Dialogue::ConfirmQuit), false)
            }
            Reply::ReadyToQuit { has_unsaved_edits: false } => self.has_quit = true,
        }
    }
}
