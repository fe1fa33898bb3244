//! Every look-up of a RESULT, in the order in which one thread made them.

use super::large::reserve;
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Claim};
use crate::quadtree::{Forest, Level, NodeId, Store};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// With less, a look-up's position has at most 32 bits, and a serial 30.
const MOST_BYTES: u64 = 15 << 30;
/// Its level and its hash, and what it takes to unify or replay it.
const BYTES_PER_SERIAL: usize = 128;

/// A RESULT, by the serial of the node that has its memo, and what came of asking for it.
#[derive(Clone, Copy)]
pub(super) struct Lookup(u32);

impl Lookup {
    const MISS: u32 = 1 << 31;
    /// Its shift ended before its batch was done, and the statistics do not count it.
    const DROPPED: u32 = 1 << 30;
    const FLAGS: u32 = Self::MISS | Self::DROPPED;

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

/// Look-ups that follow one another for one purpose: the nine blocks of a RESULT, its four, or the root of a jump.
#[derive(Clone, Copy)]
struct Group(u32);

impl Group {
    const NINE: u32 = 1 << 31;
    const ROOT: Self = Self(u32::MAX);

    /// The RESULT that they were made for, and how many they are.
    fn parts(self) -> (Option<usize>, usize) {
        match self.0 {
            root if root == Self::ROOT.0 => (None, 1),
            bits => (Some((bits & !Self::NINE) as usize), if bits & Self::NINE == 0 { 4 } else { 9 }),
        }
    }
}

pub(crate) struct Record {
    pub(super) lookups: Vec<Lookup>,
    groups: Vec<Group>,
    /// By serial: the level of a RESULT's square, or 0 if none has been computed.
    pub(super) levels: Vec<u16>,
    /// The RESULTs that were computed, and the bytes by which that made the store grow.
    pub(super) misses: u64,
    pub(super) grown_bytes: u64,
    /// The most that the cells were seen to take, and the look-ups when they were last measured.
    pub(super) live_bytes: u64,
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

    /// Gives each RESULT the first serial of its node.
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

    /// Measures the cells, if enough has happened since they last were.
    pub fn note_cells(&mut self, forest: &Forest) {
        if self.measured_at.is_none_or(|then| self.lookups.len() > then + then / 4) {
            self.live_bytes = self.live_bytes.max(forest.live_bytes());
            self.measured_at = Some(self.lookups.len());
        }
    }

    /// Claims what it has grown by, and what it may grow by before it is next asked.
    pub fn keep_up(&mut self, store: &Store) -> Result<()> {
        let bytes = (self.own_bytes() * 5 / 4 + store.serial_count() * BYTES_PER_SERIAL) as u64;
        let has_room = bytes <= MOST_BYTES && self.claim.resize(bytes).is_ok();
        if has_room { Ok(()) } else { Err(Error::RecordFull { limit: self.claim.bytes() }) }
    }

    /// Whether there is room to unify and replay it. A full record has some to spare, unless the store has grown much
    /// without any look-ups.
    pub(super) fn can_be_replayed(&mut self, store: &Store) -> bool {
        let bytes = (self.own_bytes() + store.serial_count() * BYTES_PER_SERIAL * 7 / 8) as u64;
        self.claim.resize(bytes.max(self.claim.bytes())).is_ok()
    }

    fn own_bytes(&self) -> usize {
        size_of_val(&self.lookups[..]) + size_of_val(&self.groups[..])
    }

    /// The positions of all the look-ups, a few at a time, with the RESULT that they were made for.
    pub(super) fn groups(&self) -> impl Iterator<Item = (Option<usize>, Range<usize>)> {
        self.groups.iter().scan(0, |end, group| {
            let (parent, count) = group.parts();
            *end += count;
            Some((parent, *end - count..*end))
        })
    }
}

/// A batch of look-ups that is being answered.
struct Call {
    /// The positions of its look-ups, and that of the first that may yet be taken on.
    lookups: Range<usize>,
    next: usize,
    /// Where those that are being computed start among the `taken`.
    first_taken: usize,
}

/// Adds one shift of a jump to a record.
pub(crate) struct Recorder<'a> {
    record: MutexGuard<'a, Record>,
    store: &'a Store,
    bytes_before: u64,
    root_level: Level,
    /// One for each level, from the root down.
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
        self.record.keep_up(self.store).is_err()
    }

    /// The memos of some nodes are wanted, for the batch that was last taken on.
    #[inline(never)]
    pub fn ask(&mut self, memos: &[NodeId]) {
        let (Record { lookups, groups, .. }, serial) = (&mut *self.record, self.store.serials());
        if let Some(call) = self.calls.last() {
            let parents = &self.taken[call.first_taken..];
            let size = if memos.len() == 9 * parents.len() { Group::NINE } else { 0 };
            groups.extend(parents.iter().map(|&at| Group(lookups[at].result() as u32 | size)));
        } else {
            groups.push(Group::ROOT);
        }
        let first = lookups.len();
        reserve(lookups, memos.len());
        lookups.extend(memos.iter().map(|&node| Lookup(serial(node))));
        self.calls.push(Call { lookups: first..lookups.len(), next: first, first_taken: self.taken.len() });
    }

    /// Some of those are to be computed, in the order in which they were asked for.
    #[inline(never)]
    pub fn take_on(&mut self, memos: &[NodeId]) {
        let (call, serial) = (self.calls.last_mut().expect("it has asked"), self.store.serials());
        for &node in memos {
            let result = serial(node) as usize;
            let rest = &self.record.lookups[call.next..call.lookups.end];
            call.next += rest.iter().position(|lookup| lookup.result() == result).expect("it was asked for") + 1;
            self.taken.push(call.next - 1);
        }
    }

    /// They have been.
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

    /// All that were last asked for are known.
    pub fn answer(&mut self) {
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
