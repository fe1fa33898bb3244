//! The document thread's loop, which hands each command to the code that carries it out.

use super::history::Checkpoint;
use super::state::{Document, Playback};
use crate::viewer::ages::Ages;
use crate::viewer::messages::{Command, Reply};
use anyhow::{Context, Result};
use lifeleap::{Format, Rect};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

impl Document {
    /// Carries out `commands` until their sender is dropped, and keeps any run going between them. It sends one scene
    /// after each batch of commands, and after each time slice of a run.
    pub fn serve(mut self, commands: &Receiver<Command>) {
        loop {
            let wait = match &self.playback {
                Some(_) if self.target.is_some() => Duration::ZERO,
                Some(playback) => playback.due.saturating_duration_since(Instant::now()),
                None => Duration::MAX,
            };
            match commands.recv_timeout(wait) {
                Ok(first) => {
                    std::iter::once(first).chain(commands.try_iter()).for_each(|command| self.execute(command))
                }
                Err(RecvTimeoutError::Timeout) => self.tick(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
            self.publish();
        }
    }

    /// Carries out `command` to its end. A failure becomes a message for the user.
    pub fn execute(&mut self, command: Command) {
        if let Err(error) = self.try_execute(command) {
            self.reply(Reply::Message(format!("{error:#}")));
        }
    }

    fn try_execute(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Run { steps, interval } => {
                if self.playback.is_none() {
                    self.prepare_to_advance()?;
                }
                self.playback = Some(Playback { steps, interval, due: Instant::now() });
            }
            Command::Stop => {
                (self.playback, self.target) = (None, None);
                self.pattern.settings().interrupt.reset();
            }
            Command::Step(steps) => self.go_to(self.pattern.generation() + steps)?,
            Command::StepBack(steps) => {
                let (now, first) = (self.pattern.generation(), self.start.generation());
                anyhow::ensure!(now > first, "the pattern starts at generation {first}");
                self.go_to(now - steps.min(now - first))?;
            }
            Command::GoTo(generation) => self.go_to(generation)?,
            Command::Reset => {
                anyhow::ensure!(self.pattern.generation() != self.start.generation(), "this is the start already");
                let now = self.checkpoint()?;
                self.history.remember(now);
                self.restore(&self.start.clone())?;
            }
            Command::Undo => {
                let now = self.checkpoint()?;
                let earlier = self.history.undo(now).context("there is nothing to undo")?;
                self.return_to(earlier)?;
            }
            Command::Redo => {
                let now = self.checkpoint()?;
                let later = self.history.redo(now).context("there is nothing to redo")?;
                self.return_to(later)?;
            }
            Command::Edit(edit) => self.edit(edit)?,
            Command::SetRule(text) => self.set_rule(&text)?,
            Command::StartStroke { cell: [x, y], state, toggles } => {
                let stroke_state = if toggles && self.pattern.state(x.clone(), y.clone()) == state { 0 } else { state };
                self.stroke_state = stroke_state;
                self.edit(|pattern| Ok(pattern.fill(&Rect::new(x, y, 1u32, 1u32), stroke_state)?))?;
            }
            Command::ContinueStroke(cells) => {
                cells
                    .into_iter()
                    .try_for_each(|[x, y]| self.pattern.fill(&Rect::new(x, y, 1u32, 1u32), self.stroke_state))?;
                self.record_edit();
            }
            Command::Select(area) => self.selection = area.and_then(|area| self.pattern.topology().clip(&area)),
            Command::Selection(action) => self.on_selection(action)?,
            Command::Floating(action) => self.on_floating(action)?,
            Command::Identify(cell) => self.identify(&cell)?,
            Command::Open { path, may_lose_edits: false } if self.has_unsaved_edits => {
                self.reply(Reply::OpenWouldLoseEdits(path))
            }
            Command::Open { path, .. } => self.open(path)?,
            Command::TrackAges(wanted) => self.ages = wanted.then(|| Ages::new(&self.pattern)).transpose()?,
            Command::Save(path) => self.save(path)?,
            Command::PrepareToQuit => self.reply(Reply::ReadyToQuit { has_unsaved_edits: self.has_unsaved_edits }),
        }
        Ok(())
    }

    /// Replaces this document with one for the pattern at `path`. Only the copied cells are carried over.
    fn open(&mut self, path: PathBuf) -> Result<()> {
        self.reply(Reply::Working);
        let pattern = (self.services.open)(&path, self.pattern.settings(), &self.services.options)?;
        let start = pattern.snapshot()?;
        self.reply(Reply::Opened(path));
        *self = Self {
            copied: self.copied.take(),
            ..Self::with_start(pattern, start, self.services.clone(), self.replies.clone())
        };
        self.publish_as_replaced();
        Ok(())
    }

    fn save(&mut self, path: PathBuf) -> Result<()> {
        (self.services.save)(&self.pattern, &path)?;
        // A picture or an apgcode does not hold the whole pattern, so the edits still count as unsaved.
        self.has_unsaved_edits &= Format::of_path(&path).is_none_or(|format| format == Format::Apgcode);
        self.reply(Reply::Saved(path));
        Ok(())
    }

    /// Returns to a checkpoint, for an undo or a redo. If cells are selected, the checkpoint's selection replaces that
    /// one, so a box that was turned or has grown goes back with its cells.
    fn return_to(&mut self, Checkpoint { snapshot, selection }: Checkpoint) -> Result<()> {
        let grid = self.pattern.topology();
        self.restore(&snapshot)?;
        self.selection = self.selection.take().map(|own| selection.unwrap_or(own));
        self.publish_if_grid_changed(grid);
        Ok(())
    }
}
