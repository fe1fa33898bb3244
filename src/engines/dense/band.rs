//! A *band* is one thread's share of the rows of a woven torus.
//!
//! A band is cut into eight *strips*, one in each lane, so that a vector is full however narrow the grid is. A short
//! strip ends with a copy of the next strip's first row. Before a pass whose steps reach d cells, each strip gets a
//! *halo* of d rows from the strips above and below it. This is a band of 30 rows, before a pass that reaches 2 cells:
//!
//! ```text
//!           lane 0    1    2   ...    6     7
//!   halo        ^     2    6         22    25       ^ and v come from the bands above and below.
//!               ^     3    7         23    26
//!           -----------------------------------
//!               0     4    8         24    27       Each line here is one woven row.
//!   strips      1     5    9         25    28
//!               2     6   10         26    29
//!               3     7   11        (27)   (v)      Strips 6 and 7 are short.
//!           -----------------------------------
//!   halo        4     8   12         28     v
//!               5     9   13         29     v
//! ```
//!
//! A torus with too few rows for eight strips is one strip, whose rows each span all the lanes.
//!
//! A pass works in place, and leaves the strips nearer the start of their layer's part of the buffer. After a few
//! passes they are copied back.

use super::weaver::{Scratch, Split, Weaver};
use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use crate::kernel::counts::VectorHash;
use crate::kernel::woven::WovenPass;
use crate::kernel::{Kernel, LANES, Lanes, RuleLoop, SimdTask, Vector};
use crate::model::bitmap::Bitmap;
use std::ops::Range;

/// The number of vectors that can be expected to stay in the first-level cache from one step to the next.
const BLOCK_VECTORS: usize = 256;
/// The fewest rows in a cache block, at a range of 1. Each step of a block reads two rows more than it writes.
const FEWEST_BLOCK_ROWS: usize = 2;
/// The number of passes after which the strips are copied back. More passes cost less copying, but more cache.
const PASSES_PER_MOVE: usize = 4;

#[derive(Debug)]
pub(super) struct Band {
    /// The rows of the torus that the band holds. Each strip has more of them than the rule's range.
    pub span: Range<usize>,
    strips: Split,
    /// All ones in the lanes whose strips are long.
    long_strips: Lanes,
    /// The number of vectors in a row.
    stride: usize,
    buffer: BudgetVec<Lanes>,
    layers: usize,
    /// The number of vectors from one layer to the next.
    layer_pitch: usize,
    scratch: Vec<Lanes>,
    /// The index, within a layer, at which the strips start at present.
    top: usize,
    /// The highest value of `top` that leaves room for a halo below.
    home: usize,
    /// The number of rows that go through all the steps of a pass together, so as to stay in the cache.
    block_rows: usize,
    /// The rows that are walls in some strips, each with a mask of the lanes in which it is not.
    walled_rows: Vec<(isize, Lanes)>,
}

/// A copy of a band's first and last rows in each layer, from which the neighbouring bands fill their halos.
#[derive(Clone, Debug, Default)]
pub(super) struct EdgeRows {
    first: Vec<u64>,
    last: Vec<u64>,
}

impl EdgeRows {
    /// Returns the memory that one layer's edge rows take, for passes that reach `reach` cells.
    pub fn bytes_for(weaver: &Weaver, reach: usize) -> usize {
        (2 * reach + 1) * weaver.layout.stride * size_of::<u64>()
    }
}

