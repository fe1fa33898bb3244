//! Finding out what a pattern is, with no hints.
//!
//! It is run in *stages*, each a third or a half as long as all before it. After each, whatever might explain it is
//! tried, with an effort that grows with the time:
//!
//! - a census, unless it is growing fast;
//! - a period of the whole, unless it is spreading;
//! - if it keeps gaining cells, a linear law for that, and what is emitted. The later stages test the law.

use super::emission::Emission;
use super::growth::{History, Linear, Size};
use super::hunt::Hunt;
use super::identity::{Evidence, Identity, IdentityKind};
use super::period::Period;
use super::search::Search;
use crate::analysis::objects::{Census, Effort, Finder, Physics};
use crate::base::error::{Error, Result};
use crate::model::number::approximate;
use crate::model::topology::{Shift, Topology};
use crate::planner::Moment;
use std::time::Instant;

const FIRST_STAGE: u64 = 64;
/// The ends of so many stages are kept, to look for the lifespan from.
const MOMENTS_KEPT: usize = 4;
/// One cluster may be run for this share of the cells that the engine has stepped, which it does far more quickly,
const CENSUS_COST: f64 = 2048.0;
/// and for so many more.
const LEAST_EFFORT: f64 = 512.0;
/// The last census has at least this effort and reach.
const LAST_EFFORT: (u64, u64) = (1 << 18, 256);
/// The hunt for a period has so many times as long as the rest, once that has taken so many seconds.
const HUNT_SHARE: f64 = 2.0;
const HUNT_DELAY: f64 = 0.02;
/// Populations are counted at every step only from this one on, by when most soups have settled,
const FIRST_COUNT: u64 = 2048;
/// and in one stage for no more than so many steps, or so many steps times cells.
const LONGEST_COUNT: u64 = 1 << 18;
const DEAREST_COUNT: f64 = 2e9;
/// The same for the envelope of all that has lived.
const FIRST_ENVELOPE: u64 = 4096;
const DEAREST_ENVELOPE: f64 = 2e8;
/// A linear law is believed when it has held for so many times the steps that it took to find.
const TRIAL: u64 = 256;
/// Until that is so many times, it is asked what is emitted.
const YOUNG_THEORY: u64 = 3;
/// With so many cells, and so many times as many as at first, growth that is faster than linear is not watched any longer.
const OVERGROWN: (f64, f64) = (1e6, 16.0);
const FASTER_THAN_LINEAR: f64 = 1.5;

struct Inquiry<'a, 'b> {
    search: &'a mut Search<'b>,
    most: u64,
    finder: Finder,
    /// Listed cells are placed from here.
    anchor: Shift,
    history: History,
    /// The start, and the ends of the last few stages.
    moments: Vec<Moment>,
    hunt: Hunt,
    /// The seconds that the hunt is owed.
    owed: f64,
    /// At each of the last steps.
    populations: Vec<i64>,
    theory: Option<Theory>,
}

struct Theory {
    law: Linear,
    emission: Option<Emission>,
    /// When it was formed.
    time: u64,
}

impl Search<'_> {
    /// It looks no further than `most` steps. If it is called off, it answers with what it has seen.
    pub fn identify(&mut self, most: u64) -> Result<Identity> {
        let (system, hunt) = (self.simulation.system(), Hunt::new(self, most));
        let physics = system.automaton.rule().filter(|_| system.topology == Topology::Plane).map(Physics::new);
        let Some(physics) = physics.filter(Physics::is_isotropic) else { return self.identify_by_period(hunt) };
        let anchor = self.simulation.bounds().map(|bounds| bounds.start()).unwrap_or_default();
        let finder = Finder::new(physics, self.simulation.budget());
        let (history, moments, populations) = Default::default();
        let mut inquiry = Inquiry {
            search: self,
            most,
            finder,
            anchor,
            history,
            moments,
            hunt,
            owed: -HUNT_DELAY * HUNT_SHARE,
            populations,
            theory: None,
        };
        let proved = inquiry.run();
        let proved = inquiry.search.unless_called_off(proved)?;
        let steps = inquiry.history.0.last().map_or(0, |size| size.time);
        let has_lacked_room = inquiry.search.has_lacked_room || inquiry.finder.has_lacked_room;
        let identity = proved.unwrap_or_else(|| inquiry.observed());
        // A pattern that has not been taken apart is one object with no cells.
        let is_whole_answer = match identity.lifespan {
            Some(_) => identity.objects.iter().all(|object| !object.cells.is_empty()),
            None => !identity.emits.is_empty(),
        };
        let identity = Identity { has_lacked_memory: has_lacked_room && !is_whole_answer, ..identity };
        Ok(Identity { steps: steps.max(identity.steps), is_called_off: self.is_called_off, ..identity })
    }

    fn identify_by_period(&mut self, mut hunt: Hunt) -> Result<Identity> {
        let found = hunt.finish(self);
        Ok(match self.unless_called_off(found)? {
            Some(found) => Identity { steps: found.first_return(), ..Identity::of_period(found) },
            None => Identity { steps: hunt.horizon(), is_called_off: self.is_called_off, ..Identity::default() },
        })
    }

    /// A search that was called off has found nothing, and has not failed.
    fn unless_called_off<T>(&self, found: Result<Option<T>>) -> Result<Option<T>> {
        match found {
            Err(Error::Interrupted) if self.is_called_off => Ok(None),
            found => found,
        }
    }
}

