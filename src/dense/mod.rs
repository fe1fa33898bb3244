//! The dense engine: every cell of a bitmap at every step.
//!
//! There are two layouts. A plain [`Grid`] needs no conversion, so it serves when the cells are read every few steps.
//! [`Woven`] is several times faster.

mod band;
mod cut;
mod loom;
mod woven;

pub(crate) use cut::Cut;

use crate::kernel::{Kernel, PlainStepper, census};
use crate::model::grid::Grid;
use crate::model::profile::Keys;
use crate::model::topology::Edges;
use crate::workers::Workers;
use woven::Woven;

/// Bitmaps alive at once, at worst: the grid, its woven form, two more while it is turned, and a saved state.
pub(crate) const BITMAPS: u64 = 5;

#[derive(Debug)]
pub(crate) struct Dense {
    grid: Grid,
    edges: Edges,
    cut: Cut,
    layout: Layout,
}

#[derive(Debug)]
enum Layout {
    /// The next generation's bitmap, and a stepper for each thread, once they have been needed.
    Plain(Option<(Grid, Vec<PlainStepper>)>),
    Woven {
        woven: Box<Woven>,
        is_ahead_of_grid: bool,
    },
}

impl Dense {
    pub fn new(grid: Grid, edges: Edges, workers: &Workers) -> Self {
        Self { cut: Cut::new(grid.sides(), edges, workers), grid, edges, layout: Layout::Plain(None) }
    }

    pub fn cut(&self) -> &Cut {
        &self.cut
    }

    /// The cells as they were at the last [`Self::settle`].
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn settle(&mut self, kernel: &Kernel, workers: &Workers) {
        if let Layout::Woven { woven, is_ahead_of_grid: is_ahead @ true } = &mut self.layout {
            woven.unweave(&mut self.grid, kernel.isa(), workers);
            *is_ahead = false;
        }
    }

    /// Frees all but the grid, once settled.
    pub fn shed(&mut self) {
        self.layout = Layout::Plain(None);
    }

    /// The bitmaps that it may be holding.
    pub fn bitmaps(&self) -> u64 {
        if let Layout::Plain(None) = self.layout { 1 } else { BITMAPS }
    }

    /// Steps on from an odd or an even generation. The cells are read every `gap` steps.
    pub fn advance(&mut self, steps: u64, odd: bool, gap: u64, kernel: &Kernel, workers: &Workers) {
        match (&self.layout, self.cut.prefers_woven(gap, kernel)) {
            (Layout::Plain(_), true) => {
                // The old layout goes first: it is large.
                self.shed();
                let woven = Box::new(Woven::new(&self.grid, self.edges, &self.cut, kernel.isa(), workers));
                self.layout = Layout::Woven { woven, is_ahead_of_grid: false };
            }
            (Layout::Woven { is_ahead_of_grid: false, .. }, false) => self.shed(),
            _ => {}
        }
        match &mut self.layout {
            Layout::Woven { woven, is_ahead_of_grid } => {
                woven.advance(steps, odd, kernel, workers);
                *is_ahead_of_grid = true;
            }
            Layout::Plain(tools) => {
                let ([width, height], grid) = (self.grid.sides(), &mut self.grid);
                let (next, steppers) = tools.get_or_insert_with(|| {
                    (Grid::new(width, height), (0..self.cut.plain_threads).map(|_| PlainStepper::default()).collect())
                });
                let band_rows = height.div_ceil(steppers.len());
                for step in 0..steps {
                    let mut bands: Vec<_> =
                        steppers.iter_mut().zip(next.words_mut().chunks_mut(band_rows * grid.stride())).collect();
                    workers.for_each(&mut bands, |band, (stepper, rows)| {
                        stepper.step(kernel, grid, self.edges, odd != (step % 2 == 1), band * band_rows, rows);
                    });
                    std::mem::swap(grid, next);
                }
            }
        }
    }

    pub fn keys(&mut self, kernel: &Kernel, workers: &Workers) -> Keys {
        match &mut self.layout {
            Layout::Woven { woven, .. } => woven.keys(kernel.isa(), workers),
            Layout::Plain(_) => census::keys(&self.grid, kernel.isa()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Isa;
    use crate::model::rule::Rule;
    use crate::naive::Board;

    /// No symmetry, so that a layout that turns the grid must turn the rule.
    fn lopsided(cells: [[bool; 3]; 3]) -> bool {
        cells[0][0] ^ (cells[0][1] & cells[1][2]) ^ cells[2][1] ^ (cells[1][0] | cells[2][2])
    }

    #[test]
    fn every_layout_steps_joined_and_walled_grids_as_the_definition_says() {
        let rule = Rule::from_fn(|cells| lopsided([6, 3, 0].map(|row| [2, 1, 0].map(|x| cells >> (row + x) & 1 == 1))));
        let workers = Workers::new(3.try_into().ok());
        let sizes =
            [(1, 1), (9, 70), (100, 100), (64, 16), (777, 130), (3000, 9), (11, 4100), (1531, 801), (2050, 1500)];
        let mut layouts = std::collections::BTreeSet::new();
        for ((width, height), edges) in
            sizes.into_iter().flat_map(|size| [(size, Edges::Joined), (size, Edges::Walled)])
        {
            let (start, steps) = (Board::soup(width, height, 1), if width * height > 1_000_000 { 7 } else { 31 });
            let expected = if edges == Edges::Joined {
                start.after(steps, &lopsided)
            } else {
                start.after_within_walls(steps, &lopsided)
            };
            for (isa, gap) in Isa::available().flat_map(|isa| [(isa, 1), (isa, 1000)]) {
                let (kernel, mut dense) = (Kernel::new(rule, isa), Dense::new(Grid::of_board(&start), edges, &workers));
                for steps in [1, steps - 1] {
                    dense.advance(steps, false, gap, &kernel, &workers);
                    dense.settle(&kernel, &workers);
                }
                assert!(dense.grid == Grid::of_board(&expected), "{width} x {height}, {edges:?}, {isa:?}, gap {gap}");
                layouts.insert(match &dense.layout {
                    Layout::Plain(tools) => format!("plain on {}", tools.as_ref().unwrap().1.len()),
                    Layout::Woven { woven, .. } => woven.describe(),
                });
            }
        }
        for layout in
            ["plain on 1", "plain on 2", "stacked on 1", "stacked on 3", "abreast on 1", "turned abreast on 1"]
        {
            assert!(layouts.contains(layout), "{layout} is not among {layouts:?}");
        }
    }
}
