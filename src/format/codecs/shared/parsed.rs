//! The result of a format's reader, which `input/resolve.rs` turns into a finished pattern.

use crate::base::error::Error;
use crate::format::rules::RuleFile;
use crate::format::values::LoadedPattern;

/// A file that has been parsed, but whose rule has not been looked up yet.
pub(crate) struct ParsedFile {
    /// The pattern so far. If the file names a rule, the automaton here is still the default one, and the layers are
    /// the bits of the cells' states.
    pub loaded: LoadedPattern,
    pub rule_info: RuleInfo,
}

/// All that a file says about its rule.
#[derive(Default)]
pub(crate) struct RuleInfo {
    /// The rule's name or notation, with any grid, and the number of its line.
    pub rule: Option<(String, u64)>,
    /// The values of unknown keys and the remarks in an RLE's header, each with the number of its line. If the file
    /// names no rule, these are checked in case one was meant as the rule.
    pub ignored_values: Vec<(String, u64)>,
    /// The reason why the rule cannot be used, if the reader already knows one.
    pub fault: Option<Error>,
    /// The rules that are defined inside the file.
    pub carried: Vec<RuleFile>,
    /// Each state above 1 that was higher than all before it, with the number of its line. This is enough to find the
    /// first cell whose state a rule lacks.
    pub highest_states: Vec<(u8, u64)>,
    /// Whether the file says that lifeleap 0.1 wrote it.
    pub needs_upgrade: bool,
}
