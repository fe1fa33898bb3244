//! The commands on the selected cells.

use super::geometry::{stamp, transformed_box, transformed_in_place};
use super::state::Document;
use crate::rectangles::{corners, shift};
use crate::viewer::messages::{Reply, SelectionAction};
use anyhow::{Context, Result};
use lifeleap::{Format, Pattern, Rect, Topology};
use std::io::Cursor;

/// The longest text that is sent to the clipboard. Terminals drop longer texts, and many drop shorter ones too.
const MAX_CLIPBOARD_BYTES: usize = 1 << 20;

impl Document {
    /// Returns the selected box, or an error that says how to select one.
    pub(super) fn selected(&self) -> Result<Rect> {
        self.selection.clone().context("nothing is selected; v starts a selection")
    }

    /// Returns the cells in `area` as a pattern of their own on the plane, at the same coordinates. Fails if they are
    /// all dead.
    pub(super) fn cells_on_plane(&self, area: &Rect) -> Result<Pattern> {
        let mut cells = self.pattern.cropped(area)?;
        anyhow::ensure!(!cells.is_empty(), "the selection has no live cells");
        cells.set_topology(Topology::Plane)?;
        Ok(cells)
    }

    /// Carries out `action` on the selected cells.
    pub(super) fn on_selection(&mut self, action: SelectionAction) -> Result<()> {
        let area = self.selected()?;
        match action {
            SelectionAction::Copy => self.copy(&area),
            SelectionAction::Cut => self.copy(&area).and_then(|()| self.on_selection(SelectionAction::Clear)),
            SelectionAction::Clear => self.edit(|pattern| Ok(pattern.fill(&area, 0)?)),
            SelectionAction::FillRandomly => {
                self.edit(|pattern| Ok(pattern.fill_randomly(&area, 0.5, fastrand::u64(..))?))
            }
            SelectionAction::Transform(transform) => {
                let (turned, wanted) = (transformed_box(&area, transform), transformed_in_place(&area, transform));
                let [dx, dy] = shift(&corners(&turned)[0], &corners(&wanted)[0]);
                let cells = self.cells_on_plane(&area)?.transformed(transform)?.moved(dx, dy)?;
                self.replace(&area, &cells, wanted)
            }
            SelectionAction::Advance(mut steps) => {
                // If the background flips every generation, an odd number of steps would leave the selection's the
                // opposite of the field's. So the number is rounded up to an even one.
                steps += u32::from(self.pattern.automaton().strobes() && steps.bit(0));
                let mut cells = self.pattern.cropped(&area)?;
                self.reply(Reply::Working);
                cells.advance(steps)?;
                self.replace(&area, &cells, cells.bounds().map_or(area.clone(), |bounds| bounds.union(&area)))
            }
        }
    }

    /// Clears the box `old` and lays `cells` over the field, as one edit. Then it selects `selection`.
    fn replace(&mut self, old: &Rect, cells: &Pattern, selection: Rect) -> Result<()> {
        self.edit(|pattern| {
            pattern.fill(old, 0)?;
            stamp(pattern, cells)
        })?;
        self.selection = self.pattern.topology().clip(&selection);
        Ok(())
    }

    /// Keeps the cells in `area` for pasting in the viewer, and sends their RLE to the clipboard if it is short enough.
    fn copy(&mut self, area: &Rect) -> Result<()> {
        let cells = self.cells_on_plane(area)?;
        let count = cells.population();
        self.reply(Reply::Message(match rle_of(&cells) {
            Some(text) => {
                self.reply(Reply::Copied(text));
                format!("copied {count} cells as RLE; p pastes them")
            }
            None => "that is too large for the terminal's clipboard, but p pastes it here".into(),
        }));
        self.copied = Some(cells);
        Ok(())
    }
}

/// Returns `cells` as RLE, or `None` if that is too long for the clipboard. The leading comment lines are left out,
/// since they give the name, position and generation of the whole field.
fn rle_of(cells: &Pattern) -> Option<String> {
    let mut text = Cursor::new(vec![0; MAX_CLIPBOARD_BYTES].into_boxed_slice());
    cells.write(&mut text, Format::Rle).ok()?;
    let text = str::from_utf8(&text.get_ref()[..text.position() as usize]).ok()?;
    Some(text.split_inclusive('\n').skip_while(|line| line.starts_with('#')).collect())
}
