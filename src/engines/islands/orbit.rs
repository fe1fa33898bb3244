//! One island, run alone.

use crate::base::memory::{Budget, Buffer};
use crate::kernel::Kernel;
use crate::kernel::island::{Ending, IslandRun};
use crate::model::grid::Grid;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The step at which a state is first saved, to see whether it comes back. It is saved again each time that doubles.
const FIRST_SAVE: u64 = 32;
/// Steps between looks at whether to give up.
const STEPS_PER_CHECK: u64 = 1 << 12;
/// Picking up an island again costs about as much as this many of its steps.
const STEPS_PER_LOAD: u64 = 16;

/// An island with two cells of margin, cut out of the torus.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Island {
    pub restless: Grid,
    /// The cells within two of the island, at the start and one step later. All others are dead.
    phases: [Grid; 2],
}

/// What is known of an island's future.
pub(super) struct Orbit {
    pub island: Island,
    step: u64,
    now: Grid,
    course: Course,
}

enum Course {
    /// It has not yet come back to this state, of this step.
    Open(Option<Grid>, u64),
    /// Its period, and the steps that have gone on following it since. When those near the period, it is filmed.
    Periodic(u64, u64),
    /// The words of each state of the cycle, from the present one.
    Filmed(Buffer<u64>),
    /// The cells of the shore that did not stay calm are in `now`.
    Flooded,
}

pub(super) enum Fate<'a> {
    /// Which cells are the island's, and the words of a bitmap of that size that say what they have become.
    Arrives { restless: &'a Grid, words: &'a [u64] },
    /// These cells of the shore do not stay calm.
    Floods(&'a Grid),
}

/// What islands are run with.
pub(super) struct Runner<'a> {
    pub kernel: &'a Kernel,
    pub run: IslandRun,
    /// The bytes that may yet go to films.
    pub room: u64,
    pub budget: &'a Budget,
}

/// The cells within some reach of a live one. None of those may lie nearer than that to the edge.
fn dilated<const REACH: usize>(grid: &Grid) -> Grid {
    let (mut wider, stride) = (Grid::small(grid.sides()), grid.stride());
    let (cells, near) = (grid.words(), wider.words_mut());
    // The margins are empty, so nothing is carried from one row's end to the next row.
    for at in REACH * stride..cells.len() - REACH * stride {
        let [west, here, east] = [cells[at - 1], cells[at], cells[at + 1]];
        let spread =
            (1..=REACH).fold(here, |all, by| all | here << by | here >> by | west >> (64 - by) | east << (64 - by));
        (0..=2 * REACH).for_each(|row| near[at + row * stride - REACH * stride] |= spread);
    }
    wider
}

impl Island {
    pub fn cut(restless: Grid, corner: [i64; 2], calm: &[Grid; 2]) -> Self {
        let in_sight = dilated::<2>(&restless);
        let phases = calm.each_ref().map(|torus| {
            let mut phase = torus.window(corner, Grid::small(restless.sides()));
            phase.merge(&in_sight, |cells, in_sight| cells & in_sight);
            phase
        });
        Self { restless, phases }
    }

    fn shore(&self) -> Grid {
        let mut shore = dilated::<1>(&self.restless);
        shore.merge(&self.restless, |near, restless| near & !restless);
        shore
    }
}

impl Orbit {
    pub fn new(island: Island) -> Self {
        Self { step: 0, now: island.phases[0].small_copy(), course: Course::Open(None, 0), island }
    }

    /// The memory that it may come to hold apart from a film, and its place in a vector that grows.
    pub fn bytes(&self) -> u64 {
        (3 * size_of::<Self>() + 5 * (size_of_val(self.now.words()) + 16)) as u64
    }

