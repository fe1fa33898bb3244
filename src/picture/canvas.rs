//! Where each cell goes in a picture, and what each pixel shows.

use super::caption::Caption;
use super::palette::Palette;
use super::tracks::Tracks;
use super::{Shade, Snapshot, Style, Viewport};
use crate::error::{Error, Result};
use crate::memory::Budget;
use crate::model::topology::{Rect, Shift};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;

const LONGEST_SIDE: usize = 8192;
/// Left to choose, a canvas shrinks a large area to the first, and magnifies a small one towards the second.
const DEFAULT_LONGEST_SIDE: usize = 1024;
const DEFAULT_COMFORTABLE_SIDE: usize = 640;
const DEFAULT_MOST_MAGNIFIED: usize = 16;
/// Between smaller cells, lines would be most of the picture.
const LEAST_FOR_GRID: usize = 4;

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
    pub(super) tracks: Option<Tracks>,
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

    /// Notes a moment for the style's trail, which later pictures show. An earlier moment than the last starts anew.
    ///
    /// # Errors
    /// If the system refuses the memory.
    pub fn trace(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.tracks = self.look(snapshot, self.view_at(snapshot.generation()).0)?.1;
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

    fn look(&self, snapshot: &Snapshot, viewport: Viewport) -> Result<(Vec<Shade>, Option<Tracks>)> {
        // The shades and their sums, the pixels, and an encoder's growing output.
        let bytes = viewport.width * viewport.height * 2 * size_of::<Shade>() + 3 * self.width * self.height;
        Budget::NONE.check_system(bytes as u64)?;
        let shades = snapshot.shades(&viewport);
        let tracks =
            self.style.trail.map(|_| Tracks::new(self.tracks.as_ref(), viewport, &shades, snapshot.generation()));
        Ok((shades, tracks))
    }

    /// Each pixel's place in the palette, and the tracks with this moment in them.
    pub(super) fn pixels(&self, snapshot: &Snapshot, palette: &Palette) -> Result<(Vec<u8>, Option<Tracks>)> {
        let (&Self { magnification: scale, width, height, .. }, has_grid) = (self, self.has_grid());
        let (viewport, [west, north]) = self.view_at(snapshot.generation());
        let (columns, (shades, tracks)) = (viewport.width, self.look(snapshot, viewport)?);
        let mut pixels = vec![0; width * height];
        let (field, strip) = pixels.split_at_mut(width * (height - self.caption.as_ref().map_or(0, Caption::height)));
        let [across, down] = [self.viewport.width, self.viewport.height].map(|side| side * scale);
        let (left, top) = ((width - across) / 2, (field.len() / width - down) / 2);
        let mut line = vec![0; columns * scale];
        for (y, row) in (north..north + down).zip(field.chunks_mut(width).skip(top)) {
            if y == north || y % scale == 0 {
                for (dots, at) in line.chunks_mut(scale).zip(y / scale * columns..) {
                    dots.fill(palette.index(shades[at], tracks.as_ref().and_then(|tracks| tracks.spots[at].age)));
                    if has_grid {
                        dots[0] = palette.grid();
                    }
                }
            }
            let row = &mut row[left..][..across];
            if has_grid && y % scale == 0 {
                row.fill(palette.grid())
            } else {
                row.copy_from_slice(&line[west..][..across])
            }
        }
        self.caption.iter().for_each(|caption| caption.draw(snapshot.generation(), strip, palette.caption()));
        Ok((pixels, tracks))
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
