//! StreamLife, which is Adam P. Goucher's idea.
//!
//! Where two streams of spaceships pass each other, Hashlife meets every pairing of their parts, and little that it
//! remembers is ever wanted again. So StreamLife holds the cells as a *pair* of trees that lie one upon the other. The
//! second has the ships that go east, south, south-east or south-west, and the first has everything else.
//!
//! ```text
//!   the cells                 the first tree            the second tree
//!     >  >    >   >     =                         +       >  >    >   >
//!   <    <  <    <            <    <  <    <
//! ```
//!
//! A pair of squares is a query node, and goes through the usual recursion, with two changes:
//!
//! - If the two squares only travel, in opposite directions and on lanes that are far enough apart (see `traffic.rs`),
//!   each is advanced by itself as a plain square. This is the saving, since each stream alone repeats itself.
//! - The base case merges the two blocks, steps them, and sorts the cells into two leaves again.
//!
//! It is exact under any two-state rule, and helps under those that have such ships of period 1, 2 or 4. Where there
//! are no streams it takes three to five times as long as Hashlife. In a tree that is hundreds of levels high it takes
//! longer still, because the pair is merged after every jump.

use super::batch::{Batch, BatchStack, ThreadScratch};
use super::checkpoint::Abort;
use super::jump_thread::JumpThread;
use super::result::{Kind, Plain};
use super::steps::{Step, nine_squares};
use super::surround;
use super::traffic::{BlockHistory, Traffic};
use crate::base::error::Result;
use crate::kernel::{Kernel, LeafBitmap};
use crate::model::automaton::System;
use crate::model::settings::{LeafSize, Settings};
use crate::model::topology::Topology;
use crate::quadtree::{BLOCK_LEVEL, Forest, Jump, LEAF_LEVEL, Level, NodeId, Quad, Query, Store, StoreFull, Tree};

/// Returns whether StreamLife can make a jump of 2^k generations. It needs a block's full 16 generations to recognise a
/// ship, a grid with no walls or twisted edges to stop one, two states, and the usual size of leaf.
pub(crate) fn can_use_streamlife(k: Level, system: &System, settings: &Settings) -> bool {
    let is_open = matches!(system.topology, Topology::Plane | Topology::Torus(_));
    k >= BLOCK_LEVEL - 2 && is_open && system.automaton.rule().is_some() && settings.leaf == LeafSize::Side32
}

/// Estimates how much two-way traffic there is in a `sample` of blocks. It finds the share of the blocks that have
/// ships of each stream, and returns the smaller. It returns 0 if many blocks have both streams within one leaf, where
/// they are too close to be advanced apart.
pub(crate) fn two_way_share(sample: &[[LeafBitmap; 4]], kernel: &Kernel) -> f64 {
    let (mut counts, mut tangled) = ([0; 2], 0);
    for block in sample {
        // Only the centre of a block is examined, so its leaves change places to bring each part of it there.
        let parts =
            [0, 1, 2, 3].map(|swap| BlockHistory::of([0, 1, 2, 3].map(|leaf| &block[leaf ^ swap]), kernel).streams());
        (0..2).for_each(|stream| counts[stream] += usize::from(parts.iter().any(|streams| streams[stream])));
        tangled += usize::from(parts.contains(&[true; 2]));
    }
    if 3 * tangled < sample.len() { counts[0].min(counts[1]) as f64 / sample.len() as f64 } else { 0.0 }
}

/// Makes the `forest` hold the pair whose RESULT has the whole pattern after 2^k generations. It starts from the pair
/// that the last jump left. If there is none, all the cells start in the first stream.
pub(super) fn hold_root(forest: &mut Forest, topology: Topology, k: u32) -> Result<()> {
    let last_result = forest.cached();
    last_result.into_iter().for_each(|pair| forest.hold(pair));
    let pair = forest.with_room(|store, held, layers| {
        let streams =
            if last_result.is_some() { split(store, held, topology)? } else { [layers[0], store.empty_tree()?] };
        let [first, second] = streams.map(|stream| surround::surround(store, stream, topology, k));
        let (first, second) = (first?, second?);
        let second = store.with_origin(second, first.origin)?;
        let level = first.level.max(second.level);
        let pair = Quad::query([store.resize(first, level)?.id, store.resize(second, level)?.id], Query::Pair);
        Ok(Tree { id: store.join(pair)?, level, ..first })
    })?;
    forest.hold(pair);
    Ok(())
}

/// Merges the pair that the `forest` holds into its one layer, and caches the pair for the next jump.
pub(super) fn land(forest: &mut Forest, topology: Topology) -> Result<()> {
    forest.edit(|store, result, _| {
        let [first, second] = split(store, result, topology)?;
        Ok(vec![store.xor(first, second)?])
    })?;
    forest.set_cached(Some(forest.held()));
    Ok(())
}

/// Returns the two streams in the RESULT of a jump, cropped to the grid.
fn split(store: &mut Store, pair: Tree, topology: Topology) -> Result<[Tree; 2]> {
    let [first, second] = [0, 1].map(|stream| {
        let id = store.quadrants(pair.id).0[stream];
        surround::crop(store, Tree { id, ..pair }, topology).and_then(|stream| store.trim(stream))
    });
    Ok([first?, second?])
}

/// The [`Kind`] of RESULT in which each id stands for a pair of squares.
pub(super) struct Pairs;

impl Kind for Pairs {
    fn apply(thread: &mut JumpThread, step: Step, pairs: Batch, level: Level) -> Result<Batch, StoreFull> {
        let squares = unzip(&mut thread.stack, pairs);
        let outcome = step(thread, squares, level)?;
        zip(&mut thread.stack, outcome, level - 1)
    }

