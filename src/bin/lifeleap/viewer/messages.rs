//! The messages between the UI thread and the document thread: a [`Command`] goes to the document, and a [`Reply`]
//! comes back. The document carries commands out in the order in which they were sent.

use super::ages::Ages;
use super::paste::Paste;
use crate::rectangles::Cell;
use anyhow::Result;
use lifeleap::stats::Sample;
use lifeleap::{Automaton, BigUint, Pattern, Rect, Snapshot, Topology, Transform};
use std::path::PathBuf;
use std::time::Duration;

/// A change to the pattern, which the document makes as one undoable edit.
pub type Edit = Box<dyn FnOnce(&mut Pattern) -> Result<()> + Send>;

/// What the UI thread asks the document to do.
pub enum Command {
    /// Keep advancing by `steps` generations, with at least `interval` from the start of one advance to the next.
    Run { steps: BigUint, interval: Duration },
    /// Stop running. The sender also triggers the pattern's interrupt, which cancels the advance that is under way, and
    /// any that is queued before this command.
    Stop,
    /// Advance by this many generations.
    Step(BigUint),
    /// Go back by this many generations, but not beyond the first.
    StepBack(BigUint),
    /// Go to this generation, whether it is later or earlier.
    GoTo(BigUint),
    /// Go back to the first generation.
    Reset,
    /// Take back the last edit or advance.
    Undo,
    /// Take back the last undo.
    Redo,
    /// Change the pattern.
    Edit(Edit),
    /// Change the rule, the grid or both, to what the user typed.
    SetRule(String),
    /// Start a stroke of the pen, by painting `cell` in `state`. If `toggles` is set and the cell is in that state
    /// already, the stroke erases instead.
    StartStroke { cell: Cell, state: u8, toggles: bool },
    /// Paint more cells as part of the last stroke, so that one undo takes them all back.
    ContinueStroke(Vec<Cell>),
    /// Select a box, or nothing.
    Select(Option<Rect>),
    /// Do something to the selected cells.
    Selection(SelectionAction),
    /// Make, change or end a floating pattern.
    Floating(FloatingAction),
    /// Identify the selected cells, or if nothing is selected, the object at this cell.
    Identify(Cell),
    /// Start or stop keeping the age of each cell.
    TrackAges(bool),
    /// Replace the pattern with a file's. Unless `may_lose_edits` is set, unsaved edits prevent this.
    Open { path: PathBuf, may_lose_edits: bool },
    /// Write the pattern to a file.
    Save(PathBuf),
    /// Reply with [`Reply::ReadyToQuit`], which shows that all earlier commands have been carried out.
    PrepareToQuit,
}

/// What can be done to the selected cells.
pub enum SelectionAction {
    Copy,
    Cut,
    Clear,
    FillRandomly,
    /// Turn or flip the cells about the centre of the selection.
    Transform(Transform),
    /// Advance the cells by this many generations, as if the rest of the field were empty.
    Advance(BigUint),
}

/// What can be done with a floating pattern, which follows the cursor and is no part of the field until it is placed.
pub enum FloatingAction {
    /// Read pasted text as a pattern, and float it.
    PasteText(Paste),
    /// Float the cells that were last copied in the viewer.
    PasteCopied,
    /// Take the selected cells off the field and float them, with this cell of the field at the cursor.
    Lift(Cell),
    /// Turn or flip the floating pattern about the cursor.
    Transform(Transform),
    /// Put the floating pattern on the field, with the cursor at `cell`. If the pattern has only two states, its live
    /// cells are painted in `state`.
    Place { cell: Cell, state: u8 },
    /// Abandon the floating pattern. Cells that were lifted go back to where they were.
    Drop,
}

/// What the document tells the UI thread.
pub enum Reply {
    /// The pattern as it is to be drawn.
    Scene(Box<Scene>),
    /// Work has begun that may take long. The next scene says whether it is still going on.
    Working,
    /// An advance or a scene failed for this reason, so any run has stopped.
    Failed(String),
    /// A line to show to the user.
    Message(String),
    /// The answer to [`Command::Identify`], in several lines.
    Identification(String),
    /// Text for the terminal's clipboard.
    Copied(String),
    /// Whether a pattern is floating. This is sent only if a [`FloatingAction`] did not end as the UI thread assumed.
    IsFloating(bool),
    /// The last scene is of another pattern or another grid than before, so the camera must be aimed afresh.
    Replaced,
    /// This file, or apgcode, has been opened.
    Opened(PathBuf),
    /// This file has not been opened, because there are unsaved edits.
    OpenWouldLoseEdits(PathBuf),
    /// This file has been written.
    Saved(PathBuf),
    /// The answer to [`Command::PrepareToQuit`].
    ReadyToQuit { has_unsaved_edits: bool },
}

/// A copy of all that the screen shows of the pattern, which the UI thread can draw while the pattern moves on.
pub struct Scene {
    pub snapshot: Snapshot,
    /// The number of cells in state 1, in state 2, and so on.
    pub populations: Vec<BigUint>,
    /// The box of the live cells, if there are any.
    pub bounds: Option<Rect>,
    pub automaton: Automaton,
    pub topology: Topology,
    /// The engine, memory use and hit rate, for the status line.
    pub sample: Sample,
    /// The cells' ages, while they are being tracked.
    pub ages: Option<Ages>,
    pub selection: Option<Rect>,
    pub floating: Option<FloatingImage>,
    /// Whether an advance is still under way, so that this scene is from the middle of it.
    pub is_working: bool,
}

/// What the screen shows of a floating pattern. Its coordinates are relative to the cursor.
#[derive(Clone)]
pub struct FloatingImage {
    pub snapshot: Snapshot,
    /// The box to highlight around the cells.
    pub area: Rect,
    /// The number of states in the floating pattern's rule.
    pub states: usize,
}
