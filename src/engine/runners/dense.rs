//! The dense engine. On the endless plane it steps a window around the pattern, which is good for as many steps as its
//! margin is wide.

use super::{Advance, Leg, Tempo, bitmap_bytes, output_bytes};
use crate::dense::Dense;
use crate::engine::Setup;
use crate::engine::cells::{Cells, Form};
use crate::error::Result;
use crate::memory::Claim;
use crate::model::grid::Grid;
use crate::model::profile::Keys;
use crate::model::topology::{Rect, Shift, Size, Topology};
use crate::stats::Method;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The margin is this fraction of the pattern's shorter side. Wider margins are stepped for nothing; narrower ones are
/// looked at more often.
const MARGIN_FRACTION: usize = 16;
const NARROWEST_MARGIN: usize = 48;
/// A multiple of the commonest periods, and of the depth of any pass.
const GRAIN: u64 = 12;
// In seconds: making keys at all, of a cell, and of a row.
const KEYS_SECONDS: [f64; 3] = [400e-9, 6e-12, 15e-9];

pub(in crate::engine) struct DenseRunner {
    dense: Dense,
    corner: [i64; 2],
    origin: Shift,
    /// The steps that it can take before a cell might cross the window's edge.
    steps_left: u64,
    output_room: Claim,
}

fn margin([width, height]: [usize; 2]) -> usize {
    (width.min(height) / MARGIN_FRACTION).max(NARROWEST_MARGIN)
}

/// The sides of the bitmap for cells with some bounds, unless there can be no such bitmap.
pub(in crate::engine) fn window_sides(bounds: Option<&Rect>, topology: Topology) -> Option<[usize; 2]> {
    let side = |side: &BigUint| side.to_i32().map(|side| side as usize);
    let rect = topology.size().map(Size::rect).or(bounds.cloned()).unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32));
    let sides = [side(&rect.width)?, side(&rect.height)?];
    Some(if topology == Topology::Plane { sides.map(|side| side + 2 * margin(sides)) } else { sides })
}

/// The least that stepping a bitmap takes: two generations, and room for the output.
pub(in crate::engine) fn dense_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    bitmap_bytes(sides).saturating_mul(2).saturating_add(output_bytes(sides, setup))
}

impl DenseRunner {
    /// A whole finite grid.
    pub fn of_grid(grid: Grid, size: Size, setup: &Setup) -> Self {
        let (dense, output_room) = (
            Dense::new(grid, setup.system.topology.edges(), &setup.workers, &setup.budget),
            setup.budget.empty_claim(),
        );
        Self { dense, corner: size.corner(), origin: Shift::default(), steps_left: u64::MAX, output_room }
    }

    pub(super) fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        let topology = setup.system.topology;
        let bounds = (topology == Topology::Plane).then(|| Cells::new(cells.form).bounds()).flatten();
        let sides = window_sides(bounds.as_ref(), topology).ok_or_else(|| setup.budget.shortage(u64::MAX))?;
        setup.budget.check(dense_bytes(sides, setup))?;
        let bitmap = |corner| cells.bitmaps(corner, sides, &setup.budget).map(|mut layers| layers.remove(0));
        if let Some(size) = topology.size() {
            return Ok(Self::of_grid(bitmap(size.corner())?, size, setup));
        }
        let bounds = bounds.unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32));
        let margin = (sides[0] - bounds.width.to_usize().unwrap_or(0)) / 2;
        let corner = bounds.start().map(|start| start.to_i64().expect("the cells are near") - margin as i64);
        let dense = Dense::new(bitmap(corner)?, topology.edges(), &setup.workers, &setup.budget);
        let output_room = setup.budget.empty_claim();
        Ok(Self { dense, corner, origin: cells.origin.clone(), steps_left: margin as u64, output_room })
    }

    /// Keeps the window if the cells have not used up much of its margin, nor left most of it.
    fn renew_window(&mut self, setup: &Setup) -> Result<()> {
        self.settle(setup);
        let (sides, bounds) = (self.dense.grid().sides(), self.dense.grid().bounds().unwrap_or([1..2, 1..2]));
        let used = bounds.clone().map(Iterator::count);
        let room = (0..2)
            .map(|axis| (bounds[axis].start as usize).min(sides[axis] - bounds[axis].end as usize))
            .min()
            .unwrap_or(0);
        if 2 * room >= margin(used) && (0..2).all(|axis| sides[axis] < used[axis] + 4 * margin(used)) {
            self.steps_left = room as u64;
        } else {
            self.shed();
            *self = Self::new(self.cells(), setup)?;
        }
        Ok(())
    }
}

impl Advance for DenseRunner {
    fn method(&self) -> Method {
        Method::Dense
    }

    fn advance(&mut self, leg: Leg, setup: &Setup) -> Result<BigUint> {
        if self.steps_left == 0 {
            self.renew_window(setup)?;
        }
        let steps = leg.steps(GRAIN).min(self.steps_left);
        self.output_room.resize(output_bytes(self.dense.grid().sides(), setup))?;
        self.dense.advance(steps, leg.odd, leg.gap, &setup.kernel, &setup.workers)?;
        if setup.system.topology == Topology::Plane {
            self.steps_left -= steps;
        }
        Ok(steps.into())
    }

    fn settle(&mut self, setup: &Setup) {
        self.dense.settle(&setup.kernel, &setup.workers);
    }

    fn shed(&mut self) {
        self.dense.shed();
        self.output_room.shrink(0);
    }

    fn cells(&self) -> Cells<'_> {
        Cells { form: Form::Bitmaps(std::slice::from_ref(self.dense.grid()), self.corner), origin: &self.origin }
    }

    fn keys(&mut self, setup: &Setup) -> Keys {
        self.dense.keys(&setup.kernel, &setup.workers)
    }

    fn tempo(&self, gap: u64, setup: &Setup) -> Tempo {
        let ([width, height], [once, cell, row]) = (self.dense.grid().sides(), KEYS_SECONDS);
        let step = self.dense.cut().step_seconds(gap, &setup.kernel);
        let keys = (once + (width as f64 * cell + row) * height as f64) / step;
        Tempo { step: Some(step), grain: GRAIN, keys, halt: 0.5 }
    }
}
