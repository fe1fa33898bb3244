//! Reading a pattern as it is copied from a forum or from Catagolue.

use anyhow::Result;
use lifeleap::{Automaton, Pattern, ReadOptions};

/// A pattern that cannot have its own rule gets the field's, and then comes with the reason.
pub fn read(text: &str, field: &Pattern, mut options: ReadOptions) -> Result<(Pattern, Option<String>)> {
    options.fallback = None;
    if let Some((code, rule)) = catagolue_name(text) {
        let mut cells = Pattern::read_with(code.as_bytes(), field.settings(), &options)?;
        cells.set_automaton(Automaton::parse_within(rule, &options, field.settings())?.0, None)?;
        return Ok((cells, None));
    }
    let text = within_code_tags(text);
    let refusal = match Pattern::read_with(text.as_bytes(), field.settings(), &options) {
        Ok(cells) => return Ok((cells, None)),
        Err(refusal) => refusal,
    };
    options.fallback = Some(field.automaton().clone());
    let Ok(cells) = Pattern::read_with(text.as_bytes(), field.settings(), &options) else { return Err(refusal.into()) };
    let is_foreign = text.contains("rule") && !text.contains(&field.automaton().to_string());
    Ok((cells, is_foreign.then(|| format!("it is read under the field's rule, since: {refusal}"))))
}

/// The apgcode and the rule of `xq4_153/b3s23`, or of an address that ends so.
fn catagolue_name(text: &str) -> Option<(&str, &str)> {
    let mut parts = text.trim().trim_end_matches('/').rsplit('/');
    let (rule, code) = parts.next().zip(parts.next())?;
    (code.starts_with('x') && code.contains('_') && !text.trim().contains(char::is_whitespace)).then_some((code, rule))
}

fn within_code_tags(text: &str) -> &str {
    text.split_once("[code]").and_then(|(_, rest)| rest.split_once("[/code]")).map_or(text, |(code, _)| code)
}
