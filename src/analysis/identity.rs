//! What a pattern is, or becomes.

use super::period::{Period, PeriodKind};
use num_bigint::{BigInt, BigUint};
use std::collections::BTreeMap;
use strum::{Display, IntoStaticStr};

/// What [`Pattern::identify`](crate::Pattern::identify) found. A fact that does not apply is `None`, or empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Identity {
    /// What such a pattern is called.
    pub kind: IdentityKind,
    /// Whether the kind is proved, or only observed.
    pub evidence: Option<Evidence>,
    /// For how many steps the pattern was watched.
    pub steps: u64,
    /// Whether the caller ended the search, which might otherwise have found more.
    pub is_called_off: bool,
    /// Whether more memory might have let the search find more, or take the pattern apart.
    pub has_lacked_memory: bool,
    /// Catagolue's name for a still life, an oscillator or a spaceship. A very large one's starts with `ov_`.
    pub apgcode: Option<String>,
    /// The fewest steps after which the pattern, or its ash, is the same again, apart from its place and what it emits.
    pub period: Option<BigUint>,
    /// How far east and south the pattern moves in one period.
    pub displacement: Option<(BigInt, BigInt)>,
    /// How the pattern repeats as a whole, if it ever does.
    pub repeats: Option<Period>,
    /// The steps after which the pattern is only periodic objects that never meet again.
    pub lifespan: Option<u64>,
    /// The number of live cells at the end of the lifespan.
    pub population: Option<BigUint>,
    /// The objects at the end of the lifespan, in reading order.
    pub objects: Vec<Object>,
    /// How many objects of each apgcode a gun or a puffer adds in a period.
    pub emits: BTreeMap<String, u64>,
    /// The exponent of growth: the population is proportional to the time raised to this power.
    pub growth: Option<f64>,
}

/// What a pattern is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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
    /// How far east it moves in one period.
    pub dx: i64,
    /// How far south it moves in one period.
    pub dy: i64,
    /// How far east and south of (x, y) each cell is. There are none if it is too large to have been taken apart.
    pub cells: Vec<(i64, i64)>,
}

/// The value of one of the [fields](Identity::fields) of an answer. `None` means that the field does not apply.
#[derive(Clone, Debug, PartialEq)]
pub enum Field<'a> {
    /// A word or a code.
    Text(Option<&'a str>),
    /// A whole number.
    Integer(Option<BigInt>),
    /// An estimate.
    Real(Option<f64>),
    /// Whether something unusual happened.
    Flag(bool),
    /// How many objects have each apgcode.
    Counts(Option<BTreeMap<&'a str, u64>>),
    /// Objects, each of which has [fields](Object::fields) of its own.
    Objects(Option<&'a [Object]>),
}

fn integer(number: Option<impl Into<BigInt>>) -> Field<'static> {
    Field::Integer(number.map(Into::into))
}

impl Object {
    /// Returns all but the cells, under the names that the command's JSON and Python's dict give them.
    pub fn fields(&self) -> Vec<(&'static str, Field<'_>)> {
        vec![
            ("apgcode", Field::Text(Some(&self.apgcode))),
            ("x", integer(Some(self.x.clone()))),
            ("y", integer(Some(self.y.clone()))),
            ("period", integer(Some(self.period))),
            ("dx", integer(Some(self.dx))),
            ("dy", integer(Some(self.dy))),
        ]
    }
}

impl Identity {
    /// Returns how many of the objects have each apgcode.
    pub fn census(&self) -> BTreeMap<&str, u64> {
        let mut counts = BTreeMap::new();
        self.objects.iter().for_each(|object| *counts.entry(object.apgcode.as_str()).or_default() += 1);
        counts
    }

    /// Returns the facts as a flat list, under the names that the command's JSON and Python's dict give them.
    pub fn fields(&self) -> Vec<(&'static str, Field<'_>)> {
        let (repeats, has_settled) = (self.repeats.as_ref(), self.lifespan.is_some());
        let (dx, dy) = self.displacement.clone().unzip();
        let emits = self.emits.iter().map(|(apgcode, &count)| (apgcode.as_str(), count));
        vec![
            ("kind", Field::Text(Some(self.kind.into()))),
            ("evidence", Field::Text(self.evidence.map(Into::into))),
            ("apgcode", Field::Text(self.apgcode.as_deref())),
            ("period", integer(self.period.clone())),
            ("dx", integer(dx)),
            ("dy", integer(dy)),
            ("transient", integer(repeats.map(|repeats| repeats.transient.clone()))),
            ("exact_period", integer(repeats.and_then(|repeats| repeats.exact_period.clone()))),
            ("lifespan", integer(self.lifespan)),
            ("population", integer(self.population.clone())),
            ("growth", Field::Real(self.growth)),
            ("steps", integer(Some(self.steps))),
            ("emits", Field::Counts((!self.emits.is_empty()).then(|| emits.collect()))),
            ("census", Field::Counts(has_settled.then(|| self.census()))),
            ("timed_out", Field::Flag(self.is_called_off)),
            ("lacked_memory", Field::Flag(self.has_lacked_memory)),
            ("objects", Field::Objects(has_settled.then_some(&self.objects))),
        ]
    }

    /// Returns the identity of a pattern of which only the period is known.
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
