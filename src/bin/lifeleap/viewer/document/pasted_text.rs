//! Reading a pattern out of pasted text, which may have been copied from a forum's post or from Catagolue.

use crate::viewer::paste::Paste;
use anyhow::Result;
use bstr::ByteSlice;
use lifeleap::{Automaton, Pattern, ReadOptions};
use std::io::{self, Read};

/// Reads the pattern in `paste`. Text that cannot be read under its own rule is tried again under the rule of `field`.
/// If the text named some other rule, a warning that says so is returned with the pattern.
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
    let error = match read(&options) {
        Ok(cells) => return Ok((cells, None)),
        Err(error) => error,
    };
    options.fallback = Some(field.automaton().clone());
    let Ok(cells) = read(&options) else { return Err(error.into()) };
    let is_foreign = start.contains_str("rule") && !start.contains_str(field.automaton().to_string());
    Ok((cells, is_foreign.then(|| format!("it is read under the field's rule, since: {error}"))))
}

/// Returns the apgcode and the rule of a name such as `xq4_153/b3s23`, or of a web address that ends in one.
fn catagolue_name(text: &str) -> Option<(&str, &str)> {
    let mut parts = text.trim().trim_end_matches('/').rsplit('/');
    let (rule, code) = parts.next().zip(parts.next())?;
    (code.starts_with('x') && code.contains('_') && !text.trim().contains(char::is_whitespace)).then_some((code, rule))
}

/// Returns the part of `text` after any `[code]` and before any `[/code]`, and whether that part reaches the end.
fn within_code_tags(text: &[u8]) -> (&[u8], bool) {
    let Some((_, code)) = text.split_once_str("[code]") else { return (text, true) };
    code.split_once_str("[/code]").map_or((code, true), |(code, _)| (code, false))
}
