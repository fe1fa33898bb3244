//! Telling a format from the start of its text, without consuming any.

use super::lines::Lines;
use super::{Format, apgcode, life, plaintext};
use crate::error::{Error, Result, quoted};
use std::io::Read;

/// The bytes looked at first, and at most: enough to see past any comments.
const FIRST_LOOK: usize = 64 << 10;
const LONGEST_LOOK: usize = 32 << 20;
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
    let mut look = FIRST_LOOK;
    loop {
        let start = lines.peek(look + 1)?;
        let (start, is_whole) = (&start[..start.len().min(look)], start.len() <= look);
        if start.starts_with(b"\x89PNG") || start.starts_with(b"GIF8") {
            return Err(Error::invalid("this is a picture, which can be written but not read"));
        }
        if let Some(content) = Start(start).recognise(is_whole)? {
            return Ok(content);
        }
        if is_whole || look >= LONGEST_LOOK {
            return Err(Error::on_line(1, "there is no pattern here, only blank lines and comments or nothing at all"));
        }
        look *= 2;
    }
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
struct Start<'a>(&'a [u8]);

impl Start<'_> {
    /// Those that are not blank, with their numbers.
    fn lines(&self) -> impl Iterator<Item = (u64, String)> {
        let lines = self.0.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        let lines = lines.flat_map(|line| line.split(|&byte| byte == b'\r')).map(<[u8]>::trim_ascii_start);
        let text = |line: &[u8]| unquoted(&String::from_utf8_lossy(&line[..line.len().min(GLANCE)])).to_owned();
        (1..).zip(lines.map(text)).filter(|(_, line)| !line.is_empty())
    }

    /// The lines that are not comments.
    fn data(&self) -> impl Iterator<Item = (u64, String)> {
        let is_row = |line: &str| line.contains('.') && line.chars().all(|letter| ".#O*".contains(letter));
        self.lines().filter(move |(_, line)| !line.starts_with(['#', '!']) || is_row(line))
    }

    fn recognise(&self, is_whole: bool) -> Result<Option<Content>> {
        let first = self.data().next();
        let heading = || self.lines().take_while(|(number, _)| first.as_ref().is_none_or(|first| *number < first.0));
        if self.lines().next().is_some_and(|(_, line)| starts_with(&line, "#MCell")) && first.is_none() {
            return Err(Error::on_line(1, "MCell files are not supported; save the pattern as RLE"));
        }
        if first.as_ref().is_some_and(|(_, line)| matches!(line.as_bytes(), [b'[', b'M', b'0'..=b'9', b']', ..])) {
            return Ok(Some(Format::Macrocell.into()));
        }
        if let Some(content) = self.by_assignment() {
            return Ok(Some(content));
        }
        if let Some(format) = heading().find_map(|(_, line)| life::version(line.strip_prefix('#')?)) {
            return Ok(Some(format.into()));
        }
        let has_bangs = heading().any(|(_, line)| line.starts_with('!'));
        let Some((number, line)) = &first else { return Ok((is_whole && has_bangs).then(|| Format::Plaintext.into())) };
        let has_blocks = heading().any(|(_, line)| line.strip_prefix('#').is_some_and(life::starts_block));
        self.by_first_line(*number, line, has_bangs, has_blocks).map(Some)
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
        rle.or_else(|| opening().any(|(_, line)| assigns(&line, "version")).then(|| Format::World.into()))
    }

    /// Going by the first line of cells, and by whether comments with `!`, or a `#P` line, came before it.
    fn by_first_line(&self, number: u64, line: &str, has_bangs: bool, has_blocks: bool) -> Result<Content> {
        // Rows of `.` and `o` are an RLE that is broken into lines only if something else shows it.
        let has_runs = || {
            let is_run =
                |letter: char| "b$!".contains(letter) || letter.is_ascii_digit() && !has_bangs && !line.contains('.');
            self.data().any(|(_, line)| line.contains(is_run) && is_made_of(&line, "bo$.A!"))
        };
        let body = line.split('!').next().unwrap_or(line);
        Ok(match line.split_whitespace().count() {
            _ if apgcode::is_one(line) => Content { format: Format::Rle, opening: Opening::Apgcode },
            2 if is_made_of(line, "+-") => Format::Life106.into(),
            3.. if line.starts_with(|first: char| first.is_ascii_digit()) && !line.contains(['b', 'o', 'O', '$']) => {
                Format::Contest.into()
            }
            _ if has_blocks && line.chars().all(|letter| ".*".contains(letter)) => Format::Life105.into(),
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
