//! Wakes whatever a change can reach in the next pass, and makes the tiles for that if they do not exist yet.

use super::costs::pass_seconds;
use super::lattice::{area_of, part_of};
use super::store::{NO_TILE, Streak, Tiles};
use crate::kernel::states::Stepper;
use crate::kernel::tile::{HALO, HEIGHT, ITSELF, TilePart, TileRows, TileShape};
use crate::model::bitmap::{low_bits, set_bits};
use crate::model::rect64::Rect64;

impl Tiles {
    /// Prepares for passes of a new length, `steps`. The older generation is cleared, so that every live cell counts as
    /// a change and wakes what is near it.
    pub(super) fn restart_passes(&mut self, steps: usize, stepper: &Stepper) {
        (self.streak, self.pass_seconds, self.memory_error) =
            (Streak { steps, passes: 0 }, pass_seconds(steps, stepper), None);
        self.before.rows.fill(TileRows::default());
        self.before.bit_counts.clear();
        if self.has_bytes && stepper.birth_range().is_some() {
            self.now.used = (0..self.infos.len() as u32).map(|tile| self.used([tile])).collect();
            self.before.used = vec![TilePart::default(); self.infos.len()];
        }
        if self.fills_empty_space {
            let grid = self.lattice.topology.area();
            let [columns, rows] = [0, 1].map(|axis| self.lattice.axes[axis].tile_of(grid.end[axis] - 1) as u64 + 1);
            return match self.check_room(columns.saturating_mul(rows)) {
                Ok(()) => self.wake_area(grid),
                Err(error) => self.memory_error = Some(error),
            };
        }
        for tile in 1..self.infos.len() as u32 {
            let (used, reach) = (self.used([tile]), steps * stepper.range);
            match used.rows {
                0 => {}
                _ if stepper.is_circuit() => self.wake_around(tile, used, reach),
                _ => self.wake_near(tile, area_of(self.area(tile), used).grown(reach as i64)),
            }
        }
    }

    /// Makes `part` of `tile` due in the next pass.
    #[inline]
    pub(super) fn wake(&mut self, tile: u32, part: TilePart) {
        self.awake.insert(tile);
        self.due[tile as usize] = self.due[tile as usize].with(part);
    }

    /// Wakes the rows that lie within `reach` of the `changed` part of `tile`, by following the tile's links. A circuit
    /// steps whole rows, so no columns are recorded.
    #[inline]
    pub(super) fn wake_around(&mut self, tile: u32, changed @ TilePart { columns, rows }: TilePart, reach: usize) {
        let TileShape { width, height, walls, is_at_seam, .. } = self.infos[tile as usize].shape;
        if is_at_seam {
            return self.wake_area(area_of(self.area(tile), changed).grown(reach as i64));
        }
        let touches = |used: u64, side: u8| (used & ((1 << reach) - 1) != 0, used >> (usize::from(side) - reach) != 0);
        let ((west, east), (north, south)) = (touches(columns >> HALO, width), touches(rows, height));
        // Multiplying a mask of columns by a mask of rows gives the 3 x 3 mask of the tiles that are reached.
        let directions =
            (u16::from(west) | 2 | u16::from(east) << 2) * (u16::from(north) | 1 << 3 | u16::from(south) << 6);
        // These are the rows to wake in the tiles to the north, in those level with this one, and in those to the
        // south. Each mask needs only to touch the right bands.
        let reached_rows = [
            1 << (HEIGHT - 1),
            (rows >> reach | rows << reach | u64::from(north) | u64::from(south) << (HEIGHT - 1)) & low_bits(HEIGHT),
            1,
        ];
        self.wake(tile, TilePart { columns: 0, rows: reached_rows[1] });
        for direction in set_bits(u64::from(directions & !walls) & !(1 << ITSELF)) {
            let neighbour = match self.infos[tile as usize].neighbours[direction] {
                NO_TILE => match self.make_beside(tile, direction) {
                    Some(neighbour) => neighbour,
                    None => continue,
                },
                neighbour => neighbour,
            };
            self.wake(neighbour, TilePart { columns: 0, rows: reached_rows[direction / 3] });
        }
    }

    /// Wakes `area`. This is quick if the area lies within `tile`, as it often does.
    #[inline]
    pub(super) fn wake_near(&mut self, tile: u32, area: Rect64) {
        let own = self.area(tile);
        if own.contains(area) { self.wake(tile, part_of(own, area)) } else { self.wake_area(area) }
    }

    /// Wakes `area` of the grid's tiling of the plane, which may lie beyond the grid's edges.
    fn wake_area(&mut self, area: Rect64) {
        let lattice = self.lattice;
        lattice.topology.for_each_piece(area, |piece, _| {
            lattice.for_each_overlap(piece, |place, own, overlap| match self.tile_at(place) {
                Ok(tile) => self.wake(tile, part_of(own, overlap)),
                Err(error) => self.memory_error = Some(error),
            })
        });
    }
}
