//! Handles that keep a tree from being collected, and follow it when it is renumbered.

use super::node::{NodeId, Tree};
use super::store::Store;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// A root of one store. Cloning or dropping it does not need the store.
#[derive(Clone, Debug)]
pub(crate) struct Pin {
    id: Arc<AtomicU32>,
    /// All but the id.
    tree: Tree,
}

impl Pin {
    /// Good until the next collection.
    pub fn tree(&self) -> Tree {
        Tree { id: NodeId::of_bits(self.id.load(Relaxed)), ..self.tree }
    }
}

/// The store's ends of its pins.
#[derive(Default)]
pub(super) struct Pins(Vec<Arc<AtomicU32>>);

impl Pins {
    /// Forgets those that have been dropped.
    pub fn sweep(&mut self) {
        self.0.retain(|id| Arc::strong_count(id) > 1);
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> {
        self.0.iter().map(|id| NodeId::of_bits(id.load(Relaxed)))
    }

    pub fn renumber(&self, new: impl Fn(NodeId) -> NodeId) {
        self.assign(self.ids().map(new));
    }

    /// In the order of [`Self::ids`].
    pub fn assign(&self, ids: impl Iterator<Item = NodeId>) {
        self.0.iter().zip(ids).for_each(|(slot, id)| slot.store(id.bits(), Relaxed));
    }
}

impl Store {
    pub fn pin(&mut self, tree: Tree) -> Pin {
        if self.pins.0.len() == self.pins.0.capacity() {
            self.pins.sweep();
            // So the next sweep comes only after as many pins again.
            self.pins.0.reserve(self.pins.0.len());
        }
        let id = Arc::new(AtomicU32::new(tree.id.bits()));
        self.pins.0.push(Arc::clone(&id));
        Pin { id, tree }
    }
}
