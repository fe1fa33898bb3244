//! Resizing, moving, turning and cutting trees.
//!
//! Coordinates may be numbers of any size, because at each level of a tree only one of their bits matters.

use super::answers::Answers;
use crate::base::error::Result;
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::set_bits;
use crate::model::rect::Rect;
use crate::model::rect64::RigidMotion;
use crate::model::symmetry::Symmetry;
use crate::quadtree::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
use crate::quadtree::recursion::descend;
use crate::quadtree::store::Store;
use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

/// 0 for x and 1 for y. It is also the number of the bit that this axis sets in a quadrant's position.
pub(crate) type Axis = usize;

/// Which side of a column or a row a cut keeps. The line itself belongs to the second.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    Before,
    FromThereOn,
}

/// Returns an offset modulo the side of a leaf.
fn within_leaf(offset: &BigUint) -> usize {
    offset.iter_u32_digits().next().unwrap_or(0) as usize % SQUARE_SIDE
}

impl Store {
    /// Returns a tree of another `level` with the same centre. A lower level drops the cells that lie outside it.
    pub fn resize(&mut self, mut tree: Tree, level: Level) -> Result<Tree> {
        self.empty(level)?;
        while tree.level > level {
            let centre = Quad::within(&self.sixteenths(self.quadrants(tree.id)), 1, 1);
            tree = Tree { id: self.join(centre)?, level: tree.level - 1, ..tree };
        }
        while tree.level < level {
            let (inner, empty) = (self.quadrants(tree.id), self.empty(tree.level - 1)?);
            let outer = Quad::try_from_fn(|quadrant| {
                let mut corner = [empty; 4];
                corner[3 - quadrant] = inner.0[quadrant];
                self.join(Quad(corner))
            })?;
            tree = Tree { id: self.join(outer)?, level: tree.level + 1, ..tree };
        }
        Ok(tree)
    }

    /// Returns the smallest tree with these cells and this origin, so that equal patterns have equal trees. A tree that
    /// is not centred gets one level more, so that it is no smaller than a centred one would be.
    pub fn trim(&mut self, mut tree: Tree) -> Result<Tree> {
        while tree.level > BLOCK_LEVEL {
            let grid = self.sixteenths(self.quadrants(tree.id));
            let mut border =
                (0..16).filter(|index| index / 4 + index % 4 != 3).map(|index| grid[index / 4].0[index % 4]);
            if !border.all(|id| self.is_empty(id, tree.level - 2)) {
                break;
            }
            tree = self.resize(tree, tree.level - 1)?;
        }
        self.resize(tree, tree.level + Level::from(!tree.is_centred()))
    }

    /// Returns a tree with the same cells and another `origin`.
    pub fn with_origin(&mut self, tree: Tree, origin: [i8; 2]) -> Result<Tree> {
        if tree.origin == origin {
            return Ok(tree);
        }
        self.translate(Tree { origin, ..tree }, &[0, 1].map(|axis| BigInt::from(tree.origin[axis]) - origin[axis]))
    }

    /// Moves every cell by (dx, dy). The origin does not change.
    ///
    /// The tree is padded with empty space, and the moved tree is read from that through a window, which is offset from
    /// the centre in the opposite direction.
    pub fn translate(&mut self, tree: Tree, [dx, dy]: &[BigInt; 2]) -> Result<Tree> {
        if dx.is_zero() && dy.is_zero() {
            return self.trim(tree);
        }
        let level = tree.level.max(dx.bits().max(dy.bits()) as Level + 1) + 1;
        let source = self.resize(tree, level + 1)?;
        let radius = BigInt::from(1) << (level - 1);
        let offsets = [dx, dy].map(|shift| BigInt::into_parts(&radius - shift).1);
        let aligned_below = offsets.each_ref().map(|offset| offset.trailing_zeros().unwrap_or(0) as Level);
        let window = Window { offsets, aligned_below };
        let memo = &mut Answers::new(self.budget());
        let id = descend(level, || self.window(self.quadrants(source.id), level, &window, memo))?;
        self.trim(Tree { id, level, ..tree })
    }

