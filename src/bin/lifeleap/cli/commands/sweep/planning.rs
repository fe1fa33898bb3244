//! Turns a sweep's arguments into its plan. Everything that can be checked is checked here, before the first run.

use super::arguments::Arguments;
use super::vary::{knob_parser, parse_vary};
use crate::cli::options::input::Overrides;
use crate::cli::options::reports::check_engine_has_reuse;
use crate::cli::support::failure::{bad_input, say};
use crate::cli::support::overwrite::check_overwrites_nothing;
use crate::cli::support::streams::{check_writable, explain_write_error, is_standard_stream};
use crate::experiment::{
    CacheGeometry, Cachegrind, CommandOption, Machine, PatternFile, SweepKind, SweepPlan, VariedKnob,
};
use anyhow::Result;
use clap::parser::ValueSource::DefaultValue;
use clap::{Arg, ArgMatches, Args};
use lifeleap::Isa;
use sha2::{Digest, Sha256};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

/// A larger sweep is refused, since it is probably a slip.
const MOST_COMBINATIONS: usize = 10_000;
/// What `--ablate` varies by default. Each setting turns off one of the things that make this Hashlife fast.
const OPTIMISATIONS_OFF: [&str; 9] = [
    "batch=1",
    "prefetch=off",
    "mosaic=off",
    "recent=0",
    "table=hashbrown",
    "hasher=sip",
    "huge-pages=off",
    "isa=portable",
    "leaf=8",
];
/// The knobs that are not only Hashlife's.
const GENERAL_KNOBS: [&str; 8] = ["pattern", "steps", "rule", "engine", "threads", "isa", "max-memory", "gpu"];

impl Arguments {
    /// Checks the arguments, warns of doubtful ones, and returns the plan. It also makes the folder for the plots.
    pub(super) fn plan(&self, matches: &ArgMatches) -> Result<SweepPlan> {
        let (varied, kind) =
            (self.varied()?, if self.ablate { SweepKind::Ablation } else { SweepKind::AllCombinations });
        let values = |knob: &str| {
            let varied = varied.iter().find(|varied| varied.knob == knob)?;
            Some(Vec::from_iter(varied.values.iter().map(|value| &*value.text)))
        };
        let files = match (values("pattern"), &self.file) {
            (Some(files), None) => files.into_iter().map(PathBuf::from).collect(),
            (None, Some(file)) => vec![file.clone()],
            _ => return Err(bad_input("name a pattern's file, or else several with --vary pattern=A,B")),
        };
        if self.steps.is_none() && values("steps").is_none() {
            return Err(bad_input("give --steps, or several with --vary steps=A,B"));
        }
        if self.reuse {
            check_engine_has_reuse(self.knobs.settings().engine)?;
        }
        if self.cachegrind && !Cachegrind::is_installed() {
            return Err(bad_input("--cachegrind needs valgrind, which was not found"));
        }
        let inputs = files.iter().map(|file| self.input(file, &files, values("rule"))).collect::<Result<_>>()?;
        if let Some(path) = self.rows_file() {
            files.iter().try_for_each(|file| check_overwrites_nothing(path, file, None))?;
            check_writable(path)?;
        }
        if let Some(directory) = &self.plots {
            explain_write_error(&directory.to_string_lossy(), std::fs::create_dir_all(directory))?;
        }
        let (fixed_options, machine) = (self.fixed_options(matches, values("engine").is_some()), Machine::here());
        let has_engine = values("engine").is_some() || fixed_options.iter().any(|(name, _)| name == "engine");
        warnings(&varied, has_engine).filter(|_| !self.quiet).for_each(|warning| say(&warning));
        let [l1, ll] = [machine.caches.first(), machine.caches.last()].map(|cache| CacheGeometry::like(cache?.bytes));
        Ok(SweepPlan {
            inputs,
            fixed_options,
            combinations: kind.combinations(&varied),
            varied,
            kind,
            timeout: self.timeout,
            cachegrind: self.cachegrind.then_some(Cachegrind([self.l1.or(l1), self.ll.or(ll)])),
            machine,
        })
    }

