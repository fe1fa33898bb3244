//! Any other rule: a look-up in the rule's table, for 512 cells at once.
//!
//! Each cell that matters halves the table with a round of selections. The last two cells take no round: the four
//! outcomes that they choose among make one of only 16 functions, and those are worked out first. The shape of the
//! work never depends on the rule, which suits a processor far better than a smaller circuit that it must interpret.

use super::logic::Logic;
use super::vector::Vector;
use crate::model::rule::Rule;

/// The cells that choose within a group of outcomes, in straight-line code.
const GROUP_CELLS: usize = 5;

#[derive(Clone, Debug)]
pub(super) struct Lookup {
    /// The cells that matter, by their places in reading order, and enough others to fill a group.
    cells: Vec<usize>,
    /// For each state of all those cells but the last two, the truth table of those two. The first cell is the
    /// highest bit of the index.
    groups: Vec<[u8; 8]>,
}

impl Lookup {
    pub fn new(rule: &Rule) -> Self {
        let weight = |cell: usize| 256 >> cell;
        let matters = |&cell: &usize| (0..512).any(|others| rule.lives(others) != rule.lives(others ^ weight(cell)));
        let (mut cells, spare): (Vec<usize>, Vec<usize>) = (0..9).partition(matters);
        cells.extend(&spare[..GROUP_CELLS.saturating_sub(cells.len())]);
        let lives = |index: usize| {
            rule.lives(cells.iter().rev().enumerate().map(|(bit, &cell)| (index >> bit & 1) * weight(cell)).sum())
        };
        let table = |index: usize| (0..4).map(|last_two| u8::from(lives(4 * index + last_two)) << last_two).sum();
        let groups = (0..1 << (cells.len() - GROUP_CELLS))
            .map(|group| std::array::from_fn(|index| table(8 * group + index)))
            .collect();
        Self { cells, groups }
    }

    /// Roughly the instructions for each vector.
    pub fn cost(&self) -> f64 {
        60.0 + 30.0 * self.groups.len() as f64
    }
}

impl<V: Vector> Logic<V> for &Lookup {
    type Line = [V; 3];

    #[inline(always)]
    fn line(west: V, middle: V, east: V) -> [V; 3] {
        [west, middle, east]
    }

    #[inline(always)]
    fn next(&mut self, north: [V; 3], here: [V; 3], south: [V; 3], _centre: V) -> V {
        let lines = [north, here, south];
        let cells = lines.as_flattened();
        let (outer, &[a, b, c, d, e]) = self.cells.split_last_chunk::<GROUP_CELLS>().expect("they fill a group");
        let [a, b, c, d, e] = [cells[a], cells[b], cells[c], cells[d], cells[e]];
        let (of_one, mut of_two) = ([V::splat(0), e.not(), e, V::splat(!0)], [e; 16]);
        for (table, function) in of_two.iter_mut().enumerate() {
            *function = d.select(of_one[table / 4], of_one[table % 4]);
        }
        let mut outcomes = [e; 16];
        for (outcome, tables) in outcomes.iter_mut().zip(&self.groups) {
            macro_rules! pair {
                ($index:literal) => {
                    c.select(of_two[usize::from(tables[$index + 1] % 16)], of_two[usize::from(tables[$index] % 16)])
                };
            }
            *outcome = a.select(b.select(pair!(6), pair!(4)), b.select(pair!(2), pair!(0)));
        }
        let mut count = self.groups.len();
        for &cell in outer {
            count /= 2;
            for index in 0..count {
                outcomes[index] = cells[cell].select(outcomes[index + count], outcomes[index]);
            }
        }
        outcomes[0]
    }
}
