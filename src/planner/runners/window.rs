//! The cells that an engine with bitmaps steps: all of a finite grid, or along an endless side a window around the
//! pattern, which is good until a cell might have crossed its margin.

use crate::base::error::Result;
use crate::model::area::Area;
use crate::model::automaton::System;
use crate::model::grid::Grid;
use crate::model::topology::{Rect, Shift, Size, Topology};
use crate::planner::Setup;
use crate::planner::cells::{Cells, Form};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The margin is this fraction of the pattern's shorter side. Wider margins are stepped for nothing; narrower ones are
/// looked at more often.
const MARGIN_FRACTION: usize = 16;
const NARROWEST_MARGIN: usize = 48;

pub(super) struct Window {
    corner: [i64; 2],
    origin: Shift,
    /// The steps that can be taken before a cell might cross its edge, if it has one that cells must not cross.
    steps_left: Option<u64>,
}

pub(in crate::planner) fn margin([width, height]: [usize; 2]) -> usize {
    (width.min(height) / MARGIN_FRACTION).max(NARROWEST_MARGIN)
}

/// The sides of the bitmap for cells with some bounds, unless there can be no such bitmap.
pub(in crate::planner) fn window_sides(bounds: Option<&Rect>, topology: Topology) -> Option<[usize; 2]> {
    let side = |side: &BigUint| side.to_i32().map(|side| side as usize);
    let rect = topology.across(bounds.unwrap_or(&Rect::new(0, 0, 1u32, 1u32)));
    let sides = [side(&rect.width)?, side(&rect.height)?];
    Some([0, 1].map(|axis| sides[axis] + if topology.sides()[axis].is_none() { 2 * margin(sides) } else { 0 }))
}

impl Window {
    pub fn whole(size: Size) -> Self {
        Self { corner: size.corner(), origin: Shift::default(), steps_left: None }
    }

    /// One around some cells, and its bitmaps, for an engine that needs some `bytes` for bitmaps of such sides.
    pub fn around(cells: Cells, bytes: fn([usize; 2], &Setup) -> u64, setup: &Setup) -> Result<(Self, Vec<Grid>)> {
        let topology = setup.system.topology;
        let bounds = topology.size().is_none().then(|| Cells::new(cells.form).bounds()).flatten();
        let sides = window_sides(bounds.as_ref(), topology).ok_or_else(|| setup.budget.shortage(u64::MAX))?;
        setup.budget.check(bytes(sides, setup))?;
        let window = topology.size().map(Self::whole).unwrap_or_else(|| {
            let rect = topology.across(&bounds.unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32)));
            let margins = [0, 1].map(|axis| (sides[axis] - rect.small_sides()[axis]) / 2);
            let corner =
                [0, 1].map(|axis| rect.start()[axis].to_i64().expect("the cells are near") - margins[axis] as i64);
            let steps = margins[0].max(margins[1]) / setup.stepper.range;
            Self { corner, origin: cells.origin.clone(), steps_left: Some(steps as u64) }
        });
        cells.bitmaps(window.corner, sides, &setup.budget).map(|layers| (window, layers))
    }

    pub fn cells<'a>(&'a self, layers: &'a [Grid]) -> Cells<'a> {
        Cells { form: Form::Bitmaps(layers, self.corner), origin: &self.origin }
    }

    pub fn steps_left(&self) -> u64 {
        self.steps_left.unwrap_or(u64::MAX)
    }

    pub fn note_steps(&mut self, steps: u64) {
        self.steps_left = self.steps_left.map(|left| left - steps);
    }

    /// Makes it good for more steps, unless the cells have used up much of its margin, or left most of it.
    pub fn renew(&mut self, layers: &[Grid], System { automaton, topology, .. }: &System) -> bool {
        let areas = layers
            .iter()
            .filter_map(Grid::bounds)
            .map(|spans| Area { start: spans.each_ref().map(|span| span.start), end: spans.map(|span| span.end) });
        let (sides, bounds) = (layers[0].sides(), areas.reduce(Area::hull).map_or([1..2, 1..2], Area::spans));
        let endless = || (0..2).filter(|&axis| topology.sides()[axis].is_none());
        let used = [0, 1].map(|axis| topology.sides()[axis].map_or(bounds[axis].clone().count(), |_| sides[axis]));
        let rooms = endless().map(|axis| (bounds[axis].start as usize).min(sides[axis] - bounds[axis].end as usize));
        let room = rooms.min().unwrap_or(0);
        let is_good = 2 * room >= margin(used) && endless().all(|axis| sides[axis] < used[axis] + 4 * margin(used));
        self.steps_left = Some(if is_good { (room / automaton.range()) as u64 } else { 0 });
        is_good
    }
}
