//! The adapter for the islands engine, which advances each oscillating group of cells by its own period. It is only
//! ever given a torus.

use super::memory::{islands_bytes, output_bytes};
use super::runner::{Costs, Progress, Runner, Segment};
use crate::base::error::Result;
use crate::base::memory::Claim;
use crate::engines::islands::{Islands, JumpRequest};
use crate::kernel::counts;
use crate::model::signature::PatternHashes;
use crate::model::stats::Method;
use crate::model::topology::Size;
use crate::planner::cells::{Cells, Form};
use crate::planner::setup::Setup;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub(super) struct IslandsRunner {
    islands: Islands,
    size: Size,
    /// Memory that is reserved so that the cells can always be converted for output.
    output_room: Claim,
}

impl IslandsRunner {
    pub fn new(cells: Cells, setup: &Setup) -> Result<Self> {
        let size = setup.system.topology.size().expect("it is a torus");
        let grid = cells.bitmaps(size.corner(), size.bitmap_sides(), &setup.budget)?.remove(0);
        Ok(Self { islands: Islands::new(grid), size, output_room: setup.budget.empty_claim() })
    }
}

impl Runner for IslandsRunner {
    fn method(&self) -> Method {
        Method::Islands
    }

    fn advance(
        &mut self,
        Segment { max_steps, odd, has_later_stops, keep_going, .. }: Segment,
        setup: &Setup,
    ) -> Result<BigUint> {
        self.output_room.resize(output_bytes(self.size.bitmap_sides(), setup))?;
        let spare = setup.budget.limit().saturating_sub(islands_bytes(self.size.bitmap_sides(), setup));
        // If more stops follow, half of the spare memory may hold the islands' orbits until the next one.
        let (room, steps) = (if has_later_stops { spare / 2 } else { 0 }, max_steps.to_f64().unwrap_or(f64::MAX));
        let go_on = &mut |done| keep_going(Progress { steps: done * steps, store: None });
        Ok(if self.islands.jump(JumpRequest { steps: max_steps, odd, room, go_on }, setup.kernel(), &setup.budget)? {
            max_steps.clone()
        } else {
            BigUint::ZERO
        })
    }

    fn free_scratch(&mut self) {
        self.islands.free_spare_memory();
        self.output_room.shrink(0);
    }

    fn cells(&self) -> Cells<'_> {
        Cells::new(Form::Bitmaps(std::slice::from_ref(self.islands.bitmap()), self.size.corner()))
    }

    fn hashes(&mut self, setup: &Setup) -> PatternHashes {
        counts::hashes(std::slice::from_ref(self.islands.bitmap()), setup.kernel().isa(), &setup.budget)
    }

    /// A jump costs the same however long it is, so ending one early is never worthwhile.
    fn costs(&self, gap: u64, _setup: &Setup) -> Costs {
        Costs { step_seconds: None, granularity: gap, hashing_cost: gap as f64, early_end_cost: f64::INFINITY }
    }
}
