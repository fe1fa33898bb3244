use super::squares::LineNumber;
use super::{ORIGIN, RULE_MARK, TEXT_LEVEL, corner};
use crate::base::error::{Error, Result};
use crate::base::memory::BudgetMap;
use crate::format::rules::rule_to_carry;
use crate::format::values::Saved;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::automaton::{Coding, Family};
use crate::model::topology::Rect;
use crate::quadtree::{
    Answers, BLOCK_LEVEL, LEAF_LEVEL, Layered, Level, NodeId, Quad, States, Store, Subject, Tree, Unanswered, states_of,
};
use num_bigint::BigInt;
use num_traits::Zero;
use std::io::Write;

/// Moves a centred tree one row north as it goes, without making nodes: a file must be writable when memory has run
/// out. For that reason too it makes do with whatever room there is, and writes again a line that it has had to forget.
struct Writer<'a, S> {
    out: &'a mut dyn Write,
    store: &'a Store,
    /// `None` if leaves are written as text.
    coding: Option<Coding>,
    /// The rows by which the tree moves north.
    raise: usize,
    /// The line of each square, given the one south of it.
    written_squares: Answers<[S; 2], LineNumber>,
    leaves: BudgetMap<[u8; 8], LineNumber>,
    nodes: BudgetMap<[LineNumber; 4], LineNumber>,
    lines: LineNumber,
}

/// A square whose quadrants are being written.
struct Unfinished<S> {
    memo_key: Unanswered<[S; 2]>,
    quadrants: [[S; 2]; 4],
    numbers: [LineNumber; 4],
    done: usize,
}

pub(crate) fn write(out: &mut dyn Write, pattern: &Saved) -> Result<()> {
    let automaton = &pattern.system.automaton;
    writeln!(out, "[M2] (lifeleap {})\n#R {}", env!("CARGO_PKG_VERSION"), pattern.rule_text())?;
    if !pattern.generation.is_zero() {
        writeln!(out, "#G {}", pattern.generation)?;
    }
    pattern.about.write(out, ["#N", "#O", "#C"])?;
    for line in rule_to_carry(pattern).iter().flat_map(|rule| rule.split_inclusive(|&byte| byte == b'\n')) {
        out.write_all(RULE_MARK.as_bytes()).and_then(|()| out.write_all(line))?;
    }
    match automaton.family {
        Family::Binary(_) | Family::Species(_) if automaton.rule().is_some() => {
            write_squares::<NodeId>(out, pattern, None)
        }
        _ => write_squares::<Layered>(out, pattern, Some(automaton.coding())),
    }
}

fn write_squares<S: Subject>(
    out: &mut dyn Write,
    &Saved { store, layers, budget, .. }: &Saved,
    coding: Option<Coding>,
) -> Result<()> {
    assert!(layers[0].is_centred() || layers[0].origin == ORIGIN, "only this format gives a tree an origin");
    let mut writer = Writer {
        out,
        store,
        coding,
        raise: usize::from(layers[0].is_centred()),
        written_squares: Answers::new(budget),
        leaves: BudgetMap::new(budget),
        nodes: BudgetMap::new(budget),
        lines: 0,
    };
    let level = level_of_sixteenths(store, layers);
    let grids = Vec::from_iter(layers.iter().map(|&layer| sixteenths(store, layer, level)));
    let at = |x: usize, y: usize| {
        S::of(grids.iter().map(|grid| grid.get(4 * y + x).copied().unwrap_or_else(|| store.known_empty(level))))
    };
    writer.write_node(level + 2, |writer, outer| {
        writer.write_node(level + 1, |writer, inner| {
            let (x, y) = (outer % 2 * 2 + inner % 2, outer / 2 * 2 + inner / 2);
            writer.write_square([at(x, y), at(x, y + 1)], level)
        })
    })?;
    Ok(())
}

/// Four squares of this level are just large enough for the cells when centred, so the file does not depend on the
/// trees' origin.
fn level_of_sixteenths(store: &Store, layers: &[Tree]) -> Level {
    let reach = |bounds: Rect| {
        let (start, end) = (
            bounds.start().map(|at| (-at - 1u32).max(BigInt::ZERO)),
            bounds.end().map(|at| (at - 1u32).max(BigInt::ZERO)),
        );
        start.iter().chain(&end).map(BigInt::bits).max().unwrap_or(0) as Level
    };
    if layers[0].is_centred() {
        layers[0].level - 1
    } else {
        store.bounds_of_all(layers).map_or(0, reach).max(BLOCK_LEVEL - 1)
    }
}

/// The middle of a tree as a 4 x 4 grid of squares, in reading order.
fn sixteenths(store: &Store, tree: Tree, level: Level) -> [NodeId; 16] {
    let mut middle = store.quadrants(tree.id);
    let grid = if tree.level == level + 1 {
        [0, 1, 2, 3].map(|outer| {
            Quad([0, 1, 2, 3].map(|inner| if outer + inner == 3 { middle.0[outer] } else { store.known_empty(level) }))
        })
    } else {
        (level + 2..tree.level).for_each(|_| middle = Quad::within(&store.sixteenths(middle), 1, 1));
        store.sixteenths(middle)
    };
    std::array::from_fn(|at| grid[at / 8 * 2 + at % 4 / 2].0[at / 4 % 2 * 2 + at % 2])
}

