//! Searches for a rule by its name, and compiles the `.rule` file that it finds.
//!
//! The first of these places to have the name wins:
//!
//! 1. The rules that the pattern carries, or that came in its zip file.
//! 2. The notations, such as `B3/S23`, and the well-known names, such as `HighLife`.
//! 3. The user's directories. A file here overrides a well-known name too, unless the name is Life's.
//! 4. The rules that are built in.
//! 5. Golly's directories.

use super::file::{Colours, RuleFile};
use super::names::{by_notation, is_file_name};
use super::{table, tree};
use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::format::species::read_species;
use crate::format::values::ReadOptions;
use crate::model::automaton::built_in;
use crate::model::automaton::{Automaton, ParsedRule, parse_notation};
use crate::model::rule::notation::{refusal, split_topology};
use crate::model::rule::{Rule, names};
use crate::model::settings::Settings;
use crate::model::table::RuleTable;
use crate::model::topology::Topology;
use bstr::ByteSlice;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// The environment variable that lists more of the user's directories, in the manner of `PATH`.
const VARIABLE: &str = "LIFELEAP_RULES";
/// The directories in which Golly keeps rules. Each is an absolute path, or is relative to an environment variable.
const GOLLY_DIRECTORIES: [(Option<&str>, &str); 6] = [
    (Some("HOME"), ".golly/Rules"),
    (Some("HOME"), ".local/share/golly/Rules"),
    (Some("HOME"), "Library/Application Support/Golly/Rules"),
    (Some("APPDATA"), "Golly/Rules"),
    (None, "/usr/share/golly/Rules"),
    (None, "/usr/local/share/golly/Rules"),
];
/// The places in which to search for a rule, and the memory budget for compiling it.
pub(crate) struct RuleFinder<'a> {
    /// The rules that came inside the pattern, or inside its zip file.
    pub carried: &'a [RuleFile],
    pub options: &'a ReadOptions,
    pub budget: &'a Budget,
}

impl RuleFinder<'_> {
    /// Returns the automaton that `name` stands for. If there is none, the error says where it was looked for.
    pub fn find(&self, name: &str) -> Result<Automaton> {
        let mut carried = self.carried.iter().filter(|file| file.name == name);
        if let Some(found) = carried.find_map(|file| self.compile(file, true).transpose()) {
            return found;
        }
        let look_in = |directories: &[PathBuf]| {
            let load = |directory: &Path| {
                open(directory, name, self.budget)?.map_or(Ok(None), |file| self.compile(&file, false))
            };
            directories.iter().find_map(|directory| load(directory).transpose())
        };
        if let Some(automaton) = by_notation(name).map_err(|cause| refusal(name, &cause))? {
            // To Golly, a well-known name other than Life's is only the name of a file, so a user's file overrides it.
            let is_nickname = names::notation_of(name).is_some() && automaton.rule() != Some(Rule::life());
            return is_nickname.then(|| look_in(&self.directories()[0])).flatten().unwrap_or(Ok(automaton));
        }
        let [own, gollys] = self.directories();
        look_in(&own).or_else(|| built_in(name).map(Ok)).or_else(|| look_in(&gollys)).unwrap_or_else(|| {
            if let ParsedRule::Malformed(cause) = parse_notation(name) {
                return Err(refusal(name, &cause));
            }
            let wanted = format!("{}.rule", name.trim_end_matches(".rule"));
            let files = own.iter().chain(&gollys).flat_map(std::fs::read_dir).flatten().flatten();
            if let Some(file) = files.map(|file| file.path()).find(|path| is_named(path, &wanted)) {
                let cause = match file.file_stem().and_then(|stem| stem.to_str()).filter(|&stem| stem != name) {
                    Some(stem) => format!("no rule has that name, but that of {} is {stem}", file.display()),
                    None => format!("{} has no @TABLE or @TREE", file.display()),
                };
                return Err(refusal(name, &cause));
            }
            let looked = own.iter().chain(gollys.iter().filter(|directory| directory.is_dir()));
            let looked = Vec::from_iter(looked.map(|directory| directory.display().to_string()));
            let places = if looked.is_empty() { "nowhere to look".into() } else { looked.join(", ") };
            let advice = format!("name its directory with --rules or {VARIABLE}");
            Err(refusal(name, &format!("no rule has that name, and no {name}.rule was found ({places}); {advice}")))
        })
    }

    /// Returns the automaton that `file` defines, or `None` if it has only colours or icons. `is_carried` says that the
    /// file came with a pattern, and so must be saved with that pattern again.
    fn compile(&self, file: &RuleFile, is_carried: bool) -> Result<Option<Automaton>> {
        let Some(section) = file.section(&["@TABLE", "@TREE", "@SPECIES"]) else { return Ok(None) };
        let table = match section.title {
            b"@TABLE" => table::read(&file.name, || section.lines(), self.budget),
            b"@TREE" => tree::read(section.lines(), self.budget).map(|diagram| RuleTable::new(&file.name, diagram)),
            _ => {
                let species = read_species(&section.text.to_str_lossy(), section.line, self.budget);
                return species.and_then(Automaton::of_species).map(Some).map_err(|error| file.blame(error));
            }
        };
        let mut table = table.map_err(|error| file.blame(error.blaming_line(section.line)))?;
        let states = table.states;
        table.colours = file.colours(states).or_else(|| self.shared_colours(&file.name, states)).unwrap_or_default();
        table.source = Some((file.text_to_carry(self.budget)?, is_carried));
        Ok(Some(table.into()))
    }

    /// Returns the user's directories and Golly's directories, each in the order in which they are searched.
    fn directories(&self) -> [Vec<PathBuf>; 2] {
        let listed = std::env::var_os(VARIABLE).unwrap_or_default();
        let listed = std::env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty());
        let golly = |(home, path): (Option<&str>, &str)| match home {
            Some(home) => Some(PathBuf::from(std::env::var_os(home)?).join(path)),
            None => Some(path.into()),
        };
        [
            self.options.rule_directories.iter().cloned().chain(listed).collect(),
            GOLLY_DIRECTORIES.into_iter().filter_map(golly).collect(),
        ]
    }

    /// Returns the colours in `PREFIX-shared.rule`, if `name` is `PREFIX-something`. Golly uses those for every such
    /// rule that has no colours of its own.
    fn shared_colours(&self, name: &str, states: usize) -> Option<Colours> {
        let name = format!("{}-shared", name.rsplit_once('-')?.0);
        let on_disk = || self.directories().concat().iter().find_map(|place| open(place, &name, self.budget).ok()?);
        match self.carried.iter().find(|file| file.name == name) {
            Some(file) => file.colours(states),
            None => on_disk()?.colours(states),
        }
    }
}

