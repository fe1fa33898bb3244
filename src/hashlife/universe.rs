//! A pattern in a store, and jumps that respect its topology.
//!
//! RESULT knows only the endless plane. A topology decides what surrounds the pattern before a jump:
//!
//! - a plane has empty space, enough for the pattern to grow at the speed of light;
//! - a bounded plane has a ring of walls;
//! - a torus has copies of itself. A torus evolves exactly as its endless tiling does, and in 2^k generations a cell
//!   hears only from 2^k cells away. So a margin of 2^k cells of tiling is enough, and is cropped off afterwards.

use super::geometry::{Keep, Overlay};
use super::node::{BLOCK_LEVEL, Level, Tree};
use super::result::Evolver;
use super::store::{Jump, Store};
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::settings::{GcPolicy, Settings};
use crate::topology::{Size, Topology};
use num_bigint::BigInt;
use std::time::Instant;

/// Even a thin torus may jump this far, as a power of two: its copies fill leaves that would be stepped anyway.
const THIN_TORUS_JUMP: u32 = 6;

const ROOT: usize = 0;
const SAVED: usize = 1;

/// The cells, always as their smallest tree.
pub(crate) struct Universe {
    evolver: Evolver,
    policy: GcPolicy,
}

impl Universe {
    pub fn new(mut store: Store, root: Tree, rule: Rule, settings: &Settings) -> Result<Self> {
        let pinned = vec![store.trim(root)?, store.empty_tree()?];
        let mut evolver = Evolver::new(store, rule, settings);
        evolver.pinned = pinned;
        Ok(Self { evolver, policy: settings.gc })
    }

    pub fn empty(rule: Rule, settings: &Settings) -> Result<Self> {
        let mut store = Store::new(settings);
        let root = store.empty_tree()?;
        Self::new(store, root, rule, settings)
    }

    pub fn store(&self) -> &Store {
        &self.evolver.store
    }

    pub fn root(&self) -> Tree {
        self.evolver.pinned[ROOT]
    }

    /// RESULTs computed so far.
    pub fn work(&self) -> u64 {
        self.evolver.work
    }

    pub fn collections(&self) -> u64 {
        self.evolver.collections
    }

    /// Changes the memory limit, and collects if the store is over it.
    pub fn set_limit(&mut self, limit: u64) {
        let store = &mut self.evolver.store;
        if limit < store.limit {
            store.granted = (0, 0);
        }
        store.limit = limit;
        if store.bytes() > limit {
            // If even the live cells are over the limit, the next operation that needs room will say so.
            let _ = self.evolver.collect(GcPolicy::DropAll);
        }
    }

    /// Keeps the cells as they are now, for [`Self::matches_saved`].
    pub fn save(&mut self) {
        self.evolver.pinned[SAVED] = self.root();
    }

    pub fn matches_saved(&self) -> bool {
        self.evolver.pinned[SAVED] == self.root()
    }

    /// Runs an operation on the store and the root. If memory runs out, collects and runs it again.
    /// Ids in what it returns last until the next call that takes `&mut self`.
    pub fn with_room<T>(&mut self, mut operation: impl FnMut(&mut Store, Tree) -> Result<T>) -> Result<T> {
        for policy in [self.policy, GcPolicy::DropAll] {
            let root = self.root();
            match operation(&mut self.evolver.store, root) {
                Err(Error::OutOfMemory { .. }) => self.evolver.collect(policy)?,
                outcome => return outcome,
            }
        }
        let root = self.root();
        operation(&mut self.evolver.store, root)
    }

    /// Replaces the cells, or leaves them as they were if `change` fails.
    pub fn edit(&mut self, mut change: impl FnMut(&mut Store, Tree) -> Result<Tree>) -> Result<()> {
        self.evolver.pinned[ROOT] =
            self.with_room(|store, root| change(store, root).and_then(|tree| store.trim(tree)))?;
        Ok(())
    }

    /// The longest jump worth making, as a power of two.
    ///
    /// The copies of a torus sit at different alignments, unless its sides are powers of two. Each is then computed
    /// separately, so the margin must stay small beside the torus itself.
    pub fn longest_jump(topology: Topology) -> u32 {
        match topology {
            Topology::Torus(size) if !is_aligned(size) => {
                (size.width().min(size.height()).ilog2().saturating_sub(1)).max(THIN_TORUS_JUMP)
            }
            _ => u32::MAX,
        }
    }

    /// Advances 2^k generations, or not at all if it fails. `odd` may be true only for a single step.
    pub fn jump(&mut self, k: u32, odd: bool, topology: Topology, deadline: Option<Instant>) -> Result<()> {
        let surrounded = self.with_room(|store, root| match topology {
            Topology::Plane => store.resize(root, (root.level + 2).max(k + 3)),
            Topology::Torus(size) => tile(store, root, size, k),
            Topology::Bounded(size) => {
                let walls = walls(store, size)?;
                let padded = store.resize(root, (walls.level + 1).max(k + 2))?;
                store.overlay(padded, walls, Overlay::AddWalls)
            }
        })?;
        let result = self.evolver.result(surrounded, Jump { k: k as u16, odd }, deadline)?;
        // The result is pinned as the root while it is cut to shape, and the old root is put back if that fails.
        let old = std::mem::replace(&mut self.evolver.pinned[ROOT], result);
        self.evolver.pinned.push(old);
        let outcome = self.edit(|store, result| match topology {
            Topology::Plane => Ok(result),
            Topology::Torus(size) => store.crop(result, &size.rect()),
            Topology::Bounded(size) => {
                walls(store, size).and_then(|walls| store.overlay(result, walls, Overlay::RemoveWalls))
            }
        });
        if outcome.is_err() {
            self.evolver.pinned.swap_remove(ROOT);
        }
        self.evolver.pinned.truncate(SAVED + 1);
        outcome
    }
}

fn is_aligned(size: Size) -> bool {
    size.sides().into_iter().all(u64::is_power_of_two)
}

/// The ring of cells just outside a bounded plane.
fn walls(store: &mut Store, size: Size) -> Result<Tree> {
    let (outer, inner) = (store.rectangle(&size.rect().grown(1))?, store.rectangle(&size.rect())?);
    store.xor(outer, inner)
}

/// A tree whose RESULT after 2^k generations holds the torus.
fn tile(store: &mut Store, mut tree: Tree, size: Size, k: u32) -> Result<Tree> {
    let longest_side = size.width().max(size.height());
    let level: Level = (longest_side.next_power_of_two().ilog2().max(BLOCK_LEVEL) + 1).max(k + 2);
    // Aligned copies are the same nodes, and cost nothing. Filling the tree with them leaves no raw edge to boil.
    let margin = BigInt::from(1) << if is_aligned(size) { level } else { k };
    for (axis, (side, start)) in size.sides().into_iter().zip(size.corner()).enumerate() {
        let moved = |store: &mut Store, tree, distance: BigInt| {
            let mut shift = [BigInt::ZERO, BigInt::ZERO];
            shift[axis] = distance;
            store.translate(tree, &shift)
        };
        let mut span = BigInt::from(side);
        while span < margin {
            let copy = moved(store, tree, span.clone())?;
            tree = store.xor(tree, copy)?;
            span *= 2;
        }
        let head = store.cut(tree, axis, &(start + &margin), Keep::Before)?;
        let tail = store.cut(tree, axis, &(start + &span - &margin), Keep::FromThereOn)?;
        for copy in [moved(store, head, span.clone())?, moved(store, tail, -span)?] {
            tree = store.xor(tree, copy)?;
        }
    }
    store.resize(tree, level)
}
