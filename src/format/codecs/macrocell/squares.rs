//! Keeps the squares on the lines of a file that is being read, since any later line may refer to them.
//!
//! A square as large as a leaf goes into the store at once. But most lines are smaller than a leaf, and keeping the
//! cells of them all would take several times the memory of the pattern. So such a line keeps its contents in a *slot*
//! only until it has become part of a leaf. From then on it records just where in that leaf it is, and the slot is used
//! again.

use super::{TEXT_LEVEL, corner};
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, ChunkedList};
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::{low_bits, set_bits};
use crate::quadtree::{LEAF_LEVEL, Layered, Level, NodeId, Quad, Store};
use smallvec::{SmallVec, smallvec};

/// The number of a line that defines a square, counted from 1. Zero stands for an empty square.
pub(super) type LineNumber = u32;

/// The rows of each layer of a leaf that is being assembled.
type LeafRows = SmallVec<[[u32; SQUARE_SIDE]; 1]>;

/// What is remembered of the square on one line.
#[derive(Clone, Copy)]
enum Line {
    /// A square of level 1, with the states of its four cells.
    States([u8; 4]),
    /// A text leaf of 8 x 8 cells. The first two words of this slot hold its eight rows.
    Text(u32),
    /// A node that is smaller than a leaf. Its slot holds the line numbers of its quadrants.
    Small { level: u8, slot: u32 },
    /// A square whose slot has been freed. Its north-west cell is at `start` within the leaf on the line `leaf`.
    Part { level: u8, start: [u8; 2], leaf: LineNumber },
    /// A leaf or a node in the store, which has only one layer.
    Stored { level: u16, id: NodeId },
    /// A leaf or a node with `count` layers, whose ids start at index `first` of [`Squares::layers`]. Any further
    /// layers are empty.
    Layers { level: u16, count: u8, first: u32 },
}

/// The squares on all the lines that have been read.
pub(super) struct Squares {
    lines: ChunkedList<Line>,
    /// A bit for each line, which is set once another line has referred to it.
    used: ChunkedList<u64>,
    /// The number of lines whose bits in `used` are not set.
    unused: usize,
    /// The contents of the small squares. Free slots form a list, in which each has the index of the next as its first
    /// word.
    slots: ChunkedList<[u32; 4]>,
    first_free: u32,
    /// The ids that [`Line::Layers`] refers to.
    layers: ChunkedList<NodeId>,
    /// The lines with slots that have been drawn into the current leaf, each with its place in that leaf.
    drawn: Vec<(LineNumber, [usize; 2])>,
}

/// Marks the end of the list of free slots.
const NO_SLOT: u32 = u32::MAX;

impl Squares {
    pub fn new(budget: &Budget) -> Self {
        let (lines, used, slots, layers) =
            (ChunkedList::new(budget), ChunkedList::new(budget), ChunkedList::new(budget), ChunkedList::new(budget));
        Self { lines, used, unused: 0, slots, first_free: NO_SLOT, layers, drawn: Vec::new() }
    }

    /// Returns the number of lines that have been added, which is also the number of the last.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Returns the number of lines that nothing has referred to. In a complete file, only the root can be such a line.
    pub fn unused(&self) -> usize {
        self.unused
    }

    /// Records that something refers to the line `number`.
    pub fn mark_used(&mut self, number: LineNumber) {
        if let Some(index) = (number as usize).checked_sub(1) {
            let (word, bit) = (&mut self.used[index / 64], 1 << (index % 64));
            self.unused -= usize::from(*word & bit == 0);
            *word |= bit;
        }
    }

    /// Adds a line that is a text leaf with these `rows`.
    pub fn add_text(&mut self, rows: [u8; 8]) -> Result<()> {
        let rows = u64::from_le_bytes(rows);
        let slot = self.fill_slot([rows as u32, (rows >> 32) as u32, 0, 0])?;
        self.push(Line::Text(slot))
    }

    /// Adds a line that is a square of level 1, with these `states`.
    pub fn add_states(&mut self, states: [u8; 4]) -> Result<()> {
        self.push(Line::States(states))
    }

    /// Adds a line that is a square of a `level` above 1, whose quadrants are on the lines `numbers`.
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

    /// Returns the level of the square on the line `root`, and the id of each of its layers. A square that is smaller
    /// than a leaf is returned as leaves that have its cells in their north-west corner.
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

    /// Puts `words` in a free slot, or else in a new one, and returns the slot's index.
    fn fill_slot(&mut self, words: [u32; 4]) -> Result<u32> {
        if self.first_free == NO_SLOT {
            return self.slots.push(words).map(|()| self.slots.len() as u32 - 1);
        }
        let [next, ..] = std::mem::replace(&mut self.slots[self.first_free as usize], words);
        Ok(std::mem::replace(&mut self.first_free, next))
    }

    /// Frees the slots of the lines in `drawn`, which can from now on be found in the leaf on the line `leaf`.
    fn free_drawn(&mut self, leaf: LineNumber) {
        for (number, start) in self.drawn.drain(..) {
            let line = &mut self.lines[number as usize - 1];
            let (level, slot) = match *line {
                Line::Text(slot) => (TEXT_LEVEL as u8, slot),
                Line::Small { level, slot } => (level, slot),
                // This line occurs twice in the leaf, and its slot has been freed already.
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

    /// Fails unless the line `number` has been defined and has this `level`, or is 0. Marks the line as used.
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

    /// Returns the id of each layer of the line `number`, or no ids if that square is empty or smaller than a leaf.
    fn stored(&self, number: LineNumber) -> Layered {
        match number.checked_sub(1).map(|index| self.lines[index as usize]) {
            Some(Line::Stored { id, .. }) => smallvec![id],
            Some(Line::Layers { count, first, .. }) => {
                (first as usize..).take(count.into()).map(|at| self.layers[at]).collect()
            }
            _ => Layered::new(),
        }
    }

    /// Draws the square of this `level` whose quadrants are on the lines `numbers`, with its north-west cell `at`.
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

    /// Draws the square on the line `number`, which is smaller than a leaf, with its north-west cell at `[x, y]`.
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

/// Returns the rows of one `layer`, after adding empty layers as far as that one if need be.
fn rows_of(leaf_rows: &mut LeafRows, layer: usize) -> &mut [u32; SQUARE_SIDE] {
    if leaf_rows.len() <= layer {
        leaf_rows.resize(layer + 1, [0; SQUARE_SIDE]);
    }
    &mut leaf_rows[layer]
}

/// Puts each layer of `leaf_rows` in the store, as far as the last that is not empty, and returns their ids.
fn leaves(store: &mut Store, leaf_rows: &LeafRows) -> Result<Layered> {
    let count = leaf_rows.iter().rposition(|rows| *rows != [0; SQUARE_SIDE]).unwrap_or(0) + 1;
    leaf_rows[..count].iter().map(|rows| store.leaf(&LeafBitmap::from_rows(|y| rows[y]))).collect()
}
