//! Runs one island alone. Its *orbit* is the states that it goes through.
//!
//! The period is found by Brent's method: a state is saved, and later ones are compared with it. The state is saved
//! afresh each time the step number doubles, so in the end it lies on the cycle and stays long enough to come back.

use crate::base::memory::{Budget, BudgetVec};
use crate::kernel::Kernel;
use crate::kernel::island::{IslandState, StopReason};
use crate::model::bitmap::Bitmap;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The step at which a state is first saved, after the starting state.
const FIRST_SAVE: u64 = 32;
/// The number of steps between checks on whether to abandon the jump.
const STEPS_PER_CHECK: u64 = 1 << 12;
/// Loading an island into the kernel costs about as much as this many of its steps.
const STEPS_PER_LOAD: u64 = 16;

/// An island that has been cut out of the torus, with two cells of margin.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Island {
    /// The island's own cells.
    pub active: Bitmap,
    /// The cells within two of the island, at the start and one step later. All the others are dead.
    phases: [Bitmap; 2],
}

/// An island, and what is known of its future.
pub(super) struct Orbit {
    pub island: Island,
    /// The step that the island has been run to.
    step: u64,
    /// The cells at that step.
    now: Bitmap,
    knowledge: Knowledge,
}

/// How much is known of an orbit.
enum Knowledge {
    /// No period has been found yet. `saved` is the state of step `saved_at`, or `None` for the starting state.
    Searching { saved: Option<Bitmap>, saved_at: u64 },
    /// The `period` is known, and `spent` steps have gone on the island since it was found. Once those reach half the
    /// period, it pays to record the whole cycle.
    Periodic { period: u64, spent: u64 },
    /// The words of each state of the cycle, starting with `now`.
    Recorded(BudgetVec<u64>),
    /// The island has escaped. `now` holds the cells of its border that did not stay quiet.
    Escaped,
}

/// What has become of an island at some step.
pub(super) enum Outcome<'a> {
    /// The island is still within its border. `active` marks its cells, and `words`, in the same layout, has their
    /// values.
    Contained { active: &'a Bitmap, words: &'a [u64] },
    /// The island has escaped, because these cells of its border did not stay quiet.
    Escaped(&'a Bitmap),
}

/// What all the islands of a jump share for stepping.
pub(super) struct IslandStepper<'a> {
    pub kernel: &'a Kernel,
    pub state: IslandState,
    /// The bytes of memory that may still be spent on recordings.
    pub room: u64,
    pub budget: &'a Budget,
}

/// Returns the cells within `REACH` of a live cell of `bitmap`. No live cell may be nearer than that to the edge.
fn dilated<const REACH: usize>(bitmap: &Bitmap) -> Bitmap {
    let (mut wider, stride) = (Bitmap::new_unclaimed(bitmap.sides()), bitmap.stride());
    let (cells, near) = (bitmap.words(), wider.words_mut());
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
    /// Cuts out the island with these `active` cells, whose box starts at `corner`. `quiet` is the whole torus at steps
    /// 0 and 1.
    pub fn cut(active: Bitmap, corner: [i64; 2], quiet: &[Bitmap; 2]) -> Self {
        let near = dilated::<2>(&active);
        let phases = quiet.each_ref().map(|torus| {
            let mut phase = torus.wrapped_copy(corner, Bitmap::new_unclaimed(active.sides()));
            phase.merge(&near, |cells, near| cells & near);
            phase
        });
        Self { active, phases }
    }

    fn border(&self) -> Bitmap {
        let mut border = dilated::<1>(&self.active);
        border.merge(&self.active, |near, active| near & !active);
        border
    }
}

impl Orbit {
    pub fn new(island: Island) -> Self {
        Self {
            step: 0,
            now: island.phases[0].copy_unclaimed(),
            knowledge: Knowledge::Searching { saved: None, saved_at: 0 },
            island,
        }
    }

    /// Returns the memory that the orbit may come to take, apart from a recording, with its place in a growing vector.
    pub fn bytes(&self) -> u64 {
        (3 * size_of::<Self>() + 5 * (size_of_val(self.now.words()) + 16)) as u64
    }

