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

use crate::error::Result;
use crate::kernel::{Kernel, Square};
use crate::model::rule::Rule;
use crate::quadtree::collect::Roots;
use crate::quadtree::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, Memo, NodeId, Quad, Tree};
use crate::quadtree::stack::descend;
use crate::quadtree::store::{Jump, Store};
use crate::settings::{GcPolicy, Settings};
use std::ops::Range;

/// Squares worked on together. More hide memory's latency better, but their blocks crowd each other out of the cache.
const WIDEST_BATCH: usize = 64;
/// Memory for each square of a batch at each level, so that narrow batches leave a small limit to the memo.
const BYTES_PER_BATCH_SLOT: u64 = 8 << 10;
/// How many blocks ahead of the kernel their leaves start to load.
const BLOCKS_AHEAD: usize = 4;
/// Squares computed between calls of the watcher.
const WORK_PER_CHECK: usize = 512;

type Batch = Range<usize>;

/// Looks in on a long jump now and then, and may stop it with an error.
pub(super) type Watcher<'a> = dyn FnMut(&Store) -> Result<()> + Send + 'a;

/// A store, and the means to compute RESULTs in it.
pub(super) struct Evolver {
    pub store: Store,
    /// Trees that must survive collections.
    pub pinned: Vec<Tree>,
    pub rule: Rule,
    pub kernel: Kernel,
    pub policy: GcPolicy,
    unwatched_work: usize,
    batch_width: usize,
    stack: Vec<NodeId>,
    /// Stack positions whose RESULTs were unknown, and will be filled in.
    waiting: Vec<usize>,
    quads: Vec<Quad>,
    squares: Vec<Square>,
    joined: Vec<NodeId>,
}

impl Evolver {
    pub fn new(store: Store, pinned: Vec<Tree>, rule: Rule, settings: &Settings) -> Self {
        Self {
            batch_width: ((store.limit / BYTES_PER_BATCH_SLOT / 16) as usize).clamp(1, WIDEST_BATCH),
            store,
            pinned,
            rule,
            kernel: Kernel::new(&rule, settings.isa),
            policy: settings.gc,
            unwatched_work: 0,
            stack: Vec::new(),
            waiting: Vec::new(),
            quads: Vec::new(),
            squares: Vec::new(),
            joined: Vec::new(),
        }
    }

    /// The RESULT of one tree. If it fails, what it has memoised by then is kept.
    pub fn result(&mut self, tree: Tree, jump: Jump, watcher: &mut Watcher) -> Result<Tree> {
        self.stack.push(tree.id);
        let outcome = descend(tree.level, || self.advance(0..1, tree.level, jump, watcher))
            .map(|()| Tree { id: self.stack[0], level: tree.level - 1 });
        self.stack.clear();
        self.waiting.clear();
        outcome
    }

    /// Replaces each square by its RESULT, computing only those that are not remembered, and each of them once.
    fn advance(&mut self, squares: Batch, level: Level, jump: Jump, watcher: &mut Watcher) -> Result<()> {
        let jump = Jump { k: jump.k.min((level - 2) as u16), ..jump };
        let (stack_base, waiting_base) = (self.stack.len(), self.waiting.len());
        self.recall(squares, level, jump);
        let unknown = stack_base..self.stack.len();
        for start in unknown.clone().step_by(self.batch_width) {
            let batch = start..unknown.end.min(start + self.batch_width);
            if let Err(error) = self.compute(batch, level, jump, watcher) {
                self.abandon(start..unknown.end, level, jump);
                return Err(error);
            }
        }
        for position in self.waiting.drain(waiting_base..) {
            let memo = self.store.memo(self.stack[position], level, jump);
            self.stack[position] = memo.result().expect("a collection keeps the results of the stack");
        }
        self.stack.truncate(stack_base);
        Ok(())
    }

    /// Memoises the RESULT of each square.
    fn compute(&mut self, batch: Batch, level: Level, jump: Jump, watcher: &mut Watcher) -> Result<()> {
        self.count_work(batch.len(), watcher)?;
        let base = self.stack.len();
        let results = if level == BLOCK_LEVEL {
            self.step_blocks(batch.clone(), 1 << jump.k, jump.odd)?
        } else {
            let nine = self.overlapping_blocks(batch.clone(), level)?;
            let halfway = if Level::from(jump.k) == level - 2 {
                self.advance(nine.clone(), level - 1, jump, watcher)?;
                nine
            } else {
                self.centres(nine, level - 1)?
            };
            let four = self.regroup(halfway, level)?;
            self.advance(four.clone(), level - 1, jump, watcher)?;
            self.join(four, level)?
        };
        for (square, result) in batch.zip(results) {
            *self.store.memo(self.stack[square], level, jump) = Memo::known(self.stack[result]);
        }
        self.stack.truncate(base);
        Ok(())
    }

    /// Replaces the squares whose RESULTs are remembered. The others wait, and one copy of each is pushed.
    #[inline(never)]
    fn recall(&mut self, squares: Batch, level: Level, jump: Jump) {
        let base = self.stack.len();
        self.stack[squares.clone()].iter().for_each(|square| self.store.nodes.arena.prefetch(square.index()));
        for position in squares.clone() {
            let square = self.stack[position];
            let memo = self.store.memo(square, level, jump);
            if let Some(result) = memo.result() {
                memo.mark_reused();
                self.stack[position] = result;
                continue;
            }
            if *memo == Memo::UNKNOWN {
                *memo = Memo::PENDING;
                self.stack.push(square);
            }
            self.waiting.push(position);
        }
        self.store.counters.note_recall(level, squares.len(), self.stack.len() - base);
    }

