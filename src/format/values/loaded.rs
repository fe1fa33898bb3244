//! The result of reading a file.

use super::metadata::FileMetadata;
use crate::model::automaton::System;
use crate::model::rect::Rect;
use crate::quadtree::{Store, Tree};
use num_bigint::BigUint;

/// A pattern that has been read from a file.
pub(crate) struct LoadedPattern {
    /// The store that holds the nodes of `layers`.
    pub store: Store,
    /// A tree for each layer of the shown cells, which are the cells as the user sees them.
    pub layers: Vec<Tree>,
    /// The rule and the grid.
    pub system: System,
    pub generation: BigUint,
    pub metadata: FileMetadata,
    /// The box that the file says its pattern fills, dead margins included.
    pub declared_box: Option<Rect>,
    /// The number of steps (n) and the interval between frames (m), if the file was a contest input.
    pub contest_steps: Option<[u64; 2]>,
    /// Messages for the user about anything that was doubtful or was left out.
    pub warnings: Vec<String>,
    /// A description of anything else in the file, such as "a second pattern", that would be lost if this pattern were
    /// written over it.
    pub unread: Option<&'static str>,
}
