//! The memory limit, and the claims that are counted against it.
//!
//! Threads may share a budget. A claim is checked and counted in one atomic step, so claims that were granted never add
//! up to more than the limit allows. An answer from [`Budget::has_room`], [`Budget::make_room`] or [`Budget::room`]
//! reserves nothing, and another thread may take that room first: only a [`Claim`] holds memory.

use crate::base::error::{Error, Result};
use crate::base::os;
use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// How far all claims together may pass the limit. An engine's cells may fill the limit, and this is its working room.
pub(super) const SLACK: u64 = 5 << 20;
/// The most that a process takes beyond the limit: the slack, the program (8 MiB), and what is too small to claim.
const OVERHEAD: u64 = 16 << 20;
/// The address space, under `ulimit -v`, for the program, its stacks and the untouched ends of two node stores' arenas.
const SPARE_ADDRESSES: u64 = 96 << 20;
/// The memory that any machine is assumed to have. Asking for the real figure would take most of a small job's time.
const ALWAYS_AVAILABLE: u64 = 1 << 20;
/// Freed memory up to this size is left with the allocator, since taking it back means walking the whole heap.
const WORTH_TRIMMING: u64 = 512 << 10;

/// A memory limit, with a count of the bytes that are claimed against it. Clones share both.
#[derive(Clone, Debug)]
pub(crate) struct Budget(Option<Arc<Shared>>);

/// What the clones of a budget share.
#[derive(Debug)]
struct Shared {
    /// The limit that the user set, if any.
    cap: Option<u64>,
    /// An upper bound on the limit, which applies only if there is no cap.
    most_by_default: AtomicU64,
    /// The sum of all claims.
    claimed: AtomicU64,
    /// The bytes that have been freed since the heap was last trimmed. The allocator may still hold their pages.
    freed: AtomicU64,
    /// Whatever can be asked to free memory. A thread holds the lock for as long as it is asking.
    reclaimables: Mutex<Vec<Weak<dyn Reclaimable>>>,
}

/// Something that holds memory which it could do without, such as an idle pattern's memoised results.
pub(crate) trait Reclaimable: Send + Sync {
    /// Frees some memory. Returns false if there is no more to free, or if the holder is in use.
    ///
    /// This may make claims of its own. It must not wait for another thread, since that thread may be waiting for it.
    fn reclaim(&self) -> bool;
}

thread_local! {
    /// Whether this thread is inside a call to [`Reclaimable::reclaim`].
    static IS_RECLAIMING: Cell<bool> = const { Cell::new(false) };
}

/// Sets [`IS_RECLAIMING`] until it is dropped.
struct Reclaiming;

impl Reclaiming {
    /// Returns `None` if this thread is reclaiming already.
    fn start() -> Option<Self> {
        if IS_RECLAIMING.replace(true) { None } else { Some(Self) }
    }
}

impl Drop for Reclaiming {
    fn drop(&mut self) {
        IS_RECLAIMING.set(false);
    }
}

/// The right to allocate some bytes of a [`Budget`]. Dropping the claim gives them back.
#[derive(Debug)]
pub(crate) struct Claim {
    budget: Budget,
    bytes: u64,
}

impl Budget {
    /// A budget with no limit, for memory that is known to be small or is claimed elsewhere.
    pub const UNLIMITED: Self = Self(None);

    /// Returns a budget whose limit is `cap`, or by default three quarters of the memory that is available.
    pub fn new(cap: Option<u64>) -> Self {
        let (claimed, freed, reclaimables) = Default::default();
        Self(Some(Arc::new(Shared { cap, most_by_default: u64::MAX.into(), claimed, freed, reclaimables })))
    }

    /// Registers `reclaimable`, which for as long as it lives is asked to free memory before a claim is refused.
    pub fn register(&self, reclaimable: Weak<dyn Reclaimable>) {
        if let Some(shared) = &self.0 {
            let mut reclaimables = shared.reclaimables.lock().unwrap_or_else(PoisonError::into_inner);
            reclaimables.retain(|other| other.strong_count() > 0);
            reclaimables.push(reclaimable);
        }
    }

