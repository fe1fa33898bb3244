//! Shortest and longest paths across a grid, which avoid the cells that are marked as blocked.

use crate::grid::{Cell, Direction, Grid};

/// The cells of a path in order, with both its ends. Only the ends may be blocked cells.
pub type Path = Vec<Cell>;

/// A search that spreads out from one cell, and so reaches every other by a shortest path.
pub struct BreadthFirstSearch<'a> {
    grid: &'a Grid,
    /// Whether each cell is blocked or has been reached already.
    closed: Vec<bool>,
    /// For each cell that has been reached, the cell that it was reached from.
    came_from: Vec<Cell>,
    /// The cells that the last search reached, nearest first.
    pub visited: Vec<Cell>,
}

impl<'a> BreadthFirstSearch<'a> {
    pub fn new(grid: &'a Grid, blocked: Vec<bool>) -> Self {
        Self { grid, came_from: vec![0; blocked.len()], visited: Vec::with_capacity(blocked.len()), closed: blocked }
    }

    /// Returns a shortest path between two cells, if there is one. Among equally short paths, it favours the directions
    /// that come early in `order`.
    pub fn shortest(&mut self, from: Cell, to: Cell, order: [Direction; 4]) -> Option<Path> {
        self.closed[to] = false;
        self.spread(from, Some(to), order);
        let backwards = std::iter::successors(Some(to), |&cell| (cell != from).then(|| self.came_from[cell]));
        self.closed[to].then(|| backwards.collect::<Vec<_>>().into_iter().rev().collect())
    }

    /// Returns all the open cells that are connected to `from`, or none if an earlier flood has reached them.
    pub fn flood(&mut self, from: Cell) -> Vec<Cell> {
        if self.closed[from] {
            return Vec::new();
        }
        self.spread(from, None, Direction::ALL);
        self.visited.clone()
    }

    /// Visits cells in order of their distance from `from`, until it reaches `goal` or has visited all that it can.
    fn spread(&mut self, from: Cell, goal: Option<Cell>, order: [Direction; 4]) {
        self.visited.clear();
        self.visited.push(from);
        self.closed[from] = true;
        let mut explored = 0;
        while let Some(&cell) = self.visited.get(explored).filter(|_| goal.is_none_or(|goal| !self.closed[goal])) {
            for next in order.into_iter().filter_map(|direction| self.grid.step(cell, direction)) {
                if !std::mem::replace(&mut self.closed[next], true) {
                    self.came_from[next] = cell;
                    self.visited.push(next);
                }
            }
            explored += 1;
        }
    }
}

/// Lengthens a path by pushing pairs of its cells sideways into free ones, until no pair can move.
///
/// ```text
///                 c - d
///   a - b   =>    |   |
///                 a   b
/// ```
///
/// Free cells only get fewer, so a pair that cannot move never will, and one pass from the start is enough.
pub struct PathStretcher<'a> {
    grid: &'a Grid,
    /// Whether each cell is blocked or on the path.
    taken: Vec<bool>,
    /// The first part of the path, in which no pair can move.
    done: Path,
    /// The rest of the path, backwards.
    ahead: Path,
}

impl<'a> PathStretcher<'a> {
    pub fn new(grid: &'a Grid, mut blocked: Vec<bool>, path: &[Cell]) -> Self {
        path.iter().for_each(|&cell| blocked[cell] = true);
        Self { grid, taken: blocked, done: vec![path[0]], ahead: path[1..].iter().rev().copied().collect() }
    }

    /// Pushes the first pair that can move, and returns whether there was one.
    pub fn push(&mut self) -> bool {
        while let (Some(&a), Some(&b)) = (self.done.last(), self.ahead.last()) {
            let along = self.grid.direction(a, b);
            let beside = |cell, side| self.grid.step(cell, side).filter(|&next| !self.taken[next]);
            let free_pair =
                [along.turned(1), along.turned(3)].into_iter().find_map(|side| beside(a, side).zip(beside(b, side)));
            if let Some((c, d)) = free_pair {
                (self.taken[c], self.taken[d]) = (true, true);
                self.ahead.extend([d, c]);
                return true;
            }
            self.done.extend(self.ahead.pop());
        }
        false
    }

    /// Returns the whole path as it now is.
    pub fn path(&self) -> Path {
        self.done.iter().chain(self.ahead.iter().rev()).copied().collect()
    }
}

/// Returns a shortest path between two cells, as [`BreadthFirstSearch::shortest`] does.
pub fn shortest(grid: &Grid, blocked: &[bool], from: Cell, to: Cell, order: [Direction; 4]) -> Option<Path> {
    BreadthFirstSearch::new(grid, blocked.to_vec()).shortest(from, to, order)
}

/// Returns a long path between two cells, by stretching a shortest one. It may not be the very longest, since finding
/// that is NP-hard.
pub fn longest(grid: &Grid, blocked: &[bool], from: Cell, to: Cell, order: [Direction; 4]) -> Option<Path> {
    let mut stretcher = PathStretcher::new(grid, blocked.to_vec(), &shortest(grid, blocked, from, to, order)?);
    while stretcher.push() {}
    Some(stretcher.done)
}
