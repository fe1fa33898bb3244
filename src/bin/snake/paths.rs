//! Shortest and longest paths. A path is its cells in order, both ends included; only its ends may be blocked.

use crate::board::{Board, Cell, Direction};

pub type Path = Vec<Cell>;

/// A breadth-first search.
pub struct Search<'a> {
    board: &'a Board,
    /// Blocked, or already reached.
    closed: Vec<bool>,
    came_from: Vec<Cell>,
    /// The cells reached, nearest first.
    pub visited: Vec<Cell>,
}

impl<'a> Search<'a> {
    pub fn new(board: &'a Board, blocked: Vec<bool>) -> Self {
        Self { board, came_from: vec![0; blocked.len()], visited: Vec::with_capacity(blocked.len()), closed: blocked }
    }

    /// A shortest path. Of equally short ones it favours the directions early in `order`.
    pub fn shortest(&mut self, from: Cell, to: Cell, order: [Direction; 4]) -> Option<Path> {
        self.closed[to] = false;
        self.spread(from, Some(to), order);
        let backwards = std::iter::successors(Some(to), |&cell| (cell != from).then(|| self.came_from[cell]));
        self.closed[to].then(|| backwards.collect::<Vec<_>>().into_iter().rev().collect())
    }

    /// The cells connected to one that no earlier flood has reached.
    pub fn flood(&mut self, from: Cell) -> Vec<Cell> {
        if self.closed[from] {
            return Vec::new();
        }
        self.spread(from, None, Direction::ALL);
        self.visited.clone()
    }

    fn spread(&mut self, from: Cell, goal: Option<Cell>, order: [Direction; 4]) {
        self.visited.clear();
        self.visited.push(from);
        self.closed[from] = true;
        let mut explored = 0;
        while let Some(&cell) = self.visited.get(explored).filter(|_| goal.is_none_or(|goal| !self.closed[goal])) {
            for next in order.into_iter().filter_map(|direction| self.board.step(cell, direction)) {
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
pub struct Stretch<'a> {
    board: &'a Board,
    taken: Vec<bool>,
    /// The part that can move no more.
    done: Path,
    /// The rest, backwards.
    ahead: Path,
}

impl<'a> Stretch<'a> {
    pub fn new(board: &'a Board, mut blocked: Vec<bool>, path: &[Cell]) -> Self {
        path.iter().for_each(|&cell| blocked[cell] = true);
        Self { board, taken: blocked, done: vec![path[0]], ahead: path[1..].iter().rev().copied().collect() }
    }

    /// Makes one push. False if none is left.
    pub fn push(&mut self) -> bool {
        while let (Some(&a), Some(&b)) = (self.done.last(), self.ahead.last()) {
            let along = self.board.direction(a, b);
            let beside = |cell, side| self.board.step(cell, side).filter(|&next| !self.taken[next]);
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

    pub fn path(&self) -> Path {
        self.done.iter().chain(self.ahead.iter().rev()).copied().collect()
    }
}

pub fn shortest(board: &Board, blocked: &[bool], from: Cell, to: Cell, order: [Direction; 4]) -> Option<Path> {
    Search::new(board, blocked.to_vec()).shortest(from, to, order)
}

/// A long path, though perhaps not the longest: finding that is NP-hard.
pub fn longest(board: &Board, blocked: &[bool], from: Cell, to: Cell, order: [Direction; 4]) -> Option<Path> {
    let mut stretch = Stretch::new(board, blocked.to_vec(), &shortest(board, blocked, from, to, order)?);
    while stretch.push() {}
    Some(stretch.done)
}
