//! A pattern on its way onto the field: pasted as text, copied earlier, or lifted from it.

use super::selection::{stamp, turned_box};
use super::{Session, posts};
use crate::boxes::{Cell, centre, moved};
use crate::viewer::messages::{OnFloating, Outline, Reply};
use crate::viewer::paste::Paste;
use anyhow::{Context, Result};
use bstr::ByteSlice;
use lifeleap::{Pattern, Rect, Rule, Topology};

pub(super) struct Floating {
    /// On the plane, with cell (0, 0) at the cursor.
    cells: Pattern,
    pub outline: Outline,
    source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// Its rule becomes the field's.
    Founding,
    Guest,
    /// It goes back if it is dropped.
    Lifted,
}

impl Floating {
    fn new(cells: Pattern, area: Rect, source: Source) -> Result<Self> {
        let outline = Outline { snapshot: cells.snapshot()?, area, states: cells.automaton().states() };
        Ok(Self { cells, outline, source })
    }

    fn held_by(cell: Cell, cells: &Pattern, area: &Rect, source: Source) -> Result<Self> {
        let [dx, dy] = cell.map(|at| -at);
        Self::new(cells.moved(dx.clone(), dy.clone())?, moved(area, &[dx, dy]), source)
    }

    fn centred(cells: &Pattern, source: Source) -> Result<Self> {
        let area = cells.bounds().context("that pattern has no live cells")?;
        Self::held_by(centre(&area), cells, &area, source)
    }
}

impl Session {
    /// The screen goes ahead as if this will succeed, so it is told when it does not.
    pub(super) fn on_floating(&mut self, action: OnFloating) -> Result<()> {
        self.try_on_floating(action).inspect_err(|_| self.reply(Reply::IsFloating(self.floating.is_some())))
    }

    fn try_on_floating(&mut self, action: OnFloating) -> Result<()> {
        match (action, &self.floating) {
            (OnFloating::Read(paste), _) => {
                self.drop_floating()?;
                self.read(&paste).context("that cannot be pasted")?;
            }
            (OnFloating::TakeCopied, _) => {
                let cells = self.copied.as_ref().context("nothing has been copied here; paste as you would text")?;
                self.floating = Some(Floating::centred(cells, Source::Guest)?);
            }
            (OnFloating::Lift(cell), _) => {
                let area = self.selected()?;
                let floating = Floating::held_by(cell, &self.alone(&area)?, &area, Source::Lifted)?;
                self.edit(|pattern| Ok(pattern.fill(&area, 0)?))?;
                self.floating = Some(floating);
            }
            (OnFloating::Turn(transform), Some(Floating { cells, outline, source })) => {
                let area = turned_box(&outline.area, transform);
                self.floating = Some(Floating::new(cells.transformed(transform)?, area, *source)?);
            }
            (OnFloating::Place { cell: [x, y], state }, Some(Floating { cells, source, .. })) => {
                let (cells, source) = (self.painted(cells, state)?.moved(x, y)?, *source);
                self.place(&cells, source)?;
                self.floating = None;
            }
            (OnFloating::Drop, _) => self.drop_floating()?,
            // These keys were typed ahead of a paste that failed.
            (OnFloating::Turn(_) | OnFloating::Place { .. }, None) => {}
        }
        self.selection = None;
        Ok(())
    }

    fn read(&mut self, paste: &Paste) -> Result<()> {
        let field = &self.pattern;
        let (mut cells, doubt) = posts::read(paste, field, self.services.options.clone())?;
        let names_rule = *cells.automaton() != Rule::life().into() || paste.start().contains_str("rule");
        let is_founding = names_rule && field.is_empty() && field.automaton().species().is_empty();
        cells
            .metadata()
            .warnings()
            .iter()
            .chain(&doubt)
            .for_each(|warning| self.reply(Reply::Message(warning.clone())));
        if is_founding && cells.topology() != Topology::Plane {
            // It has a place on its own grid already.
            cells.set_generation(field.generation().clone())?;
            self.edit(|pattern| Ok(pattern.restore(&cells.snapshot()?)?))?;
            self.reply(Reply::IsFloating(false));
            self.publish_anew();
            return Ok(());
        }
        if names_rule
            && !is_founding
            && cells.automaton() != field.automaton()
            && field.automaton().species().is_empty()
        {
            self.reply(Reply::Message(format!(
                "its own rule is {:.30}. Enter places it, Esc drops it",
                cells.automaton()
            )));
        }
        cells.set_topology(Topology::Plane)?;
        if !is_founding && cells.automaton().states() > field.automaton().states() {
            cells.set_automaton(field.automaton().clone(), None)?;
        }
        self.floating = Some(Floating::centred(&cells, if is_founding { Source::Founding } else { Source::Guest })?);
        Ok(())
    }

    fn painted(&self, cells: &Pattern, state: u8) -> Result<Pattern> {
        let mut painted = cells.try_clone()?;
        if cells.automaton().states() == 2 && state > 1 {
            painted.set_automaton(self.pattern.automaton().clone(), None)?;
            painted.set_cells(cells.cells()?.into_iter().map(|(x, y, _)| (x, y, state)))?;
        }
        Ok(painted)
    }

    fn place(&mut self, cells: &Pattern, source: Source) -> Result<()> {
        self.edit(|pattern| {
            if source == Source::Founding {
                pattern.set_automaton(cells.automaton().clone(), None)?;
            }
            stamp(pattern, cells)
        })?;
        // One undo takes back both the lifting and the placing.
        if source == Source::Lifted {
            self.history.retract();
        }
        Ok(())
    }

    fn drop_floating(&mut self) -> Result<()> {
        let lifted = self.floating.take().filter(|floating| floating.source == Source::Lifted);
        lifted.and_then(|_| self.history.retract()).map_or(Ok(()), |before| self.restore(&before.snapshot))
    }
}
