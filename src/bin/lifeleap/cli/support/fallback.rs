//! Finds another place for work that cannot be written where it was meant to go, as when a disk is full.

use super::failure::{is_closed_pipe, with_more};
use super::streams::explain_write_error;
use anyhow::Result;
use lifeleap::{replaced_file, write_atomically};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

/// A file whose place is chosen when it is first written. It never overwrites a file that it did not make itself.
pub struct FallbackFile<'a> {
    extension: &'a str,
    /// Files that are still to be written, whose names must not be taken.
    reserved: Vec<&'a Path>,
    /// The place that was written last.
    in_use: Option<PathBuf>,
}

impl<'a> FallbackFile<'a> {
    pub fn new(extension: &'a str, reserved: impl IntoIterator<Item = &'a Path>) -> Self {
        Self { extension, reserved: reserved.into_iter().collect(), in_use: None }
    }

    /// Calls `fill` to write the file, and returns its path, or `None` if no place works. The places are tried in this
    /// order: the one that was used last, beside the `intended` file, the present directory, the temporary directory,
    /// and the home directory.
    pub fn write(&mut self, intended: Option<&Path>, fill: impl Fn(&mut dyn Write) -> Result<()>) -> Option<PathBuf> {
        let beside = intended.filter(|intended| replaced_file(intended).is_some()).map(Path::to_owned);
        // Others can write to the temporary directory, and must not be able to guess the name.
        let temporary = std::env::temp_dir().join(format!("lifeleap-{:016x}", fastrand::u64(..)));
        let at_home = std::env::home_dir().map(|home| home.join("lifeleap"));
        let stems = [beside, Some("lifeleap".into()), Some(temporary), at_home].into_iter().flatten();
        let mut places = self.in_use.clone().into_iter().chain(stems.map(|stem| self.unused_name(&stem)));
        let place = places.find(|place| write_atomically(place, &fill).is_ok())?;
        Some(self.in_use.insert(place).clone())
    }

    /// Returns the first free name of `STEM.mc`, `STEM.2.mc` and so on, where `mc` stands for the extension.
    fn unused_name(&self, stem: &Path) -> PathBuf {
        let numbers = [String::new()].into_iter().chain((2u64..).map(|number| format!(".{number}")));
        let mut names = numbers.map(|number| {
            PathBuf::from(OsString::from_iter([stem.as_os_str(), format!("{number}.{}", self.extension).as_ref()]))
        });
        let is_reserved = |name: &Path| {
            replaced_file(name)
                .is_some_and(|file| self.reserved.iter().any(|it| replaced_file(it).as_ref() == Some(&file)))
        };
        names.find(|name| name.symlink_metadata().is_err() && !is_reserved(name)).expect("not every name is taken")
    }
}

/// Calls `fill` to write a report at `path`. If that fails, the report goes to a fallback file with `extension`, and
/// the error says where that is.
pub fn write_report(path: &Path, extension: &str, fill: impl Fn(&mut dyn Write) -> Result<()>) -> Result<()> {
    explain_write_error(&path.to_string_lossy(), write_atomically(path, &fill)).map_err(|error| match (!is_closed_pipe(
        &error,
    ))
    .then(|| FallbackFile::new(extension, []).write(Some(path), &fill))
    .flatten()
    {
        Some(place) => with_more(&error, &format!("it is in {} instead", place.display())),
        None => error,
    })
}
