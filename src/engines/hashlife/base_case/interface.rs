//! What a base case must do.

use super::common::box_within;
use crate::base::error::Result;
use crate::engines::hashlife::batch::{Batch, BatchStack};
use crate::kernel::LeafBitmap;
use crate::model::rect::Rect;
use crate::quadtree::{Converter, Level, NodeId, Reader, Store, StoreFull, Tree};

/// A function that returns the walls that lie within a tree of some level, if the grid has any.
pub(crate) type WallsOf<'a> = dyn Fn(&mut Store, Level) -> Result<Option<Tree>> + 'a;

/// One way to hold cells in leaves, and to step a block of four such leaves.
pub(crate) trait BaseCase: Sync {
    /// Returns how many times 16 must be halved to give the most generations that a block can go.
    fn halvings(&self) -> Level;

    /// Returns how many [`LeafBitmap`]s it makes for each block that it steps.
    fn squares_per_block(&self) -> usize {
        1
    }

    /// Steps each block whose leaves are in the stack's scratch `quads`, and pushes its central leaf. The `generations`
    /// may be 0, and start on an `odd` generation or an even one.
    fn step(&self, stack: &mut BatchStack, generations: u32, odd: bool) -> Result<Batch, StoreFull>;

    /// Packs some `layers` and any `walls`, which must all be aligned, into one tree. The `converter` is a memo of the
    /// earlier calls.
    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, converter: &mut Converter) -> Result<Tree>;

    /// Returns the layers of a `packed` tree, without its walls.
    fn unpack(&self, store: &mut Store, packed: Tree, walls: &WallsOf, converter: &mut Converter) -> Result<Vec<Tree>>;

    /// Returns a packed tree with the level and origin of `like`, whose cells are in state 1 within the box `area`.
    fn pack_box(&self, store: &mut Store, area: &Rect, like: Tree) -> Result<Tree> {
        box_within(store, area, like)
    }

    /// Returns whether a packed `leaf` has a live cell under a `piece` of a box, which is a leaf from
    /// [`Self::pack_box`].
    fn has_life_under(&self, reader: Reader, leaf: NodeId, piece: &LeafBitmap) -> bool;
}
