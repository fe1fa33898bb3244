//! The options that say how a run uses the machine. They are made from the library's list of knobs, so a new knob needs
//! no change here. A numeric knob does need a line in `commands/sweep/ranges.rs` before a sweep can give it a range.

use crate::cli::support::process::tune_allocator;
use clap::builder::{PossibleValuesParser, ValueParser};
use clap::{Arg, ArgMatches, Command};
use lifeleap::{Knob, KnobKind, Settings};

/// The environment variable that stands in for `--isa`.
pub const ISA_VARIABLE: &str = "LIFELEAP_ISA";

/// An option for each of the library's knobs. No knob changes a result, and `sweep` can vary each.
#[derive(Default)]
pub struct Knobs {
    given: Settings,
}

/// Returns the name of a knob's option, without the leading hyphens.
pub fn option_name(knob: &Knob) -> String {
    knob.name.replace('_', "-")
}

/// Returns the option for `knob`. Its parser checks a value, and keeps it as text.
fn option(knob: &'static Knob) -> Arg {
    let parser: ValueParser = match knob.choices {
        [] => (move |text: &str| knob.set(&mut Settings::default(), text).map(|()| text.to_owned())).into(),
        choices => PossibleValuesParser::new(choices).into(),
    };
    let value_name = match knob.kind {
        KnobKind::Switch => "SWITCH",
        KnobKind::Count => "N",
        KnobKind::Bytes => "SIZE",
        KnobKind::Share => "F",
        _ => "NAME",
    };
    let option =
        Arg::new(knob.name).long(option_name(knob)).value_name(value_name).help(knob.help).value_parser(parser);
    if knob.name == "isa" { option.env(ISA_VARIABLE) } else { option }
}

impl clap::Args for Knobs {
    fn augment_args(command: Command) -> Command {
        command.next_help_heading("Engine options").args(Knob::ALL.iter().map(option))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Knobs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut knobs = Self::default();
        knobs.update_from_arg_matches(matches).map(|()| knobs)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for knob in Knob::ALL {
            if let Some(text) = matches.get_one::<String>(knob.name) {
                knob.set(&mut self.given, text).expect("its parser has accepted it");
            }
        }
        Ok(())
    }
}

impl Knobs {
    /// Returns the settings, with one memory limit for the whole process.
    pub fn settings(&self) -> Settings {
        tune_allocator(self.given.max_memory.is_some());
        let mut settings = self.given.clone().sharing_memory();
        settings.interrupt = Default::default();
        settings
    }
}

/// Returns the default settings, with one memory limit for the whole process.
pub fn limited_settings(max_memory: Option<u64>) -> Settings {
    let mut knobs = Knobs::default();
    knobs.given.max_memory = max_memory;
    knobs.settings()
}
