//! The lock-free table and the memo under `loom`. It tries the ways in which the threads' steps may interleave, and
//! fails if a thread reads an item that it need not yet have seen written.

use crate::base::hash::hash_of;
use crate::quadtree::node::NodeId;
use crate::quadtree::store::memo::Memo;
use crate::quadtree::store::raw::{Bucket, Sharing};
use crate::quadtree::store::table::Buckets;
use loom::cell::UnsafeCell;
use loom::sync::atomic::AtomicU32;
use std::rc::Rc;

/// A stand-in for an arena, whose every access `loom` checks.
struct Slots([UnsafeCell<u32>; 24]);

#[allow(unsafe_code)]
impl Slots {
    fn new() -> Self {
        Self(std::array::from_fn(|_| UnsafeCell::new(0)))
    }

    fn write(&self, index: usize, key: u32) {
        // SAFETY: loom runs one thread at a time, and panics if this access races with another.
        self.0[index].with_mut(|slot| unsafe { *slot = key });
    }

    fn read(&self, index: usize) -> u32 {
        // SAFETY: loom runs one thread at a time, and panics if this access races with another.
        self.0[index].with(|slot| unsafe { *slot })
    }
}

/// Returns a model in which threads are interrupted at most so many times. Few faults need more, and each further one
/// multiplies the runs.
fn model(preemptions: usize) -> loom::model::Builder {
    let mut model = loom::model::Builder::new();
    (model.max_branches, model.preemption_bound) = (10_000, Some(preemptions));
    model
}

fn on_threads<T: 'static>(count: usize, work: impl Fn(usize) -> T + 'static) -> Vec<T> {
    let work = Rc::new(work);
    let others: Vec<_> = (1..count).map(|thread| (thread, Rc::clone(&work))).collect();
    let others: Vec<_> = others.into_iter().map(|(thread, work)| loom::thread::spawn(move || work(thread))).collect();
    [work(0)].into_iter().chain(others.into_iter().map(|thread| thread.join().unwrap())).collect()
}

#[test]
fn threads_that_intern_the_same_keys_get_the_same_indices() {
    // Every key has one hash. When a bucket has one slot left, the threads race for it, and go on to the next bucket.
    [0, 15].into_iter().for_each(race_to_intern::<false>);
    [0, 11].into_iter().for_each(race_to_intern::<true>);
}

/// Has two threads intern the same two keys, in a table that has so many `earlier` ones.
fn race_to_intern<const WIDE: bool>(earlier: usize) {
    model(if WIDE { 2 } else { 3 }).check(move || {
        let buckets = Vec::from_iter((0..2).map(|_| Bucket(std::array::from_fn(|_| AtomicU32::new(0)))));
        let store = Rc::new((Buckets::<_, WIDE>::of(buckets, 32), Slots::new()));
        let intern = move |key: u32, fresh: usize| {
            let (table, slots) = &*store;
            slots.write(fresh, key);
            table.probe(u64::MAX, fresh, Sharing::ManyThreads, |index| slots.read(index) == key)
        };
        (0..earlier).for_each(|index| assert_eq!(intern(index as u32, index), index));
        let found = on_threads(2, move |thread| match thread {
            0 => [intern(100, 20), intern(101, 21)],
            _ => [intern(101, 22), intern(100, 23)],
        });
        assert!(found[0] == [found[1][1], found[1][0]] && found[0][0] != found[0][1], "{found:?}");
    });
}

#[test]
fn some_thread_takes_on_a_memo_and_all_can_read_its_result() {
    model(2).check(|| {
        let shared = Rc::new((Memo::<AtomicU32>::unknown(), Slots::new()));
        let own = Rc::clone(&shared);
        let takers = on_threads(3, move |thread| {
            let (memo, slots) = &*own;
            let has_taken = memo.try_take_on(u32::from(thread == 2), Sharing::ManyThreads);
            if has_taken {
                slots.write(thread, 42);
                memo.set(NodeId::node(thread));
            }
            assert!(memo.result().is_none_or(|result| slots.read(result.node_index()) == 42));
            has_taken
        });
        assert!(shared.0.result().is_some_and(|result| takers[result.node_index()]));
    });
}

#[test]
fn a_wide_table_holds_the_highest_indices() {
    let buckets = Vec::from_iter((0..4).map(|_| Bucket::<std::sync::atomic::AtomicU32>(Default::default())));
    let table = Buckets::<_, true>::of(buckets, NodeId::CAPACITY);
    let indices = (0..20).flat_map(|low| [low, NodeId::CAPACITY - 1 - low]);
    let probe =
        |index: usize, fresh| table.probe(hash_of(index % 7), fresh, Sharing::OneThread, |other| other == index);
    indices.clone().for_each(|index| assert_eq!(probe(index, index), index));
    indices.for_each(|index| assert_eq!(probe(index, 1 << 31), index));
}
