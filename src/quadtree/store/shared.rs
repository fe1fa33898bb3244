//! A store while several threads share it.
//!
//! [`Store::share`] takes `&mut Store`, and *moves the items out* of it into a [`SharedStore`], where they can be
//! reached only as atomic words. They move back when the `SharedStore` is dropped. Meanwhile the `Store` still knows
//! its sizes, its counters and its empty squares, but has no items to lend. So no plain reference to an item can exist
//! while threads write.

use super::contents::Store;
use super::items::{AtomicNode, Node};
use super::memo::Memo;
use super::passes::Passes;
use super::raw::{SharedPages, SharedView, Sharing};
use super::recent::Recent;
use crate::kernel::LeafBitmap;
use crate::quadtree::node::{NodeId, Quad};

/// A store that is lent to threads. Each of them works on it through a [`ThreadStore`](super::ThreadStore).
pub(crate) struct SharedStore<'a> {
    store: &'a mut Store,
    nodes: SharedPages<Node>,
    leaves: SharedPages<LeafBitmap>,
    pub(super) sharing: Sharing,
}

impl Store {
    /// Lends the store to `threads` threads. For them to get anywhere, it must first have been given room by
    /// [`Forest::make_room_for_threads`](crate::quadtree::Forest::make_room_for_threads).
    pub fn share(&mut self, threads: usize) -> SharedStore<'_> {
        SharedStore {
            nodes: SharedPages::new(self.nodes.arena.pages.take()),
            leaves: SharedPages::new(self.leaves.arena.pages.take()),
            sharing: Sharing::among(threads),
            store: self,
        }
    }
}

impl Drop for SharedStore<'_> {
    fn drop(&mut self) {
        self.store.nodes.arena.pages = self.nodes.take();
        self.store.leaves.arena.pages = self.leaves.take();
    }
}

impl SharedStore<'_> {
    /// Returns the store, for its sizes, counters and empty squares. Reading a leaf or a node through it panics.
    #[inline(always)]
    pub fn without_items(&self) -> &Store {
        self.store
    }

    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        Reader { nodes: self.nodes.view(), leaves: self.leaves.view(), prefetches: self.store.nodes.prefetches }
    }

    /// Returns what one thread needs in order to intern nodes, and leaves, given its caches of `recent` ones.
    pub(super) fn passes<'a>(
        &'a self,
        (nodes, leaves): &'a mut (Recent<Node>, Recent<LeafBitmap>),
    ) -> (Passes<'a, Node>, Passes<'a, LeafBitmap>) {
        let (store, sharing) = (self.without_items(), self.sharing);
        (
            Passes::new(store, &store.nodes, &self.nodes, sharing, nodes),
            Passes::new(store, &store.leaves, &self.leaves, sharing, leaves),
        )
    }
}

/// Reads the leaves and nodes of a [`SharedStore`]. Its methods are like those of [`Store`], but return copies.
///
/// A reader sees the items that existed when it was made. It may panic if it is given a later one.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    nodes: SharedView<'a, Node>,
    leaves: SharedView<'a, LeafBitmap>,
    prefetches: bool,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn node(self, node: NodeId) -> &'a AtomicNode {
        self.nodes.get(node.node_index())
    }

    #[inline(always)]
    pub(super) fn memo(self, node: NodeId) -> &'a Memo {
        &self.node(node).memo
    }

    /// Returns how many threads are at work on a node's memo.
    #[inline(always)]
    pub fn threads_at_work(self, node: NodeId) -> u32 {
        self.memo(node).threads_at_work()
    }

    #[inline(always)]
    pub fn quadrants(self, node: NodeId) -> Quad {
        self.node(node).quadrants()
    }

    /// Returns the quadrant of a node at a `position` from 0 to 3. Positions 0 and 1 of a query node are its subjects.
    #[inline(always)]
    pub fn quadrant(self, node: NodeId, position: usize) -> NodeId {
        self.node(node).quadrant(position)
    }

    /// Returns the quadrants of each of four nodes. They make a 4 x 4 grid, as [`Quad::within`] takes it.
    #[inline(always)]
    pub fn sixteenths(self, Quad([nw, ne, sw, se]): Quad) -> [Quad; 4] {
        [
            self.node(nw).quadrants_at_once(),
            self.node(ne).quadrants_at_once(),
            self.node(sw).quadrants_at_once(),
            self.node(se).quadrants_at_once(),
        ]
    }

    #[inline(always)]
    pub fn is_leaf(self, id: NodeId) -> bool {
        id.leaf_index() < self.leaves.len()
    }

    /// Returns the cells of a leaf.
    #[inline(always)]
    pub fn square(self, leaf: NodeId) -> LeafBitmap {
        self.leaves.get(leaf.leaf_index()).square()
    }

    /// Returns the cells of each of four leaves.
    #[inline(always)]
    pub fn squares(self, Quad([nw, ne, sw, se]): Quad) -> [LeafBitmap; 4] {
        [self.square(nw), self.square(ne), self.square(sw), self.square(se)]
    }

    /// Returns the leaf of each layer in a [layered leaf](Quad::layered_leaf), as far as the last that is not empty. An
    /// ordinary leaf has one layer.
    #[inline]
    pub fn layers(self, leaf: NodeId) -> impl Iterator<Item = NodeId> {
        let links =
            std::iter::successors(Some(leaf), move |&link| (!self.is_leaf(link)).then(|| self.quadrant(link, 1)));
        links.map(move |link| if self.is_leaf(link) { link } else { self.quadrant(link, 0) })
    }

    /// Starts to load a node into the cache.
    #[inline(always)]
    pub fn prefetch_node(self, node: NodeId) {
        if self.prefetches {
            self.nodes.prefetch(node.node_index());
        }
    }

    /// Starts to load the quadrants of a node, which must be nodes themselves.
    #[inline(always)]
    pub fn prefetch_quadrants(self, node: NodeId) {
        self.quadrants(node).0.into_iter().for_each(|quadrant| self.prefetch_node(quadrant));
    }

    /// Starts to load a leaf into the cache. It does nothing for a query node that takes the place of a leaf.
    #[inline(always)]
    pub fn prefetch_leaf(self, leaf: NodeId) {
        if self.prefetches {
            self.leaves.prefetch(leaf.leaf_index());
        }
    }
}
