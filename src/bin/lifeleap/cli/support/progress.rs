//! Telling the user how a long run is going.
//!
//! There is a progress bar only on a terminal, and only once a run has proved to be long. It has two sources. The
//! command says what share of the run is done, which changes only between jumps. The library's [`observe`]r says what
//! is going on at any time. A process has only one standard error, so the bar that they both draw on is a static.

use super::failure::say;
use super::forecast::Forecast;
use bytesize::ByteSize;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use lifeleap::BigUint;
use lifeleap::stats::Sample;
use std::io::IsTerminal;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a run lasts before it gets a bar, so that short runs do not flicker.
const DELAY: Duration = Duration::from_millis(500);
/// How often the bar is drawn again, even if the run reports nothing.
const TICK: Duration = Duration::from_millis(200);
/// The number of positions in the bar.
const RESOLUTION: u64 = 1_000_000;
/// The columns that the bar, the percentage and the time so far take.
const BAR_COLUMNS: usize = 29;
/// A rate is taken over at least this many seconds.
const RATE_SECONDS: f64 = 1.0;

static DISPLAY: Mutex<Option<Display>> = Mutex::new(None);

fn display() -> MutexGuard<'static, Option<Display>> {
    DISPLAY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The bar of the present run, and what it is drawn from.
struct Display {
    started: Instant,
    bar: Option<ProgressBar>,
    forecast: Forecast,
    /// The sample from which the next rate will be taken.
    earlier: Option<Sample>,
    rate: Option<String>,
    /// What the last sample showed, each with the punctuation that goes before it.
    facts: Vec<String>,
}

impl Display {
    /// Returns the bar, unless it is too early for one.
    fn bar(&mut self) -> Option<&ProgressBar> {
        let elapsed = Some(self.started.elapsed()).filter(|&elapsed| elapsed > DELAY)?;
        Some(self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{bar:12} {percent:>3}%  {elapsed} so far{wide_msg}");
            let bar = ProgressBar::new(RESOLUTION).with_style(style.expect("the template is valid"));
            let bar = bar.with_elapsed(elapsed).with_finish(ProgressFinish::AndClear);
            bar.enable_steady_tick(TICK);
            bar
        }))
    }

    /// Shows the time left and the facts, as far as they fit whole.
    fn show_text(&mut self) {
        let Some(bar) = self.bar().cloned() else { return };
        let left = self.forecast.seconds_left(self.started.elapsed().as_secs_f64());
        let left = left.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let mut text = left.map(|left| format!(", {:#} left", HumanDuration(left))).unwrap_or_default();
        let columns = crossterm::terminal::window_size().map(|size| usize::from(size.columns));
        let room = columns.ok().filter(|&columns| columns > 0).unwrap_or(usize::MAX);
        for fact in &self.facts {
            text += if BAR_COLUMNS + text.len() + fact.len() <= room { fact } else { break };
        }
        bar.set_message(text);
    }

    fn show_sample(&mut self, sample: &Sample) {
        let earlier = self.earlier.get_or_insert_with(|| sample.clone());
        if sample.seconds >= earlier.seconds + RATE_SECONDS {
            self.rate = Some(rate(&std::mem::replace(earlier, sample.clone()), sample));
        }
        let memory = ByteSize::b(sample.resident_bytes.unwrap_or(sample.store_bytes));
        self.facts = vec![format!(". Gen {}", roughly(&sample.generation)), format!(", {memory}")];
        self.facts.extend(self.rate.as_ref().map(|rate| format!(", {rate}")));
        self.show_text();
    }
}

/// Describes the speed between two samples: in RESULTs if any were computed, since the generation stands still in a
/// jump.
fn rate(earlier: &Sample, later: &Sample) -> String {
    let generation = |sample: &Sample| sample.generation.parse::<BigUint>().unwrap_or_default();
    let (count, unit) = match (later.lookups - later.hits).saturating_sub(earlier.lookups - earlier.hits) {
        0 => (generation(later).max(generation(earlier)) - generation(earlier), "gens"),
        results => (results.into(), "results"),
    };
    let milliseconds = (1000.0 * (later.seconds - earlier.seconds)) as u64;
    format!("{} {unit}/s", roughly(&(count * 1000u32 / milliseconds).to_string()))
}

/// Shortens the `digits` of a long number, as in 1.23e9.
fn roughly(digits: &str) -> String {
    if digits.len() <= 6 { digits.into() } else { format!("{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1) }
}

/// Shows a `sample` of a run on its bar, if it has one. Says so if the run thrashes, even if there is no bar, and again
/// whenever the limit that it needs has doubled.
pub fn observe(sample: &Sample) {
    static ADVISED_MEBIBYTES: AtomicU64 = AtomicU64::new(0);
    let mut display = display();
    if let Some(thrashing) = sample.thrashing
        && thrashing.needed_mebibytes() >= 2 * ADVISED_MEBIBYTES.load(Relaxed)
    {
        ADVISED_MEBIBYTES.store(thrashing.needed_mebibytes(), Relaxed);
        let cure = format!("--max-memory {}MiB would hold them all so far", thrashing.needed_mebibytes());
        let warn = || say(&format!("{thrashing}. {cure}"));
        display.as_ref().and_then(|display| display.bar.as_ref()).map_or_else(warn, |bar| bar.suspend(warn));
    }
    display.iter_mut().for_each(|display| display.show_sample(sample));
}

/// Keeps a progress bar on standard error, which is cleared when this is dropped.
pub struct Progress {
    is_shown: bool,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        let is_shown = !quiet && std::io::stderr().is_terminal();
        if is_shown {
            let (started, forecast) = (Instant::now(), Forecast::default());
            *display() = Some(Display { started, bar: None, forecast, earlier: None, rate: None, facts: Vec::new() });
        }
        Self { is_shown }
    }

    /// Moves the bar. `fraction` returns the share of the run that is done, and is called only if there is to be a bar.
    pub fn update(&mut self, fraction: impl FnOnce() -> f64) {
        if let Some(mut display) = self.is_shown.then(display)
            && let Some(display) = &mut *display
            && display.forecast.is_due(display.started.elapsed().as_secs_f64())
        {
            let share = fraction();
            display.forecast.record(display.started.elapsed().as_secs_f64(), share);
            display.bar().into_iter().for_each(|bar| bar.set_position((share * RESOLUTION as f64) as u64));
            display.show_text();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_shown {
            *display() = None;
        }
    }
}

/// Returns `part` divided by `whole`, however large they are.
pub fn fraction(part: &BigUint, whole: &BigUint) -> f64 {
    u64::try_from((part << 60u32) / whole.max(&1u32.into())).map_or(1.0, |share| share as f64 / (1u64 << 60) as f64)
}
