//! Saying what the selection is, or the object at the cursor.

use super::Session;
use crate::boxes::Cell;
use crate::clusters::cluster;
use crate::viewer::messages::Reply;
use anyhow::{Context, Result};
use lifeleap::{Pattern, PeriodKind, SearchLimit};
use std::time::Duration;

/// How long the user is kept waiting for an answer.
const PATIENCE: Duration = Duration::from_secs(5);
/// The parts of an oscillator may be farther apart than its cells can see. These are the gaps that are tried, in ranges,
/// and the longest period that is waited for.
const HOPS: [i64; 5] = [2, 3, 4, 6, 9];
const LONGEST_PERIOD: u32 = 1000;

impl Session {
    pub(super) fn identify(&mut self, cell: &Cell) -> Result<()> {
        self.reply(Reply::Working);
        let mut subject = match &self.selection {
            Some(area) if Some(area) == self.pattern.topology().size().map(|size| size.rect()).as_ref() => {
                self.pattern.try_clone()?
            }
            Some(area) => self.alone(area)?,
            None => self.object_at(cell)?.moved(cell[0].clone(), cell[1].clone())?,
        };
        let (population, mut text) = (subject.population(), Vec::new());
        (self.services.describe)(&mut text, &SearchLimit::within(PATIENCE).identify(&mut subject, |_| {})?)?;
        self.reply(Reply::Answer(format!("These {population} cells, left alone:\n{}", String::from_utf8_lossy(&text))));
        Ok(())
    }

    /// The least cluster there that repeats, or failing that the least of all, with that cell at (0, 0).
    fn object_at(&self, cell: &Cell) -> Result<Pattern> {
        let (range, mut least) = (self.pattern.automaton().range() as i64, None);
        // A long range is dear, and its objects are solid.
        for hop in HOPS.map(|hop| hop * range).into_iter().take(if range > 1 { 1 } else { HOPS.len() }) {
            let Some(mut cells) = cluster(&self.pattern, cell, hop)? else { break };
            let found = cells.period(LONGEST_PERIOD, |_| {})?;
            if found.is_some_and(|found| found.transient.bits() == 0 && found.kind != PeriodKind::Dies) {
                return Ok(cells);
            }
            least.get_or_insert(cells);
        }
        least.context("there is no small object at the cursor; move it onto one, or select a box with v")
    }
}
