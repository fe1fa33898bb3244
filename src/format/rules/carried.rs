//! Decides whether a pattern file must carry the definition of its rule.

use crate::format::species::write_species;
use crate::format::values::PatternToWrite;
use crate::model::automaton::{Family, SPECIES_RULE};
use std::borrow::Cow;

/// Returns the text of the `.rule` file to put inside the file of `pattern`, if any. A rule is carried if its name
/// alone would not find it again, or if the caller asked for that.
pub(crate) fn rule_to_carry<'a>(pattern: &PatternToWrite<'a>) -> Option<Cow<'a, [u8]>> {
    let automaton = &pattern.system.automaton;
    match &automaton.family {
        Family::Table(table) => {
            let (text, is_carried) = table.source.as_ref()?;
            (*is_carried || pattern.carries_rule).then(|| text.into())
        }
        Family::Species(list) if automaton.rule().is_none() || pattern.carries_rule => {
            let mut text = format!("@RULE {SPECIES_RULE}\n@SPECIES").into_bytes();
            write_species(&mut text, list).expect("it is written to memory");
            Some(text.into())
        }
        _ => None,
    }
}
