//! How a run uses the machine. No setting changes a result. `knobs` gives the settings the names that users type.

use super::names::unknown;
use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::model::isa::Isa;
use crate::model::stats::Sample;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use strum::{Display, EnumString, VariantNames};

/// How a run uses the machine. Start from [`Settings::default`] and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Which engine steps the cells.
    pub engine: Engine,
    /// The most threads to use. `None` means every core that the process may run on. But with
    /// [`record_stats`](Self::record_stats) it gives Hashlife one thread, since only then do its counts repeat exactly.
    pub threads: Option<NonZeroUsize>,
    /// The most bytes for a pattern, a workspace or a job, and for all the work on it. `None` means three quarters of
    /// the memory available. Each pattern has this limit to itself, unless the settings [share](Self::sharing_memory)
    /// it.
    pub max_memory: Option<u64>,
    /// Whether [`Engine::Auto`] may use a GPU, in a build with the `gpu` feature. `None` means yes unless memory is
    /// capped, since what a driver allocates cannot be counted.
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
    /// The most squares that Hashlife works on together. With 1, Hashlife is the textbook recursion. A larger batch
    /// overlaps more waits for memory, but its squares crowd each other out of the cache.
    pub batch: NonZeroUsize,
    /// Whether Hashlife asks for memory before it needs it.
    pub prefetch: bool,
    /// Whether Hashlife may leave out the upper levels of its recursion, where their squares are seldom used again. It
    /// then steps a *mosaic* of smaller squares, whose RESULTs are memoised as usual. A workspace ignores this, and
    /// remembers every level.
    pub mosaic: bool,
    /// The most entries in each thread's table of recent look-ups, or 0 for no such table. A larger table answers more
    /// look-ups, but pushes more of everything else out of the cache.
    pub recent: usize,
    /// The share of its slots at which a node table grows. It is kept within [`Self::TABLE_LOADS`]. In a fuller table,
    /// more buckets overflow into the next.
    pub table_load: f64,
    /// The size of the leaves at which Hashlife's recursion ends, under a rule of two states on 3 x 3 cells.
    pub leaf: LeafSize,
    /// Whether to record times, switches, collections and a timeline in the [`Stats`](crate::stats::Stats).
    pub record_stats: bool,
    /// Whether to record every look-up of a RESULT, for the [`Stats`](crate::stats::Stats) of reuse and the forecast of
    /// misses. Hashlife then makes the whole run, on one thread, unless another engine is named.
    pub record_reuse: bool,
    /// Stops a run from another thread.
    pub interrupt: Interrupt,
    /// Is told how a run is going, even in the middle of a long jump.
    pub observer: Option<Observer>,
    pub(crate) shared_budget: Option<Budget>,
}

impl Settings {
    /// The least and the greatest [`table_load`](Self::table_load).
    pub const TABLE_LOADS: RangeInclusive<f64> = 0.01..=1.0;

    /// Makes [`max_memory`](Self::max_memory), as it is now, one limit for all that is made with these settings or
    /// their clones, copies of patterns included. An idle pattern gives up its memoised results when another needs the
    /// room.
    #[must_use]
    pub fn sharing_memory(self) -> Self {
        Self { shared_budget: Some(Budget::new(self.max_memory)), ..self }
    }

    /// Returns the budget for a new pattern, workspace or job: the shared one if there is one, and otherwise a new one.
    pub(crate) fn budget(&self) -> Budget {
        self.shared_budget.clone().unwrap_or_else(|| Budget::new(self.max_memory))
    }

    /// Returns the engine to use. Recording look-ups needs Hashlife, so it turns `Auto` into that.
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
            mosaic: true,
            recent: 1 << 13,
            table_load: 13.0 / 16.0,
            leaf: LeafSize::Side32,
            record_stats: false,
            record_reuse: false,
            interrupt: Interrupt::default(),
            observer: None,
            shared_budget: None,
        }
    }
}

