//! Where a pattern comes from, and the options that change it on the way in.

use super::failure::{bad_input, in_file, say};
use super::values::size;
use anyhow::Result;
use lifeleap::{Automaton, Error, Pattern, ReadOptions, Settings, Size, Topology};
use std::io::{ErrorKind, IsTerminal, stdin};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Source {
    /// A pattern, contest input or world, perhaps gzipped; - for standard input; or an apgcode such as xq4_153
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
    /// Keep the seven states of LifeHistory, which is otherwise read as Life
    #[arg(long)]
    marks: bool,
}

impl Source {
    pub fn load(&self, settings: &Settings, quiet: bool) -> Result<Pattern> {
        self.overrides.load(&self.file, settings, quiet)
    }
}

pub fn read(file: &Path, settings: &Settings, options: &ReadOptions, quiet: bool) -> Result<Pattern> {
    let name = if file.as_os_str() == "-" { "stdin".into() } else { file.to_string_lossy() };
    let read = if file.as_os_str() != "-" {
        let is_apgcode =
            ["xs", "xp", "xq"].iter().any(|kind| name.starts_with(kind)) && name.contains('_') && !name.contains('.');
        match Pattern::load_with(file, settings, options) {
            Err(Error::Io(error))
                if is_apgcode && [ErrorKind::NotFound, ErrorKind::InvalidFilename].contains(&error.kind()) =>
            {
                Pattern::read(name.as_bytes(), settings)
            }
            read => read,
        }
    } else {
        if stdin().is_terminal() {
            say("reading a pattern from the terminal; end it with Ctrl-D");
        }
        Pattern::read_with(stdin(), settings, options)
    };
    let pattern = read.map_err(|error| in_file(&name, error))?;
    pattern.warnings().iter().filter(|_| !quiet).for_each(|warning| say(&format!("{name}: warning: {warning}")));
    Ok(pattern)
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
        (options.rule_directories, options.marks) = (self.rules.clone(), self.marks);
        Ok(options.beside(file.unwrap_or("-".as_ref())))
    }

    pub fn load(&self, file: &Path, settings: &Settings, quiet: bool) -> Result<Pattern> {
        let mut options = self.options(Some(file))?;
        let rule = self.rule.as_deref().map(|rule| Automaton::parse_with_topology(rule, &options));
        if let Some(Ok((automaton, _))) = &rule {
            (options.marks, options.fallback) = (self.marks || automaton.states() > 2, Some(automaton.clone()));
        }
        let mut pattern = read(file, settings, &options, quiet)?;
        self.apply_parsed(&mut pattern, rule).map(|()| pattern)
    }

    pub fn apply(&self, pattern: &mut Pattern) -> Result<()> {
        let options = self.options(None)?;
        self.apply_parsed(pattern, self.rule.as_deref().map(|rule| Automaton::parse_with_topology(rule, &options)))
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
