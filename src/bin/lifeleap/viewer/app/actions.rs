//! The operations that keys, the mouse and replies share. Each updates the [`App`], and queues whatever commands the
//! document needs in order to keep up.

use super::prompt::{Prompt, Purpose};
use super::state::{App, Dialogue, Tool};
use crate::rectangles::{Cell, corners, moved};
use crate::viewer::messages::{Command, FloatingAction, FloatingImage};
use lifeleap::{BigInt, Format, Rect, Size};
use std::path::PathBuf;
use std::time::Duration;

/// Running and stopping.
impl App {
    /// Starts a run at the chosen step and rate, or changes a run to them.
    pub(super) fn run(&mut self) {
        self.lift_pen();
        (self.is_running, self.shows_cursor) = (true, false);
        self.commands.push(Command::Run { steps: self.step(), interval: Duration::from_secs(1) / self.rate() });
    }

    /// Sets the size of a step and the rate of steps. A run goes on at the new speed.
    pub(super) fn set_speed(&mut self, step_exponent: u32, rate_index: usize) {
        let is_shorter = step_exponent < self.step_exponent;
        (self.step_exponent, self.rate_index) = (step_exponent, rate_index);
        if self.is_running {
            // Without a stop, the longer step that is under way would have to end first.
            self.commands.extend(is_shorter.then_some(Command::Stop));
            self.run();
        }
    }

    /// Stops any run, and cancels any advance that is under way.
    pub(super) fn stop(&mut self) {
        self.lift_pen();
        self.is_running = false;
        self.commands.push(Command::Stop);
    }

    /// Stops any run, lifts the pen, and queues `command`.
    pub(super) fn pause_and_send(&mut self, command: Command) {
        if self.is_running {
            self.stop();
        }
        self.lift_pen();
        self.commands.push(command);
    }

    /// Starts to quit. The document's reply decides whether the user is first asked about unsaved edits.
    pub(super) fn quit(&mut self) {
        if self.tool == Tool::Floating {
            self.drop_floating();
        }
        self.is_quitting = true;
        self.pause_and_send(Command::PrepareToQuit);
    }
}

/// The cursor, the pen and the camera.
impl App {
    /// Paints the cursor's cell in `state`, as [`Command::StartStroke`] describes, unless a dot is several cells.
    pub(super) fn start_stroke(&mut self, state: u8, toggles: bool) {
        self.lift_pen();
        if self.camera.zoom() > 0 {
            self.message = "zoom in with ] to draw".into();
            return;
        }
        self.move_cursor([0, 0]);
        self.pause_and_send(Command::StartStroke { cell: self.cursor.clone(), state, toggles });
    }

    fn lift_pen(&mut self) {
        if self.tool == Tool::Pen {
            self.tool = Tool::None;
        }
    }

    /// Moves the cursor east and south by the given numbers of dots, or of cells while the pen is down, and shows it.
    /// A cursor that was out of view starts from the middle of the screen. The camera follows it over the edge.
    pub(super) fn move_cursor(&mut self, dots: [i32; 2]) {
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
            self.commands.push(Command::ContinueStroke(vec![self.cursor.clone()]));
        }
    }

    /// Puts both the cursor and the middle of the view on `cell`.
    pub(super) fn go_to(&mut self, cell: Cell) {
        self.lift_pen();
        (self.camera.centre, self.cursor, self.shows_cursor) = (cell.clone(), cell, true);
    }

    /// Aims the camera at a new pattern. It shows all of it, unless the states could then not be told apart.
    pub(super) fn reset_view(&mut self) {
        match self.scene.topology.size() {
            // Species soon spread over the whole grid, so all of that is shown.
            Some(size) if !self.scene.automaton.species().is_empty() => self.camera.fit(&size.rect()),
            _ => self.fit(),
        }
        if self.scene.automaton.states() > 2 {
            self.camera.zoom_in_until_states_show(&self.scene.snapshot);
        }
        let is_hidden = |all| corners(all).iter().any(|corner| self.camera.dot_over(corner).is_none());
        if self.scene.bounds.as_ref().is_some_and(is_hidden) && self.message.is_empty() {
            self.message = "This is a part of it: f shows all, Enter runs it, and ? lists the keys".into();
        }
        self.cursor = self.camera.centre.clone();
    }

    /// Fits the live cells in view, or if there are none, the grid or else the origin.
    pub(super) fn fit(&mut self) {
        let area = self.scene.bounds.clone().or(self.scene.topology.size().map(Size::rect));
        self.camera.fit(&area.unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32)));
    }
}

/// The selection and the floating pattern.
impl App {
    /// Selects `area`, or nothing.
    pub(super) fn select(&mut self, area: Option<Rect>) {
        self.tool = if area.is_some() { Tool::Selected } else { Tool::None };
        self.scene.selection = area.clone();
        self.commands.push(Command::Select(area));
    }

    /// If a selection is being made, ends it at the cursor, and sends the part that is on the grid to the document.
    pub(super) fn finish_selection(&mut self) {
        if let Tool::Selecting(_) = self.tool {
            self.select(self.selection().and_then(|area| self.scene.topology.clip(&area)));
        }
    }

    /// Asks the document for a floating pattern from `source`, and assumes that it will come.
    pub(super) fn start_floating(&mut self, source: FloatingAction) {
        self.pause_and_send(Command::Floating(source));
        (self.tool, self.scene.floating, self.drag_point) = (Tool::Floating, None, None);
        self.move_cursor([0, 0]);
    }

    /// Zooms out to show the whole floating pattern, if it is larger than the view.
    pub(super) fn bring_floating_into_view(&mut self) {
        let (Some(FloatingImage { area, .. }), view) = (&self.scene.floating, self.camera.area()) else { return };
        if area.width > view.width || area.height > view.height {
            self.camera.fit(&moved(area, &self.cursor));
        }
    }

    pub(super) fn place_floating(&mut self) {
        self.tool = Tool::None;
        self.commands
            .push(Command::Floating(FloatingAction::Place { cell: self.cursor.clone(), state: self.brush_state() }));
    }

    pub(super) fn drop_floating(&mut self) {
        self.tool = Tool::None;
        self.commands.push(Command::Floating(FloatingAction::Drop));
    }
}

/// Prompts.
impl App {
    /// Opens a prompt that starts with `suggestion` as its text.
    pub(super) fn ask(&mut self, purpose: Purpose, suggestion: impl ToString) {
        self.dialogue = Some(Dialogue::Prompt(Prompt::new(purpose, suggestion)));
    }

    /// Asks where to save. It suggests the last file, as an RLE file if its extension names no format.
    pub(super) fn ask_for_file(&mut self) {
        let untitled = if self.scene.automaton.species().is_empty() { "untitled.rle" } else { "untitled.toml" };
        let writable = |file: PathBuf| if Format::of_path(&file).is_some() { file } else { file.with_extension("rle") };
        self.ask(Purpose::Save, self.file.clone().map_or(untitled.into(), writable).display());
    }
}
