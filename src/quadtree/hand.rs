//! One thread's use of a store that others may be using too.
//!
//! A hand works on batches. It reads nodes, makes them, and reads and writes their memos, and never waits for
//! another thread's result. Ids do not change while any hand exists. One that runs out of room says [`Full`].

use super::arena::{Run, View};
use super::counters::Tally;
use super::interner::Wanted;
use super::memo::Memo;
use super::node::{LEAF_LEVEL, Level, Node, NodeId, Quad};
use super::recent::Recent;
use super::room::Full;
use super::store::Store;
use super::word::Company;
use crate::kernel::Square;
use std::hint::select_unpredictable;

/// What a thread keeps from one hand to the next, for one store.
#[derive(Default)]
pub(crate) struct Kit {
    recent: Recent,
    wanted: Vec<Wanted>,
    pub(super) tally: Tally,
}

impl Kit {
    pub fn bytes(&self) -> usize {
        self.recent.bytes() + self.tally.bytes()
    }
}

pub(crate) struct Hand<'a> {
    store: &'a Store,
    kit: &'a mut Kit,
    new_nodes: Run<'a, Node>,
    new_leaves: Run<'a, Square>,
    company: Company,
    marks_reuse: bool,
}

impl<'a> Hand<'a> {
    /// The store must have been readied by [`Forest::make_room`](super::Forest::make_room).
    pub fn new(store: &'a Store, kit: &'a mut Kit, company: Company) -> Self {
        kit.recent.prepare(store.most_recent, store.bytes(), store.counters.collections);
        kit.tally.prepare(store.empties.len());
        let (new_nodes, new_leaves) = (store.nodes.arena.empty_run(), store.leaves.arena.empty_run());
        Self { store, kit, new_nodes, new_leaves, company, marks_reuse: store.is_filling_up() }
    }

    pub fn store(&self) -> &'a Store {
        self.store
    }

    #[inline(always)]
    pub fn reader(&self) -> Reader<'a> {
        let Store { nodes, leaves, .. } = self.store;
        Reader { nodes: nodes.arena.view(), leaves: leaves.arena.view(), prefetches: nodes.prefetches }
    }

    /// Appends the node of each quad to `ids`.
    #[inline(never)]
    pub fn join_all(&mut self, quads: &[Quad], level: Level, ids: &mut Vec<NodeId>) -> Result<(), Full> {
        self.kit.tally.count_table_lookups(level, quads.len());
        let (store, Kit { recent, wanted, .. }) = (self.store, &mut *self.kit);
        let (last, remembers, base) = (recent.nodes.len() - 1, recent.is_used, ids.len());
        let recent = &mut recent.nodes[..];
        let is_recent =
            |hash: u64, quad: &Quad| (recent[hash as usize & last].0 == *quad, recent[hash as usize & last].1);
        ids.resize(base + quads.len(), NodeId::NONE);
        let (batch, filler) = ((quads, &mut ids[base..]), (&mut self.new_nodes, self.company));
        let found = store.nodes.intern_all(batch, is_recent, wanted, filler, |run| store.renew(run));
        let (found, ids) = (found.inspect_err(|Full| ids.truncate(base))?, &ids[base..][..quads.len()]);
        for &Wanted { hash, position, .. } in if remembers { found } else { &[] } {
            recent[hash as usize & last] = (quads[position as usize], ids[position as usize]);
        }
        Ok(())
    }

    /// Appends the leaf of each square to `ids`.
    #[inline(never)]
    pub fn leaf_all(&mut self, squares: &[Square], ids: &mut Vec<NodeId>) -> Result<(), Full> {
        self.kit.tally.count_table_lookups(LEAF_LEVEL, squares.len());
        let (store, reader, Kit { recent, wanted, .. }) = (self.store, self.reader(), &mut *self.kit);
        let (last, remembers, base) = (recent.leaves.len() - 1, recent.is_used, ids.len());
        let recent = &mut recent.leaves[..];
        let is_recent = |hash: u64, square: &Square| {
            let (known, id) = recent[hash as usize & last];
            (known == hash && reader.square(id) == square, id)
        };
        ids.resize(base + squares.len(), NodeId::NONE);
        let (batch, filler) = ((squares, &mut ids[base..]), (&mut self.new_leaves, self.company));
        let found = store.leaves.intern_all(batch, is_recent, wanted, filler, |run| store.renew(run));
        let found = found.inspect_err(|Full| ids.truncate(base))?;
        for &Wanted { hash, position, .. } in if remembers { found } else { &[] } {
            recent[hash as usize & last] = (hash, ids[base + position as usize]);
        }
        Ok(())
    }

    /// Replaces each node whose memo is known by what it holds. Appends the positions of the others, from `first`.
    #[inline(never)]
    pub fn recall(&self, nodes: &mut [NodeId], first: usize, unknown: &mut Vec<u32>) {
        let (reader, mut count) = (self.reader(), unknown.len());
        if self.marks_reuse {
            nodes.iter().for_each(|&node| reader.memo(node).mark_reused());
        }
        unknown.resize(count + nodes.len(), 0);
        let positions = &mut unknown[..];
        for (position, node) in (first as u32..).zip(nodes) {
            let (is_known, result) = reader.memo(*node).peek();
            (*node, positions[count]) = (select_unpredictable(is_known, result, *node), position);
            count += usize::from(!is_known);
        }
        unknown.truncate(count);
    }

    /// The same again for the nodes at some positions. Those that are still unknown come first: returns how many.
    #[inline(never)]
    pub fn recall_again(&self, nodes: &mut [NodeId], positions: &mut [u32]) -> usize {
        let (reader, mut count) = (self.reader(), 0);
        for index in 0..positions.len() {
            let node = &mut nodes[positions[index] as usize];
            let (is_known, result) = reader.memo(*node).peek();
            (*node, positions[count]) = (select_unpredictable(is_known, result, *node), positions[index]);
            count += usize::from(!is_known);
        }
        count
    }

    /// Sets to work on the nodes at some positions, as far as just `crowd` other threads have done so, and pushes
    /// those. A node that occurs twice is taken once. It stops at the `most`, and returns how many it has looked at.
    #[inline(never)]
    pub fn take_on(&self, nodes: &mut Vec<NodeId>, positions: &[u32], crowd: u32, most: usize) -> usize {
        let (reader, base, mut seen) = (self.reader(), nodes.len(), 0);
        nodes.resize(base + most.min(positions.len()), NodeId::NONE);
        let ((candidates, taken), mut count) = (nodes.split_at_mut(base), 0);
        while count < taken.len() && seen < positions.len() {
            taken[count] = candidates[positions[seen] as usize];
            count += usize::from(reader.memo(taken[count]).join(crowd, self.company));
            seen += 1;
        }
        nodes.truncate(base + count);
        seen
    }

    /// Writes the memo of each node. Returns how many of them no other thread had written first.
    #[inline]
    pub fn memoise(&self, nodes: &[NodeId], results: &[NodeId]) -> usize {
        let (reader, mut first) = (self.reader(), 0);
        for (&node, &result) in nodes.iter().zip(results) {
            first += usize::from(reader.memo(node).result().is_none());
            reader.memo(node).set(result);
        }
        first
    }

    /// Counts RESULTs that were remembered, and those that were computed.
    #[inline]
    pub fn count(&mut self, level: Level, hits: usize, misses: usize) {
        self.kit.tally.count(level, hits as u64, misses as u64);
    }

    /// Adds its counts to the store's totals, and sees how full that is. All threads write there: this must be rare.
    pub fn report(&mut self) {
        self.kit.tally.report(&self.store.counters);
        self.marks_reuse = self.store.is_filling_up();
    }
}

