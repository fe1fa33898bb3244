//! Detects a file's format from the start of its text.
//!
//! This only chooses a reader. Each reader refuses what is not in its grammar, so a wrong choice gives an error, and
//! never a wrong pattern.
//!
//! Here a *line of data* is one that is not blank and starts with neither `#` nor `!`.

use crate::base::error::{Error, Result, quoted};
use crate::format::codecs::rle::{RleStart, is_body, is_header};
use crate::format::codecs::{apgcode, life, plaintext};
use crate::format::text::{LinePiece, Lines, assigns, is_made_of, starts_with_any_case, strip_quoting};
use crate::format::values::Format;
use std::io::Read;

/// The number of bytes that are examined, starting at the first line of data.
const DATA_LOOKED_AT: usize = 64 << 10;
/// The most bytes of comments and blank lines that may come before the first line of data.
const LONGEST_HEADING: usize = 32 << 20;

/// What the first lines of a text show about its format. The first four fields describe only the lines before the first
/// line of data.
#[derive(Default)]
pub(crate) struct Preview {
    /// The format that a line such as `#Life 1.06` or `#MCell` declares.
    declared: Option<Format>,
    /// Whether a line `#P` starts a block of Life 1.05.
    has_blocks: bool,
    /// Whether a line starts with `!`, as plaintext's comments do.
    has_bang_comments: bool,
    /// Whether a line that starts with `#` could be a row of plaintext, in which `#` is a live cell.
    has_rows: bool,
    /// The lines of data, up to the first that is certainly part of an RLE's body.
    data: String,
    /// The line number of each line in `data`.
    numbers: Vec<u64>,
}

impl Preview {
    /// Reads as many of `lines` as it takes to tell the format.
    pub fn read(lines: &mut Lines<impl Read>) -> Result<Self> {
        if let [0x89, b'P', b'N', b'G', ..] | [b'G', b'I', b'F', b'8', ..] = lines.peek(4)? {
            return Err(Error::unsupported("this is a picture, which can be written but not read"));
        }
        let (mut preview, mut left, mut last_seen) = (Self::default(), LONGEST_HEADING, 0);
        while left > 0
            && let Some(LinePiece { bytes, number, .. }) = lines.next_piece(DATA_LOOKED_AT)?
        {
            left = left.saturating_sub(bytes.len() + 1);
            let line = &*String::from_utf8_lossy(strip_quoting(bytes));
            if line.is_empty() || number == last_seen {
                continue;
            }
            let is_last = if !line.starts_with(['#', '!']) {
                left = if preview.numbers.is_empty() { DATA_LOOKED_AT } else { left };
                preview.take_data(number, line)
            } else {
                preview.numbers.is_empty() && preview.take_comment(line, last_seen == 0)
            };
            if is_last {
                break;
            }
            last_seen = number;
        }
        if left == 0 && preview.numbers.is_empty() && !preview.has_rows {
            return Err(Error::on_line(lines.number(), "over 32 MiB of comments and blank lines come before any cell"));
        }
        Ok(preview)
    }

    /// Examines a line that starts with `#` or `!` and comes before any line of data. Returns true if no more lines are
    /// needed, which is the case at the first cells of an MCell file.
    fn take_comment(&mut self, line: &str, is_first: bool) -> bool {
        let mcell = (is_first && starts_with_any_case(line, "#MCell")).then_some(Format::MCell);
        self.declared = self.declared.or(mcell).or_else(|| life::version(line.strip_prefix('#')?));
        self.has_blocks |= line.strip_prefix('#').is_some_and(life::starts_block);
        self.has_bang_comments |= line.starts_with('!');
        self.has_rows |= plaintext::is_row(line.as_bytes());
        self.declared == Some(Format::MCell) && line.starts_with("#L ")
    }

    /// Records a line of data, and returns true if no more lines are needed. Whatever follows an RLE's body is a
    /// comment and may quote anything, so it must not be examined.
    fn take_data(&mut self, number: u64, line: &str) -> bool {
        if line.starts_with("@RULE") && self.data().any(|(_, line)| is_header(line)) {
            return true;
        }
        self.data.extend([line, "\n"]);
        self.numbers.push(number);
        // A line such as `2019!` may be only part of the mail that the pattern was pasted into.
        is_body(line) && (line.contains(['b', 'o']) || is_made_of(&self.data, "bo$.A!"))
    }

