//! Parses the header of an RLE: `x = 3, y = 3`, and any other pairs, of which only `rule` means anything.
//!
//! Real headers lack commas, are wrapped by mail programs, and have *remarks* such as `(Life)`. The parser forgives
//! what it safely can, and refuses a header if ignoring part of it might lose cells or change the rule.

use super::body::BODY_SYMBOLS;
use crate::base::error::{Error, Result, quoted};
use crate::format::rules::without_remark;
use crate::format::text::{Lines, assigns, is_made_of, looks_like_cells, starts_with_any_case, strip_quoting};
use bstr::ByteSlice;
use std::io::Read;
use std::ops::Range;

/// The number of bytes of the next line that are examined to tell whether the header continues there.
const LOOK_AHEAD: usize = 256;
/// The most bytes that the pairs may take. This bounds the time that is spent on finding their keys.
const LONGEST_PAIRS: usize = 16 << 10;

/// The contents of a header.
#[derive(Default)]
pub(super) struct Header {
    /// The width and the height that the header claims, which may be wrong.
    pub size: Option<[u64; 2]>,
    pub rule: Option<String>,
    /// The values of unknown keys, and the remarks. Any of them might be a rule that lacks its key.
    pub ignored_values: Vec<String>,
    /// The start of the body, if that is on the same line as the header.
    pub body: Vec<u8>,
    /// Whether some part of the header that was ignored looks like cells.
    pub may_hide_cells: bool,
}

/// Returns whether `line` is meant as a header, unlike prose such as `x = the column`.
pub(crate) fn is_header(line: &str) -> bool {
    let names_y = || line.match_indices(['y', 'Y']).any(|(at, _)| assigns(&line[at..], "y"));
    assigns(line, "x") && (is_made_of(line, "xX=-,") || names_y())
}

impl Header {
    /// Reads the header from the next line, and from any further lines that a mail program has wrapped it onto.
    pub fn read(lines: &mut Lines<impl Read>) -> Result<Self> {
        let mut text = String::new();
        while let Some((_, line)) = lines.next_non_blank()? {
            text += &strip_quoting(&line).to_str_lossy();
            let ahead = lines.peek(LOOK_AHEAD)?;
            let next = &*strip_quoting(&ahead[..ahead.len().min(LOOK_AHEAD)]).to_str_lossy();
            let key = &next[..next.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(next.len())];
            let starts_pair = !key.is_empty() && !key.eq_ignore_ascii_case("x") && assigns(next, key);
            // A final `=` means that a value is missing, but `==` is the padding at the end of a MAP rule.
            let is_cut = text.ends_with('=') && !text.ends_with("==") || text.ends_with("rule");
            let is_in_grid =
                text.contains(':') && text.ends_with(',') && next.split(['\r', '\n']).take(1).all(is_number);
            if starts_pair || starts_with_any_case(next, "rule") {
                text.push(' ');
            } else if !(is_cut || is_in_grid || next.starts_with([',', '=', '/', ':'])) {
                break;
            }
            if text.len() > LONGEST_PAIRS {
                break;
            }
        }
        Self::parse(&text)
    }

    /// Parses the `text` of a header, whose lines have been joined.
    fn parse(text: &str) -> Result<Self> {
        let masked = mask_remarks(text);
        let (pairs, rest) = text.split_at(end_of_pairs(&masked));
        let (body, mut may_hide_cells) = if rest.starts_with('#') { ("", rest.contains('$')) } else { (rest, false) };
        let malformed = || {
            Error::malformed(format!(
                "the header should be like 'x = 3, y = 3, rule = B3/S23', but is {}",
                quoted(pairs)
            ))
        };
        let masked = &masked[..pairs.len()];
        if pairs.len() > LONGEST_PAIRS || loses_what_follows_a_remark(masked) {
            return Err(malformed());
        }
        let (mut sides, mut rule, mut ignored_values) = ([None; 2], None, Vec::new());
        for (key, value) in split_pairs(pairs, masked) {
            match &*key.to_ascii_lowercase() {
                key @ ("x" | "y") => {
                    let number = value.split(['(', '#']).next().unwrap_or(value).replace([' ', ','], "");
                    let side = is_number(number.trim_start_matches('-')).then(|| number.parse().ok());
                    sides[usize::from(key == "y")] = Some(side.ok_or_else(malformed)?);
                }
                "rule" | "rules" => rule = Some(value.to_owned()),
                // An unknown key is ignored, so any of the body that has run into its value would be lost.
                _ => {
                    ignored_values.push(without_remark(value));
                    let mut words = value.split([' ', ',']);
                    may_hide_cells |= words.next().is_some_and(looks_like_cells);
                    if words.any(|word| word.contains('o') && is_made_of(word, "bo")) {
                        return Err(malformed());
                    }
                }
            }
        }
        let [Some(width), Some(height)] = sides else { return Err(malformed()) };
        let header = &text[..text.len() - body.len()];
        ignored_values.extend(header.split(['(', ')', '#']).skip(1).map(str::trim));
        ignored_values.extend(header.split([' ', '\t', ',', '=', '#', '(', ')']).filter(|word| word.contains('/')));
        let ignored_values = ignored_values.into_iter().map(String::from).collect();
        Ok(Self { size: width.zip(height).map(Into::into), rule, ignored_values, body: body.into(), may_hide_cells })
    }
}

