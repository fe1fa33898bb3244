//! Advancing a [`Driver`], one leg at a time.

use super::cycle::CycleFinder;
use super::driver::{Driver, SavedRoot};
use super::pace::{FIRST_JUMP, Pace};
use super::planner::Plan;
use super::survey::Survey;
use super::window::Window;
use crate::dense::{SHORTEST_WOVEN_RUN, islands};
use crate::error::{Error, Result};
use crate::hashlife::Universe;
use crate::kernel::Kernel;
use crate::model::schedule::next_jump;
use crate::model::topology::Topology;
use crate::quadtree::Store;
use crate::settings::Engine;
use crate::stats::Method;
use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive, Zero};
use std::time::{Duration, Instant};

/// The longest that the dense engine runs without reporting back, in seconds.
const LONGEST_STRETCH: f64 = 0.1;
/// Cell-steps after which threads are worth starting.
const WORK_FOR_THREADS: u64 = 100_000_000;
/// No other engine could take 2 to this power steps, so such a jump is not timed against one.
const UNRIVALLED_JUMP: u32 = 48;
/// With more live cells than this, looking for a shift after each jump would slow the jumps.
const SPARSE_POPULATION: u32 = 1 << 14;

impl Driver {
    /// Advances by `steps` and settles, even after an error. Between legs `carry_on` hears the generation.
    pub fn advance(&mut self, mut steps: BigUint, mut carry_on: impl FnMut(&BigUint) -> bool) -> Result<()> {
        let mut outcome = Ok(());
        while outcome.is_ok() && !steps.is_zero() {
            outcome = self.leg(&mut steps);
            if !carry_on(&self.generation) {
                break;
            }
        }
        outcome.and(self.settle())
    }

    /// Advances by at most `steps`, which is not zero, and subtracts what was done. A leg may do nothing but change
    /// engine. After an error the cells are those of `generation`.
    pub fn leg(&mut self, steps: &mut BigUint) -> Result<()> {
        self.settings.interrupt.check()?;
        let since = self.journal.seconds();
        let (method, done) = match self.skip_repeats(steps)? {
            Some(skipped) => (Method::Cycle, skipped),
            None if self.in_hashlife && !self.laws.is_mixed => (Method::Hashlife, self.hashlife_leg(steps)?),
            None => self.dense_leg(steps)?,
        };
        self.journal.note_leg(method, since, &self.generation, &done);
        self.generation += &done;
        *steps -= done;
        self.journal.sample_if_due(method, &self.generation, self.universe.as_ref().map(Universe::store));
        Ok(())
    }

    /// Passes over as many known repeats as fit in `steps`, and returns their length.
    fn skip_repeats(&mut self, steps: &BigUint) -> Result<Option<BigUint>> {
        let skipped = match (&self.repeats.period, &self.repeats.drift) {
            (Some(period), _) if steps >= period => steps - steps % period,
            (_, Some((period, shift))) if steps >= period && self.in_hashlife => {
                let (laps, topology) = (steps / period, self.laws.topology);
                let (skipped, shift) =
                    (&laps * period, shift.each_ref().map(|shift| shift * BigInt::from(laps.clone())));
                self.tree()?.edit(|store, layers| Ok(vec![store.moved(layers[0], &shift, topology)?]))?;
                (self.window, self.repeats.finder) = (None, CycleFinder::default());
                skipped
            }
            _ => return Ok(None),
        };
        if self.tree_is_current() {
            self.tree_generation = Some(&self.generation + &skipped);
        }
        Ok(Some(skipped))
    }

