//! The automata with more than two states that are known by name, and need no `.rule` file.

use super::{Automaton, Family};
use crate::model::table::{von_neumann, wireworld};

/// Returns the built-in automaton called `name`, if there is one. Case and joining punctuation are ignored.
pub(crate) fn built_in(name: &str) -> Option<Automaton> {
    let table = match &*name.to_ascii_lowercase().replace(['_', '-', '\''], "") {
        "briansbrain" => return Some(Family::Generations("B2/S".parse().ok()?, 3).into()),
        "wireworld" => wireworld(),
        name => von_neumann::named(name)?,
    };
    Some(table.into())
}
