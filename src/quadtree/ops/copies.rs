//! Counting cells from the top down.
//!
//! The root occurs once. One level at a time, each square adds the number of times that it occurs, its *copies*, to
//! each of its quadrants. Only two levels of counts are held at once, which matters in a high tree, where they are long
//! numbers.
//!
//! Even one level may not fit in the memory that is left. If that is because its counts are long, the whole count is
//! made modulo several short numbers instead, and put together by the Chinese remainder theorem. Otherwise the level
//! above it is split in two, and the halves are counted one after the other.

use super::layers::SquareId;
use crate::base::hash::{FixedHashMap, new_map};
use crate::base::memory::Claim;
use crate::quadtree::node::Level;
use crate::quadtree::store::Store;
use num_bigint::BigUint;
use std::ops::{AddAssign, RangeInclusive};

/// A level may take this many bytes, however short memory is.
const ALWAYS_ALLOWED: u64 = 128 << 10;
/// The moduli are just under this, so that a sum of remainders seldom needs a second word.
const MODULI_BELOW: u64 = 1 << 56;
/// A count with this many bits takes more room than the rest of its entry.
const LONG_COUNT_BITS: u64 = 256;
/// A map that is growing takes up to this many times the size of its entries.
const MAP_OVERHEAD: usize = 3;

/// Squares of one level, each with the number of its copies.
type Copies<S> = Vec<(S, BigUint)>;

fn longest_count<S>(squares: &Copies<S>) -> u64 {
    squares.iter().map(|(_, copies)| copies.bits()).max().unwrap_or(0)
}

/// Returns the bytes of an entry like one of these `squares`, in a container that takes `overhead` times its size.
fn entry_bytes<S: SquareId>(squares: &Copies<S>, overhead: usize) -> u64 {
    let ids = squares.first().map_or(0, |(square, _)| size_of_val(square.ids()));
    (ids + overhead * size_of::<(S, BigUint)>()) as u64 + 2 * longest_count(squares).div_ceil(8)
}

impl Store {
    /// Returns a total for each of so many `kinds` of cell in a `square`, whose level is the highest of `levels`.
    ///
    /// `add` is called for the squares of the lowest of the `levels` that are not empty. It is given a square, a number
    /// of copies and the totals, and must add the cells of that many copies to the totals.
    pub(super) fn count_cells<S: SquareId>(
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
                // The product has an inverse only if this modulus has no factor in common with the earlier ones.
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

    /// Visits the squares of the lowest level with their numbers of copies, reduced by the `modulus` if there is one. A
    /// square may be visited several times, with numbers that add up. Returns `None` if the numbers are too long to
    /// hold.
    fn for_each_copied<S: SquareId>(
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
            } else if let Some(mut below) = self.level_below(&squares, level) {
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

    /// Returns the quadrants of some `squares` with their numbers of copies, or `None` if they would take over half of
    /// the memory that is left.
    fn level_below<S: SquareId>(&self, squares: &Copies<S>, level: Level) -> Option<Copies<S>> {
        let most = ALWAYS_ALLOWED.max(self.budget().room() / 2) / entry_bytes(squares, MAP_OVERHEAD);
        let mut below = new_map::<S, BigUint>();
        for (square, copies) in squares {
            self.pass_down(square, level, copies, &mut below);
            if below.len() as u64 > most {
                return None;
            }
        }
        Some(below.into_iter().collect())
    }

    /// Adds the `copies` of a `square` of `level` to the count of each of its quadrants that is not blank.
    #[inline]
    pub(super) fn pass_down<S: SquareId, C: Default + for<'a> AddAssign<&'a C>>(
        &self,
        square: &S,
        level: Level,
        copies: &C,
        below: &mut FixedHashMap<S, C>,
    ) {
        let quadrants = square.quadrants(self).into_iter().filter(|it| !it.is_blank(self, level - 1));
        quadrants.for_each(|quadrant| *below.entry(quadrant).or_default() += copies);
    }
}

#[test]
fn the_copies_add_up_alike_when_there_is_no_room_for_a_whole_level() {
    use crate::kernel::LeafBitmap;
    use crate::quadtree::node::{LEAF_LEVEL, NodeId, Quad};

    let (budget, mut random) = (crate::base::memory::Budget::new(Some(64 << 20)), fastrand::Rng::with_seed(0));
    let mut store = Store::new(&crate::Settings::default(), &budget);
    store.empty(1000).unwrap();
    let leaves = (0..4096).map(|_| store.leaf(&LeafBitmap::from_rows(|_| random.u32(..))).unwrap());
    let (mut squares, mut level) = (Vec::from_iter(leaves), LEAF_LEVEL);
    while squares.len() > 1 {
        squares = squares.as_chunks().0.iter().map(|&quadrants| store.join(Quad(quadrants)).unwrap()).collect();
        level += 1;
    }
    // Three copies at each further level make long counts with no round number.
    let root =
        (level..1000).fold(squares[0], |id, level| store.join(Quad([id, id, id, store.known_empty(level)])).unwrap());
    let cells: u32 = (0..store.item_counts()[1]).map(|leaf| store.square(NodeId::leaf(leaf)).population()).sum();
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
