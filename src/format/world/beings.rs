//! The beings of a world's field, as its rows or its RLE are read.

use crate::error::{Error, Result, quoted};
use crate::format::rle::{Decoder, Extras};
use crate::memory::Budget;
use crate::model::grid::Grid;
use crate::model::topology::Size;
use crate::quadtree::CellRun;

/// No state that is higher has a letter.
const LAST_LETTERED: u64 = 26;

pub(super) struct Beings {
    decoder: Decoder,
    has_ended: bool,
    field: Field,
}

struct Field {
    size: Size,
    /// One for each letter, as far as the last that has been seen, and the line of its first being.
    grids: Vec<(Grid, Option<u64>)>,
    budget: Budget,
}

fn unknown(letter: char, species: usize) -> Error {
    let known: String = ('A'..).take(species).collect();
    Error::invalid(format!("{} is no species; the letters are '.' and, in order, {known}", quoted(letter.to_string())))
}

impl Beings {
    pub fn new(size: Size, budget: &Budget) -> Self {
        let field = Field { size, grids: Vec::new(), budget: budget.clone() };
        Self { decoder: Decoder::new(Extras::TwoStates), has_ended: false, field }
    }

    pub fn add_row(&mut self, y: u64, row: &str, line: u64, species: usize) -> Result<()> {
        (0..).zip(row.chars()).filter(|&(_, letter)| letter != '.').try_for_each(|(x, letter)| {
            let state = letter.to_digit(36).and_then(|digit| digit.checked_sub(9)).filter(|&state| state > 0);
            let state = state.ok_or_else(|| unknown(letter, species))?;
            self.field.add(CellRun { x, y, length: 1 }, state.into(), line, species)
        })
    }

    pub fn add_rle(&mut self, text: &[u8], line: u64, species: usize) -> Result<()> {
        let add = &mut |run, state| self.field.add(run, state, line, species);
        let after_end = if self.has_ended { Some(text) } else { self.decoder.feed(text, line, add)? };
        self.has_ended = after_end.is_some();
        if after_end.is_some_and(|text| !text.trim_ascii().is_empty()) {
            return Err(Error::on_line(line, "there is more after the '!'"));
        }
        Ok(())
    }

    /// A bitmap for each species. `line` is where any RLE starts.
    pub fn finish(mut self, line: u64, species: usize) -> Result<Vec<Grid>> {
        self.decoder.finish(line)?;
        let strays = self.field.grids.iter().zip('A'..).skip(species);
        if let Some((line, letter)) = strays.filter_map(|((_, line), letter)| Some(((*line)?, letter))).min() {
            return Err(unknown(letter, species).blaming_line(line));
        }
        self.field.have(species)?;
        Ok(self.field.grids.into_iter().map(|(grid, _)| grid).collect())
    }
}

impl Field {
    fn have(&mut self, count: usize) -> Result<()> {
        while self.grids.len() < count {
            self.grids.push((Grid::new(self.size.bitmap_sides(), &self.budget)?, None));
        }
        Ok(())
    }

    /// More `species` may yet be declared.
    fn add(&mut self, CellRun { x, y, length }: CellRun, state: u64, line: u64, species: usize) -> Result<()> {
        let [width, height] = self.size.sides();
        if state > LAST_LETTERED {
            return Err(unknown('p', species));
        }
        if x + length > width || y >= height {
            return Err(Error::invalid(format!("a being lies outside the field of {width} x {height}")));
        }
        self.have(state as usize)?;
        let (grid, first_line) = &mut self.grids[state as usize - 1];
        first_line.get_or_insert(line);
        (x..x + length).for_each(|x| grid.set(x as usize, y as usize, true));
        Ok(())
    }
}
