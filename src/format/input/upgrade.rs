//! Opening what lifeleap 0.1 stored, where it meant something else by a rule than Golly does.
//!
//! - Under a long-range, History or Super rule with B0 its files hold the literal cells, and not those that differ from
//!   the background.
//! - Under History or Super it wrote every MAP with 86 characters, and took the least neighbourhood that would do.

use crate::base::error::Result;
use crate::format::values::Loaded;
use crate::model::automaton::{Family, System};
use crate::model::rule::marked::{BOUNDARY, MarkedRule};
use crate::model::table::super_rule;
use crate::quadtree::Overlay;

pub(super) fn upgrade(Loaded { store, layers, system, generation, .. }: &mut Loaded) -> Result<()> {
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

/// A dead state for a live one and the reverse, with the same mark if that has both. State 0 is left to the caller.
fn opposite(state: u8) -> u8 {
    match state {
        0 | BOUNDARY => state,
        5 => 4,
        3 | 7 | 9 | 11 => state + 1,
        4 | 8 | 10 | 12 => state - 1,
        _ => 1 - state % 2,
    }
}
