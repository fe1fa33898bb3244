//! Moving the pattern through time: going to a generation, and running.
//!
//! Both set the document's `target`, and work towards it one time slice after another. Going to a generation finishes
//! before the next command is looked at. A run lets commands in between its slices.

use super::state::{Document, Playback};
use crate::viewer::messages::Reply;
use anyhow::Result;
use lifeleap::{BigUint, Error};
use std::ops::ControlFlow;
use std::time::Instant;

impl Document {
    /// Saves a checkpoint. If the pattern is at its first generation, this also becomes what a reset goes back to.
    pub(super) fn prepare_to_advance(&mut self) -> Result<()> {
        let checkpoint = self.checkpoint()?;
        if self.pattern.generation() == self.start.generation() {
            self.start = checkpoint.snapshot.clone();
        }
        self.history.remember(checkpoint);
        Ok(())
    }

    /// Takes the pattern to `generation`, and sends scenes on the way. An earlier generation is reached by running
    /// forward from a checkpoint, or from the start.
    pub(super) fn go_to(&mut self, generation: BigUint) -> Result<()> {
        anyhow::ensure!(
            generation >= *self.start.generation(),
            "the pattern starts at generation {}",
            self.start.generation()
        );
        self.prepare_to_advance()?;
        if generation < *self.pattern.generation() {
            self.restore(&self.history.latest_at_or_before(&generation).unwrap_or(&self.start).clone())?;
        }
        self.target = Some(generation);
        while self.advance_one_slice() {
            self.publish();
        }
        Ok(())
    }

    /// Does one time slice of a run. If the last advance has finished, it starts the next.
    pub fn tick(&mut self) {
        if let (None, Some(Playback { steps, interval, due })) = (&self.target, &mut self.playback) {
            (self.target, *due) = (Some(self.pattern.generation() + &*steps), Instant::now() + *interval);
        }
        self.advance_one_slice();
    }

    /// Advances towards the target for one time slice, and returns whether there is more to do. An interrupt or a
    /// failure ends the advance and any run. If memory runs out, old checkpoints are first forgotten to make room.
    fn advance_one_slice(&mut self) -> bool {
        let Some(target) = self.target.take() else { return false };
        self.reply(Reply::Working);
        let (deadline, mut outcome) = (Instant::now() + self.time_slice, Ok(()));
        while outcome.is_ok() && *self.pattern.generation() < target && until(deadline).is_continue() {
            // Ages can be known only by looking at every generation.
            let steps = if self.ages.is_some() { 1u32.into() } else { &target - self.pattern.generation() };
            outcome = self.pattern.advance_with(steps, |_| until(deadline));
            self.ages = self.ages.take().and_then(|ages| ages.after(&self.pattern, 1));
        }
        match outcome {
            Ok(()) => self.target = Some(target).filter(|target| self.pattern.generation() < target),
            Err(Error::Interrupted) => self.playback = None,
            Err(Error::OutOfMemory { .. }) if self.history.forget_one() => self.target = Some(target),
            Err(error) => {
                self.playback = None;
                self.reply(Reply::Failed(error.to_string()));
            }
        }
        self.target.is_some()
    }
}

/// Says to continue before `deadline`, and to break off after it.
fn until(deadline: Instant) -> ControlFlow<()> {
    if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
