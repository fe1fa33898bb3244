//! Making due whatever a change can reach.

use super::costs::pass_seconds;
use super::lattice::{area_of, part_of};
use super::{NOWHERE, Tiles};
use crate::kernel::states::Stepper;
use crate::kernel::tile::{HALO, HEIGHT, ITSELF, Part, Rows, Shape};
use crate::model::area::Area;
use crate::model::grid::{low_bits, set_bits};

impl Tiles {
    /// Makes it as if all had been empty until now, so that live cells are changes.
    pub(super) fn start_afresh(&mut self, steps: usize, stepper: &Stepper) {
        (self.run, self.pass_seconds, self.shortage) = ((steps, 0), pass_seconds(steps, stepper), None);
        self.before.rows.fill(Rows::default());
        self.before.census.clear();
        if self.has_bytes && stepper.birth_range().is_some() {
            self.now.used = (0..self.sites.len() as u32).map(|tile| self.used([tile])).collect();
            self.before.used = vec![Part::default(); self.sites.len()];
        }
        if self.fills_empty_space {
            let grid = self.lattice.topology.area();
            let [columns, rows] = [0, 1].map(|axis| self.lattice.axes[axis].tile_of(grid.end[axis] - 1) as u64 + 1);
            return match self.check_room(columns.saturating_mul(rows)) {
                Ok(()) => self.wake_area(grid),
                Err(shortage) => self.shortage = Some(shortage),
            };
        }
        for tile in 1..self.sites.len() as u32 {
            let (used, reach) = (self.used([tile]), steps * stepper.range);
            match used.rows {
                0 => {}
                _ if stepper.is_circuit() => self.wake_around(tile, used, reach),
                _ => self.wake_near(tile, area_of(self.area(tile), used).grown(reach as i64)),
            }
        }
    }

    #[inline]
    pub(super) fn wake(&mut self, tile: u32, part: Part) {
        self.awake.insert(tile);
        self.due[tile as usize] = self.due[tile as usize].with(part);
    }

    /// Wakes the rows that a change can reach, by the tile's links. A circuit steps whole rows, so no columns are noted.
    #[inline]
    pub(super) fn wake_around(&mut self, tile: u32, changed @ Part { columns, rows }: Part, reach: usize) {
        let Shape { width, height, walls, is_at_seam, .. } = self.sites[tile as usize].shape;
        if is_at_seam {
            return self.wake_area(area_of(self.area(tile), changed).grown(reach as i64));
        }
        let touches = |used: u64, side: u8| (used & ((1 << reach) - 1) != 0, used >> (usize::from(side) - reach) != 0);
        let ((west, east), (north, south)) = (touches(columns >> HALO, width), touches(rows, height));
        let directions =
            (u16::from(west) | 2 | u16::from(east) << 2) * (u16::from(north) | 1 << 3 | u16::from(south) << 6);
        // In the tiles to the north, beside, and to the south.
        let felt = [
            1 << (HEIGHT - 1),
            (rows >> reach | rows << reach | u64::from(north) | u64::from(south) << (HEIGHT - 1)) & low_bits(HEIGHT),
            1,
        ];
        self.wake(tile, Part { columns: 0, rows: felt[1] });
        for direction in set_bits(u64::from(directions & !walls) & !(1 << ITSELF)) {
            let neighbour = match self.sites[tile as usize].around[direction] {
                NOWHERE => match self.make_beside(tile, direction) {
                    Some(neighbour) => neighbour,
                    None => continue,
                },
                neighbour => neighbour,
            };
            self.wake(neighbour, Part { columns: 0, rows: felt[direction / 3] });
        }
    }

    /// Wakes an area that often lies within some tile.
    #[inline]
    pub(super) fn wake_near(&mut self, tile: u32, area: Area) {
        let own = self.area(tile);
        if own.contains(area) { self.wake(tile, part_of(own, area)) } else { self.wake_area(area) }
    }

    /// Wakes an area of the grid's tiling.
    fn wake_area(&mut self, area: Area) {
        let lattice = self.lattice;
        lattice.topology.for_each_piece(area, |piece, _| {
            lattice.for_each_overlap(piece, |place, own, overlap| match self.tile_at(place) {
                Ok(tile) => self.wake(tile, part_of(own, overlap)),
                Err(shortage) => self.shortage = Some(shortage),
            })
        });
    }
}
