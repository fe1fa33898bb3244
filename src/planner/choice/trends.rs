//! What only several surveys of the same cells can show: that they fly, or that their parts repeat.

use super::cell_stats::CellStats;
use crate::base::hash::{Map, new_map};
use crate::model::topology::Rect;
use num_traits::ToPrimitive;

/// A box that changes by more cells than this is a rake's.
const WIDEST_SPARKS: f64 = 100.0;
/// With more busy squares than this in mind, it starts again.
const MOST_SQUARES: usize = 4096;

pub(in crate::planner) struct Trends {
    /// Whether the cells may be a spaceship, going by the last survey.
    pub is_ship: bool,
    /// Whether half of a survey's busy squares have been met before. Those of chaos never are.
    pub has_recurred: bool,
    /// The box at the first survey, if there has been one.
    first_bounds: Option<Option<Rect>>,
    /// The age at which each busy square was first met.
    first_met: Map<u64, f64>,
}

impl Trends {
    pub fn new() -> Self {
        Self { is_ship: false, has_recurred: false, first_bounds: None, first_met: new_map() }
    }

    /// Takes in a survey of the cells after `age` steps.
    pub fn note(&mut self, CellStats { bounds, busy_squares, .. }: &CellStats, age: f64) {
        let first_bounds = self.first_bounds.get_or_insert_with(|| bounds.clone());
        self.is_ship = first_bounds.as_ref().zip(bounds.as_ref()).is_some_and(|(old, new)| has_flown(old, new));
        if self.first_met.len() > MOST_SQUARES {
            self.first_met.clear();
        }
        let again = busy_squares.iter().filter(|&&square| *self.first_met.entry(square).or_insert(age) < age).count();
        self.has_recurred |= again > 0 && 2 * again >= busy_squares.len();
    }
}

/// Whether a box has clearly moved by more than it has changed in size, and sparks would explain that change.
fn has_flown(old: &Rect, new: &Rect) -> bool {
    let [mut moved, mut grown] = [0.0f64; 2];
    for axis in 0..2 {
        let [back, front] =
            [Rect::start, Rect::end].map(|corner| (&corner(new)[axis] - &corner(old)[axis]).to_f64().unwrap_or(0.0));
        (moved, grown) = (moved.max(back.abs().min(front.abs())), grown + (back - front).abs());
    }
    moved > grown + 4.0 && grown < WIDEST_SPARKS
}
