//! Where a pattern comes from, and the options that change it on the way in.

use super::failure::{bad_input, in_file, say};
use super::values::size;
use anyhow::Result;
use lifeleap::{Error, Pattern, Rule, Settings, Size, Topology};
use std::io::{ErrorKind, IsTerminal, stdin};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Source {
    /// A pattern, contest input or world, perhaps gzipped; - for standard input; or an apgcode such as xq4_153
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(clap::Args)]
pub struct Overrides {
    /// Use this rule, such as B36/S23; a suffix :Tw,h or :Pw,h changes the grid too
    #[arg(long)]
    rule: Option<String>,
    /// Centre the pattern on a torus of this size
    #[arg(long, value_name = "WxH", value_parser = size)]
    torus: Option<Size>,
}

impl Source {
    pub fn load(&self, settings: &Settings, quiet: bool) -> Result<Pattern> {
        let mut pattern = read(&self.file, settings, quiet)?;
        self.overrides.apply(&mut pattern)?;
        Ok(pattern)
    }
}

pub fn read(file: &Path, settings: &Settings, quiet: bool) -> Result<Pattern> {
    let name = if file.as_os_str() == "-" { "stdin".into() } else { file.to_string_lossy() };
    let read = if file.as_os_str() != "-" {
        let is_apgcode =
            ["xs", "xp", "xq"].iter().any(|kind| name.starts_with(kind)) && name.contains('_') && !name.contains('.');
        match Pattern::load(file, settings) {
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
        Pattern::read(stdin(), settings)
    };
    let pattern = read.map_err(|error| in_file(&name, error))?;
    pattern.warnings().iter().filter(|_| !quiet).for_each(|warning| say(&format!("{name}: warning: {warning}")));
    Ok(pattern)
}

impl Overrides {
    pub fn apply(&self, pattern: &mut Pattern) -> Result<()> {
        let (rule, suffix) = self.rule.as_deref().map(Rule::parse_with_topology).transpose()?.unzip();
        let (suffix, torus) = (suffix.flatten(), self.torus.map(Topology::Torus));
        if suffix.zip(torus).is_some_and(|(suffix, torus)| suffix != torus) {
            return Err(bad_input("--torus and the rule's suffix name different grids"));
        }
        rule.map(|rule| pattern.set_rule(rule)).transpose()?;
        torus.or(suffix).map(|topology| pattern.set_topology(topology)).transpose()?;
        Ok(())
    }
}
