//! What the user sees and means: events in, commands out. It touches neither the terminal nor the pattern.

mod keys;
mod mouse;

use super::camera::Camera;
use super::messages::{Command, OnFloating, OnSelection, Outline, Reply, Scene};
use super::paste::Paste;
use super::prompt::{Answer, Prompt, Purpose};
use super::species_editor::{Request, SpeciesEditor};
use crate::boxes::{Cell, corners, moved};
use lifeleap::{BigInt, BigUint, Format, Rect, Size};
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The speeds of a run, in steps a second.
const RATES: [u32; 8] = [1, 2, 5, 10, 20, 30, 60, 250];
const FIRST_RATE: usize = 4;
const LARGEST_STEP_EXPONENT: u32 = 4000;
/// Quitting waits this long for a step, so that keys typed ahead are carried out, and then cancels it.
const PATIENCE: Duration = Duration::from_millis(300);

/// What has the keyboard, apart from the field and the species editor.
pub enum Dialogue {
    Help,
    Answer(String),
    Prompt(Prompt),
    ConfirmQuit,
    ConfirmOpen(PathBuf),
    ConfirmOverwrite(PathBuf),
}

/// What the cursor is doing.
#[derive(PartialEq, Eq)]
pub enum Tool {
    None,
    Pen,
    /// Drawing out a box from these cells.
    Selecting(Rect),
    Selected,
    Floating,
}

pub struct App {
    pub scene: Scene,
    pub camera: Camera,
    pub cursor: Cell,
    pub shows_cursor: bool,
    pub has_colour: bool,
    pub dialogue: Option<Dialogue>,
    pub editor: Option<SpeciesEditor>,
    pub message: String,
    pub is_running: bool,
    pub is_closed: bool,
    pub step_exponent: u32,
    /// The state to paint, less 1: in a world, the place of a species in the list.
    pub brush: usize,
    pub tool: Tool,
    pub working_since: Option<Instant>,
    /// Text that is waiting to go to the terminal's clipboard.
    pub copied: Option<String>,
    rate: usize,
    file: Option<PathBuf>,
    /// While a button is down: the character that a selection started on, or that a stroke has reached.
    dragged: Option<[u16; 2]>,
    is_closing: bool,
    has_changed: bool,
    commands: Vec<Command>,
}

impl App {
    pub fn new(scene: Scene, file: Option<&Path>, has_colour: bool) -> Self {
        Self {
            shows_cursor: scene.bounds.is_none(),
            camera: Camera::new(has_colour && scene.automaton.states() > 2),
            scene,
            cursor: Default::default(),
            has_colour,
            dialogue: None,
            editor: None,
            message: String::new(),
            is_running: false,
            is_closed: false,
            step_exponent: 0,
            brush: 0,
            tool: Tool::None,
            copied: None,
            working_since: None,
            rate: FIRST_RATE,
            file: file.map(Into::into),
            dragged: None,
            is_closing: false,
            has_changed: false,
            commands: Vec::new(),
        }
    }

    pub fn rate(&self) -> u32 {
        RATES[self.rate]
    }

    /// The first size also fits the pattern in view.
    pub fn resize(&mut self, size: [u16; 2]) {
        if std::mem::replace(&mut self.camera.size, size).contains(&0) {
            self.show_anew();
        }
    }

    pub fn take_change(&mut self) -> bool {
        // The hint changes by itself once a step has proved long.
        std::mem::take(&mut self.has_changed) || (self.working_since.is_some() && !self.is_running)
    }

    pub fn take_commands(&mut self) -> Vec<Command> {
        if self.is_closing && self.working_since.take_if(|since| since.elapsed() > PATIENCE).is_some() {
            self.commands.push(Command::Stop);
        }
        std::mem::take(&mut self.commands)
    }

    pub fn receive(&mut self, reply: Reply) {
        self.has_changed = true;
        match reply {
            Reply::Scene(scene) => {
                self.working_since.take_if(|_| !scene.is_working);
                self.brush = self.brush.min(scene.automaton.states() - 2);
                self.camera.keeps_colours = self.has_colour && scene.automaton.states() > 2;
                let old = std::mem::replace(&mut self.scene, *scene);
                if old.floating.is_none() {
                    self.make_room_for_floating();
                }
            }
            Reply::Working => drop(self.working_since.get_or_insert_with(Instant::now)),
            Reply::Failed(message) => (self.message, self.is_running) = (message, false),
            Reply::Message(message) => self.message = message,
            Reply::Answer(text) => _ = self.dialogue.get_or_insert(Dialogue::Answer(text)),
            Reply::Copied(text) => self.copied = Some(text),
            Reply::IsFloating(true) => self.tool = Tool::Floating,
            Reply::IsFloating(false) => self.select(None),
            Reply::Replaced => {
                self.select(None);
                self.show_anew();
            }
            Reply::Opened(path) => self.file = Some(path).filter(|path| path.is_file()),
            Reply::NotOpened(path) => self.dialogue = Some(Dialogue::ConfirmOpen(path)),
            Reply::Saved(path) => (self.message, self.file) = (format!("saved {}", path.display()), Some(path)),
            Reply::Closable { has_unsaved_edits: true } => {
                (self.dialogue, self.is_closing) = (Some(Dialogue::ConfirmQuit), false)
            }
            Reply::Closable { has_unsaved_edits: false } => self.is_closed = true,
        }
    }

