//! Bitmaps in the woven layout, cut into one band for each thread.

use super::band::{Band, Chore, Hems};
use super::cut::Cut;
use super::loom::{Loom, Split};
use crate::base::error::Result;
use crate::base::hash::digest;
use crate::base::memory::{Budget, Buffer, Claim};
use crate::base::workers::Workers;
use crate::kernel::Kernel;
use crate::kernel::transpose::transpose;
use crate::model::grid::Grid;
use crate::model::isa::Isa;
use crate::model::profile::{Keys, Profile};
use crate::model::topology::Edges;
use std::sync::RwLock;

/// Steps in a pass. Deeper passes visit memory and meet other threads less often, but their halos repeat more work.
const DEPTHS: [usize; 6] = [1, 2, 3, 4, 6, 12];
/// Threads meet no more often than this, in steps, if their strips allow.
const FEWEST_SHARED_STEPS: usize = 4;
/// Rows of a strip for each step of a pass: the halos add about one part in this many.
const ROWS_PER_STEP: usize = 16;

#[derive(Debug)]
pub(super) struct Woven {
    bands: Vec<Band>,
    /// Each band's hems after an even number of passes, and after an odd one.
    hems: [Vec<RwLock<Hems>>; 2],
    passes: usize,
    loom: Loom,
    depth: usize,
    range: usize,
    /// The rows of the torus.
    height: usize,
    /// The plain grids on their side, if that is how they are woven.
    turned: Option<Vec<Grid>>,
    /// The plain grids, repeated, if they are too small for the torus.
    repeated: Option<Vec<Grid>>,
    /// The live cells of each row, when they were last counted.
    counts: Buffer<u64>,
    /// For the hems, and for weaving and unweaving.
    _working_room: Claim,
}

impl Woven {
    pub fn new(grids: &[Grid], cut: &Cut, kernel: &Kernel, workers: &Workers, budget: &Budget) -> Result<Self> {
        let (
            &Cut { edges, is_turned, is_abreast, sides: sides @ [width, height], bands: count, .. },
            &Kernel { layers, range, .. },
        ) = (cut, kernel);
        let own = if is_turned { [grids[0].height(), grids[0].width()] } else { grids[0].sides() };
        let [open_width, open_height] = if edges == Edges::Joined { sides } else { own };
        let loom = Loom::new(width, open_width, is_abreast, range);
        let strip_rows = height / count / loom.strips();
        let wanted =
            (strip_rows / ROWS_PER_STEP).max(if count > 1 { FEWEST_SHARED_STEPS } else { 1 }).min(strip_rows - 1);
        let depth = DEPTHS.into_iter().rfind(|&depth| depth * range <= wanted).unwrap_or(1);
        let (reach, spans) = (depth * range, Split::new(height, count));

        let band =
            |at| Band::new(spans.start(at)..spans.start(at + 1), [height, open_height], &loom, reach, layers, budget);
        let bands = (0..count).map(band).collect::<Result<Vec<_>>>()?;
        let hem_bytes = if count > 1 { 2 * layers * Hems::bytes_for(&loom, reach) } else { 0 };
        let scratch_bytes = loom.scratch_bytes() + if kernel.is_binary() { 0 } else { bands[0].scratch_bytes(reach) };
        let mut woven = Self {
            _working_room: budget.claim((count * (hem_bytes + scratch_bytes)) as u64)?,
            counts: Buffer::filled(height, 0, budget)?,
            turned: is_turned.then(|| Grid::layers(layers, own, budget)).transpose()?,
            repeated: (edges == Edges::Joined && own != sides)
                .then(|| Grid::layers(layers, sides, budget))
                .transpose()?,
            hems: [(); 2].map(|()| (0..count).map(|_| RwLock::default()).collect()),
            passes: 0,
            bands,
            loom,
            depth,
            range,
            height,
        };
        woven.weave(grids, kernel.isa(), workers);
        Ok(woven)
    }

