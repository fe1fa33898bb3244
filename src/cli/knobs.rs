//! The options that say how a run uses the machine.

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifeleap::{Engine, Isa, Settings};
use std::num::NonZeroUsize;

/// A parser that accepts the given names, and lists them in help and in errors.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let value = |given: String| choices.iter().find(|(name, _)| *name == given).expect("clap checked the name").1;
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).map(value)
}

const ENGINES: &[(&str, Engine)] = &[("auto", Engine::Auto), ("hashlife", Engine::Hashlife), ("dense", Engine::Dense)];
const ISAS: &[(&str, Isa)] = &[("avx512", Isa::Avx512), ("avx2", Isa::Avx2), ("portable", Isa::Portable)];

#[derive(clap::Args)]
#[command(next_help_heading = "Engine options")]
pub struct Knobs {
    /// Which engine steps the cells; the result is the same
    #[arg(long, default_value = "auto", value_parser = one_of(ENGINES))]
    engine: Engine,
    /// The most threads to use [default: every core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The most memory to use, such as 512MiB or 4GB [default: 3/4 of what is available]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    max_memory: Option<u64>,
    /// The best instruction set to use [default: the best that the processor has]
    #[arg(long, env = "LIFELEAP_ISA", value_parser = one_of(ISAS))]
    isa: Option<Isa>,
    /// Show no progress bar and no warnings
    #[arg(long, short)]
    pub quiet: bool,
}

pub fn memory_size(text: &str) -> Result<u64, String> {
    match text.parse::<ByteSize>() {
        Ok(size) if size >= ByteSize::kib(64) => Ok(size.as_u64()),
        Ok(size) => Err(format!("{size} is too little; give at least 64KiB, with a unit such as MiB")),
        Err(_) => Err("give a number and a unit, such as 512MiB or 4GB".into()),
    }
}

impl Knobs {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.engine = self.engine;
        settings.threads = self.threads;
        settings.max_memory = self.max_memory;
        settings.isa = self.isa.unwrap_or(settings.isa);
        settings
    }
}
