//! The tile engine.

use super::{Advance, Leg, Tempo};
use crate::base::error::Result;
use crate::engines::tiles::{self, Tiles};
use crate::model::profile::Keys;
use crate::model::stats::Method;
use crate::model::topology::Shift;
use crate::planner::Setup;
use crate::planner::cells::{Cells, Form};
use num_bigint::BigUint;

// In seconds: making keys of any tiles, and of each layer of each.
const KEYS_SECONDS: [f64; 2] = [1e-6, 40e-9];

pub(super) struct TilesRunner {
    tiles: Tiles,
    origin: Shift,
}

impl TilesRunner {
    pub fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        let mut tiles = Tiles::new(&setup.system, &setup.stepper, &setup.budget)?;
        cells.fill(&mut tiles)?;
        tiles.claim_room()?;
        tiles.settle();
        Ok(Self { tiles, origin: cells.origin.clone() })
    }
}

impl Advance for TilesRunner {
    fn method(&self) -> Method {
        Method::Tiles
    }

    fn advance(&mut self, leg: Leg, setup: &Setup) -> Result<BigUint> {
        self.tiles.suit(leg.gap, &setup.stepper);
        let steps = leg.steps(2 * self.tiles.pass_length() as u64);
        self.tiles.advance(steps, leg.odd, &setup.stepper, &setup.workers).map(BigUint::from)
    }

    fn shed(&mut self) {
        self.tiles.shed();
    }

    fn settle(&mut self, _setup: &Setup) {
        self.tiles.settle();
    }

    fn cells(&self) -> Cells<'_> {
        Cells { form: Form::Tiles(&self.tiles), origin: &self.origin }
    }

    fn keys(&mut self, setup: &Setup) -> Keys {
        self.settle(setup);
        self.tiles.keys()
    }

    fn tempo(&self, _gap: u64, setup: &Setup) -> Tempo {
        let (count, grain) = (self.tiles.len() as f64, 2 * self.tiles.pass_length() as u64);
        let step_of = |awake: f64| tiles::step_seconds(awake, grain as usize / 2, &setup.stepper, &setup.workers);
        let step = step_of(self.tiles.activity().unwrap_or(count));
        let (keys, halt) = (
            KEYS_SECONDS[0] + count * self.tiles.layers() as f64 * KEYS_SECONDS[1],
            1.5 * grain as f64 * step_of(count),
        );
        Tempo { step: Some(step), grain, keys: keys / step, halt: halt / step }
    }
}
