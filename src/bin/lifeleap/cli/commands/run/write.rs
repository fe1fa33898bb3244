//! Advances the pattern and writes its frames, either as one animation or each by itself.

use super::arguments::Arguments;
use super::canvas::SharedCanvas;
use super::rescue::{Rescue, leaves_something_to_save};
use crate::cli::options::schedule::{FrameCursor, ScheduleOptions};
use crate::cli::support::failure::{say, with_more};
use anyhow::Result;
use lifeleap::{Pattern, Stop};
use std::time::Instant;

/// Advances `pattern` on `schedule`, and writes every frame. Without a `shared` canvas, each picture gets its own.
pub fn write_frames(
    arguments: &Arguments,
    pattern: &mut Pattern,
    schedule: &ScheduleOptions,
    shared: Option<SharedCanvas>,
) -> Result<()> {
    let is_animation = arguments.is_animation(pattern);
    let mut cursor = arguments.start(pattern, schedule)?;
    match shared {
        Some(shared) if is_animation => write_animation(arguments, &mut cursor, shared)?,
        shared => write_separately(arguments, &mut cursor, shared)?,
    }
    if !arguments.options.quiet {
        cursor.warn_of_miss();
    }
    Ok(())
}

/// Writes all the frames as one GIF. If the run is stopped, the frames so far still make a valid file.
fn write_animation(arguments: &Arguments, cursor: &mut FrameCursor, shared: SharedCanvas) -> Result<()> {
    let (Arguments { reshape, options, output, .. }, SharedCanvas { canvas, mut sampler }) = (arguments, shared);
    let (mut rescue, mut cut_short) = (Rescue::new(arguments), Ok(()));
    let written = output.write_with(&cursor.last_generation(), |out| {
        let first = reshape.apply(cursor.pattern())?.snapshot()?;
        let mut animation = canvas.animation(&first, output.picture.frame_rate(), out)?;
        drop(first);
        let mut has_frames = false;
        let drawn = cursor.for_each_frame(|frame| {
            if let Some(sampler) = &mut sampler {
                sampler.trace_up_to(frame.generation(), reshape, |passed| animation.trace(passed))?;
            }
            animation.add(&reshape.apply(frame)?.snapshot()?)?;
            has_frames = true;
            Ok(())
        });
        match drawn {
            Err(error) if has_frames && error.downcast_ref().is_some_and(leaves_something_to_save) => {
                cut_short = Err(error)
            }
            outcome => outcome?,
        }
        Ok(animation.finish()?)
    });
    written.map_err(|error| rescue.after_failed_write(cursor, error))?;
    if let Err(error) = cut_short {
        let error = with_more(&error, "the animation ends there");
        let is_worth_saving = cursor.has_advanced() && output.name().is_some();
        return Err(if is_worth_saving { rescue.save_elsewhere(cursor, &error) } else { error });
    }
    if !options.quiet {
        output.warn(cursor.pattern(), Some(&canvas), &mut Vec::new());
    }
    Ok(())
}

/// Writes each frame by itself, and saves the checkpoints between them.
fn write_separately(arguments: &Arguments, cursor: &mut FrameCursor, mut shared: Option<SharedCanvas>) -> Result<()> {
    let (mut rescue, mut warned, mut last_complaint) = (Rescue::new(arguments), Vec::new(), None);
    let next_checkpoint = || arguments.checkpoint.and_then(|interval| Instant::now().checked_add(interval));
    while let Some(stop) =
        cursor.next_stop(next_checkpoint()).map_err(|error| rescue.after_failed_run(cursor, error))?
    {
        if stop == Stop::Pause {
            let complaint = rescue.save_checkpoint(cursor.pattern());
            complaint.iter().filter(|_| complaint != last_complaint).for_each(|complaint| say(complaint));
            last_complaint = complaint;
        } else {
            let written = write_frame(arguments, cursor.pattern(), shared.as_mut(), &mut warned);
            written.map_err(|error| rescue.after_failed_write(cursor, error))?;
        }
    }
    Ok(())
}

/// Writes one frame. `warned` holds the warnings that have been given, so that none is repeated.
fn write_frame(
    Arguments { reshape, options, output, .. }: &Arguments,
    pattern: &Pattern,
    mut shared: Option<&mut SharedCanvas>,
    warned: &mut Vec<&'static str>,
) -> Result<()> {
    let frame = reshape.apply(pattern)?;
    if let Some(SharedCanvas { canvas, sampler: Some(sampler) }) = &mut shared {
        sampler.trace_up_to(frame.generation(), reshape, |passed| canvas.trace(passed))?;
    }
    let canvas = output.canvas_for(&frame, shared.map(|shared| &shared.canvas))?;
    output.write(&frame, canvas.as_deref())?;
    if !options.quiet {
        output.warn(&frame, canvas.as_deref(), warned);
    }
    Ok(())
}
