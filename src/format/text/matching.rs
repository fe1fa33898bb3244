//! Simple tests of what a line looks like, which both the format detector and the readers use.

use super::lines::trimmed;
use bstr::ByteSlice;

/// The marks that open a block of code, in Markdown and on forums.
const OPENING_FENCES: [&[u8]; 4] = [b"```rle", b"```", b"`", b"[code]"];
/// The marks that close such a block of code.
const CLOSING_FENCES: [&[u8]; 3] = [b"```", b"`", b"[/code]"];

/// Returns `line` without what pasting may have added: an indent, the `>` of quoted mail, and the fences around code.
pub(crate) fn strip_quoting(line: &[u8]) -> &[u8] {
    let line = trimmed(line.trim_start_with(|letter| letter.is_whitespace() || letter == '>'));
    let line = OPENING_FENCES.iter().find_map(|fence| line.strip_prefix(*fence)).unwrap_or(line);
    let is_comment = line.starts_with(b"#") || line.starts_with(b"!") && !CLOSING_FENCES.contains(&&line[1..]);
    trimmed(CLOSING_FENCES.iter().find_map(|fence| line.strip_suffix(*fence)).filter(|_| !is_comment).unwrap_or(line))
}

/// Returns whether `line` starts with `start`, ignoring ASCII case.
pub(crate) fn starts_with_any_case(line: &str, start: &str) -> bool {
    line.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

/// Returns whether `line` starts with `key`, in either case, and then an equals sign.
pub(crate) fn assigns(line: &str, key: &str) -> bool {
    starts_with_any_case(line, key) && line[key.len()..].trim_start().starts_with('=')
}

/// Returns whether `line` has nothing but spaces, digits and characters from `letters`.
pub(crate) fn is_made_of(line: &str, letters: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || letter.is_ascii_digit() || letters.contains(letter))
}

/// Returns whether `text` might be a row of cells, or a piece of RLE, with a live cell in it.
pub(crate) fn looks_like_cells(text: &str) -> bool {
    is_made_of(text, ".bo$!*OXA#")
        && (text.contains(['o', '*', 'O', 'A']) || text.contains('.') && text.contains(['X', '#']))
}
