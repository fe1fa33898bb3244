//! For how long each pixel of a viewport has been as it is.

use super::{Shade, Trail, Viewport};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

#[derive(Clone, Debug)]
pub(super) struct Tracks {
    viewport: Viewport,
    generation: BigUint,
    pub spots: Vec<Spot>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spot {
    state: u8,
    /// The generations in that state, up to [`Trail::GENERATIONS`]. None if it has always been dead.
    pub age: Option<u8>,
}

impl Tracks {
    /// Carries on from earlier tracks, whose viewport may have been elsewhere.
    pub fn new(earlier: Option<&Self>, viewport: Viewport, shades: &[Shade], generation: &BigUint) -> Self {
        let Viewport { zoom, width, height, .. } = viewport;
        let earlier = earlier.filter(|earlier| earlier.generation <= *generation).and_then(|earlier| {
            let moved = [(&viewport.x, &earlier.viewport.x), (&viewport.y, &earlier.viewport.y)];
            let [dx, dy] = moved.map(|(now, then)| ((now >> zoom) - (then >> zoom)).to_isize());
            Some((&earlier.spots[..], [dx?, dy?], (generation - &earlier.generation).to_u8().unwrap_or(u8::MAX)))
        });
        let (old, [dx, dy], elapsed) = earlier.unwrap_or_default();
        let mut spots = Vec::with_capacity(shades.len());
        for (y, row) in shades.chunks(width).enumerate() {
            let old_row = y.checked_add_signed(dy).filter(|&y| y < height).and_then(|y| old.chunks(width).nth(y));
            let old_row = old_row.unwrap_or_default();
            spots.extend(row.iter().enumerate().map(|(x, &Shade { state, .. })| {
                let old = old_row.get(x.wrapping_add_signed(dx)).copied().unwrap_or_default();
                let older = old.age.map(|age| age.saturating_add(elapsed).min(Trail::GENERATIONS));
                Spot { state, age: if state == old.state { older } else { Some(0) } }
            }));
        }
        Self { viewport, generation: generation.clone(), spots }
    }
}
