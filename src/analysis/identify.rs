//! Finding out what a pattern is, with no hints.
//!
//! The pattern is run in *stages*, each a third or a half as long as all those before it. After each stage, three
//! explanations are tried, with an effort that grows with the time:
//!
//! 1. **It has settled.** Unless the population is growing fast, a census tries to prove that the cells are objects
//!    which repeat and never meet (`objects/`). A bisection then finds the lifespan (`ash.rs`).
//! 2. **It repeats as a whole.** Unless the pattern is spreading, the search for a period gets a share of the time
//!    (`period_finder.rs`).
//! 3. **It grows linearly.** If the pattern keeps gaining cells, they are counted at every step until the gain over
//!    some period is constant (`growth.rs`). Comparing states a period apart then shows what is emitted
//!    (`emission.rs`). Later stages test this law.
//!
//! The first two are proofs, and the third is only observed. Objects are known only on the plane and under two-state
//! rules with all the symmetries of their grid, so elsewhere only the second is tried.

use super::emission::Emission;
use super::growth::{Extent, GrowthHistory, LinearLaw};
use super::identity::{Evidence, Identity, IdentityKind};
use super::period::Period;
use super::period_finder::PeriodFinder;
use super::search::Search;
use crate::analysis::objects::{Census, CensusLimits, CensusTaker, ListRule};
use crate::base::error::{Error, Result};
use crate::model::number::approximate;
use crate::model::rect::Shift;
use crate::model::topology::Topology;
use crate::planner::SavedState;
use std::time::Instant;

/// The steps in the first stage.
const FIRST_STAGE: u64 = 64;
/// The states at the ends of this many stages are kept. More take more memory, and shorten the search for the lifespan.
const STATES_KEPT: usize = 4;
/// A census may step one cell of a cluster for every this many that the engine has stepped, since the engine is far
/// quicker.
const CENSUS_COST: f64 = 2048.0;
/// A census may step this many cells of a cluster however small and young the pattern is.
const LEAST_CENSUS_CELLS: f64 = 512.0;
/// The least `cells` and `reach` in the limits of the last census.
const LAST_CENSUS: (u64, u64) = (1 << 18, 256);
/// The search for a period gets this many times as long as all the other work.
const PERIOD_SHARE: f64 = 2.0;
/// The seconds of other work before the search for a period starts.
const PERIOD_DELAY: f64 = 0.02;
/// Populations are counted at every step only from this time on, by which most soups have settled.
const FIRST_COUNT: u64 = 2048;
/// The most steps in one stage at which the population is counted, and the most steps in an envelope.
const LONGEST_COUNT: u64 = 1 << 18;
/// The limit in one stage on the counted steps times the population.
const MOST_COUNTED_CELLS: f64 = 2e9;
/// The time from which a census may use an *envelope*: the set of all the cells that have lived lately.
const FIRST_ENVELOPE: u64 = 4096;
/// The limit on an envelope's steps times the population.
const MOST_ENVELOPE_CELLS: f64 = 2e8;
/// A linear law is believed when it has held for this many times the steps that it took to find.
const CONFIRMATION: u64 = 256;
/// What is emitted is looked for until the time is this many times that at which the law was found.
const EMISSION_DEADLINE: u64 = 3;
/// Growth that is faster than linear is watched no longer once the population is over the first number, and over the
/// second number times the starting population.
const OVERGROWN: (f64, f64) = (1e6, 16.0);
/// The exponent above which growth counts as faster than linear.
const FASTER_THAN_LINEAR: f64 = 1.5;

/// The state of one call of [`Search::identify`].
struct Identifier<'a, 'b> {
    search: &'a mut Search<'b>,
    max_steps: u64,
    census_taker: CensusTaker,
    /// The place from which listed cells are measured.
    anchor: Shift,
    history: GrowthHistory,
    /// The start, and the states at the ends of the last few stages.
    saved_states: Vec<SavedState>,
    period_finder: PeriodFinder,
    /// The seconds that the search for a period may take at its next turn.
    period_seconds_due: f64,
    /// The population at each of the latest steps, if they have been counted.
    populations: Vec<i64>,
    hypothesis: Option<Hypothesis>,
}

