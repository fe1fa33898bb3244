//! The steps of RESULT, each taken for a whole batch of squares at once, so that their cache misses overlap.
//!
//! Every id that a thread has in use is on its one stack, and a batch is a range of that. Each step pushes its outcome.
//! A thread that must stop leaves its stack as it is: that *trail* tells a collection what the jump still needs.

use super::base::BaseCase;
use super::crew::Tools;
use crate::engines::hashlife::reuse::Recorder;
use crate::kernel::states::Scratch;
use crate::kernel::{Kernel, Square};
use crate::quadtree::{BLOCK_LEVEL, Full, Hand, Jump, Level, NodeId, Quad, Question};
use std::ops::Range;

pub(super) type Batch = Range<usize>;
/// A step in the RESULTs of squares of some level.
pub(super) type Step<'a> = fn(&mut Bench<'a>, Batch, Level) -> Result<Batch, Full>;

/// Vectors that keep their room from one jump to the next.
#[derive(Default)]
pub(crate) struct Stacks {
    pub ids: Vec<NodeId>,
    /// The positions of results that are not yet known. Each holds the node whose memo is awaited.
    waiting: Vec<u32>,
    pub quads: Vec<Quad>,
    pub squares: Vec<Square>,
    joined: Vec<NodeId>,
    pub scratch: Scratch,
}

impl Stacks {
    pub fn bytes(&self) -> usize {
        (self.ids.capacity() + self.waiting.capacity() + self.joined.capacity()) * size_of::<NodeId>()
            + self.quads.capacity() * size_of::<Quad>()
            + self.squares.capacity() * size_of::<Square>()
    }
}

/// The results of a batch that are still to be found.
pub(crate) struct Unknown {
    /// They are the last that are waiting, from this one on.
    first: usize,
    /// The next to take on, if just `crowd` other threads have.
    next: usize,
    crowd: u32,
    /// The most to take on at a time, so that some are left for the other threads that want them.
    share: usize,
    /// A node whose memo they are wanted for.
    parent: Option<NodeId>,
}

/// One thread's hand in the store, and its stacks.
pub(crate) struct Bench<'a> {
    pub hand: Hand<'a>,
    /// It is dropped after the hand, and so sees what that has added to the store.
    pub recorder: Option<Recorder<'a>>,
    pub stacks: &'a mut Stacks,
    pub kernel: &'a Kernel,
    pub base: &'a dyn BaseCase,
    has_wire: bool,
    /// The most squares that are computed together.
    width: usize,
    /// One of the nodes that it is working on, at the lowest level.
    current: Option<NodeId>,
}

impl<'a> Bench<'a> {
    pub fn new(
        hand: Hand<'a>,
        recorder: Option<Recorder<'a>>,
        stacks: &'a mut Stacks,
        Tools { kernel, base, has_wire, .. }: Tools<'a>,
        width: usize,
    ) -> Self {
        stacks.ids.clear();
        stacks.waiting.clear();
        Self { hand, recorder, stacks, kernel, base, has_wire, width, current: None }
    }

    pub fn ids(&self, batch: Batch) -> &[NodeId] {
        &self.stacks.ids[batch]
    }

    pub fn push(&mut self, id: NodeId) -> Batch {
        self.stacks.ids.push(id);
        self.last(1)
    }

    pub fn last(&self, count: usize) -> Batch {
        self.stacks.ids.len() - count..self.stacks.ids.len()
    }

    /// Pushes what each node's memo holds. The places of the [`Unknown`] ones are filled by [`Self::take_on`].
    #[inline(always)]
    pub fn recall(&mut self, memos: Batch) -> (Batch, Unknown) {
        let Stacks { ids, waiting, .. } = &mut *self.stacks;
        let (base, first) = (ids.len(), waiting.len());
        ids.extend_from_within(memos);
        self.recorder.iter_mut().for_each(|recorder| recorder.ask(&ids[base..]));
        self.hand.recall(&mut ids[base..], base, waiting);
        let sharers = self.current.map_or(1, |parent| self.hand.reader().crowd(parent));
        let share = if sharers > 1 { (waiting.len() - first).div_ceil(sharers as usize) } else { waiting.len() };
        (base..ids.len(), Unknown { first, next: first, crowd: 0, share, parent: self.current })
    }

