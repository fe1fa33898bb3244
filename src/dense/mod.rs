//! The dense engine: the cells of a torus as a bitmap, stepped one generation at a time.
//!
//! There are three layouts. A plain [`Grid`] needs no conversion, so it serves a few steps. [`Woven`] is several
//! times faster, and costs about ten plain steps to enter. [`Tiles`] skip whatever has settled. Cells are literal
//! here: a B0 rule's background is alive.

mod band;
pub(crate) mod islands;
mod tiles;
mod weave;
mod woven;

use crate::kernel::{Isa, Kernel, Lanes, PlainStepper};
use crate::model::grid::Grid;
use crate::model::rule::Rule;
use crate::workers::Workers;
use tiles::Tiles;
use woven::Woven;

/// The fewest steps that repay a change to the woven layout. It is a whole number of passes over tiles.
pub(crate) const SHORTEST_WOVEN_RUN: u64 = 2 * tiles::PASS;

/// Bitmaps alive at once, at worst: the grid, and two copies and a snapshot of tiles, which are a quarter larger.
pub(crate) const BITMAPS: u64 = 5;

#[derive(Debug)]
pub(crate) struct Dense {
    rule: Rule,
    isa: Isa,
    workers: Workers,
    kernel: Kernel,
    grid: Grid,
    /// Always true of the plain layout.
    grid_is_current: bool,
    layout: Layout,
    wants_tiles: bool,
    /// Whether the last row and column are held at the background, which makes the rest a bounded plane.
    walled: bool,
}

/// The current cells, or for the plain layout what it needs besides.
#[derive(Debug)]
enum Layout {
    Plain(Option<(PlainStepper, Grid)>),
    Woven(Woven),
    Tiles(Box<Tiles>),
}

/// The cells at one moment, in whichever layout was at hand.
#[derive(Debug)]
pub(crate) enum Snapshot {
    Plain(Grid),
    Woven(Vec<Lanes>),
    Tiles(Vec<Vec<u64>>),
}

impl Dense {
    pub fn new(grid: Grid, rule: Rule, walled: bool, isa: Isa, workers: Workers) -> Self {
        let (kernel, layout) = (Kernel::new(&rule, isa), Layout::Plain(None));
        Self { rule, isa, workers, kernel, grid, grid_is_current: true, layout, wants_tiles: false, walled }
    }

    /// The cells that a step visits.
    pub fn busy_cells(&self) -> u64 {
        match &self.layout {
            Layout::Tiles(tiles) => tiles.awake_cells(),
            _ => self.grid.width() as u64 * self.grid.height() as u64,
        }
    }

    /// If tiles are in use, what their next step costs as a share of a woven one.
    pub fn tiles_cost(&self) -> Option<f64> {
        let share = self.busy_cells() as f64 / self.grid.width() as f64 / self.grid.height() as f64;
        self.wants_tiles
            .then(|| if let Layout::Tiles(_) = self.layout { share * self.kernel.tile_overhead() } else { 1.0 })
    }

    /// Chooses the layout for long runs. Not every grid allows tiles.
    pub fn use_tiles(&mut self, wanted: bool) {
        self.wants_tiles = wanted && !self.walled && Tiles::fit(&self.grid);
    }

    /// How many threads a long run keeps busy.
    pub fn threads(&self) -> usize {
        match &self.layout {
            _ if self.walled => 1,
            Layout::Tiles(tiles) if self.wants_tiles => tiles.threads(),
            _ => woven::threads(self.grid.width() as u64 * self.grid.height() as u64, &self.workers),
        }
    }

    /// The steps that a long run should take at a time: whole passes, and a multiple of the commonest periods.
    pub fn stride(&self) -> u64 {
        match &self.layout {
            Layout::Woven(woven) if !self.wants_tiles => num_integer::lcm(woven.depth() as u64, SHORTEST_WOVEN_RUN),
            _ => SHORTEST_WOVEN_RUN,
        }
    }

    pub fn advance(&mut self, steps: u64) {
        let is_long = steps >= SHORTEST_WOVEN_RUN && !self.walled;
        let fits_tiles = self.wants_tiles && steps.is_multiple_of(tiles::PASS);
        match &mut self.layout {
            Layout::Tiles(tiles) if fits_tiles => (0..steps / tiles::PASS).for_each(|_| tiles.pass()),
            Layout::Woven(woven) if !fits_tiles && (is_long || !self.grid_is_current) => woven.advance(steps),
            Layout::Plain(_) if !is_long => return (0..steps).for_each(|_| self.step_plainly()),
            _ => {
                self.grid();
                // The old layout goes first: it is large.
                self.layout = Layout::Plain(None);
                if is_long && fits_tiles {
                    self.layout = Layout::Tiles(Box::new(Tiles::new(&self.grid, self.kernel.clone(), &self.workers)));
                } else if is_long {
                    self.layout = Layout::Woven(Woven::new(&self.grid, &self.rule, self.isa, &self.workers));
                }
                return self.advance(steps);
            }
        }
        self.grid_is_current = false;
    }

    fn step_plainly(&mut self) {
        let (Layout::Plain(tools), width, height) = (&mut self.layout, self.grid.width(), self.grid.height()) else {
            return;
        };
        let (stepper, next) =
            tools.get_or_insert_with(|| (PlainStepper::new(self.kernel.clone()), Grid::new(width, height)));
        stepper.step(&self.grid, next);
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
        match &self.layout {
            Layout::Woven(woven) if !self.grid_is_current => woven.unweave(&mut self.grid),
            Layout::Tiles(tiles) if !self.grid_is_current => tiles.write(&mut self.grid),
            _ => {}
        }
        self.grid_is_current = true;
        &self.grid
    }

    /// Replaces the cells by others of the same size.
    pub fn set_grid(&mut self, grid: Grid) {
        (self.grid, self.grid_is_current, self.layout) = (grid, true, Layout::Plain(None));
    }

    /// The memory of an `old` snapshot is used again if it can be.
    pub fn snapshot(&self, old: Option<Snapshot>) -> Snapshot {
        match (&self.layout, old) {
            (Layout::Woven(woven), old) => {
                let mut cells = if let Some(Snapshot::Woven(cells)) = old { cells } else { Vec::new() };
                cells.clear();
                crate::os::reserve_present(&mut cells, woven.parts().map(<[_]>::len).sum());
                woven.parts().for_each(|part| cells.extend_from_slice(part));
                Snapshot::Woven(cells)
            }
            (Layout::Tiles(tiles), old) => {
                let mut cells = if let Some(Snapshot::Tiles(cells)) = old { cells } else { Vec::new() };
                tiles.cells().clone_into(&mut cells);
                Snapshot::Tiles(cells)
            }
            (Layout::Plain(_), _) => Snapshot::Plain(self.grid.clone()),
        }
    }

    /// True only if the cells are those of the snapshot. It may be false just because the layout has changed.
    pub fn matches(&self, snapshot: &Snapshot) -> bool {
        match (snapshot, &self.layout) {
            (Snapshot::Plain(grid), _) => self.grid_is_current && *grid == self.grid,
            (Snapshot::Woven(saved), Layout::Woven(woven)) => {
                woven.parts().try_fold(&saved[..], |rest, part| rest.strip_prefix(part)).is_some()
            }
            (Snapshot::Tiles(saved), Layout::Tiles(tiles)) => tiles.matches(saved),
            _ => false,
        }
    }
}
