//! Decodes the beings of a world's field, from its rows or its RLE, into a tree for each species.
//!
//! The RLE may be decoded before the whole file has been parsed, when more species may yet be declared. So any letter
//! is accepted at first, and [`FieldReader::check`] refuses those that turn out to have no species.

use crate::base::error::{Error, Result, quoted};
use crate::format::codecs::rle::{Decoder, ExtraLetters};
use crate::model::topology::Size;
use crate::quadtree::{Builder, CellRun, Store, Tree};

/// The highest state that has a letter, which is that of `Z`.
const LAST_LETTERED: u64 = 26;

/// Decodes the text of a field. Its methods take the number of `species` so far, and the number of the `line`.
pub(super) struct FieldReader {
    decoder: Decoder,
    /// Whether the RLE's final `!` has been seen.
    has_ended: bool,
    cells: Cells,
}

/// The beings that have been decoded.
struct Cells {
    /// The width and the height of the field, which are set before any being is added.
    sides: [u64; 2],
    /// The builder of the trees, with a layer for each letter.
    builder: Builder,
    /// For each letter, the line of its first being.
    first_lines: [Option<u64>; LAST_LETTERED as usize],
}

/// Returns the error for a `letter` that stands for none of the first `species` letters.
fn unknown_species(letter: char, species: usize) -> Error {
    let known: String = ('A'..).take(species).collect();
    Error::no_such_state(format!(
        "{} is no species; the letters are '.' and, in order, {known}",
        quoted(letter.to_string())
    ))
}

impl FieldReader {
    pub fn new(store: Store) -> Result<Self> {
        let cells = Cells { sides: [0; 2], builder: Builder::new(store)?, first_lines: Default::default() };
        Ok(Self { decoder: Decoder::new(ExtraLetters::TwoStates), has_ended: false, cells })
    }

    /// Sets the `size` of the field. The first call also tells the builder the probable north-west `corner`.
    pub fn open(&mut self, size: Size, corner: [i64; 2]) -> Result<()> {
        let is_open = std::mem::replace(&mut self.cells.sides, size.sides()) != [0; 2];
        if is_open { Ok(()) } else { self.cells.builder.start_at(&corner.map(Into::into)) }
    }

    /// Adds row `y`, which has a letter for each being and `.` for each vacant cell.
    pub fn add_row(&mut self, y: u64, row: &str, line: u64, species: usize) -> Result<()> {
        (0..).zip(row.chars()).filter(|&(_, letter)| letter != '.').try_for_each(|(x, letter)| {
            let state = letter.to_digit(36).and_then(|digit| digit.checked_sub(9)).filter(|&state| state > 0);
            let state = state.ok_or_else(|| unknown_species(letter, species))?;
            self.cells.add(CellRun { x, y, length: 1 }, state.into(), line, species)
        })
    }

    /// Adds the beings in one line of the RLE.
    pub fn add_rle(&mut self, text: &[u8], line: u64, species: usize) -> Result<()> {
        let add = &mut |run, state| self.cells.add(run, state, line, species);
        let after_end = if self.has_ended { Some(text) } else { self.decoder.feed(text, line, add)? };
        self.has_ended = after_end.is_some();
        if after_end.is_some_and(|text| !text.trim_ascii().is_empty()) {
            return Err(Error::on_line(line, "there is more after the '!'"));
        }
        Ok(())
    }

    /// Fails if the RLE, which starts on `line`, stops in the middle of a run, or if a letter has no species.
    pub fn check(&self, line: u64, species: usize) -> Result<()> {
        self.decoder.finish(line)?;
        let undeclared = self.cells.first_lines.iter().zip('A'..).skip(species);
        let first = undeclared.filter_map(|(&line, letter)| Some((line?, letter))).min();
        first.map_or(Ok(()), |(line, letter)| Err(unknown_species(letter, species).blaming_line(line)))
    }

    /// Returns the store and a tree for each species, with the field's north-west cell at `corner`.
    pub fn finish(self, corner: [i64; 2], species: usize) -> Result<(Store, Vec<Tree>)> {
        let (mut store, mut layers) = self.cells.builder.finish(&corner.map(Into::into))?;
        layers.resize(species, store.empty_tree()?);
        Ok((store, layers))
    }
}

impl Cells {
    /// Adds a run of beings in `state`, which is 1 for `A`. `species` serves only for the error message.
    fn add(&mut self, CellRun { x, y, length }: CellRun, state: u64, line: u64, species: usize) -> Result<()> {
        let [width, height] = self.sides;
        if state > LAST_LETTERED {
            return Err(unknown_species('p', species));
        }
        if x + length > width || y >= height {
            return Err(Error::outside_grid(format!("a being lies outside the field of {width} x {height}")));
        }
        self.first_lines[state as usize - 1].get_or_insert(line);
        self.builder.add_to_layer(state as usize - 1, x, y, length)
    }
}
