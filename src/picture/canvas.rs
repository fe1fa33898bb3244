//! Lays out a picture, and draws it row by row as indices into a palette.
//!
//! There are two kinds of pixel here. A *viewport* pixel covers one cell, or a square of 2^zoom x 2^zoom cells. It is
//! magnified to a square of *picture* pixels, and the magnified viewport is centred above the caption.
//!
//! ```text
//!   +---------------------------+
//!   |     +---+---+---+---+     |
//!   |     |   |   |   |   |     |     Each box is one viewport pixel, and its side
//!   |     +---+---+---+---+     |     is `magnification` picture pixels.
//!   |     |   |   |   |   |     |
//!   |     +---+---+---+---+     |
//!   +---------------------------+
//!   | caption                   |
//!   +---------------------------+
//! ```

use super::ages::{PixelAge, PixelAges};
use super::caption::Caption;
use super::palette::Palette;
use super::{Shade, Snapshot, Style, Viewport};
use crate::base::error::{Error, Result};
use crate::base::memory::BudgetVec;
use crate::kernel::SQUARE_SIDE;
use crate::model::rect::{Rect, Shift};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;
use std::sync::Arc;

/// The most pixels along either side of a picture.
const LONGEST_SIDE: usize = 8192;
/// If no size is given, a large area is covering_viewport to at most this many pixels on a side.
const DEFAULT_LONGEST_SIDE: usize = 1024;
/// If no size is given, a small area is magnified to about this many pixels on its longer side.
const DEFAULT_TARGET_SIDE: usize = 640;
/// If no size is given, a cell is at most this many pixels wide.
const DEFAULT_MOST_MAGNIFICATION: usize = 16;
/// The least magnification at which grid lines are drawn. Between smaller cells, the lines would be most of the
/// picture.
const LEAST_FOR_GRID_LINES: usize = 4;
/// A viewport is shaded one band of rows at a time, and a band has at most about this many pixels. Larger bands mean
/// fewer descents of the tree, but take more memory.
const MOST_BAND_PIXELS: usize = 1 << 21;
/// A band is also small enough that this many would fit in the memory that is free.
const BANDS_IN_FREE_MEMORY: u64 = 4;
/// The working memory for each pixel of a band: its shade and, if there are several layers, the next layer's shade and
/// the greatest density so far.
const BYTES_PER_SHADE: usize = 2 * size_of::<Shade>() + size_of::<f32>();

/// The layout and style of a picture: which area of cells it shows, and at what scale.
///
/// A canvas draws a [`Snapshot`] as a PNG, or a series of them as an [`Animation`](super::Animation). Either a cell is
/// a whole number of pixels wide, or a pixel is a power of two cells wide, so that nothing is blurred.
///
/// ```
/// use lifeleap::{Canvas, Pattern, Rect, Style, Theme};
///
/// let (glider, mut style): (Pattern, Style) = ("xq4_153".parse()?, Style::default());
/// (style.theme, style.grid) = (Theme::Light, true);
/// let canvas = Canvas::styled(&Rect::new(-1, -1, 5u32, 5u32), None, style)?;
/// canvas.write_png(&glider.snapshot()?, std::io::sink())?;
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Canvas {
    viewport: Viewport,
    /// The number of picture pixels along the side of each viewport pixel.
    magnification: usize,
    /// The width of the picture, in picture pixels.
    pub(super) width: usize,
    /// The height of the picture, in picture pixels, including any caption.
    pub(super) height: usize,
    style: Style,
    caption: Option<Caption>,
    panning: Option<Panning>,
    /// The ages of the pixels at the last generation that was recorded, if the style has a trail.
    pub(super) ages: Option<Arc<PixelAges>>,
}

/// A steady movement of the view, by `shift` cells in every `period` generations. At generation `start` it has not
/// moved.
#[derive(Clone, Debug)]
struct Panning {
    shift: Shift,
    period: BigUint,
    start: BigUint,
}

impl Canvas {
    /// Returns a canvas that shows just `area`, in the default style, and is at most 1024 pixels on a side.
    ///
    /// # Errors
    /// Fails if the area is empty, or lies beyond the limit on coordinates.
    pub fn fitting(area: &Rect) -> Result<Self> {
        Self::styled(area, None, Style::default())
    }

    /// Returns a canvas of exactly `width` by `height` pixels, in the default style. `area` is drawn in its middle, as
    /// large as will fit.
    ///
    /// # Errors
    /// Fails as [`Self::fitting`] does, or if a side of the picture is not from 2 to 8192.
    pub fn sized(area: &Rect, width: usize, height: usize) -> Result<Self> {
        Self::styled(area, Some([width, height]), Style::default())
    }

