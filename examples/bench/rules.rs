//! Each kind of rule on each engine, on one thread, in chaos that nothing can skip.

use crate::Outcome;
use lifeleap::{Engine, Pattern, Settings, Size, Topology};
use std::time::Instant;

const RULES: [(&str, &str); 7] = [
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("counts, at their most awkward", "B1357/S02458"),
    ("hexagonal", "B2/S34H"),
    ("counts, with a few exceptions", "B2-a3/S23"),
    ("isotropic", "B2-a3aeiq4einqr5jknq6in/S02cin3aekr4aceijrz5-jnry6e8"),
    ("a random MAP", "MAPWuJ9lQ3xk7Zb0cR5mH2vYtN8aLgE4sPj6oKfD1iUwXq+Ce/BnTzGyMrVhSdA7l3F0pQ9xWk2bZ5cJ8mN4vRtYa"),
];
const SIDE: u64 = 1024;
/// Life has not begun to settle by then.
const STEPS: u64 = 192;
const ROUNDS: usize = 9;

/// Billions of cells a second, in the best round.
fn speed(rule: &str, engine: Engine) -> Outcome<f64> {
    let (mut settings, size) = (Settings::default(), Size::new(SIDE, SIDE)?);
    (settings.engine, settings.threads) = (engine, 1.try_into().ok());
    let mut best = f64::MAX;
    for seed in 0..ROUNDS {
        let mut pattern = Pattern::new(rule.parse()?, Topology::Torus(size), &settings)?;
        pattern.fill_randomly(&size.rect(), 0.5, seed as u64)?;
        pattern.advance(12u32)?;
        let started = Instant::now();
        pattern.advance(STEPS)?;
        best = best.min(started.elapsed().as_secs_f64());
    }
    Ok((SIDE * SIDE * STEPS) as f64 / best / 1e9)
}

pub fn run() -> Outcome {
    println!("| rule | dense | tiles | Hashlife |\n|---|--:|--:|--:|");
    for (name, rule) in RULES {
        let [dense, tiles, hashlife] =
            [Engine::Dense, Engine::Tiles, Engine::Hashlife].map(|engine| speed(rule, engine));
        println!("| {name} | {:.0} | {:.0} | {:.1} |", dense?, tiles?, hashlife?);
    }
    Ok(())
}
