//! A batch of keys must get the ids that the keys would get one at a time.

use crate::base::memory::Budget;
use crate::base::stack::Stack;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::LeafBitmap;
use crate::model::settings::{NodeHasher, NodeTable, Settings};
use crate::quadtree::node::{BLOCK_LEVEL, NodeId, Quad};
use crate::quadtree::store::{Store, StoreFull, ThreadCache, ThreadStore};

/// Pushes a batch by `intern`, making room and trying again for as long as that fails. Returns how often it failed.
fn until_it_fits(
    store: &mut Store,
    cache: &mut ThreadCache,
    ids: &mut Stack<NodeId>,
    intern: impl Fn(&mut ThreadStore, &mut Stack<NodeId>) -> Result<(), StoreFull>,
) -> usize {
    let before = ids.to_vec();
    let mut fails = || {
        store.grant(1, WorkerPool::single_threaded()).unwrap();
        assert_eq!(**ids, before, "a batch that fails pushes nothing");
        intern(&mut ThreadStore::new(&store.share(1), cache), ids).is_err()
    };
    (0..).take_while(|_| fails()).count()
}

#[test]
fn batches_of_any_length_get_the_ids_of_single_keys_under_every_setting() {
    let usual = Settings::default;
    for settings in [
        usual(),
        Settings { prefetch: false, ..usual() },
        Settings { hasher: NodeHasher::Sip, ..usual() },
        Settings { table: NodeTable::Hashbrown, ..usual() },
        Settings { recent: 0, ..usual() },
    ] {
        let (mut store, mut random) = (Store::new(&settings, &Budget::UNLIMITED), fastrand::Rng::with_seed(1));
        let (mut cache, mut ids, mut failures) = (ThreadCache::default(), Stack::default(), [0; 2]);
        store.empty(BLOCK_LEVEL).unwrap();
        for len in [1, 2, 17, 254, 255, 256, 511, 2000, 3] {
            // There are so few different keys that they repeat, both within a batch and from one to the next.
            let numbers = Vec::from_iter((0..len).map(|_| random.u32(..700)));
            let squares = Vec::from_iter(numbers.iter().map(|&number| LeafBitmap::from_rows(|_| number)));
            ids.clear();
            failures[0] +=
                until_it_fits(&mut store, &mut cache, &mut ids, |thread, ids| thread.leaf_all(&squares, ids));
            let quads =
                Vec::from_iter(ids.iter().map(|&leaf| Quad([leaf, leaf, leaf, ids[random.usize(..2.min(len))]])));
            let join = |thread: &mut ThreadStore, ids: &mut _| thread.join_all(&quads, BLOCK_LEVEL, ids);
            failures[1] += until_it_fits(&mut store, &mut cache, &mut ids, join);

            let mut expected = Vec::from_iter(squares.iter().map(|square| store.leaf(square).unwrap()));
            expected.extend(quads.iter().map(|&quad| store.join(quad).unwrap()));
            assert_eq!(*ids, expected);
        }
        assert!(failures.iter().all(|&count| count > 0), "the store was full {failures:?} times");
    }
}
