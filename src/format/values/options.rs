//! The caller's choices about how a file is understood.

use super::format::Format;
use crate::model::automaton::Automaton;
use std::path::{Path, PathBuf};

/// How a pattern is read. Start from [`ReadOptions::default`] and change what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The file's format. With `None`, the format is detected from the content.
    pub format: Option<Format>,
    /// The directories to search for `.rule` files, before those in `LIFELEAP_RULES` and Golly's own.
    pub rule_directories: Vec<PathBuf>,
    /// The rule to use if the pattern's own rule is malformed, cannot be found, or lacks a state that the pattern has.
    pub fallback: Option<Automaton>,
    /// Whether to put the pattern on the plane if its own grid is malformed, or too small for it.
    pub falls_back_to_plane: bool,
    /// Whether the file was written by lifeleap 0.1, which gave a few rules another meaning. A macrocell file names the
    /// version that wrote it, and so does not need this.
    pub upgrade: bool,
}

impl ReadOptions {
    /// Returns a copy of these options that searches the directory of `file` for rules before any other directory.
    #[must_use]
    pub fn beside(&self, file: impl AsRef<Path>) -> Self {
        let own = file.as_ref().parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref());
        let others = self.rule_directories.iter().filter(|&other| other != own).cloned();
        Self { rule_directories: [own.to_owned()].into_iter().chain(others).collect(), ..self.clone() }
    }
}
