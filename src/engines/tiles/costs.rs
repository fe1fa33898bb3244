//! Estimates what passes cost, and so decides how long they should be and how many threads should share them.

use super::lattice::Lattice;
use super::store::slots;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::states::Stepper;
use crate::kernel::tile::{HALO, HEIGHT};
use crate::model::automaton::System;

/// The rough seconds that it takes to fetch one slot of a tile, and to put it back.
const SECONDS_PER_SLOT: f64 = 70e-9;
/// The number of tiles that stay in the cache from pass to pass.
const CACHED_TILES: f64 = 8000.0;
/// The seconds that it takes to fetch any other tile from memory.
const CACHE_MISS_SECONDS: f64 = 200e-9;
/// The least work for each thread in a pass. With less, threads spend longer waiting for each other than they save.
const SECONDS_PER_THREAD: f64 = 12e-6;
/// The fixed cost of a pass, in tiles. Lanes that have no tile are stepped all the same.
const IDLE_TILES: f64 = 1.5;
/// The cost of the present length of pass is multiplied by this, because a change of length wakes every tile.
const FAVOURITE_BIAS: f64 = 0.9;
/// The cost of the longest pass is multiplied by this, because more periods sleep under it.
const LONGEST_BIAS: f64 = 0.8;

/// Estimates the seconds that a pass of `steps` steps takes over one whole tile.
pub(super) fn pass_seconds(steps: usize, stepper: &Stepper) -> f64 {
    SECONDS_PER_SLOT * slots(stepper) as f64 + (steps * 64 * (HEIGHT + steps)) as f64 * stepper.seconds_per_cell() * 1.1
}

/// Returns the number of steps in two of the longest passes. A tile sleeps if its period divides this.
pub(crate) fn sleeping_period(stepper: &Stepper) -> u64 {
    if stepper.is_circuit() { 2 * (HALO / stepper.range) as u64 } else { 2 }
}

/// Returns the work, in whole tiles, of stepping `bitmaps` byte grids that have `cells` cells in all. Each grid has a
/// fixed cost of a few rows.
#[inline]
pub(crate) fn byte_grid_load(bitmaps: usize, cells: u64) -> f64 {
    (cells as i64 + 3 * 64 * bitmaps as i64) as f64 * (1.0 / (64 * HEIGHT) as f64)
}

/// Returns the number of threads for a pass over `awake` tiles that take `pass_seconds` each.
pub(super) fn threads(awake: f64, pass_seconds: f64, workers: &WorkerPool) -> usize {
    workers.threads_for((awake * pass_seconds * (1.0 / SECONDS_PER_THREAD)) as u32 as usize)
}

/// Returns the best length of pass, up to `most`, and the average number of tiles that are then awake. `awake` of the
/// `tiles` are active, and the cells are read every `gap` steps. The `favourite` length is kept unless another is
/// clearly better.
pub(super) fn best_pass(
    tiles: f64,
    awake: f64,
    gap: u64,
    most: usize,
    favourite: usize,
    stepper: &Stepper,
) -> (usize, f64) {
    // A shorter pass at the end of each gap wakes all the tiles, and they stay awake for the two passes after it.
    let woken =
        |steps: usize| if gap.is_multiple_of(steps as u64) { 0.0 } else { 3.0 * tiles * steps as f64 / gap as f64 };
    let cost = |&(steps, awake): &(usize, f64)| {
        let bias =
            if steps == favourite { FAVOURITE_BIAS } else { 1.0 } * if steps == HALO { LONGEST_BIAS } else { 1.0 };
        bias * awake * pass_seconds(steps, stepper) / steps as f64
    };
    // Without three equal passes in a row nothing would sleep, and so nothing would show that the cells have settled.
    let lets_tiles_sleep = |&steps: &usize| gap.is_multiple_of(steps as u64) || gap >= 3 * steps as u64;
    let lengths = (1..=gap.min(most as u64) as usize).filter(lets_tiles_sleep);
    let passes = lengths.map(|steps| (steps, awake + woken(steps)));
    passes.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("a gap is a step at least")
}

/// Estimates the seconds that one step takes, with `awake` tiles in passes of `steps` steps.
pub(crate) fn step_seconds(awake: f64, steps: usize, stepper: &Stepper, workers: &WorkerPool) -> f64 {
    let pass = pass_seconds(steps, stepper);
    let tiles = awake + if stepper.is_circuit() { IDLE_TILES } else { 0.0 };
    (tiles * pass / WorkerPool::speed_up(threads(awake, pass, workers))
        + (awake - CACHED_TILES).max(0.0) * CACHE_MISS_SECONDS)
        / steps as f64
}

/// Estimates the seconds that one step takes in passes of the best length, if the cells are read every `gap` steps.
pub(crate) fn best_step_seconds(
    tiles: f64,
    awake: f64,
    gap: u64,
    system: &System,
    stepper: &Stepper,
    workers: &WorkerPool,
) -> f64 {
    let (steps, awake) =
        best_pass(tiles, awake, gap, Lattice::new(system, stepper.is_circuit()).longest_pass, 0, stepper);
    step_seconds(awake, steps, stepper, workers)
}
