//! Telling a format from the start of its text.
//!
//! This only chooses a reader. Each reader refuses what is not in its grammar, so a wrong choice is an error, and never
//! a wrong pattern.

use crate::base::error::{Error, Result, quoted};
use crate::format::codecs::rle::{RleStart, is_body, is_header};
use crate::format::codecs::{apgcode, life, plaintext};
use crate::format::text::{LinePiece, Lines, assigns, is_made_of, starts_with_any_case, strip_quoting};
use crate::format::values::Format;
use std::io::Read;

/// The bytes looked at from the first line of data on, and the most that may come before it.
const DATA_LOOKED_AT: usize = 64 << 10;
const LONGEST_HEADING: usize = 32 << 20;

/// The start of a text.
#[derive(Default)]
pub(crate) struct Preview {
    /// What the lines before the first line of data show: a format's own mark, a `#P`, and plaintext's comments or rows.
    declared: Option<Format>,
    has_blocks: bool,
    has_bang_comments: bool,
    has_rows: bool,
    /// The lines that are not blank and start with neither `#` nor `!`, up to the first that is surely an RLE's body.
    data: String,
    numbers: Vec<u64>,
}

impl Preview {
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

    /// True if it is the last line that matters, as the first cells of an MCell file are.
    fn take_comment(&mut self, line: &str, is_first: bool) -> bool {
        let mcell = (is_first && starts_with_any_case(line, "#MCell")).then_some(Format::MCell);
        self.declared = self.declared.or(mcell).or_else(|| life::version(line.strip_prefix('#')?));
        self.has_blocks |= line.strip_prefix('#').is_some_and(life::starts_block);
        self.has_bang_comments |= line.starts_with('!');
        self.has_rows |= plaintext::is_row(line.as_bytes());
        self.declared == Some(Format::MCell) && line.starts_with("#L ")
    }

    /// True if it is the last line that matters: whatever follows an RLE's body is comment, and may quote anything.
    fn take_data(&mut self, number: u64, line: &str) -> bool {
        if line.starts_with("@RULE") && self.data().any(|(_, line)| is_header(line)) {
            return true;
        }
        self.data.extend([line, "\n"]);
        self.numbers.push(number);
        // A mail may have a line such as `2019!`.
        is_body(line) && (line.contains(['b', 'o']) || is_made_of(&self.data, "bo$.A!"))
    }

    fn data(&self) -> impl Iterator<Item = (u64, &str)> {
        self.numbers.iter().copied().zip(self.data.lines())
    }

    /// The number of the line that is an RLE's header, or failing that is meant as one.
    fn header(&self) -> Option<u64> {
        let header = self.data().find(|(_, line)| is_header(line));
        header.or_else(|| self.data().find(|(_, line)| assigns(line, "x"))).map(|(number, _)| number)
    }

    pub fn rle_start(&self) -> Result<RleStart> {
        self.header().map(RleStart::Header).or(self.numbers.first().copied().map(RleStart::Body)).ok_or_else(no_pattern)
    }

    pub fn format(&self) -> Result<Format> {
        Ok(match (self.data().next(), self.declared) {
            (Some((_, line)), _) if matches!(line.as_bytes(), [b'[', b'M', b'0'..=b'9', b']', ..]) => Format::Macrocell,
            // A world's mask may be called x, and its strings may hold a whole RLE.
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

    /// Going by the first line of cells.
    fn format_of_cells(&self, line: &str) -> Option<Format> {
        // Rows of `.` and `o` are an RLE that is broken into lines only if something else shows it.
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

/// Whether a line starts a part of a world, whose strings may then hold anything.
fn starts_world_part(line: &str) -> bool {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim_start());
    let opens = |key, marks: [&str; 2]| assigns(line, key) && marks.iter().any(|mark| value.starts_with(mark));
    line.starts_with("[[species")
        || line.starts_with("[field]")
        || assigns(line, "comments") && value.starts_with('[')
        || ["name", "author"].into_iter().any(|key| opens(key, ["\"\"\"", "'''"]))
}