    #[cold]
    fn abandon(&mut self, pending: Batch, level: Level, jump: Jump) {
        pending.for_each(|position| *self.store.memo(self.stack[position], level, jump) = Memo::UNKNOWN);
    }

    /// Pushes the nine blocks of each square, in reading order. The corner ones are its quadrants.
    #[inline(never)]
    fn overlapping_blocks(&mut self, batch: Batch, level: Level) -> Result<Batch> {
        self.make_room(5 * batch.len(), 0)?;
        let Self { store, stack, quads, joined, .. } = self;
        for &square in &stack[batch.clone()] {
            store.quadrants(square).0.iter().for_each(|quadrant| store.nodes.arena.prefetch(quadrant.index()));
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
        self.quads.clear();
        for nine in self.stack[nines].as_chunks::<9>().0 {
            let block = |nw: usize| Quad([nine[nw], nine[nw + 1], nine[nw + 3], nine[nw + 4]]);
            self.quads.extend([block(0), block(1), block(3), block(4)]);
        }
        Ok(self.push_quads(level - 1))
    }

    /// Pushes the square made of each four.
    #[inline(never)]
    fn join(&mut self, fours: Batch, level: Level) -> Result<Batch> {
        self.make_room(fours.len() / 4, 0)?;
        self.quads.clear();
        self.quads.extend(self.stack[fours].as_chunks().0.iter().copied().map(Quad));
        Ok(self.push_quads(level - 1))
    }

    /// Pushes the centre of each square, as it is now.
    #[inline(never)]
    fn centres(&mut self, batch: Batch, level: Level) -> Result<Batch> {
        if level == BLOCK_LEVEL {
            return self.step_blocks(batch, 0, false);
        }
        self.make_room(batch.len(), 0)?;
        let centre = |&square| Quad::within(&self.store.sixteenths(self.store.quadrants(square)), 1, 1);
        self.quads.clear();
        self.quads.extend(self.stack[batch].iter().map(centre));
        Ok(self.push_quads(level - 1))
    }

    fn push_quads(&mut self, level: Level) -> Batch {
        let base = self.stack.len();
        self.store.join_all(&self.quads, level, &mut self.stack);
        base..self.stack.len()
    }

    /// The base case: pushes the central leaf of each block, `steps` generations on.
    #[inline(never)]
    fn step_blocks(&mut self, batch: Batch, steps: u32, odd: bool) -> Result<Batch> {
        self.make_room(batch.len(), 2 * batch.len())?;
        let Self { store, stack, squares, kernel, .. } = self;
        let background = [odd, !odd].map(|odd| self.rule.background(odd));
        let is_open = |leaves: &Quad| leaves.0.iter().all(|leaf| leaf.is_leaf());
        let prefetch = |&block: &NodeId| {
            let leaves = store.quadrants(block).0.into_iter().filter(|leaf| leaf.is_leaf());
            leaves.for_each(|leaf| store.leaves.arena.prefetch(leaf.index()));
        };
        let (blocks, mut walled) = (&stack[batch], Vec::new());
        squares.clear();
        blocks.iter().take(BLOCKS_AHEAD).for_each(prefetch);
        for (index, &block) in blocks.iter().enumerate() {
            blocks.get(index + BLOCKS_AHEAD).map(prefetch);
            let leaves = store.quadrants(block);
            squares.push(if is_open(&leaves) {
                kernel.step_block(leaves.0.map(|leaf| store.square(leaf)), None, steps, background)
            } else {
                let (cells, walls) =
                    (leaves.0.map(|leaf| store.cells_of(leaf)), leaves.0.map(|leaf| store.walls_of(leaf)));
                walled.push((index, kernel.step_block(walls, None, 0, [false; 2])));
                kernel.step_block(cells, Some(walls), steps, background)
            });
        }
        let base = stack.len();
        store.leaves.intern_all(squares, stack);
        store.counters.at(LEAF_LEVEL).table_lookups += squares.len() as u64;
        for (index, walls) in walled.into_iter().filter(|(_, walls)| *walls != Square::EMPTY) {
            let walls = store.leaves.intern(&walls);
            stack[base + index] = store.nodes.intern(&Quad::walled(stack[base + index], walls));
        }
        Ok(base..stack.len())
    }

    fn count_work(&mut self, squares: usize, watcher: &mut Watcher) -> Result<()> {
        self.unwatched_work += squares;
        if self.unwatched_work < WORK_PER_CHECK {
            return Ok(());
        }
        self.unwatched_work = 0;
        watcher(&self.store)
    }

    #[inline]
    fn make_room(&mut self, nodes: usize, leaves: usize) -> Result<()> {
        if self.store.reserve(nodes, leaves).is_err() {
            self.collect(self.policy)?;
            self.store.reserve(nodes, leaves)?;
        }
        Ok(())
    }

    #[cold]
    pub fn collect(&mut self, policy: GcPolicy) -> Result<()> {
        self.store.collect(Roots { stack: &mut self.stack, pinned: &mut self.pinned }, policy)
    }
}
