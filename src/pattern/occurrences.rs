//! The places where `find` found a pattern.

use super::seams::Views;
use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use crate::model::transform::Transform;
use crate::quadtree::LiveCells;
use num_bigint::BigInt;

/// How many places are sorted at a time. More would take more memory.
const SORTED_PLACES: usize = 1 << 17;
/// The heap memory that a coordinate beyond 64 bits takes, apart from its digits.
const FAR_BYTES: u64 = 64;

/// A place where a pattern was found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrence {
    /// The westmost column of its live cells there. Across a twisted edge, this corner may lie outside the grid.
    pub x: BigInt,
    /// Their northmost row.
    pub y: BigInt,
    /// How it is turned or flipped there.
    pub transform: Transform,
}

/// An iterator over the places where a pattern was found, in no stated order. Each is worked out only when it is asked
/// for, since there may be too many to list.
#[derive(Debug)]
pub struct Occurrences {
    pub(super) places: LiveCells,
    pub(super) transforms: Vec<Transform>,
    /// Drops the repeats of a place that lies across an edge. Only a finite grid with a shift or a twist has any.
    pub(super) views: Option<Views>,
    pub(super) budget: Budget,
}

impl Iterator for Occurrences {
    type Item = Occurrence;

    fn next(&mut self) -> Option<Occurrence> {
        let mut all = self.places.by_ref().map(|(tree, corner)| (corner, self.transforms[tree]));
        let ([x, y], transform) =
            all.find(|(corner, transform)| self.views.as_ref().is_none_or(|it| it.is_chosen(corner, *transform)))?;
        Some(Occurrence { x, y, transform })
    }
}

impl Occurrences {
    /// Visits all the places, in batches of 131,072 that are each in reading order.
    ///
    /// # Errors
    /// If memory runs out, or whatever `visit` returns.
    pub fn for_each_sorted(mut self, mut visit: impl FnMut(Occurrence) -> Result<()>) -> Result<()> {
        let (mut batch, mut digits) = (BudgetVec::new(&self.budget), self.budget.empty_claim());
        loop {
            for Occurrence { x, y, transform } in self.by_ref().take(SORTED_PLACES) {
                let [y, x] = [y, x].map(Coordinate::from);
                digits.grow(x.heap_bytes() + y.heap_bytes()).and_then(|()| batch.push((y, x, transform)))?;
            }
            if batch.is_empty() {
                return Ok(());
            }
            batch.sort_unstable();
            for (y, x, transform) in batch.as_vec().drain(..) {
                visit(Occurrence { x: x.into(), y: y.into(), transform })?;
            }
            digits.shrink(0);
        }
    }
}

/// A `BigInt` that sorts in the same order, and takes a quarter of the memory if it fits in 64 bits.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Coordinate {
    FarBelow(Box<BigInt>),
    Near(i64),
    FarAbove(Box<BigInt>),
}

impl Coordinate {
    fn heap_bytes(&self) -> u64 {
        match self {
            Self::Near(_) => 0,
            Self::FarBelow(at) | Self::FarAbove(at) => FAR_BYTES + at.bits() / 8,
        }
    }
}

impl From<BigInt> for Coordinate {
    fn from(at: BigInt) -> Self {
        let far = if at < BigInt::ZERO { Self::FarBelow } else { Self::FarAbove };
        i64::try_from(&at).map_or_else(|_| far(Box::new(at)), Self::Near)
    }
}

impl From<Coordinate> for BigInt {
    fn from(at: Coordinate) -> Self {
        match at {
            Coordinate::Near(at) => at.into(),
            Coordinate::FarBelow(at) | Coordinate::FarAbove(at) => *at,
        }
    }
}
