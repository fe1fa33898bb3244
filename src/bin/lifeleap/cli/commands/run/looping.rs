//! `--loop`: finds frames that repeat without a seam.
//!
//! The frames repeat if the view holds the same cells one period later. That is true of an oscillator at once. It is
//! true of a gun only when its stream has reached the edge of the view, and of a methuselah only when its gliders have
//! left. So the start of the loop is put off until a comparison of the two views succeeds.

use super::arguments::Arguments;
use super::canvas::{CanvasBuilder, SharedCanvas};
use super::motion::{MotionOptions, Velocity, identify_copy};
use super::trail::{OPENING_STEPS, TrailSampler};
use crate::cli::options::reshape::ReshapeOptions;
use crate::cli::options::schedule::ScheduleOptions;
use crate::cli::support::failure::bad_input;
use crate::clusters::core_bounds;
use crate::rectangles::moved;
use anyhow::Result;
use lifeleap::{BigInt, BigUint, Pattern, Rect, Trail};
use num_integer::Integer;

/// A loop with more frames than this is refused, since its GIF would be of no use.
const MOST_FRAMES: u32 = 10_000;
/// The start is put off at most this many times, by twice as much each time.
const MOST_DELAYS: u32 = 24;

/// Advances `pattern` to the loop's first frame, and returns the schedule of the loop's frames and their canvas.
pub fn find(arguments: &Arguments, pattern: &mut Pattern) -> Result<(ScheduleOptions, SharedCanvas)> {
    let Arguments { schedule, reshape, options, output, motion, .. } = arguments;
    let picture = &output.picture;
    let gap =
        schedule.gap().filter(|gap| gap.bits() > 0).ok_or_else(|| bad_input("--loop needs frames at even gaps"))?;
    let origin = motion.trail.map(|_| pattern.try_clone()).transpose()?;
    // The period is found before advancing, since a gun is harder to identify the longer its stream is.
    let Repetition { period, velocity, from, is_whole } = Repetition::of(pattern, motion, reshape)?;
    schedule.last_frame_only().start(pattern, options.quiet)?.for_each_frame(|_| Ok(()))?;
    if from > *pattern.generation() {
        pattern.advance(from - pattern.generation())?;
    }
    let length = period.lcm(&gap);
    if &length / &gap > MOST_FRAMES.into() {
        return Err(bad_input(format!(
            "the period is {period}, so the loop has over {MOST_FRAMES} frames; give --every a factor of it"
        )));
    }

    let (frames, start) = (ScheduleOptions::every(gap.clone(), &length - &gap), pattern.generation().clone());
    let mut builder = CanvasBuilder { picture, reshape, velocity: velocity.clone(), start: start.clone(), area: None };
    if picture.fixed_area(pattern).is_none() {
        frames.start(&mut pattern.try_clone()?, true)?.for_each_frame(|frame| {
            let seen = reshape.apply(frame)?;
            builder.include_box(if is_whole { picture.extent(&seen) } else { core_bounds(&seen) }?, frame.generation());
            Ok(())
        })?;
    }
    let area = picture.area(&*reshape.apply(pattern)?, builder.area.clone())?;
    let view_of = |pattern: &Pattern| {
        let periods = |velocity: &Velocity| BigInt::from((pattern.generation() - &start) / &velocity.period);
        let shift =
            velocity.as_ref().map(|it| it.shift.each_ref().map(|shift| shift * periods(it))).unwrap_or_default();
        let seen = reshape.apply(pattern)?.cropped(&moved(&area, &shift))?;
        seen.moved(-&shift[0], -&shift[1])
    };
    wait_for_repeat(pattern, &length, view_of)?;
    let (canvas, mut sampler) = (builder.build(pattern, motion.trail)?, None);
    if let Some((origin, trail)) = origin.zip(motion.trail) {
        let lead = &period * periods_of_trail(&area, &period, velocity.as_ref());
        let end = pattern.generation() + &lead + &length;
        // A trail with gaps in it would not repeat. So it starts at the run's own start only if every generation from
        // there will be sampled.
        let origin = if &end - origin.generation() <= OPENING_STEPS.into() { origin } else { pattern.try_clone()? };
        sampler = Some(TrailSampler::new(origin, &end, trail, &canvas));
        pattern.advance(lead)?;
    }
    Ok((frames, SharedCanvas { canvas, sampler }))
}

/// How a pattern repeats.
struct Repetition {
    period: BigUint,
    /// How the view moves.
    velocity: Option<Velocity>,
    /// The generation at which any transient is over.
    from: BigUint,
    /// Whether the pattern repeats as a whole, and not only its core.
    is_whole: bool,
}

impl Repetition {
    /// Takes the period from the options if they state one, and otherwise identifies `pattern`.
    fn of(pattern: &Pattern, motion: &MotionOptions, reshape: &ReshapeOptions) -> Result<Self> {
        if let Some(period) = motion.loops.clone().flatten().or(motion.stated_velocity().map(|it| it.period)) {
            let velocity = motion.velocity(pattern, reshape)?;
            let period = velocity.iter().fold(period, |period, it| period.lcm(&it.period));
            return Ok(Self { period, velocity, from: BigUint::ZERO, is_whole: false });
        }
        let found = identify_copy(pattern)?;
        // Where ships leave, nothing repeats as a whole, but what stays behind does.
        let staying = found.objects.iter().filter(|object| (object.dx, object.dy) == (0, 0));
        let period = (found.period.clone())
            .or_else(|| staying.map(|object| BigUint::from(object.period)).reduce(|all, next| all.lcm(&next)))
            .ok_or_else(|| bad_input("--loop found no period; if you know it, give it as in --loop=30"))?;
        let transient = found.repeats.as_ref().map(|repeats| repeats.transient.clone());
        let from = pattern.generation() + transient.or(found.lifespan.map(Into::into)).unwrap_or_default();
        Ok(match found.repeats.as_ref().and_then(|repeats| repeats.exact_period.clone()) {
            // On a torus, a ship comes back to its place, so the view need not move.
            Some(period) => Self { period, velocity: None, from, is_whole: true },
            None => Self { period, velocity: Velocity::of(&found, reshape), from, is_whole: found.repeats.is_some() },
        })
    }
}

/// Advances `pattern` until `view_of` gives the same cells for it as it does `period` steps later.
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

/// Returns the number of periods after which a trail repeats too. By then its colours have stopped changing, and its
/// start has left the `area`.
fn periods_of_trail(area: &Rect, period: &BigUint, velocity: Option<&Velocity>) -> BigUint {
    let speed = velocity.and_then(|it| it.shift.iter().map(BigInt::magnitude).max()).filter(|speed| speed.bits() > 0);
    let crossing = speed.map(|speed| (&area.width).max(&area.height).div_ceil(speed)).unwrap_or_default();
    BigUint::from(Trail::GENERATIONS).div_ceil(period) + crossing + 1u32
}
