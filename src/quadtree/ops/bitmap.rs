//! Converting between trees and bitmaps. To *plant* is to make a tree from a bitmap, and to *paint* is the reverse.

use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::{BLOCK_SIDE, Bitmap, Block, blocks_over};
use crate::model::rect::Spans;
use crate::model::rect64::Rect64;
use crate::model::topology::Size;
use crate::quadtree::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
use crate::quadtree::store::Store;

/// The bytes in each of the bitmaps that [`Store::for_each_band`] paints.
const BAND_BYTES: usize = 256 << 10;

impl Store {
    /// Returns the tree of a bitmap whose north-west cell is at `corner`.
    pub fn plant(&mut self, bitmap: &Bitmap, corner: [i64; 2]) -> Result<Tree> {
        let area = [0, 1].map(|axis| corner[axis]..corner[axis] + bitmap.sides()[axis] as i64);
        self.plant_blocks(BudgetVec::collect(blocks_over(area), self.budget())?, &|[x, y]| {
            bitmap.block([x - corner[0], y - corner[1]])
        })
    }

    /// Returns the tree whose live cells all lie in some `blocks`. Each block is given by its north-west cell, from
    /// which `read` returns its rows.
    pub fn plant_blocks(&mut self, mut blocks: BudgetVec<[i64; 2]>, read: &dyn Fn([i64; 2]) -> Block) -> Result<Tree> {
        let reach = blocks
            .as_flattened()
            .iter()
            .map(|&at| (-at).max(at + BLOCK_SIDE as i64))
            .max()
            .unwrap_or(BLOCK_SIDE as i64);
        let level = (reach as u64).next_power_of_two().ilog2() + 1;
        self.empty(level)?;
        let id = self.plant_node(&mut blocks, level, [-(1 << (level - 1)); 2], read)?;
        self.trim(Tree::centred(id, level))
    }

    /// Returns the square of `level` whose north-west cell is `corner`, given the `blocks` that lie in it.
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
            let squares = LeafBitmap::quarters(&rows);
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

    /// Draws part of a tree on an empty `bitmap` whose north-west cell is (`left`, `top`). Neither the west nor the
    /// east edge of the bitmap may pass between the live cells of one leaf.
    pub fn paint(&self, tree: Tree, bitmap: &mut Bitmap, [left, top]: [i64; 2]) {
        let area = Rect64::new([left, top], bitmap.sides()).spans();
        self.visit_leaves(tree.id, tree.level, tree.near_corner(), &area, &mut |square, [x, y]| {
            bitmap.xor_rows([x - left, y - top], (0..SQUARE_SIDE).map(|row| square.row(row).into()));
            Ok(())
        })
        .expect("painting cannot fail");
    }

    /// Paints an `area` that holds all the tree's cells, in reading order, one bitmap at a time. Each bitmap is some
    /// whole rows or a part of one long row, and `visit` is also told whether it reaches the east end of the area.
    pub fn for_each_band(
        &self,
        tree: Tree,
        area: Rect64,
        budget: &Budget,
        mut visit: impl FnMut(&Bitmap, bool) -> Result<()>,
    ) -> Result<()> {
        let ([across, down], longest) = (area.spans(), 8 * BAND_BYTES as i64);
        let rows = (BAND_BYTES / 8 / area.sides()[0].div_ceil(64)).max(1);
        for top in down.clone().step_by(rows) {
            let mut left = across.start;
            while left < across.end {
                // A long row is cut between two leaves.
                let cut = left + longest + (tree.near_corner()[0] - left).rem_euclid(SQUARE_SIDE as i64);
                let right = across.end.min(cut);
                let mut band = Bitmap::new([(right - left) as usize, rows.min((down.end - top) as usize)], budget)?;
                self.paint(tree, &mut band, [left, top]);
                visit(&band, right == across.end)?;
                left = right;
            }
        }
        Ok(())
    }

    /// Visits each leaf that is not empty, with its north-west cell. The tree's level must be below 63.
    pub fn for_each_leaf(&self, tree: Tree, visit: &mut impl FnMut(&LeafBitmap, [i64; 2]) -> Result<()>) -> Result<()> {
        self.visit_leaves(tree.id, tree.level, tree.near_corner(), &[i64::MIN..i64::MAX, i64::MIN..i64::MAX], visit)
    }

    /// Visits each leaf that is not empty and overlaps `area`, within the square whose north-west cell is `corner`.
    fn visit_leaves(
        &self,
        id: NodeId,
        level: Level,
        corner: [i64; 2],
        area: &Spans,
        visit: &mut impl FnMut(&LeafBitmap, [i64; 2]) -> Result<()>,
    ) -> Result<()> {
        let misses = |axis: usize| corner[axis] >= area[axis].end || corner[axis] + (1 << level) <= area[axis].start;
        if self.is_empty(id, level) || misses(1) || misses(0) {
            return Ok(());
        }
        if level == LEAF_LEVEL {
            return visit(self.square(id), corner);
        }
        self.quadrants(id).0.into_iter().enumerate().try_for_each(|(quadrant, id)| {
            self.visit_leaves(id, level - 1, corner_of(quadrant, corner, level), area, visit)
        })
    }

    /// Returns the fewest bytes that the tree of a rectangle of random cells can take.
    pub fn least_bytes_of_noise(size: Size) -> u64 {
        let [across, down] = size.sides().map(|side| side / SQUARE_SIDE as u64);
        across.saturating_mul(down).saturating_mul(size_of::<LeafBitmap>() as u64)
    }

    /// Returns the most bytes that it can take to plant a bitmap with these `sides`.
    pub fn bytes_to_plant(sides: [usize; 2]) -> u64 {
        // Each leaf also has an entry in a table that may just have grown, and a share of the nodes and the list of
        // blocks.
        const LEAF_BYTES: u64 = size_of::<LeafBitmap>() as u64 + 12 + 12 + 8;
        let [across, down] = sides.map(|side| (side as u64 + SQUARE_SIDE as u64 - 2) / SQUARE_SIDE as u64 + 1);
        across.saturating_mul(down).saturating_mul(LEAF_BYTES)
    }
}

/// Returns the north-west cell of one `quadrant` of a square, given the square's own north-west cell and `level`.
fn corner_of(quadrant: usize, [x, y]: [i64; 2], level: Level) -> [i64; 2] {
    [x + ((quadrant as i64 % 2) << (level - 1)), y + ((quadrant as i64 / 2) << (level - 1))]
}
