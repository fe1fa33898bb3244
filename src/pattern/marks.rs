//! The live cells of a pattern under History or Super.
//!
//! These rules are a two-state rule with extra states, the *marks*, which record where cells have lived or label
//! places. The marks that a spaceship leaves never repeat, so questions such as `period` are asked about the live cells
//! alone.

use super::Pattern;
use crate::base::error::Result;
use crate::model::automaton::Automaton;
use crate::model::rule::marked::{BOUNDARY, MarkedRule};
use crate::model::table::super_rule;
use num_traits::Zero;

/// Two states of Super: a live cell that leaves no mark when it dies, and a label that is gone after one step.
const TRAILLESS: u8 = 13;
const FLEETING: u8 = 14;

/// # History and Super
impl Pattern {
    /// Under History or Super, returns a copy with only the live cells, under the two-state rule that they follow. The
    /// copy shares this pattern's memory limit.
    ///
    /// Boundary cells (state 6) kill their neighbours, so they cannot be left out. If there are any, the copy keeps
    /// them and is under Super, with its live cells in a state that leaves no marks.
    ///
    /// Returns `None` under any other automaton, and under a rule whose background flips at each generation.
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
        // Nothing is born on a label that lies beside a boundary. So the labels are kept if they change the first step.
        let (bare, labelled) = (keeping(0)?, keeping(FLEETING)?);
        let stepped = |pattern: &Self| pattern.working_copy().and_then(|mut copy| copy.advance(1u32).map(|()| copy));
        let is_same = bare.has_same_cells(&labelled)? || stepped(&bare)?.has_same_cells(&stepped(&labelled)?)?;
        Ok(Some(if is_same { bare } else { labelled }))
    }

    /// Under History or Super, returns a copy without even the boundaries. It would not run as the original does.
    pub(super) fn only_live_cells(&self) -> Result<Option<Self>> {
        self.automaton().marked().map(|marked| self.recoded(marked.rule.into(), |state| state % 2)).transpose()
    }

    /// Returns a copy under `automaton`, in which each cell's state has been passed through `new`.
    fn recoded(&self, automaton: Automaton, new: impl Fn(u8) -> u8 + Copy + Sync) -> Result<Self> {
        let (mut copy, codings) = (self.working_copy()?, [self.automaton().coding(), automaton.coding()]);
        let system = self.storage.system().changed(automaton, self.topology())?;
        copy.edit(system, |store, layers| store.recode(layers, codings, new)).map(|()| copy)
    }
}
