//! Cells with more than two states: a tree for each layer, read side by side.
//!
//! Moving, cutting and comparing treat each layer alone. What needs the states themselves descends all the trees at
//! once, which must then be *aligned*: of one level, and with one origin.

use super::convert::Converter;
use super::node::{LEAF_LEVEL, Level, NodeId, Quad, Tree};
use super::store::Store;
use crate::base::error::Result;
use crate::kernel::census::count_states;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::automaton::Coding;
use crate::model::isa::Isa;
use num_bigint::BigUint;
use smallvec::SmallVec;
use std::hash::Hash;

/// One square of each layer, at the same place.
pub(crate) type Layered = SmallVec<[NodeId; 8]>;
/// The states of a leaf, row by row.
pub(crate) type States = [[u8; SQUARE_SIDE]; SQUARE_SIDE];

/// A square of one tree, or of several.
pub(crate) trait Subject: Clone + Eq + Hash + Send {
    fn of(ids: impl Iterator<Item = NodeId>) -> Self;
    fn ids(&self) -> &[NodeId];

    fn root(layers: &[Tree]) -> Self {
        debug_assert!(layers.iter().all(|layer| (layer.level, layer.origin) == (layers[0].level, layers[0].origin)));
        Self::of(layers.iter().map(|layer| layer.id))
    }

    #[inline]
    fn quadrants_by(&self, quadrants: impl Fn(NodeId) -> Quad) -> [Self; 4] {
        [0, 1, 2, 3].map(|quadrant| Self::of(self.ids().iter().map(|&id| quadrants(id).0[quadrant])))
    }

    #[inline]
    fn quadrants(&self, store: &Store) -> [Self; 4] {
        self.quadrants_by(|id| store.quadrants(id))
    }

    #[inline]
    fn is_blank(&self, store: &Store, level: Level) -> bool {
        self.ids().iter().all(|&id| store.is_empty(id, level))
    }
}

impl Subject for NodeId {
    #[inline]
    fn of(mut ids: impl Iterator<Item = NodeId>) -> Self {
        ids.next().expect("there is a layer")
    }

    #[inline]
    fn ids(&self) -> &[NodeId] {
        std::slice::from_ref(self)
    }

    #[inline]
    fn quadrants_by(&self, quadrants: impl Fn(NodeId) -> Quad) -> [Self; 4] {
        quadrants(*self).0
    }
}

impl Subject for Layered {
    #[inline]
    fn of(ids: impl Iterator<Item = NodeId>) -> Self {
        ids.collect()
    }

    #[inline]
    fn ids(&self) -> &[NodeId] {
        self
    }
}

/// The states of a leaf, given its square in each layer.
pub(crate) fn states_of<'a>(squares: impl Iterator<Item = &'a Square> + Clone, coding: Coding) -> States {
    let mut states = States::default();
    states.iter_mut().enumerate().for_each(|(y, row)| coding.spell(squares.clone().map(|it| it.row(y).into()), row));
    states
}

impl Store {
    /// The smallest aligned trees with these cells.
    pub fn aligned(&mut self, layers: &[Tree]) -> Result<Vec<Tree>> {
        let first = layers.iter().find(|layer| !self.is_empty(layer.id, layer.level)).or(layers.first());
        let origin = first.map_or([0; 2], |first| first.origin);
        let trim = |&layer| self.with_origin(layer, origin).and_then(|layer| self.trim(layer));
        let trimmed = layers.iter().map(trim).collect::<Result<Vec<_>>>()?;
        let level = trimmed.iter().map(|layer| layer.level).max().unwrap_or(0);
        trimmed.into_iter().map(|layer| self.resize(layer, level)).collect()
    }

    pub fn states(&self, leaves: &[NodeId], coding: Coding) -> States {
        states_of(leaves.iter().map(|&leaf| self.square(leaf)), coding)
    }

    /// The leaf of each layer.
    pub fn leaves(&mut self, states: &States, coding: Coding) -> Result<Layered> {
        (0..coding.layers())
            .map(|layer| self.leaf(&Square::from_rows(|y| coding.word(layer, &states[y]) as u32)))
            .collect()
    }

    /// The same cells in another coding, each in the state that `new` gives for its own. State 0 stays so.
    pub fn recode(
        &mut self,
        layers: &[Tree],
        [from, to]: [Coding; 2],
        new: impl Fn(u8) -> u8 + Sync,
    ) -> Result<Vec<Tree>> {
        let layers = self.aligned(layers)?;
        let bottom = &mut |store: &mut Self, leaves: &Layered| {
            store.leaves(&store.states(leaves, from).map(|row| row.map(&new)), to)
        };
        let roots = Converter::default().convert(self, Layered::root(&layers), layers[0].level - LEAF_LEVEL, bottom)?;
        Ok(roots.into_iter().map(|id| Tree { id, ..layers[0] }).collect())
    }

    /// The cells in state 1, state 2 and so on.
    pub fn populations(&self, layers: &[Tree], coding: Coding, isa: Isa) -> Vec<BigUint> {
        if coding.has_layer_for_each_state() {
            return layers.iter().map(|&layer| self.population(layer)).collect();
        }
        let levels = LEAF_LEVEL..=layers[0].level;
        self.count_cells(&Layered::root(layers), levels, coding.states - 1, |leaves, copies, populations| {
            let squares: SmallVec<[_; 8]> = leaves.iter().map(|&leaf| self.square(leaf)).collect();
            let words = |(), layer: usize| -> [u64; SQUARE_SIDE / 2] {
                let row = |y| u64::from(squares[layer].row(y));
                std::array::from_fn(|at| row(at + SQUARE_SIDE / 2) << 32 | row(at))
            };
            let counts = count_states(std::iter::once(()), words, coding, isa);
            let used = populations.iter_mut().zip(counts).filter(|&(_, count)| count > 0);
            used.for_each(|(population, count)| *population += copies * count);
        })
    }
}
