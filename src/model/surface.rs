//! Every grid, described as a tiling of the plane.
//!
//! Beyond each edge of a grid lies either a wall or a copy of the grid, which may be shifted, reflected or turned. An
//! engine can therefore step any grid as if it were the plane, once it has filled a margin from the copies. An edge
//! at which two copies meet is a *seam*.
//!
//! In these pictures `b` is the grid. `p`, `d` and `q` are copies that are reflected as those letters are, `_` is a
//! copy that has been given a quarter turn, and `.` is one that has been given a half turn.
//!
//! ```text
//!   b b b      b b b      d d d      q d q      . _ .
//!   b b b       b b b     b b b      p b p      _ b _
//!   b b b        b b b    d d d      q d q      . _ .
//!   torus     shifted     Klein      cross      sphere
//! ```

use super::rect64::{Rect64, RigidMotion};
use super::symmetry::Symmetry;

/// The distance from the origin at which an endless side is taken to stop. An engine that steps one generation at a
/// time never takes a cell so far.
const ENDLESS: i64 = 1 << 61;

/// One of Golly's less common grids: a tube, a strip, a shifted torus, a Klein bottle, a cross-surface or a sphere.
///
/// The only way to make one is to parse a [`Topology`](crate::Topology), whose methods then describe it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surface {
    /// The width and the height. A side of 0 is endless.
    pub(super) sides: [u64; 2],
    pub(super) seams: Seams,
}

/// How the edges of a grid are joined. An `axis` is the one along which the shifted or twisted edges run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Seams {
    /// The edges are not joined, and nothing lives beyond them.
    Walls,
    /// Each edge is joined to the opposite one.
    Straight,
    /// Each edge is joined to the opposite one, and one pair is shifted `by` some cells.
    Shifted { axis: usize, by: i64 },
    /// One pair of edges is twisted, and perhaps shifted by one cell too.
    Klein { axis: usize, is_shifted: bool },
    /// Both pairs of edges are twisted.
    Cross,
    /// The north edge is joined to the west edge, and the south edge to the east edge.
    Sphere,
}

impl Surface {
    /// Returns the rectangle of the grid. Along an endless axis it extends very far both ways.
    #[inline]
    pub(super) fn area(self) -> Rect64 {
        let [width, height] = self.sides.map(|side| side as i64);
        let start = |side: i64| if side > 0 { -(side / 2) } else { -ENDLESS };
        let end = |side: i64| if side > 0 { side - side / 2 } else { ENDLESS };
        Rect64 { start: [start(width), start(height)], end: [end(width), end(height)] }
    }

    /// Cuts `area`, a rectangle of the tiled plane, at the seams, and calls `visit` for each piece that is not beyond a
    /// wall. `visit` is given the part of the grid that the piece is a copy of, and the motion that takes that part to
    /// the piece.
    #[inline]
    pub(super) fn for_each_piece(self, area: Rect64, mut visit: impl FnMut(Rect64, RigidMotion)) {
        let (Surface { sides, seams }, grid) = (self, self.area());
        let inside = area.intersection(grid);
        if inside == Some(area) || seams == Seams::Walls {
            return inside.into_iter().for_each(|inside| visit(inside, RigidMotion::default()));
        }
        // Returns the indices of the copies that `area` overlaps along `axis`, if they are all moved by `offset`.
        let copies = |axis: usize, offset: i64| {
            let copy = |at: i64| (at - offset - grid.start[axis]).checked_div_euclid(sides[axis] as i64).unwrap_or(0);
            copy(area.start[axis])..=copy(area.end[axis] - 1)
        };
        // The copies lie in bands along an axis, and each band may be shifted along itself.
        let along = if let Seams::Shifted { axis, .. } | Seams::Klein { axis, .. } = seams { axis } else { 0 };
        for band in copies(1 - along, 0) {
            let offset = match seams {
                Seams::Shifted { by, .. } => (-i128::from(band) * i128::from(by) % i128::from(sides[along])) as i64,
                // Golly shifts in this direction, although the diagrams in its manual show the opposite one.
                Seams::Klein { is_shifted: true, .. } => -(band & 1),
                _ => 0,
            };
            for copy in copies(along, offset) {
                let (mut place, mut shift) = ([band; 2], [band * sides[1 - along] as i64; 2]);
                (place[along], shift[along]) = (copy, copy * sides[along] as i64 + offset);
                let motion = RigidMotion::between(grid, grid.moved(shift), seams.symmetry_of(place));
                let piece = area.intersection(grid.moved(shift)).expect("the copy overlaps the area");
                visit(motion.inverse().of_area(piece), motion);
            }
        }
    }
}

impl Seams {
    /// Returns how the copy at `place` is turned or reflected. `place` is a column and a row of copies, and the grid
    /// itself is at (0, 0).
    fn symmetry_of(self, place: [i64; 2]) -> Symmetry {
        let [odd_column, odd_row] = place.map(|at| at & 1 == 1);
        match self {
            Self::Klein { axis, .. } if place[1 - axis] & 1 == 1 => Symmetry::mirror(axis),
            Self::Cross => Symmetry { swaps: false, reverses: [odd_row, odd_column] },
            Self::Sphere => Symmetry { swaps: odd_column != odd_row, reverses: [odd_column, odd_row] },
            _ => Symmetry::IDENTITY,
        }
    }
}
