//! Pinned trees that outlive their store.

use super::frozen::Frozen;
use super::node::{LEAF_LEVEL, Level, Tree};
use super::pins::Pins;
use super::store::Store;
use crate::error::Result;

/// The pins of a store, which mean nothing until they are in another, and a copy of their trees.
pub(crate) struct Shelf {
    trees: Frozen,
    pins: Pins,
}

impl Store {
    /// Gives up its pins, unless there is no room for the copy.
    pub fn shelve(&mut self) -> Result<Shelf> {
        self.pins.sweep();
        // A copy needs only a bound on the levels.
        let level = LEAF_LEVEL + self.empties.len() as Level - 1;
        let trees: Vec<_> = self.pins.ids().map(|id| Tree::centred(id, level)).collect();
        Ok(Shelf { trees: Frozen::new(self, &trees, self.budget())?, pins: std::mem::take(&mut self.pins) })
    }

    /// Takes them over. It must have none of its own.
    pub fn unshelve(&mut self, shelf: &mut Shelf) -> Result<()> {
        let trees = shelf.trees.thaw(self)?;
        self.pins = std::mem::take(&mut shelf.pins);
        self.pins.assign(trees.into_iter().map(|tree| tree.id));
        Ok(())
    }
}
