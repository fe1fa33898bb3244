//! Where tiles lie. All are of the full size, but for the last ones of a finite grid.

use crate::kernel::tile::{HALO, HEIGHT, Shape, WIDTH};
use crate::model::topology::{Edges, Topology};
use std::ops::Range;

/// A tile's column and row.
pub(super) type Place = [i64; 2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    pub axes: [Axis; 2],
    edges: Edges,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    /// The cells along a tile.
    pitch: i64,
    /// For a finite grid, its first cell and how many it has, and then how many tiles.
    extent: Option<(i64, i64)>,
    count: Option<i64>,
}

impl Axis {
    /// The last tile must be able to supply a halo, so it may take some cells from the one before.
    fn start(self, tile: i64) -> i64 {
        match self.extent {
            None => tile * self.pitch,
            Some((first, side)) if tile * self.pitch >= side => first + side,
            Some((first, side)) => first + (tile * self.pitch).min(side - HALO as i64).max(0),
        }
    }

    pub fn cells(self, tile: i64) -> Range<i64> {
        self.start(tile)..self.start(tile + 1)
    }

    /// The tile of a cell, or the nearest to it.
    pub fn tile_of(self, cell: i64) -> i64 {
        let (Some((first, _)), Some(count)) = (self.extent, self.count) else { return cell.div_euclid(self.pitch) };
        if cell >= self.start(count - 1) { count - 1 } else { ((cell - first) / self.pitch).max(0) }
    }
}

impl Lattice {
    pub fn new(topology: Topology) -> Self {
        let axis = |at: usize| {
            let (pitch, extent) =
                ([WIDTH, HEIGHT][at] as i64, topology.size().map(|size| (size.corner()[at], size.sides()[at] as i64)));
            Axis { pitch, extent, count: extent.map(|(_, side)| (side - 1) / pitch + 1) }
        };
        Self { axes: [0, 1].map(axis), edges: topology.edges() }
    }

    /// The most steps in a pass.
    pub fn halo(&self) -> usize {
        self.axes.iter().filter_map(|axis| axis.extent).fold(HALO, |halo, (_, side)| halo.min(side as usize))
    }

    /// The rows of the grid, or 0 if it is endless.
    pub fn height(&self) -> u64 {
        self.axes[1].extent.map_or(0, |(_, side)| side as u64)
    }

    /// The tile in a direction from another, unless there is a wall.
    pub fn beside(&self, place: Place, direction: usize) -> Option<Place> {
        let along = |axis: usize, step: usize| match (place[axis] + step as i64 - 1, self.axes[axis].count) {
            (tile, Some(count)) if !(0..count).contains(&tile) => {
                (self.edges == Edges::Joined).then(|| tile.rem_euclid(count))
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
        Shape {
            width: side(place, 0),
            height: side(place, 1),
            west_width: side(self.beside(place, 3).unwrap_or(place), 0),
            north_height: side(self.beside(place, 1).unwrap_or(place), 1),
            walls: (0..9).map(|direction| u16::from(self.beside(place, direction).is_none()) << direction).sum(),
        }
    }
}
