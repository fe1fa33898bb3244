//! Asking the planner which engine should have a simulation's cells, and moving them there.

use super::choice::{Effort, Offer, Outlook, is_gambler};
use super::cycle::Cycle;
use super::legs::Aim;
use super::offers::{Course, Job};
use super::simulation::Simulation;
use super::survey::Survey;
use crate::base::error::{Error, Result};
use crate::engines::hashlife::FIRST_JUMP;
use crate::model::number::approximate;
use crate::model::stats::Method;
use crate::quadtree::Store;
use num_traits::Zero;

/// The period of a spaceship that is not built for Hashlife is usually found within so many steps.
const SHIP_STEPS: f64 = 2000.0;

impl Simulation {
    /// Gives the cells to the engine that the planner wants. If none has the memory, the error is the last `shortage`.
    pub(super) fn plan(&mut self, aim: &mut Aim, shortage: &mut Option<Error>) -> Result<()> {
        let holder = self.method();
        // A change of engine would only spoil a short trial of a cycle.
        while self.planner.wants_review(holder, self.cycles.is_about_to_know()) {
            let (survey, method) = self.review(aim);
            let method =
                method.ok_or_else(|| shortage.take().unwrap_or_else(|| self.setup.budget.shortage(u64::MAX)))?;
            if method == holder {
                break;
            }
            if method == Method::Hashlife && !is_gambler(holder) && aim.wire.is_none() {
                self.take_odd_steps(aim);
            }
            let started = self.now();
            let is_ready = method != Method::Gpu
                || self.setup.card.open(&survey, approximate(&aim.most) + aim.later_steps, &self.setup);
            match is_ready.then(|| self.hand_to(method)) {
                Some(Ok(())) => {
                    let bytes = self.tree_bytes();
                    self.planner.note_move(holder, method, Effort { seconds: self.now() - started, steps: 0.0, bytes });
                    break;
                }
                Some(Err(error @ Error::OutOfMemory { .. })) => *shortage = Some(error),
                Some(Err(error)) => return Err(error),
                None => {}
            }
            self.planner.note_failure(method, self.now() - started);
        }
        Ok(())
    }

    /// Each short jump costs Hashlife a pass over the tree, so a stepper first takes the steps that would need them. If it
    /// cannot, they are left to Hashlife.
    fn take_odd_steps(&mut self, aim: &mut Aim) {
        let (target, whole_jumps) = (&self.generation + &aim.most, &aim.most >> FIRST_JUMP << FIRST_JUMP);
        while !whole_jumps.is_zero()
            && aim.most > whole_jumps
            && self.run_engine(&Aim { most: &aim.most - &whole_jumps, ..*aim }, false).is_ok()
        {
            (aim.most, aim.since) = (&target - &self.generation, self.journal.seconds());
        }
    }

    fn review(&mut self, aim: &Aim) -> (Survey, Option<Method>) {
        // Making the rule's code is no measure of what a review costs.
        self.setup.kernel().prepare();
        let (holder, started) = (self.method(), self.now());
        let period = self.skipped_period(approximate(&aim.most), aim.wire);
        let to_target = period.map_or_else(|| aim.most.clone(), |period| &aim.most % period);
        let steps = (approximate(&to_target) + aim.later_steps).max(1.0);
        let gap = aim.later_gap.max((steps / (1.0 + aim.later_stops)) as u64);
        let course = Course { steps, gap, is_even: gap == aim.later_gap };
        let (survey, offers, outlook) = self.take_offers(course, aim.wire.is_some());
        let method = self.planner.review(holder, &offers, outlook, self.now() - started);
        self.reading_seconds = self.job(&survey, course).stop_seconds(method.unwrap_or(holder));
        (survey, method)
    }

    /// Surveys the cells, and asks each engine what a course would cost.
    pub(super) fn take_offers(&mut self, course: Course, watches_box: bool) -> (Survey, Vec<Offer>, Outlook) {
        self.owner.ready_to_read(&self.setup);
        let survey = Survey::of(self.owner.engine().cells(), self.generation.bit(0), &self.setup);
        self.hindsight.note(&survey, self.age);
        let (job, is_ship) = (self.job(&survey, course), self.hindsight.is_ship);
        let is_young =
            self.age < SHIP_STEPS && self.age + course.steps > 1.5 * SHIP_STEPS && self.cycles.found().is_none();
        let for_ship = (is_ship && is_young && !watches_box).then(|| job.offers_for_ship(self.tree_bytes()));
        let mut offers = for_ship.flatten().unwrap_or_else(|| job.offers());
        // Cells that all move are no islands, and only Hashlife can leap while a box is watched.
        offers.retain(|offer| match offer.method {
            Method::Islands => !watches_box && !self.cycles.found().is_some_and(Cycle::moves),
            Method::Streamlife => !watches_box,
            _ => true,
        });
        let may_end_early = self.setup.system.topology.size().is_some() || survey.is_restless() || is_ship;
        let outlook =
            Outlook { steps: course.steps, activity: survey.restless_cells + survey.chance_cells, may_end_early };
        (survey, offers, outlook)
    }

    fn job<'a>(&'a self, survey: &'a Survey, course: Course) -> Job<'a> {
        let (has_memo, has_recurred) = (self.planner.has_timed(Method::Hashlife), self.hindsight.has_recurred);
        Job {
            survey,
            holder: self.method(),
            has_memo,
            has_recurred,
            course,
            need: self.reads.need(),
            setup: &self.setup,
        }
    }

    fn tree_bytes(&self) -> f64 {
        self.owner.store().map_or(0, Store::bytes) as f64
    }
}
