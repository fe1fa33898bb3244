//! Keeps the work of a run that goes wrong.
//!
//! The cells are saved in the output file if that is possible, and otherwise as macrocell in a fallback file. The error
//! then says where they are, and how to finish the run from there.

use super::arguments::Arguments;
use crate::cli::options::output::OutputOptions;
use crate::cli::options::schedule::FrameCursor;
use crate::cli::support::failure::{io_cause, is_closed_pipe, with_more};
use crate::cli::support::fallback::FallbackFile;
use lifeleap::{Error, Format, Pattern, replaced_file};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// If the output's format refuses the result of a run that took longer than this, the result is saved as macrocell. A
/// shorter run is easily made again, and is not worth a stray file.
const WORTH_KEEPING: Duration = Duration::from_secs(5);

/// Returns whether `error` stops a run from outside, and leaves the pattern at a finished generation that can be saved.
pub fn leaves_something_to_save(error: &Error) -> bool {
    matches!(error, Error::Interrupted | Error::OutOfMemory { .. } | Error::RecordFull { .. } | Error::Gpu(_))
}

/// Saves the cells of one run when something goes wrong.
pub struct Rescue<'a> {
    output: &'a OutputOptions,
    fallback: FallbackFile<'a>,
    started: Instant,
    has_checkpoints: bool,
    /// Whether the frames are cropped, turned or moved. The cells that are saved here never are.
    is_reshaped: bool,
}

impl<'a> Rescue<'a> {
    /// Prepares for a run that is about to start.
    pub fn new(Arguments { reshape, checkpoint, options, output, .. }: &'a Arguments) -> Self {
        Self {
            output,
            fallback: FallbackFile::new("mc", options.report_files()),
            started: Instant::now(),
            has_checkpoints: checkpoint.is_some(),
            is_reshaped: reshape.is_any_given(),
        }
    }

    /// Saves all the cells of `pattern`, so that the run can be resumed. A failure does not stop the run: the function
    /// returns a message about it.
    pub fn save_checkpoint(&mut self, pattern: &Pattern) -> Option<String> {
        let error = self.output.write(pattern, None).err()?;
        Some(match self.write_fallback(pattern) {
            Some(place) => format!("{error:#}; the run goes on, and its checkpoint is in {}", place.display()),
            None => format!("{error:#}; the run goes on, but no checkpoint could be saved anywhere"),
        })
    }

    /// Handles a frame that could not be written, and returns the error to report. The run so far is saved elsewhere,
    /// unless the request was at fault and the run can quickly be made again.
    pub fn after_failed_write(&mut self, cursor: &FrameCursor, error: anyhow::Error) -> anyhow::Error {
        let is_accident = io_cause(&error).is_some() || error.downcast_ref().is_some_and(leaves_something_to_save);
        let is_worth_saving = is_accident || self.has_checkpoints || self.started.elapsed() > WORTH_KEEPING;
        if cursor.has_advanced() && is_worth_saving && !is_closed_pipe(&error) {
            return self.save_elsewhere(cursor, &error);
        }
        error
    }

    /// Handles a run that cannot go on, and returns the error to report. The last finished generation is saved if there
    /// is an output file.
    pub fn after_failed_run(&mut self, cursor: &FrameCursor, error: Error) -> anyhow::Error {
        let (pattern, generation) = (cursor.pattern(), cursor.pattern().generation());
        // A run that got nowhere must not replace the result of an earlier one.
        let is_free = |path: &PathBuf| cursor.has_advanced() || replaced_file(path).is_none_or(|file| !file.exists());
        let path = self.output.path(generation).filter(is_free).filter(|_| leaves_something_to_save(&error));
        let error = anyhow::Error::from(error);
        let Some(path) = path else { return error };
        let (path, advice) = (path.display(), self.advice(cursor, &error));
        let outcome = match self.output.write(pattern, None) {
            Err(failure) => return self.save_elsewhere(cursor, &with_more(&error, &format!("{failure:#}"))),
            Ok(()) if self.output.format_for(pattern).can_resume() => format!("is saved in {path}{advice}"),
            Ok(()) => match self.write_fallback(pattern) {
                Some(place) => format!("is shown in {path}, and its cells are in {}{advice}", place.display()),
                None => format!("is shown in {path}, from which the run cannot be resumed"),
            },
        };
        with_more(&error, &format!("generation {generation} {outcome}"))
    }

    /// Saves the cursor's pattern in the fallback file, and returns `error` with a remark on where that is.
    pub fn save_elsewhere(&mut self, cursor: &FrameCursor, error: &anyhow::Error) -> anyhow::Error {
        let (generation, advice) = (cursor.pattern().generation(), self.advice(cursor, error));
        let outcome = match self.write_fallback(cursor.pattern()) {
            Some(place) => format!("generation {generation} is saved as macrocell in {}{advice}", place.display()),
            None => format!("generation {generation} could not be saved anywhere"),
        };
        with_more(error, &outcome)
    }

    /// Writes all the cells of `pattern` as macrocell in the fallback file. Returns its path, or `None` if no place
    /// could be written.
    fn write_fallback(&mut self, pattern: &Pattern) -> Option<PathBuf> {
        let intended = self.output.path(pattern.generation());
        self.fallback.write(intended.as_deref(), |out| Ok(pattern.write(out, Format::Macrocell)?))
    }

    /// Returns the end of a message, which says how to finish the run from the saved cells.
    fn advice(&self, cursor: &FrameCursor, error: &anyhow::Error) -> String {
        let more = if cursor.is_hit().is_some() || self.is_reshaped { " and the same other options" } else { "" };
        let elsewhere = if matches!(error.downcast_ref(), Some(Error::Gpu(_))) { ", on another engine" } else { "" };
        format!("; run that with --to {}{more} to finish{elsewhere}", cursor.last_generation())
    }
}
