//! The dense engine.

use super::window::Window;
use super::{Advance, Leg, Tempo, bitmap_bytes, output_bytes};
use crate::dense::Dense;
use crate::engine::Setup;
use crate::engine::cells::Cells;
use crate::error::Result;
use crate::memory::Claim;
use crate::model::grid::Grid;
use crate::model::profile::Keys;
use crate::model::topology::Size;
use crate::stats::Method;
use num_bigint::BigUint;

/// A multiple of the commonest periods, and of the depth of any pass.
const GRAIN: u64 = 12;
// In seconds: making keys at all, of a cell, and of a row.
const KEYS_SECONDS: [f64; 3] = [400e-9, 6e-12, 15e-9];

pub(in crate::engine) struct DenseRunner {
    dense: Dense,
    window: Window,
    output_room: Claim,
}

/// The least that stepping a bitmap takes: two generations, and room for the output.
pub(in crate::engine) fn dense_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    bitmap_bytes(sides).saturating_mul(2).saturating_add(output_bytes(sides, setup))
}

impl DenseRunner {
    /// A whole finite grid.
    pub fn of_grid(grid: Grid, size: Size, setup: &Setup) -> Self {
        Self::of_window(grid, Window::whole(size), setup)
    }

    pub(super) fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        Window::around(cells, dense_bytes, setup)
            .map(|(window, mut layers)| Self::of_window(layers.remove(0), window, setup))
    }

    fn of_window(grid: Grid, window: Window, setup: &Setup) -> Self {
        let dense = Dense::new(grid, setup.system.topology.edges(), &setup.workers, &setup.budget);
        Self { dense, window, output_room: setup.budget.empty_claim() }
    }

    fn renew_window(&mut self, setup: &Setup) -> Result<()> {
        self.settle(setup);
        if !self.window.renew(std::slice::from_ref(self.dense.grid())) {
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
        self.output_room.resize(output_bytes(self.dense.grid().sides(), setup))?;
        self.dense.advance(steps, leg.odd, leg.gap, &setup.kernel, &setup.workers)?;
        self.window.note_steps(steps);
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
        self.window.cells(std::slice::from_ref(self.dense.grid()))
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