impl Inquiry<'_, '_> {
    /// What can be proved.
    fn run(&mut self) -> Result<Option<Identity>> {
        let mut started = Instant::now();
        loop {
            let time = self.take_stock()?;
            if let Some(settled) = self.try_census(time == self.most)? {
                return Ok(Some(settled));
            }
            if self.has_seen_enough(time) {
                return Ok(None);
            }
            self.owed += HUNT_SHARE * started.elapsed().as_secs_f64();
            if let Some(repeating) = self.try_period(time == self.most)? {
                return Ok(Some(repeating));
            }
            if time == self.most {
                return Ok(None);
            }
            started = Instant::now();
            self.run_stage(time)?;
        }
    }

    /// Records the end of a stage, and returns the time.
    fn take_stock(&mut self) -> Result<u64> {
        let (time, population) = (self.search.time(), self.search.population());
        let girth = self.search.simulation.bounds().map_or(0.0, |bounds| approximate(&(bounds.width + bounds.height)));
        self.history.0.push(Size { time, population: approximate(&population), girth });
        self.theory.take_if(|theory| i128::try_from(&population) != Ok(theory.law.forecast(time)));
        if self.moments.len() > MOMENTS_KEPT {
            self.moments.remove(1);
        }
        self.moments.push(if time == 0 { self.search.start.clone() } else { self.search.mark()? });
        Ok(time)
    }

    fn size(&self) -> Size {
        *self.history.0.last().expect("stock has been taken")
    }

    fn try_census(&mut self, is_last: bool) -> Result<Option<Identity>> {
        if self.theory.is_some() || self.history.has_grown(|size| size.population, 1.2, if is_last { 3 } else { 1 }) {
            return Ok(None);
        }
        let Size { time, population, .. } = self.size();
        let Some(listing) = self.search.list(&self.anchor)? else {
            return if time == 0 { self.search.settled_far_apart(&mut self.finder, self.most) } else { Ok(None) };
        };
        let (mut cells, mut reach) =
            ((LEAST_EFFORT + population * (2.0 + time as f64 / CENSUS_COST)) as u64, 4 + time / 64);
        if is_last {
            (cells, reach) = (cells.max(LAST_EFFORT.0), reach.max(LAST_EFFORT.1));
        }
        let effort = Effort { steps: self.most, cells, reach };
        let mut census = self.finder.census(&listing.cells, &listing.cells, listing.odd, effort);
        drop(listing);
        if census.is_none() && self.history.is_level() && (is_last || time >= FIRST_ENVELOPE && time.is_power_of_two())
        {
            census = self.census_by_envelope(self.longest_envelope().min(time / 2))?;
        }
        census.map(|census| self.search.settled(&census, &self.moments, &self.anchor, &self.finder.physics)).transpose()
    }

    fn longest_envelope(&self) -> u64 {
        LONGEST_COUNT.min((DEAREST_ENVELOPE / self.size().population) as u64)
    }

