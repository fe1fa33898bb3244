//! A Hamiltonian cycle: a closed tour of every cell that runs through the starting snake.

use crate::board::{Board, Cell, Direction};
use crate::game::Game;
use crate::paths::{Path, longest};
use crate::setup::Refusal;
use std::ops::Range;

#[derive(Clone)]
pub struct Tour {
    /// From the starting snake's tail, until it is changed.
    pub cells: Path,
    /// Each cell's place in `cells`.
    places: Vec<usize>,
}

impl Tour {
    /// Closes the longest path from head to tail, or if that leaves gaps, builds a tour directly.
    pub fn closing_longest_path(board: &Board) -> Result<Self, Refusal> {
        let direct = Self::zigzag(board)?;
        let snake = Game::new(board, 0).snake;
        let path = longest(board, &snake.blocked, snake.head(), snake.tail(), Direction::ALL).unwrap_or_default();
        let cells: Path =
            board.start.iter().chain(path.iter().skip(1).take(path.len().saturating_sub(2))).copied().collect();
        Ok(if cells.len() == board.room.len() { Self::new(cells) } else { direct })
    }

    /// Along the top row, to and fro across the rest, and back to the corner.
    ///
    /// ```text
    ///   > > > v        > > > v
    ///   ^ v < <        ^ v < v     With an even height it sweeps rows, and returns up the first column.
    ///   ^ > > v        ^ < ^ <     Otherwise the width is even, and it sweeps columns.
    ///   ^ < < <
    /// ```
    pub fn zigzag(board: &Board) -> Result<Self, Refusal> {
        let &Board { width, height, .. } = board;
        if board.has_walls() {
            return Err(Refusal("a tour of every cell needs a board without walls".into()));
        }
        if width % 2 == 1 && height % 2 == 1 {
            let why = "each move changes colour on a chessboard, so a closed tour has an even number of cells";
            return Err(Refusal(format!("a board of {width} x {height} has no tour: {why}; make one side even")));
        }
        let sweep =
            |length: usize, is_backwards: bool| (1..length).map(move |at| if is_backwards { length - at } else { at });
        let mut cells: Path = (0..width).collect();
        if height % 2 == 0 {
            cells.extend((1..height).flat_map(|y| sweep(width, y % 2 == 1).map(move |x| y * width + x)));
            cells.extend(sweep(height, true).map(|y| y * width));
        } else {
            cells.extend((0..width).rev().flat_map(|x| sweep(height, x % 2 == 0).map(move |y| y * width + x)));
        }
        Ok(Self::new(cells))
    }

    fn new(cells: Path) -> Self {
        let mut places = vec![0; cells.len()];
        cells.iter().enumerate().for_each(|(place, &cell)| places[cell] = place);
        Self { cells, places }
    }

    pub fn after(&self, cell: Cell) -> Cell {
        *self.cells.get(self.places[cell] + 1).unwrap_or(&self.cells[0])
    }

    pub fn before(&self, cell: Cell) -> Cell {
        self.cells[self.places[cell].checked_sub(1).unwrap_or(self.cells.len() - 1)]
    }

    /// The moves along the tour from one cell to another.
    pub fn distance(&self, from: Cell, to: Cell) -> usize {
        let (from, to) = (self.places[from], self.places[to]);
        if from <= to { to - from } else { to + self.cells.len() - from }
    }

    /// Exchanges two stretches, whose places are counted from a cell.
    pub fn swap(&mut self, from: Cell, early: Range<usize>, late: Range<usize>) {
        let mut cells = std::mem::take(&mut self.cells);
        cells.rotate_left(self.places[from]);
        cells[early.start..late.end].rotate_right(late.len());
        cells[early.start + late.len()..late.end].rotate_left(early.len());
        *self = Self::new(cells);
    }
}