/// Returns whether `text` has only digits and spaces.
fn is_number(text: &str) -> bool {
    is_made_of(text, "")
}

/// Returns `text` with `_` in place of each byte between round brackets, where a `!` or an `=` means nothing. Offsets
/// in the result are the same as in `text`.
fn mask_remarks(mut text: &str) -> String {
    let mut masked = String::new();
    while let Some((before, rest)) = text.split_once('(')
        && let Some((remark, after)) = rest.split_once(')')
    {
        masked.extend([before, "(", &"_".repeat(remark.len()), ")"]);
        text = after;
    }
    masked + text
}

/// Returns whether a grid or some cells come straight after a remark, and so would be ignored along with it.
fn loses_what_follows_a_remark(masked: &str) -> bool {
    masked.split(')').skip(1).any(|after| {
        let after = after.trim_matches([' ', '\t', ',']);
        after.starts_with(':') || !after.is_empty() && is_made_of(after, "bo")
    })
}

/// Returns the offset at which the pairs end, and a body or a comment starts.
///
/// A body may have spaces, but starts no later than the word with its first `$`. A `#` before the rule starts no
/// comment, as in `color = #ff0000, rule = B36/S23`.
fn end_of_pairs(masked: &str) -> usize {
    let is_last_run = |at: usize, word: &str| {
        // Straight after an `=`, a word may be a name that happens to be made of state letters, so fewer are accepted.
        let signs = if masked[..at].trim_end().ends_with('=') { "bo.A" } else { BODY_SYMBOLS };
        word.split_once('!').is_some_and(|(runs, _)| is_made_of(runs, signs))
    };
    let rule = masked.match_indices("rule").find(|&(at, _)| assigns(&masked[at..], "rule")).map_or(0, |(at, _)| at);
    let mut words = masked.split_whitespace().skip(1).map(|word| (word.as_ptr().addr() - masked.as_ptr().addr(), word));
    let first =
        words.find(|&(at, word)| word.starts_with('#') && at > rule || word.contains('$') || is_last_run(at, word));
    first.map_or(masked.len(), |(at, _)| at)
}

/// Returns each key in `text` with its value. The text is split at the keys and not at commas, since some commas are
/// left out and a rule may have its own.
fn split_pairs<'a>(text: &'a str, masked: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let mut key = next_key(masked, 0);
    std::iter::from_fn(move || {
        let Range { start, end: sign } = key.take()?;
        key = next_key(masked, sign + 1);
        let value = &text[sign + 1..key.as_ref().map_or(text.len(), |key| key.start)];
        Some((text[start..sign].trim_end(), value.trim_matches(|letter: char| letter.is_whitespace() || letter == ',')))
    })
}

/// Returns the range from the start of the first key at or after the offset `from` up to that key's equals sign.
fn next_key(masked: &str, from: usize) -> Option<Range<usize>> {
    let text = &masked[from..];
    text.match_indices('=').filter(|&(sign, _)| !text[sign + 1..].starts_with('=')).find_map(|(sign, _)| {
        let before = text[..sign].trim_end();
        // With no spaces, as in `x=3y=3`, a key follows the digits of a value.
        let word = before.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
        let letters = before.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
        let is_apart = word.ends_with([' ', ',']) && before[word.len()..].starts_with(char::is_alphabetic);
        let start = if is_apart { word.len() } else { letters.len() };
        (start < before.len()).then_some(from + start..from + sign)
    })
}
