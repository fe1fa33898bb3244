//! Parses the neighbour counts for a species' birth or survival, which may be written `[2, 3]`, `"2-3"` or `[1,
//! "5-8"]`.

use crate::model::species::parse_counts;
use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Unexpected, Visitor};
use std::collections::BTreeSet;
use std::fmt;

/// A set of counts. It is its own serde visitor.
#[derive(Default)]
pub(super) struct Counts(pub BTreeSet<u32>);

impl<'de> Deserialize<'de> for Counts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Counts {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("counts such as [2, 3] or \"2-3\"")
    }

    fn visit_i64<E: Error>(self, count: i64) -> Result<Self, E> {
        let refusal = |_| E::invalid_value(Unexpected::Signed(count), &self);
        Ok(Self([count.try_into().map_err(refusal)?].into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        parse_counts(text).map(Self).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Self(more)) = list.next_element()? {
            self.0.extend(more);
        }
        Ok(self)
    }
}
