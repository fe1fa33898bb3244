//! The distance between two uses of a RESULT: how many others were looked up in between, each counted once.
//!
//! That is the number of look-ups in between, less those that have since been repeated.

use super::Record;
use super::large::{filled, prefetch};
use crate::model::stats::Reuse;
use crate::quadtree::BLOCK_LEVEL;

/// A level's first so many distances are all measured. After that each one that is stands for a few, whose number has no
/// factor in common with the nine and the four blocks of a square.
const ALL_MEASURED: u64 = 1 << 14;
const ONE_IN: u64 = 31;
/// Enough to cover a trip to memory.
const LOOKUPS_AHEAD: usize = 32;
const NEVER: u32 = u32::MAX;
const WORD: usize = u64::BITS as usize;
/// The words, or the counts, that one count above them sums.
const FAN: usize = 32;

/// A set of positions: a bit for each, and above the bits a tree of counts.
struct Positions {
    bits: Vec<u64>,
    counts: [Vec<u32>; 3],
}

impl Positions {
    fn new(end: usize) -> Self {
        Self {
            bits: vec![0; end / WORD + 1],
            counts: [1, 2, 3].map(|height| vec![0; end / WORD / FAN.pow(height) + 1]),
        }
    }

    #[inline]
    fn insert(&mut self, position: usize) {
        self.bits[position / WORD] |= 1 << (position % WORD);
        (1..).zip(&mut self.counts).for_each(|(height, counts)| counts[position / WORD / FAN.pow(height)] += 1);
    }

    /// How many there are from one position on. None is beyond the `last`.
    fn count_from(&self, position: usize, last: usize) -> usize {
        let after = |height: u32| {
            let [own, last] = [position, last].map(|position| position / WORD / FAN.pow(height));
            let last = if height < 3 { last.min(own | (FAN - 1)) } else { last };
            own + 1..last + 1
        };
        let in_word = (self.bits[position / WORD] >> (position % WORD)).count_ones();
        let in_words: u32 = self.bits[after(0)].iter().map(|word| word.count_ones()).sum();
        let above: u32 = (1..).zip(&self.counts).flat_map(|(height, counts)| &counts[after(height)]).sum();
        (in_word + in_words + above) as usize
    }
}

#[derive(Clone)]
struct Histogram {
    first_uses: u64,
    bins: [u64; u32::BITS as usize + 1],
    /// The bin of the last distance that was measured, and the later uses so far.
    bin: usize,
    reuses: u64,
}

impl Record {
    /// A histogram for each level, from the blocks up.
    pub(super) fn distances(&self) -> Vec<Reuse> {
        let top = self.levels.iter().copied().max().map_or(0, usize::from);
        let mut histograms = vec![Histogram { first_uses: 0, bins: [0; 33], bin: 0, reuses: 0 }; top + 1];
        let (mut results, mut repeated) = (filled(self.levels.len(), (NEVER, 0)), Positions::new(self.lookups.len()));
        results.iter_mut().zip(&self.levels).for_each(|(result, &level)| result.1 = level);
        for (now, lookup) in self.lookups.iter().enumerate() {
            self.lookups.get(now + LOOKUPS_AHEAD).inspect(|later| prefetch(&results[later.result()]));
            if !lookup.is_counted() {
                repeated.insert(now);
                continue;
            }
            let (last_use, level) = &mut results[lookup.result()];
            let (then, histogram) = (std::mem::replace(last_use, now as u32), &mut histograms[usize::from(*level)]);
            if then == NEVER {
                histogram.first_uses += 1;
                continue;
            }
            let then = then as usize;
            repeated.insert(then);
            if histogram.reuses < ALL_MEASURED || histogram.reuses.is_multiple_of(ONE_IN) {
                let distance = now - then - repeated.count_from(then, now);
                histogram.bin = (usize::BITS - distance.leading_zeros()) as usize;
            }
            histogram.bins[histogram.bin] += 1;
            histogram.reuses += 1;
        }
        let of_level = |(level, Histogram { first_uses, bins, .. })| {
            let end = bins.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
            Reuse { level, first_uses, distances: bins[..end].into() }
        };
        (0..).zip(histograms).skip(BLOCK_LEVEL as usize).map(of_level).collect()
    }
}
