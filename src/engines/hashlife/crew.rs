//! The threads that make a jump.
//!
//! They work in *shifts*. A shift ends for all as soon as it does for one: when the RESULT is found, when the watcher
//! gives up, or when something must change that cannot while threads are at work, such as the size of a table. The next
//! shift starts from the root again, and the memo takes it straight to where the last left off.

use super::base::BaseCase;
use super::batch::{Bench, Stacks};
use super::result::{Evolver, Kind};
use crate::base::error::Error;
use crate::base::workers::Workers;
use crate::engines::hashlife::reuse::{Record, Recorder};
use crate::kernel::{Kernel, Square};
use crate::quadtree::{Company, Forest, Full, Hand, Jump, Kit, Level, NodeId, SAFE_LEVELS, Store, Tree, descend};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Memory for each square of a batch at each level, so that narrow batches leave a small limit to the memo.
const BYTES_PER_BATCH_SLOT: u64 = if cfg!(test) { 1 << 8 } else { 2 << 10 };
const USUAL_HEIGHT: u64 = 64;
/// Squares that the first thread computes between calls of the watcher, and that the others do between reports.
const WORK_PER_WATCH: usize = 128;
const WORK_PER_REPORT: usize = 4096;
/// A thread computes this many squares before others join it. For fewer, waking them would cost more than it gained.
const WORK_BEFORE_HELP: usize = if cfg!(test) { 1 << 6 } else { 1 << 13 };
/// A crew has this many threads for each that the last shift kept usefully busy. More would only crowd the same memos.
const THREADS_PER_BUSY_ONE: usize = if cfg!(test) { 16 } else { 2 };
/// Stacks grow with the height of the tree. Beyond this size they are claimed each time that they double, and not kept.
const SMALL_STACKS: usize = 1 << 19;

/// For each level of a helper's recursion.
const FRAME_BYTES: u64 = 1 << 10;
/// A batch of the base case has nine blocks for each square. Each square that those make is held while it is looked up.
const BASE_BYTES_PER_BATCH_SLOT: usize = 9 * (size_of::<Square>() + 64);

/// Looks in on a long jump now and then, and may give it up.
pub(crate) type Watcher<'a> = dyn FnMut(&Store) -> ControlFlow<()> + Send + 'a;

/// What a jump is made with.
#[derive(Clone, Copy)]
pub(crate) struct Tools<'a> {
    pub base: &'a dyn BaseCase,
    /// For StreamLife.
    pub kernel: &'a Kernel,
    pub workers: &'a Workers,
    /// Whether any leaves have a `wire` on them.
    pub has_wire: bool,
    /// Where look-ups are noted. That is only for plain squares, and one thread.
    pub record: Option<&'a Mutex<Record>>,
}

/// Why a jump did not land.
#[derive(Debug)]
pub(crate) enum Halt {
    /// By its watcher, or because its record is full.
    GivenUp,
    /// A cell would have lived in its wire's box.
    Tripped,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Why a thread stopped without the RESULT, the weightiest last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pause {
    /// The shift is over.
    Break,
    /// The recursion needs a larger stack.
    TooDeep,
    GivenUp,
}

impl From<Full> for Pause {
    fn from(Full: Full) -> Self {
        Self::Break
    }
}

/// What a thread keeps from one jump to the next. No two share a cache line.
#[derive(Default)]
#[repr(align(128))]
struct Member {
    kit: Kit,
    stacks: Stacks,
    /// In this shift: the squares that it has computed, and those of them that no other thread had.
    work: [usize; 2],
}

#[derive(Default)]
pub(super) struct Crew {
    /// The most squares that a thread works on together.
    widest_batch: usize,
    members: Vec<Member>,
    /// The threads, beside the first, that the next shift could use.
    helpers: usize,
    /// The squares that such threads have been the first to compute.
    #[cfg(test)]
    pub helped: usize,
}

/// What the threads of a shift have in common.
#[derive(Clone, Copy)]
struct Orders {
    root: Tree,
    jump: Jump,
    threads: usize,
    width: usize,
    /// The lowest level that there is stack for.
    floor: Level,
    /// The work after which a thread ends the shift, so that more can join.
    most_work: usize,
}

impl Crew {
    pub fn new(widest_batch: NonZeroUsize) -> Self {
        Self { widest_batch: widest_batch.get(), ..Self::default() }
    }

