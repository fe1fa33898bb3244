//! The islands engine's inner loop. It steps one small island, whose surroundings are assumed to alternate between two
//! states, until the island repeats or disturbs them. `engines::islands` explains the idea and its terms.

use super::Kernel;
use super::scan::{LineLayout, LineScan};
use super::vector::{LANES, Lanes, SimdTask, Vector};
use crate::model::bitmap::Bitmap;

/// A small bitmap in vectors. Each column of words is cut into eight strips, one in each lane, so that the rows above
/// and below a vector are whole vectors. Row y of a column is lane `y / depth` of its vector `y % depth`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LaneBitmap {
    vectors: Vec<Lanes>,
    /// The number of vectors in a column.
    depth: usize,
}

impl LaneBitmap {
    /// Makes this a copy of `bitmap`.
    pub fn fill(&mut self, bitmap: &Bitmap) {
        self.depth = bitmap.height().div_ceil(LANES);
        self.vectors.clear();
        self.vectors.resize(bitmap.stride() * self.depth, Lanes::default());
        for (lane, strip) in bitmap.words().chunks(self.depth * bitmap.stride()).enumerate() {
            for (y, row) in strip.chunks(bitmap.stride()).enumerate() {
                row.iter().enumerate().for_each(|(column, &word)| self.vectors[column * self.depth + y].0[lane] = word);
            }
        }
    }

    /// Copies the cells back into the `words` of a bitmap of the size that [`Self::fill`] was given.
    pub fn write(&self, words: &mut [u64]) {
        let stride = self.vectors.len() / self.depth;
        for (lane, strip) in words.chunks_mut(self.depth * stride).enumerate() {
            for (y, row) in strip.chunks_mut(stride).enumerate() {
                row.iter_mut()
                    .enumerate()
                    .for_each(|(column, word)| *word = self.vectors[column * self.depth + y].0[lane]);
            }
        }
    }
}

/// An island that is being stepped.
#[derive(Default)]
pub(crate) struct IslandState {
    /// The island's own cells, which follow the rule. All the others are held at their values in `quiet`.
    pub active: LaneBitmap,
    /// The quiet cells that touch the island. Stepping stops if the rule would make one of them differ from `quiet`.
    pub border: LaneBitmap,
    /// The values of the quiet cells at even steps, and at odd steps.
    pub quiet: [LaneBitmap; 2],
    /// The cells at the present step.
    pub now: LaneBitmap,
    /// The cells at some earlier even step. Stepping stops if they come back.
    pub saved: LaneBitmap,
    pub step: u64,
    /// Whether step 0 is an odd generation.
    starts_odd: bool,
    lines: Vec<Lanes>,
}

impl IslandState {
    /// Returns empty buffers, for islands whose step 0 is an `odd` or an even generation.
    pub fn starting(odd: bool) -> Self {
        Self { starts_odd: odd, ..Self::default() }
    }
}

/// Why the stepping of an island stopped.
pub(crate) enum StopReason {
    /// The island has reached the step that was asked for.
    ReachedStep,
    /// Some cells of the border are no longer quiet. Their new values are in `now`.
    Escaped,
    /// The island is in its saved state again, at an even step.
    Repeated,
}

impl Kernel {
    /// Steps `island` up to step `until`, or until it repeats or escapes.
    pub fn step_island(&self, island: &mut IslandState, until: u64) -> StopReason {
        self.isa.run((self, island, until))
    }
}

impl SimdTask for (&Kernel, &mut IslandState, u64) {
    type Output = StopReason;

    #[inline(always)]
    fn run<V: Vector>(self) -> StopReason {
        let (kernel, island, until) = self;
        // Nearly all islands have one column, and get a loop in which that is a constant.
        match island.now.vectors.len() / island.now.depth {
            1 => step_until::<V>(kernel, island, until, 1),
            columns => step_until::<V>(kernel, island, until, columns),
        }
    }
}

