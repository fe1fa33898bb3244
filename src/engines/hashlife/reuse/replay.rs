//! Running the jumps of a record again, without any cells, against several models of a store at once (see `lanes.rs`).
//!
//! A RESULT that a model has lost is made again from the look-ups that made it in the record. That is done in batches,
//! as Hashlife does it, because the order matters: one square at a time would need up to five times the memory.

use super::lanes::{Epochs, Flags, LANES, Lanes};
use super::large::{filled, prefetch};
use super::record::{Lookup, Record};
use crate::model::bitmap::set_bits;
use std::ops::Range;

/// Below some limit the misses rise steeply, and replaying a lane would take as long as the real run would. So the
/// smallest lane is dropped once it has had `CLIFF` times the misses of a store that loses nothing. Before each such
/// drop, one in `SPARE_SHARE` of the run's RESULTs must have been made again.
const CLIFF: f64 = 2.1;
const SPARE_SHARE: u64 = 32;
/// No lane is dropped for fewer RESULTs than this, since they take only a moment to make again.
const FEW: u64 = 1 << 13;
const WORD: usize = u64::BITS as usize;

/// The different RESULTs that one RESULT is made from: up to nine, and then up to four.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Recipe {
    nine: Stage<9>,
    four: Stage<4>,
    was_made: bool,
}

/// The different RESULTs of one half of a recipe.
#[derive(Clone, Copy)]
struct Stage<const SIZE: usize> {
    results: [u32; SIZE],
    count: u8,
}

impl<const SIZE: usize> Default for Stage<SIZE> {
    fn default() -> Self {
        Self { results: [0; SIZE], count: 0 }
    }
}

impl<const SIZE: usize> Stage<SIZE> {
    /// Keeps one of each RESULT in `lookups`. Nearly half of all look-ups repeat another of their stage, and cannot
    /// miss.
    #[inline(always)]
    fn of(lookups: &[Lookup]) -> Self {
        let (all, mut stage) = (std::array::from_fn::<_, SIZE, _>(|at| lookups[at].result() as u32), Self::default());
        for (at, result) in all.into_iter().enumerate() {
            stage.results[usize::from(stage.count).min(SIZE - 1)] = result;
            stage.count += u8::from(all[..at].iter().fold(true, |is_new, &other| is_new & (other != result)));
        }
        stage
    }
}

/// What the replay found for one lane.
pub(super) struct Outcome {
    pub misses: u64,
    /// If the lane was dropped, the ratio of its misses to those of the next lane at that time.
    pub excess: Option<f64>,
}

pub(super) struct Replay {
    roots: Vec<u32>,
    recipes: Vec<Recipe>,
    last_used: Vec<Epochs>,
    /// A stack of the RESULTs that are being made, each with the lanes that had lost it.
    making: Vec<(u32, Flags)>,
    /// The RESULTs to look up next, each with the position in `making` of the one that it is needed for.
    wanted: Vec<[u32; 2]>,
    batch_size: usize,
    lanes: Lanes,
    excesses: [Option<f64>; LANES],
    /// How many RESULTs have been made for the first time, and how many have been made again.
    firsts: u64,
    remade: u64,
    /// The value of `remade` from which the next lane may be dropped.
    next_drop: u64,
    /// How much `remade` must grow between one drop and the next.
    spare: u64,
}

impl Replay {
    /// Prepares to replay a `record` that has so many different `results`.
    pub fn new(record: &Record, results: u64, lanes: Lanes, batch_size: usize) -> Self {
        let (mut roots, mut recipes) = (Vec::new(), filled(record.levels.len(), Recipe::default()));
        for (parent, positions) in record.groups() {
            match (parent, &record.lookups[positions]) {
                (None, root) => roots.push(root[0].result() as u32),
                (Some(parent), four @ [_, _, _, _]) => recipes[parent].four = Stage::of(four),
                (Some(parent), nine) => recipes[parent].nine = Stage::of(nine),
            }
        }
        let (last_used, spare) = (filled(recipes.len(), [0; LANES]), FEW.max(results / SPARE_SHARE));
        let (making, wanted, excesses, firsts, remade) = Default::default();
        Self {
            roots,
            recipes,
            last_used,
            making,
            wanted,
            batch_size,
            lanes,
            excesses,
            firsts,
            remade,
            next_drop: spare,
            spare,
        }
    }

