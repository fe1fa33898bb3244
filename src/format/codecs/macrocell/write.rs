//! Writes a tree as a macrocell file.
//!
//! A pattern must be writable even when memory has run out, so the writer makes no nodes. That takes some care, because
//! a file's root is centred one row south of a centred tree. Each square in the file is then one of our squares
//! *raised* by a row: it loses its top row, and gains the top row of the square to its south. So the writer walks over
//! pairs of squares.
//!
//! ```text
//! +---------+
//! |. . . . .|    The top row of pair[0] is left out.
//! |#########|
//! |#########|    The rows marked # make the square that is written.
//! +---------+
//! |#########|    The top row of pair[1] is taken in.
//! |. . . . .|
//! |. . . . .|
//! +---------+
//! ```
//!
//! The tables of what has been written make do with whatever memory is left. A square that they have had to forget is
//! written again, which makes the file longer but still correct.

use super::squares::LineNumber;
use super::{ORIGIN, RULE_MARK, TEXT_LEVEL, corner};
use crate::base::error::{Error, Result};
use crate::base::memory::BudgetMap;
use crate::format::rules::rule_to_carry;
use crate::format::values::PatternToWrite;
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::automaton::Family;
use crate::model::rect::Rect;
use crate::model::states::LayerCoding;
use crate::quadtree::{
    Answers, BLOCK_LEVEL, LEAF_LEVEL, Layered, Level, NodeId, Quad, SquareId, States, Store, Tree, Unanswered,
    states_of,
};
use num_bigint::BigInt;
use num_traits::Zero;
use std::io::Write;

/// The state of writing one file. `S` is a square: one id under a two-state rule, or else an id for each layer.
struct Writer<'a, S> {
    out: &'a mut dyn Write,
    store: &'a Store,
    /// How the layers encode states, or `None` if the file has two-state text leaves.
    coding: Option<LayerCoding>,
    /// The number of rows by which squares are raised: 1 for a centred tree, and 0 for one with a file's [`ORIGIN`].
    raise: usize,
    /// The line that was written for each pair of a square and the square to its south.
    written_squares: Answers<[S; 2], LineNumber>,
    /// The line of each text leaf that has been written, by its rows or its states.
    leaves: BudgetMap<[u8; 8], LineNumber>,
    /// The line of each node that has been written, by the lines of its quadrants.
    nodes: BudgetMap<[LineNumber; 4], LineNumber>,
    /// The number of squares that have been written.
    lines: LineNumber,
}

/// A square whose quadrants are being written. It is one frame of the stack in [`Writer::write_square`].
struct Unfinished<S> {
    /// The key under which the square's line will be remembered.
    memo_key: Unanswered<[S; 2]>,
    quadrants: [[S; 2]; 4],
    /// The lines of the first `done` quadrants.
    numbers: [LineNumber; 4],
    done: usize,
}

