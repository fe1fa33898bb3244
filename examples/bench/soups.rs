//! Times making small soups, running each until it has settled, and taking its census, on one thread.

use crate::Outcome;
use lifeleap::{Evidence, Pattern, Rect, Rule, Settings, Topology};
use std::ops::ControlFlow;
use std::time::Instant;

const SOUPS: u64 = 1000;
const SIDE: u32 = 16;

pub fn run() -> Outcome {
    let mut settings = Settings::default();
    settings.threads = 1.try_into().ok();
    let (started, mut proved, mut objects) = (Instant::now(), 0, 0);
    for seed in 0..SOUPS {
        let mut soup = Pattern::new(Rule::life(), Topology::Plane, &settings)?;
        soup.fill_randomly(&Rect::new(0, 0, SIDE, SIDE), 0.5, seed)?;
        let found = soup.identify(1u32 << 24, |_| ControlFlow::Continue(()))?;
        proved += u64::from(found.evidence == Some(Evidence::Proved));
        objects += found.objects.len();
    }
    let rate = SOUPS as f64 / started.elapsed().as_secs_f64();
    println!("{SOUPS} soups of {SIDE} x {SIDE}: {proved} proved, {objects} objects, {rate:.0} soups a second");
    Ok(())
}
