//! Noticing whether any cell lived in a box at any generation of a jump.
//!
//! A jump skips the generations in between, so the box is carried through it like a tripwire. Each leaf under the box
//! is replaced by a query node that pairs it with its *piece* of the box. The base case passes the piece on to the leaf
//! that it makes, unless a cell lives under it at one of the generations that it steps through. So the box comes out of
//! the jump whole exactly if nothing ever lived in it. If it does not, the caller drops the jump and tries one half as
//! long.
//!
//! Only the blocks under the box need memos of their own. All the others share those of an ordinary run.

use super::base_case::BaseCase;
use super::batch::{Batch, BatchStack};
use crate::base::error::Result;
use crate::model::rect::Rect;
use crate::quadtree::{Forest, LEAF_LEVEL, NodeId, Overlay, Quad, Query, StoreFull, Tree};

/// Lays the box `area` on the root of a jump, which the `forest` holds, as far as it lies within the root's centre.
pub(super) fn attach(forest: &mut Forest, area: &Rect, base: &dyn BaseCase) -> Result<()> {
    let watched = forest.with_room(|store, root, _| {
        let pieces = base.pack_box(store, area, Tree { level: root.level - 1, ..root })?;
        store.overlay(root, pieces, Overlay::Attach(Query::Watched))
    })?;
    forest.hold(watched);
    Ok(())
}

/// Returns the RESULT that the `forest` holds, without the box. Returns `None` if any piece of the box is missing.
pub(super) fn detach_if_whole(forest: &mut Forest, area: &Rect, base: &dyn BaseCase) -> Result<Option<Tree>> {
    forest.with_room(|store, result, _| {
        let pieces = base.pack_box(store, area, result)?;
        let cells = store.overlay(result, pieces, Overlay::Detach(Query::Watched))?;
        let is_whole = store.overlay(cells, pieces, Overlay::Attach(Query::Watched))? == result;
        Ok(is_whole.then_some(cells))
    })
}

/// Does what [`BaseCase::step`] does, for blocks whose leaves may carry pieces of the box.
#[cold]
pub(super) fn step(
    base: &dyn BaseCase,
    stack: &mut BatchStack,
    generations: u32,
    odd: bool,
) -> Result<Batch, StoreFull> {
    let (reader, none) = (stack.store.reader(), stack.store.without_items().known_empty(LEAF_LEVEL));

    // Take the pieces off, and step the bare cells.
    let split =
        |leaf: NodeId| (!reader.is_leaf(leaf)).then(|| reader.quadrants(leaf).subjects(Query::Watched)).flatten();
    let mut watched = Vec::new();
    for (index, block) in stack.scratch.quads.iter_mut().enumerate() {
        let parts = block.0.map(|leaf| split(leaf).unwrap_or([leaf, none]));
        let [cells, pieces] = [0, 1].map(|part| Quad(parts.map(|parts| parts[part])));
        *block = cells;
        watched.extend((pieces != Quad([none; 4])).then_some((index, cells, pieces)));
    }
    let batch = base.step(stack, generations, odd)?;
    if watched.is_empty() {
        return Ok(batch);
    }

    // Find the piece that lies on each central leaf, and drop it if a cell is under it at any generation.
    let mut pieces = centres(base, stack, watched.iter().map(|&(.., pieces)| pieces), 0, false)?;
    for generation in 1..=generations {
        let leaves = centres(base, stack, watched.iter().map(|&(_, cells, _)| cells), generation, odd)?;
        let reader = stack.store.reader();
        for (piece, leaf) in pieces.iter_mut().zip(leaves) {
            *piece = if base.has_life_under(reader, leaf, &reader.square(*piece)) { none } else { *piece };
        }
    }

    // Put the remaining pieces on the new leaves.
    for ((index, ..), piece) in watched.into_iter().zip(pieces).filter(|&(_, piece)| piece != none) {
        let ids = &mut stack.scratch.ids;
        stack.store.join_all(&[Quad::query([ids[batch.start + index], piece], Query::Watched)], LEAF_LEVEL, ids)?;
        ids.swap_remove(batch.start + index);
    }
    Ok(batch)
}

/// Returns the central leaf of each of the `blocks` after some `generations`, and leaves the stack as it was.
fn centres(
    base: &dyn BaseCase,
    stack: &mut BatchStack,
    blocks: impl Iterator<Item = Quad>,
    generations: u32,
    odd: bool,
) -> Result<Vec<NodeId>, StoreFull> {
    let height = stack.scratch.ids.len();
    stack.scratch.quads.clear();
    stack.scratch.quads.extend(blocks);
    let centres = base.step(stack, generations, odd).map(|batch| stack.ids(batch).to_vec());
    stack.scratch.ids.truncate(height);
    centres
}
