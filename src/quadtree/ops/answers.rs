//! The memo of a recursion over a tree, which makes do with whatever memory is left.
//!
//! A recursion calls [`Answers::recall`] first. If that fails, it works the answer out, and hands it to
//! [`Answers::answer`] or [`Answers::try_answer`].
//!
//! At first every answer is kept. When there is no room for more, the memo is emptied, and from then on it keeps only
//! the answers that took more than a few calls to find. Those that it drops are cheap to find again.

use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetMap};
use std::hash::Hash;

/// An operation that can fail does so rather than drop answers that took more calls than this.
const TOLERABLE_VISITS: u64 = 32;

pub(crate) struct Answers<K, V> {
    kept: BudgetMap<K, V>,
    /// A running count of the calls to `recall`, in which all the work for an answer that was kept counts as one.
    visits: u64,
    /// An answer is kept only if it took more calls than this.
    visits_forgone: u64,
}

/// A key whose answer is not known, and is being worked out.
pub(crate) struct Unanswered<K> {
    key: K,
    visits_before: u64,
}

impl<K: Hash + Eq, V: Clone> Answers<K, V> {
    pub fn new(budget: &Budget) -> Self {
        Self { kept: BudgetMap::new(budget), visits: 0, visits_forgone: 0 }
    }

    pub fn len(&self) -> usize {
        self.kept.len()
    }

    pub fn bytes(&self) -> u64 {
        self.kept.allocation_size() as u64
    }

    /// Returns the answer for `key`, or else a token with which to store it.
    #[inline]
    pub fn recall(&mut self, key: K) -> Result<V, Unanswered<K>> {
        self.visits += 1;
        self.kept.get(&key).cloned().ok_or(Unanswered { key, visits_before: self.visits - 1 })
    }

    /// Stores an answer if it is worth keeping, and returns it. Fails if so few answers can be kept that the recursion
    /// would be many times slower.
    #[inline]
    pub fn try_answer(&mut self, Unanswered { key, visits_before }: Unanswered<K>, value: V) -> Result<V> {
        if self.visits - visits_before > self.visits_forgone {
            self.visits = visits_before + 1;
            if let Err(over_limit_error) = self.kept.insert(key, value.clone()) {
                self.keep_fewer();
                if self.visits_forgone > TOLERABLE_VISITS {
                    return Err(over_limit_error);
                }
            }
        }
        Ok(value)
    }

    #[inline]
    /// Stores an answer if it is worth keeping, and returns it, however short memory is.
    pub fn answer(&mut self, unanswered: Unanswered<K>, value: V) -> V {
        self.try_answer(unanswered, value.clone()).unwrap_or(value)
    }

    #[cold]
    fn keep_fewer(&mut self) {
        self.visits_forgone = 4 * self.visits_forgone.max(2);
        self.kept.clear(usize::MAX);
    }
}

#[test]
fn a_tree_is_measured_and_moved_alike_when_there_is_no_room_for_all_the_answers() {
    use crate::model::{soup::RandomCells, topology::Size};
    use crate::quadtree::Store;

    let (budget, settings) = (Budget::new(Some(64 << 20)), crate::Settings::default());
    let grid = RandomCells::new(0.001, 1)
        .unwrap()
        .bitmaps(Size::new(9000, 9000).unwrap(), crate::model::states::LayerCoding::binary(2), &Budget::UNLIMITED)
        .unwrap();
    let mut store = Store::new(&settings, &budget);
    let tree = store.plant(&grid[0], [0, 0]).unwrap();
    let measure = |store: &mut Store| {
        let moved = store.translate(tree, &[3.into(), 5.into()]).unwrap();
        (moved, store.population(moved), store.count_runs(moved), store.fingerprint(&[moved], &Default::default()))
    };
    let expected = measure(&mut store);
    assert_eq!(expected.1, grid[0].live_cells().count().into());

    let _all_the_room = budget.claim(budget.room()).unwrap();
    let mut answers = Answers::new(&budget);
    (0..store.node_count())
        .for_each(|node| _ = answers.recall(node).map_err(|unanswered| answers.answer(unanswered, 0u64)));
    assert!(answers.visits_forgone > 0, "{} answers all fit", store.node_count());
    assert_eq!(measure(&mut store), expected);
}
