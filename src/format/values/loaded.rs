use super::metadata::About;
use crate::model::automaton::System;
use crate::model::topology::Rect;
use crate::quadtree::{Store, Tree};
use num_bigint::BigUint;

/// What a file held.
pub(crate) struct Loaded {
    pub store: Store,
    /// The shown cells.
    pub layers: Vec<Tree>,
    pub system: System,
    pub generation: BigUint,
    pub about: About,
    /// The box that the file says its pattern fills, dead margins included.
    pub frame: Option<Rect>,
    /// The n and the m of a contest input.
    pub contest_steps: Option<[u64; 2]>,
    pub warnings: Vec<String>,
    /// What the file has besides, and would lose if the pattern were written over it.
    pub unread: Option<&'static str>,
}
