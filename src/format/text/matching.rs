//! Telling values from what people and their programs write around them.

use super::lines::trimmed;
use bstr::ByteSlice;

/// What opens and closes a block of code, in Markdown and on forums.
const OPENING_FENCES: [&[u8]; 4] = [b"```rle", b"```", b"`", b"[code]"];
const CLOSING_FENCES: [&[u8]; 3] = [b"```", b"`", b"[/code]"];

/// A line without what pasting adds: an indent, the quoting of mail, and the fences around code.
pub(crate) fn strip_quoting(line: &[u8]) -> &[u8] {
    let line = trimmed(line.trim_start_with(|letter| letter.is_whitespace() || letter == '>'));
    let line = OPENING_FENCES.iter().find_map(|fence| line.strip_prefix(*fence)).unwrap_or(line);
    let is_comment = line.starts_with(b"#") || line.starts_with(b"!") && !CLOSING_FENCES.contains(&&line[1..]);
    trimmed(CLOSING_FENCES.iter().find_map(|fence| line.strip_suffix(*fence)).filter(|_| !is_comment).unwrap_or(line))
}

/// In either case.
pub(crate) fn starts_with_any_case(line: &str, start: &str) -> bool {
    line.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

/// Whether a line is `key =` and something.
pub(crate) fn assigns(line: &str, key: &str) -> bool {
    starts_with_any_case(line, key) && line[key.len()..].trim_start().starts_with('=')
}

/// Whether a line has nothing but spaces, digits and some letters.
pub(crate) fn is_made_of(line: &str, letters: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || letter.is_ascii_digit() || letters.contains(letter))
}

/// Whether some text might be a row of cells or of runs.
pub(crate) fn looks_like_cells(text: &str) -> bool {
    is_made_of(text, ".bo$!*OXA#")
        && (text.contains(['o', '*', 'O', 'A']) || text.contains('.') && text.contains(['X', '#']))
}
