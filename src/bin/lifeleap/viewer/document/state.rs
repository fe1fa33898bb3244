//! The [`Document`], and what all its commands share: sending scenes, saving checkpoints and making edits.

use super::floating::Floating;
use super::history::{Checkpoint, History};
use crate::viewer::ages::Ages;
use crate::viewer::messages::{Reply, Scene};
use crate::viewer::services::Services;
use anyhow::Result;
use lifeleap::{BigUint, Error, Pattern, Rect, Snapshot, Topology};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

/// The least time that a long advance works between two scenes. Less would animate more smoothly, but advance slower.
const MIN_TIME_SLICE: Duration = Duration::from_millis(50);
/// A time slice is at least this many times as long as the last scene took to make, so that scenes of a huge pattern
/// do not take most of the time.
const WORK_TO_SCENE_RATIO: u32 = 4;

/// The pattern that is being edited, with all that goes with it.
pub struct Document {
    pub(super) pattern: Pattern,
    pub(super) services: Services,
    pub(super) replies: Sender<Reply>,
    /// What a reset goes back to: the pattern at its first generation, with the edits that were made there.
    pub(super) start: Snapshot,
    pub(super) history: History,
    pub(super) has_unsaved_edits: bool,
    /// The state that the current stroke of the pen paints.
    pub(super) stroke_state: u8,
    /// The cells' ages, while they are being tracked.
    pub(super) ages: Option<Ages>,
    pub(super) selection: Option<Rect>,
    /// The cells that were last copied or cut.
    pub(super) copied: Option<Pattern>,
    pub(super) floating: Option<Floating>,
    /// The generation that the pattern is being advanced to, while an advance is under way.
    pub(super) target: Option<BigUint>,
    /// The speed of the run, while the pattern is running.
    pub(super) playback: Option<Playback>,
    /// How long an advance works before the next scene is sent.
    pub(super) time_slice: Duration,
}

/// A run, which advances the pattern again and again until it is stopped.
pub(super) struct Playback {
    /// The generations in each advance.
    pub steps: BigUint,
    /// The least time from the start of one advance to the start of the next.
    pub interval: Duration,
    /// When the next advance may start.
    pub due: Instant,
}

impl Document {
    /// Makes a document of `pattern`, which will send its replies to `replies`.
    pub fn new(pattern: Pattern, services: Services, replies: Sender<Reply>) -> Result<Self> {
        let start = pattern.snapshot()?;
        Ok(Self::with_start(pattern, start, services, replies))
    }

    /// Makes a document of `pattern`, of which `start` is a snapshot. Any warnings from reading the pattern are sent
    /// to the UI thread.
    pub(super) fn with_start(pattern: Pattern, start: Snapshot, services: Services, replies: Sender<Reply>) -> Self {
        pattern.metadata().warnings().iter().for_each(|warning| drop(replies.send(Reply::Message(warning.clone()))));
        Self {
            start,
            history: History::new(pattern.settings().max_memory),
            pattern,
            services,
            replies,
            has_unsaved_edits: false,
            stroke_state: 1,
            ages: None,
            selection: None,
            copied: None,
            floating: None,
            target: None,
            playback: None,
            time_slice: MIN_TIME_SLICE,
        }
    }

    /// Returns a snapshot of the pattern. If there is no memory for one, old checkpoints are forgotten to make room.
    fn snapshot(&mut self) -> Result<Snapshot> {
        loop {
            match self.pattern.snapshot() {
                Err(Error::OutOfMemory { .. }) if self.history.forget_one() => {}
                outcome => return Ok(outcome?),
            }
        }
    }

    /// Returns a copy of all that the screen shows of the pattern.
    pub fn scene(&mut self) -> Result<Scene> {
        let (snapshot, pattern) = (self.snapshot()?, &self.pattern);
        Ok(Scene {
            snapshot,
            populations: pattern.populations(),
            bounds: pattern.bounds(),
            automaton: pattern.automaton().clone(),
            topology: pattern.topology(),
            sample: pattern.sample(),
            ages: self.ages.clone(),
            selection: self.selection.clone(),
            floating: self.floating.as_ref().map(|floating| floating.image.clone()),
            is_working: self.target.is_some(),
        })
    }

    /// Sends `reply` to the UI thread.
    pub(super) fn reply(&self, reply: Reply) {
        // Sending fails only if the UI thread has finished, and then the process is about to end.
        let _ = self.replies.send(reply);
    }

    /// Sends a scene to the UI thread. If none can be made, this stops any advance and says why.
    pub fn publish(&mut self) {
        let started = Instant::now();
        match self.scene() {
            Ok(scene) => self.reply(Reply::Scene(Box::new(scene))),
            Err(error) => {
                (self.playback, self.target) = (None, None);
                self.reply(Reply::Failed(format!("generation {} cannot be shown: {error}", self.pattern.generation())));
            }
        }
        self.time_slice = MIN_TIME_SLICE.max(started.elapsed() * WORK_TO_SCENE_RATIO);
    }

    /// Sends a scene, and says that it is of a new pattern or a new grid.
    pub(super) fn publish_as_replaced(&mut self) {
        self.publish();
        self.reply(Reply::Replaced);
    }

    /// If the topology is no longer `old`, drops the selection and has the camera aimed afresh.
    pub(super) fn publish_if_grid_changed(&mut self, old: Topology) {
        if self.pattern.topology() != old {
            self.selection = None;
            self.publish_as_replaced();
        }
    }

    /// Returns a checkpoint of the document as it is.
    pub(super) fn checkpoint(&mut self) -> Result<Checkpoint> {
        Ok(Checkpoint { snapshot: self.snapshot()?, selection: self.selection.clone() })
    }

    /// Applies `edit` to the pattern, so that one undo takes it back. If it fails, the pattern is put back as it was.
    pub(super) fn edit(&mut self, edit: impl FnOnce(&mut Pattern) -> Result<()>) -> Result<()> {
        let before = self.checkpoint()?;
        if let Err(error) = edit(&mut self.pattern) {
            self.pattern.restore(&before.snapshot)?;
            return Err(error);
        }
        self.history.remember(before);
        self.record_edit();
        Ok(())
    }

    /// Records that cells have been edited: there is something to save, and the cells that changed have age 0.
    pub(super) fn record_edit(&mut self) {
        self.has_unsaved_edits = true;
        self.ages = self.ages.take().and_then(|ages| ages.after(&self.pattern, 0));
    }

    /// Puts the pattern back to `snapshot`. Any advance is abandoned, and all ages start again from 0.
    pub(super) fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.pattern.restore(snapshot)?;
        self.target = None;
        self.ages = self.ages.take().and_then(|_| Ages::new(&self.pattern).ok());
        Ok(())
    }
}