    /// The RESULT of the tree that a forest holds.
    pub fn result<K: Kind>(
        &mut self,
        forest: &mut Forest,
        jump: Jump,
        tools @ Tools { workers, .. }: Tools,
        watcher: &mut Watcher,
    ) -> Result<Tree, Halt> {
        let level = forest.held().level;
        let slots_in = |bytes: u64| (bytes / BYTES_PER_BATCH_SLOT / u64::from(level).max(USUAL_HEIGHT)).max(1) as usize;
        let (mut slots, collections) = (slots_in(forest.store.limit()), forest.store.counters.collections);
        // The depths of a high tree are mostly remembered, and a change of stack costs more than such a jump.
        let mut floor = level.saturating_sub(SAFE_LEVELS);
        let (mut most_threads, mut work) = (slots, 0);
        let outcome = loop {
            let threads = if self.helpers == 0 { 1 } else { workers.at_once().min(most_threads).min(1 + self.helpers) };
            if forest.store.counters.collections > collections {
                // Others may hold most of the limit, and a batch that does not fit in the rest would never be finished.
                slots = slots.min(slots_in(forest.store.bytes().saturating_add(forest.store.budget().room())));
            }
            let width = (slots / threads).clamp(1, self.widest_batch);
            self.claim_ahead(&mut forest.store, threads, width * tools.base.squares_per_block());
            let trails: Vec<_> = self.members.iter().map(|member| &member.stacks.ids[..]).collect();
            match forest.make_room(threads, &trails, workers) {
                Ok(()) => {}
                // One thread has less in hand.
                Err(_) if threads > 1 || trails.iter().skip(1).any(|trail| !trail.is_empty()) => {
                    self.members.iter_mut().for_each(|member| member.stacks.ids.clear());
                    forest.store.note_workspace(self.bytes());
                    most_threads = 1;
                    continue;
                }
                Err(error) => break Err(error.into()),
            }
            let may_grow = self.helpers == 0 || threads < workers.at_once().min(most_threads);
            let most_work = if may_grow { WORK_BEFORE_HELP.max(work / threads) } else { usize::MAX };
            let orders = Orders { root: forest.held(), jump, threads, width, floor, most_work };
            let outcome = self.work_shift::<K>(forest, orders, tools, watcher);
            work += self.review(threads);
            match outcome {
                Ok(id) => break Ok(Tree { id, level: level - 1, ..orders.root }),
                Err(Pause::GivenUp) => break Err(Halt::GivenUp),
                Err(Pause::TooDeep) => floor = 0,
                Err(Pause::Break) if watcher(&forest.store).is_break() => break Err(Halt::GivenUp),
                Err(Pause::Break) => {}
            }
        };
        if work < WORK_BEFORE_HELP {
            self.helpers = 0;
        }
        for Member { stacks, .. } in &mut self.members {
            stacks.ids.clear();
            if stacks.bytes() > SMALL_STACKS {
                *stacks = Stacks::default();
            }
        }
        forest.store.note_workspace(self.bytes());
        outcome
    }

    /// Has the store leave room for what the threads of a shift will hold, if that is much more than they hold now.
    fn claim_ahead(&self, store: &mut Store, threads: usize, batch_slots: usize) {
        let kit = self.members.first().map_or(0, |member| member.kit.bytes());
        let bytes = (threads * (kit + batch_slots * BASE_BYTES_PER_BATCH_SLOT)) as u64;
        if bytes > self.bytes() + SMALL_STACKS as u64 {
            store.note_workspace(bytes);
        }
    }

    /// Sizes the crew by the shift that so many threads have just worked. Returns the squares that it computed.
    fn review(&mut self, threads: usize) -> usize {
        let (mut busiest, mut useful) = (0, 0);
        for [all, first] in self.members[..threads].iter_mut().map(|member| std::mem::take(&mut member.work)) {
            #[cfg(test)]
            if busiest > 0 {
                self.helped += first;
            }
            (busiest, useful) = (all.max(busiest), useful + first);
        }
        if useful >= WORK_BEFORE_HELP {
            self.helpers = (THREADS_PER_BUSY_ONE * useful).div_ceil(busiest) - 1;
        }
        useful
    }