impl<S: Subject> Writer<'_, S> {
    /// Each quadrant of a square, with the one south of it if that matters.
    fn quadrants(&self, pair: &[S; 2]) -> [[S; 2]; 4] {
        let [[nw, ne, sw, se], [below_west, below_east, ..]] =
            pair.each_ref().map(|square| square.quadrants(self.store));
        if self.raise == 0 {
            return [nw, ne, sw, se].map(|quadrant| [quadrant.clone(), quadrant]);
        }
        [[nw, sw.clone()], [ne, se.clone()], [sw, below_west], [se, below_east]]
    }

    /// Writes a square as it is when raised, which may take the first row of the square below. A tree may be too high to
    /// recurse through.
    fn write_square(&mut self, mut pair: [S; 2], top: Level) -> Result<LineNumber> {
        let mut path = Vec::new();
        loop {
            let mut level = top - path.len() as Level;
            let is_blank = pair.iter().all(|square| square.is_blank(self.store, level));
            let mut number = match if is_blank { Ok(0) } else { self.written_squares.recall(pair.clone()) } {
                Ok(known) => known,
                Err(memo_key) if level == LEAF_LEVEL => {
                    let number = self.write_leaf(&pair)?;
                    self.written_squares.answer(memo_key, number)
                }
                Err(memo_key) => {
                    let quadrants = self.quadrants(&pair);
                    pair = quadrants[0].clone();
                    path.push(Unfinished { memo_key, quadrants, numbers: [0; 4], done: 0 });
                    continue;
                }
            };
            while let Some(Unfinished { memo_key, mut numbers, .. }) = path.pop_if(|square| square.done == 3) {
                (numbers[3], level) = (number, level + 1);
                number =
                    self.write_node_line(level, numbers).map(|number| self.written_squares.answer(memo_key, number))?;
            }
            let Some(Unfinished { quadrants, numbers, done, .. }) = path.last_mut() else { return Ok(number) };
            numbers[*done] = number;
            *done += 1;
            pair = quadrants[*done].clone();
        }
    }

    #[inline(never)]
    fn write_leaf(&mut self, pair: &[S; 2]) -> Result<LineNumber> {
        let raised = |layer: usize| {
            let row = |y: usize| self.store.square(pair[y / SQUARE_SIDE].ids()[layer]).row(y % SQUARE_SIDE);
            Square::from_rows(|y| row(y + self.raise))
        };
        match self.coding {
            None => self.write_part(&raised(0), LEAF_LEVEL, [0, 0]),
            Some(coding) => {
                let states = states_of(Vec::from_iter((0..coding.layers()).map(raised)).iter(), coding);
                self.write_part_of_states(&states, LEAF_LEVEL, [0, 0])
            }
        }
    }

    fn write_part_of_states(&mut self, states: &States, level: Level, [x, y]: [usize; 2]) -> Result<LineNumber> {
        if level > 1 {
            return self.write_node(level, |writer, quadrant| {
                writer.write_part_of_states(states, level - 1, corner([x, y], quadrant, level))
            });
        }
        let cells @ [nw, ne, sw, se, ..] =
            [states[y][x], states[y][x + 1], states[y + 1][x], states[y + 1][x + 1], 0, 0, 0, 0];
        self.write_text_leaf(cells, || format!("1 {nw} {ne} {sw} {se}"))
    }

    /// Writes a leaf of the text, unless it is empty or has been written.
    fn write_text_leaf(&mut self, cells: [u8; 8], spell: impl FnOnce() -> String) -> Result<LineNumber> {
        if let Some(&known) = if cells == [0; 8] { Some(&0) } else { self.leaves.get(&cells) } {
            return Ok(known);
        }
        writeln!(self.out, "{}", spell())?;
        let number = self.next_number()?;
        self.leaves.insert_or_forget(cells, number).map(|()| number)
    }

    /// Writes the part of a leaf that has this level and north-west cell.
    fn write_part(&mut self, cells: &Square, level: Level, [x, y]: [usize; 2]) -> Result<LineNumber> {
        if level > TEXT_LEVEL {
            return self.write_node(level, |writer, quadrant| {
                writer.write_part(cells, level - 1, corner([x, y], quadrant, level))
            });
        }
        let rows: [u8; 8] = std::array::from_fn(|row| (cells.row(y + row) >> x) as u8);
        let spell = |&row: &u8| {
            (0..8 - row.leading_zeros()).map(move |x| if row >> x & 1 == 1 { '*' } else { '.' }).chain(['$'])
        };
        self.write_text_leaf(rows, || {
            rows[..8 - u64::from_le_bytes(rows).leading_zeros() as usize / 8].iter().flat_map(spell).collect()
        })
    }

    fn write_node(
        &mut self,
        level: Level,
        mut quadrant: impl FnMut(&mut Self, usize) -> Result<LineNumber>,
    ) -> Result<LineNumber> {
        let mut quadrants = [0; 4];
        for (index, number) in quadrants.iter_mut().enumerate() {
            *number = quadrant(self, index)?;
        }
        self.write_node_line(level, quadrants)
    }

    #[inline(never)]
    fn write_node_line(&mut self, level: Level, quadrants @ [nw, ne, sw, se]: [LineNumber; 4]) -> Result<LineNumber> {
        if let Some(&known) = if quadrants == [0; 4] { Some(&0) } else { self.nodes.get(&quadrants) } {
            return Ok(known);
        }
        writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?;
        let number = self.next_number()?;
        self.nodes.insert_or_forget(quadrants, number).map(|()| number)
    }

    fn next_number(&mut self) -> Result<LineNumber> {
        self.lines =
            self.lines.checked_add(1).ok_or_else(|| Error::too_large("the file would have over 2^32 lines"))?;
        Ok(self.lines)
    }
}
