//! Reading a pattern as it is copied from a forum or from Catagolue.

use crate::viewer::paste::Paste;
use anyhow::Result;
use bstr::ByteSlice;
use lifeleap::{Automaton, Pattern, ReadOptions};
use std::io::{self, Read};

/// A pattern that cannot have its own rule gets the field's, and then comes with the reason.
pub fn read(paste: &Paste, field: &Pattern, mut options: ReadOptions) -> Result<(Pattern, Option<String>)> {
    options.fallback = None;
    if let Some((code, rule)) = paste.start().to_str().ok().and_then(catagolue_name) {
        let mut cells = options.read(code.as_bytes(), field.settings())?;
        cells.set_automaton(Automaton::parse_within(rule, &options, field.settings())?.0, None)?;
        return Ok((cells, None));
    }
    let (start, goes_on) = within_code_tags(paste.start());
    let read = |options: &ReadOptions| {
        let rest = if goes_on { paste.rest()? } else { Box::new(io::empty()) };
        options.read(start.chain(rest), field.settings())
    };
    let refusal = match read(&options) {
        Ok(cells) => return Ok((cells, None)),
        Err(refusal) => refusal,
    };
    options.fallback = Some(field.automaton().clone());
    let Ok(cells) = read(&options) else { return Err(refusal.into()) };
    let is_foreign = start.contains_str("rule") && !start.contains_str(field.automaton().to_string());
    Ok((cells, is_foreign.then(|| format!("it is read under the field's rule, since: {refusal}"))))
}

/// The apgcode and the rule of `xq4_153/b3s23`, or of an address that ends so.
fn catagolue_name(text: &str) -> Option<(&str, &str)> {
    let mut parts = text.trim().trim_end_matches('/').rsplit('/');
    let (rule, code) = parts.next().zip(parts.next())?;
    (code.starts_with('x') && code.contains('_') && !text.trim().contains(char::is_whitespace)).then_some((code, rule))
}

/// The text after any `[code]` and before any `[/code]`, and whether it goes on to the end.
fn within_code_tags(text: &[u8]) -> (&[u8], bool) {
    let Some((_, code)) = text.split_once_str("[code]") else { return (text, true) };
    code.split_once_str("[/code]").map_or((code, true), |(code, _)| (code, false))
}
