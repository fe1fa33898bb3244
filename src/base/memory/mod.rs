//! The memory limit, kept where memory is allocated.
//!
//! Whatever grows with a job holds a [`Claim`] on its pattern's [`Budget`], which it takes before it allocates and
//! gives back when it is dropped. A [`Buffer`] is a vector that does so, and [`BudgetMap`] is a map. Being refused is an
//! ordinary error, whether by the limit or by the system. Before the limit refuses, each idle [`Reclaimable`] gives way.

mod buffer;
mod list;
mod map;

pub(crate) use buffer::Buffer;
pub(crate) use list::ChunkedList;
pub(crate) use map::BudgetMap;

use crate::base::error::{Error, Result};
use crate::base::os;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// The node store, or another engine's cells, may fill the limit. Claims in all may pass it by this, for working room.
const SLACK: u64 = 5 << 20;
/// The most that a process takes beyond the limit: the slack, the program itself (8 MiB), and what is too small to claim.
const OVERHEAD: u64 = 16 << 20;
/// The program, its stacks, and the untouched ends of two stores' arenas take this much of `ulimit -v`.
const SPARE_ADDRESSES: u64 = 96 << 20;
/// Any system has this much. Asking it would be most of the time spent on a small job.
const ALWAYS_AVAILABLE: u64 = 1 << 20;
/// Less that has been freed is left with the allocator, since taking it back means a walk of the whole heap.
const WORTH_TRIMMING: u64 = 512 << 10;

/// The memory of one pattern, workspace or job, or of several that share a limit. Clones share it.
#[derive(Clone, Debug)]
pub(crate) struct Budget(Option<Arc<Ledger>>);

#[derive(Debug)]
struct Ledger {
    cap: Option<u64>,
    /// A bound on the limit if there is no cap.
    most_by_default: AtomicU64,
    claimed: AtomicU64,
    /// Given back, but perhaps still held by the allocator.
    freed: AtomicU64,
    hoarders: Mutex<Vec<Weak<dyn Reclaimable>>>,
}

/// Something that holds memory which it could do without, such as memoised results.
pub(crate) trait Reclaimable: Send + Sync {
    /// Frees some. False if it has no more, or is in use.
    fn give_way(&self) -> bool;
}

/// Bytes of a budget, until it is dropped.
#[derive(Debug)]
pub(crate) struct Claim {
    budget: Budget,
    bytes: u64,
}

impl Budget {
    /// For what is small, or claimed elsewhere.
    pub const NONE: Self = Self(None);

    /// Without a cap, the limit is three quarters of the memory available.
    pub fn new(cap: Option<u64>) -> Self {
        let (claimed, freed, hoarders) = Default::default();
        Self(Some(Arc::new(Ledger { cap, most_by_default: u64::MAX.into(), claimed, freed, hoarders })))
    }

    /// For as long as it lives, it is asked to give way when memory is short.
    pub fn enrol(&self, hoarder: Weak<dyn Reclaimable>) {
        if let Some(ledger) = &self.0 {
            let mut hoarders = ledger.hoarders.lock().unwrap_or_else(PoisonError::into_inner);
            hoarders.retain(|hoarder| hoarder.strong_count() > 0);
            hoarders.push(hoarder);
        }
    }

    /// Whether so many more bytes can be claimed, once the hoarders have given way as far as that takes.
    pub fn make_room(&self, bytes: u64) -> bool {
        let has_freed_some = || {
            // A hoarder that is giving way may make claims of its own, which must not ask it again.
            let hoarders = self.0.as_ref().and_then(|ledger| ledger.hoarders.try_lock().ok());
            hoarders.is_some_and(|all| all.iter().filter_map(Weak::upgrade).any(|hoarder| hoarder.give_way()))
        };
        while !self.has_room(bytes) {
            if !self.could_hold(bytes) || !has_freed_some() {
                return false;
            }
        }
        true
    }

    /// Lowers the limit, unless there is a cap.
    pub fn bound_default(&self, bytes: u64) {
        self.0.iter().for_each(|ledger| ledger.most_by_default.store(bytes, Relaxed));
    }

    pub fn limit(&self) -> u64 {
        let Some(ledger) = &self.0 else { return u64::MAX };
        let by_default = || {
            let all = os::available_memory();
            ledger
                .most_by_default
                .load(Relaxed)
                .min((all / 4 * 3).min(all.saturating_sub(OVERHEAD)).max(ALWAYS_AVAILABLE))
        };
        let addressable = |all: u64| (all / 2).max(all.saturating_sub(SPARE_ADDRESSES)) / 4 * 3;
        ledger.cap.unwrap_or_else(by_default).min(os::address_limit().map_or(u64::MAX, addressable))
    }

    /// Fails if an engine's cells alone would be over the limit.
    pub fn check(&self, needed: u64) -> Result<()> {
        let is_trifling = needed <= ALWAYS_AVAILABLE && self.0.as_ref().is_none_or(|ledger| ledger.cap.is_none());
        if is_trifling || needed <= self.limit() { Ok(()) } else { Err(self.shortage(needed)) }
    }

    pub fn shortage(&self, needed: u64) -> Error {
        Error::OutOfMemory { needed, limit: self.limit() }
    }

