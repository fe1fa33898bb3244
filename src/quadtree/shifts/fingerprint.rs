//! A hash of the live cells that does not depend on how they are held, and from which a move can be divided out.
//!
//! The hash is the sum of X^x Y^y over all the live cells (x, y), modulo a prime, for two fixed numbers X and Y. Moving
//! the cells by (dx, dy) multiplies the sum by X^dx Y^dy. So the sum of a node follows from those of its quadrants.

use crate::base::hash::{FixedHashMap, hash_of, new_map};
use crate::kernel::SQUARE_SIDE;
use crate::model::bitmap::BLOCK_SIDE;
use crate::model::rect::Shift;
use crate::model::topology::Size;
use crate::quadtree::node::{LEAF_LEVEL, NodeId, Tree};
use crate::quadtree::ops::Answers;
use crate::quadtree::recursion::descend;
use crate::quadtree::store::Store;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use std::sync::LazyLock;

impl Store {
    /// Returns a hash of the positions of the live cells, relative to `anchor`.
    pub fn fingerprint(&self, layers: &[Tree], anchor: &Shift) -> u64 {
        self.power_sums(layers, anchor).into_iter().fold(0, |key, sum| hash_of((key, sum)))
    }

    /// Returns the fingerprint that the dead cells of a finite grid of this `size` would have, if they were alive.
    pub fn dead_fingerprint(&self, tree: Tree, size: Size, anchor: &Shift) -> u64 {
        let [across, down] = [0, 1].map(|axis| {
            // The sum over a whole row or column of the grid is a geometric series.
            let [first, beyond] =
                [size.span(axis).start, size.span(axis).end].map(|at| signed_power(axis, at - &anchor[axis]));
            multiply((beyond + PRIME - first) % PRIME, power(BASES[axis] - 1, PRIME - 2))
        });
        hash_of((0u64, (multiply(across, down) + PRIME - self.power_sums(&[tree], anchor)[0]) % PRIME))
    }

    /// Returns the sum of X^x Y^y for each layer, with x and y measured from `anchor`.
    fn power_sums(&self, layers: &[Tree], anchor: &Shift) -> Vec<u64> {
        let mut sum = PowerSum::new(self, layers.iter().map(|tree| tree.level).max().unwrap_or(0));
        let of_layer = |tree: &Tree| {
            let [x, y] = [0, 1].map(|axis| signed_power(axis, tree.origin[axis] - tree.radius() - &anchor[axis]));
            multiply(multiply(x, y), descend(tree.level, || sum.of(tree.id, tree.level)))
        };
        layers.iter().map(of_layer).collect()
    }
}

const PRIME: u64 = (1 << 61) - 1;
/// X and Y. Any large numbers would do.
const BASES: [u64; 2] = [0x0a2f_98b7_1d3c_64e5, 0x1549_c0de_73a1_8f2b];

/// The inverses of X and Y. By Fermat's little theorem, an inverse is the power `PRIME - 2`.
static INVERSES: LazyLock<[u64; 2]> = LazyLock::new(|| BASES.map(|base| power(base, PRIME - 2)));

fn multiply(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    ((product >> 61) as u64 + (product as u64 & PRIME)) % PRIME
}

fn power(base: u64, exponent: u64) -> u64 {
    let digits = (0..u64::BITS - exponent.leading_zeros()).rev().map(|bit| exponent >> bit & 1 == 1);
    digits.fold(1, |so_far, digit| multiply(multiply(so_far, so_far), if digit { base } else { 1 }))
}

/// Returns X (axis 0) or Y (axis 1) to any power, even a negative one.
fn signed_power(axis: usize, exponent: BigInt) -> u64 {
    let base = if exponent < BigInt::ZERO { INVERSES[axis] } else { BASES[axis] };
    power(base, (exponent.magnitude() % (PRIME - 1)).to_u64().expect("it is a remainder"))
}