    fn hashlife_leg(&mut self, steps: &BigUint) -> Result<BigUint> {
        let (is_auto, strobes) = (self.settings.engine == Engine::Auto, self.laws.rule.strobes());
        // Long jumps start on even generations, so that a strobing rule needs one memo and not two.
        let odd = strobes && self.generation.bit(0);
        let gap = if strobes { steps >> 1u32 << 1u32 } else { steps.clone() };
        let k =
            if odd { 0 } else { next_jump(&gap, self.pace.limit().min(self.settings.max_jump.unwrap_or(u32::MAX))) };

        let started = Instant::now();
        let rival = match &self.window {
            _ if !is_auto || k >= UNRIVALLED_JUMP => None,
            Some(window) => Some(window.placement.cells() as f64),
            None => self.placement().ok().map(|placement| placement.cells() as f64),
        };
        let allowance = rival.map(|cells| self.planner.jump_allowance(cells, f64::from(k).exp2()));
        let deadline = allowance.and_then(|seconds| started.checked_add(Duration::try_from_secs_f64(seconds).ok()?));
        let outcome = self.jump(k, odd, deadline);
        let Some(cells) = rival else { return outcome.map(|()| BigUint::one() << k) };

        if outcome.is_err() {
            self.settings.interrupt.check()?;
        }
        if outcome.is_err() || !self.planner.note_jump(cells, f64::from(k).exp2(), started.elapsed().as_secs_f64()) {
            self.planner.note_defeat(cells);
            self.in_hashlife = false;
        }
        Ok(outcome.map_or(BigUint::ZERO, |()| BigUint::one() << k))
    }

