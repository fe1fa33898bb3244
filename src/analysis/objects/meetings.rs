//! Whether the bodies of a census ever meet.
//!
//! Each keeps within a box that glides at its velocity. Two such boxes are close for one span of time at most, which is
//! a matter of arithmetic, and only in that span are the cells themselves looked at. The boxes of each velocity are put
//! in a tree of larger boxes, so most pairs are never considered.

use super::census::{Census, REACH};
use super::orbit::Body;
use super::shape::{Cell, Physics};
use crate::model::area::Area;
use num_integer::Integer;
use std::collections::BTreeMap;
use std::ops::Range;

/// Bodies that are close for longer than this, or later than that, are taken to meet.
const LONGEST_ENCOUNTER: i128 = 1 << 24;
const LATEST_ENCOUNTER: i128 = 1 << 61;
const EVER: i128 = i128::MAX;

type Velocity = [i64; 3];
/// Gets two bodies, and the times in the window at which they are close. It may narrow the window.
type Visitor<'a> = dyn FnMut([usize; 2], Range<i128>, &mut Range<i128>) + 'a;

/// A box at time 0, around some bodies with one velocity.
struct Convoy {
    hull: Area,
    members: Members,
}

enum Members {
    One(usize),
    Two(Box<[Convoy; 2]>),
}

pub(super) struct Traffic(Vec<(Velocity, Convoy)>);

impl Traffic {
    pub fn new(bodies: &[Body]) -> Self {
        let mut by_velocity = BTreeMap::<_, Vec<_>>::new();
        for (index, body) in bodies.iter().enumerate() {
            by_velocity.entry(body.velocity()).or_default().push((index, gliding_box(body)));
        }
        Self(by_velocity.into_iter().map(|(velocity, mut boxes)| (velocity, Convoy::of(&mut boxes))).collect())
    }

    /// Visits the pairs with different velocities.
    fn for_each_crossing(&self, mut window: Range<i128>, visit: &mut Visitor) {
        for (index, ([dx, dy, per], convoy)) in self.0.iter().enumerate() {
            for ([other_dx, other_dy, other_per], other) in &self.0[..index] {
                let relative = [dx * other_per - other_dx * per, dy * other_per - other_dy * per, per * other_per];
                convoy.for_each_pair(other, relative, &mut window, visit);
            }
        }
    }
}

/// The box that, gliding evenly, holds a body at all times.
fn gliding_box(body: &Body) -> Area {
    let ([dx, dy, per], orbit) = (body.velocity(), &body.orbit);
    let at_start = |(time, area): (i64, &Area)| {
        let [least, most] =
            [Integer::div_floor, Integer::div_ceil].map(|divide| [dx, dy].map(|speed| divide(&(speed * time), &per)));
        area.from(least).hull(area.from(most))
    };
    (0..).zip(&orbit.boxes).map(at_start).reduce(Area::hull).expect("it has a phase").moved(body.place)
}

/// The times in a window at which one box, gliding past another, is within reach of it.
fn close_times(one: Area, other: Area, [dx, dy, per]: Velocity, window: &Range<i128>) -> Range<i128> {
    [dx, dy].into_iter().enumerate().fold(window.clone(), |times, (axis, speed)| {
        // It must have moved by at least the first of these, and at most the second.
        let moves = [other.start[axis] - one.end[axis] + 1 - REACH, other.end[axis] - one.start[axis] - 1 + REACH];
        let ([least, most], speed) = (moves.map(|cells| i128::from(cells) * i128::from(per)), i128::from(speed));
        let (first, last) = match speed.signum() {
            1 => (Integer::div_ceil(&least, &speed), Integer::div_floor(&most, &speed)),
            -1 => (Integer::div_ceil(&most, &speed), Integer::div_floor(&least, &speed)),
            _ if least <= 0 && 0 <= most => return times,
            _ => return 0..0,
        };
        times.start.max(first)..times.end.min(last + 1)
    })
}

impl Convoy {
    fn of(boxes: &mut [(usize, Area)]) -> Self {
        let hull = boxes.iter().map(|&(_, area)| area).reduce(Area::hull).expect("there is one");
        if let [(index, _)] = boxes {
            return Self { hull, members: Members::One(*index) };
        }
        let (axis, middle) = (usize::from(hull.sides()[1] > hull.sides()[0]), boxes.len() / 2);
        boxes.select_nth_unstable_by_key(middle, |(_, area)| area.start[axis]);
        let (first, second) = boxes.split_at_mut(middle);
        Self { hull, members: Members::Two(Box::new([Self::of(first), Self::of(second)])) }
    }

