//! What a store remembers of the nodes that it held before its last collection. It serves the record of look-ups,
//! which knows each node by a *serial*: a number that, unlike an id, outlasts collections (see `serials.rs`).

use super::items::ItemCounts;

#[derive(Default)]
pub(super) struct Lineage {
    /// For each serial from before the last collection, a hash of its node's contents and era.
    pub hashes: Vec<u64>,
    /// How many times the rule has changed. Nodes of different eras count as different, since their RESULTs are.
    pub era: u64,
}

impl Lineage {
    /// Returns the most bytes that it takes during the next collection, if the store has so many items by then.
    pub fn bytes_with(&self, [nodes, leaves]: ItemCounts) -> usize {
        (self.hashes.len() + 2 * nodes + leaves) * size_of::<u64>()
    }
}
