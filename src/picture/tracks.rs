//! For how long each pixel of a viewport has been as it is.

use super::{Shade, Trail, Viewport};
use crate::base::error::Result;
use crate::base::memory::{Budget, Buffer};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

#[derive(Debug)]
pub(super) struct Tracks {
    viewport: Viewport,
    generation: BigUint,
    spots: Buffer<Spot>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spot {
    state: u8,
    /// The generations in that state, up to [`Trail::GENERATIONS`]. None if it has always been dead.
    pub age: Option<u8>,
}

impl Tracks {
    /// With no rows yet.
    pub fn new(viewport: &Viewport, generation: &BigUint, budget: &Budget) -> Result<Self> {
        let mut spots = Buffer::new(budget);
        spots.room_for(viewport.width * viewport.height)?;
        Ok(Self { viewport: viewport.clone(), generation: generation.clone(), spots })
    }

    /// Adds the next rows, and returns them. They carry on from earlier tracks, whose viewport may have been elsewhere.
    pub fn add(&mut self, earlier: Option<&Self>, shades: &[Shade]) -> &[Spot] {
        let Self { viewport, generation, spots } = self;
        let (&Viewport { zoom, width, height, .. }, first) = (&*viewport, spots.len());
        let earlier = earlier.filter(|earlier| earlier.generation <= *generation).and_then(|earlier| {
            let moved = [(&viewport.x, &earlier.viewport.x), (&viewport.y, &earlier.viewport.y)];
            let [dx, dy] = moved.map(|(now, then)| ((now >> zoom) - (then >> zoom)).to_isize());
            Some((&earlier.spots[..], [dx?, dy?], (&*generation - &earlier.generation).to_u8().unwrap_or(u8::MAX)))
        });
        let (old, [dx, dy], elapsed) = earlier.unwrap_or_default();
        for (y, row) in (first / width..).zip(shades.chunks(width)) {
            let old_row = y.checked_add_signed(dy).filter(|&y| y < height).and_then(|y| old.chunks(width).nth(y));
            let old_row = old_row.unwrap_or_default();
            spots.as_vec().extend(row.iter().enumerate().map(|(x, &Shade { state, .. })| {
                let old = old_row.get(x.wrapping_add_signed(dx)).copied().unwrap_or_default();
                let older = old.age.map(|age| age.saturating_add(elapsed).min(Trail::GENERATIONS));
                Spot { state, age: if state == old.state { older } else { Some(0) } }
            }));
        }
        &spots[first..]
    }
}
