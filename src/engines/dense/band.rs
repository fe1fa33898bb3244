//! One thread's share of a woven torus.
//!
//! A band of rows is cut into eight strips, one in each lane, so a vector is full however narrow the grid is. A short
//! strip ends with a copy of the next strip's first row. (A torus with too few rows for that is one strip, woven
//! abreast.) Before a pass that reaches d cells, each strip gets a halo of d rows from the strips above and below it. The pass
//! leaves the strips nearer the start of the buffer. Each layer has its own part of that.

use super::loom::{Loom, Scratch, Split};
use crate::base::error::Result;
use crate::base::memory::{Budget, Buffer};
use crate::kernel::census::Hash;
use crate::kernel::sweep::Sweep;
use crate::kernel::{Kernel, LANES, Lanes, Routine, Task, Vector};
use crate::model::grid::Grid;
use std::ops::Range;

/// Vectors that stay in the first-level cache from one step to the next.
const BLOCK_VECTORS: usize = 256;
/// Each step of a block reads two rows more than it writes, which this many rows make up for.
const FEWEST_BLOCK_ROWS: usize = 2;
/// Passes between moves of the strips back down the buffer: more cost less copying, and more cache.
const PASSES_PER_MOVE: usize = 4;

#[derive(Debug)]
pub(super) struct Band {
    /// The rows of the torus that the band holds: more than the range for each strip.
    pub span: Range<usize>,
    strips: Split,
    /// All ones in the lanes whose strips are long.
    long_strips: Lanes,
    /// Vectors in a row.
    stride: usize,
    buffer: Buffer<Lanes>,
    layers: usize,
    /// The vectors from one layer to the next.
    layer: usize,
    scratch: Vec<Lanes>,
    /// Where in a layer the strips start now.
    top: usize,
    /// The highest value of `top` that leaves room for a halo below.
    home: usize,
    block_rows: usize,
    walled_rows: Vec<(isize, Lanes)>,
}

/// A band's first and last rows in each layer, for its neighbours' halos.
#[derive(Clone, Debug, Default)]
pub(super) struct Hems {
    first: Vec<u64>,
    last: Vec<u64>,
}

impl Hems {
    /// For each layer.
    pub fn bytes_for(loom: &Loom, reach: usize) -> usize {
        (2 * reach + 1) * loom.weave.stride * size_of::<u64>()
    }
}

/// Work on a band.
pub(super) enum Chore<'a> {
    /// Takes the cells of a torus of so many rows. A grid that is smaller lies in its north-west corner.
    Weave(&'a [Grid], usize),
    /// Writes a layer as whole rows of so many words, from the band's first, perhaps with stray bits in their padding.
    Unweave { layer: usize, words: &'a mut [u64], stride: usize },
    /// Hashes the cells, and counts those of each row.
    Census(&'a mut u64, &'a mut [u64]),
    /// Steps a band that is the whole torus, in passes of some depth.
    Run { kernel: &'a Kernel, steps: u64, depth: usize, odd: bool },
    /// One pass, given the hems of the bands above and below.
    Pass { kernel: &'a Kernel, steps: usize, odd: bool, neighbours: [&'a Hems; 2] },
}

impl Task for (&mut Band, &Loom, Chore<'_>) {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (band, loom, chore) = self;
        match chore {
            Chore::Weave(grids, height) => band.weave::<V>(loom, grids, height),
            Chore::Unweave { layer, words, stride } => band.unweave::<V>(loom, layer, words, stride),
            Chore::Census(hash, counts) => *hash = band.census::<V>(loom, counts),
            Chore::Run { kernel, mut steps, depth, odd } => {
                let mut routines = loom.weave.routines(kernel, odd);
                while steps > 0 {
                    let pass = steps.min(depth as u64);
                    band.pass::<V>(loom, kernel, routines, pass as usize, None);
                    routines = if pass % 2 == 1 { [routines[1], routines[0]] } else { routines };
                    steps -= pass;
                }
            }
            Chore::Pass { kernel, steps, odd, neighbours } => {
                band.pass::<V>(loom, kernel, loom.weave.routines(kernel, odd), steps, Some(neighbours))
            }
        }
    }
}

