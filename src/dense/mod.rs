//! The dense engine: every cell of a bitmap at every step.
//!
//! There are two layouts. A plain [`Grid`] needs no conversion, so it serves when the cells are read every few steps.
//! [`Woven`] is several times faster.

mod band;
mod cut;
mod loom;
mod woven;

pub(crate) use cut::Cut;

use crate::error::Result;
use crate::kernel::{Kernel, PlainStepper, census};
use crate::memory::Budget;
use crate::model::grid::Grid;
use crate::model::profile::Keys;
use crate::model::topology::Edges;
use crate::workers::Workers;
use woven::Woven;

#[derive(Debug)]
pub(crate) struct Dense {
    grid: Grid,
    edges: Edges,
    cut: Cut,
    layout: Layout,
    budget: Budget,
    /// The room in which the woven layout was last found not to fit.
    too_little_room: Option<u64>,
}

#[derive(Debug)]
enum Layout {
    /// Only the grid.
    Bare,
    /// The next generation's bitmap, and a stepper for each thread.
    Plain(Grid, Vec<PlainStepper>),
    Woven {
        woven: Box<Woven>,
        is_ahead_of_grid: bool,
    },
}

impl Dense {
    pub fn new(grid: Grid, edges: Edges, workers: &Workers, budget: &Budget) -> Self {
        let cut = Cut::new(grid.sides(), edges, workers);
        Self { cut, grid, edges, layout: Layout::Bare, budget: budget.clone(), too_little_room: None }
    }

    /// Fails unless there is room to step a bitmap in some layout, beside the bitmap itself.
    pub fn check_room(sides: [usize; 2], budget: &Budget) -> Result<()> {
        budget.claim(Grid::bytes_for(sides.map(|side| side as u64)) + PlainStepper::bytes_for(sides)).map(drop)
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
        self.layout = Layout::Bare;
    }

    /// Takes the better layout for cells that are read every `gap` steps, as far as memory allows.
    fn lay_out(&mut self, gap: u64, kernel: &Kernel, workers: &Workers) -> Result<()> {
        let wants_woven = self.cut.prefers_woven(gap, kernel);
        match self.layout {
            Layout::Woven { is_ahead_of_grid, .. } if wants_woven || is_ahead_of_grid => return Ok(()),
            Layout::Plain(..)
                if !wants_woven || self.too_little_room.is_some_and(|room| self.budget.room() <= room) =>
            {
                return Ok(());
            }
            // The old layout goes first: it is large.
            _ => self.shed(),
        }
        let (Self { grid, edges, cut, budget, .. }, [width, height]) = (&*self, self.grid.sides());
        if wants_woven && let Ok(woven) = Woven::new(grid, *edges, cut, kernel.isa(), workers, budget) {
            self.layout = Layout::Woven { woven: Box::new(woven), is_ahead_of_grid: false };
            return Ok(());
        }
        let steppers = |count: usize| -> Result<Vec<_>> {
            (0..count).map(|_| PlainStepper::new([width, height.div_ceil(count)], budget)).collect()
        };
        self.layout =
            Layout::Plain(Grid::new(grid.sides(), budget)?, steppers(cut.plain_threads).or_else(|_| steppers(1))?);
        self.too_little_room = wants_woven.then(|| self.budget.room());
        Ok(())
    }

    /// Steps on from an odd or an even generation. The cells are read every `gap` steps.
    pub fn advance(&mut self, steps: u64, odd: bool, gap: u64, kernel: &Kernel, workers: &Workers) -> Result<()> {
        self.lay_out(gap, kernel, workers)?;
        match &mut self.layout {
            Layout::Bare => unreachable!("it has been laid out"),
            Layout::Woven { woven, is_ahead_of_grid } => {
                woven.advance(steps, odd, kernel, workers);
                *is_ahead_of_grid = true;
            }
            Layout::Plain(next, steppers) => {
                let (band_rows, grid) = (self.grid.height().div_ceil(steppers.len()), &mut self.grid);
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
        Ok(())
    }

    pub fn keys(&mut self, kernel: &Kernel, workers: &Workers) -> Keys {
        match &mut self.layout {
            Layout::Woven { woven, .. } => woven.keys(kernel.isa(), workers),
            _ => census::keys(&self.grid, kernel.isa(), &self.budget),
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
    fn without_room_to_weave_the_plain_layout_serves_until_there_is() {
        let (start, budget) = (Board::soup(3000, 600, 1), Budget::new(Some(0)));
        let (kernel, workers) = (Kernel::new(Rule::life(), Isa::best()), Workers::new(None));
        let mut dense = Dense::new(Grid::of_board(&start), Edges::Joined, &workers, &budget);
        let least = Grid::bytes_for([3000, 600]) + PlainStepper::bytes_for([3000, 600]);
        let mut others = budget.claim(budget.room() - least + 1).unwrap();
        assert!(dense.advance(5, false, 1000, &kernel, &workers).is_err());
        for (freed, is_woven) in [(1, false), (1 << 20, true)] {
            others.shrink(others.bytes() - freed);
            dense.advance(6, false, 1000, &kernel, &workers).unwrap();
            assert_eq!(matches!(dense.layout, Layout::Woven { .. }), is_woven);
        }
        dense.settle(&kernel, &workers);
        assert!(dense.grid == Grid::of_board(&start.after(12, &crate::naive::contest_rule([2, 3, 3]))));
    }

    #[test]
    fn every_layout_steps_joined_and_walled_grids_as_the_definition_says() {
        let rule = Rule::of_definition(&lopsided);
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
                let (kernel, mut dense) =
                    (Kernel::new(rule, isa), Dense::new(Grid::of_board(&start), edges, &workers, &Budget::NONE));
                for steps in [1, steps - 1] {
                    dense.advance(steps, false, gap, &kernel, &workers).unwrap();
                    dense.settle(&kernel, &workers);
                }
                assert!(dense.grid == Grid::of_board(&expected), "{width} x {height}, {edges:?}, {isa:?}, gap {gap}");
                layouts.insert(match &dense.layout {
                    Layout::Bare => "bare".into(),
                    Layout::Plain(_, steppers) => format!("plain on {}", steppers.len()),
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
