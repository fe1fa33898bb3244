//! What only several samples of the same cells can show: that the pattern travels, or that its parts recur.

use super::cell_stats::CellStats;
use crate::base::hash::{FixedHashMap, new_map};
use crate::model::rect::Rect;
use num_traits::ToPrimitive;

/// A spaceship's bounding box changes size a little as its sparks come and go. One that changes by this many cells is
/// taken to be a rake's.
const WIDEST_SPARKS: f64 = 100.0;
/// When more busy squares than this are remembered, all are forgotten. This bounds their memory.
const MOST_SQUARES: usize = 4096;

pub(in crate::planner) struct Trends {
    /// Whether the pattern may be a spaceship, going by its first bounding box and its latest.
    pub is_ship: bool,
    /// Whether, in some sample, at least half of the busy squares had been seen at an earlier generation. In chaos that
    /// never happens.
    pub has_recurred: bool,
    /// The bounding box at the first sample, once there has been a sample.
    first_bounds: Option<Option<Rect>>,
    /// The age at which each busy square was first seen, by the square's hash.
    first_met: FixedHashMap<u64, f64>,
}

impl Trends {
    pub fn new() -> Self {
        Self { is_ship: false, has_recurred: false, first_bounds: None, first_met: new_map() }
    }

    /// Takes in the statistics of the cells after `age` steps.
    pub fn record(&mut self, CellStats { bounds, busy_squares, .. }: &CellStats, age: f64) {
        let first_bounds = self.first_bounds.get_or_insert_with(|| bounds.clone());
        self.is_ship = first_bounds.as_ref().zip(bounds.as_ref()).is_some_and(|(old, new)| has_moved(old, new));
        if self.first_met.len() > MOST_SQUARES {
            self.first_met.clear();
        }
        let again = busy_squares.iter().filter(|&&square| *self.first_met.entry(square).or_insert(age) < age).count();
        self.has_recurred |= again > 0 && 2 * again >= busy_squares.len();
    }
}

/// Returns whether a bounding box has moved by clearly more than it has changed in size, and sparks could explain that
/// change.
fn has_moved(old: &Rect, new: &Rect) -> bool {
    let [mut moved, mut grown] = [0.0f64; 2];
    for axis in 0..2 {
        let [back, front] =
            [Rect::start, Rect::end].map(|corner| (&corner(new)[axis] - &corner(old)[axis]).to_f64().unwrap_or(0.0));
        (moved, grown) = (moved.max(back.abs().min(front.abs())), grown + (back - front).abs());
    }
    moved > grown + 4.0 && grown < WIDEST_SPARKS
}
