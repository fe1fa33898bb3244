//! Pixels from quadtrees. The cost follows the pixels, because a whole node beneath one pixel is just its density.

mod canvas;
mod caption;
mod files;
mod frame;
mod palette;
mod shade;
mod squares;
mod style;
mod tracks;

pub use canvas::Canvas;
pub use files::Animation;
pub use shade::{Shade, Viewport};
pub use style::{Style, Theme, Trail};

use crate::base::memory::Budget;
use crate::model::automaton::System;
use crate::planner::Moment;
use num_bigint::BigUint;

/// A [`Pattern`](crate::Pattern) as it was at one moment. It is independent of the pattern, so another thread may draw
/// it while the pattern runs on.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(crate) system: System,
    pub(crate) moment: Moment,
}

impl Snapshot {
    /// The generation that it was taken at.
    pub fn generation(&self) -> &BigUint {
        &self.moment.generation
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        self.moment.cells.bytes()
    }

    /// That of its pattern.
    fn budget(&self) -> &Budget {
        self.moment.cells.budget()
    }

    /// The red, green and blue that pictures use for a shade: its state's colour, on that of state 0.
    pub fn colour(&self, shade: Shade) -> [u8; 3] {
        let [ground, own] = [0, shade.state].map(|state| self.system.automaton.colour(state));
        palette::mix(ground, own, shade.brightness())
    }
}
