//! Holds the cells in a tree, a bitmap or both, and runs one leg at a time.

use super::cycle::CycleFinder;
use super::pace::{FIRST_JUMP, Pace};
use super::planner::{Plan, Planner};
use super::survey::Survey;
use super::window::{Placement, Window};
use crate::dense::{self, Dense, SHORTEST_WOVEN_RUN, islands};
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::hashlife::Universe;
use crate::kernel::Kernel;
use crate::rule::Rule;
use crate::schedule::next_jump;
use crate::settings::{Engine, Settings};
use crate::topology::{Size, Topology};
use crate::workers::Workers;
use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};
use std::time::{Duration, Instant};

/// The longest that the dense engine runs without reporting back, in seconds.
const LONGEST_STRETCH: f64 = 0.1;
/// Cell-steps after which threads are worth starting.
const WORK_FOR_THREADS: u64 = 100_000_000;

pub(crate) struct Driver {
    pub rule: Rule,
    pub topology: Topology,
    pub generation: BigUint,
    pub settings: Settings,
    /// Made when first needed. It holds the current cells unless `window` has moved on.
    universe: Option<Universe>,
    /// The generation that `universe` holds.
    tree_generation: Option<BigUint>,
    /// If present, it holds the current cells.
    window: Option<Window>,
    in_hashlife: bool,
    /// Once known, a number of steps after which the cells are as they are now.
    period: Option<BigUint>,
    tree_cycle: CycleFinder<bool>,
    planner: Planner,
    pace: Pace,
    workers: Workers,
    dense_work: u64,
}

impl Driver {
    fn new(rule: Rule, topology: Topology, generation: BigUint, settings: &Settings) -> Self {
        Self {
            rule,
            topology,
            generation,
            settings: settings.clone(),
            universe: None,
            tree_generation: None,
            window: None,
            in_hashlife: settings.engine == Engine::Hashlife,
            period: None,
            tree_cycle: CycleFinder::default(),
            planner: Planner::new(settings.isa),
            pace: Pace::new(),
            workers: Workers::new(settings.threads),
            dense_work: 0,
        }
    }

    /// A torus of literal cells, at generation 0.
    pub fn of_torus(grid: Grid, rule: Rule, settings: &Settings) -> Result<Self> {
        let size = Size::new(grid.width() as u64, grid.height() as u64)?;
        let mut driver = Self::new(rule, Topology::Torus(size), BigUint::ZERO, settings);
        driver.window = Some(Window::of_torus(grid, size.rect(), rule, settings, &driver.workers));
        Ok(driver)
    }

    pub fn period(&self) -> Option<&BigUint> {
        self.period.as_ref()
    }

    /// Whether empty space is alive just now.
    pub fn background(&self) -> bool {
        self.rule.background(self.generation.bit(0))
    }

    /// Advances by at most `steps`, which is not zero, and subtracts what was done. A leg may do nothing but change
    /// engine. After an error the cells are those of `generation`.
    pub fn leg(&mut self, steps: &mut BigUint) -> Result<()> {
        self.settings.interrupt.check()?;
        let done = match &self.period {
            Some(period) if *steps >= *period => {
                let skipped = &*steps - &*steps % period;
                if self.tree_is_current() {
                    self.tree_generation = Some(&self.generation + &skipped);
                }
                skipped
            }
            _ if self.in_hashlife => self.hashlife_leg(steps)?,
            _ => self.dense_leg(steps)?.into(),
        };
        self.generation += &done;
        *steps -= done;
        Ok(())
    }

    fn tree_is_current(&self) -> bool {
        self.tree_generation.as_ref() == Some(&self.generation)
    }

    /// The current cells as a tree.
    pub fn tree(&mut self) -> Result<&mut Universe> {
        let (is_current, background) = (self.tree_is_current(), self.background());
        let universe = match &mut self.universe {
            Some(universe) => universe,
            none => none.insert(Universe::empty(self.rule, &self.settings)?),
        };
        if let Some(window) = self.window.as_mut().filter(|_| !is_current) {
            universe
                .set_limit(self.settings.memory_limit().saturating_sub(dense::BITMAPS * window.placement.cells() / 8));
            window.plant(universe, background)?;
            self.tree_generation = Some(self.generation.clone());
        }
        Ok(universe)
    }