    /// Pushes the next nodes whose memos this thread should work out, or else fills in all the results.
    #[inline]
    pub fn take_on(&mut self, unknown: &mut Unknown) -> Option<Batch> {
        let Stacks { ids, waiting, .. } = &mut *self.stacks;
        let (Unknown { first, next, crowd, share, parent }, base) = (unknown, ids.len());
        while ids.len() == base {
            if *next == waiting.len() {
                let left = self.hand.recall_again(ids, &mut waiting[*first..]);
                waiting.truncate(*first + left);
                if left == 0 {
                    self.current = *parent;
                    self.recorder.iter_mut().for_each(Recorder::answer);
                    return None;
                }
                // Others are at work on all these. To start from the far end is to meet them late.
                waiting[*first..].reverse();
                (*next, *crowd, *share) = (*first, *crowd + 1, left);
            }
            *next += self.hand.take_on(ids, &waiting[*next..waiting.len().min(*next + *share)], *crowd, self.width);
        }
        self.current = ids.last().copied();
        self.recorder.iter_mut().for_each(|recorder| recorder.take_on(&ids[base..]));
        Some(base..ids.len())
    }

    /// Writes the memos of a batch that was taken on, and pops it. Returns how many no other thread had written.
    #[inline]
    pub fn memoise(&mut self, memos: Batch, results: Batch) -> usize {
        let first = self.hand.memoise(self.ids(memos.clone()), self.ids(results));
        self.stacks.ids.truncate(memos.start);
        self.recorder.iter_mut().for_each(Recorder::memoise);
        first
    }

    /// Pushes the note that asks a question of each square.
    #[inline(never)]
    pub fn notes(&mut self, squares: Batch, level: Level, question: Question) -> Result<Batch, Full> {
        self.stacks.quads.clear();
        self.stacks.quads.extend(self.stacks.ids[squares].iter().map(|&square| Quad::note([square; 2], question)));
        self.push_quads(level)
    }

    /// Pushes the square that each note is about.
    #[inline(never)]
    pub fn subjects(&mut self, notes: Batch) -> Batch {
        let (reader, count) = (self.hand.reader(), notes.len());
        for note in notes {
            let subject = reader.quadrants(self.stacks.ids[note]).0[0];
            reader.prefetch_node(subject);
            self.stacks.ids.push(subject);
        }
        self.last(count)
    }

    /// Pushes the nine blocks of each square, in reading order. The corner ones are its quadrants.
    #[inline(never)]
    pub fn overlapping_blocks(&mut self, squares: Batch, level: Level) -> Result<Batch, Full> {
        let (reader, Stacks { ids, quads, joined, .. }) = (self.hand.reader(), &mut *self.stacks);
        ids[squares.clone()].iter().for_each(|&square| reader.prefetch_quadrants(square));
        quads.clear();
        for &square in &ids[squares.clone()] {
            let [_, north, _, west, middle, east, _, south, _] =
                nine_within(&reader.sixteenths(reader.quadrants(square)));
            quads.extend([north, west, middle, east, south]);
        }
        joined.clear();
        self.hand.join_all(quads, level - 1, joined)?;
        for (square, &[north, west, middle, east, south]) in squares.clone().zip(joined.as_chunks().0) {
            let Quad([nw, ne, sw, se]) = reader.quadrants(ids[square]);
            ids.extend([nw, north, ne, west, middle, east, sw, south, se]);
        }
        Ok(self.last(9 * squares.len()))
    }

