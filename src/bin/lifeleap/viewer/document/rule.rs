//! Changing the rule and the grid to what the user typed.

use super::state::Document;
use crate::rectangles::{centre, moved};
use crate::viewer::messages::Reply;
use anyhow::Result;
use lifeleap::{Pattern, RuleOverride, Size, Topology};

impl Document {
    /// Applies `text`, which is a rule, a grid or both. Cells that do not fit a smaller grid are cut off, and the user
    /// is told how many.
    pub(super) fn set_rule(&mut self, text: &str) -> Result<()> {
        let (old_grid, old_population) = (self.pattern.topology(), self.pattern.population());
        let text = as_suffix(text, old_grid).unwrap_or_else(|| text.into());
        let rule = RuleOverride::new(Some(&text), self.services.options.clone(), self.pattern.settings())?;
        let (automaton, grid) = rule.resolve(&self.pattern)?;
        let mut lost = None;
        self.edit(|pattern| {
            if let Some(size) = grid.and_then(|grid| grid.size()) {
                trim(pattern, size)?;
                lost = Some(old_population - pattern.population()).filter(|lost| lost.bits() > 0);
            }
            Ok(pattern.set_automaton(automaton, grid)?)
        })?;
        self.publish_if_grid_changed(old_grid);
        lost.iter().for_each(|lost| self.reply(Reply::Message(format!("{lost} cells did not fit; z undoes this"))));
        Ok(())
    }
}

/// Translates the viewer's short names for grids into the suffix of a rule, and returns `None` for any other text.
/// They are `plane`, and a size such as `80x60`. A size means a bounded plane if `grid` is one, and otherwise a torus.
fn as_suffix(text: &str, grid: Topology) -> Option<String> {
    if text.eq_ignore_ascii_case("plane") {
        return Some(":P0,0".into());
    }
    let (width, height) = text.split_once(['x', 'X'])?;
    let (width, height) = width.trim().parse::<u64>().ok().zip(height.trim().parse::<u64>().ok())?;
    Some(format!(":{}{width},{height}", if matches!(grid, Topology::Bounded(_)) { 'P' } else { 'T' }))
}

/// If `pattern` is too large for a grid of `size`, keeps only a box of that size from its middle.
fn trim(pattern: &mut Pattern, size: Size) -> Result<()> {
    let too_large = pattern.bounds().filter(|it| it.width > size.width().into() || it.height > size.height().into());
    if let Some(bounds) = too_large {
        *pattern = pattern.cropped(&moved(&size.rect(), &centre(&bounds)))?;
    }
    Ok(())
}
