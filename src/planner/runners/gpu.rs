//! The adapter for the GPU. Between segments the cells are in bitmaps in the host's memory and the GPU has only a copy,
//! so losing the device loses no finished generation.

use super::memory::{gpu_bytes, output_bytes};
use super::runner::{Costs, Runner, Segment};
use super::window::Window;
use crate::base::error::Result;
use crate::base::memory::Claim;
use crate::engines::gpu::{Gpu, LONGEST_LEAD, Layout, NextSteps};
use crate::model::bitmap::Bitmap;
use crate::model::signature::PatternHashes;
use crate::model::stats::Method;
use crate::planner::cells::Cells;
use crate::planner::setup::Setup;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::time::Instant;

/// The usual unit of a segment's length. It is a multiple of the commonest periods, and of the steps in any dispatch.
const GRANULARITY: u64 = 96;
/// The unit when [`GRANULARITY`] steps would take too long.
const FINE_GRANULARITY: u64 = 2;
/// Every segment ends with a download, so where possible a segment lasts at least as long as this many downloads. A
/// higher number wastes less time on downloads, and reports back less often.
const DOWNLOADS_PER_SEGMENT: f64 = 4.0;
/// The seconds that any segment spends waiting for the device.
const LATENCY: f64 = 200e-6;

pub(super) struct GpuRunner {
    layers: Vec<Bitmap>,
    window: Window,
    /// The copy of the cells on the GPU, which is made when a segment needs it.
    gpu: Option<Gpu>,
    /// The seconds that this runner's segments have taken.
    spent: f64,
    /// Memory that is reserved so that the cells can always be converted for output.
    output_room: Claim,
}

fn granularity(step_seconds: f64) -> u64 {
    if GRANULARITY as f64 * step_seconds < LONGEST_LEAD { GRANULARITY } else { FINE_GRANULARITY }
}

impl GpuRunner {
    pub fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        let (window, layers) = Window::around(cells, gpu_bytes, setup)?;
        Ok(Self { layers, window, gpu: None, spent: 0.0, output_room: setup.budget.empty_claim() })
    }

    /// Takes the GPU's copy of the cells out of `self`, or makes a new one if there is none or a better shader has been
    /// found. The caller puts it back only after a successful segment, so a failed one leaves no stale copy.
    fn take_gpu(&mut self, steps_ahead: f64, setup: &Setup) -> Result<Gpu> {
        if self.window.steps_left() == 0 && !self.window.renew(&self.layers, &setup.system) {
            self.free_scratch();
            (self.window, self.layers) = Window::around(self.cells(), gpu_bytes, setup)?;
        }
        let layout = Layout::new(self.layers[0].sides(), self.layers.len());
        self.output_room.resize(output_bytes(self.layers[0].sides(), setup) * self.layers.len() as u64)?;
        let Setup { system, settings, budget, .. } = setup;
        let has_better_shader = |gpu: &Gpu| {
            setup.gpu.tune(
                layout,
                self.spent,
                [steps_ahead, gpu.step_and_download_seconds()[0]],
                system,
                settings,
                budget,
            )
        };
        match self.gpu.take().filter(|gpu| !has_better_shader(gpu)) {
            Some(gpu) => Ok(gpu),
            None => Gpu::new(setup.gpu.program(layout, system, settings)?, &self.layers, budget),
        }
    }
}

impl Runner for GpuRunner {
    fn method(&self) -> Method {
        Method::Gpu
    }

    fn advance(&mut self, mut segment: Segment, setup: &Setup) -> Result<BigUint> {
        let mut gpu = self.take_gpu(segment.steps_ahead, setup)?;
        let (started, [step, download]) = (Instant::now(), gpu.step_and_download_seconds());
        let max_steps = segment.max_steps.to_u64().unwrap_or(u64::MAX);
        segment.wanted_steps = segment.wanted_steps.max((DOWNLOADS_PER_SEGMENT * download / step) as u64);
        let steps = segment.steps(granularity(step)).max(gpu.lead()).min(max_steps).min(self.window.steps_left());
        let next_steps = match segment.next_gap {
            _ if steps < max_steps => NextSteps::AtMost(max_steps - steps),
            Some(gap) => NextSteps::Exactly(gap.min((segment.steps_ahead as u64).saturating_sub(steps))),
            None => NextSteps::AtMost((segment.steps_ahead as u64).saturating_sub(steps)),
        };
        let taken = gpu.advance(steps, segment.odd, next_steps, &mut self.layers, &setup.settings.interrupt)?;
        self.window.record_steps(taken);
        (self.gpu, self.spent) = (Some(gpu), self.spent + started.elapsed().as_secs_f64());
        Ok(taken.into())
    }

    fn free_scratch(&mut self) {
        self.gpu = None;
        self.output_room.shrink(0);
    }

    fn cells(&self) -> Cells<'_> {
        self.window.cells(&self.layers)
    }

    fn hashes(&mut self, _setup: &Setup) -> PatternHashes {
        self.gpu.as_ref().expect("hashes are made after a segment").hashes()
    }

    fn save_state(&mut self) -> bool {
        self.gpu.as_mut().is_some_and(Gpu::mark)
    }

    fn is_at_saved_state(&self) -> Option<bool> {
        self.gpu.as_ref()?.is_at_mark()
    }

    /// These costs are timed, unlike any other engine's, because GPUs differ in speed a thousandfold.
    fn costs(&self, gap: u64, _setup: &Setup) -> Costs {
        let [step, download] = self.gpu.as_ref().map_or([LATENCY, 0.0], Gpu::step_and_download_seconds);
        let hashing_cost = (LATENCY + download) / step;
        // A segment that ends early wastes the steps that the GPU has already taken towards the next stop.
        let lead = if gap as f64 * step < LONGEST_LEAD { gap as f64 } else { 0.0 };
        Costs { step_seconds: Some(step), granularity: granularity(step), hashing_cost, early_end_cost: lead / 2.0 }
    }
}
