//! Finding the fastest shader for the card at hand, by a short trial on an empty grid. Logic takes as long on any cells.

use super::device::Device;
use super::field::{Field, Steps};
use super::layout::{DEEPEST, Layout, Shape};
use super::shader::Stepping;
use super::{LONGEST_DISPATCH, LONGEST_SUBMISSION};
use crate::base::error::Result;
use crate::base::memory::{Budget, Buffer};
use crate::model::grid::Grid;
use crate::model::settings::Interrupt;
use crate::model::stats::GpuTile;
use std::sync::Arc;
use std::time::Instant;

/// A trial starts on no other shader after this share of the time that the best so far would take for the run, or after
/// so many seconds. Most of that goes on compiling.
const SHARE_OF_RUN: f64 = 0.1;
const LONGEST_TRIAL: f64 = 3.0;
const MOST_SHAPES: usize = 5;
const DEPTHS: [u32; 3] = [8, 16, DEEPEST];
/// A timing lasts at least this long, in seconds, so that the wait at its end is a small part of it.
const SHORTEST_TIMING: f64 = LONGEST_SUBMISSION / 8.0;

/// A compiled shader, and the steps that it should take in a dispatch.
#[derive(Clone)]
pub(crate) struct Program {
    pub(super) device: Arc<Device>,
    pub(super) stepping: Stepping,
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) shape: Shape,
    pub(super) depth: u32,
    pub(super) timing: Option<Timing>,
}

/// What a trial measured, in seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub layout: Layout,
    pub step: f64,
    pub download: f64,
}

impl Timing {
    /// On another grid. A smaller one may be no quicker, since it leaves more of the card idle.
    pub fn on(self, layout: Layout) -> Self {
        let times = layout.padded_bytes() as f64 / self.layout.padded_bytes() as f64;
        Self { layout, step: self.step * times.max(1.0), download: self.download * times.max(1.0) }
    }
}

impl Program {
    pub(super) fn new(device: &Arc<Device>, stepping: Stepping, shape: Shape) -> Result<Self> {
        let pipeline = device.compile("main", stepping.source(shape))?;
        Ok(Self { device: Arc::clone(device), stepping, pipeline, shape, depth: DEEPEST, timing: None })
    }

    /// The one that should be best, with no trial.
    pub fn likeliest(device: &Arc<Device>, stepping: Stepping, layout: Layout) -> Result<Self> {
        Self::new(device, stepping, device.shapes(layout)?[0])
    }

    /// The best that a trial finds, for a run of so many steps. An interrupt cuts it short.
    pub fn tuned(
        device: &Arc<Device>,
        stepping: Stepping,
        layout: Layout,
        steps: f64,
        budget: &Budget,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let (started, shapes) = (Instant::now(), device.shapes(layout)?);
        let field = Field::new(device, layout, stepping.edges, budget)?;
        let (mut best, mut step) = Self::new(device, stepping, shapes[0])?.at_best_depth(&field)?;
        for &shape in shapes.iter().take(MOST_SHAPES).skip(1) {
            let time_allowed = (SHARE_OF_RUN * steps * step).min(LONGEST_TRIAL);
            if started.elapsed().as_secs_f64() > time_allowed || interrupt.check().is_err() {
                break;
            }
            let rival = Self::new(device, stepping, shape)?.at_best_depth(&field)?;
            if rival.1 < step {
                (best, step) = rival;
            }
        }
        Ok(Self { timing: Some(Timing { layout, step, download: download_seconds(&field, budget)? }), ..best })
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    pub fn timing(&self) -> Option<Timing> {
        self.timing
    }

    pub fn can_step(&self, layout: Layout) -> bool {
        layout.allows(self.shape, &self.device.limits)
    }

    pub fn tile(&self) -> GpuTile {
        let [width, height] = self.shape.sides();
        GpuTile { width, height, threads: self.shape.threads, steps: self.depth, tuned: self.timing.is_some() }
    }

    /// With the seconds that a step then takes.
    fn at_best_depth(self, field: &Field) -> Result<(Self, f64)> {
        let time = |depth: u32, dispatches: u64| {
            let (started, count) = (Instant::now(), u64::from(depth) * dispatches);
            field.step(&self, Steps { count, depth, odd: false }, 0, 0)?;
            field.wait().map(|()| started.elapsed().as_secs_f64())
        };
        // The driver may leave work for the first dispatch.
        time(1, 1)?;
        let (mut depth, mut step) = (1, time(1, 1)?);
        for deeper in DEPTHS {
            if f64::from(deeper) * step > LONGEST_DISPATCH * 2.0 {
                break;
            }
            let (mut dispatches, mut seconds) = (1, time(deeper, 1)?);
            while seconds < SHORTEST_TIMING {
                dispatches *= 4;
                seconds = time(deeper, dispatches)?;
            }
            let each = seconds / (f64::from(deeper) * dispatches as f64);
            if each < step {
                (depth, step) = (deeper, each);
            }
        }
        Ok((Self { depth, ..self }, step))
    }
}

/// The second of two, since the first finds no pages.
fn download_seconds(field: &Field, budget: &Budget) -> Result<f64> {
    let layout = field.layout();
    let mut layers = Grid::layers(layout.layers(), layout.sides(), budget)?;
    let (mut tally, mut seconds) = (Buffer::filled(layout.tally_bytes() as usize / 8, [0; 2], budget)?, 0.0);
    for _ in 0..2 {
        let started = Instant::now();
        field.stage(0)?;
        field.receive()?.read_into(&mut layers, &mut tally);
        seconds = started.elapsed().as_secs_f64();
    }
    Ok(seconds)
}
