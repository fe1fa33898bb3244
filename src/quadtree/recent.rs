//! The nodes looked up most recently, in a table small enough to stay in the cache.
//!
//! Neighbouring squares share their blocks, so half of all look-ups are for a node that was wanted a moment ago. Here
//! one costs a cache line, where the interner takes three, on three pages.

use super::interner::Interner;
use super::node::{Node, NodeId, Quad};

/// More entries answer more look-ups, and push more of everything else out of the cache.
const MOST_ENTRIES: u64 = 1 << 13;
/// The bytes of the memory limit for each entry, so that a small limit gets a small table.
const LIMIT_PER_ENTRY: u64 = 1 << 10;
const NOTHING: (Quad, NodeId) = (Quad([NodeId::NONE; 4]), NodeId::NONE);

pub(super) struct Recent {
    /// Empty until first used.
    entries: Vec<(Quad, NodeId)>,
    size: usize,
    /// The keys of a batch that were not here, with their positions, and then their ids.
    missed: Vec<Quad>,
    positions: Vec<usize>,
    found: Vec<NodeId>,
}

impl Recent {
    pub fn new(limit: u64) -> Self {
        let size = 1 << (limit / LIMIT_PER_ENTRY).clamp(1, MOST_ENTRIES).ilog2();
        Self { entries: Vec::new(), size, missed: Vec::new(), positions: Vec::new(), found: Vec::new() }
    }

    /// Must be called when ids change.
    pub fn clear(&mut self) {
        self.entries.fill(NOTHING);
    }

    #[inline(always)]
    fn slot(&self, key: &Quad) -> usize {
        let (north, south) = (key.packed() as u64, (key.packed() >> 64) as u64);
        let mixed = north.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(south.wrapping_mul(0xc2b2_ae3d_27d4_eb4f));
        (mixed >> (u64::BITS - MOST_ENTRIES.ilog2())) as usize & (self.entries.len() - 1)
    }

    /// The same as [`Interner::intern_all`].
    pub fn intern_all(&mut self, nodes: &mut Interner<Node>, keys: &[Quad], ids: &mut Vec<NodeId>) {
        let (base, mut count) = (ids.len(), 0);
        self.entries.resize(self.size, NOTHING);
        ids.resize(base + keys.len(), NodeId::NONE);
        self.missed.resize(self.missed.len().max(keys.len()), NOTHING.0);
        self.positions.resize(self.missed.len(), 0);
        // No branch, since none could be predicted: every key is noted as missed, and a hit is then overwritten.
        for (position, (key, id)) in keys.iter().zip(&mut ids[base..]).enumerate() {
            let (known, known_id) = &self.entries[self.slot(key)];
            (*id, self.missed[count], self.positions[count]) = (*known_id, *key, base + position);
            count += usize::from(known != key);
        }
        self.found.clear();
        nodes.intern_all(&self.missed[..count], &mut self.found);
        for ((key, &position), &id) in self.missed.iter().zip(&self.positions).zip(&self.found) {
            let slot = self.slot(key);
            (ids[position], self.entries[slot]) = (id, (*key, id));
        }
    }
}
