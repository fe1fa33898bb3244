//! Steps plain [`Bitmap`]s, one generation at a time. This needs no change of layout, so it wins when the cells are
//! read every few steps.
//!
//! The grid is taken in *strips* of rows. A strip is copied once for each sideways offset of a neighbour, so that the
//! three cells of a line are the same bit of three words. At a range of 1, each layer's buffer is like this:
//!
//! ```text
//!   0             source              source + gap    source + 2 gap      layer_pitch
//!   | new cells   | west neighbours   | the strip     | east neighbours   |
//! ```

use super::Kernel;
use super::layered::StridedLayers;
use super::scan::{LineLayout, LineScan, shared};
use super::vector::{LANES, Lanes, SimdTask, Vector};
use crate::base::error::Result;
use crate::base::memory::{Budget, Claim};
use crate::model::bitmap::{Bitmap, low_bits};
use crate::model::topology::Edges;

/// The words in a strip. Larger strips copy fewer extra rows, but the copies should fit in the first-level cache.
const STRIP_WORDS: usize = 768;
/// The fewest rows in a strip. The rows above and below a strip are copied too, so thinner strips waste too much.
const FEWEST_STRIP_ROWS: usize = 12;

/// One thread's buffers for stepping plain bitmaps.
#[derive(Debug)]
pub(crate) struct PlainStepper {
    /// For each layer: the strip's new cells, and then its copies, from the western neighbours to the eastern ones.
    copies: Vec<Lanes>,
    scratch: Vec<Lanes>,
    _room: Claim,
}

/// The height of a strip, and the layout of its buffer in words.
struct Strip {
    rows: usize,
    /// Where the first copy starts.
    source: usize,
    /// The distance from one copy to the next.
    gap: usize,
    layer_pitch: usize,
}

impl Strip {
    fn new([width, rows]: [usize; 2], kernel: &Kernel) -> Self {
        let (stride, range) = (width.div_ceil(64), kernel.range);
        let rows = (STRIP_WORDS / stride / kernel.layers).max(FEWEST_STRIP_ROWS).min(rows);
        let [source, gap] = [rows, rows + 2 * range].map(|rows| (rows * stride).next_multiple_of(LANES) + LANES);
        Self { rows, source, gap, layer_pitch: source + (2 * range + 1) * gap }
    }
}

impl PlainStepper {
    /// Returns a stepper for up to `sides[1]` rows at a time, of `sides[0]` cells each.
    pub fn new(sides: [usize; 2], kernel: &Kernel, budget: &Budget) -> Result<Self> {
        let _room = budget.claim(Self::bytes_for(sides, kernel))?;
        let copies = vec![Lanes::default(); Strip::new(sides, kernel).layer_pitch * kernel.layers / LANES];
        Ok(Self { copies, scratch: Vec::new(), _room })
    }

    /// Returns the memory that [`Self::new`] claims.
    pub fn bytes_for(sides: [usize; 2], kernel: &Kernel) -> u64 {
        let layers = kernel.layers + usize::from(!kernel.is_binary());
        (Strip::new(sides, kernel).layer_pitch * layers * size_of::<u64>()) as u64
    }

    /// Computes some rows of the generation after `from`, which is `odd` or even. `to` has a slice of whole rows for
    /// each layer, and the first of them is row `top` of the grid.
    pub fn step(
        &mut self,
        kernel: &Kernel,
        from: &[Bitmap],
        edges: Edges,
        odd: bool,
        top: usize,
        to: &mut [&mut [u64]],
    ) {
        kernel.isa.run(PlainStep { stepper: self, kernel, from, edges, odd, top, to });
    }
}

struct PlainStep<'a, 'b> {
    stepper: &'a mut PlainStepper,
    kernel: &'a Kernel,
    from: &'a [Bitmap],
    edges: Edges,
    odd: bool,
    top: usize,
    to: &'a mut [&'b mut [u64]],
}

impl SimdTask for PlainStep<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { stepper: PlainStepper { copies, scratch, .. }, kernel, from, edges, odd, top, to } = self;
        let (width, stride, words) = (from[0].width(), from[0].stride(), Lanes::words_mut(copies));
        let (height, used) = (to[0].len() / stride, low_bits((width - 1) % 64 + 1));
        let (Strip { rows, source, gap, layer_pitch }, rule_loop) =
            (Strip::new([width, height], kernel), kernel.rule_loop(LineLayout::Apart, odd));
        for first in (0..height).step_by(rows) {
            let count = rows.min(height - first);
            for (grid, words) in from.iter().zip(words.chunks_exact_mut(layer_pitch)) {
                copy_strip(grid, edges, top + first, count, kernel.range, &mut words[source..]);
            }
            let length = (count * stride).next_multiple_of(LANES);
            let cells = StridedLayers { words: shared(words), layer_pitch, source, length, across: gap, down: stride };
            kernel.step_strided(cells, scratch, |from, to| {
                rule_loop.run(LineScan { from, to, gap, pitch: stride, count, width: stride })
            });
            for (to, words) in to.iter_mut().zip(words.chunks_exact(layer_pitch)) {
                let to = &mut to[first * stride..][..count * stride];
                to.copy_from_slice(&words[..count * stride]);
                for row in to.chunks_exact_mut(stride) {
                    row[stride - 1] &= used;
                }
            }
        }
    }
}

/// Fills `copies` with the `rows` rows of `bitmap` that start at `top`, and with `range` more rows above and below
/// them.
#[inline(always)]
fn copy_strip(bitmap: &Bitmap, edges: Edges, top: usize, rows: usize, range: usize, copies: &mut [u64]) {
    let (stride, [width, height], gap) = (bitmap.stride(), bitmap.sides(), copies.len() / (2 * range + 1));
    let (western, rest) = copies.split_at_mut(range * gap);
    let (middle, eastern) = rest.split_at_mut(gap);
    let middle = &mut middle[..(rows + 2 * range) * stride];
    middle[range * stride..][..rows * stride].copy_from_slice(&bitmap.words()[top * stride..][..rows * stride]);
    for row in (0..range).chain(range + rows..2 * range + rows) {
        let (y, row) = ((top + row) as isize - range as isize, &mut middle[row * stride..][..stride]);
        if edges == Edges::Joined || (0..height as isize).contains(&y) {
            row.copy_from_slice(bitmap.row(y.rem_euclid(height as isize) as usize));
        } else {
            row.fill(0);
        }
    }
    // Each copy is the one before it, shifted by one more cell.
    let (last_bit, joined) = ((width - 1) % 64, u64::from(edges == Edges::Joined));
    let (mut near_west, mut near_east): (&[u64], &[u64]) = (middle, middle);
    for (west, east) in western.rchunks_exact_mut(gap).zip(eastern.chunks_exact_mut(gap)) {
        let (west, east) = (&mut west[..near_west.len()], &mut east[..near_east.len()]);
        for ((word, earlier), later) in west[1..].iter_mut().zip(near_west).zip(&near_west[1..]) {
            *word = later << 1 | earlier >> 63;
        }
        for ((word, earlier), later) in east.iter_mut().zip(near_east).zip(&near_east[1..]) {
            *word = earlier >> 1 | later << 63;
        }
        for row in 0..rows + 2 * range {
            let (first, last) = (row * stride, row * stride + stride - 1);
            west[first] = near_west[first] << 1 | near_west[last] >> last_bit & joined;
            east[last] = near_east[last] >> 1 | (near_east[first] & joined) << last_bit;
        }
        (near_west, near_east) = (west, east);
    }
}
