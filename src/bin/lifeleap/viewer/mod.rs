//! The terminal viewer and editor, which `lifeleap view` starts.
//!
//! The viewer has three threads, which talk only by messages:
//!
//! ```text
//!                    keys, mouse, pastes               Command
//!     input thread  -------------------->  UI thread  ---------->  document thread
//!     (terminal/)                          (App)      <----------  (Document)
//!                                                       Reply
//! ```
//!
//! - The input thread reads the terminal, and streams a long paste to a temporary file.
//! - The UI thread turns each input into commands, and draws the latest [`Scene`](messages::Scene), which is a copy of
//!   all that the screen shows of the pattern.
//! - The document thread owns the pattern. It carries the commands out, and sends scenes back.
//!
//! The UI thread never waits for the pattern, so keys answer during a jump of any length. To cancel a jump, it triggers
//! the pattern's [`Interrupt`](lifeleap::Interrupt), which is the one thing that bypasses the messages. Neither
//! [`App`](app::App) nor [`Document`](document::Document) touches the terminal, so the tests drive both without one.
//!
//! Three words have a special sense here. The *field* is the pattern that is being edited, and the part of the screen
//! that shows it. A *floating* pattern has been pasted or picked up, and follows the cursor until it is placed on the
//! field. A *step* is what the Tab key advances by: a power of two generations, which the user chooses.
//!
//! Read `messages.rs` first, and then `event_loop.rs`.
//!
//! | file | job |
//! |---|---|
//! | `messages.rs` | the commands, replies and scenes that the UI and document threads exchange |
//! | `event_loop.rs` | starts the threads, and runs the UI thread |
//! | `app/` | the state of the user interface, and what each key and click means |
//! | `draw/` | draws an `App` on the screen |
//! | `document/` | the pattern, its undo history, and the carrying out of commands |
//! | `camera.rs` | which cells lie under which characters of the screen |
//! | `ages.rs` | how long each cell has been in its state, for colouring by age |
//! | `paste.rs` | pasted text of any length |
//! | `services.rs` | the functions that the viewer borrows from the command line |

mod ages;
mod app;
mod camera;
mod document;
mod draw;
mod event_loop;
mod messages;
mod paste;
mod services;
#[cfg(test)]
mod tests;

pub use event_loop::run;
pub use services::Services;
