//! A whole torus in the woven layout, cut into one *band* of rows for each thread.
//!
//! Time is cut into *passes* of a few steps each. In a pass, a thread reads only its own band and a copy of the nearest
//! rows of the bands above and below. So the threads wait for each other once a pass, and not once a step.

use super::band::{Band, BandTask, EdgeRows};
use super::plan::LayoutPlan;
use super::weaver::{Split, Weaver};
use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::base::memory::{Budget, BudgetVec, Claim};
use crate::base::worker_pool::WorkerPool;
use crate::kernel::Kernel;
use crate::kernel::transpose::transpose;
use crate::model::bitmap::Bitmap;
use crate::model::isa::Isa;
use crate::model::signature::{PatternHashes, Projection};
use crate::model::topology::Edges;
use std::sync::RwLock;

/// The possible *depths*, or steps in a pass. Deeper passes go through memory and wait for other threads less often,
/// but their halos repeat more work.
const DEPTHS: [usize; 6] = [1, 2, 3, 4, 6, 12];
/// The least depth when there are several threads, if their strips are tall enough for it.
const FEWEST_SHARED_STEPS: usize = 4;
/// The rows of a strip for each step of a pass. The halos then add about one part in this many to the work.
const ROWS_PER_STEP: usize = 16;

#[derive(Debug)]
pub(super) struct Woven {
    bands: Vec<Band>,
    /// Each band's edge rows after an even number of passes, and after an odd number. A pass reads one set while it
    /// writes the other.
    edge_rows: [Vec<RwLock<EdgeRows>>; 2],
    passes: usize,
    weaver: Weaver,
    depth: usize,
    range: usize,
    /// The number of rows in the torus.
    height: usize,
    /// A transposed copy of the plain bitmaps, if that is how they are woven.
    transposed: Option<Vec<Bitmap>>,
    /// The plain bitmaps repeated to fill the torus, if they are too small for it.
    repeated: Option<Vec<Bitmap>>,
    /// The population of each row, when it was last counted.
    counts: BudgetVec<u64>,
    /// The memory for the edge rows, and for weaving and unweaving.
    _working_room: Claim,
}

impl Woven {
    /// Weaves a copy of `bitmaps`, as `plan` says.
    pub fn new(
        bitmaps: &[Bitmap],
        plan: &LayoutPlan,
        kernel: &Kernel,
        workers: &WorkerPool,
        budget: &Budget,
    ) -> Result<Self> {
        let (
            &LayoutPlan { edges, is_transposed, spans_lanes, sides: sides @ [width, height], bands: count, .. },
            &Kernel { layers, range, .. },
        ) = (plan, kernel);
        let own = if is_transposed { [bitmaps[0].height(), bitmaps[0].width()] } else { bitmaps[0].sides() };
        let [open_width, open_height] = if edges == Edges::Joined { sides } else { own };
        let weaver = Weaver::new(width, open_width, spans_lanes, range);
        let strip_rows = height / count / weaver.strips();
        let wanted =
            (strip_rows / ROWS_PER_STEP).max(if count > 1 { FEWEST_SHARED_STEPS } else { 1 }).min(strip_rows - 1);
        let depth = DEPTHS.into_iter().rfind(|&depth| depth * range <= wanted).unwrap_or(1);
        let (reach, spans) = (depth * range, Split::new(height, count));

        let band =
            |at| Band::new(spans.start(at)..spans.start(at + 1), [height, open_height], &weaver, reach, layers, budget);
        let bands = (0..count).map(band).collect::<Result<Vec<_>>>()?;
        let edge_bytes = if count > 1 { 2 * layers * EdgeRows::bytes_for(&weaver, reach) } else { 0 };
        let scratch_bytes = weaver.scratch_bytes() + if kernel.is_binary() { 0 } else { bands[0].scratch_bytes(reach) };
        let mut woven = Self {
            _working_room: budget.claim((count * (edge_bytes + scratch_bytes)) as u64)?,
            counts: BudgetVec::filled(height, 0, budget)?,
            transposed: is_transposed.then(|| Bitmap::layers(layers, own, budget)).transpose()?,
            repeated: (edges == Edges::Joined && own != sides)
                .then(|| Bitmap::layers(layers, sides, budget))
                .transpose()?,
            edge_rows: [(); 2].map(|()| (0..count).map(|_| RwLock::default()).collect()),
            passes: 0,
            bands,
            weaver,
            depth,
            range,
            height,
        };
        woven.weave(bitmaps, kernel.isa(), workers);
        Ok(woven)
    }

