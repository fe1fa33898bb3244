//! The pattern that is being edited, and the thread that owns it.
//!
//! A [`Document`] carries out the UI thread's commands one after another, and then sends back a scene. A long advance
//! is cut into *time slices*, with a scene after each, so that the user sees it progress.
//!
//! Before each edit and each advance, the document saves a *checkpoint*: a snapshot of the pattern, with the selection.
//! Undo returns to the last one. Life cannot be run backwards, so a step back also returns to a checkpoint, and runs
//! forward from there. An edit that fails changes nothing.
//!
//! Read `state.rs` first, and then `commands.rs`.
//!
//! | file | job |
//! |---|---|
//! | `state.rs` | the `Document`, its scenes, and how an edit is made undoable |
//! | `commands.rs` | the thread's loop, which hands each command to the code for it |
//! | `advance.rs` | going to a generation, and running |
//! | `history.rs` | the checkpoints for undo and redo |
//! | `selection.rs` | copying, clearing, turning and advancing the selected cells |
//! | `floating.rs` | a floating pattern |
//! | `placing.rs` | making a floating pattern, and placing or dropping it |
//! | `pasted_text.rs` | reading a pattern out of a forum's post or a Catagolue address |
//! | `geometry.rs` | turning boxes, and laying one pattern over another |
//! | `rule.rs` | changing the rule and the grid |
//! | `identify.rs` | finding the object at the cursor, and saying what it is |

mod advance;
mod commands;
mod floating;
mod geometry;
mod history;
mod identify;
mod pasted_text;
mod placing;
mod rule;
mod selection;
mod state;

pub use state::Document;
