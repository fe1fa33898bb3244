//! Decodes and encodes the body of an RLE, with any number of states.
//!
//! With more than two states, `.` is state 0, `A` to `X` are 1 to 24, `pA` to `pX` are 25 to 48, and so on up to `yO`.

use crate::base::error::{Error, Result, quoted};
use crate::quadtree::{CellRun, LONGEST_EXTENT};
use bstr::ByteSlice;
use std::io::{self, Write};

/// The longest line that is written, in characters.
const LINE_WIDTH: usize = 70;
/// The number of letters from `A` to `X`. Each prefix from `p` on adds this many to a letter's state.
const LETTERS: u64 = 24;

/// Which other lower-case letters count as `o`. Some collections use such letters to mark the gliders of a synthesis.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ExtraLetters {
    /// No other letter is a live cell. This suits text that has no header to show that it is an RLE.
    #[default]
    None,
    /// `z` is a live cell, and so are `p` to `y` unless a state's letter follows.
    UnlessPrefix,
    /// As for `UnlessPrefix`, except that `x` and `y` are always live cells.
    TwoStates,
}

/// All the characters that a body may have, apart from its counts.
pub(super) const BODY_SYMBOLS: &str = "bo.$!ABCDEFGHIJKLMNOPQRSTUVWXpqrstuvwxy";

/// Decodes a body that arrives in pieces. A piece may end anywhere, even inside a count.
#[derive(Default)]
pub(crate) struct Decoder {
    /// The column of the next cell, counted from the pattern's north-west corner.
    x: u64,
    /// The row of the next cell.
    y: u64,
    /// The number of columns in the longest row that has ended.
    width: u64,
    /// The count that is being read, if any digit of it has been seen.
    count: Option<u64>,
    /// A letter from `p` to `y` that has just been seen, and that a letter from `A` to `X` may follow.
    prefix: Option<u8>,
    extra_letters: ExtraLetters,
    /// The number of the line that was last fed, for error messages.
    line: u64,
    /// How many bytes of that line have been fed.
    column: usize,
}

impl Decoder {
    pub fn new(extra_letters: ExtraLetters) -> Self {
        Self { extra_letters, ..Self::default() }
    }

    /// Decodes `bytes`, which are from `line`, and calls `add` with each run of cells and its state, unless that is 0.
    /// If it meets the final `!`, it returns the bytes after that.
    pub fn feed<'a>(
        &mut self,
        bytes: &'a [u8],
        line: u64,
        add: &mut impl FnMut(CellRun, u64) -> Result<()>,
    ) -> Result<Option<&'a [u8]>> {
        let before = if line == self.line { self.column } else { 0 };
        (self.line, self.column) = (line, before + bytes.len());
        for (index, &byte) in bytes.iter().enumerate() {
            let fault = |cause: &str| Error::at_column(line, before + index + 1, cause);
            // These are skipped: spaces, the `>` of quoted mail, and the two bytes of a no-break space.
            let is_blank = matches!(byte, b' ' | b'\t' | b'>' | 0xc2 | 0xa0);
            if let Some(prefix) = self.prefix.take_if(|_| !is_blank && !matches!(byte, b'A'..=b'X')) {
                if self.extra_letters == ExtraLetters::None {
                    return Err(Error::at_column(line, (before + index).max(1), stray_letter_message(&[prefix])));
                }
                self.end_run(Some(1), add, fault)?;
            }
            let state = match byte {
                b'0'..=b'9' => {
                    let count = self.count.unwrap_or(0).saturating_mul(10).saturating_add((byte - b'0').into());
                    self.count = Some(within_limit(count, fault)?);
                    continue;
                }
                _ if is_blank => continue,
                b'!' => {
                    // Some programs put a count of rows before the `!`, which is ignored.
                    self.count = None;
                    return Ok(Some(&bytes[index + 1..]));
                }
                b'$' => None,
                b'b' | b'.' => Some(0),
                b'o' => Some(1),
                b'z' if self.extra_letters != ExtraLetters::None => Some(1),
                b'x' | b'y' if self.extra_letters == ExtraLetters::TwoStates => Some(1),
                b'p'..=b'y' => {
                    self.prefix = Some(byte);
                    continue;
                }
                b'A'..=b'X' => Some(
                    self.prefix.take().map_or(0, |prefix| u64::from(prefix - b'o') * LETTERS)
                        + u64::from(byte - b'A')
                        + 1,
                ),
                _ => return Err(fault(&stray_letter_message(&bytes[index..]))),
            };
            self.end_run(state, add, fault)?;
        }
        Ok(None)
    }

    /// Applies the pending count to cells in `state`, or to ends of rows if `state` is `None`.
    #[inline(always)]
    fn end_run(
        &mut self,
        state: Option<u64>,
        add: &mut impl FnMut(CellRun, u64) -> Result<()>,
        fault: impl Fn(&str) -> Error,
    ) -> Result<()> {
        let length = self.count.take().unwrap_or(1);
        match state {
            _ if length == 0 => return Err(fault("a run cannot have a count of 0")),
            None => (self.width, self.x, self.y) = (self.width.max(self.x), 0, within_limit(self.y + length, fault)?),
            Some(state) => {
                let run = CellRun { y: self.y, x: self.x, length };
                self.x = within_limit(self.x + length, fault)?;
                if state > 0 {
                    add(run, state).map_err(|error| error.blaming_line(self.line))?;
                }
            }
        }
        Ok(())
    }

    /// Fails if the body stops in the middle of a run. Otherwise returns the numbers of columns and rows that it has
    /// reached, counting the last row even if that is empty.
    pub fn finish(&self, line: u64) -> Result<[u64; 2]> {
        match (self.prefix, self.count) {
            (Some(prefix), _) => {
                Err(Error::on_line(line, format!("the pattern ends with '{}', and no '!'", char::from(prefix))))
            }
            (_, Some(count)) => {
                Err(Error::on_line(line, format!("the pattern ends with a count, {count}, of nothing")))
            }
            _ => Ok([self.width.max(self.x), self.y + 1]),
        }
    }

    /// Returns whether the current row has no cells yet.
    pub fn is_between_rows(&self) -> bool {
        self.x == 0
    }
}

