//! A bitmap in the woven layout, cut into one band for each thread.

use super::band::{Band, Chore, Hems};
use super::cut::Cut;
use super::loom::{Loom, Split};
use crate::hash::digest;
use crate::kernel::transpose::transposed;
use crate::kernel::{Isa, Kernel};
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
    is_turned: bool,
}

impl Woven {
    pub fn new(grid: &Grid, edges: Edges, cut: &Cut, isa: Isa, workers: &Workers) -> Self {
        let &Cut { is_turned, is_abreast, sides: [width, height], bands: count, .. } = cut;
        let turned = is_turned.then(|| transposed(grid, isa));
        let grid = turned.as_ref().unwrap_or(grid);
        let repeated =
            (edges == Edges::Joined && grid.sides() != [width, height]).then(|| grid.window(0, 0, width, height));
        let grid = repeated.as_ref().unwrap_or(grid);

        let loom = Loom::new(width, grid.width(), is_abreast);
        let strip_rows = height / count / loom.strips();
        let wanted =
            (strip_rows / ROWS_PER_STEP).max(if count > 1 { FEWEST_SHARED_STEPS } else { 1 }).min(strip_rows - 1);
        let (depth, spans) =
            (DEPTHS.into_iter().rfind(|&depth| depth <= wanted).unwrap_or(1), Split::new(height, count));
        let mut bands: Vec<Option<Band>> = (0..count).map(|_| None).collect();
        let hems: [Vec<RwLock<Hems>>; 2] = [(); 2].map(|()| (0..count).map(|_| RwLock::default()).collect());
        workers.for_each(&mut bands, |index, place| {
            let band = place.insert(Band::new(
                spans.start(index)..spans.start(index + 1),
                [height, grid.height()],
                &loom,
                depth,
            ));
            isa.run((&mut *band, &loom, Chore::Weave(grid, height)));
            if count > 1 {
                band.publish(depth, &mut hems[0][index].write().expect("it is new"));
            }
        });
        Self { bands: bands.into_iter().flatten().collect(), hems, passes: 0, loom, depth, is_turned }
    }

    pub fn advance(&mut self, steps: u64, odd: bool, kernel: &Kernel, workers: &Workers) {
        let Self { bands, hems, loom, depth, .. } = self;
        let (kernel, depth, count) = (if self.is_turned { kernel.transposed() } else { kernel }, *depth, bands.len());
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
        let mut turned = self.is_turned.then(|| Grid::new(grid.height(), grid.width()));
        let target = turned.as_mut().unwrap_or(grid);
        let stride = target.stride();
        workers.for_each(&mut shares(&mut self.bands, target.words_mut(), stride), |_, (band, words)| {
            isa.run((&mut **band, &self.loom, Chore::Unweave(words, stride)));
        });
        target.clear_padding();
        if let Some(turned) = turned {
            *grid = transposed(&turned, isa);
        }
    }

    pub fn keys(&mut self, isa: Isa, workers: &Workers) -> Keys {
        let mut counts = vec![0; self.bands.last().map_or(0, |band| band.span.end)];
        let mut shares: Vec<_> = shares(&mut self.bands, &mut counts, 1).into_iter().map(|share| (share, 0)).collect();
        workers.for_each(&mut shares, |_, ((band, counts), hash)| {
            isa.run((&mut **band, &self.loom, Chore::Census(hash, counts)))
        });
        let in_place = shares.iter().fold(0, |all, (_, hash)| digest((all, hash)));
        Keys { in_place, anywhere: Some(Profile::of_counts(&counts).key) }
    }

    #[cfg(test)]
    pub fn describe(&self) -> String {
        let (turned, abreast) = (if self.is_turned { "turned " } else { "" }, self.loom.weave.is_abreast);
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
