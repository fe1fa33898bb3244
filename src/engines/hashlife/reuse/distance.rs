//! The *distance* between two uses of a RESULT: how many different RESULTs were looked up in between.
//!
//! It is found as the number of look-ups in between, less those whose RESULT has been looked up again since.

use super::large::{filled, prefetch};
use super::record::Record;
use crate::model::stats::Reuse;
use crate::quadtree::BLOCK_LEVEL;

/// At each level, the first `ALL_MEASURED` distances are all measured. After that only one in `ONE_IN` is, and it
/// stands for the others. That number shares no factor with nine or four, so every position within a RESULT is sampled
/// alike.
const ALL_MEASURED: u64 = 1 << 14;
const ONE_IN: u64 = 31;
/// How many look-ups ahead to prefetch, which is enough to cover a trip to memory.
const LOOKUPS_AHEAD: usize = 32;
const NEVER: u32 = u32::MAX;
const WORD: usize = u64::BITS as usize;
/// Each count in the tree is the sum of this many words, or of this many counts of the height below.
const FAN: usize = 32;

/// A set of positions that can quickly count its members in a range. It has a bit for each, and a tree of counts above.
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

    /// Returns how many members there are from `position` onwards. There must be none beyond `last`.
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

/// The distances of one level, in a bin for each power of two.
#[derive(Clone)]
struct Histogram {
    first_uses: u64,
    bins: [u64; u32::BITS as usize + 1],
    /// The bin of the last distance that was measured.
    bin: usize,
    /// How many look-ups so far were not first uses.
    reuses: u64,
}

impl Record {
    /// Returns a histogram of the distances for each level, from the blocks up.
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
