//! Finding the pairs of orbits that ever come close, and when.
//!
//! Each orbit stays within a box that moves evenly at its velocity. Two such boxes are close for at most one span of
//! time, which takes only arithmetic to find. The boxes of each velocity are put in a binary tree of larger boxes, so
//! that most pairs are never considered.

use super::cells::REACH;
use super::orbit::PlacedOrbit;
use crate::model::rect64::Rect64;
use num_integer::Integer;
use std::collections::BTreeMap;
use std::ops::Range;

/// The cells travelled east, the cells travelled south, and the steps that takes.
pub(super) type Velocity = [i64; 3];
/// A callback that is given the indices of two orbits, the times within a window at which their boxes are close, and
/// the window itself, which it may narrow.
pub(super) type Visitor<'a> = dyn FnMut([usize; 2], Range<i128>, &mut Range<i128>) + 'a;

/// A box at time 0 around some orbits that have the same velocity.
struct BoxTree {
    hull: Rect64,
    members: Members,
}

enum Members {
    /// The index of a single orbit.
    One(usize),
    Two(Box<[BoxTree; 2]>),
}

/// A tree of boxes for each velocity.
pub(super) struct BoxTrees(Vec<(Velocity, BoxTree)>);

impl BoxTrees {
    pub fn new(orbits: &[PlacedOrbit]) -> Self {
        let mut by_velocity = BTreeMap::<_, Vec<_>>::new();
        for (index, placed) in orbits.iter().enumerate() {
            by_velocity.entry(placed.velocity()).or_default().push((index, moving_box(placed)));
        }
        Self(by_velocity.into_iter().map(|(velocity, mut boxes)| (velocity, BoxTree::of(&mut boxes))).collect())
    }

    pub fn velocities(&self) -> impl Iterator<Item = Velocity> {
        self.0.iter().map(|&(velocity, _)| velocity)
    }

    /// Visits the pairs of orbits with the same velocity whose boxes are close.
    pub fn for_each_pair_keeping_pace(&self, visit: &mut Visitor) {
        self.0.iter().for_each(|(_, tree)| tree.for_each_pair_within(visit));
    }

    /// Visits the pairs of orbits with different velocities whose boxes are close at some time in `window`.
    pub fn for_each_crossing(&self, mut window: Range<i128>, visit: &mut Visitor) {
        for (index, ([dx, dy, per], tree)) in self.0.iter().enumerate() {
            for ([other_dx, other_dy, other_per], other) in &self.0[..index] {
                let relative = [dx * other_per - other_dx * per, dy * other_per - other_dy * per, per * other_per];
                tree.for_each_pair(other, relative, &mut window, visit);
            }
        }
    }
}

/// Returns the box at time 0 that, moving evenly at the orbit's velocity, holds its cells at all times.
fn moving_box(placed: &PlacedOrbit) -> Rect64 {
    let ([dx, dy, per], orbit) = (placed.velocity(), &placed.orbit);
    let at_start = |(time, area): (i64, &Rect64)| {
        let [least, most] =
            [Integer::div_floor, Integer::div_ceil].map(|divide| [dx, dy].map(|speed| divide(&(speed * time), &per)));
        area.relative_to(least).union(area.relative_to(most))
    };
    (0..).zip(&orbit.boxes).map(at_start).reduce(Rect64::union).expect("it has a phase").moved(placed.place)
}

/// Returns the times in `window` at which the box `one`, moving at the given velocity, is within reach of `other`.
fn close_times(one: Rect64, other: Rect64, [dx, dy, per]: Velocity, window: &Range<i128>) -> Range<i128> {
    [dx, dy].into_iter().enumerate().fold(window.clone(), |times, (axis, speed)| {
        // Along this axis, `one` must have moved by at least the first of these, and at most the second.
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

impl BoxTree {
    /// Builds a tree of `boxes`, each with its orbit's index, by halving them along the longer side.
    fn of(boxes: &mut [(usize, Rect64)]) -> Self {
        let hull = boxes.iter().map(|&(_, area)| area).reduce(Rect64::union).expect("there is one");
        if let [(index, _)] = boxes {
            return Self { hull, members: Members::One(*index) };
        }
        let (axis, middle) = (usize::from(hull.sides()[1] > hull.sides()[0]), boxes.len() / 2);
        boxes.select_nth_unstable_by_key(middle, |(_, area)| area.start[axis]);
        let (first, second) = boxes.split_at_mut(middle);
        Self { hull, members: Members::Two(Box::new([Self::of(first), Self::of(second)])) }
    }

    /// Visits the close pairs with one orbit in each tree. `velocity` is this tree's, relative to `other`.
    fn for_each_pair(&self, other: &Self, velocity: Velocity, window: &mut Range<i128>, visit: &mut Visitor) {
        let times = close_times(self.hull, other.hull, velocity, window);
        let half_perimeter = |tree: &Self| tree.hull.sides()[0] + tree.hull.sides()[1];
        match (&self.members, &other.members) {
            _ if times.is_empty() => {}
            (Members::One(one), Members::One(other)) => visit([*one, *other], times, window),
            (Members::Two(halves), Members::One(_)) => {
                halves.iter().for_each(|half| half.for_each_pair(other, velocity, window, visit))
            }
            (Members::Two(halves), _) if half_perimeter(self) > half_perimeter(other) => {
                halves.iter().for_each(|half| half.for_each_pair(other, velocity, window, visit));
            }
            (_, Members::Two(halves)) => {
                halves.iter().for_each(|half| self.for_each_pair(half, velocity, window, visit))
            }
        }
    }

    /// Visits the close pairs with both orbits in this tree.
    fn for_each_pair_within(&self, visit: &mut Visitor) {
        if let Members::Two(halves) = &self.members {
            halves.iter().for_each(|half| half.for_each_pair_within(visit));
            halves[0].for_each_pair(&halves[1], [0, 0, 1], &mut (0..1), visit);
        }
    }
}
