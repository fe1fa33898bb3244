use crate::base::error::Error;
use crate::format::rules::RuleFile;
use crate::format::values::Loaded;

/// A file that has been read.
pub(crate) struct ParsedFile {
    /// If the file names its rule, the automaton is not yet that, and the layers are the bits of the states.
    pub loaded: Loaded,
    pub rule_info: RuleInfo,
}

/// What a file says of its automaton.
#[derive(Default)]
pub(crate) struct RuleInfo {
    /// With any grid, and its line.
    pub rule: Option<(String, u64)>,
    /// What stands in an RLE's header that names no rule, and so must not be one. Each has its line.
    pub ignored_values: Vec<(String, u64)>,
    /// Why the rule cannot be had, if the reader knows.
    pub fault: Option<Error>,
    pub carried: Vec<RuleFile>,
    /// Each state above 1 that is higher than all before it, with its line.
    pub highest_states: Vec<(u8, u64)>,
    /// Whether the file says that lifeleap 0.1 wrote it.
    pub needs_upgrade: bool,
}
