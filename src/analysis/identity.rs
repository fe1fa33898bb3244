//! What a pattern is, or becomes.

use super::period::{Period, PeriodKind};
use num_bigint::{BigInt, BigUint};
use std::collections::BTreeMap;

/// What [`Pattern::identify`](crate::Pattern::identify) found. A fact that does not apply is `None`, or empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Identity {
    /// What such a pattern is called.
    pub kind: IdentityKind,
    /// How sure that is.
    pub evidence: Option<Evidence>,
    /// For how many steps it was watched.
    pub steps: u64,
    /// Whether the caller ended the search, which might otherwise have found more.
    pub is_called_off: bool,
    /// Whether more memory might have let it find more, or take the pattern apart.
    pub has_lacked_memory: bool,
    /// Catagolue's name for a still life, an oscillator or a spaceship. A very large one's starts with `ov_`.
    pub apgcode: Option<String>,
    /// The fewest steps after which it, or what it settles into, is the same again but for its place and what it emits.
    pub period: Option<BigUint>,
    /// How far east and south it moves in that time.
    pub displacement: Option<(BigInt, BigInt)>,
    /// How it repeats as a whole, if it comes to that.
    pub repeats: Option<Period>,
    /// The steps after which it is only objects that repeat, and never meet again.
    pub lifespan: Option<u64>,
    /// The live cells then.
    pub population: Option<BigUint>,
    /// The objects then, in reading order.
    pub objects: Vec<Object>,
    /// How many objects of each apgcode a gun or a puffer adds in a period.
    pub emits: BTreeMap<String, u64>,
    /// The power of the time to which its population is proportional.
    pub growth: Option<f64>,
}

/// What a pattern is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IdentityKind {
    /// It ends as nothing.
    Dies,
    /// It never changes.
    Still,
    /// It repeats in place.
    Oscillator,
    /// It repeats in another place.
    Spaceship,
    /// It ends as objects that never meet again.
    Settles,
    /// It repeats in place, and sends out spaceships.
    Gun,
    /// It repeats in another place, and leaves objects behind or sends them out.
    Puffer,
    /// Its population grows in some other way.
    Grows,
    /// None of these was seen.
    #[default]
    Unknown,
}

/// How sure an answer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// It holds for ever.
    Proved,
    /// It held for as long as it was watched.
    Observed,
}

/// A still life, an oscillator or a spaceship, in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// Catagolue's name for it.
    pub apgcode: String,
    /// Its westmost column.
    pub x: BigInt,
    /// Its northmost row.
    pub y: BigInt,
    /// The fewest steps after which it is the same again.
    pub period: u64,
    /// How far east it moves in that time.
    pub dx: i64,
    /// How far south it moves in that time.
    pub dy: i64,
    /// How far east and south of (x, y) each cell is. There are none if it is too large to have been taken apart.
    pub cells: Vec<(i64, i64)>,
}

impl Identity {
    /// How many of the objects have each apgcode.
    pub fn census(&self) -> BTreeMap<&str, u64> {
        let mut counts = BTreeMap::new();
        self.objects.iter().for_each(|object| *counts.entry(object.apgcode.as_str()).or_default() += 1);
        counts
    }

    /// No more than its period says.
    pub(super) fn of_period(found: Period) -> Self {
        let kind = match found.kind {
            PeriodKind::Dies => IdentityKind::Dies,
            PeriodKind::Still => IdentityKind::Still,
            PeriodKind::Oscillator => IdentityKind::Oscillator,
            PeriodKind::Spaceship => IdentityKind::Spaceship,
        };
        let (period, displacement) = (Some(found.period.clone()), Some((found.dx.clone(), found.dy.clone())));
        Self { kind, evidence: Some(Evidence::Proved), period, displacement, repeats: Some(found), ..Self::default() }
    }
}
