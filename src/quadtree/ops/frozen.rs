//! Copying trees out of their store: into another store, or into a *frozen* form that no collection can touch.

use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetMap, BudgetVec, Claim};
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::set_bits;
use crate::quadtree::node::{Level, NodeId, Quad, Tree};
use crate::quadtree::recursion::descend;
use crate::quadtree::store::{Pins, Store};
use num_bigint::BigInt;

/// A copy of some trees that belongs to no store. Its ids index its own vectors, where each node follows its quadrants.
#[derive(Debug)]
pub(crate) struct Frozen {
    pub trees: Vec<Tree>,
    leaves: BudgetVec<LeafBitmap>,
    /// Each node, with the share of its cells that are alive.
    nodes: BudgetVec<(Quad, f32)>,
}

impl Frozen {
    pub fn new(store: &Store, trees: &[Tree], budget: &Budget) -> Result<Self> {
        let mut frozen = Self { trees: Vec::new(), leaves: BudgetVec::new(budget), nodes: BudgetVec::new(budget) };
        if !budget.has_room(4 * store.bytes()) {
            // Buffers that grew as they filled would take up to three times as much.
            let [nodes, leaves] = store.count_parts(trees);
            frozen.nodes.reserve(nodes).and(frozen.leaves.reserve(leaves))?;
        }
        let copies = &mut BudgetMap::new(budget);
        for &tree in trees {
            let id = descend(tree.level, || frozen.copy(store, tree.id, copies))?;
            frozen.trees.push(Tree { id, ..tree });
        }
        Ok(frozen)
    }

    /// Copies the square `id` of `store` and returns its new id. `copies` maps the old ids to the new.
    fn copy(&mut self, store: &Store, id: NodeId, copies: &mut BudgetMap<NodeId, NodeId>) -> Result<NodeId> {
        if let Some(&known) = copies.get(&id) {
            return Ok(known);
        }
        let copy = if store.is_leaf(id) {
            self.leaves.reserve(1)?.extend_from_slice(std::slice::from_ref(store.square(id)));
            NodeId::leaf(self.leaves.len() - 1)
        } else {
            let mut quadrants = store.quadrants(id);
            for id in &mut quadrants.0 {
                *id = self.copy(store, *id, copies)?;
            }
            let sum: f32 = quadrants.0.iter().map(|&id| self.density(id)).sum();
            // A lone cell in a vast square must not round to nothing.
            self.nodes.push((quadrants, (sum / 4.0).max(sum.min(f32::MIN_POSITIVE))))?;
            NodeId::node(self.nodes.len() - 1)
        };
        copies.insert(id, copy)?;
        Ok(copy)
    }

    /// Puts the trees into a store, and returns them with its ids.
    pub fn thaw(&self, store: &mut Store) -> Result<Vec<Tree>> {
        let [mut leaves, mut nodes] = [(); 2].map(|()| BudgetVec::new(store.budget()));
        self.leaves.iter().try_for_each(|square| leaves.push(store.leaf(square)?))?;
        let thawed = |id: NodeId, nodes: &[NodeId]| {
            if self.is_leaf(id) { leaves[id.leaf_index()] } else { nodes[id.node_index()] }
        };
        for (quadrants, _) in self.nodes.iter() {
            nodes.push(store.join(Quad(quadrants.0.map(|id| thawed(id, &nodes))))?)?;
        }
        self.trees
            .iter()
            .map(|&tree| store.empty(tree.level).map(|_| Tree { id: thawed(tree.id, &nodes), ..tree }))
            .collect()
    }

    pub fn budget(&self) -> &Budget {
        self.nodes.budget()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.leaves[..]) + size_of_val(&self.nodes[..])
    }

    pub fn is_leaf(&self, id: NodeId) -> bool {
        id.leaf_index() < self.leaves.len()
    }

    pub fn square(&self, leaf: NodeId) -> &LeafBitmap {
        &self.leaves[leaf.leaf_index()]
    }

    pub fn quadrants(&self, node: NodeId) -> Quad {
        self.nodes[node.node_index()].0
    }

    /// Returns the share of a square's cells that are alive. It is zero only if the square is empty.
    pub fn density(&self, id: NodeId) -> f32 {
        if self.is_leaf(id) {
            self.square(id).population() as f32 / SQUARE_SIDE.pow(2) as f32
        } else {
            self.nodes[id.node_index()].1
        }
    }
}

