//! Handles that keep a tree from being collected, and follow it when it gets a new id.
//!
//! The patterns of a workspace share one store, and each holds its cells by pins. A pin and the store share one atomic
//! word, which holds the id of the tree's root. A collection writes the new id there.

use crate::quadtree::node::{NodeId, Tree};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// A root of one store. It can be cloned and dropped without the store.
#[derive(Clone, Debug)]
pub(crate) struct Pin {
    id: Arc<AtomicU32>,
    /// The tree's level and origin. The id in it may be out of date.
    tree: Tree,
}

impl Pin {
    /// Returns the tree, whose id is valid until the next collection.
    pub fn tree(&self) -> Tree {
        Tree { id: NodeId::of_bits(self.id.load(Relaxed)), ..self.tree }
    }
}

/// A store's list of its pins.
#[derive(Default)]
pub(in crate::quadtree) struct Pins(Vec<Arc<AtomicU32>>);

impl Pins {
    pub fn add(&mut self, tree: Tree) -> Pin {
        if self.0.len() == self.0.capacity() {
            self.forget_dropped();
            // The list is not searched again until as many pins have been added as it has now.
            self.0.reserve(self.0.len());
        }
        let id = Arc::new(AtomicU32::new(tree.id.bits()));
        self.0.push(Arc::clone(&id));
        Pin { id, tree }
    }

    /// Removes the entries whose pins have all been dropped.
    pub fn forget_dropped(&mut self) {
        self.0.retain(|id| Arc::strong_count(id) > 1);
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> {
        self.0.iter().map(|id| NodeId::of_bits(id.load(Relaxed)))
    }

    /// Gives each pin the id that `new` returns for its present one.
    pub fn renumber(&self, new: impl Fn(NodeId) -> NodeId) {
        self.assign(self.ids().map(new));
    }

    /// Gives the pins these `ids`, in the order of [`Self::ids`].
    pub fn assign(&self, ids: impl Iterator<Item = NodeId>) {
        self.0.iter().zip(ids).for_each(|(slot, id)| slot.store(id.bits(), Relaxed));
    }
}