    /// The current cells, literally, as a bitmap.
    pub fn grid(&mut self) -> Result<&Grid> {
        Ok(self.window()?.dense.grid())
    }

    fn window(&mut self) -> Result<&mut Window> {
        if self.window.is_none() {
            let (placement, background) = (self.placement()?, self.background());
            let room = self.settings.memory_limit() - dense::BITMAPS * placement.cells() / 8;
            let universe = self.tree()?;
            universe.set_limit(room);
            let grid = Window::paint(universe, &placement, background)?;
            let walled = matches!(self.topology, Topology::Bounded(_));
            let dense = Dense::new(grid, self.rule, walled, self.settings.isa, self.workers.clone());
            self.window = Some(Window::new(dense, placement));
        }
        Ok(self.window.as_mut().expect("just made"))
    }

    /// Where a window onto the tree would go, if memory allows one beside the tree.
    fn placement(&mut self) -> Result<Placement> {
        let (topology, limit) = (self.topology, self.settings.memory_limit());
        let placement = Placement::around(self.tree()?, topology);
        let needed = placement.as_ref().map_or(u64::MAX, |placement| placement.cells() / 8 * (dense::BITMAPS + 1));
        placement.filter(|_| needed <= limit).ok_or(Error::OutOfMemory { needed, limit })
    }

    fn hashlife_leg(&mut self, steps: &BigUint) -> Result<BigUint> {
        let is_auto = self.settings.engine == Engine::Auto;
        // Long jumps start on even generations, so that a strobing rule needs one memo and not two.
        let odd = self.rule.strobes() && self.generation.bit(0);
        let gap = if self.rule.strobes() { steps >> 1u32 << 1u32 } else { steps.clone() };
        let k =
            if odd { 0 } else { next_jump(&gap, self.pace.limit().min(self.settings.max_jump.unwrap_or(u32::MAX))) };

        let started = Instant::now();
        let rival = if is_auto { self.placement().ok().map(|placement| placement.cells() as f64) } else { None };
        let allowance = rival.map(|cells| self.planner.jump_allowance(cells, f64::from(k).exp2()));
        let deadline = allowance.and_then(|seconds| started.checked_add(Duration::try_from_secs_f64(seconds).ok()?));
        let outcome = self.jump(k, odd, deadline);
        let Some(cells) = rival else { return outcome.map(|()| BigUint::one() << k) };

        self.settings.interrupt.check().or_else(|error| if outcome.is_ok() { Ok(()) } else { Err(error) })?;
        if outcome.is_err() || !self.planner.note_jump(cells, f64::from(k).exp2(), started.elapsed().as_secs_f64()) {
            self.planner.note_defeat(cells);
            self.in_hashlife = false;
        }
        Ok(outcome.map_or(BigUint::ZERO, |()| BigUint::one() << k))
    }

    fn jump(&mut self, k: u32, odd: bool, deadline: Option<Instant>) -> Result<()> {
        self.tree()?;
        self.window = None;
        let universe = self.universe.as_mut().expect("just made");
        universe.set_limit(self.settings.memory_limit());
        let (work, collections) = (universe.work(), universe.collections());
        universe.jump(k, odd, self.topology, deadline)?;
        self.pace.note(k, universe.work() - work, universe.collections() - collections, self.topology);
        let generation = self.tree_generation.insert(&self.generation + (BigUint::one() << k));

        // On the plane a cycle is all memo hits anyway, and a saved tree would only take up room.
        if self.topology != Topology::Plane && self.period.is_none() {
            let background = self.rule.background(generation.bit(0));
            let steps = 1u128.checked_shl(k).unwrap_or(u128::MAX);
            let is_back = |&saved: &bool| k < u128::BITS && saved == background && universe.matches_saved();
            self.period = self.tree_cycle.check(steps, is_back).map(BigUint::from);
            self.tree_cycle.save_if_due(|| {
                universe.save();
                background
            });
        }
        Ok(())
    }

