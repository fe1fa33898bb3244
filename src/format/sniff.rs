//! Telling a format from the start of its text.

use super::lines::{Lines, Piece};
use super::{Format, apgcode, life, plaintext};
use crate::error::{Error, Result, quoted};
use std::io::Read;

/// The bytes looked at from the first line of data on, and the most that may come before it.
const LOOK: usize = 64 << 10;
const LONGEST_HEADING: usize = 32 << 20;
/// A line is judged by so many of its bytes.
const GLANCE: usize = 4 << 10;

pub(super) struct Content {
    pub format: Format,
    pub opening: Opening,
}

/// What a reader needs to know of how its text starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opening {
    Ordinary,
    /// An RLE's header is on this line. Whatever comes before is comment, such as the mail that it was pasted in.
    Header(u64),
    /// An RLE has no header, and its body starts on this line.
    Body(u64),
    /// It is an apgcode, which is written back as RLE.
    Apgcode,
}

impl From<Format> for Content {
    fn from(format: Format) -> Self {
        Self { format, opening: Opening::Ordinary }
    }
}

pub(super) fn content(lines: &mut Lines<impl Read>) -> Result<Content> {
    if let [0x89, b'P', b'N', b'G', ..] | [b'G', b'I', b'F', b'8', ..] = lines.peek(4)? {
        return Err(Error::invalid("this is a picture, which can be written but not read"));
    }
    Start::read(lines)?.recognise()
}

/// Whether a line is `key =` and something.
pub(super) fn assigns(line: &str, key: &str) -> bool {
    starts_with(line, key) && line[key.len()..].trim_start().starts_with('=')
}

/// In either case.
pub(super) fn starts_with(line: &str, start: &str) -> bool {
    line.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

/// A line without the indentation and the quoting that mail adds.
pub(super) fn unquoted(line: &str) -> &str {
    line.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '>').trim_end()
}

/// Whether a line has nothing but spaces, digits and some letters.
pub(super) fn is_made_of(line: &str, letters: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || letter.is_ascii_digit() || letters.contains(letter))
}

/// Whether a line is surely from the body of an RLE.
pub(super) fn is_body(line: &str) -> bool {
    line.contains(['$', '!']) && is_made_of(line, "bo$!")
}

/// The start of a text.
#[derive(Default)]
struct Start {
    /// What the comments before the first line of data show: a format's own mark, lines after `!`, and a `#P`.
    marked: Option<Format>,
    is_mcell: bool,
    has_bangs: bool,
    has_blocks: bool,
    /// The lines that are neither blank nor comments, up to the first that is surely an RLE's body, and their numbers.
    data: String,
    numbers: Vec<u64>,
}

impl Start {
    fn read(lines: &mut Lines<impl Read>) -> Result<Self> {
        let (mut start, mut left, mut last_seen) = (Self::default(), LONGEST_HEADING, 0);
        while left > 0
            && let Some(Piece { bytes, number, .. }) = lines.next_piece(LOOK)?
        {
            left = left.saturating_sub(bytes.len() + 1);
            let bytes = bytes.trim_ascii_start();
            let line = String::from_utf8_lossy(&bytes[..bytes.len().min(GLANCE)]);
            let line = unquoted(&line);
            if line.is_empty() || number == last_seen {
                continue;
            }
            let is_row = || line.contains('.') && line.chars().all(|letter| ".#O*".contains(letter));
            if !line.starts_with(['#', '!']) || is_row() {
                start.data.extend([line, "\n"]);
                start.numbers.push(number);
                left = if is_body(line) {
                    0
                } else if start.numbers.len() == 1 {
                    LOOK
                } else {
                    left
                };
            } else if start.numbers.is_empty() {
                start.is_mcell |= last_seen == 0 && starts_with(line, "#MCell");
                start.marked = start.marked.or_else(|| life::version(line.strip_prefix('#')?));
                start.has_bangs |= line.starts_with('!');
                start.has_blocks |= line.strip_prefix('#').is_some_and(life::starts_block);
            }
            last_seen = number;
        }
        Ok(start)
    }

    fn data(&self) -> impl Iterator<Item = (u64, &str)> {
        self.numbers.iter().copied().zip(self.data.lines())
    }

    fn recognise(&self) -> Result<Content> {
        match (self.data().next(), self.by_assignment().or(self.marked.map(Content::from))) {
            (None, _) if self.is_mcell => {
                Err(Error::on_line(1, "MCell files are not supported; save the pattern as RLE"))
            }
            (Some((_, line)), _) if matches!(line.as_bytes(), [b'[', b'M', b'0'..=b'9', b']', ..]) => {
                Ok(Format::Macrocell.into())
            }
            (_, Some(content)) => Ok(content),
            (Some((number, line)), _) => self.by_first_line(number, line),
            _ if self.has_bangs => Ok(Format::Plaintext.into()),
            _ => Err(Error::on_line(1, "there is no pattern here, only blank lines and comments or nothing at all")),
        }
    }

    /// An RLE by its header, or a world. Whatever follows an RLE's body is comment, and may quote anything.
    fn by_assignment(&self) -> Option<Content> {
        let opening = || self.data().take_while(|(_, line)| !is_body(line));
        // A world's mask may be called x, and its field may hold what looks like a body. But its species come first.
        if opening().any(|(_, line)| line.starts_with("[[species")) {
            return Some(Format::World.into());
        }
        let header = opening().find(|(_, line)| assigns(line, "x"));
        let rle = header.map(|(number, _)| Content { format: Format::Rle, opening: Opening::Header(number) });
        rle.or_else(|| opening().any(|(_, line)| assigns(line, "version")).then(|| Format::World.into()))
    }

    /// Going by the first line of cells.
    fn by_first_line(&self, number: u64, line: &str) -> Result<Content> {
        // Rows of `.` and `o` are an RLE that is broken into lines only if something else shows it.
        let has_runs = || {
            let is_run = |letter: char| {
                "b$!".contains(letter) || letter.is_ascii_digit() && !self.has_bangs && !line.contains('.')
            };
            self.data().any(|(_, line)| line.contains(is_run) && is_made_of(line, "bo$.A!"))
        };
        let body = line.split('!').next().unwrap_or(line);
        Ok(match line.split_whitespace().count() {
            _ if apgcode::is_one(line) => Content { format: Format::Rle, opening: Opening::Apgcode },
            2 if is_made_of(line, "+-") => Format::Life106.into(),
            3.. if line.starts_with(|first: char| first.is_ascii_digit()) && !line.contains(['b', 'o', 'O', '$']) => {
                Format::Contest.into()
            }
            _ if self.has_blocks && line.chars().all(|letter| ".*".contains(letter)) => Format::Life105.into(),
            _ if plaintext::move_in(line.as_bytes()).is_some() => Format::Plaintext.into(),
            _ if is_made_of(line, ".*#OXo") && !(is_made_of(line, ".o") && has_runs()) => Format::Plaintext.into(),
            _ if is_made_of(body, "bo$.A") || line.contains(['$', '!']) && !line.contains(' ') => {
                Content { format: Format::Rle, opening: Opening::Body(number) }
            }
            _ => {
                let known = "RLE, macrocell, plaintext, Life 1.05 or 1.06, an apgcode, a contest input or a world";
                return Err(Error::on_line(number, format!("{} does not start any of: {known}", quoted(line))));
            }
        })
    }
}
