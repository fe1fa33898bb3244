//! [`Gpu`] decides what work to submit, and when. The host always has a finished generation, and the GPU may be some
//! steps ahead of it. Those steps are its *lead*.

use super::buffers::{GridBuffers, Steps};
use super::device::{LONGEST_DISPATCH, LONGEST_SUBMISSION};
use super::layout::Layout;
use super::program::Program;
use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::base::memory::{Budget, BudgetVec};
use crate::model::bitmap::Bitmap;
use crate::model::settings::Interrupt;
use crate::model::signature::{PatternHashes, Projection};
use std::time::Instant;

/// The most seconds of work that the GPU is given ahead of what the host has asked for.
pub(crate) const LONGEST_LEAD: f64 = 0.2;
/// The most dispatches in a submission. They take memory, and the GPU has nothing to do while they are recorded.
const MOST_DISPATCHES: u64 = 256;
/// The seconds that a step is assumed to take until one has been timed: once, and for each byte. Few GPUs are slower.
const SLOWEST_STEP: [f64; 2] = [1e-6, 8e-9];

/// A copy of the cells on the GPU.
pub(crate) struct Gpu {
    buffers: GridBuffers,
    program: Program,
    /// The slot that holds the generation that the host has.
    kept: usize,
    pub(super) lead: Lead,
    /// The summary of that generation. The first entry is zero if the cells equal the mark, and each of the others has
    /// a row's count and its hash.
    summary: BudgetVec<[u32; 2]>,
    is_marked: bool,
    /// The seconds that a step took, when it was last timed.
    pub(super) step_seconds: f64,
    /// The seconds that the host took to copy the last download.
    download_seconds: f64,
}

/// The steps that have been submitted beyond the generation that the host has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lead {
    steps: u64,
    /// The slot that holds the cells after those steps.
    slot: usize,
    /// Whether those cells are already on their way to the host.
    pub is_staged: bool,
}

/// The steps that will probably be wanted after an advance, which the GPU can start on early.
#[derive(Clone, Copy, Debug)]
pub(crate) enum NextSteps {
    /// Exactly this many steps, after which the cells will be read.
    Exactly(u64),
    /// Any number of steps up to this.
    AtMost(u64),
}

impl Gpu {
    /// Uploads `layers` to the device that `program` was compiled for.
    pub fn new(program: Program, layers: &[Bitmap], budget: &Budget) -> Result<Self> {
        let layout = Layout::new(layers[0].sides(), layers.len());
        let buffers = GridBuffers::new(&program.device, layout, program.shader_rule.edges, budget)?;
        buffers.upload(layers, 0, budget)?;
        let summary = BudgetVec::filled(layout.summary_bytes() as usize / 8, [0; 2], budget)?;
        let slowest = SLOWEST_STEP[0] + SLOWEST_STEP[1] * layout.padded_bytes() as f64;
        let step_seconds = program.timing.map_or(slowest, |timing| timing.on(layout).step);
        Ok(Self {
            buffers,
            program,
            kept: 0,
            lead: Lead::default(),
            summary,
            is_marked: false,
            step_seconds,
            download_seconds: 0.0,
        })
    }

    /// Returns the seconds that a step takes, and the seconds that the host spends on a download.
    pub fn step_and_download_seconds(&self) -> [f64; 2] {
        [self.step_seconds, self.download_seconds]
    }

    /// Returns the steps that have been taken in advance. They are wasted if the next advance asks for fewer.
    pub fn lead(&self) -> u64 {
        self.lead.steps
    }

    /// Takes `steps` steps from an `odd` or an even generation, downloads the cells into `layers`, and starts on the
    /// steps that are expected `next`. Returns the steps taken, which are fewer after an interrupt, but at least one.
    ///
    /// After an error, `layers` are as they were and this copy is of no more use.
    pub fn advance(
        &mut self,
        steps: u64,
        odd: bool,
        next: NextSteps,
        layers: &mut [Bitmap],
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
            self.buffers.stage(slot)?;
        }
        let download = self.buffers.receive()?;

