//! How a pattern repeats, in the terms that lifelib uses.

use crate::numbers::{Int, int};
use lifeleap::{BigUint, IdentityKind, Pattern, Result};
use std::ops::ControlFlow;

/// The period of a still life, an oscillator, a spaceship or a gun, and what else was found with it.
#[derive(Clone)]
pub struct Repetition {
    pub period: Int,
    /// How far the pattern moves in one period.
    pub displacement: (Int, Int),
    pub is_gun: bool,
    pub apgcode: Option<String>,
    /// The steps before the pattern starts to repeat. It is 0 for a gun.
    pub transient: BigUint,
}

impl Repetition {
    /// Watches `cells` for up to 2^(`maxexp` + 1) steps. Returns `None` unless they come to repeat, or are a gun.
    pub fn find(cells: &mut Pattern, maxexp: u32) -> Result<Option<Self>> {
        let found = cells.identify(BigUint::from(2u32) << maxexp, |_| ControlFlow::Continue(()))?;
        let (is_gun, transient) = (found.kind == IdentityKind::Gun, found.repeats.map(|repeats| repeats.transient));
        let Some((period, (dx, dy))) = found.period.zip(found.displacement).filter(|_| is_gun || transient.is_some())
        else {
            return Ok(None);
        };
        let (period, displacement, transient) = (int(period), (Int(dx), Int(dy)), transient.unwrap_or_default());
        Ok(Some(Self { period, displacement, is_gun, apgcode: found.apgcode, transient }))
    }

    /// Returns whether the pattern repeats from its current generation, and not only from a later one.
    pub fn is_immediate(&self) -> bool {
        self.transient == BigUint::ZERO
    }
}
