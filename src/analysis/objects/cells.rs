//! Lists of stored cells, and the rule that steps them. A list is always in reading order: by row, and then by column.

use super::disjoint_sets::DisjointSets;
use crate::model::rect64::Rect64;
use crate::model::rule::{CENTRE, Rule};

/// Cells that are more columns or rows apart than this have no neighbour in common.
pub(super) const REACH: i64 = 2;

/// The place of a live cell. `y` comes first so that cells sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell {
    pub y: i64,
    pub x: i64,
}

impl Cell {
    pub fn moved(self, [dx, dy]: [i64; 2]) -> Self {
        Self { y: self.y + dy, x: self.x + dx }
    }

    /// Returns how far east and south of `other` this cell is.
    pub fn offset_from(self, other: Self) -> [i64; 2] {
        [self.x - other.x, self.y - other.y]
    }
}

/// A rotation or a reflection, given as the images of one step east and of one step south.
pub(super) type Symmetry = [[i64; 2]; 2];

pub(super) fn transformed(cell: Cell, [east, south]: Symmetry) -> Cell {
    Cell { x: cell.x * east[0] + cell.y * south[0], y: cell.x * east[1] + cell.y * south[1] }
}

const IDENTITY: Symmetry = [[1, 0], [0, 1]];
/// For the square grid and for the hexagonal one, a rotation and a reflection that generate all its symmetries.
const GENERATORS: [[Symmetry; 2]; 2] = [[[[0, 1], [-1, 0]], [[0, 1], [1, 0]]], [[[1, 1], [-1, 0]], [[0, 1], [1, 0]]]];

/// A two-state rule, prepared for stepping lists of cells.
pub(crate) struct ListRule {
    /// The rule for the stored cells of even generations, and for those of odd ones.
    rules: [Rule; 2],
    /// Whether the background flips every generation, so that those two rules differ.
    pub strobes: bool,
    /// The offsets of the cells that can affect a cell, including the cell itself.
    pub(super) neighbourhood: Vec<[i64; 2]>,
    /// All the symmetries of the rule's grid if the rule has them all, and otherwise only the identity.
    pub(super) symmetries: Vec<Symmetry>,
}

impl ListRule {
    pub fn new(rule: Rule) -> Self {
        let mask = rule.least_neighbourhood() as usize | CENTRE;
        let offsets = (0..9).map(|index| [index % 3 - 1, index / 3 - 1]);
        let neighbourhood: Vec<_> = offsets.filter(|&at| mask & Rule::weight(at) != 0).collect();
        let keeps = |symmetry: &Symmetry| {
            let mut images = [0; 512];
            for &[x, y] in &neighbourhood {
                let Cell { x: east, y: south } = transformed(Cell { x, y }, *symmetry);
                if !neighbourhood.contains(&[east, south]) {
                    return false;
                }
                images[Rule::weight([x, y])] = Rule::weight([east, south]);
            }
            // The image of a set of cells is the image of its first cell together with the image of the rest.
            (1..=mask).all(|cells| {
                let rest = cells & (cells - 1);
                images[cells] = images[cells - rest] | images[rest];
                rule.lives(cells) == rule.lives(images[cells])
            })
        };
        let symmetries = GENERATORS.into_iter().find(|pair| pair.iter().all(keeps)).map_or(vec![IDENTITY], products);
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

    /// Returns the generation after `cells`, which are at an `odd` or an even one.
    pub fn step(&self, cells: &[Cell], odd: bool) -> Vec<Cell> {
        let (mut next, mut later) = (Vec::with_capacity(cells.len() + 4), cells);
        // `rows` holds the cells of the rows above, at and below `y`.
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

/// Calls `add` with each column in which the middle one of `rows` is alive in the next generation. It slides a window
/// of 3 x 3 cells along the rows, and skips empty space.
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

/// Returns all the symmetries that a rotation and a reflection generate.
fn products([rotation, flip]: [Symmetry; 2]) -> Vec<Symmetry> {
    let then = |first: Symmetry, second: Symmetry| {
        first.map(|[x, y]| transformed(Cell { x, y }, second)).map(|it| [it.x, it.y])
    };
    let rotations =
        std::iter::successors(Some(IDENTITY), |&last| Some(then(last, rotation)).filter(|&next| next != IDENTITY));
    rotations.flat_map(|rotation| [rotation, then(rotation, flip)]).collect()
}

pub(crate) fn moved(cells: &[Cell], shift: [i64; 2]) -> impl Iterator<Item = Cell> {
    cells.iter().map(move |cell| cell.moved(shift))
}

/// Returns the bounding box of `cells`, which must not be empty.
pub(crate) fn bounds(cells: &[Cell]) -> Rect64 {
    let (left, right) =
        cells.iter().fold((i64::MAX, i64::MIN), |(left, right), cell| (left.min(cell.x), right.max(cell.x)));
    Rect64 { start: [left, cells[0].y], end: [right + 1, cells[cells.len() - 1].y + 1] }
}

/// Returns the shift that turns `from` into `to`, if there is one and the lists are not empty.
pub(super) fn shift_between(from: &[Cell], to: &[Cell]) -> Option<[i64; 2]> {
    let shift = to.first()?.offset_from(*from.first()?);
    (from.len() == to.len() && moved(from, shift).eq(to.iter().copied())).then_some(shift)
}

/// Divides `cells` into the smallest groups such that no two groups have cells within `reach` columns and rows of each
/// other.
pub(crate) fn clusters(cells: &[Cell], reach: i64) -> Vec<Vec<Cell>> {
    let mut sets = DisjointSets::new(cells.len());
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
