//! Chooses the generations from which a picture's trail is made.
//!
//! A trail shows what happened between the frames, but a long run has too many generations to visit them all. So they
//! are sampled, and most closely where that shows most.
//!
//! ```text
//! start           opening_end                              frame
//! ||||||||||||||||      |      |      |      |      |  |||||
//!   the opening             the rest, in strides       the lead-in
//! ```

use crate::cli::options::reshape::ReshapeOptions;
use lifeleap::{BigUint, Canvas, Pattern, Snapshot, Trail};
use num_integer::Integer;

/// The length of a run's opening, where most happens. A history samples every generation of it, unless the canvas is
/// zoomed out.
pub const OPENING_STEPS: u32 = 10_000;
/// The rest of a run gets this many samples divided by the run's length. A longer run gets fewer, since each of its
/// strides costs more.
const SAMPLES_TIMES_STEPS: u32 = 100_000_000;
/// The least number of samples after the opening, however long the run is.
pub const FEWEST_SAMPLES: u32 = 100;
/// A stride is rounded down to this many leading bits, since each bit that is set costs a jump.
const STRIDE_BITS: u64 = 2;

/// A copy of the pattern that follows behind the run, and stops at generations between its frames.
pub struct TrailSampler {
    pattern: Pattern,
    /// The generation at which the first stride gives way to the second.
    opening_end: BigUint,
    /// The steps between samples in the opening, and in the rest.
    strides: [BigUint; 2],
    /// The number of generations just before each frame that are all visited.
    lead_in: u8,
}

impl TrailSampler {
    /// Returns a sampler for `trail` on `canvas`, which takes `pattern` to generation `end`.
    pub fn new(pattern: Pattern, end: &BigUint, trail: Trail, canvas: &Canvas) -> Self {
        if trail == Trail::Age {
            // Nothing before the lead-in can change an age.
            let strides = [end.clone(), end.clone()];
            return Self { pattern, opening_end: BigUint::ZERO, strides, lead_in: Trail::GENERATIONS };
        }
        let samples = u32::try_from(SAMPLES_TIMES_STEPS / (end - pattern.generation() + 1u32)).unwrap_or(u32::MAX);
        let sampler = Self::with_samples(pattern, end, [OPENING_STEPS, samples.max(FEWEST_SAMPLES)]);
        // Nothing crosses a pixel in less than twice this many steps, so a shorter stride would show little more.
        let least = (BigUint::from(1u32) << canvas.zoom() >> 1u32) | BigUint::from(1u32);
        Self {
            lead_in: Trail::GENERATIONS,
            strides: sampler.strides.map(|stride| stride.max(least.clone())),
            ..sampler
        }
    }

    /// Returns a sampler that takes about `early` samples in the opening and `late` in the rest, and has no lead-in.
    pub fn with_samples(pattern: Pattern, end: &BigUint, [early, late]: [u32; 2]) -> Self {
        let opening_end = (pattern.generation() + OPENING_STEPS).min(end.clone());
        // A stride is made odd, so that the samples see both phases of a blinker.
        let strides =
            [(&opening_end - pattern.generation(), early), (end - &opening_end, late)].map(|(steps, samples)| {
                let stride = steps.div_ceil(&samples.into());
                let dropped = stride.bits().saturating_sub(STRIDE_BITS);
                (stride >> dropped << dropped) | BigUint::from(1u32)
            });
        Self { pattern, opening_end, strides, lead_in: 0 }
    }

    /// Advances to generation `frame`, and calls `visit` with each sample before that.
    pub fn catch_up(
        &mut self,
        frame: &BigUint,
        mut visit: impl FnMut(&Pattern) -> lifeleap::Result<()>,
    ) -> lifeleap::Result<()> {
        while self.pattern.generation() < frame {
            visit(&self.pattern)?;
            let (now, lead_in) = (self.pattern.generation(), BigUint::from(self.lead_in));
            let (left, stride) = (frame - now, &self.strides[usize::from(*now >= self.opening_end)]);
            self.pattern.advance(if left > lead_in { (left - lead_in).min(stride.clone()) } else { 1u32.into() })?;
        }
        Ok(())
    }

    /// Advances to generation `frame`, and calls `trace` with a reshaped snapshot of each sample before that.
    pub fn trace_up_to(
        &mut self,
        frame: &BigUint,
        reshape: &ReshapeOptions,
        mut trace: impl FnMut(&Snapshot) -> lifeleap::Result<()>,
    ) -> lifeleap::Result<()> {
        self.catch_up(frame, |passed| trace(&reshape.apply(passed)?.snapshot()?))
    }
}
