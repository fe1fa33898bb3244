//! The oracle for any number of states on any grid. It steps one cell at a time, and shares no logic with the library.

use lifeleap::{Pattern, Viewport};

/// Returns the state of the cell at an offset (east, south) from the one that is being stepped.
pub type Around<'a> = &'a dyn Fn(i64, i64) -> u8;

/// How a grid's edges are joined. The number is a shift. A shift or a twist applies to the top and bottom edges, unless
/// the field is transposed.
#[derive(Clone, Copy, Debug)]
pub enum Grid {
    Plane,
    Bounded,
    Strip,
    Tube,
    Torus(i64),
    Klein(i64),
    Cross,
    Sphere,
}

/// A grid with a state for each cell, in reading order.
#[derive(Clone, Debug)]
pub struct Field {
    pub grid: Grid,
    pub is_transposed: bool,
    /// The width and the height. Along an endless axis, they must cover all the cells that the run will reach.
    pub sides: [i64; 2],
    pub states: Vec<u8>,
}

impl Field {
    fn transposed<T>(&self, [first, second]: [T; 2]) -> [T; 2] {
        if self.is_transposed { [second, first] } else { [first, second] }
    }

    pub fn is_endless(&self) -> [bool; 2] {
        self.transposed([matches!(self.grid, Grid::Plane | Grid::Strip | Grid::Tube), matches!(self.grid, Grid::Plane)])
    }

    pub fn suffix(&self) -> String {
        let [width, height] = self.transposed(self.sides);
        let (letter, first) = match self.grid {
            Grid::Plane => return String::new(),
            Grid::Sphere => return format!(":S{width}"),
            Grid::Bounded => ('P', width.to_string()),
            Grid::Strip => ('P', "0".into()),
            Grid::Tube => ('T', "0".into()),
            Grid::Torus(shift) => ('T', format!("{width}{shift:+}")),
            Grid::Klein(shift) => ('K', format!("{width}*{shift:+}")),
            Grid::Cross => ('C', width.to_string()),
        };
        format!(":{letter}{}", self.transposed([first, height.to_string()]).join(","))
    }

    pub fn state(&self, cell: [i64; 2]) -> u8 {
        self.index_of(cell).map_or(0, |index| self.states[index])
    }

    /// Returns the index of `cell` in `states`, crossing joined edges until it is inside. Beyond a wall this is `None`.
    pub fn index_of(&self, cell: [i64; 2]) -> Option<usize> {
        let ([width, height], [mut x, mut y]) = (self.transposed(self.sides), self.transposed(cell));
        let way = |at: i64, side: i64| i64::from(at >= side) - i64::from(at < 0);
        loop {
            let (across, down) = (way(x, width), way(y, height));
            [x, y] = match self.grid {
                _ if across == 0 && down == 0 => break,
                Grid::Plane | Grid::Bounded | Grid::Strip => return None,
                Grid::Tube if across != 0 => return None,
                Grid::Tube => [x, y - down * height],
                Grid::Sphere if down != 0 => [if down < 0 { -1 - y } else { 2 * height - 1 - y }, x],
                Grid::Sphere => [y, if across < 0 { -1 - x } else { 2 * width - 1 - x }],
                Grid::Cross if down == 0 => [x - across * width, height - 1 - y],
                _ if down == 0 => [x - across * width, y],
                Grid::Torus(shift) => [x + down * shift, y - down * height],
                Grid::Klein(shift) => [width - 1 - x - shift, y - down * height],
                Grid::Cross => [width - 1 - x, y - down * height],
            };
        }
        let [x, y] = self.transposed([x, y]);
        Some((y * self.sides[0] + x) as usize)
    }

    pub fn step(&mut self, rule: &dyn Fn(Around) -> u8) {
        let cells = (0..self.sides[1]).flat_map(|y| (0..self.sides[0]).map(move |x| [x, y]));
        self.states = cells.map(|[x, y]| rule(&|dx, dy| self.state([x + dx, y + dy]))).collect();
    }

    pub fn population(&self) -> usize {
        self.states.iter().filter(|&&state| state > 0).count()
    }

    /// Returns an RLE of the field, with no run counts, centred on the origin as a finite grid is.
    pub fn rle(&self, rule: &str) -> String {
        let ([width, height], suffix) = (self.sides, self.suffix());
        let rows = self.states.chunks(width as usize).map(|row| row.iter().map(letters).collect::<String>());
        let (left, top, body) = (width / 2, height / 2, Vec::from_iter(rows).join("$\n"));
        format!("#CXRLE Pos=-{left},-{top}\nx = {width}, y = {height}, rule = {rule}{suffix}\n{body}!\n")
    }

    pub fn is_same_as(&self, pattern: &Pattern) -> bool {
        states_of(pattern, self.sides) == self.states && pattern.population() == self.population().into()
    }
}

/// Returns the letters that stand for a state in an RLE.
pub fn letters(&state: &u8) -> String {
    match state.checked_sub(1).map(|index| (index / 24, index % 24)) {
        None => ".".into(),
        Some((0, letter)) => char::from(b'A' + letter).into(),
        Some((prefix, letter)) => String::from_iter([b'o' + prefix, b'A' + letter].map(char::from)),
    }
}

/// Returns the states of `pattern` in an area that is centred on the origin, in reading order.
pub fn states_of(pattern: &Pattern, [width, height]: [i64; 2]) -> Vec<u8> {
    let area = Viewport::new(-(width / 2), -(height / 2), 0, width as usize, height as usize);
    pattern.snapshot().unwrap().shades(&area).into_iter().map(|shade| shade.state).collect()
}
