//! Recognising a state that has been seen before, perhaps in another place. Nothing here is proof.

use super::topology::Size;
use crate::base::error::Result;
use crate::base::hash::digest;
use crate::base::memory::Buffer;

/// When the row or column counts of a torus repeat, many shifts fit them. This many are worth trying one by one.
pub(crate) const MOST_GUESSES: usize = 9;

/// Hashes of a state. They can be compared only with those that the same engine makes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Keys {
    pub in_place: u64,
    /// One that stays the same if the cells move, unless the engine has no use for that.
    pub anywhere: Option<u64>,
}

/// The populations of a torus's columns, or of its rows, as a ring with no starting point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Profile {
    pub key: u64,
    /// Where the least rotation of the ring starts.
    anchor: i64,
    /// How many rotations are the least.
    repeats: u64,
}

impl Profile {
    /// `lines` has the place and the count of each line that is not empty, in order. It is used up.
    pub fn new(lines: &mut [(i64, u64)], side: u64) -> Self {
        // Each place becomes the distance to the next.
        let first = lines.first().map_or(0, |&(at, _)| at);
        lines.iter_mut().rfold(first + side as i64, |next, (at, _)| std::mem::replace(at, next - *at));
        let (start, period) = least_rotation(lines);
        let anchor = first + lines[..start].iter().map(|&(distance, _)| distance).sum::<i64>();
        lines.rotate_left(start);
        Self { key: digest(&*lines), anchor, repeats: (lines.len() / period).max(1) as u64 }
    }

    pub fn of_counts(counts: &Buffer<u64>) -> Result<Self> {
        let mut lines = Buffer::new(counts.budget());
        lines.room_for(counts.len())?.extend((0..).zip(counts.iter().copied()).filter(|&(_, count)| count > 0));
        Ok(Self::new(&mut lines, counts.len() as u64))
    }

    /// The shortest few shifts that would turn the columns and rows of one state into those of another, in order. Only
    /// if there are fewer than [`MOST_GUESSES`] are they sure to be all.
    pub fn guesses(old: [Self; 2], new: [Self; 2], size: Size) -> Vec<[i64; 2]> {
        let [across, down]: [Vec<i64>; 2] = [0, 1].map(|axis| {
            let spacing = (size.sides()[axis] / old[axis].repeats) as i64;
            let least = (new[axis].anchor - old[axis].anchor).rem_euclid(spacing);
            let nearest = if least * 2 > spacing { least - spacing } else { least };
            let outwards = if nearest > 0 { -spacing } else { spacing };
            let count =
                if old[axis].key == new[axis].key { old[axis].repeats.min(MOST_GUESSES as u64) as i64 } else { 0 };
            (0..count).map(|n| nearest + outwards * if n % 2 == 0 { -n / 2 } else { n / 2 + 1 }).collect()
        });
        let mut shifts: Vec<_> = across.iter().flat_map(|&dx| down.iter().map(move |&dy| [dx, dy])).collect();
        shifts.sort_by_key(|[dx, dy]| dx.abs() + dy.abs());
        shifts.truncate(MOST_GUESSES);
        shifts
    }
}

/// Sorts by key, and adds up the counts of equal keys.
pub(crate) fn totals<K: Ord>(mut counts: Buffer<(K, u64)>) -> Buffer<(K, u64)> {
    counts.sort_unstable();
    counts.as_vec().dedup_by(|(key, count), (kept, total)| {
        *total = total.wrapping_add(if key == kept { *count } else { 0 });
        key == kept
    });
    counts
}

/// Where the least rotation of a ring starts, and the ring's period. Two candidates race; a loser skips all that it
/// had matched, since none of those places can start the least rotation either.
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
