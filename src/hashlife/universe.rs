//! A pattern in a store, and jumps that respect its topology.
//!
//! RESULT knows only the endless plane. A topology decides what surrounds the pattern before a jump:
//!
//! - a plane has empty space, enough for the pattern to grow at the speed of light;
//! - a bounded plane has a ring of walls;
//! - a torus has copies of itself. A torus evolves exactly as its endless tiling does, and in 2^k generations a cell
//!   hears only from 2^k cells away. So a margin of 2^k cells of tiling is enough, and is cropped off afterwards.

use super::result::{Evolver, Watcher};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::model::rule::Rule;
use crate::model::topology::{Size, Topology};
use crate::quadtree::geometry::{Keep, Overlay};
use crate::quadtree::likeness::Shift;
use crate::quadtree::node::{BLOCK_LEVEL, Level, Tree};
use crate::quadtree::store::{Jump, Store};
use crate::settings::{GcPolicy, Settings};
use num_bigint::BigInt;

/// Even a thin torus may jump this far, as a power of two: its copies fill leaves that would be stepped anyway.
const THIN_TORUS_JUMP: u32 = 6;

/// A thin torus this long jumps by its length. Its copies have few alignments, and short jumps would take for ever.
const LONG_THREAD: u64 = 1 << 20;

// The pinned trees: an earlier state, a tree held for the moment, and then the layers.
const SAVED: usize = 0;
const HELD: usize = 1;
const ROOT: usize = 2;

/// The cells, always as their smallest trees. There is one layer, the root, or in a world one for each species.
pub(crate) struct Universe {
    evolver: Evolver,
}

impl Universe {
    pub fn new(mut store: Store, layers: &[Tree], rule: Rule, settings: &Settings) -> Result<Self> {
        let empty = store.empty_tree()?;
        let pinned = [empty; ROOT].iter().chain(layers).map(|&tree| store.trim(tree)).collect::<Result<_>>()?;
        Ok(Self { evolver: Evolver::new(store, pinned, rule, settings) })
    }

    pub fn store(&self) -> &Store {
        &self.evolver.store
    }

    pub fn root(&self) -> Tree {
        self.evolver.pinned[ROOT]
    }

    pub fn layers(&self) -> &[Tree] {
        &self.evolver.pinned[ROOT..]
    }

    /// A new rule forgets every RESULT.
    pub fn set_rule(&mut self, rule: Rule, settings: &Settings) {
        if rule != self.evolver.rule {
            (self.evolver.rule, self.evolver.kernel) = (rule, Kernel::new(&rule, settings.isa));
            self.forget();
        }
    }

    fn forget(&mut self) {
        // If even the live cells are over the limit, the next operation that needs room will say so.
        let _ = self.evolver.collect(GcPolicy::DropAll);
    }

    /// Leaves so much of the memory limit to bitmaps, and collects if the store is then over it.
    pub fn set_aside(&mut self, bytes: u64) {
        let store = &mut self.evolver.store;
        if bytes > std::mem::replace(&mut store.set_aside, bytes) {
            store.granted = (0, 0);
        }
        if store.bytes() > store.limit {
            self.forget();
        }
    }

    /// Keeps the root as it is now, to compare later states with.
    pub fn save(&mut self) {
        self.evolver.pinned[SAVED] = self.root();
    }

    pub fn matches_saved(&self) -> bool {
        self.evolver.pinned[SAVED] == self.root()
    }

    /// The move that turns the saved root into the present one, if there is one.
    pub fn shift_since_saved(&mut self, topology: Topology) -> Result<Option<Shift>> {
        self.with_pinned(|store, pinned| store.shift_between(&[pinned[SAVED]], &[pinned[ROOT]], topology))
    }

    /// Makes a tree from the root, and keeps it until the next jump.
    pub fn hold(&mut self, mut make: impl FnMut(&mut Store, Tree) -> Result<Tree>) -> Result<()> {
        self.evolver.pinned[HELD] = self.with_pinned(|store, pinned| make(store, pinned[ROOT]))?;
        Ok(())
    }

    pub fn held(&self) -> &[Tree] {
        &self.evolver.pinned[HELD..=HELD]
    }