/// The things that a band does with SIMD code.
pub(super) enum BandTask<'a> {
    /// Takes the cells from plain bitmaps, for a torus with this many rows. A smaller grid is its north-west corner.
    Weave(&'a [Bitmap], usize),
    /// Writes the band's rows of `layer` as plain rows of `stride` words, perhaps with stray bits in their padding.
    Unweave { layer: usize, words: &'a mut [u64], stride: usize },
    /// Sets the first argument to a hash of the cells, and adds the population of each row to the second.
    HashAndCount(&'a mut u64, &'a mut [u64]),
    /// Steps a band that is the whole torus, in passes of `depth` steps.
    Run { kernel: &'a Kernel, steps: u64, depth: usize, odd: bool },
    /// Makes one pass, given the edge rows of the bands above and below.
    Pass { kernel: &'a Kernel, steps: usize, odd: bool, neighbours: [&'a EdgeRows; 2] },
}

impl SimdTask for (&mut Band, &Weaver, BandTask<'_>) {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (band, weaver, task) = self;
        match task {
            BandTask::Weave(bitmaps, height) => band.weave::<V>(weaver, bitmaps, height),
            BandTask::Unweave { layer, words, stride } => band.unweave::<V>(weaver, layer, words, stride),
            BandTask::HashAndCount(hash, counts) => *hash = band.hash_and_count::<V>(weaver, counts),
            BandTask::Run { kernel, mut steps, depth, odd } => {
                let mut rule_loops = weaver.layout.rule_loops(kernel, odd);
                while steps > 0 {
                    let pass = steps.min(depth as u64);
                    band.pass::<V>(weaver, kernel, rule_loops, pass as usize, None);
                    rule_loops = if pass % 2 == 1 { [rule_loops[1], rule_loops[0]] } else { rule_loops };
                    steps -= pass;
                }
            }
            BandTask::Pass { kernel, steps, odd, neighbours } => {
                band.pass::<V>(weaver, kernel, weaver.layout.rule_loops(kernel, odd), steps, Some(neighbours))
            }
        }
    }
}

