//! The dense engine on a graphics card. Between legs the cells are in the host's bitmaps, and the card has only a copy.

use super::window::Window;
use super::{Advance, Leg, Tempo, gpu_bytes, output_bytes};
use crate::base::error::Result;
use crate::base::memory::Claim;
use crate::engines::gpu::{Gpu, LONGEST_LEAD, Layout, Sequel};
use crate::model::grid::Grid;
use crate::model::profile::Keys;
use crate::model::stats::Method;
use crate::planner::Setup;
use crate::planner::cells::Cells;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::time::Instant;

/// A multiple of the commonest periods, and of the steps in any dispatch.
const GRAIN: u64 = 96;
/// For a card that takes long over that many.
const FINE_GRAIN: u64 = 2;
/// Every leg ends with a download, so it is at least as long as this many, if it may be.
const DOWNLOADS_PER_LEG: f64 = 4.0;
/// The waits in any leg, in seconds.
const LATENCY: f64 = 200e-6;

pub(super) struct GpuRunner {
    layers: Vec<Grid>,
    window: Window,
    /// Made when a leg needs it.
    gpu: Option<Gpu>,
    /// The seconds that its legs have taken.
    spent: f64,
    output_room: Claim,
}

fn grain(step_seconds: f64) -> u64 {
    if GRAIN as f64 * step_seconds < LONGEST_LEAD { GRAIN } else { FINE_GRAIN }
}

impl GpuRunner {
    pub fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        let (window, layers) = Window::around(cells, gpu_bytes, setup)?;
        Ok(Self { layers, window, gpu: None, spent: 0.0, output_room: setup.budget.empty_claim() })
    }

    /// Takes out the copy on the card, or makes one. So a leg that fails leaves none.
    fn take_gpu(&mut self, steps_ahead: f64, setup: &Setup) -> Result<Gpu> {
        if self.window.steps_left() == 0 && !self.window.renew(&self.layers, &setup.system) {
            self.shed();
            (self.window, self.layers) = Window::around(self.cells(), gpu_bytes, setup)?;
        }
        let layout = Layout::new(self.layers[0].sides(), self.layers.len());
        self.output_room.resize(output_bytes(self.layers[0].sides(), setup) * self.layers.len() as u64)?;
        let is_outdone = |gpu: &Gpu| setup.card.tune(layout, self.spent, [steps_ahead, gpu.pace()[0]], setup);
        match self.gpu.take().filter(|gpu| !is_outdone(gpu)) {
            Some(gpu) => Ok(gpu),
            None => Gpu::new(setup.card.program(layout, setup)?, &self.layers, &setup.budget),
        }
    }
}

impl Advance for GpuRunner {
    fn method(&self) -> Method {
        Method::Gpu
    }

    fn advance(&mut self, mut leg: Leg, setup: &Setup) -> Result<BigUint> {
        let mut gpu = self.take_gpu(leg.ahead, setup)?;
        let (started, [step, reading]) = (Instant::now(), gpu.pace());
        let most = leg.most.to_u64().unwrap_or(u64::MAX);
        leg.wanted = leg.wanted.max((DOWNLOADS_PER_LEG * reading / step) as u64);
        let steps = leg.steps(grain(step)).max(gpu.lead()).min(most).min(self.window.steps_left());
        let sequel = match leg.next_gap {
            _ if steps < most => Sequel::AtMost(most - steps),
            Some(gap) => Sequel::Exactly(gap.min((leg.ahead as u64).saturating_sub(steps))),
            None => Sequel::AtMost((leg.ahead as u64).saturating_sub(steps)),
        };
        let taken = gpu.advance(steps, leg.odd, sequel, &mut self.layers, &setup.settings.interrupt)?;
        self.window.note_steps(taken);
        (self.gpu, self.spent) = (Some(gpu), self.spent + started.elapsed().as_secs_f64());
        Ok(taken.into())
    }

    fn shed(&mut self) {
        self.gpu = None;
        self.output_room.shrink(0);
    }

    fn cells(&self) -> Cells<'_> {
        self.window.cells(&self.layers)
    }

    fn keys(&mut self, _setup: &Setup) -> Keys {
        self.gpu.as_ref().expect("keys are made after a leg").keys()
    }

    fn mark(&mut self) -> bool {
        self.gpu.as_mut().is_some_and(Gpu::mark)
    }

    fn is_at_mark(&self) -> Option<bool> {
        self.gpu.as_ref()?.is_at_mark()
    }

    /// The clock does come into this one: cards differ a thousandfold.
    fn tempo(&self, gap: u64, _setup: &Setup) -> Tempo {
        let [own, reading] = self.gpu.as_ref().map_or([LATENCY, 0.0], Gpu::pace);
        let keys = (LATENCY + reading) / own;
        // A leg that ends early wastes the steps that were taken towards the next stop.
        let lead = if gap as f64 * own < LONGEST_LEAD { gap as f64 } else { 0.0 };
        Tempo { step: Some(own), grain: grain(own), keys, halt: lead / 2.0 }
    }
}
