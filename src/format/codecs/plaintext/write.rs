//! Writes plaintext, with every row as wide as the bounding box.

use crate::base::error::Result;
use crate::format::values::PatternToWrite;
use crate::model::topology::Topology;
use num_traits::{ToPrimitive, Zero};
use std::io::{self, Write};

/// Writes the comments and the rows. An empty pattern is written as one dead cell.
pub(crate) fn write(out: &mut dyn Write, pattern: &PatternToWrite) -> Result<()> {
    let (tree, bounds) = pattern.bounds_within_limit(|_, bounds| &bounds.width * &bounds.height)?;
    pattern.metadata.write(out, ["!Name:", "!Author:", "!"])?;
    if !pattern.is_life_on_the_plane() {
        writeln!(out, "!Rule: {}", pattern.rule_notation())?;
    }
    if !pattern.generation.is_zero() {
        writeln!(out, "!Generation: {}", pattern.generation)?;
    }
    if !bounds.x.is_zero() || !bounds.y.is_zero() || pattern.system.topology != Topology::Plane {
        writeln!(out, "!Position: {},{}", bounds.x, bounds.y)?;
    }
    let Some(width @ 1..) = bounds.width.to_u64() else { return Ok(writeln!(out, ".")?) };
    let mut window = TextWindow { out, width, start: 0, text: Vec::new() };
    window.clear();
    pattern.store.for_each_run(tree, &bounds.start(), pattern.budget, |run| {
        let first = run.y * (width + 1) + run.x;
        Ok(window.draw(first, first + run.length)?)
    })?;
    let end = bounds.height.to_u64().unwrap_or(0) * (width + 1);
    window.draw(end, end)?;
    Ok(window.out.write_all(&window.text[..(end - window.start) as usize])?)
}

/// A buffer over part of the text of the rows. It starts out full of dead cells and line breaks, so that only the live
/// cells need drawing. When a cell lies beyond it, the buffer is written out and moves on.
struct TextWindow<'a> {
    out: &'a mut dyn Write,
    /// The number of cells in a row.
    width: u64,
    /// The offset of the buffer within the text of all the rows.
    start: u64,
    text: Vec<u8>,
}

impl TextWindow<'_> {
    /// The size of the buffer, which is small enough to stay in the cache.
    const BYTES: usize = 16 << 10;

    /// Fills the buffer with dead cells, and with a line break at the end of each row.
    fn clear(&mut self) {
        self.text.clear();
        self.text.resize(Self::BYTES, b'.');
        let first_end = (self.width - self.start % (self.width + 1)) as usize;
        self.text.iter_mut().skip(first_end).step_by(self.width as usize + 1).for_each(|end| *end = b'\n');
    }

    /// Draws live cells at the offsets `first..end` of the whole text. Calls must come in order.
    #[inline]
    fn draw(&mut self, first: u64, end: u64) -> io::Result<()> {
        loop {
            let [from, to] = [first, end].map(|at| (at.saturating_sub(self.start) as usize).min(Self::BYTES));
            self.text[from..to].fill(b'O');
            if end <= self.start + Self::BYTES as u64 {
                return Ok(());
            }
            self.out.write_all(&self.text)?;
            self.start += Self::BYTES as u64;
            self.clear();
        }
    }
}
