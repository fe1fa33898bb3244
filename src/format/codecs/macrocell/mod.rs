//! Golly's macrocell format: a quadtree, children first, one square on each line.
//!
//! A line is an 8 x 8 leaf such as `.*$..*$***$`, or `level nw ne sw se` with the numbers of earlier lines, 0 being
//! empty. The last line is the root. Its south-east quadrant starts at (0, 1), one row south of where ours does.
//!
//! With more states the leaves are `1 nw ne sw se`, four cells. Golly wants those for any rule table too.

mod read;
mod squares;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

/// Starts each line of a rule that the file carries. To other programs that is a comment.
const RULE_MARK: &str = "#|";
/// The level of the format's leaves.
const TEXT_LEVEL: u32 = 3;

/// The cell that is just south-east of the centre of a file's root.
const ORIGIN: [i8; 2] = [0, 1];

/// The north-west cell of one quadrant of a square that lies within one of our leaves.
fn corner([x, y]: [usize; 2], quadrant: usize, level: u32) -> [usize; 2] {
    [x + ((quadrant % 2) << (level - 1)), y + ((quadrant / 2) << (level - 1))]
}
