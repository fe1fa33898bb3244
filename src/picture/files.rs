//! Writes a canvas's pictures as PNG and GIF files.

use super::gif_frame::GifFrame;
use super::palette::Palette;
use super::{Canvas, Snapshot};
use crate::base::error::{Error, Result};
use std::io::{self, Write};

/// The bytes in each chunk of a PNG's compressed pixels.
const PNG_CHUNK: usize = 64 << 10;

impl Canvas {
    /// Draws `snapshot`, and writes it to `out` as a PNG.
    ///
    /// # Errors
    /// Fails if memory runs out, or if writing fails.
    pub fn write_png(&self, snapshot: &Snapshot, out: impl Write) -> Result<()> {
        let palette = self.palette(snapshot);
        let mut encoder = png::Encoder::new(out, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(&palette.colours);
        let mut writer = encoder.write_header().map_err(png_error)?;
        let mut rows = writer.stream_writer_with_size(PNG_CHUNK).map_err(png_error)?;
        self.draw(snapshot, &palette, |row| Ok(rows.write_all(row)?))?;
        rows.finish().map_err(png_error)?;
        writer.finish().map_err(png_error)
    }

    /// Starts writing a GIF that loops for ever to `out`. Its colours are those of the automaton of `like`, which is
    /// not itself drawn: [`Animation::add`] draws each frame.
    ///
    /// # Errors
    /// Fails if `frames_per_second` is not from 0.01 to 50, or if writing fails.
    pub fn animation<W: Write>(&self, like: &Snapshot, frames_per_second: f64, out: W) -> Result<Animation<W>> {
        if !(0.01..=50.0).contains(&frames_per_second) {
            return Err(Error::invalid("a GIF shows from 0.01 to 50 frames a second"));
        }
        let palette = self.palette(like);
        let mut encoder =
            gif::Encoder::new(out, self.width as u16, self.height as u16, &palette.colours).map_err(gif_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_error)?;
        Ok(Animation { canvas: self.clone(), palette, encoder, hundredths: (100.0 / frames_per_second).round() as u16 })
    }
}

/// A GIF that is being written, which [`Canvas::animation`] starts.
///
/// Each frame is written as it is added, so a long animation takes no more memory than a short one. Call
/// [`Self::finish`] after the last frame.
pub struct Animation<W: Write> {
    canvas: Canvas,
    palette: Palette,
    encoder: gif::Encoder<W>,
    /// How long each frame is shown, in hundredths of a second.
    hundredths: u16,
}

impl<W: Write> Animation<W> {
    /// Draws `snapshot`, and writes it as the next frame.
    ///
    /// # Errors
    /// Fails if memory runs out, or if writing fails.
    pub fn add(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Self { canvas, palette, encoder, hundredths } = self;
        let sides = [canvas.width as u16, canvas.height as u16];
        let mut frame = GifFrame::new(encoder, *hundredths, sides, palette.colours.len() / 3);
        canvas.ages = canvas.draw(snapshot, palette, |row| frame.add_row(row).map_err(gif_error))?;
        Ok(frame.finish()?)
    }

    /// Records a snapshot from between two frames in the trail, as [`Canvas::trace`] does. The frames themselves are
    /// recorded when they are added.
    ///
    /// # Errors
    /// Fails if memory runs out.
    pub fn trace(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.canvas.trace(snapshot)
    }

    /// Writes the end of the file, and flushes it.
    ///
    /// # Errors
    /// Fails if writing fails.
    pub fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner().map_err(gif_error)?.flush()?)
    }
}

fn png_error(error: png::EncodingError) -> Error {
    match error {
        png::EncodingError::IoError(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}

fn gif_error(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}
