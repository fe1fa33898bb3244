//! Hashing with fixed keys, so that every run of one job gives the same counts and visits maps in the same order.

/// The hasher that the whole crate uses. Its keys are the first hexadecimal digits of pi's fraction.
pub(crate) const AHASH: ahash::RandomState = ahash::RandomState::with_seeds(
    0x243f_6a88_85a3_08d3,
    0x1319_8a2e_0370_7344,
    0xa409_3822_299f_31d0,
    0x082e_fa98_ec4e_6c89,
);

/// A hash map that is not counted against the memory limit. Make one with [`new_map`].
pub(crate) type FixedHashMap<K, V> = hashbrown::HashMap<K, V, ahash::RandomState>;

pub(crate) fn new_map<K, V>() -> FixedHashMap<K, V> {
    FixedHashMap::with_hasher(AHASH)
}

/// Returns the 64-bit hash of `value`.
pub(crate) fn hash_of(value: impl std::hash::Hash) -> u64 {
    AHASH.hash_one(value)
}