    /// Returns the number and the text of each line of data.
    fn data(&self) -> impl Iterator<Item = (u64, &str)> {
        self.numbers.iter().copied().zip(self.data.lines())
    }

    /// Returns the number of the first line that is an RLE's header, or failing that of the first that starts with `x
    /// =`.
    fn header(&self) -> Option<u64> {
        let header = self.data().find(|(_, line)| is_header(line));
        header.or_else(|| self.data().find(|(_, line)| assigns(line, "x"))).map(|(number, _)| number)
    }

    /// Returns the line on which the pattern starts, supposing that the text is an RLE.
    pub fn rle_start(&self) -> Result<RleStart> {
        self.header().map(RleStart::Header).or(self.numbers.first().copied().map(RleStart::Body)).ok_or_else(no_pattern)
    }

    /// Returns the format of the text, or an error if it looks like none.
    pub fn format(&self) -> Result<Format> {
        Ok(match (self.data().next(), self.declared) {
            (Some((_, line)), _) if matches!(line.as_bytes(), [b'[', b'M', b'0'..=b'9', b']', ..]) => Format::Macrocell,
            // A world is tested for before RLE, since its masks may have a line `x = ...` and its strings may hold a
            // whole RLE.
            _ if self.data().any(|(_, line)| starts_world_part(line)) => Format::World,
            _ if self.header().is_some() => Format::Rle,
            _ if self.data().any(|(_, line)| assigns(line, "version")) => Format::World,
            (_, Some(declared)) => declared,
            (Some((number, line)), _) => self.format_of_cells(line).ok_or_else(|| {
                let known = "RLE, macrocell, plaintext, Life 1.05 or 1.06, an apgcode, a contest input or a world";
                Error::on_line(number, format!("{} does not start any of: {known}", quoted(line)))
            })?,
            _ if self.has_bang_comments || self.has_rows => Format::Plaintext,
            _ => return Err(no_pattern()),
        })
    }

    /// Guesses the format of a text that has no header from `line`, which is its first line of data.
    fn format_of_cells(&self, line: &str) -> Option<Format> {
        // Lines of only `.` and `o` could be plaintext or RLE. They are taken as RLE only if some line has a count or
        // another symbol that is peculiar to RLE.
        let has_runs = || {
            let is_run = |letter: char| {
                "b$!".contains(letter) || letter.is_ascii_digit() && !self.has_bang_comments && !line.contains('.')
            };
            self.data().any(|(_, line)| line.contains(is_run) && is_made_of(line, "bo$.A!"))
        };
        let body = line.split('!').next().unwrap_or(line);
        Some(match line.split_whitespace().count() {
            _ if apgcode::is_apgcode(line) => Format::Apgcode,
            2 if is_made_of(line, "+-") => Format::Life106,
            3.. if line.starts_with(|first: char| first.is_ascii_digit()) && !line.contains(['b', 'o', 'O', '$']) => {
                Format::Contest
            }
            _ if self.has_blocks && line.chars().all(|letter| ".*".contains(letter)) => Format::Life105,
            _ if plaintext::parse_dblife_move(line.as_bytes()).is_some() => Format::Plaintext,
            _ if is_made_of(line, ".*#OXo") && !(is_made_of(line, ".o") && has_runs()) => Format::Plaintext,
            _ if is_made_of(body, "bo$.A") || line.contains(['$', '!']) && !line.contains(' ') => Format::Rle,
            _ => return None,
        })
    }
}

fn no_pattern() -> Error {
    Error::on_line(1, "there is no pattern here, only blank lines and comments or nothing at all")
}

/// Returns whether `line` opens a table, a list or a multi-line string of a world file. The lines after it may then
/// look like anything.
fn starts_world_part(line: &str) -> bool {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim_start());
    let opens = |key, marks: [&str; 2]| assigns(line, key) && marks.iter().any(|mark| value.starts_with(mark));
    line.starts_with("[[species")
        || line.starts_with("[field]")
        || assigns(line, "comments") && value.starts_with('[')
        || ["name", "author"].into_iter().any(|key| opens(key, ["\"\"\"", "'''"]))
}
