//! Two-state rules on 3 x 3 cells, such as Conway's Life.
//!
//! Nine cells can be arranged in 512 ways, and a [`Rule`] is just a table with one bit for each: whether the centre is
//! alive a generation later. Every notation is parsed into that one form, so two rules are equal exactly when they
//! behave alike, and nothing else in the crate needs to know how a rule was written. Read `neighbourhood.rs` and then
//! `outcomes.rs`.
//!
//! | file | job |
//! |---|---|
//! | [`neighbourhood`] | how arrangements are numbered; the Moore, hexagonal and von Neumann neighbourhoods |
//! | [`outcomes`] | [`Rule`] itself |
//! | [`counts`] | the birth and survival counts of a rule that only counts its neighbours |
//! | [`notation`] | parsing and displaying B/S notation, MAP strings and Wolfram's numbers |
//! | [`hensel`], [`hexagonal`] | the letters that may follow a count, as in `B2-a/S12` |
//! | [`names`] | well-known names, such as `HighLife` |
//! | [`marked`] | the two-state rule beneath History and Super |

mod counts;
mod hensel;
mod hexagonal;
pub(crate) mod marked;
pub(crate) mod names;
mod neighbourhood;
pub(crate) mod notation;
mod outcomes;

pub(crate) use counts::NeighbourCounts;
pub(crate) use neighbourhood::{CENTRE, Neighbourhood};
pub use outcomes::Rule;
