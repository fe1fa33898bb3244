//! Cells with more than two states.
//!
//! Such cells are held as *layers*: one two-state tree for each bit of the state, or for each species. Moving, cutting
//! and comparing treat each layer by itself, so they are written only once, for two states. An operation that needs the
//! states themselves descends all the layers together. For that they must be *aligned*: of one level, with one origin.

use crate::base::error::Result;
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::states::LayerCoding;
use crate::quadtree::node::{Level, NodeId, Quad, Tree};
use crate::quadtree::store::Store;
use smallvec::SmallVec;
use std::hash::Hash;

/// The squares that all the layers have in one place.
pub(crate) type Layered = SmallVec<[NodeId; 8]>;
/// The state of each cell of a leaf, row by row.
pub(crate) type States = [[u8; SQUARE_SIDE]; SQUARE_SIDE];

/// A square of a single tree ([`NodeId`]) or of several aligned ones ([`Layered`]). A recursion that is generic over
/// this serves any number of layers, and is as fast for one layer as if it had been written for that.
pub(crate) trait SquareId: Clone + Eq + Hash + Send {
    /// Makes a square from its id in each layer.
    fn of(ids: impl Iterator<Item = NodeId>) -> Self;
    fn ids(&self) -> &[NodeId];

    /// Returns the root of some aligned layers.
    fn root(layers: &[Tree]) -> Self {
        debug_assert!(layers.iter().all(|layer| (layer.level, layer.origin) == (layers[0].level, layers[0].origin)));
        Self::of(layers.iter().map(|layer| layer.id))
    }

    /// Returns the four quadrants, given a function that finds those of one node.
    #[inline]
    fn quadrants_by(&self, quadrants: impl Fn(NodeId) -> Quad) -> [Self; 4] {
        [0, 1, 2, 3].map(|quadrant| Self::of(self.ids().iter().map(|&id| quadrants(id).0[quadrant])))
    }

    #[inline]
    fn quadrants(&self, store: &Store) -> [Self; 4] {
        self.quadrants_by(|id| store.quadrants(id))
    }

    /// Returns whether the square, which is of `level`, is empty in every layer.
    #[inline]
    fn is_blank(&self, store: &Store, level: Level) -> bool {
        self.ids().iter().all(|&id| store.is_empty(id, level))
    }
}

impl SquareId for NodeId {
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

impl SquareId for Layered {
    #[inline]
    fn of(ids: impl Iterator<Item = NodeId>) -> Self {
        ids.collect()
    }

    #[inline]
    fn ids(&self) -> &[NodeId] {
        self
    }
}

/// Returns the states of a leaf, given its square in each layer.
pub(crate) fn states_of<'a>(squares: impl Iterator<Item = &'a LeafBitmap> + Clone, coding: LayerCoding) -> States {
    let mut states = States::default();
    states.iter_mut().enumerate().for_each(|(y, row)| coding.decode(squares.clone().map(|it| it.row(y).into()), row));
    states
}

impl Store {
    /// Returns the smallest aligned trees that hold these layers.
    pub fn aligned(&mut self, layers: &[Tree]) -> Result<Vec<Tree>> {
        let first = layers.iter().find(|layer| !self.is_empty(layer.id, layer.level)).or(layers.first());
        let origin = first.map_or([0; 2], |first| first.origin);
        let trim = |&layer| self.with_origin(layer, origin).and_then(|layer| self.trim(layer));
        let trimmed = layers.iter().map(trim).collect::<Result<Vec<_>>>()?;
        let level = trimmed.iter().map(|layer| layer.level).max().unwrap_or(0);
        trimmed.into_iter().map(|layer| self.resize(layer, level)).collect()
    }

    /// Returns the states of a leaf, given its id in each layer.
    pub fn states(&self, leaves: &[NodeId], coding: LayerCoding) -> States {
        states_of(leaves.iter().map(|&leaf| self.square(leaf)), coding)
    }

    /// Returns the leaf that each layer has for these `states`.
    pub fn leaves(&mut self, states: &States, coding: LayerCoding) -> Result<Layered> {
        (0..coding.layers())
            .map(|layer| self.leaf(&LeafBitmap::from_rows(|y| coding.encode(layer, &states[y]) as u32)))
            .collect()
    }
}
