//! What a rule of long range does: the sum that it takes around each cell, and the sums at which the cell lives.

use super::shape::{NAMED_SHAPES, Shape};
use crate::model::rule::{CENTRE, Rule};
use crate::model::symmetry::Symmetry;
use std::ops::RangeInclusive;

/// A set of counts, as a list of intervals.
pub(super) type Intervals = Vec<RangeInclusive<i64>>;

/// A rule of the Larger than Life or HROT family.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RangeRule {
    /// The farthest that a neighbour lies along either axis.
    pub range: usize,
    pub states: usize,
    pub(super) shape: Shape,
    /// The sums at which a cell lives, in terms of the literal cells.
    pub(super) sums: RangeCounts,
    /// The sum of all the weights, which is a cell's sum when every cell is alive.
    pub(super) total: i64,
    /// The rule's notation, in a form that Golly reads as the same rule.
    pub notation: String,
}

/// The sums at which a cell is born and survives. A cell's sum is the total of [`RangeRule::weight`] over the cells in
/// state 1 around it, including itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct RangeCounts {
    pub birth: Intervals,
    pub survival: Intervals,
}

fn contains(counts: &Intervals, count: i64) -> bool {
    counts.iter().any(|interval| interval.contains(&count))
}

/// Returns all the counts from `least` to `most` that are not in `counts`.
fn complement(mut counts: Intervals, [least, most]: [i64; 2]) -> Intervals {
    counts.sort_by_key(|interval| *interval.start());
    let (mut gaps, mut next) = (Vec::new(), least);
    for interval in counts {
        gaps.push(next..=most.min(interval.start() - 1));
        next = next.max(interval.end() + 1);
    }
    gaps.into_iter().chain([next..=most]).filter(|gap| !gap.is_empty()).collect()
}

impl RangeRule {
    /// Returns what a live cell adds to the sum of the cell that it lies `x` east and `y` south of.
    pub fn weight(&self, [x, y]: [i64; 2]) -> i64 {
        let range = self.range as i64;
        match &self.shape {
            Shape::Named(index) => NAMED_SHAPES[*index].1(x, y, range).into(),
            Shape::Weights(weights) => weights[((y + range) * (2 * range + 1) + x + range) as usize].into(),
        }
    }

    /// Returns the offset of every cell within range, in reading order.
    pub fn offsets(&self) -> impl Iterator<Item = [i64; 2]> + use<> {
        let range = self.range as i64;
        (-range..=range).flat_map(move |y| (-range..=range).map(move |x| [x, y]))
    }

    /// Returns the least and the greatest sum that a cell can have.
    pub fn extremes(&self) -> [i64; 2] {
        let weights = self.offsets().map(|offset| self.weight(offset));
        weights.fold([0; 2], |[least, most], weight| [least + weight.min(0), most + weight.max(0)])
    }

    pub fn has_symmetry(&self, symmetry: Symmetry) -> bool {
        self.offsets().all(|offset| self.weight(offset) == self.weight(symmetry.of_offset(offset)))
    }

    /// Returns whether empty space is alive at an `odd` or an even generation, as [`Rule::background`] does.
    pub fn background(&self, odd: bool) -> bool {
        self.states == 2 && contains(&self.sums.birth, 0) && (odd || contains(&self.sums.survival, self.total))
    }

    /// Returns the sums at which a stored cell is born and survives, in a step from an `odd` or an even generation.
    pub fn on_stored_cells(&self, odd: bool) -> RangeCounts {
        let RangeCounts { mut birth, mut survival } = self.sums.clone();
        if self.background(odd) {
            // The stored cells are the dead ones, so each stored sum is the total less the literal sum.
            let lacking = |counts: Intervals| {
                counts.into_iter().map(|interval| self.total - interval.end()..=self.total - interval.start()).collect()
            };
            (birth, survival) = (lacking(survival), lacking(birth));
        }
        if self.background(!odd) {
            // After the step the stored cells will be the dead ones, so every outcome is reversed.
            let extremes = self.extremes();
            (birth, survival) = (complement(birth, extremes), complement(survival, extremes));
        }
        RangeCounts { birth, survival }
    }

    /// Returns the equivalent rule on 3 x 3 cells, if this one has two states and a range of 1.
    pub fn as_rule(&self) -> Option<Rule> {
        let lives = |cells: usize| {
            let live = self.offsets().filter(|&offset| cells & Rule::weight(offset) != 0);
            let sum = live.map(|offset| self.weight(offset)).sum();
            contains(if cells & CENTRE == 0 { &self.sums.birth } else { &self.sums.survival }, sum)
        };
        (self.range == 1 && self.states == 2).then(|| Rule::from_fn(lives))
    }
}
