//! A record's jumps again, with no cells, in several models of a store at once.
//!
//! What a model has lost is made again from the look-ups that made it in the record. That is done in batches, as
//! Hashlife does it, for the order matters: one square at a time would need up to five times the memory.

use super::lanes::{Epochs, Flags, LANES, Lanes};
use super::large::{filled, prefetch};
use super::record::{Lookup, Record};
use crate::model::grid::set_bits;
use std::ops::Range;

/// Below its cliff, a lane would take as long as the run itself does there. So the lowest is dropped once it has had
/// this many times the misses of a store that loses nothing, and a share of the run has been made again.
const CLIFF: f64 = 2.1;
const SPARE_SHARE: u64 = 32;
/// So many RESULTs are made in a moment.
const FEW: u64 = 1 << 13;
const WORD: usize = u64::BITS as usize;

/// The different RESULTs that one is made from: up to nine, and then up to four.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Recipe {
    nine: Stage<9>,
    four: Stage<4>,
    was_made: bool,
}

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
    /// Nearly half of all look-ups repeat one of the same stage, and could not miss.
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

pub(super) struct Outcome {
    pub misses: u64,
    /// If the lane was dropped, its misses then for each of the next lane's.
    pub excess: Option<f64>,
}

pub(super) struct Replay {
    roots: Vec<u32>,
    recipes: Vec<Recipe>,
    last_used: Vec<Epochs>,
    /// The RESULTs that are being made, with the lanes that have lost each.
    making: Vec<(u32, Flags)>,
    /// Those that are wanted next, with the place in `making` of the one that each is for.
    wanted: Vec<[u32; 2]>,
    width: usize,
    lanes: Lanes,
    excesses: [Option<f64>; LANES],
    /// RESULTs made for the first time, and again.
    firsts: u64,
    remade: u64,
    /// How many must have been made again before a lane is next dropped, and between one drop and another.
    next_drop: u64,
    spare: u64,
}

impl Replay {
    /// For a record of so many different `results`.
    pub fn new(record: &Record, results: u64, lanes: Lanes, width: usize) -> Self {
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
            width,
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
        self.drop_a_lane_if_dear();
        self.take_stage(batch.clone(), |recipe| &recipe.nine);
        self.take_stage(batch.clone(), |recipe| &recipe.four);
        // That may have taken many epochs.
        for batch in self.making[batch].chunks(u8::MAX.into()) {
            let mut tally = self.lanes.tally();
            batch.iter().for_each(|&(result, lanes)| _ = tally.look_up(&mut self.last_used[result as usize], lanes));
            self.lanes.count(tally.used, [0; LANES]);
        }
    }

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

    /// Looks up so many of the `wanted`, and makes those that any of their lanes has lost.
    fn look_up(&mut self, count: usize) {
        let Self { recipes, last_used, making, wanted, lanes, .. } = self;
        let (first, last_used) = (making.len(), &mut last_used[..]);
        // As in Hashlife itself, nearly all the time would go to waiting for memory.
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
        (first..end).step_by(self.width).for_each(|start| self.make(start..end.min(start.saturating_add(self.width))));
        self.making.truncate(first);
    }

    fn drop_a_lane_if_dear(&mut self) {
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
