//! The steps of RESULT, each taken for a whole batch of squares at once.
//!
//! They have the names that they have in `textbook.rs`. Each one gathers the quadrants of all the squares that it must
//! make, has them joined in one call, and pushes the outcome on the thread's stack. Throughout, `level` is that of the
//! squares whose RESULTs are being computed.

use super::batch::{Batch, ThreadScratch};
use super::jump_thread::JumpThread;
use super::watched_box;
use crate::quadtree::{BLOCK_LEVEL, Jump, Level, Quad, StoreFull};

/// Any of the steps except the base case.
pub(super) type Step = fn(&mut JumpThread, Batch, Level) -> Result<Batch, StoreFull>;

/// Returns the quadrants of the nine overlapping squares in a 4 x 4 `grid`, in reading order.
#[inline(always)]
fn nine_within(grid: &[Quad; 4]) -> [Quad; 9] {
    let at = |x, y| Quad::within(grid, x, y);
    [at(0, 0), at(1, 0), at(2, 0), at(0, 1), at(1, 1), at(2, 1), at(0, 2), at(1, 2), at(2, 2)]
}

/// Pushes the nine overlapping squares of each square, in reading order. Only five must be joined, since those in the
/// corners are the square's own quadrants.
#[inline(never)]
pub(super) fn nine_squares(thread: &mut JumpThread, squares: Batch, level: Level) -> Result<Batch, StoreFull> {
    let stack = &mut thread.stack;
    let (reader, ThreadScratch { ids, quads, joined, .. }) = (stack.store.reader(), &mut *stack.scratch);
    ids[squares.clone()].iter().for_each(|&square| reader.prefetch_quadrants(square));
    quads.clear();
    for &square in &ids[squares.clone()] {
        let [_, north, _, west, middle, east, _, south, _] = nine_within(&reader.sixteenths(reader.quadrants(square)));
        quads.extend([north, west, middle, east, south]);
    }
    joined.clear();
    stack.store.join_all(quads, level - 1, joined)?;
    let reader = stack.store.reader();
    let (below, nines) = ids.push_slots(9 * squares.len());
    let squares_and_joined = below[squares.clone()].iter().zip(joined.as_chunks().0);
    for ((&square, &[north, west, middle, east, south]), nine) in squares_and_joined.zip(nines.as_chunks_mut().0) {
        let Quad([nw, ne, sw, se]) = reader.quadrants(square);
        *nine = [nw, north, ne, west, middle, east, sw, south, se];
    }
    Ok(stack.top(9 * squares.len()))
}

/// Pushes the centres of the nine overlapping squares of each square, as they are now. The nine are not made into
/// nodes.
#[inline(never)]
pub(super) fn nine_centres(thread: &mut JumpThread, squares: Batch, level: Level) -> Result<Batch, StoreFull> {
    let (reader, ThreadScratch { ids, quads, .. }) = (thread.stack.store.reader(), &mut *thread.stack.scratch);
    ids[squares.clone()].iter().for_each(|&square| reader.prefetch_quadrants(square));
    quads.clear();
    if level - 1 == BLOCK_LEVEL {
        // The centre of a block is a leaf, which the base case cuts out when it is asked for no generations.
        for &square in &ids[squares] {
            quads.extend(nine_within(&reader.sixteenths(reader.quadrants(square))));
        }
        return step_gathered_blocks(thread, 0, false);
    }
    for &square in &ids[squares.clone()] {
        reader.quadrants(square).0.into_iter().for_each(|quadrant| reader.prefetch_quadrants(quadrant));
    }
    // A square's centre is made of the innermost quadrant of each of its quadrants.
    let centre = |Quad([nw, ne, sw, se]): Quad| {
        Quad([reader.quadrant(nw, 3), reader.quadrant(ne, 2), reader.quadrant(sw, 1), reader.quadrant(se, 0)])
    };
    for &square in &ids[squares] {
        quads.extend(nine_within(&reader.sixteenths(reader.quadrants(square))).into_iter().map(centre));
    }
    thread.stack.push_nodes(level - 2)
}

/// Pushes the four overlapping squares of each 3 x 3 grid in `halfway`.
#[inline(never)]
pub(super) fn four_squares(thread: &mut JumpThread, halfway: Batch, level: Level) -> Result<Batch, StoreFull> {
    let ThreadScratch { ids, quads, .. } = &mut *thread.stack.scratch;
    quads.clear();
    for nine in ids[halfway].as_chunks::<9>().0 {
        let starting_at = |nw: usize| Quad([nine[nw], nine[nw + 1], nine[nw + 3], nine[nw + 4]]);
        quads.extend([starting_at(0), starting_at(1), starting_at(3), starting_at(4)]);
    }
    thread.stack.push_nodes(level - 1)
}

/// Pushes the square that each four of the `quadrants` make.
#[inline(never)]
pub(super) fn join(thread: &mut JumpThread, quadrants: Batch, level: Level) -> Result<Batch, StoreFull> {
    let ThreadScratch { ids, quads, .. } = &mut *thread.stack.scratch;
    quads.clear();
    quads.extend(ids[quadrants].as_chunks().0.iter().copied().map(Quad));
    thread.stack.push_nodes(level - 1)
}

/// Pushes the central leaf of each of the `blocks` after the `jump`.
#[inline(never)]
pub(super) fn base_case(thread: &mut JumpThread, blocks: Batch, jump: Jump) -> Result<Batch, StoreFull> {
    let (reader, ThreadScratch { ids, quads, .. }) = (thread.stack.store.reader(), &mut *thread.stack.scratch);
    quads.clear();
    quads.extend(ids[blocks].iter().map(|&block| reader.quadrants(block)));
    // The recursion assumes that a block can take 16 steps. Where it takes fewer, as under a long range, the whole jump
    // was lengthened to make up for that, and the factor is divided out again here.
    let generations = 1 << jump.k >> thread.context.base.halvings();
    step_gathered_blocks(thread, generations, jump.odd)
}

/// Pushes the central leaf, some `generations` on, of each block whose leaves have been gathered in the scratch
/// `quads`.
#[inline]
fn step_gathered_blocks(thread: &mut JumpThread, generations: u32, odd: bool) -> Result<Batch, StoreFull> {
    let JumpThread { stack, context, .. } = thread;
    if context.has_watched_box {
        watched_box::step(context.base, stack, generations, odd)
    } else {
        context.base.step(stack, generations, odd)
    }
}
