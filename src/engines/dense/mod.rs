//! The dense engine steps every cell of a bitmap at every generation. It is the fastest engine for chaos, in which
//! nothing repeats and nothing rests. It runs any automaton that is a circuit, on any grid. Along an endless side, the
//! planner gives it a window around the pattern.
//!
//! The cells have two layouts, and the engine picks one by how often the cells are read.
//!
//! - The *plain* layout is an ordinary `Bitmap` for each layer. It needs no conversion, so it is best when the cells
//!   are read every few steps. `kernel::plain` steps it.
//! - The *woven* layout reorders the cells so that a word's neighbours are whole words, and no shifts are needed. It is
//!   several times faster, but must be converted back before it is read. `kernel::woven` draws it, and steps it.
//!
//! | file | job |
//! |---|---|
//! | `engine.rs` | [`Dense`], which holds the cells and switches between the layouts. Read it first |
//! | `plan.rs` | estimates what each layout costs, and chooses the shape of the woven one |
//! | `woven.rs` | the woven layout as a whole, and how threads share it |
//! | `band.rs` | one thread's rows of the woven layout |
//! | `weaver.rs` | converts rows from plain to woven, and back |
//! | `seams.rs` | margins, for grids whose edges are joined with a shift or a twist |

mod band;
mod engine;
mod plan;
mod seams;
mod weaver;
mod woven;

pub(crate) use engine::Dense;
pub(crate) use plan::LayoutPlan;
