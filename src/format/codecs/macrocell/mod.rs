//! Golly's macrocell format, which is a quadtree with one square on each line. Equal squares are written once, so a
//! file is about as small as the pattern is in memory.
//!
//! ```text
//! [M2]
//! .*$..*$***$     line 1: 8 x 8 cells, with `$` after each row
//! 4 0 0 0 1       line 2: level 4, with the lines of its nw, ne, sw and se quadrants
//! ```
//!
//! Only the lines that define squares are numbered, and 0 stands for an empty square. Quadrants come before their
//! parents, so the last line is the root. Its south-east quadrant starts at (0, 1), which is one row south of where
//! that of a centred tree starts.
//!
//! With more than two states, the smallest squares are 2 x 2 and are written `1 nw ne sw se`, with the states of their
//! four cells. Golly expects that form for every rule table, even one with two states.
//!
//! In this folder, a *text leaf* is one of the file's smallest squares. A plain *leaf* is one of our own quadtree's,
//! which is 32 x 32 cells.
//!
//! | file | job |
//! |---|---|
//! | `read.rs` | parses the lines |
//! | `squares.rs` | keeps the squares that have been read, and assembles them into leaves and nodes |
//! | `write.rs` | writes a tree |

mod read;
mod squares;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

/// The prefix of each line of a rule that the file carries. Other programs take such a line as a comment.
const RULE_MARK: &str = "#|";
/// The level of a two-state text leaf, which is 8 x 8 cells.
const TEXT_LEVEL: u32 = 3;

/// The cell that is just south-east of the centre of a file's root.
const ORIGIN: [i8; 2] = [0, 1];

/// Returns the north-west cell of one `quadrant` of the square of this `level` whose own north-west cell is `[x, y]`.
/// Quadrants are numbered in the order nw, ne, sw, se.
fn corner([x, y]: [usize; 2], quadrant: usize, level: u32) -> [usize; 2] {
    [x + ((quadrant % 2) << (level - 1)), y + ((quadrant / 2) << (level - 1))]
}
