//! Circuits with more than two states. Their cells are held as *layers*: a bitmap for each bit of the state, or for
//! each species.
//!
//! A step of Generations, History or WireWorld has three stages. It marks the cells that count as neighbours, runs an
//! ordinary two-state circuit over the marks, and then updates the layers with a few more gates. Species add up their
//! neighbours themselves. Every engine describes its cells as [`StridedLayers`], so each family is written only once.
//!
//! | file | job |
//! |---|---|
//! | `rule.rs` | [`LayerRule`], which says what a family adds to its two-state circuit. Read it first |
//! | `strided.rs` | [`StridedLayers`], which says where the cells are |
//! | `update.rs` | the loops of Generations, History and WireWorld |
//! | `species.rs` | the loop for species |

mod rule;
mod species;
mod strided;
mod update;

pub(super) use rule::LayerRule;
pub(crate) use strided::StridedLayers;
pub(super) use update::{MarkStateOne, Update};
