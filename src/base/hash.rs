//! Hashing with fixed keys, so that a run's counts and orders repeat.

pub(crate) const AHASH: ahash::RandomState = ahash::RandomState::with_seeds(
    0x243f_6a88_85a3_08d3,
    0x1319_8a2e_0370_7344,
    0xa409_3822_299f_31d0,
    0x082e_fa98_ec4e_6c89,
);

pub(crate) type Map<K, V> = hashbrown::HashMap<K, V, ahash::RandomState>;

pub(crate) fn new_map<K, V>() -> Map<K, V> {
    Map::with_hasher(AHASH)
}

pub(crate) fn digest(value: impl std::hash::Hash) -> u64 {
    AHASH.hash_one(value)
}
