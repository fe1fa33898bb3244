//! Finds every way in which two gliders can collide, and what each collision leaves. The patterns share a workspace, so
//! copies are free and no reaction is worked out twice.
//!
//! Run it with `cargo run --release --example collisions`.

use lifeleap::{Error, Operation, Pattern, Settings, Transform, Workspace};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

/// How many cells from the crossing of their paths the gliders start.
const START_DISTANCE: i64 = 20;
/// The largest offset of the second glider that is tried. With any larger one, the gliders miss each other.
const WIDEST_OFFSET: i64 = 14;
/// A number of steps within which the gliders have met or passed each other.
const STEPS_TO_MEET: u32 = 200;

fn main() -> Result<(), Error> {
    let workspace = Workspace::new(&Settings::default());
    let glider = workspace.adopt(&"x = 3, y = 3\nbo$2bo$3o!".parse()?)?.moved(-START_DISTANCE, -START_DISTANCE)?;

    // The last generation of each collision in which the gliders are still two gliders.
    let mut collisions: Vec<Pattern> = Vec::new();
    for turn in [Transform::Rot180, Transform::Rcw] {
        let mut other = glider.transformed(turn)?;
        for _phase in 0..4 {
            for (dx, dy) in
                (-WIDEST_OFFSET..=WIDEST_OFFSET).flat_map(|dx| (-WIDEST_OFFSET..=WIDEST_OFFSET).map(move |dy| (dx, dy)))
            {
                if let Some(collision) = just_before_collision([glider.clone(), other.moved(dx, dy)?])?
                    && !is_among(&collision, &collisions)?
                {
                    collisions.push(collision);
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

/// Returns the two gliders as one pattern, at the last generation before they disturb each other, or `None` if they
/// never do. It finds that generation by bisection: until then, running them together is the same as running each
/// alone.
fn just_before_collision(mut gliders: [Pattern; 2]) -> Result<Option<Pattern>, Error> {
    let after = |pattern: &Pattern, steps: u32| {
        let mut later = pattern.clone();
        later.advance(steps).map(|()| later)
    };
    let both = |[one, other]: &[Pattern; 2]| one.combined(Operation::Or, other);
    let mut has_met = false;
    for steps in (0..=STEPS_TO_MEET.ilog2()).rev().map(|power| 1 << power) {
        let apart = [after(&gliders[0], steps)?, after(&gliders[1], steps)?];
        if after(&both(&gliders)?, steps)? == both(&apart)? { gliders = apart } else { has_met = true }
    }
    has_met.then(|| both(&gliders)).transpose()
}

/// Returns whether `pattern` is one of the `known` patterns, perhaps moved, turned or flipped.
fn is_among(pattern: &Pattern, known: &[Pattern]) -> Result<bool, Error> {
    for other in known {
        if pattern.placement_on(other, Transform::ALL)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
