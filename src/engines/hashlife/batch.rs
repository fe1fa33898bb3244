//! Batches of squares, and the stack on which a thread keeps them.
//!
//! Looking up one node means waiting for main memory twice, and the textbook's recursion has nothing else to do
//! meanwhile. So the fast RESULT takes a *batch* of squares of one level through each step together (up to 128 by
//! default), and all their waits overlap.
//!
//! Every id that a thread is using lies on its one stack, and a batch is a range of that stack. Each step reads one
//! batch and pushes another. All of them are popped when the RESULTs have been memoised:
//!
//! ```text
//!   ... | n squares | 9n overlapping | their 9n RESULTs | 4n overlapping | their 4n RESULTs | n RESULTs |
//! ```
//!
//! A thread that must stop leaves its stack as it is, and so tells the garbage collector what the jump still needs.

use crate::base::stack::Stack;
use crate::kernel::LeafBitmap;
use crate::kernel::states::Scratch;
use crate::quadtree::{Level, NodeId, Quad, StoreFull, ThreadStore};
use std::ops::Range;

/// Some positions on a thread's stack.
pub(super) type Batch = Range<usize>;

/// One thread's vectors. They keep their memory from one jump to the next.
#[derive(Default)]
pub(crate) struct ThreadScratch {
    /// The stack.
    pub ids: Stack<NodeId>,
    /// The positions on the stack of the RESULTs that are not yet known. Each holds the node whose memo is awaited.
    pub waiting: Stack<u32>,
    /// The quadrants of the nodes that are about to be made, or the leaves of the blocks that are about to be stepped.
    pub quads: Vec<Quad>,
    /// The cells of the leaves that are about to be made.
    pub squares: Vec<LeafBitmap>,
    /// Nodes that have been made, and must be put in order before they are pushed.
    pub joined: Stack<NodeId>,
    /// The leaves of one block in each layer, copied out of the store, under rules with several layers.
    pub copies: Vec<[LeafBitmap; 4]>,
    /// Working space for the kernel, under rules with more than two states.
    pub kernel: Scratch,
}

impl ThreadScratch {
    pub fn bytes(&self) -> usize {
        self.ids.bytes()
            + self.waiting.bytes()
            + self.joined.bytes()
            + self.quads.capacity() * size_of::<Quad>()
            + self.squares.capacity() * size_of::<LeafBitmap>()
    }
}

/// One thread's stack of batches, with the store that its ids belong to.
pub(crate) struct BatchStack<'a> {
    pub store: ThreadStore<'a>,
    pub scratch: &'a mut ThreadScratch,
}

impl<'a> BatchStack<'a> {
    /// Starts with an empty stack.
    pub fn new(store: ThreadStore<'a>, scratch: &'a mut ThreadScratch) -> Self {
        scratch.ids.clear();
        scratch.waiting.clear();
        Self { store, scratch }
    }

    #[inline]
    pub fn ids(&self, batch: Batch) -> &[NodeId] {
        &self.scratch.ids[batch]
    }

    /// Returns the batch of the last `count` ids that were pushed.
    #[inline]
    pub fn top(&self, count: usize) -> Batch {
        self.scratch.ids.len() - count..self.scratch.ids.len()
    }

    /// Pushes a batch of one.
    pub fn push(&mut self, id: NodeId) -> Batch {
        self.scratch.ids.push(id);
        self.top(1)
    }

    /// Pushes the leaf of each of the scratch `squares`.
    #[inline]
    pub fn push_leaves(&mut self) -> Result<Batch, StoreFull> {
        self.store.leaf_all(&self.scratch.squares, &mut self.scratch.ids)?;
        Ok(self.top(self.scratch.squares.len()))
    }

    /// Pushes the node of each of the scratch `quads`. The nodes are counted as being of `level`.
    #[inline]
    pub fn push_nodes(&mut self, level: Level) -> Result<Batch, StoreFull> {
        self.store.join_all(&self.scratch.quads, level, &mut self.scratch.ids)?;
        Ok(self.top(self.scratch.quads.len()))
    }
}