/// A way of stepping cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum Engine {
    /// Moves between the others as the run goes, to whichever is faster.
    Auto,
    /// Memoised jumps on a quadtree: best for sparse or repetitive patterns.
    Hashlife,
    /// Hashlife that keeps two opposite streams of spaceships apart: best for machines that run on long tapes of them.
    Streamlife,
    /// Every cell at every step, in SIMD: best for chaos.
    Dense,
    /// Only the tiles in which something is happening: best for a soup that is settling, and for frequent frames.
    Tiles,
    /// Every cell at every step, on a GPU: best for much chaos. It needs the `gpu` feature.
    Gpu,
}

/// What survives a garbage collection, besides the pattern and the work in hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum GcPolicy {
    /// Keeps the results that are likely to be used again, judging by their uses so far, as far as there is room.
    KeepUseful,
    /// Keeps the results of the pattern's own nodes.
    KeepLive,
    /// Forgets every memoised result.
    DropAll,
}

/// The hash function of Hashlife's node tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum NodeHasher {
    /// aHash, with fixed keys.
    Ahash,
    /// The standard library's SipHash: stronger than a node table needs, and slower.
    Sip,
}

/// The kind of hash table in which Hashlife finds its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum NodeTable {
    /// Open addressing in cache lines, filled by compare-and-swap.
    LockFree,
    /// Many of hashbrown's tables, each behind a lock. Leaves are found in this kind until threads share them.
    Hashbrown,
}

/// The side of Hashlife's leaves, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum LeafSize {
    /// 8 x 8 cells, as in Golly.
    #[strum(serialize = "8")]
    Side8,
    /// 16 x 16 cells.
    #[strum(serialize = "16")]
    Side16,
    /// 32 x 32 cells, which the SIMD kernel is built for. A smaller leaf takes just as many bytes.
    #[strum(serialize = "32")]
    Side32,
}

impl LeafSize {
    pub(crate) fn side(self) -> usize {
        match self {
            Self::Side8 => 8,
            Self::Side16 => 16,
            Self::Side32 => 32,
        }
    }
}

/// A function that is given a [`Sample`] of the running totals, about five times a second while a run lasts. It is
/// called on one of the run's threads, which waits for it, so it must not use the pattern.
#[derive(Clone)]
pub struct Observer(Arc<dyn Fn(&Sample) + Send + Sync>);

impl Observer {
    /// Wraps a function.
    pub fn new(observe: impl Fn(&Sample) + Send + Sync + 'static) -> Self {
        Self(Arc::new(observe))
    }

    pub(crate) fn tell(&self, sample: &Sample) {
        self.0(sample);
    }
}

impl std::fmt::Debug for Observer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Observer")
    }
}

/// A flag that stops a run at its last finished generation, with [`Error::Interrupted`].
/// Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Interrupt {
    flag: Arc<AtomicBool>,
    /// The time at which the flag counts as set, on the clock of [`nanoseconds`], or 0 if there is no such time.
    deadline: Arc<AtomicU64>,
}

impl Interrupt {
    /// Stops the run in progress, and any later one until [`Self::reset`].
    pub fn trigger(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// Triggers after `delay`, which replaces any delay that was given before. No thread is started for this.
    pub fn trigger_after(&self, delay: Duration) {
        let delay = u64::try_from(delay.as_nanos()).unwrap_or(u64::MAX);
        self.deadline.store(nanoseconds().saturating_add(delay), Ordering::Relaxed);
    }

    /// Lets runs proceed again.
    pub fn reset(&self) {
        self.flag.store(false, Ordering::Relaxed);
        self.deadline.store(0, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        let deadline = self.deadline.load(Ordering::Relaxed);
        let is_triggered = self.flag.load(Ordering::Relaxed) || deadline != 0 && nanoseconds() >= deadline;
        if is_triggered { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// Returns the nanoseconds since this was first called, plus one so that it is never 0.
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
