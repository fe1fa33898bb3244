//! Where the tiles lie on the grid. All have the full size, except for the last one or two along a finite side.
//!
//! The last tile must be wide enough to fill its neighbour's halo, so it may take some cells from the one before it:
//!
//! ```text
//!   a side of 130 cells   |     52     |     52     |  26  |
//!   a side of 106 cells   |     52     |    48    |6|
//! ```

use crate::kernel::tile::{HALO, HEIGHT, NORTH, TilePart, TileShape, WEST, WIDTH};
use crate::model::automaton::System;
use crate::model::bitmap::low_bits;
use crate::model::rect64::Rect64;
use crate::model::topology::Topology;
use std::ops::Range;

/// A tile's column and row.
pub(super) type Place = [i64; 2];

/// How a grid is cut into tiles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    pub axes: [Axis; 2],
    pub topology: Topology,
    /// The most steps that a pass can have on this grid.
    pub longest_pass: usize,
    /// Whether the tiles at an edge can fill their halos from their eight neighbours, as the others do.
    has_plain_edges: bool,
}

/// How one axis of the grid is cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    /// The number of cells along a full-sized tile.
    pitch: i64,
    /// For an endless side, the first cell of tile 0.
    origin: i64,
    /// For a finite side, its first cell and its number of cells.
    extent: Option<(i64, i64)>,
    /// For a finite side, its number of tiles.
    count: Option<i64>,
}

impl Axis {
    /// Returns the first cell of `tile`, or the end of a finite side if there is no such tile.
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

    /// Returns the tile that holds `cell`, or the nearest tile if the cell is off the grid.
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
    /// Returns the lattice for a system. Only a rule that `is_circuit` can take several steps in a pass.
    pub fn new(System { automaton, topology, keeps_tiling, .. }: &System, is_circuit: bool) -> Self {
        let axis = |at: usize| {
            let pitch = [WIDTH, HEIGHT][at] as i64;
            let extent = topology.sides()[at].map(|side| (topology.area().start[at], side as i64));
            // Patterns tend to start near (0, 0), and a byte grid is quicker to fill from one tile than from four.
            let origin = if is_circuit { 0 } else { -pitch / 3 };
            Axis { pitch, origin, extent, count: extent.map(|(_, side)| (side - 1) / pitch + 1) }
        };
        let halo = topology.sides().into_iter().flatten().fold(HALO as u64, u64::min) as usize;
        let steps = if is_circuit && *keeps_tiling { halo / automaton.range() } else { 1 };
        Self {
            axes: [0, 1].map(axis),
            topology: *topology,
            longest_pass: steps.max(1),
            has_plain_edges: halo >= automaton.range()
                && (0..2).all(|axis| !topology.is_twisted_or_shifted_across(axis)),
        }
    }

    #[inline]
    pub fn area(&self, place: Place) -> Rect64 {
        let [across, down] = [self.axes[0].cells(place[0]), self.axes[1].cells(place[1])];
        Rect64 { start: [across.start, down.start], end: [across.end, down.end] }
    }

    /// Calls `visit` for each place on the grid that `area` overlaps, with the area of the tile there and the overlap.
    #[inline]
    pub fn for_each_overlap(&self, area: Rect64, mut visit: impl FnMut(Place, Rect64, Rect64)) {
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

    /// Returns the place that lies in `direction` from `place`, or `None` if there is a wall or a seam in the way.
    pub fn beside(&self, place: Place, direction: usize) -> Option<Place> {
        let along = |axis: usize, step: usize| match (place[axis] + step as i64 - 1, self.axes[axis].count) {
            (tile, Some(count)) if !(0..count).contains(&tile) => {
                (self.has_plain_edges && !self.topology.has_walls()).then(|| tile.rem_euclid(count))
            }
            (tile, _) => Some(tile),
        };
        Some([along(0, direction % 3)?, along(1, direction / 3)?])
    }

    /// Returns the size of the tile at `place`, and what lies around it.
    pub fn shape(&self, place: Place) -> TileShape {
        if (0..2).all(|axis| self.axes[axis].count.is_none_or(|count| (1..count - 2).contains(&place[axis]))) {
            return TileShape::WHOLE;
        }
        let side = |place: Place, axis: usize| self.axes[axis].cells(place[axis]).count() as u8;
        let ends = (0..9).map(|direction| u16::from(self.beside(place, direction).is_none()) << direction).sum();
        TileShape {
            width: side(place, 0),
            height: side(place, 1),
            west_width: side(self.beside(place, WEST).unwrap_or(place), 0),
            north_height: side(self.beside(place, NORTH).unwrap_or(place), 1),
            walls: if self.topology.has_walls() { ends } else { 0 },
            is_at_seam: ends != 0 && !self.has_plain_edges,
        }
    }
}

/// Converts `area` to a part of a tile. The tile covers `own`, and `area` must lie within that.
#[inline]
pub(super) fn part_of(own: Rect64, area: Rect64) -> TilePart {
    let (Rect64 { start: [x, y], .. }, [width, height]) = (area.relative_to(own.start), area.sides());
    TilePart { columns: low_bits(width) << (HALO as i64 + x), rows: low_bits(height) << y }
}

/// Converts a part of the tile that covers `own` to the smallest area around it. The part must not be empty.
#[inline]
pub(super) fn area_of(own: Rect64, TilePart { columns, rows }: TilePart) -> Rect64 {
    let [start, end] = [[columns.trailing_zeros(), rows.trailing_zeros()], [columns.ilog2() + 1, rows.ilog2() + 1]]
        .map(|[x, y]| [i64::from(x) - HALO as i64, i64::from(y)]);
    Rect64 { start, end }.moved(own.start)
}
