//! Steps a rule that counts over a wide neighbourhood. For most shapes the time does not depend on the range.
//!
//! The idea is that of a summed-area table. Take running sums of the cells along some directions. A count is then a few
//! of those sums, added and subtracted: the *taps*. For a square the directions are across and down, and the taps are
//! at its four corners:
//!
//! ```text
//!   +1  .  . -1
//!    .  #  #  #       # is the neighbourhood. The numbers are the weights of the taps,
//!    .  #  #  #       of which the last lies on the neighbourhood's own corner.
//!   -1  #  # +1
//! ```
//!
//! For a diamond the directions are the diagonals. In general the taps are what is left of the weights once they have
//! been differenced along each direction, so every set of directions is tried, and the cheapest is used. The sums may
//! overflow, as long as the counts do not.

use super::byte_grid::with_room;
use crate::kernel::vector::{LANES, SimdTask, Vector};
use crate::model::range::{self, RangeRule};
use num_traits::{AsPrimitive, WrappingAdd, WrappingMul, WrappingSub};
use std::ops::RangeInclusive;

/// An offset as (south, east), so that offsets sort in reading order.
type Offset = [i64; 2];
/// The offset and the weight of each tap.
type Taps = Vec<(Offset, i64)>;

const ACROSS: Offset = [0, 1];
const DIRECTIONS: [Offset; 5] = [[1, 0], ACROSS, [1, 1], [1, -1], [2, 0]];
/// A running sum costs about as much as this many taps.
const TAPS_PER_SUM: usize = 3;
/// The number of cells that are counted together.
const CHUNK: usize = 64;

/// A long-range rule, with the directions and taps that count its neighbourhood.
#[derive(Debug)]
pub(super) struct RangeCounter {
    range: usize,
    /// The farthest from all live cells that a cell can be born, if that is less than the range.
    pub birth_range: Option<usize>,
    last_state: u8,
    /// The directions along which running sums are taken.
    directions: Vec<Offset>,
    /// The taps, with their offsets from the neighbourhood's north-west corner.
    taps: Taps,
    /// The greatest possible count, less the least.
    spread: u64,
    /// The counts that give birth and survival, for steps from even generations and for steps from odd ones.
    phases: [range::RangeCounts; 2],
}

/// Buffers for running sums of three widths. A rule uses the narrowest that can tell its counts apart.
#[derive(Debug, Default)]
pub(super) struct SumBuffers(Vec<u8>, Vec<u16>, Vec<u32>);

trait Sum: Copy + Default + Ord + From<u8> + WrappingAdd + WrappingSub + WrappingMul + 'static {}
impl<T: Copy + Default + Ord + From<u8> + WrappingAdd + WrappingSub + WrappingMul + 'static> Sum for T {}

/// Returns the taps that give the same count as `taps` once running sums have been taken along `[dy, dx]`. A cell is
/// its running sum less that of the cell before it, so each tap becomes two, and many of those cancel.
fn differenced(taps: &Taps, [dy, dx]: Offset) -> Taps {
    let mut all = [taps.iter().map(|&([y, x], weight)| ([y - dy, x - dx], -weight)).collect(), taps.clone()].concat();
    all.sort_by_key(|&(offset, _)| offset);
    let sums = all.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|&(_, weight)| weight).sum()));
    sums.filter(|&(_, weight)| weight != 0).collect()
}

/// Returns the cheapest subset of `directions` to take running sums along, and what `taps` then become.
fn cheapest(taps: Taps, directions: &[Offset]) -> (Vec<Offset>, Taps) {
    let Some((&direction, others)) = directions.split_first() else { return (Vec::new(), taps) };
    let (mut with, without) = (cheapest(differenced(&taps, direction), others), cheapest(taps, others));
    with.0.push(direction);
    std::cmp::min_by_key(without, with, |(directions, taps)| TAPS_PER_SUM * directions.len() + taps.len())
}

/// Returns the farthest from all live cells that a cell can be born, if that is less than the range. A cell that lies
/// beyond all the live cells sees only a few columns or rows of them, which may be too few for a birth.
fn birth_range(rule: &RangeRule, phases: &[range::RangeCounts; 2]) -> Option<usize> {
    let fewest = phases.iter().flat_map(|phase| &phase.birth).map(|counts| *counts.start()).min().unwrap_or(i64::MAX);
    let mut lines = [vec![0; 2 * rule.range + 1], vec![0; 2 * rule.range + 1]];
    for offset in rule.offsets() {
        (0..2).for_each(|axis| lines[axis][(offset[axis] + rule.range as i64) as usize] += rule.weight(offset).max(0));
    }
    let is_enough = |seen: &[i64]| seen.iter().sum::<i64>() >= fewest;
    let suffices =
        |count: usize| lines.iter().any(|all| is_enough(&all[..count]) || is_enough(&all[all.len() - count..]));
    let lines_needed = (0..=rule.range).find(|&count| suffices(count)).unwrap_or(rule.range + 1);
    (lines_needed > 1).then_some(rule.range + 1 - lines_needed)
}

