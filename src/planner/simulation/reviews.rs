//! Holding a review: gathering what the planner needs to choose an engine, and moving the cells to the one that it
//! chooses. The rule is in [`choice`](crate::planner::choice).

use super::segments::Approach;
use super::state::Simulation;
use crate::base::error::{Error, Result};
use crate::engines::hashlife::FIRST_JUMP;
use crate::model::number::approximate;
use crate::model::stats::Method;
use crate::planner::choice::{CellStats, Estimate, Estimator, Outlook, Work, Workload, is_jumping};
use crate::planner::cycles::Cycle;
use crate::planner::runners::window_sides;
use crate::planner::setup::Setup;
use crate::quadtree::Store;
use num_traits::Zero;

/// The period of a spaceship is usually found within this many steps, unless it is a machine built for Hashlife.
const SHIP_STEPS: f64 = 2000.0;

impl Simulation {
    /// Holds a review if one is due, and moves the cells to the chosen engine. If that engine cannot take them, the
    /// review is held again without it. `over_limit_error` keeps the latest out-of-memory error, which is returned if
    /// no engine is left.
    pub(super) fn plan(&mut self, approach: &mut Approach, over_limit_error: &mut Option<Error>) -> Result<()> {
        let current = self.method();
        while self.planner.wants_review(current, self.cycles.is_checking_short_period()) {
            let (cell_stats, method) = self.review(approach);
            let method = method.ok_or_else(|| {
                over_limit_error.take().unwrap_or_else(|| self.setup.budget.over_limit_error(u64::MAX))
            })?;
            if method == current {
                break;
            }
            if method == Method::Hashlife && !is_jumping(current) && approach.watched_box.is_none() {
                self.step_to_whole_jumps(approach);
            }
            let started = self.now();
            let is_ready = method != Method::Gpu || self.open_gpu(&cell_stats, approach);
            match is_ready.then(|| self.move_to(method)) {
                Some(Ok(())) => {
                    let bytes = self.tree_bytes();
                    self.planner.record_move(
                        current,
                        method,
                        Work { seconds: self.now() - started, steps: 0.0, bytes },
                    );
                    break;
                }
                Some(Err(error @ Error::OutOfMemory { .. })) => *over_limit_error = Some(error),
                Some(Err(error)) => return Err(error),
                None => {}
            }
            self.planner.record_failure(method, self.now() - started);
        }
        Ok(())
    }

    /// Returns whether the GPU is open, and starts to open it if it is not.
    fn open_gpu(&self, cell_stats: &CellStats, approach: &Approach) -> bool {
        let Setup { gpu, system, settings, budget, .. } = &self.setup;
        let sides = window_sides(cell_stats.bounds.as_ref(), system.topology);
        gpu.open(sides, approximate(&approach.max_steps) + approach.later_steps, system, settings, budget)
    }

    /// Steps the cells until the distance to the target is a multiple of Hashlife's first jump, before they move to
    /// Hashlife. Each shorter jump would cost Hashlife a pass over the tree. If stepping fails, Hashlife is left to
    /// make those jumps.
    fn step_to_whole_jumps(&mut self, approach: &mut Approach) {
        let (target, whole_jumps) =
            (&self.generation + &approach.max_steps, &approach.max_steps >> FIRST_JUMP << FIRST_JUMP);
        while !whole_jumps.is_zero()
            && approach.max_steps > whole_jumps
            && self.run_engine(&Approach { max_steps: &approach.max_steps - &whole_jumps, ..*approach }, false).is_ok()
        {
            (approach.max_steps, approach.since) = (&target - &self.generation, self.recorder.seconds());
        }
    }

    /// Returns the statistics of the cells, and the engine that the planner chooses, which is `None` if all have
    /// failed.
    fn review(&mut self, approach: &Approach) -> (CellStats, Option<Method>) {
        // The rule is compiled before the clock is read, so that compiling does not count as the cost of a review.
        self.setup.kernel().prepare();
        let (current, started) = (self.method(), self.now());
        let period = self.skipped_period(approximate(&approach.max_steps), approach.watched_box);
        let to_target = period.map_or_else(|| approach.max_steps.clone(), |period| &approach.max_steps % period);
        let steps = (approximate(&to_target) + approach.later_steps).max(1.0);
        let gap = approach.later_gap.max((steps / (1.0 + approach.later_stops)) as u64);
        let workload = Workload { steps, gap, is_even: gap == approach.later_gap };
        let (cell_stats, estimates, outlook) = self.make_estimates(workload, approach.watched_box.is_some());
        let method = self.planner.review(current, &estimates, outlook, self.now() - started);
        self.reading_seconds = self.estimator(&cell_stats, workload).stop_seconds(method.unwrap_or(current));
        (cell_stats, method)
    }

    /// Samples the cells, and estimates what `workload` would cost on each engine that could take them.
    pub(super) fn make_estimates(
        &mut self,
        workload: Workload,
        watches_box: bool,
    ) -> (CellStats, Vec<Estimate>, Outlook) {
        self.owner.prepare_for_readers(&self.setup);
        let cell_stats = CellStats::of(self.owner.engine().cells(), self.generation.bit(0), &self.setup);
        self.trends.record(&cell_stats, self.age);
        let (estimator, is_ship) = (self.estimator(&cell_stats, workload), self.trends.is_ship);
        let is_young =
            self.age < SHIP_STEPS && self.age + workload.steps > 1.5 * SHIP_STEPS && self.cycles.found().is_none();
        let for_ship = (is_ship && is_young && !watches_box).then(|| estimator.estimates_for_ship(self.tree_bytes()));
        let mut estimates = for_ship.flatten().unwrap_or_else(|| estimator.estimates());
        // A pattern that moves as a whole has no islands, and only Hashlife can jump while a box is watched.
        estimates.retain(|estimate| match estimate.method {
            Method::Islands => !watches_box && !self.cycles.found().is_some_and(Cycle::moves),
            Method::Streamlife => !watches_box,
            _ => true,
        });
        let may_end_early = self.setup.system.topology.size().is_some() || cell_stats.is_chaotic() || is_ship;
        let outlook = Outlook {
            steps: workload.steps,
            activity: cell_stats.changing_cells + cell_stats.changing_cells_error,
            size: cell_stats.blocks,
            may_end_early,
        };
        (cell_stats, estimates, outlook)
    }

    fn estimator<'a>(&'a self, cell_stats: &'a CellStats, workload: Workload) -> Estimator<'a> {
        let (has_memo, has_recurred) = (self.planner.has_timed(Method::Hashlife), self.trends.has_recurred);
        Estimator {
            cell_stats,
            current: self.method(),
            has_memo,
            seconds_run: self.planner.seconds_run(),
            has_recurred,
            workload,
            read_kind: self.reads.read_kind(),
            setup: &self.setup,
        }
    }

    fn tree_bytes(&self) -> f64 {
        self.owner.store().map_or(0, Store::bytes) as f64
    }
}
