//! Where tiles lie. All are of the full size, but for the last ones along a finite side.

use crate::kernel::tile::{HALO, HEIGHT, Part, Shape, WIDTH};
use crate::model::area::Area;
use crate::model::automaton::System;
use crate::model::grid::low_bits;
use crate::model::topology::Topology;
use std::ops::Range;

/// A tile's column and row.
pub(super) type Place = [i64; 2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    pub axes: [Axis; 2],
    pub topology: Topology,
    /// The most steps in a pass.
    pub longest_pass: usize,
    /// Whether tiles at an edge find all their surroundings in the tiles around them.
    has_plain_edges: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    /// The cells along a tile.
    pitch: i64,
    /// For an endless side, the first cell of tile 0.
    origin: i64,
    /// For a finite side, its first cell and how many it has, and then how many tiles.
    extent: Option<(i64, i64)>,
    count: Option<i64>,
}

impl Axis {
    /// The last tile must be able to supply a halo, so it may take some cells from the one before.
    #[inline]
    fn start(self, tile: i64) -> i64 {
        match self.extent {
            None => tile * self.pitch + self.origin,
            Some((first, side)) if tile * self.pitch >= side => first + side,
            Some((first, side)) => first + (tile * self.pitch).min(side - HALO as i64).max(0),
        }
    }

    #[inline]
    pub fn cells(self, tile: i64) -> Range<i64> {
        self.start(tile)..self.start(tile + 1)
    }

    /// The tile of a cell, or the nearest to it.
    #[inline]
    pub fn tile_of(self, cell: i64) -> i64 {
        let (Some((first, _)), Some(count)) = (self.extent, self.count) else {
            return (cell - self.origin).div_euclid(self.pitch);
        };
        if cell >= self.start(count - 1) { count - 1 } else { ((cell - first) / self.pitch).max(0) }
    }

    pub fn is_endless(self) -> bool {
        self.extent.is_none()
    }
}

impl Lattice {
    /// A rule that `is_circuit` can take several steps in a pass.
    pub fn new(System { automaton, topology, keeps_tiling, .. }: &System, is_circuit: bool) -> Self {
        let axis = |at: usize| {
            let pitch = [WIDTH, HEIGHT][at] as i64;
            let extent = topology.sides()[at].map(|side| (topology.area().start[at], side as i64));
            // Patterns tend to start near (0, 0), and a sheet is quicker to fill from one tile than from four.
            let origin = if is_circuit { 0 } else { -pitch / 3 };
            Axis { pitch, origin, extent, count: extent.map(|(_, side)| (side - 1) / pitch + 1) }
        };
        let halo = topology.sides().into_iter().flatten().fold(HALO as u64, u64::min) as usize;
        let steps = if is_circuit && *keeps_tiling { halo / automaton.range() } else { 1 };
        Self {
            axes: [0, 1].map(axis),
            topology: *topology,
            longest_pass: steps.max(1),
            has_plain_edges: halo >= automaton.range() && (0..2).all(|axis| !topology.has_seam_across(axis)),
        }
    }

    #[inline]
    pub fn area(&self, place: Place) -> Area {
        let [across, down] = [self.axes[0].cells(place[0]), self.axes[1].cells(place[1])];
        Area { start: [across.start, down.start], end: [across.end, down.end] }
    }

    /// Visits the tiles that an area overlaps on the grid: the place of each, its own area, and the overlap.
    #[inline]
    pub fn for_each_overlap(&self, area: Area, mut visit: impl FnMut(Place, Area, Area)) {
        let span =
            |axis: usize| self.axes[axis].tile_of(area.start[axis])..self.axes[axis].tile_of(area.end[axis] - 1) + 1;
        let columns = span(0);
        for row in span(1) {
            for place in columns.clone().map(|column| [column, row]) {
                let own = self.area(place);
                own.intersection(area).into_iter().for_each(|overlap| visit(place, own, overlap));
            }
        }
    }

    /// The tile in a direction from another, unless there is a wall or a seam.
    pub fn beside(&self, place: Place, direction: usize) -> Option<Place> {
        let along = |axis: usize, step: usize| match (place[axis] + step as i64 - 1, self.axes[axis].count) {
            (tile, Some(count)) if !(0..count).contains(&tile) => {
                (self.has_plain_edges && !self.topology.has_walls()).then(|| tile.rem_euclid(count))
            }
            (tile, _) => Some(tile),
        };
        Some([along(0, direction % 3)?, along(1, direction / 3)?])
    }

    pub fn shape(&self, place: Place) -> Shape {
        if (0..2).all(|axis| self.axes[axis].count.is_none_or(|count| (1..count - 2).contains(&place[axis]))) {
            return Shape::WHOLE;
        }
        let side = |place: Place, axis: usize| self.axes[axis].cells(place[axis]).count() as u8;
        let ends = (0..9).map(|direction| u16::from(self.beside(place, direction).is_none()) << direction).sum();
        Shape {
            width: side(place, 0),
            height: side(place, 1),
            west_width: side(self.beside(place, 3).unwrap_or(place), 0),
            north_height: side(self.beside(place, 1).unwrap_or(place), 1),
            walls: if self.topology.has_walls() { ends } else { 0 },
            is_at_seam: ends != 0 && !self.has_plain_edges,
        }
    }
}

/// An area that lies within a tile's `own`, as a part of that tile.
#[inline]
pub(super) fn part_of(own: Area, area: Area) -> Part {
    let (Area { start: [x, y], .. }, [width, height]) = (area.from(own.start), area.sides());
    Part { columns: low_bits(width) << (HALO as i64 + x), rows: low_bits(height) << y }
}

/// The reverse, for a part that is not empty.
#[inline]
pub(super) fn area_of(own: Area, Part { columns, rows }: Part) -> Area {
    let [start, end] = [[columns.trailing_zeros(), rows.trailing_zeros()], [columns.ilog2() + 1, rows.ilog2() + 1]]
        .map(|[x, y]| [i64::from(x) - HALO as i64, i64::from(y)]);
    Area { start, end }.moved(own.start)
}
