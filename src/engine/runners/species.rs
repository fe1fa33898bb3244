//! The engine for worlds that no two-state rule describes. Users know it as the dense engine.

use super::{Advance, Leg, TREE_BITMAPS, Tempo, check_room};
use crate::engine::Setup;
use crate::engine::cells::{Cells, Form};
use crate::error::Result;
use crate::hash::digest;
use crate::kernel::census;
use crate::model::profile::Keys;
use crate::model::topology::Size;
use crate::species::Field;
use crate::stats::Method;
use num_bigint::BigUint;

/// For each species: its cells, their next generation, a saved state, and two while that is compared.
const BITMAPS: u64 = 5;
/// A multiple of the commonest periods.
const GRAIN: u64 = 12;
// In seconds, for each species: any step, and a step of one cell.
const STEP_SECONDS: [f64; 2] = [500e-9, 100e-12];

pub(super) struct SpeciesRunner {
    field: Field,
    size: Size,
}

fn bytes_of_layers(size: Size, layers: usize) -> u64 {
    size.bitmap_bytes().saturating_mul(layers as u64)
}

impl SpeciesRunner {
    pub fn new(cells: Cells, setup @ Setup { system, .. }: &Setup) -> Result<Self> {
        let (size, species) = (system.topology.size().expect("a world is finite"), system.automaton.species());
        check_room(bytes_of_layers(size, species.len()).saturating_mul(BITMAPS + TREE_BITMAPS), setup)?;
        let layers = cells.bitmaps(size.corner(), size.bitmap_sides());
        Ok(Self {
            field: Field::new(layers, species, system.topology.edges(), setup.kernel.isa(), &setup.workers),
            size,
        })
    }
}

impl Advance for SpeciesRunner {
    fn method(&self) -> Method {
        Method::Dense
    }

    fn advance(&mut self, leg: Leg, setup: &Setup) -> Result<BigUint> {
        let steps = leg.steps(GRAIN);
        (0..steps).for_each(|_| self.field.step(&setup.workers));
        Ok(steps.into())
    }

    fn cells(&self) -> Cells<'_> {
        Cells::new(Form::Bitmaps(self.field.layers(), self.size.corner()))
    }

    /// The layers' rows are counted apart, which ignores how they lie beside one another.
    fn keys(&mut self, setup: &Setup) -> Keys {
        let layers = self.field.layers().iter().map(|layer| census::keys(layer, setup.kernel.isa()));
        let both = |a: Keys, b: Keys| Keys {
            in_place: digest([a.in_place, b.in_place]),
            anywhere: Some(digest([a.anywhere, b.anywhere])),
        };
        layers.reduce(both).expect("a world has a species")
    }

    fn tempo(&self, _gap: u64, _setup: &Setup) -> Tempo {
        let step = (STEP_SECONDS[0] + 8.0 * self.size.bitmap_bytes() as f64 * STEP_SECONDS[1])
            * self.field.layers().len() as f64;
        Tempo { step: Some(step), grain: GRAIN, keys: 1.0, halt: 0.0 }
    }

    fn bytes(&self) -> u64 {
        bytes_of_layers(self.size, self.field.layers().len()) * BITMAPS
    }
}