    /// Runs an operation on the store and the layers. If memory runs out, collects and runs it again.
    /// Ids in what it returns last until the next call that takes `&mut self`.
    pub fn with_room<T>(&mut self, mut operation: impl FnMut(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        self.with_pinned(|store, pinned| operation(store, &pinned[ROOT..]))
    }

    fn with_pinned<T>(&mut self, mut operation: impl FnMut(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        for policy in [self.evolver.policy, GcPolicy::DropAll] {
            match operation(&mut self.evolver.store, &self.evolver.pinned) {
                Err(Error::OutOfMemory { .. }) => self.evolver.collect(policy)?,
                outcome => return outcome,
            }
        }
        operation(&mut self.evolver.store, &self.evolver.pinned)
    }

    /// Replaces the layers, or leaves them as they were if `change` fails.
    pub fn edit(&mut self, mut change: impl FnMut(&mut Store, &[Tree]) -> Result<Vec<Tree>>) -> Result<()> {
        let layers: Vec<Tree> =
            self.with_room(|store, layers| change(store, layers)?.into_iter().map(|tree| store.trim(tree)).collect())?;
        self.evolver.pinned.splice(ROOT.., layers);
        Ok(())
    }

    /// The longest jump worth making, as a power of two.
    ///
    /// The copies of a torus sit at different alignments, unless its sides are powers of two. Each is then computed
    /// separately, so the margin must stay small beside the torus itself.
    pub fn longest_jump(topology: Topology) -> u32 {
        match topology {
            Topology::Torus(size) if !is_aligned(size) => {
                let (short, long) = (size.width().min(size.height()), size.width().max(size.height()));
                let is_a_thread = short <= 1 << THIN_TORUS_JUMP && long >= LONG_THREAD;
                (if is_a_thread { long } else { short }).ilog2().saturating_sub(1).max(THIN_TORUS_JUMP)
            }
            _ => u32::MAX,
        }
    }

    /// Advances 2^k generations, or not at all if it fails. `odd` may be true only for a single step.
    pub fn jump(&mut self, k: u32, odd: bool, topology: Topology, watcher: &mut Watcher) -> Result<()> {
        let surrounded = self.with_room(|store, layers| surround(store, layers[0], topology, k))?;
        self.evolver.pinned[HELD] = self.evolver.result(surrounded, Jump { k: k as u16, odd }, watcher)?;
        let root = self.with_pinned(|store, pinned| unsurround(store, pinned[HELD], topology));
        self.evolver.pinned[HELD] = self.evolver.pinned[SAVED];
        self.evolver.pinned[ROOT] = root?;
        Ok(())
    }
}

/// A tree whose RESULT after 2^k generations holds the whole pattern.
fn surround(store: &mut Store, root: Tree, topology: Topology, k: u32) -> Result<Tree> {
    match topology {
        Topology::Plane => store.resize(root, (root.level + 2).max(k + 3)),
        Topology::Torus(size) => tile(store, root, size, k),
        Topology::Bounded(size) => {
            let walls = walls(store, size)?;
            let padded = store.resize(root, (walls.level + 1).max(k + 2))?;
            store.overlay(padded, walls, Overlay::AddWalls)
        }
    }
}

/// Takes from a RESULT what is left of its surroundings.
fn unsurround(store: &mut Store, result: Tree, topology: Topology) -> Result<Tree> {
    let cells = match topology {
        Topology::Plane => result,
        Topology::Torus(size) => store.crop(result, &size.rect())?,
        Topology::Bounded(size) => {
            walls(store, size).and_then(|walls| store.overlay(result, walls, Overlay::RemoveWalls))?
        }
    };
    store.trim(cells)
}

fn is_aligned(size: Size) -> bool {
    size.sides().into_iter().all(u64::is_power_of_two)
}

/// The ring of cells just outside a bounded plane.
fn walls(store: &mut Store, size: Size) -> Result<Tree> {
    let outer = store.rectangle(&size.rect().grown(1))?;
    store.invert(outer, &size.rect())
}

/// A tree whose RESULT after 2^k generations holds the torus.
fn tile(store: &mut Store, mut tree: Tree, size: Size, k: u32) -> Result<Tree> {
    let longest_side = size.width().max(size.height());
    let level: Level = (longest_side.next_power_of_two().ilog2().max(BLOCK_LEVEL) + 1).max(k + 2);
    // Aligned copies are the same nodes, and cost nothing. Filling the tree with them leaves no raw edge to boil.
    let margin = BigInt::from(1) << if is_aligned(size) { level } else { k };
    for (axis, (side, start)) in size.sides().into_iter().zip(size.corner()).enumerate() {
        let mut span = BigInt::from(side);
        while span < margin {
            let copy = store.slide(tree, axis, span.clone())?;
            tree = store.xor(tree, copy)?;
            span *= 2;
        }
        let head = store.cut(tree, axis, &(start + &margin), Keep::Before)?;
        let tail = store.cut(tree, axis, &(start + &span - &margin), Keep::FromThereOn)?;
        for copy in [store.slide(head, axis, span.clone())?, store.slide(tail, axis, -span)?] {
            tree = store.xor(tree, copy)?;
        }
    }
    store.resize(tree, level)
}
