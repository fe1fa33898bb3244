//! What is known about a pattern apart from its cells and its rule.

use crate::format::{FileMetadata, Format, MetadataText};
use std::sync::Arc;

/// A pattern's name, author and comments, and what was found out in reading it. See [`Pattern::metadata`].
///
/// Bytes that are not UTF-8 show here as U+FFFD, but are written back as they were read.
///
/// [`Pattern::metadata`]: crate::Pattern::metadata
#[derive(Clone)]
pub struct Metadata {
    pub(super) file: Arc<FileMetadata>,
    pub(super) format: Option<Format>,
    /// The n and the m of the contest input that the pattern was read from.
    pub(super) contest_steps: Option<[u64; 2]>,
    pub(super) warnings: Vec<String>,
}

impl std::fmt::Debug for Metadata {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Metadata").field("name", &self.name()).finish_non_exhaustive()
    }
}

impl Metadata {
    /// Returns the pattern's name.
    pub fn name(&self) -> Option<&str> {
        self.file.name.as_ref().map(|name| &*name.text)
    }

    /// Returns who found the pattern.
    pub fn author(&self) -> Option<&str> {
        self.file.author.as_ref().map(|author| &*author.text)
    }

    /// Returns the lines of its comments.
    pub fn comments(&self) -> &[String] {
        self.file.comments.as_slice()
    }

    /// Returns the format that the pattern was read from, if it was read.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// Returns a sentence for the user about each thing that was left out in reading the pattern.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Names the pattern. Control characters are replaced.
    pub fn set_name(&mut self, name: &str) {
        Arc::make_mut(&mut self.file).name = Some(MetadataText::new(name.trim().as_bytes()));
    }

    /// Adds the lines of `text` to the comments. Control characters are replaced.
    pub fn add_comment(&mut self, text: &str) {
        text.lines()
            .for_each(|line| Arc::make_mut(&mut self.file).comments.push(&FileMetadata::sanitise(line.as_bytes())));
    }
}
