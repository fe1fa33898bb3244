//! A base case with leaves of 8 x 8 or 16 x 16 bits. It exists to measure what the usual, larger leaves are worth.
//!
//! A small leaf still takes a whole [`LeafBitmap`]. Its cells are the first bits of the first rows, and its walls are
//! in as many rows again. A block of such leaves is stepped in the middle of an ordinary block. So the nodes and the
//! look-ups are those of a Hashlife with small leaves, but each leaf takes more memory, and each block more time, than
//! it need.

use super::common::{box_within, layers_meet, pack_layers, prefetched, unpack_layers};
use super::interface::{BaseCase, WallsOf};
use crate::base::error::Result;
use crate::engines::hashlife::batch::{Batch, BatchStack};
use crate::kernel::{Kernel, LeafBitmap, SQUARE_SIDE};
use crate::model::rect::Rect;
use crate::quadtree::{Converter, Layered, Level, NodeId, Quad, Reader, Store, StoreFull, Tree};
use smallvec::smallvec;

pub(crate) struct SmallLeaves<'a> {
    pub kernel: &'a Kernel,
    /// The side of a leaf, in cells.
    pub side: usize,
}

impl SmallLeaves<'_> {
    /// Returns the small leaf that starts at (x, y) in an ordinary leaf of cells and one of walls.
    fn cut(&self, layers: &[LeafBitmap; 2], [x, y]: [usize; 2]) -> LeafBitmap {
        let mut leaf = LeafBitmap::EMPTY;
        for (layer, square) in layers.iter().enumerate() {
            for row in 0..self.side {
                *leaf.row_mut(layer * self.side + row) = square.row(y + row) >> x & ((1 << self.side) - 1);
            }
        }
        leaf
    }

    /// Draws a small leaf's cells (`layer` 0) or walls (`layer` 1) on an ordinary leaf, starting at (x, y).
    fn paste(&self, leaf: &LeafBitmap, layer: usize, onto: &mut LeafBitmap, [x, y]: [usize; 2]) {
        (0..self.side).for_each(|row| *onto.row_mut(y + row) |= leaf.row(layer * self.side + row) << x);
    }

    /// Returns the tree of small leaves for one square part of an ordinary leaf of cells and one of walls.
    fn split(&self, store: &mut Store, layers: &[LeafBitmap; 2], corner: [usize; 2], side: usize) -> Result<NodeId> {
        if side == self.side {
            return store.leaf(&self.cut(layers, corner));
        }
        let quadrants = Quad::try_from_fn(|at| self.split(store, layers, quadrant(corner, side, at), side / 2))?;
        store.join(quadrants)
    }

    /// Undoes [`Self::split`], by drawing the cells of the tree `part` on an ordinary leaf.
    fn gather(&self, store: &Store, part: NodeId, corner: [usize; 2], side: usize, onto: &mut LeafBitmap) {
        if side == self.side {
            return self.paste(store.square(part), 0, onto, corner);
        }
        for (at, part) in store.quadrants(part).0.into_iter().enumerate() {
            self.gather(store, part, quadrant(corner, side, at), side / 2, onto);
        }
    }
}

/// Returns the north-west cell of the quadrant `at` some position in a square, given the square's own and its `side`.
fn quadrant([x, y]: [usize; 2], side: usize, at: usize) -> [usize; 2] {
    [x + at % 2 * side / 2, y + at / 2 * side / 2]
}

impl BaseCase for SmallLeaves<'_> {
    fn halvings(&self) -> Level {
        (SQUARE_SIDE / self.side).ilog2()
    }

    fn step(&self, stack: &mut BatchStack, generations: u32, odd: bool) -> Result<Batch, StoreFull> {
        let (reader, scratch, far) = (stack.store.reader(), &mut *stack.scratch, SQUARE_SIDE - self.side);
        scratch.squares.clear();
        for leaves in prefetched(&scratch.quads, reader) {
            let mut block = [[LeafBitmap::EMPTY; 4]; 2];
            for (at, inner_corner) in [[far, far], [0, far], [far, 0], [0, 0]].into_iter().enumerate() {
                let leaf = reader.square(leaves.0[at]);
                (0..2).for_each(|layer| self.paste(&leaf, layer, &mut block[layer][at], inner_corner));
            }
            let [cells, walls] = block.each_ref().map(<[_; 4]>::each_ref);
            let walls = (walls != [&LeafBitmap::EMPTY; 4]).then_some(walls);
            let centre = [
                self.kernel.step_block(cells, walls, generations, odd),
                walls.map_or(LeafBitmap::EMPTY, |walls| self.kernel.step_block(walls, None, 0, false)),
            ];
            scratch.squares.push(self.cut(&centre, [far / 2; 2]));
        }
        stack.push_leaves()
    }

    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, converter: &mut Converter) -> Result<Tree> {
        let bottom = &mut |store: &mut Store, leaves: &Layered| {
            let layers = [0, 1].map(|layer| leaves.get(layer).map_or(LeafBitmap::EMPTY, |&leaf| *store.square(leaf)));
            Ok(smallvec![self.split(store, &layers, [0; 2], SQUARE_SIDE)?])
        };
        pack_layers(store, layers, walls, self.halvings(), converter, bottom)
    }

    fn unpack(&self, store: &mut Store, packed: Tree, _: &WallsOf, converter: &mut Converter) -> Result<Vec<Tree>> {
        let bottom = &mut |store: &mut Store, tree: &Layered| {
            let mut cells = LeafBitmap::EMPTY;
            self.gather(store, tree[0], [0; 2], SQUARE_SIDE, &mut cells);
            Ok(smallvec![store.leaf(&cells)?])
        };
        unpack_layers(store, packed, self.halvings(), converter, bottom)
    }

    fn pack_box(&self, store: &mut Store, area: &Rect, like: Tree) -> Result<Tree> {
        let cells = box_within(store, area, Tree { level: like.level - self.halvings(), ..like })?;
        self.pack(store, &[cells], None, &mut Converter::default())
    }

    fn has_life_under(&self, reader: Reader, leaf: NodeId, piece: &LeafBitmap) -> bool {
        layers_meet(reader, leaf, 1, piece)
    }
}