/// The nodes and leaves of a shared store.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    nodes: View<'a, Node>,
    leaves: View<'a, Square>,
    prefetches: bool,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn memo(self, node: NodeId) -> &'a Memo {
        &self.nodes.get(node.bits() as usize).memo
    }

    /// How many threads are at work on a node.
    #[inline(always)]
    pub fn crowd(self, node: NodeId) -> u32 {
        self.memo(node).crowd()
    }

    #[inline(always)]
    pub fn quadrants(self, node: NodeId) -> Quad {
        self.nodes.get(node.bits() as usize).quadrants
    }

    /// The quadrants of each of four nodes: a 4 x 4 grid.
    #[inline(always)]
    pub fn sixteenths(self, Quad([nw, ne, sw, se]): Quad) -> [Quad; 4] {
        [self.quadrants(nw), self.quadrants(ne), self.quadrants(sw), self.quadrants(se)]
    }

    #[inline(always)]
    pub fn square(self, leaf: NodeId) -> &'a Square {
        debug_assert!(leaf.is_leaf());
        self.leaves.get(leaf.index())
    }

    /// The squares of a leaf that may be a stack, as far as the last that is not empty.
    #[inline]
    pub fn layers(self, leaf: NodeId) -> impl Iterator<Item = &'a Square> {
        let stacks = std::iter::successors(Some(leaf), move |&it| (!it.is_leaf()).then(|| self.quadrants(it).0[1]));
        stacks.map(move |it| self.square(if it.is_leaf() { it } else { self.quadrants(it).0[0] }))
    }

    pub fn layer(self, leaf: NodeId, layer: usize) -> &'a Square {
        self.layers(leaf).nth(layer).unwrap_or(&Square::EMPTY)
    }

    /// Starts to load a node into the cache.
    #[inline(always)]
    pub fn prefetch_node(self, node: NodeId) {
        if self.prefetches {
            self.nodes.prefetch(node.bits() as usize);
        }
    }

    #[inline(always)]
    pub fn prefetch_quadrants(self, node: NodeId) {
        self.quadrants(node).0.into_iter().for_each(|quadrant| self.prefetch_node(quadrant));
    }

    #[inline(always)]
    pub fn prefetch_leaf(self, leaf: NodeId) {
        if self.prefetches && leaf.is_leaf() {
            self.leaves.prefetch(leaf.index());
        }
    }
}
