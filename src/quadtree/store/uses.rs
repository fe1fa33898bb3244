//! When each node's RESULT has been used, so that a collection can keep those that will be used again.
//!
//! Hashlife's uses are nearly periodic. So a RESULT whose uses have been far apart is still promising after a long
//! wait, and one that was used only in a short burst is not. Its *worth* is the longest gap between its uses, divided
//! by the time since the last one. Time is counted in *ticks*, which pass as RESULTs are computed.
//!
//! This takes two bytes for each node, and some time for each look-up. So it is done only once memory is getting short.

use super::raw::prefetch;
use crate::quadtree::node::NodeId;
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

pub(super) const BYTES_PER_NODE: usize = size_of::<AtomicU16>();
/// A tick lasts for one RESULT in so many bytes of a full store, so about sixteen pass while the store is filled.
const BYTES_PER_TICK: u64 = 512;
/// Each collection sets the clock back to this. Uses that would then fall before tick 1 can no longer be told apart.
const FIRST_TICK: u8 = 192;

/// The uses of one RESULT.
#[derive(Clone, Copy)]
struct History {
    /// The tick of the last use, or 0 if none has been seen.
    last: u8,
    longest_gap: u8,
}

impl History {
    #[inline(always)]
    fn read(word: &AtomicU16) -> Self {
        let [last, longest_gap] = word.load(Relaxed).to_le_bytes();
        Self { last, longest_gap }
    }

    #[inline(always)]
    fn bits(self) -> u16 {
        u16::from_le_bytes([self.last, self.longest_gap])
    }
}

#[derive(Default)]
pub(super) struct Uses {
    /// The history of each node. It is empty while uses are not being noted.
    histories: Vec<AtomicU16>,
    /// The count of RESULTs at the first tick, and how many more there are for each tick.
    start: u64,
    tick: u64,
}

impl Uses {
    pub fn are_noted(&self) -> bool {
        !self.histories.is_empty()
    }

    /// Starts the clock, for a store that has so many `nodes`, has computed so many `results`, and will be full at so
    /// many `bytes`. Each of those nodes counts as last used when it was made.
    pub fn start(&mut self, nodes: usize, results: u64, bytes: u64) {
        (self.start, self.tick) = (results, (bytes / BYTES_PER_TICK).max(1));
        let last =
            |index: usize| FIRST_TICK - ((nodes - index) as u64 / self.tick).min(u64::from(FIRST_TICK) - 1) as u8;
        self.histories = (0..nodes).map(|index| History { last: last(index), longest_gap: 0 }.bits().into()).collect();
    }

    /// Makes room for so many `nodes`. Returns false if the system has no more memory.
    pub fn resize(&mut self, nodes: usize) -> bool {
        let has_room = self.histories.try_reserve_exact(nodes.saturating_sub(self.histories.len())).is_ok();
        if has_room {
            self.histories.resize_with(nodes, AtomicU16::default);
            self.histories.shrink_to_fit();
        }
        has_room
    }

    /// Returns the tick at which so many `results` have been computed.
    pub fn now(&self, results: u64) -> u8 {
        FIRST_TICK.saturating_add(((results - self.start) / self.tick).min(u8::MAX.into()) as u8)
    }

    /// Starts to load the histories of some `nodes`, so that they are in the cache when their uses are noted.
    #[inline]
    pub fn prefetch(&self, nodes: &[NodeId]) {
        nodes.iter().for_each(|node| prefetch(self.histories.as_ptr().wrapping_add(node.node_index()).cast()));
    }

    /// Notes that the RESULTs of some `nodes` have been wanted by `now`, and overwrites the list.
    ///
    /// Most have been noted in this tick already. They are left alone, so that a popular history can stay in every
    /// core's cache. The loop that finds the others has no branch to wait for, so its cache misses overlap.
    pub fn note(&self, nodes: &mut [NodeId], now: u8) {
        let (histories, mut count) = (&self.histories[..], 0);
        for at in 0..nodes.len() {
            nodes[count] = nodes[at];
            count += usize::from(History::read(&histories[nodes[at].node_index()]).last < now);
        }
        for word in nodes[..count].iter().map(|node| &histories[node.node_index()]) {
            let History { last, longest_gap } = History::read(word);
            let gap = select_unpredictable(last == 0, 0, now.saturating_sub(last));
            word.store(History { last: now, longest_gap: longest_gap.max(gap) }.bits(), Relaxed);
        }
    }

    /// Returns the worth of the RESULT of the node at an `index`.
    pub fn worth(&self, index: usize, now: u8) -> f64 {
        let History { last, longest_gap } = History::read(&self.histories[index]);
        (f64::from(longest_gap) + 1.0) / (f64::from(now - last) + 1.0)
    }

    /// Returns a quick test of whether the RESULT of the node at an index has at least this `worth`.
    pub fn has_worth(&self, worth: f64, now: u8) -> impl Fn(usize) -> bool + Sync {
        let least_gap =
            |last: usize| (worth * (f64::from(now.saturating_sub(last as u8)) + 1.0) - 1.000_001).ceil() as u16;
        let least_gaps: [u16; 256] = std::array::from_fn(least_gap);
        move |index| {
            let History { last, longest_gap } = History::read(&self.histories[index]);
            u16::from(longest_gap) >= least_gaps[usize::from(last)]
        }
    }

    /// Keeps only the histories of the `survivors`, in order, and sets the clock back.
    pub fn renumber(&mut self, survivors: impl Iterator<Item = usize>, results: u64) {
        let (back, mut len) = (self.now(results) - FIRST_TICK, 0);
        survivors.for_each(|index| {
            let old = History::read(&self.histories[index]);
            let last = old.last.saturating_sub(back).max(old.last.min(1));
            self.histories[len].store(History { last, ..old }.bits(), Relaxed);
            len += 1;
        });
        self.histories.truncate(len);
        self.start = results - (results - self.start) % self.tick;
    }
}
