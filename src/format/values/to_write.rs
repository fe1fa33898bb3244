use super::metadata::About;
use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::model::automaton::{SPECIES_RULE, System};
use crate::model::rule::Rule;
use crate::model::rule::notation::Audience;
use crate::model::topology::{Rect, Topology};
use crate::quadtree::{LONGEST_EXTENT, Store, Tree};
use num_bigint::BigUint;

/// The most runs, cells or characters that a format other than macrocell is asked to spell out.
const MOST_ITEMS: u64 = 1 << 30;

/// What a file is to hold.
pub(crate) struct Saved<'a> {
    pub store: &'a Store,
    /// The stored cells, aligned.
    pub layers: &'a [Tree],
    pub system: &'a System,
    pub generation: &'a BigUint,
    pub about: &'a About,
    /// Whether a rule goes with it even if its name would find that here.
    pub carries_rule: bool,
    /// The n and the m of a contest input.
    pub contest_steps: [u64; 2],
    /// For the writer's own use.
    pub budget: &'a Budget,
}

impl Saved<'_> {
    pub(in crate::format) fn is_life_on_the_plane(&self) -> bool {
        self.system.automaton.rule() == Some(Rule::life()) && self.system.topology == Topology::Plane
    }

    /// The first layer and the bounding box of all, for a format whose length grows with `items` of each.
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

    /// With its grid.
    pub(in crate::format) fn rule_text(&self) -> String {
        let System { automaton, topology, .. } = self.system;
        let is_world = self.carries_rule && !automaton.species().is_empty();
        format!(
            "{}{}",
            if is_world { SPECIES_RULE.into() } else { automaton.spelling(Audience::Golly) },
            topology.suffix()
        )
    }

    /// The same, for a format in which a rule is known only by its notation.
    pub(in crate::format) fn rule_notation(&self) -> String {
        self.system
            .automaton
            .rule()
            .map_or_else(|| self.rule_text(), |rule| rule.spelling(Audience::Golly) + &self.system.topology.suffix())
    }
}
