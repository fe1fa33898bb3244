//! Finds a rule by its name, and compiles Golly's `.rule` files. `docs/rules.md` describes them for users.
//!
//! A rule is written either in a notation such as `B3/S23`, which `model/` parses, or as a name. A name usually refers
//! to a file `NAME.rule`. A pattern file may also *carry* its rule, by having the text of that file inside it.
//!
//! Read `finder.rs` first.
//!
//! | file | job |
//! |---|---|
//! | `finder.rs` | searches for a name, and compiles the file that it finds |
//! | `file.rs` | holds the text of a `.rule` file, and splits it into sections |
//! | `table.rs` | parses a `@TABLE` section |
//! | `tree.rs` | parses a `@TREE` section |
//! | `names.rs` | tells the name of a rule from prose and from a path |
//! | `carried.rs` | gives the text of the rule that a pattern file must carry |

mod carried;
mod file;
mod finder;
mod names;
mod table;
mod tree;

pub(crate) use carried::rule_to_carry;
pub(crate) use file::RuleFile;
pub(crate) use finder::RuleFinder;
pub(crate) use names::{may_name_rule, without_remark};
