//! A progress bar that appears only on a terminal, and only once a run has proved to be long.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lifeleap::BigUint;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

/// How long a run lasts before it gets a bar, so that short runs do not flicker.
const DELAY: Duration = Duration::from_millis(500);
/// How often the bar is drawn again, even if the run reports nothing.
const TICK: Duration = Duration::from_millis(200);
/// The number of positions in the bar.
const RESOLUTION: u64 = 1_000_000;

/// A progress bar on standard error, which is cleared when it is dropped.
pub struct Progress {
    /// When the run started, or `None` if there will never be a bar.
    started: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        Self { started: (!quiet && std::io::stderr().is_terminal()).then(Instant::now), bar: None }
    }

    /// Moves the bar. `fraction` returns the share of the run that is done, and is called only while there is a bar.
    pub fn update(&mut self, fraction: impl FnOnce() -> f64) {
        let Some(elapsed) = self.started.map(|started| started.elapsed()).filter(|&elapsed| elapsed > DELAY) else {
            return;
        };
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {elapsed} so far, about {eta} left");
            let bar = ProgressBar::new(RESOLUTION).with_style(style.expect("the template is valid"));
            let bar = bar.with_elapsed(elapsed).with_finish(ProgressFinish::AndClear);
            bar.enable_steady_tick(TICK);
            bar
        });
        bar.set_position((fraction() * RESOLUTION as f64) as u64);
    }
}

/// Returns `part` divided by `whole`, however large they are.
pub fn fraction(part: &BigUint, whole: &BigUint) -> f64 {
    u64::try_from(part * RESOLUTION / whole.max(&1u32.into())).map_or(1.0, |share| share as f64 / RESOLUTION as f64)
}
