//! PNG and GIF.

use super::frame::Frame;
use super::palette::Palette;
use super::{Canvas, Snapshot};
use crate::base::error::{Error, Result};
use std::io::{self, Write};

/// The bytes in each chunk of a PNG's pixels.
const PNG_CHUNK: usize = 64 << 10;

impl Canvas {
    /// Writes a PNG.
    ///
    /// # Errors
    /// If memory runs out, or writing fails.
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

    /// Starts a GIF that loops, in the colours of `like`.
    ///
    /// # Errors
    /// If the rate is not from 0.01 to 50 frames a second, or writing fails.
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

/// A GIF being written. Each frame goes out as it is added.
pub struct Animation<W: Write> {
    canvas: Canvas,
    palette: Palette,
    encoder: gif::Encoder<W>,
    hundredths: u16,
}

impl<W: Write> Animation<W> {
    /// Writes one frame.
    ///
    /// # Errors
    /// If memory runs out, or writing fails.
    pub fn add(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Self { canvas, palette, encoder, hundredths } = self;
        let sides = [canvas.width as u16, canvas.height as u16];
        let mut frame = Frame::new(encoder, *hundredths, sides, palette.colours.len() / 3);
        canvas.tracks = canvas.draw(snapshot, palette, |row| frame.add_row(row).map_err(gif_error))?;
        Ok(frame.finish()?)
    }

    /// Records a moment between frames, as [`Canvas::trace`] does. Frames are noted as they are added.
    ///
    /// # Errors
    /// As for that.
    pub fn trace(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.canvas.trace(snapshot)
    }

    /// Writes the end of the file.
    ///
    /// # Errors
    /// If writing fails.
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
