//! Every look-up of a RESULT, in the order in which one thread made them.

use crate::error::{Error, Result};
use crate::memory::Budget;
use crate::quadtree::{Forest, Level, Names, NodeId, Reader, Store};
use bytesize::ByteSize;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The record may take this share of the usual memory limit. The store and the forecast need nearly as much again.
const SHARE_OF_MEMORY: f64 = 0.4;
/// Well before a look-up's position would outgrow 32 bits, or a RESULT's number 30.
const MOST_BYTES: u64 = 15 << 30;

/// The number of a RESULT, and what came of asking for it.
#[derive(Clone, Copy)]
pub(super) struct Lookup(u32);

impl Lookup {
    const MISS: u32 = 1 << 31;
    /// Its shift ended before its batch was done, and the statistics do not count it.
    const DROPPED: u32 = 1 << 30;

    #[inline]
    pub fn result(self) -> usize {
        (self.0 & !(Self::MISS | Self::DROPPED)) as usize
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
    names: Names,
    pub(super) lookups: Vec<Lookup>,
    groups: Vec<Group>,
    /// Of each RESULT's square.
    pub(super) levels: Vec<u16>,
    /// The RESULTs that were computed, and the bytes by which that made the store grow.
    pub(super) misses: u64,
    pub(super) grown_bytes: u64,
    /// The most that the cells were seen to take, and the look-ups when they were last measured.
    pub(super) live_bytes: u64,
    measured_at: Option<usize>,
    most_bytes: u64,
}

impl Record {
    pub fn new() -> Self {
        let (lookups, groups, levels) = Default::default();
        Self {
            names: Names::new(),
            lookups,
            groups,
            levels,
            misses: 0,
            grown_bytes: 0,
            live_bytes: 0,
            measured_at: None,
            most_bytes: MOST_BYTES.min((Budget::new(None).limit() as f64 * SHARE_OF_MEMORY) as u64),
        }
    }

    pub fn lock(record: &Mutex<Self>) -> MutexGuard<'_, Self> {
        record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Under another rule, the same squares have other RESULTs.
    pub fn note_new_rule(&mut self) {
        self.names.retire();
    }

    /// Measures the cells, if enough has happened since they last were.
    pub fn note_cells(&mut self, forest: &Forest) {
        if self.measured_at.is_none_or(|then| self.lookups.len() > then + then / 4) {
            self.live_bytes = self.live_bytes.max(forest.live_bytes());
            self.measured_at = Some(self.lookups.len());
        }
    }

    fn is_full(&self) -> bool {
        let own = size_of_val(&self.lookups[..]) + size_of_val(&self.groups[..]) + size_of_val(&self.levels[..]);
        (own + self.names.bytes()) as u64 > self.most_bytes
    }

    pub fn check_room(&self) -> Result<()> {
        let too_long = || {
            let (count, size) = (self.lookups.len(), ByteSize(self.most_bytes));
            Error::invalid(format!("the record of {count} look-ups has filled its {size}; record a shorter run"))
        };
        if self.is_full() { Err(too_long()) } else { Ok(()) }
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
        let mut record = Record::lock(record);
        record.names.follow(store);
        Self { record, store, bytes_before: store.packed_bytes(), root_level, calls: Vec::new(), taken: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.record.is_full()
    }

    /// The memos of some nodes are wanted, for the batch that was last taken on.
    #[inline(never)]
    pub fn ask(&mut self, reader: Reader, memos: &[NodeId]) {
        let Record { names, lookups, groups, levels, .. } = &mut *self.record;
        if let Some(call) = self.calls.last() {
            let parents = &self.taken[call.first_taken..];
            let size = if memos.len() == 9 * parents.len() { Group::NINE } else { 0 };
            groups.extend(parents.iter().map(|&at| Group(lookups[at].result() as u32 | size)));
        } else {
            groups.push(Group::ROOT);
        }
        let first = lookups.len();
        lookups.extend(memos.iter().map(|&node| Lookup(names.number(reader, node))));
        levels.resize(names.len(), (self.root_level as usize - self.calls.len()) as u16);
        self.calls.push(Call { lookups: first..lookups.len(), next: first, first_taken: self.taken.len() });
    }

    /// Some of those are to be computed, in the order in which they were asked for.
    #[inline(never)]
    pub fn take_on(&mut self, reader: Reader, memos: &[NodeId]) {
        let (Record { names, lookups, .. }, call) = (&mut *self.record, self.calls.last_mut().expect("it has asked"));
        for &node in memos {
            let result = names.number(reader, node) as usize;
            let rest = &lookups[call.next..call.lookups.end];
            call.next += rest.iter().position(|lookup| lookup.result() == result).expect("it was asked for") + 1;
            self.taken.push(call.next - 1);
        }
    }

    /// They have been.
    #[inline(never)]
    pub fn memoise(&mut self) {
        for position in self.taken.drain(self.calls.last().expect("it has asked").first_taken..) {
            self.record.lookups[position].0 |= Lookup::MISS;
            self.record.misses += 1;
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