/// A linear law that the population has followed so far, and what is emitted if that has been found.
struct Hypothesis {
    law: LinearLaw,
    emission: Option<Emission>,
    /// The time at which the law was found.
    time: u64,
}

impl Search<'_> {
    /// Returns what the pattern is, looking no further than `max_steps`. If the search is called off, this answers with
    /// what it has seen so far.
    pub fn identify(&mut self, max_steps: u64) -> Result<Identity> {
        let (system, period_finder) = (self.simulation.system(), PeriodFinder::new(self, max_steps));
        let list_rule = system.automaton.rule().filter(|_| system.topology == Topology::Plane).map(ListRule::new);
        let Some(list_rule) = list_rule.filter(ListRule::is_isotropic) else {
            return self.identify_by_period(period_finder);
        };
        let anchor = self.simulation.bounds().map(|bounds| bounds.start()).unwrap_or_default();
        let census_taker = CensusTaker::new(list_rule, self.simulation.budget());
        let (history, saved_states, populations) = Default::default();
        let mut identifier = Identifier {
            search: self,
            max_steps,
            census_taker,
            anchor,
            history,
            saved_states,
            period_finder,
            period_seconds_due: -PERIOD_DELAY * PERIOD_SHARE,
            populations,
            hypothesis: None,
        };
        let proved = identifier.run();
        let proved = identifier.search.unless_called_off(proved)?;
        let steps = identifier.history.0.last().map_or(0, |extent| extent.time);
        let has_lacked_room = identifier.search.has_lacked_room || identifier.census_taker.has_lacked_room;
        let identity = proved.unwrap_or_else(|| identifier.observed());
        // A pattern that has not been taken apart is one object with no cells.
        let is_whole_answer = match identity.lifespan {
            Some(_) => identity.objects.iter().all(|object| !object.cells.is_empty()),
            None => !identity.emits.is_empty(),
        };
        let identity = Identity { has_lacked_memory: has_lacked_room && !is_whole_answer, ..identity };
        Ok(Identity { steps: steps.max(identity.steps), is_called_off: self.is_called_off, ..identity })
    }

    /// Identifies the pattern by its period alone.
    fn identify_by_period(&mut self, mut period_finder: PeriodFinder) -> Result<Identity> {
        let found = period_finder.finish(self);
        Ok(match self.unless_called_off(found)? {
            Some(found) => Identity { steps: found.first_return(), ..Identity::of_period(found) },
            None => {
                Identity { steps: period_finder.horizon(), is_called_off: self.is_called_off, ..Identity::default() }
            }
        })
    }

    /// Turns the error of a search that was called off into having found nothing.
    fn unless_called_off<T>(&self, found: Result<Option<T>>) -> Result<Option<T>> {
        match found {
            Err(Error::Interrupted) if self.is_called_off => Ok(None),
            found => found,
        }
    }
}

impl Identifier<'_, '_> {
    /// Runs the stages, and returns an identity if one can be proved.
    fn run(&mut self) -> Result<Option<Identity>> {
        let mut started = Instant::now();
        loop {
            let time = self.end_stage()?;
            if let Some(settled) = self.try_census(time == self.max_steps)? {
                return Ok(Some(settled));
            }
            if self.has_seen_enough(time) {
                return Ok(None);
            }
            self.period_seconds_due += PERIOD_SHARE * started.elapsed().as_secs_f64();
            if let Some(repeating) = self.try_period(time == self.max_steps)? {
                return Ok(Some(repeating));
            }
            if time == self.max_steps {
                return Ok(None);
            }
            started = Instant::now();
            self.run_stage(time)?;
        }
    }

