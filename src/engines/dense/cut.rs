//! The ways of laying out a bitmap, and what they cost.
//!
//! The woven layout knows only tori, whose runs and strips are longer than the rule's range. So a tiny
//! torus is repeated, which changes nothing about how it evolves, and a walled grid is set in a torus whose other
//! cells are walls. A grid is turned on its side if that suits the layout better.

use super::seams::Margins;
use crate::base::workers::Workers;
use crate::kernel::{Kernel, LANES};
use crate::model::automaton::System;
use crate::model::topology::Edges;

// With fewer cells each, threads spend longer meeting than they save.
const WOVEN_CELLS_PER_THREAD: usize = 400_000;
const PLAIN_CELLS_PER_THREAD: usize = 1_500_000;

// Rough costs in seconds, beyond the slides. A plain step: at all, of a word, and of a row.
const PLAIN_SECONDS: [f64; 3] = [80e-9, 1e-9, 4e-9];
/// A woven step, whatever its size.
const WOVEN_SECONDS: f64 = 25e-9;
// Unweaving: at all, a vector, and a run. Turning takes about as long as a run for each word.
const UNWEAVE_SECONDS: [f64; 3] = [300e-9, 12e-9, 3e-9];

/// How a bitmap is laid out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    pub(super) edges: Edges,
    pub(super) margins: Margins,
    layers: f64,
    /// Of the bitmap, with its margins.
    pub plain_sides: [usize; 2],
    pub(super) plain_threads: usize,
    pub(super) is_turned: bool,
    pub(super) is_abreast: bool,
    /// Columns and rows of the woven torus.
    pub(super) sides: [usize; 2],
    pub(super) bands: usize,
}

impl Cut {
    /// The best for a bitmap with some sides.
    pub fn new(sides: [usize; 2], system: &System, workers: &Workers) -> Self {
        let (edges, margins) = (system.topology.edges(), Margins::new(sides, system));
        let (layers, range) = (system.automaton.coding().layers(), system.automaton.range());
        let plain_sides @ [width, height] = [0, 1].map(|axis| sides[axis].saturating_add(2 * margins.widths[axis]));
        let [threads, plain_threads] = [WOVEN_CELLS_PER_THREAD, PLAIN_CELLS_PER_THREAD]
            .map(|each| workers.count(width.saturating_mul(height) / (each / layers.pow(2))));
        let side = |own: usize, least: usize| {
            if edges == Edges::Joined { least.next_multiple_of(own) } else { least.max(own + range) }
        };
        let cuts = [false, true].into_iter().flat_map(|is_abreast| [(is_abreast, false), (is_abreast, true)]).map(
            |(is_abreast, is_turned)| {
                let ([across, down], strips) =
                    (if is_turned { [height, width] } else { plain_sides }, if is_abreast { 1 } else { LANES });
                let sides = [side(across, range * 64 * LANES / strips + 1), side(down, (range + 1) * strips)];
                let bands = if is_abreast { 1 } else { threads.min(sides[1] / ((range + 1) * strips)) };
                Self {
                    edges,
                    margins,
                    layers: layers as f64,
                    plain_sides,
                    plain_threads,
                    is_turned,
                    is_abreast,
                    sides,
                    bands,
                }
            },
        );
        // The plainer cuts are quicker to weave.
        let cost =
            |cut: &Self| cut.vectors() * (1.0 + 0.1 * f64::from(u8::from(cut.is_turned) + u8::from(cut.is_abreast)));
        cuts.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there are four")
    }

    /// The words of a woven row, and the rows of a strip.
    fn woven_sides(&self) -> [f64; 2] {
        let strips = if self.is_abreast { 1 } else { LANES };
        [self.sides[0].div_ceil(64 * LANES / strips), self.sides[1].div_ceil(strips * self.bands)]
            .map(|side| side as f64)
    }

    /// A band's step, as the vectors that could be slid in that time. Ghosts and halos count.
    fn vectors(&self) -> f64 {
        let [words, rows] = self.woven_sides();
        (words + 1.5) * (rows + self.bands.min(2) as f64)
    }

    pub fn plain_step_seconds(&self, kernel: &Kernel) -> f64 {
        let ([once, word, row], [width, height]) = (PLAIN_SECONDS, self.plain_sides);
        let words = width.div_ceil(64) as f64;
        let slide = 1.2 * 64.0 * words.max(4.0) * kernel.seconds_per_cell();
        once + (slide + self.layers * (words * word + row)) * height as f64 / Workers::speed_up(self.plain_threads)
    }

    /// If the cells are read every `gap` steps.
    fn woven_step_seconds(&self, gap: u64, kernel: &Kernel) -> f64 {
        let ([once, vector, run], [words, rows]) = (UNWEAVE_SECONDS, self.woven_sides());
        // Filling the margins takes an unweaving and a weaving.
        let gap = 1.0 / (1.0 / gap as f64 + 2.0 / self.margins.steps as f64) / self.layers;
        let runs = (words / 64.0).ceil() * if self.is_abreast { 512.0 } else { 64.0 };
        let turning = if self.is_turned {
            3.0 * once + run * (self.sides[0] + 64) as f64 * (self.sides[1] / 64 + 1) as f64
        } else {
            0.0
        };
        let band =
            1.1 * 512.0 * self.vectors() * kernel.seconds_per_cell() + rows * (words * vector + runs * run) / gap;
        WOVEN_SECONDS + (once + turning) / gap + band * self.bands as f64 / Workers::speed_up(self.bands)
    }

    /// Whether the woven layout is the better, if the cells are read every `gap` steps.
    pub(super) fn prefers_woven(&self, gap: u64, kernel: &Kernel) -> bool {
        gap > 1 && self.woven_step_seconds(gap, kernel) < self.plain_step_seconds(kernel)
    }

    /// In the better layout.
    pub fn step_seconds(&self, gap: u64, kernel: &Kernel) -> f64 {
        let plain = self.plain_step_seconds(kernel);
        if gap > 1 { plain.min(self.woven_step_seconds(gap, kernel)) } else { plain }
    }
}
