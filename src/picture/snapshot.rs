//! A copy of a pattern's cells at one generation, from which pictures are drawn.

use super::{Shade, palette};
use crate::base::memory::Budget;
use crate::model::automaton::System;
use crate::planner::SavedState;
use num_bigint::BigUint;

/// A copy of a [`Pattern`](crate::Pattern) as it was at one generation.
///
/// [`Pattern::snapshot`](crate::Pattern::snapshot) takes one. It can be drawn on a [`Canvas`](super::Canvas), or given
/// to [`Pattern::restore`](crate::Pattern::restore). It is independent of the pattern, so another thread may draw it
/// while the pattern runs on. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(crate) system: System,
    pub(crate) saved: SavedState,
}

impl Snapshot {
    /// Returns the generation at which the snapshot was taken.
    pub fn generation(&self) -> &BigUint {
        &self.saved.generation
    }

    /// Returns roughly how many bytes of memory the snapshot holds.
    pub fn bytes(&self) -> usize {
        self.saved.cells.bytes()
    }

    /// Returns the memory budget of the pattern that the snapshot was taken from.
    pub(super) fn budget(&self) -> &Budget {
        self.saved.cells.budget()
    }

    /// Returns the red, green and blue of a pixel with live cells beneath it. That is the colour of the shade's state,
    /// faded towards the colour of state 0 where the cells are sparse.
    pub fn colour(&self, shade: Shade) -> [u8; 3] {
        let [background, own] = [0, shade.state].map(|state| self.system.automaton.colour(state));
        palette::mix(background, own, shade.brightness())
    }
}
