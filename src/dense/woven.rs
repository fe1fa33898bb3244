//! A bitmap in the woven layout, cut into one band for each thread.

use super::band::{Band, Chore, Hems};
use super::cut::Cut;
use super::loom::{Loom, Split};
use crate::error::Result;
use crate::hash::digest;
use crate::kernel::transpose::transpose;
use crate::kernel::{Isa, Kernel};
use crate::memory::{Budget, Buffer, Claim};
use crate::model::grid::Grid;
use crate::model::profile::{Keys, Profile};
use crate::model::topology::Edges;
use crate::workers::Workers;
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
    /// The plain grid on its side, if that is how it is woven.
    turned: Option<Grid>,
    /// The live cells of each row, when they were last counted.
    counts: Buffer<u64>,
    /// For the hems, and for weaving and unweaving.
    _working_room: Claim,
}

impl Woven {
    pub fn new(grid: &Grid, edges: Edges, cut: &Cut, isa: Isa, workers: &Workers, budget: &Budget) -> Result<Self> {
        let &Cut { is_turned, is_abreast, sides: sides @ [width, height], bands: count, .. } = cut;
        let own = if is_turned { [grid.height(), grid.width()] } else { grid.sides() };
        let [open_width, open_height] = if edges == Edges::Joined { sides } else { own };
        let loom = Loom::new(width, open_width, is_abreast);
        let strip_rows = height / count / loom.strips();
        let wanted =
            (strip_rows / ROWS_PER_STEP).max(if count > 1 { FEWEST_SHARED_STEPS } else { 1 }).min(strip_rows - 1);
        let (depth, spans) =
            (DEPTHS.into_iter().rfind(|&depth| depth <= wanted).unwrap_or(1), Split::new(height, count));

        let hem_bytes = if count > 1 { 2 * Hems::bytes_for(&loom, depth) } else { 0 };
        let _working_room = budget.claim((count * (hem_bytes + loom.scratch_bytes())) as u64)?;
        let band = |at| Band::new(spans.start(at)..spans.start(at + 1), [height, open_height], &loom, depth, budget);
        let mut bands = (0..count).map(band).collect::<Result<Vec<_>>>()?;
        let counts = Buffer::filled(height, 0, budget)?;
        let mut turned = is_turned.then(|| Grid::new(own, budget)).transpose()?;
        let repeated = (edges == Edges::Joined && own != sides).then(|| Grid::new(sides, budget)).transpose()?;

        turned.iter_mut().for_each(|turned| transpose(grid, turned, isa));
        let grid = turned.as_ref().unwrap_or(grid);
        let repeated = repeated.map(|repeated| grid.window([0, 0], repeated));
        let grid = repeated.as_ref().unwrap_or(grid);
        let hems: [Vec<RwLock<Hems>>; 2] = [(); 2].map(|()| (0..count).map(|_| RwLock::default()).collect());
        workers.for_each(&mut bands, |index, band| {
            isa.run((&mut *band, &loom, Chore::Weave(grid, height)));
            if count > 1 {
                band.publish(depth, &mut hems[0][index].write().expect("it is new"));
            }
        });
        Ok(Self { bands, hems, passes: 0, loom, depth, turned, counts, _working_room })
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
            band.publish(depth, &mut new[index].write().expect("no pass panics"));
        });
        self.passes += passes;
    }

    /// Overwrites the grid that this was made from with the cells as they are now.
    pub fn unweave(&mut self, grid: &mut Grid, isa: Isa, workers: &Workers) {
        let target = self.turned.as_mut().unwrap_or(grid);
        let stride = target.stride();
        workers.for_each(&mut shares(&mut self.bands, target.words_mut(), stride), |_, (band, words)| {
            isa.run((&mut **band, &self.loom, Chore::Unweave(words, stride)));
        });
        target.clear_padding();
        self.turned.iter().for_each(|turned| transpose(turned, grid, isa));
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