impl Band {
    /// The torus has `height` rows, of which those from `open_height` on are walls. `reach` is the farthest that a
    /// pass reaches, and less than the rows of a short strip.
    pub fn new(
        span: Range<usize>,
        [height, open_height]: [usize; 2],
        loom: &Loom,
        reach: usize,
        layers: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let (strips, stride) = (Split::new(span.len(), loom.strips()), loom.weave.stride);
        let in_lanes = |has: &dyn Fn(usize) -> bool| {
            Lanes(std::array::from_fn(|lane| u64::from(has(lane % loom.strips())).wrapping_neg()))
        };
        let open = |y: isize| {
            (
                y,
                in_lanes(&|strip| {
                    (((span.start + strips.start(strip)) as isize + y).rem_euclid(height as isize) as usize)
                        < open_height
                }),
            )
        };
        let rows = if open_height < height { -(reach as isize)..(strips.longest + reach) as isize } else { 0..0 };
        let walled_rows = rows.map(open).filter(|(_, open)| open.0 != [!0; LANES]).collect();
        let (home, mut buffer) = ((PASSES_PER_MOVE * reach * (stride + 1)).max(BLOCK_VECTORS / 2), Buffer::new(budget));
        let layer = home + (strips.longest + reach) * stride;
        buffer.room_for(layers * layer)?;
        Ok(Self {
            long_strips: in_lanes(&|strip| strip < strips.long_parts),
            span,
            strips,
            stride,
            buffer,
            layers,
            layer,
            scratch: Vec::new(),
            top: home,
            home,
            block_rows: if layers * strips.longest * stride <= 2 * BLOCK_VECTORS {
                usize::MAX / 2
            } else {
                (BLOCK_VECTORS / stride).max(FEWEST_BLOCK_ROWS * loom.weave.ghosts)
            },
            walled_rows,
        })
    }

    /// What its scratch grows to under a rule with more than two states.
    pub fn scratch_bytes(&self, reach: usize) -> usize {
        (self.block_rows.min(self.strips.longest + 2 * reach) + 3) * self.stride * size_of::<Lanes>()
    }

    /// Where some of the strips' rows are now.
    #[inline(always)]
    fn rows(&self, layer: usize, rows: Range<usize>) -> Range<usize> {
        let top = layer * self.layer + self.top;
        top + rows.start * self.stride..top + rows.end * self.stride
    }

    #[inline(always)]
    fn weave<V: Vector>(&mut self, loom: &Loom, grids: &[Grid], height: usize) {
        let length = self.layers * self.layer;
        self.buffer.make_present(length - self.buffer.len());
        self.buffer.as_vec().resize(length, Lanes::default());
        let mut scratch = Scratch::new();
        for (layer, grid) in grids.iter().enumerate() {
            for y in 0..self.strips.longest {
                let row = |strip: usize| {
                    Some((self.span.start + self.strips.start(strip) + y) % height).filter(|&y| y < grid.height())
                };
                let rows = std::array::from_fn(|lane| row(lane % loom.strips()).map_or(&[][..], |y| grid.row(y)));
                let woven = self.rows(layer, y..y + 1);
                loom.weave::<V>(rows, &mut self.buffer[woven], &mut scratch);
            }
        }
    }

    #[inline(always)]
    fn unweave<V: Vector>(&self, loom: &Loom, layer: usize, words: &mut [u64], stride: usize) {
        let mut scratch = Scratch::new();
        for y in 0..self.strips.longest {
            loom.unweave::<V>(&self.buffer[self.rows(layer, y..y + 1)], &mut scratch);
            for strip in (0..loom.strips()).filter(|&strip| y < self.strips.length(strip)) {
                let start = (self.strips.start(strip) + y) * stride;
                let row = words.get_mut(start..start + stride).unwrap_or_default();
                row.iter_mut().zip(&scratch.plain).for_each(|(word, vector)| *word = vector.0[strip]);
            }
        }
    }

    #[inline(always)]
    fn census<V: Vector>(&self, loom: &Loom, counts: &mut [u64]) -> u64 {
        let (mut hash, ghosts) = (Hash::<V>::new(), loom.weave.ghosts);
        for layer in 0..self.layers {
            for y in 0..self.strips.longest {
                let [words @ .., last] = &self.buffer[self.rows(layer, y..y + 1)][ghosts..self.stride - ghosts] else {
                    break;
                };
                let mut in_lanes = last.get::<V>().and(loom.weave.long_runs.get()).populations();
                hash.add(last.get());
                for word in words {
                    in_lanes = in_lanes.plus(word.get::<V>().populations());
                    hash.add(word.get());
                }
                for (lane, count) in in_lanes.words().into_iter().enumerate() {
                    let strip = lane % loom.strips();
                    if y < self.strips.length(strip) {
                        counts[self.strips.start(strip) + y] += count;
                    }
                }
            }
        }
        hash.finish()
    }

