//! The error for a name that is none of an enum's. `strum` derives the names themselves.

use crate::base::error::{Error, quoted};
use strum::VariantNames;

/// Returns the error for a name that was `given`, but is not among `names`.
pub(crate) fn none_of(names: &[&str], given: &str) -> Error {
    Error::malformed(format!("{} is none of {}", quoted(given), names.join(", ")))
}

/// Returns the error for a name that was `given`, but is no variant of `T`.
pub(crate) fn unknown<T: VariantNames>(given: &str) -> Error {
    none_of(T::VARIANTS, given)
}
