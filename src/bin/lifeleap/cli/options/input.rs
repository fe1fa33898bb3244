//! Where a pattern comes from, and the options that change it on the way in.

use super::knobs::limited_settings;
use super::values::{memory_size, size, variant};
use crate::cli::support::failure::{bad_input, in_file, say};
use crate::cli::support::streams::{as_file, is_standard_stream};
use anyhow::Result;
use lifeleap::{Error, Format, Pattern, ReadOptions, RuleOverride, Settings, Size, Topology};
use std::io::{ErrorKind, IsTerminal, stdin};
use std::path::{Path, PathBuf};

/// The pattern that a command reads.
#[derive(clap::Args)]
pub struct InputOptions {
    /// A pattern, contest input or world, perhaps gzipped; - for standard input; or an apgcode or an RLE, such as
    /// xq4_153 or 'bo$2bo$3o!'
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

/// The options that say how a pattern is read, and that replace its rule or its grid.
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
    #[arg(long, value_name = "FORMAT", value_parser = variant::<Format>())]
    input_format: Option<Format>,
    /// Convert a file that lifeleap 0.1 wrote under a long-range, History or Super rule
    #[arg(long)]
    upgrade: bool,
}

impl InputOptions {
    /// Reads the pattern, and prints its warnings unless `quiet`.
    pub fn load(&self, settings: &Settings, quiet: bool) -> Result<Pattern> {
        self.overrides.load(&self.file, settings, quiet)
    }

    /// Reads the pattern and removes any marks, for a command that asks only about the live cells.
    pub fn load_live_cells(&self, settings: &Settings, quiet: bool) -> Result<Pattern> {
        let pattern = self.load(settings, quiet)?;
        Ok(pattern.without_marks()?.unwrap_or(pattern))
    }
}

/// Reads a pattern from `file`, and prints its warnings unless `quiet`. `file` may be `-` for standard input. If no
/// file has that name, it may be an apgcode or an RLE.
pub fn read(file: &Path, settings: &Settings, options: &ReadOptions, quiet: bool) -> Result<Pattern> {
    let (name, read) = if is_standard_stream(file) {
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

/// Returns whether an `argument` that names no file looks like an apgcode or an RLE.
fn is_pattern(argument: &Path) -> bool {
    let text = argument.to_string_lossy();
    let is_apgcode = ["xs", "xp", "xq"].iter().any(|kind| text.starts_with(kind)) && text.contains('_');
    is_apgcode && !text.contains('.')
        || text.trim_end().ends_with('!')
        || text.contains('\n')
        || text.contains('$') && text.chars().all(|letter| letter.is_ascii_digit() || "bo$".contains(letter))
}

impl Overrides {
    /// Returns a copy with `rule` as the value of `--rule`.
    pub fn with_rule(&self, rule: &str) -> Self {
        Self { rule: Some(rule.into()), ..self.clone() }
    }

    /// Returns the options for reading `file`. Rule files are looked for beside it, or in the present directory if
    /// there is no `file`.
    pub fn read_options(&self, file: Option<&Path>) -> Result<ReadOptions> {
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
        let rule = RuleOverride::new(self.rule.as_deref(), self.read_options(file)?, settings)?;
        Ok(self.torus.map(Topology::Torus).into_iter().fold(rule, RuleOverride::with_topology))
    }
}

/// The options of a command that reads several patterns and advances none.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct SeveralInputs {
    #[command(flatten)]
    overrides: Overrides,
    /// The most memory to use, such as 512MiB or 4GB [default: 3/4 of what is available]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    max_memory: Option<u64>,
    /// Show no warnings
    #[arg(long, short)]
    pub quiet: bool,
}

impl SeveralInputs {
    /// Returns the patterns of `files`, which share one memory limit. Each file is read only when the iterator reaches
    /// it.
    pub fn load<'a>(&'a self, files: &'a [&'a Path]) -> Result<impl Iterator<Item = Result<Pattern>> + 'a> {
        if files.iter().filter(|file| is_standard_stream(file)).count() > 1 {
            return Err(bad_input("only one pattern can come from standard input"));
        }
        let settings = limited_settings(self.max_memory);
        Ok(files.iter().map(move |file| self.overrides.load(file, &settings, self.quiet)))
    }

    pub fn load_pair(&self, files: [&Path; 2]) -> Result<[Pattern; 2]> {
        Ok(self.load(&files)?.collect::<Result<Vec<_>>>()?.try_into().expect("there are two"))
    }
}
