//! The dense engine: every cell of a torus, at every step.
//!
//! The cells are held as a plain [`Grid`], as a [`Woven`] grid, or both. Woven steps are several times faster, but
//! changing layout costs about as much as ten plain steps. Cells are literal here: a B0 rule's background is alive.

mod band;
pub(crate) mod islands;
mod weave;
mod woven;

use crate::grid::Grid;
use crate::kernel::{Isa, Kernel, Lanes, PlainStepper};
use crate::rule::Rule;
use crate::workers::Workers;
use woven::Woven;

/// The fewest steps that repay a change to the woven layout.
pub(crate) const SHORTEST_WOVEN_RUN: u64 = 12;

/// Bitmaps alive at once, at worst: the two layouts, a spare and a snapshot.
pub(crate) const BITMAPS: u64 = 4;

#[derive(Debug)]
pub(crate) struct Dense {
    rule: Rule,
    isa: Isa,
    workers: Workers,
    stepper: PlainStepper,
    grid: Grid,
    grid_is_current: bool,
    spare: Option<Grid>,
    /// If present, it is current.
    woven: Option<Woven>,
    /// Whether the last row and column are held at the background, which makes the rest a bounded plane.
    walled: bool,
}

/// The cells at one moment, in whichever layout was at hand.
#[derive(Debug)]
pub(crate) enum Snapshot {
    Plain(Grid),
    Woven(Vec<Lanes>),
}

impl Dense {
    pub fn new(grid: Grid, rule: Rule, walled: bool, isa: Isa, workers: Workers) -> Self {
        let stepper = PlainStepper::new(Kernel::new(&rule, isa));
        Self { rule, isa, workers, stepper, grid, grid_is_current: true, spare: None, woven: None, walled }
    }

    fn cells(&self) -> u64 {
        self.grid.width() as u64 * self.grid.height() as u64
    }

    /// How many threads a long run keeps busy.
    pub fn threads(&self) -> usize {
        if self.walled { 1 } else { woven::threads(self.cells(), &self.workers) }
    }

    /// The steps that a long run should take at a time: whole passes, and a multiple of the commonest periods.
    pub fn stride(&self) -> u64 {
        self.woven
            .as_ref()
            .map_or(SHORTEST_WOVEN_RUN, |woven| num_integer::lcm(woven.depth() as u64, SHORTEST_WOVEN_RUN))
    }

    pub fn advance(&mut self, steps: u64) {
        if self.walled || (steps < SHORTEST_WOVEN_RUN && self.grid_is_current) {
            self.woven = None;
            (0..steps).for_each(|_| self.step_plainly());
        } else {
            let woven = self.woven.get_or_insert_with(|| Woven::new(&self.grid, &self.rule, self.isa, &self.workers));
            woven.advance(steps);
            self.grid_is_current = false;
        }
    }

    fn step_plainly(&mut self) {
        let (width, height) = (self.grid.width(), self.grid.height());
        let next = self.spare.get_or_insert_with(|| Grid::new(width, height));
        self.stepper.step(&self.grid, next);
        if self.walled {
            let was_alive = self.grid.get(width - 1, height - 1);
            let background = was_alive != self.rule.strobes();
            next.row_mut(height - 1).fill(u64::from(background).wrapping_neg());
            (0..height).for_each(|y| next.set(width - 1, y, background));
            next.clear_padding();
        }
        std::mem::swap(&mut self.grid, next);
    }

    pub fn grid(&mut self) -> &Grid {
        if let Some(woven) = self.woven.as_ref().filter(|_| !self.grid_is_current) {
            woven.unweave(&mut self.grid);
            self.grid_is_current = true;
        }
        &self.grid
    }

    /// Replaces the cells by others of the same size.
    pub fn set_grid(&mut self, grid: Grid) {
        (self.grid, self.grid_is_current, self.woven) = (grid, true, None);
    }

    pub fn snapshot(&self) -> Snapshot {
        match &self.woven {
            Some(woven) => Snapshot::Woven(woven.parts().collect::<Vec<_>>().concat()),
            None => Snapshot::Plain(self.grid.clone()),
        }
    }

    /// True only if the cells are those of the snapshot. It may be false just because the layout has changed.
    pub fn matches(&self, snapshot: &Snapshot) -> bool {
        match (snapshot, &self.woven) {
            (Snapshot::Plain(grid), _) => self.grid_is_current && *grid == self.grid,
            (Snapshot::Woven(saved), Some(woven)) => {
                woven.parts().try_fold(&saved[..], |rest, part| rest.strip_prefix(part)).is_some()
            }
            (Snapshot::Woven(_), None) => false,
        }
    }
}
