//! The plain values that a quadtree is made of.

use crate::kernel::SQUARE_SIDE;
use num_bigint::BigInt;
use std::hash::{Hash, Hasher};

/// A square of level n has sides of 2^n cells.
pub(crate) type Level = u32;

/// The level of a leaf, which is a bitmap. Leaves are large so that there are few nodes, and so that SIMD pays.
pub(crate) const LEAF_LEVEL: Level = SQUARE_SIDE.ilog2();
/// The level of a block, which is four leaves. The kernel steps blocks, and no whole tree is smaller than one.
pub(crate) const BLOCK_LEVEL: Level = LEAF_LEVEL + 1;

/// Names a leaf or a node of one store. Two ids are equal exactly when their squares are.
///
/// Nodes are numbered from the bottom up and leaves from the top down, so either kind can have nearly all the values.
///
/// ```text
///   0                                                 2^32
///   | nodes --->                 <--- leaves | spare |
/// ```
///
/// An id is valid only in its own store, and only until the next garbage collection, which renumbers the survivors.
/// Using any other id is a bug that gives a panic or wrong cells, but it is never undefined behaviour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct NodeId(u32);

impl NodeId {
    /// So many of the highest values are not ids. Memos and query nodes give them other meanings.
    pub(super) const SPARE_VALUES: u32 = 1 << 12;
    const FIRST_SPARE: u32 = Self::SPARE_VALUES.wrapping_neg();
    /// No square has this id.
    pub(super) const NONE: Self = Self(u32::MAX);
    /// The most leaves and nodes together that a store can hold. A collection needs the rest of a word of marks.
    pub const CAPACITY: usize = (Self::FIRST_SPARE - u64::BITS) as usize;

    #[inline(always)]
    pub(super) fn node(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline(always)]
    pub(super) fn leaf(index: usize) -> Self {
        Self(Self::FIRST_SPARE - 1 - index as u32)
    }

    /// Returns the spare value with this `number`, counting down from [`Self::NONE`].
    #[inline(always)]
    pub(super) fn spare(number: u32) -> Self {
        debug_assert!(number < Self::SPARE_VALUES);
        Self(!number)
    }

    #[inline(always)]
    pub(super) fn of_bits(bits: u32) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub(super) fn bits(self) -> u32 {
        self.0
    }

    /// Returns the index of this node among the nodes. That of a leaf is beyond them all.
    #[inline(always)]
    pub(super) fn node_index(self) -> usize {
        self.0 as usize
    }

    /// Returns the index of this leaf among the leaves. That of a node is beyond them all.
    #[inline(always)]
    pub(super) fn leaf_index(self) -> usize {
        (Self::FIRST_SPARE - 1).wrapping_sub(self.0) as usize
    }

    /// Undoes [`Self::spare`], and returns `None` for the id of a leaf or a node.
    #[inline(always)]
    pub(super) fn spare_number(self) -> Option<u32> {
        (self.0 >= Self::FIRST_SPARE).then_some(!self.0)
    }
}

/// Four squares of one level, in the order nw, ne, sw, se. So bit 0 of a position means east, and bit 1 means south.
#[derive(Clone, Copy, Debug, Default, Eq)]
#[repr(transparent)]
pub(crate) struct Quad(pub [NodeId; 4]);

impl Quad {
    /// Calls `quadrant` with each position from 0 to 3, and stops at the first error.
    #[inline]
    pub fn try_from_fn<E>(mut quadrant: impl FnMut(usize) -> Result<NodeId, E>) -> Result<Self, E> {
        Ok(Self([quadrant(0)?, quadrant(1)?, quadrant(2)?, quadrant(3)?]))
    }

    /// Returns the 2 x 2 part of a 4 x 4 `grid` of squares that starts in column `x` and row `y`. The grid is given as
    /// the quadrants of each of its quadrants.
    ///
    /// ```text
    ///   a b | e f
    ///   c d | g h       grid = [abcd, efgh, ijkl, mnop]
    ///   ----+----
    ///   i j | m n       within(grid, 1, 1) = dgjm, which is the centre
    ///   k l | o p
    /// ```
    #[inline]
    pub fn within(grid: &[Self; 4], x: usize, y: usize) -> Self {
        let at = |x: usize, y: usize| grid[y / 2 * 2 + x / 2].0[y % 2 * 2 + x % 2];
        Self([at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)])
    }

    /// Returns the four ids as one number.
    #[inline(always)]
    fn packed(&self) -> u128 {
        let [nw, ne, sw, se] = self.0.map(|id| u64::from(id.0));
        u128::from(se << 32 | sw) << 64 | u128::from(ne << 32 | nw)
    }
}

/// This makes one comparison, whereas a derived `PartialEq` would branch four times.
impl PartialEq for Quad {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.packed() == other.packed()
    }
}

impl Hash for Quad {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u128(self.packed());
    }
}

/// A square that has a place on the plane. It covers -2^(level-1) to 2^(level-1) - 1 on both axes, counted from its
/// origin, and every cell outside it is dead.
///
/// Most trees are *centred*: their origin is (0, 0). The exception comes from macrocell files, whose root is centred
/// one row lower. Moving such a pattern by a row would replace all its nodes, and a machine that was built to fit the
/// quadtree would no longer fit it. So the tree keeps the file's nodes, and records the difference as its origin. Two
/// trees with different origins may therefore hold the same cells in different nodes. Saved files, fingerprints and
/// comparisons do not depend on the origin. A finite grid, a picture or another engine centres the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tree {
    pub id: NodeId,
    pub level: Level,
    /// The coordinates of the cell that lies just south-east of the square's centre.
    pub origin: [i8; 2],
}

impl Tree {
    pub fn centred(id: NodeId, level: Level) -> Self {
        Self { id, level, origin: [0; 2] }
    }

    pub fn is_centred(self) -> bool {
        self.origin == [0; 2]
    }

    /// Returns half the length of a side.
    pub fn radius(self) -> BigInt {
        BigInt::from(1) << (self.level - 1)
    }

    /// Returns the coordinates of the north-west cell.
    pub fn corner(self) -> [BigInt; 2] {
        self.origin.map(|origin| origin - self.radius())
    }

    /// Returns the north-west cell as plain integers. The tree's level must be below 63.
    pub fn near_corner(self) -> [i64; 2] {
        self.origin.map(|origin| i64::from(origin) - (1 << (self.level - 1)))
    }
}
