//! The dense engine on a graphics card: every cell of a bitmap at every step.
//!
//! A `shader` is written for the rule, and `tuning` picks the shape of its tiles. A `field` is a grid's buffers on the
//! `device`, in some `layout`.
//!
//! Steps count only once their cells have reached the host, so a device that is lost takes no finished generation with
//! it. They come with a `receipt`, and a device that has left out any work is taken to be lost. While the host copies and
//! prints the cells, the card is already on the steps that will probably be wanted next.

mod device;
mod field;
mod layout;
mod receipt;
mod shader;
#[cfg(test)]
mod tests;
mod tuning;

pub(crate) use device::{Device, Software};
pub(crate) use layout::Layout;
pub(crate) use shader::Stepping;
pub(crate) use tuning::{Program, Timing};

use crate::base::error::Result;
use crate::base::hash::digest;
use crate::base::memory::{Budget, Buffer};
use crate::model::grid::Grid;
use crate::model::profile::{Keys, Profile};
use crate::model::settings::Interrupt;
use field::{Field, Steps};
use std::time::Instant;

/// In seconds. A desktop's watchdog resets a card that spends half a second or more on one dispatch.
const LONGEST_DISPATCH: f64 = 0.05;
/// An interrupt is heeded between submissions, and the card idles for a moment there.
const LONGEST_SUBMISSION: f64 = 0.025;
/// The card goes no farther than this ahead of the host, in seconds.
pub(crate) const LONGEST_LEAD: f64 = 0.2;
/// In a submission. They take memory, and the card has nothing to do while they are recorded.
const MOST_DISPATCHES: u64 = 256;
/// Until a step has been timed, it is taken to need this long, and this long for each byte. Few devices are slower.
const SLOWEST_STEP: [f64; 2] = [1e-6, 8e-9];

/// A copy of some cells on the card.
pub(crate) struct Gpu {
    field: Field,
    program: Program,
    /// The slot of the generation that the host has.
    kept: usize,
    lead: Lead,
    /// Of the same generation.
    tally: Buffer<[u32; 2]>,
    is_marked: bool,
    /// In seconds, as last timed: a step, and reading a download.
    step: f64,
    reading: f64,
}

/// The steps that have been submitted beyond the generation that the host has.
#[derive(Clone, Copy, Debug, Default)]
struct Lead {
    steps: u64,
    slot: usize,
    /// Whether their cells are on the way to the host.
    is_staged: bool,
}

/// What will probably be wanted after some steps.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sequel {
    /// Exactly so many more.
    Exactly(u64),
    /// Up to so many.
    AtMost(u64),
}

impl Gpu {
    pub fn new(program: Program, layers: &[Grid], budget: &Budget) -> Result<Self> {
        let layout = Layout::new(layers[0].sides(), layers.len());
        let field = Field::new(&program.device, layout, program.stepping.edges, budget)?;
        field.upload(layers, 0, budget)?;
        let tally = Buffer::filled(layout.tally_bytes() as usize / 8, [0; 2], budget)?;
        let slowest = SLOWEST_STEP[0] + SLOWEST_STEP[1] * layout.padded_bytes() as f64;
        let step = program.timing.map_or(slowest, |timing| timing.on(layout).step);
        Ok(Self { field, program, kept: 0, lead: Lead::default(), tally, is_marked: false, step, reading: 0.0 })
    }

    /// In seconds: a step, and what the host spends on a download.
    pub fn pace(&self) -> [f64; 2] {
        [self.step, self.reading]
    }

    /// The steps that it has taken in advance. They are wasted if it is asked for fewer.
    pub fn lead(&self) -> u64 {
        self.lead.steps
    }

