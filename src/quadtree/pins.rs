//! Handles that keep a tree from being collected, and follow it when it is renumbered.

use super::frozen::Frozen;
use super::node::{LEAF_LEVEL, Level, NodeId, Tree};
use super::store::Store;
use crate::base::error::Result;
use crate::base::memory::Claim;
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
    fn assign(&self, ids: impl Iterator<Item = NodeId>) {
        self.0.iter().zip(ids).for_each(|(slot, id)| slot.store(id.bits(), Relaxed));
    }
}

/// Pins that have outlived their store, and a copy of their trees. They mean nothing until they are in another.
pub(crate) struct FrozenPins {
    trees: Frozen,
    pins: Pins,
    /// The room for the store that they will go into, since nobody could be told of a shortage then.
    _room: Claim,
}

impl Store {
    /// Gives up its pins, unless there is no room for the copy.
    pub fn freeze_pins(&mut self) -> Result<FrozenPins> {
        self.pins.sweep();
        // A copy needs only a bound on the levels.
        let level = LEAF_LEVEL + self.empties.len() as Level - 1;
        let trees: Vec<_> = self.pins.ids().map(|id| Tree::centred(id, level)).collect();
        let (needed, trees) =
            (self.packed_bytes_of(self.count_parts(&trees)), Frozen::new(self, &trees, self.budget())?);
        let mut room = std::mem::replace(&mut *self.room.claim(), self.budget().empty_claim());
        room.shrink(needed);
        Ok(FrozenPins { trees, pins: std::mem::take(&mut self.pins), _room: room })
    }

    /// Takes them over. It must have none of its own.
    pub fn thaw_pins(&mut self, frozen: &mut FrozenPins) -> Result<()> {
        let trees = frozen.trees.thaw(self)?;
        self.pins = std::mem::take(&mut frozen.pins);
        self.pins.assign(trees.into_iter().map(|tree| tree.id));
        Ok(())
    }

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