    /// Pushes the centres of the nine blocks of each square, as they are now. The blocks need not be nodes for that.
    #[inline(never)]
    pub fn centres_of_blocks(&mut self, squares: Batch, level: Level) -> Result<Batch, Full> {
        let (reader, Stacks { ids, quads, .. }) = (self.hand.reader(), &mut *self.stacks);
        ids[squares.clone()].iter().for_each(|&square| reader.prefetch_quadrants(square));
        quads.clear();
        if level - 1 == BLOCK_LEVEL {
            for &square in &ids[squares] {
                quads.extend(nine_within(&reader.sixteenths(reader.quadrants(square))));
            }
            return self.step_quads(0, false);
        }
        for &square in &ids[squares.clone()] {
            reader.quadrants(square).0.into_iter().for_each(|quadrant| reader.prefetch_quadrants(quadrant));
        }
        for &square in &ids[squares] {
            // A block's centre has the inner quadrant of each of its own.
            let grid = reader.sixteenths(reader.quadrants(square));
            let inner = |Quad([nw, ne, sw, se]): Quad| {
                Quad([
                    reader.quadrants(nw).0[3],
                    reader.quadrants(ne).0[2],
                    reader.quadrants(sw).0[1],
                    reader.quadrants(se).0[0],
                ])
            };
            quads.extend(nine_within(&grid).into_iter().map(inner));
        }
        self.push_quads(level - 2)
    }

    /// Pushes the four overlapping blocks of each 3 x 3 grid.
    #[inline(never)]
    pub fn regroup(&mut self, nines: Batch, level: Level) -> Result<Batch, Full> {
        self.stacks.quads.clear();
        for nine in self.stacks.ids[nines].as_chunks::<9>().0 {
            let block = |nw: usize| Quad([nine[nw], nine[nw + 1], nine[nw + 3], nine[nw + 4]]);
            self.stacks.quads.extend([block(0), block(1), block(3), block(4)]);
        }
        self.push_quads(level - 1)
    }

    /// Pushes the square made of each four.
    #[inline(never)]
    pub fn join(&mut self, fours: Batch, level: Level) -> Result<Batch, Full> {
        self.stacks.quads.clear();
        self.stacks.quads.extend(self.stacks.ids[fours].as_chunks().0.iter().copied().map(Quad));
        self.push_quads(level - 1)
    }

    /// Pushes the leaf of each of the `squares` that have been gathered.
    pub fn push_squares(&mut self) -> Result<Batch, Full> {
        self.hand.leaf_all(&self.stacks.squares, &mut self.stacks.ids)?;
        Ok(self.last(self.stacks.squares.len()))
    }

    /// Pushes the node of each of the `quads` that have been gathered.
    pub fn push_quads(&mut self, level: Level) -> Result<Batch, Full> {
        self.hand.join_all(&self.stacks.quads, level, &mut self.stacks.ids)?;
        Ok(self.last(self.stacks.quads.len()))
    }

    /// The base case: pushes the central leaf of each block, a jump on.
    #[inline(never)]
    pub fn step_blocks(&mut self, blocks: Batch, jump: Jump) -> Result<Batch, Full> {
        let reader = self.hand.reader();
        self.stacks.quads.clear();
        self.stacks.quads.extend(self.stacks.ids[blocks].iter().map(|&block| reader.quadrants(block)));
        self.step_quads(1 << jump.k >> self.base.lag(), jump.odd)
    }

    #[inline]
    fn step_quads(&mut self, steps: u32, odd: bool) -> Result<Batch, Full> {
        if self.has_wire { super::wire::step(self, steps, odd) } else { self.base.step(self, steps, odd) }
    }
}

/// The overlapping blocks of a 4 x 4 grid, in reading order.
#[inline(always)]
fn nine_within(grid: &[Quad; 4]) -> [Quad; 9] {
    let at = |x, y| Quad::within(grid, x, y);
    [at(0, 0), at(1, 0), at(2, 0), at(0, 1), at(1, 1), at(2, 1), at(0, 2), at(1, 2), at(2, 2)]
}
