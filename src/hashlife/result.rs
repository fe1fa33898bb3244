//! RESULT: the centre of a square, some generations on.
//!
//! ```text
//!   +---+---+---+---+
//!   |   |   |   |   |      Nine overlapping blocks of half the side are centred on the crossings.
//!   +---1---2---3---+      Advancing each gives a 3 x 3 grid of quarter-side squares, half-way through the jump.
//!   |   |   |   |   |
//!   +---4---5---6---+      Those regroup into four overlapping blocks: 1245, 2356, 4578 and 5689.
//!   |   |   |   |   |      Advancing each gives the four quadrants of the RESULT.
//!   +---7---8---9---+
//!   |   |   |   |   |      For a shorter jump than the square allows, the first advance just takes centres.
//!   +---+---+---+---+
//! ```
//!
//! Each step works on a batch of squares of one level. Every id in use is on one stack, where a collection can find
//! and renumber it, and a batch is a range of that stack. No id may be held across a call to `make_room`.

use crate::error::{Error, Result};
use crate::kernel::{Kernel, Square};
use crate::quadtree::{BLOCK_LEVEL, Forest, Jump, Level, Memo, NodeId, Quad, SAFE_LEVELS, Store, Tree, descend};
use std::ops::{ControlFlow, Range};

/// Squares worked on together. More hide memory's latency better, but their blocks crowd each other out of the cache.
const WIDEST_BATCH: usize = 64;
/// Memory for each square of a batch at each level, so that narrow batches leave a small limit to the memo.
const BYTES_PER_BATCH_SLOT: u64 = 2 << 10;
const USUAL_HEIGHT: u64 = 64;
/// How many blocks ahead of the kernel their leaves start to load.
const BLOCKS_AHEAD: usize = 4;
/// Squares computed between calls of the watcher.
const WORK_PER_CHECK: usize = 128;

type Batch = Range<usize>;

/// Looks in on a long jump now and then, and may give it up.
pub(crate) type Watcher<'a> = dyn FnMut(&Store) -> ControlFlow<()> + Send + 'a;

/// Why a jump did not land.
pub(crate) enum Halt {
    /// By its watcher.
    GivenUp,
    /// It needs more stack. No jump ends so: it starts again, with what it has memoised.
    TooDeep,
    Failed(Box<Error>),
}

impl From<Error> for Halt {
    #[cold]
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// Vectors that keep their room from one jump to the next.
#[derive(Default)]
pub(super) struct Workspace {
    stack: Vec<NodeId>,
    /// Stack positions whose RESULTs were unknown, and will be filled in.
    waiting: Vec<usize>,
    quads: Vec<Quad>,
    squares: Vec<Square>,
    joined: Vec<NodeId>,
}

impl Workspace {
    pub fn bytes(&self) -> u64 {
        (self.stack.capacity() * size_of::<NodeId>() + self.waiting.capacity() * size_of::<usize>()) as u64
    }
}

/// One jump in progress.
pub(super) struct Evolver<'a> {
    forest: &'a mut Forest,
    kernel: &'a Kernel,
    work: &'a mut Workspace,
    watcher: &'a mut Watcher<'a>,
    unwatched_work: usize,
    batch_width: usize,
    /// The lowest level that there is stack for.
    floor: Level,
}

impl<'a> Evolver<'a> {
    pub fn new(
        forest: &'a mut Forest,
        kernel: &'a Kernel,
        work: &'a mut Workspace,
        watcher: &'a mut Watcher<'a>,
    ) -> Self {
        Self { forest, kernel, work, watcher, unwatched_work: 0, batch_width: 1, floor: 0 }
    }

    /// The RESULT of one tree.
    pub fn result(mut self, tree: Tree, jump: Jump) -> Result<Tree, Halt> {
        let slots = self.forest.store.limit() / BYTES_PER_BATCH_SLOT / u64::from(tree.level).max(USUAL_HEIGHT);
        self.batch_width = (slots as usize).clamp(1, WIDEST_BATCH);
        self.work.stack.clear();
        self.work.stack.push(tree.id);
        let mut down_to = |floor: Level| {
            self.floor = floor;
            self.work.stack.truncate(1);
            self.work.waiting.clear();
            self.advance(0..1, tree.level, jump)
        };
        // The depths of a high tree are mostly remembered, and a change of stack costs more than such a jump.
        match down_to(tree.level.saturating_sub(SAFE_LEVELS)) {
            Err(Halt::TooDeep) => descend(tree.level, || down_to(0)),
            outcome => outcome,
        }?;
        Ok(Tree { id: self.work.stack[0], level: tree.level - 1 })
    }

