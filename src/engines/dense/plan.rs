//! Chooses the shape of the woven layout, and estimates what a step costs in each layout.
//!
//! The woven layout holds only tori, and each of its sections and strips must be longer than the rule's range. So a
//! tiny torus is repeated, which changes nothing about how it evolves, and a walled grid is set in a torus whose other
//! cells are walls. A grid is transposed if that suits the layout better.

use super::seams::Margins;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::{Kernel, LANES};
use crate::model::automaton::System;
use crate::model::topology::Edges;

// The fewest cells for each thread. With fewer, threads spend longer waiting for each other than they save.
const WOVEN_CELLS_PER_THREAD: usize = 400_000;
const PLAIN_CELLS_PER_THREAD: usize = 1_500_000;

/// The rough seconds that a plain step takes apart from the rule's loop: once, for each word, and for each row.
const PLAIN_SECONDS: [f64; 3] = [80e-9, 1e-9, 4e-9];
/// The rough seconds that any woven step takes, whatever its size.
const WOVEN_SECONDS: f64 = 25e-9;
/// The rough seconds that unweaving takes: once, for each vector, and for each section. Transposing a word takes about
/// as long as unweaving a section.
const UNWEAVE_SECONDS: [f64; 3] = [300e-9, 12e-9, 3e-9];

/// Transposing and spanning the lanes each make weaving slower, so each must save this share of a step to be chosen.
const WEAVING_PENALTY: f64 = 0.1;

/// A plan for laying out a bitmap, in both the plain and the woven layout.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LayoutPlan {
    pub(super) edges: Edges,
    pub(super) margins: Margins,
    layers: f64,
    /// The width and height of the plain bitmap, with its margins.
    pub plain_sides: [usize; 2],
    pub(super) plain_threads: usize,
    /// Whether the rows of the woven torus are the columns of the bitmap.
    pub(super) is_transposed: bool,
    /// Whether each woven row spans all the lanes of its vectors, which suits a grid with few rows.
    pub(super) spans_lanes: bool,
    /// The width and height of the woven torus.
    pub(super) sides: [usize; 2],
    /// The number of threads that share the woven torus, each with a band of its rows.
    pub(super) bands: usize,
}

impl LayoutPlan {
    /// Returns the best plan for a bitmap with these `sides`.
    pub fn new(sides: [usize; 2], system: &System, workers: &WorkerPool) -> Self {
        let (edges, margins) = (system.topology.edges(), Margins::new(sides, system));
        let (layers, range) = (system.automaton.coding().layers(), system.automaton.range());
        let plain_sides @ [width, height] = [0, 1].map(|axis| sides[axis].saturating_add(2 * margins.widths[axis]));
        let [threads, plain_threads] = [WOVEN_CELLS_PER_THREAD, PLAIN_CELLS_PER_THREAD]
            .map(|each| workers.threads_for(width.saturating_mul(height) / (each / layers.pow(2))));
        let side = |own: usize, least: usize| {
            if edges == Edges::Joined { least.next_multiple_of(own) } else { least.max(own + range) }
        };
        let plans = [false, true].into_iter().flat_map(|spans_lanes| [(spans_lanes, false), (spans_lanes, true)]).map(
            |(spans_lanes, is_transposed)| {
                let ([across, down], strips) =
                    (if is_transposed { [height, width] } else { plain_sides }, if spans_lanes { 1 } else { LANES });
                let sides = [side(across, range * 64 * LANES / strips + 1), side(down, (range + 1) * strips)];
                let bands = if spans_lanes { 1 } else { threads.min(sides[1] / ((range + 1) * strips)) };
                Self {
                    edges,
                    margins,
                    layers: layers as f64,
                    plain_sides,
                    plain_threads,
                    is_transposed,
                    spans_lanes,
                    sides,
                    bands,
                }
            },
        );
        let cost = |plan: &Self| {
            plan.vectors()
                * (1.0 + WEAVING_PENALTY * f64::from(u8::from(plan.is_transposed) + u8::from(plan.spans_lanes)))
        };
        plans.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there are four")
    }

    /// Returns the number of words in a woven row, and the number of rows in a strip.
    fn woven_sides(&self) -> [f64; 2] {
        let strips = if self.spans_lanes { 1 } else { LANES };
        [self.sides[0].div_ceil(64 * LANES / strips), self.sides[1].div_ceil(strips * self.bands)]
            .map(|side| side as f64)
    }

    /// Returns the work of one step of a band, as a number of vectors. It includes the ghosts and the halos.
    fn vectors(&self) -> f64 {
        let [words, rows] = self.woven_sides();
        (words + 1.5) * (rows + self.bands.min(2) as f64)
    }

    /// Estimates the seconds that a step takes in the plain layout.
    pub fn plain_step_seconds(&self, kernel: &Kernel) -> f64 {
        let ([once, word, row], [width, height]) = (PLAIN_SECONDS, self.plain_sides);
        let words = width.div_ceil(64) as f64;
        let logic = 1.2 * 64.0 * words.max(4.0) * kernel.seconds_per_cell();
        once + (logic + self.layers * (words * word + row)) * height as f64 / WorkerPool::speed_up(self.plain_threads)
    }

    /// Estimates the seconds that a step takes in the woven layout, if the cells are read every `gap` steps.
    fn woven_step_seconds(&self, gap: u64, kernel: &Kernel) -> f64 {
        let ([once, vector, section], [words, rows]) = (UNWEAVE_SECONDS, self.woven_sides());
        // Filling the margins takes an unweaving and a weaving.
        let gap = 1.0 / (1.0 / gap as f64 + 2.0 / self.margins.steps as f64) / self.layers;
        let sections = (words / 64.0).ceil() * if self.spans_lanes { 512.0 } else { 64.0 };
        let transposing = if self.is_transposed {
            3.0 * once + section * (self.sides[0] + 64) as f64 * (self.sides[1] / 64 + 1) as f64
        } else {
            0.0
        };
        let band = 1.1 * 512.0 * self.vectors() * kernel.seconds_per_cell()
            + rows * (words * vector + sections * section) / gap;
        WOVEN_SECONDS + (once + transposing) / gap + band * self.bands as f64 / WorkerPool::speed_up(self.bands)
    }

    /// Returns whether the woven layout is the faster, if the cells are read every `gap` steps.
    pub(super) fn prefers_woven(&self, gap: u64, kernel: &Kernel) -> bool {
        gap > 1 && self.woven_step_seconds(gap, kernel) < self.plain_step_seconds(kernel)
    }

    /// Estimates the seconds that a step takes in the faster layout, if the cells are read every `gap` steps.
    pub fn step_seconds(&self, gap: u64, kernel: &Kernel) -> f64 {
        let plain = self.plain_step_seconds(kernel);
        if gap > 1 { plain.min(self.woven_step_seconds(gap, kernel)) } else { plain }
    }
}
