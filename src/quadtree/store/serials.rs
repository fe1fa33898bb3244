//! Numbers for nodes that, unlike ids, are never used again after a collection.
//!
//! A record of Hashlife's look-ups (`engines::hashlife::reuse`) must say which RESULT each was for, over a run with
//! many collections. So it uses *serials*. A node's serial is its index, plus the number of nodes that the store had at
//! each collection so far. A node that survives a collection, or is dropped and made again, thus gets a new serial. A
//! hash of its contents shows afterwards which serials were the same node.
//!
//! This works only in a store that one thread fills, where every node comes after its parts.

use super::contents::Store;
use crate::base::hash::{hash_of, new_map};
use crate::quadtree::node::NodeId;

impl Store {
    /// Returns a function that gives the serial of a node. It is right until the next collection.
    #[inline]
    pub fn serials(&self) -> impl Fn(NodeId) -> u32 + use<> {
        let first = self.lineage.as_ref().map_or(0, |lineage| lineage.hashes.len());
        move |node| first as u32 + node.bits()
    }

    /// Returns how many serials have been given out.
    pub fn serial_count(&self) -> usize {
        self.serials()(NodeId::node(self.nodes.len())) as usize
    }

    /// Records a change of rule. From now on, no node counts as the same as one from before the last collection.
    pub fn start_era(&mut self) {
        self.lineage.iter_mut().for_each(|lineage| lineage.era += 1);
    }

    /// Returns, for each serial, the first serial that the same node had. Returns `None` if no node has had two.
    pub fn first_serials(&self) -> Option<Vec<u32>> {
        let (lineage, mut firsts) = (self.lineage.as_ref().filter(|lineage| !lineage.hashes.is_empty())?, new_map());
        let hashes = lineage.hashes.iter().copied().chain(self.node_hashes(lineage.era));
        Some(hashes.zip(0..).map(|(hash, serial)| *firsts.entry(hash).or_insert(serial)).collect())
    }

    /// Adds the present nodes to the lineage, if there is one, before a collection renumbers them.
    pub(super) fn record_lineage(&mut self) {
        if let Some(mut lineage) = self.lineage.take() {
            lineage.hashes.extend(self.node_hashes(lineage.era));
            self.lineage = Some(lineage);
        }
    }

    /// Returns a hash of each node that depends on its contents and on the `era`, but not on any id.
    fn node_hashes(&self, era: u64) -> Vec<u64> {
        let leaves = Vec::from_iter((0..self.leaves.len()).map(|index| hash_of((era, &self.leaves.arena[index]))));
        let mut nodes = Vec::with_capacity(self.nodes.len());
        for quad in (0..self.nodes.len()).map(|index| self.nodes.arena[index].quadrants) {
            let known = |part: NodeId| leaves.get(part.leaf_index()).or(nodes.get(part.node_index())).copied();
            nodes.push(hash_of(quad.0.map(|part| known(part).unwrap_or(part.bits().into()))));
        }
        nodes
    }
}
