//! Numbers for nodes that, unlike ids, outlast collections.
//!
//! A node's *serial* is its index, plus all the nodes that the store had at each collection so far. A node that
//! survives one, or is lost and made again, gets another serial. A hash of its cells tells that it is the same.
//!
//! This is for a store that one thread fills, in which every node is younger than its parts.

use super::node::NodeId;
use super::room::Counts;
use super::store::Store;
use crate::base::hash::{digest, new_map};

#[derive(Default)]
pub(super) struct Lineage {
    /// Of each serial from before the last collection.
    hashes: Vec<u64>,
    /// How many times the rule has changed.
    era: u64,
}

impl Lineage {
    /// The most that it takes at the next collection, if the store then has so many nodes and leaves.
    pub fn bytes_with(&self, [nodes, leaves]: Counts) -> usize {
        (self.hashes.len() + 2 * nodes + leaves) * size_of::<u64>()
    }
}

impl Store {
    /// Its nodes' serials, by their ids. That is good until the next collection.
    #[inline]
    pub fn serials(&self) -> impl Fn(NodeId) -> u32 + use<> {
        let first = self.lineage.as_ref().map_or(0, |lineage| lineage.hashes.len());
        move |node| first as u32 + node.bits()
    }

    /// How many serials have been given.
    pub fn serial_count(&self) -> usize {
        self.serials()(NodeId::node(self.nodes.len())) as usize
    }

    /// From now on no node is the same as one from before the last collection.
    pub fn start_era(&mut self) {
        self.lineage.iter_mut().for_each(|lineage| lineage.era += 1);
    }

    /// For each serial, the first that its node had. `None` if no node has had two.
    pub fn first_serials(&self) -> Option<Vec<u32>> {
        let (lineage, mut firsts) = (self.lineage.as_ref().filter(|lineage| !lineage.hashes.is_empty())?, new_map());
        let hashes = lineage.hashes.iter().copied().chain(self.node_hashes(lineage.era));
        Some(hashes.zip(0..).map(|(hash, serial)| *firsts.entry(hash).or_insert(serial)).collect())
    }

    /// Before a collection.
    pub(super) fn note_lineage(&mut self) {
        if let Some(mut lineage) = self.lineage.take() {
            lineage.hashes.extend(self.node_hashes(lineage.era));
            self.lineage = Some(lineage);
        }
    }

    fn node_hashes(&self, era: u64) -> Vec<u64> {
        let leaves = Vec::from_iter((0..self.leaves.len()).map(|index| digest((era, &self.leaves.arena[index]))));
        let mut nodes = Vec::with_capacity(self.nodes.len());
        for quad in (0..self.nodes.len()).map(|index| self.nodes.arena[index].quadrants) {
            let [nw, ne, sw, se] = quad.parts().map(|part| if part.is_leaf() { &leaves } else { &nodes }[part.index()]);
            nodes.push(digest((nw, ne, sw, if quad.is_note() { quad.0[3].bits().into() } else { se })));
        }
        nodes
    }
}
