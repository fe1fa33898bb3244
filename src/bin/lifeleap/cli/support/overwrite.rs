//! Notices, before a run, that a report would replace one of the run's other files. Files are compared by identity as
//! well as by name, since links and redirections give one file many names.

use super::failure::bad_input;
use super::streams::{as_file, raw_stdout};
use anyhow::Result;
use lifeleap::replaced_file;
use std::fs::Metadata;
use std::path::Path;

/// Fails if writing `report` would replace the `input`, the `result`, or a file that a standard stream goes to. In the
/// result's name, `{}` stands for any number.
pub fn check_overwrites_nothing(report: &Path, input: &Path, result: Option<&Path>) -> Result<()> {
    let stream = |file: std::io::Result<std::fs::File>| file.and_then(|file| file.metadata()).ok();
    let is_result = |file: &Path| {
        let numbered =
            result.and_then(Path::to_str).into_iter().flat_map(|name| numbers_in(file).map(|n| name.replace("{}", &n)));
        let mut names = numbered.map(Into::into).chain(result.map(Path::to_owned));
        names.any(|name| {
            replaced_file(&name).is_some_and(|other| other == file) || is_same_file(file, name.metadata().ok())
        })
    };
    let input = if input == Path::new("-") { stream(as_file(std::io::stdin())) } else { input.metadata().ok() };
    let overwritten = match replaced_file(report) {
        Some(file) if is_result(&file) => "the result",
        Some(file) if is_same_file(&file, input.clone()) => "the input",
        Some(file) if is_same_file(&file, stream(raw_stdout())) => "what goes to standard output",
        Some(file) if is_same_file(&file, stream(as_file(std::io::stderr()))) => "what goes to standard error",
        None if report.is_file() && is_same_file(report, input.clone()) => "the input",
        // The report is written through a descriptor, such as `/dev/fd/3`, and the result may yet replace the file
        // behind that.
        None if result.and_then(replaced_file).is_some_and(|file| is_same_file(&file, report.metadata().ok())) => {
            "the result"
        }
        _ => return Ok(()),
    };
    Err(bad_input(format!("writing {} would overwrite {overwritten}; name another file", report.display())))
}

/// Returns every number that could stand for `{}` in `path`: each stretch of its digits, and each part of such a
/// stretch.
fn numbers_in(path: &Path) -> impl Iterator<Item = String> {
    let name = path.to_string_lossy();
    let runs = name.split(|letter: char| !letter.is_ascii_digit());
    let parts = runs.flat_map(|run| {
        (0..run.len()).flat_map(move |start| (start + 1..=run.len()).map(move |end| run[start..end].to_owned()))
    });
    parts.collect::<std::collections::BTreeSet<_>>().into_iter()
}

/// Returns whether `other` is the metadata of `file`.
#[cfg(unix)]
fn is_same_file(file: &Path, other: Option<Metadata>) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().ok().zip(other).is_some_and(|(one, other)| (one.dev(), one.ino()) == (other.dev(), other.ino()))
}

/// Returns whether `other` seems to be the metadata of `file`. Only Unix gives a file's identity, but two files are
/// hardly ever made at the same instant.
#[cfg(not(unix))]
fn is_same_file(file: &Path, other: Option<Metadata>) -> bool {
    let facts = |file: Metadata| Some((file.created().ok()?, file.modified().ok()?, file.len()));
    file.metadata().ok().and_then(facts).is_some_and(|one| Some(one) == other.and_then(facts))
}
