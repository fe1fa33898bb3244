//! The thread that owns the pattern.

mod floating;
mod grids;
mod history;
mod objects;
mod posts;
mod selection;

use super::Services;
use super::ages::Ages;
use super::messages::{Command, Reply, Scene};
use anyhow::{Context, Result};
use floating::Floating;
use history::{History, State};
use lifeleap::{BigUint, Error, Pattern, Rect, Snapshot, Topology};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

/// The least work between two scenes of a long step. A scene that is slow to make is made less often.
const SLICE: Duration = Duration::from_millis(50);
const SLICES_PER_SCENE_COST: u32 = 4;

pub struct Session {
    pattern: Pattern,
    services: Services,
    replies: Sender<Reply>,
    /// What a reset goes back to: the pattern as it last was at its first generation.
    start: Snapshot,
    history: History,
    has_unsaved_edits: bool,
    ink: u8,
    ages: Option<Ages>,
    selection: Option<Rect>,
    copied: Option<Pattern>,
    floating: Option<Floating>,
    /// The generation being made for.
    target: Option<BigUint>,
    /// While running: the steps of each tick, the time between ticks, and when the next is due.
    run: Option<(BigUint, Duration, Instant)>,
    slice: Duration,
}

fn until(deadline: Instant) -> ControlFlow<()> {
    if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

impl Session {
    pub fn new(pattern: Pattern, services: Services, replies: Sender<Reply>) -> Result<Self> {
        let start = pattern.snapshot()?;
        Ok(Self::starting(pattern, start, services, replies))
    }

    fn starting(pattern: Pattern, start: Snapshot, services: Services, replies: Sender<Reply>) -> Self {
        pattern.metadata().warnings().iter().for_each(|warning| drop(replies.send(Reply::Message(warning.clone()))));
        Self {
            start,
            history: History::new(pattern.settings().max_memory),
            pattern,
            services,
            replies,
            has_unsaved_edits: false,
            ink: 1,
            ages: None,
            selection: None,
            copied: None,
            floating: None,
            target: None,
            run: None,
            slice: SLICE,
        }
    }

    /// Old undos and redos give way to it.
    fn snapshot(&mut self) -> Result<Snapshot> {
        loop {
            match self.pattern.snapshot() {
                Err(Error::OutOfMemory { .. }) if self.history.forget_one() => {}
                outcome => return Ok(outcome?),
            }
        }
    }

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
            floating: self.floating.as_ref().map(|floating| floating.outline.clone()),
            is_working: self.target.is_some(),
        })
    }

    fn reply(&self, reply: Reply) {
        // The screen has gone only when the process is about to end.
        let _ = self.replies.send(reply);
    }

    pub fn publish(&mut self) {
        let started = Instant::now();
        match self.scene() {
            Ok(scene) => self.reply(Reply::Scene(Box::new(scene))),
            Err(error) => {
                (self.run, self.target) = (None, None);
                self.reply(Reply::Failed(format!("generation {} cannot be shown: {error}", self.pattern.generation())));
            }
        }
        self.slice = SLICE.max(started.elapsed() * SLICES_PER_SCENE_COST);
    }

    fn publish_anew(&mut self) {
        self.publish();
        self.reply(Reply::Replaced);
    }

    pub fn serve(mut self, commands: &Receiver<Command>) {
        loop {
            let wait = match &self.run {
                Some(_) if self.target.is_some() => Duration::ZERO,
                Some((.., due)) => due.saturating_duration_since(Instant::now()),
                None => Duration::MAX,
            };
            match commands.recv_timeout(wait) {
                Ok(first) => std::iter::once(first).chain(commands.try_iter()).for_each(|command| self.obey(command)),
                Err(RecvTimeoutError::Timeout) => self.tick(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
            self.publish();
        }
    }

    /// Carries out a command in full.
    pub fn obey(&mut self, command: Command) {
        if let Err(error) = self.try_to(command) {
            self.reply(Reply::Message(format!("{error:#}")));
        }
    }

    fn try_to(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Run { steps, interval } => {
                if self.run.is_none() {
                    self.prepare_to_advance()?;
                }
                self.run = Some((steps, interval, Instant::now()));
            }
            Command::Stop => {
                (self.run, self.target) = (None, None);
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
                self.remember()?;
                self.restore(&self.start.clone())?;
            }
            Command::Undo => {
                let now = self.state()?;
                let earlier = self.history.undo(now).context("there is nothing to undo")?;
                self.return_to(earlier)?;
            }
            Command::Redo => {
                let now = self.state()?;
                let later = self.history.redo(now).context("there is nothing to redo")?;
                self.return_to(later)?;
            }
            Command::Edit(edit) => self.edit(edit)?,
            Command::SetRule(text) => self.set_rule(&text)?,
            Command::Stroke { cell: [x, y], state, toggles } => {
                let ink = if toggles && self.pattern.state(x.clone(), y.clone()) == state { 0 } else { state };
                self.ink = ink;
                self.edit(|pattern| Ok(pattern.fill(&Rect::new(x, y, 1u32, 1u32), ink)?))?;
            }
            Command::Drag(cells) => {
                cells.into_iter().try_for_each(|[x, y]| self.pattern.fill(&Rect::new(x, y, 1u32, 1u32), self.ink))?;
                self.note_edit();
            }
            Command::Select(area) => self.selection = area.and_then(|area| self.pattern.topology().clip(&area)),
            Command::OnSelection(action) => self.on_selection(action)?,
            Command::OnFloating(action) => self.on_floating(action)?,
            Command::Identify(cell) => self.identify(&cell)?,
            Command::Open { path, may_lose_edits: false } if self.has_unsaved_edits => {
                self.reply(Reply::NotOpened(path))
            }
            Command::Open { path, .. } => self.open(path)?,
            Command::TrackAges(wanted) => self.ages = wanted.then(|| Ages::new(&self.pattern)).transpose()?,
            Command::Save(path) => {
                (self.services.save)(&self.pattern, &path)?;
                // A picture or an apgcode does not keep the edits.
                self.has_unsaved_edits &=
                    lifeleap::Format::of_path(&path).is_none_or(|format| format == lifeleap::Format::Apgcode);
                self.reply(Reply::Saved(path));
            }
            Command::Close => self.reply(Reply::Closable { has_unsaved_edits: self.has_unsaved_edits }),
        }
        Ok(())
    }

    fn open(&mut self, path: PathBuf) -> Result<()> {
        self.reply(Reply::Working);
        let pattern = (self.services.open)(&path, self.pattern.settings(), &self.services.options)?;
        let start = pattern.snapshot()?;
        self.reply(Reply::Opened(path));
        *self = Self {
            copied: self.copied.take(),
            ..Self::starting(pattern, start, self.services.clone(), self.replies.clone())
        };
        self.publish_anew();
        Ok(())
    }

    fn state(&mut self) -> Result<State> {
        Ok(State { snapshot: self.snapshot()?, selection: self.selection.clone() })
    }

    fn remember(&mut self) -> Result<()> {
        self.state().map(|state| self.history.remember(state))
    }

    /// A selection that was turned or has grown goes back with its cells.
    fn return_to(&mut self, State { snapshot, selection }: State) -> Result<()> {
        let grid = self.pattern.topology();
        self.restore(&snapshot)?;
        self.selection = self.selection.take().map(|own| selection.unwrap_or(own));
        self.note_change_of_grid(grid);
        Ok(())
    }

    fn note_change_of_grid(&mut self, old: Topology) {
        if self.pattern.topology() != old {
            self.selection = None;
            self.publish_anew();
        }
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Pattern) -> Result<()>) -> Result<()> {
        let before = self.state()?;
        if let Err(error) = edit(&mut self.pattern) {
            self.pattern.restore(&before.snapshot)?;
            return Err(error);
        }
        self.history.remember(before);
        self.note_edit();
        Ok(())
    }

    fn note_edit(&mut self) {
        self.has_unsaved_edits = true;
        self.ages = self.ages.take().and_then(|ages| ages.after(&self.pattern, 0));
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.pattern.restore(snapshot)?;
        self.target = None;
        self.ages = self.ages.take().and_then(|_| Ages::new(&self.pattern).ok());
        Ok(())
    }

    fn prepare_to_advance(&mut self) -> Result<()> {
        let state = self.state()?;
        if self.pattern.generation() == self.start.generation() {
            self.start = state.snapshot.clone();
        }
        self.history.remember(state);
        Ok(())
    }

    fn go_to(&mut self, generation: BigUint) -> Result<()> {
        anyhow::ensure!(
            generation >= *self.start.generation(),
            "the pattern starts at generation {}",
            self.start.generation()
        );
        self.prepare_to_advance()?;
        if generation < *self.pattern.generation() {
            self.restore(&self.history.ancestor(&generation).unwrap_or(&self.start).clone())?;
        }
        self.target = Some(generation);
        while self.work() {
            self.publish();
        }
        Ok(())
    }

    /// One slice of a run.
    pub fn tick(&mut self) {
        if let (None, Some((steps, interval, due))) = (&self.target, &mut self.run) {
            (self.target, *due) = (Some(self.pattern.generation() + &*steps), Instant::now() + *interval);
        }
        self.work();
    }

    /// Advances towards the target for one slice. True if there is more to do.
    fn work(&mut self) -> bool {
        let Some(target) = self.target.take() else { return false };
        self.reply(Reply::Working);
        let (pause, mut outcome) = (Instant::now() + self.slice, Ok(()));
        while outcome.is_ok() && *self.pattern.generation() < target && until(pause).is_continue() {
            // An age is known only if every generation is seen.
            let steps = if self.ages.is_some() { 1u32.into() } else { &target - self.pattern.generation() };
            outcome = self.pattern.advance_with(steps, |_| until(pause));
            self.ages = self.ages.take().and_then(|ages| ages.after(&self.pattern, 1));
        }
        match outcome {
            Ok(()) => self.target = Some(target).filter(|target| self.pattern.generation() < target),
            Err(Error::Interrupted) => self.run = None,
            Err(Error::OutOfMemory { .. }) if self.history.forget_one() => self.target = Some(target),
            Err(error) => {
                self.run = None;
                self.reply(Reply::Failed(error.to_string()));
            }
        }
        self.target.is_some()
    }
}