    pub fn run(mut self) -> [Outcome; LANES] {
        // The roots are wanted by all the lanes.
        self.making.push((0, [u8::MAX; LANES]));
        for root in std::mem::take(&mut self.roots) {
            self.wanted = vec![[root, 0]];
            self.look_up(1);
        }
        std::array::from_fn(|lane| Outcome { misses: self.lanes.misses[lane], excess: self.excesses[lane] })
    }

    /// Makes a batch of the RESULTs in `making`.
    fn make(&mut self, batch: Range<usize>) {
        for &(result, _) in &self.making[batch.clone()] {
            let was_made = std::mem::replace(&mut self.recipes[result as usize].was_made, true);
            (self.firsts, self.remade) = (self.firsts + u64::from(!was_made), self.remade + u64::from(was_made));
        }
        self.drop_a_lane_if_slow();
        self.take_stage(batch.clone(), |recipe| &recipe.nine);
        self.take_stage(batch.clone(), |recipe| &recipe.four);
        // Many epochs may have passed meanwhile, so mark the batch as used in the present one.
        for batch in self.making[batch].chunks(u8::MAX.into()) {
            let mut tally = self.lanes.tally();
            batch.iter().for_each(|&(result, lanes)| _ = tally.look_up(&mut self.last_used[result as usize], lanes));
            self.lanes.count(tally.used, [0; LANES]);
        }
    }

    /// Looks up one `stage` of the recipe of each RESULT in a batch.
    #[inline(always)]
    fn take_stage<const SIZE: usize>(&mut self, batch: Range<usize>, stage: impl Fn(&Recipe) -> &Stage<SIZE>) {
        self.wanted.resize(self.wanted.len().max(SIZE * batch.len()), [0; 2]);
        let mut count = 0;
        for place in batch {
            let stage = stage(&self.recipes[self.making[place].0 as usize]);
            self.wanted[count..][..SIZE].copy_from_slice(&stage.results.map(|result| [result, place as u32]));
            count += usize::from(stage.count);
        }
        self.look_up(count);
    }

    /// Looks up the first `count` of the `wanted` RESULTs, and makes those that any lane which wants them has lost.
    fn look_up(&mut self, count: usize) {
        let Self { recipes, last_used, making, wanted, lanes, .. } = self;
        let (first, last_used) = (making.len(), &mut last_used[..]);
        // As in Hashlife itself, nearly all the time would otherwise go to waiting for memory.
        wanted[..count].iter().for_each(|&[result, _]| prefetch(&last_used[result as usize]));
        for wanted in wanted[..count].chunks(WORD) {
            let (mut tally, mut are_lost, mut losers) = (lanes.tally(), 0, [[0; LANES]; WORD]);
            for (at, (&[result, place], losers)) in wanted.iter().zip(&mut losers).enumerate() {
                *losers = tally.look_up(&mut last_used[result as usize], making[place as usize].1);
                are_lost |= u64::from(u128::from_ne_bytes(*losers) != 0) << at;
            }
            for (result, losers) in set_bits(are_lost).map(|at| (wanted[at][0], losers[at])) {
                prefetch(&recipes[result as usize]);
                making.push((result, losers));
            }
            lanes.count(tally.used, tally.missed);
        }
        let end = making.len();
        (first..end)
            .step_by(self.batch_size)
            .for_each(|start| self.make(start..end.min(start.saturating_add(self.batch_size))));
        self.making.truncate(first);
    }

    fn drop_a_lane_if_slow(&mut self) {
        let Lanes { are_going, misses, .. } = &mut self.lanes;
        if self.remade >= self.next_drop
            && let Some(lane) = are_going.iter().position(|&is_going| is_going != 0)
            && misses[lane] as f64 > CLIFF * self.firsts as f64
        {
            self.excesses[lane] = Some(misses[lane] as f64 / *misses.get(lane + 1).unwrap_or(&self.firsts) as f64);
            (are_going[lane], self.next_drop) = (0, self.remade + self.spare);
        }
    }
}