    /// Returns what has become of the island at `step`, which must be no earlier than any step asked for before.
    /// Returns `None` if `go_on` says no.
    pub fn seek(
        &mut self,
        step: &BigUint,
        stepper: &mut IslandStepper,
        go_on: &mut dyn FnMut() -> bool,
    ) -> Option<Outcome<'_>> {
        let (words, from) = (self.now.words().len(), self.step);
        let rest = |period: u64| steps_within(period, from, step);
        match self.knowledge {
            Knowledge::Periodic { period, spent } if rest(period) > 0 => {
                let recording_words = (period as usize).saturating_mul(words);
                self.load(&mut stepper.state);
                let spent = spent + STEPS_PER_LOAD + rest(period);
                self.knowledge = Knowledge::Periodic { period, spent };
                if 2 * spent >= period
                    && recording_words as u64 <= stepper.room / 8
                    && let Ok(recording) = BudgetVec::filled(recording_words, 0, stepper.budget)
                {
                    stepper.room -= 8 * recording_words as u64;
                    self.record(recording, stepper);
                } else {
                    self.follow(step, from + rest(period), stepper, go_on)?;
                }
            }
            Knowledge::Searching { .. } if *step != from.into() => {
                self.load(&mut stepper.state);
                self.follow(step, step.to_u64().unwrap_or(u64::MAX), stepper, go_on)?;
            }
            _ => {}
        }
        let active = &self.island.active;
        Some(match &self.knowledge {
            Knowledge::Escaped => Outcome::Escaped(&self.now),
            Knowledge::Recorded(recording) => Outcome::Contained {
                active,
                words: &recording[rest((recording.len() / words) as u64) as usize * words..][..words],
            },
            _ => Outcome::Contained { active, words: self.now.words() },
        })
    }

    /// Copies the island into the kernel's buffers.
    fn load(&self, state: &mut IslandState) {
        state.active.fill(&self.island.active);
        state.border.fill(&self.island.border());
        state.quiet.iter_mut().zip(&self.island.phases).for_each(|(bitmap, phase)| bitmap.fill(phase));
        state.now.fill(&self.now);
        state.saved.fill(if let Knowledge::Searching { saved: Some(saved), .. } = &self.knowledge {
            saved
        } else {
            &self.island.phases[0]
        });
        state.step = self.step;
    }

    /// Steps the loaded island once round its cycle, and keeps every state in `recording`.
    fn record(&mut self, mut recording: BudgetVec<u64>, IslandStepper { kernel, state, .. }: &mut IslandStepper) {
        for frame in recording.chunks_mut(self.now.words().len()) {
            state.now.write(frame);
            kernel.step_island(state, state.step + 1);
        }
        self.knowledge = Knowledge::Recorded(recording);
    }

    /// Steps the loaded island up to step `end`. If it repeats on the way, it stops at the next step whose state is the
    /// same as at step `target`. Returns `None` if `go_on` says no.
    fn follow(
        &mut self,
        target: &BigUint,
        mut end: u64,
        IslandStepper { kernel, state, .. }: &mut IslandStepper,
        go_on: &mut dyn FnMut() -> bool,
    ) -> Option<()> {
        while state.step < end {
            go_on().then_some(())?;
            let next_save = if let Knowledge::Searching { saved_at, .. } = self.knowledge {
                saved_at.saturating_mul(2).max(FIRST_SAVE)
            } else {
                u64::MAX
            };
            match (
                kernel.step_island(state, end.min(next_save).min(state.step.saturating_add(STEPS_PER_CHECK))),
                &mut self.knowledge,
            ) {
                (StopReason::ReachedStep, Knowledge::Searching { saved, saved_at }) if state.step == next_save => {
                    state.now.write(saved.get_or_insert_with(|| self.now.copy_unclaimed()).words_mut());
                    state.saved.clone_from(&state.now);
                    *saved_at = state.step;
                }
                (StopReason::Repeated, &mut Knowledge::Searching { saved_at, .. }) => {
                    end = state.step + steps_within(state.step - saved_at, state.step, target);
                    self.knowledge = Knowledge::Periodic { period: state.step - saved_at, spent: 0 };
                }
                (StopReason::Escaped, _) => (self.knowledge, end) = (Knowledge::Escaped, state.step),
                _ => {}
            }
        }
        state.now.write(self.now.words_mut());
        self.step = state.step;
        if let Knowledge::Escaped = self.knowledge {
            self.now.merge(&self.island.phases[state.step as usize % 2], |now, quiet| now ^ quiet);
            self.now.merge(&self.island.border(), |changed, border| changed & border);
        }
        Some(())
    }
}

/// Returns the number of steps from `from` to `to`, modulo `period`.
fn steps_within(period: u64, from: u64, to: &BigUint) -> u64 {
    to.to_u64().map_or_else(|| ((to - from) % period).to_u64().expect("a remainder"), |to| (to - from) % period)
}
