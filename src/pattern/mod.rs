//! The library's public interface: [`Pattern`], and the types that go with it.
//!
//! Nothing here steps a cell. A pattern holds a simulation (see `planner`), checks its caller's arguments, and passes
//! the work down to the planner, the quadtree, `analysis` or `format`. An edit that fails changes nothing.
//!
//! | files | job |
//! |---|---|
//! | this one, `metadata` | the type, and what can be read from it without a run |
//! | `files`, `rule_override` | reading and writing, and putting a pattern under another rule as it is read |
//! | `run` | advancing |
//! | `questions` | `period` and `identify` |
//! | `edit`, `lists`, `rectangles`, `soup` | changing a pattern, and its cells in and out |
//! | `algebra`, `compare`, `components` | making new patterns from old ones, and comparing them |
//! | `matching`, `occurrences`, `seams` | finding a small pattern in a large one |
//! | `marks` | the live cells under History and Super |
//! | `workspace`, `storage/` | whether a pattern has a simulation to itself, or shares one |

mod algebra;
mod compare;
mod components;
mod edit;
mod files;
mod lists;
mod marks;
mod matching;
mod metadata;
mod occurrences;
mod questions;
mod rectangles;
mod rule_override;
mod run;
mod seams;
mod soup;
mod storage;
mod workspace;

pub use algebra::Operation;
pub use compare::Placement;
pub use files::WriteOptions;
pub use metadata::Metadata;
pub use occurrences::{Occurrence, Occurrences};
pub use questions::SearchLimit;
pub use rule_override::RuleOverride;
pub use run::{Frame, Run};
pub use soup::Soup;
pub use workspace::Workspace;

use crate::base::error::Result;
use crate::model::automaton::{Automaton, ShownCells};
use crate::model::rect::Rect;
use crate::model::settings::Settings;
use crate::model::stats::{Sample, Stats};
use crate::model::topology::Topology;
use crate::picture::Snapshot;
use crate::planner::{Simulation, or_panic};
use num_bigint::{BigInt, BigUint};
use storage::Storage;

/// Cells under a rule, on the plane or on a grid, at some generation.
///
/// | to | use |
/// |---|---|
/// | make one | [`str::parse`], [`load`](Self::load), [`read`](Self::read), [`new`](Self::new), [`Soup`] |
/// | advance it | [`advance`](Self::advance), or [`run`](Self::run) to stop at frames on the way |
/// | look at it | [`population`](Self::population), [`bounds`](Self::bounds), [`cells`](Self::cells), [`state`](Self::state) |
/// | ask what it is | [`identify`](Self::identify), [`period`](Self::period) |
/// | edit it | [`set_cell`](Self::set_cell), [`fill`](Self::fill), [`set_automaton`](Self::set_automaton) |
/// | make others from it | `\|`, `&`, `^`, `-`, [`moved`](Self::moved), [`transformed`](Self::transformed), [`cropped`](Self::cropped) |
/// | compare and search | `==`, [`placement_on`](Self::placement_on), [`find`](Self::find) |
/// | write it | `to_string`, [`save`](Self::save), [`write`](Self::write), or a [`snapshot`](Self::snapshot) to draw |
///
/// x grows eastwards and y southwards. A cell's *state* is 0 if it is dead, and any other state counts as live. In a
/// world, a cell's state is 1 plus its species' place in the list. Under a B0 rule, as in Golly, the cells that differ
/// from the background count as live; only a contest input and a world hold their cells as they really are.
///
/// Each pattern has its own store and memory limit, unless a [`Workspace`] has adopted it or its settings
/// [share](Settings::sharing_memory) a limit. Two patterns are equal if they have the same cells, automaton and
/// topology. Their generations and names do not count.
pub struct Pattern {
    storage: Storage,
    metadata: Metadata,
    /// The box that the pattern's file declared, until the cells change. Golly centres a pattern on a grid by this box.
    declared_box: Option<Rect>,
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Pattern");
        fields.field("name", &self.metadata.name()).field("generation", self.generation()).finish_non_exhaustive()
    }
}

/// # Panics
/// If memory runs out. [`Pattern::try_clone`] returns an error instead.
impl Clone for Pattern {
    fn clone(&self) -> Self {
        or_panic(self.try_clone())
    }
}

/// # Looking at a pattern
impl Pattern {
    /// Returns the rule that the cells follow.
    pub fn automaton(&self) -> &Automaton {
        &self.storage.system().automaton
    }

