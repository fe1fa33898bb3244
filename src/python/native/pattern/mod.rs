//! The Python class `Pattern`, which is [`PyPattern`] here. It wraps the library's [`lifeleap::Pattern`], and a
//! variable of that type is called `cells`.
//!
//! Read `class.rs` first. Each of the files below it in the table adds a group of methods to the class.
//!
//! | file | job |
//! |---|---|
//! | `repetition.rs` | a period and a displacement, which the class remembers once they are found |
//! | `class.rs` | the class's data, and how its methods reach the cells |
//! | `constructors.rs` | `Pattern(...)`, `from_array`, `from_coords`, `soup` and copies |
//! | `properties.rs` | `population`, `bounding_box`, `rule`, `digest`, `stats` and the like |
//! | `indexing.rs` | square brackets, `coords` and `to_array` |
//! | `running.rs` | `advance`, `until_hit` and `series` |
//! | `algebra.rs` | moves, turns, operators, `match`, `replace` and `components` |
//! | `analysis.rs` | `period`, `apgcode`, `oscar` and `identify` |
//! | `files.rs` | `load`, `save`, text, pictures and pickles |

mod algebra;
mod analysis;
mod class;
mod constructors;
mod files;
mod indexing;
mod properties;
mod repetition;
mod running;

pub use class::PyPattern;
pub use constructors::soup;
pub use files::{_unpickle, load};