    /// Moves every cell by `distance` along one `axis`.
    pub fn slide(&mut self, tree: Tree, axis: Axis, distance: BigInt) -> Result<Tree> {
        let mut shift = [BigInt::ZERO, BigInt::ZERO];
        shift[axis] = distance;
        self.translate(tree, &shift)
    }

    /// Returns the square of `level` that lies at the window's offset within four squares of that level. The offset is
    /// taken modulo their side.
    ///
    /// ```text
    ///   +-------+-------+
    ///   |    +--|----+  |      Each quadrant of the window is in turn a window on four of
    ///   +----|--+----|--+      the sixteen smaller squares. One bit of each offset says which.
    ///   |    +--|----+  |
    ///   +-------+-------+
    /// ```
    fn window(
        &mut self,
        quad: Quad,
        level: Level,
        window: &Window,
        memo: &mut Answers<Quad, NodeId>,
    ) -> Result<NodeId> {
        // Replace the squares that the window does not reach, so that the memo does not tell them apart.
        let quad = match (window.aligned_below.map(|aligned| level <= aligned), quad.0) {
            ([true, true], [nw, ..]) => return Ok(nw),
            ([true, false], [nw, _, sw, _]) => Quad([nw, nw, sw, sw]),
            ([false, true], [nw, ne, ..]) => Quad([nw, ne, nw, ne]),
            ([false, false], _) => quad,
        };
        if quad.0.iter().all(|&id| self.is_empty(id, level)) {
            return Ok(quad.0[0]);
        }
        let unanswered = match memo.recall(quad) {
            Ok(known) => return Ok(known),
            Err(unanswered) => unanswered,
        };
        let id = if level == LEAF_LEVEL {
            self.leaf_window(quad, window)?
        } else {
            let grid = self.sixteenths(quad);
            let [x, y] = window.offsets.each_ref().map(|offset| usize::from(offset.bit((level - 1).into())));
            let inner = |quadrant: usize| Quad::within(&grid, x + quadrant % 2, y + quadrant / 2);
            let quadrants = Quad::try_from_fn(|quadrant| self.window(inner(quadrant), level - 1, window, memo))?;
            self.join(quadrants)?
        };
        memo.try_answer(unanswered, id)
    }

    #[inline(never)]
    fn leaf_window(&mut self, quad: Quad, window: &Window) -> Result<NodeId> {
        let ([dx, dy], leaves) = (window.offsets.each_ref().map(within_leaf), quad.0.map(|id| self.square(id)));
        let square = LeafBitmap::from_rows(|y| (LeafBitmap::block_row(leaves, y + dy) >> dx) as u32);
        self.leaf(&square)
    }

    /// Turns or flips a centred tree about its centre.
    pub fn turn(&mut self, tree: Tree, symmetry: Symmetry) -> Result<Tree> {
        if symmetry == Symmetry::IDENTITY {
            return Ok(tree);
        }
        let memo = &mut Answers::new(self.budget());
        Ok(Tree { id: descend(tree.level, || self.turn_square(tree.id, symmetry, memo))?, ..tree })
    }

    /// Turns or flips a centred tree, and then moves it.
    pub fn placed(&mut self, tree: Tree, motion: RigidMotion) -> Result<Tree> {
        let turned = self.turn(tree, motion.symmetry)?;
        self.translate(turned, &motion.shift.map(BigInt::from))
    }

    fn turn_square(&mut self, id: NodeId, symmetry: Symmetry, memo: &mut Answers<NodeId, NodeId>) -> Result<NodeId> {
        let unanswered = match memo.recall(id) {
            Ok(known) => return Ok(known),
            Err(unanswered) => unanswered,
        };
        let turned = if self.is_leaf(id) {
            let (old, mut new) = (self.square(id), LeafBitmap::EMPTY);
            let cells = (0..SQUARE_SIDE).flat_map(|y| set_bits(old.row(y).into()).map(move |x| [x, y]));
            cells
                .map(|cell| symmetry.of_cell_in_square(cell, SQUARE_SIDE))
                .for_each(|[x, y]| *new.row_mut(y) |= 1 << x);
            self.leaf(&new)?
        } else {
            let old = self.quadrants(id);
            let quadrants = Quad::try_from_fn(|quadrant| {
                let [x, y] = symmetry.inverse().of_cell_in_square([quadrant % 2, quadrant / 2], 2);
                self.turn_square(old.0[2 * y + x], symmetry, memo)
            })?;
            self.join(quadrants)?
        };
        memo.try_answer(unanswered, turned)
    }

