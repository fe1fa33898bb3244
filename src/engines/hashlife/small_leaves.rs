//! A base case with leaves of 8 x 8 or 16 x 16 bits, which shows what the usual ones are worth.
//!
//! A small leaf takes a whole [`Square`]: its cells are the first bits of the first rows, and its walls those of as many
//! rows again. A block of them is stepped in the middle of an ordinary one. So the nodes and the look-ups are those of
//! a Hashlife with such leaves, but a leaf's bytes and a block's time are greater than they need be.

use super::base::{BaseCase, WallsOf, pack_layers, prefetched, touches_layers, unpack_layers};
use super::batch::{Batch, Bench};
use super::wire::cover;
use crate::base::error::Result;
use crate::kernel::{Kernel, SQUARE_SIDE, Square};
use crate::model::topology::Rect;
use crate::quadtree::{Converter, Full, Layered, Level, NodeId, Quad, Reader, Store, Tree};
use smallvec::smallvec;

pub(crate) struct SmallLeaves<'a> {
    pub kernel: &'a Kernel,
    pub side: usize,
}

impl SmallLeaves<'_> {
    /// The leaf of some cells and walls that starts at (x, y).
    fn cut(&self, layers: &[Square; 2], [x, y]: [usize; 2]) -> Square {
        let mut leaf = Square::EMPTY;
        for (layer, square) in layers.iter().enumerate() {
            for row in 0..self.side {
                *leaf.row_mut(layer * self.side + row) = square.row(y + row) >> x & ((1 << self.side) - 1);
            }
        }
        leaf
    }

    /// Adds a leaf's cells (0) or walls (1) to a square, from (x, y).
    fn paste(&self, leaf: &Square, layer: usize, onto: &mut Square, [x, y]: [usize; 2]) {
        (0..self.side).for_each(|row| *onto.row_mut(y + row) |= leaf.row(layer * self.side + row) << x);
    }

    /// The tree of a part of some cells and walls.
    fn split(&self, store: &mut Store, layers: &[Square; 2], corner: [usize; 2], side: usize) -> Result<NodeId> {
        if side == self.side {
            return store.leaf(&self.cut(layers, corner));
        }
        let quadrants = Quad::try_from_fn(|at| self.split(store, layers, quadrant(corner, side, at), side / 2))?;
        store.join(quadrants)
    }

    /// Puts the cells of such a tree back.
    fn gather(&self, store: &Store, part: NodeId, corner: [usize; 2], side: usize, onto: &mut Square) {
        if side == self.side {
            return self.paste(store.square(part), 0, onto, corner);
        }
        for (at, part) in store.quadrants(part).0.into_iter().enumerate() {
            self.gather(store, part, quadrant(corner, side, at), side / 2, onto);
        }
    }
}

/// The corner of one of a square's quadrants.
fn quadrant([x, y]: [usize; 2], side: usize, at: usize) -> [usize; 2] {
    [x + at % 2 * side / 2, y + at / 2 * side / 2]
}

impl BaseCase for SmallLeaves<'_> {
    fn lag(&self) -> Level {
        (SQUARE_SIDE / self.side).ilog2()
    }

    fn step(&self, bench: &mut Bench, steps: u32, odd: bool) -> Result<Batch, Full> {
        let (reader, stacks, far) = (bench.hand.reader(), &mut *bench.stacks, SQUARE_SIDE - self.side);
        stacks.squares.clear();
        for leaves in prefetched(&stacks.quads, reader) {
            let mut block = [[Square::EMPTY; 4]; 2];
            for (at, inner_corner) in [[far, far], [0, far], [far, 0], [0, 0]].into_iter().enumerate() {
                (0..2).for_each(|layer| {
                    self.paste(reader.square(leaves[at]), layer, &mut block[layer][at], inner_corner)
                });
            }
            let [cells, walls] = block.each_ref().map(<[_; 4]>::each_ref);
            let walls = (walls != [&Square::EMPTY; 4]).then_some(walls);
            let centre = [
                self.kernel.step_block(cells, walls, steps, odd),
                walls.map_or(Square::EMPTY, |walls| self.kernel.step_block(walls, None, 0, false)),
            ];
            stacks.squares.push(self.cut(&centre, [far / 2; 2]));
        }
        bench.push_squares()
    }

    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, converter: &mut Converter) -> Result<Tree> {
        let bottom = &mut |store: &mut Store, leaves: &Layered| {
            let layers = [0, 1].map(|layer| leaves.get(layer).map_or(Square::EMPTY, |&leaf| *store.square(leaf)));
            Ok(smallvec![self.split(store, &layers, [0; 2], SQUARE_SIDE)?])
        };
        pack_layers(store, layers, walls, self.lag(), converter, bottom)
    }

    fn unpack(&self, store: &mut Store, packed: Tree, _: &WallsOf, converter: &mut Converter) -> Result<Vec<Tree>> {
        let bottom = &mut |store: &mut Store, tree: &Layered| {
            let mut cells = Square::EMPTY;
            self.gather(store, tree[0], [0; 2], SQUARE_SIDE, &mut cells);
            Ok(smallvec![store.leaf(&cells)?])
        };
        unpack_layers(store, packed, self.lag(), converter, bottom)
    }

    fn wire(&self, store: &mut Store, area: &Rect, like: Tree) -> Result<Tree> {
        let wire = cover(store, area, Tree { level: like.level - self.lag(), ..like })?;
        self.pack(store, &[wire], None, &mut Converter::default())
    }

    fn touches(&self, reader: Reader, leaf: NodeId, wire: &Square) -> bool {
        touches_layers(reader, leaf, 1, wire)
    }
}