    /// Returns a canvas that draws `area` in `style`. If `size` gives a width and a height, the layout is that of
    /// [`Self::sized`]. Otherwise it is that of [`Self::fitting`], with room added for any caption.
    ///
    /// # Errors
    /// Fails as [`Self::sized`] does, or if the caption leaves no room for the cells.
    pub fn styled(area: &Rect, size: Option<[usize; 2]>, style: Style) -> Result<Self> {
        let caption_in = |width| style.caption.as_deref().map(|template| Caption::new(template, width));
        let strip_in = |width| caption_in(width).map_or(0, |caption| caption.height());
        let (viewport, magnification, [width, height]) = match size {
            Some(sides) if !sides.iter().all(|side| (2..=LONGEST_SIDE).contains(side)) => {
                return Err(Error::invalid(format!("each side of a picture must be from 2 to {LONGEST_SIDE} pixels")));
            }
            Some([width, height]) if height < strip_in(width) + 2 => {
                return Err(Error::invalid(format!("{height} pixels are too few for a caption and some cells")));
            }
            Some([width, height]) => {
                let room = height - strip_in(width);
                let viewport = covering_viewport(area, [width, room])?;
                let magnification = (width / viewport.width).min(room / viewport.height);
                (viewport, magnification, [width, height])
            }
            None => {
                let viewport = covering_viewport(area, [DEFAULT_LONGEST_SIDE; 2])?;
                let magnification = default_magnification(&viewport, style.grid);
                let least_width = style.caption.as_deref().map_or(0, Caption::least_width).min(DEFAULT_LONGEST_SIDE);
                let width = least_width.max(viewport.width * magnification);
                let height = viewport.height * magnification + strip_in(width);
                (viewport, magnification, [width, height])
            }
        };
        Ok(Self {
            viewport,
            magnification,
            width,
            height,
            caption: caption_in(width),
            style,
            panning: None,
            ages: None,
        })
    }

    /// Makes the view move steadily, by `shift` cells east and south in every `period` generations, as it must to
    /// follow a spaceship. At generation `start` it shows the area that the canvas was made for. Any recorded trail is
    /// forgotten.
    ///
    /// # Errors
    /// Fails if `period` is 0.
    pub fn following(self, shift: [BigInt; 2], period: BigUint, start: BigUint) -> Result<Self> {
        if period == BigUint::ZERO {
            return Err(Error::invalid("a period is at least 1"));
        }
        Ok(Self { panning: Some(Panning { shift, period, start }), ages: None, ..self })
    }

    /// Returns whether lines are drawn between the cells: the style asks for them, and the cells are large enough.
    pub fn has_grid(&self) -> bool {
        self.style.grid && self.viewport.zoom == 0 && self.magnification >= LEAST_FOR_GRID_LINES
    }

    /// Returns the zoom: a pixel is 2^zoom cells wide. If the zoom is 0, each cell is one or more pixels wide.
    pub fn zoom(&self) -> u32 {
        self.viewport.zoom
    }

    /// Records `snapshot` in the [trail](Style::trail) that later pictures show, without drawing it. A snapshot from an
    /// earlier generation than the last one starts the trail again.
    ///
    /// # Errors
    /// Fails if memory runs out.
    pub fn trace(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.ages = self.for_each_row(snapshot, &self.view_at(snapshot.generation()).0, |_, _, _| Ok(()))?;
        Ok(())
    }

    /// Returns the palette for drawing snapshots that have the same automaton as `like`.
    pub(super) fn palette(&self, like: &Snapshot) -> Palette {
        Palette::new(&like.system.automaton, &self.style)
    }

    /// Returns the viewport at `generation`, and how many picture pixels to cut from its west and north edges. A moving
    /// view is a pixel larger each way, and is cut so that it moves smoothly even when cells are magnified.
    fn view_at(&self, generation: &BigUint) -> (Viewport, [usize; 2]) {
        let Viewport { ref x, ref y, zoom, width, height } = self.viewport;
        let Some(Panning { shift, period, start }) = &self.panning else { return (self.viewport.clone(), [0; 2]) };
        let time = BigInt::from(generation.clone()) - BigInt::from(start.clone());
        let [(dx, west), (dy, north)] = shift.each_ref().map(|shift| {
            let pixels = (shift * &time * self.magnification).div_floor(&(period << zoom).into());
            let (whole, part) = pixels.div_mod_floor(&self.magnification.into());
            (whole << zoom, part.to_usize().expect("it is under the magnification"))
        });
        (Viewport::new(x + dx, y + dy, zoom, width + 1, height + 1), [west, north])
    }

