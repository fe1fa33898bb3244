//! Converts patterns that lifeleap 0.1 wrote, in the two cases where it understood a rule differently from Golly.
//!
//! - Under a long-range, History or Super rule with B0, its files hold the cells that are actually alive. Golly's files
//!   and ours hold the cells that differ from the background.
//! - Under History or Super, it wrote every MAP rule with 86 characters, which to Golly means the Moore neighbourhood.
//!   It meant the smallest neighbourhood that could express the rule.

use crate::base::error::Result;
use crate::format::values::LoadedPattern;
use crate::model::automaton::{Family, System};
use crate::model::rule::marked::{BOUNDARY, MarkedRule};
use crate::model::table::super_rule;
use crate::quadtree::Overlay;

/// Changes the cells and the rule of a pattern from lifeleap 0.1, so that it evolves as it did in that version.
pub(super) fn upgrade(LoadedPattern { store, layers, system, generation, .. }: &mut LoadedPattern) -> Result<()> {
    let automaton = &system.automaton;
    let was_literal = automaton.has_marks() || matches!(automaton.family, Family::Range(_));
    if let Some(grid) = system.topology.size().filter(|_| was_literal && automaton.background(generation.bit(0))) {
        let (whole, occupied) = (store.rectangle(&grid.rect())?, store.union(layers)?);
        let empty = store.overlay(whole, occupied, Overlay::Minus)?;
        *layers = store.recode(layers, [automaton.coding(); 2], opposite)?;
        layers[0] = store.overlay(layers[0], empty, Overlay::Or)?;
    }
    if let Some(MarkedRule { rule, neighbourhood }) = automaton.marked()
        && neighbourhood != rule.least_neighbourhood()
    {
        let meant = MarkedRule { rule, neighbourhood: rule.least_neighbourhood() };
        let is_history = matches!(automaton.family, Family::History(_));
        let automaton = if is_history { Family::History(meant).into() } else { super_rule(meant).into() };
        *system = System::new(automaton, system.topology)?;
    }
    Ok(())
}

/// Returns the dead state for a live `state` of a History or Super rule, and the live one for a dead one. The mark is
/// kept if it has both a live and a dead state. State 0 is returned unchanged, and the caller deals with it.
fn opposite(state: u8) -> u8 {
    match state {
        0 | BOUNDARY => state,
        5 => 4,
        3 | 7 | 9 | 11 => state + 1,
        4 | 8 | 10 | 12 => state - 1,
        _ => 1 - state % 2,
    }
}
