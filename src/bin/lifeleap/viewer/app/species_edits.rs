//! The commands that change a world's species.
//!
//! Each carries a change, and not a changed list. The document applies it to the list that it has by then, so keys
//! that are pressed before the next scene arrives never undo one another.

use crate::viewer::messages::Command;
use anyhow::{Context, Result};
use lifeleap::{Automaton, Pattern, Rule, Species};
use std::collections::BTreeSet;

const NO_SUCH_SPECIES: &str = "there is no such species; n adds one";

/// Returns a command that applies `change` to the list of species. `change` returns `None` if its species is missing.
pub fn change_species_list(change: impl FnOnce(&mut Vec<Species>) -> Option<()> + Send + 'static) -> Command {
    Command::Edit(Box::new(|pattern| {
        let mut list = pattern.automaton().species().to_vec();
        change(&mut list).context(NO_SUCH_SPECIES)?;
        Ok(pattern.set_species(list)?)
    }))
}

/// Returns a command that applies `change` to the species at `index`.
pub fn change_species(index: usize, change: impl FnOnce(&mut Species) + Send + 'static) -> Command {
    change_species_list(move |list| list.get_mut(index).map(change))
}

/// Returns a command that renames the species at `index`, which keeps its cells.
pub fn rename_species(index: usize, name: String) -> Command {
    Command::Edit(Box::new(move |pattern| {
        let mut list = pattern.automaton().species().to_vec();
        list.get_mut(index).context(NO_SUCH_SPECIES)?.name = name;
        // `set_species` matches cells to species by name, so it would kill the renamed one's. `set_automaton` matches
        // them by index. An empty pattern serves only to make an automaton of the list.
        let mut renamed = Pattern::new(Rule::life(), pattern.topology(), pattern.settings())?;
        renamed.set_species(list)?;
        Ok(pattern.set_automaton(renamed.automaton().clone(), None)?)
    }))
}

/// Adds a species with an unused name. If that makes an ordinary pattern a world, the species keeps the pattern's rule
/// where [`births_and_survivals`] can express it.
pub fn add_species(pattern: &mut Pattern) -> Result<()> {
    let mut list = pattern.automaton().species().to_vec();
    let mut unused = (0..).map(|index| Species::new(format!("species {}", index + 1), index));
    let mut new = unused.find(|new| list.iter().all(|old| old.name != new.name)).expect("not every name is taken");
    if let Some(counts) = births_and_survivals(pattern.automaton()).filter(|_| list.is_empty()) {
        [new.birth, new.survival] = counts;
    }
    list.push(new);
    Ok(pattern.set_species(list)?)
}

/// Returns the counts for birth and for survival of a plain rule such as `B36/S23`, or `None` for any other rule.
/// Rules with B0 are left out, because the cells that they show are not the ones that they count.
pub fn births_and_survivals(automaton: &Automaton) -> Option<[BTreeSet<u32>; 2]> {
    let counts = |digits: &str| digits.chars().map(|digit| digit.to_digit(9)).collect::<Option<BTreeSet<_>>>();
    let name = automaton.rule()?.to_string();
    let (births, survivals) = name.strip_prefix('B')?.split_once("/S")?;
    Some([counts(births).filter(|births| !births.contains(&0))?, counts(survivals)?])
}
