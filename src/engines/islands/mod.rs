//! Leaping over a torus that is periodic everywhere, though not as a whole.
//!
//! Call a cell *calm* while it repeats every two generations, and *restless* otherwise. Restless cells within two
//! cells of one another form an *island*, and the calm cells that touch it are its *shore*.
//!
//! ```text
//!   . . . . . .      # restless
//!   . s s s s .      s shore: sees this island, and no other
//!   . s # # s .      . calm cells that the shore sees
//!   . s s s s .
//!   . . . . . .
//! ```
//!
//! A calm cell with only calm neighbours stays calm. So as long as every shore stays calm, each island can be run
//! alone until it repeats, and then advanced modulo its own period. A shore cell that stirs is made restless, which
//! may join islands, and the larger island starts again. What comes out is therefore proved, not guessed.

mod chart;
mod orbit;
mod outline;

use crate::base::error::Result;
use crate::base::memory::Budget;
use crate::kernel::Kernel;
use crate::model::grid::Grid;
use chart::Chart;
use num_bigint::BigUint;

/// The bitmaps of a leap: where it starts and lands, and those of its chart.
pub(crate) const BITMAPS: u64 = 2 + chart::BITMAPS;
/// Steps spent seeing which cells are restless. A longer look leaves fewer islands to start again.
pub(crate) const WATCHED_STEPS: u64 = 32;

pub(crate) struct Islands {
    grid: Grid,
    /// What the last leap found, if it was worth keeping.
    chart: Option<Chart>,
}

/// One leap.
pub(crate) struct Leap<'a> {
    pub steps: &'a BigUint,
    /// Whether it starts on an odd generation.
    pub odd: bool,
    /// The bytes in which to keep the islands for later leaps.
    pub room: u64,
    /// Hears what share of the torus is solved, and may say no.
    pub go_on: &'a mut dyn FnMut(f64) -> bool,
}

impl Islands {
    pub fn new(grid: Grid) -> Self {
        Self { grid, chart: None }
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// False, with the cells as they were, if the torus has not settled into islands or the leap was given up.
    pub fn leap(&mut self, leap: Leap, kernel: &Kernel, budget: &Budget) -> Result<bool> {
        let mut chart = self.chart.take().map_or_else(|| Chart::new(&self.grid, leap.odd, kernel, budget), Ok)?;
        let Some(landed) = chart.solve(leap, kernel)? else { return Ok(false) };
        (self.grid, self.chart) = (landed, chart.is_whole.then_some(chart));
        Ok(true)
    }

    /// Forgets the islands.
    pub fn shed(&mut self) {
        self.chart = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::isa::Isa;
    use crate::model::rule::{Counts, Neighbourhood, Rule};
    use crate::naive::{self, Board};

    fn kernel([a, b, c]: [u8; 3], isa: Isa) -> Kernel {
        Kernel::new(Rule::totalistic(Neighbourhood::Moore, Counts::contest(a, b, c)), isa)
    }

    fn leap(islands: &mut Islands, steps: u64, odd: bool, room: u64, kernel: &Kernel) -> bool {
        islands.leap(Leap { steps: &steps.into(), odd, room, go_on: &mut |_| true }, kernel, &Budget::NONE).unwrap()
    }

    #[test]
    fn leaps_land_where_stepping_does_whether_or_not_the_islands_are_kept() {
        // The early starts have islands that are still spreading, and `2 3 0` strobes.
        for (abc, settle) in [([4, 8, 4], 15), ([4, 8, 4], 200), ([3, 4, 1], 400), ([2, 3, 0], 601), ([2, 3, 3], 3000)]
        {
            let (rule, gaps) = (naive::contest_rule(abc), [1, 40, 700, 1001, 3]);
            let (mut board, mut generation) = (Board::soup(83, 70, settle).after(settle, &rule), settle);
            let stored = |board: &Board, generation: u64| {
                Grid::of_board(&Board::from_fn(83, 70, |x, y| board.get(x, y) != (abc[2] == 0 && generation % 2 == 1)))
            };
            let ways = Isa::available().flat_map(|isa| [0, u64::MAX].map(|room| (kernel(abc, isa), room)));
            let mut ways: Vec<_> = ways.map(|way| (way, Islands::new(stored(&board, generation)))).collect();
            for steps in gaps {
                (board, generation) = (board.after(steps, &rule), generation + steps);
                for ((kernel, room), islands) in &mut ways {
                    assert!(leap(islands, steps, (generation - steps) % 2 == 1, *room, kernel));
                    assert!(islands.grid == stored(&board, generation), "{abc:?} at {generation}, in {room} bytes");
                    let chart = islands.chart.as_ref();
                    assert!(
                        abc != [4, 8, 4]
                            || chart.map(|chart| &chart.steps_since)
                                == (*room > 0).then_some(&(generation - settle).into())
                    );
                }
            }
        }
    }

    #[test]
    fn a_glider_is_an_island_only_for_a_while() {
        let (life, kernel) = (naive::contest_rule([2, 3, 3]), kernel([2, 3, 3], Isa::best()));
        let start = Board::drawn(60, 60, &[".#.", "..#", "###"]);
        let mut islands = Islands::new(Grid::of_board(&start));
        assert_eq!([50, 1000].map(|steps| leap(&mut islands, steps, false, u64::MAX, &kernel)), [true, false]);
        assert_eq!(islands.grid, Grid::of_board(&start.after(50, &life)));
    }

    #[test]
    fn an_island_may_be_wider_than_a_word() {
        let (life, row) = (naive::contest_rule([2, 3, 3]), ".".repeat(20) + &"#".repeat(71));
        let start = Board::from_fn(200, 150, |x, y| y == 75 && row.as_bytes().get(x) == Some(&b'#'));
        for isa in Isa::available() {
            let mut islands = Islands::new(Grid::of_board(&start));
            assert!(leap(&mut islands, 45, false, 0, &kernel([2, 3, 3], isa)));
            assert_eq!(islands.grid, Grid::of_board(&start.after(45, &life)));
        }
    }
}
