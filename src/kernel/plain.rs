//! One step of a torus held as a plain [`Grid`]. It needs no change of layout, so it wins when few steps are wanted.
//!
//! A strip of rows is copied three times, shifted one cell east, not at all, and one cell west. Every neighbour of a
//! word is then a whole word at a fixed distance, and the strip is stepped as one flat array, whatever its width.

use super::logic::Logic;
use super::vector::{LANES, Vector};
use super::{Kernel, Stepper};
use crate::model::grid::Grid;

/// Words in a strip: three copies should fit in the first-level cache.
const STRIP_WORDS: usize = 1024;
/// The rows above and below a strip are copied too, which this many rows make up for.
const FEWEST_STRIP_ROWS: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct PlainStepper {
    kernel: Kernel,
    /// Each cell's west neighbour, the cell itself, and its east neighbour.
    copies: [Vec<u64>; 3],
}

impl PlainStepper {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, copies: Default::default() }
    }

    /// Writes the generation after `from` to `to`, which has the same size.
    pub fn step(&mut self, from: &Grid, to: &mut Grid) {
        self.kernel.run(Step { copies: &mut self.copies, from, to });
        to.clear_padding();
    }
}

struct Step<'a> {
    copies: &'a mut [Vec<u64>; 3],
    from: &'a Grid,
    to: &'a mut Grid,
}

impl Stepper for Step<'_> {
    #[inline(always)]
    fn step<V: Vector, L: Logic<V>>(self, mut logic: L) {
        let stride = self.from.stride();
        let strip_rows = (STRIP_WORDS / stride).max(FEWEST_STRIP_ROWS);
        for (strip, out) in self.to.words_mut().chunks_mut(strip_rows * stride).enumerate() {
            copy_strip(self.from, strip * strip_rows, out.len() / stride, self.copies);
            let [west, middle, east] = &*self.copies;
            let (whole, rest) = out.as_chunks_mut::<LANES>();
            let mut last = [0; LANES];
            for (out, at) in whole.iter_mut().chain([&mut last]).zip((0..).step_by(LANES)) {
                let (centre, below) = (at + stride, at + 2 * stride);
                let north = L::line(load(west, at), load(middle, at), load(east, at));
                let here = L::line(load(west, centre), load(middle, centre), load(east, centre));
                let south = L::line(load(west, below), load(middle, below), load(east, below));
                *out = logic.next(north, here, south, load(middle, centre)).words();
            }
            rest.copy_from_slice(&last[..rest.len()]);
        }
    }
}

#[inline(always)]
fn load<V: Vector>(words: &[u64], at: usize) -> V {
    V::load(words[at..].first_chunk().expect("the copies end with a spare vector"))
}

/// Fills the three copies with `rows` rows from `top`, and the row on either side.
#[inline(always)]
fn copy_strip(grid: &Grid, top: usize, rows: usize, [west, middle, east]: &mut [Vec<u64>; 3]) {
    let (stride, height) = (grid.stride(), grid.height());
    middle.clear();
    middle.extend_from_slice(grid.row(top.checked_sub(1).unwrap_or(height - 1)));
    middle.extend_from_slice(&grid.words()[top * stride..][..rows * stride]);
    middle.extend_from_slice(grid.row(if top + rows < height { top + rows } else { 0 }));
    middle.extend_from_slice(&[0; LANES]);
    west.resize(middle.len(), 0);
    east.resize(middle.len(), 0);
    let (earlier, later) = (&middle[..middle.len() - 1], &middle[1..]);
    for (((west, east), earlier), later) in west[1..].iter_mut().zip(east.iter_mut()).zip(earlier).zip(later) {
        *west = later << 1 | earlier >> 63;
        *east = earlier >> 1 | later << 63;
    }
    let last_bit = (grid.width() - 1) % 64;
    for row in 0..rows + 2 {
        let (first, last) = (row * stride, row * stride + stride - 1);
        west[first] = middle[first] << 1 | middle[last] >> last_bit;
        east[last] = middle[last] >> 1 | (middle[first] & 1) << last_bit;
    }
}
