//! Times each kind of rule on each engine, on one thread. The cells are chaotic, so no engine can skip any work.

use crate::Outcome;
use lifeleap::{Engine, Pattern, Rule, Settings, Size, Topology};
use std::time::Instant;

const RULES: [(&str, &str); 13] = [
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("counts, at their most awkward", "B1357/S02458"),
    ("hexagonal", "B2/S34H"),
    ("counts, with a few exceptions", "B2-a3/S23"),
    ("isotropic", "B2-a3aeiq4einqr5jknq6in/S02cin3aekr4aceijrz5-jnry6e8"),
    ("a random MAP", "MAPWuJ9lQ3xk7Zb0cR5mH2vYtN8aLgE4sPj6oKfD1iUwXq+Ce/BnTzGyMrVhSdA7l3F0pQ9xWk2bZ5cJ8mN4vRtYa"),
    ("Generations, 4 states", "345/2/4"),
    ("Life with History", "LifeHistory"),
    ("WireWorld", "WireWorld"),
    ("a table: Life with Super", "LifeSuper"),
    ("Larger than Life, range 5", "R5,C0,M1,S34..58,B34..45,NM"),
    ("the same, in a circle", "R5,C0,M1,S27..47,B27..36,NC"),
];
const SIDE: u64 = 1024;
/// The steps that are timed. They are few enough that a Life soup has not begun to settle.
const STEPS: u64 = 192;
const ROUNDS: usize = 9;

/// Returns the billions of cells a second that `engine` steps under `rule`, in the best of the rounds.
fn speed(rule: &str, engine: Engine) -> Outcome<f64> {
    let (mut settings, size) = (Settings::default(), Size::new(SIDE, SIDE)?);
    (settings.engine, settings.threads) = (engine, 1.try_into().ok());
    let mut best = f64::MAX;
    for seed in 0..ROUNDS {
        let mut pattern = Pattern::new(Rule::life(), Topology::Torus(size), &settings)?;
        pattern.set_automaton(rule.parse()?, None)?;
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
        println!("| {name} | {:.1} | {:.1} | {:.2} |", dense?, tiles?, hashlife?);
    }
    Ok(())
}