/// Returns whether the file at `path` has this `name`, ignoring case.
fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// Reads the file `NAME.rule` in `directory`, or returns `None` if there is none.
fn open(directory: &Path, name: &str, budget: &Budget) -> Result<Option<RuleFile>> {
    let path = directory.join(format!("{name}.rule"));
    if !is_file_name(name) || !path.is_file() {
        return Ok(None);
    }
    let unreadable = |error| Error::bad_rule(format!("{} cannot be read: {error}", path.display()));
    RuleFile::read(name, &path.display().to_string(), File::open(&path).map_err(unreadable)?, budget).map(Some)
}

impl Automaton {
    /// Reads any rule's notation or name, which may end with a grid.
    ///
    /// ```
    /// use lifeleap::{Automaton, ReadOptions};
    ///
    /// let (wires, grid) = Automaton::parse_with_topology("WireWorld:K40*,20", &ReadOptions::default())?;
    /// assert_eq!((wires.states(), grid.unwrap().kind()), (4, "klein bottle"));
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rule or the grid is malformed, or its `.rule` file is malformed or cannot be found.
    pub fn parse_with_topology(text: &str, options: &ReadOptions) -> Result<(Self, Option<Topology>)> {
        Self::parse_within(text, options, &Settings::default())
    }

    /// Reads a rule as [`Self::parse_with_topology`] does, but within the memory limit of `settings`.
    ///
    /// # Errors
    /// As for [`Self::parse_with_topology`], or if memory runs out.
    pub fn parse_within(text: &str, options: &ReadOptions, settings: &Settings) -> Result<(Self, Option<Topology>)> {
        let (name, topology) = split_topology(text)?;
        Ok((RuleFinder { carried: &[], options, budget: &settings.budget() }.find(&name)?, topology))
    }
}

impl FromStr for Automaton {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match Self::parse_with_topology(text, &ReadOptions::default())? {
            (automaton, None) => Ok(automaton),
            _ => Err(refusal(text, "a grid cannot be given here")),
        }
    }
}
