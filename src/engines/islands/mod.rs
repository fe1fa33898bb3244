//! The islands engine jumps any distance on a torus that is periodic everywhere, though not as a whole. Under some
//! rules a soup settles into thousands of oscillators with different periods. Their common period is astronomical, so
//! the torus never repeats, but each oscillator can be advanced on its own. The engine runs two-state rules only.
//!
//! Call a cell *quiet* while it repeats every two generations, and *active* otherwise. Active cells within two cells of
//! one another form an *island*, and the quiet cells that touch the island are its *border*.
//!
//! ```text
//!   . . . . . .      # active
//!   . b b b b .      b the border, which has neighbours in this island and in no other
//!   . b # # b .      . quiet cells that the border depends on
//!   . b b b b .
//!   . . . . . .
//! ```
//!
//! A quiet cell with only quiet neighbours stays quiet. So as long as every border stays quiet, each island can be run
//! alone until it repeats, and then advanced modulo its own period. If a border cell does not stay quiet, the island
//! has *escaped*. That cell is made active, which may join islands, and the larger island is run again from the start.
//! The result is therefore proved, and not guessed. What is learnt about the islands is kept from one jump to the next.
//!
//! | file | job |
//! |---|---|
//! | `mod.rs` | [`Islands`], which holds the cells between jumps |
//! | `map.rs` | cuts the torus into islands, and puts it together again. Read it first |
//! | `outline.rs` | finds the cells of one island |
//! | `orbit.rs` | runs one island alone, with `kernel::island`, and finds its period |

mod map;
mod orbit;
mod outline;
#[cfg(test)]
mod tests;

pub(crate) use map::{JumpRequest, WATCHED_STEPS};

use crate::base::error::Result;
use crate::base::memory::Budget;
use crate::kernel::Kernel;
use crate::model::bitmap::Bitmap;
use map::IslandMap;

/// The number of bitmaps of the torus that a jump needs: its start, its end, and those of the map.
pub(crate) const BITMAPS: u64 = 2 + map::BITMAPS;

/// The islands engine's cells.
pub(crate) struct Islands {
    bitmap: Bitmap,
    /// The islands that the last jump found, if there was the memory to keep them all.
    map: Option<IslandMap>,
}

impl Islands {
    pub fn new(bitmap: Bitmap) -> Self {
        Self { bitmap, map: None }
    }

    pub fn bitmap(&self) -> &Bitmap {
        &self.bitmap
    }

    /// Makes a jump. Returns false, and leaves the cells as they were, if the torus has not settled into islands or the
    /// jump was abandoned.
    pub fn jump(&mut self, request: JumpRequest, kernel: &Kernel, budget: &Budget) -> Result<bool> {
        let mut map = self.map.take().map_or_else(|| IslandMap::new(&self.bitmap, request.odd, kernel, budget), Ok)?;
        let Some(end) = map.solve(request, kernel)? else { return Ok(false) };
        (self.bitmap, self.map) = (end, map.is_complete.then_some(map));
        Ok(true)
    }

    /// Frees what is known about the islands. The next jump finds them again.
    pub fn free_spare_memory(&mut self) {
        self.map = None;
    }
}
