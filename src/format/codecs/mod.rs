//! The reader and the writer of each format. `format/mod.rs` says how to add one.
//!
//! | codec | format |
//! |---|---|
//! | `rle/` | run-length encoding, the usual format for sharing patterns |
//! | `macrocell/` | Golly's quadtree format, for patterns of any size |
//! | `plaintext/` | rows of `.` and `O`, and David Bell's dblife |
//! | `life.rs` | Life 1.05 and Life 1.06 |
//! | `contest.rs` | the contest's input |
//! | `world/` | a multi-species world in TOML |
//! | `apgcode.rs` | Catagolue's names for objects |
//! | `mcell.rs` | Mirek's Cellebration, which is only read |
//! | `shared/` | what several codecs use |
//!
//! MCell files and worlds hold their cells as RLE, so those two codecs borrow the decoder in `rle/`.

pub(super) mod apgcode;
pub(crate) mod contest;
pub(super) mod life;
pub(super) mod macrocell;
pub(super) mod mcell;
pub(super) mod plaintext;
pub(super) mod rle;
pub(super) mod shared;
pub(super) mod world;