    fn base_case(thread: &mut JumpThread, pairs: Batch, _: Jump) -> Result<Batch, StoreFull> {
        let (reader, count) = (thread.stack.store.reader(), pairs.len());
        let ThreadScratch { ids, squares, .. } = &mut *thread.stack.scratch;
        squares.resize(2 * count, Default::default());
        for (index, &pair) in ids[pairs].iter().enumerate() {
            let [first, second] = [0, 1].map(|stream| reader.quadrants(reader.quadrant(pair, stream)));
            let mut merged = reader.squares(first);
            merged.iter_mut().zip(second.0).for_each(|(cells, leaf)| *cells = cells.xor(&reader.square(leaf)));
            [squares[index], squares[count + index]] =
                BlockHistory::of(merged.each_ref(), thread.context.kernel).sorted();
        }
        let leaves = thread.stack.push_leaves()?;
        zip(&mut thread.stack, leaves, LEAF_LEVEL)
    }

    fn compute(thread: &mut JumpThread, pairs: Batch, level: Level, jump: Jump) -> Result<Batch, Abort> {
        let squares = unzip(&mut thread.stack, pairs.clone());
        let traffic = traffic(thread, squares, level)?;
        let (reader, (firsts, seconds)) =
            (thread.stack.store.reader(), thread.stack.ids(traffic).split_at(pairs.len()));
        let are_apart = |(&a, &b)| Traffic::pass_each_other([Traffic(&reader.square(a)), Traffic(&reader.square(b))]);
        let are_apart: Vec<bool> = firsts.iter().zip(seconds).map(are_apart).collect();

        let apart = select(&mut thread.stack, pairs.clone(), are_apart.iter().copied());
        let squares = unzip(&mut thread.stack, apart);
        let advanced = thread.result::<Plain>(squares, level, jump)?;
        let apart = zip(&mut thread.stack, advanced, level - 1)?;

        let mut tangled = select(&mut thread.stack, pairs, are_apart.iter().map(|is_apart| !is_apart));
        if !tangled.is_empty() {
            tangled = thread.compute::<Self>(tangled, level, jump)?;
        }
        Ok(interleave(&mut thread.stack, [tangled, apart], &are_apart))
    }
}

/// Returns, for each of the `squares`, the leaf that holds its [`Traffic`]. It is memoised as a RESULT is.
fn traffic(thread: &mut JumpThread, squares: Batch, level: Level) -> Result<Batch, Abort> {
    thread.memoised(squares, level, Some(Query::Traffic), &mut 0, |thread, unknown| {
        let bands = &mut Vec::new();
        if level == BLOCK_LEVEL {
            let (reader, kernel) = (thread.stack.store.reader(), thread.context.kernel);
            let of_block =
                |&block| Traffic::of_block(reader.squares(reader.quadrants(block)).each_ref(), kernel, bands);
            let ThreadScratch { ids, squares, .. } = &mut *thread.stack.scratch;
            squares.clear();
            squares.extend(ids[unknown].iter().map(of_block));
        } else {
            let nine = nine_squares(thread, unknown, level)?;
            let nine = traffic(thread, nine, level - 1)?;
            let (reader, mut leaves) = (thread.stack.store.reader(), [LeafBitmap::EMPTY; 9]);
            let of_square = |nine: &[NodeId; 9]| {
                leaves.iter_mut().zip(nine).for_each(|(leaf, &id)| *leaf = reader.square(id));
                Traffic::of_square(leaves.each_ref().map(Traffic), level, bands)
            };
            let ThreadScratch { ids, squares, .. } = &mut *thread.stack.scratch;
            squares.clear();
            squares.extend(ids[nine].as_chunks().0.iter().map(of_square));
        }
        Ok(thread.stack.push_leaves()?)
    })
}

/// Pushes the first square of each of the `pairs`, and then the second square of each.
fn unzip(stack: &mut BatchStack, pairs: Batch) -> Batch {
    let (reader, ids) = (stack.store.reader(), &mut stack.scratch.ids);
    ids[pairs.clone()].iter().for_each(|&pair| reader.prefetch_node(pair));
    for stream in 0..2 {
        let (below, squares) = ids.push_slots(pairs.len());
        for (square, &pair) in squares.iter_mut().zip(&below[pairs.clone()]) {
            *square = reader.quadrant(pair, stream);
        }
    }
    stack.top(2 * pairs.len())
}

/// Pairs each of the first half of the `squares` with its partner in the second half, and pushes the pairs.
fn zip(stack: &mut BatchStack, squares: Batch, level: Level) -> Result<Batch, StoreFull> {
    let ThreadScratch { ids, quads, .. } = &mut *stack.scratch;
    let (firsts, seconds) = ids[squares.clone()].split_at(squares.len() / 2);
    quads.clear();
    quads.extend(firsts.iter().zip(seconds).map(|(&a, &b)| Quad::query([a, b], Query::Pair)));
    stack.push_nodes(level)
}

/// Pushes those ids of a `batch` that are chosen.
fn select(stack: &mut BatchStack, batch: Batch, are_chosen: impl Iterator<Item = bool>) -> Batch {
    let (base, ids) = (stack.scratch.ids.len(), &mut stack.scratch.ids);
    batch.zip(are_chosen).filter(|&(_, is_chosen)| is_chosen).for_each(|(position, _)| ids.push_copy(position));
    base..ids.len()
}

/// Pushes the ids of two `batches` as one. For each place, `are_second` says which batch gives its next id.
fn interleave(stack: &mut BatchStack, mut batches: [Batch; 2], are_second: &[bool]) -> Batch {
    let (positions, ids) =
        (are_second.iter().filter_map(|&is| batches[usize::from(is)].next()), &mut stack.scratch.ids);
    positions.for_each(|position| ids.push_copy(position));
    stack.top(are_second.len())
}
