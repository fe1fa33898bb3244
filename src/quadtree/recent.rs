//! What one thread looked up most recently, in tables small enough to stay in its cache.
//!
//! Neighbouring squares share their blocks, so half of all look-ups are for a node that was wanted a moment ago. Here
//! one costs a cache line that no other thread writes. For leaves that spares a lock, which every thread would
//! otherwise want for the commonest.

use super::node::{NodeId, Quad};

const NODES_PER_LEAF: usize = 8;
/// The bytes of the store for each entry, so that a small job has little to clear.
const BYTES_PER_NODE: u64 = 1 << 8;

/// The low bits of a hash pick an entry: the length of each table is a power of two.
#[derive(Default)]
pub(super) struct Recent {
    pub nodes: Vec<(Quad, NodeId)>,
    /// By their hashes, which may mislead.
    pub leaves: Vec<(u64, NodeId)>,
    /// If not, each table has one entry, which is never written.
    pub is_used: bool,
    /// The collections that there had been when it was last cleared.
    collections: u64,
}

impl Recent {
    /// Readies it, with at `most` so many nodes, for a store of so many bytes whose ids have been changed by so many
    /// collections.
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
fn the_table_is_as_large_as_is_allowed_and_useful() {
    let size = |most, bytes| {
        let mut recent = Recent::default();
        recent.prepare(most, bytes, 0);
        recent.is_used.then_some(recent.nodes.len())
    };
    assert_eq!([size(0, 1 << 30), size(100, 1 << 30), size(usize::MAX, 1 << 20)], [None, Some(64), Some(1 << 12)]);
}
