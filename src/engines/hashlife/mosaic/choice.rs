//! Whether to make a jump by a mosaic, and of which level.
//!
//! A mosaic saves the RESULTs that the recursion would have computed above its level, and the last jump shows about how
//! many those are. It costs a look-up for each piece that is awake at each step, and the last mosaic shows about how
//! many those are. One level down there are twice as many steps, and more pieces. The level with the greatest gain is
//! chosen, if any has one.
//!
//! That saving may be false. If the pattern is about to repeat, the upper levels must be computed in the end anyway,
//! and the mosaics have only put that off. No count can foresee this, so the loss is bounded instead: all the mosaics
//! of a run may cost only a share of the RESULTs that it computes. What is left of that share is the *credit*.
//!
//! Nothing here reads a clock, so a run on one thread makes the same choices every time. Costs are in units of one
//! look-up by a mosaic. Lengths of jumps are exponents, as the recursion is given them.

use super::pieces::{count_pieces, room};
use crate::quadtree::{BLOCK_LEVEL, LEAF_LEVEL, Level, Store, Tree};

/// The cost of computing a RESULT, apart from the RESULTs that it needs.
const RESULT_COST: f64 = 12.0;
/// The cost of a step, apart from its look-ups.
const STEP_COST: f64 = 6.0;
/// The cost of adding a piece to a mosaic, of its first step, and of putting it back in a tree.
const PIECE_COST: f64 = 20.0;
/// The same for a piece that is cut out of the root, with the two empty ones that it usually brings.
const CUT_COST: f64 = 3.0 * PIECE_COST;
/// The share of the cost of a run's RESULTs that its mosaics may cost. A higher share gains a little more on computers,
/// and loses more on guns and puffers.
const MOST_SHARE: f64 = 0.3;
/// A mosaic that has started may cost this many times the credit, since what it has spent is lost if it is given up.
const OVERDRAFT: f64 = 1.5;
/// How many times as many pieces are awake one level down. It is between 1, for a lone signal, and 4, for a soup.
const MORE_AWAKE_BELOW: f64 = 1.6;
/// A mosaic is used only if it is expected to gain this share of the jump's cost.
const LEAST_GAIN: f64 = 0.05;
/// A mosaic's pace is not judged until it has cost this share of its budget.
const PATIENCE: f64 = 1.0 / 16.0;
/// A mosaic says nothing of the pattern once the run has computed this many times as many RESULTs as it had then.
const SHELF_LIFE: f64 = 4.0;
/// A machine may well rest for one jump. So each jump is taken to have at least this share of the last one's misses.
const LEAST_OF_LAST: f64 = 0.25;
/// A jump that computes fewer RESULTs than this has little to save, and finds them in the processor's cache.
const FEWEST_MISSES: f64 = 32768.0;
/// Only trees below this level are cut up, so that places and steps can be counted in 64 bits.
const LEVELS: Level = 62;

/// How many RESULTs were computed at each level.
#[derive(Clone, Copy)]
pub(in crate::engines::hashlife) struct Misses([f64; LEVELS as usize]);

impl Misses {
    const NONE: Self = Self([0.0; _]);

    /// Returns all that a `store` has counted.
    pub fn of(store: &Store) -> Self {
        let mut all = Self::NONE;
        let levels = all.0[LEAF_LEVEL as usize..].iter_mut();
        levels.zip(store.counters.misses_by_level()).for_each(|(misses, count)| *misses = count as f64);
        all
    }

    pub fn since(&self, before: &Self) -> Self {
        Self(std::array::from_fn(|level| self.0[level] - before.0[level]))
    }

    fn at(&self, level: Level) -> f64 {
        self.0[level as usize]
    }

    fn above(&self, level: Level) -> f64 {
        self.0[level as usize + 1..].iter().sum()
    }
}

/// What a mosaic has done.
#[derive(Clone, Copy, Debug)]
pub(in crate::engines::hashlife) struct Effort {
    /// The level of the squares whose RESULTs it takes. Its pieces are one level lower.
    pub level: Level,
    pub steps: u64,
    /// The look-ups of all but the first two steps, for which every piece is awake.
    pub lookups: u64,
    /// The pieces that it has held, empty or not.
    pub pieces: usize,
    /// Whether it has found the RESULT of its jump.
    pub has_finished: bool,
}

impl Effort {
    fn cost(self) -> f64 {
        self.lookups as f64 + STEP_COST * self.steps as f64 + PIECE_COST * self.pieces as f64
    }

    /// Returns how many pieces would be awake at an average step of the same pattern, in a mosaic of some `level`.
    fn awake_at(self, level: Level) -> f64 {
        let awake = self.lookups as f64 / (self.steps.max(3) - 2) as f64;
        awake * MORE_AWAKE_BELOW.powi(self.level as i32 - level as i32)
    }
}

/// A decision to make a jump by a mosaic.
#[derive(Clone, Copy, Debug)]
pub(in crate::engines::hashlife) struct Plan {
    pub level: Level,
    pub steps: u64,
    /// How many pieces are not empty at the start.
    pub pieces: usize,
    /// The most that its steps may cost. That is what the recursion would spend above that level, if there is credit.
    pub budget: f64,
}

