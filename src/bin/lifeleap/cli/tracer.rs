//! Which generations a trail is made from.

use super::reshape::Reshape;
use lifeleap::{BigUint, Canvas, Pattern, Snapshot, Trail};
use num_integer::Integer;

/// A history has every one of so many generations at the start of a run, where most happens.
pub const OPENING: u32 = 10_000;
/// It looks at the rest the less often the longer that is, since a long stride is dear.
const LOOKS_TIMES_STEPS: u32 = 100_000_000;
pub const FEWEST_LOOKS: u32 = 100;
const STRIDE_BITS: u64 = 2;

/// A copy of the pattern that comes along behind the run, and stops between its frames.
pub struct Tracer {
    pattern: Pattern,
    /// The generation at which the first stride gives way to the second.
    turn: BigUint,
    strides: [BigUint; 2],
    /// So many generations before each frame are all visited.
    lead_in: u8,
}

impl Tracer {
    pub fn new(pattern: Pattern, end: &BigUint, trail: Trail, canvas: &Canvas) -> Self {
        if trail == Trail::Age {
            // Nothing before the lead-in can change an age.
            let strides = [end.clone(), end.clone()];
            return Self { pattern, turn: BigUint::ZERO, strides, lead_in: Trail::GENERATIONS };
        }
        let looks = u32::try_from(LOOKS_TIMES_STEPS / (end - pattern.generation() + 1u32)).unwrap_or(u32::MAX);
        let tracer = Self::with_looks(pattern, end, [OPENING, looks.max(FEWEST_LOOKS)]);
        // Light needs twice this long to cross a pixel.
        let least = (BigUint::from(1u32) << canvas.zoom() >> 1u32) | BigUint::from(1u32);
        Self { lead_in: Trail::GENERATIONS, strides: tracer.strides.map(|stride| stride.max(least.clone())), ..tracer }
    }

    /// With so many looks at the opening, and at the rest.
    pub fn with_looks(pattern: Pattern, end: &BigUint, [early, late]: [u32; 2]) -> Self {
        let turn = (pattern.generation() + OPENING).min(end.clone());
        // Each bit of a stride costs a jump, so it has few. An odd one sees both phases of a blinker.
        let strides = [(&turn - pattern.generation(), early), (end - &turn, late)].map(|(steps, looks)| {
            let stride = steps.div_ceil(&looks.into());
            let dropped = stride.bits().saturating_sub(STRIDE_BITS);
            (stride >> dropped << dropped) | BigUint::from(1u32)
        });
        Self { pattern, turn, strides, lead_in: 0 }
    }

    /// Visits the generations that come before a frame's.
    pub fn catch_up(
        &mut self,
        frame: &BigUint,
        mut visit: impl FnMut(&Pattern) -> lifeleap::Result<()>,
    ) -> lifeleap::Result<()> {
        while self.pattern.generation() < frame {
            visit(&self.pattern)?;
            let (now, lead_in) = (self.pattern.generation(), BigUint::from(self.lead_in));
            let (left, stride) = (frame - now, &self.strides[usize::from(*now >= self.turn)]);
            self.pattern.advance(if left > lead_in { (left - lead_in).min(stride.clone()) } else { 1u32.into() })?;
        }
        Ok(())
    }

    /// Shows `trace` the generations that come before a frame's.
    pub fn trace_up_to(
        &mut self,
        frame: &BigUint,
        reshape: &Reshape,
        mut trace: impl FnMut(&Snapshot) -> lifeleap::Result<()>,
    ) -> lifeleap::Result<()> {
        self.catch_up(frame, |passed| trace(&reshape.apply(passed)?.snapshot()?))
    }
}