    /// Returns whether `bytes` more could be claimed, after reclaiming as much memory as that takes.
    pub fn make_room(&self, bytes: u64) -> bool {
        self.reclaim_until(bytes, || self.has_room(bytes))
    }

    /// Reclaims memory until `attempt`, which needs room for `bytes` more, succeeds. Returns whether it did.
    fn reclaim_until(&self, bytes: u64, mut attempt: impl FnMut() -> bool) -> bool {
        if attempt() {
            return true;
        }
        let Some(shared) = self.0.as_ref().filter(|_| self.could_hold(bytes)) else { return false };
        // A claim that is made in the course of freeing memory must not start to free memory again.
        let Some(_reclaiming) = Reclaiming::start() else { return false };
        // If another thread is reclaiming, wait for it: what it frees may be enough for this thread too.
        let reclaimables = shared.reclaimables.lock().unwrap_or_else(PoisonError::into_inner);
        while !attempt() {
            if !reclaimables.iter().filter_map(Weak::upgrade).any(|reclaimable| reclaimable.reclaim()) {
                return false;
            }
        }
        true
    }

    /// Counts `bytes` more as claimed, reclaiming memory if need be, or else fails and counts nothing.
    fn take(&self, bytes: u64) -> Result<()> {
        let Some(shared) = &self.0 else { return Ok(()) };
        // The total that was last compared with the limit. Reading it again could give a total that fits.
        let mut total = 0;
        let mut add_if_it_fits = |claimed: u64| {
            total = claimed.saturating_add(bytes);
            // The sum can wrap only under a limit so high that every total fits.
            self.could_hold(total).then_some(claimed.wrapping_add(bytes))
        };
        if !self.reclaim_until(bytes, || shared.claimed.fetch_update(Relaxed, Relaxed, &mut add_if_it_fits).is_ok()) {
            return Err(self.over_limit_error(total - SLACK));
        }
        self.trim_heap_if_needed();
        Ok(())
    }

    /// Keeps the default limit to at most `bytes`, in place of any earlier bound. A cap is not affected.
    pub fn set_default_ceiling(&self, bytes: u64) {
        self.0.iter().for_each(|shared| shared.most_by_default.store(bytes, Relaxed));
    }

    /// Returns the limit in bytes: the cap or the default, lowered if need be to fit within `ulimit -v`.
    pub fn limit(&self) -> u64 {
        let Some(shared) = &self.0 else { return u64::MAX };
        let by_default = || {
            let all = os::available_memory();
            shared
                .most_by_default
                .load(Relaxed)
                .min((all / 4 * 3).min(all.saturating_sub(OVERHEAD)).max(ALWAYS_AVAILABLE))
        };
        let addressable = |all: u64| (all / 2).max(all.saturating_sub(SPARE_ADDRESSES)) / 4 * 3;
        shared.cap.unwrap_or_else(by_default).min(os::address_limit().map_or(u64::MAX, addressable))
    }

    /// Fails if `needed` bytes are over the limit, whatever else is claimed. Engines check the size of their cells so.
    pub fn check(&self, needed: u64) -> Result<()> {
        let is_tiny = needed <= ALWAYS_AVAILABLE && self.0.as_ref().is_none_or(|shared| shared.cap.is_none());
        if is_tiny || needed <= self.limit() { Ok(()) } else { Err(self.over_limit_error(needed)) }
    }

    /// Returns the error for work that needs `needed` bytes, which the limit does not allow.
    pub fn over_limit_error(&self, needed: u64) -> Error {
        Error::OutOfMemory { needed, limit: self.limit() }
    }

    /// Returns the error for an allocation of `bytes` that the limit allows but the operating system has refused.
    pub fn os_refusal_error(&self, bytes: u64) -> Error {
        let limit = os::address_limit().unwrap_or_else(os::available_memory);
        Error::OutOfMemory { needed: bytes.max(limit.saturating_add(1)), limit }
    }

    /// Returns the sum of all claims.
    pub fn claimed(&self) -> u64 {
        self.0.as_ref().map_or(0, |shared| shared.claimed.load(Relaxed))
    }