    /// Records the end of a stage, drops a hypothesis that has proved wrong, and returns the time.
    fn end_stage(&mut self) -> Result<u64> {
        let (time, population) = (self.search.time(), self.search.population());
        let half_perimeter =
            self.search.simulation.bounds().map_or(0.0, |bounds| approximate(&(bounds.width + bounds.height)));
        self.history.0.push(Extent { time, population: approximate(&population), half_perimeter });
        self.hypothesis.take_if(|hypothesis| i128::try_from(&population) != Ok(hypothesis.law.forecast(time)));
        if self.saved_states.len() > STATES_KEPT {
            self.saved_states.remove(1);
        }
        self.saved_states.push(if time == 0 { self.search.start.clone() } else { self.search.save_state()? });
        Ok(time)
    }

    fn extent(&self) -> Extent {
        *self.history.0.last().expect("a stage has ended")
    }

    /// Returns the identity if a census proves that the pattern has settled. It tries harder if this stage `is_last`.
    fn try_census(&mut self, is_last: bool) -> Result<Option<Identity>> {
        if self.hypothesis.is_some()
            || self.history.has_grown(|extent| extent.population, 1.2, if is_last { 3 } else { 1 })
        {
            return Ok(None);
        }
        let Extent { time, population, .. } = self.extent();
        let Some(list) = self.search.list_cells(&self.anchor)? else {
            return if time == 0 {
                self.search.identify_far_apart(&mut self.census_taker, self.max_steps)
            } else {
                Ok(None)
            };
        };
        let (mut cells, mut reach) =
            ((LEAST_CENSUS_CELLS + population * (2.0 + time as f64 / CENSUS_COST)) as u64, 4 + time / 64);
        if is_last {
            (cells, reach) = (cells.max(LAST_CENSUS.0), reach.max(LAST_CENSUS.1));
        }
        let limits = CensusLimits { steps: self.max_steps, cells, reach };
        let mut census = self.census_taker.census(&list.cells, &list.cells, list.odd, limits);
        drop(list);
        if census.is_none() && self.history.is_steady() && (is_last || time >= FIRST_ENVELOPE && time.is_power_of_two())
        {
            census = self.census_by_envelope(self.longest_envelope().min(time / 2))?;
        }
        census
            .map(|census| {
                self.search.identify_ash(&census, &self.saved_states, &self.anchor, &self.census_taker.list_rule)
            })
            .transpose()
    }

    /// Returns the most steps over which an envelope is affordable.
    fn longest_envelope(&self) -> u64 {
        LONGEST_COUNT.min((MOST_ENVELOPE_CELLS / self.extent().population) as u64)
    }

    /// Takes a census whose clusters are those of the envelope of the last `steps` steps. The parts of a machine may be
    /// far apart, and each may seem to repeat alone, but the tracks of the gliders between them join them.
    fn census_by_envelope(&mut self, steps: u64) -> Result<Option<Census>> {
        let Some(envelope) = self.search.envelope(steps, &self.anchor)? else { return Ok(None) };
        let Some(list) = self.search.list_cells(&self.anchor)? else { return Ok(None) };
        let limits = CensusLimits { steps, cells: u64::MAX, reach: 0 };
        Ok(self.census_taker.census(&list.cells, &envelope.cells, list.odd, limits))
    }

    /// Returns the identity of a pattern that repeats as a whole, though its parts may go on meeting for ever.
    fn repeating(&mut self, found: Period) -> Result<Identity> {
        let (steps, period) = (found.first_return(), u64::try_from(&found.period).expect("the search ran that far"));
        let census = match period <= self.longest_envelope() {
            true => self.search.go_to(steps).and_then(|()| self.census_by_envelope(period))?,
            false => None,
        };
        let identity = match census {
            Some(census) => self.search.identify_ash(
                &census,
                &self.saved_states[..1],
                &self.anchor,
                &self.census_taker.list_rule,
            )?,
            None => self.search.identify_whole(found)?,
        };
        Ok(Identity { steps, ..identity })
    }

