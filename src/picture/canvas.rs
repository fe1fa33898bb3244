//! Where each cell goes in a picture, and what each pixel shows.

use super::caption::Caption;
use super::palette::Palette;
use super::tracks::{Spot, Tracks};
use super::{Shade, Snapshot, Style, Viewport};
use crate::base::error::{Error, Result};
use crate::base::memory::Buffer;
use crate::kernel::SQUARE_SIDE;
use crate::model::topology::{Rect, Shift};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;
use std::sync::Arc;

const LONGEST_SIDE: usize = 8192;
/// Left to choose, a canvas shrinks a large area to the first, and magnifies a small one towards the second.
const DEFAULT_LONGEST_SIDE: usize = 1024;
const DEFAULT_COMFORTABLE_SIDE: usize = 640;
const DEFAULT_MOST_MAGNIFIED: usize = 16;
/// Between smaller cells, lines would be most of the picture.
const LEAST_FOR_GRID: usize = 4;
/// A viewport is shaded a band at a time, which has at most so many pixels, and takes at most this share of the room.
const MOST_BAND_PIXELS: usize = 1 << 21;
const BANDS_IN_ROOM: u64 = 4;
/// A shade, and for several species another and their greatest density.
const BYTES_PER_SHADE: usize = 2 * size_of::<Shade>() + size_of::<f32>();

/// How an area of cells maps to the pixels of a picture.
///
/// A cell is a whole number of pixels, or a pixel is a power of two cells, so that nothing is blurred.
#[derive(Clone, Debug)]
pub struct Canvas {
    viewport: Viewport,
    /// Picture pixels along the side of each viewport pixel.
    magnification: usize,
    pub(super) width: usize,
    pub(super) height: usize,
    style: Style,
    caption: Option<Caption>,
    course: Option<Course>,
    pub(super) tracks: Option<Arc<Tracks>>,
}

/// The view moves by `shift` in each `period`, and is where it was put at generation `start`.
#[derive(Clone, Debug)]
struct Course {
    shift: Shift,
    period: BigUint,
    start: BigUint,
}

impl Canvas {
    /// A picture of just this area, at most 1024 pixels on a side.
    ///
    /// # Errors
    /// If the area is empty.
    pub fn fitting(area: &Rect) -> Result<Self> {
        Self::styled(area, None, Style::default())
    }

    /// A picture of exactly this size, with the area as large as fits, in its middle.
    ///
    /// # Errors
    /// If the area is empty, or a side of the picture is not from 2 to 8192.
    pub fn sized(area: &Rect, width: usize, height: usize) -> Result<Self> {
        Self::styled(area, Some([width, height]), Style::default())
    }