impl Store {
    /// Copies some `trees` of the store `source` into this one.
    pub fn import(&mut self, source: &Self, trees: &[Tree]) -> Result<Vec<Tree>> {
        let copies = &mut BudgetMap::new(self.budget());
        let import = |&tree: &Tree| {
            self.empty(tree.level)?;
            descend(tree.level, || self.import_square(source, tree.id, copies)).map(|id| Tree { id, ..tree })
        };
        trees.iter().map(import).collect()
    }

    fn import_square(&mut self, source: &Self, id: NodeId, copies: &mut BudgetMap<NodeId, NodeId>) -> Result<NodeId> {
        if let Some(&known) = copies.get(&id) {
            return Ok(known);
        }
        let copy = if source.is_leaf(id) {
            self.leaf(source.square(id))?
        } else {
            let quadrants = Quad::try_from_fn(|at| self.import_square(source, source.quadrants(id).0[at], copies))?;
            self.join(quadrants)?
        };
        copies.insert(id, copy).map(|_| copy)
    }
}

/// Pins that have outlived their store, with a copy of their trees. Their ids mean nothing until they are thawed.
pub(crate) struct FrozenPins {
    trees: Frozen,
    pins: Pins,
    /// Memory for the store that the trees will be thawed into, since a shortage could not be reported at that point.
    _room: Claim,
}

impl Store {
    /// Gives up the store's pins, so that it can be dropped. Fails if there is no room to copy their trees.
    pub fn freeze_pins(&mut self) -> Result<FrozenPins> {
        self.pins.forget_dropped();
        // The store does not know the level of each pin, but copying needs only an upper bound.
        let trees: Vec<_> = self.pins.ids().map(|id| Tree::centred(id, self.highest_level())).collect();
        let needed = self.packed_bytes_of(self.count_parts(&trees));
        let trees = Frozen::new(self, &trees, self.budget())?;
        let mut room = self.take_claim();
        room.shrink(needed);
        Ok(FrozenPins { trees, pins: std::mem::take(&mut self.pins), _room: room })
    }

    /// Takes over some frozen pins and their trees. The store must have no pins of its own.
    pub fn thaw_pins(&mut self, frozen: &mut FrozenPins) -> Result<()> {
        let trees = frozen.trees.thaw(self)?;
        self.pins = std::mem::take(&mut frozen.pins);
        self.pins.assign(trees.into_iter().map(|tree| tree.id));
        Ok(())
    }
}

/// An iterator over the live cells of frozen trees, quadrant by quadrant, however many and however distant they are.
/// Each cell comes with the index of its tree.
#[derive(Debug)]
pub(crate) struct LiveCells {
    frozen: Frozen,
    /// A stack of the squares still to visit, each with the index of its tree, its level and its north-west cell.
    squares: Vec<(usize, NodeId, Level, [BigInt; 2])>,
    /// The cells of the present leaf that are still to come, in reverse order.
    cells: Vec<(usize, [BigInt; 2])>,
}

impl LiveCells {
    pub fn new(frozen: Frozen) -> Self {
        let roots =
            frozen.trees.iter().enumerate().rev().map(|(index, tree)| (index, tree.id, tree.level, tree.corner()));
        Self { squares: roots.collect(), cells: Vec::new(), frozen }
    }
}

impl Iterator for LiveCells {
    type Item = (usize, [BigInt; 2]);

    fn next(&mut self) -> Option<Self::Item> {
        while self.cells.is_empty() {
            let (tree, id, level, [left, top]) = self.squares.pop()?;
            if self.frozen.is_leaf(id) {
                let rows = (0..SQUARE_SIDE).map(|y| (y, self.frozen.square(id).row(y)));
                let cells = rows.flat_map(|(y, row)| set_bits(row.into()).map(move |x| [x, y]));
                self.cells.extend(cells.map(|[x, y]| (tree, [&left + x, &top + y])));
                self.cells.reverse();
                continue;
            }
            let quadrants = self.frozen.quadrants(id).0.into_iter().enumerate().rev();
            for (at, id) in quadrants.filter(|&(_, id)| self.frozen.density(id) > 0.0) {
                let [east, south] = [at % 2, at / 2].map(|half| BigInt::from(half) << (level - 1));
                self.squares.push((tree, id, level - 1, [east + &left, south + &top]));
            }
        }
        self.cells.pop()
    }
}