    /// What has become of it at a step that is no earlier than any asked for before. `None` if `go_on` says no.
    pub fn seek(&mut self, step: &BigUint, runner: &mut Runner, go_on: &mut dyn FnMut() -> bool) -> Option<Fate<'_>> {
        let (words, from) = (self.now.words().len(), self.step);
        let rest = |period: u64| steps_within(period, from, step);
        match self.course {
            Course::Periodic(period, spent) if rest(period) > 0 => {
                let film_words = (period as usize).saturating_mul(words);
                self.load(&mut runner.run);
                let spent = spent + STEPS_PER_LOAD + rest(period);
                self.course = Course::Periodic(period, spent);
                if 2 * spent >= period
                    && film_words as u64 <= runner.room / 8
                    && let Ok(film) = Buffer::filled(film_words, 0, runner.budget)
                {
                    runner.room -= 8 * film_words as u64;
                    self.film(film, runner);
                } else {
                    self.follow(step, from + rest(period), runner, go_on)?;
                }
            }
            Course::Open(..) if *step != from.into() => {
                self.load(&mut runner.run);
                self.follow(step, step.to_u64().unwrap_or(u64::MAX), runner, go_on)?;
            }
            _ => {}
        }
        let restless = &self.island.restless;
        Some(match &self.course {
            Course::Flooded => Fate::Floods(&self.now),
            Course::Filmed(film) => {
                Fate::Arrives { restless, words: &film[rest((film.len() / words) as u64) as usize * words..][..words] }
            }
            _ => Fate::Arrives { restless, words: self.now.words() },
        })
    }

    fn load(&self, run: &mut IslandRun) {
        run.restless.fill(&self.island.restless);
        run.shore.fill(&self.island.shore());
        run.calm.iter_mut().zip(&self.island.phases).for_each(|(patch, phase)| patch.fill(phase));
        run.now.fill(&self.now);
        run.saved.fill(if let Course::Open(Some(saved), _) = &self.course { saved } else { &self.island.phases[0] });
        run.step = self.step;
    }

    fn film(&mut self, mut film: Buffer<u64>, Runner { kernel, run, .. }: &mut Runner) {
        for frame in film.chunks_mut(self.now.words().len()) {
            run.now.write(frame);
            kernel.step_island(run, run.step + 1);
        }
        self.course = Course::Filmed(film);
    }

    /// Steps on to `end`, or to an earlier step that is as good as `target` once it has been seen to repeat.
    fn follow(
        &mut self,
        target: &BigUint,
        mut end: u64,
        Runner { kernel, run, .. }: &mut Runner,
        go_on: &mut dyn FnMut() -> bool,
    ) -> Option<()> {
        while run.step < end {
            go_on().then_some(())?;
            let next_save =
                if let Course::Open(_, at) = self.course { at.saturating_mul(2).max(FIRST_SAVE) } else { u64::MAX };
            match (
                kernel.step_island(run, end.min(next_save).min(run.step.saturating_add(STEPS_PER_CHECK))),
                &mut self.course,
            ) {
                (Ending::Arrived, Course::Open(saved, at)) if run.step == next_save => {
                    run.now.write(saved.get_or_insert_with(|| self.now.small_copy()).words_mut());
                    run.saved.clone_from(&run.now);
                    *at = run.step;
                }
                (Ending::Returned, &mut Course::Open(_, at)) => {
                    end = run.step + steps_within(run.step - at, run.step, target);
                    self.course = Course::Periodic(run.step - at, 0);
                }
                (Ending::Flooded, _) => (self.course, end) = (Course::Flooded, run.step),
                _ => {}
            }
        }
        run.now.write(self.now.words_mut());
        self.step = run.step;
        if let Course::Flooded = self.course {
            self.now.merge(&self.island.phases[run.step as usize % 2], |now, calm| now ^ calm);
            self.now.merge(&self.island.shore(), |changed, shore| changed & shore);
        }
        Some(())
    }
}

/// The steps from one to a later one, less whole periods.
fn steps_within(period: u64, from: u64, to: &BigUint) -> u64 {
    to.to_u64().map_or_else(|| ((to - from) % period).to_u64().expect("a remainder"), |to| (to - from) % period)
}
