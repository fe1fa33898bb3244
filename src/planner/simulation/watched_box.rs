//! Stopping at the first generation in which a cell is alive in a box.
//!
//! An engine that steps never takes more steps at once than the nearest cell would need to get there. Hashlife need not
//! look so often: it carries the box through its jumps, and refuses any in which something lived there (`hashlife/wire`).

use super::state::Simulation;
use crate::base::error::Result;
use crate::model::area::Area;
use crate::model::grid::set_bits;
use crate::model::topology::{Rect, Topology};
use crate::planner::cells::{Cells, Form, NEAR_LEVEL};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// The margins around the box that are searched for a cell before all the cells are.
const MARGINS: [i64; 2] = [4, 64];
/// Such a search copies at most so many cells.
const LARGEST_SEARCH: i64 = 1 << 20;

#[derive(Debug)]
pub(super) struct WatchedBox {
    /// It lies on the grid.
    pub area: Rect,
    /// The generation from which it has been watched.
    pub since: BigUint,
    /// As it was last inspected: nothing can enter in fewer steps than this.
    pub clearance: u64,
}

impl WatchedBox {
    pub fn new(area: Rect, since: BigUint) -> Self {
        Self { area, since, clearance: 0 }
    }
}

impl Simulation {
    /// Whether a cell is alive in the box now. The time that this takes counts against the engine.
    pub(super) fn inspect(&mut self, watched_box: &mut WatchedBox) -> Result<bool> {
        let started = self.now();
        self.owner.engine_mut().prepare_to_read(&self.setup);
        let (cells, system) = (self.owner.engine().cells(), &self.setup.system);
        watched_box.clearance = if matches!(cells.form, Form::Trees(..)) || !system.shows_stored_cells() {
            self.is_empty_inside(&watched_box.area)?.into()
        } else {
            let distance = distance_to(cells, system.automaton.live_layers(), &watched_box.area)?
                .min(way_round(system.topology, &watched_box.area));
            let steps = distance.div_ceil(system.automaton.range() as u64);
            if system.automaton.fills_empty_space() { steps.min(1) } else { steps }
        };
        self.planner.record_overhead(self.method(), self.now() - started);
        Ok(watched_box.clearance == 0)
    }
}

/// How far a cell must travel to an area if it comes across an edge of the grid.
fn way_round(topology: Topology, area: &Rect) -> u64 {
    let (grid, start, end) = (topology.area(), area.start(), area.end());
    let joined = (0..2).filter(|&axis| topology.sides()[axis].is_some() && !topology.has_walls());
    let margins = joined.flat_map(|axis| [&start[axis] - grid.start[axis], grid.end[axis] - &end[axis]]);
    margins.filter_map(|margin| margin.to_u64()).min().map_or(u64::MAX, |margin| margin + 1)
}

/// The columns or rows, whichever are more, from an area to the nearest live cell, or fewer if that is very far.
fn distance_to(cells: Cells, live_layers: usize, area: &Rect) -> Result<u64> {
    let Some(bounds) = cells.bounds() else { return Ok(u64::MAX) };
    let own = |rect: &Rect| {
        let far = BigInt::from(2) << NEAR_LEVEL;
        let near = |at: BigInt| at.clamp(-&far, far.clone()).to_i64().expect("it is near");
        let [start, end] = [rect.start(), rect.end()].map(|cell| cells.own(&cell).map(near));
        Area { start, end }
    };
    let (area, bounds) = (own(area), own(&bounds));
    for margin in MARGINS {
        let Some(around) = area.grown(margin).intersection(bounds) else { continue };
        let [width, height] = around.sides().map(|side| side as i64);
        if (width + 63).saturating_mul(height) > LARGEST_SEARCH {
            return nearest(cells, live_layers, area);
        }
        let corner = [0, 1].map(|axis| &cells.origin[axis] + around.start[axis]);
        let layers = cells.excerpt(&corner, around.sides(), &crate::base::memory::Budget::NONE)?;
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

fn nearest(cells: Cells, live_layers: usize, area: Area) -> Result<u64> {
    let mut least = u64::MAX;
    for layer in 0..live_layers {
        cells.for_each_part(layer, &mut |corner @ [left, top], rows| {
            if area.distance(Area::new(corner, [64, rows.len()])) < least {
                let live = (top..).zip(rows).flat_map(|(y, &row)| set_bits(row).map(move |x| [left + x as i64, y]));
                least = live.map(|cell| area.distance(Area::new(cell, [1; 2]))).fold(least, u64::min);
            }
            Ok(())
        })?;
    }
    Ok(least)
}
