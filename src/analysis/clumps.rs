//! Ash whose ships have gone too far for 64 bits. It is taken in *clumps*, each with a census of its own, and the clumps
//! must be drawing no nearer to each other.

use super::ash::{ending, objects_of};
use super::identity::Identity;
use super::period::Period;
use super::search::Search;
use crate::analysis::objects::{BYTES_PER_CELL, Cell, Census, Effort, Finder};
use crate::base::error::Result;
use crate::model::topology::Shift;
use crate::quadtree::{Frozen, Walk};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

/// A clump's cells lie within 2 to the first of these powers of its anchor. Anchors are apart by 2 to the second.
const CLUMP_BITS: u64 = 40;
const GAP_BITS: u64 = 44;
const MOST_CLUMPS: usize = 1 << 10;
const MOST_CELLS: u64 = 1 << 20;
const EFFORT: Effort = Effort { steps: u64::MAX, cells: 1 << 16, reach: 64 };
/// Two clumps must be apart along one of these lines.
const DIRECTIONS: [[i64; 2]; 4] = [[1, 0], [0, 1], [1, 1], [1, -1]];

struct Clump {
    anchor: Shift,
    census: Census,
}

impl Search<'_> {
    /// The answer for such a pattern, if it has settled already. No object may take more than `most` steps to repeat.
    pub(super) fn settled_far_apart(&mut self, finder: &mut Finder, most: u64) -> Result<Option<Identity>> {
        let population = self.population();
        let count = population.to_u64().filter(|&count| count <= MOST_CELLS);
        let Some(_room) = count.and_then(|count| self.claim_if_possible(count * BYTES_PER_CELL)) else {
            return Ok(None);
        };
        let cells = Walk::new(self.simulation.with_shown(|store, layers| Frozen::new(store, layers, store.budget()))?);
        let Some(clumps) = clumps(cells, self.simulation.generation().bit(0), finder, most) else { return Ok(None) };
        if !clumps
            .iter()
            .enumerate()
            .all(|(index, clump)| clumps[..index].iter().all(|other| clump.stays_clear_of(other)))
        {
            return Ok(None);
        }
        let together = |all: Option<_>, own: Option<_>| {
            let ((period, velocity), (own_period, own_velocity)) = all.zip(own)?;
            (velocity == own_velocity).then(|| (Integer::lcm(&period, &own_period), velocity))
        };
        let whole = clumps.iter().map(|clump| clump.census.period()).reduce(together).flatten();
        let repeats = whole.map(|(period, velocity)| Period::at_velocity(0, period, velocity));
        let apgcode = repeats.as_ref().map(|it| it.oversized_apgcode(&population));
        let objects =
            clumps.iter().flat_map(|clump| objects_of(&clump.census, 0, &clump.anchor, &finder.physics)).collect();
        Ok(Some(Identity { apgcode, ..ending(repeats, 0, population, objects) }))
    }
}

fn clumps(cells: Walk, odd: bool, finder: &mut Finder, most: u64) -> Option<Vec<Clump>> {
    let mut lists = Vec::<(Shift, Vec<Cell>)>::new();
    for (_, place) in cells {
        let from = |anchor: &Shift| {
            let near = |axis: usize| Some(&place[axis] - &anchor[axis]).filter(|at| at.bits() <= CLUMP_BITS)?.to_i64();
            Some(Cell { x: near(0)?, y: near(1)? })
        };
        match lists.iter_mut().rev().find_map(|(anchor, list)| Some((from(anchor)?, list))) {
            Some((cell, list)) => list.push(cell),
            None => lists.push((place, vec![Cell { x: 0, y: 0 }])),
        }
        (lists.len() <= MOST_CLUMPS).then_some(())?;
    }
    let clump = |(anchor, mut cells): (Shift, Vec<Cell>)| {
        cells.sort_unstable();
        Some(Clump { census: finder.census(&cells, &cells, odd, Effort { steps: most, ..EFFORT })?, anchor })
    };
    lists.into_iter().map(clump).collect()
}

impl Clump {
    fn stays_clear_of(&self, other: &Self) -> bool {
        DIRECTIONS.into_iter().any(|[east, south]| {
            let gap = (&self.anchor[0] - &other.anchor[0]) * east + (&self.anchor[1] - &other.anchor[1]) * south;
            let way = if gap > BigInt::ZERO { 1 } else { -1 };
            let speed = |[dx, dy, steps]: [i64; 3]| (way * (dx * east + dy * south), steps);
            let keeps_ahead = |(cells, steps): (i64, i64)| {
                other.census.velocities().map(speed).all(|(theirs, per)| cells * per >= theirs * steps)
            };
            gap.bits() > GAP_BITS && self.census.velocities().map(speed).all(keeps_ahead)
        })
    }
}