    /// Calls `visit` for each row of `viewport`, with the row's index, its shades, and its ages if the style has a
    /// trail. Returns the ages of all the pixels at the snapshot's generation.
    fn for_each_row(
        &self,
        snapshot: &Snapshot,
        viewport: &Viewport,
        mut visit: impl FnMut(usize, &[Shade], Option<&[PixelAge]>) -> Result<()>,
    ) -> Result<Option<Arc<PixelAges>>> {
        let (&Viewport { ref x, ref y, zoom, width, height }, budget) = (viewport, snapshot.budget());
        let mut ages = self.style.trail.map(|_| PixelAges::new(viewport, snapshot.generation(), budget)).transpose()?;
        let pixels =
            (budget.room() / BANDS_IN_FREE_MEMORY / BYTES_PER_SHADE as u64).min(MOST_BAND_PIXELS as u64) as usize;
        // Bands end at the edges of leaves, so that no leaf is shaded twice.
        let most_rows = (pixels / width / SQUARE_SIDE).max(1) * SQUARE_SIDE;
        let above = (y >> zoom).mod_floor(&SQUARE_SIDE.into()).to_usize().expect("it is a remainder");
        let _claim = budget.claim((width * most_rows.min(height) * BYTES_PER_SHADE) as u64)?;
        let mut top = 0;
        while top < height {
            let rows = (height - top).min(if top == 0 { most_rows - above } else { most_rows });
            let shades = snapshot.shades(&Viewport::new(x.clone(), y + (BigInt::from(top) << zoom), zoom, width, rows));
            let row_ages = ages.as_mut().map(|ages| ages.add(self.ages.as_deref(), &shades));
            for (row, shades) in shades.chunks(width).enumerate() {
                visit(top + row, shades, row_ages.map(|row_ages| &row_ages[row * width..][..width]))?;
            }
            top += rows;
        }
        Ok(ages.map(Arc::new))
    }

    /// Calls `put` with each row of the picture, as indices into `palette`. Returns the ages of the pixels at the
    /// snapshot's generation, if the style has a trail. If memory runs out, it does so before the first row.
    pub(super) fn draw(
        &self,
        snapshot: &Snapshot,
        palette: &Palette,
        mut put: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Option<Arc<PixelAges>>> {
        let (&Self { magnification: scale, width, height, .. }, has_grid) = (self, self.has_grid());
        let (viewport, [west, north]) = self.view_at(snapshot.generation());
        let [across, down] = [self.viewport.width, self.viewport.height].map(|side| side * scale);
        let strip_height = self.caption.as_ref().map_or(0, Caption::height);
        let (left, margins) = ((width - across) / 2, height - strip_height - down);
        let (blank, mut row, mut line) = (vec![0; width], vec![0; width], vec![0; viewport.width * scale]);
        let mut strip = BudgetVec::filled(width * strip_height, 0, snapshot.budget())?;
        let ages = self.for_each_row(snapshot, &viewport, |index, shades, row_ages| {
            if index == 0 {
                (0..margins / 2).try_for_each(|_| put(&blank))?;
            }
            let colours =
                shades.iter().enumerate().map(|(x, &shade)| palette.index(shade, row_ages.and_then(|it| it[x].age)));
            if scale == 1 {
                line.iter_mut().zip(colours).for_each(|(dot, colour)| *dot = colour);
            } else {
                line.chunks_exact_mut(scale).zip(colours).for_each(|(dots, colour)| dots.fill(colour));
            }
            if has_grid {
                line.iter_mut().step_by(scale).for_each(|dot| *dot = palette.grid());
            }
            (north.max(index * scale)..(north + down).min((index + 1) * scale)).try_for_each(|y| {
                match &mut row[left..][..across] {
                    inside if has_grid && y % scale == 0 => inside.fill(palette.grid()),
                    inside => inside.copy_from_slice(&line[west..][..across]),
                }
                put(&row)
            })
        })?;
        (margins / 2..margins).try_for_each(|_| put(&blank))?;
        self.caption.iter().for_each(|caption| caption.draw(snapshot.generation(), &mut strip, palette.caption()));
        strip.chunks(width).try_for_each(put).map(|()| ages)
    }
}

/// Returns the magnification for a picture whose size was not given.
fn default_magnification(viewport: &Viewport, wants_grid: bool) -> usize {
    let side = viewport.width.max(viewport.height);
    let least =
        if wants_grid && side * LEAST_FOR_GRID_LINES <= DEFAULT_LONGEST_SIDE { LEAST_FOR_GRID_LINES } else { 1 };
    if viewport.zoom == 0 { (DEFAULT_TARGET_SIDE / side).clamp(least, DEFAULT_MOST_MAGNIFICATION) } else { 1 }
}

/// Returns the viewport of least zoom that covers `area` with at most `most` pixels across and down. Both must be at
/// least 2.
fn covering_viewport(area: &Rect, most: [usize; 2]) -> Result<Viewport> {
    area.check()?;
    let (start, end) = (area.start(), area.end());
    let covering = |zoom: u32| {
        let pixels = |axis: usize| {
            (((&end[axis] - BigInt::from(1)) >> zoom) - (&start[axis] >> zoom)).to_usize()?.checked_add(1)
        };
        let [width, height] = [0, 1].map(|axis| pixels(axis).filter(|&pixels| pixels <= most[axis]));
        Some(Viewport::new(area.x.clone(), area.y.clone(), zoom, width?, height?))
    };
    Ok((0..).find_map(covering).expect("a pixel wider than the area leaves two at most"))
}
