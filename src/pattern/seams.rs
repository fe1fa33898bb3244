//! Matching across the edges of a grid that is joined with a shift or a twist.
//!
//! Matches are sought in the tiling of the plane by copies of the grid. A box that crosses an edge shows more than once
//! in that tiling beside the grid: there is a *view* of it at each edge that it crosses. On a torus, exactly one view
//! has its north-west corner on the grid. On a twisted grid there may be none or several, each turned in its own way.
//!
//! ```text
//!         ab                    Two views of one box on a sphere, whose top is joined to its left.
//!     +---cd---                 Neither has its corner on the grid.
//!     |
//!     ac
//!     bd
//! ```

use crate::base::error::{Error, Result};
use crate::engines::hashlife::pieces;
use crate::model::rect::{Rect, Shift};
use crate::model::rect64::{Rect64, RigidMotion};
use crate::model::symmetry::Symmetry;
use crate::model::topology::Topology;
use crate::model::transform::Transform;
use crate::quadtree::{Overlay, Store, Tree};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

/// Returns whether some copies of the grid are flipped or turned in its tiling. Such a grid is always finite.
pub(super) fn is_twisted(topology: Topology) -> bool {
    !topology.symmetries().is_empty()
}

/// Chooses one view of each occurrence of a small pattern, on a finite grid.
#[derive(Debug)]
pub(super) struct Views {
    pub topology: Topology,
    /// The sides of the small pattern's box, before it is turned.
    pub sides: [usize; 2],
    /// The transforms after which the small pattern looks like one of the orientations that are sought.
    pub sought: Vec<Transform>,
}

impl Views {
    /// Returns whether the view at `corner` is the one to report. Among the views in a sought orientation, one with its
    /// corner on the grid is preferred, and then the first in reading order. None is reported if the box covers some
    /// cell twice.
    pub fn is_chosen(&self, corner: &Shift, transform: Transform) -> bool {
        let (grid, symmetry) = (self.topology.area(), transform.symmetry());
        let view = Rect64::new(near(corner), symmetry.of_area(Rect64::new([0; 2], self.sides)).sides());
        let mut pieces = Vec::new();
        self.topology.for_each_piece(view, |piece, motion| pieces.push((piece, motion.inverse())));
        let overlaps = |index: usize| pieces[..index].iter().any(|(it, _)| it.intersection(pieces[index].0).is_some());

        // No two symmetries take (1, 2) to the same place, so its image tells which symmetry was applied.
        let direction = symmetry.of_offset([1, 2]);
        let is_sought =
            |back: Symmetry| self.sought.iter().any(|it| it.symmetry().of_offset([1, 2]) == back.of_offset(direction));
        let rank = |Rect64 { start: [x, y], .. }| (!grid.contains(Rect64::new([x, y], [1, 1])), y, x);
        let is_better = |back: RigidMotion| is_sought(back.symmetry) && rank(back.of_area(view)) < rank(view);
        !(0..pieces.len()).any(overlaps) && !pieces.iter().any(|&(_, back)| is_better(back))
    }
}

/// Returns the moves within a twisted grid that put a small pattern on its matches. The views of those matches have
/// their corners at `places`.
///
/// `small` is the pattern's live layers followed by its mask, all moved near the origin. Before that move, the box of
/// its live cells had its corner at `corner`. A match may put the pattern's own (0, 0) beyond an edge. That equals a
/// move within the grid only if the copy of the grid there is turned in a way that leaves the small pattern unchanged.
pub(super) fn moves_to(
    store: &mut Store,
    places: Tree,
    small: &[Tree],
    corner: &Shift,
    topology: Topology,
) -> Result<Tree> {
    let own = area_of(&store.bounds_of_all(&small[..small.len() - 1]).expect("it has live cells"));
    let origin = Rect64::new(own.start, [1, 1]).relative_to(near(&within_period(corner, topology)));
    let (mut moves, mut unreached) = (store.empty_tree()?, places);
    for symmetry in Transform::ALL.iter().map(|transform| transform.symmetry()) {
        let motion = RigidMotion::between(own, own, symmetry);
        let turned = small.iter().map(|&tree| store.placed(tree, motion)).collect::<Result<Vec<_>>>()?;
        if !store.moves_onto(&turned, &Shift::default(), small, Topology::Plane)? {
            continue;
        }
        let offset = motion.of_area(origin).relative_to(own.start).start;
        let origins = store.translate(places, &offset.map(BigInt::from))?;
        let [taken, on_grid] = fold(store, origins, topology, |copy| copy == symmetry)?;
        let reached = store.translate(taken, &offset.map(|at| BigInt::from(-at)))?;
        unreached = store.overlay(unreached, reached, Overlay::Minus)?;
        moves = store.overlay(moves, on_grid, Overlay::Or)?;
    }
    match store.bounds(unreached) {
        None => Ok(moves),
        Some(_) => Err(Error::unsupported(format!(
            "a match would need a move beyond a twisted edge of the {topology}; `find` lists such places"
        ))),
    }
}

/// Moves cells through the tiling of a twisted grid, and then takes each to the cell of the grid that it shows.
pub(super) fn moved_and_folded(store: &mut Store, tree: Tree, shift: &Shift, topology: Topology) -> Result<Tree> {
    let moved = store.translate(tree, &within_period(shift, topology))?;
    fold(store, moved, topology, |_| true).map(|[_, on_grid]| on_grid)
}

/// Picks the cells that lie in copies of the grid whose symmetry `is_taken`. Returns them where they are, and folded
/// onto the grid.
fn fold(store: &mut Store, tree: Tree, topology: Topology, is_taken: impl Fn(Symmetry) -> bool) -> Result<[Tree; 2]> {
    let (tree, [mut taken, mut on_grid]) = (store.with_origin(tree, [0; 2])?, [store.empty_tree()?; 2]);
    let Some(bounds) = store.bounds(tree) else { return Ok([taken, on_grid]) };
    for &(piece, motion) in pieces(topology, area_of(&bounds), store.budget())?.iter() {
        if is_taken(motion.symmetry) {
            let part = store.crop(tree, &motion.of_area(piece).rect())?;
            let shown = store.placed(part, motion.inverse())?;
            (taken, on_grid) = (store.overlay(taken, part, Overlay::Or)?, store.overlay(on_grid, shown, Overlay::Or)?);
        }
    }
    Ok([taken, on_grid])
}

/// Returns the shortest shift that has the same effect on the tiling of a twisted grid, which repeats after two copies.
fn within_period(shift: &Shift, topology: Topology) -> Shift {
    let sides = topology.size().expect("a twisted grid is finite").sides();
    [0, 1].map(|axis| (&shift[axis] + sides[axis]).mod_floor(&(2 * sides[axis]).into()) - sides[axis])
}

fn near(cell: &Shift) -> [i64; 2] {
    cell.each_ref().map(|at| at.to_i64().expect("it is near the grid"))
}

fn area_of(rect: &Rect) -> Rect64 {
    Rect64 { start: near(&rect.start()), end: near(&rect.end()) }
}