        let (count, is_whole) = if taken == steps { self.steps_to_lead_by(next) } else { (0, false) };
        let run = Steps { count, depth: self.depth(), odd: odd != (taken % 2 == 1) };
        let ahead = if count > 0 { self.buffers.step(&self.program, run, slot, slot)? } else { slot };
        let started = Instant::now();
        download.read_into(layers, &mut self.summary);
        self.download_seconds = started.elapsed().as_secs_f64();
        // The steps that were asked for have been taken, so an error here is left for the next call to meet.
        let is_staged = is_whole && self.buffers.stage(ahead).is_ok();
        (self.kept, self.lead) = (slot, Lead { steps: count, slot: ahead, is_staged });
        Ok(taken)
    }

    /// Keeps a copy of the present cells on the GPU, to compare later ones with. Returns false if that failed.
    pub fn mark(&mut self) -> bool {
        (self.is_marked, self.lead.is_staged) = (self.buffers.set_mark(self.kept).is_ok(), false);
        self.summary[0] = [0; 2];
        self.is_marked
    }

    /// Returns whether every cell equals the copy that [`Self::mark`] kept, or `None` if there is no such copy.
    pub fn is_at_mark(&self) -> Option<bool> {
        self.is_marked.then(|| self.summary[0] == [0; 2])
    }

    /// Returns the hashes by which the cycle finder recognises the cells. They are valid only after an advance.
    pub fn hashes(&self) -> PatternHashes {
        let rows = &self.summary[1..];
        let counts = BudgetVec::collect(rows.iter().map(|&[count, _]| count.into()), self.summary.budget());
        let profile = counts.and_then(|counts| Projection::of_counts(&counts));
        PatternHashes { exact: hash_of(rows), shift_invariant: profile.ok().map(|profile| profile.key) }
    }

    /// Returns the number of steps for one dispatch.
    fn depth(&self) -> u32 {
        ((LONGEST_DISPATCH / self.step_seconds) as u32).clamp(1, self.program.depth)
    }

    /// Returns the steps of as many whole dispatches as fit in `seconds`, and of at least one.
    fn steps_within(&self, seconds: f64) -> u64 {
        let depth = u64::from(self.depth());
        ((seconds / self.step_seconds) as u64 / depth).clamp(1, MOST_DISPATCHES) * depth
    }

    /// Adds one submission of up to `most` steps to the lead, and times it. `odd` is the parity of the host's
    /// generation.
    fn take_timed_steps(&mut self, most: u64, odd: bool) -> Result<()> {
        self.buffers.wait()?;
        let (started, count, depth) = (Instant::now(), self.steps_within(LONGEST_SUBMISSION).min(most), self.depth());
        let run = Steps { count, depth, odd: odd != (self.lead.steps % 2 == 1) };
        let slot = self.buffers.step(&self.program, run, self.lead.slot, self.kept)?;
        self.lead = Lead { steps: self.lead.steps + count, slot, is_staged: false };
        self.buffers.wait()?;
        // The time of just a few steps is mostly that of the wait, so it may only lower the estimate.
        let each = started.elapsed().as_secs_f64() / count as f64;
        self.step_seconds = if count >= depth.into() { each } else { each.min(self.step_seconds) };
        Ok(())
    }

    /// Returns how many steps to take in advance, and whether they are all that will be wanted next. Steps that may be
    /// wasted are limited to about the time that the host spends on a download.
    fn steps_to_lead_by(&self, next: NextSteps) -> (u64, bool) {
        match next {
            NextSteps::Exactly(steps) => {
                let count = steps.min(self.steps_within(LONGEST_LEAD));
                (count, count == steps && count > 0)
            }
            NextSteps::AtMost(steps) => {
                (steps.min(self.steps_within((2.0 * self.download_seconds).min(LONGEST_LEAD))), false)
            }
        }
    }
}
