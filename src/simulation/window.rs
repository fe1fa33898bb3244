//! The dense engine, placed in a pattern's space.
//!
//! The engine knows only tori. A bounded plane is a torus with one more row and column, held at the background. The
//! endless plane is a torus around the pattern, good for as many steps as its margin is wide.

use super::board::{Board, Snapshot};
use super::cycle::CycleFinder;
use super::laws::Laws;
use crate::error::Result;
use crate::hashlife::Universe;
use crate::kernel::Isa;
use crate::model::grid::Grid;
use crate::model::topology::{Rect, Topology};
use crate::quadtree::Tree;
use crate::workers::Workers;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;
use std::time::Instant;

/// The margin on the plane is this fraction of the pattern's shorter side. Wider margins are stepped for nothing;
/// narrower ones are rebuilt more often.
const MARGIN_FRACTION: u64 = 8;
const NARROWEST_MARGIN: u64 = 96;
/// Moving a tree by a multiple of this leaves its leaves and their memos as they are.
const ALIGNMENT: i64 = 64;
/// Cell-steps between looks at the clock.
const WORK_PER_CHECK: u64 = 10_000_000;

/// Where a window goes.
pub(super) struct Placement {
    rect: Rect,
    /// The steps for which it is good.
    lifetime: u64,
}

impl Placement {
    /// `None` if a side is beyond any bitmap.
    pub fn around(universe: &Universe, laws: &Laws) -> Option<Self> {
        let rect = match laws.topology {
            Topology::Bounded(size) if !laws.is_mixed => {
                Rect { width: (size.width() + 1).into(), height: (size.height() + 1).into(), ..size.rect() }
            }
            Topology::Torus(size) | Topology::Bounded(size) => size.rect(),
            Topology::Plane => {
                let bounds = universe.store().bounds(universe.root()).unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32));
                let margin =
                    ((&bounds.width).min(&bounds.height).to_u32()? as u64 / MARGIN_FRACTION).max(NARROWEST_MARGIN);
                return Self::new(bounds.grown(margin), margin);
            }
        };
        Self::new(rect, u64::MAX)
    }

    pub fn new(rect: Rect, lifetime: u64) -> Option<Self> {
        (rect.width.bits() < 32 && rect.height.bits() < 32).then_some(Self { rect, lifetime })
    }

    pub fn sides(&self) -> [usize; 2] {
        [&self.rect.width, &self.rect.height].map(|side| side.to_usize().expect("checked on creation"))
    }

    /// The cells in the bitmap, padding included.
    pub fn cells(&self) -> u64 {
        let [width, height] = self.sides();
        width.next_multiple_of(64) as u64 * height as u64
    }

    /// The bitmap's north-west cell, as an aligned offset and a small one.
    fn origin(&self) -> ([BigInt; 2], [i64; 2]) {
        let half = self.sides().map(|side| (side / 2) as i64);
        let parts = [0, 1].map(|axis| (&self.rect.start()[axis] + half[axis]).div_mod_floor(&ALIGNMENT.into()));
        let small = [0, 1].map(|axis| parts[axis].1.to_i64().expect("a remainder") - half[axis]);
        (parts.map(|(quotient, _)| quotient * ALIGNMENT), small)
    }

    /// The literal cells of each layer that lie here.
    pub fn paint(&self, universe: &mut Universe, background: bool) -> Result<Vec<Grid>> {
        let (far, near) = self.origin();
        universe.with_room(|store, layers| {
            let paint = |&layer: &Tree| {
                let tree = store.crop(layer, &self.rect)?;
                let tree = store.translate(tree, &far.each_ref().map(|offset| -offset))?;
                let mut grid = store.paint(tree, near, self.sides());
                if background {
                    grid.invert();
                }
                Ok(grid)
            };
            layers.iter().map(paint).collect()
        })
    }
}

pub(super) struct Window {
    pub board: Board,
    pub placement: Placement,
    cycle: CycleFinder<Snapshot>,
}

/// What a stretch of dense stepping did.
pub(super) struct Stretch {
    pub steps: u64,
    pub period: Option<u128>,
}

impl Window {
    pub fn new(board: Board, placement: Placement) -> Self {
        Self { board, placement, cycle: CycleFinder::default() }
    }

    /// Replaces a universe's cells by this window's.
    pub fn plant(&mut self, universe: &mut Universe, background: bool) -> Result<()> {
        let ((far, near), layers) = (self.placement.origin(), self.board.layers());
        universe.edit(|store, _| {
            let plant = |grid| store.plant(grid, near, background).and_then(|tree| store.translate(tree, &far));
            layers.iter().map(plant).collect()
        })
    }

    /// Frees everything but the cells.
    pub fn shed(&mut self, laws: &Laws, isa: Isa, workers: &Workers) {
        self.cycle = CycleFinder::default();
        self.board = Board::new(self.board.layers().to_vec(), laws, isa, workers);
    }

    pub fn is_spent(&self) -> bool {
        self.placement.lifetime == 0
    }

    /// Takes at most `most` steps. Stops early on finding a cycle or, given a deadline, soon after it.
    pub fn run(&mut self, most: u64, deadline: Option<Instant>) -> Stretch {
        let most = most.min(self.placement.lifetime);
        let (mut steps, mut unchecked, mut period) = (0, 0, None);
        while steps < most && period.is_none() {
            let stride = self.board.stride().min(most - steps);
            self.board.advance(stride);
            steps += stride;
            period = self.cycle.check(stride.into(), |saved| self.board.matches(saved));
            self.cycle.save_if_due(|old| self.board.snapshot(old));
            unchecked += stride * self.board.busy_cells().max(WORK_PER_CHECK >> 10);
            if unchecked >= WORK_PER_CHECK {
                unchecked = 0;
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    break;
                }
            }
        }
        if self.placement.lifetime != u64::MAX {
            self.placement.lifetime -= steps;
        }
        Stretch { steps, period }
    }

    /// Replaces the cells by those of a later generation.
    pub fn land(&mut self, grid: Grid) {
        if let Some(dense) = self.board.two_state() {
            dense.set_grid(grid);
            self.cycle = CycleFinder::default();
        }
    }
}
