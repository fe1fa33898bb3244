//! Which memo holds a RESULT.
//!
//! The textbook keeps its memo in a map, by square and length of jump. Here a node has one word of memo inside it,
//! which costs no further look-up. That word holds the RESULT of a full jump, which is what nearly all the recursion
//! asks for.
//!
//! The RESULT of a shorter jump is kept in the memo of a *query node*, which names the square and the jump (see
//! [`Query`]). So is that of a jump from an odd generation, under a rule whose background flips every generation.

use super::batch::Batch;
use super::checkpoint::Abort;
use super::jump_thread::JumpThread;
use crate::quadtree::{Jump, Level, Quad, Query, StoreFull};

impl JumpThread<'_> {
    /// Returns the RESULT of each of the `squares`. It calls `compute` for those that no memo holds, and remembers
    /// them.
    #[inline]
    pub fn memoised_result(
        &mut self,
        squares: Batch,
        level: Level,
        jump: Jump,
        compute: impl FnMut(&mut Self, Batch) -> Result<Batch, Abort>,
    ) -> Result<Batch, Abort> {
        let query = (!jump.is_full(level) || jump.odd).then_some(Query::ShortJump(jump));
        let (wanted, mut misses) = (squares.len(), 0);
        let results = self.memoised(squares, level, query, &mut misses, compute);
        // If the thread has had to stop, the hits are left to be counted when it asks for this batch again. A square
        // can miss twice, if another thread's count overwrites its RESULT (see the store's `memo.rs`).
        self.stack.store.count(level, if results.is_ok() { wanted.saturating_sub(misses) } else { 0 }, misses);
        results
    }

    /// Returns the answer to a `query` about each of the `squares`, or what its own memo holds if there is no query. It
    /// calls `compute` for the squares whose answers are unknown, and adds their number to `misses`.
    #[inline]
    pub fn memoised(
        &mut self,
        squares: Batch,
        level: Level,
        query: Option<Query>,
        misses: &mut usize,
        mut compute: impl FnMut(&mut Self, Batch) -> Result<Batch, Abort>,
    ) -> Result<Batch, Abort> {
        let nodes = query.map_or(Ok(squares.clone()), |query| self.query_nodes(squares, level, query))?;
        self.recall_or_compute(nodes, level, misses, |thread, nodes| {
            let squares = if query.is_some() { thread.subjects(nodes) } else { nodes };
            compute(thread, squares)
        })
    }

    /// Pushes the node that asks `query` about each of the `squares`.
    #[inline(never)]
    fn query_nodes(&mut self, squares: Batch, level: Level, query: Query) -> Result<Batch, StoreFull> {
        let scratch = &mut *self.stack.scratch;
        scratch.quads.clear();
        scratch.quads.extend(scratch.ids[squares].iter().map(|&square| Quad::query([square; 2], query)));
        self.stack.push_nodes(level)
    }

    /// Pushes the square that each of the query `nodes` asks about.
    #[inline(never)]
    fn subjects(&mut self, nodes: Batch) -> Batch {
        let (reader, ids, count) = (self.stack.store.reader(), &mut self.stack.scratch.ids, nodes.len());
        for position in nodes {
            let subject = reader.quadrant(ids[position], 0);
            reader.prefetch_node(subject);
            ids.push(subject);
        }
        self.stack.top(count)
    }
}
