//! Where the cells lie in the GPU's memory, and how they are cut into tiles.
//!
//! Cells are uploaded and downloaded as a *bitmap*, which is each layer's [`Bitmap`] in turn. They are stepped in a
//! *padded* layout. That is stored column by column, in 32-bit words, so that threads with neighbouring rows load
//! neighbouring words. Around the grid are at least 32 *ghost* cells. They are empty beyond a wall, and on a torus they
//! are copies of the opposite edge, so a tile is loaded in the same way wherever it lies.
//!
//! ```text
//!   column 0     1     2     3     4
//!       +-----+-----+-----+-----+-----+
//!       |            ghosts           |   32 rows
//!       +     +--------------+        +
//!       |     |              |        |
//!       |     |   the grid   |        |   the grid's height      A column is one word wide,
//!       |     |              |        |                          and is contiguous in memory.
//!       +     +--------------+        +
//!       |            ghosts           |   32 to 35 rows
//!       +-----+-----+-----+-----+-----+
//! ```
//!
//! Each workgroup loads one *tile* of that. The tiles overlap by their halos, so that the parts that they store just
//! cover the grid. `step.wgsl` has a diagram of a tile.
//!
//! A download is laid out like this:
//!
//! ```text
//!   | bitmap | trailer | counts of work | differs from the mark? | count and hash of row 0 | of row 1 | ...
//! ```

use super::work_counts::{COUNTS_BYTES, TRAILER_BYTES};
use crate::model::bitmap::Bitmap;
use bytesize::ByteSize;
use wgpu::Limits;

/// The most steps in a dispatch. A ghost word, and a tile's outer word, are good for this many.
pub(super) const GREATEST_DEPTH: u32 = 32;
const GHOST_ROWS: u64 = GREATEST_DEPTH as u64;
/// The most rows for a thread. They are loaded as one vector, so the lengths of columns and halos are multiples of it.
const MOST_ROWS: u32 = 4;
/// The most words of cells for a thread. With its circuit's signals, a thread then needs about 128 registers.
const MOST_WORDS: u32 = 64;
/// The greatest side or index. The shaders compute in 32 bits, and may add two such numbers together.
const LARGEST_NUMBER: u64 = 1 << 30;
/// The number of threads in a workgroup of a support shader. It must agree with `support.wgsl`, as must the next.
pub(super) const SUPPORT_THREADS: u64 = 128;
/// The number of words that each thread adds to the summary.
const WORDS_PER_SUMMARY_THREAD: u64 = 16;

/// The size of a grid, from which the sizes of all its buffers follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    width: u64,
    height: u64,
    layers: u64,
}

/// The size of a workgroup's tile. Each of its `threads` holds `rows` rows, which are `words` words wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TileShape {
    pub words: u32,
    pub rows: u32,
    pub threads: u32,
}

impl TileShape {
    pub fn all() -> impl Iterator<Item = Self> {
        let strips = [16, 8, 4].into_iter().flat_map(|words| [MOST_ROWS, 2, 1].map(|rows| (words, rows)));
        strips.flat_map(|(words, rows)| [256, 128].map(|threads| Self { words, rows, threads }))
    }

    /// Returns the tile's width and height in cells, with its halo.
    pub fn sides(self) -> [u32; 2] {
        [32 * self.words, self.rows * self.threads]
    }

    /// Returns the workgroup memory that a tile needs. Each thread shares its first and its last row.
    fn shared_bytes(self) -> u32 {
        2 * 4 * self.words * self.threads
    }
}

/// Returns the number of rows at each end of a tile that are not stored after `steps` steps.
fn halo(steps: u32) -> u32 {
    steps.next_multiple_of(MOST_ROWS)
}

impl Layout {
    /// Returns the layout of a grid, whose sides must be below 2^31.
    pub fn new([width, height]: [usize; 2], layers: usize) -> Self {
        Self { width: width as u64, height: height as u64, layers: layers as u64 }
    }

    pub(super) fn sides(self) -> [usize; 2] {
        [self.width, self.height].map(|side| side as usize)
    }

    pub(super) fn layers(self) -> usize {
        self.layers as usize
    }

    fn columns(self) -> u64 {
        self.width.div_ceil(32) + 2
    }

    fn column_length(self) -> u64 {
        self.height.next_multiple_of(MOST_ROWS.into()) + 2 * GHOST_ROWS
    }

    /// Returns the number of 32-bit words in a row of the bitmap.
    fn stride(self) -> u64 {
        Bitmap::bytes_for([self.width, 1]) / 4
    }

