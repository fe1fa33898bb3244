//! The commands on a floating pattern: making one, turning it, and placing or dropping it.

use super::floating::{Floating, Source};
use super::geometry::{stamp, transformed_box};
use super::pasted_text;
use super::state::Document;
use crate::viewer::messages::{FloatingAction, Reply};
use crate::viewer::paste::Paste;
use anyhow::{Context, Result};
use bstr::ByteSlice;
use lifeleap::{Pattern, Rule, Topology};

impl Document {
    /// Carries out `action`. The UI thread has assumed success, so after a failure it is told whether anything floats.
    pub(super) fn on_floating(&mut self, action: FloatingAction) -> Result<()> {
        self.try_on_floating(action).inspect_err(|_| self.reply(Reply::IsFloating(self.floating.is_some())))
    }

    fn try_on_floating(&mut self, action: FloatingAction) -> Result<()> {
        match (action, &self.floating) {
            (FloatingAction::PasteText(paste), _) => {
                self.drop_floating()?;
                self.float_text(&paste).context("that cannot be pasted")?;
            }
            (FloatingAction::PasteCopied, _) => {
                let cells = self.copied.as_ref().context("nothing has been copied here; paste as you would text")?;
                self.floating = Some(Floating::centred(cells, Source::Pasted)?);
            }
            (FloatingAction::Lift(cell), _) => {
                let area = self.selected()?;
                let floating = Floating::anchored_at(cell, &self.cells_on_plane(&area)?, &area, Source::Lifted)?;
                self.edit(|pattern| Ok(pattern.fill(&area, 0)?))?;
                self.floating = Some(floating);
            }
            (FloatingAction::Transform(transform), Some(Floating { cells, image, source })) => {
                let area = transformed_box(&image.area, transform);
                self.floating = Some(Floating::new(cells.transformed(transform)?, area, *source)?);
            }
            (FloatingAction::Place { cell: [x, y], state }, Some(Floating { cells, source, .. })) => {
                let (cells, source) = (self.painted(cells, state)?.moved(x, y)?, *source);
                self.place(&cells, source)?;
                self.floating = None;
            }
            (FloatingAction::Drop, _) => self.drop_floating()?,
            // Nothing floats, because these keys were typed ahead of a paste that then failed.
            (FloatingAction::Transform(_) | FloatingAction::Place { .. }, None) => {}
        }
        self.selection = None;
        Ok(())
    }

    /// Reads `paste` as a pattern, and floats it.
    ///
    /// An empty field that is not a world takes the rule that the text names. If that rule has a grid, the pattern
    /// replaces the field at once, and nothing floats. Any other field keeps its own rule.
    fn float_text(&mut self, paste: &Paste) -> Result<()> {
        let field = &self.pattern;
        let (mut cells, rule_warning) = pasted_text::read(paste, field, self.services.options.clone())?;
        // Text that names no rule is read under Life, so Life counts only if the text spells a rule out.
        let names_rule = *cells.automaton() != Rule::life().into() || paste.start().contains_str("rule");
        let brings_rule = names_rule && field.is_empty() && field.automaton().species().is_empty();
        for warning in cells.metadata().warnings().iter().chain(&rule_warning) {
            self.reply(Reply::Message(warning.clone()));
        }
        if brings_rule && cells.topology() != Topology::Plane {
            // The cells already have their place on their own grid, so there is nothing for the user to choose.
            cells.set_generation(field.generation().clone())?;
            self.edit(|pattern| Ok(pattern.restore(&cells.snapshot()?)?))?;
            self.reply(Reply::IsFloating(false));
            self.publish_as_replaced();
            return Ok(());
        }
        if names_rule
            && !brings_rule
            && cells.automaton() != field.automaton()
            && field.automaton().species().is_empty()
        {
            self.reply(Reply::Message(format!(
                "its own rule is {:.30}. Enter places it, Esc drops it",
                cells.automaton()
            )));
        }
        cells.set_topology(Topology::Plane)?;
        if !brings_rule && cells.automaton().states() > field.automaton().states() {
            cells.set_automaton(field.automaton().clone(), None)?;
        }
        self.floating =
            Some(Floating::centred(&cells, if brings_rule { Source::PastedWithRule } else { Source::Pasted })?);
        Ok(())
    }

    /// Returns a copy of `cells`. If they have only two states, the live ones are changed to the field's `state`.
    fn painted(&self, cells: &Pattern, state: u8) -> Result<Pattern> {
        let mut painted = cells.try_clone()?;
        if cells.automaton().states() == 2 && state > 1 {
            painted.set_automaton(self.pattern.automaton().clone(), None)?;
            painted.set_cells(cells.cells()?.into_iter().map(|(x, y, _)| (x, y, state)))?;
        }
        Ok(painted)
    }

    /// Lays `cells` over the field, as one edit.
    fn place(&mut self, cells: &Pattern, source: Source) -> Result<()> {
        self.edit(|pattern| {
            if source == Source::PastedWithRule {
                pattern.set_automaton(cells.automaton().clone(), None)?;
            }
            stamp(pattern, cells)
        })?;
        // Without the checkpoint between them, one undo takes back both the lifting and the placing.
        if source == Source::Lifted {
            self.history.discard_last();
        }
        Ok(())
    }

    /// Abandons any floating pattern. If it was lifted, the field goes back to the checkpoint from before the lifting.
    fn drop_floating(&mut self) -> Result<()> {
        let lifted = self.floating.take().filter(|floating| floating.source == Source::Lifted);
        lifted.and_then(|_| self.history.discard_last()).map_or(Ok(()), |before| self.restore(&before.snapshot))
    }
}
