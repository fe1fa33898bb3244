//! What the store counts as it works. Counting is done once for a whole batch, so it costs next to nothing.

use super::node::{LEAF_LEVEL, Level, Node};
use super::store::Store;
use crate::kernel::Square;
use crate::model::stats::{Collection, LevelCounts, StoreSize};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// Counting the nodes of each level takes room for so many.
const MOST_HEIGHTS: usize = 1 << 17;

pub(crate) struct Counters {
    /// From the leaves up.
    pub(super) levels: Vec<Counts>,
    totals: Totals,
    pub collections: u64,
    /// Each collection, if they are being recorded.
    pub history: Option<Vec<Collection>>,
    pub started: Instant,
    pub(super) peak_bytes: u64,
}

/// Hits and misses at all levels, on a cache line of their own.
#[derive(Default)]
#[repr(align(64))]
struct Totals([AtomicU64; 2]);

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    table_lookups: u64,
    hits: u64,
    misses: u64,
}

impl Counters {
    pub(super) fn new(record: bool) -> Self {
        let (levels, history, started) = (Vec::new(), record.then(Vec::new), Instant::now());
        Self { levels, totals: Totals::default(), collections: 0, history, started, peak_bytes: 0 }
    }

    /// RESULTs that were remembered.
    pub fn hits(&self) -> u64 {
        self.totals.0[0].load(Relaxed)
    }

    /// RESULTs that were computed.
    pub fn misses(&self) -> u64 {
        self.totals.0[1].load(Relaxed)
    }

    pub fn lookups(&self) -> u64 {
        self.hits() + self.misses()
    }

    /// Takes over all that a thread has counted.
    pub(super) fn absorb(&mut self, tally: &mut Tally) {
        tally.report(self);
        let lowest = std::mem::replace(&mut tally.lowest, usize::MAX);
        for (all, own) in self.levels.iter_mut().zip(&mut tally.levels).skip(lowest) {
            let Counts { table_lookups, hits, misses } = std::mem::take(own);
            (all.table_lookups, all.hits, all.misses) =
                (all.table_lookups + table_lookups, all.hits + hits, all.misses + misses);
        }
    }
}

/// What one thread has counted.
#[derive(Default)]
pub(super) struct Tally {
    levels: Vec<Counts>,
    /// The levels below this one have counted nothing. A jump in a high tree often keeps to its top.
    lowest: usize,
    /// What is not yet in the totals.
    unreported: [u64; 2],
}

impl Tally {
    pub fn prepare(&mut self, levels: usize) {
        self.levels.resize(levels, Counts::default());
    }

    pub fn bytes(&self) -> usize {
        self.levels.capacity() * size_of::<Counts>()
    }

    #[inline(always)]
    fn at(&mut self, level: Level) -> &mut Counts {
        let index = (level - LEAF_LEVEL) as usize;
        self.lowest = self.lowest.min(index);
        &mut self.levels[index]
    }

    #[inline(always)]
    pub fn count(&mut self, level: Level, hits: u64, misses: u64) {
        self.unreported[0] += hits;
        self.unreported[1] += misses;
        let counts = self.at(level);
        (counts.hits, counts.misses) = (counts.hits + hits, counts.misses + misses);
    }

    #[inline(always)]
    pub fn count_table_lookups(&mut self, level: Level, count: usize) {
        self.at(level).table_lookups += count as u64;
    }

    pub fn report(&mut self, counters: &Counters) {
        for (total, count) in counters.totals.0.iter().zip(std::mem::take(&mut self.unreported)) {
            total.fetch_add(count, Relaxed);
        }
    }
}

impl Store {
    /// Nodes, notes and leaves.
    pub fn len(&self) -> u64 {
        (self.nodes.len() + self.leaves.len()) as u64
    }

    pub(super) fn arena_bytes(&self) -> u64 {
        (self.nodes.len() * size_of::<Node>() + self.leaves.len() * size_of::<Square>()) as u64
    }

    /// The bytes held just now, without the room that the limit keeps for growth.
    pub fn held_bytes(&self) -> u64 {
        self.arena_bytes() + (self.nodes.table_bytes(0) + self.leaves.table_bytes(0)) as u64
    }

    pub fn peak_bytes(&self) -> u64 {
        self.counters.peak_bytes.max(self.held_bytes())
    }

    fn filled_nodes(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.arena.filled().into_iter().flatten().map(|index| (index, &self.nodes.arena[index]))
    }

    fn filled_leaves(&self) -> usize {
        self.leaves.arena.filled().iter().map(ExactSizeIterator::len).sum()
    }

    pub fn size(&self) -> StoreSize {
        let nodes = self.filled_nodes().filter(|(_, node)| !node.quadrants.is_note()).count();
        let leaves = self.filled_leaves();
        let arena_bytes = (nodes * size_of::<Node>() + leaves * size_of::<Square>()) as u64;
        StoreSize {
            nodes: nodes as u64,
            leaves: leaves as u64,
            short_results: self.filled_nodes().filter(|(_, node)| node.quadrants.is_note_of_short_jump()).count()
                as u64,
            table_load: self.len() as f64
                / (self.nodes.slots() + self.leaves.slots()).max(self.len() as usize).max(1) as f64,
            bytes_per_node: self.held_bytes() as f64 / (nodes + leaves).max(1) as f64,
            arena_bytes,
            table_bytes: self.held_bytes() - arena_bytes,
            peak_bytes: self.peak_bytes(),
        }
    }

    /// The counts of each level. Nodes do not know their levels, so this reads them all.
    pub fn level_counts(&self) -> Vec<LevelCounts> {
        let of_level = |(level, &Counts { table_lookups, hits, misses }): (Level, _)| LevelCounts {
            level,
            nodes: 0,
            table_lookups,
            lookups: hits + misses,
            hits,
            misses,
        };
        let mut counts: Vec<_> = (LEAF_LEVEL..).zip(&self.counters.levels).map(of_level).collect();
        // Some nodes' indices, with their heights above the leaves. Others are found by walking down.
        let mut heights = vec![(u32::MAX, 0u32); self.nodes.len().next_power_of_two().min(MOST_HEIGHTS)];
        let slot = |index: usize| index % MOST_HEIGHTS;
        for (index, node) in self.filled_nodes().filter(|(_, node)| !node.quadrants.is_note()) {
            let first = node.quadrants.0[0];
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
            // A stack of leaves is stored as a node, which makes its ancestors look one level higher.
            let last = counts.len() - 1;
            counts[last.min(height as usize)].nodes += 1;
        }
        if let Some(leaves) = counts.first_mut() {
            leaves.nodes += self.filled_leaves() as u64;
        }
        counts
    }
}
