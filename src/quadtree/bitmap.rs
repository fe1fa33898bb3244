//! Between trees and bitmaps.

use super::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
use super::store::Store;
use crate::error::Result;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::grid::{BLOCK_SIDE, Block, Grid, blocks_over};
use crate::model::topology::Size;

impl Store {
    /// The tree of a bitmap whose north-west cell is at `corner`.
    pub fn plant(&mut self, grid: &Grid, corner: [i64; 2]) -> Result<Tree> {
        let area = [0, 1].map(|axis| corner[axis]..corner[axis] + grid.sides()[axis] as i64);
        self.plant_blocks(blocks_over(area).collect(), &|[x, y]| grid.block([x - corner[0], y - corner[1]]))
    }

    /// The tree whose live cells all lie in some blocks, which are named by their north-west cells.
    pub fn plant_blocks(&mut self, mut blocks: Vec<[i64; 2]>, read: &dyn Fn([i64; 2]) -> Block) -> Result<Tree> {
        let reach = blocks
            .as_flattened()
            .iter()
            .map(|&at| (-at).max(at + BLOCK_SIDE as i64))
            .max()
            .unwrap_or(BLOCK_SIDE as i64);
        let level = (reach as u64).next_power_of_two().ilog2() + 1;
        self.empty(level)?;
        let id = self.plant_node(&mut blocks, level, [-(1 << (level - 1)); 2], read)?;
        self.trim(Tree { id, level })
    }

    /// The square at `corner`, given the blocks that lie in it.
    fn plant_node(
        &mut self,
        blocks: &mut [[i64; 2]],
        level: Level,
        corner: [i64; 2],
        read: &dyn Fn([i64; 2]) -> Block,
    ) -> Result<NodeId> {
        if blocks.is_empty() {
            return self.empty(level);
        }
        let quadrants = if level == BLOCK_LEVEL {
            let rows = read(corner);
            if rows == [0; BLOCK_SIDE] {
                return self.empty(level);
            }
            let squares = Square::quarters(&rows);
            Quad::try_from_fn(|quadrant| self.leaf(&squares[quadrant]))?
        } else {
            let middle = corner_of(3, corner, level);
            let quadrant_of = |[x, y]: &[i64; 2]| usize::from(*x >= middle[0]) + 2 * usize::from(*y >= middle[1]);
            blocks.sort_unstable_by_key(quadrant_of);
            let mut rest = blocks;
            Quad::try_from_fn(|quadrant| {
                let own = rest.split_off_mut(..rest.partition_point(|block| quadrant_of(block) == quadrant));
                self.plant_node(own.unwrap_or_default(), level - 1, corner_of(quadrant, corner, level), read)
            })?
        };
        self.join(quadrants)
    }

    /// Draws a tree's cells on an empty bitmap that holds them all, and whose north-west cell is at `corner`.
    pub fn paint(&self, tree: Tree, grid: &mut Grid, corner: [i64; 2]) {
        self.try_for_each_leaf(tree, &mut |square, [x, y]| {
            for row in 0..SQUARE_SIDE {
                grid.flip_bits(x - corner[0], y - corner[1] + row as i64, square.row(row).into());
            }
            Some(())
        });
    }

    /// The whole of a finite grid as a bitmap, if the memory limit allows.
    pub fn paint_grid(&self, tree: Tree, size: Size) -> Result<Grid> {
        self.check_room_beside(size.bitmap_bytes())?;
        let mut grid = Grid::new(size.width() as usize, size.height() as usize);
        self.paint(tree, &mut grid, size.corner());
        Ok(grid)
    }

    /// Visits each leaf that is not empty, with its north-west cell, until told `None`. The tree's level is below 63.
    pub fn try_for_each_leaf(&self, tree: Tree, visit: &mut impl FnMut(&Square, [i64; 2]) -> Option<()>) -> Option<()> {
        self.visit_leaves(tree.id, tree.level, [-(1 << (tree.level - 1)); 2], visit)
    }

    fn visit_leaves(
        &self,
        id: NodeId,
        level: Level,
        corner: [i64; 2],
        visit: &mut impl FnMut(&Square, [i64; 2]) -> Option<()>,
    ) -> Option<()> {
        if self.is_empty(id, level) {
            return Some(());
        }
        if level == LEAF_LEVEL {
            return visit(self.square(id), corner);
        }
        let mut quadrants = self.quadrants(id).0.into_iter().enumerate();
        quadrants
            .try_for_each(|(quadrant, id)| self.visit_leaves(id, level - 1, corner_of(quadrant, corner, level), visit))
    }
}

/// The north-west cell of one quadrant of a square.
fn corner_of(quadrant: usize, [x, y]: [i64; 2], level: Level) -> [i64; 2] {
    [x + ((quadrant as i64 % 2) << (level - 1)), y + ((quadrant as i64 / 2) << (level - 1))]
}
