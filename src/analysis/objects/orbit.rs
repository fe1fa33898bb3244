//! Orbits: the phases of cells that come back, and where those cells are at any time.

use super::cells::{Cell, ListRule, bounds, moved, shift_between};
use crate::base::memory::Budget;
use crate::model::rect64::Rect64;
use std::cell::OnceCell;
use std::rc::Rc;

/// The most cells in all the phases of an orbit.
pub(crate) const LARGEST_ORBIT: u64 = 1 << 22;
/// The memory that finding objects may take for each cell.
pub(crate) const BYTES_PER_CELL: u64 = 160;

/// Returns [`LARGEST_ORBIT`], or as many cells as `budget` has room for if that is fewer.
pub(crate) fn largest_orbit(budget: &Budget) -> u64 {
    LARGEST_ORBIT.min(budget.room() / BYTES_PER_CELL)
}

/// Every phase of some cells over their least period.
pub(crate) struct Orbit {
    pub phases: Vec<Vec<Cell>>,
    /// The bounding box of each phase.
    pub(super) boxes: Vec<Rect64>,
    /// How far the cells move in a period.
    pub shift: [i64; 2],
    /// Whether the background flips every generation, so that odd and even generations differ.
    pub(super) strobes: bool,
    /// Whether the background flips and the first phase is at an odd generation.
    pub(super) odd: bool,
    /// The orbit's objects and their apgcodes, once they have been asked for.
    pub(super) objects: OnceCell<Vec<(PlacedOrbit, String)>>,
}

/// An orbit in a place. Its first phase is at time 0, moved by `place`, and it is taken to have been running for ever.
#[derive(Clone)]
pub(crate) struct PlacedOrbit {
    pub orbit: Rc<Orbit>,
    pub place: [i64; 2],
}

impl Orbit {
    /// Steps `cells` until they come back, and returns their orbit. Returns `None` if they do not come back within
    /// `most_steps`, or before the phases have `most_cells` cells in all.
    pub fn of(cells: Vec<Cell>, odd: bool, list_rule: &ListRule, most_steps: u64, most_cells: u64) -> Option<Self> {
        let (odd, mut phases, mut total) = (odd && list_rule.strobes, vec![cells], 0);
        loop {
            let (steps, last) = (phases.len(), phases.last()?);
            total += last.len() as u64;
            if last.is_empty() || steps as u64 > most_steps || total > most_cells {
                return None;
            }
            let next = list_rule.step(last, odd != steps.is_multiple_of(2));
            let since = |then: usize| {
                shift_between(&phases[then], &next).filter(|_| !list_rule.strobes || (steps - then).is_multiple_of(2))
            };
            if let Some(shift) = since(0) {
                let boxes = phases.iter().map(|phase| bounds(phase)).collect();
                return Some(Self { phases, boxes, shift, strobes: list_rule.strobes, odd, objects: OnceCell::new() });
            }
            // The cells have entered a cycle that the first phase is not part of, so they will never come back.
            if since(steps / 2).is_some() {
                return None;
            }
            phases.push(next);
        }
    }

    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }

    /// Returns the number of cells in all the phases.
    pub fn cells(&self) -> u64 {
        self.phases.iter().map(|phase| phase.len() as u64).sum()
    }

    pub(super) fn is_odd_at(&self, time: i64) -> bool {
        self.strobes && self.odd != (time % 2 != 0)
    }
}

impl PlacedOrbit {
    /// Returns the index of the phase at `time`, and the shift that puts that phase in its place.
    pub(super) fn phase_at(&self, time: i64) -> (usize, [i64; 2]) {
        let (periods, phase) = (time.div_euclid(self.orbit.period()), time.rem_euclid(self.orbit.period()));
        (phase as usize, [0, 1].map(|axis| self.place[axis] + periods * self.orbit.shift[axis]))
    }

    pub fn cells_at(&self, time: i64) -> impl Iterator<Item = Cell> {
        let (phase, shift) = self.phase_at(time);
        moved(&self.orbit.phases[phase], shift)
    }

    pub fn population_at(&self, time: i64) -> usize {
        self.orbit.phases[self.phase_at(time).0].len()
    }

    pub fn bounds_at(&self, time: i64) -> Rect64 {
        let (phase, shift) = self.phase_at(time);
        self.orbit.boxes[phase].moved(shift)
    }

    /// Returns the cells travelled east, the cells travelled south, and the steps that takes, in lowest terms.
    pub fn velocity(&self) -> [i64; 3] {
        let ([dx, dy], period) = (self.orbit.shift, self.orbit.period());
        let common = num_integer::gcd(num_integer::gcd(dx, dy), period);
        [dx, dy, period].map(|number| number / common)
    }
}
