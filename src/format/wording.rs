//! Telling values from what people and their programs write around them.

use super::lines::trimmed;
use super::rules::by_notation;
use crate::model::automaton::Automaton;
use crate::model::rule::notation::split_grid;
use bstr::ByteSlice;

/// No rule has a longer name, in words.
const LONGEST_NAME: usize = 3;

/// What opens and closes a block of code, in Markdown and on forums.
const OPENING_FENCES: [&[u8]; 4] = [b"```rle", b"```", b"`", b"[code]"];
const CLOSING_FENCES: [&[u8]; 3] = [b"```", b"`", b"[/code]"];

/// A line without what pasting adds: an indent, the quoting of mail, and the fences around code.
pub(super) fn unquoted(line: &[u8]) -> &[u8] {
    let line = trimmed(line.trim_start_with(|letter| letter.is_whitespace() || letter == '>'));
    let line = OPENING_FENCES.iter().find_map(|fence| line.strip_prefix(*fence)).unwrap_or(line);
    let is_comment = line.starts_with(b"#") || line.starts_with(b"!") && !CLOSING_FENCES.contains(&&line[1..]);
    trimmed(CLOSING_FENCES.iter().find_map(|fence| line.strip_suffix(*fence)).filter(|_| !is_comment).unwrap_or(line))
}

/// In either case.
pub(super) fn starts_with(line: &str, start: &str) -> bool {
    line.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

/// Whether a line is `key =` and something.
pub(super) fn assigns(line: &str, key: &str) -> bool {
    starts_with(line, key) && line[key.len()..].trim_start().starts_with('=')
}

/// Whether a line has nothing but spaces, digits and some letters.
pub(super) fn is_made_of(line: &str, letters: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || letter.is_ascii_digit() || letters.contains(letter))
}

/// Whether some text might be a row of cells or of runs.
pub(super) fn looks_like_cells(text: &str) -> bool {
    is_made_of(text, ".bo$!*OXA#")
        && (text.contains(['o', '*', 'O', 'A']) || text.contains('.') && text.contains(['X', '#']))
}

/// Whether a word is written in some rule's notation, supported or not.
fn is_notation(word: &str) -> bool {
    word.starts_with("MAP") || word.contains(['/', ',', ':']) && word.contains(|letter: char| letter.is_ascii_digit())
}

/// Whether text is meant as a rule, and not as prose: a lone word, a few with capitals, or any notation or known name.
pub(super) fn may_name_rule(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().take(LONGEST_NAME + 1).collect();
    let is_name =
        (1..=LONGEST_NAME).contains(&words.len()) && words.iter().all(|word| word.starts_with(char::is_uppercase));
    words.len() == 1 || is_name || text.split_whitespace().any(is_notation) || rule_of(without_remark(text)).is_some()
}

fn rule_of(text: &str) -> Option<Automaton> {
    by_notation(&split_grid(text).ok()?.0).ok()?
}

/// The rule in `B3/S23 (Life)`, `B3/S23 is the usual` or `HighLife 23/36`.
pub(super) fn without_remark(text: &str) -> &str {
    // HROT has a neighbourhood `N#`.
    let is_shape = |at: usize| text[at..].starts_with('#') && text[..at].to_ascii_uppercase().ends_with(",N");
    let find = |mark| text.match_indices(mark).map(|(at, _)| at).find(|&at| !is_shape(at));
    let remark = ["(", "[", "#", ";", " //", " - "].into_iter().filter_map(find).min();
    let text = remark.map(|at| &text[..at]).filter(|rule| !rule.trim().is_empty()).unwrap_or(text).trim();
    // Spaces may also part a rule from the rest of itself, or from cells.
    let is_word = |word: &str| word.starts_with(char::is_alphabetic) && !is_notation(word) && !is_made_of(word, "bo");
    match (text.split_once(char::is_whitespace), text.rsplit_once(char::is_whitespace)) {
        _ if rule_of(text).is_some() => text,
        (Some((first, rest)), _) if is_notation(first) && rest.split_whitespace().all(is_word) => {
            first.trim_end_matches(',')
        }
        (_, Some((name, last))) if rule_of(name).is_some() && rule_of(name) == rule_of(last) => last,
        _ => text,
    }
}
