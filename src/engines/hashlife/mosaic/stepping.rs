//! Taking a mosaic through the steps of one jump.
//!
//! Each thread steps a copy of its own, and they share out the RESULTs as they always do, through the memos. When they
//! stop, the copy that has got furthest is kept, so that the next attempt goes on from there.

use super::choice::{Effort, Plan};
use super::pieces::{BYTES_PER_PIECE, HELD_PER_PIECE_CUT, Pieces, Place, room};
use crate::base::hash::new_map;
use crate::engines::hashlife::checkpoint::Abort;
use crate::engines::hashlife::jump_thread::JumpThread;
use crate::engines::hashlife::result::Plain;
use crate::quadtree::{Jump, Level, NodeId, Quad, Store, StoreFull, Tree};

/// A step counts towards the thread's checkpoints as one square, and as one more for so many of its look-ups.
const LOOKUPS_PER_SQUARE: usize = 32;

/// A mosaic, on its way through a jump. It is aligned so that no two threads' copies share a cache line.
#[derive(Clone)]
#[repr(align(128))]
pub(in crate::engines::hashlife) struct Mosaic {
    plan: Plan,
    pieces: Pieces,
    pub effort: Effort,
    /// The most pieces that may be held in the present attempt. Memory has been claimed for so many.
    allowance: usize,
}

impl Mosaic {
    /// Starts with no pieces, and so takes no memory yet.
    pub fn new(plan: Plan) -> Self {
        let effort = Effort { level: plan.level, steps: 0, lookups: 0, pieces: 0, has_finished: false };
        Self { plan, pieces: Pieces::none(), effort, allowance: HELD_PER_PIECE_CUT * plan.pieces }
    }

    /// Returns the bytes to claim for each of so many `copies` before an attempt, or `None` if the mosaic should be
    /// given up because it is too slow or too large.
    pub fn bytes_to_go_on(&mut self, copies: usize, store: &Store) -> Option<usize> {
        self.allowance = self.allowance.max(self.pieces.len() * 3 / 2);
        let has_room = copies * self.allowance <= HELD_PER_PIECE_CUT * room(store);
        (has_room && !self.plan.has_failed(self.effort)).then_some(self.allowance * BYTES_PER_PIECE)
    }

    /// Frees the pieces. Only the effort is of use after this.
    pub fn give_up(&mut self) {
        self.pieces = Pieces::none();
    }

    /// Returns the ids that a garbage collection must keep and renumber.
    pub fn squares(&mut self) -> &mut [NodeId] {
        &mut self.pieces.squares
    }

    /// Cuts up the `root` of the jump, unless that has been done. Returns so many `copies` for the other threads.
    pub fn start_attempt(&mut self, store: &Store, root: Tree, copies: usize) -> Vec<Self> {
        if self.pieces.len() == 0 {
            self.pieces = Pieces::of(store, root, self.plan.level - 1);
        }
        (0..copies).map(|_| self.clone()).collect()
    }

    /// Becomes whichever of the other threads' `copies` has got furthest, if any is ahead.
    pub fn end_attempt(&mut self, copies: Vec<Self>) {
        let progress = |mosaic: &Self| (mosaic.effort.steps, mosaic.effort.has_finished);
        if let Some(copy) = copies.into_iter().max_by_key(progress).filter(|copy| progress(copy) > progress(self)) {
            *self = copy;
        }
    }

    /// Takes the steps that remain, and returns the RESULT of the `root` after the `jump`.
    pub fn result(&mut self, thread: &mut JumpThread, root: Tree, jump: Jump) -> Result<NodeId, Abort> {
        let level = self.plan.level;
        while self.effort.steps < self.plan.steps {
            if self.plan.has_failed(self.effort) || self.pieces.len() > self.allowance {
                return Err(Abort::Restart);
            }
            let (scratch, sources) = (&mut *thread.stack.scratch, self.pieces.sources());
            let lookups = sources.len();
            scratch.ids.clear();
            scratch.quads.clear();
            scratch.quads.extend(sources);
            let squares = thread.stack.push_nodes(level)?;
            let results = thread.result::<Plain>(squares, level, jump)?;
            self.pieces.replace(thread.stack.ids(results));
            self.effort.lookups += if self.effort.steps < 2 { 0 } else { lookups as u64 };
            (self.effort.steps, self.effort.pieces) = (self.effort.steps + 1, self.pieces.len());
            let work = 1 + lookups / LOOKUPS_PER_SQUARE;
            thread.checkpoint.check(work, level, &mut thread.stack, &mut thread.recorder)?;
        }
        let centre = self.centre(thread, root.level)?;
        self.effort.has_finished = true;
        Ok(centre)
    }

    /// Joins the pieces, one level at a time, into the centre of the root. On the plane they all lie within that.
    fn centre(&self, thread: &mut JumpThread, root_level: Level) -> Result<NodeId, StoreFull> {
        let (store, quarter) = (thread.stack.store.without_items(), 1 << (root_level - 1 - self.plan.level));
        let mut squares: Vec<_> =
            self.pieces.even_ones().map(|(place, square)| (place.map(|at| at - quarter), square)).collect();
        for level in self.plan.level..root_level {
            let (mut parents, empty) = (new_map::<Place, Quad>(), Quad([store.known_empty(level - 1); 4]));
            for ([x, y], square) in squares.drain(..) {
                parents.entry([x / 2, y / 2]).or_insert(empty).0[(y % 2 * 2 + x % 2) as usize] = square;
            }
            thread.stack.scratch.quads.clear();
            thread.stack.scratch.quads.extend(parents.values());
            let joined = thread.stack.push_nodes(level)?;
            squares.extend(parents.into_keys().zip(thread.stack.ids(joined).iter().copied()));
        }
        Ok(squares.first().map_or(store.known_empty(root_level - 1), |&(_, square)| square))
    }
}
