//! A pattern on its way onto the field: pasted as text, copied earlier, or lifted off the field.

use crate::rectangles::{Cell, centre, moved};
use crate::viewer::messages::FloatingImage;
use anyhow::{Context, Result};
use lifeleap::{Pattern, Rect};

/// A floating pattern. Its coordinates are relative to the cursor, so moving the cursor needs no word to the document.
pub(super) struct Floating {
    /// The cells, on the plane, with cell (0, 0) at the cursor.
    pub cells: Pattern,
    /// The copy of the cells that goes into each scene.
    pub image: FloatingImage,
    pub source: Source,
}

/// Where a floating pattern came from, which decides what placing or dropping it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// It was pasted over an empty field and names a rule, which the field takes when the pattern is placed.
    PastedWithRule,
    /// It was pasted, and the field keeps its own rule.
    Pasted,
    /// It was lifted off the field, and goes back there if it is dropped.
    Lifted,
}

impl Floating {
    /// Floats `cells`, which are already relative to the cursor. `area` is the box to highlight around them.
    pub fn new(cells: Pattern, area: Rect, source: Source) -> Result<Self> {
        let image = FloatingImage { snapshot: cells.snapshot()?, area, states: cells.automaton().states() };
        Ok(Self { cells, image, source })
    }

    /// Floats `cells` and their box `area`, moved so that `cell` is at the cursor.
    pub fn anchored_at(cell: Cell, cells: &Pattern, area: &Rect, source: Source) -> Result<Self> {
        let [dx, dy] = cell.map(|at| -at);
        Self::new(cells.moved(dx.clone(), dy.clone())?, moved(area, &[dx, dy]), source)
    }

    /// Floats `cells`, with the centre of their box at the cursor.
    pub fn centred(cells: &Pattern, source: Source) -> Result<Self> {
        let area = cells.bounds().context("that pattern has no live cells")?;
        Self::anchored_at(centre(&area), cells, &area, source)
    }
}