    /// Returns whether a linear law has been confirmed, or faster growth has gone too far to be worth watching.
    fn has_seen_enough(&self, time: u64) -> bool {
        let is_overgrown = self.extent().population > OVERGROWN.0.max(OVERGROWN.1 * self.history.0[0].population);
        self.hypothesis.as_ref().is_some_and(|hypothesis| time / CONFIRMATION >= hypothesis.time)
            || is_overgrown && self.is_faster_than_linear()
    }

    fn is_faster_than_linear(&self) -> bool {
        self.history.exponent().is_some_and(|exponent| exponent > FASTER_THAN_LINEAR)
    }

    /// Gives the search for a period the seconds that are due to it, or all that it needs if this stage `is_last`. If
    /// it finds none, this goes back to the end of the stage.
    fn try_period(&mut self, is_last: bool) -> Result<Option<Identity>> {
        if self.hypothesis.is_some() || self.history.is_spreading() {
            self.period_seconds_due = self.period_seconds_due.min(0.0);
            return Ok(None);
        }
        while (is_last || self.period_seconds_due > 0.0) && !self.period_finder.is_over() {
            let started = Instant::now();
            if let Some(found) = self.period_finder.round(self.search)? {
                return self.repeating(found).map(Some);
            }
            self.period_seconds_due -= started.elapsed().as_secs_f64();
        }
        self.search.restore(self.saved_states.last().expect("a stage has ended")).map(|()| None)
    }

    /// Runs the stage that starts at `time`. If growth may be linear, this counts the population at each of its last
    /// steps, and fits a law to those.
    fn run_stage(&mut self, time: u64) -> Result<()> {
        let end = self.max_steps.min(FIRST_STAGE.max(time + (1 << time.max(2).ilog2() >> 1)));
        let is_gaining = self.history.may_be_linear() && !self.is_faster_than_linear();
        if self.hypothesis.is_some() || !is_gaining || time < FIRST_COUNT.min(self.max_steps / 8) {
            self.populations.clear();
            return self.search.advance(end - time).and_then(|()| self.find_emission());
        }
        let counted = (end - time).min(LONGEST_COUNT).min((MOST_COUNTED_CELLS / self.extent().population) as u64);
        if counted < end - time {
            self.populations.clear();
            self.search.advance(end - time - counted)?;
        }
        self.populations.extend(self.search.populations(counted)?);
        self.hypothesis =
            LinearLaw::fit(&self.populations, end).map(|law| Hypothesis { law, emission: None, time: end });
        self.find_emission()
    }

    /// Looks for what is emitted, if a recent hypothesis lacks that. An earlier attempt may have failed only because
    /// the debris from the start had yet to settle.
    fn find_emission(&mut self) -> Result<()> {
        let time = self.search.time();
        if let Some(hypothesis) =
            self.hypothesis.as_mut().filter(|it| it.emission.is_none() && time <= EMISSION_DEADLINE * it.time)
        {
            hypothesis.emission =
                self.search.emission(hypothesis.law.period(), self.max_steps, &self.anchor, &mut self.census_taker)?;
        }
        Ok(())
    }

    /// Returns the identity that the growth suggests, when nothing could be proved.
    fn observed(self) -> Identity {
        let observed = |kind, growth| Identity {
            kind,
            evidence: Some(Evidence::Observed),
            growth: Some(growth),
            ..Identity::default()
        };
        match self.hypothesis {
            Some(Hypothesis { emission: Some(Emission { period, shift: shift @ [dx, dy], objects }), .. }) => {
                Identity {
                    period: Some(period.into()),
                    displacement: Some((dx.into(), dy.into())),
                    emits: objects,
                    ..observed(if shift == [0; 2] { IdentityKind::Gun } else { IdentityKind::Puffer }, 1.0)
                }
            }
            Some(_) => observed(IdentityKind::Grows, 1.0),
            None => self.history.exponent().map(|exponent| observed(IdentityKind::Grows, exponent)).unwrap_or_default(),
        }
    }
}
