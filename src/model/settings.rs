//! How a run uses the machine. No setting changes a result.

use crate::base::memory::Budget;
use crate::model::isa::Isa;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// How a run uses the machine. Start from [`Settings::default`] and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Which engine steps the cells.
    pub engine: Engine,
    /// The most threads to use. `None` is every core that the process may run on, but with
    /// [`record_stats`](Self::record_stats) one for Hashlife, whose counts repeat exactly only then.
    pub threads: Option<NonZeroUsize>,
    /// The most bytes for a pattern, a workspace or a job, and for all the work on it. `None` is three quarters of the
    /// memory available. Each has so many to itself, unless they [share](Self::sharing_memory) them.
    pub max_memory: Option<u64>,
    /// Whether [`Engine::Auto`] may use a GPU, in a build with the `gpu` feature. `None` is yes unless memory is capped,
    /// since what a driver allocates cannot be counted.
    pub gpu: Option<bool>,
    /// The best instruction set to use.
    pub isa: Isa,
    /// What Hashlife keeps when memory runs out.
    pub gc: GcPolicy,
    /// Hashlife jumps at most 2^`max_jump` generations at once.
    pub max_jump: Option<u32>,
    /// How Hashlife hashes its nodes.
    pub hasher: NodeHasher,
    /// The kind of table in which Hashlife finds its nodes.
    pub table: NodeTable,
    /// Whether to ask the operating system for huge pages for Hashlife's store.
    pub huge_pages: bool,
    /// The most squares that Hashlife works on together. With 1 it is the textbook recursion. More hide memory's latency
    /// better, but their blocks crowd each other out of the cache.
    pub batch: NonZeroUsize,
    /// Whether Hashlife asks for memory before it needs it.
    pub prefetch: bool,
    /// The most entries in each thread's table of recent look-ups, or 0 for no such table. More answer more look-ups,
    /// and push more of everything else out of the cache.
    pub recent: usize,
    /// The share of its slots at which a node table grows. It is kept within [`Self::TABLE_LOADS`]. In a fuller table,
    /// more buckets overflow into the next.
    pub table_load: f64,
    /// The squares at which Hashlife's recursion ends, under a rule of two states on 3 x 3 cells.
    pub leaf: LeafSize,
    /// Whether to record times, switches, collections and a timeline in the [`Stats`](crate::stats::Stats).
    pub record_stats: bool,
    /// Whether to record every look-up of a RESULT, for the [`Stats`](crate::stats::Stats) of reuse and the forecast of
    /// misses. Hashlife then makes the whole run, on one thread, unless another engine is named.
    pub record_reuse: bool,
    /// Stops a run from another thread.
    pub interrupt: Interrupt,
    pub(crate) shared_budget: Option<Budget>,
}

impl Settings {
    /// The least and the greatest [`table_load`](Self::table_load).
    pub const TABLE_LOADS: RangeInclusive<f64> = 0.01..=1.0;

    /// Makes [`max_memory`](Self::max_memory), as it is now, one limit for all that is made with these settings or their
    /// clones, copies of patterns included. An idle pattern gives up its memoised results when another needs the room.
    #[must_use]
    pub fn sharing_memory(self) -> Self {
        Self { shared_budget: Some(Budget::new(self.max_memory)), ..self }
    }

    /// For a new pattern, workspace or job.
    pub(crate) fn budget(&self) -> Budget {
        self.shared_budget.clone().unwrap_or_else(|| Budget::new(self.max_memory))
    }

    /// The engine that the settings amount to.
    pub(crate) fn effective_engine(&self) -> Engine {
        if self.record_reuse && self.engine == Engine::Auto { Engine::Hashlife } else { self.engine }
    }

    pub(crate) fn records_lookups(&self) -> bool {
        self.record_reuse && self.effective_engine() == Engine::Hashlife
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            threads: None,
            max_memory: None,
            gpu: None,
            isa: Isa::best(),
            gc: GcPolicy::KeepUseful,
            max_jump: None,
            hasher: NodeHasher::Ahash,
            table: NodeTable::LockFree,
            huge_pages: true,
            batch: NonZeroUsize::new(128).expect("it is not zero"),
            prefetch: true,
            recent: 1 << 13,
            table_load: 13.0 / 16.0,
            leaf: LeafSize::Side32,
            record_stats: false,
            record_reuse: false,
            interrupt: Interrupt::default(),
            shared_budget: None,
        }
    }
}

