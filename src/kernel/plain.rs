//! One step of plain [`Grid`]s. It needs no change of layout, so it wins when few steps are wanted.
//!
//! A strip of rows is copied once for each sideways offset of a neighbour: under most rules, shifted one cell east, not
//! at all, and one cell west. The cells of each line are then at the same bit of the copies' words.

use super::isa::Task;
use super::slide::{Lines, Slide, shared};
use super::vector::{LANES, Lanes, Vector};
use super::{Field, Kernel};
use crate::base::error::Result;
use crate::base::memory::{Budget, Claim};
use crate::model::grid::{Grid, low_bits};
use crate::model::topology::Edges;

/// Words in a strip: its copies should fit in the first-level cache.
const STRIP_WORDS: usize = 768;
/// The rows above and below a strip are copied too, which this many rows make up for.
const FEWEST_STRIP_ROWS: usize = 12;

#[derive(Debug)]
pub(crate) struct PlainStepper {
    /// For each layer: what a strip becomes, and then its copies, from the western neighbours to the eastern ones.
    copies: Vec<Lanes>,
    scratch: Vec<Lanes>,
    _room: Claim,
}

/// The sizes of a strip.
struct Strip {
    rows: usize,
    /// The words before the first copy, from one copy to the next, and from one layer to the next.
    source: usize,
    gap: usize,
    layer: usize,
}

impl Strip {
    fn new([width, rows]: [usize; 2], kernel: &Kernel) -> Self {
        let (stride, range) = (width.div_ceil(64), kernel.range);
        let rows = (STRIP_WORDS / stride / kernel.layers).max(FEWEST_STRIP_ROWS).min(rows);
        let [source, gap] = [rows, rows + 2 * range].map(|rows| (rows * stride).next_multiple_of(LANES) + LANES);
        Self { rows, source, gap, layer: source + (2 * range + 1) * gap }
    }
}

impl PlainStepper {
    /// For up to so many rows of a width at a time.
    pub fn new(sides: [usize; 2], kernel: &Kernel, budget: &Budget) -> Result<Self> {
        let _room = budget.claim(Self::bytes_for(sides, kernel))?;
        let copies = vec![Lanes::default(); Strip::new(sides, kernel).layer * kernel.layers / LANES];
        Ok(Self { copies, scratch: Vec::new(), _room })
    }

    pub fn bytes_for(sides: [usize; 2], kernel: &Kernel) -> u64 {
        let layers = kernel.layers + usize::from(!kernel.is_binary());
        (Strip::new(sides, kernel).layer * layers * size_of::<u64>()) as u64
    }

    /// Writes the generation after `from`, which is odd or even, to `to`: whole rows of each layer, from row `top` on.
    pub fn step(&mut self, kernel: &Kernel, from: &[Grid], edges: Edges, odd: bool, top: usize, to: &mut [&mut [u64]]) {
        kernel.isa.run(Step { stepper: self, kernel, from, edges, odd, top, to });
    }
}

struct Step<'a, 'b> {
    stepper: &'a mut PlainStepper,
    kernel: &'a Kernel,
    from: &'a [Grid],
    edges: Edges,
    odd: bool,
    top: usize,
    to: &'a mut [&'b mut [u64]],
}

impl Task for Step<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { stepper: PlainStepper { copies, scratch, .. }, kernel, from, edges, odd, top, to } = self;
        let (width, stride, words) = (from[0].width(), from[0].stride(), Lanes::words_mut(copies));
        let (height, used) = (to[0].len() / stride, low_bits((width - 1) % 64 + 1));
        let (Strip { rows, source, gap, layer }, routine) =
            (Strip::new([width, height], kernel), kernel.routine(Lines::Apart, odd));
        for first in (0..height).step_by(rows) {
            let count = rows.min(height - first);
            for (grid, words) in from.iter().zip(words.chunks_exact_mut(layer)) {
                copy_strip(grid, edges, top + first, count, kernel.range, &mut words[source..]);
            }
            let length = (count * stride).next_multiple_of(LANES);
            let field = Field { words: shared(words), layer, source, length, across: gap, down: stride };
            kernel.step_field(field, scratch, |from, to| {
                routine.run(Slide { from, to, gap, pitch: stride, count, width: stride })
            });
            for (to, words) in to.iter_mut().zip(words.chunks_exact(layer)) {
                let to = &mut to[first * stride..][..count * stride];
                to.copy_from_slice(&words[..count * stride]);
                for row in to.chunks_exact_mut(stride) {
                    row[stride - 1] &= used;
                }
            }
        }
    }
}

/// Fills the copies with so many `rows` from `top`, and those within the `range` on either side.
#[inline(always)]
fn copy_strip(grid: &Grid, edges: Edges, top: usize, rows: usize, range: usize, copies: &mut [u64]) {
    let (stride, [width, height], gap) = (grid.stride(), grid.sides(), copies.len() / (2 * range + 1));
    let (western, rest) = copies.split_at_mut(range * gap);
    let (middle, eastern) = rest.split_at_mut(gap);
    let middle = &mut middle[..(rows + 2 * range) * stride];
    middle[range * stride..][..rows * stride].copy_from_slice(&grid.words()[top * stride..][..rows * stride]);
    for row in (0..range).chain(range + rows..2 * range + rows) {
        let (y, row) = ((top + row) as isize - range as isize, &mut middle[row * stride..][..stride]);
        if edges == Edges::Joined || (0..height as isize).contains(&y) {
            row.copy_from_slice(grid.row(y.rem_euclid(height as isize) as usize));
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
