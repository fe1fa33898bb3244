//! The full-screen terminal that the viewer and Snake draw on and read from.
//!
//! This folder is not a program of its own. The two binaries `lifeleap` and `snake` share it: each compiles it as its
//! own module `terminal`, through a `#[path]` attribute in its `main.rs`. So it may use nothing else from either one,
//! and whatever only one of them calls is reported as dead code in the other.
//!
//! A [`Screen`] takes the terminal over, and restores it on every way out: a return, an error, a panic or a signal. It
//! starts a thread that reads the terminal and queues each [`Input`]. Read `screen.rs` first.
//!
//! | file | job |
//! |---|---|
//! | `screen.rs` | taking over the terminal, drawing on it, and restoring it |
//! | `input.rs` | what the user can send |
//! | `unix.rs` | decoding inputs from the bytes that a Unix terminal sends |
//! | `windows.rs` | reading inputs from a Windows console |

mod input;
mod screen;
#[cfg(unix)]
mod unix;
#[cfg(not(unix))]
mod windows;

pub use input::Input;
pub use screen::{Screen, require_terminal, wants_colour};