    /// As [`Self::sized`] if there is a width and a height, and otherwise as [`Self::fitting`], with room added for any
    /// caption.
    ///
    /// ```
    /// use lifeleap::{Canvas, Pattern, Rect, Style, Theme};
    ///
    /// let (glider, mut style): (Pattern, Style) = ("xq4_153".parse()?, Style::default());
    /// (style.theme, style.grid) = (Theme::Light, true);
    /// let canvas = Canvas::styled(&Rect::new(-1, -1, 5u32, 5u32), None, style)?;
    /// canvas.write_png(&glider.snapshot(), std::io::sink())?;
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for those, or if the caption leaves no room for cells.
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
                let viewport = shrunk(area, [width, room])?;
                let magnification = (width / viewport.width).min(room / viewport.height);
                (viewport, magnification, [width, height])
            }
            None => {
                let viewport = shrunk(area, [DEFAULT_LONGEST_SIDE; 2])?;
                let magnification = usual_magnification(&viewport, style.grid);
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
            course: None,
            tracks: None,
        })
    }

    /// Makes the view glide east and south by so many cells in each period. It is over its area at generation `start`.
    ///
    /// # Errors
    /// If the period is 0.
    pub fn following(self, shift: [BigInt; 2], period: BigUint, start: BigUint) -> Result<Self> {
        if period == BigUint::ZERO {
            return Err(Error::invalid("a period is at least 1"));
        }
        Ok(Self { course: Some(Course { shift, period, start }), tracks: None, ..self })
    }

    /// Whether the style has grid lines, and the cells are large enough for them.
    pub fn has_grid(&self) -> bool {
        self.style.grid && self.viewport.zoom == 0 && self.magnification >= LEAST_FOR_GRID
    }

    /// A pixel's side is 2 to this power cells, or if this is 0, a cell or less.
    pub fn zoom(&self) -> u32 {
        self.viewport.zoom
    }

    /// Records a moment for the style's trail, which later pictures show. An earlier moment than the last starts anew.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn trace(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.tracks = self.look(snapshot, &self.view_at(snapshot.generation()).0, |_, _, _| Ok(()))?;
        Ok(())
    }

    pub(super) fn palette(&self, like: &Snapshot) -> Palette {
        Palette::new(&like.system.automaton, &self.style)
    }

    /// The viewport, and how many of the picture's pixels are cut from its west and north edges.
    fn view_at(&self, generation: &BigUint) -> (Viewport, [usize; 2]) {
        let Viewport { ref x, ref y, zoom, width, height } = self.viewport;
        let Some(Course { shift, period, start }) = &self.course else { return (self.viewport.clone(), [0; 2]) };
        let time = BigInt::from(generation.clone()) - BigInt::from(start.clone());
        let [(dx, west), (dy, north)] = shift.each_ref().map(|shift| {
            let pixels = (shift * &time * self.magnification).div_floor(&(period << zoom).into());
            let (whole, part) = pixels.div_mod_floor(&self.magnification.into());
            (whole << zoom, part.to_usize().expect("it is under the magnification"))
        });
        (Viewport::new(x + dx, y + dy, zoom, width + 1, height + 1), [west, north])
    }

    /// Visits each row of a viewport, with its spots if there is a trail. Returns the tracks with this moment in them.
    fn look(
        &self,
        snapshot: &Snapshot,
        viewport: &Viewport,
        mut visit: impl FnMut(usize, &[Shade], Option<&[Spot]>) -> Result<()>,
    ) -> Result<Option<Arc<Tracks>>> {
        let (&Viewport { ref x, ref y, zoom, width, height }, budget) = (viewport, snapshot.budget());
        let mut tracks = self.style.trail.map(|_| Tracks::new(viewport, snapshot.generation(), budget)).transpose()?;
        let pixels = (budget.room() / BANDS_IN_ROOM / BYTES_PER_SHADE as u64).min(MOST_BAND_PIXELS as u64) as usize;
        // Bands end where leaves do, so that none is drawn twice.
        let most_rows = (pixels / width / SQUARE_SIDE).max(1) * SQUARE_SIDE;
        let above = (y >> zoom).mod_floor(&SQUARE_SIDE.into()).to_usize().expect("it is a remainder");
        let _room = budget.claim((width * most_rows.min(height) * BYTES_PER_SHADE) as u64)?;
        let mut top = 0;
        while top < height {
            let rows = (height - top).min(if top == 0 { most_rows - above } else { most_rows });
            let shades = snapshot.shades(&Viewport::new(x.clone(), y + (BigInt::from(top) << zoom), zoom, width, rows));
            let spots = tracks.as_mut().map(|tracks| tracks.add(self.tracks.as_deref(), &shades));
            for (row, shades) in shades.chunks(width).enumerate() {
                visit(top + row, shades, spots.map(|spots| &spots[row * width..][..width]))?;
            }
            top += rows;
        }
        Ok(tracks.map(Arc::new))
    }

    /// Gives out each pixel's place in the palette, in whole rows. Returns the tracks with this moment in them. If
    /// memory runs out, it does so before the first row.
    pub(super) fn draw(
        &self,
        snapshot: &Snapshot,
        palette: &Palette,
        mut put: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Option<Arc<Tracks>>> {
        let (&Self { magnification: scale, width, height, .. }, has_grid) = (self, self.has_grid());
        let (viewport, [west, north]) = self.view_at(snapshot.generation());
        let [across, down] = [self.viewport.width, self.viewport.height].map(|side| side * scale);
        let strip_height = self.caption.as_ref().map_or(0, Caption::height);
        let (left, margins) = ((width - across) / 2, height - strip_height - down);
        let (blank, mut row, mut line) = (vec![0; width], vec![0; width], vec![0; viewport.width * scale]);
        let mut strip = Buffer::filled(width * strip_height, 0, snapshot.budget())?;
        let tracks = self.look(snapshot, &viewport, |index, shades, spots| {
            if index == 0 {
                (0..margins / 2).try_for_each(|_| put(&blank))?;
            }
            let colours =
                shades.iter().enumerate().map(|(x, &shade)| palette.index(shade, spots.and_then(|it| it[x].age)));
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
        strip.chunks(width).try_for_each(put).map(|()| tracks)
    }
}

fn usual_magnification(viewport: &Viewport, wants_grid: bool) -> usize {
    let side = viewport.width.max(viewport.height);
    let least = if wants_grid && side * LEAST_FOR_GRID <= DEFAULT_LONGEST_SIDE { LEAST_FOR_GRID } else { 1 };
    if viewport.zoom == 0 { (DEFAULT_COMFORTABLE_SIDE / side).clamp(least, DEFAULT_MOST_MAGNIFIED) } else { 1 }
}

/// The closest viewport that covers an area in so many pixels, which are at least two each way.
fn shrunk(area: &Rect, most: [usize; 2]) -> Result<Viewport> {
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
