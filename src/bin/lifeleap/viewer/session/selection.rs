//! What can be done to the selected cells.

use super::Session;
use crate::boxes::{between, corners, shift};
use crate::viewer::messages::{OnSelection, Reply};
use anyhow::{Context, Result};
use lifeleap::{BigInt, Format, Operation, Pattern, Rect, Topology, Transform};
use std::io::Cursor;

/// Terminals drop a longer text, and many a shorter one.
const LONGEST_COPY: usize = 1 << 20;

impl Session {
    pub(super) fn selected(&self) -> Result<Rect> {
        self.selection.clone().context("nothing is selected; v starts a selection")
    }

    /// The cells of an area, where they are, but alone on the plane.
    pub(super) fn alone(&self, area: &Rect) -> Result<Pattern> {
        let mut cells = self.pattern.cropped(area)?;
        anyhow::ensure!(!cells.is_empty(), "the selection has no live cells");
        cells.set_topology(Topology::Plane)?;
        Ok(cells)
    }

    pub(super) fn on_selection(&mut self, action: OnSelection) -> Result<()> {
        let area = self.selected()?;
        match action {
            OnSelection::Copy => self.copy(&area),
            OnSelection::Cut => self.copy(&area).and_then(|()| self.on_selection(OnSelection::Clear)),
            OnSelection::Clear => self.edit(|pattern| Ok(pattern.fill(&area, 0)?)),
            OnSelection::FillRandomly => {
                self.edit(|pattern| Ok(pattern.fill_randomly(&area, 0.5, fastrand::u64(..))?))
            }
            OnSelection::Turn(transform) => {
                let (turned, wanted) = (turned_box(&area, transform), turned_in_place(&area, transform));
                let [dx, dy] = shift(&corners(&turned)[0], &corners(&wanted)[0]);
                let cells = self.alone(&area)?.transformed(transform)?.moved(dx, dy)?;
                self.replace(&area, &cells, wanted)
            }
            OnSelection::Advance(mut steps) => {
                // After an odd number, its background would be the opposite of the field's.
                steps += u32::from(self.pattern.automaton().strobes() && steps.bit(0));
                let mut cells = self.pattern.cropped(&area)?;
                self.reply(Reply::Working);
                cells.advance(steps)?;
                self.replace(&area, &cells, cells.bounds().map_or(area.clone(), |bounds| bounds.union(&area)))
            }
        }
    }

    fn replace(&mut self, old: &Rect, cells: &Pattern, selection: Rect) -> Result<()> {
        self.edit(|pattern| {
            pattern.fill(old, 0)?;
            stamp(pattern, cells)
        })?;
        self.selection = self.pattern.topology().clip(&selection);
        Ok(())
    }

    fn copy(&mut self, area: &Rect) -> Result<()> {
        let cells = self.alone(area)?;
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

/// The field's name, place and generation are left out.
fn rle_of(cells: &Pattern) -> Option<String> {
    let mut text = Cursor::new(vec![0; LONGEST_COPY].into_boxed_slice());
    cells.write(&mut text, Format::Rle).ok()?;
    let text = str::from_utf8(&text.get_ref()[..text.position() as usize]).ok()?;
    Some(text.split_inclusive('\n').skip_while(|line| line.starts_with('#')).collect())
}

/// Turned about cell (0, 0).
pub(super) fn turned_box(area: &Rect, transform: Transform) -> Rect {
    between(corners(area).map(|cell| transform.apply(cell)))
}

/// Turned about its centre. Halves are rounded towards zero, so that a second turn puts it back.
fn turned_in_place(area: &Rect, transform: Transform) -> Rect {
    let Rect { width, height, .. } = turned_box(area, transform);
    let slack = (BigInt::from(area.width.clone()) - BigInt::from(width.clone())) / 2;
    Rect::new(&area.x + &slack, &area.y - &slack, width, height)
}

/// Lays live cells over a field, and round the edges of a torus.
pub(super) fn stamp(field: &mut Pattern, cells: &Pattern) -> Result<()> {
    let wrapped = match (field.topology(), cells.bounds()) {
        (torus @ Topology::Torus(_), Some(wanted)) if torus.clip(&wanted).as_ref() != Some(&wanted) => {
            let mut centred = cells.try_clone()?;
            centred.set_topology(torus)?;
            let [dx, dy] = shift(&corners(&centred.bounds().expect("it has cells"))[0], &corners(&wanted)[0]);
            Some(centred.moved(dx, dy)?)
        }
        _ => None,
    };
    let cells = wrapped.as_ref().unwrap_or(cells);
    if field.automaton().states() > 2 {
        *field = field.combined(Operation::Minus, cells)?;
    }
    *field = field.combined(Operation::Or, cells)?;
    Ok(())
}