impl RangeCounter {
    pub fn new(rule: &RangeRule) -> Self {
        let (range, [least, most]) = (rule.range as i64, rule.extremes());
        let weight = |[y, x]: Offset| {
            if x.max(y) <= 2 * range && x.min(y) >= 0 { rule.weight([x - range, y - range]) } else { 0 }
        };
        // A list of all the weights would be long, so the first difference is taken as they are read.
        let starting_with = |first: usize| {
            let ([dy, dx], cells) =
                (DIRECTIONS[first], (-2..=2 * range).flat_map(|y| (-1..=2 * range + 1).map(move |x| [y, x])));
            let taps = cells.map(|[y, x]| ([y, x], weight([y, x]) - weight([y + dy, x + dx]))).filter(|tap| tap.1 != 0);
            let taps: Taps = taps.take(1 << 16).collect();
            let (directions, taps) = (taps.len() < 1 << 16).then(|| cheapest(taps, &DIRECTIONS[first + 1..]))?;
            Some(([directions, vec![DIRECTIONS[first]]].concat(), taps))
        };
        let choices = (0..DIRECTIONS.len()).filter_map(starting_with);
        let best = choices.min_by_key(|(directions, taps)| TAPS_PER_SUM * directions.len() + taps.len());
        let plain =
            || rule.offsets().map(|[x, y]| ([y + range, x + range], rule.weight([x, y]))).filter(|tap| tap.1 != 0);
        let is_better = |(_, taps): &(_, Taps)| plain().nth(taps.len()).is_some();
        let (directions, taps) = best.filter(is_better).unwrap_or_else(|| (Vec::new(), plain().collect()));
        let possible = |counts: &[RangeInclusive<i64>]| {
            let clipped = counts.iter().map(|counts| least.max(*counts.start())..=most.min(*counts.end()));
            clipped.filter(|counts| !counts.is_empty()).collect()
        };
        let phases = [false, true].map(|odd| {
            let range::RangeCounts { birth, survival } = rule.on_stored_cells(odd);
            range::RangeCounts { birth: possible(&birth), survival: possible(&survival) }
        });
        Self {
            range: rule.range,
            birth_range: birth_range(rule, &phases),
            last_state: (rule.states - 1) as u8,
            directions,
            taps,
            spread: most.abs_diff(least),
            phases,
        }
    }

    pub fn bytes_per_sum(&self) -> usize {
        (self.spread.max(1).ilog2() as usize / 8 + 1).next_power_of_two()
    }

    pub fn seconds_per_cell(&self) -> f64 {
        0.15e-9 + ((self.taps.len() + TAPS_PER_SUM * self.directions.len()) * self.bytes_per_sum()) as f64 * 8e-12
    }
}

/// The task of taking one step from `current` to `next`.
pub(super) struct RangeStep<'a> {
    pub counter: &'a RangeCounter,
    pub current: &'a [u8],
    pub stride: usize,
    /// The width and height of the new cells.
    pub inner: [usize; 2],
    pub odd: bool,
    pub next: &'a mut [u8],
    pub sums: &'a mut SumBuffers,
}

impl SimdTask for RangeStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { counter, current, stride, inner, odd, next, sums } = self;
        match counter.bytes_per_sum() {
            1 => counter.step::<V, _>(current, stride, inner, odd, next, &mut sums.0),
            2 => counter.step::<V, _>(current, stride, inner, odd, next, &mut sums.1),
            _ => counter.step::<V, _>(current, stride, inner, odd, next, &mut sums.2),
        }
    }
}

