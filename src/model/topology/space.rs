//! The [`Topology`] type, and the questions that engines ask about a grid.

use super::Size;
use crate::model::rect::Rect;
use crate::model::rect64::{Rect64, RigidMotion};
use crate::model::surface::{Seams, Surface};
use crate::model::symmetry::Symmetry;

/// The space that a pattern lives in: the endless plane, or one of Golly's *grids*.
///
/// x grows eastwards and y southwards, and a finite grid is centred on the origin. A topology parses from the suffix
/// that Golly adds to a rule's name, such as `T30,20`, and [`Self::suffix`] writes that again. It displays as a
/// description, such as `torus 30x20`.
///
/// ```
/// use lifeleap::{Size, Topology};
///
/// assert_eq!("T30,20".parse::<Topology>()?, Topology::Torus(Size::new(30, 20)?));
/// let tube: Topology = "T0,20".parse()?;
/// assert_eq!((tube.kind(), tube.sides()), ("tube", [None, Some(20)]));
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// The plane, which is endless in every direction.
    #[default]
    Plane,
    /// A rectangle whose opposite edges are joined.
    Torus(Size),
    /// A rectangle beyond whose edges nothing lives.
    Bounded(Size),
    /// Any other of Golly's grids, such as a tube or a Klein bottle.
    Surface(Surface),
}

/// What lies beyond the edges of a bitmap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edges {
    /// The cells at the opposite edge, as on a torus.
    Joined,
    /// A wall: empty space in which nothing is born.
    Walled,
}

impl Topology {
    /// Returns the general description of this grid, which even the plane and the torus have.
    pub(super) fn surface(self) -> Surface {
        match self {
            Self::Plane => Surface { sides: [0; 2], seams: Seams::Straight },
            Self::Torus(size) => Surface { sides: size.sides(), seams: Seams::Straight },
            Self::Bounded(size) => Surface { sides: size.sides(), seams: Seams::Walls },
            Self::Surface(surface) => surface,
        }
    }

    /// Returns the width and the height, with `None` for a side that is endless.
    pub fn sides(&self) -> [Option<u64>; 2] {
        self.surface().sides.map(|side| (side > 0).then_some(side))
    }

    /// Returns the kind of grid: `plane`, `torus`, `bounded`, `tube`, `strip`, `shifted torus`, `klein bottle`,
    /// `cross-surface` or `sphere`.
    pub fn kind(&self) -> &'static str {
        match (self, self.surface().seams) {
            (Self::Plane, _) => "plane",
            (Self::Torus(_), _) => "torus",
            (Self::Bounded(_), _) => "bounded",
            (_, Seams::Straight) => "tube",
            (_, Seams::Walls) => "strip",
            (_, Seams::Shifted { .. }) => "shifted torus",
            (_, Seams::Klein { .. }) => "klein bottle",
            (_, Seams::Cross) => "cross-surface",
            (_, Seams::Sphere) => "sphere",
        }
    }

    /// Returns whether the grid ends in walls, as a bounded plane and a strip do.
    pub(crate) fn has_walls(self) -> bool {
        self.surface().seams == Seams::Walls
    }

    /// Returns whether opposite edges are joined with no shift or twist, as on a torus or a tube.
    pub(crate) fn wraps_straight(self) -> bool {
        self != Self::Plane && self.surface().seams == Seams::Straight
    }

    /// Returns whether a cell that leaves the grid along `axis` comes back shifted, reflected or turned.
    pub(crate) fn is_twisted_or_shifted_across(self, axis: usize) -> bool {
        match self.surface().seams {
            Seams::Walls | Seams::Straight => false,
            Seams::Shifted { axis: along, .. } | Seams::Klein { axis: along, .. } => along != axis,
            Seams::Cross | Seams::Sphere => true,
        }
    }

    /// If the copies of the grid are only shifted, never reflected or turned, then they lie in bands and the space
    /// looks the same from every cell. Returns the axis along which the bands run, and how far back each band is
    /// shifted from the one before. The plane counts as such a grid.
    pub(crate) fn translation_bands(self) -> Option<(usize, i64)> {
        match self.surface().seams {
            Seams::Straight => Some((0, 0)),
            Seams::Shifted { axis, by } => Some((axis, by)),
            _ => None,
        }
    }

    /// Returns whether the space looks the same all along some direction, so that a spaceship can fly that way for
    /// ever.
    pub(crate) fn allows_spaceships(self) -> bool {
        self.translation_bands().is_some() || self.size().is_none()
    }

    /// Returns the symmetries that the seams apply. The tiling stays a tiling only under a rule that has all of them.
    pub(crate) fn symmetries(self) -> Vec<Symmetry> {
        match self.surface().seams {
            Seams::Klein { axis, .. } => vec![Symmetry::mirror(axis)],
            Seams::Cross => vec![Symmetry::mirror(0), Symmetry::mirror(1)],
            Seams::Sphere => vec![Symmetry::QUARTER_TURN],
            _ => Vec::new(),
        }
    }

    /// Returns the rectangle of the grid. Along an endless axis it extends very far both ways.
    #[inline]
    pub(crate) fn area(self) -> Rect64 {
        self.surface().area()
    }

    /// Cuts a rectangle of the tiled plane at the seams, and visits each piece: see [`Surface::for_each_piece`].
    #[inline]
    pub(crate) fn for_each_piece(self, area: Rect64, visit: impl FnMut(Rect64, RigidMotion)) {
        self.surface().for_each_piece(area, visit);
    }

    /// Returns what lies beyond the edges of a bitmap of this grid. The plane has no edges, and its answer is
    /// arbitrary: the caller must keep the live cells away from the edges of the bitmap.
    pub(crate) fn edges(self) -> Edges {
        if self.has_walls() { Edges::Walled } else { Edges::Joined }
    }

    /// Returns the size of the grid, or `None` if either side is endless.
    pub fn size(&self) -> Option<Size> {
        let [width, height] = self.sides();
        Some(Size { width: width?, height: height? })
    }

    /// Returns the part of `rect` that lies on the grid, or `None` if no part does.
    pub fn clip(&self, rect: &Rect) -> Option<Rect> {
        self.extent_over(rect).intersection(rect)
    }

    /// Returns the rectangle of the grid, except that along an endless axis it covers only what `rect` does.
    pub(crate) fn extent_over(self, rect: &Rect) -> Rect {
        let (mut start, mut end, grid) = (rect.start(), rect.end(), self.area());
        for axis in (0..2).filter(|&axis| self.sides()[axis].is_some()) {
            (start[axis], end[axis]) = (grid.start[axis].into(), grid.end[axis].into());
        }
        Rect::between(start, end)
    }
}
