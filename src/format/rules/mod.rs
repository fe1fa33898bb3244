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
