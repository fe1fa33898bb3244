//! Finds the fastest shader for the GPU at hand, by a short trial. The trial steps an empty grid, since logic takes
//! equally long on any cells.

use super::buffers::{GridBuffers, Steps};
use super::device::{Device, LONGEST_DISPATCH, LONGEST_SUBMISSION};
use super::layout::{GREATEST_DEPTH, Layout};
use super::program::{Program, Timing};
use super::shader::ShaderRule;
use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use crate::model::bitmap::Bitmap;
use crate::model::settings::Interrupt;
use std::sync::Arc;
use std::time::Instant;

/// A trial starts on no further shader once it has taken this share of the time that the whole run would take with the
/// best so far. Most of a trial's time goes on compiling.
const SHARE_OF_RUN: f64 = 0.1;
/// Nor does a trial start on a further shader after this many seconds.
const LONGEST_TRIAL: f64 = 3.0;
/// The most shapes of tile that are tried.
const MOST_SHAPES: usize = 5;
/// The numbers of steps in a dispatch that are tried. More steps save memory traffic, but need a larger halo.
const DEPTHS: [u32; 3] = [8, 16, GREATEST_DEPTH];
/// A timing lasts at least this many seconds, so that the wait at its end is a small part of it.
const SHORTEST_TIMING: f64 = LONGEST_SUBMISSION / 8.0;

impl Program {
    /// Returns the fastest shader that a trial finds, for a run of `steps` steps. An interrupt cuts the trial short.
    pub fn tuned(
        device: &Arc<Device>,
        shader_rule: ShaderRule,
        layout: Layout,
        steps: f64,
        budget: &Budget,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let (started, shapes) = (Instant::now(), device.shapes(layout)?);
        let buffers = GridBuffers::new(device, layout, shader_rule.edges, budget)?;
        let (mut best, mut step) = Self::new(device, shader_rule, shapes[0])?.at_best_depth(&buffers)?;
        for &shape in shapes.iter().take(MOST_SHAPES).skip(1) {
            let time_allowed = (SHARE_OF_RUN * steps * step).min(LONGEST_TRIAL);
            if started.elapsed().as_secs_f64() > time_allowed || interrupt.check().is_err() {
                break;
            }
            let rival = Self::new(device, shader_rule, shape)?.at_best_depth(&buffers)?;
            if rival.1 < step {
                (best, step) = rival;
            }
        }
        Ok(Self { timing: Some(Timing { layout, step, download: download_seconds(&buffers, budget)? }), ..best })
    }

    /// Times this shader at several depths. Returns it with the best depth, and the seconds that a step then takes.
    fn at_best_depth(self, buffers: &GridBuffers) -> Result<(Self, f64)> {
        let time = |depth: u32, dispatches: u64| {
            let (started, count) = (Instant::now(), u64::from(depth) * dispatches);
            buffers.step(&self, Steps { count, depth, odd: false }, 0, 0)?;
            buffers.wait().map(|()| started.elapsed().as_secs_f64())
        };
        // The first dispatch is not counted, because the driver may have left some work for it.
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

/// Returns the seconds that a download takes. The second of two is timed, since the first has to fault in its pages.
fn download_seconds(buffers: &GridBuffers, budget: &Budget) -> Result<f64> {
    let layout = buffers.layout();
    let mut layers = Bitmap::layers(layout.layers(), layout.sides(), budget)?;
    let (mut summary, mut seconds) = (BudgetVec::filled(layout.summary_bytes() as usize / 8, [0; 2], budget)?, 0.0);
    for _ in 0..2 {
        let started = Instant::now();
        buffers.stage(0)?;
        buffers.receive()?.read_into(&mut layers, &mut summary);
        seconds = started.elapsed().as_secs_f64();
    }
    Ok(seconds)
}
