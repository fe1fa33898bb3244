//! The space that a pattern lives in: the endless plane, or a *grid* such as a torus.
//!
//! A [`Topology`] names the three common spaces directly, so that code can match on them. Every topology, those three
//! included, also has a general description as a tiling of the plane, which is in [`surface`](super::surface). Most of
//! a topology's methods are answered from that. Read `space.rs` first.
//!
//! | file | job |
//! |---|---|
//! | [`space`] | [`Topology`], and what engines ask of it |
//! | [`size`] | [`Size`], the sides and the position of a finite grid |
//! | [`notation`] | parsing and writing suffixes such as `:T30,20` |

mod notation;
mod size;
mod space;

pub(super) use notation::parse_suffix;
pub use size::Size;
pub(crate) use space::Edges;
pub use space::Topology;
