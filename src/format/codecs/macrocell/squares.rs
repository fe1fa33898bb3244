//! The squares on the lines of a file that is being read, any of which a later line may name.
//!
//! Most lines are smaller than one of our leaves, and together their cells would take several times what the pattern
//! does. So such a line keeps its cells only until it is part of a leaf. From then on it just says where.

use super::{TEXT_LEVEL, corner};
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, ChunkedList};
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::grid::{low_bits, set_bits};
use crate::quadtree::{LEAF_LEVEL, Layered, Level, NodeId, Quad, Store};
use smallvec::{SmallVec, smallvec};

/// The number of a line, or 0 for an empty square.
pub(super) type LineNumber = u32;

/// The rows of each layer of one of our leaves.
type LeafRows = SmallVec<[[u32; SQUARE_SIDE]; 1]>;

#[derive(Clone, Copy)]
enum Line {
    States([u8; 4]),
    /// The slot that has its eight rows, in its first two words.
    Text(u32),
    /// The slot that has the numbers of its quadrants.
    Small {
        level: u8,
        slot: u32,
    },
    /// It starts at this cell of the leaf on another line.
    Part {
        level: u8,
        start: [u8; 2],
        leaf: LineNumber,
    },
    Stored {
        level: u16,
        id: NodeId,
    },
    /// Where the squares of its layers are, as far as the last that is not empty.
    Layers {
        level: u16,
        count: u8,
        first: u32,
    },
}

pub(super) struct Squares {
    lines: ChunkedList<Line>,
    /// A bit for each line: whether another has named it.
    used: ChunkedList<u64>,
    unused: usize,
    /// A free slot has the index of the next.
    slots: ChunkedList<[u32; 4]>,
    first_free: u32,
    layers: ChunkedList<NodeId>,
    /// The lines with slots that the last leaf was drawn from, and where.
    drawn: Vec<(LineNumber, [usize; 2])>,
}

const NO_SLOT: u32 = u32::MAX;

