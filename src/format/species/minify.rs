//! The TOML parser takes a hundred bytes or more for each token, so it is spared those that mean nothing.

use crate::base::error::Result;
use crate::base::memory::{Budget, Buffer};
use std::collections::BTreeSet;
use toml_parser::lexer::TokenKind::*;

/// No count of neighbours has more, and so few numbers can all be remembered.
const MOST_DIGITS: usize = 4;

/// The same world without its comments, its blank lines, or the numbers that a list has had already. Every list of
/// numbers in a world is a set. Beside it are the places in it where a line was left out.
pub(super) fn minified(text: &str, budget: &Budget) -> Result<(Buffer<u8>, Buffer<u32>)> {
    let (mut short, mut gaps, mut seen) = (Buffer::new(budget), Buffer::new(budget), BTreeSet::new());
    // The last token that was more than space, and where it is in `thin` if it is a repeat. Only a comma after it
    // shows that it is a whole value.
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
        short.room_for(word.len())?.extend_from_slice(word.as_bytes());
    }
    Ok((short, gaps))
}
