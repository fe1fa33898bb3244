//! What the store counts as it works. Counting is done once for a whole batch, so it costs next to nothing.

use super::node::{LEAF_LEVEL, Level, Node};
use super::store::Store;
use crate::kernel::Square;
use crate::stats::{Collection, LevelCounts, StoreSize};
use std::time::Instant;

/// Counting the nodes of each level takes room for so many.
const MOST_HEIGHTS: usize = 1 << 17;

pub(crate) struct Counters {
    /// From the leaves up.
    pub(super) levels: Vec<LevelCounts>,
    /// RESULTs wanted, and RESULTs computed, at all levels.
    pub lookups: u64,
    pub misses: u64,
    pub collections: u64,
    /// Each collection, if they are being recorded.
    pub history: Option<Vec<Collection>>,
    pub started: Instant,
    pub(super) peak_bytes: u64,
}

impl Counters {
    pub(super) fn new(record: bool) -> Self {
        let (levels, history, started) = (Vec::new(), record.then(Vec::new), Instant::now());
        Self { levels, lookups: 0, misses: 0, collections: 0, history, started, peak_bytes: 0 }
    }

    #[inline]
    pub(super) fn at(&mut self, level: Level) -> &mut LevelCounts {
        &mut self.levels[(level - LEAF_LEVEL) as usize]
    }

    #[inline]
    pub fn note_recall(&mut self, level: Level, lookups: usize, misses: usize) {
        (self.lookups, self.misses) = (self.lookups + lookups as u64, self.misses + misses as u64);
        let level = self.at(level);
        (level.lookups, level.misses) = (level.lookups + lookups as u64, level.misses + misses as u64);
    }
}

impl Store {
    /// Nodes and leaves.
    pub fn len(&self) -> u64 {
        (self.nodes.len() + self.leaves.len()) as u64
    }

    pub(super) fn arena_bytes(&self) -> u64 {
        (self.nodes.len() * size_of::<Node>() + self.leaves.len() * size_of::<Square>()) as u64
    }

    /// The bytes held just now, without the room that the limit keeps for growth.
    pub fn held_bytes(&self) -> u64 {
        let tables = [self.nodes.table(), self.leaves.table()].map(|table| table.indices.allocation_size());
        self.arena_bytes() + (tables[0] + tables[1] + self.short_memos.allocation_size()) as u64
    }

    pub fn size(&self) -> StoreSize {
        let buckets = self.nodes.table().indices.num_buckets() + self.leaves.table().indices.num_buckets();
        StoreSize {
            nodes: self.nodes.len() as u64,
            leaves: self.leaves.len() as u64,
            short_results: self.short_memos.len() as u64,
            table_load: self.len() as f64 / buckets as f64,
            bytes_per_node: self.held_bytes() as f64 / self.len().max(1) as f64,
            arena_bytes: self.arena_bytes(),
            table_bytes: self.held_bytes() - self.arena_bytes(),
            peak_bytes: self.counters.peak_bytes.max(self.held_bytes()),
        }
    }

    /// The counts of each level. Nodes do not know their levels, so this reads them all.
    pub fn level_counts(&self) -> Vec<LevelCounts> {
        let mut counts = self.counters.levels.clone();
        // Some nodes' indices, with their heights above the leaves. Others are found by walking down.
        let mut heights = vec![(u32::MAX, 0u32); self.nodes.len().next_power_of_two().min(MOST_HEIGHTS)];
        let slot = |index: usize| index % MOST_HEIGHTS;
        for index in 0..self.nodes.len() {
            let first = self.nodes.arena[index].quadrants.0[0];
            let (mut below, mut height) = (first, 1);
            while !below.is_leaf() && heights[slot(below.index())].0 as usize != below.index() {
                (below, height) = (self.quadrants(below).0[0], height + 1);
            }
            if !below.is_leaf() {
                height += heights[slot(below.index())].1;
            }
            if below != first {
                heights[slot(first.index())] = (first.index() as u32, height - 1);
            }
            heights[slot(index)] = (index as u32, height);
            // A walled leaf is stored as a node, which makes its ancestors look one level higher.
            let last = counts.len() - 1;
            counts[last.min(height as usize)].nodes += 1;
        }
        for (counts, level) in counts.iter_mut().zip(LEAF_LEVEL..) {
            (counts.level, counts.hits) = (level, counts.lookups - counts.misses);
            counts.nodes += if level == LEAF_LEVEL { self.leaves.len() as u64 } else { 0 };
        }
        counts
    }
}