    /// Returns the knobs to vary, with their values.
    fn varied(&self) -> Result<Vec<VariedKnob>> {
        let (options, mut all) = (self.overrides.read_options(self.file.as_deref())?, Vec::<VariedKnob>::new());
        let defaults = OPTIMISATIONS_OFF.into_iter().filter(|_| self.ablate && self.vary.is_empty());
        for text in self.vary.iter().map(String::as_str).chain(defaults) {
            let one = parse_vary(text, &options).map_err(|cause| bad_input(format!("--vary {text}: {cause}")))?;
            if all.iter().any(|other| other.knob == one.knob) {
                return Err(bad_input(format!("{} is varied twice; list its values once", one.knob)));
            }
            if self.ablate && one.changes_the_result() {
                return Err(bad_input(format!(
                    "--ablate compares runs of one job, so it cannot vary the {}",
                    one.knob
                )));
            }
            all.push(one);
        }
        let counts = all.iter().map(|varied| varied.values.len());
        if counts.fold(1, if self.ablate { usize::saturating_add } else { usize::saturating_mul }) > MOST_COMBINATIONS {
            return Err(bad_input(format!("a sweep has at most {MOST_COMBINATIONS} combinations")));
        }
        Ok(all)
    }

    /// Checks that `file` loads under each of the `rules`, and describes it. Its name is chosen to tell it from `all`
    /// the sweep's files.
    fn input(&self, file: &Path, all: &[PathBuf], rules: Option<Vec<&str>>) -> Result<PatternFile> {
        if is_standard_stream(file) || file.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return Err(bad_input("a sweep reads its pattern many times, so it needs a file"));
        }
        let overrides = rules.map_or(vec![self.overrides.clone()], |rules| {
            rules.into_iter().map(|rule| self.overrides.with_rule(rule)).collect()
        });
        for (index, overrides) in overrides.iter().enumerate() {
            overrides.load(file, &self.knobs.settings(), self.quiet || index > 0)?;
        }
        let is_unique = all.iter().all(|other| other == file || other.file_name() != file.file_name());
        let name = file.file_name().filter(|_| is_unique).unwrap_or(file.as_os_str()).to_string_lossy().into();
        Ok(PatternFile { file: file.into(), name, sha256: sha256(file)? })
    }

    /// Returns the options that every run gets, just as they were typed. `--engine hashlife` is added where `--reuse`
    /// or `--ablate` needs it.
    fn fixed_options(&self, matches: &ArgMatches, varies_engine: bool) -> Vec<CommandOption> {
        let shared = Overrides::augment_args(knob_parser()).arg(Arg::new("steps").long("steps"));
        let given = shared
            .get_arguments()
            .filter(|option| matches.value_source(option.get_id().as_str()) != Some(DefaultValue));
        let mut fixed_options = Vec::from_iter(given.flat_map(|option| {
            let (name, values) = (option.get_long().unwrap_or_default(), matches.get_raw(option.get_id().as_str()));
            values
                .into_iter()
                .flatten()
                .map(|value| (name.into(), option.get_action().takes_values().then(|| value.into())))
        }));
        if (self.reuse || self.ablate && !varies_engine) && fixed_options.iter().all(|(name, _)| name != "engine") {
            fixed_options.push(("engine".into(), Some("hashlife".into())));
        }
        fixed_options
    }
}

/// Returns warnings about values that would not measure what they seem to. `has_engine` says whether an engine was
/// named.
fn warnings(varied: &[VariedKnob], has_engine: bool) -> impl Iterator<Item = String> {
    let of_hashlife = varied.iter().find(|varied| !has_engine && !GENERAL_KNOBS.contains(&&*varied.knob));
    let sets = varied.iter().filter(|varied| varied.knob == "isa").flat_map(|varied| &varied.values);
    let is_here = |name: &str| Isa::available().any(|isa| isa.to_string() == name);
    let lacking = sets.filter(move |set| !is_here(&set.text));
    of_hashlife
        .map(|varied| format!("{} is Hashlife's, but other engines may take steps; add --engine hashlife", varied.knob))
        .into_iter()
        .chain(lacking.map(|set| format!("this processor lacks {}, so those runs use the best that it has", set.text)))
}

/// Returns the SHA-256 of `file` as it is stored. If `file` cannot be opened it is an apgcode or an RLE, and that text
/// is hashed.
fn sha256(file: &Path) -> io::Result<String> {
    let mut source: Box<dyn BufRead> = match std::fs::File::open(file) {
        Ok(file) => Box::new(BufReader::new(file)),
        Err(_) => Box::new(file.as_os_str().as_encoded_bytes()),
    };
    let mut hasher = Sha256::new();
    while let bytes @ [_, ..] = source.fill_buf()? {
        let count = bytes.len();
        hasher.update(bytes);
        source.consume(count);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