    pub fn handle(&mut self, event: &Event) {
        self.has_changed = true;
        match *event {
            Event::Key(key) => {
                self.message.clear();
                let is_control_c = key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
                match self.dialogue.take() {
                    Some(Dialogue::ConfirmQuit) if is_control_c => self.is_closed = true,
                    None if is_control_c && self.editor.is_none() && self.selection().is_some() => {
                        self.finish_selection();
                        self.pause_for(Command::OnSelection(OnSelection::Copy));
                        // So a second press quits.
                        self.select(None);
                    }
                    _ if is_control_c => self.quit(),
                    Some(dialogue) => self.answer(dialogue, key),
                    None if self.editor.is_some() => self.edit_species(key),
                    None => self.press(key),
                }
            }
            Event::Mouse(mouse) if self.dialogue.is_none() && self.editor.is_none() => self.point(mouse),
            _ => {}
        }
    }

    fn answer(&mut self, dialogue: Dialogue, key: KeyEvent) {
        match (dialogue, key.code) {
            (Dialogue::ConfirmQuit, KeyCode::Char('y' | 'Y')) => self.is_closed = true,
            (Dialogue::ConfirmQuit | Dialogue::ConfirmOpen(_), KeyCode::Char('s')) => self.ask_for_file(),
            (Dialogue::ConfirmOpen(path), KeyCode::Char('y' | 'Y')) => {
                self.commands.push(Command::Open { path, may_lose_edits: true });
            }
            (Dialogue::ConfirmOverwrite(path), KeyCode::Char('y' | 'Y')) => self.commands.push(Command::Save(path)),
            (Dialogue::Prompt(prompt), KeyCode::Enter) => match prompt.answer() {
                Ok(Answer::Send(Command::Save(path))) if path.is_file() && Some(&path) != self.file.as_ref() => {
                    self.dialogue = Some(Dialogue::ConfirmOverwrite(path));
                }
                Ok(Answer::Send(command)) => self.pause_for(command),
                Ok(Answer::Place(cell)) => self.go_to(cell),
                Err(error) => self.message = error.to_string(),
            },
            (Dialogue::Prompt(mut prompt), code) if code != KeyCode::Esc => {
                prompt.edit(key);
                self.dialogue = Some(Dialogue::Prompt(prompt));
            }
            _ => {}
        }
    }

    fn edit_species(&mut self, key: KeyEvent) {
        let Some(editor) = &mut self.editor else { return };
        match editor.press(key.code, self.scene.automaton.species()) {
            Request::Nothing => {}
            Request::Send(command) => self.pause_for(command),
            Request::Ask(prompt) => self.dialogue = Some(Dialogue::Prompt(prompt)),
            Request::Leave => (self.brush, self.editor) = (editor.selected, None),
        }
    }

    pub fn ink(&self) -> u8 {
        self.brush as u8 + 1
    }

    fn start_stroke(&mut self, state: u8, toggles: bool) {
        self.lift_pen();
        if self.camera.zoom() > 0 {
            self.message = "zoom in with ] to draw".into();
            return;
        }
        self.move_cursor([0, 0]);
        self.pause_for(Command::Stroke { cell: self.cursor.clone(), state, toggles });
    }

    fn lift_pen(&mut self) {
        if self.tool == Tool::Pen {
            self.tool = Tool::None;
        }
    }

    /// By so many dots. A cursor that has been left out of view comes back to the middle first. The view follows it from
    /// then on.
    fn move_cursor(&mut self, dots: [i32; 2]) {
        if self.camera.dot_over(&self.cursor).is_none() && !self.camera.size.contains(&0) {
            self.cursor = self.camera.centre.clone();
        }
        let shift = dots.map(|dots| BigInt::from(dots) << if self.tool == Tool::Pen { 0 } else { self.camera.zoom() });
        self.cursor = [0, 1].map(|axis| &self.cursor[axis] + &shift[axis]);
        self.shows_cursor = true;
        if self.camera.dot_over(&self.cursor).is_none() {
            self.camera.pan(dots.map(i32::signum));
        }
        if self.camera.dot_over(&self.cursor).is_none() {
            self.camera.centre = self.cursor.clone();
        }
        if self.tool == Tool::Pen {
            self.commands.push(Command::Drag(vec![self.cursor.clone()]));
        }
    }

    fn go_to(&mut self, cell: Cell) {
        self.lift_pen();
        (self.camera.centre, self.cursor, self.shows_cursor) = (cell.clone(), cell, true);
    }

