//! The job of a high-performance computing contest: read a torus, and print the frames that its header asks for.
//!
//! The header is `w h n m A B C`. The torus has `w` by `h` cells, and is run for `n` steps with a frame every `m`. A
//! cell survives with `A` to `B` neighbours, and is born with exactly `C`.
//!
//! ```
//! use lifeleap::{Settings, contest::Job};
//!
//! let input = "5 3 1 1 2 3 3\n.....\n.###.\n.....\n";
//! let mut frames = Vec::new();
//! Job::read(input.as_bytes(), &Settings::default())?.run(&mut frames, |_| {})?;
//! assert_eq!(frames, b"..#..\n..#..\n..#..\n");
//! # Ok::<(), lifeleap::Error>(())
//! ```
//!
//! # How it works
//!
//! The simulation jumps exactly to each step that is printed. If it finds that the torus has entered a cycle, the
//! frames of one cycle are rendered once and their text is repeated. The memory for a frame is claimed ahead, so a job
//! that starts can be finished. The input is parsed by `format/codecs/contest.rs`.
//!
//! | file | job |
//! |---|---|
//! | `job.rs` | [`Job`], which runs the simulation from frame to frame; read this first |
//! | `printer.rs` | renders frames as text, and writes them on a second thread |
//! | `reserve.rs` | reserves disk space ahead of the writes |

mod job;
mod printer;
mod reserve;

pub use job::{Frames, Job};
