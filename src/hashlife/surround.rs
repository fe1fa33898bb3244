//! What surrounds the pattern during a jump.
//!
//! RESULT knows only the endless plane. A topology decides what surrounds the pattern before a jump:
//!
//! - a plane has empty space, enough for the pattern to grow at the speed of light;
//! - a bounded plane has a ring of walls;
//! - a torus has copies of itself. A torus evolves exactly as its endless tiling does, and in 2^k generations a cell
//!   hears only from 2^k cells away. So a margin of 2^k cells of tiling is enough, and is cropped off afterwards.

use crate::error::Result;
use crate::model::topology::{Size, Topology};
use crate::quadtree::{BLOCK_LEVEL, Keep, Level, Overlay, Store, Tree};
use num_bigint::BigInt;

/// Even a thin torus may jump this far, as a power of two: its copies fill leaves that would be stepped anyway.
const THIN_TORUS_JUMP: u32 = 6;

/// A thin torus this long jumps by its length. Its copies have few alignments, and short jumps would take for ever.
const LONG_THREAD: u64 = 1 << 20;

/// The longest jump worth making, as a power of two.
///
/// The copies of a torus sit at different alignments, unless its sides are powers of two. Each is then computed
/// separately, so the margin must stay small beside the torus itself.
pub(crate) fn longest_jump(topology: Topology) -> u32 {
    match topology {
        Topology::Torus(size) if !is_aligned(size) => {
            let (short, long) = (size.width().min(size.height()), size.width().max(size.height()));
            let is_a_thread = short <= 1 << THIN_TORUS_JUMP && long >= LONG_THREAD;
            (if is_a_thread { long } else { short }).ilog2().saturating_sub(1).max(THIN_TORUS_JUMP)
        }
        _ => u32::MAX,
    }
}

/// A tree whose RESULT after 2^k generations holds the whole pattern.
pub(super) fn surround(store: &mut Store, root: Tree, topology: Topology, k: u32) -> Result<Tree> {
    let root = if topology == Topology::Plane { root } else { store.with_origin(root, [0; 2])? };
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
pub(super) fn unsurround(store: &mut Store, result: Tree, topology: Topology) -> Result<Tree> {
    match topology {
        Topology::Plane => Ok(result),
        Topology::Torus(size) => store.crop(result, &size.rect()),
        Topology::Bounded(size) => {
            walls(store, size).and_then(|walls| store.overlay(result, walls, Overlay::RemoveWalls))
        }
    }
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
