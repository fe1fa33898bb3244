//! A store and its roots. Whoever knows the roots can collect garbage, so operations here do not run short of memory
//! until the live cells do.

use super::collect::Roots;
use super::node::{NodeId, Tree};
use super::store::Store;
use crate::error::{Error, Result};
use crate::settings::GcPolicy;

pub(crate) struct Forest {
    pub store: Store,
    /// A tree held for the moment, and then the layers.
    roots: Vec<Tree>,
    policy: GcPolicy,
}

impl Forest {
    pub fn new(mut store: Store, layers: &[Tree], policy: GcPolicy) -> Result<Self> {
        let held = store.empty_tree()?;
        let roots = [held].iter().chain(layers).map(|&tree| store.trim(tree)).collect::<Result<_>>()?;
        Ok(Self { store, roots, policy })
    }

    /// The cells, always as their smallest trees.
    pub fn layers(&self) -> &[Tree] {
        &self.roots[1..]
    }

    /// A tree that survives collections without being one of the layers.
    pub fn held(&self) -> Tree {
        self.roots[0]
    }

    pub fn hold(&mut self, tree: Tree) {
        self.roots[0] = tree;
    }

    /// Lets the layers become garbage.
    pub fn clear(&mut self) {
        self.roots.truncate(1);
        self.release();
    }

    /// Lets the held tree become garbage.
    pub fn release(&mut self) {
        self.roots[0] = self.store.known_empty_tree();
    }

    /// Runs an operation on the store, the held tree and the layers. If memory runs out, collects and runs it again.
    /// Ids in what it returns last until the next call that takes `&mut self`.
    pub fn with_room<T>(&mut self, mut operation: impl FnMut(&mut Store, Tree, &[Tree]) -> Result<T>) -> Result<T> {
        for policy in [self.policy, GcPolicy::DropAll] {
            match operation(&mut self.store, self.roots[0], &self.roots[1..]) {
                Err(Error::OutOfMemory { .. }) => self.collect_with(&mut [], policy)?,
                outcome => return outcome,
            }
        }
        operation(&mut self.store, self.roots[0], &self.roots[1..])
    }

    /// Replaces the layers, or leaves them as they were if `change` fails.
    pub fn edit(&mut self, mut change: impl FnMut(&mut Store, Tree, &[Tree]) -> Result<Vec<Tree>>) -> Result<()> {
        let layers: Vec<Tree> = self.with_room(|store, held, layers| {
            change(store, held, layers)?.into_iter().map(|tree| store.trim(tree)).collect()
        })?;
        self.roots.splice(1.., layers);
        Ok(())
    }

    /// Reserves room for more nodes and leaves, collecting if need be. That renumbers the ids `in_hand`.
    #[inline]
    pub fn make_room(&mut self, nodes: usize, leaves: usize, in_hand: &mut [NodeId]) -> Result<()> {
        if self.store.reserve(nodes, leaves).is_err() {
            self.collect_with(in_hand, self.policy)?;
            self.store.reserve(nodes, leaves)?;
        }
        Ok(())
    }

    /// Drops every RESULT, and all garbage.
    pub fn forget(&mut self) {
        // If even the live cells are over the limit, the next operation that needs room will say so.
        let _ = self.collect_with(&mut [], GcPolicy::DropAll);
    }

    /// Leaves so much of the memory limit to other engines, and collects if the store is then over it.
    pub fn set_aside(&mut self, bytes: u64) {
        if bytes > std::mem::replace(&mut self.store.set_aside, bytes) {
            self.store.granted = (0, 0);
        }
        if self.store.bytes() > self.store.limit {
            self.forget();
        }
    }

    #[cold]
    fn collect_with(&mut self, stack: &mut [NodeId], policy: GcPolicy) -> Result<()> {
        self.store.collect(Roots { stack, pinned: &mut self.roots }, policy)
    }
}
