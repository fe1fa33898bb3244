//! Trees copied out of their store, where no collection can touch them.

use super::node::{NodeId, Quad, Tree};
use super::stack::descend;
use super::store::Store;
use crate::error::Result;
use crate::hash::{Map, new_map};
use crate::kernel::{SQUARE_SIDE, Square};

/// Some trees and their nodes, children first. The ids index these vectors, and mean nothing to any store.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frozen {
    pub trees: Vec<Tree>,
    leaves: Vec<Square>,
    /// Each node, with the share of its cells that are alive.
    nodes: Vec<(Quad, f32)>,
}

impl Frozen {
    pub fn new(store: &Store, trees: &[Tree]) -> Self {
        let (mut frozen, mut copies) = (Self::default(), new_map());
        frozen.trees = trees
            .iter()
            .map(|&tree| Tree { id: descend(tree.level, || frozen.copy(store, tree.id, &mut copies)), ..tree })
            .collect();
        frozen
    }

    fn copy(&mut self, store: &Store, id: NodeId, copies: &mut Map<NodeId, NodeId>) -> NodeId {
        if let Some(&known) = copies.get(&id) {
            return known;
        }
        let copy = if id.is_leaf() {
            self.leaves.extend_from_slice(std::slice::from_ref(store.square(id)));
            NodeId::leaf(self.leaves.len() - 1)
        } else {
            let mut quadrants = store.quadrants(id);
            for id in &mut quadrants.0 {
                *id = self.copy(store, *id, copies);
            }
            let sum: f32 = quadrants.0.iter().map(|&id| self.density(id)).sum();
            // A lone cell in a vast square must not round to nothing.
            self.nodes.push((quadrants, (sum / 4.0).max(sum.min(f32::MIN_POSITIVE))));
            NodeId::node(self.nodes.len() - 1)
        };
        copies.insert(id, copy);
        copy
    }

    /// The same trees in a store.
    pub fn thaw(&self, store: &mut Store) -> Result<Vec<Tree>> {
        let leaves = self.leaves.iter().map(|square| store.leaf(square)).collect::<Result<Vec<_>>>()?;
        let thawed = |id: NodeId, nodes: &[NodeId]| if id.is_leaf() { leaves[id.index()] } else { nodes[id.index()] };
        let mut nodes = Vec::with_capacity(self.nodes.len());
        for (quadrants, _) in &self.nodes {
            nodes.push(store.join(Quad(quadrants.0.map(|id| thawed(id, &nodes))))?);
        }
        self.trees
            .iter()
            .map(|&tree| store.empty(tree.level).map(|_| Tree { id: thawed(tree.id, &nodes), ..tree }))
            .collect()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.leaves[..]) + size_of_val(&self.nodes[..])
    }

    pub fn square(&self, leaf: NodeId) -> &Square {
        &self.leaves[leaf.index()]
    }

    pub fn quadrants(&self, node: NodeId) -> Quad {
        self.nodes[node.index()].0
    }

    /// The share of a square's cells that are alive. It is zero only if none is.
    pub fn density(&self, id: NodeId) -> f32 {
        if id.is_leaf() {
            self.square(id).population() as f32 / SQUARE_SIDE.pow(2) as f32
        } else {
            self.nodes[id.index()].1
        }
    }
}
