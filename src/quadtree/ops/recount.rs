//! Counting the cells in each state from the last count, and from what has changed since.
//!
//! Most of a machine is the same from one stop to the next. So both trees are descended together, as `copies.rs`
//! descends one. The new root occurs once and the old root minus once, and whatever they share cancels out.

use super::layers::{Layered, SquareId};
use crate::base::hash::new_map;
use crate::kernel::SQUARE_SIDE;
use crate::kernel::counts::count_states;
use crate::model::isa::Isa;
use crate::model::states::LayerCoding;
use crate::quadtree::node::{LEAF_LEVEL, Level, Tree};
use crate::quadtree::store::Store;
use num_bigint::{BigInt, BigUint};
use smallvec::SmallVec;

/// The highest level for which a number of copies always fits in 128 bits.
const HIGHEST_LEVEL: Level = 64;
/// The changes are given up once a level has one for so many leaves of the pattern. Counting afresh is then quicker.
const LEAVES_PER_CHANGE: usize = 4;
/// They are also given up if the budget has less room than this for each.
const ROOM_PER_CHANGE: u64 = 1 << 10;

struct LastCount {
    root: Layered,
    level: Level,
    coding: LayerCoding,
    populations: Vec<BigUint>,
    /// How many different leaves there were when the cells were last counted afresh.
    leaves: usize,
}

impl Store {
    /// Returns the number of cells in state 1, in state 2, and so on.
    pub fn populations(&self, layers: &[Tree], coding: LayerCoding, isa: Isa) -> Vec<BigUint> {
        if coding.has_layer_for_each_state() {
            return layers.iter().map(|&layer| self.population(layer)).collect();
        }
        let (root, level) = (Layered::root(layers), layers[0].level);
        let last = self.populations.take::<LastCount>().filter(|last| (last.level, last.coding) == (level, coding));
        let recounted = last.and_then(|last| Some((self.recount(&last, &root, isa)?, last.leaves)));
        let (populations, leaves) = recounted.unwrap_or_else(|| {
            let mut visits = 0;
            let all = self.count_cells(&root, LEAF_LEVEL..=level, coding.states - 1, |leaves, copies, all| {
                self.states_in(leaves, coding, isa).for_each(|(state, count)| all[state] += copies * count);
                visits += 1;
            });
            (all, visits)
        });
        self.populations.put(Box::new(LastCount { root, level, coding, populations: populations.clone(), leaves }));
        populations
    }

    /// Returns the populations under a `root`, or `None` if it has too little in common with that of the `last` count.
    fn recount(&self, last: &LastCount, root: &Layered, isa: Isa) -> Option<Vec<BigUint>> {
        let most = (last.leaves / LEAVES_PER_CHANGE).min((self.budget().room() / ROOM_PER_CHANGE) as usize);
        let mut changes = (last.level <= HIGHEST_LEVEL).then(|| vec![(root.clone(), 1), (last.root.clone(), -1)])?;
        for level in (LEAF_LEVEL + 1..=last.level).rev() {
            let mut below = new_map::<Layered, i128>();
            changes.iter().for_each(|(square, copies)| self.pass_down(square, level, copies, &mut below));
            changes = below.into_iter().filter(|&(_, copies)| copies != 0).collect();
            if changes.len() > most {
                return None;
            }
        }
        let mut all = Vec::from_iter(last.populations.iter().cloned().map(BigInt::from));
        for (leaves, copies) in changes {
            let counts = self.states_in(&leaves, last.coding, isa);
            counts.for_each(|(state, count)| all[state] += BigInt::from(copies) * count);
        }
        Some(all.into_iter().map(|population| population.into_parts().1).collect())
    }

    /// Returns each live state that occurs in the `leaves` of one place, counting from 0, with its number of cells.
    fn states_in(&self, leaves: &Layered, coding: LayerCoding, isa: Isa) -> impl Iterator<Item = (usize, u64)> {
        let squares: SmallVec<[_; 8]> = leaves.iter().map(|&leaf| self.square(leaf)).collect();
        let words = |(), layer: usize| -> [u64; SQUARE_SIDE / 2] {
            let row = |y| u64::from(squares[layer].row(y));
            std::array::from_fn(|at| row(at + SQUARE_SIDE / 2) << 32 | row(at))
        };
        count_states(std::iter::once(()), words, coding, isa).into_iter().enumerate().filter(|&(_, count)| count > 0)
    }
}

#[test]
fn a_small_change_is_counted_from_the_last_count_and_a_large_one_afresh() {
    use crate::quadtree::node::Quad;

    let (coding, random) = (LayerCoding::binary(4), &mut fastrand::Rng::with_seed(1));
    let mut store = Store::new(&crate::Settings::default(), &crate::base::memory::Budget::UNLIMITED);
    store.empty(LEAF_LEVEL + 4).unwrap();
    let mut leaves = vec![[[0u8; SQUARE_SIDE]; SQUARE_SIDE]; 256];
    for (changed, is_recounted) in [(2000, false), (0, true), (1, true), (9, true), (200, false), (3, true)] {
        for _ in 0..changed {
            // Some leaves are copies of others, and some cells die.
            let (from, to) = (random.usize(..256), random.usize(..256));
            leaves[to] = leaves[if random.u8(..8) == 0 { from } else { to }];
            leaves[to][random.usize(..3)][random.usize(..3)] = random.u8(..4);
        }
        let mut squares = Vec::from_iter(leaves.iter().map(|states| store.leaves(states, coding).unwrap()));
        while squares.len() > 1 {
            let join = |four: &[Layered; 4]| {
                Layered::of((0..2).map(|layer| store.join(Quad(four.each_ref().map(|it| it[layer]))).unwrap()))
            };
            squares = squares.as_chunks().0.iter().map(join).collect();
        }
        let cells = || leaves.as_flattened().as_flattened().iter();
        let expected = Vec::from_iter((1..4).map(|state| BigUint::from(cells().filter(|&&it| it == state).count())));

        let last = store.populations.take::<LastCount>();
        let recounted = last.as_ref().and_then(|last| store.recount(last, &squares[0], Isa::best()));
        assert_eq!(recounted, is_recounted.then(|| expected.clone()));
        last.into_iter().for_each(|last| store.populations.put(last));
        let layers = Vec::from_iter(squares[0].iter().map(|&id| Tree::centred(id, LEAF_LEVEL + 4)));
        assert_eq!(store.populations(&layers, coding, Isa::best()), expected);
    }
}
