//! A tour, or Hamiltonian cycle: a closed path that visits every cell of the board once. Each tour that is made here
//! runs along the starting snake, so the snake can follow it from its first move.

use crate::board::Board;
use crate::error::BadInput;
use crate::game::Game;
use crate::grid::{Cell, Direction, Grid};
use crate::paths::{Path, longest};
use std::ops::Range;

/// A closed path through every cell.
#[derive(Clone)]
pub struct Tour {
    /// The cells in order. In a new tour, the first is the starting snake's tail.
    pub cells: Path,
    /// Each cell's index in `cells`.
    indices: Vec<usize>,
}

impl Tour {
    /// Returns the tour that is made of the starting snake and the longest path from its head back to its tail. If that
    /// path misses any cell, it returns the [zigzag](Self::zigzag) instead.
    pub fn closing_longest_path(board: &Board) -> Result<Self, BadInput> {
        let direct = Self::zigzag(board)?;
        let snake = Game::new(board, 0).snake;
        let path = longest(&board.grid, &snake.blocked, snake.head(), snake.tail(), Direction::ALL).unwrap_or_default();
        let cells: Path =
            board.start.iter().chain(path.iter().skip(1).take(path.len().saturating_sub(2))).copied().collect();
        Ok(if cells.len() == board.playable.len() { Self::new(cells) } else { direct })
    }

    /// Returns a tour that goes along the top row, to and fro across the other rows, and back to the corner. Fails if
    /// the board has walls, or if both its sides are odd.
    ///
    /// ```text
    ///   > > > v        > > > v
    ///   ^ v < <        ^ v < v     With an even height it sweeps rows, and returns up the first column.
    ///   ^ > > v        ^ < ^ <     Otherwise the width is even, and it sweeps columns.
    ///   ^ < < <
    /// ```
    pub fn zigzag(board: &Board) -> Result<Self, BadInput> {
        let Grid { width, height, .. } = board.grid;
        if board.grid.has_walls() {
            return Err(BadInput("a tour of every cell needs a board without walls".into()));
        }
        if width % 2 == 1 && height % 2 == 1 {
            let why = "each move changes colour on a chessboard, so a closed tour has an even number of cells";
            return Err(BadInput(format!("a board of {width} x {height} has no tour: {why}; make one side even")));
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
        let mut indices = vec![0; cells.len()];
        cells.iter().enumerate().for_each(|(index, &cell)| indices[cell] = index);
        Self { cells, indices }
    }

    /// Returns the cell that follows `cell` on the tour.
    pub fn after(&self, cell: Cell) -> Cell {
        *self.cells.get(self.indices[cell] + 1).unwrap_or(&self.cells[0])
    }

    /// Returns the cell that `cell` follows on the tour.
    pub fn before(&self, cell: Cell) -> Cell {
        self.cells[self.indices[cell].checked_sub(1).unwrap_or(self.cells.len() - 1)]
    }

    /// Returns the number of moves along the tour from one cell to another.
    pub fn distance(&self, from: Cell, to: Cell) -> usize {
        let (from, to) = (self.indices[from], self.indices[to]);
        if from <= to { to - from } else { to + self.cells.len() - from }
    }

    /// Exchanges two sections of the tour, which may differ in length. The ranges `early` and `late` count cells along
    /// the tour, with the cell `from` as 0.
    pub fn swap(&mut self, from: Cell, early: Range<usize>, late: Range<usize>) {
        let mut cells = std::mem::take(&mut self.cells);
        cells.rotate_left(self.indices[from]);
        cells[early.start..late.end].rotate_right(late.len());
        cells[early.start + late.len()..late.end].rotate_left(early.len());
        *self = Self::new(cells);
    }
}
