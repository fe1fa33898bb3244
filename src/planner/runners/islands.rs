//! The engine that leaps over islands. Only a torus is given to it.

use super::{Advance, Leg, Progress, Tempo, bitmap_bytes, output_bytes};
use crate::base::error::Result;
use crate::base::memory::Claim;
use crate::engines::islands::{self, Islands, Leap};
use crate::kernel::census;
use crate::model::profile::Keys;
use crate::model::stats::Method;
use crate::model::topology::Size;
use crate::planner::Setup;
use crate::planner::cells::{Cells, Form};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub(super) struct IslandsRunner {
    islands: Islands,
    size: Size,
    output_room: Claim,
}

/// The bytes of its bitmaps, and the room for the output.
pub(in crate::planner) fn islands_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    bitmap_bytes(sides).saturating_mul(islands::BITMAPS).saturating_add(output_bytes(sides, setup))
}

impl IslandsRunner {
    pub fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        let size = setup.system.topology.size().expect("it is a torus");
        let grid = cells.bitmaps(size.corner(), size.bitmap_sides(), &setup.budget)?.remove(0);
        Ok(Self { islands: Islands::new(grid), size, output_room: setup.budget.empty_claim() })
    }
}

impl Advance for IslandsRunner {
    fn method(&self) -> Method {
        Method::Islands
    }

    fn advance(&mut self, Leg { most, odd, has_later_stops, watch, .. }: Leg, setup: &Setup) -> Result<BigUint> {
        self.output_room.resize(output_bytes(self.size.bitmap_sides(), setup))?;
        let spare = setup.budget.limit().saturating_sub(islands_bytes(self.size.bitmap_sides(), setup));
        let (room, steps) = (if has_later_stops { spare / 2 } else { 0 }, most.to_f64().unwrap_or(f64::MAX));
        let go_on = &mut |done| watch(Progress { steps: done * steps, store: None });
        Ok(if self.islands.leap(Leap { steps: most, odd, room, go_on }, setup.kernel(), &setup.budget)? {
            most.clone()
        } else {
            BigUint::ZERO
        })
    }

    fn shed(&mut self) {
        self.islands.shed();
        self.output_room.shrink(0);
    }

    fn cells(&self) -> Cells<'_> {
        Cells::new(Form::Bitmaps(std::slice::from_ref(self.islands.grid()), self.size.corner()))
    }

    fn keys(&mut self, setup: &Setup) -> Keys {
        census::keys(std::slice::from_ref(self.islands.grid()), setup.kernel().isa(), &setup.budget)
    }

    /// A leap costs the same however long it is, so it is never worth breaking.
    fn tempo(&self, gap: u64, _setup: &Setup) -> Tempo {
        Tempo { step: None, grain: gap, keys: gap as f64, halt: f64::INFINITY }
    }
}