    /// Takes the cells of grids like those that this was made from.
    pub fn weave(&mut self, grids: &[Grid], isa: Isa, workers: &Workers) {
        let Self { bands, hems, loom, turned, repeated, .. } = self;
        grids.iter().zip(turned.iter_mut().flatten()).for_each(|(grid, turned)| transpose(grid, turned, isa));
        let grids = turned.as_deref().unwrap_or(grids);
        grids.iter().zip(repeated.iter_mut().flatten()).for_each(|(grid, repeated)| grid.tile([0, 0], repeated));
        let (grids, is_shared) = (repeated.as_deref().unwrap_or(grids), bands.len() > 1);
        workers.for_each(bands, |index, band| {
            isa.run((&mut *band, &*loom, Chore::Weave(grids, self.height)));
            if is_shared {
                band.publish(
                    self.depth * self.range,
                    &mut hems[self.passes % 2][index].write().expect("no pass panics"),
                );
            }
        });
    }

    pub fn advance(&mut self, steps: u64, odd: bool, kernel: &Kernel, workers: &Workers) {
        let Self { bands, hems, loom, depth, .. } = self;
        let (kernel, depth, count) =
            (if self.turned.is_some() { kernel.transposed() } else { kernel }, *depth, bands.len());
        if let [band] = &mut bands[..] {
            return kernel.isa().run((band, &*loom, Chore::Run { kernel, steps, depth, odd }));
        }
        let (passes, first) = (steps.div_ceil(depth as u64) as usize, self.passes);
        workers.in_rounds(bands, passes, |pass, index, band| {
            let (done, [old, new]) = ((pass * depth) as u64, [0, 1].map(|later| &hems[(first + pass + later) % 2]));
            let (steps, odd) = ((steps - done).min(depth as u64) as usize, odd != (done % 2 == 1));
            let [over, under] =
                [count - 1, 1].map(|offset| old[(index + offset) % count].read().expect("no pass panics"));
            kernel.isa().run((&mut *band, &*loom, Chore::Pass { kernel, steps, odd, neighbours: [&over, &under] }));
            band.publish(depth * kernel.range, &mut new[index].write().expect("no pass panics"));
        });
        self.passes += passes;
    }

    /// Overwrites the grids that this was made from with the cells as they are now.
    pub fn unweave(&mut self, grids: &mut [Grid], isa: Isa, workers: &Workers) {
        for (layer, target) in self.turned.as_deref_mut().unwrap_or(grids).iter_mut().enumerate() {
            let stride = target.stride();
            workers.for_each(&mut shares(&mut self.bands, target.words_mut(), stride), |_, (band, words)| {
                isa.run((&mut **band, &self.loom, Chore::Unweave { layer, words, stride }));
            });
            target.clear_padding();
        }
        self.turned.iter().flatten().zip(grids).for_each(|(turned, grid)| transpose(turned, grid, isa));
    }

    pub fn keys(&mut self, isa: Isa, workers: &Workers) -> Keys {
        self.counts.fill(0);
        let mut shares: Vec<_> =
            shares(&mut self.bands, &mut self.counts, 1).into_iter().map(|share| (share, 0)).collect();
        workers.for_each(&mut shares, |_, ((band, counts), hash)| {
            isa.run((&mut **band, &self.loom, Chore::Census(hash, counts)))
        });
        let in_place = shares.iter().fold(0, |all, (_, hash)| digest((all, hash)));
        Keys { in_place, anywhere: Profile::of_counts(&self.counts).ok().map(|rows| rows.key) }
    }

    #[cfg(test)]
    pub fn describe(&self) -> String {
        let (turned, abreast) = (if self.turned.is_some() { "turned " } else { "" }, self.loom.weave.is_abreast);
        format!("{turned}{} on {}", if abreast { "abreast" } else { "stacked" }, self.bands.len())
    }
}

/// Each band with its part of some rows, which may end before the torus does.
fn shares<'a>(bands: &'a mut [Band], mut rows: &'a mut [u64], stride: usize) -> Vec<(&'a mut Band, &'a mut [u64])> {
    let share = |band: &'a mut Band| {
        let length = rows.len().min(band.span.len() * stride);
        (band, rows.split_off_mut(..length).unwrap_or_default())
    };
    bands.iter_mut().map(share).collect()
}