    /// Replaces each square by its RESULT, computing only those that are not remembered, and each of them once.
    fn advance(&mut self, squares: Batch, level: Level, jump: Jump) -> Result<(), Halt> {
        let jump = Jump { k: jump.k.min((level - 2) as u16), ..jump };
        let (stack_base, waiting_base) = (self.work.stack.len(), self.work.waiting.len());
        self.recall(squares, level, jump);
        let unknown = stack_base..self.work.stack.len();
        for start in unknown.clone().step_by(self.batch_width) {
            let batch = start..unknown.end.min(start + self.batch_width);
            if let Err(halt) = self.compute(batch, level, jump) {
                self.abandon(start..unknown.end, level, jump);
                return Err(halt);
            }
        }
        for position in self.work.waiting.drain(waiting_base..) {
            let memo = self.forest.store.memo(self.work.stack[position], level, jump);
            self.work.stack[position] = memo.result().expect("a collection keeps the results of the stack");
        }
        self.work.stack.truncate(stack_base);
        Ok(())
    }

    /// Memoises the RESULT of each square.
    fn compute(&mut self, batch: Batch, level: Level, jump: Jump) -> Result<(), Halt> {
        if level < self.floor {
            return Err(Halt::TooDeep);
        }
        self.count_work(batch.len())?;
        let base = self.work.stack.len();
        let results = if level == BLOCK_LEVEL {
            self.step_blocks(batch.clone(), 1 << jump.k, jump.odd)?
        } else {
            let nine = self.overlapping_blocks(batch.clone(), level)?;
            let halfway = if Level::from(jump.k) == level - 2 {
                self.advance(nine.clone(), level - 1, jump)?;
                nine
            } else {
                self.centres(nine, level - 1)?
            };
            let four = self.regroup(halfway, level)?;
            self.advance(four.clone(), level - 1, jump)?;
            self.join(four, level)?
        };
        for (square, result) in batch.zip(results) {
            *self.forest.store.memo(self.work.stack[square], level, jump) = Memo::known(self.work.stack[result]);
        }
        self.work.stack.truncate(base);
        Ok(())
    }

    /// Replaces the squares whose RESULTs are remembered. The others wait, and one copy of each is pushed.
    #[inline(never)]
    fn recall(&mut self, squares: Batch, level: Level, jump: Jump) {
        let base = self.work.stack.len();
        self.work.stack[squares.clone()].iter().for_each(|&square| self.forest.store.prefetch_node(square));
        for position in squares.clone() {
            let square = self.work.stack[position];
            let memo = self.forest.store.memo(square, level, jump);
            if let Some(result) = memo.result() {
                memo.mark_reused();
                self.work.stack[position] = result;
                continue;
            }
            if *memo == Memo::UNKNOWN {
                *memo = Memo::PENDING;
                self.work.stack.push(square);
            }
            self.work.waiting.push(position);
        }
        self.forest.store.counters.note_recall(level, squares.len(), self.work.stack.len() - base);
    }

    #[cold]
    fn abandon(&mut self, pending: Batch, level: Level, jump: Jump) {
        pending.for_each(|position| *self.forest.store.memo(self.work.stack[position], level, jump) = Memo::UNKNOWN);
    }

    /// Pushes the nine blocks of each square, in reading order. The corner ones are its quadrants.
    #[inline(never)]
    fn overlapping_blocks(&mut self, batch: Batch, level: Level) -> Result<Batch> {
        self.make_room(5 * batch.len(), 0)?;
        let (store, Workspace { stack, quads, joined, .. }) = (&mut self.forest.store, &mut *self.work);
        for &square in &stack[batch.clone()] {
            store.quadrants(square).0.iter().for_each(|&quadrant| store.prefetch_node(quadrant));
        }
        quads.clear();
        for &square in &stack[batch.clone()] {
            let grid = store.sixteenths(store.quadrants(square));
            let block = |x, y| Quad::within(&grid, x, y);
            quads.extend([block(1, 0), block(0, 1), block(1, 1), block(2, 1), block(1, 2)]);
        }
        joined.clear();
        store.join_all(quads, level - 1, joined);
        let base = stack.len();
        for (position, &[north, west, middle, east, south]) in batch.zip(joined.as_chunks().0) {
            let Quad([nw, ne, sw, se]) = store.quadrants(stack[position]);
            stack.extend([nw, north, ne, west, middle, east, sw, south, se]);
        }
        Ok(base..stack.len())
    }

