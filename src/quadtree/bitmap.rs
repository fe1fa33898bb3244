//! Between trees and bitmaps.

use super::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
use super::store::Store;
use crate::error::Result;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::grid::Grid;
use crate::model::topology::{Rect, Size};

impl Store {
    /// The tree of a bitmap whose north-west cell is at `corner`: of its dead cells, if `inverted`.
    pub fn plant(&mut self, grid: &Grid, corner: [i64; 2], inverted: bool) -> Result<Tree> {
        let ends = [corner[0] + grid.width() as i64, corner[1] + grid.height() as i64];
        let reach = [-corner[0], -corner[1], ends[0], ends[1], 1].into_iter().max().unwrap_or(1) as u64;
        let level = BLOCK_LEVEL.max(reach.next_power_of_two().ilog2() + 1);
        self.empty(level)?;
        let id = self.plant_node(grid, level, corner.map(|corner| -(1 << (level - 1)) - corner))?;
        let tree = self.trim(Tree { id, level })?;
        if inverted {
            self.invert(tree, &Rect::new(corner[0], corner[1], grid.width(), grid.height()))
        } else {
            Ok(tree)
        }
    }

    /// The square whose north-west cell is the bitmap's (x, y).
    fn plant_node(&mut self, grid: &Grid, level: Level, [x, y]: [i64; 2]) -> Result<NodeId> {
        let side = 1 << level;
        if x + side <= 0 || y + side <= 0 || x >= grid.width() as i64 || y >= grid.height() as i64 {
            return self.empty(level);
        }
        let quadrants = if level == BLOCK_LEVEL {
            let rows: [u64; 2 * SQUARE_SIDE] = std::array::from_fn(|row| grid.bits(x, y + row as i64));
            if rows == [0; 2 * SQUARE_SIDE] {
                return self.empty(level);
            }
            Quad::try_from_fn(|quadrant| {
                let (left, top) = (quadrant % 2 * SQUARE_SIDE, quadrant / 2 * SQUARE_SIDE);
                self.leaf(&Square::from_rows(|row| (rows[top + row] >> left) as u32))
            })?
        } else {
            Quad::try_from_fn(|quadrant| self.plant_node(grid, level - 1, corner_of(quadrant, [x, y], level)))?
        };
        self.join(quadrants)
    }

    /// A tree's cells as a bitmap whose north-west cell is at `corner`. All of them must lie inside it.
    pub fn paint(&self, tree: Tree, corner: [i64; 2], [width, height]: [usize; 2]) -> Grid {
        let mut grid = Grid::new(width, height);
        self.visit_leaves(tree.id, tree.level, [-(1 << (tree.level - 1)); 2], &mut |square, [x, y]| {
            for row in 0..SQUARE_SIDE {
                grid.flip_bits(x - corner[0], y - corner[1] + row as i64, square.row(row).into());
            }
        });
        grid
    }

    /// The whole of a finite grid as a bitmap, if the memory limit allows.
    pub fn paint_grid(&self, tree: Tree, size: Size) -> Result<Grid> {
        self.check_room_beside(size.bitmap_bytes())?;
        Ok(self.paint(tree, size.corner(), size.sides().map(|side| side as usize)))
    }

    /// Visits each leaf that is not empty, with its north-west cell.
    fn visit_leaves(&self, id: NodeId, level: Level, corner: [i64; 2], visit: &mut impl FnMut(&Square, [i64; 2])) {
        if self.is_empty(id, level) {
        } else if level == LEAF_LEVEL {
            visit(self.square(id), corner);
        } else {
            for (quadrant, id) in self.quadrants(id).0.into_iter().enumerate() {
                self.visit_leaves(id, level - 1, corner_of(quadrant, corner, level), visit);
            }
        }
    }
}

/// The north-west cell of one quadrant of a square.
fn corner_of(quadrant: usize, [x, y]: [i64; 2], level: Level) -> [i64; 2] {
    [x + ((quadrant as i64 % 2) << (level - 1)), y + ((quadrant as i64 / 2) << (level - 1))]
}
