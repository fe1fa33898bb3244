//! The lock-free table and the memo under `loom`. It tries the ways in which the threads' steps may interleave, and
//! fails if a thread reads an item that it need not yet have seen written.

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
    // Every key has one hash. After 15 of them the threads race for a bucket's last slot, and go on to the next bucket.
    for earlier in [0, 15] {
        model(3).check(move || {
            let buckets = Vec::from_iter((0..2).map(|_| Bucket(std::array::from_fn(|_| AtomicU32::new(0)))));
            let store = Rc::new((Buckets::of(buckets, 32), Slots::new()));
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
}

#[test]
fn one_thread_takes_on_a_memo_first_and_all_can_read_its_result() {
    model(2).check(|| {
        let shared = Rc::new((Memo::<AtomicU32>::unknown(), Slots::new()));
        let own = Rc::clone(&shared);
        let firsts = on_threads(3, move |thread| {
            let (memo, slots) = &*own;
            let is_first = memo.try_take_on(0, Sharing::ManyThreads);
            if is_first {
                slots.write(7, 42);
                memo.set(NodeId::node(7));
            } else if thread == 1 {
                memo.try_take_on(1, Sharing::ManyThreads);
            } else {
                memo.mark_reused();
            }
            assert!(memo.result().is_none_or(|result| slots.read(result.index()) == 42));
            is_first
        });
        assert_eq!(firsts.into_iter().filter(|&is_first| is_first).count(), 1);
        assert_eq!(shared.0.result(), Some(NodeId::node(7)));
    });
}