    /// Moves the tree 2^k generations on. At the deadline it fails as if interrupted.
    fn jump(&mut self, k: u32, odd: bool, deadline: Option<Instant>) -> Result<()> {
        self.tree()?;
        self.window = None;
        let (universe, topology) = (self.universe.as_mut().expect("just made"), self.laws.topology);
        universe.set_aside(0);
        let effort = |universe: &Universe| (universe.store().counters.misses, universe.store().counters.collections);
        let before = effort(universe);
        universe.jump(k, odd, topology, &mut |store: &Store| {
            self.journal.sample_if_due(Method::Hashlife, &self.generation, Some(store));
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(Error::Interrupted);
            }
            self.settings.interrupt.check()
        })?;
        self.journal.note_jump(k);
        self.pace.note(k, effort(universe).0 - before.0, effort(universe).1 - before.1, topology);
        let generation = self.tree_generation.insert(&self.generation + (BigUint::one() << k));
        let background = self.laws.rule.background(generation.bit(0));
        // On the plane a cycle is all memo hits anyway, and a saved tree would only take up room.
        if topology != Topology::Plane && self.repeats.period.is_none() {
            self.look_for_repeat(k, background);
        }
        Ok(())
    }

    /// Compares the root, after a jump of 2^k, with an earlier one.
    fn look_for_repeat(&mut self, k: u32, background: bool) {
        let (universe, repeats) = (self.universe.as_mut().expect("it has jumped"), &mut self.repeats);
        let may_drift = matches!(self.laws.topology, Topology::Torus(_)) && repeats.drift.is_none();
        let mut shift = None;
        let is_back = |saved: &SavedRoot| {
            let is_comparable = k < u128::BITS && saved.background == background;
            if is_comparable && may_drift && saved.is_sparse && !universe.matches_saved() {
                // Without the memory to look, the run just goes on.
                shift = universe.shift_since_saved(self.laws.topology).ok().flatten();
            }
            is_comparable && (shift.is_some() || universe.matches_saved())
        };
        match (repeats.finder.check(1u128.checked_shl(k).unwrap_or(u128::MAX), is_back), shift) {
            (Some(steps), Some(shift)) => repeats.drift = Some((steps.into(), shift)),
            (steps, _) => repeats.period = steps.map(BigUint::from),
        }
        repeats.finder.save_if_due(|_| {
            universe.save();
            let is_sparse = may_drift && universe.store().population(universe.root()) <= SPARSE_POPULATION.into();
            SavedRoot { background, is_sparse }
        });
    }

    fn dense_leg(&mut self, steps: &BigUint) -> Result<(Method, BigUint)> {
        if self.window.as_ref().is_some_and(Window::is_spent) {
            self.tree()?;
            self.window = None;
        }
        let is_auto = self.settings.engine == Engine::Auto && !self.laws.is_mixed;
        if is_auto && self.window.is_none() && self.placement().is_err() {
            self.enter_hashlife();
            return Ok((Method::Hashlife, BigUint::ZERO));
        }
        self.window()?;
        self.repeats.finder = CycleFinder::default();
        if is_auto && self.planner.wants_survey(steps.to_f64().unwrap_or(f64::MAX)) {
            return Ok(self.review(steps));
        }
        Ok(self.stretch(steps.to_u64().unwrap_or(u64::MAX)))
    }

    /// Takes at most `most` dense steps, for a short while.
    fn stretch(&mut self, mut most: u64) -> (Method, BigUint) {
        let window = self.window.as_mut().expect("the dense engine is running");
        let cells = window.placement.cells();
        if let Some(dense) = window.board.two_state() {
            dense.use_tiles(self.planner.wants_tiles());
        }
        let tiles_cost = |window: &mut Window| window.board.two_state()?.tiles_cost();
        let stretch = if most < SHORTEST_WOVEN_RUN {
            window.run(most, None)
        } else {
            let work_before_threads = WORK_FOR_THREADS.saturating_sub(self.dense_work) / cells;
            let threads = if work_before_threads >= most || work_before_threads > SHORTEST_WOVEN_RUN {
                most = most.min(work_before_threads.next_multiple_of(SHORTEST_WOVEN_RUN));
                1
            } else {
                window.board.threads()
            };
            let (started, seconds) = (Instant::now(), self.planner.stretch_seconds(cells as f64).min(LONGEST_STRETCH));
            let stretch =
                self.workers.enter(threads, || window.run(most, Some(started + Duration::from_secs_f64(seconds))));
            self.planner.note_dense(
                cells as f64,
                stretch.steps as f64,
                started.elapsed().as_secs_f64(),
                tiles_cost(window),
            );
            self.dense_work = self.dense_work.saturating_add(cells.saturating_mul(stretch.steps));
            stretch
        };
        if let (None, Some(period)) = (&self.repeats.period, stretch.period) {
            // Skipping must not flip the background, or a tree of the same cells would no longer be the same.
            let laps = if self.laws.rule.strobes() && period % 2 == 1 { 2u32 } else { 1 };
            self.repeats.period = Some(BigUint::from(period) * laps);
        }
        (if tiles_cost(window).is_some() { Method::Tiles } else { Method::Dense }, stretch.steps.into())
    }

    /// Surveys the bitmap, and acts on what the planner makes of it.
    fn review(&mut self, steps: &BigUint) -> (Method, BigUint) {
        let kernel = Kernel::new(&self.laws.rule, self.settings.isa);
        let window = self.window.as_mut().expect("the dense engine is running");
        let (cells, grid) = (window.placement.cells(), &window.board.layers()[0]);
        let survey = Survey::of(grid, kernel.clone());
        let islands_fit = self.settings.allows(islands::BITMAPS * cells / 8);
        let islands_possible = matches!(self.laws.topology, Topology::Torus(_)) && islands_fit;
        match self.planner.review(survey, cells as f64, steps.to_f64().unwrap_or(f64::MAX), islands_possible) {
            Plan::Stay => self.stretch(0),
            Plan::Islands { seconds, worthwhile } => {
                let started = Instant::now();
                let keep_going = |done: f64| {
                    started.elapsed().as_secs_f64() < seconds.max(done * worthwhile)
                        && self.settings.interrupt.check().is_ok()
                };
                let landed = islands::leap(grid, kernel, steps, &keep_going).map(|grid| window.land(grid));
                (Method::Islands, landed.map_or(BigUint::ZERO, |()| steps.clone()))
            }
            Plan::Hashlife { is_cheap } => {
                let odd_steps = (steps % (1u32 << FIRST_JUMP)).to_u64().unwrap_or(0);
                let taken = self.stretch(if is_cheap { 0 } else { odd_steps });
                self.enter_hashlife();
                taken
            }
        }
    }

    fn enter_hashlife(&mut self) {
        (self.in_hashlife, self.pace) = (true, Pace::new());
    }
}