    /// Returns whether `bytes` more could be claimed without reclaiming anything.
    pub fn has_room(&self, bytes: u64) -> bool {
        self.could_hold(self.claimed().saturating_add(bytes))
    }

    /// Returns whether `bytes` could be claimed if there were no other claims.
    pub fn could_hold(&self, bytes: u64) -> bool {
        bytes <= SLACK || bytes - SLACK <= self.limit()
    }

    /// Returns how many more bytes could be claimed without reclaiming anything.
    pub fn room(&self) -> u64 {
        self.limit().saturating_add(SLACK).saturating_sub(self.claimed())
    }

    /// Claims `bytes` for an allocation that cannot report failure, such as an ordinary `Vec`'s. Since a refusal would
    /// end the process, this also checks that the operating system would provide them.
    pub fn claim(&self, bytes: u64) -> Result<Claim> {
        let mut claim = self.empty_claim();
        claim.resize(bytes)?;
        self.check_os(bytes).map(|()| claim)
    }

    /// Records that `bytes` have been freed, although the allocator may hold on to their pages.
    pub fn record_freed(&self, bytes: u64) {
        self.0.iter().for_each(|shared| _ = shared.freed.fetch_add(bytes, Relaxed));
    }

    /// Makes the allocator return freed pages to the operating system, if they and the claims together pass the limit.
    pub fn trim_heap_if_needed(&self) {
        let Some(shared) = &self.0 else { return };
        let freed = shared.freed.load(Relaxed);
        if freed > WORTH_TRIMMING && !self.has_room(freed) {
            // Whatever another thread has freed since the load is trimmed too, so it is right to forget it.
            shared.freed.store(0, Relaxed);
            os::trim_heap();
        }
    }

    /// Returns a claim of no bytes, which can grow later.
    pub fn empty_claim(&self) -> Claim {
        Claim { budget: self.clone(), bytes: 0 }
    }

    /// Fails unless the operating system would provide `bytes` at this moment.
    pub fn check_os(&self, bytes: u64) -> Result<()> {
        let can_allocate = |bytes| {
            let mut probe = Vec::<u8>::new();
            std::hint::black_box(&mut probe).try_reserve_exact(bytes).is_ok()
        };
        if bytes <= SLACK && os::address_limit().is_none() || usize::try_from(bytes).is_ok_and(can_allocate) {
            return Ok(());
        }
        Err(self.os_refusal_error(bytes))
    }

    /// Returns a new capacity, of at least `wanted` items, for a collection that has outgrown `capacity`. Doubling
    /// copies least, but near the limit it would claim too much that is never used, so there a sixteenth is added.
    pub fn next_capacity(&self, capacity: usize, wanted: usize, item_bytes: u64) -> usize {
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

    /// Changes the claim to `bytes`. If there is no room, this fails and leaves the claim as it was.
    pub fn resize(&mut self, bytes: u64) -> Result<()> {
        let Some(more) = bytes.checked_sub(self.bytes).filter(|&more| more > 0) else {
            self.shrink(bytes);
            return Ok(());
        };
        self.budget.take(more)?;
        self.bytes = bytes;
        Ok(())
    }

    /// Claims `more` bytes whether or not there is room. This is for memory that has been allocated already.
    pub fn overdraw(&mut self, more: u64) {
        self.budget.0.iter().for_each(|shared| _ = shared.claimed.fetch_add(more, Relaxed));
        self.bytes += more;
    }

    /// Claims `more` bytes. If there is no room, this fails and leaves the claim as it was.
    pub fn grow(&mut self, more: u64) -> Result<()> {
        self.resize(self.bytes.saturating_add(more))
    }

    /// Reduces the claim to at most `bytes`.
    pub fn shrink(&mut self, bytes: u64) {
        let fewer = self.bytes.saturating_sub(bytes);
        self.bytes -= fewer;
        if let Some(shared) = self.budget.0.as_ref().filter(|_| fewer > 0) {
            shared.claimed.fetch_sub(fewer, Relaxed);
            self.budget.record_freed(fewer);
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.shrink(0);
    }
}
