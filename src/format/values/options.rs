//! A reader's say in how a file is understood.

use super::format::Format;
use crate::model::automaton::Automaton;
use std::path::{Path, PathBuf};

/// How a pattern is read. Start from [`ReadOptions::default`] and change what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The file's format. `None` tells it from the content.
    pub format: Option<Format>,
    /// Where to look for `.rule` files, before those in `LIFELEAP_RULES` and Golly's own.
    pub rule_directories: Vec<PathBuf>,
    /// What a pattern is read under if its own rule is malformed, cannot be found, or lacks some of its states.
    pub fallback: Option<Automaton>,
    /// Whether a pattern is read on the plane if its own grid is malformed, or too small for it.
    pub falls_back_to_plane: bool,
    /// Whether lifeleap 0.1 wrote the file, which means something else by a few rules. A macrocell file says so itself.
    pub upgrade: bool,
}

impl ReadOptions {
    /// The same, but the directory of a file is searched first.
    #[must_use]
    pub fn beside(&self, file: impl AsRef<Path>) -> Self {
        let own = file.as_ref().parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref());
        let others = self.rule_directories.iter().filter(|&other| other != own).cloned();
        Self { rule_directories: [own.to_owned()].into_iter().chain(others).collect(), ..self.clone() }
    }
}
