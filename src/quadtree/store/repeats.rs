//! Noticing that a run *thrashes*: that it keeps computing the RESULTs which its collections have dropped.
//!
//! Ids cannot show that, since a node that is made again gets a new one. So each collection hashes the contents of all
//! the nodes, and adds those that have RESULTs to a sample. The sample's growth tells how many of the RESULTs since the
//! last collection were really new. Its size tells how much memory would have held them all.

use super::contents::Store;
use super::items::{LEAVES, NODES};
use crate::base::hash::{FixedHashMap, hash_of, new_map};
use crate::base::worker_pool::WorkerPool;
use crate::model::stats::Thrashing;
use crate::quadtree::node::{NodeId, Quad};
use crate::quadtree::recursion::descend;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// A run that collects no more often than this cannot have lost much, so it does not pay for the hashing.
const UNWATCHED_COLLECTIONS: u64 = 3;
/// The sample starts with about this many of the RESULTs of a full store.
const SAMPLED_AT_FIRST: usize = 256;
/// The sample is started again once it has grown by this factor, since what was dropped so long ago says little.
const MOST_GROWTH: usize = 16;
/// The weight that the earlier collections have in the averages. A greater one is steadier, and slower to notice.
const DECAY: f64 = 0.8;
/// Repeats are common if each RESULT is computed this many times.
const COMMON_REPEATS: f64 = 1.5;
/// A run thrashes if it computes each RESULT this many times, for at least so many collections.
const LEAST_REPEATS: f64 = 4.0;
const LEAST_COLLECTIONS: u32 = 8;
/// The limit that is advised is this many times what the RESULTs so far would take, since the run is not over.
const HEADROOM: f64 = 1.5;

pub(super) struct Repeats {
    /// The hashes that have been seen and are at most `highest`.
    sample: FixedHashMap<u32, ()>,
    highest: u32,
    /// The store's count of misses at the last collection.
    misses: u64,
    /// Decaying sums of the RESULTs that were computed between collections, and of those that were new.
    computed: f64,
    new: f64,
    /// For how many collections in a row too few have been new.
    bad_collections: u32,
    /// Whether it is worth keeping more RESULTs, although the store must then be collected more often.
    pub are_common: bool,
    pub thrashing: Option<Thrashing>,
}

impl Default for Repeats {
    fn default() -> Self {
        Self {
            sample: new_map(),
            highest: 0,
            misses: 0,
            computed: 0.0,
            new: 0.0,
            bad_collections: 0,
            are_common: false,
            thrashing: None,
        }
    }
}

impl Store {
    /// Brings the store's verdict on thrashing up to date. It takes four bytes for each item, so the tables should have
    /// been dropped.
    pub(super) fn look_for_repeats(&mut self, workers: &WorkerPool) {
        if self.counters.collections < UNWATCHED_COLLECTIONS {
            return;
        }
        let (nodes, misses) = (self.nodes.len(), self.counters.misses());
        if self.repeats.sample.is_empty() || self.repeats.sample.len() > MOST_GROWTH * SAMPLED_AT_FIRST {
            let highest = (u32::MAX as f64 * (SAMPLED_AT_FIRST as f64 / nodes as f64)) as u32;
            self.repeats = Repeats { highest, misses, are_common: self.repeats.are_common, ..Repeats::default() };
        }
        let (hashes, bytes_per_node) = (self.sample_of_contents(workers), self.packed_bytes() as f64 / nodes as f64);
        let repeats = &mut self.repeats;
        let (before, stands_for) = (repeats.sample.len(), u32::MAX as f64 / f64::from(repeats.highest.max(1)));
        repeats.sample.extend(hashes.into_iter().map(|hash| (hash, ())));
        if before == 0 {
            return;
        }
        repeats.computed = DECAY * repeats.computed + (misses - std::mem::replace(&mut repeats.misses, misses)) as f64;
        repeats.new = DECAY * repeats.new + (repeats.sample.len() - before) as f64 * stands_for;
        let times = repeats.computed / repeats.new.max(stands_for);
        repeats.are_common = times >= COMMON_REPEATS;
        repeats.bad_collections = if times >= LEAST_REPEATS { repeats.bad_collections + 1 } else { 0 };
        let needed_bytes = (HEADROOM * repeats.sample.len() as f64 * stands_for * bytes_per_node) as u64;
        repeats.thrashing = (repeats.bad_collections >= LEAST_COLLECTIONS).then_some(Thrashing { times, needed_bytes });
    }

    /// Returns the hashes, up to the sample's highest, of the contents of the nodes that have RESULTs.
    fn sample_of_contents(&self, workers: &WorkerPool) -> Vec<u32> {
        let hashes = self.item_counts().map(|count| Vec::from_iter((0..count).map(|_| AtomicU32::new(0))));
        let (contents, task_size) = (ContentHashes { store: self, hashes }, self.task_sizes.collection);
        let mut tasks = Vec::from_iter((0..self.nodes.len()).step_by(task_size).map(|start| (start, Vec::new())));
        workers.for_each(&mut tasks, |_, (start, sample)| {
            descend(self.highest_level(), || {
                for index in *start..self.nodes.len().min(*start + task_size) {
                    let (node, hash) = (&self.nodes.arena[index], &contents.hashes[NODES][index]);
                    // A spare slot holds zeros, and so may seem to be a part of itself. It has no RESULT.
                    if node.memo.peek().0 {
                        let value = contents.of_quadrants(node.quadrants);
                        hash.store(value, Relaxed);
                        sample.extend((value <= self.repeats.highest).then_some(value));
                    }
                }
            });
        });
        tasks.into_iter().flat_map(|(_, sample)| sample).collect()
    }
}

/// The hash of the contents of each item, or 0 where that has not been worked out.
struct ContentHashes<'a> {
    store: &'a Store,
    hashes: [Vec<AtomicU32>; 2],
}

impl ContentHashes<'_> {
    #[inline(always)]
    fn of_quadrants(&self, Quad([nw, ne, sw, se]): Quad) -> u32 {
        let pair = |a, b| u64::from(self.of(a)) << u32::BITS | u64::from(self.of(b));
        (hash_of(u128::from(pair(nw, ne)) << u64::BITS | u128::from(pair(sw, se))) as u32).max(1)
    }

    #[inline(always)]
    fn of(&self, id: NodeId) -> u32 {
        match self.hashes[NODES].get(id.node_index()).or(self.hashes[LEAVES].get(id.leaf_index())) {
            None => id.bits(),
            Some(hash) => match hash.load(Relaxed) {
                0 => self.work_out(id, hash),
                known => known,
            },
        }
    }

    #[inline(never)]
    fn work_out(&self, id: NodeId, hash: &AtomicU32) -> u32 {
        let Self { store, .. } = self;
        let value = if store.is_leaf(id) {
            hash_of(store.square(id)) as u32 | 1
        } else {
            self.of_quadrants(store.quadrants(id))
        };
        hash.store(value, Relaxed);
        value
    }
}
