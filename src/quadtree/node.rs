//! The plain values that a quadtree is made of.

use super::memo::Memo;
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

impl NodeId {
    const LEAF_FLAG: u32 = 1 << 30;
    const QUESTION_FLAG: u32 = 1 << 31;
    /// No square has this id.
    pub(super) const NONE: Self = Self(u32::MAX);
    /// How many leaves, and how many nodes, ids can tell apart. Some values are left over for [`Memo`].
    pub const CAPACITY: usize = Self::LEAF_FLAG as usize - (1 << 16);

    pub(super) fn node(index: usize) -> Self {
        Self(index as u32)
    }

    pub(super) fn leaf(index: usize) -> Self {
        Self(index as u32 | Self::LEAF_FLAG)
    }

    pub(super) fn of_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub(super) fn bits(self) -> u32 {
        self.0
    }

    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF_FLAG != 0
    }

    pub(super) fn index(self) -> usize {
        (self.0 & !Self::LEAF_FLAG) as usize
    }
}

/// A jump of 2^k generations that starts on an odd or an even one. Parity matters only to a strobing rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Jump {
    pub k: u16,
    pub odd: bool,
}

impl Jump {
    /// As much of it as a square of some level allows.
    pub fn within(self, level: Level) -> Self {
        Self { k: Level::from(self.k).min(level - 2) as u16, ..self }
    }

    /// Whether it is all that such a square allows.
    pub fn fills(self, level: Level) -> bool {
        Level::from(self.k) == level - 2
    }
}

/// What a note asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// The RESULT over fewer generations than a square allows, or from an odd one. Changing the jump therefore forgets
    /// nothing.
    Result(Jump),
    /// The RESULT of two squares that lie one upon the other, as such a pair again.
    Pair,
    /// How a square's cells travel, packed in a leaf.
    Traffic,
    /// Nothing: it stands where a leaf would, for a leaf of one layer and those of the others. See [`Quad::stacked`].
    Stack,
    /// Nothing either: it stands for a leaf, and the part of a watched box that lies on it.
    Wire,
}

/// Four squares of one level, side by side: nw, ne, sw, se. Bit 0 of an index is east, and bit 1 is south.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct Quad(pub [NodeId; 4]);

impl Quad {
    /// The codes of questions below this are jumps.
    const SHORT_JUMPS: u32 = 2 << u16::BITS;

    /// A *note* is a node that is no square: it stands for a question about one square or two, and its memo holds the
    /// answer. So every memo is found, shared and collected in the same way.
    #[inline(always)]
    pub fn note([first, second]: [NodeId; 2], question: Question) -> Self {
        let code = match question {
            Question::Result(Jump { k, odd }) => u32::from(k) << 1 | u32::from(odd),
            Question::Pair => Self::SHORT_JUMPS,
            Question::Traffic => Self::SHORT_JUMPS + 1,
            Question::Stack => Self::SHORT_JUMPS + 2,
            Question::Wire => Self::SHORT_JUMPS + 3,
        };
        Self([first, second, second, NodeId(NodeId::QUESTION_FLAG | code)])
    }

    /// What it is about, if it is a note of some question.
    pub fn subjects(self, question: Question) -> Option<[NodeId; 2]> {
        Some([self.0[0], self.0[1]]).filter(|&subjects| self == Self::note(subjects, question))
    }

    /// A leaf, on the leaves of the layers after it. The last layer that is not empty is just its leaf.
    #[inline(always)]
    pub fn stacked(top: NodeId, rest: NodeId) -> Self {
        Self::note([top, rest], Question::Stack)
    }

    #[inline(always)]
    pub(super) fn is_note(&self) -> bool {
        self.0[3].0 & NodeId::QUESTION_FLAG != 0
    }

    pub(super) fn is_note_of_short_jump(&self) -> bool {
        self.0[3].0 ^ NodeId::QUESTION_FLAG < Self::SHORT_JUMPS
    }

    /// The quadrants of a square, or the subjects of a note.
    #[inline(always)]
    pub(super) fn parts(&self) -> [NodeId; 4] {
        let [nw, ne, sw, se] = self.0;
        [nw, ne, sw, if self.is_note() { sw } else { se }]
    }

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

/// A square above the leaves, or a note.
#[derive(Debug, Default)]
pub(super) struct Node {
    pub quadrants: Quad,
    /// A square's RESULT after a quarter of its side in generations, or the answer to a note's question.
    pub memo: Memo,
}

/// A square that covers -2^(level-1) to 2^(level-1) - 1 on both axes, counted from its origin. All else is empty.
///
/// Cells that are moved by other than whole nodes become other nodes, and a pattern that was built to fit the quadtree
/// would no longer do so. Hence the origin. Trees with different origins may have the same cells in different nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tree {
    pub id: NodeId,
    pub level: Level,
    /// The cell that is just south-east of its centre.
    pub origin: [i8; 2],
}

impl Tree {
    pub fn centred(id: NodeId, level: Level) -> Self {
        Self { id, level, origin: [0; 2] }
    }

    pub fn is_centred(self) -> bool {
        self.origin == [0; 2]
    }

    /// Half the side.
    pub fn radius(self) -> BigInt {
        BigInt::from(1) << (self.level - 1)
    }

    /// Its north-west cell.
    pub fn corner(self) -> [BigInt; 2] {
        self.origin.map(|origin| origin - self.radius())
    }

    /// The same, if its level is below 63.
    pub fn near_corner(self) -> [i64; 2] {
        self.origin.map(|origin| i64::from(origin) - (1 << (self.level - 1)))
    }
}