    /// The error for when the system will not give some bytes that the limit allows.
    pub fn refusal(&self, bytes: u64) -> Error {
        let limit = os::address_limit().unwrap_or_else(os::available_memory);
        Error::OutOfMemory { needed: bytes.max(limit.saturating_add(1)), limit }
    }

    pub fn claimed(&self) -> u64 {
        self.0.as_ref().map_or(0, |ledger| ledger.claimed.load(Relaxed))
    }

    /// Whether so many more bytes could be claimed.
    pub fn has_room(&self, bytes: u64) -> bool {
        self.could_hold(self.claimed().saturating_add(bytes))
    }

    /// Whether so many bytes could be claimed if nothing else were.
    pub fn could_hold(&self, bytes: u64) -> bool {
        bytes <= SLACK || bytes - SLACK <= self.limit()
    }

    pub fn room(&self) -> u64 {
        self.limit().saturating_add(SLACK).saturating_sub(self.claimed())
    }

    /// Stands for bytes that something else will allocate, and could not fail to get without ending the process.
    pub fn claim(&self, bytes: u64) -> Result<Claim> {
        let mut claim = self.empty_claim();
        claim.resize(bytes)?;
        self.check_system(bytes).map(|()| claim)
    }

    /// Records that some bytes have been freed, though the allocator may hold on to them.
    pub fn note_freed(&self, bytes: u64) {
        self.0.iter().for_each(|ledger| _ = ledger.freed.fetch_add(bytes, Relaxed));
    }

    /// Makes the allocator give those back, if with all that is claimed they would pass the limit.
    pub fn tidy(&self) {
        let Some(ledger) = &self.0 else { return };
        let freed = ledger.freed.load(Relaxed);
        if freed > WORTH_TRIMMING && !self.has_room(freed) {
            ledger.freed.store(0, Relaxed);
            os::trim_heap();
        }
    }

    pub fn empty_claim(&self) -> Claim {
        Claim { budget: self.clone(), bytes: 0 }
    }

    /// Fails unless the system would give so many bytes just now.
    pub fn check_system(&self, bytes: u64) -> Result<()> {
        let is_given = |bytes| {
            let mut probe = Vec::<u8>::new();
            std::hint::black_box(&mut probe).try_reserve_exact(bytes).is_ok()
        };
        if bytes <= SLACK && os::address_limit().is_none() || usize::try_from(bytes).is_ok_and(is_given) {
            return Ok(());
        }
        Err(self.refusal(bytes))
    }

    /// A capacity of at least `wanted` items for something that has outgrown its own. Doubling copies least, but near
    /// the limit it would claim too much that is never used.
    pub fn grown(&self, capacity: usize, wanted: usize, item_bytes: u64) -> usize {
        let is_roomy = self.has_room((capacity as u64).saturating_mul(8 * item_bytes));
        wanted.max(capacity + capacity / if is_roomy { 1 } else { 16 })
    }
}

impl Claim {
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Leaves it as it was if there is no room.
    pub fn resize(&mut self, bytes: u64) -> Result<()> {
        let Some(more) = bytes.checked_sub(self.bytes).filter(|&more| more > 0) else {
            self.shrink(bytes);
            return Ok(());
        };
        if let Some(ledger) = &self.budget.0 {
            if !self.budget.make_room(more) {
                return Err(self.budget.shortage(self.budget.claimed().saturating_add(more) - SLACK));
            }
            ledger.claimed.fetch_add(more, Relaxed);
            self.budget.tidy();
        }
        self.bytes = bytes;
        Ok(())
    }

    /// Takes more bytes whether or not there is room, for what exists already.
    pub fn overdraw(&mut self, more: u64) {
        self.budget.0.iter().for_each(|ledger| _ = ledger.claimed.fetch_add(more, Relaxed));
        self.bytes += more;
    }

    pub fn grow(&mut self, more: u64) -> Result<()> {
        self.resize(self.bytes.saturating_add(more))
    }

    /// Gives back all but so many bytes.
    pub fn shrink(&mut self, bytes: u64) {
        let fewer = self.bytes.saturating_sub(bytes);
        self.bytes -= fewer;
        if let Some(ledger) = self.budget.0.as_ref().filter(|_| fewer > 0) {
            ledger.claimed.fetch_sub(fewer, Relaxed);
            self.budget.note_freed(fewer);
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.shrink(0);
    }
}

#[test]
fn claims_share_the_limit_and_give_it_back() {
    let budget = Budget::new(Some(1 << 20));
    let (mut first, second) = (budget.claim(SLACK).unwrap(), budget.claim(1 << 20).unwrap());
    assert!(matches!(first.grow(1), Err(Error::OutOfMemory { limit: 0x10_0000, .. })) && first.bytes() == SLACK);
    assert!(Buffer::filled(1 << 20, 0u8, &budget).is_err());
    drop(second);
    let buffer = Buffer::filled(1 << 20, 0u8, &budget).unwrap();
    assert_eq!((budget.room(), buffer.len()), (0, 1 << 20));
    drop((first, buffer));
    assert_eq!(budget.claimed(), 0);
    assert!(Buffer::filled(usize::MAX / 4, 0u8, &Budget::new(Some(u64::MAX))).is_err());
}
