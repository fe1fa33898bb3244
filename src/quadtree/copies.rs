//! Counting cells from the top down: one level at a time, each square hands the number of its copies to its quadrants.
//!
//! A level may not fit in the memory that is left. If that is because its counts are long numbers, the count is made
//! modulo several short ones instead, and put together by the Chinese remainder theorem. Otherwise the level above it is
//! handed down in two halves, one after the other.

use super::layers::Subject;
use super::node::Level;
use super::store::Store;
use crate::base::hash::new_map;
use crate::base::memory::Claim;
use num_bigint::BigUint;
use std::ops::RangeInclusive;

/// A level may always take so many bytes.
const ALWAYS_ALLOWED: u64 = 128 << 10;
/// The moduli are just under this, so that a sum of remainders seldom needs a second word.
const MODULI_BELOW: u64 = 1 << 56;
/// Longer counts take more room than the rest of their entries.
const LONG_COUNT_BITS: u64 = 256;
/// A map that is growing takes up to so many times the size of its entries.
const MAP_OVERHEAD: usize = 3;

/// Squares of one level, each with the number of its copies.
type Copies<S> = Vec<(S, BigUint)>;

fn longest_count<S>(squares: &Copies<S>) -> u64 {
    squares.iter().map(|(_, copies)| copies.bits()).max().unwrap_or(0)
}

/// What an entry like one of these takes, in a container with this overhead.
fn entry_bytes<S: Subject>(squares: &Copies<S>, overhead: usize) -> u64 {
    let ids = squares.first().map_or(0, |(square, _)| size_of_val(square.ids()));
    (ids + overhead * size_of::<(S, BigUint)>()) as u64 + 2 * longest_count(squares).div_ceil(8)
}

impl Store {
    /// Counts so many kinds of cell in a square of the highest of some levels. `add` is given a square of the lowest that
    /// is not empty, and adds the cells of so many copies of it to the totals.
    pub(super) fn count_cells<S: Subject>(
        &self,
        square: &S,
        levels: RangeInclusive<Level>,
        kinds: usize,
        mut add: impl FnMut(&S, &BigUint, &mut [BigUint]),
    ) -> Vec<BigUint> {
        let mut count = |modulus| {
            let mut totals = vec![BigUint::ZERO; kinds];
            self.for_each_copied(square, &levels, modulus, |square, copies| add(square, copies, &mut totals))?;
            Some(totals)
        };
        count(None).unwrap_or_else(|| {
            let (mut totals, mut product) = (vec![BigUint::ZERO; kinds], BigUint::from(1u32));
            for modulus in (1..MODULI_BELOW).rev() {
                // There is an inverse if it has no factor in common with the earlier moduli.
                let Some(inverse) = product.modinv(&modulus.into()) else { continue };
                for (total, wanted) in totals.iter_mut().zip(count(Some(modulus)).expect("remainders are short")) {
                    let lacking = wanted + modulus - &*total % modulus;
                    *total += lacking * &inverse % modulus * &product;
                }
                product *= modulus;
                if product.bits() > 2 * u64::from(*levels.end()) + 1 {
                    break;
                }
            }
            totals
        })
    }

    /// One square may come several times, with numbers that add up. None if the numbers are too long.
    fn for_each_copied<S: Subject>(
        &self,
        square: &S,
        levels: &RangeInclusive<Level>,
        modulus: Option<u64>,
        mut visit: impl FnMut(&S, &BigUint),
    ) -> Option<()> {
        let claimed = |level: Level, squares: Copies<S>| -> (Level, Option<Claim>, Copies<S>) {
            (level, self.budget().claim(entry_bytes(&squares, 1) * squares.len() as u64).ok(), squares)
        };
        let mut waiting = vec![(*levels.end(), None, vec![(square.clone(), BigUint::from(1u32))])];
        while let Some((level, room, mut squares)) = waiting.pop() {
            if level == *levels.start() {
                squares.iter().for_each(|(square, copies)| visit(square, copies));
            } else if let Some(mut below) = self.hand_down(&squares, level) {
                drop((room, squares));
                modulus.iter().for_each(|modulus| below.iter_mut().for_each(|(_, copies)| *copies %= *modulus));
                waiting.push(claimed(level - 1, below));
            } else if longest_count(&squares) < LONG_COUNT_BITS {
                let others = squares.split_off(squares.len() / 2);
                squares.shrink_to_fit();
                drop(room);
                waiting.extend([claimed(level, squares), claimed(level, others)]);
            } else {
                return None;
            }
        }
        Some(())
    }

    /// None if the level below would take over half of the room.
    fn hand_down<S: Subject>(&self, squares: &Copies<S>, level: Level) -> Option<Copies<S>> {
        let most = ALWAYS_ALLOWED.max(self.budget().room() / 2) / entry_bytes(squares, MAP_OVERHEAD);
        let mut below = new_map::<S, BigUint>();
        for (square, copies) in squares {
            let quadrants = square.quadrants(self).into_iter().filter(|it| !it.is_blank(self, level - 1));
            quadrants.for_each(|quadrant| *below.entry(quadrant).or_default() += copies);
            if below.len() as u64 > most {
                return None;
            }
        }
        Some(below.into_iter().collect())
    }
}

#[test]
fn the_copies_add_up_alike_when_there_is_no_room_for_a_whole_level() {
    use super::node::{LEAF_LEVEL, NodeId, Quad};
    use crate::kernel::Square;

    let (budget, mut random) = (crate::base::memory::Budget::new(Some(64 << 20)), fastrand::Rng::with_seed(0));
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
    let cells: u32 = (0..store.leaves.len()).map(|leaf| store.square(NodeId::leaf(leaf)).population()).sum();
    let visits_to_count = |store: &Store| {
        let mut visits = 0;
        let totals = store.count_cells(&root, LEAF_LEVEL..=1000, 2, |&leaf, copies, totals| {
            totals[0] += copies;
            totals[1] += copies * store.square(leaf).population();
            visits += 1;
        });
        assert_eq!(totals, [4096, cells].map(|count| BigUint::from(3u32).pow(1000 - level) * count));
        visits
    };
    assert_eq!(visits_to_count(&store), 4096);
    let _all_the_room = budget.claim(budget.room()).unwrap();
    assert_eq!(visits_to_count(&store), 4096 * 2001usize.div_ceil(56), "each modulus takes a pass");
}
