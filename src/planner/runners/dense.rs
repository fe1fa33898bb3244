//! The dense engine.

use super::window::Window;
use super::{Advance, Leg, Tempo, bitmap_bytes, output_bytes};
use crate::base::error::Result;
use crate::base::memory::Claim;
use crate::engines::dense::Dense;
use crate::model::grid::Grid;
use crate::model::profile::Keys;
use crate::model::stats::Method;
use crate::model::topology::Size;
use crate::planner::Setup;
use crate::planner::cells::Cells;
use num_bigint::BigUint;

/// A multiple of the commonest periods, and of the depth of any pass.
const GRAIN: u64 = 12;
// In seconds: making keys at all, of a cell, and of a row.
const KEYS_SECONDS: [f64; 3] = [400e-9, 6e-12, 15e-9];

pub(in crate::planner) struct DenseRunner {
    dense: Dense,
    window: Window,
    output_room: Claim,
}

/// The least that stepping bitmaps takes: two generations, and room for the output.
pub(in crate::planner) fn dense_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    let layer = bitmap_bytes(sides).saturating_mul(2).saturating_add(output_bytes(sides, setup));
    layer.saturating_mul(setup.stepper.coding.layers() as u64)
}

impl DenseRunner {
    /// A whole finite grid.
    pub fn of_grids(grids: Vec<Grid>, size: Size, setup: &Setup) -> Result<Self> {
        Self::of_window((Window::whole(size), grids), setup)
    }

    pub(super) fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        Self::of_window(Window::around(cells, dense_bytes, setup)?, setup)
    }

    fn of_window((window, grids): (Window, Vec<Grid>), setup: &Setup) -> Result<Self> {
        let dense = Dense::new(grids, &setup.system, &setup.workers, &setup.budget)?;
        Ok(Self { dense, window, output_room: setup.budget.empty_claim() })
    }

    fn renew_window(&mut self, setup: &Setup) -> Result<()> {
        self.settle(setup);
        if !self.window.renew(self.dense.grids(), &setup.system) {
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
        if self.window.steps_left() == 0 {
            self.renew_window(setup)?;
        }
        let steps = leg.steps(GRAIN).min(self.window.steps_left());
        self.output_room
            .resize(output_bytes(self.dense.grids()[0].sides(), setup) * self.dense.grids().len() as u64)?;
        self.dense.advance(steps, leg.odd, leg.gap, setup.kernel(), &setup.workers)?;
        self.window.note_steps(steps);
        Ok(steps.into())
    }

    fn settle(&mut self, setup: &Setup) {
        self.dense.settle(setup.kernel(), &setup.workers);
    }

    fn shed(&mut self) {
        self.dense.shed();
        self.output_room.shrink(0);
    }

    fn cells(&self) -> Cells<'_> {
        self.window.cells(self.dense.grids())
    }

    fn keys(&mut self, setup: &Setup) -> Keys {
        self.dense.keys(setup.kernel(), &setup.workers)
    }

    fn tempo(&self, gap: u64, setup: &Setup) -> Tempo {
        let ([width, height], [once, cell, row]) = (self.dense.grids()[0].sides(), KEYS_SECONDS);
        let step = self.dense.cut().step_seconds(gap, setup.kernel());
        let keys = (once + (width as f64 * cell + row) * (height * self.dense.grids().len()) as f64) / step;
        Tempo { step: Some(step), grain: GRAIN, keys, halt: 0.5 }
    }
}
