//! Operations on trees. Each file adds some methods to [`Store`](super::Store).
//!
//! Nearly all of them are recursions with a memo, so they take time in proportion to the distinct nodes that they
//! touch, however many cells those stand for. They all have the same shape:
//!
//! 1. Return at once if the answer is plain, as it often is for an empty square.
//! 2. Return the answer if the memo ([`Answers`]) has it.
//! 3. For a leaf, work on its bits. For a node, recurse on the quadrants, and join their answers.
//! 4. Put the answer in the memo.
//!
//! No tree is ever changed: an operation returns a new one. None of them collects garbage, so ids stay valid
//! throughout. Read `overlay.rs` first, which is the simplest.
//!
//! | file | what it does |
//! |---|---|
//! | `answers.rs` | the memo of a recursion |
//! | `geometry.rs` | resizing, moving, turning and cutting |
//! | `overlay.rs` | combining two trees cell by cell |
//! | `layers.rs`, `convert.rs` | cells with more than two states, and changing how they are held |
//! | `measure.rs`, `copies.rs`, `recount.rs` | populations, bounding box and single cells |
//! | `sample.rs` | a random sample of the blocks |
//! | `sift.rs`, `spread.rs` | finding a small pattern in a large one, and stamping it at every cell |
//! | `bitmap.rs`, `runs.rs` | converting to and from bitmaps, and to runs of cells |
//! | `frozen.rs` | copying trees out of their store |

mod answers;
mod bitmap;
mod convert;
mod copies;
mod frozen;
mod geometry;
mod layers;
mod measure;
mod overlay;
mod recount;
mod runs;
mod sample;
mod sift;
mod spread;

pub(crate) use answers::{Answers, Unanswered};
pub(crate) use convert::{ConvertBottom, Converter};
pub(crate) use frozen::{Frozen, FrozenPins, LiveCells};
pub(super) use geometry::Axis;
pub(crate) use geometry::Keep;
pub(crate) use layers::{Layered, SquareId, States, states_of};
pub(crate) use overlay::Overlay;
pub(crate) use runs::CellRun;
