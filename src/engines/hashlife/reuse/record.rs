//! Every look-up of a RESULT, in the order in which one thread made them.

use super::large::reserve;
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Claim};
use crate::quadtree::{Forest, Level, NodeId, Store};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The most that a record may claim. Within this, the position of a look-up fits in 32 bits, and a serial in 30.
const MOST_BYTES: u64 = 15 << 30;
/// The memory for each serial: its level, its hash, and what it takes to unify and replay it.
const BYTES_PER_SERIAL: usize = 128;

/// One look-up: the serial of the node that has the wanted memo, and flags for what came of it.
#[derive(Clone, Copy)]
pub(super) struct Lookup(u32);

impl Lookup {
    /// The RESULT had to be computed.
    const MISS: u32 = 1 << 31;
    /// The thread stopped before the look-up's batch was finished, so the statistics do not count it as a hit.
    const DROPPED: u32 = 1 << 30;
    const FLAGS: u32 = Self::MISS | Self::DROPPED;

    /// Returns the serial of the RESULT that was wanted.
    #[inline]
    pub fn result(self) -> usize {
        (self.0 & !Self::FLAGS) as usize
    }

    pub fn is_miss(self) -> bool {
        self.0 & Self::MISS != 0
    }

    pub fn is_counted(self) -> bool {
        self.is_miss() || self.0 & Self::DROPPED == 0
    }
}

/// Consecutive look-ups that had one purpose: the nine squares of a RESULT, its four squares, or the root of a jump. It
/// holds the serial of that RESULT, and a flag.
#[derive(Clone, Copy)]
struct Group(u32);

impl Group {
    const NINE: u32 = 1 << 31;
    const ROOT: Self = Self(u32::MAX);

    /// Returns the RESULT that the look-ups were made for, and how many they are.
    fn parts(self) -> (Option<usize>, usize) {
        match self.0 {
            root if root == Self::ROOT.0 => (None, 1),
            bits => (Some((bits & !Self::NINE) as usize), if bits & Self::NINE == 0 { 4 } else { 9 }),
        }
    }
}

/// The look-ups of a whole run.
pub(crate) struct Record {
    pub(super) lookups: Vec<Lookup>,
    groups: Vec<Group>,
    /// For each serial, the level of the RESULT's square, or 0 if no RESULT has been computed for it.
    pub(super) levels: Vec<u16>,
    /// How many RESULTs were computed, and how many bytes that added to the store.
    pub(super) misses: u64,
    pub(super) grown_bytes: u64,
    /// The most bytes that the pattern's own nodes were seen to take.
    pub(super) live_bytes: u64,
    /// The number of look-ups when `live_bytes` was last measured.
    measured_at: Option<usize>,
    claim: Claim,
}

impl Record {
    pub fn new(budget: &Budget) -> Self {
        let (lookups, groups, levels) = Default::default();
        Self {
            lookups,
            groups,
            levels,
            misses: 0,
            grown_bytes: 0,
            live_bytes: 0,
            measured_at: None,
            claim: budget.empty_claim(),
        }
    }

    pub fn lock(record: &Mutex<Self>) -> MutexGuard<'_, Self> {
        record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces each serial by the first that the same node had, so that a RESULT has one number throughout.
    pub(super) fn unify(&mut self, store: &Store) {
        self.levels.resize(store.serial_count(), 0);
        let Some(firsts) = store.first_serials() else { return };
        for lookup in &mut self.lookups {
            lookup.0 = lookup.0 & Lookup::FLAGS | firsts[lookup.result()];
        }
        for group in &mut self.groups {
            group.parts().0.into_iter().for_each(|parent| group.0 = group.0 & Group::NINE | firsts[parent]);
        }
        for (serial, first) in firsts.into_iter().map(|first| first as usize).enumerate() {
            let level = std::mem::take(&mut self.levels[serial]);
            self.levels[first] = self.levels[first].max(level);
        }
    }

    /// Measures the pattern's own nodes, if the record has grown by a quarter since they were last measured.
    pub fn measure_cells(&mut self, forest: &Forest) {
        if self.measured_at.is_none_or(|then| self.lookups.len() > then + then / 4) {
            self.live_bytes = self.live_bytes.max(forest.live_bytes());
            self.measured_at = Some(self.lookups.len());
        }
    }

    /// Claims memory for what the record holds now, and for what it may grow by before this is next called.
    pub fn claim_memory(&mut self, store: &Store) -> Result<()> {
        let bytes = (self.own_bytes() * 5 / 4 + store.serial_count() * BYTES_PER_SERIAL) as u64;
        let has_room = bytes <= MOST_BYTES && self.claim.resize(bytes).is_ok();
        if has_room { Ok(()) } else { Err(Error::RecordFull { limit: self.claim.bytes() }) }
    }