    #[cfg(test)]
    pub fn threads_used(&self) -> usize {
        self.members.len()
    }

    fn bytes(&self) -> u64 {
        self.members.iter().map(|member| (member.kit.bytes() + member.stacks.bytes()) as u64).sum()
    }

    fn work_shift<K: Kind>(
        &mut self,
        forest: &mut Forest,
        orders: Orders,
        tools: Tools,
        watcher: &mut Watcher,
    ) -> Result<NodeId, Pause> {
        let Orders { root, jump, threads, width, floor, .. } = orders;
        self.members.resize_with(self.members.len().max(threads), Member::default);
        self.members.iter_mut().for_each(|member| member.stacks.ids.clear());
        let company = if threads == 1 { Company::Alone } else { Company::Shared };
        let (store, is_over, mut watcher) = (&forest.store, &AtomicBool::new(false), Some(watcher));
        let mut posts: Vec<_> =
            self.members[..threads].iter_mut().map(|member| (member, watcher.take(), Err(Pause::Break))).collect();
        tools.workers.for_each(&mut posts, |_, (Member { kit, stacks, work }, watcher, outcome)| {
            let _ending = EndsShift(is_over);
            *outcome = descend(root.level - floor, || {
                let (largest_stacks, watcher) = (SMALL_STACKS.max(2 * stacks.bytes()), watcher.as_deref_mut());
                let watcher = watcher.map(|watcher| watcher as &mut Watcher);
                let shift = Shift { orders, is_over, watcher, work, unreported: 0, largest_stacks };
                let recorder = tools.record.map(|record| Recorder::new(record, store, root.level));
                let bench = Bench::new(Hand::new(store, kit, company), recorder, stacks, tools, width);
                Evolver { bench, shift }.result::<K>(root.id, root.level, jump)
            });
        });
        let outcomes = posts.into_iter().map(|(.., outcome)| outcome);
        let outcome = outcomes.max_by_key(|outcome| (outcome.is_ok(), outcome.err()));
        self.members[..threads].iter_mut().for_each(|member| forest.take_back(&mut member.kit, &member.stacks.ids));
        let frames = (threads - 1) as u64 * u64::from(root.level - floor) * FRAME_BYTES;
        forest.store.note_workspace(self.bytes() + frames);
        outcome.expect("there is a thread")
    }
}

/// Even a thread that panics must not leave the others at work.
struct EndsShift<'a>(&'a AtomicBool);

impl Drop for EndsShift<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// One thread's view of a shift.
pub(super) struct Shift<'a> {
    orders: Orders,
    is_over: &'a AtomicBool,
    /// One thread has it.
    watcher: Option<&'a mut Watcher<'a>>,
    work: &'a mut [usize; 2],
    unreported: usize,
    largest_stacks: usize,
}

impl Shift<'_> {
    /// Whether to go on, and compute so many squares of a level.
    #[inline(always)]
    pub fn check(&mut self, squares: usize, level: Level, bench: &mut Bench) -> Result<(), Pause> {
        if level < self.orders.floor {
            return Err(Pause::TooDeep);
        }
        if self.is_over.load(Relaxed) || bench.stacks.bytes() > self.largest_stacks {
            return Err(Pause::Break);
        }
        self.unreported += squares;
        if self.unreported < if self.watcher.is_some() { WORK_PER_WATCH } else { WORK_PER_REPORT } {
            return Ok(());
        }
        self.unreported = 0;
        bench.hand.report();
        let is_record_full = bench.recorder.as_mut().is_some_and(Recorder::is_full);
        if is_record_full || self.watcher.as_mut().is_some_and(|watcher| watcher(bench.hand.store()).is_break()) {
            return Err(Pause::GivenUp);
        }
        if self.work[0] < self.orders.most_work { Ok(()) } else { Err(Pause::Break) }
    }

    /// Records that so many squares have been computed, some of them for the `first` time. Returns that.
    #[inline]
    pub fn note(&mut self, squares: usize, first: usize) -> usize {
        *self.work = [self.work[0] + squares, self.work[1] + first];
        first
    }
}
