//! The settings that users change by name: the command's engine options, and the keywords of Python's `Workspace`.
//!
//! Both are made from [`Knob::ALL`], so a new knob needs only a field in [`Settings`] and an entry here.

use super::isa::Isa;
use super::names::none_of;
use super::number::{parse_memory_size, parse_steps};
use super::settings::{Engine, GcPolicy, LeafSize, NodeHasher, NodeTable, Settings};
use crate::base::error::{Error, Result};
use std::num::NonZeroUsize;
use strum::VariantNames;

/// One of the [`Settings`], with the name and the spelling that users know it by.
///
/// ```
/// use lifeleap::{Knob, Settings};
///
/// let mut settings = Settings::default();
/// Knob::named("max_memory").unwrap().set(&mut settings, "64MiB")?;
/// assert_eq!(settings.max_memory, Some(64 << 20));
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Debug)]
pub struct Knob {
    /// The name of its field in [`Settings`]. The command spells it with hyphens.
    pub name: &'static str,
    /// What sort of value it takes.
    pub kind: KnobKind,
    /// The values that it takes, if they are few enough to list.
    pub choices: &'static [&'static str],
    /// What it does and what its default is, in a line.
    pub help: &'static str,
    get: fn(&Settings) -> Option<String>,
    set: fn(&mut Settings, &str) -> Result<()>,
}

/// The sorts of value that knobs take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KnobKind {
    /// One of the knob's [`choices`](Knob::choices).
    Name,
    /// `on` or `off`.
    Switch,
    /// A whole number.
    Count,
    /// A number of bytes, perhaps with a unit such as `MiB`.
    Bytes,
    /// A fraction of 1.
    Share,
}

/// Makes the knob for a field of [`Settings`]. `parse` reads the field's value from text, and `show` gives the text
/// back.
macro_rules! knob {
    ($field:ident, $kind:ident, $choices:expr, $parse:expr, $show:expr, $help:literal) => {
        Knob {
            name: stringify!($field),
            kind: KnobKind::$kind,
            choices: $choices,
            help: $help,
            get: |settings| Option::from(settings.$field).map($show),
            set: |settings, text| $parse(text).map(|value| settings.$field = value.into()),
        }
    };
}

impl Knob {
    /// Every knob, in the order in which the command's help lists them.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        knob!(engine, Name, Engine::VARIANTS, str::parse::<Engine>, show::<Engine>,
            "Which engine steps the cells; the result is the same [default: auto]"),
        knob!(threads, Count, &[], positive_count, show::<NonZeroUsize>,
            "The most threads to use [default: every core, but one for hashlife and streamlife under --stats or sweep]"),
        knob!(max_memory, Bytes, &[], parse_memory_size, show::<u64>,
            "The most memory to use, such as 512MiB or 4GB [default: 3/4 of what is available]"),
        knob!(gc, Name, GcPolicy::VARIANTS, str::parse::<GcPolicy>, show::<GcPolicy>,
            "Which memoised results survive a garbage collection [default: keep-useful]"),
        knob!(max_jump, Count, &[], exponent, show::<u32>,
            "Hashlife jumps at most 2^N generations at once"),
        knob!(hasher, Name, NodeHasher::VARIANTS, str::parse::<NodeHasher>, show::<NodeHasher>,
            "The hash function of the node tables [default: ahash]"),
        knob!(table, Name, NodeTable::VARIANTS, str::parse::<NodeTable>, show::<NodeTable>,
            "The kind of table in which Hashlife finds its nodes [default: lock-free]"),
        knob!(huge_pages, Switch, ON_OR_OFF, switch, show_switch,
            "Whether to ask for huge pages for the node store [default: on]"),
        knob!(table_load, Share, &[], table_load, show::<f64>,
            "The share of its slots at which a node table grows [default: 0.8125]"),
        knob!(batch, Count, &[], positive_count, show::<NonZeroUsize>,
            "The most squares that Hashlife works on together; 1 is the textbook algorithm [default: 128]"),
        knob!(prefetch, Switch, ON_OR_OFF, switch, show_switch,
            "Whether Hashlife asks for memory before it needs it [default: on]"),
        knob!(mosaic, Switch, ON_OR_OFF, switch, show_switch,
            "Whether Hashlife may leave out the levels whose squares are too large to recur [default: on]"),
        knob!(recent, Count, &[], count, show::<usize>,
            "The most entries in Hashlife's table of recent look-ups; 0 turns it off [default: 8192]"),
        knob!(leaf, Count, LeafSize::VARIANTS, str::parse::<LeafSize>, show::<LeafSize>,
            "The side of Hashlife's leaves under a two-state rule [default: 32]"),
        knob!(isa, Name, Isa::VARIANTS, str::parse::<Isa>, show::<Isa>,
            "The best instruction set to use [default: the best that the processor has]"),
        knob!(gpu, Switch, ON_OR_OFF, switch, show_switch,
            "Whether auto may use a GPU, in a build that has that engine [default: on, unless memory is capped]"),
    ];

    /// Returns the knob whose [`name`](Self::name) this is.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|knob| knob.name == name)
    }

    /// Returns the knob's value as [`set`](Self::set) takes it, or `None` if the choice is left to the library.
    pub fn get(&self, settings: &Settings) -> Option<String> {
        (self.get)(settings)
    }

    /// Sets the knob from text, as a user types it.
    ///
    /// # Errors
    /// If the knob does not take that value. The message says what it does take.
    pub fn set(&self, settings: &mut Settings, text: &str) -> Result<()> {
        (self.set)(settings, text)
    }
}

