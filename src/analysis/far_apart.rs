//! Identifying ash whose spaceships have gone too far for 64-bit coordinates.
//!
//! The cells are divided into groups that are very far apart, and each group gets a census of its own. The pattern has
//! settled if every group has, and no two groups are drawing nearer to each other.

use super::ash::{objects_of, settled_identity};
use super::identity::Identity;
use super::period::Period;
use super::search::Search;
use crate::analysis::objects::{BYTES_PER_CELL, Cell, Census, CensusLimits, CensusTaker};
use crate::base::error::Result;
use crate::model::rect::Shift;
use crate::quadtree::{Frozen, LiveCells};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

/// A group's cells lie within 2 to this power of its anchor.
const GROUP_BITS: u64 = 40;
/// The anchors of two groups must be at least 2 to this power apart.
const GAP_BITS: u64 = 44;
const MOST_GROUPS: usize = 1 << 10;
const MOST_CELLS: u64 = 1 << 20;
const LIMITS: CensusLimits = CensusLimits { steps: u64::MAX, cells: 1 << 16, reach: 64 };
/// Two groups must be apart, and stay apart, along one of these directions.
const DIRECTIONS: [[i64; 2]; 4] = [[1, 0], [0, 1], [1, 1], [1, -1]];

/// Cells that are near one another, as a census whose coordinates are measured from `anchor`.
struct Group {
    anchor: Shift,
    census: Census,
}

impl Search<'_> {
    /// Returns the identity of a far-flung pattern if it has settled already, with no period longer than `max_steps`.
    pub(super) fn identify_far_apart(
        &mut self,
        census_taker: &mut CensusTaker,
        max_steps: u64,
    ) -> Result<Option<Identity>> {
        let population = self.population();
        let count = population.to_u64().filter(|&count| count <= MOST_CELLS);
        let Some(_room) = count.and_then(|count| self.claim_if_possible(count * BYTES_PER_CELL)) else {
            return Ok(None);
        };
        let cells =
            LiveCells::new(self.simulation.with_shown(|store, layers| Frozen::new(store, layers, store.budget()))?);
        let Some(groups) = find_groups(cells, self.simulation.generation().bit(0), census_taker, max_steps) else {
            return Ok(None);
        };
        if !groups
            .iter()
            .enumerate()
            .all(|(index, group)| groups[..index].iter().all(|other| group.stays_clear_of(other)))
        {
            return Ok(None);
        }
        let together = |all: Option<_>, own: Option<_>| {
            let ((period, velocity), (own_period, own_velocity)) = all.zip(own)?;
            (velocity == own_velocity).then(|| (Integer::lcm(&period, &own_period), velocity))
        };
        let whole = groups.iter().map(|group| group.census.period()).reduce(together).flatten();
        let repeats = whole.map(|(period, velocity)| Period::at_velocity(0, period, velocity));
        let apgcode = repeats.as_ref().map(|it| it.oversized_apgcode(&population));
        let objects = groups
            .iter()
            .flat_map(|group| objects_of(&group.census, 0, &group.anchor, &census_taker.list_rule))
            .collect();
        Ok(Some(Identity { apgcode, ..settled_identity(repeats, 0, population, objects) }))
    }
}

/// Divides `cells` into groups, and takes a census of each. Returns `None` if there are too many, or one has not
/// settled.
fn find_groups(cells: LiveCells, odd: bool, census_taker: &mut CensusTaker, max_steps: u64) -> Option<Vec<Group>> {
    let mut lists = Vec::<(Shift, Vec<Cell>)>::new();
    for (_, place) in cells {
        let from = |anchor: &Shift| {
            let near = |axis: usize| Some(&place[axis] - &anchor[axis]).filter(|at| at.bits() <= GROUP_BITS)?.to_i64();
            Some(Cell { x: near(0)?, y: near(1)? })
        };
        match lists.iter_mut().rev().find_map(|(anchor, list)| Some((from(anchor)?, list))) {
            Some((cell, list)) => list.push(cell),
            None => lists.push((place, vec![Cell { x: 0, y: 0 }])),
        }
        (lists.len() <= MOST_GROUPS).then_some(())?;
    }
    let group = |(anchor, mut cells): (Shift, Vec<Cell>)| {
        cells.sort_unstable();
        Some(Group {
            census: census_taker.census(&cells, &cells, odd, CensusLimits { steps: max_steps, ..LIMITS })?,
            anchor,
        })
    };
    lists.into_iter().map(group).collect()
}

impl Group {
    /// Returns whether, along some direction, this group is far ahead of `other` and nothing in `other` is catching up.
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
