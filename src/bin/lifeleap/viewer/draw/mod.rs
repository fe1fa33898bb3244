//! Draws an [`App`](super::app::App) on the screen.
//!
//! ```text
//!   +---------------------------------+
//!   |  field      +-------+           |
//!   |             | panel |           |   A panel lies on top of the field.
//!   |             +-------+           |
//!   +---------------------------------+
//!   |  legend                         |   Only for a world, or a rule of more than two states.
//!   |  status line                    |   The generation, the population, the rule and so on.
//!   |  hint line                      |   A prompt, a question, a message, or the keys that apply.
//!   +---------------------------------+
//! ```
//!
//! The whole screen is drawn each time, and ratatui sends the terminal only what has changed. Read `layout.rs` first.
//!
//! | file | job |
//! |---|---|
//! | `layout.rs` | divides the screen, and has each part drawn |
//! | `field.rs` | cells as characters and colours |
//! | `legend.rs` | each state's colour and population |
//! | `status.rs` | the status line and the hint line |
//! | `panels.rs` | the list of keys, the species editor, and what an object was identified as |
//! | `text.rs` | numbers, states and users' text in forms that fit the screen |

mod field;
mod layout;
mod legend;
mod panels;
mod status;
mod text;

pub use layout::screen;
