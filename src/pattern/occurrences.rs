//! The places where a pattern was found.

use super::seams::Views;
use crate::base::error::Result;
use crate::base::memory::{Budget, Buffer};
use crate::model::transform::Transform;
use crate::quadtree::Walk;
use num_bigint::BigInt;

/// Places are sorted so many at a time.
const SORTED_PLACES: usize = 1 << 17;
/// What a coordinate that is not near takes, beside its digits.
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

/// All the places where a pattern was found, in no stated order. They are listed only as they are asked for, since there
/// may be no end of them.
#[derive(Debug)]
pub struct Occurrences {
    pub(super) places: Walk,
    pub(super) transforms: Vec<Transform>,
    /// It is needed on a finite grid whose copies do not lie straight beside it.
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
    /// Visits them all, 131,072 at a time in reading order.
    ///
    /// # Errors
    /// If memory runs out, or whatever `visit` returns.
    pub fn for_each_sorted(mut self, mut visit: impl FnMut(Occurrence) -> Result<()>) -> Result<()> {
        let (mut batch, mut digits) = (Buffer::new(&self.budget), self.budget.empty_claim());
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

/// A long number that usually takes a quarter of the room, and sorts alike.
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