    /// Steps on from an odd or an even generation, and puts the cells in `layers`. Returns the steps taken: at least one,
    /// and all unless it is interrupted. After an error `layers` are as they were, and it is of no more use.
    pub fn advance(
        &mut self,
        steps: u64,
        odd: bool,
        sequel: Sequel,
        layers: &mut [Grid],
        interrupt: &Interrupt,
    ) -> Result<u64> {
        if self.lead.steps > steps {
            self.lead = Lead { slot: self.kept, ..Lead::default() };
        }
        while self.lead.steps < steps && (self.lead.steps == 0 || interrupt.check().is_ok()) {
            self.take_timed_steps(steps - self.lead.steps, odd)?;
        }
        let Lead { steps: taken, slot, is_staged } = self.lead;
        if !is_staged {
            self.field.stage(slot)?;
        }
        let download = self.field.receive()?;

        let (count, is_whole) = if taken == steps { self.steps_to_lead_by(sequel) } else { (0, false) };
        let run = Steps { count, depth: self.depth(), odd: odd != (taken % 2 == 1) };
        let ahead = if count > 0 { self.field.step(&self.program, run, slot, slot)? } else { slot };
        let started = Instant::now();
        download.read_into(layers, &mut self.tally);
        self.reading = started.elapsed().as_secs_f64();
        // The steps have been taken, so an error here is left for the next call to meet.
        let is_staged = is_whole && self.field.stage(ahead).is_ok();
        (self.kept, self.lead) = (slot, Lead { steps: count, slot: ahead, is_staged });
        Ok(taken)
    }

    /// Keeps a copy of the cells on the card, to compare later ones with.
    pub fn mark(&mut self) -> bool {
        (self.is_marked, self.lead.is_staged) = (self.field.set_mark(self.kept).is_ok(), false);
        self.tally[0] = [0; 2];
        self.is_marked
    }

    /// Whether every cell is as it was marked, if it has been.
    pub fn is_at_mark(&self) -> Option<bool> {
        self.is_marked.then(|| self.tally[0] == [0; 2])
    }

    /// Of the cells after some steps.
    pub fn keys(&self) -> Keys {
        let rows = &self.tally[1..];
        let counts = Buffer::collect(rows.iter().map(|&[count, _]| count.into()), self.tally.budget());
        let profile = counts.and_then(|counts| Profile::of_counts(&counts));
        Keys { in_place: digest(rows), anywhere: profile.ok().map(|profile| profile.key) }
    }

    fn depth(&self) -> u32 {
        ((LONGEST_DISPATCH / self.step) as u32).clamp(1, self.program.depth)
    }

    /// The steps of the whole dispatches that fit in some seconds, and at least of one.
    fn steps_within(&self, seconds: f64) -> u64 {
        let depth = u64::from(self.depth());
        ((seconds / self.step) as u64 / depth).clamp(1, MOST_DISPATCHES) * depth
    }

    /// Adds one submission, of up to so many steps, to the lead. `odd` is of the generation that is kept.
    fn take_timed_steps(&mut self, most: u64, odd: bool) -> Result<()> {
        self.field.wait()?;
        let (started, count, depth) = (Instant::now(), self.steps_within(LONGEST_SUBMISSION).min(most), self.depth());
        let run = Steps { count, depth, odd: odd != (self.lead.steps % 2 == 1) };
        let slot = self.field.step(&self.program, run, self.lead.slot, self.kept)?;
        self.lead = Lead { steps: self.lead.steps + count, slot, is_staged: false };
        self.field.wait()?;
        // The time of a few steps is mostly that of the wait.
        let each = started.elapsed().as_secs_f64() / count as f64;
        self.step = if count >= depth.into() { each } else { each.min(self.step) };
        Ok(())
    }

    /// With whether they are all that will be wanted. Those that may be wasted take only as long as reading does.
    fn steps_to_lead_by(&self, sequel: Sequel) -> (u64, bool) {
        match sequel {
            Sequel::Exactly(steps) => {
                let count = steps.min(self.steps_within(LONGEST_LEAD));
                (count, count == steps && count > 0)
            }
            Sequel::AtMost(steps) => (steps.min(self.steps_within((2.0 * self.reading).min(LONGEST_LEAD))), false),
        }
    }
}