    pub fn publish(&self, reach: usize, Hems { first, last }: &mut Hems) {
        let end = self.strips.length(LANES - 1);
        first.clear();
        last.clear();
        for layer in 0..self.layers {
            first.extend(self.buffer[self.rows(layer, 0..reach + 1)].iter().map(|vector| vector.0[0]));
            last.extend(self.buffer[self.rows(layer, end - reach..end)].iter().map(|vector| vector.0[LANES - 1]));
        }
    }

    #[inline(always)]
    fn pass<V: Vector>(
        &mut self,
        loom: &Loom,
        kernel: &Kernel,
        routines: [&Routine; 2],
        steps: usize,
        neighbours: Option<[&Hems; 2]>,
    ) {
        // As constants, these figures save a small grid of two states a fifth of its time.
        if kernel.is_binary() {
            self.pass_with::<V>(loom, kernel, routines, steps, neighbours, [1, 1]);
        } else {
            self.pass_with::<V>(loom, kernel, routines, steps, neighbours, [kernel.layers, kernel.range]);
        }
    }

    #[inline(always)]
    fn pass_with<V: Vector>(
        &mut self,
        loom: &Loom,
        kernel: &Kernel,
        routines: [&Routine; 2],
        steps: usize,
        neighbours: Option<[&Hems; 2]>,
        [layers, range]: [usize; 2],
    ) {
        let (height, stride, reach) = (self.strips.longest, self.stride, steps * range);
        let halo = reach * stride;
        if self.top < halo + reach {
            for layer in 0..layers {
                let cells = self.rows(layer, 0..height);
                self.buffer.copy_within(cells, layer * self.layer + self.home);
            }
            self.top = self.home;
        }
        for layer in 0..layers {
            let Range { start, end } = self.rows(layer, 0..height + reach);
            let (above, rest) = self.buffer[start - halo..end].split_at_mut(halo);
            let (cells, below) = rest.split_at_mut(height * stride);
            if loom.weave.is_abreast {
                above.copy_from_slice(&cells[cells.len() - halo..]);
                below.copy_from_slice(&cells[..halo]);
            } else {
                wrap_strips::<V>([above, cells, below], stride, self.long_strips.get());
            }
            if let Some([over, under]) = neighbours {
                let copied_row = if self.strips.long_parts < LANES { stride } else { 0 };
                let over = &over.last[(layer + 1) * over.last.len() / layers - halo..];
                let under = &under.first[layer * under.first.len() / layers + copied_row..];
                above.iter_mut().zip(over).for_each(|(vector, &word)| vector.0[0] = word);
                below.iter_mut().zip(under).for_each(|(vector, &word)| vector.0[LANES - 1] = word);
            }
        }
        self.top -= halo + reach;
        loom.weave.sweep::<V>(
            Sweep {
                vectors: &mut self.buffer[self.top..],
                layer: self.layer,
                rows: height,
                steps,
                kernel,
                routines,
                scratch: &mut self.scratch,
                block_rows: self.block_rows,
                walled_rows: &self.walled_rows,
            },
            [layers, range],
        );
    }
}

/// Fills each strip's halos from the strips in the lanes beside it, the last lane lying above the first.
#[inline(always)]
fn wrap_strips<V: Vector>([above, cells, below]: [&mut [Lanes]; 3], stride: usize, long: V) {
    let tail = cells.len() - above.len();
    for ((halo, if_long), if_short) in above.iter_mut().zip(&cells[tail..]).zip(&cells[tail - stride..]) {
        halo.set(long.select(if_long.get(), if_short.get()).previous_lanes());
    }
    let follows_long = long.previous_lanes();
    for ((halo, if_long), if_short) in below.iter_mut().zip(&*cells).zip(&cells[stride..]) {
        halo.set(follows_long.select(if_long.get(), if_short.get()).next_lanes());
    }
}
