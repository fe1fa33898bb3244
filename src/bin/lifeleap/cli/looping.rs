//! `--loop`: finding frames that repeat without a seam.
//!
//! They do if the view is the same one period later. An oscillator's is at once, but a gun's only when its stream has
//! reached the edge, and a methuselah's when its gliders have left. So the start is put off until a comparison says so.

use super::failure::bad_input;
use super::film::{Film, Filming, Reach, Velocity, identity};
use super::look::Look;
use super::reshape::Reshape;
use super::span::Span;
use super::tracer::{OPENING, Tracer};
use crate::boxes::moved;
use crate::clusters::core;
use anyhow::Result;
use lifeleap::{BigInt, BigUint, Pattern, Rect, Trail};
use num_integer::Integer;

const MOST_FRAMES: u32 = 10_000;
/// The start is put off by twice as much each time, up to so many times.
const MOST_DELAYS: u32 = 24;

/// Advances a pattern to the loop's first frame, and gives the rest.
pub fn find(
    pattern: &mut Pattern,
    span: &Span,
    filming: &Filming,
    look: &Look,
    reshape: &Reshape,
    quiet: bool,
) -> Result<(Span, Film)> {
    let gap = span.gap().filter(|gap| gap.bits() > 0).ok_or_else(|| bad_input("--loop needs frames at even gaps"))?;
    let origin = filming.trail.map(|_| pattern.try_clone()).transpose()?;
    // This is asked first, since a gun is the harder to know the longer its stream is.
    let Rhythm { period, velocity, from, is_whole } = Rhythm::of(pattern, filming, reshape)?;
    span.end_alone().journey(pattern, quiet)?.for_each_frame(|_| Ok(()))?;
    if from > *pattern.generation() {
        pattern.advance(from - pattern.generation())?;
    }
    let length = period.lcm(&gap);
    if &length / &gap > MOST_FRAMES.into() {
        return Err(bad_input(format!(
            "the period is {period}, so the loop has over {MOST_FRAMES} frames; give --every a factor of it"
        )));
    }

    let (frames, start) = (Span::every(gap.clone(), &length - &gap), pattern.generation().clone());
    let mut reach = Reach { look, reshape, velocity: velocity.clone(), start: start.clone(), area: None };
    if look.fixed_area(pattern).is_none() {
        frames.journey(&mut pattern.try_clone()?, true)?.for_each_frame(|frame| {
            let seen = reshape.apply(frame)?;
            reach.include_box(if is_whole { look.extent(&seen) } else { core(&seen) }?, frame.generation());
            Ok(())
        })?;
    }
    let area = look.area(&*reshape.apply(pattern)?, reach.area.clone())?;
    let view_of = |pattern: &Pattern| {
        let laps = |velocity: &Velocity| BigInt::from((pattern.generation() - &start) / &velocity.period);
        let shift = velocity.as_ref().map(|it| it.shift.each_ref().map(|shift| shift * laps(it))).unwrap_or_default();
        let seen = reshape.apply(pattern)?.cropped(&moved(&area, &shift))?;
        seen.moved(-&shift[0], -&shift[1])
    };
    wait_for_repeat(pattern, &length, view_of)?;
    let (canvas, mut tracer) = (reach.canvas(pattern, filming.trail)?, None);
    if let Some((origin, trail)) = origin.zip(filming.trail) {
        let lead = &period * periods_of_trail(&area, &period, velocity.as_ref());
        let end = pattern.generation() + &lead + &length;
        // A trail with gaps in it would not repeat.
        let origin = if &end - origin.generation() <= OPENING.into() { origin } else { pattern.try_clone()? };
        tracer = Some(Tracer::new(origin, &end, trail, &canvas));
        pattern.advance(lead)?;
    }
    Ok((frames, Film { canvas, tracer }))
}

struct Rhythm {
    period: BigUint,
    /// How the view moves.
    velocity: Option<Velocity>,
    /// The generation at which any transient is over.
    from: BigUint,
    /// Whether the pattern repeats as a whole, and not only its core.
    is_whole: bool,
}

impl Rhythm {
    fn of(pattern: &Pattern, filming: &Filming, reshape: &Reshape) -> Result<Self> {
        if let Some(period) = filming.loops.clone().flatten().or(filming.stated_velocity().map(|it| it.period)) {
            let velocity = filming.velocity(pattern, reshape)?;
            let period = velocity.iter().fold(period, |period, it| period.lcm(&it.period));
            return Ok(Self { period, velocity, from: BigUint::ZERO, is_whole: false });
        }
        let found = identity(pattern)?;
        // Where ships leave, nothing repeats as a whole, but what stays behind does.
        let staying = found.objects.iter().filter(|object| (object.dx, object.dy) == (0, 0));
        let period = (found.period.clone())
            .or_else(|| staying.map(|object| BigUint::from(object.period)).reduce(|all, next| all.lcm(&next)))
            .ok_or_else(|| bad_input("--loop found no period; if you know it, give it as in --loop=30"))?;
        let transient = found.repeats.as_ref().map(|repeats| repeats.transient.clone());
        let from = pattern.generation() + transient.or(found.lifespan.map(Into::into)).unwrap_or_default();
        Ok(match found.repeats.as_ref().and_then(|repeats| repeats.exact_period.clone()) {
            // On a torus, a ship comes round by itself.
            Some(period) => Self { period, velocity: None, from, is_whole: true },
            None => Self { period, velocity: Velocity::of(&found, reshape), from, is_whole: found.repeats.is_some() },
        })
    }
}

fn wait_for_repeat(
    pattern: &mut Pattern,
    period: &BigUint,
    view_of: impl Fn(&Pattern) -> lifeleap::Result<Pattern>,
) -> Result<()> {
    for delays in 0..MOST_DELAYS {
        let mut later = pattern.try_clone()?;
        later.advance(period.clone())?;
        if view_of(pattern)?.has_same_cells(&view_of(&later)?)? {
            return Ok(());
        }
        pattern.advance(period << delays.saturating_sub(1))?;
    }
    Err(bad_input(format!("the cells in view were not seen to repeat after {period} steps")))
}

/// After so many periods a trail repeats too: its colours have stopped changing, and its start has left the view.
fn periods_of_trail(area: &Rect, period: &BigUint, velocity: Option<&Velocity>) -> BigUint {
    let pace = velocity.and_then(|it| it.shift.iter().map(BigInt::magnitude).max()).filter(|pace| pace.bits() > 0);
    let crossing = pace.map(|pace| (&area.width).max(&area.height).div_ceil(pace)).unwrap_or_default();
    BigUint::from(Trail::GENERATIONS).div_ceil(period) + crossing + 1u32
}
