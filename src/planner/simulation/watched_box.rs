//! Stopping at the first generation in which a cell is alive in a box.
//!
//! The box is looked at between segments. A stepping engine never takes more steps in a segment than the nearest cell
//! would need to reach the box, so it cannot miss a visit. Hashlife need not stop so often. It watches the box during a
//! jump, abandons any jump in which a cell lived there, and tries a shorter one (see
//! [`hashlife`](crate::engines::hashlife)).

use super::state::Simulation;
use crate::base::error::Result;
use crate::model::bitmap::set_bits;
use crate::model::rect::Rect;
use crate::model::rect64::Rect64;
use crate::model::topology::Topology;
use crate::planner::cells::{Cells, Form, NEAR_LEVEL};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// The widths of the margins around the box that are searched for a live cell, in turn, before the whole pattern is.
const MARGINS: [i64; 2] = [4, 64];
/// The most cells that are copied to search a margin.
const LARGEST_SEARCH: i64 = 1 << 20;

#[derive(Debug)]
pub(super) struct WatchedBox {
    /// The box, which lies on the grid.
    pub area: Rect,
    /// The generation from which the box has been watched.
    pub since: BigUint,
    /// The fewest steps in which a cell could enter the box, as of the last look at it. It is 0 if one is there.
    pub clearance: u64,
}

impl WatchedBox {
    pub fn new(area: Rect, since: BigUint) -> Self {
        Self { area, since, clearance: 0 }
    }
}

impl Simulation {
    /// Returns whether a cell is alive in the box now, and updates the box's clearance. The time that this takes is
    /// charged to the engine.
    pub(super) fn is_box_hit(&mut self, watched_box: &mut WatchedBox) -> Result<bool> {
        let started = self.now();
        self.owner.engine_mut().prepare_to_read(&self.setup);
        let (cells, system) = (self.owner.engine().cells(), &self.setup.system);
        watched_box.clearance = if matches!(cells.form, Form::Trees(..)) || !system.shows_stored_cells() {
            self.is_empty_inside(&watched_box.area)?.into()
        } else {
            let distance = distance_to(cells, system.automaton.live_layers(), &watched_box.area)?
                .min(distance_across_edges(system.topology, &watched_box.area));
            let steps = distance.div_ceil(system.automaton.range() as u64);
            if system.automaton.fills_empty_space() { steps.min(1) } else { steps }
        };
        self.planner.record_overhead(self.method(), self.now() - started);
        Ok(watched_box.clearance == 0)
    }
}

/// Returns the least distance that a cell must travel to reach `area` if it comes across a joined edge of the grid.
fn distance_across_edges(topology: Topology, area: &Rect) -> u64 {
    let (grid, start, end) = (topology.area(), area.start(), area.end());
    let joined = (0..2).filter(|&axis| topology.sides()[axis].is_some() && !topology.has_walls());
    let margins = joined.flat_map(|axis| [&start[axis] - grid.start[axis], grid.end[axis] - &end[axis]]);
    margins.filter_map(|margin| margin.to_u64()).min().map_or(u64::MAX, |margin| margin + 1)
}

/// Returns the distance from `area` to the nearest live cell, in columns or rows, whichever are more. If that cell is
/// far away, the result may be less than the true distance.
fn distance_to(cells: Cells, live_layers: usize, area: &Rect) -> Result<u64> {
    let Some(bounds) = cells.bounds() else { return Ok(u64::MAX) };
    let local = |rect: &Rect| {
        let far = BigInt::from(2) << NEAR_LEVEL;
        let near = |at: BigInt| at.clamp(-&far, far.clone()).to_i64().expect("it is near");
        let [start, end] = [rect.start(), rect.end()].map(|cell| cells.to_local(&cell).map(near));
        Rect64 { start, end }
    };
    let (area, bounds) = (local(area), local(&bounds));
    for margin in MARGINS {
        let Some(around) = area.grown(margin).intersection(bounds) else { continue };
        let [width, height] = around.sides().map(|side| side as i64);
        if (width + 63).saturating_mul(height) > LARGEST_SEARCH {
            return nearest(cells, live_layers, area);
        }
        let corner = [0, 1].map(|axis| &cells.origin[axis] + around.start[axis]);
        let layers = cells.excerpt(&corner, around.sides(), &crate::base::memory::Budget::UNLIMITED)?;
        let distance = nearest(Cells::new(Form::Bitmaps(&layers, around.start)), live_layers, area)?;
        if distance < u64::MAX {
            return Ok(distance);
        }
    }
    match area.distance(bounds) {
        distance if distance > MARGINS[1] as u64 => Ok(distance),
        _ => nearest(cells, live_layers, area),
    }
}

/// Returns the distance from `area`, in local coordinates, to the nearest live cell, by looking at every part of the
/// pattern.
fn nearest(cells: Cells, live_layers: usize, area: Rect64) -> Result<u64> {
    let mut least = u64::MAX;
    for layer in 0..live_layers {
        cells.for_each_part(layer, &mut |corner @ [left, top], rows| {
            if area.distance(Rect64::new(corner, [64, rows.len()])) < least {
                let live = (top..).zip(rows).flat_map(|(y, &row)| set_bits(row).map(move |x| [left + x as i64, y]));
                least = live.map(|cell| area.distance(Rect64::new(cell, [1; 2]))).fold(least, u64::min);
            }
            Ok(())
        })?;
    }
    Ok(least)
}
