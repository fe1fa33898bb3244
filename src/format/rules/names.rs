//! Tells the name or notation of a rule from the prose that people write around it, and from a path.

use crate::format::text::is_made_of;
use crate::model::automaton::{Automaton, ParsedRule, parse_notation};
use crate::model::rule::notation::split_topology;

/// The longest name of a rule, in bytes. With `.rule` after it, that is the longest file name that systems allow.
const LONGEST_FILE_NAME: usize = 250;
/// The most words in the name of any rule.
const MOST_WORDS_IN_NAME: usize = 3;

/// Returns whether `name` is safe to search for: `NAME.rule` would be a file in the searched directory, and could not
/// lead out of it.
pub(super) fn is_file_name(name: &str) -> bool {
    let is_two_state_on_common_grid = |letter: char| letter.is_alphanumeric() || "-_+.,'()[]=&!".contains(letter);
    (1..=LONGEST_FILE_NAME).contains(&name.len())
        && name.chars().all(is_two_state_on_common_grid)
        && !name.starts_with('.')
}

/// Returns the automaton that `name` spells in some notation, or `None` if it may be the name of a file. If it can be
/// neither, the error is the reason.
pub(super) fn by_notation(name: &str) -> Result<Option<Automaton>, String> {
    match parse_notation(name) {
        ParsedRule::Notation(automaton) => Ok(Some(automaton)),
        _ if is_file_name(name) => Ok(None),
        ParsedRule::Malformed(cause) => Err(cause),
        ParsedRule::Name => {
            Err("it is no known notation, and a name is never a path; --rules names a directory".into())
        }
    }
}

/// Returns whether `word` looks as if it is in some rule's notation, whether or not we support that.
fn is_notation(word: &str) -> bool {
    word.starts_with("MAP") || word.contains(['/', ',', ':']) && word.contains(|letter: char| letter.is_ascii_digit())
}

/// Returns whether `text` is meant as a rule and not as prose. It is if it is a single word, a few capitalised words,
/// or a well-known name, or if it contains some notation.
pub(crate) fn may_name_rule(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().take(MOST_WORDS_IN_NAME + 1).collect();
    let is_name = (1..=MOST_WORDS_IN_NAME).contains(&words.len())
        && words.iter().all(|word| word.starts_with(char::is_uppercase));
    words.len() == 1 || is_name || text.split_whitespace().any(is_notation) || rule_of(without_remark(text)).is_some()
}

/// Returns the automaton that `text` spells in some notation, ignoring any grid.
fn rule_of(text: &str) -> Option<Automaton> {
    by_notation(&split_topology(text).ok()?.0).ok()?
}

/// Returns just the rule from a `text` such as `B3/S23 (Life)`, `B3/S23 is the usual` or `HighLife 23/36`.
pub(crate) fn without_remark(text: &str) -> &str {
    // In the HROT notation, the `#` of the neighbourhood `N#` does not start a remark.
    let is_shape = |at: usize| text[at..].starts_with('#') && text[..at].to_ascii_uppercase().ends_with(",N");
    let find = |mark| text.match_indices(mark).map(|(at, _)| at).find(|&at| !is_shape(at));
    let remark = ["(", "[", "#", ";", " //", " - "].into_iter().filter_map(find).min();
    let text = remark.map(|at| &text[..at]).filter(|rule| !rule.trim().is_empty()).unwrap_or(text).trim();
    // What follows a space is dropped only if it is words. It may also be more of the rule, or cells.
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
