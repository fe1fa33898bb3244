//! Every way in which two gliders can collide, and what comes of it. The patterns share a workspace, so copies are free
//! and no reaction is worked out twice.
//!
//! Run it with `cargo run --release --example collisions`.

use lifeleap::{Error, Operation, Pattern, Settings, Transform, Workspace};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

/// The gliders start this many cells from where their paths cross,
const RUN_UP: i64 = 20;
/// and miss each other if one is off by more cells than this.
const WIDEST_OFFSET: i64 = 14;
/// By then they have met or passed.
const ENCOUNTER: u32 = 200;

fn main() -> Result<(), Error> {
    let workspace = Workspace::new(&Settings::default());
    let glider = workspace.adopt(&"x = 3, y = 3\nbo$2bo$3o!".parse()?)?.moved(-RUN_UP, -RUN_UP)?;

    // The last generation of each collision in which the gliders are still two gliders.
    let mut collisions: Vec<Pattern> = Vec::new();
    for turn in [Transform::Rot180, Transform::Rcw] {
        let mut other = glider.transformed(turn)?;
        for _phase in 0..4 {
            for (dx, dy) in
                (-WIDEST_OFFSET..=WIDEST_OFFSET).flat_map(|dx| (-WIDEST_OFFSET..=WIDEST_OFFSET).map(move |dy| (dx, dy)))
            {
                if let Some(brink) = brink([glider.clone(), other.moved(dx, dy)?])?
                    && !is_among(&brink, &collisions)?
                {
                    collisions.push(brink);
                }
            }
            other.advance(1u32)?;
        }
    }

    let mut outcomes = BTreeMap::<String, u32>::new();
    for collision in &mut collisions {
        let found = collision.identify(1u32 << 20, |_| ControlFlow::Continue(()))?;
        let census: Vec<_> = found.census().iter().map(|(code, count)| format!("{count} {code}")).collect();
        *outcomes.entry(if census.is_empty() { "nothing".into() } else { census.join(", ") }).or_default() += 1;
    }
    println!("Two gliders can collide in {} ways.", collisions.len());
    outcomes.iter().for_each(|(outcome, ways)| println!("{ways:3} leave {outcome}"));
    Ok(())
}

/// Both gliders just before they first disturb each other, if they ever do.
fn brink(mut gliders: [Pattern; 2]) -> Result<Option<Pattern>, Error> {
    let after = |pattern: &Pattern, steps: u32| {
        let mut later = pattern.clone();
        later.advance(steps).map(|()| later)
    };
    let both = |[one, other]: &[Pattern; 2]| one.combined(Operation::Or, other);
    let mut has_met = false;
    for steps in (0..=ENCOUNTER.ilog2()).rev().map(|power| 1 << power) {
        let apart = [after(&gliders[0], steps)?, after(&gliders[1], steps)?];
        if after(&both(&gliders)?, steps)? == both(&apart)? { gliders = apart } else { has_met = true }
    }
    has_met.then(|| both(&gliders)).transpose()
}

fn is_among(pattern: &Pattern, known: &[Pattern]) -> Result<bool, Error> {
    for other in known {
        if pattern.placement_on(other, Transform::ALL)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