/// Writes the header, the comments, any rule that the file carries, and then the squares.
pub(crate) fn write(out: &mut dyn Write, pattern: &PatternToWrite) -> Result<()> {
    let automaton = &pattern.system.automaton;
    writeln!(out, "[M2] (lifeleap {})\n#R {}", env!("CARGO_PKG_VERSION"), pattern.rule_text())?;
    if !pattern.generation.is_zero() {
        writeln!(out, "#G {}", pattern.generation)?;
    }
    pattern.metadata.write(out, ["#N", "#O", "#C"])?;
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

/// Writes the line of every square. The root is made of 4 x 4 squares, and has an empty margin around the cells, so
/// that raising them loses none.
fn write_squares<S: SquareId>(
    out: &mut dyn Write,
    &PatternToWrite { store, layers, budget, .. }: &PatternToWrite,
    coding: Option<LayerCoding>,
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
    let bitmaps = Vec::from_iter(layers.iter().map(|&layer| sixteenths(store, layer, level)));
    let at = |x: usize, y: usize| {
        S::of(bitmaps.iter().map(|bitmap| bitmap.get(4 * y + x).copied().unwrap_or_else(|| store.known_empty(level))))
    };
    writer.write_node(level + 2, |writer, outer| {
        writer.write_node(level + 1, |writer, inner| {
            let (x, y) = (outer % 2 * 2 + inner % 2, outer / 2 * 2 + inner / 2);
            writer.write_square([at(x, y), at(x, y + 1)], level)
        })
    })?;
    Ok(())
}

/// Returns the level at which 2 x 2 squares around (0, 0) are just large enough for the cells. It does not depend on
/// the origin of the trees, and so neither does the file.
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

/// Returns the middle of `tree` as a 4 x 4 grid of squares of this `level`, in reading order.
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

impl<S: SquareId> Writer<'_, S> {
    /// Returns the pair for each quadrant of `pair[0]`: the quadrant and the square to its south. If nothing is being
    /// raised, the southern square does not matter, and the quadrant itself stands in for it.
    fn quadrants(&self, pair: &[S; 2]) -> [[S; 2]; 4] {
        let [[nw, ne, sw, se], [below_west, below_east, ..]] =
            pair.each_ref().map(|square| square.quadrants(self.store));
        if self.raise == 0 {
            return [nw, ne, sw, se].map(|quadrant| [quadrant.clone(), quadrant]);
        }
        [[nw, sw.clone()], [ne, se.clone()], [sw, below_west], [se, below_east]]
    }

    /// Writes the raised square of `pair`, whose level is `top`, after any of its parts that have not been written yet.
    /// Returns its line. This keeps a stack of its own, since a tree may be too high to recurse through.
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

    /// Writes the raised square of a `pair` of leaves, and returns its line.
    #[inline(never)]
    fn write_leaf(&mut self, pair: &[S; 2]) -> Result<LineNumber> {
        let raised = |layer: usize| {
            let row = |y: usize| self.store.square(pair[y / SQUARE_SIDE].ids()[layer]).row(y % SQUARE_SIDE);
            LeafBitmap::from_rows(|y| row(y + self.raise))
        };
        match self.coding {
            None => self.write_part(&raised(0), LEAF_LEVEL, [0, 0]),
            Some(coding) => {
                let states = states_of(Vec::from_iter((0..coding.layers()).map(raised)).iter(), coding);
                self.write_part_of_states(&states, LEAF_LEVEL, [0, 0])
            }
        }
    }

    /// Writes the part of a multi-state leaf that has this `level` and north-west cell, and returns its line.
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

    /// Returns the line of the text leaf with these `cells`. If it is neither empty nor already written, it is written
    /// with the text that `spell` gives.
    fn write_text_leaf(&mut self, cells: [u8; 8], spell: impl FnOnce() -> String) -> Result<LineNumber> {
        if let Some(&known) = if cells == [0; 8] { Some(&0) } else { self.leaves.get(&cells) } {
            return Ok(known);
        }
        writeln!(self.out, "{}", spell())?;
        let number = self.next_number()?;
        self.leaves.insert_or_forget(cells, number).map(|()| number)
    }

    /// Writes the part of a two-state leaf that has this `level` and north-west cell, and returns its line.
    fn write_part(&mut self, cells: &LeafBitmap, level: Level, [x, y]: [usize; 2]) -> Result<LineNumber> {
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

    /// Writes a node of this `level`, after calling `quadrant` to write each of its quadrants. Returns its line.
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

    /// Returns the line of the node with these `quadrants`, and writes it unless it is empty or already written.
    #[inline(never)]
    fn write_node_line(&mut self, level: Level, quadrants @ [nw, ne, sw, se]: [LineNumber; 4]) -> Result<LineNumber> {
        if let Some(&known) = if quadrants == [0; 4] { Some(&0) } else { self.nodes.get(&quadrants) } {
            return Ok(known);
        }
        writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?;
        let number = self.next_number()?;
        self.nodes.insert_or_forget(quadrants, number).map(|()| number)
    }

    /// Counts a line that has just been written, and returns its number.
    fn next_number(&mut self) -> Result<LineNumber> {
        self.lines =
            self.lines.checked_add(1).ok_or_else(|| Error::too_large("the file would have over 2^32 lines"))?;
        Ok(self.lines)
    }
}
