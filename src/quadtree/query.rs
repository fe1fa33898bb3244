//! Query nodes, which give a memo to things that are not squares.
//!
//! A node has room for one memo, which holds its RESULT over the longest jump that its size allows. Hashlife has other
//! things to remember too, such as the RESULT of the same square over a shorter jump. Instead of keeping a second hash
//! table for them, it makes a *query node*: a node whose four ids are not quadrants, but name one or two squares (its
//! *subjects*) and what is asked about them.
//!
//! ```text
//!   a square:       [ nw    | ne     | sw     | se     ]   memo: its RESULT
//!   a query node:   [ first | second |    the query    ]   memo: the answer
//! ```
//!
//! So every memo is found, shared between threads and collected in the same way, and a change in the length of the
//! jump forgets nothing. Some query nodes ask nothing, and serve only to make one id out of two.

use super::node::{Level, NodeId, Quad};

/// The codes below this one stand for short jumps, and the other queries follow.
const SHORT_JUMP_CODES: u32 = 2 << u16::BITS;

/// A jump of 2^k generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Jump {
    pub k: u16,
    /// Whether it starts on an odd generation. This is set only under a rule whose background flips every generation.
    pub odd: bool,
}

impl Jump {
    /// Returns this jump, shortened if need be to the 2^(level-2) generations that a square of `level` allows.
    pub fn within(self, level: Level) -> Self {
        Self { k: Level::from(self.k).min(level - 2) as u16, ..self }
    }

    /// Returns whether this is the longest jump that a square of `level` allows.
    pub fn is_full(self, level: Level) -> bool {
        Level::from(self.k) == level - 2
    }
}

/// What a query node asks about its subjects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    /// What is the square's RESULT over a jump that is not full, or that starts on an odd generation?
    ShortJump(Jump),
    /// What is the RESULT of two squares that lie one upon the other, as such a pair again? StreamLife asks this.
    Pair,
    /// In which directions do the square's cells travel? StreamLife asks this, and the answer is packed in a leaf.
    Traffic,
    /// This asks nothing. The node takes the place of a leaf that has several layers: see [`Quad::layered_leaf`].
    Layers,
    /// This asks nothing. The node takes the place of a leaf, and adds the part of a watched box that lies on it.
    Watched,
}

impl Quad {
    /// Returns the four words of the node that asks `query` about two subjects. A single subject is given twice.
    #[inline(always)]
    pub fn query([first, second]: [NodeId; 2], query: Query) -> Self {
        let code = match query {
            Query::ShortJump(Jump { k, odd }) => u32::from(k) << 1 | u32::from(odd),
            Query::Pair => SHORT_JUMP_CODES,
            Query::Traffic => SHORT_JUMP_CODES + 1,
            Query::Layers => SHORT_JUMP_CODES + 2,
            Query::Watched => SHORT_JUMP_CODES + 3,
        };
        // The code is written as two spare values, which no collection changes.
        Self([first, second, NodeId::spare(code / NodeId::SPARE_VALUES), NodeId::spare(code % NodeId::SPARE_VALUES)])
    }

    /// Returns the two subjects, if this is a query node that asks `query`.
    pub fn subjects(self, query: Query) -> Option<[NodeId; 2]> {
        Some([self.0[0], self.0[1]]).filter(|&subjects| self == Self::query(subjects, query))
    }

    /// Returns one link in a list of leaves, which has a leaf for each layer. `first` is a leaf, and `rest` is the list
    /// of the later layers. The list ends with the last leaf that is not empty, which needs no link of its own.
    #[inline(always)]
    pub fn layered_leaf(first: NodeId, rest: NodeId) -> Self {
        Self::query([first, rest], Query::Layers)
    }

    #[inline(always)]
    pub(super) fn is_query(&self) -> bool {
        self.0[3].spare_number().is_some()
    }

    pub(super) fn is_short_jump_query(&self) -> bool {
        self.0[2].spare_number().is_some_and(|high| high < SHORT_JUMP_CODES / NodeId::SPARE_VALUES)
    }
}
