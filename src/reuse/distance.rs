//! The distance between two uses of a RESULT: how many others were looked up in between, each counted once.
//!
//! That is the number of look-ups in between that are still the latest of their RESULT. So those are kept as bits, and
//! above the bits is a tree of counts.

use super::Record;
use crate::quadtree::BLOCK_LEVEL;
use crate::stats::Reuse;

const NEVER: u32 = u32::MAX;
const WORD: usize = u64::BITS as usize;
/// The counts that one count above them sums. Their own sum takes a few vector instructions.
const FAN: usize = 16;

/// A set of positions, to which each is added in turn.
struct Latest {
    bits: Vec<u64>,
    /// How many there are in each full word, and above that in each full row of the counts below.
    counts: Vec<Vec<[u32; FAN]>>,
    len: usize,
}

impl Latest {
    fn new(capacity: usize) -> Self {
        let words = capacity / WORD + 1;
        let rows = std::iter::successors(Some(words / FAN + 1), |&rows| (rows > 1).then_some(rows / FAN + 1));
        Self { bits: vec![0; words], counts: rows.map(|rows| vec![[0; FAN]; rows]).collect(), len: 0 }
    }

    /// Adds the next position, and returns it.
    #[inline]
    fn push(&mut self) -> usize {
        self.bits[self.len / WORD] |= 1 << (self.len % WORD);
        self.len += 1;
        if self.len.is_multiple_of(WORD) {
            let mut index = self.len / WORD - 1;
            let mut count = self.bits[index].count_ones();
            for rows in &mut self.counts {
                rows[index / FAN][index % FAN] = count;
                if index % FAN < FAN - 1 {
                    break;
                }
                (count, index) = (rows[index / FAN].iter().sum(), index / FAN);
            }
        }
        self.len - 1
    }

    /// Removes a position, and returns how many there are after it.
    #[inline]
    fn remove(&mut self, position: usize) -> u32 {
        let (mut index, mut open) = (position / WORD, self.len / WORD);
        self.bits[index] ^= 1 << (position % WORD);
        let mut after = (self.bits[index] >> (position % WORD)).count_ones();
        if index == open {
            return after;
        }
        after += self.bits[open].count_ones();
        for rows in &mut self.counts {
            let row = &mut rows[index / FAN];
            after +=
                (0..).zip(&*row).map(|(at, &count)| if at > (index % FAN) as u32 { count } else { 0 }).sum::<u32>();
            row[index % FAN] -= 1;
            (index, open) = (index / FAN, open / FAN);
            if index == open {
                break;
            }
            after += rows[open].iter().sum::<u32>();
        }
        after
    }
}

impl Record {
    /// A histogram for each level, from the blocks up.
    pub(super) fn distances(&self) -> Vec<Reuse> {
        let top = self.levels.iter().copied().max().map_or(0, usize::from);
        let (mut firsts, mut histograms) = (vec![0; top + 1], vec![[0; u32::BITS as usize + 1]; top + 1]);
        let mut results = Vec::from_iter(self.levels.iter().map(|&level| (NEVER, level)));
        let mut latest = Latest::new(self.lookups.len());
        for lookup in self.lookups.iter().filter(|lookup| lookup.is_counted()) {
            let (last_use, level) = &mut results[lookup.result()];
            if *last_use == NEVER {
                firsts[usize::from(*level)] += 1;
            } else {
                let distance = latest.remove(*last_use as usize);
                histograms[usize::from(*level)][(u32::BITS - distance.leading_zeros()) as usize] += 1;
            }
            *last_use = latest.push() as u32;
        }
        let of_level = |(level, (first_uses, histogram)): (u32, (u64, [u64; 33]))| {
            let end = histogram.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
            Reuse { level, first_uses, distances: histogram[..end].into() }
        };
        (0..).zip(firsts.into_iter().zip(histograms)).skip(BLOCK_LEVEL as usize).map(of_level).collect()
    }
}
