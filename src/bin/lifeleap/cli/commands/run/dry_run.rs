//! Chooses the canvas that all the pictures of a run share.
//!
//! The canvas must hold the live cells of every frame, and only running the pattern tells where those are. So unless
//! the area is fixed, the run is made twice: first as a *dry run* that draws nothing, and then for real.

use super::arguments::Arguments;
use super::canvas::{CanvasBuilder, SharedCanvas};
use super::trail::TrailSampler;
use anyhow::Result;
use lifeleap::{Error, Pattern, Trail};
use std::time::{Duration, Instant};

/// After an interrupted dry run, at most this long is spent on drawing its first frames. A longer time gives more
/// frames, and makes Ctrl-C slower.
const DRAWING_AFTER_INTERRUPT: Duration = Duration::from_secs(1);

/// Returns the canvas for a run of `pattern`, which is left as it was, and the outcome of the dry run.
///
/// If the dry run was interrupted or ran out of memory, some frames can be drawn all the same. The caller reports the
/// dry run's error after it has drawn them.
pub fn shared_canvas(arguments: &Arguments, pattern: &mut Pattern) -> Result<(SharedCanvas, Result<()>)> {
    let Arguments { schedule, reshape, output, motion, .. } = arguments;
    let (picture, trail) = (&output.picture, motion.trail);
    let (velocity, mut end) = (motion.velocity(pattern, reshape)?, pattern.generation().clone());
    let mut builder = CanvasBuilder { picture, reshape, velocity, start: end.clone(), area: None };
    let mut outcome = Ok(());
    if picture.fixed_area(pattern).is_none() || trail.is_some() && schedule.may_end_early() {
        outcome = run_and_restore(arguments, pattern, |frame| {
            end = frame.generation().clone();
            Ok(builder.include(frame)?)
        })?;
    } else if trail.is_some() {
        end = schedule.start(pattern, true)?.last_generation();
    }
    if trail == Some(Trail::History) && outcome.is_ok() {
        builder.include_history(pattern, &end)?;
    }
    let canvas = builder.build(pattern, trail)?;
    let sampler = trail.map(|trail| pattern.try_clone().map(|copy| TrailSampler::new(copy, &end, trail, &canvas)));
    Ok((SharedCanvas { sampler: sampler.transpose()?, canvas }, outcome))
}

/// Makes the dry run, calls `visit` with each frame, and puts `pattern` back at its start. The inner error is one after
/// which it is still worth drawing, and the outer error is fatal.
fn run_and_restore(
    arguments: &Arguments,
    pattern: &mut Pattern,
    visit: impl FnMut(&Pattern) -> Result<()>,
) -> Result<Result<()>> {
    let (start, started) = (pattern.snapshot()?, Instant::now());
    let outcome = arguments.start(pattern, &arguments.schedule)?.for_each_frame(visit);
    match outcome.as_ref().map_err(|error| error.downcast_ref()) {
        Ok(()) | Err(Some(Error::OutOfMemory { .. })) => {}
        Err(Some(Error::Interrupted)) => {
            // The interrupt is put off, so that the first frames can be drawn.
            let interrupt = pattern.settings().interrupt.clone();
            let delay = DRAWING_AFTER_INTERRUPT.min(started.elapsed());
            interrupt.reset();
            std::thread::Builder::new().spawn(move || {
                std::thread::sleep(delay);
                interrupt.trigger();
            })?;
        }
        Err(_) => return outcome.map(Ok),
    }
    pattern.restore(&start)?;
    Ok(outcome)
}
