//! For how long each pixel of a viewport has been in its present state. A picture's trail is drawn from that.

use super::{Shade, Trail, Viewport};
use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The age of every pixel of a viewport at one generation.
#[derive(Debug)]
pub(super) struct PixelAges {
    viewport: Viewport,
    generation: BigUint,
    /// The pixels that have been added so far, in reading order.
    pixels: BudgetVec<PixelAge>,
}

/// One pixel's state, and its age.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PixelAge {
    state: u8,
    /// The generations that it has spent in that state, up to [`Trail::GENERATIONS`]. `None` if it has always been
    /// dead.
    pub age: Option<u8>,
}

impl PixelAges {
    /// Returns a record with no rows yet, and with room for all those of `viewport`.
    pub fn new(viewport: &Viewport, generation: &BigUint, budget: &Budget) -> Result<Self> {
        let mut pixels = BudgetVec::new(budget);
        pixels.reserve(viewport.width * viewport.height)?;
        Ok(Self { viewport: viewport.clone(), generation: generation.clone(), pixels })
    }

    /// Appends the rows whose `shades` are given, and returns their ages. A pixel whose state is the same as in
    /// `earlier` goes on ageing from there. The earlier viewport may have been elsewhere, but must have had the same
    /// size and zoom.
    pub fn add(&mut self, earlier: Option<&Self>, shades: &[Shade]) -> &[PixelAge] {
        let Self { viewport, generation, pixels } = self;
        let (&Viewport { zoom, width, height, .. }, first) = (&*viewport, pixels.len());
        let earlier = earlier.filter(|earlier| earlier.generation <= *generation).and_then(|earlier| {
            let moved = [(&viewport.x, &earlier.viewport.x), (&viewport.y, &earlier.viewport.y)];
            let [dx, dy] = moved.map(|(now, then)| ((now >> zoom) - (then >> zoom)).to_isize());
            Some((&earlier.pixels[..], [dx?, dy?], (&*generation - &earlier.generation).to_u8().unwrap_or(u8::MAX)))
        });
        let (old, [dx, dy], elapsed) = earlier.unwrap_or_default();
        for (y, row) in (first / width..).zip(shades.chunks(width)) {
            let old_row = y.checked_add_signed(dy).filter(|&y| y < height).and_then(|y| old.chunks(width).nth(y));
            let old_row = old_row.unwrap_or_default();
            pixels.as_vec().extend(row.iter().enumerate().map(|(x, &Shade { state, .. })| {
                let old = old_row.get(x.wrapping_add_signed(dx)).copied().unwrap_or_default();
                let older = old.age.map(|age| age.saturating_add(elapsed).min(Trail::GENERATIONS));
                PixelAge { state, age: if state == old.state { older } else { Some(0) } }
            }));
        }
        &pixels[first..]
    }
}