    fn dense_leg(&mut self, steps: &BigUint) -> Result<u64> {
        if self.window.as_ref().is_some_and(Window::is_spent) {
            self.tree()?;
            self.window = None;
        }
        let is_auto = self.settings.engine == Engine::Auto;
        match self.window() {
            Err(Error::OutOfMemory { .. }) if is_auto => return Ok(self.enter_hashlife()),
            outcome => outcome?,
        };
        self.tree_cycle = CycleFinder::default();
        let steps_left = steps.to_f64().unwrap_or(f64::MAX);
        if is_auto && self.planner.wants_survey(steps_left) {
            return self.review(steps, steps_left);
        }
        let until_survey = self.planner.until_survey();
        let seconds = if until_survey > 0.0 { until_survey.min(LONGEST_STRETCH) } else { LONGEST_STRETCH };
        Ok(self.stretch(steps.to_u64().unwrap_or(u64::MAX), seconds))
    }

    /// Takes at most `most` dense steps, for about `seconds` at most.
    fn stretch(&mut self, mut most: u64, seconds: f64) -> u64 {
        let window = self.window.as_mut().expect("the dense engine is running");
        let cells = window.placement.cells();
        let stretch = if most < SHORTEST_WOVEN_RUN {
            window.run(most, None)
        } else {
            let work_before_threads = WORK_FOR_THREADS.saturating_sub(self.dense_work) / cells;
            let threads = if work_before_threads >= most || work_before_threads > SHORTEST_WOVEN_RUN {
                most = most.min(work_before_threads.next_multiple_of(SHORTEST_WOVEN_RUN));
                1
            } else {
                window.dense.threads()
            };
            let started = Instant::now();
            let stretch =
                self.workers.enter(threads, || window.run(most, Some(started + Duration::from_secs_f64(seconds))));
            self.planner.note_dense(cells as f64, stretch.steps as f64, started.elapsed().as_secs_f64());
            self.dense_work = self.dense_work.saturating_add(cells.saturating_mul(stretch.steps));
            stretch
        };
        if self.period.is_none() {
            self.period = stretch.period.map(BigUint::from);
        }
        stretch.steps
    }

    /// Surveys the bitmap, and acts on what the planner makes of it. Returns the steps taken.
    fn review(&mut self, steps: &BigUint, steps_left: f64) -> Result<u64> {
        let kernel = Kernel::new(&self.rule, self.settings.isa);
        let window = self.window.as_mut().expect("the dense engine is running");
        let cells = window.placement.cells();
        let survey = Survey::of(window.dense.grid(), kernel.clone());
        let islands_fit = self.settings.max_memory.is_none_or(|limit| islands::BITMAPS * cells / 8 <= limit);
        let islands_possible = matches!(self.topology, Topology::Torus(_)) && islands_fit;
        Ok(match self.planner.review(survey, cells as f64, steps_left, islands_possible) {
            Plan::Stay => 0,
            Plan::Islands { seconds } => {
                let (started, steps) = (Instant::now(), steps.to_u64().unwrap_or(u64::MAX));
                let keep_going =
                    || started.elapsed().as_secs_f64() < seconds && self.settings.interrupt.check().is_ok();
                islands::leap(window.dense.grid(), kernel, steps, &keep_going).map_or(0, |grid| {
                    window.land(grid);
                    steps
                })
            }
            Plan::Hashlife => {
                // A short jump costs a pass over the whole tree, so the dense engine takes the odd steps.
                let odd_steps = (steps % (1u32 << FIRST_JUMP)).to_u64().unwrap_or(0);
                self.stretch(odd_steps, LONGEST_STRETCH) + self.enter_hashlife()
            }
        })
    }

    /// Returns the steps taken, which are none.
    fn enter_hashlife(&mut self) -> u64 {
        self.in_hashlife = true;
        self.pace = Pace::new();
        0
    }
}