    /// Pushes the four overlapping blocks of each 3 x 3 grid.
    #[inline(never)]
    fn regroup(&mut self, nines: Batch, level: Level) -> Result<Batch> {
        self.make_room(nines.len() / 9 * 4, 0)?;
        self.work.quads.clear();
        for nine in self.work.stack[nines].as_chunks::<9>().0 {
            let block = |nw: usize| Quad([nine[nw], nine[nw + 1], nine[nw + 3], nine[nw + 4]]);
            self.work.quads.extend([block(0), block(1), block(3), block(4)]);
        }
        Ok(self.push_quads(level - 1))
    }

    /// Pushes the square made of each four.
    #[inline(never)]
    fn join(&mut self, fours: Batch, level: Level) -> Result<Batch> {
        self.make_room(fours.len() / 4, 0)?;
        self.work.quads.clear();
        self.work.quads.extend(self.work.stack[fours].as_chunks().0.iter().copied().map(Quad));
        Ok(self.push_quads(level - 1))
    }

    /// Pushes the centre of each square, as it is now.
    #[inline(never)]
    fn centres(&mut self, batch: Batch, level: Level) -> Result<Batch> {
        if level == BLOCK_LEVEL {
            return self.step_blocks(batch, 0, false);
        }
        self.make_room(batch.len(), 0)?;
        let centre = |&square| Quad::within(&self.forest.store.sixteenths(self.forest.store.quadrants(square)), 1, 1);
        self.work.quads.clear();
        self.work.quads.extend(self.work.stack[batch].iter().map(centre));
        Ok(self.push_quads(level - 1))
    }

    fn push_quads(&mut self, level: Level) -> Batch {
        let base = self.work.stack.len();
        self.forest.store.join_all(&self.work.quads, level, &mut self.work.stack);
        base..self.work.stack.len()
    }

    /// The base case: pushes the central leaf of each block, `steps` generations on.
    #[inline(never)]
    fn step_blocks(&mut self, batch: Batch, steps: u32, odd: bool) -> Result<Batch> {
        self.make_room(batch.len(), 2 * batch.len())?;
        let (store, kernel, Workspace { stack, squares, .. }) = (&mut self.forest.store, self.kernel, &mut *self.work);
        let is_open = |leaves: &Quad| leaves.0.iter().all(|leaf| leaf.is_leaf());
        let prefetch = |&block: &NodeId| {
            let leaves = store.quadrants(block).0.into_iter().filter(|leaf| leaf.is_leaf());
            leaves.for_each(|leaf| store.prefetch_leaf(leaf));
        };
        let (blocks, mut walled) = (&stack[batch], Vec::new());
        squares.clear();
        blocks.iter().take(BLOCKS_AHEAD).for_each(prefetch);
        for (index, &block) in blocks.iter().enumerate() {
            blocks.get(index + BLOCKS_AHEAD).map(prefetch);
            let leaves = store.quadrants(block);
            squares.push(if is_open(&leaves) {
                kernel.step_block(leaves.0.map(|leaf| store.square(leaf)), None, steps, odd)
            } else {
                let (cells, walls) =
                    (leaves.0.map(|leaf| store.cells_of(leaf)), leaves.0.map(|leaf| store.walls_of(leaf)));
                walled.push((index, kernel.step_block(walls, None, 0, false)));
                kernel.step_block(cells, Some(walls), steps, odd)
            });
        }
        let base = stack.len();
        store.leaf_all(squares, stack);
        for (index, walls) in walled.into_iter().filter(|(_, walls)| *walls != Square::EMPTY) {
            let walls = store.leaf(&walls)?;
            stack[base + index] = store.join(Quad::walled(stack[base + index], walls))?;
        }
        Ok(base..stack.len())
    }

    fn count_work(&mut self, squares: usize) -> Result<(), Halt> {
        self.unwatched_work += squares;
        if self.unwatched_work < WORK_PER_CHECK {
            return Ok(());
        }
        self.unwatched_work = 0;
        self.forest.store.note_workspace(self.work.bytes());
        if (self.watcher)(&self.forest.store).is_break() { Err(Halt::GivenUp) } else { Ok(()) }
    }

    #[inline]
    fn make_room(&mut self, nodes: usize, leaves: usize) -> Result<()> {
        self.forest.make_room(nodes, leaves, &mut self.work.stack)
    }
}
