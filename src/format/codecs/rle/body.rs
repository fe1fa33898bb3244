//! The body of an RLE, with any number of states. A line may break anywhere, even inside a count.

use crate::base::error::{Error, Result, quoted};
use crate::quadtree::{CellRun, LONGEST_EXTENT};
use bstr::ByteSlice;
use std::io::{self, Write};

const LINE_WIDTH: usize = 70;
/// `A` to `X` are the first so many states. Each prefix from `p` on adds as many again.
const LETTERS: u64 = 24;

/// Which letters, other than `o` and the states' own, are live cells. Some collections mark a synthesis's gliders so.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ExtraLetters {
    /// None is, as befits text that no header has shown to be an RLE.
    #[default]
    None,
    /// `z` is, and `p` to `y` are unless a state's letter follows.
    UnlessPrefix,
    /// The same, but `x` and `y` always are.
    TwoStates,
}

/// All that a body of any states has, beside counts.
pub(super) const BODY_SYMBOLS: &str = "bo.$!ABCDEFGHIJKLMNOPQRSTUVWXpqrstuvwxy";

#[derive(Default)]
pub(crate) struct Decoder {
    x: u64,
    y: u64,
    /// The columns of the longest row that has ended.
    width: u64,
    count: Option<u64>,
    /// A letter from `p` to `y`, which one from `A` to `X` may follow.
    prefix: Option<u8>,
    extra_letters: ExtraLetters,
    /// The line last fed, and how many of its bytes.
    line: u64,
    column: usize,
}

impl Decoder {
    pub fn new(extra_letters: ExtraLetters) -> Self {
        Self { extra_letters, ..Self::default() }
    }

    /// Hands each run that is not in state 0 to `add`, with its state. At the `!`, returns what follows it.
    pub fn feed<'a>(
        &mut self,
        bytes: &'a [u8],
        line: u64,
        add: &mut impl FnMut(CellRun, u64) -> Result<()>,
    ) -> Result<Option<&'a [u8]>> {
        let before = if line == self.line { self.column } else { 0 };
        (self.line, self.column) = (line, before + bytes.len());
        for (index, &byte) in bytes.iter().enumerate() {
            let fault = |cause: &str| Error::at(line, before + index + 1, cause);
            // Spaces, mail's quoting, and the two bytes of a no-break space.
            let is_blank = matches!(byte, b' ' | b'\t' | b'>' | 0xc2 | 0xa0);
            if let Some(prefix) = self.prefix.take_if(|_| !is_blank && !matches!(byte, b'A'..=b'X')) {
                if self.extra_letters == ExtraLetters::None {
                    return Err(Error::at(line, (before + index).max(1), stray_letter_message(&[prefix])));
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
                    // Some programs end with a count of rows.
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

    /// Takes the count so far as that of a state, or else of rows.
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

    /// Returns the columns and the rows that have been reached. The last row may have nothing in it.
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

    /// Whether a row has been ended, and the next not begun.
    pub fn is_between_rows(&self) -> bool {
        self.x == 0
    }
}

/// Why the first letter of some text is refused.
#[cold]
fn stray_letter_message(text: &[u8]) -> String {
    format!("{} is not part of an RLE; expected a count, b, o, $ or !", quoted(String::from_iter(text.chars().next())))
}

#[inline(always)]
fn within_limit(at: u64, fault: impl Fn(&str) -> Error) -> Result<u64> {
    (at < LONGEST_EXTENT).then_some(at).ok_or_else(|| fault("a run reaches beyond 2^62 cells"))
}

pub(crate) struct Encoder<'a> {
    out: &'a mut dyn Write,
    dead: u8,
    x: u64,
    y: u64,
    line: Vec<u8>,
}

impl<'a> Encoder<'a> {
    pub fn new(out: &'a mut dyn Write, dead: u8) -> Self {
        Self { out, dead, x: 0, y: 0, line: Vec::new() }
    }

    /// Runs must come in reading order.
    pub fn put(&mut self, run: CellRun, letter: &[u8]) -> io::Result<()> {
        if run.y > self.y {
            self.put_item(run.y - self.y, b"$")?;
            (self.x, self.y) = (0, run.y);
        }
        self.put_item(run.x - self.x, &[self.dead])?;
        self.x = run.x + run.length;
        self.put_item(run.length, letter)
    }

    /// The same for any state but 0, by its letters.
    pub fn put_state(&mut self, run: CellRun, state: u8) -> io::Result<()> {
        let (prefix, letter) = ((state - 1) / LETTERS as u8, (state - 1) % LETTERS as u8);
        self.put(run, &[b'o' + prefix, b'A' + letter][usize::from(prefix == 0)..])
    }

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

    pub fn finish(mut self) -> io::Result<()> {
        self.put_item(1, b"!")?;
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }
}
