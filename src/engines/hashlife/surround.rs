//! What surrounds the pattern during a jump.
//!
//! RESULT knows only the endless plane, so any other grid is imitated there. Beyond an endless side there is empty
//! space, enough for the pattern to grow at the speed of light. Beyond a bounded side there is a wall. Beyond a joined
//! side there are copies of the grid.
//!
//! # Why copies keep a torus exact
//!
//! Tile the plane with copies of a torus. Each cell then has the same neighbours as it has on the torus, so the tiling
//! stays a tiling as it evolves, and any one tile of it is the torus. The whole tiling is not needed. In one jump a
//! cell is affected only by those within some distance, the jump's *reach*, so a margin of that width is enough. What
//! happens in the margin is wrong, but it is cropped off afterwards.
//!
//! ```text
//!   +--+----------+--+
//!   |se|  south   |sw|      The torus, and a margin made of its own opposite edges.
//!   +--+----------+--+
//!   |e |  torus   |w |      The margin is made and removed by memoised operations on trees,
//!   +--+----------+--+      so a sparse torus costs only what its live cells cost.
//!   |ne|  north   |nw|
//!   +--+----------+--+
//! ```
//!
//! The same holds where the copies are shifted, flipped or turned, provided that the rule has those symmetries. If it
//! has not, the tiling is right for only one generation.
//!
//! Every reach here is an exponent: r stands for 2^r cells.

use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use crate::model::automaton::System;
use crate::model::rect::Rect;
use crate::model::rect64::{Rect64, RigidMotion};
use crate::model::topology::Topology;
use crate::quadtree::{BLOCK_LEVEL, Keep, Level, Store, Tree};
use num_bigint::BigInt;

/// The longest range of any rule that Hashlife can run. A block must go at least one generation, and keep its centre.
pub(crate) const LONGEST_RANGE: usize = 1 << (BLOCK_LEVEL - 2);

/// Even on a thin torus a jump may reach this far, since the copies only fill leaves that would be stepped anyway.
const THIN_TORUS_REACH: u32 = 6;
/// A thin torus of at least this length makes jumps in proportion to its length instead of its width. Its copies have
/// few different alignments, and short jumps would take for ever.
const LONG_TORUS: u64 = 1 << 20;

/// Returns the reach of one generation under a rule of this `range`, rounded up.
pub(super) fn reach_of_step(range: usize) -> u32 {
    range.next_power_of_two().ilog2()
}

/// Returns the exponent of the longest jump that is both right and worth making on a system's grid.
///
/// If both sides of a torus are powers of two, its copies are the very same nodes, and a jump may have any length.
/// Otherwise each copy lies differently on the quadtree and is computed separately, so the margin must stay small.
pub(crate) fn longest_jump(system: &System) -> u32 {
    // If the background flips, every part of a jump must start on an even generation. That cannot be done if a block
    // goes only one generation.
    if system.automaton.strobes() && 2 * system.automaton.range() > LONGEST_RANGE {
        return 0;
    }
    let Some(size) = system.topology.size().filter(|_| !system.topology.has_walls()) else { return u32::MAX };
    let (short, long) = (size.width().min(size.height()), size.width().max(size.height()));
    let reach = match system.topology {
        Topology::Torus(_) if is_aligned(system.topology) => return u32::MAX,
        Topology::Torus(_) => {
            let is_long_and_thin = short <= 1 << THIN_TORUS_REACH && long >= LONG_TORUS;
            (if is_long_and_thin { long } else { short }).ilog2().saturating_sub(1).max(THIN_TORUS_REACH)
        }
        _ if system.keeps_tiling => short.ilog2(),
        _ => 0,
    };
    reach.saturating_sub(reach_of_step(system.automaton.range()))
}

/// Returns a tree whose RESULT holds the whole pattern `root`, after a jump of this `reach`.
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

/// Returns the cells of a `tree`, together with any copies of them that lie within `reach` of the grid.
pub(crate) fn tiling(store: &mut Store, tree: Tree, topology: Topology, reach: u32) -> Result<Tree> {
    if topology == Topology::Plane { Ok(tree) } else { surround(store, tree, topology, reach) }
}

/// Removes from a RESULT all that lies outside the grid.
pub(super) fn crop(store: &mut Store, result: Tree, topology: Topology) -> Result<Tree> {
    if topology == Topology::Plane {
        Ok(result)
    } else {
        store.crop(result, &topology.extent_over(&square(result.level)))
    }
}

/// Returns the area that a centred tree of `level` covers.
fn square(level: Level) -> Rect {
    let radius = BigInt::from(1) << (level - 1);
    Rect::between([-&radius, -&radius], [radius.clone(), radius])
}

/// Returns the walls of a bounded grid, as a tree of `level`. They are the cells outside it that are within `range` of
/// it.
pub(super) fn walls(store: &mut Store, topology: Topology, range: usize, level: Level) -> Result<Option<Tree>> {
    if !topology.has_walls() {
        return Ok(None);
    }
    let grid = topology.extent_over(&square(level));
    let outer = store.rectangle(&grid.grown(range as u64))?;
    store.invert(outer, &grid).and_then(|walls| store.resize(walls, level)).map(Some)
}

/// Returns whether every finite side of the grid is a power of two.
fn is_aligned(topology: Topology) -> bool {
    topology.sides().into_iter().flatten().all(u64::is_power_of_two)
}

/// Adds the copies around a grid whose edges are joined straight. Along each axis the copies are doubled until they
/// span the margin, and then each end is repeated beyond the other.
fn tile(store: &mut Store, mut tree: Tree, topology: Topology, reach: u32, level: Level) -> Result<Tree> {
    for (axis, side) in topology.sides().into_iter().enumerate().filter_map(|(axis, side)| Some((axis, side?))) {
        // Aligned copies are the same nodes, and so cost nothing. Nor do more copies add any alignments to a long jump
        // on a tube. In both cases the whole tree is filled, which leaves no cut edge to break into chaos.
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

/// Adds the copies around a grid whose edges are joined in any way, one piece at a time.
fn tile_by_pieces(store: &mut Store, grid: Tree, topology: Topology, reach: u32) -> Result<Tree> {
    let pieces = pieces(topology, topology.area().grown(1 << reach), store.budget())?;
    pieces.iter().try_fold(store.empty_tree()?, |tiling, &(piece, motion)| {
        let piece = store.crop(grid, &piece.rect())?;
        let placed = store.placed(piece, motion)?;
        store.xor(tiling, placed)
    })
}

/// Returns the pieces of the grid that tile an `area`, each with the motion that puts it in its place. There are a
/// great many if the area is far larger than the grid.
pub(crate) fn pieces(topology: Topology, area: Rect64, budget: &Budget) -> Result<BudgetVec<(Rect64, RigidMotion)>> {
    let [across, down] = [0, 1].map(|axis| area.sides()[axis] / topology.area().sides()[axis] + 2);
    let mut pieces = BudgetVec::new(budget);
    let list = pieces.reserve(across.saturating_mul(down))?;
    topology.for_each_piece(area, |piece, motion| list.push((piece, motion)));
    Ok(pieces)
}