impl Squares {
    pub fn new(budget: &Budget) -> Self {
        let (lines, used, slots, layers) =
            (ChunkedList::new(budget), ChunkedList::new(budget), ChunkedList::new(budget), ChunkedList::new(budget));
        Self { lines, used, unused: 0, slots, first_free: NO_SLOT, layers, drawn: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// How many lines no other has named.
    pub fn unused(&self) -> usize {
        self.unused
    }

    pub fn mark_used(&mut self, number: LineNumber) {
        if let Some(index) = (number as usize).checked_sub(1) {
            let (word, bit) = (&mut self.used[index / 64], 1 << (index % 64));
            self.unused -= usize::from(*word & bit == 0);
            *word |= bit;
        }
    }

    pub fn add_text(&mut self, rows: [u8; 8]) -> Result<()> {
        let rows = u64::from_le_bytes(rows);
        let slot = self.fill_slot([rows as u32, (rows >> 32) as u32, 0, 0])?;
        self.push(Line::Text(slot))
    }

    pub fn add_states(&mut self, states: [u8; 4]) -> Result<()> {
        self.push(Line::States(states))
    }

    /// A square above level 1.
    pub fn add_node(&mut self, store: &mut Store, level: Level, numbers: [LineNumber; 4]) -> Result<()> {
        numbers.into_iter().try_for_each(|number| self.check_child(number, level - 1))?;
        let layers: Layered = match level {
            ..LEAF_LEVEL => {
                let slot = self.fill_slot(numbers)?;
                return self.push(Line::Small { level: level as u8, slot });
            }
            LEAF_LEVEL => {
                let mut leaf_rows = smallvec![[0; SQUARE_SIDE]];
                self.draw_quadrants(store, numbers, level, [0, 0], &mut leaf_rows);
                self.free_drawn(self.len() as LineNumber + 1);
                leaves(store, &leaf_rows)?
            }
            _ => {
                let (empty, quadrants) = (store.empty(level - 1)?, numbers.map(|number| self.stored(number)));
                let join =
                    |layer| store.join(Quad(quadrants.each_ref().map(|ids| ids.get(layer).copied().unwrap_or(empty))));
                (0..quadrants.iter().fold(1, |most, ids| ids.len().max(most))).map(join).collect::<Result<_>>()?
            }
        };
        let level = level as u16;
        if let [id] = layers[..] {
            return self.push(Line::Stored { level, id });
        }
        let line = Line::Layers { level, count: layers.len() as u8, first: self.layers.len() as u32 };
        layers.into_iter().try_for_each(|id| self.layers.push(id)).and_then(|()| self.push(line))
    }

    /// The level of a line, and its layers. Those of a small one are leaves, with its cells in their north-west corner.
    pub fn finish(mut self, store: &mut Store, root: LineNumber) -> Result<(Level, Layered)> {
        let level = self.level(root);
        if level >= LEAF_LEVEL {
            return Ok((level, self.stored(root)));
        }
        let mut leaf_rows = smallvec![[0; SQUARE_SIDE]];
        self.draw(store, root, [0, 0], &mut leaf_rows);
        Ok((level, leaves(store, &leaf_rows)?))
    }

    fn push(&mut self, line: Line) -> Result<()> {
        if self.len().is_multiple_of(64) {
            self.used.push(0)?;
        }
        self.lines.push(line).map(|()| self.unused += 1)
    }

    fn fill_slot(&mut self, words: [u32; 4]) -> Result<u32> {
        if self.first_free == NO_SLOT {
            return self.slots.push(words).map(|()| self.slots.len() as u32 - 1);
        }
        let [next, ..] = std::mem::replace(&mut self.slots[self.first_free as usize], words);
        Ok(std::mem::replace(&mut self.first_free, next))
    }

    fn free_drawn(&mut self, leaf: LineNumber) {
        for (number, start) in self.drawn.drain(..) {
            let line = &mut self.lines[number as usize - 1];
            let (level, slot) = match *line {
                Line::Text(slot) => (TEXT_LEVEL as u8, slot),
                Line::Small { level, slot } => (level, slot),
                // It was drawn twice.
                _ => continue,
            };
            *line = Line::Part { level, start: start.map(|at| at as u8), leaf };
            self.slots[slot as usize][0] = std::mem::replace(&mut self.first_free, slot);
        }
    }

    fn level(&self, number: LineNumber) -> Level {
        match self.lines[number as usize - 1] {
            Line::States(_) => 1,
            Line::Text(_) => TEXT_LEVEL,
            Line::Small { level, .. } | Line::Part { level, .. } => level.into(),
            Line::Stored { level, .. } | Line::Layers { level, .. } => level.into(),
        }
    }

    fn check_child(&mut self, number: LineNumber, level: Level) -> Result<()> {
        if number as usize > self.len() {
            return Err(Error::malformed(format!("node {number} is used before it is defined")));
        }
        if let Some(found) = (number > 0).then(|| self.level(number)).filter(|&found| found != level) {
            return Err(Error::malformed(format!("node {number} has level {found}, but {level} is needed here")));
        }
        self.mark_used(number);
        Ok(())
    }

    fn stored(&self, number: LineNumber) -> Layered {
        match number.checked_sub(1).map(|index| self.lines[index as usize]) {
            Some(Line::Stored { id, .. }) => smallvec![id],
            Some(Line::Layers { count, first, .. }) => {
                (first as usize..).take(count.into()).map(|at| self.layers[at]).collect()
            }
            _ => Layered::new(),
        }
    }

    fn draw_quadrants(
        &mut self,
        store: &Store,
        numbers: [LineNumber; 4],
        level: Level,
        at: [usize; 2],
        leaf_rows: &mut LeafRows,
    ) {
        for (quadrant, number) in numbers.into_iter().enumerate().filter(|&(_, number)| number > 0) {
            self.draw(store, number, corner(at, quadrant, level), leaf_rows);
        }
    }

    /// Draws a square that is smaller than a leaf, with its north-west cell at (x, y).
    fn draw(&mut self, store: &Store, number: LineNumber, [x, y]: [usize; 2], leaf_rows: &mut LeafRows) {
        match self.lines[number as usize - 1] {
            Line::States(states) => {
                for (cell, layer) in (0..4).flat_map(|cell| set_bits(states[cell].into()).map(move |bit| (cell, bit))) {
                    rows_of(leaf_rows, layer)[y + cell / 2] |= 1 << (x + cell % 2);
                }
            }
            Line::Text(slot) => {
                let [north, south, ..] = self.slots[slot as usize];
                let rows = (u64::from(south) << 32 | u64::from(north)).to_le_bytes();
                leaf_rows[0][y..].iter_mut().zip(rows).for_each(|(all, row)| *all |= u32::from(row) << x);
                self.drawn.push((number, [x, y]));
            }
            Line::Small { level, slot } => {
                self.draw_quadrants(store, self.slots[slot as usize], level.into(), [x, y], leaf_rows);
                self.drawn.push((number, [x, y]));
            }
            Line::Part { level, start: [left, top], leaf } => {
                let columns = low_bits(1 << level) as u32;
                for (layer, id) in self.stored(leaf).into_iter().enumerate() {
                    let (source, rows) = (store.square(id), &mut rows_of(leaf_rows, layer)[y..][..1 << level]);
                    (top.into()..).zip(rows).for_each(|(row, all)| *all |= (source.row(row) >> left & columns) << x);
                }
            }
            Line::Stored { .. } | Line::Layers { .. } => unreachable!("it is a leaf or more"),
        }
    }
}

fn rows_of(leaf_rows: &mut LeafRows, layer: usize) -> &mut [u32; SQUARE_SIDE] {
    if leaf_rows.len() <= layer {
        leaf_rows.resize(layer + 1, [0; SQUARE_SIDE]);
    }
    &mut leaf_rows[layer]
}

/// As far as the last that is not empty.
fn leaves(store: &mut Store, leaf_rows: &LeafRows) -> Result<Layered> {
    let count = leaf_rows.iter().rposition(|rows| *rows != [0; SQUARE_SIDE]).unwrap_or(0) + 1;
    leaf_rows[..count].iter().map(|rows| store.leaf(&Square::from_rows(|y| rows[y]))).collect()
}