const ON_OR_OFF: &[&str] = &["on", "off"];

fn switch(text: &str) -> Result<bool> {
    if ON_OR_OFF.contains(&text) { Ok(text == "on") } else { Err(none_of(ON_OR_OFF, text)) }
}

fn show_switch(is_on: bool) -> String {
    if is_on { "on" } else { "off" }.into()
}

fn show<T: ToString>(value: T) -> String {
    value.to_string()
}

/// Reads a number as Rust does, which allows a plus sign, or else as steps are written, such as `2^10`.
fn count(text: &str) -> Result<usize> {
    let too_large = |_| Error::too_large(format!("a number here must be below 2^{}", usize::BITS));
    text.parse().or_else(|_| parse_steps(text)?.try_into().map_err(too_large))
}

fn positive_count(text: &str) -> Result<NonZeroUsize> {
    NonZeroUsize::new(count(text)?).ok_or_else(|| Error::invalid("it must be at least 1"))
}

fn exponent(text: &str) -> Result<u32> {
    count(text)?.try_into().map_err(|_| Error::too_large("a number here must be below 2^32"))
}

fn table_load(text: &str) -> Result<f64> {
    let (least, most) = Settings::TABLE_LOADS.into_inner();
    let load = text.trim().parse().ok().filter(|load| Settings::TABLE_LOADS.contains(load));
    load.ok_or_else(|| Error::invalid(format!("give a share from {least} to {most}, such as 0.5")))
}

#[test]
fn every_knob_takes_the_values_that_it_shows_and_states_its_default() {
    for knob in Knob::ALL {
        let mut settings = Settings::default();
        if let Some(default) = knob.get(&settings).filter(|_| knob.name != "isa") {
            assert!(knob.help.ends_with(&format!("[default: {default}]")), "{}", knob.name);
        }
        let examples = if knob.kind == KnobKind::Share { &["0.25"] } else { &["70000"] };
        for &value in if knob.choices.is_empty() { examples } else { knob.choices } {
            knob.set(&mut settings, value).unwrap();
            assert_eq!(knob.get(&settings).as_deref(), Some(value));
        }
        assert!(knob.set(&mut settings, "-1").unwrap_err().is_bad_input());
    }
}
