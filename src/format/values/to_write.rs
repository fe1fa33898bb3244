//! The input to a writer, and the helpers that several writers share.

use super::metadata::FileMetadata;
use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::model::automaton::{SPECIES_RULE, System};
use crate::model::rect::Rect;
use crate::model::rule::Rule;
use crate::model::rule::notation::Dialect;
use crate::model::topology::Topology;
use crate::quadtree::{LONGEST_EXTENT, Store, Tree};
use num_bigint::BigUint;

/// The most runs, cells or characters that a format other than macrocell will write. A small quadtree can stand for
/// more cells than any disk holds.
const MOST_ITEMS: u64 = 1 << 30;

/// A borrowed view of a pattern that is about to be written.
pub(crate) struct PatternToWrite<'a> {
    /// The store that holds the nodes of `layers`.
    pub store: &'a Store,
    /// A tree for each layer of the stored cells, which are those that differ from the background. All the trees have
    /// the same level and origin.
    pub layers: &'a [Tree],
    /// The rule and the grid.
    pub system: &'a System,
    pub generation: &'a BigUint,
    pub metadata: &'a FileMetadata,
    /// Whether to put the rule's definition in the file even if this machine could find the rule by its name.
    pub carries_rule: bool,
    /// The number of steps (n) and the interval between frames (m), for the header of a contest input.
    pub contest_steps: [u64; 2],
    /// The memory budget from which the writer takes its working space.
    pub budget: &'a Budget,
}

impl PatternToWrite<'_> {
    /// Returns whether the rule and the grid are those that a reader assumes when a file names none.
    pub(in crate::format) fn is_life_on_the_plane(&self) -> bool {
        self.system.automaton.rule() == Some(Rule::life()) && self.system.topology == Topology::Plane
    }

    /// Returns the first layer and the bounding box of all the layers, or fails if the output would be too long.
    ///
    /// `items` is given each layer and that box, and returns how many runs, cells or characters the format needs for
    /// the layer.
    pub(in crate::format) fn bounds_within_limit(
        &self,
        items: impl Fn(Tree, &Rect) -> BigUint,
    ) -> Result<(Tree, Rect)> {
        let bounds = self.store.bounds_of_all(self.layers).unwrap_or_else(|| Rect::new(0, 0, 0u32, 0u32));
        if *(&bounds.width).max(&bounds.height) >= (LONGEST_EXTENT / 2).into()
            || self.layers.iter().map(|&layer| items(layer, &bounds)).sum::<BigUint>() > MOST_ITEMS.into()
        {
            return Err(Error::too_large("the pattern is too large for this format; save it as macrocell (mc)"));
        }
        Ok((self.layers[0], bounds))
    }

    /// Returns the rule as Golly spells it, followed by the grid, as in `B3/S23:T100,100`. Species that the file
    /// carries are referred to by the name of the carried rule.
    pub(in crate::format) fn rule_text(&self) -> String {
        let System { automaton, topology, .. } = self.system;
        let is_world = self.carries_rule && !automaton.species().is_empty();
        format!(
            "{}{}",
            if is_world { SPECIES_RULE.into() } else { automaton.notation(Dialect::Golly) },
            topology.suffix()
        )
    }

    /// Returns the rule and the grid for a format that cannot carry a rule's definition. This differs from
    /// [`Self::rule_text`] in that a two-state rule is always spelt out.
    pub(in crate::format) fn rule_notation(&self) -> String {
        self.system
            .automaton
            .rule()
            .map_or_else(|| self.rule_text(), |rule| rule.notation(Dialect::Golly) + &self.system.topology.suffix())
    }
}