    /// `velocity` is this convoy's, as the other sees it.
    fn for_each_pair(&self, other: &Self, velocity: Velocity, window: &mut Range<i128>, visit: &mut Visitor) {
        let times = close_times(self.hull, other.hull, velocity, window);
        let girth = |convoy: &Self| convoy.hull.sides()[0] + convoy.hull.sides()[1];
        match (&self.members, &other.members) {
            _ if times.is_empty() => {}
            (Members::One(one), Members::One(other)) => visit([*one, *other], times, window),
            (Members::Two(halves), Members::One(_)) => {
                halves.iter().for_each(|half| half.for_each_pair(other, velocity, window, visit))
            }
            (Members::Two(halves), _) if girth(self) > girth(other) => {
                halves.iter().for_each(|half| half.for_each_pair(other, velocity, window, visit));
            }
            (_, Members::Two(halves)) => {
                halves.iter().for_each(|half| self.for_each_pair(half, velocity, window, visit))
            }
        }
    }

    fn for_each_pair_within(&self, visit: &mut Visitor) {
        if let Members::Two(halves) = &self.members {
            halves.iter().for_each(|half| half.for_each_pair_within(visit));
            halves[0].for_each_pair(&halves[1], [0, 0, 1], &mut (0..1), visit);
        }
    }
}

impl Census {
    /// Each that some body has, once.
    pub fn velocities(&self) -> impl Iterator<Item = Velocity> {
        self.traffic.0.iter().map(|&(velocity, _)| velocity)
    }

    /// Visits the pairs that keep pace, and that are at some time within reach of each other.
    pub(super) fn for_each_companion(&self, mut visit: impl FnMut(usize, usize)) {
        for (_, convoy) in &self.traffic.0 {
            convoy.for_each_pair_within(&mut |pair @ [a, b], _, _| {
                let period = self.bodies[a].orbit.period().lcm(&self.bodies[b].orbit.period());
                if i128::from(period) > LONGEST_ENCOUNTER || (0..period).any(|time| self.are_within_reach(pair, time)) {
                    visit(a, b);
                }
            });
        }
    }

    /// Whether it is proved that no body will ever disturb another.
    pub(super) fn is_final(&self, physics: &Physics) -> bool {
        let mut is_final = true;
        self.traffic.for_each_crossing(0..EVER, &mut |pair, times, window| {
            let is_known = times.end < LATEST_ENCOUNTER && times.end - times.start < LONGEST_ENCOUNTER;
            if !is_known || (times.start as i64..times.end as i64).any(|time| self.disturb(pair, time, physics)) {
                (is_final, *window) = (false, 0..0);
            }
        });
        is_final
    }

    /// The earliest time, back to `-steps`, from which the bodies would have got here undisturbed.
    pub fn undisturbed_since(&self, steps: i64, physics: &Physics) -> i64 {
        let mut since = -steps;
        self.traffic.for_each_crossing(since.into()..0, &mut |pair, times, window| {
            if let Some(last) = (times.start as i64..times.end as i64).rfind(|&time| self.disturb(pair, time, physics))
            {
                (since, window.start) = (last + 1, (last + 1).into());
            }
        });
        since
    }

    fn are_within_reach(&self, pair: [usize; 2], time: i64) -> bool {
        let [mut small, mut large] = pair.map(|index| &self.bodies[index]);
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

    /// Whether the step from some time goes otherwise, between two bodies, than it would for each body alone. A third
    /// may have a part in that.
    fn disturb(&self, pair: [usize; 2], time: i64, physics: &Physics) -> bool {
        if !self.are_within_reach(pair, time) {
            return false;
        }
        let [one, other] = pair.map(|index| self.bodies[index].bounds_at(time).grown(1));
        let between = one.intersection(other).expect("they are within reach");
        let near: Vec<_> = self.bodies.iter().filter(|body| body.bounds_at(time).distance(between) <= 1).collect();
        let within = |area: Area| move |cell: &Cell| area.contains(Area::new([cell.x, cell.y], [1; 2]));
        let [now, next] = [(time, between.grown(1)), (time + 1, between)].map(|(time, area)| {
            let mut cells: Vec<_> = near.iter().flat_map(|body| body.cells_at(time)).filter(within(area)).collect();
            cells.sort_unstable();
            cells
        });
        let overlap = now.windows(2).any(|pair| pair[0] == pair[1]);
        overlap || !physics.step(&now, near[0].orbit.is_odd_at(time)).into_iter().filter(within(between)).eq(next)
    }
}
