//! Where a pattern comes from, and the options that change it on the way in.

use super::failure::{bad_input, in_file, say};
use super::output::as_file;
use super::values::{one_of, size};
use anyhow::Result;
use lifeleap::{Error, Format, Pattern, ReadOptions, RuleOverride, Settings, Size, Topology};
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
        ("stdin".into(), options.read_file(&as_file(stdin())?, settings))
    } else {
        match options.load(file, settings) {
            Err(Error::Io(error))
                if [ErrorKind::NotFound, ErrorKind::InvalidFilename].contains(&error.kind()) && is_pattern(file) =>
            {
                ("the argument".into(), options.read(file.as_os_str().as_encoded_bytes(), settings))
            }
            read => (file.to_string_lossy(), read),
        }
    };
    let pattern = read.map_err(|error| in_file(&name, error))?;
    pattern
        .metadata()
        .warnings()
        .iter()
        .filter(|_| !quiet)
        .for_each(|warning| say(&format!("{name}: warning: {warning}")));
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
        let mut options = ReadOptions::searching(&self.rules).map_err(|error| bad_input(format!("--rules {error}")))?;
        (options.format, options.upgrade) = (self.input_format, self.upgrade);
        Ok(options.beside(file.unwrap_or("-".as_ref())))
    }

    /// Reads a pattern, and gives it the rule and the grid that were asked for.
    pub fn load(&self, file: &Path, settings: &Settings, quiet: bool) -> Result<Pattern> {
        let rule = self.rule_override(Some(file), settings)?;
        let mut pattern = read(file, settings, rule.read_options(), quiet)?;
        rule.apply(&mut pattern)?;
        Ok(pattern)
    }

    /// Gives a pattern that has no file the rule and the grid that were asked for.
    pub fn apply(&self, pattern: &mut Pattern) -> Result<()> {
        Ok(self.rule_override(None, pattern.settings())?.apply(pattern)?)
    }

    fn rule_override(&self, file: Option<&Path>, settings: &Settings) -> Result<RuleOverride> {
        let rule = RuleOverride::new(self.rule.as_deref(), self.options(file)?, settings)?;
        Ok(self.torus.map(Topology::Torus).into_iter().fold(rule, RuleOverride::with_topology))
    }
}
