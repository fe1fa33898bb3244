//! The live cells of a pattern under History or Super. Questions are about these, since a trail never repeats.

use super::Pattern;
use crate::base::error::Result;
use crate::model::automaton::Automaton;
use crate::model::rule::marked::{BOUNDARY, MarkedRule};
use crate::model::table::super_rule;
use num_traits::Zero;

/// Under Super: a live state that leaves no trail, and a label that is gone after one step.
const TRAILLESS: u8 = 13;
const FLEETING: u8 = 14;

impl Pattern {
    /// Under History or Super, a copy with only the live cells, under the rule that they follow. If there are boundaries,
    /// which act on the live cells, it keeps those, and is under Super in a state that leaves no trail. It shares this
    /// pattern's memory limit.
    ///
    /// `None` under any other automaton, and where empty space flips.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn without_marks(&self) -> Result<Option<Self>> {
        let Some(marked @ MarkedRule { rule, .. }) = self.automaton().marked().filter(|it| !it.rule.strobes()) else {
            return Ok(None);
        };
        if self.populations()[usize::from(BOUNDARY) - 1].is_zero() {
            return self.recoded(rule.into(), |state| state % 2).map(Some);
        }
        let automaton = Automaton::from(super_rule(marked));
        let keeping = |label: u8| {
            self.recoded(automaton.clone(), move |state| match state {
                BOUNDARY => BOUNDARY,
                _ if state % 2 == 1 => TRAILLESS,
                8 | FLEETING.. => label,
                _ => 0,
            })
        };
        // Nothing is born on a label that lies beside a boundary, so the labels stay if that matters to the first step.
        let (bare, labelled) = (keeping(0)?, keeping(FLEETING)?);
        let stepped = |pattern: &Self| pattern.working_copy().and_then(|mut copy| copy.advance(1u32).map(|()| copy));
        let is_same = bare.has_same_cells(&labelled)? || stepped(&bare)?.has_same_cells(&stepped(&labelled)?)?;
        Ok(Some(if is_same { bare } else { labelled }))
    }

    /// Under History or Super, a copy without even the boundaries. It is for looking at, and not for running.
    pub(super) fn only_live_cells(&self) -> Result<Option<Self>> {
        self.automaton().marked().map(|marked| self.recoded(marked.rule.into(), |state| state % 2)).transpose()
    }

    fn recoded(&self, automaton: Automaton, new: impl Fn(u8) -> u8 + Copy + Sync) -> Result<Self> {
        let (mut copy, codings) = (self.working_copy()?, [self.automaton().coding(), automaton.coding()]);
        let system = self.home.system().changed(automaton, self.topology())?;
        copy.revise(system, |store, layers| store.recode(layers, codings, new)).map(|()| copy)
    }
}
