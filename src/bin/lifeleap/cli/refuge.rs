//! Another place for work that cannot be written where it was meant to go.

use super::failure::{continued, is_closed_pipe};
use super::output::writing;
use anyhow::Result;
use lifeleap::{replaced_file, write_atomically};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

/// It never overwrites any file but one that it has made itself.
pub struct Refuge<'a> {
    extension: &'a str,
    /// Files that are still to be written.
    reserved: Vec<&'a Path>,
    in_use: Option<PathBuf>,
}

impl<'a> Refuge<'a> {
    pub fn new(extension: &'a str, reserved: impl IntoIterator<Item = &'a Path>) -> Self {
        Self { extension, reserved: reserved.into_iter().collect(), in_use: None }
    }

    /// Writes to the first of these that works, and says where: the place that it used last; beside the file that was
    /// `meant`; the present directory; the temporary one; and the home directory.
    pub fn keep(&mut self, meant: Option<&Path>, fill: impl Fn(&mut dyn Write) -> Result<()>) -> Option<PathBuf> {
        let beside = meant.filter(|meant| replaced_file(meant).is_some()).map(Path::to_owned);
        // Others can write to the temporary directory, and must not be able to guess the name.
        let temporary = std::env::temp_dir().join(format!("lifeleap-{:016x}", fastrand::u64(..)));
        let at_home = std::env::home_dir().map(|home| home.join("lifeleap"));
        let stems = [beside, Some("lifeleap".into()), Some(temporary), at_home].into_iter().flatten();
        let mut places = self.in_use.clone().into_iter().chain(stems.map(|stem| self.unused_name(&stem)));
        let place = places.find(|place| write_atomically(place, &fill).is_ok())?;
        Some(self.in_use.insert(place).clone())
    }

    /// `STEM.mc`, or else `STEM.2.mc` and so on, if `mc` is the extension.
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

/// Writes a report on a run that is over. If that fails, it goes to a refuge with some extension, which the error names.
pub fn write_report(path: &Path, extension: &str, fill: impl Fn(&mut dyn Write) -> Result<()>) -> Result<()> {
    writing(&path.to_string_lossy(), write_atomically(path, &fill)).map_err(|error| {
        match (!is_closed_pipe(&error)).then(|| Refuge::new(extension, []).keep(Some(path), &fill)).flatten() {
            Some(place) => continued(&error, &format!("it is in {} instead", place.display())),
            None => error,
        }
    })
}
