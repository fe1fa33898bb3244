//! What the two threads say to each other.

use super::ages::Ages;
use super::paste::Paste;
use crate::boxes::Cell;
use anyhow::Result;
use lifeleap::stats::Sample;
use lifeleap::{Automaton, BigUint, Pattern, Rect, Snapshot, Topology, Transform};
use std::path::PathBuf;
use std::time::Duration;

pub type Edit = Box<dyn FnOnce(&mut Pattern) -> Result<()> + Send>;

pub enum Command {
    /// Advance so far, again and again, with at least this long between starts.
    Run {
        steps: BigUint,
        interval: Duration,
    },
    /// Sent with an interrupt, which cancels the work in hand and any that waits before this.
    Stop,
    Step(BigUint),
    StepBack(BigUint),
    GoTo(BigUint),
    Reset,
    Undo,
    Redo,
    Edit(Edit),
    SetRule(String),
    /// Starts a stroke on a cell. With `toggles`, a cell already in that state makes it a stroke that erases.
    Stroke {
        cell: Cell,
        state: u8,
        toggles: bool,
    },
    /// Carries the stroke on over more cells.
    Drag(Vec<Cell>),
    Select(Option<Rect>),
    OnSelection(OnSelection),
    OnFloating(OnFloating),
    /// The selection, or if there is none, the object at a cell.
    Identify(Cell),
    TrackAges(bool),
    Open {
        path: PathBuf,
        may_lose_edits: bool,
    },
    Save(PathBuf),
    /// Asks whether it is safe to quit.
    Close,
}

pub enum OnSelection {
    Copy,
    Cut,
    Clear,
    FillRandomly,
    Turn(Transform),
    Advance(BigUint),
}

/// A floating pattern hangs from the cursor, and is no part of the field until it is placed.
pub enum OnFloating {
    Read(Paste),
    TakeCopied,
    /// Takes the selection off the field, by one of its cells.
    Lift(Cell),
    Turn(Transform),
    /// A pattern of two states is placed in this `state`.
    Place {
        cell: Cell,
        state: u8,
    },
    Drop,
}

pub enum Reply {
    Scene(Box<Scene>),
    /// Work has begun that may be long. The next scene says whether it goes on.
    Working,
    /// The work in hand failed, so a run has stopped.
    Failed(String),
    Message(String),
    /// Several lines of it.
    Answer(String),
    /// Text for the terminal's clipboard.
    Copied(String),
    /// A pattern could not be floated, or could not be placed and floats still.
    IsFloating(bool),
    /// The last scene is of another pattern or another grid, which needs a view of its own.
    Replaced,
    Opened(PathBuf),
    /// Opening this would lose edits.
    NotOpened(PathBuf),
    Saved(PathBuf),
    Closable {
        has_unsaved_edits: bool,
    },
}

/// All that the screen shows of the pattern.
pub struct Scene {
    pub snapshot: Snapshot,
    /// From state 1 on.
    pub populations: Vec<BigUint>,
    pub bounds: Option<Rect>,
    pub automaton: Automaton,
    pub topology: Topology,
    pub sample: Sample,
    pub ages: Option<Ages>,
    pub selection: Option<Rect>,
    pub floating: Option<Outline>,
    pub is_working: bool,
}

/// A floating pattern, whose cell (0, 0) is at the cursor.
#[derive(Clone)]
pub struct Outline {
    pub snapshot: Snapshot,
    pub area: Rect,
    pub states: usize,
}