/// Returns the message that refuses the first character of `text`.
#[cold]
fn stray_letter_message(text: &[u8]) -> String {
    format!("{} is not part of an RLE; expected a count, b, o, $ or !", quoted(String::from_iter(text.chars().next())))
}

/// Returns the count or coordinate `at`, or fails if it is too large for a tree's builder.
#[inline(always)]
fn within_limit(at: u64, fault: impl Fn(&str) -> Error) -> Result<u64> {
    (at < LONGEST_EXTENT).then_some(at).ok_or_else(|| fault("a run reaches beyond 2^62 cells"))
}

/// Encodes runs of cells as a body, and wraps it at [`LINE_WIDTH`].
pub(crate) struct Encoder<'a> {
    out: &'a mut dyn Write,
    /// The symbol for a dead cell: `b` with two states, and `.` with more.
    dead: u8,
    /// The column after the last run.
    x: u64,
    /// The row of the last run.
    y: u64,
    /// The line that is being filled.
    line: Vec<u8>,
}

impl<'a> Encoder<'a> {
    pub fn new(out: &'a mut dyn Write, dead: u8) -> Self {
        Self { out, dead, x: 0, y: 0, line: Vec::new() }
    }

    /// Writes `run` as the symbol `letter`, after the empty rows and dead cells before it. Runs must come in reading
    /// order.
    pub fn put(&mut self, run: CellRun, letter: &[u8]) -> io::Result<()> {
        if run.y > self.y {
            self.put_item(run.y - self.y, b"$")?;
            (self.x, self.y) = (0, run.y);
        }
        self.put_item(run.x - self.x, &[self.dead])?;
        self.x = run.x + run.length;
        self.put_item(run.length, letter)
    }

    /// Writes `run` as [`Self::put`] does, with the letters that stand for `state`, which must not be 0.
    pub fn put_state(&mut self, run: CellRun, state: u8) -> io::Result<()> {
        let (prefix, letter) = ((state - 1) / LETTERS as u8, (state - 1) % LETTERS as u8);
        self.put(run, &[b'o' + prefix, b'A' + letter][usize::from(prefix == 0)..])
    }

    /// Writes a `count` and its `letter`, which are never split across lines. A count of 0 writes nothing.
    fn put_item(&mut self, count: u64, letter: &[u8]) -> io::Result<()> {
        let start = self.line.len();
        match count {
            0 => return Ok(()),
            1 => {}
            2..10 => self.line.push(b'0' + count as u8),
            _ => self.line.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
        }
        letter.iter().for_each(|&byte| self.line.push(byte));
        if self.line.len() > LINE_WIDTH {
            self.line.insert(start, b'\n');
            self.out.write_all(self.line.drain(..=start).as_slice())?;
        }
        Ok(())
    }

    /// Ends the body with its `!`.
    pub fn finish(mut self) -> io::Result<()> {
        self.put_item(1, b"!")?;
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }
}
