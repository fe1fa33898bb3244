//! Shortens a TOML text before it is parsed. The parser takes a hundred bytes or more for each token, so a long text
//! has the tokens that mean nothing removed.

use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use std::collections::BTreeSet;
use toml_parser::lexer::TokenKind::*;

/// The most digits in a count of neighbours. Only such short numbers are checked for repeats, so that the set of those
/// that have been seen stays small.
const MOST_DIGITS: usize = 4;

/// Returns `text` without its comments, its blank lines, and any number that repeats an earlier one in its list. The
/// meaning is unchanged, since a list of counts is a set.
///
/// Also returns the offset in the new text of each line that was left out, so that errors can name the right line.
pub(super) fn minified(text: &str, budget: &Budget) -> Result<(BudgetVec<u8>, BudgetVec<u32>)> {
    let (mut short, mut gaps, mut seen) = (BudgetVec::new(budget), BudgetVec::new(budget), BTreeSet::new());
    // `last` is the kind of the last token that was not a space. If that was a repeated number, `repeat` is its range
    // in `short`. It is removed only when a comma follows, which shows that it was a whole value.
    let (mut last, mut repeat) = (Eof, None);
    for token in toml_parser::Source::new(text).lex() {
        let (kind, word) = (token.kind(), &text[token.span().start()..token.span().end()]);
        if let Some(repeat) = repeat.take_if(|_| kind == Comma) {
            short.as_vec().drain(repeat);
            last = Comma;
            continue;
        }
        match kind {
            Comment => continue,
            Whitespace if short.ends_with(b"\n") => continue,
            Newline if short.ends_with(b"\n") && repeat.is_none() => {
                gaps.push(short.len() as u32)?;
                continue;
            }
            LeftSquareBracket | RightSquareBracket | Equals => seen.clear(),
            _ => {}
        }
        if !matches!(kind, Whitespace | Newline) {
            let is_count = word.len() <= MOST_DIGITS && word.bytes().all(|byte| byte.is_ascii_digit());
            let is_repeat = kind == Atom && is_count && !seen.insert(word) && last == Comma;
            (last, repeat) = (kind, is_repeat.then(|| short.len()..short.len() + word.len()));
        }
        short.reserve(word.len())?.extend_from_slice(word.as_bytes());
    }
    Ok((short, gaps))
}
