//! The part of a grid that is played on, and where the snake starts.

use crate::error::BadInput;
use crate::grid::{Cell, Grid};
use crate::paths::BreadthFirstSearch;

const START_LENGTH: usize = 3;

/// A grid that has room for a game.
pub struct Board {
    pub grid: Grid,
    /// The largest connected set of open cells, in reading order. The snake and its food are always in it.
    pub playable: Vec<Cell>,
    /// The snake's cells at the start, tail first.
    pub start: Vec<Cell>,
}

impl Board {
    /// Makes a board of `size`, with a wall at each x and y for which `is_wall` is true. The snake starts with its tail
    /// on the first cell that has room for it.
    pub fn new(size: [usize; 2], is_wall: impl Fn([usize; 2]) -> bool) -> Result<Self, BadInput> {
        let grid = Grid::new(size, is_wall);
        let mut search = BreadthFirstSearch::new(&grid, grid.walls.clone());
        let regions = (0..grid.walls.len()).map(|cell| search.flood(cell));
        let mut playable = regions.max_by_key(Vec::len).unwrap_or_default();
        playable.sort_unstable();
        let start = playable.iter().find_map(|&tail| {
            let mut bodies =
                grid.neighbours(tail).flat_map(|neck| grid.neighbours(neck).map(move |head| vec![tail, neck, head]));
            bodies.find(|body| body[2] != tail)
        });
        match start.filter(|_| playable.len() > START_LENGTH) {
            Some(start) => Ok(Self { grid, playable, start }),
            None => Err(BadInput("the walls leave no room for a snake of three and its food".into())),
        }
    }
}
