//! A store together with its roots.
//!
//! A [`Store`] cannot collect garbage by itself, because it does not know which trees are still wanted. A [`Forest`]
//! does know. So an operation that goes through a forest runs out of memory only if the wanted trees do not fit.
//!
//! A collection changes ids. Any id that is not one of the roots is invalid after a call that takes `&mut self`.

use super::node::{NodeId, Tree};
use super::store::{Roots, Store};
use crate::base::error::{Error, Result};
use crate::base::worker_pool::WorkerPool;
use crate::model::settings::GcPolicy;

/// The bytes that may be needed to read a tree, even one of only a few nodes.
const LEAST_TO_READ: u64 = 128 << 10;
/// A store of fewer bytes than this is too small to be worth emptying for the sake of others.
const WORTH_FORGETTING: u64 = 256 << 10;

/// Positions among the roots.
const HELD: usize = 0;
const CACHED: usize = 1;
const FIRST_LAYER: usize = 2;

/// A store, the cells of one pattern in it, and two more trees that survive collections.
pub(crate) struct Forest {
    pub store: Store,
    /// The held tree, the cached tree, and then the layers. An empty tree stands for a missing one.
    roots: Vec<Tree>,
    policy: GcPolicy,
    /// The number of nodes in the layers when they were last counted, and the store's count of look-ups at that time.
    live_nodes: Option<(u64, u64)>,
}

impl Forest {
    pub fn new(mut store: Store, layers: &[Tree], policy: GcPolicy) -> Result<Self> {
        let empty = store.empty_tree()?;
        let roots = [vec![empty; FIRST_LAYER], store.aligned(layers)?].concat();
        Ok(Self { store, roots, policy, live_nodes: None })
    }

    /// Returns the pattern's cells, as the smallest trees of one level and one origin that hold them.
    pub fn layers(&self) -> &[Tree] {
        &self.roots[FIRST_LAYER..]
    }

    /// Returns the tree that was last given to [`Self::hold`], under its present id.
    pub fn held(&self) -> Tree {
        self.roots[HELD]
    }

    /// Keeps a temporary tree, such as the root of a jump, through collections. It replaces the one held before.
    pub fn hold(&mut self, tree: Tree) {
        self.roots[HELD] = tree;
    }

    /// Lets the held tree become garbage.
    pub fn release(&mut self) {
        self.roots[HELD] = self.store.known_empty_tree();
    }

    /// Returns the tree that was last given to [`Self::set_cached`], unless the layers have changed since.
    pub fn cached(&self) -> Option<Tree> {
        Some(self.roots[CACHED]).filter(|&tree| tree != self.store.known_empty_tree())
    }

    /// Keeps a tree that was derived from the layers, until they change.
    pub fn set_cached(&mut self, tree: Option<Tree>) {
        self.roots[CACHED] = tree.unwrap_or_else(|| self.store.known_empty_tree());
    }

    /// Lets the layers, the held tree and the cached tree become garbage.
    pub fn clear(&mut self) {
        self.roots.truncate(FIRST_LAYER);
        self.set_cached(None);
        self.release();
    }

    /// Calls `operation` with the store, the held tree and the layers. If it runs out of memory, this collects garbage
    /// and calls it again. If it runs out again, every memo is dropped before the third and last try.
    pub fn with_room<T>(&mut self, mut operation: impl FnMut(&mut Store, Tree, &[Tree]) -> Result<T>) -> Result<T> {
        for policy in [self.policy, GcPolicy::DropAll] {
            match operation(&mut self.store, self.roots[HELD], &self.roots[FIRST_LAYER..]) {
                Err(Error::OutOfMemory { .. }) => self.collect(policy)?,
                outcome => return outcome,
            }
        }
        operation(&mut self.store, self.roots[HELD], &self.roots[FIRST_LAYER..])
    }

    /// Replaces the layers by those that `change` returns, or leaves them as they were if it fails. It is called as the
    /// operation of [`Self::with_room`] is.
    pub fn edit(&mut self, mut change: impl FnMut(&mut Store, Tree, &[Tree]) -> Result<Vec<Tree>>) -> Result<()> {
        let layers =
            self.with_room(|store, held, layers| change(store, held, layers).and_then(|new| store.aligned(&new)))?;
        self.set_layers(layers);
        Ok(())
    }