/// Two tables: the sum of X^x for each value of each of the eight bytes in a row, and Y^y for each row of a block.
static POWERS: LazyLock<([[u64; 256]; 8], [u64; BLOCK_SIDE])> = LazyLock::new(|| {
    let mut bytes = [[0; 256]; 8];
    for (place, sums) in (0..).zip(&mut bytes) {
        let bits: [u64; 8] = std::array::from_fn(|bit| power(BASES[0], 8 * place + bit as u64));
        (1..256usize)
            .for_each(|byte| sums[byte] = (sums[byte & (byte - 1)] + bits[byte.trailing_zeros() as usize]) % PRIME);
    }
    (bytes, std::array::from_fn(|y| power(BASES[1], y as u64)))
});

/// Returns the sum of X^x Y^y over up to 64 rows of 64 cells.
fn sum_of_rows(rows: impl Iterator<Item = u64>) -> u64 {
    let (bytes, downs) = &*POWERS;
    let across =
        |row: u64| row.to_le_bytes().iter().zip(bytes).map(|(&byte, sums)| sums[usize::from(byte)]).sum::<u64>();
    let terms = rows.zip(downs).filter(|&(row, _)| row != 0).map(|(row, &down)| multiply(across(row) % PRIME, down));
    terms.fold(0, |sum, term| (sum + term) % PRIME)
}

/// The fingerprint of one layer that is held in bitmaps instead of a tree. It is added up one bitmap at a time.
pub(crate) struct Fingerprint {
    sum: u64,
    /// The powers of X and of Y that have been needed so far. The bitmaps' corners have few different coordinates.
    powers: [FixedHashMap<i64, u64>; 2],
}

impl Fingerprint {
    pub fn new() -> Self {
        Self { sum: 0, powers: [new_map(), new_map()] }
    }

    /// Adds up to 64 `rows` of 64 cells, whose north-west cell is `corner`.
    pub fn add(&mut self, corner: [i64; 2], rows: &[u64]) {
        let [x, y] = [0, 1].map(|axis| {
            *self.powers[axis].entry(corner[axis]).or_insert_with(|| signed_power(axis, corner[axis].into()))
        });
        self.sum = (self.sum + multiply(multiply(x, y), sum_of_rows(rows.iter().copied()))) % PRIME;
    }

    /// Returns what [`Store::fingerprint`] would for the same cells.
    pub fn finish(self, anchor: &Shift) -> u64 {
        let [x, y] = [0, 1].map(|axis| signed_power(axis, -&anchor[axis]));
        hash_of((0u64, multiply(multiply(x, y), self.sum)))
    }
}

/// Finds the sum of X^x Y^y over the live cells of a square, with x and y measured from its north-west cell.
struct PowerSum<'a> {
    store: &'a Store,
    /// X and Y to the power of each level's side.
    by_level: Vec<[u64; 2]>,
    memo: Answers<NodeId, u64>,
}

impl<'a> PowerSum<'a> {
    fn new(store: &'a Store, levels: u32) -> Self {
        let times = |a: [u64; 2], b: [u64; 2]| Some([multiply(a[0], b[0]), multiply(a[1], b[1])]);
        let by_level = std::iter::successors(Some(BASES), |&last| times(last, last)).take(levels as usize).collect();
        Self { store, by_level, memo: Answers::new(store.budget()) }
    }

    fn of(&mut self, id: NodeId, level: u32) -> u64 {
        if self.store.is_empty(id, level) {
            return 0;
        }
        let (unanswered, mut sum) = match self.memo.recall(id) {
            Ok(known) => return known,
            Err(unanswered) => (unanswered, 0),
        };
        if level == LEAF_LEVEL {
            sum = sum_of_rows((0..SQUARE_SIDE).map(|y| self.store.square(id).row(y).into()));
        } else {
            let [east, south] = self.by_level[level as usize - 1];
            for (id, factor) in self.store.quadrants(id).0.into_iter().zip([1, east, south, multiply(east, south)]) {
                sum = (sum + multiply(factor, self.of(id, level - 1))) % PRIME;
            }
        }
        self.memo.answer(unanswered, sum)
    }
}
