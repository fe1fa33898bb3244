//! Whether the orbits of a census ever disturb each other.
//!
//! `box_tree.rs` finds the span of time in which each pair is close. Stepping their cells through that span shows
//! whether they behave together as they would alone.

use super::box_tree::Velocity;
use super::cells::{Cell, ListRule, REACH};
use super::census::Census;
use crate::model::rect64::Rect64;
use num_integer::Integer;

/// Orbits that are close for more steps than this are taken to collide, without being checked.
const LONGEST_ENCOUNTER: i128 = 1 << 24;
/// Orbits that are close later than this are taken to collide, without being checked.
const LATEST_ENCOUNTER: i128 = 1 << 61;
const EVER: i128 = i128::MAX;

impl Census {
    /// Returns each velocity that some orbit has, once.
    pub fn velocities(&self) -> impl Iterator<Item = Velocity> {
        self.boxes.velocities()
    }

    /// Calls `visit` with the indices of each pair of orbits that have the same velocity and at some time have a
    /// neighbour in common.
    pub(super) fn for_each_touching_pair(&self, mut visit: impl FnMut(usize, usize)) {
        self.boxes.for_each_pair_keeping_pace(&mut |pair @ [a, b], _, _| {
            let period = self.orbits[a].orbit.period().lcm(&self.orbits[b].orbit.period());
            if i128::from(period) > LONGEST_ENCOUNTER || (0..period).any(|time| self.are_within_reach(pair, time)) {
                visit(a, b);
            }
        });
    }

    /// Returns whether it is proved that no orbit will ever disturb another.
    pub(super) fn is_final(&self, list_rule: &ListRule) -> bool {
        let mut is_final = true;
        self.boxes.for_each_crossing(0..EVER, &mut |pair, times, window| {
            let is_known = times.end < LATEST_ENCOUNTER && times.end - times.start < LONGEST_ENCOUNTER;
            if !is_known || (times.start as i64..times.end as i64).any(|time| self.disturb(pair, time, list_rule)) {
                (is_final, *window) = (false, 0..0);
            }
        });
        is_final
    }

    /// Returns the earliest time, no earlier than `-steps`, from which the orbits would have reached time 0
    /// undisturbed.
    pub fn undisturbed_since(&self, steps: i64, list_rule: &ListRule) -> i64 {
        let mut since = -steps;
        self.boxes.for_each_crossing(since.into()..0, &mut |pair, times, window| {
            if let Some(last) =
                (times.start as i64..times.end as i64).rfind(|&time| self.disturb(pair, time, list_rule))
            {
                (since, window.start) = (last + 1, (last + 1).into());
            }
        });
        since
    }

    /// Returns whether two orbits have cells within [`REACH`] of each other at `time`.
    fn are_within_reach(&self, pair: [usize; 2], time: i64) -> bool {
        let [mut small, mut large] = pair.map(|index| &self.orbits[index]);
        if small.bounds_at(time).distance(large.bounds_at(time)) > REACH as u64 {
            return false;
        }
        if small.population_at(time) > large.population_at(time) {
            (small, large) = (large, small);
        }
        let (phase, [x, y]) = large.phase_at(time);
        let cells = &large.orbit.phases[phase];
        let has_beside = |cell: Cell| {
            cells
                .get(cells.partition_point(|&other| other < cell.moved([-REACH, 0])))
                .is_some_and(|&other| other <= cell.moved([REACH, 0]))
        };
        small.cells_at(time).any(|cell| (-REACH..=REACH).any(|dy| has_beside(cell.moved([-x, dy - y]))))
    }

    /// Returns whether, in the space between two orbits, the step from `time` differs from what the orbits would do
    /// alone. Any other orbit that is near that space is stepped with them.
    fn disturb(&self, pair: [usize; 2], time: i64, list_rule: &ListRule) -> bool {
        if !self.are_within_reach(pair, time) {
            return false;
        }
        let [one, other] = pair.map(|index| self.orbits[index].bounds_at(time).grown(1));
        let between = one.intersection(other).expect("they are within reach");
        let near: Vec<_> = self.orbits.iter().filter(|placed| placed.bounds_at(time).distance(between) <= 1).collect();
        let within = |area: Rect64| move |cell: &Cell| area.contains(Rect64::new([cell.x, cell.y], [1; 2]));
        let [now, next] = [(time, between.grown(1)), (time + 1, between)].map(|(time, area)| {
            let mut cells: Vec<_> = near.iter().flat_map(|placed| placed.cells_at(time)).filter(within(area)).collect();
            cells.sort_unstable();
            cells
        });
        let overlap = now.windows(2).any(|pair| pair[0] == pair[1]);
        overlap || !list_rule.step(&now, near[0].orbit.is_odd_at(time)).into_iter().filter(within(between)).eq(next)
    }
}