    /// Returns the space that the cells live in: the plane, a torus or another grid.
    pub fn topology(&self) -> Topology {
        self.storage.system().topology
    }

    /// Returns the generation that the cells are at.
    pub fn generation(&self) -> &BigUint {
        self.storage.generation()
    }

    /// Returns whether no cell is alive.
    pub fn is_empty(&self) -> bool {
        self.storage.read(Simulation::is_empty)
    }

    /// Returns the number of live cells.
    pub fn population(&self) -> BigUint {
        self.populations().into_iter().sum()
    }

    /// Returns the number of cells in state 1, in state 2, and so on.
    pub fn populations(&self) -> Vec<BigUint> {
        self.storage.read(Simulation::populations)
    }

    /// Returns the smallest rectangle around the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        self.storage.read(Simulation::bounds)
    }

    /// Returns the state of one cell.
    pub fn state(&self, x: impl Into<BigInt>, y: impl Into<BigInt>) -> u8 {
        self.storage.read(|simulation| simulation.state_at(&[x.into(), y.into()]))
    }

    /// Returns a hash of the live cells and their places. It may differ between versions and between machines.
    pub fn fingerprint(&self) -> u64 {
        self.storage.read(Simulation::fingerprint)
    }

    /// Returns a hash of the live cells that stays the same when they are moved, unless the move takes some of them
    /// round the edge of a grid. It too may differ between versions and between machines.
    pub fn shape_fingerprint(&self) -> u64 {
        self.storage.read(Simulation::shape_fingerprint)
    }

    /// Returns the pattern's name, author and comments, and any warnings from reading it.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Returns the metadata, to name the pattern or to add comments.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        &mut self.metadata
    }

    /// Returns whether the cells are shown as they really are under a B0 rule too: see [`Self::literal_torus`].
    #[doc(hidden)]
    pub fn is_literal(&self) -> bool {
        self.storage.system().shown == ShownCells::Literal
    }
}

/// # Copies
impl Pattern {
    /// Returns a copy. In a workspace that is free. Elsewhere the copy gets a store of its own, with no memoised
    /// results.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn try_clone(&self) -> Result<Self> {
        self.storage.copy(None, || self.settings().budget()).map(|storage| self.with_storage(storage))
    }

    /// Returns a read-only copy of the present state, for a [`Canvas`](crate::Canvas) to draw or for
    /// [`restore`](Self::restore) to go back to. While the snapshot lives, it counts towards the pattern's memory
    /// limit.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot {
            system: self.storage.system().clone(),
            saved: self.storage.work(Simulation::save_centred_state)?,
        })
    }

    /// Returns a copy that is in no workspace.
    #[doc(hidden)]
    pub fn detached(&self) -> Result<Self> {
        let copy = self.storage.work(|simulation| simulation.copy(None, &self.settings().budget()))?;
        Ok(self.with_storage(copy.into()))
    }

    /// Returns a copy that shares this pattern's memory limit, for use during an operation on it.
    fn working_copy(&self) -> Result<Self> {
        self.storage.copy(None, || self.storage.budget()).map(|storage| self.with_storage(storage))
    }

    fn with_storage(&self, storage: Storage) -> Self {
        Self { storage, metadata: self.metadata.clone(), declared_box: self.declared_box.clone() }
    }
}

/// # Measuring what runs cost
impl Pattern {
    /// Returns the settings that the pattern runs with.
    pub fn settings(&self) -> &Settings {
        self.storage.settings()
    }

    /// Returns what all runs of this pattern have done so far, and what they cost. This reads every node, and with
    /// [`Settings::record_reuse`] takes about as long as those runs did.
    pub fn stats(&self) -> Stats {
        self.storage.read(Simulation::stats)
    }

    /// Returns the running totals of [`Self::stats`], which cost next to nothing to read.
    pub fn sample(&self) -> Sample {
        self.storage.read(Simulation::sample)
    }

    /// Writes each look-up of a RESULT so far, as CSV. `docs/measuring.md` explains the columns.
    ///
    /// # Errors
    /// If [`Settings::record_reuse`] is not set, or writing to `out` fails.
    pub fn write_trace(&self, mut out: impl std::io::Write) -> Result<()> {
        self.storage.read(|simulation| simulation.write_trace(&mut out))
    }
}