    /// Returns whether there is enough memory to unify and replay the record. Even a full record has claimed enough,
    /// unless the store has since grown much without any look-ups.
    pub(super) fn can_be_replayed(&mut self, store: &Store) -> bool {
        let bytes = (self.own_bytes() + store.serial_count() * BYTES_PER_SERIAL * 7 / 8) as u64;
        self.claim.resize(bytes.max(self.claim.bytes())).is_ok()
    }

    fn own_bytes(&self) -> usize {
        size_of_val(&self.lookups[..]) + size_of_val(&self.groups[..])
    }

    /// Returns each group of look-ups, as the RESULT that they were made for and the range of their positions.
    pub(super) fn groups(&self) -> impl Iterator<Item = (Option<usize>, Range<usize>)> {
        self.groups.iter().scan(0, |end, group| {
            let (parent, count) = group.parts();
            *end += count;
            Some((parent, *end - count..*end))
        })
    }
}

/// A batch of look-ups that has not been finished.
struct Call {
    /// The positions of its look-ups in the record.
    lookups: Range<usize>,
    /// The position of the first look-up that may still be taken on.
    next: usize,
    /// Where the look-ups that are being computed start in [`Recorder::taken`].
    first_taken: usize,
}

/// Adds one attempt at a jump to a record. The steps in `sharing.rs` call it as they go.
pub(crate) struct Recorder<'a> {
    record: MutexGuard<'a, Record>,
    store: &'a Store,
    bytes_before: u64,
    root_level: Level,
    /// The unfinished batch of each level, from the root down.
    calls: Vec<Call>,
    /// The positions of the look-ups whose RESULTs are being computed.
    taken: Vec<usize>,
}

impl<'a> Recorder<'a> {
    pub fn new(record: &'a Mutex<Record>, store: &'a Store, root_level: Level) -> Self {
        let record = Record::lock(record);
        Self { record, store, bytes_before: store.packed_bytes(), root_level, calls: Vec::new(), taken: Vec::new() }
    }

    pub fn is_full(&mut self) -> bool {
        self.record.claim_memory(self.store).is_err()
    }

    /// Records that the `memos` of some nodes are wanted, for the squares that were last taken on.
    #[inline(never)]
    pub fn recall(&mut self, memos: &[NodeId]) {
        let (Record { lookups, groups, .. }, serial) = (&mut *self.record, self.store.serials());
        if let Some(call) = self.calls.last() {
            let parents = &self.taken[call.first_taken..];
            let size = if memos.len() == 9 * parents.len() { Group::NINE } else { 0 };
            groups.extend(parents.iter().map(|&at| Group(lookups[at].result() as u32 | size)));
        } else {
            groups.extend(memos.iter().map(|_| Group::ROOT));
        }
        let first = lookups.len();
        reserve(lookups, memos.len());
        lookups.extend(memos.iter().map(|&node| Lookup(serial(node))));
        self.calls.push(Call { lookups: first..lookups.len(), next: first, first_taken: self.taken.len() });
    }

    /// Records that some of those `memos` are about to be computed. They come in the order in which they were wanted.
    #[inline(never)]
    pub fn take_on(&mut self, memos: &[NodeId]) {
        let (call, serial) = (self.calls.last_mut().expect("a batch has been recalled"), self.store.serials());
        for &node in memos {
            let result = serial(node) as usize;
            let rest = &self.record.lookups[call.next..call.lookups.end];
            call.next += rest.iter().position(|lookup| lookup.result() == result).expect("it was asked for") + 1;
            self.taken.push(call.next - 1);
        }
    }

    /// Records that the memos that were last taken on have been computed.
    #[inline(never)]
    pub fn memoise(&mut self) {
        let (Record { lookups, levels, misses, .. }, depth) = (&mut *self.record, self.calls.len() - 1);
        levels.resize(levels.len().max(self.store.serial_count()), 0);
        for position in self.taken.drain(self.calls[depth].first_taken..) {
            lookups[position].0 |= Lookup::MISS;
            levels[lookups[position].result()] = (self.root_level - depth as Level) as u16;
            *misses += 1;
        }
    }

    /// Records that all the memos of the innermost batch are known.
    pub fn finish_batch(&mut self) {
        self.calls.pop();
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        let unanswered = self.calls.drain(..).flat_map(|call| call.lookups);
        unanswered.for_each(|position| self.record.lookups[position].0 |= Lookup::DROPPED);
        self.record.grown_bytes += self.store.packed_bytes().saturating_sub(self.bytes_before);
    }
}
