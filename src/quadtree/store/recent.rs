//! A cache of the items that one thread looked up most recently, small enough to stay in its core's own cache.
//!
//! Neighbouring squares overlap, so half of all look-ups are for a node that was wanted a moment ago. Finding it here
//! costs one cache line that no other thread writes.

use crate::quadtree::node::{NodeId, Quad};

/// The cache has this many entries for nodes for each entry for a leaf.
const NODES_PER_LEAF: usize = 8;
/// The cache has one entry for so many bytes of the store, so that a small job has little to clear.
const BYTES_PER_NODE: u64 = 1 << 8;

/// The length of each vector is a power of two, and the low bits of a hash choose an entry.
#[derive(Default)]
pub(super) struct Recent {
    pub nodes: Vec<(Quad, NodeId)>,
    /// A leaf is listed by its hash. Two leaves may have the same hash, so the cells must be compared too.
    pub leaves: Vec<(u64, NodeId)>,
    /// Whether the cache is switched on. If it is not, each vector has one entry, which is never written.
    pub is_used: bool,
    /// The store's count of collections when the cache was last cleared.
    collections: u64,
}

impl Recent {
    /// Sizes the cache for a store of so many `bytes`, with at `most` so many nodes. Clears it if it grows, or if the
    /// store's count of `collections` has changed, since a collection changes ids.
    pub fn prepare(&mut self, most: usize, bytes: u64, collections: u64) {
        let size = 1 << (bytes / BYTES_PER_NODE).max(NODES_PER_LEAF as u64).min(most as u64).max(1).ilog2();
        if size > self.nodes.len() || collections != self.collections {
            let nodes = vec![(Quad([NodeId::NONE; 4]), NodeId::NONE); size];
            let leaves = vec![(0, NodeId::leaf(0)); size.div_ceil(NODES_PER_LEAF)];
            *self = Self { nodes, leaves, is_used: most > 0, collections };
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.leaves[..])
    }
}

#[test]
fn the_cache_is_as_large_as_is_allowed_and_useful() {
    let size = |most, bytes| {
        let mut recent = Recent::default();
        recent.prepare(most, bytes, 0);
        recent.is_used.then_some(recent.nodes.len())
    };
    assert_eq!([size(0, 1 << 30), size(100, 1 << 30), size(usize::MAX, 1 << 20)], [None, Some(64), Some(1 << 12)]);
}