/// A way of stepping cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Moves between the others as the run goes, to whichever is faster.
    Auto,
    /// Memoised jumps on a quadtree: best for sparse or repetitive patterns.
    Hashlife,
    /// Every cell at every step, in SIMD: best for chaos.
    Dense,
    /// Only the tiles in which something is happening: best for a soup that is settling, and for frequent frames.
    Tiles,
    /// Hashlife that keeps two opposite streams of spaceships apart: best for machines that run on long tapes of them.
    Streamlife,
    /// Every cell at every step, on a graphics card: best for much chaos. It needs the `gpu` feature.
    Gpu,
}

impl Engine {
    /// Each, with the name that the command knows it by.
    pub const NAMES: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("hashlife", Self::Hashlife),
        ("streamlife", Self::Streamlife),
        ("dense", Self::Dense),
        ("tiles", Self::Tiles),
        ("gpu", Self::Gpu),
    ];
}

/// What survives a garbage collection, besides the pattern and the work in hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GcPolicy {
    /// Nothing: every memoised result is forgotten.
    DropAll,
    /// The results of the pattern's own nodes.
    KeepLive,
    /// The results that were reused since the last collection, and the newest, as far as there is room.
    KeepUseful,
}

impl GcPolicy {
    /// Each, with the name that the command knows it by.
    pub const NAMES: &[(&str, Self)] =
        &[("keep-useful", Self::KeepUseful), ("keep-live", Self::KeepLive), ("drop-all", Self::DropAll)];
}

/// The hash function of Hashlife's node tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeHasher {
    /// aHash, with fixed keys.
    Ahash,
    /// The standard library's SipHash: stronger than a node table needs, and slower.
    Sip,
}

impl NodeHasher {
    /// Each, with the name that the command knows it by.
    pub const NAMES: &[(&str, Self)] = &[("ahash", Self::Ahash), ("sip", Self::Sip)];
}

/// The kind of hash table in which Hashlife finds its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeTable {
    /// Open addressing in cache lines, filled by compare-and-swap.
    LockFree,
    /// Many of hashbrown's tables, each behind a lock. Leaves are always found so.
    Hashbrown,
}

impl NodeTable {
    /// Each, with the name that the command knows it by.
    pub const NAMES: &[(&str, Self)] = &[("lock-free", Self::LockFree), ("hashbrown", Self::Hashbrown)];
}

/// The side of Hashlife's leaves, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeafSize {
    /// As in Golly.
    Side8,
    /// Half-way.
    Side16,
    /// What the SIMD kernel is built for. A smaller leaf takes as many bytes.
    Side32,
}

impl LeafSize {
    /// Each, with the name that the command knows it by.
    pub const NAMES: &[(&str, Self)] = &[("8", Self::Side8), ("16", Self::Side16), ("32", Self::Side32)];

    pub(crate) fn side(self) -> usize {
        match self {
            Self::Side8 => 8,
            Self::Side16 => 16,
            Self::Side32 => 32,
        }
    }
}

/// A flag that stops a run at its last finished generation, with [`Error::Interrupted`](crate::Error::Interrupted).
/// Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Interrupt {
    flag: Arc<AtomicBool>,
    /// By [`nanoseconds`], or 0 if there is none.
    deadline: Arc<AtomicU64>,
}

impl Interrupt {
    /// Stops the run in progress, and any later one until [`Self::reset`].
    pub fn trigger(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// The same after some time, which replaces any that was given before. It takes no thread.
    pub fn trigger_after(&self, delay: Duration) {
        let delay = u64::try_from(delay.as_nanos()).unwrap_or(u64::MAX);
        self.deadline.store(nanoseconds().saturating_add(delay), Ordering::Relaxed);
    }

    /// Lets runs proceed again.
    pub fn reset(&self) {
        self.flag.store(false, Ordering::Relaxed);
        self.deadline.store(0, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> crate::Result<()> {
        let deadline = self.deadline.load(Ordering::Relaxed);
        let is_triggered = self.flag.load(Ordering::Relaxed) || deadline != 0 && nanoseconds() >= deadline;
        if is_triggered { Err(crate::Error::Interrupted) } else { Ok(()) }
    }
}

/// Since some moment, and never 0.
fn nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

/// Shares a flag that something else sets, such as a signal handler.
impl From<Arc<AtomicBool>> for Interrupt {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self { flag, deadline: Arc::default() }
    }
}
