//! The state of the user interface, and what each input means.
//!
//! An [`App`] takes in the user's inputs and the document's replies, and gives out commands. It touches neither the
//! terminal nor the pattern. It does not wait for a command to be carried out, but assumes success, and is corrected by
//! a reply if need be.
//!
//! A key goes to the first of these that is open: a [`Dialogue`], the [`SpeciesEditor`], or the field. Read `state.rs`
//! first, and then `events.rs`.
//!
//! | file | job |
//! |---|---|
//! | `state.rs` | the `App` and its fields |
//! | `events.rs` | sends each input to whatever has the keyboard, and takes in replies |
//! | `keys.rs`, `mouse.rs` | what the keys and the mouse do on the field |
//! | `actions.rs` | the operations that keys, the mouse and replies share |
//! | `prompt.rs` | a line of text that the user types, and what it then means |
//! | `species_editor.rs` | the keys of the panel that edits a world's species |
//! | `species_edits.rs` | the commands that change a world's species |

mod actions;
mod events;
mod keys;
mod mouse;
mod prompt;
mod species_editor;
mod species_edits;
mod state;

pub use prompt::Prompt;
pub use species_editor::{MASK_RADIUS, SpeciesEditor, format_counts};
pub use species_edits::births_and_survivals;
pub use state::{App, Dialogue, Tool};