impl RangeCounter {
    /// Takes one step. The rows are treated as one long row, in which a direction is just a distance.
    #[inline(always)]
    fn step<V: Vector, T: Sum>(
        &self,
        current: &[u8],
        stride: usize,
        [width, height]: [usize; 2],
        odd: bool,
        next: &mut [u8],
        sums: &mut Vec<T>,
    ) where
        i64: AsPrimitive<T>,
    {
        let range::RangeCounts { birth, survival } = &self.phases[usize::from(odd)];
        let distance = |[y, x]: Offset| y * stride as i64 + x;
        // Taps may lie before the first cell, where the sums are zero.
        let (before, length) =
            (self.directions.iter().map(|&along| distance(along) as usize).sum(), (height + 2 * self.range) * stride);
        let sums = with_room(sums, before + length + CHUNK);
        sums[..before].fill(T::default());
        self.sum_up::<V, T>(&current[..length.next_multiple_of(CHUNK)], &mut sums[before..], distance);
        for start in (0..height).flat_map(|y| (0..width).step_by(CHUNK).map(move |x| y * stride + x)) {
            let mut counts = [T::default(); CHUNK];
            for &(offset, weight) in &self.taps {
                let sums = &sums[((before + start) as i64 + distance(offset)) as usize..][..CHUNK];
                let pairs = counts.iter_mut().zip(sums);
                match weight {
                    1 => pairs.for_each(
                        #[inline(always)]
                        |(count, sum)| *count = count.wrapping_add(sum),
                    ),
                    -1 => pairs.for_each(
                        #[inline(always)]
                        |(count, sum)| *count = count.wrapping_sub(sum),
                    ),
                    _ => pairs.for_each(
                        #[inline(always)]
                        |(count, sum)| *count = count.wrapping_add(&sum.wrapping_mul(&weight.as_())),
                    ),
                }
            }
            let (is_born, survives) = (members(&counts, birth), members(&counts, survival));
            let (states, next) = (&current[start + self.range * (stride + 1)..][..CHUNK], &mut next[start..][..CHUNK]);
            for at in 0..CHUNK {
                let older = if states[at] == self.last_state { 0 } else { states[at].wrapping_add(1) };
                let older = if (states[at] == 1) & (survives[at] == 1) { 1 } else { older };
                next[at] = if states[at] == 0 { is_born[at] } else { older };
            }
        }
    }

    /// Fills `sums` with the running sums of the live cells of `current`, along each direction in turn.
    #[inline(always)]
    fn sum_up<V: Vector, T: Sum>(&self, current: &[u8], sums: &mut [T], distance: impl Fn(Offset) -> i64) {
        let (sums, mut total) = (&mut sums[..current.len()], T::default());
        if self.directions.contains(&ACROSS) {
            for (states, sums) in current.as_chunks::<CHUNK>().0.iter().zip(sums.as_chunks_mut::<CHUNK>().0) {
                let within = running_sums::<V>(states);
                for at in 0..CHUNK {
                    sums[at] = total.wrapping_add(&within[at].into());
                }
                total = total.wrapping_add(&within[CHUNK - 1].into());
            }
        } else {
            for (sum, &state) in sums.iter_mut().zip(current) {
                *sum = u8::from(state == 1).into();
            }
        }
        for &along in self.directions.iter().filter(|&&along| along != ACROSS) {
            let mut runs = sums.chunks_mut(distance(along) as usize);
            let mut earlier = runs.next().unwrap_or_default();
            for run in runs {
                for (sum, earlier) in run.iter_mut().zip(&*earlier) {
                    *sum = sum.wrapping_add(earlier);
                }
                earlier = run;
            }
        }
    }
}

/// Returns, for each of `states`, how many cells are in state 1 up to and including it. No byte can overflow into the
/// next, so a lane sums eight at once.
#[inline(always)]
fn running_sums<V: Vector>(states: &[u8; CHUNK]) -> [u8; CHUNK] {
    const EARLIER_LANES: [u64; LANES] = [0, !0 >> 56, !0 >> 48, !0 >> 40, !0 >> 32, !0 >> 24, !0 >> 16, !0 >> 8];
    let alive = V::find_bytes(states, 1);
    let mut sums =
        V::of_bytes(&V::bits_to_bytes(alive, 0, 1)).plus(V::splat(alive).and(V::load(&EARLIER_LANES)).populations());
    for shift in [8, 16, 32] {
        sums = sums.plus(sums.shl(shift));
    }
    sums.bytes()
}

/// Returns a 1 for each of `counts` that is in `set`, and a 0 for each of the others.
#[inline(always)]
fn members<T: Sum>(counts: &[T; CHUNK], set: &[RangeInclusive<i64>]) -> [u8; CHUNK]
where
    i64: AsPrimitive<T>,
{
    let mut members = [0; CHUNK];
    for interval in set {
        let (least, spread): (T, T) = (interval.start().as_(), (interval.end() - interval.start()).as_());
        for (member, count) in members.iter_mut().zip(counts) {
            *member |= u8::from(count.wrapping_sub(&least) <= spread);
        }
    }
    members
}