    /// Returns the cells that lie inside a rectangle.
    pub fn crop(&mut self, mut tree: Tree, rect: &Rect) -> Result<Tree> {
        for (axis, (start, end)) in rect.start().iter().zip(&rect.end()).enumerate() {
            tree = self.cut(tree, axis, start, Keep::FromThereOn)?;
            tree = self.cut(tree, axis, end, Keep::Before)?;
        }
        Ok(tree)
    }

    /// Returns the cells on one side of the column (axis 0) or row (axis 1) whose coordinate is `at`.
    pub fn cut(&mut self, tree: Tree, axis: Axis, at: &BigInt, keep: Keep) -> Result<Tree> {
        let (radius, at) = (tree.radius(), at - tree.origin[axis]);
        if at.magnitude() >= radius.magnitude() {
            return if (at > BigInt::ZERO) == (keep == Keep::Before) { Ok(tree) } else { self.empty_tree() };
        }
        let cut = Cut { axis, offset: (at + radius).into_parts().1, keep };
        let memo = &mut Answers::new(self.budget());
        let id = descend(tree.level, || self.cut_node(tree.id, tree.level, &cut, memo))?;
        self.trim(Tree { id, ..tree })
    }

    fn cut_node(&mut self, id: NodeId, level: Level, cut: &Cut, memo: &mut Answers<NodeId, NodeId>) -> Result<NodeId> {
        if self.is_empty(id, level) {
            return Ok(id);
        }
        if level == LEAF_LEVEL {
            return self.cut_leaf(id, cut);
        }
        let unanswered = match memo.recall(id) {
            Ok(known) => return Ok(known),
            Err(unanswered) => unanswered,
        };
        let (old, crossed) = (self.quadrants(id), usize::from(cut.offset.bit((level - 1).into())));
        let new = Quad::try_from_fn(|quadrant| match quadrant >> cut.axis & 1 {
            half if half == crossed => self.cut_node(old.0[quadrant], level - 1, cut, memo),
            half if (half < crossed) == (cut.keep == Keep::Before) => Ok(old.0[quadrant]),
            _ => self.empty(level - 1),
        })?;
        let new = self.join(new)?;
        memo.try_answer(unanswered, new)
    }

    #[inline(never)]
    fn cut_leaf(&mut self, id: NodeId, cut: &Cut) -> Result<NodeId> {
        let before = (1u32 << within_leaf(&cut.offset)) - 1;
        let (kept, old) = (if cut.keep == Keep::Before { before } else { !before }, self.square(id));
        let square =
            LeafBitmap::from_rows(|y| old.row(y) & if cut.axis == 0 { kept } else { (kept >> y & 1).wrapping_neg() });
        self.leaf(&square)
    }

    /// Returns the tree in which exactly the cells of a rectangle are alive.
    pub fn rectangle(&mut self, rect: &Rect) -> Result<Tree> {
        let level = BLOCK_LEVEL.max(rect.coordinate_bits() as Level + 1);
        self.empty(level)?;
        let id = (LEAF_LEVEL..level).try_fold(self.leaf(&LeafBitmap::FULL)?, |full, _| self.join(Quad([full; 4])))?;
        self.crop(Tree::centred(id, level), rect)
    }
}

/// The part of a padded tree that becomes the moved tree.
struct Window {
    /// The distances from the padded tree's west and north edges.
    offsets: [BigUint; 2],
    /// For each axis, the highest level whose side divides the offset. From there down, the window lines up with
    /// squares.
    aligned_below: [Level; 2],
}

struct Cut {
    axis: Axis,
    /// The distance of the cut from the tree's west or north edge.
    offset: BigUint,
    keep: Keep,
}
