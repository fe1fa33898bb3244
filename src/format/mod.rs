//! Reading and writing pattern files. `docs/formats.md` tells users what each format keeps, and lists the limits.
//!
//! Start with `dispatch.rs`, which has [`read`] and [`write()`]. Then read `codecs/rle/write.rs` for a short writer and
//! `codecs/apgcode.rs` for a short reader.
//!
//! Each part uses only those that come after it in this table.
//!
//! | part | job |
//! |---|---|
//! | `dispatch.rs` | reads or writes a file by calling the right codec |
//! | `caveat.rs` | warns of what another program would misread in a file that we write |
//! | `input/` | the steps before and after a reader: unpacking, detecting the format, and resolving the rule |
//! | `codecs/` | one file or folder for each format, with its reader and its writer |
//! | `rules/` | finds a rule by its name, and compiles Golly's `.rule` files |
//! | `species/` | lists of species as TOML, which both world files and `.rule` files contain |
//! | `text/` | splits a stream into lines, and has simple tests on lines |
//! | `values/` | the [`Format`] enum, and the values that are passed in and out |
//!
//! # Reading a file
//!
//! ```text
//! bytes --unpack--> text --detect--> Format --the codec's reader--> ParsedFile --resolve--> LoadedPattern
//! ```
//!
//! 1. `input/unpack.rs` removes any gzip or zip compression.
//! 2. `input/detect.rs` reads as far as the first lines of data, and chooses a format. Those bytes are kept and then
//!    replayed to the reader, so a pipe is read just as a file is.
//! 3. The codec's reader takes lines in pieces of bounded size, and puts the cells straight into quadtrees. A file may
//!    therefore be far larger than memory. Only a world's TOML is held whole, less the lines of its field's RLE.
//! 4. `input/resolve.rs` looks up the rule, and checks the cells against the rule's states and the grid.
//!
//! # Writing a file
//!
//! A writer is given a [`PatternToWrite`], which borrows the pattern's trees, rule and comments. It makes all its
//! checks before it writes its first byte, so a refusal leaves no partial output.
//!
//! # Adding a format
//!
//! 1. Create `codecs/NAME.rs`, and list it in `codecs/mod.rs`. Give it a function `write` that takes a `&mut dyn Write`
//!    and a [`PatternToWrite`]. Most writers call `pattern.bounds_within_limit` and then visit the runs of live cells,
//!    as `write_106` does in `codecs/life.rs`. That one has two states, and so calls `for_each_run` on a single layer.
//!    A format with more states calls `for_each_run_of_states`, with `pattern.layers` and the automaton's `coding()`.
//! 2. In `values/format.rs`, add a variant to [`Format`], and give it an extension. Its name is the variant's, in lower
//!    case.
//! 3. The compiler then points to two matches in `dispatch.rs`. In `writer_for`, name the writer, and the check of
//!    which rules and grids the format can hold. In `read_text`, name the reader, or return an `Unsupported` error if
//!    the format is only written.
//! 4. Add its name to `_Format` in `python/lifeleap/_native.pyi`, a row to `docs/formats.md`, and a test to
//!    `tests/suite/formats.rs`.
//!
//! That is enough for the command's `--format`, for saving by extension, and for Python. If other programs could
//! misread the output, add a warning in `caveat.rs`.
//!
//! A reader takes `Lines`, adds the cells to a `Builder`, records all else in a `FileInfo`, and ends by calling
//! `FileInfo::finish`. Teach `input/detect.rs` to recognise the format, or it will be read only when it is named.

mod caveat;
mod codecs;
mod dispatch;
mod input;
mod rules;
mod species;
mod text;
mod values;

pub(crate) use caveat::caveat;
pub(crate) use codecs::contest;
pub(crate) use dispatch::{check, read, write};
pub(crate) use input::Source;
pub(crate) use values::{FileMetadata, LoadedPattern, MetadataText, PatternToWrite};
pub use values::{Format, ReadOptions};
