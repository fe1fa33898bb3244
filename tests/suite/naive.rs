//! The oracle for two-state rules. It steps one cell at a time, straight from the definition, and shares no code with
//! the library.

pub fn live_neighbours(cells: [[bool; 3]; 3]) -> u8 {
    cells.as_flattened().iter().filter(|&&alive| alive).count() as u8 - u8::from(cells[1][1])
}

/// Returns the rule under which a cell survives with `a..=b` live neighbours, and is born with `c`.
pub fn contest_rule([a, b, c]: [u8; 3]) -> impl Fn([[bool; 3]; 3]) -> bool {
    move |cells| if cells[1][1] { (a..=b).contains(&live_neighbours(cells)) } else { live_neighbours(cells) == c }
}

/// A torus of cells, in reading order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub width: usize,
    pub height: usize,
    pub cells: Vec<bool>,
}

impl Board {
    pub fn from_fn(width: usize, height: usize, mut alive: impl FnMut(usize, usize) -> bool) -> Self {
        Self { width, height, cells: (0..width * height).map(|index| alive(index % width, index / width)).collect() }
    }

    pub fn soup(width: usize, height: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self::from_fn(width, height, |_, _| random.bool())
    }

    /// Returns a board that is empty but for `rows` in its north-west corner, where `#` is a live cell.
    pub fn drawn(width: usize, height: usize, rows: &[&str]) -> Self {
        Self::from_fn(width, height, |x, y| rows.get(y).is_some_and(|row| row.as_bytes().get(x) == Some(&b'#')))
    }

    pub fn get(&self, x: usize, y: usize) -> bool {
        self.cells[y * self.width + x]
    }

    pub fn live_cells(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.cells.len()).filter(|&index| self.cells[index]).map(|index| (index % self.width, index / self.width))
    }

    pub fn step(&self, rule: &impl Fn([[bool; 3]; 3]) -> bool) -> Self {
        let before = |at: usize, side: usize| at.checked_sub(1).unwrap_or(side - 1);
        let after = |at: usize, side: usize| if at + 1 < side { at + 1 } else { 0 };
        Self::from_fn(self.width, self.height, |x, y| {
            let row = |y| [self.get(before(x, self.width), y), self.get(x, y), self.get(after(x, self.width), y)];
            rule([row(before(y, self.height)), row(y), row(after(y, self.height))])
        })
    }

    pub fn after(&self, steps: u64, rule: &impl Fn([[bool; 3]; 3]) -> bool) -> Self {
        (0..steps).fold(self.clone(), |board, _| board.step(rule))
    }

    /// Returns the board after `steps`, as if it had dead cells beyond its edges in place of wrapping round.
    #[allow(dead_code, reason = "only the unit tests use it")]
    pub fn after_within_walls(&self, steps: u64, rule: &impl Fn([[bool; 3]; 3]) -> bool) -> Self {
        (0..steps).fold(self.clone(), |board, _| {
            let (width, height) = (board.width, board.height);
            let next =
                Self::from_fn(width + 1, height + 1, |x, y| x < width && y < height && board.get(x, y)).step(rule);
            Self::from_fn(width, height, |x, y| next.get(x, y))
        })
    }

    /// Returns the cells as rows of `.` and `#`.
    pub fn text(&self) -> String {
        let row =
            |row: &[bool]| row.iter().map(|&alive| if alive { '#' } else { '.' }).chain(['\n']).collect::<String>();
        self.cells.chunks(self.width).map(row).collect()
    }
}