    /// The box that is being drawn out, or else the one that the session has.
    pub fn selection(&self) -> Option<Rect> {
        match &self.tool {
            Tool::Selecting(anchor) => Some(anchor.union(&self.camera.dot_around(&self.cursor))),
            Tool::Selected => self.scene.selection.clone(),
            _ => None,
        }
    }

    fn select(&mut self, area: Option<Rect>) {
        self.tool = if area.is_some() { Tool::Selected } else { Tool::None };
        self.scene.selection = area.clone();
        self.commands.push(Command::Select(area));
    }

    fn finish_selection(&mut self) {
        if let Tool::Selecting(_) = self.tool {
            self.select(self.selection().and_then(|area| self.scene.topology.clip(&area)));
        }
    }

    fn float(&mut self, source: OnFloating) {
        self.pause_for(Command::OnFloating(source));
        (self.tool, self.scene.floating, self.dragged) = (Tool::Floating, None, None);
        self.move_cursor([0, 0]);
    }

    fn make_room_for_floating(&mut self) {
        let (Some(Outline { area, .. }), view) = (&self.scene.floating, self.camera.area()) else { return };
        if area.width > view.width || area.height > view.height {
            self.camera.fit(&moved(area, &self.cursor));
        }
    }

    fn place(&mut self) {
        self.tool = Tool::None;
        self.commands.push(Command::OnFloating(OnFloating::Place { cell: self.cursor.clone(), state: self.ink() }));
    }

    fn drop_floating(&mut self) {
        self.tool = Tool::None;
        self.commands.push(Command::OnFloating(OnFloating::Drop));
    }

    /// Text is never taken as keys: it goes into a prompt, or is read as a pattern, or is ignored.
    pub fn paste(&mut self, paste: Paste) {
        self.has_changed = true;
        self.message.clear();
        match &mut self.dialogue {
            Some(Dialogue::Prompt(prompt)) => prompt.paste(&String::from_utf8_lossy(paste.start())),
            None | Some(Dialogue::Help | Dialogue::Answer(_)) if self.editor.is_none() => {
                self.dialogue = None;
                self.float(OnFloating::Read(paste));
            }
            _ => {}
        }
    }

    /// All of the pattern, unless its states could then not be told apart.
    fn show_anew(&mut self) {
        match self.scene.topology.size() {
            // Species spread over all their land.
            Some(size) if !self.scene.automaton.species().is_empty() => self.camera.fit(&size.rect()),
            _ => self.fit(),
        }
        if self.scene.automaton.states() > 2 {
            self.camera.close_in(&self.scene.snapshot);
        }
        let is_hidden = |all| corners(all).iter().any(|corner| self.camera.dot_over(corner).is_none());
        if self.scene.bounds.as_ref().is_some_and(is_hidden) && self.message.is_empty() {
            self.message = "This is a part of it: f shows all, Enter runs it, and ? lists the keys".into();
        }
        self.cursor = self.camera.centre.clone();
    }

    fn fit(&mut self) {
        let area = self.scene.bounds.clone().or(self.scene.topology.size().map(Size::rect));
        self.camera.fit(&area.unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32)));
    }

    fn step(&self) -> BigUint {
        BigUint::from(1u32) << self.step_exponent
    }

    fn run(&mut self) {
        self.lift_pen();
        (self.is_running, self.shows_cursor) = (true, false);
        self.commands.push(Command::Run { steps: self.step(), interval: Duration::from_secs(1) / self.rate() });
    }

    fn set_pace(&mut self, step_exponent: u32, rate: usize) {
        let is_shorter = step_exponent < self.step_exponent;
        (self.step_exponent, self.rate) = (step_exponent, rate);
        if self.is_running {
            // The long step in hand would otherwise have to end first.
            self.commands.extend(is_shorter.then_some(Command::Stop));
            self.run();
        }
    }

    fn stop(&mut self) {
        self.lift_pen();
        self.is_running = false;
        self.commands.push(Command::Stop);
    }

    fn pause_for(&mut self, command: Command) {
        if self.is_running {
            self.stop();
        }
        self.lift_pen();
        self.commands.push(command);
    }

    fn ask(&mut self, question: Purpose, suggestion: impl ToString) {
        self.dialogue = Some(Dialogue::Prompt(Prompt::new(question, suggestion)));
    }

    fn ask_for_file(&mut self) {
        let untitled = if self.scene.automaton.species().is_empty() { "untitled.rle" } else { "untitled.toml" };
        let writable = |file: PathBuf| if Format::of_path(&file).is_some() { file } else { file.with_extension("rle") };
        self.ask(Purpose::File, self.file.clone().map_or(untitled.into(), writable).display());
    }

    fn quit(&mut self) {
        if self.tool == Tool::Floating {
            self.drop_floating();
        }
        self.is_closing = true;
        self.pause_for(Command::Close);
    }
}