    pub(super) fn padded_bytes(self) -> u64 {
        4 * self.layers * self.columns() * self.column_length()
    }

    pub fn bitmap_bytes(self) -> u64 {
        4 * self.layers * self.stride() * self.height
    }

    /// Returns the size of the bitmap with its trailer.
    pub(super) fn bitmap_with_trailer_bytes(self) -> u64 {
        self.bitmap_bytes() + TRAILER_BYTES
    }

    /// Returns the size of the summary, without the counts of work that come before it.
    pub(super) fn summary_bytes(self) -> u64 {
        8 * (1 + self.height)
    }

    /// Returns the size of a whole download.
    pub(super) fn download_bytes(self) -> u64 {
        self.bitmap_with_trailer_bytes() + COUNTS_BYTES + self.summary_bytes()
    }

    /// Returns the number of threads that fill the ghosts.
    pub(super) fn ghost_threads(self) -> u64 {
        self.layers * (3 * self.height + (self.column_length() - self.height) * self.columns())
    }

    /// Returns the number of threads that make the summary.
    pub(super) fn summary_threads(self) -> u64 {
        self.layers * self.height * self.stride().div_ceil(WORDS_PER_SUMMARY_THREAD)
    }

    /// Returns the `Params` of `common.wgsl`, for a dispatch of `steps` steps from an `odd` or an even generation.
    pub(super) fn params(self, steps: u32, odd: bool, nonce: u32) -> Vec<u32> {
        let grid = [self.width, self.height, self.layers, self.stride(), self.columns(), self.column_length()];
        grid.into_iter().map(|number| number as u32).chain([steps, halo(steps), odd.into(), nonce]).collect()
    }

    /// Returns the number of tiles across and down, for a dispatch of `steps` steps.
    pub(super) fn tiles(self, shape: TileShape, steps: u32) -> [u32; 2] {
        let stored_rows = shape.rows * shape.threads - 2 * halo(steps);
        [(self.columns() - 2).div_ceil(u64::from(shape.words) - 2), self.height.div_ceil(stored_rows.into())]
            .map(|count| count as u32)
    }

    /// Finds a buffer that is too large for a device's `limits`, and returns its size and the most that is allowed.
    fn oversized_buffer(self, limits: &Limits) -> Option<[u64; 2]> {
        let bindable = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(4 * LARGEST_NUMBER);
        let buffers = [[self.padded_bytes(), bindable], [self.download_bytes(), limits.max_buffer_size]];
        buffers.into_iter().find(|[needed, most]| needed > most)
    }

    /// Returns whether a device with these `limits` can hold the cells, and step them in tiles of this `shape`.
    pub(super) fn allows(self, shape: TileShape, limits: &Limits) -> bool {
        self.oversized_buffer(limits).is_none()
            && self.width.max(self.height) <= LARGEST_NUMBER
            && u64::from(shape.words * shape.rows) * self.layers <= MOST_WORDS.into()
            && shape.threads <= limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x)
            && shape.shared_bytes() <= limits.max_compute_workgroup_storage_size
            && self
                .tiles(shape, GREATEST_DEPTH)
                .iter()
                .all(|&count| count <= limits.max_compute_workgroups_per_dimension)
    }

    /// Explains, for an error message, why a device's `limits` allow no shape.
    pub(super) fn excess(self, limits: &Limits) -> String {
        let Some([needed, most]) = self.oversized_buffer(limits).map(|bytes| bytes.map(ByteSize)) else {
            return "no tiles that it can dispatch would cover them".into();
        };
        format!("as {}-bit cells with a margin they take {needed}, and a buffer holds {most}", self.layers)
    }

    /// Returns the shapes that a device allows, with the one that is likely to be fastest first. Large tiles waste less
    /// on halos, but a device that is given fewer than `busy_threads` threads is partly idle.
    pub(super) fn shapes(self, limits: &Limits, busy_threads: u64) -> Vec<TileShape> {
        let mut shapes: Vec<_> = TileShape::all().filter(|&shape| self.allows(shape, limits)).collect();
        shapes.sort_by_key(|&shape| {
            let threads =
                self.tiles(shape, GREATEST_DEPTH).into_iter().chain([shape.threads]).map(u64::from).product::<u64>();
            // A row costs two more words at its ends, and sharing costs about half a row.
            threads.max(busy_threads) * u64::from((shape.words + 2) * (2 * shape.rows + 1))
        });
        shapes
    }
}
