//! Reports on what a store holds.

use super::contents::Store;
use super::counters::LevelCounters;
use super::items::{Node, item_bytes};
use crate::model::stats::{LevelCounts, StoreSize, Thrashing};
use crate::quadtree::node::{LEAF_LEVEL, Level};

/// The most nodes whose heights are remembered while the nodes of each level are counted.
const MOST_HEIGHTS: usize = 1 << 17;

/// A store's sizes and counts at one moment.
#[derive(Clone, Copy, Default)]
pub(crate) struct StoreUsage {
    /// The leaves and nodes together.
    pub items: u64,
    /// See [`Store::bytes`].
    pub bytes: u64,
    /// See [`Store::held_bytes`].
    pub held_bytes: u64,
    pub hits: u64,
    pub misses: u64,
    pub collections: u64,
    pub thrashing: Option<Thrashing>,
}

impl Store {
    /// Returns the figures that can be had without reading any item, and so even while threads share the store.
    pub fn usage(&self) -> StoreUsage {
        StoreUsage {
            items: self.len(),
            bytes: self.bytes(),
            held_bytes: self.held_bytes(),
            hits: self.counters.hits(),
            misses: self.counters.misses(),
            collections: self.counters.collections,
            thrashing: self.repeats.thrashing,
        }
    }

    /// Returns each node with its index, and leaves out the spare slots.
    fn filled_nodes(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.arena.filled().into_iter().flatten().map(|index| (index, &self.nodes.arena[index]))
    }

    fn filled_leaves(&self) -> usize {
        self.leaves.arena.filled().iter().map(ExactSizeIterator::len).sum()
    }

    /// Returns how many items the store holds, and what they cost. This reads every node.
    pub fn size(&self) -> StoreSize {
        let nodes = self.filled_nodes().filter(|(_, node)| !node.quadrants.is_query()).count();
        let short_results = self.filled_nodes().filter(|(_, node)| node.quadrants.is_short_jump_query()).count();
        let (leaves, slots) = (self.filled_leaves(), self.nodes.slots() + self.leaves.slots());
        let arena_bytes = item_bytes([nodes, leaves]) as u64;
        StoreSize {
            nodes: nodes as u64,
            leaves: leaves as u64,
            short_results: short_results as u64,
            table_load: self.len() as f64 / slots.max(self.len() as usize).max(1) as f64,
            bytes_per_node: self.held_bytes() as f64 / (nodes + leaves).max(1) as f64,
            arena_bytes,
            table_bytes: self.held_bytes() - arena_bytes,
            peak_bytes: self.peak_bytes(),
        }
    }

    /// Returns the nodes and the look-ups of each level.
    ///
    /// A node does not record its level. Its height above the leaves is found by walking down through north-west
    /// quadrants, as far as a leaf or a node whose height is remembered.
    pub fn level_counts(&self) -> Vec<LevelCounts> {
        let of_level = |(level, &LevelCounters { table_lookups, hits, misses, mosaic_jumps }): (Level, _)| {
            LevelCounts { level, nodes: 0, table_lookups, lookups: hits + misses, hits, misses, mosaic_jumps }
        };
        let mut counts: Vec<_> = (LEAF_LEVEL..).zip(&self.counters.levels).map(of_level).collect();
        // Each entry of this cache is a node's index and its height.
        let mut heights = vec![(u32::MAX, 0u32); self.nodes.len().next_power_of_two().min(MOST_HEIGHTS)];
        let slot = |index: usize| index % MOST_HEIGHTS;
        for (index, node) in self.filled_nodes().filter(|(_, node)| !node.quadrants.is_query()) {
            let first = node.quadrants.0[0];
            let (mut below, mut height) = (first, 1);
            while !self.is_leaf(below) && heights[slot(below.node_index())].0 as usize != below.node_index() {
                (below, height) = (self.quadrants(below).0[0], height + 1);
            }
            if !self.is_leaf(below) {
                height += heights[slot(below.node_index())].1;
            }
            if below != first {
                heights[slot(first.node_index())] = (first.node_index() as u32, height - 1);
            }
            heights[slot(index)] = (index as u32, height);
            // A layered leaf is stored as a node, which makes its ancestors look one level higher than they are.
            let last = counts.len() - 1;
            counts[last.min(height as usize)].nodes += 1;
        }
        if let Some(leaves) = counts.first_mut() {
            leaves.nodes += self.filled_leaves() as u64;
        }
        counts
    }

    /// Returns how many times a new table of nodes has been filled by several threads.
    #[cfg(test)]
    pub fn parallel_node_refills(&self) -> u64 {
        self.nodes.parallel_refills
    }
}
