//! Whether anything lived in a box at any step of a jump.
//!
//! The box is laid over the cells as a *wire*: each leaf under it becomes a note of that leaf and its piece of wire.
//! The base case hands the piece on, unless a cell lives under it at one of the steps. So the wire comes out of the jump
//! whole just if the envelope of all that lived has missed it. Only blocks under the wire have memos of their own, and
//! all others share those of an ordinary run.

use super::batch::{Batch, Bench};
use super::crew::{Crew, Halt, Tools, Watcher};
use super::result::Plain;
use crate::base::error::Result;
use crate::model::topology::Rect;
use crate::quadtree::{Forest, Full, Jump, LEAF_LEVEL, NodeId, Overlay, Quad, Question, Store, Tree};

/// The RESULT of the packed tree that a forest holds, unless it trips.
pub(super) fn result(
    crew: &mut Crew,
    forest: &mut Forest,
    area: &Rect,
    jump: Jump,
    tools: Tools,
    watcher: &mut Watcher,
) -> Result<Tree, Halt> {
    let (base, attach) = (tools.base, Overlay::Attach(Question::Wire));
    let wired = forest.with_room(|store, root, _| {
        let wire = base.wire(store, area, Tree { level: root.level - 1, ..root })?;
        store.overlay(root, wire, attach)
    })?;
    forest.hold(wired);
    let result = crew.result::<Plain>(forest, jump, Tools { has_wire: true, ..tools }, watcher)?;
    forest.hold(result);
    let (cells, is_whole) = forest.with_room(|store, result, _| {
        let wire = base.wire(store, area, result)?;
        let cells = store.overlay(result, wire, Overlay::Detach(Question::Wire))?;
        Ok((cells, store.overlay(cells, wire, attach)? == result))
    })?;
    if is_whole { Ok(cells) } else { Err(Halt::Tripped) }
}

/// As much of a box as lies in a tree of some level and origin.
pub(super) fn cover(store: &mut Store, area: &Rect, like: Tree) -> Result<Tree> {
    let ([x, y], side) = (like.corner(), like.radius().into_parts().1 * 2u32);
    let inside = area.intersection(&Rect::new(x, y, side.clone(), side));
    let wire = inside.map_or(Ok(store.empty_tree()?), |inside| store.rectangle(&inside))?;
    store.with_origin(wire, like.origin).and_then(|wire| store.resize(wire, like.level))
}

/// The central leaf of each block, after some steps.
fn centres(bench: &mut Bench, blocks: impl Iterator<Item = Quad>, steps: u32, odd: bool) -> Result<Vec<NodeId>, Full> {
    let height = bench.stacks.ids.len();
    bench.stacks.quads.clear();
    bench.stacks.quads.extend(blocks);
    let centres = bench.base.step(bench, steps, odd).map(|batch| bench.ids(batch).to_vec());
    bench.stacks.ids.truncate(height);
    centres
}

/// The bench's base case, for leaves that may have wire on them.
#[cold]
pub(super) fn step(bench: &mut Bench, steps: u32, odd: bool) -> Result<Batch, Full> {
    let (reader, none) = (bench.hand.reader(), bench.hand.store().known_empty(LEAF_LEVEL));
    let split = |leaf: NodeId| (!leaf.is_leaf()).then(|| reader.quadrants(leaf).subjects(Question::Wire)).flatten();
    let mut wired = Vec::new();
    for (index, block) in bench.stacks.quads.iter_mut().enumerate() {
        let parts = block.0.map(|leaf| split(leaf).unwrap_or([leaf, none]));
        let [cells, wire] = [0, 1].map(|part| Quad(parts.map(|parts| parts[part])));
        *block = cells;
        wired.extend((wire != Quad([none; 4])).then_some((index, cells, wire)));
    }
    let batch = bench.base.step(bench, steps, odd)?;
    if wired.is_empty() {
        return Ok(batch);
    }
    let mut pieces = centres(bench, wired.iter().map(|&(.., wire)| wire), 0, false)?;
    for step in 1..=steps {
        let leaves = centres(bench, wired.iter().map(|&(_, cells, _)| cells), step, odd)?;
        for (piece, leaf) in pieces.iter_mut().zip(leaves) {
            *piece = if bench.base.touches(reader, leaf, reader.square(*piece)) { none } else { *piece };
        }
    }
    for ((index, ..), piece) in wired.into_iter().zip(pieces).filter(|&(_, piece)| piece != none) {
        let ids = &mut bench.stacks.ids;
        bench.hand.join_all(&[Quad::note([ids[batch.start + index], piece], Question::Wire)], LEAF_LEVEL, ids)?;
        ids.swap_remove(batch.start + index);
    }
    Ok(batch)
}
