//! Checks that a pattern's rule and position can be put in a file.

use crate::base::error::{Error, Result};
use crate::model::automaton::{Family, System};
use crate::model::number::MOST_BITS_IN_FILE;
use crate::model::rule::notation::Dialect;
use crate::quadtree::{Store, Tree};

/// Fails unless the rule of `system` is a two-state rule on 3 x 3 cells, or a two-state rule with a long range.
pub(crate) fn check_two_states(system: &System) -> Result<()> {
    let automaton = &system.automaton;
    let has_two_states =
        automaton.rule().is_some() || matches!(&automaton.family, Family::Range(rule) if rule.states == 2);
    if has_two_states { Ok(()) } else { Err(lacks_states(system)) }
}

/// Returns the error for writing a rule with more states to a two-state format. It says which formats would do.
pub(crate) fn lacks_states(System { automaton, .. }: &System) -> Error {
    let cause = format!("this format cannot hold the rule {} with its states; rle and mc can", automaton.quoted());
    Error::unsupported(match (automaton.species(), automaton.marked()) {
        (_, Some(marked)) => format!("{cause}, and --rule {} drops the marks", marked.notation(Dialect::Native)),
        ([], _) => cause,
        _ => "this format cannot hold a multi-species world; save it as a world (.toml), or as rle or mc".into(),
    })
}

/// Fails if `tree` has cells farther from the origin than any file may put them.
pub(crate) fn check_reach(store: &Store, tree: Tree) -> Result<()> {
    if u64::from(tree.level) > MOST_BITS_IN_FILE
        && store.bounds(tree).is_some_and(|bounds| bounds.coordinate_bits() > MOST_BITS_IN_FILE)
    {
        return Err(Error::too_large("cells lie far beyond 2^4096, where no file can hold them"));
    }
    Ok(())
}