impl Band {
    /// Returns a band for the rows `span` of a torus. That has `height` rows, of which those from `open_height` on are
    /// walls. `reach` is the farthest that a pass reaches, and must be less than the rows of a short strip.
    pub fn new(
        span: Range<usize>,
        [height, open_height]: [usize; 2],
        weaver: &Weaver,
        reach: usize,
        layers: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let (strips, stride) = (Split::new(span.len(), weaver.strips()), weaver.layout.stride);
        let in_lanes = |has: &dyn Fn(usize) -> bool| {
            Lanes(std::array::from_fn(|lane| u64::from(has(lane % weaver.strips())).wrapping_neg()))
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
        let (home, mut buffer) =
            ((PASSES_PER_MOVE * reach * (stride + 1)).max(BLOCK_VECTORS / 2), BudgetVec::new(budget));
        let layer_pitch = home + (strips.longest + reach) * stride;
        buffer.reserve(layers * layer_pitch)?;
        Ok(Self {
            long_strips: in_lanes(&|strip| strip < strips.long_parts),
            span,
            strips,
            stride,
            buffer,
            layers,
            layer_pitch,
            scratch: Vec::new(),
            top: home,
            home,
            block_rows: if layers * strips.longest * stride <= 2 * BLOCK_VECTORS {
                usize::MAX / 2
            } else {
                (BLOCK_VECTORS / stride).max(FEWEST_BLOCK_ROWS * weaver.layout.ghosts)
            },
            walled_rows,
        })
    }

    /// Returns the memory that the band's `scratch` grows to under a rule with more than two states.
    pub fn scratch_bytes(&self, reach: usize) -> usize {
        (self.block_rows.min(self.strips.longest + 2 * reach) + 3) * self.stride * size_of::<Lanes>()
    }

    /// Returns where in the buffer some `rows` of the strips are at present.
    #[inline(always)]
    fn rows(&self, layer: usize, rows: Range<usize>) -> Range<usize> {
        let top = layer * self.layer_pitch + self.top;
        top + rows.start * self.stride..top + rows.end * self.stride
    }

    #[inline(always)]
    fn weave<V: Vector>(&mut self, weaver: &Weaver, bitmaps: &[Bitmap], height: usize) {
        let length = self.layers * self.layer_pitch;
        self.buffer.prefault(length - self.buffer.len());
        self.buffer.as_vec().resize(length, Lanes::default());
        let mut scratch = Scratch::new();
        for (layer, bitmap) in bitmaps.iter().enumerate() {
            for y in 0..self.strips.longest {
                let row = |strip: usize| {
                    Some((self.span.start + self.strips.start(strip) + y) % height).filter(|&y| y < bitmap.height())
                };
                let rows = std::array::from_fn(|lane| row(lane % weaver.strips()).map_or(&[][..], |y| bitmap.row(y)));
                let woven = self.rows(layer, y..y + 1);
                weaver.weave::<V>(rows, &mut self.buffer[woven], &mut scratch);
            }
        }
    }

    #[inline(always)]
    fn unweave<V: Vector>(&self, weaver: &Weaver, layer: usize, words: &mut [u64], stride: usize) {
        let mut scratch = Scratch::new();
        for y in 0..self.strips.longest {
            weaver.unweave::<V>(&self.buffer[self.rows(layer, y..y + 1)], &mut scratch);
            for strip in (0..weaver.strips()).filter(|&strip| y < self.strips.length(strip)) {
                let start = (self.strips.start(strip) + y) * stride;
                let row = words.get_mut(start..start + stride).unwrap_or_default();
                row.iter_mut().zip(&scratch.plain).for_each(|(word, vector)| *word = vector.0[strip]);
            }
        }
    }

    /// Adds the population of each row to `counts`, and returns a hash of the cells.
    #[inline(always)]
    fn hash_and_count<V: Vector>(&self, weaver: &Weaver, counts: &mut [u64]) -> u64 {
        let (mut hash, ghosts) = (VectorHash::<V>::new(), weaver.layout.ghosts);
        for layer in 0..self.layers {
            for y in 0..self.strips.longest {
                let [words @ .., last] = &self.buffer[self.rows(layer, y..y + 1)][ghosts..self.stride - ghosts] else {
                    break;
                };
                let mut in_lanes = last.get::<V>().and(weaver.layout.long_sections.get()).populations();
                hash.add(last.get());
                for word in words {
                    in_lanes = in_lanes.plus(word.get::<V>().populations());
                    hash.add(word.get());
                }
                for (lane, count) in in_lanes.words().into_iter().enumerate() {
                    let strip = lane % weaver.strips();
                    if y < self.strips.length(strip) {
                        counts[self.strips.start(strip) + y] += count;
                    }
                }
            }
        }
        hash.finish()
    }

    /// Copies the rows that the neighbouring bands need for a pass that reaches `reach` cells.
    pub fn copy_edge_rows(&self, reach: usize, EdgeRows { first, last }: &mut EdgeRows) {
        let end = self.strips.length(LANES - 1);
        first.clear();
        last.clear();
        for layer in 0..self.layers {
            first.extend(self.buffer[self.rows(layer, 0..reach + 1)].iter().map(|vector| vector.0[0]));
            last.extend(self.buffer[self.rows(layer, end - reach..end)].iter().map(|vector| vector.0[LANES - 1]));
        }
    }

    /// Fills the halos, and takes `steps` steps. Without `neighbours` the band is the whole torus, and wraps round.
    #[inline(always)]
    fn pass<V: Vector>(
        &mut self,
        weaver: &Weaver,
        kernel: &Kernel,
        rule_loops: [&RuleLoop; 2],
        steps: usize,
        neighbours: Option<[&EdgeRows; 2]>,
    ) {
        // Making the layers and the range constants saves a small two-state grid a fifth of its time.
        if kernel.is_binary() {
            self.pass_with::<V>(weaver, kernel, rule_loops, steps, neighbours, [1, 1]);
        } else {
            self.pass_with::<V>(weaver, kernel, rule_loops, steps, neighbours, [kernel.layers, kernel.range]);
        }
    }

    #[inline(always)]
    fn pass_with<V: Vector>(
        &mut self,
        weaver: &Weaver,
        kernel: &Kernel,
        rule_loops: [&RuleLoop; 2],
        steps: usize,
        neighbours: Option<[&EdgeRows; 2]>,
        [layers, range]: [usize; 2],
    ) {
        let (height, stride, reach) = (self.strips.longest, self.stride, steps * range);
        let halo = reach * stride;
        if self.top < halo + reach {
            for layer in 0..layers {
                let cells = self.rows(layer, 0..height);
                self.buffer.copy_within(cells, layer * self.layer_pitch + self.home);
            }
            self.top = self.home;
        }
        for layer in 0..layers {
            let Range { start, end } = self.rows(layer, 0..height + reach);
            let (above, rest) = self.buffer[start - halo..end].split_at_mut(halo);
            let (cells, below) = rest.split_at_mut(height * stride);
            if weaver.layout.spans_lanes {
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
        weaver.layout.step::<V>(
            WovenPass {
                vectors: &mut self.buffer[self.top..],
                layer_pitch: self.layer_pitch,
                rows: height,
                steps,
                kernel,
                rule_loops,
                scratch: &mut self.scratch,
                block_rows: self.block_rows,
                walled_rows: &self.walled_rows,
            },
            [layers, range],
        );
    }
}

/// Fills each strip's halos, `above` and `below`, from the strips in the lanes beside it. The last lane lies above the
/// first. `long` has all ones in the lanes whose strips are long.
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
