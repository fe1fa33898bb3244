//! What passes cost, roughly, and so how long they should be and how many threads should share them.

use super::lattice::Lattice;
use crate::kernel::states::Stepper;
use crate::kernel::tile::{HALO, HEIGHT};
use crate::model::area::Area;
use crate::model::automaton::System;
use crate::workers::Workers;

/// Fetching a layer of a tile and putting it back takes about this long, in seconds.
const HANDLING: f64 = 70e-9;
/// With less of a pass each, in seconds, threads spend longer meeting than they save.
const SECONDS_PER_THREAD: f64 = 12e-6;
/// What any pass costs, in tiles: lanes that have none are stepped all the same.
const IDLE_TILES: f64 = 1.5;

/// The seconds that a pass takes over one whole tile.
pub(super) fn pass_seconds(steps: usize, stepper: &Stepper) -> f64 {
    HANDLING * stepper.coding.layers() as f64
        + (steps * 64 * (HEIGHT + steps)) as f64 * stepper.seconds_per_cell() * 1.1
}

/// The work of a sheet, in whole tiles. Any sheet costs as much as a few rows.
#[inline]
pub(super) fn sheet_load(sheet: Area) -> f64 {
    let [width, height] = sheet.sides().map(|side| side as u32);
    f64::from(width * height + 3 * 64) * (1.0 / (64 * HEIGHT) as f64)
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
    (awake + if stepper.is_circuit() { IDLE_TILES } else { 0.0 }) * pass
        / (steps as f64 * Workers::speed_up(threads(awake, pass, workers)))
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