    /// Replaces the layers. The new ones must be as [`Store::aligned`] returns them, unless [`Self::edit`] comes next.
    pub fn set_layers(&mut self, layers: impl IntoIterator<Item = Tree>) {
        self.roots.splice(FIRST_LAYER.., layers);
        self.set_cached(None);
    }

    /// Makes enough room in the store for `threads` threads to start work in it, by a collection if need be.
    ///
    /// `in_use` lists the ids that each thread was using when it last stopped. A collection keeps those squares and
    /// their RESULTs, so that the threads' work is not lost, but it does not renumber the lists. It keeps the `loose`
    /// squares too, and does renumber those.
    pub fn make_room_for_threads(
        &mut self,
        threads: usize,
        in_use: &[&[NodeId]],
        loose: &mut [NodeId],
        workers: &WorkerPool,
    ) -> Result<()> {
        if self.policy == GcPolicy::KeepUseful {
            self.store.note_uses_if_filling_up(threads);
        }
        if self.store.is_as_good_as_full(threads) || self.store.grant(threads, workers).is_err() {
            self.store.collect(Roots { in_use, trees: &mut self.roots, loose }, self.policy, workers)?;
        }
        Ok(())
    }

    /// Drops every RESULT and all garbage. Returns whether the store became smaller.
    pub fn forget(&mut self) -> bool {
        let before = self.store.len();
        self.set_cached(None);
        // If even the live cells are over the limit, the next operation that needs room will say so.
        let _ = self.collect(GcPolicy::DropAll);
        self.store.forget_results_of_empty_squares();
        self.store.len() < before
    }

    /// Returns the bytes that the layers would take in a store of their own. This reads all their nodes.
    pub fn live_bytes(&self) -> u64 {
        self.store.packed_bytes_of(self.store.count_parts(self.layers()))
    }

    /// Returns whether the store is large enough for [`Self::forget`] to free anything worth having.
    pub fn has_much_to_forget(&self) -> bool {
        self.store.bytes() > WORTH_FORGETTING
    }

    /// Frees memory, if need be, for a caller that is about to read the layers and keep `bytes_per_node` for each of
    /// their nodes. This never fails, since such a caller makes do with whatever room there is.
    pub fn make_room_to_read(&mut self, bytes_per_node: u64) {
        let (store, lookups) = (&self.store, self.store.counters.lookups());
        let has_room = |store: &Store, nodes: u64| store.budget().has_room(LEAST_TO_READ + nodes * bytes_per_node);
        if has_room(store, store.node_count()) {
            return;
        }
        // Counting the live nodes takes a pass over a bit for every node. So the last count is used again until there
        // has been as much other work as that pass would be.
        let is_fresh = |&(_, then): &(u64, u64)| lookups - then < store.len() / u64::from(u64::BITS);
        let counted @ (live_nodes, _) =
            self.live_nodes.filter(is_fresh).unwrap_or_else(|| (store.count_parts(self.layers())[0] as u64, lookups));
        self.live_nodes = Some(counted);
        for policy in [self.policy, GcPolicy::DropAll] {
            if !has_room(&self.store, live_nodes) && self.store.node_count() > live_nodes + live_nodes / 8 {
                let _ = self.collect(policy);
            }
        }
        if !has_room(&self.store, live_nodes) {
            self.store.shrink_to_fit();
        }
    }

    /// Frees memory for others who share the limit, by collecting garbage. If `all` is set, every memo is dropped too.
    pub fn free_memory(&mut self, all: bool) {
        // If even the live cells are over the limit, the next operation that needs room will say so.
        let _ = self.collect(if all { GcPolicy::DropAll } else { self.policy });
        self.store.shrink_to_fit();
    }

    #[cold]
    fn collect(&mut self, policy: GcPolicy) -> Result<()> {
        self.store.collect(
            Roots { in_use: &[], trees: &mut self.roots, loose: &mut [] },
            policy,
            WorkerPool::single_threaded(),
        )
    }
}