impl Plan {
    /// Returns whether a mosaic that has made this `effort` should be given up. The recursion then starts the jump
    /// again, whatever has been done so far. So it is the steps that remain that must be within the budget.
    #[inline]
    pub fn has_failed(&self, effort: Effort) -> bool {
        let (spent, steps_left) = (effort.cost() - CUT_COST * self.pieces as f64, self.steps - effort.steps);
        spent > PATIENCE * self.budget && spent * steps_left as f64 > self.budget * effort.steps as f64
    }
}

/// Returns the steps that a mosaic of this `level` takes in a jump of length `k`.
fn steps(level: Level, k: u32) -> f64 {
    2f64.powi(k as i32 + 2 - level as i32)
}

/// The evidence from the jumps so far.
pub(in crate::engines::hashlife) struct MosaicChoice {
    /// The length of the last jump, and the RESULTs that the recursion would compute in another like it.
    k: u32,
    misses: Misses,
    /// The last mosaic, and what `all_misses` was when it ended.
    last_mosaic: Option<(Effort, f64)>,
    /// The RESULTs that all the jumps have computed, and the cost of all their mosaics.
    all_misses: f64,
    spent: f64,
    /// A level and a budget that take the place of the choice.
    #[cfg(test)]
    pub forced: Option<(Level, f64)>,
}

impl MosaicChoice {
    pub fn new() -> Self {
        Self {
            k: 0,
            misses: Misses::NONE,
            last_mosaic: None,
            all_misses: 0.0,
            spent: 0.0,
            #[cfg(test)]
            forced: None,
        }
    }

    /// Returns the best mosaic for a jump of length `k` from this `root`, by so many `threads`.
    pub fn plan(&self, store: &Store, root: Tree, k: u32, threads: usize) -> Option<Plan> {
        #[cfg(test)]
        if let Some((level, budget)) = self.forced {
            let (_, pieces) = count_pieces(store, root, 1 << 20).find(|&(at, _)| at == level)?;
            return Some(Plan { level, steps: steps(level, k) as u64, pieces, budget });
        }
        // A far longer jump than the last may well cost the recursion little more.
        let longer = self.times_as_long(k).min(2.0);
        if longer * self.misses.above(LEAF_LEVEL) < FEWEST_MISSES || root.level >= LEVELS {
            return None;
        }
        // Threads share out the RESULTs, but each of them makes all the look-ups.
        let result_cost = RESULT_COST / threads as f64;
        let cost_above = |level| longer * self.misses.above(level) * result_cost;
        let most_pieces = ((cost_above(BLOCK_LEVEL) / 2.0 / CUT_COST) as usize).min(room(store) / threads);
        let mosaic = self.last_mosaic.filter(|&(_, then)| self.all_misses < SHELF_LIFE * then);
        let (mut best, mut most_gain, mut new) = (None, LEAST_GAIN * cost_above(LEAF_LEVEL), 0.0f64);
        for (level, pieces) in count_pieces(store, root, most_pieces).filter(|&(level, _)| level <= k) {
            // With no mosaic to go by, hope that nothing is awake but one part of each square that is new.
            new = new.max(self.misses.at(level) / steps(level, self.k));
            let awake = mosaic.map_or(new, |(effort, _)| effort.awake_at(level).min(pieces as f64));
            let (steps, saving) = (steps(level, k), cost_above(level));
            let cost = (awake + STEP_COST) * steps + CUT_COST * pieces as f64;
            let credit = MOST_SHARE * (self.all_misses * result_cost + cost_above(LEAF_LEVEL) - saving) - self.spent;
            if saving - cost > most_gain && cost < credit {
                let plan = Plan { level, steps: steps as u64, pieces, budget: saving.min(OVERDRAFT * credit) };
                (best, most_gain) = (Some(plan), saving - cost);
            }
        }
        best
    }

    /// Records a jump of length `k`, the RESULTs that were computed in it, and its `mosaic` if it had one.
    pub fn record(&mut self, k: u32, mut misses: Misses, mosaic: Option<Effort>) {
        self.all_misses += misses.above(LEAF_LEVEL);
        self.spent += mosaic.map_or(0.0, Effort::cost);
        self.last_mosaic = mosaic.map(|effort| (effort, self.all_misses)).or(self.last_mosaic);
        if let Some(effort) = mosaic.filter(|effort| effort.has_finished) {
            // Each level that was left out is taken to miss as often as the mosaic's own, if it has so many look-ups.
            for level in effort.level + 1..=k + 2 {
                misses.0[level as usize] = misses.at(effort.level).min(effort.awake_at(level) * steps(level, k));
            }
        }
        let earlier = self.times_as_long(k).min(1.0) * LEAST_OF_LAST;
        self.misses = Misses(std::array::from_fn(|level| misses.0[level].max(earlier * self.misses.0[level])));
        self.k = k;
    }

    /// Returns how many times as many generations a jump of length `k` has as the last.
    fn times_as_long(&self, k: u32) -> f64 {
        2f64.powi(k as i32 - self.k as i32)
    }
}
