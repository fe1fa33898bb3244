//! The plain values that a quadtree is made of.

use crate::kernel::SQUARE_SIDE;
use num_bigint::BigInt;
use std::hash::{Hash, Hasher};

/// A square of level n has sides of 2^n cells.
pub(crate) type Level = u32;

/// Squares of this level are bitmaps.
pub(crate) const LEAF_LEVEL: Level = SQUARE_SIDE.ilog2();
/// Squares of this level, four leaves each, are stepped by the SIMD kernel. No whole tree is smaller.
pub(crate) const BLOCK_LEVEL: Level = LEAF_LEVEL + 1;

/// A leaf or a node of one store. Two ids are equal exactly when their squares are. A collection renumbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

impl NodeId {
    const LEAF_FLAG: u32 = 1 << 30;
    /// No square has this id.
    pub(super) const NONE: Self = Self(u32::MAX);
    /// How many leaves, and how many nodes, ids can tell apart. Two values are left over for [`Memo`].
    pub const CAPACITY: usize = Self::LEAF_FLAG as usize - 2;

    pub(super) fn node(index: usize) -> Self {
        Self(index as u32)
    }

    pub(super) fn leaf(index: usize) -> Self {
        Self(index as u32 | Self::LEAF_FLAG)
    }

    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF_FLAG != 0
    }

    pub(super) fn index(self) -> usize {
        (self.0 & !Self::LEAF_FLAG) as usize
    }
}

/// Four squares of one level, side by side: nw, ne, sw, se. Bit 0 of an index is east, and bit 1 is south.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct Quad(pub [NodeId; 4]);

impl Quad {
    #[inline]
    pub fn try_from_fn<E>(mut quadrant: impl FnMut(usize) -> Result<NodeId, E>) -> Result<Self, E> {
        Ok(Self([quadrant(0)?, quadrant(1)?, quadrant(2)?, quadrant(3)?]))
    }

    #[inline(always)]
    pub(super) fn packed(&self) -> u128 {
        let [nw, ne, sw, se] = self.0.map(|id| u64::from(id.0));
        u128::from(se << 32 | sw) << 64 | u128::from(ne << 32 | nw)
    }

    /// The four cells of a 4 x 4 grid, given quadrant by quadrant, whose north-west one is at (x, y).
    #[inline]
    pub fn within(grid: &[Self; 4], x: usize, y: usize) -> Self {
        let at = |x: usize, y: usize| grid[y / 2 * 2 + x / 2].0[y % 2 * 2 + x % 2];
        Self([at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)])
    }
}

/// One comparison, where a derived one would branch four times.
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

/// What is known of a RESULT, and whether knowing it has saved work since the last collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Memo(u32);

impl Memo {
    const REUSED_FLAG: u32 = 1 << 31;
    pub const UNKNOWN: Self = Self(Self::REUSED_FLAG - 1);
    /// The node is waiting in a batch.
    pub const PENDING: Self = Self(Self::REUSED_FLAG - 2);

    pub fn known(result: NodeId) -> Self {
        Self(result.0)
    }

    pub fn result(self) -> Option<NodeId> {
        let id = self.0 & !Self::REUSED_FLAG;
        (id < Self::PENDING.0).then_some(NodeId(id))
    }

    pub fn mark_reused(&mut self) {
        // Writing only when needed keeps a busy node's cache line clean.
        if !self.was_reused() {
            self.0 |= Self::REUSED_FLAG;
        }
    }

    pub fn was_reused(self) -> bool {
        self.0 & Self::REUSED_FLAG != 0
    }
}

/// A square above the leaves. Its quadrants are older than it is, so their indices are lower.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub quadrants: Quad,
    /// The RESULT after a quarter of the side in generations.
    pub memo: Memo,
}

/// A square centred on the origin: it covers -2^(level-1) to 2^(level-1) - 1 on both axes. All else is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tree {
    pub id: NodeId,
    pub level: Level,
}

impl Tree {
    /// Half the side.
    pub fn radius(self) -> BigInt {
        BigInt::from(1) << (self.level - 1)
    }
}
