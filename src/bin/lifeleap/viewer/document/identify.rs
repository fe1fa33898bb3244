//! Saying what the selected cells are, or the object at the cursor.

use super::state::Document;
use crate::clusters::cluster;
use crate::rectangles::Cell;
use crate::viewer::messages::Reply;
use anyhow::{Context, Result};
use lifeleap::{Pattern, PeriodKind, SearchLimit};
use std::time::Duration;

/// How long identifying may keep the user waiting.
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// How far apart two cells may be and still count as one object, in multiples of the rule's range. These are tried in
/// turn, because in some phases the parts of an oscillator are too far apart to share a neighbour.
const GAPS: [i64; 5] = [2, 3, 4, 6, 9];
/// How many generations a cluster is watched for, to see whether it repeats and so is a whole object.
const MAX_PERIOD: u32 = 1000;

impl Document {
    /// Identifies the selected cells, or if nothing is selected, the object at `cell`. The cells are watched alone on
    /// the plane, unless a whole finite grid is selected.
    pub(super) fn identify(&mut self, cell: &Cell) -> Result<()> {
        self.reply(Reply::Working);
        let mut subject = match &self.selection {
            Some(area) if Some(area) == self.pattern.topology().size().map(|size| size.rect()).as_ref() => {
                self.pattern.try_clone()?
            }
            Some(area) => self.cells_on_plane(area)?,
            None => self.object_at(cell)?.moved(cell[0].clone(), cell[1].clone())?,
        };
        let (population, mut text) = (subject.population(), Vec::new());
        (self.services.describe)(&mut text, &SearchLimit::within(TIME_LIMIT).identify(&mut subject, |_| {})?)?;
        self.reply(Reply::Identification(format!(
            "These {population} cells, left alone:\n{}",
            String::from_utf8_lossy(&text)
        )));
        Ok(())
    }

    /// Returns the smallest cluster at `cell` that repeats, or if none does, the smallest of all. The cluster is moved
    /// so that `cell` is at (0, 0).
    fn object_at(&self, cell: &Cell) -> Result<Pattern> {
        let (range, mut least) = (self.pattern.automaton().range() as i64, None);
        // Under a rule of long range only the first gap is tried: searching is slow, and its objects are in one piece.
        for gap in GAPS.map(|gap| gap * range).into_iter().take(if range > 1 { 1 } else { GAPS.len() }) {
            let Some(mut cells) = cluster(&self.pattern, cell, gap)? else { break };
            let found = cells.period(MAX_PERIOD, |_| {})?;
            if found.is_some_and(|found| found.transient.bits() == 0 && found.kind != PeriodKind::Dies) {
                return Ok(cells);
            }
            least.get_or_insert(cells);
        }
        least.context("there is no small object at the cursor; move it onto one, or select a box with v")
    }
}
