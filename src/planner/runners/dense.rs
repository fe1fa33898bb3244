//! The adapter for the dense engine, which steps every cell of a bitmap.

use super::memory::{dense_bytes, output_bytes};
use super::runner::{Costs, Runner, Segment};
use super::window::Window;
use crate::base::error::Result;
use crate::base::memory::Claim;
use crate::engines::dense::Dense;
use crate::model::bitmap::Bitmap;
use crate::model::signature::PatternHashes;
use crate::model::stats::Method;
use crate::model::topology::Size;
use crate::planner::cells::Cells;
use crate::planner::setup::Setup;
use num_bigint::BigUint;

/// The usual unit of a segment's length. It is a multiple of the commonest periods, and of the steps in any pass.
const GRANULARITY: u64 = 12;
/// The seconds that making hashes takes: a fixed part, a part for each cell, and a part for each row.
const HASHING_SECONDS: [f64; 3] = [400e-9, 6e-12, 15e-9];

pub(in crate::planner) struct DenseRunner {
    dense: Dense,
    window: Window,
    /// Memory that is reserved so that the cells can always be converted for output.
    output_room: Claim,
}

impl DenseRunner {
    /// Starts on a whole finite grid, given as one bitmap for each layer.
    pub fn of_grids(bitmaps: Vec<Bitmap>, size: Size, setup: &Setup) -> Result<Self> {
        Self::of_window((Window::whole(size), bitmaps), setup)
    }

    pub(super) fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        Self::of_window(Window::around(cells, dense_bytes, setup)?, setup)
    }

    fn of_window((window, bitmaps): (Window, Vec<Bitmap>), setup: &Setup) -> Result<Self> {
        let dense = Dense::new(bitmaps, &setup.system, &setup.workers, &setup.budget)?;
        Ok(Self { dense, window, output_room: setup.budget.empty_claim() })
    }

    /// Makes the window good for more steps, by moving the cells to a new one if the old one no longer fits them.
    fn renew_window(&mut self, setup: &Setup) -> Result<()> {
        self.prepare_to_read(setup);
        if !self.window.renew(self.dense.bitmaps(), &setup.system) {
            self.free_scratch();
            *self = Self::new(self.cells(), setup)?;
        }
        Ok(())
    }
}

impl Runner for DenseRunner {
    fn method(&self) -> Method {
        Method::Dense
    }

    fn advance(&mut self, segment: Segment, setup: &Setup) -> Result<BigUint> {
        if self.window.steps_left() == 0 {
            self.renew_window(setup)?;
        }
        let steps = segment.steps(GRANULARITY).min(self.window.steps_left());
        self.output_room
            .resize(output_bytes(self.dense.bitmaps()[0].sides(), setup) * self.dense.bitmaps().len() as u64)?;
        self.dense.advance(steps, segment.odd, segment.gap, setup.kernel(), &setup.workers)?;
        self.window.record_steps(steps);
        Ok(steps.into())
    }

    fn prepare_to_read(&mut self, setup: &Setup) {
        self.dense.prepare_to_read(setup.kernel(), &setup.workers);
    }

    fn free_scratch(&mut self) {
        self.dense.free_spare_memory();
        self.output_room.shrink(0);
    }

    fn cells(&self) -> Cells<'_> {
        self.window.cells(self.dense.bitmaps())
    }

    fn hashes(&mut self, setup: &Setup) -> PatternHashes {
        self.dense.hashes(setup.kernel(), &setup.workers)
    }

    fn costs(&self, gap: u64, setup: &Setup) -> Costs {
        let ([width, height], [once, cell, row]) = (self.dense.bitmaps()[0].sides(), HASHING_SECONDS);
        let step = self.dense.cut().step_seconds(gap, setup.kernel());
        let hashing_cost = (once + (width as f64 * cell + row) * (height * self.dense.bitmaps().len()) as f64) / step;
        Costs { step_seconds: Some(step), granularity: GRANULARITY, hashing_cost, early_end_cost: 0.5 }
    }
}
