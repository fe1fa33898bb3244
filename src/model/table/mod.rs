//! Rules with up to 256 states that may be any function of 3 x 3 cells: those of `.rule` files, and some built-in ones.
//!
//! A full table would be far too large, since nine cells have up to 256^9 combinations of states. So a [`RuleTable`]
//! holds its function as a decision diagram, which reads the cells one at a time. If even that would be too large, it
//! keeps the file's list of transitions and searches it. Read `diagram.rs` first, and then `wireworld.rs` for an
//! example of its use.
//!
//! | file | job |
//! |---|---|
//! | [`diagram`] | decision diagrams, and building one from a function |
//! | [`masks`] | the slower form: a list of transitions as bit masks |
//! | [`lookup`] | [`RuleTable`], which holds either form with the rule's name, colours and symmetries |
//! | [`transitions`] | compiling the transitions of a `.rule` file into either form |
//! | [`mod@wireworld`] | WireWorld |
//! | [`von_neumann`] | JvN29, Nobili32 and Hutton32 |
//! | [`super_family`] | the Super family, such as `LifeSuper` |

mod diagram;
mod lookup;
mod masks;
mod super_family;
mod transitions;
pub(super) mod von_neumann;
mod wireworld;

pub(crate) use diagram::DecisionDiagram;
pub(crate) use lookup::{MOORE, RuleTable, TableForm, VON_NEUMANN, gradient};
pub(crate) use masks::TransitionMasks;
pub(crate) use super_family::super_rule;
pub(crate) use transitions::{StateSet, TableBuilder};
pub(super) use wireworld::wireworld;
