//! A store and its roots. Whoever knows the roots can collect garbage, so operations here do not run short of memory
//! until the live cells do.

use super::collect::Roots;
use super::hand::Kit;
use super::node::{NodeId, Tree};
use super::store::Store;
use crate::base::error::{Error, Result};
use crate::base::workers::Workers;
use crate::model::settings::GcPolicy;

/// What a reader of even a few nodes may need.
const LEAST_TO_READ: u64 = 128 << 10;
/// A store that is smaller is in nobody's way.
const WORTH_FORGETTING: u64 = 256 << 10;

pub(crate) struct Forest {
    pub store: Store,
    /// A tree held for the moment, the keepsake, and then the layers.
    roots: Vec<Tree>,
    policy: GcPolicy,
    /// The nodes of the layers when they were last counted, and the look-ups by then.
    live_nodes: Option<(u64, u64)>,
}

impl Forest {
    pub fn new(mut store: Store, layers: &[Tree], policy: GcPolicy) -> Result<Self> {
        let held = store.empty_tree()?;
        let roots = [vec![held; 2], store.aligned(layers)?].concat();
        Ok(Self { store, roots, policy, live_nodes: None })
    }

    /// The cells, always as their smallest aligned trees.
    pub fn layers(&self) -> &[Tree] {
        &self.roots[2..]
    }

    /// A tree that survives collections without being one of the layers.
    pub fn held(&self) -> Tree {
        self.roots[0]
    }

    pub fn hold(&mut self, tree: Tree) {
        self.roots[0] = tree;
    }

    /// A tree that says something about the layers, and so survives until they change.
    pub fn keepsake(&self) -> Option<Tree> {
        Some(self.roots[1]).filter(|&tree| tree != self.store.known_empty_tree())
    }

    pub fn keep(&mut self, keepsake: Option<Tree>) {
        self.roots[1] = keepsake.unwrap_or_else(|| self.store.known_empty_tree());
    }

    /// Lets the layers become garbage.
    pub fn clear(&mut self) {
        self.roots.truncate(2);
        self.keep(None);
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
            match operation(&mut self.store, self.roots[0], &self.roots[2..]) {
                Err(Error::OutOfMemory { .. }) => self.collect(policy)?,
                outcome => return outcome,
            }
        }
        operation(&mut self.store, self.roots[0], &self.roots[2..])
    }

    /// Replaces the layers, or leaves them as they were if `change` fails.
    pub fn edit(&mut self, mut change: impl FnMut(&mut Store, Tree, &[Tree]) -> Result<Vec<Tree>>) -> Result<()> {
        let layers =
            self.with_room(|store, held, layers| change(store, held, layers).and_then(|new| store.aligned(&new)))?;
        self.set_layers(layers);
        Ok(())
    }

    /// They must be aligned, unless an edit comes next.
    pub fn set_layers(&mut self, layers: impl IntoIterator<Item = Tree>) {
        self.roots.splice(2.., layers);
        self.keep(None);
    }

    /// Readies the store for so many threads' hands. If that takes a collection, it keeps what they had on their
    /// `trails` when they last stopped, but under other ids.
    pub fn make_room(&mut self, threads: usize, trails: &[&[NodeId]], workers: &Workers) -> Result<()> {
        if self.store.grant(threads, workers).is_err() {
            self.store.collect(Roots { trails, pinned: &mut self.roots }, self.policy, workers)?;
        }
        Ok(())
    }

    /// Tidies up after a hand, when all have stopped. It had set to work on no node that is not on its `trail`.
    pub fn take_back(&mut self, kit: &mut Kit, trail: &[NodeId]) {
        self.store.counters.absorb(&mut kit.tally);
        trail.iter().filter(|id| !id.is_leaf()).for_each(|id| self.store.nodes.arena[id.index()].memo.dismiss_crowd());
    }

    /// Drops every RESULT, and all garbage. False if there was none.
    pub fn forget(&mut self) -> bool {
        let before = self.store.len();
        self.keep(None);
        // If even the live cells are over the limit, the next operation that needs room will say so.
        let _ = self.collect(GcPolicy::DropAll);
        // Empty squares always survive, with their RESULTs, which under some rules are not empty.
        self.store.empties.iter().skip(1).for_each(|id| self.store.nodes.arena[id.index()].memo.forget());
        self.store.len() < before
    }

    /// What the layers would take in a store of their own. This reads all their nodes.
    pub fn live_bytes(&self) -> u64 {
        self.store.packed_bytes_of(self.store.count_parts(self.layers()))
    }

    /// Whether forgetting would free anything worth having.
    pub fn has_much_to_forget(&self) -> bool {
        self.store.bytes() > WORTH_FORGETTING
    }

    /// Collects if a reader of the layers would otherwise have too little room for what it notes of their nodes.
    pub fn make_room_to_read(&mut self, bytes_per_node: u64) {
        let (store, lookups) = (&self.store, self.store.counters.lookups());
        let has_room = |store: &Store, nodes: u64| store.budget().has_room(LEAST_TO_READ + nodes * bytes_per_node);
        if has_room(store, store.nodes.len() as u64) {
            return;
        }
        // Counting takes a pass over the store's marks, so it waits until as much other work has been done.
        let is_fresh = |&(_, then): &(u64, u64)| lookups - then < store.len() / u64::from(u64::BITS);
        let counted =
            self.live_nodes.filter(is_fresh).unwrap_or_else(|| (store.count_parts(self.layers())[0] as u64, lookups));
        self.live_nodes = Some(counted);
        for policy in [self.policy, GcPolicy::DropAll] {
            if !has_room(&self.store, counted.0) && self.store.nodes.len() as u64 > counted.0 + counted.0 / 8 {
                // A reader makes do with whatever room there is.
                let _ = self.collect(policy);
            }
        }
        if !has_room(&self.store, counted.0) {
            self.store.shrink_to_fit();
        }
    }

    /// Frees memory for others: what a collection does, or `all` that the layers do not need.
    pub fn give_way(&mut self, all: bool) {
        // If even the live cells are over the limit, the next operation that needs room will say so.
        let _ = self.collect(if all { GcPolicy::DropAll } else { self.policy });
        self.store.shrink_to_fit();
    }

    #[cold]
    fn collect(&mut self, policy: GcPolicy) -> Result<()> {
        self.store.collect(Roots { trails: &[], pinned: &mut self.roots }, policy, Workers::none())
    }
}
