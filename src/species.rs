//! The engine for worlds: every cell at every step, bit-sliced, in one band of rows for each thread.

use crate::error::{Error, Result};
use crate::kernel::tally::{Strip, Tallier, Tallies, add_tallies, mark_members};
use crate::kernel::{Isa, LANES, Lanes};
use crate::memory::{Budget, Claim};
use crate::model::grid::Grid;
use crate::model::species::Species;
use crate::model::topology::Edges;
use crate::workers::Workers;
use std::ops::Range;

/// Words in a strip: its copies and tallies should stay in the first-level cache.
const STRIP_WORDS: usize = 512;
/// The rows around a strip are copied too, which this many rows make up for.
const FEWEST_STRIP_ROWS: usize = 12;
/// With fewer cells each, threads spend longer meeting than they save.
const CELLS_PER_THREAD: usize = 200_000;

#[derive(Debug)]
pub(crate) struct Field {
    rules: Rules,
    /// One for each species.
    layers: Vec<Grid>,
    next: Vec<Grid>,
    /// One for each band.
    scratches: Vec<Scratch>,
    _scratch_room: Claim,
}

#[derive(Debug)]
struct Rules {
    kinds: Vec<Kind>,
    wraps: bool,
    isa: Isa,
}

/// A species, in the form that the kernel wants. Bit n of a set stands for a tally of n.
#[derive(Debug)]
struct Kind {
    offsets: Vec<[i8; 2]>,
    survival: u64,
    birth: u64,
    observe_others: bool,
    push_out: bool,
}

#[derive(Debug, Default)]
struct Scratch {
    tallier: Tallier,
    tallies: Vec<Tallies>,
    totals: Vec<Tallies>,
    members: Vec<u64>,
    taken: Vec<u64>,
}

fn strip_rows(stride: usize) -> usize {
    (STRIP_WORDS / stride).max(FEWEST_STRIP_ROWS)
}

impl Scratch {
    fn bytes_for(layer: &Grid, bands: usize) -> u64 {
        let rows = strip_rows(layer.stride()).min(layer.height().div_ceil(bands));
        let vectors = (rows * layer.stride()).div_ceil(LANES);
        (Tallier::bytes_for(rows, layer.stride()) + 2 * vectors * (size_of::<Tallies>() + size_of::<Lanes>())) as u64
    }
}

impl Field {
    /// `species` have been checked, and each has a layer.
    pub fn new(
        layers: Vec<Grid>,
        species: &[Species],
        edges: Edges,
        isa: Isa,
        workers: &Workers,
        budget: &Budget,
    ) -> Result<Self> {
        let kind = |species: &Species| Kind {
            offsets: species.neighbourhood.offsets().collect(),
            survival: species.survival.iter().map(|count| 1 << count).sum(),
            birth: species.birth.iter().map(|count| 1 << count).sum(),
            observe_others: species.observe_others,
            push_out: species.push_out,
        };
        let bands = workers.count(layers[0].words().len() * 64 * layers.len() / CELLS_PER_THREAD);
        let next = Grid::layers(layers.len(), layers[0].sides(), budget)?;
        let claim = |bands: usize| Ok((bands, budget.claim(bands as u64 * Scratch::bytes_for(&layers[0], bands))?));
        let (bands, _scratch_room) = claim(bands.min(layers[0].height())).or_else(|_: Error| claim(1))?;
        let scratches = (0..bands).map(|_| Scratch::default()).collect();
        let rules = Rules { kinds: species.iter().map(kind).collect(), wraps: edges == Edges::Joined, isa };
        Ok(Self { rules, next, layers, scratches, _scratch_room })
    }

    pub fn layers(&self) -> &[Grid] {
        &self.layers
    }

    pub fn step(&mut self, workers: &Workers) {
        let stride = self.layers[0].stride();
        let band_rows = self.layers[0].height().div_ceil(self.scratches.len());
        let mut cuts: Vec<_> =
            self.next.iter_mut().map(|next| next.words_mut().chunks_mut(band_rows * stride)).collect();
        let next_band = |scratch| Some((scratch, cuts.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>()?));
        let mut bands: Vec<_> = self.scratches.iter_mut().map_while(next_band).collect();
        workers.for_each(&mut bands, |index, (scratch, band)| {
            let (first, rows) = (index * band_rows, band[0].len() / stride);
            let strip_rows = strip_rows(stride);
            for top in (0..rows).step_by(strip_rows) {
                let bottom = rows.min(top + strip_rows);
                let mut claims: Vec<_> =
                    band.iter_mut().map(|words| &mut words[top * stride..bottom * stride]).collect();
                self.rules.step_strip(&self.layers, first + top..first + bottom, &mut claims, scratch);
            }
        });
        self.next.iter_mut().for_each(Grid::clear_padding);
        std::mem::swap(&mut self.layers, &mut self.next);
    }
}

impl Rules {
    /// Leaves each species' cells of the next generation in `claims`.
    fn step_strip(&self, layers: &[Grid], rows: Range<usize>, claims: &mut [&mut [u64]], scratch: &mut Scratch) {
        let Scratch { tallier, tallies, totals, members, taken } = scratch;
        let words = rows.start * layers[0].stride()..rows.end * layers[0].stride();
        let held = |index: usize| &layers[index].words()[words.clone()];
        let anyone_observes = self.kinds.iter().any(|kind| kind.observe_others);
        totals.clear();
        totals.resize(if anyone_observes { words.len().div_ceil(LANES) } else { 0 }, Tallies::default());
        taken.clear();
        taken.resize(words.len(), 0);
        (0..layers.len()).for_each(|index| combine(taken, held(index), held(index), |taken, held, _| taken | held));

        let survive = |index: usize, tallies: &[Tallies], members: &mut Vec<u64>, claims: &mut [u64]| {
            mark_members(self.isa, tallies, self.kinds[index].survival, members);
            combine(claims, members, held(index), |claims, survives, held| claims | survives & held);
        };
        for (index, kind) in self.kinds.iter().enumerate() {
            let strip = Strip { layer: &layers[index], rows: rows.clone(), wraps: self.wraps };
            tallier.count(self.isa, strip, &kind.offsets, tallies);
            add_tallies(self.isa, tallies, totals);
            mark_members(self.isa, tallies, kind.birth, members);
            let closed = if kind.push_out { held(index) } else { &*taken };
            combine(claims[index], members, closed, |_, born, closed| born & !closed);
            if !kind.observe_others {
                survive(index, tallies, members, claims[index]);
            }
        }
        // The last claimant wins.
        taken.fill(0);
        for (index, kind) in self.kinds.iter().enumerate().rev() {
            if kind.observe_others {
                survive(index, totals, members, claims[index]);
            }
            for (claim, taken) in claims[index].iter_mut().zip(&mut *taken) {
                (*claim, *taken) = (*claim & !*taken, *claim | *taken);
            }
        }
    }
}

fn combine(words: &mut [u64], a: &[u64], b: &[u64], new: impl Fn(u64, u64, u64) -> u64) {
    words.iter_mut().zip(a).zip(b).for_each(|((word, &a), &b)| *word = new(*word, a, b));
}
