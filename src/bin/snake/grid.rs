//! The rectangle of cells, its walls, and the moves from one cell to the next.

/// A cell's index in reading order, which is `y * width + x`.
pub type Cell = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    East,
    South,
    West,
    North,
}

impl Direction {
    /// The four directions, in clockwise order.
    pub const ALL: [Self; 4] = [Self::East, Self::South, Self::West, Self::North];

    /// Returns the direction after `quarters` quarter turns clockwise.
    pub fn turned(self, quarters: usize) -> Self {
        Self::ALL[(self as usize + quarters) % 4]
    }
}

/// A rectangle of cells, some of which are walls. Its edges are not joined.
pub struct Grid {
    pub width: usize,
    pub height: usize,
    /// Whether each cell is a wall.
    pub walls: Vec<bool>,
}

impl Grid {
    /// Makes a grid with a wall at each x and y for which `is_wall` is true.
    pub fn new([width, height]: [usize; 2], is_wall: impl Fn([usize; 2]) -> bool) -> Self {
        let walls = (0..width * height).map(|cell| is_wall([cell % width, cell / width])).collect();
        Self { width, height, walls }
    }

    pub fn has_walls(&self) -> bool {
        self.walls.contains(&true)
    }

    /// Returns the cell next to `cell` in `direction`, or `None` if that is a wall or off the grid.
    pub fn step(&self, cell: Cell, direction: Direction) -> Option<Cell> {
        let next = match direction {
            Direction::East => Some(cell + 1).filter(|next| next % self.width != 0),
            Direction::West => (!cell.is_multiple_of(self.width)).then(|| cell - 1),
            Direction::South => Some(cell + self.width),
            Direction::North => cell.checked_sub(self.width),
        };
        next.filter(|&next| self.walls.get(next) == Some(&false))
    }

    /// Returns the cells that one move can reach from `cell`.
    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        Direction::ALL.into_iter().filter_map(move |direction| self.step(cell, direction))
    }

    /// Returns the direction of the move from the cell `from` to its neighbour `to`.
    pub fn direction(&self, from: Cell, to: Cell) -> Direction {
        Direction::ALL
            .into_iter()
            .find(|&direction| self.step(from, direction) == Some(to))
            .expect("they are neighbours")
    }

    /// Returns the number of moves between two cells, if nothing were in the way.
    pub fn distance(&self, a: Cell, b: Cell) -> usize {
        (a % self.width).abs_diff(b % self.width) + (a / self.width).abs_diff(b / self.width)
    }
}
