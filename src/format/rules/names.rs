use crate::format::text::is_made_of;
use crate::model::automaton::Automaton;
use crate::model::rule::notation::split_grid;

use crate::model::automaton::{Spelling, spelling};

/// In bytes. No system allows a longer file name.
const LONGEST_FILE_NAME: usize = 250;
/// No rule has a longer name, in words.
const MOST_WORDS_IN_NAME: usize = 3;

/// Whether `NAME.rule` would be a file in the directory that is searched, and nowhere else.
pub(super) fn is_file_name(name: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_+.,'()[]=&!".contains(letter);
    (1..=LONGEST_FILE_NAME).contains(&name.len()) && name.chars().all(is_plain) && !name.starts_with('.')
}

/// The automaton that some text spells, or `None` if it may be a file's name. The error is the cause.
pub(super) fn by_notation(name: &str) -> Result<Option<Automaton>, String> {
    match spelling(name) {
        Spelling::Notation(automaton) => Ok(Some(automaton)),
        _ if is_file_name(name) => Ok(None),
        Spelling::Malformed(cause) => Err(cause),
        Spelling::Name => Err("it is no known notation, and a name is never a path; --rules names a directory".into()),
    }
}

/// Whether a word is written in some rule's notation, supported or not.
fn is_notation(word: &str) -> bool {
    word.starts_with("MAP") || word.contains(['/', ',', ':']) && word.contains(|letter: char| letter.is_ascii_digit())
}

/// Whether text is meant as a rule, and not as prose: a lone word, a few with capitals, or any notation or known name.
pub(crate) fn may_name_rule(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().take(MOST_WORDS_IN_NAME + 1).collect();
    let is_name = (1..=MOST_WORDS_IN_NAME).contains(&words.len())
        && words.iter().all(|word| word.starts_with(char::is_uppercase));
    words.len() == 1 || is_name || text.split_whitespace().any(is_notation) || rule_of(without_remark(text)).is_some()
}

fn rule_of(text: &str) -> Option<Automaton> {
    by_notation(&split_grid(text).ok()?.0).ok()?
}

/// The rule in `B3/S23 (Life)`, `B3/S23 is the usual` or `HighLife 23/36`.
pub(crate) fn without_remark(text: &str) -> &str {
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
