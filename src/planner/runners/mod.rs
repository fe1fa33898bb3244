//! Each engine behind one trait. To add one, implement [`Advance`] here, name it in [`start`], and give `offers` its
//! prices.

mod dense;
#[cfg(feature = "gpu")]
mod gpu;
mod hashlife;
mod islands;
mod tiles;
mod window;

pub(super) use dense::{DenseRunner, dense_bytes};
pub(super) use hashlife::HashlifeRunner;
pub(super) use islands::islands_bytes;
pub(super) use window::{margin as window_margin, window_sides};

use super::cells::Cells;
use super::{Output, Setup};
use crate::base::error::Result;
use crate::model::grid::Grid;
use crate::model::profile::Keys;
use crate::model::stats::Method;
use crate::model::topology::Rect;
use crate::quadtree::Store;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// An engine, with the cells.
pub(super) trait Advance: Send + Sync {
    fn method(&self) -> Method;

    /// The same, unless it has more than one way to advance. Then that of its last leg, for the record.
    fn method_in_use(&self) -> Method {
        self.method()
    }

    /// Takes one leg, and returns its steps: none if it was given up. After an error the cells are as they were.
    fn advance(&mut self, leg: Leg, setup: &Setup) -> Result<BigUint>;

    /// Readies [`Self::cells`] after some legs.
    fn settle(&mut self, _setup: &Setup) {}

    /// Frees what it can make again, once settled, and the room that it keeps for its output.
    fn shed(&mut self) {}

    fn cells(&self) -> Cells<'_>;

    fn keys(&mut self, setup: &Setup) -> Keys;

    /// Keeps a copy of the cells to compare later ones with, if it has a better way than the cycle finder's.
    fn mark(&mut self) -> bool {
        false
    }

    /// Whether every cell is as it was marked. `None` if it has no such copy.
    fn is_at_mark(&self) -> Option<bool> {
        None
    }

    /// How it is running, if stops are `gap` steps apart.
    fn tempo(&self, gap: u64, setup: &Setup) -> Tempo;
}

pub(super) struct Leg<'a> {
    /// It must not go farther than this, which is not zero.
    pub most: &'a BigUint,
    /// An engine that steps should take about so many.
    pub wanted: u64,
    /// The steps between stops, and whether there will be another after the next.
    pub gap: u64,
    pub has_later_stops: bool,
    /// If `most` steps reach a stop, those that will probably follow to the next.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the GPU works while the cells are read"))]
    pub next_gap: Option<u64>,
    /// The steps that are left of the run.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the GPU works while the cells are read"))]
    pub ahead: f64,
    /// Whether it starts on an odd generation.
    pub odd: bool,
    /// Only for Hashlife: it must not pass a generation in which a cell is alive here.
    pub wire: Option<&'a Rect>,
    /// An engine that leaps asks this now and then whether to go on.
    pub watch: &'a mut (dyn FnMut(Progress) -> bool + Send),
}

/// How a leap is going.
pub(super) struct Progress<'a> {
    /// The steps that it will have taken if it lands, or the share of them that is done if the engine can tell.
    pub steps: f64,
    pub store: Option<&'a Store>,
}

/// What things cost an engine. No clock comes into it, so a run on one of the processor's engines always takes the
/// same legs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tempo {
    /// Roughly the seconds that a step takes, if the engine steps.
    pub step: Option<f64>,
    /// Legs are whole multiples of this where they can be.
    pub grain: u64,
    /// In steps: the cost of [`Advance::keys`], and of a leg that ends between grains.
    pub keys: f64,
    pub halt: f64,
}

impl Leg<'_> {
    /// The steps for an engine that steps.
    fn steps(&self, grain: u64) -> u64 {
        (self.wanted / grain * grain).max(grain).min(self.most.to_u64().unwrap_or(u64::MAX))
    }
}

/// Gives a copy of some cells, which are near their origin, to an engine other than Hashlife.
pub(super) fn start(method: Method, cells: Cells, setup: &Setup) -> Result<Box<dyn Advance>> {
    Ok(match method {
        #[cfg(feature = "gpu")]
        Method::Gpu => Box::new(gpu::GpuRunner::new(cells, setup)?),
        #[cfg(not(feature = "gpu"))]
        Method::Gpu => unreachable!("it has been refused, and makes no offer"),
        Method::Tiles => Box::new(tiles::TilesRunner::new(cells, setup)?),
        Method::Islands => Box::new(islands::IslandsRunner::new(cells, setup)?),
        Method::Dense => Box::new(DenseRunner::new(cells, setup)?),
        Method::Hashlife | Method::Streamlife | Method::Cycle => unreachable!("{method} takes no copy of the cells"),
    })
}

/// The room that an engine keeps so that one of its bitmaps can be given out.
fn output_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    if setup.output == Output::Trees { Store::bytes_to_plant(sides) } else { 0 }
}

/// The least that the GPU takes of the host's memory: the cells, a download, an upload, and room for the output.
pub(super) fn gpu_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    let layer = bitmap_bytes(sides).saturating_mul(3).saturating_add(output_bytes(sides, setup));
    layer.saturating_mul(setup.system.automaton.coding().layers() as u64)
}

pub(super) fn bitmap_bytes(sides: [usize; 2]) -> u64 {
    Grid::bytes_for(sides.map(|side| side as u64))
}
