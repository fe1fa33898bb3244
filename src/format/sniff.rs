//! Telling a format from the start of its text, without consuming any.

use super::lines::Lines;
use super::{Format, apgcode};
use crate::error::{Error, Result, quoted};
use std::io::Read;

/// The bytes looked at first, and at most: enough to see past any comments.
const FIRST_LOOK: usize = 64 << 10;
const LONGEST_LOOK: usize = 32 << 20;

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
    /// It is an apgcode, which is written back as RLE.
    Apgcode,
}

impl Opening {
    pub fn header_line(self) -> Option<u64> {
        if let Self::Header(line) = self { Some(line) } else { None }
    }
}

impl From<Format> for Content {
    fn from(format: Format) -> Self {
        Self { format, opening: Opening::Ordinary }
    }
}

pub(super) fn content(lines: &mut Lines<impl Read>) -> Result<Content> {
    let mut look = FIRST_LOOK;
    loop {
        let start = lines.peek(look + 1)?;
        let (start, is_whole) = (&start[..start.len().min(look)], start.len() <= look);
        if start.starts_with(b"\x89PNG") || start.starts_with(b"GIF8") {
            return Err(Error::invalid("this is a picture, which can be written but not read"));
        }
        let text = String::from_utf8_lossy(start).replace("\r\n", "\n");
        if let Some(content) = recognise(&text, is_whole)? {
            return Ok(content);
        }
        if is_whole || look >= LONGEST_LOOK {
            return Err(Error::on_line(1, "there is no pattern here, only blank lines and comments or nothing at all"));
        }
        look *= 8;
    }
}

/// Whether a line is `key =` and something.
pub(super) fn assigns(line: &str, key: &str) -> bool {
    line.get(..key.len()).is_some_and(|start| start.eq_ignore_ascii_case(key))
        && line[key.len()..].trim_start().starts_with('=')
}

/// A line without the indentation and the quoting that mail adds.
pub(super) fn unquoted(line: &str) -> &str {
    line.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '>').trim_end()
}

fn recognise(text: &str, is_whole: bool) -> Result<Option<Content>> {
    let lines = || (1..).zip(text.split(['\n', '\r']).map(unquoted)).filter(|(_, line)| !line.is_empty());
    let is_row = |line: &str| line.contains('.') && line.chars().all(|letter| ".#".contains(letter));
    let data = || lines().filter(|(_, line)| !line.starts_with(['#', '!']) || is_row(line));
    let has_line = |start: &str| {
        lines().any(|(_, line)| line.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start)))
    };
    let first = data().next();
    if has_line("#MCell") {
        return Err(Error::on_line(1, "MCell files are not supported; save the pattern as RLE"));
    }
    // Whatever follows an RLE's body is comment, and may quote anything.
    let is_body =
        |line: &str| line.contains(['$', '!']) && line.chars().all(|letter| "0123456789bo$!".contains(letter));
    let opening = || data().take_while(|(_, line)| !is_body(line));
    let header_line = opening().find(|(_, line)| assigns(line, "x")).map(|(number, _)| number);
    let rle = Content { format: Format::Rle, opening: header_line.map_or(Opening::Ordinary, Opening::Header) };
    // A world's mask may be called x, and its field may hold what looks like a body. But its species come first.
    let has_species = || lines().take_while(|(_, line)| !is_body(line)).any(|(_, line)| line.starts_with("[[species"));
    Ok(Some(match first {
        Some((_, line)) if line.starts_with("[M2]") => Format::Macrocell.into(),
        _ if header_line.is_some() && !has_species() => rle,
        _ if opening().any(|(_, line)| assigns(line, "version") || line.starts_with("[[species")) => {
            Format::World.into()
        }
        _ if has_line("#Life 1.06") => Format::Life106.into(),
        _ if has_line("#Life") => Format::Life105.into(),
        None if is_whole && lines().next().is_some_and(|(_, line)| line.starts_with('!')) => Format::Plaintext.into(),
        None => return Ok(None),
        Some((number, line)) => {
            let only = |allowed: &str| line.chars().all(|letter| letter.is_whitespace() || allowed.contains(letter));
            let has_runs = || {
                data().any(|(_, line)| line.contains(|letter: char| "b$!".contains(letter) || letter.is_ascii_digit()))
            };
            match line.split_whitespace().count() {
                _ if apgcode::is_one(line) => Content { format: Format::Rle, opening: Opening::Apgcode },
                2 if only("0123456789+-") => Format::Life106.into(),
                3.. if line.starts_with(|first: char| first.is_ascii_digit()) && !line.contains(['b', 'o', '$']) => {
                    Format::Contest.into()
                }
                _ if only(".*") && has_line("#P") => Format::Life105.into(),
                _ if only(".*#OXo") && !(only(".o") && has_runs()) => Format::Plaintext.into(),
                _ if only("0123456789bo$.A") || line.contains(['$', '!']) && !line.contains(' ') => rle,
                _ => {
                    let known = "RLE, macrocell, plaintext, Life 1.05 or 1.06, an apgcode, a contest input or a world";
                    return Err(Error::on_line(number, format!("{} does not start any of: {known}", quoted(line))));
                }
            }
        }
    }))
}