    /// The parts of a machine may be far apart, and each may seem to repeat. Their tracks over some steps join them.
    fn census_by_envelope(&mut self, steps: u64) -> Result<Option<Census>> {
        let Some(envelope) = self.search.envelope(steps, &self.anchor)? else { return Ok(None) };
        let Some(listing) = self.search.list(&self.anchor)? else { return Ok(None) };
        let effort = Effort { steps, cells: u64::MAX, reach: 0 };
        Ok(self.finder.census(&listing.cells, &envelope.cells, listing.odd, effort))
    }

    /// The answer for a pattern that repeats as a whole, though its parts may meet for ever.
    fn repeating(&mut self, found: Period) -> Result<Identity> {
        let (steps, period) = (found.first_return(), u64::try_from(&found.period).expect("the hunt got so far"));
        let census = match period <= self.longest_envelope() {
            true => self.search.go_to(steps).and_then(|()| self.census_by_envelope(period))?,
            false => None,
        };
        let identity = match census {
            Some(census) => self.search.settled(&census, &self.moments[..1], &self.anchor, &self.finder.physics)?,
            None => self.search.unparted(found)?,
        };
        Ok(Identity { steps, ..identity })
    }

    fn has_seen_enough(&self, time: u64) -> bool {
        let is_overgrown = self.size().population > OVERGROWN.0.max(OVERGROWN.1 * self.history.0[0].population);
        self.theory.as_ref().is_some_and(|theory| time / TRIAL >= theory.time)
            || is_overgrown && self.is_faster_than_linear()
    }

    fn is_faster_than_linear(&self) -> bool {
        self.history.exponent().is_some_and(|exponent| exponent > FASTER_THAN_LINEAR)
    }

    fn try_period(&mut self, is_last: bool) -> Result<Option<Identity>> {
        if self.theory.is_some() || self.history.is_spreading() {
            self.owed = self.owed.min(0.0);
            return Ok(None);
        }
        while (is_last || self.owed > 0.0) && !self.hunt.is_over() {
            let started = Instant::now();
            if let Some(found) = self.hunt.round(self.search)? {
                return self.repeating(found).map(Some);
            }
            self.owed -= started.elapsed().as_secs_f64();
        }
        self.search.restore(self.moments.last().expect("stock has been taken")).map(|()| None)
    }

    fn run_stage(&mut self, time: u64) -> Result<()> {
        let end = self.most.min(FIRST_STAGE.max(time + (1 << time.max(2).ilog2() >> 1)));
        let is_gaining = self.history.may_be_linear() && !self.is_faster_than_linear();
        if self.theory.is_some() || !is_gaining || time < FIRST_COUNT.min(self.most / 8) {
            self.populations.clear();
            return self.search.advance(end - time).and_then(|()| self.explain());
        }
        let counted = (end - time).min(LONGEST_COUNT).min((DEAREST_COUNT / self.size().population) as u64);
        if counted < end - time {
            self.populations.clear();
            self.search.advance(end - time - counted)?;
        }
        self.populations.extend(self.search.populations(counted)?);
        self.theory = Linear::fit(&self.populations, end).map(|law| Theory { law, emission: None, time: end });
        self.explain()
    }

    /// A young theory may lack an emission only because what was left at the start has yet to settle.
    fn explain(&mut self) -> Result<()> {
        let time = self.search.time();
        if let Some(theory) = self.theory.as_mut().filter(|it| it.emission.is_none() && time <= YOUNG_THEORY * it.time)
        {
            theory.emission = self.search.emission(theory.law.period(), self.most, &self.anchor, &mut self.finder)?;
        }
        Ok(())
    }

    fn observed(self) -> Identity {
        let observed = |kind, growth| Identity {
            kind,
            evidence: Some(Evidence::Observed),
            growth: Some(growth),
            ..Identity::default()
        };
        match self.theory {
            Some(Theory { emission: Some(Emission { period, shift: shift @ [dx, dy], objects }), .. }) => Identity {
                period: Some(period.into()),
                displacement: Some((dx.into(), dy.into())),
                emits: objects,
                ..observed(if shift == [0; 2] { IdentityKind::Gun } else { IdentityKind::Puffer }, 1.0)
            },
            Some(_) => observed(IdentityKind::Grows, 1.0),
            None => self.history.exponent().map(|exponent| observed(IdentityKind::Grows, exponent)).unwrap_or_default(),
        }
    }
}
