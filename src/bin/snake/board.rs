//! The cells, the walls, and where a snake starts.

use crate::paths::Search;
use crate::setup::Refusal;

/// A cell's place in reading order.
pub type Cell = usize;

const START_LENGTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    East,
    South,
    West,
    North,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::East, Self::South, Self::West, Self::North];

    /// After so many quarter turns clockwise.
    pub fn turned(self, quarters: usize) -> Self {
        Self::ALL[(self as usize + quarters) % 4]
    }
}

#[derive(Clone)]
pub struct Board {
    pub width: usize,
    pub height: usize,
    pub walls: Vec<bool>,
    /// The largest connected set of open cells. The snake and its food are always in it.
    pub room: Vec<Cell>,
    /// The snake at the start, tail first.
    pub start: Vec<Cell>,
}

impl Board {
    pub fn new([width, height]: [usize; 2], is_wall: impl Fn([usize; 2]) -> bool) -> Result<Self, Refusal> {
        let walls = (0..width * height).map(|cell| is_wall([cell % width, cell / width])).collect();
        let mut board = Self { width, height, walls, room: Vec::new(), start: Vec::new() };
        let mut search = Search::new(&board, board.walls.clone());
        let rooms = (0..width * height).map(|cell| search.flood(cell));
        board.room = rooms.max_by_key(Vec::len).unwrap_or_default();
        board.room.sort_unstable();
        let start = board.room.iter().find_map(|&tail| {
            let mut bodies =
                board.neighbours(tail).flat_map(|neck| board.neighbours(neck).map(move |head| vec![tail, neck, head]));
            bodies.find(|body| body[2] != tail)
        });
        let start = start.filter(|_| board.room.len() > START_LENGTH);
        board.start =
            start.ok_or_else(|| Refusal("the walls leave no room for a snake of three and its food".into()))?;
        Ok(board)
    }

    pub fn has_walls(&self) -> bool {
        self.room.len() < self.walls.len()
    }

    /// The next cell that way, unless it is a wall or off the board.
    pub fn step(&self, cell: Cell, direction: Direction) -> Option<Cell> {
        let next = match direction {
            Direction::East => Some(cell + 1).filter(|next| next % self.width != 0),
            Direction::West => (!cell.is_multiple_of(self.width)).then(|| cell - 1),
            Direction::South => Some(cell + self.width),
            Direction::North => cell.checked_sub(self.width),
        };
        next.filter(|&next| self.walls.get(next) == Some(&false))
    }

    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        Direction::ALL.into_iter().filter_map(move |direction| self.step(cell, direction))
    }

    /// The way from a cell to its neighbour.
    pub fn direction(&self, from: Cell, to: Cell) -> Direction {
        Direction::ALL
            .into_iter()
            .find(|&direction| self.step(from, direction) == Some(to))
            .expect("they are neighbours")
    }

    /// The moves between two cells, if nothing were in the way.
    pub fn distance(&self, a: Cell, b: Cell) -> usize {
        (a % self.width).abs_diff(b % self.width) + (a / self.width).abs_diff(b / self.width)
    }
}
