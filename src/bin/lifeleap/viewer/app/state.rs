//! All that the user interface remembers.

use super::prompt::Prompt;
use super::species_editor::SpeciesEditor;
use crate::rectangles::Cell;
use crate::viewer::camera::Camera;
use crate::viewer::messages::{Command, Scene};
use lifeleap::{BigUint, Rect};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The speeds that a run can have, in steps a second.
pub(super) const RATES: [u32; 8] = [1, 2, 5, 10, 20, 30, 60, 250];
/// The index in [`RATES`] of the speed that the viewer starts with.
const DEFAULT_RATE_INDEX: usize = 4;
/// How long quitting waits for an advance before cancelling it. The wait lets keys that were typed ahead take effect.
const QUIT_DELAY: Duration = Duration::from_millis(300);

/// A panel or a question that takes the next key.
pub enum Dialogue {
    /// The list of keys.
    Help,
    /// The lines that say what an object was identified as.
    Identification(String),
    /// A line of text that is being typed.
    Prompt(Prompt),
    /// Asks whether to quit, though there are unsaved edits.
    ConfirmQuit,
    /// Asks whether to open this file, though there are unsaved edits.
    ConfirmOpen(PathBuf),
    /// Asks whether to save over this file.
    ConfirmOverwrite(PathBuf),
}

/// What the cursor is doing.
#[derive(PartialEq, Eq)]
pub enum Tool {
    None,
    /// The pen or the eraser is down, so the cursor paints each cell that it moves to.
    Pen,
    /// A selection is being made. It reaches from this box, where it was started, to the cursor.
    Selecting(Rect),
    /// A selection has been made, and sent to the document.
    Selected,
    /// A floating pattern follows the cursor.
    Floating,
}

/// The state of the user interface.
pub struct App {
    /// The latest scene from the document.
    pub scene: Scene,
    pub camera: Camera,
    pub cursor: Cell,
    pub shows_cursor: bool,
    /// False if the user has asked for no colour.
    pub has_colour: bool,
    pub dialogue: Option<Dialogue>,
    /// The species editor, while it is open.
    pub editor: Option<SpeciesEditor>,
    /// A message to show until the next key. It is empty if there is none.
    pub message: String,
    /// Whether the pattern has been told to advance step after step.
    pub is_running: bool,
    /// Set when the viewer is to end.
    pub has_quit: bool,
    /// A step is 2 to this power generations.
    pub step_exponent: u32,
    /// The state to paint, minus 1. In a world, that is the index of a species.
    pub brush_index: usize,
    pub tool: Tool,
    /// When the document started the work that it is busy with, if it is busy.
    pub working_since: Option<Instant>,
    /// Text that is waiting to go to the terminal's clipboard.
    pub clipboard_text: Option<String>,
    /// The index in [`RATES`] of the speed of a run.
    pub(super) rate_index: usize,
    /// The file that was last opened or saved.
    pub(super) file: Option<PathBuf>,
    /// While a mouse button is down, the character that a selection started on, or that a stroke has reached.
    pub(super) drag_point: Option<[u16; 2]>,
    /// Whether the user has asked to quit, and the document has yet to reply.
    pub(super) is_quitting: bool,
    pub(super) needs_redraw: bool,
    /// The commands that are waiting to be sent to the document.
    pub(super) commands: Vec<Command>,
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
            has_quit: false,
            step_exponent: 0,
            brush_index: 0,
            tool: Tool::None,
            clipboard_text: None,
            working_since: None,
            rate_index: DEFAULT_RATE_INDEX,
            file: file.map(Into::into),
            drag_point: None,
            is_quitting: false,
            needs_redraw: false,
            commands: Vec::new(),
        }
    }

    /// Returns the speed of a run, in steps a second.
    pub fn rate(&self) -> u32 {
        RATES[self.rate_index]
    }

    /// Returns the number of generations in a step.
    pub(super) fn step(&self) -> BigUint {
        BigUint::from(1u32) << self.step_exponent
    }

    /// Returns the state that the pen paints.
    pub fn brush_state(&self) -> u8 {
        self.brush_index as u8 + 1
    }

    /// Returns the box that is being selected, or else the one that has been selected.
    pub fn selection(&self) -> Option<Rect> {
        match &self.tool {
            Tool::Selecting(anchor) => Some(anchor.union(&self.camera.cells_sharing_dot(&self.cursor))),
            Tool::Selected => self.scene.selection.clone(),
            _ => None,
        }
    }

    /// Returns whether the screen must be drawn again. The caller is then taken to have drawn it.
    pub fn take_needs_redraw(&mut self) -> bool {
        // While the document works, the hint line changes with no event, once the work has lasted long enough.
        std::mem::take(&mut self.needs_redraw) || (self.working_since.is_some() && !self.is_running)
    }

    /// Returns the commands that are waiting to be sent, and forgets them. If quitting has waited too long for the
    /// document, they end with one that stops its work.
    pub fn take_commands(&mut self) -> Vec<Command> {
        if self.is_quitting && self.working_since.take_if(|since| since.elapsed() > QUIT_DELAY).is_some() {
            self.commands.push(Command::Stop);
        }
        std::mem::take(&mut self.commands)
    }
}
