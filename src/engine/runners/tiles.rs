//! The tile engine.

use super::{Advance, Leg, Tempo, too_little_room};
use crate::engine::Setup;
use crate::engine::cells::{Cells, Form};
use crate::error::Result;
use crate::model::profile::Keys;
use crate::model::topology::Shift;
use crate::stats::Method;
use crate::tiles::{self, TILE_BYTES, Tiles};
use num_bigint::BigUint;

/// A tile, with room for its part of a tree or of a saved state.
pub(in crate::engine) const TILE_BYTES_WITH_TREE: u64 = TILE_BYTES + 600;
// In seconds: making keys of any tiles, and of each.
const KEYS_SECONDS: [f64; 2] = [1e-6, 40e-9];

pub(super) struct TilesRunner {
    tiles: Tiles,
    origin: Shift,
}

fn most_tiles(beside: u64, setup: &Setup) -> usize {
    let limit = setup.settings.memory_limit();
    (limit / TILE_BYTES_WITH_TREE).min(limit.saturating_sub(beside) / TILE_BYTES).min(u64::from(u32::MAX) / 4) as usize
}

impl TilesRunner {
    pub fn new(cells: Cells, beside: u64, setup: &Setup) -> Result<Self> {
        let tiles = cells.tiles(setup.system.topology, most_tiles(beside, setup));
        let mut tiles =
            tiles.ok_or_else(|| too_little_room(setup.settings.memory_limit().saturating_add(TILE_BYTES), setup))?;
        tiles.settle(setup.kernel.isa());
        Ok(Self { tiles, origin: cells.origin.clone() })
    }
}

impl Advance for TilesRunner {
    fn method(&self) -> Method {
        Method::Tiles
    }

    fn advance(&mut self, leg: Leg, setup: &Setup) -> Result<BigUint> {
        self.tiles.suit(leg.gap, &setup.kernel);
        match self.tiles.advance(
            leg.steps(2 * self.tiles.pass_length() as u64),
            leg.odd,
            most_tiles(0, setup),
            &setup.kernel,
            &setup.workers,
        ) {
            0 => Err(too_little_room(self.tiles.len() as u64 * TILE_BYTES_WITH_TREE, setup)),
            steps => Ok(steps.into()),
        }
    }

    fn settle(&mut self, setup: &Setup) {
        self.tiles.settle(setup.kernel.isa());
    }

    fn cells(&self) -> Cells<'_> {
        Cells { form: Form::Tiles(&self.tiles), origin: &self.origin }
    }

    fn keys(&mut self, setup: &Setup) -> Keys {
        self.settle(setup);
        self.tiles.keys(setup.kernel.isa())
    }

    fn tempo(&self, _gap: u64, setup: &Setup) -> Tempo {
        let (count, grain) = (self.tiles.len() as f64, 2 * self.tiles.pass_length() as u64);
        let step_of = |awake: f64| tiles::step_seconds(awake, grain as usize / 2, &setup.kernel, &setup.workers);
        let step = step_of(self.tiles.activity().unwrap_or(count));
        let (keys, halt) = (KEYS_SECONDS[0] + count * KEYS_SECONDS[1], 1.5 * grain as f64 * step_of(count));
        Tempo { step: Some(step), grain, keys: keys / step, halt: halt / step }
    }

    fn bytes(&self) -> u64 {
        self.tiles.len() as u64 * TILE_BYTES
    }
}
