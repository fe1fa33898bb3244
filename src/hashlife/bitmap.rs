//! Between trees and bitmaps.

use super::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
use super::store::Store;
use crate::error::Result;
use crate::grid::Grid;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::topology::Rect;

impl Store {
    /// The tree of a bitmap whose north-west cell is at `corner`: of its dead cells, if `inverted`.
    pub fn plant(&mut self, grid: &Grid, corner: [i64; 2], inverted: bool) -> Result<Tree> {
        let ends = [corner[0] + grid.width() as i64, corner[1] + grid.height() as i64];
        let reach = [-corner[0], -corner[1], ends[0], ends[1], 1].into_iter().max().unwrap_or(1) as u64;
        let level = BLOCK_LEVEL.max(reach.next_power_of_two().ilog2() + 1);
        self.empty(level)?;
        let id = self.plant_node(grid, level, corner.map(|corner| -(1 << (level - 1)) - corner))?;
        if !inverted {
            return self.trim(Tree { id, level });
        }
        let all = self.rectangle(&Rect::new(corner[0], corner[1], grid.width(), grid.height()))?;
        self.xor(Tree { id, level }, all)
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

    /// Flips the cells of a bitmap at `corner` that are alive in a tree. All of those must lie inside the bitmap.
    pub fn paint(&self, tree: Tree, grid: &mut Grid, corner: [i64; 2]) {
        self.for_each_leaf(tree, &mut |square, [x, y]| {
            for row in 0..SQUARE_SIDE {
                grid.flip_bits(x - corner[0], y - corner[1] + row as i64, square.row(row).into());
            }
        });
    }

    /// Visits each leaf that is not empty, with its north-west cell. The tree's level must be below 64.
    pub fn for_each_leaf(&self, tree: Tree, visit: &mut impl FnMut(&Square, [i64; 2])) {
        self.visit_leaves(tree.id, tree.level, [-(1 << (tree.level - 1)); 2], visit);
    }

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
