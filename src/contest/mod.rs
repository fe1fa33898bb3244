//! The contest job: read a torus, print the frames that its header asks for.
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

mod job;
mod printer;
mod reserve;

pub use job::{Frames, Job};
