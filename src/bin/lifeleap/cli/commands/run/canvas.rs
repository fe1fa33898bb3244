//! The canvas that several frames share, and how its area is collected from those frames.

use super::motion::Velocity;
use super::trail::{FEWEST_SAMPLES, OPENING_STEPS, TrailSampler};
use crate::cli::options::picture::PictureOptions;
use crate::cli::options::reshape::ReshapeOptions;
use lifeleap::{BigUint, Canvas, Pattern, Rect, Trail};

/// How many generations are sampled to find the area of a history: in the opening of the run, and in the rest. More
/// samples are slower, and miss fewer cells.
const SAMPLES_FOR_BOUNDS: [u32; 2] = [OPENING_STEPS, FEWEST_SAMPLES];
/// The samples that are taken under `--fit core`. They are fewer, since a core takes far longer to find than a bounding
/// box.
const SAMPLES_FOR_CORE: [u32; 2] = [100, 8];

/// What all the frames of a run are drawn with.
pub struct SharedCanvas {
    pub canvas: Canvas,
    /// Supplies the generations between the frames, if the pictures have a trail.
    pub sampler: Option<TrailSampler>,
}

/// Collects the area that a canvas must show, one generation at a time.
pub struct CanvasBuilder<'a> {
    pub picture: &'a PictureOptions,
    pub reshape: &'a ReshapeOptions,
    /// How the view moves, if it does.
    pub velocity: Option<Velocity>,
    /// The generation of the first frame.
    pub start: BigUint,
    /// The box that holds all that has been included, in the view's position at `start`.
    pub area: Option<Rect>,
}

impl CanvasBuilder<'_> {
    /// Widens the area to hold what a picture of `frame` must show.
    pub fn include(&mut self, frame: &Pattern) -> lifeleap::Result<()> {
        if self.picture.fixed_area(frame).is_none() {
            let extent = self.picture.extent(&*self.reshape.apply(frame)?)?;
            self.include_box(extent, frame.generation());
        }
        Ok(())
    }

    /// Widens the area so that the view holds `extent` at `generation`.
    pub fn include_box(&mut self, extent: Option<Rect>, generation: &BigUint) {
        let rewound = |extent: Rect| match &self.velocity {
            Some(velocity) => velocity.rewind(&extent, &(generation - &self.start)),
            None => extent,
        };
        self.area = extent.map(rewound).into_iter().chain(self.area.take()).reduce(|all, next| all.union(&next));
    }

    /// Widens the area to hold the cells that live between the frames, from `start` to generation `end`, since a
    /// history shows those too. A view that is fixed or that moves is left as it is.
    pub fn include_history(&mut self, start: &Pattern, end: &BigUint) -> lifeleap::Result<()> {
        if self.velocity.is_some() || self.picture.fixed_area(start).is_some() {
            return Ok(());
        }
        let samples = if self.picture.fits_core() { SAMPLES_FOR_CORE } else { SAMPLES_FOR_BOUNDS };
        TrailSampler::with_samples(start.try_clone()?, end, samples).catch_up(end, |passed| self.include(passed))
    }

    /// Returns the canvas for the area. `first` is the first frame.
    pub fn build(self, first: &Pattern, trail: Option<Trail>) -> lifeleap::Result<Canvas> {
        let canvas = self.picture.canvas(&self.picture.area(&*self.reshape.apply(first)?, self.area)?, trail)?;
        match self.velocity {
            Some(Velocity { shift, period }) => canvas.following(shift, period, self.start),
            None => Ok(canvas),
        }
    }
}
