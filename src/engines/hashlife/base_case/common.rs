//! What several of the base cases need.

use crate::base::error::Result;
use crate::kernel::LeafBitmap;
use crate::model::rect::Rect;
use crate::quadtree::{
    ConvertBottom, Converter, LEAF_LEVEL, Layered, Level, NodeId, Quad, Reader, SquareId, Store, Tree,
};
use smallvec::smallvec;

/// How many blocks ahead of the kernel their leaves start to load.
const BLOCKS_AHEAD: usize = 4;

/// Returns the `blocks` in order, and meanwhile prefetches the leaves of those that come a little later.
#[inline(always)]
pub(super) fn prefetched<'a>(blocks: &'a [Quad], reader: Reader<'a>) -> impl Iterator<Item = Quad> {
    let prefetch = move |block: &Quad| block.0.into_iter().for_each(|leaf| reader.prefetch_leaf(leaf));
    blocks.iter().take(BLOCKS_AHEAD).for_each(prefetch);
    blocks.iter().enumerate().map(move |(index, &block)| {
        blocks.get(index + BLOCKS_AHEAD).map(prefetch);
        block
    })
}

/// Returns whether any of the first so many `layers` of a `leaf` has a cell in common with a `piece` of a box.
pub(super) fn layers_meet(reader: Reader, leaf: NodeId, layers: usize, piece: &LeafBitmap) -> bool {
    let meets = |layer| reader.square(layer).merged(piece, |cells, piece| cells & piece) != LeafBitmap::EMPTY;
    reader.layers(leaf).take(layers).any(meets)
}

/// Returns a tree with the level and origin of `like`, whose cells are alive within the box `area`.
pub(super) fn box_within(store: &mut Store, area: &Rect, like: Tree) -> Result<Tree> {
    let ([x, y], side) = (like.corner(), like.radius().into_parts().1 * 2u32);
    let inside = area.intersection(&Rect::new(x, y, side.clone(), side));
    let cells = inside.map_or(Ok(store.empty_tree()?), |inside| store.rectangle(&inside))?;
    store.with_origin(cells, like.origin).and_then(|cells| store.resize(cells, like.level))
}

/// Packs some `layers` and any `walls` into one tree. `bottom` is given the leaves that they have in one place, and
/// returns the square that replaces them, which is `height` levels above a leaf.
pub(super) fn pack_layers(
    store: &mut Store,
    layers: &[Tree],
    walls: Option<Tree>,
    height: Level,
    converter: &mut Converter,
    bottom: &mut ConvertBottom,
) -> Result<Tree> {
    let (roots, level) = (Layered::of(layers.iter().chain(&walls).map(|layer| layer.id)), layers[0].level + height);
    store.empty(level)?;
    Ok(Tree { id: converter.convert(store, roots, layers[0].level - LEAF_LEVEL, bottom)?[0], level, ..layers[0] })
}

/// Undoes [`pack_layers`]. `bottom` is given a square that is `height` levels above a leaf, and returns a leaf for each
/// layer.
pub(super) fn unpack_layers(
    store: &mut Store,
    packed: Tree,
    height: Level,
    converter: &mut Converter,
    bottom: &mut ConvertBottom,
) -> Result<Vec<Tree>> {
    let level = packed.level - height;
    let roots = converter.convert(store, smallvec![packed.id], level - LEAF_LEVEL, bottom)?;
    Ok(roots.into_iter().map(|id| Tree { id, level, ..packed }).collect())
}
