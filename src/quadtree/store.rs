//! Every leaf, node and memoised RESULT, within a memory limit.
//!
//! Nothing here collects garbage: an operation that lacks room fails with `OutOfMemory`, and a caller that knows the
//! roots can collect and try again.

use super::arena::HUGE_PAGE;
use super::counters::Counters;
use super::interner::Interner;
use super::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, Memo, Node, NodeId, Quad, Tree};
use super::recent::Recent;
use crate::error::{Error, Result};
use crate::hash::{Map, new_map};
use crate::kernel::Square;
use crate::memory::{Budget, Claim};
use crate::settings::Settings;

/// A jump of 2^k generations that starts on an odd or an even one. Parity matters only to a strobing rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Jump {
    pub k: u16,
    pub odd: bool,
}

/// Nodes and leaves reserved at a time, so that the memory limit is checked rarely.
const NODE_GRANT: usize = 64;
const LEAF_GRANT: usize = 16;
/// A recursion's frame, and the level's counters.
const BYTES_PER_LEVEL: usize = 500;

pub(crate) struct Store {
    pub(super) leaves: Interner<Square>,
    pub(super) nodes: Interner<Node>,
    pub(super) recent: Recent,
    /// RESULTs over fewer generations than a node allows. Keeping them apart, under their jump, means that changing
    /// the jump forgets nothing.
    pub(super) short_memos: Map<(NodeId, Jump), Memo>,
    /// The empty square of each level from the leaves up, as far as any tree has reached.
    pub(super) empties: Vec<NodeId>,
    /// How many nodes and leaves may exist before the limit must be checked again.
    pub(super) granted: (usize, usize),
    pub(super) limit: u64,
    pub(super) claim: Claim,
    /// What the jump in progress holds beside the store.
    workspace_bytes: u64,
    pub(super) most_ids: usize,
    /// The bytes in use when ids or the system's memory last ran out.
    pub(super) exhausted_at: u64,
    pub counters: Counters,
}

impl Store {
    pub fn new(settings: &Settings, budget: &Budget) -> Self {
        Self {
            leaves: Interner::new(settings),
            nodes: Interner::new(settings),
            recent: Recent::new(budget.limit()),
            short_memos: new_map(),
            empties: Vec::new(),
            granted: (0, 0),
            limit: budget.limit(),
            claim: budget.empty_claim(),
            workspace_bytes: 0,
            most_ids: NodeId::CAPACITY,
            exhausted_at: u64::MAX,
            counters: Counters::new(settings.record_stats),
        }
    }

    pub(super) fn bytes_with(&self, nodes: usize, leaves: usize) -> u64 {
        // While a map grows, it and its double both exist.
        (self.nodes.bytes_with(nodes) + self.leaves.bytes_with(leaves) + 3 * self.short_memos.allocation_size()) as u64
    }

    /// What is claimed for so many: the bytes that count against the limit, the rest of each arena's last page, and
    /// what it takes to work on the highest tree.
    pub(super) fn claim_for(&self, nodes: usize, leaves: usize) -> u64 {
        let rounding = |bytes: usize| if bytes > HUGE_PAGE { bytes.next_multiple_of(HUGE_PAGE) - bytes } else { 0 };
        let rounding = rounding(nodes * size_of::<Node>()) + rounding(leaves * size_of::<Square>());
        self.bytes_with(nodes, leaves) + (rounding + self.empties.len() * BYTES_PER_LEVEL) as u64 + self.workspace_bytes
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_with(self.nodes.len(), self.leaves.len())
    }

