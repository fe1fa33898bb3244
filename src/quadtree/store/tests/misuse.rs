//! Wrong uses of the store's safe interface. Each must panic or give a harmless answer.

use crate::base::memory::Budget;
use crate::base::stack::Stack;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::LeafBitmap;
use crate::model::settings::{GcPolicy, Settings};
use crate::quadtree::node::{BLOCK_LEVEL, NodeId, Quad, Tree};
use crate::quadtree::store::{Roots, Store, ThreadCache, ThreadStore};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

fn panics<T>(action: impl FnOnce() -> T) -> bool {
    catch_unwind(AssertUnwindSafe(action)).is_err()
}

fn numbered_leaf(number: u32) -> LeafBitmap {
    LeafBitmap::from_rows(|_| number)
}

/// Returns a store with so many different blocks and room for more, and the last block.
fn store_of_blocks(count: u32) -> (Store, NodeId) {
    let mut store = Store::new(&Settings::default(), &Budget::new(Some(64 << 20)));
    let mut last = store.empty(BLOCK_LEVEL).unwrap();
    for number in 1..=count {
        let leaf = store.leaf(&numbered_leaf(number)).unwrap();
        last = store.join(Quad([leaf; 4])).unwrap();
    }
    store.grant(4, WorkerPool::single_threaded()).unwrap();
    (store, last)
}

/// Asserts that every way of reading the node `id` panics, and that the store is none the worse for it.
fn assert_unreadable(store: &mut Store, id: NodeId) {
    let shared = store.share(1);
    let mut cache = ThreadCache::default();
    let (reader, mut thread) = (shared.reader(), ThreadStore::new(&shared, &mut cache));
    reader.prefetch_node(id);
    reader.prefetch_leaf(id);
    assert!(panics(|| reader.quadrants(id)) && panics(|| reader.quadrant(id, 0)));
    assert!(panics(|| reader.threads_at_work(id)) && panics(|| reader.prefetch_quadrants(id)));
    assert!(panics(|| thread.recall(&[id], &mut [id], 0, &mut Stack::default())));
    assert!(panics(|| thread.memoise(&[id], &[id])));
    let mut nodes = Stack::default();
    nodes.push(id);
    assert!(panics(|| thread.take_on(&mut nodes, &[0], 0, 1)));
}

#[test]
fn a_leaf_or_a_missing_id_cannot_be_read_as_a_node() {
    let (mut store, block) = store_of_blocks(3);
    let leaf = store.quadrants(block).0[0];
    for id in [leaf, NodeId::NONE, NodeId::node(1000), NodeId::node(NodeId::CAPACITY - 1000)] {
        assert_unreadable(&mut store, id);
    }
    assert!(panics(|| store.share(1).reader().square(NodeId::leaf(1000))));
    assert_eq!(*store.square(leaf), numbered_leaf(3));
}

#[test]
fn an_empty_store_has_not_even_the_default_id() {
    let mut store = Store::new(&Settings::default(), &Budget::UNLIMITED);
    assert!(panics(|| store.quadrants(NodeId::default())));
    assert_unreadable(&mut store, NodeId::default());
    let (shared, mut cache) = (store.share(1), ThreadCache::default());
    assert!(panics(|| ThreadStore::new(&shared, &mut cache).join_all(
        &[Quad::default()],
        BLOCK_LEVEL,
        &mut Stack::default()
    )));
}

#[test]
fn an_id_from_a_larger_store_or_from_before_a_collection_panics() {
    let ((mut small, _), (mut large, last)) = (store_of_blocks(3), store_of_blocks(5000));
    assert!(panics(|| small.quadrants(last)));
    assert_unreadable(&mut small, last);

    let trees = &mut [Tree::centred(last, BLOCK_LEVEL)];
    large
        .collect(Roots { in_use: &[], trees, loose: &mut [] }, GcPolicy::DropAll, WorkerPool::single_threaded())
        .unwrap();
    assert!(panics(|| large.quadrants(last)));
    assert_unreadable(&mut large, last);
    assert_eq!(*large.square(large.quadrants(trees[0].id).0[0]), numbered_leaf(5000));
}

#[test]
fn a_slot_that_is_reserved_but_unwritten_reads_as_zeros() {
    let (mut store, block) = store_of_blocks(3);
    let (shared, mut cache, mut ids) = (store.share(1), ThreadCache::default(), Stack::default());
    let mut thread = ThreadStore::new(&shared, &mut cache);
    thread.join_all(&[Quad([block; 4])], BLOCK_LEVEL, &mut ids).unwrap();
    let unwritten = NodeId::node(ids[0].node_index() + 1);
    assert_eq!(thread.reader().quadrants(unwritten), Quad::default());
    // Not even a reservation that is never given back leaves anything uninitialised.
    std::mem::forget(thread);
    drop(shared);
    assert_eq!(store.quadrants(unwritten), Quad::default());
}

#[test]
fn a_shared_store_gives_its_sizes_but_no_reference_to_an_item() {
    let (mut store, block) = store_of_blocks(3);
    let (len, bytes, leaf) = (store.len(), store.bytes(), store.quadrants(block).0[0]);
    let shared = store.share(2);
    let sizes = shared.without_items();
    assert_eq!((sizes.len(), sizes.bytes()), (len, bytes));
    assert!(panics(|| sizes.quadrants(block)) && panics(|| *sizes.square(leaf)) && panics(|| sizes.level_counts()));
    drop(shared);
    assert_eq!(*store.square(leaf), numbered_leaf(3));
}

/// This is mainly for ThreadSanitizer, which would report any plain access among these.
#[test]
fn guessing_the_ids_that_another_thread_is_writing_gives_only_words_that_were_written() {
    const FIRST: u32 = 5001;
    let (mut store, _) = store_of_blocks(FIRST - 1);
    let (shared, is_done) = (store.share(2), AtomicBool::new(false));
    let write = |thread: &mut ThreadStore, number: u32| {
        let mut ids = Stack::default();
        thread.leaf_all(&[numbered_leaf(number)], &mut ids)?;
        thread.join_all(&[Quad([ids[0]; 4])], BLOCK_LEVEL, &mut ids).map(|()| [ids[0], ids[1]])
    };
    let mut cache = ThreadCache::default();
    let mut writer = ThreadStore::new(&shared, &mut cache);
    // This reserves the slots that follow, so reading them does not panic.
    let [leaf, node] = write(&mut writer, FIRST).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let reader = shared.reader();
            for (ahead, round) in
                (1..16).cycle().zip(0..).take_while(|&(_, round)| round < 16 || !is_done.load(Relaxed))
            {
                let (leaf, node) = (NodeId::leaf(leaf.leaf_index() + ahead), NodeId::node(node.node_index() + ahead));
                assert!([0, FIRST + ahead as u32].contains(&reader.square(leaf).row(round % 32)));
                assert!([NodeId::default(), leaf].contains(&reader.quadrants(node).0[round % 4]));
            }
        });
        let outcome = (1..16).try_for_each(|ahead| write(&mut writer, FIRST + ahead).map(drop));
        is_done.store(true, Relaxed);
        outcome.unwrap();
    });
}