    /// Replaces the cells with those of `bitmaps`, which must be the same size as those that this was made from.
    pub fn weave(&mut self, bitmaps: &[Bitmap], isa: Isa, workers: &WorkerPool) {
        let Self { bands, edge_rows, weaver, transposed, repeated, .. } = self;
        bitmaps
            .iter()
            .zip(transposed.iter_mut().flatten())
            .for_each(|(bitmap, transposed)| transpose(bitmap, transposed, isa));
        let bitmaps = transposed.as_deref().unwrap_or(bitmaps);
        bitmaps
            .iter()
            .zip(repeated.iter_mut().flatten())
            .for_each(|(bitmap, repeated)| bitmap.copy_wrapped_into([0, 0], repeated));
        let (bitmaps, is_shared) = (repeated.as_deref().unwrap_or(bitmaps), bands.len() > 1);
        workers.for_each(bands, |index, band| {
            isa.run((&mut *band, &*weaver, BandTask::Weave(bitmaps, self.height)));
            if is_shared {
                band.copy_edge_rows(
                    self.depth * self.range,
                    &mut edge_rows[self.passes % 2][index].write().expect("no pass panics"),
                );
            }
        });
    }

    /// Takes `steps` steps from an `odd` or an even generation.
    pub fn advance(&mut self, steps: u64, odd: bool, kernel: &Kernel, workers: &WorkerPool) {
        let Self { bands, edge_rows, weaver, depth, .. } = self;
        let (kernel, depth, count) =
            (if self.transposed.is_some() { kernel.transposed() } else { kernel }, *depth, bands.len());
        if let [band] = &mut bands[..] {
            return kernel.isa().run((band, &*weaver, BandTask::Run { kernel, steps, depth, odd }));
        }
        let (passes, first) = (steps.div_ceil(depth as u64) as usize, self.passes);
        workers.in_rounds(bands, passes, |pass, index, band| {
            let (done, [old, new]) =
                ((pass * depth) as u64, [0, 1].map(|later| &edge_rows[(first + pass + later) % 2]));
            let (steps, odd) = ((steps - done).min(depth as u64) as usize, odd != (done % 2 == 1));
            let [over, under] =
                [count - 1, 1].map(|offset| old[(index + offset) % count].read().expect("no pass panics"));
            kernel.isa().run((
                &mut *band,
                &*weaver,
                BandTask::Pass { kernel, steps, odd, neighbours: [&over, &under] },
            ));
            band.copy_edge_rows(depth * kernel.range, &mut new[index].write().expect("no pass panics"));
        });
        self.passes += passes;
    }

    /// Overwrites `bitmaps`, which are those that this was made from, with the present cells.
    pub fn unweave(&mut self, bitmaps: &mut [Bitmap], isa: Isa, workers: &WorkerPool) {
        for (layer, target) in self.transposed.as_deref_mut().unwrap_or(bitmaps).iter_mut().enumerate() {
            let stride = target.stride();
            workers.for_each(&mut shares(&mut self.bands, target.words_mut(), stride), |_, (band, words)| {
                isa.run((&mut **band, &self.weaver, BandTask::Unweave { layer, words, stride }));
            });
            target.clear_padding();
        }
        self.transposed
            .iter()
            .flatten()
            .zip(bitmaps)
            .for_each(|(transposed, bitmap)| transpose(transposed, bitmap, isa));
    }

    /// Returns the hashes by which the cycle finder recognises the present cells, without unweaving them.
    pub fn hashes(&mut self, isa: Isa, workers: &WorkerPool) -> PatternHashes {
        self.counts.fill(0);
        let mut shares: Vec<_> =
            shares(&mut self.bands, &mut self.counts, 1).into_iter().map(|share| (share, 0)).collect();
        workers.for_each(&mut shares, |_, ((band, counts), hash)| {
            isa.run((&mut **band, &self.weaver, BandTask::HashAndCount(hash, counts)))
        });
        let exact = shares.iter().fold(0, |all, (_, hash)| hash_of((all, hash)));
        PatternHashes { exact, shift_invariant: Projection::of_counts(&self.counts).ok().map(|rows| rows.key) }
    }

    #[cfg(test)]
    pub fn describe(&self) -> String {
        let (transposed, spans_lanes) =
            (if self.transposed.is_some() { "transposed " } else { "" }, self.weaver.layout.spans_lanes);
        format!("{transposed}{} on {}", if spans_lanes { "spanning" } else { "stacked" }, self.bands.len())
    }
}

/// Pairs each band with its own part of `rows`, which have `stride` words each and may end before the torus does.
fn shares<'a>(bands: &'a mut [Band], mut rows: &'a mut [u64], stride: usize) -> Vec<(&'a mut Band, &'a mut [u64])> {
    let share = |band: &'a mut Band| {
        let length = rows.len().min(band.span.len() * stride);
        (band, rows.split_off_mut(..length).unwrap_or_default())
    };
    bands.iter_mut().map(share).collect()
}
