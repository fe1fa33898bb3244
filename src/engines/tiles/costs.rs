//! What passes cost, roughly, and so how long they should be and how many threads should share them.

use super::lattice::Lattice;
use crate::base::workers::Workers;
use crate::kernel::states::Stepper;
use crate::kernel::tile::{HALO, HEIGHT};
use crate::model::automaton::System;

/// Fetching a layer of a tile and putting it back takes about this long, in seconds.
const HANDLING: f64 = 70e-9;
/// So many tiles stay in the cache from pass to pass, and each of the others takes so many seconds to arrive.
const CACHED_TILES: f64 = 8000.0;
const CACHE_MISS: f64 = 200e-9;
/// With less of a pass each, in seconds, threads spend longer meeting than they save.
const SECONDS_PER_THREAD: f64 = 12e-6;
/// What any pass costs, in tiles: lanes that have none are stepped all the same.
const IDLE_TILES: f64 = 1.5;

/// The seconds that a pass takes over one whole tile.
pub(super) fn pass_seconds(steps: usize, stepper: &Stepper) -> f64 {
    HANDLING * super::slots(stepper) as f64 + (steps * 64 * (HEIGHT + steps)) as f64 * stepper.seconds_per_cell() * 1.1
}

/// A tile sleeps if it is the same after so many steps, which are two of its longest passes.
pub(crate) fn sleeping_period(stepper: &Stepper) -> u64 {
    if stepper.is_circuit() { 2 * (HALO / stepper.range) as u64 } else { 2 }
}

/// The work of so many sheets with so many cells, in whole tiles. Any sheet costs as much as a few rows.
#[inline]
pub(crate) fn sheet_load(sheets: usize, cells: u64) -> f64 {
    (cells as i64 + 3 * 64 * sheets as i64) as f64 * (1.0 / (64 * HEIGHT) as f64)
}

pub(super) fn threads(awake: f64, pass_seconds: f64, workers: &Workers) -> usize {
    workers.count((awake * pass_seconds * (1.0 / SECONDS_PER_THREAD)) as u32 as usize)
}

/// The best length of pass for stops that are `gap` steps apart, and the tiles then awake on average. The `favourite`
/// is kept unless another is clearly better.
pub(super) fn best_pass(
    tiles: f64,
    awake: f64,
    gap: u64,
    most: usize,
    favourite: usize,
    stepper: &Stepper,
) -> (usize, f64) {
    // A last pass of another length wakes all the tiles, as do the two after it.
    let woken =
        |steps: usize| if gap.is_multiple_of(steps as u64) { 0.0 } else { 3.0 * tiles * steps as f64 / gap as f64 };
    let cost = |&(steps, awake): &(usize, f64)| {
        // Under the longest pass more periods sleep.
        let bias = if steps == favourite { 0.9 } else { 1.0 } * if steps == HALO { 0.8 } else { 1.0 };
        bias * awake * pass_seconds(steps, stepper) / steps as f64
    };
    // With no three alike in a row, nothing would sleep, and so nothing would show that the cells have settled.
    let lets_tiles_sleep = |&steps: &usize| gap.is_multiple_of(steps as u64) || gap >= 3 * steps as u64;
    let lengths = (1..=gap.min(most as u64) as usize).filter(lets_tiles_sleep);
    let passes = lengths.map(|steps| (steps, awake + woken(steps)));
    passes.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("a gap is a step at least")
}

/// The seconds that a step takes, in passes of some length.
pub(crate) fn step_seconds(awake: f64, steps: usize, stepper: &Stepper, workers: &Workers) -> f64 {
    let pass = pass_seconds(steps, stepper);
    let tiles = awake + if stepper.is_circuit() { IDLE_TILES } else { 0.0 };
    (tiles * pass / Workers::speed_up(threads(awake, pass, workers)) + (awake - CACHED_TILES).max(0.0) * CACHE_MISS)
        / steps as f64
}

/// The same in the best passes, if stops are `gap` steps apart.
pub(crate) fn best_step_seconds(
    tiles: f64,
    awake: f64,
    gap: u64,
    system: &System,
    stepper: &Stepper,
    workers: &Workers,
) -> f64 {
    let (steps, awake) =
        best_pass(tiles, awake, gap, Lattice::new(system, stepper.is_circuit()).longest_pass, 0, stepper);
    step_seconds(awake, steps, stepper, workers)
}
