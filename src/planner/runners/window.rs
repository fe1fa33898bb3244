//! The cells that an engine with bitmaps steps.
//!
//! On a finite grid that is every cell. Along an endless side it is a *window*: the pattern's bounding box with an
//! empty margin on either side. A cell travels no farther in a step than the rule's range, so the window is good for as
//! many steps as it takes to cross the margin. It is then measured again, and replaced if it no longer fits the
//! pattern.
//!
//! ```text
//! +-------------------+
//! |      margin       |
//! |    +---------+    |
//! |    | pattern |    |
//! |    +---------+    |
//! |                   |
//! +-------------------+
//! ```

use crate::base::error::Result;
use crate::model::automaton::System;
use crate::model::bitmap::Bitmap;
use crate::model::rect::{Rect, Shift};
use crate::model::rect64::Rect64;
use crate::model::topology::{Size, Topology};
use crate::planner::cells::{Cells, Form};
use crate::planner::setup::Setup;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The margin is the pattern's shorter side divided by this. A wider margin means more empty cells to step, and a
/// narrower one must be measured more often.
const MARGIN_FRACTION: usize = 16;
const NARROWEST_MARGIN: usize = 48;

pub(super) struct Window {
    /// The window's north-west cell, measured from `origin`.
    corner: [i64; 2],
    origin: Shift,
    /// The steps that can be taken before a cell might cross the window's edge. It is `None` on a finite grid.
    steps_left: Option<u64>,
}

/// Returns the margin for a pattern of the given width and height.
pub(in crate::planner) fn margin([width, height]: [usize; 2]) -> usize {
    (width.min(height) / MARGIN_FRACTION).max(NARROWEST_MARGIN)
}

/// Returns the width and height of the window for cells within `bounds`, or `None` if they are too large for a bitmap.
pub(in crate::planner) fn window_sides(bounds: Option<&Rect>, topology: Topology) -> Option<[usize; 2]> {
    let side = |side: &BigUint| side.to_i32().map(|side| side as usize);
    let rect = topology.extent_over(bounds.unwrap_or(&Rect::new(0, 0, 1u32, 1u32)));
    let sides = [side(&rect.width)?, side(&rect.height)?];
    Some([0, 1].map(|axis| sides[axis] + if topology.sides()[axis].is_none() { 2 * margin(sides) } else { 0 }))
}

impl Window {
    /// Returns the window that is the whole of a finite grid.
    pub fn whole(size: Size) -> Self {
        Self { corner: size.corner(), origin: Shift::default(), steps_left: None }
    }

    /// Returns a window around `cells`, and a bitmap of each layer within it. It fails unless the memory limit allows
    /// what the engine needs, which `bytes` computes from the window's sides.
    pub fn around(cells: Cells, bytes: fn([usize; 2], &Setup) -> u64, setup: &Setup) -> Result<(Self, Vec<Bitmap>)> {
        let topology = setup.system.topology;
        let bounds = topology.size().is_none().then(|| Cells::new(cells.form).bounds()).flatten();
        let sides = window_sides(bounds.as_ref(), topology).ok_or_else(|| setup.budget.over_limit_error(u64::MAX))?;
        setup.budget.check(bytes(sides, setup))?;
        let window = topology.size().map(Self::whole).unwrap_or_else(|| {
            let rect = topology.extent_over(&bounds.unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32)));
            let margins = [0, 1].map(|axis| (sides[axis] - rect.usize_sides()[axis]) / 2);
            let corner =
                [0, 1].map(|axis| rect.start()[axis].to_i64().expect("the cells are near") - margins[axis] as i64);
            let steps = margins[0].max(margins[1]) / setup.stepper.range;
            Self { corner, origin: cells.origin.clone(), steps_left: Some(steps as u64) }
        });
        cells.bitmaps(window.corner, sides, &setup.budget).map(|layers| (window, layers))
    }

    pub fn cells<'a>(&'a self, layers: &'a [Bitmap]) -> Cells<'a> {
        Cells { form: Form::Bitmaps(layers, self.corner), origin: &self.origin }
    }

    pub fn steps_left(&self) -> u64 {
        self.steps_left.unwrap_or(u64::MAX)
    }

    pub fn record_steps(&mut self, steps: u64) {
        self.steps_left = self.steps_left.map(|left| left - steps);
    }

    /// Measures the margin that is left around the cells in `layers`, and allows as many more steps as that is good
    /// for. Returns false if a new window is needed, because under half of the margin is left or the window is far too
    /// large.
    pub fn renew(&mut self, layers: &[Bitmap], System { automaton, topology, .. }: &System) -> bool {
        let areas = layers
            .iter()
            .filter_map(Bitmap::bounds)
            .map(|spans| Rect64 { start: spans.each_ref().map(|span| span.start), end: spans.map(|span| span.end) });
        let (sides, bounds) = (layers[0].sides(), areas.reduce(Rect64::union).map_or([1..2, 1..2], Rect64::spans));
        let endless = || (0..2).filter(|&axis| topology.sides()[axis].is_none());
        let used = [0, 1].map(|axis| topology.sides()[axis].map_or(bounds[axis].clone().count(), |_| sides[axis]));
        let rooms = endless().map(|axis| (bounds[axis].start as usize).min(sides[axis] - bounds[axis].end as usize));
        let room = rooms.min().unwrap_or(0);
        let is_good = 2 * room >= margin(used) && endless().all(|axis| sides[axis] < used[axis] + 4 * margin(used));
        self.steps_left = Some(if is_good { (room / automaton.range()) as u64 } else { 0 });
        is_good
    }
}
