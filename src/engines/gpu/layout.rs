//! Where the cells lie in the card's memory, and how they are cut into tiles.
//!
//! They cross the bus as a *bitmap*: each layer's [`Grid`] in turn. They are stepped *padded*, in columns of 32-bit
//! words, so that threads with neighbouring rows load neighbouring words. Around them are 32 *ghost* cells or more,
//! which are empty beyond a wall, and on a torus copies of the opposite edge. So a tile needs to know of no edges.
//!
//! ```text
//!   column 0   1 ..
//!      +-----+-----------------+-----+
//!      |     |   GHOST_ROWS    |     |
//!      |     +--------------+  |     |
//!      |     |   the grid   |  |     |
//!      |     +--------------+  |     |
//!      |     |                 |     |
//!      +-----+-----------------+-----+
//! ```

use super::receipt::{COUNTS_BYTES, SEAL_BYTES};
use crate::model::grid::Grid;
use bytesize::ByteSize;
use wgpu::Limits;

/// The most steps in a dispatch: what a ghost word, and a tile's outer word, are good for.
pub(super) const DEEPEST: u32 = 32;
const GHOST_ROWS: u64 = DEEPEST as u64;
/// A thread's rows are loaded as one vector, so columns and halos are multiples of the most that it can have.
const MOST_ROWS: u32 = 4;
/// The most words of cells for a thread. With its circuit's signals, it then needs about 128 registers.
const MOST_WORDS: u32 = 64;
/// The shaders reckon in 32 bits, and add two sides or indices together.
const LARGEST_NUMBER: u64 = 1 << 30;
/// As in `chores.wgsl`.
pub(super) const CHORE_THREADS: u64 = 128;
const WORDS_PER_COUNTER: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    width: u64,
    height: u64,
    layers: u64,
}

/// A workgroup's tile. Each of its threads has so many words of so many rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub words: u32,
    pub rows: u32,
    pub threads: u32,
}

impl Shape {
    pub fn all() -> impl Iterator<Item = Self> {
        let strips = [16, 8, 4].into_iter().flat_map(|words| [MOST_ROWS, 2, 1].map(|rows| (words, rows)));
        strips.flat_map(|(words, rows)| [256, 128].map(|threads| Self { words, rows, threads }))
    }

    /// In cells, with the halo.
    pub fn sides(self) -> [u32; 2] {
        [32 * self.words, self.rows * self.threads]
    }

    /// Two rows of each thread are shared.
    fn shared_bytes(self) -> u32 {
        2 * 4 * self.words * self.threads
    }
}

fn halo(steps: u32) -> u32 {
    steps.next_multiple_of(MOST_ROWS)
}

impl Layout {
    /// The sides are below 2^31.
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

    fn stride(self) -> u64 {
        Grid::bytes_for([self.width, 1]) / 4
    }

    pub(super) fn padded_bytes(self) -> u64 {
        4 * self.layers * self.columns() * self.column_length()
    }

    pub fn bitmap_bytes(self) -> u64 {
        4 * self.layers * self.stride() * self.height
    }

    /// The bitmap, and then its seal.
    pub(super) fn sealed_bytes(self) -> u64 {
        self.bitmap_bytes() + SEAL_BYTES
    }

    /// The tally, without the counts of work that come before it.
    pub(super) fn tally_bytes(self) -> u64 {
        8 * (1 + self.height)
    }

    /// The sealed bitmap, the counts of work, and then the tally.
    pub(super) fn download_bytes(self) -> u64 {
        self.sealed_bytes() + COUNTS_BYTES + self.tally_bytes()
    }

    /// The threads that fill the ghosts.
    pub(super) fn ghosts(self) -> u64 {
        self.layers * (3 * self.height + (self.column_length() - self.height) * self.columns())
    }

    /// The threads that make the tally.
    pub(super) fn counters(self) -> u64 {
        self.layers * self.height * self.stride().div_ceil(WORDS_PER_COUNTER)
    }

    /// As in `common.wgsl`.
    pub(super) fn facts(self, steps: u32, odd: bool, stamp: u32) -> Vec<u32> {
        let grid = [self.width, self.height, self.layers, self.stride(), self.columns(), self.column_length()];
        grid.into_iter().map(|number| number as u32).chain([steps, halo(steps), odd.into(), stamp]).collect()
    }

    /// Across and down, for a dispatch of some steps.
    pub(super) fn tiles(self, shape: Shape, steps: u32) -> [u32; 2] {
        let stored_rows = shape.rows * shape.threads - 2 * halo(steps);
        [(self.columns() - 2).div_ceil(u64::from(shape.words) - 2), self.height.div_ceil(stored_rows.into())]
            .map(|count| count as u32)
    }

    /// A buffer that a device cannot have, if there is one: its bytes, and the most that it allows.
    fn oversized_buffer(self, limits: &Limits) -> Option<[u64; 2]> {
        let bindable = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(4 * LARGEST_NUMBER);
        let buffers = [[self.padded_bytes(), bindable], [self.download_bytes(), limits.max_buffer_size]];
        buffers.into_iter().find(|[needed, most]| needed > most)
    }

    /// Whether a device can hold the cells, and step them in tiles of some shape.
    pub(super) fn allows(self, shape: Shape, limits: &Limits) -> bool {
        self.oversized_buffer(limits).is_none()
            && self.width.max(self.height) <= LARGEST_NUMBER
            && u64::from(shape.words * shape.rows) * self.layers <= MOST_WORDS.into()
            && shape.threads <= limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x)
            && shape.shared_bytes() <= limits.max_compute_workgroup_storage_size
            && self.tiles(shape, DEEPEST).iter().all(|&count| count <= limits.max_compute_workgroups_per_dimension)
    }

    /// Why a device allows no shape.
    pub(super) fn excess(self, limits: &Limits) -> String {
        let Some([needed, most]) = self.oversized_buffer(limits).map(|bytes| bytes.map(ByteSize)) else {
            return "no tiles that it can dispatch would cover them".into();
        };
        format!("as {}-bit cells with a margin they take {needed}, and a buffer holds {most}", self.layers)
    }

    /// The shapes that a device allows, the likeliest first if it takes so many threads to keep it busy. Large tiles
    /// waste less on halos, and small ones leave less of the card idle.
    pub(super) fn shapes(self, limits: &Limits, busy_threads: u64) -> Vec<Shape> {
        let mut shapes: Vec<_> = Shape::all().filter(|&shape| self.allows(shape, limits)).collect();
        shapes.sort_by_key(|&shape| {
            let threads = self.tiles(shape, DEEPEST).into_iter().chain([shape.threads]).map(u64::from).product::<u64>();
            // A row costs two more words at its ends, and sharing costs about half a row.
            threads.max(busy_threads) * u64::from((shape.words + 2) * (2 * shape.rows + 1))
        });
        shapes
    }
}
