//! Cheap signatures by which a pattern is recognised when it recurs, perhaps in another place.
//!
//! Equal signatures only suggest equal patterns. The caller proves a match by comparing the cells.
//!
//! On a torus a pattern has no bounding box to measure its position from. But moving it only rotates the list of its
//! rows' populations. So that list is rotated into a standard position, the one that sorts first, and then hashed:
//!
//! ```text
//!   populations of the rows    0 3 1 0 0 2      the hash is the same for both, and the difference
//!   two rows farther south     0 2 0 3 1 0      between the two rotations is the distance moved
//! ```

use super::topology::Size;
use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::base::memory::BudgetVec;

/// The most shifts that are worth trying one by one. Many shifts fit if the populations of the rows or columns repeat.
pub(crate) const MOST_CANDIDATE_SHIFTS: usize = 9;

/// Two hashes of a pattern. They can be compared only with hashes that the same engine has made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatternHashes {
    /// A hash that depends on where the cells are.
    pub exact: u64,
    /// A hash that stays the same when all the cells are moved, or `None` if the engine provides none.
    pub shift_invariant: Option<u64>,
}

/// A signature of the populations of a torus's rows, or of its columns, taken as a ring with no starting point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
    /// A hash of the ring, which is the same for all its rotations.
    pub key: u64,
    /// The row or column at which the ring's least rotation starts.
    anchor: i64,
    /// How many times the ring repeats itself, which is how many of its rotations are equal.
    repeats: u64,
}

impl Projection {
    /// Returns the signature of a ring of `side` rows or columns. `lines` has the position and the population of each
    /// one that is not empty, in order of position. Its contents are overwritten.
    pub fn new(lines: &mut [(i64, u64)], side: u64) -> Self {
        // Replace each position by the distance to the next, which moving the pattern does not change.
        let first = lines.first().map_or(0, |&(at, _)| at);
        lines.iter_mut().rfold(first + side as i64, |next, (at, _)| std::mem::replace(at, next - *at));
        let (start, period) = least_rotation(lines);
        let anchor = first + lines[..start].iter().map(|&(distance, _)| distance).sum::<i64>();
        lines.rotate_left(start);
        Self { key: hash_of(&*lines), anchor, repeats: (lines.len() / period).max(1) as u64 }
    }

    /// Returns the signature of a ring, given the population of every row or column in it.
    pub fn of_counts(counts: &BudgetVec<u64>) -> Result<Self> {
        let mut lines = BudgetVec::new(counts.budget());
        lines.reserve(counts.len())?.extend((0..).zip(counts.iter().copied()).filter(|&(_, count)| count > 0));
        Ok(Self::new(&mut lines, counts.len() as u64))
    }

    /// Returns shifts that would turn the columns and rows of `old` into those of `new`, shortest first. There are at
    /// most [`MOST_CANDIDATE_SHIFTS`], and only if there are fewer is the list sure to be complete.
    pub fn candidate_shifts(old: [Self; 2], new: [Self; 2], size: Size) -> Vec<[i64; 2]> {
        let [across, down]: [Vec<i64>; 2] = [0, 1].map(|axis| {
            let spacing = (size.sides()[axis] / old[axis].repeats) as i64;
            let least = (new[axis].anchor - old[axis].anchor).rem_euclid(spacing);
            let nearest = if least * 2 > spacing { least - spacing } else { least };
            let outwards = if nearest > 0 { -spacing } else { spacing };
            let count = if old[axis].key == new[axis].key {
                old[axis].repeats.min(MOST_CANDIDATE_SHIFTS as u64) as i64
            } else {
                0
            };
            (0..count).map(|n| nearest + outwards * if n % 2 == 0 { -n / 2 } else { n / 2 + 1 }).collect()
        });
        let mut shifts: Vec<_> = across.iter().flat_map(|&dx| down.iter().map(move |&dy| [dx, dy])).collect();
        shifts.sort_by_key(|[dx, dy]| dx.abs() + dy.abs());
        shifts.truncate(MOST_CANDIDATE_SHIFTS);
        shifts
    }
}

/// Sorts `counts` by key, and merges the entries with equal keys by adding their counts.
pub(crate) fn sum_by_key<K: Ord>(mut counts: BudgetVec<(K, u64)>) -> BudgetVec<(K, u64)> {
    counts.sort_unstable();
    counts.as_vec().dedup_by(|(key, count), (kept, total)| {
        *total = total.wrapping_add(if key == kept { *count } else { 0 });
        key == kept
    });
    counts
}

/// Returns the index at which the lexicographically least rotation of `ring` starts, and the ring's period.
///
/// Two candidate starts are compared item by item. When they differ, the greater one skips all the items that it had
/// matched, since no rotation that starts among those can be the least either. So the search takes linear time.
fn least_rotation<T: Ord>(ring: &[T]) -> (usize, usize) {
    let (mut best, mut rival, mut matched, length) = (0, 1, 0, ring.len());
    while rival < length && matched < length {
        let at = |start: usize| ring.get(start + matched).unwrap_or_else(|| &ring[start + matched - length]);
        match at(best).cmp(at(rival)) {
            std::cmp::Ordering::Equal => matched += 1,
            std::cmp::Ordering::Less => (rival, matched) = (rival + matched + 1, 0),
            std::cmp::Ordering::Greater => {
                best = rival.max(best + matched + 1);
                (rival, matched) = (best + 1, 0);
            }
        }
    }
    (best, if matched == length && length > 0 { rival - best } else { length.max(1) })
}

#[test]
fn the_least_rotation_and_period_of_every_short_ring_are_found() {
    for (length, number) in (1..=7).flat_map(|length| (0..3usize.pow(length)).map(move |number| (length, number))) {
        let ring: Vec<usize> = (0..length).map(|place| number / 3usize.pow(place) % 3).collect();
        let rotated = |by: usize| [&ring[by..], &ring[..by]].concat();
        let start = (0..ring.len()).min_by_key(|&by| rotated(by)).unwrap();
        let period = (1..=ring.len()).find(|&by| rotated(by) == ring).unwrap();
        assert_eq!(least_rotation(&ring), (start, period), "{ring:?}");
    }
}