#[inline(always)]
fn step_until<V: Vector>(kernel: &Kernel, island: &mut IslandState, until: u64, columns: usize) -> StopReason {
    let IslandState { active, border, quiet: [even, odd], now, saved, step, starts_odd, lines } = island;
    let (depth, now) = (now.depth, &mut now.vectors[..columns * now.depth]);
    let [active, border, saved, even, odd] =
        [active, border, saved, even, odd].map(|bitmap| &bitmap.vectors[..now.len()]);
    let (gap, layout) = (columns * (depth + 2), if columns == 1 { LineLayout::Packed } else { LineLayout::Apart });
    let rule_loops = kernel.rule_loops(layout, *starts_odd);
    lines.resize(lines.len().max(3 * gap), Lanes::default());
    let lines = &mut lines[..3 * gap];
    while *step < until {
        if columns == 1 {
            lay_out(
                &mut lines[..depth + 2],
                #[inline(always)]
                |y| now[y].get::<V>(),
            );
        } else {
            (0..columns)
                .for_each(|column| lay_out_apart::<V>(now, depth, column, &mut lines[column * (depth + 2)..], gap));
        }
        rule_loops[*step as usize % 2].run(LineScan::in_place(
            Lanes::words_mut(lines),
            LANES * gap,
            LANES,
            gap - 2,
            LANES,
        ));
        *step += 1;
        let (quiet, mut any_disturbed, mut differs) =
            (if step.is_multiple_of(2) { even } else { odd }, V::splat(0), V::splat(0));
        for column in 0..columns {
            for at in column * depth..(column + 1) * depth {
                let (next, quiet) = (lines[at + 2 * column].get::<V>(), quiet[at].get::<V>());
                let (disturbed, kept) =
                    (next.xor(quiet).and(border[at].get()), active[at].get::<V>().select(next, quiet));
                now[at].set(kept.xor(disturbed));
                (any_disturbed, differs) = (any_disturbed.or(disturbed), differs.or(kept.xor(saved[at].get())));
            }
        }
        if any_disturbed.any_lane() != 0 {
            return StopReason::Escaped;
        }
        if step.is_multiple_of(2) && differs.any_lane() == 0 {
            return StopReason::Repeated;
        }
    }
    StopReason::ReachedStep
}

/// Fills `lines` with the vectors that `row` gives, and one more at each end, from the strips above and below.
#[inline(always)]
fn lay_out<V: Vector>(lines: &mut [Lanes], row: impl Fn(usize) -> V) {
    let [above, own @ .., below] = lines else { unreachable!("there is a line for each end") };
    let mut cells = row(0);
    below.set(cells.next_lanes());
    for (y, line) in own.iter_mut().enumerate() {
        cells = row(y);
        line.set(cells);
    }
    above.set(cells.previous_lanes());
}

/// Lays out one `column` of an island that has several: its cells' west neighbours, then the cells, and then their east
/// neighbours, each `gap` vectors after the one before.
#[inline(always)]
fn lay_out_apart<V: Vector>(now: &[Lanes], depth: usize, column: usize, lines: &mut [Lanes], gap: usize) {
    let first = column * depth;
    let [west, own, east] = [first.wrapping_sub(depth), first, first + depth]
        .map(|first| now.get(first..).and_then(|rows| rows.get(..depth)));
    lay_out(
        &mut lines[..depth + 2],
        #[inline(always)]
        |y| row::<V>(own, y).shl(1).or(row::<V>(west, y).shr(63)),
    );
    lay_out(
        &mut lines[gap..][..depth + 2],
        #[inline(always)]
        |y| row::<V>(own, y),
    );
    lay_out(
        &mut lines[2 * gap..][..depth + 2],
        #[inline(always)]
        |y| row::<V>(own, y).shr(1).or(row::<V>(east, y).shl(63)),
    );
}

/// Returns vector `y` of `column`, or dead cells if there is no such column.
#[inline(always)]
fn row<V: Vector>(column: Option<&[Lanes]>, y: usize) -> V {
    if let Some(rows) = column { rows[y].get() } else { V::splat(0) }
}
