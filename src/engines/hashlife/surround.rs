//! What surrounds the pattern during a jump.
//!
//! RESULT knows only the endless plane. A topology decides what surrounds the pattern before a jump:
//!
//! - an endless side has empty space, enough for the pattern to grow at the speed of light;
//! - a bounded side has a wall;
//! - a joined side has copies of the grid, which may be shifted, flipped or turned. A grid evolves exactly as its
//!   endless tiling does, and in a jump a cell hears only from so far away: the jump's *reach*. So a margin of tiling
//!   that wide is enough, and is cropped off afterwards.

use crate::base::error::Result;
use crate::base::memory::{Budget, Buffer};
use crate::model::area::{Area, Motion};
use crate::model::automaton::System;
use crate::model::topology::{Rect, Topology};
use crate::quadtree::{BLOCK_LEVEL, Keep, Level, Store, Tree};
use num_bigint::BigInt;

/// Even on a thin torus a jump may reach this far, as a power of two: its copies fill leaves that would be stepped anyway.
const THIN_TORUS_REACH: u32 = 6;
/// A thin torus this long jumps by its length. Its copies have few alignments, and short jumps would take for ever.
const LONG_THREAD: u64 = 1 << 20;

/// At some range, a step reaches 2 to this power cells at most.
pub(super) fn reach_of_step(range: usize) -> u32 {
    range.next_power_of_two().ilog2()
}

/// The longest jump that is right and worth making, as a power of two.
///
/// The copies of a torus sit at different alignments, unless its sides are powers of two. Each is then computed
/// separately, so the margin must stay small beside the torus itself.
pub(crate) fn longest_jump(system: &System) -> u32 {
    // Every part of a jump must start on the same parity, which fails if a block can take only one step.
    if system.automaton.strobes() && 2 * system.automaton.range() > super::LONGEST_RANGE {
        return 0;
    }
    let Some(size) = system.topology.size().filter(|_| !system.topology.has_walls()) else { return u32::MAX };
    let (short, long) = (size.width().min(size.height()), size.width().max(size.height()));
    let reach = match system.topology {
        Topology::Torus(_) if is_aligned(system.topology) => return u32::MAX,
        Topology::Torus(_) => {
            let is_a_thread = short <= 1 << THIN_TORUS_REACH && long >= LONG_THREAD;
            (if is_a_thread { long } else { short }).ilog2().saturating_sub(1).max(THIN_TORUS_REACH)
        }
        _ if system.keeps_tiling => short.ilog2(),
        _ => 0,
    };
    reach.saturating_sub(reach_of_step(system.automaton.range()))
}

/// A tree whose RESULT holds the whole pattern, after a jump that reaches 2^`reach` cells.
pub(super) fn surround(store: &mut Store, root: Tree, topology: Topology, reach: u32) -> Result<Tree> {
    let root = if topology == Topology::Plane { root } else { store.with_origin(root, [0; 2])? };
    let longest_side = topology.sides().into_iter().flatten().max().unwrap_or(1) + 2 * u64::from(topology.has_walls());
    let on_grid = (longest_side.next_power_of_two().ilog2().max(BLOCK_LEVEL) + 1).max(reach + 2);
    let level = if topology.size().is_some() { on_grid } else { on_grid.max(root.level + 2).max(reach + 3) };
    let tiled = match topology {
        _ if topology.wraps_straight() => tile(store, root, topology, reach, level)?,
        Topology::Surface(_) if !topology.has_walls() => tile_by_pieces(store, root, topology, reach)?,
        _ => root,
    };
    store.resize(tiled, level)
}

/// The cells, with any copies of them that lie within 2^`reach` of the grid.
pub(crate) fn tiling(store: &mut Store, tree: Tree, topology: Topology, reach: u32) -> Result<Tree> {
    if topology == Topology::Plane { Ok(tree) } else { surround(store, tree, topology, reach) }
}

/// Takes from a RESULT what is left of the copies around it.
pub(super) fn unsurround(store: &mut Store, result: Tree, topology: Topology) -> Result<Tree> {
    if topology == Topology::Plane { Ok(result) } else { store.crop(result, &topology.across(&square(result.level))) }
}

/// What a centred tree covers.
fn square(level: Level) -> Rect {
    let radius = BigInt::from(1) << (level - 1);
    Rect::between([-&radius, -&radius], [radius.clone(), radius])
}

/// The cells within range of a bounded grid, in a tree of some level.
pub(super) fn walls(store: &mut Store, topology: Topology, range: usize, level: Level) -> Result<Option<Tree>> {
    if !topology.has_walls() {
        return Ok(None);
    }
    let grid = topology.across(&square(level));
    let outer = store.rectangle(&grid.grown(range as u64))?;
    store.invert(outer, &grid).and_then(|walls| store.resize(walls, level)).map(Some)
}

fn is_aligned(topology: Topology) -> bool {
    topology.sides().into_iter().flatten().all(u64::is_power_of_two)
}

/// Copies that lie straight beside the grid, made by doubling.
fn tile(store: &mut Store, mut tree: Tree, topology: Topology, reach: u32, level: Level) -> Result<Tree> {
    for (axis, side) in topology.sides().into_iter().enumerate().filter_map(|(axis, side)| Some((axis, side?))) {
        // Aligned copies are the same nodes, and cost nothing. Nor does a long jump on a tube meet any more alignments.
        // Filling the tree with copies leaves no raw edge to boil.
        let fills = is_aligned(topology) || topology.size().is_none() && reach > side.ilog2();
        let (margin, start) = (BigInt::from(1) << if fills { level } else { reach }, topology.area().start[axis]);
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
    Ok(tree)
}

/// Any copies, one at a time.
fn tile_by_pieces(store: &mut Store, grid: Tree, topology: Topology, reach: u32) -> Result<Tree> {
    let pieces = pieces(topology, topology.area().grown(1 << reach), store.budget())?;
    pieces.iter().try_fold(store.empty_tree()?, |tiling, &(piece, motion)| {
        let piece = store.crop(grid, &piece.rect())?;
        let placed = store.placed(piece, motion)?;
        store.xor(tiling, placed)
    })
}

/// All that [`Topology::for_each_piece`] visits. An area that is far larger than its grid has a great many.
pub(crate) fn pieces(topology: Topology, area: Area, budget: &Budget) -> Result<Buffer<(Area, Motion)>> {
    let [across, down] = [0, 1].map(|axis| area.sides()[axis] / topology.area().sides()[axis] + 2);
    let mut pieces = Buffer::new(budget);
    let list = pieces.room_for(across.saturating_mul(down))?;
    topology.for_each_piece(area, |piece, motion| list.push((piece, motion)));
    Ok(pieces)
}
