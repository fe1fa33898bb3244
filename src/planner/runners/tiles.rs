//! The adapter for the tile engine, which steps only the tiles near cells that are changing.

use super::runner::{Costs, Runner, Segment};
use crate::base::error::Result;
use crate::engines::tiles::{self, Tiles};
use crate::model::rect::Shift;
use crate::model::signature::PatternHashes;
use crate::model::stats::Method;
use crate::planner::cells::{Cells, Form};
use crate::planner::setup::Setup;
use num_bigint::BigUint;

/// The seconds that making hashes takes: a fixed part, and a part for each layer of each tile.
const HASHING_SECONDS: [f64; 2] = [1e-6, 40e-9];

pub(super) struct TilesRunner {
    tiles: Tiles,
    /// The place on the grid of the tiles' own (0, 0).
    origin: Shift,
}

impl TilesRunner {
    pub fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        let mut tiles = Tiles::new(&setup.system, &setup.stepper, &setup.budget)?;
        cells.fill(&mut tiles)?;
        tiles.claim_room()?;
        tiles.prepare_to_read();
        Ok(Self { tiles, origin: cells.origin.clone() })
    }
}

impl Runner for TilesRunner {
    fn method(&self) -> Method {
        Method::Tiles
    }

    fn advance(&mut self, segment: Segment, setup: &Setup) -> Result<BigUint> {
        self.tiles.choose_pass_length(segment.gap, &setup.stepper);
        let steps = segment.steps(2 * self.tiles.pass_length() as u64);
        self.tiles.advance(steps, segment.odd, &setup.stepper, &setup.workers).map(BigUint::from)
    }

    fn free_scratch(&mut self) {
        self.tiles.free_spare_memory();
    }

    fn prepare_to_read(&mut self, _setup: &Setup) {
        self.tiles.prepare_to_read();
    }

    fn cells(&self) -> Cells<'_> {
        Cells { form: Form::Tiles(&self.tiles), origin: &self.origin }
    }

    fn hashes(&mut self, setup: &Setup) -> PatternHashes {
        self.prepare_to_read(setup);
        self.tiles.hashes()
    }

    fn costs(&self, _gap: u64, setup: &Setup) -> Costs {
        let (count, granularity) = (self.tiles.len() as f64, 2 * self.tiles.pass_length() as u64);
        let step_of = |awake: f64| tiles::step_seconds(awake, granularity as usize / 2, &setup.stepper, &setup.workers);
        let step = step_of(self.tiles.activity().unwrap_or(count));
        let hashing_seconds = HASHING_SECONDS[0] + count * self.tiles.layers() as f64 * HASHING_SECONDS[1];
        let early_end_seconds = 1.5 * granularity as f64 * step_of(count);
        Costs {
            step_seconds: Some(step),
            granularity,
            hashing_cost: hashing_seconds / step,
            early_end_cost: early_end_seconds / step,
        }
    }
}
