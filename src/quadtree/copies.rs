//! How often each square of some level occurs in a tree.
//!
//! One level at a time, each square hands the number of its copies down to its quadrants. If a level has more squares
//! than there is room for, the one above it is handed down in two parts, one after the other.

use super::layers::Subject;
use super::node::Level;
use super::store::Store;
use crate::hash::new_map;
use crate::memory::Claim;
use num_bigint::BigUint;

/// A level may always take so many bytes.
const ALWAYS_ALLOWED: u64 = 128 << 10;
/// Longer counts are parted into their high and low digits. Parting the squares would save less, and would make both
/// parts visit what they share.
const LONG_COUNT_BITS: u64 = 1024;
/// A map that is growing takes up to so many times the size of its entries.
const MAP_OVERHEAD: usize = 4;

/// Some squares of one level, each with a number of copies that is to be multiplied by 2^`shift`.
struct Part<S> {
    level: Level,
    squares: Vec<(S, BigUint)>,
    shift: u64,
    _room: Option<Claim>,
}

fn longest_count<S>(squares: &[(S, BigUint)]) -> u64 {
    squares.iter().map(|(_, copies)| copies.bits()).max().unwrap_or(0)
}

/// The bytes that a square and its count may have on the heap.
fn heap_bytes(square: &impl Subject, count_bits: u64) -> u64 {
    size_of_val(square.ids()) as u64 + 2 * count_bits.div_ceil(8) + 32
}

impl Store {
    /// Visits the squares of a `lower` level that are not empty, with the number of their copies in a square. One may
    /// come several times, with numbers that add up.
    pub(super) fn for_each_copied<S: Subject>(
        &self,
        square: S,
        level: Level,
        lower: Level,
        mut visit: impl FnMut(S, BigUint),
    ) {
        let mut parts = vec![Part { level, squares: vec![(square, 1u32.into())], shift: 0, _room: None }];
        while let Some(part) = parts.pop() {
            if part.level <= lower {
                part.squares.into_iter().for_each(|(square, copies)| visit(square, copies << part.shift));
            } else if let Some(below) = self.hand_down(&part) {
                let (level, shift) = (part.level - 1, part.shift);
                drop(part);
                parts.push(self.part(level, below, shift));
            } else {
                parts.extend(self.halves(part));
            }
        }
    }

    fn part<S: Subject>(&self, level: Level, squares: Vec<(S, BigUint)>, shift: u64) -> Part<S> {
        let each = squares.first().map_or(0, |(square, _)| heap_bytes(square, longest_count(&squares)));
        let bytes = (each + size_of::<(S, BigUint)>() as u64) * squares.len() as u64;
        Part { level, squares, shift, _room: self.budget().claim(bytes).ok() }
    }

    /// None if the level below would take over half of the room.
    fn hand_down<S: Subject>(&self, Part { level, squares, .. }: &Part<S>) -> Option<Vec<(S, BigUint)>> {
        let on_heap = squares.first().map_or(0, |(square, _)| heap_bytes(square, longest_count(squares)));
        let each = on_heap + (MAP_OVERHEAD * size_of::<(S, BigUint)>()) as u64;
        let (most, mut below) = (ALWAYS_ALLOWED.max(self.budget().room() / 2) / each, new_map::<S, BigUint>());
        for (square, copies) in squares {
            let quadrants = square.quadrants(self).into_iter().filter(|it| !it.is_blank(self, level - 1));
            quadrants.for_each(|quadrant| *below.entry(quadrant).or_default() += copies);
            if below.len() as u64 > most {
                return None;
            }
        }
        Some(below.into_iter().collect())
    }

    fn halves<S: Subject>(&self, Part { level, mut squares, shift, _room }: Part<S>) -> [Part<S>; 2] {
        let (others, more_shift) = match longest_count(&squares) {
            bits @ LONG_COUNT_BITS.. => {
                let take_high_digits = |(square, copies): &mut (S, BigUint)| {
                    let high = &*copies >> (bits / 2);
                    *copies = &*copies - (&high << (bits / 2));
                    (square.clone(), high)
                };
                (squares.iter_mut().map(take_high_digits).collect(), bits / 2)
            }
            _ => (squares.split_off(squares.len() / 2), 0),
        };
        squares.shrink_to_fit();
        drop(_room);
        [self.part(level, squares, shift), self.part(level, others, shift + more_shift)]
    }
}

#[test]
fn the_copies_add_up_alike_when_there_is_no_room_for_a_whole_level() {
    use super::node::{LEAF_LEVEL, NodeId, Quad};
    use crate::kernel::Square;

    let (budget, mut random) = (crate::memory::Budget::new(Some(64 << 20)), fastrand::Rng::with_seed(0));
    let mut store = Store::new(&crate::Settings::default(), &budget);
    store.empty(1000).unwrap();
    let leaves = (0..4096).map(|_| store.leaf(&Square::from_rows(|_| random.u32(..))).unwrap());
    let (mut squares, mut level) = (Vec::from_iter(leaves), LEAF_LEVEL);
    while squares.len() > 1 {
        squares = squares.as_chunks().0.iter().map(|&quadrants| store.join(Quad(quadrants)).unwrap()).collect();
        level += 1;
    }
    // Three copies at each further level make long counts with no round number.
    let root =
        (level..1000).fold(squares[0], |id, level| store.join(Quad([id, id, id, store.known_empty(level)])).unwrap());
    let count = |store: &Store| {
        let (mut copies, mut visits) = (new_map::<NodeId, BigUint>(), 0);
        store.for_each_copied(root, 1000, LEAF_LEVEL, |leaf, more| {
            *copies.entry(leaf).or_default() += more;
            visits += 1;
        });
        assert!(copies.len() == 4096 && copies.values().all(|count| *count == BigUint::from(3u32).pow(1000 - level)));
        visits
    };
    assert_eq!(count(&store), 4096);
    let _all_the_room = budget.claim(budget.room()).unwrap();
    assert_eq!(count(&store), 2 * 4096, "the high and the low digits come apart");
}
