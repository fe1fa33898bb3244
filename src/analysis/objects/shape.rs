//! Lists of stored cells, which are always in reading order, and the rule that steps them.

use super::sets::Sets;
use crate::model::area::Area;
use crate::model::rule::{CENTRE, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell {
    pub y: i64,
    pub x: i64,
}

impl Cell {
    pub fn moved(self, [dx, dy]: [i64; 2]) -> Self {
        Self { y: self.y + dy, x: self.x + dx }
    }

    pub fn from(self, other: Self) -> [i64; 2] {
        [self.x - other.x, self.y - other.y]
    }
}

/// What becomes of east and of south.
pub(super) type Turn = [[i64; 2]; 2];

pub(super) fn turned(cell: Cell, [east, south]: Turn) -> Cell {
    Cell { x: cell.x * east[0] + cell.y * south[0], y: cell.x * east[1] + cell.y * south[1] }
}

const UNTURNED: Turn = [[1, 0], [0, 1]];
/// A turn and a flip that make all the symmetries of the square grid, and of the hexagonal one.
const GENERATORS: [[Turn; 2]; 2] = [[[[0, 1], [-1, 0]], [[0, 1], [1, 0]]], [[[1, 1], [-1, 0]], [[0, 1], [1, 0]]]];

/// A two-state rule, as objects need it.
pub(crate) struct Physics {
    /// For the stored cells of even and of odd generations.
    rules: [Rule; 2],
    pub strobes: bool,
    /// Where the cells that matter to a cell are, itself included.
    pub(super) neighbourhood: Vec<[i64; 2]>,
    /// All of its grid's if it has them, and otherwise only the identity.
    pub(super) symmetries: Vec<Turn>,
}

impl Physics {
    pub fn new(rule: Rule) -> Self {
        let mask = rule.least_neighbourhood() as usize | CENTRE;
        let offsets = (0..9).map(|index| [index % 3 - 1, index / 3 - 1]);
        let neighbourhood: Vec<_> = offsets.filter(|&at| mask & Rule::weight(at) != 0).collect();
        let keeps = |turn: &Turn| {
            let mut images = [0; 512];
            for &[x, y] in &neighbourhood {
                let Cell { x: east, y: south } = turned(Cell { x, y }, *turn);
                if !neighbourhood.contains(&[east, south]) {
                    return false;
                }
                images[Rule::weight([x, y])] = Rule::weight([east, south]);
            }
            // The image of some cells is that of the first, with that of the rest.
            (1..=mask).all(|cells| {
                let rest = cells & (cells - 1);
                images[cells] = images[cells - rest] | images[rest];
                rule.lives(cells) == rule.lives(images[cells])
            })
        };
        let symmetries = GENERATORS.into_iter().find(|pair| pair.iter().all(keeps)).map_or(vec![UNTURNED], products);
        Self {
            rules: [false, true].map(|odd| rule.on_stored_cells(odd)),
            strobes: rule.strobes(),
            neighbourhood,
            symmetries,
        }
    }

    pub fn is_isotropic(&self) -> bool {
        self.symmetries.len() > 1
    }

    pub(super) fn rule(&self, odd: bool) -> &Rule {
        &self.rules[usize::from(odd)]
    }

    /// One step from an odd or an even generation.
    pub fn step(&self, cells: &[Cell], odd: bool) -> Vec<Cell> {
        let (mut next, mut later) = (Vec::with_capacity(cells.len() + 4), cells);
        // A row, between those above and below it.
        let (mut rows, mut y): ([&[Cell]; 3], _) = ([&[]; 3], 0);
        loop {
            if rows[1].is_empty() && rows[2].is_empty() {
                let Some(first) = later.first() else { return next };
                y = first.y - 1;
            }
            let below = later.split_off(..later.iter().take_while(|cell| cell.y == y + 1).count());
            rows = [rows[1], rows[2], below.unwrap_or_default()];
            step_row(self.rule(odd), rows, |x| next.push(Cell { y, x }));
            y += 1;
        }
    }
}

/// Slides a window of 3 x 3 cells along a row, but not over empty space.
#[inline]
fn step_row(rule: &Rule, mut rows: [&[Cell]; 3], mut add: impl FnMut(i64)) {
    let (mut window, mut x) = (0, 0);
    loop {
        window = window << 1 & 0o666;
        if window == 0 {
            let Some(next) = rows.iter().filter_map(|row| row.first()).map(|cell| cell.x).min() else { return };
            x = next;
        }
        for (row, weight) in rows.iter_mut().zip([0o100, 0o010, 0o001]) {
            if row.first().is_some_and(|cell| cell.x == x) {
                (window, *row) = (window | weight, &row[1..]);
            }
        }
        if rule.lives(window) {
            add(x - 1);
        }
        x += 1;
    }
}

fn products([turn, flip]: [Turn; 2]) -> Vec<Turn> {
    let then = |first: Turn, second: Turn| first.map(|[x, y]| turned(Cell { x, y }, second)).map(|it| [it.x, it.y]);
    let turns = std::iter::successors(Some(UNTURNED), |&last| Some(then(last, turn)).filter(|&next| next != UNTURNED));
    turns.flat_map(|turn| [turn, then(turn, flip)]).collect()
}

pub(crate) fn moved(cells: &[Cell], shift: [i64; 2]) -> impl Iterator<Item = Cell> {
    cells.iter().map(move |cell| cell.moved(shift))
}

/// There must be some cells.
pub(crate) fn bounds(cells: &[Cell]) -> Area {
    let (left, right) =
        cells.iter().fold((i64::MAX, i64::MIN), |(left, right), cell| (left.min(cell.x), right.max(cell.x)));
    Area { start: [left, cells[0].y], end: [right + 1, cells[cells.len() - 1].y + 1] }
}

/// The move that turns one list into another, if there is one and they are not empty.
pub(super) fn shift_between(from: &[Cell], to: &[Cell]) -> Option<[i64; 2]> {
    let shift = to.first()?.from(*from.first()?);
    (from.len() == to.len() && moved(from, shift).eq(to.iter().copied())).then_some(shift)
}

/// The smallest parts such that no two have cells within `reach` columns and rows of each other.
pub(crate) fn clusters(cells: &[Cell], reach: i64) -> Vec<Vec<Cell>> {
    let mut sets = Sets::new(cells.len());
    for dy in 0..=reach {
        let mut first = 0;
        for (index, cell) in cells.iter().enumerate() {
            first += cells[first..].iter().take_while(|&&other| other < cell.moved([-reach, -dy])).count();
            let near = (first..index).take_while(|&other| cells[other] <= cell.moved([reach, -dy]));
            near.for_each(|other| _ = sets.join(other, index));
        }
    }
    sets.gather(cells.iter().copied())
}
