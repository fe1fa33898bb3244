//! Making a jump without the upper levels of the recursion.
//!
//! In a computer or a replicator, small squares repeat all the time, but large ones never do, because the machine as a
//! whole is never twice in the same state. So the recursion pays dearly to memoise large squares that will not be
//! wanted again. That can be two thirds of its work.
//!
//! A *mosaic* leaves those levels out. It cuts the pattern into *pieces* of one size. Any 2 x 2 pieces make a square,
//! whose RESULT is a piece again, and lies over the point where they meet. Those new pieces fit together too, half a
//! piece out of line with the old ones. A second *step* brings them back into line:
//!
//! ```text
//!   +---+---+---+
//!   | a | b | c |            +---+---+
//!   +---+---+---+    step    | p | q |    step    +---+       p = RESULT of a b d e
//!   | d | e | f |   ----->   +---+---+   ----->   | e |
//!   +---+---+---+            | r | s |            +---+       the new e = RESULT of p q r s
//!   | g | h | i |            +---+---+
//!   +---+---+---+
//! ```
//!
//! So the pieces are the cells of another cellular automaton, whose rule is RESULT. A piece can change only if one of
//! the four that it is made from has just changed. The others *sleep*, and cost nothing.
//!
//! A mosaic's time is in proportion to the generations, so it is useless once the large squares do repeat. `choice.rs`
//! decides, for each jump, whether to use one and how large its pieces should be. If one turns out too slow or too
//! large, the recursion makes that jump after all.
//!
//! Mosaics are used only on the plane. They would step the whole margin of a torus, for all of the jump.
//!
//! | file | what it holds |
//! |---|---|
//! | `pieces.rs` | the pieces, and which of them are awake |
//! | `stepping.rs` | one thread's loop of steps, and putting the tree together again |
//! | `choice.rs` | what a mosaic would cost and save |

mod choice;
mod pieces;
mod stepping;

pub(super) use choice::{Misses, MosaicChoice};
pub(super) use stepping::Mosaic;
