//! Where a pattern comes from, and the options that change it on the way in.

use super::failure::{bad_input, in_file, say};
use super::output::as_file;
use super::values::{one_of, size};
use anyhow::Result;
use lifeleap::{Automaton, Error, Format, Pattern, ReadOptions, Settings, Size, Topology};
use std::io::{ErrorKind, IsTerminal, stdin};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Source {
    /// A pattern, contest input or world, perhaps gzipped; - for standard input; or an apgcode or an RLE, such as
    /// xq4_153 or 'bo$2bo$3o!'
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(clap::Args, Clone)]
pub struct Overrides {
    /// Use this rule, such as B36/S23, 345/2/4 or WireWorld; a suffix such as :T80,60 or :K40*,20 changes the grid too
    #[arg(long)]
    rule: Option<String>,
    /// Centre the pattern on a torus of this size
    #[arg(long, value_name = "WxH", value_parser = size)]
    torus: Option<Size>,
    /// Look for .rule files here too, after the pattern's own directory and before LIFELEAP_RULES
    #[arg(long, value_name = "DIR")]
    rules: Vec<PathBuf>,
    /// The format of the input [default: by its content]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(Format::INPUT_NAMES))]
    input_format: Option<Format>,
    /// Convert a file that lifeleap 0.1 wrote under a long-range, History or Super rule
    #[arg(long)]
    upgrade: bool,
}

impl Source {
    pub fn load(&self, settings: &Settings, quiet: bool) -> Result<Pattern> {
        self.overrides.load(&self.file, settings, quiet)
    }

    /// The same, but without any marks, for a question about the live cells.
    pub fn load_live_cells(&self, settings: &Settings, quiet: bool) -> Result<Pattern> {
        let pattern = self.load(settings, quiet)?;
        Ok(pattern.without_marks()?.unwrap_or(pattern))
    }
}

pub fn read(file: &Path, settings: &Settings, options: &ReadOptions, quiet: bool) -> Result<Pattern> {
    let (name, read) = if file.as_os_str() == "-" {
        if stdin().is_terminal() {
            say("reading a pattern from the terminal; end it with Ctrl-D");
        }
        ("stdin".into(), Pattern::read_file(&as_file(stdin())?, settings, options))
    } else {
        match Pattern::load_with(file, settings, options) {
            Err(Error::Io(error))
                if [ErrorKind::NotFound, ErrorKind::InvalidFilename].contains(&error.kind()) && is_pattern(file) =>
            {
                ("the argument".into(), Pattern::read_with(file.as_os_str().as_encoded_bytes(), settings, options))
            }
            read => (file.to_string_lossy(), read),
        }
    };
    let pattern = read.map_err(|error| in_file(&name, error))?;
    pattern.warnings().iter().filter(|_| !quiet).for_each(|warning| say(&format!("{name}: warning: {warning}")));
    Ok(pattern)
}

/// Whether an argument that names no file is meant as an apgcode or an RLE.
fn is_pattern(argument: &Path) -> bool {
    let text = argument.to_string_lossy();
    let is_apgcode = ["xs", "xp", "xq"].iter().any(|kind| text.starts_with(kind)) && text.contains('_');
    is_apgcode && !text.contains('.')
        || text.trim_end().ends_with('!')
        || text.contains('\n')
        || text.contains('$') && text.chars().all(|letter| letter.is_ascii_digit() || "bo$".contains(letter))
}

impl Overrides {
    pub fn with_rule(&self, rule: &str) -> Self {
        Self { rule: Some(rule.into()), ..self.clone() }
    }

    /// For a pattern's file. One that has no directory of its own has the present one.
    pub fn options(&self, file: Option<&Path>) -> Result<ReadOptions> {
        if let Some(missing) = self.rules.iter().find(|directory| !directory.is_dir()) {
            return Err(bad_input(format!("--rules {}: there is no such directory", missing.display())));
        }
        let mut options = ReadOptions::default();
        (options.rule_directories, options.format, options.upgrade) =
            (self.rules.clone(), self.input_format, self.upgrade);
        Ok(options.beside(file.unwrap_or("-".as_ref())))
    }

    pub fn load(&self, file: &Path, settings: &Settings, quiet: bool) -> Result<Pattern> {
        let mut options = self.options(Some(file))?;
        let rule = self.rule.as_deref().map(|rule| Automaton::parse_within(rule, &options, settings));
        match rule {
            Some(Ok((ref automaton, _))) => options.fallback = Some(automaton.clone()),
            Some(Err(error @ Error::OutOfMemory { .. })) => return Err(error.into()),
            // The file may carry a rule of that name.
            _ => {}
        }
        options.falls_back_to_plane = rule.is_some() || self.torus.is_some();
        let mut pattern = read(file, settings, &options, quiet)?;
        self.apply_parsed(&mut pattern, rule).map(|()| pattern)
    }

    pub fn apply(&self, pattern: &mut Pattern) -> Result<()> {
        let options = self.options(None)?;
        let rule = self.rule.as_deref().map(|rule| Automaton::parse_within(rule, &options, pattern.settings()));
        self.apply_parsed(pattern, rule)
    }

    fn apply_parsed(&self, pattern: &mut Pattern, rule: Option<ParsedRule>) -> Result<()> {
        let rule = rule.zip(self.rule.as_deref()).map(|(parsed, text)| pattern.own_rule(text).unwrap_or(parsed));
        let (automaton, suffix) = rule.transpose()?.unzip();
        let (suffix, torus) = (suffix.flatten(), self.torus.map(Topology::Torus));
        if suffix.zip(torus).is_some_and(|(suffix, torus)| suffix != torus) {
            return Err(bad_input("--torus and the rule's suffix name different grids"));
        }
        if automaton.is_some() || torus.is_some() {
            pattern.set_automaton(automaton.unwrap_or_else(|| pattern.automaton().clone()), torus.or(suffix))?;
        }
        Ok(())
    }
}

type ParsedRule = lifeleap::Result<(Automaton, Option<Topology>)>;
