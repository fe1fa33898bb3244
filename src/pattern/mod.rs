//! The library's front door: a pattern to load, advance, question and save.

mod algebra;
mod arrays;
mod cells;
mod compare;
mod components;
mod edit;
mod files;
mod home;
mod marks;
mod matching;
mod occurrences;
mod own;
mod questions;
mod run;
mod seams;
mod workspace;

pub use algebra::Operation;
pub use compare::Placement;
pub use occurrences::{Occurrence, Occurrences};
pub use run::{Frame, Run};
pub use workspace::Workspace;

use crate::base::error::Result;
use crate::format::{About, Format};
use crate::model::automaton::{Automaton, Shown};
use crate::model::rule::Rule;
use crate::model::settings::Settings;
use crate::model::species::Species;
use crate::model::stats::{Sample, Stats};
use crate::model::topology::{Rect, Topology};
use crate::picture::Snapshot;
use crate::planner::{Simulation, surely};
use home::Home;
use num_bigint::{BigInt, BigUint};
use std::sync::Arc;

/// Cells in a space, under an automaton, at some generation.
///
/// A cell's *state* is 0 if it is dead. Any other counts as live. In a world it is 1 plus its species' place in the list.
/// Under a B0 rule, as in Golly, the cells that differ from the background count as live; but a contest input and a
/// world hold their cells as they are.
///
/// Each has a store and a memory limit of its own, unless a [`Workspace`] has adopted it or its settings
/// [share](Settings::sharing_memory) one. Two are equal if they show the
/// same cells, under one automaton and in one space, whatever their generations and names.
pub struct Pattern {
    home: Home,
    about: Arc<About>,
    /// Where the cells came from, while they are still as they came.
    frame: Option<Rect>,
    format: Option<Format>,
    /// The n and the m of the contest input that it was read from.
    contest_steps: Option<[u64; 2]>,
    warnings: Vec<String>,
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Pattern");
        fields.field("name", &self.name()).field("generation", self.generation()).finish_non_exhaustive()
    }
}

/// # Panics
/// Where [`Pattern::try_clone`] fails.
impl Clone for Pattern {
    fn clone(&self) -> Self {
        surely(self.try_clone())
    }
}

impl Pattern {
    /// A copy. In a workspace it is free, and any other starts with no memo.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn try_clone(&self) -> Result<Self> {
        self.home.copy(None, || self.settings().budget()).map(|home| self.in_home(home))
    }

    /// A copy for work on this pattern, and so within its limit.
    fn working_copy(&self) -> Result<Self> {
        self.home.copy(None, || self.home.budget()).map(|home| self.in_home(home))
    }

    /// A copy that is in no workspace.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn detached(&self) -> Result<Self> {
        self.home
            .work(|simulation| simulation.copy(None, &self.settings().budget()))
            .map(|own| self.in_home(own.into()))
    }

    /// The workspace that it lives in, if any.
    pub fn workspace(&self) -> Option<&Workspace> {
        if let Home::Shared(lodger) = &self.home { Some(&lodger.workspace) } else { None }
    }

    fn in_home(&self, home: Home) -> Self {
        let (about, frame, warnings) = (Arc::clone(&self.about), self.frame.clone(), self.warnings.clone());
        Self { home, about, frame, warnings, ..*self }
    }

    /// What its cells become.
    pub fn automaton(&self) -> &Automaton {
        &self.home.system().automaton
    }

    /// The rule, unless no two-state rule on 3 x 3 cells describes its [automaton](Self::automaton).
    pub fn rule(&self) -> Option<Rule> {
        self.home.system().automaton.rule()
    }

    /// The species of a world. An ordinary pattern has none.
    pub fn species(&self) -> &[Species] {
        self.home.system().automaton.species()
    }

    /// The space that the cells live in.
    pub fn topology(&self) -> Topology {
        self.home.system().topology
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> &BigUint {
        self.home.generation()
    }

    /// Whether its cells are shown as the rule sees them, under a B0 rule too: see [`Self::literal_torus`].
    pub fn is_literal(&self) -> bool {
        self.home.system().shown == Shown::Literal
    }

    /// Whether no cell is alive.
    pub fn is_empty(&self) -> bool {
        self.home.read(Simulation::is_empty)
    }

    /// The number of live cells.
    pub fn population(&self) -> BigUint {
        self.populations().into_iter().sum()
    }

    /// The number of cells in state 1, state 2 and so on.
    pub fn populations(&self) -> Vec<BigUint> {
        self.home.read(Simulation::populations)
    }

    /// The least rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.home.read(Simulation::bounds)
    }

    /// The state of one cell.
    pub fn state(&self, x: impl Into<BigInt>, y: impl Into<BigInt>) -> u8 {
        self.home.read(|simulation| simulation.state_at(&[x.into(), y.into()]))
    }

    /// A hash of the live cells and their places. It may differ between versions and between machines.
    pub fn fingerprint(&self) -> u64 {
        self.home.read(Simulation::fingerprint)
    }

    /// The same, but a move does not change it, unless that takes cells round an edge.
    pub fn shape_fingerprint(&self) -> u64 {
        self.home.read(Simulation::shape_fingerprint)
    }

    /// A copy of the present state, to draw or to come back to. While it lives, it counts towards the memory limit.
    ///
    /// # Panics
    /// Where [`Self::try_snapshot`] fails.
    pub fn snapshot(&self) -> Snapshot {
        surely(self.try_snapshot())
    }

    /// The same.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn try_snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot { system: self.home.system().clone(), moment: self.home.work(Simulation::centred_moment)? })
    }

    /// What all runs of this pattern have done so far, and what it cost. This reads every node, and with
    /// [`Settings::record_reuse`] takes about as long as those runs did.
    pub fn stats(&self) -> Stats {
        self.home.read(Simulation::stats)
    }

    /// Writes each look-up of a RESULT so far, as CSV. `docs/measuring.md` explains the columns.
    ///
    /// # Errors
    /// If [`Settings::record_reuse`] is not set, or `out` fails.
    pub fn write_trace(&self, mut out: impl std::io::Write) -> Result<()> {
        self.home.read(|simulation| simulation.write_trace(&mut out))
    }

    /// The running totals of [`Self::stats`], which cost little.
    pub fn sample(&self) -> Sample {
        self.home.read(Simulation::sample)
    }

    /// The settings that it runs with.
    pub fn settings(&self) -> &Settings {
        self.home.settings()
    }
}