    #[cfg(test)]
    pub fn limit_ids(&mut self, most: usize) {
        (self.most_ids, self.granted) = (most, (0, 0));
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub fn budget(&self) -> &Budget {
        self.claim.budget()
    }

    /// From now on it grows within another budget.
    pub fn charge_to(&mut self, budget: &Budget) {
        (self.claim, self.limit, self.granted) = (budget.empty_claim(), budget.limit(), (0, 0));
    }

    /// A jump's stacks grow with the height of its tree, and the store gives way to them.
    pub fn note_workspace(&mut self, bytes: u64) {
        let freed = std::mem::replace(&mut self.workspace_bytes, bytes).saturating_sub(bytes);
        self.claim.shrink(self.claim.bytes().saturating_sub(freed));
    }

    /// Makes room for that many more nodes and leaves.
    #[inline]
    pub(super) fn reserve(&mut self, nodes: usize, leaves: usize) -> Result<()> {
        let (nodes, leaves) = (self.nodes.len() + nodes, self.leaves.len() + leaves);
        if nodes <= self.granted.0 && leaves <= self.granted.1 { Ok(()) } else { self.grant(nodes, leaves) }
    }

    #[cold]
    fn grant(&mut self, nodes: usize, leaves: usize) -> Result<()> {
        let (nodes, leaves) = (self.granted.0.max(nodes + NODE_GRANT), self.granted.1.max(leaves + LEAF_GRANT));
        let needed = self.bytes_with(nodes, leaves);
        if needed > self.limit {
            return Err(Error::OutOfMemory { needed, limit: self.limit });
        }
        self.claim.resize(self.claim_for(nodes, leaves))?;
        if nodes.max(leaves) > self.most_ids || !self.nodes.reserve(nodes) || !self.leaves.reserve(leaves) {
            (self.granted, self.exhausted_at) = ((0, 0), self.bytes());
            let out_of_ids = Error::OutOfMemory { needed: needed.max(self.exhausted_at + 1), limit: self.exhausted_at };
            return Err(if nodes.max(leaves) > self.most_ids { out_of_ids } else { self.budget().refusal(needed) });
        }
        self.granted = (nodes, leaves);
        Ok(())
    }

    pub fn leaf(&mut self, square: &Square) -> Result<NodeId> {
        self.reserve(0, 1)?;
        Ok(self.leaves.intern(square))
    }

    /// The node with these quadrants.
    pub fn join(&mut self, quadrants: Quad) -> Result<NodeId> {
        self.reserve(1, 0)?;
        Ok(self.nodes.intern(&quadrants))
    }

    /// Appends the node of each quad to `ids`. Room for them all must have been reserved.
    #[inline]
    pub fn join_all(&mut self, quads: &[Quad], level: Level, ids: &mut Vec<NodeId>) {
        self.counters.at(level).table_lookups += quads.len() as u64;
        self.recent.intern_all(&mut self.nodes, quads, ids);
    }

    /// Appends the leaf of each square to `ids`. Room for them all must have been reserved.
    #[inline]
    pub fn leaf_all(&mut self, squares: &[Square], ids: &mut Vec<NodeId>) {
        self.counters.at(LEAF_LEVEL).table_lookups += squares.len() as u64;
        self.leaves.intern_all(squares, ids);
    }

    /// Starts to load a node into the cache.
    #[inline]
    pub fn prefetch_node(&self, node: NodeId) {
        self.nodes.arena.prefetch(node.index());
    }

    #[inline]
    pub fn prefetch_leaf(&self, leaf: NodeId) {
        self.leaves.arena.prefetch(leaf.index());
    }

    #[inline]
    pub fn square(&self, leaf: NodeId) -> &Square {
        debug_assert!(leaf.is_leaf());
        &self.leaves.arena[leaf.index()]
    }

    #[inline]
    pub fn quadrants(&self, node: NodeId) -> Quad {
        debug_assert!(!node.is_leaf());
        self.nodes.arena[node.index()].quadrants
    }

    /// The quadrants of each of four nodes: a 4 x 4 grid.
    #[inline]
    pub fn sixteenths(&self, Quad([nw, ne, sw, se]): Quad) -> [Quad; 4] {
        [self.quadrants(nw), self.quadrants(ne), self.quadrants(sw), self.quadrants(se)]
    }

    /// The empty square of a level. Whoever makes a tree calls this for its level, so that [`Self::is_empty`] works.
    pub fn empty(&mut self, level: Level) -> Result<NodeId> {
        while self.empties.len() <= (level - LEAF_LEVEL) as usize {
            let next = match self.empties.last() {
                None => self.leaf(&Square::EMPTY)?,
                Some(&below) => self.join(Quad([below; 4]))?,
            };
            self.empties.push(next);
            self.counters.levels.push(Default::default());
        }
        Ok(self.known_empty(level))
    }

    /// The empty square of a level that some tree has reached.
    #[inline]
    pub fn known_empty(&self, level: Level) -> NodeId {
        self.empties[(level - LEAF_LEVEL) as usize]
    }

    #[inline]
    pub fn is_empty(&self, id: NodeId, level: Level) -> bool {
        id == self.known_empty(level)
    }

    pub fn empty_tree(&mut self) -> Result<Tree> {
        Ok(Tree { id: self.empty(BLOCK_LEVEL)?, level: BLOCK_LEVEL })
    }

    pub(super) fn known_empty_tree(&self) -> Tree {
        Tree { id: self.known_empty(BLOCK_LEVEL), level: BLOCK_LEVEL }
    }

    /// Where a node of `level` keeps its RESULT for a jump, which is no longer than that level allows.
    #[inline(always)]
    pub fn memo(&mut self, node: NodeId, level: Level, jump: Jump) -> &mut Memo {
        if Level::from(jump.k) == level - 2 {
            &mut self.nodes.arena[node.index()].memo
        } else {
            self.short_memo(node, jump)
        }
    }

    #[inline(never)]
    fn short_memo(&mut self, node: NodeId, jump: Jump) -> &mut Memo {
        if self.short_memos.len() == self.short_memos.capacity() {
            // The map may grow now, so the limit is due for a check.
            self.granted = (0, 0);
        }
        self.short_memos.entry((node, jump)).or_insert(Memo::UNKNOWN)
    }
}
