//! The exact search for a shift, round the edges of a grid, that turns one pattern into another.
//!
//! Each pattern has a set of *landmarks*, which at first are its live cells. Whatever is done to one set is done to the
//! other, so a shift between the patterns is always a shift between their landmarks too. Each round takes two landmarks
//! of the first pattern, and asks whether the pattern looks the same from both.
//!
//! - If it does, the shift between them is a symmetry. From then on, landmarks that differ by symmetries count as one.
//! - If it does not, some move puts one of them on a live cell and the other on a dead one. All the landmarks make that
//!   move. Then only those on live cells are kept, or only those on dead ones, whichever are fewer.
//!
//! Either way at most half as many are left. So a grid of 2^n cells takes at most n rounds, each of a few operations on
//! trees. When one landmark is left, there is only one shift to try. The halving is Uzi Vishkin's deterministic
//! sampling.

use super::lattice::Lattice;
use super::wrap::between;
use crate::base::error::Result;
use crate::kernel::SQUARE_SIDE;
use crate::model::bitmap::set_bits;
use crate::model::rect::{Rect, Shift};
use crate::model::settings::{GcPolicy, Settings};
use crate::model::topology::Topology;
use crate::quadtree::forest::Forest;
use crate::quadtree::node::{LEAF_LEVEL, Tree};
use crate::quadtree::ops::Overlay;
use crate::quadtree::store::Store;
use num_bigint::BigInt;

/// A shift is first tried on the cells within this distance of one live cell. That exposes most wrong shifts cheaply.
const SAMPLE_RADIUS: u64 = 32;

/// What a round has found.
enum Finding {
    /// The search is over. This is a shift between the patterns, though perhaps not the shortest, if there is one.
    Answer(Option<Shift>),
    /// This shift leaves the first pattern as it is.
    Symmetry(Shift),
    /// This shift puts some landmarks on live cells of the layer with this index, and others on dead cells.
    Contrast(Shift, usize),
}

/// One end of the order in which a tree holds its cells.
#[derive(Clone, Copy)]
enum End {
    First,
    Last,
}

impl End {
    fn of<T>(self, mut items: impl Iterator<Item = T>) -> Option<T> {
        match self {
            Self::First => items.next(),
            Self::Last => items.last(),
        }
    }
}

impl Store {
    /// Returns the shortest shift that turns the layers `from` into the layers `to`, if there is one. The grid's edges
    /// must be joined without any flip or turn.
    pub fn shift_by_landmarks(&self, from: &[Tree], to: &[Tree], topology: Topology) -> Result<Option<Shift>> {
        // The search has a store of its own, so that it can collect what each round leaves behind.
        let mut store = Store::new(&Settings::default(), self.budget());
        let layers = store.import(self, &[from, to].concat())?;
        let (from, to) = layers.split_at(from.len());
        let roots = [&[store.union(from)?], from, &[store.union(to)?], to].concat();
        let mut forest = Forest::new(store, &roots, GcPolicy::DropAll)?;
        // An endless side is treated as a loop, over twice as long as any shift between the patterns could be.
        let mut symmetries = Lattice::of_grid(topology, &(forest.layers()[0].radius() * 8));
        loop {
            match forest.with_room(|store, _, roots| store.round(split_roots(roots), &symmetries, topology))? {
                Finding::Answer(shift) => return Ok(shift.map(|shift| symmetries.shortest(&shift))),
                Finding::Symmetry(shift) => symmetries.add(&shift),
                Finding::Contrast(shift, layer) => {
                    forest.edit(|store, _, roots| store.halve(split_roots(roots), &shift, layer, topology))?;
                }
            }
            if forest.has_much_to_forget() {
                forest.forget();
            }
        }
    }

    /// Compares the first pattern as it looks from two of its landmarks, or ends the search if only one is left.
    fn round(&mut self, [from, to]: [Marked; 2], symmetries: &Lattice, topology: Topology) -> Result<Finding> {
        if self.population(from.landmarks) != self.population(to.landmarks) {
            return Ok(Finding::Answer(None));
        }
        let Some(bounds) = self.bounds(from.landmarks) else { return Ok(Finding::Answer(Some(Shift::default()))) };
        let distinct = self.crop(from.landmarks, &symmetries.tile_at(topology.extent_over(&bounds).start()))?;
        let [first, last, other] = [(distinct, End::First), (distinct, End::Last), (to.landmarks, End::First)]
            .map(|(landmarks, end)| self.cell_at(landmarks, end).expect("there are landmarks"));
        if first == last {
            let shift = between(&first, &other);
            return Ok(Finding::Answer(self.moves_onto(from.layers, &shift, to.layers, topology)?.then_some(shift)));
        }
        let shift = between(&first, &last);
        for (index, &layer) in from.layers.iter().enumerate() {
            for part in [self.sample_of(layer)?, layer] {
                if let Some(dead) = self.stray_cell(part, &shift, layer, topology)? {
                    return Ok(Finding::Contrast(between(&last, &dead), index));
                }
            }
        }
        Ok(Finding::Symmetry(shift))
    }

    /// Moves the landmarks by `shift`, and drops at least half of the first pattern's. Returns the forest's new layers.
    fn halve(&mut self, [from, to]: [Marked; 2], shift: &Shift, layer: usize, topology: Topology) -> Result<Vec<Tree>> {
        let [own, theirs] = [self.moved(from.landmarks, shift, topology)?, self.moved(to.landmarks, shift, topology)?];
        let on_live = self.overlay(own, from.layers[layer], Overlay::And)?;
        let how = if self.population(on_live) * 2u32 <= self.population(own) { Overlay::And } else { Overlay::Minus };
        let [own, theirs] = [self.overlay(own, from.layers[layer], how)?, self.overlay(theirs, to.layers[layer], how)?];
        Ok([&[own], from.layers, &[theirs], to.layers].concat())
    }

    /// Returns a few of a tree's cells that lie near each other.
    pub(super) fn sample_of(&mut self, tree: Tree) -> Result<Tree> {
        let Some([x, y]) = self.cell_at(tree, End::First) else { return Ok(tree) };
        self.crop(tree, &Rect::new(x, y, 1u32, 1u32).grown(SAMPLE_RADIUS))
    }

    /// Returns a cell to which `shift` takes one of `cells` and which is not among `others`, if there is one.
    pub(super) fn stray_cell(
        &mut self,
        cells: Tree,
        shift: &Shift,
        others: Tree,
        topology: Topology,
    ) -> Result<Option<Shift>> {
        let moved = self.moved(cells, shift, topology).and_then(|moved| self.with_origin(moved, others.origin))?;
        self.overlay(moved, others, Overlay::Minus).map(|strays| self.cell_at(strays, End::First))
    }

    /// Returns the first or the last live cell of a tree.
    fn cell_at(&self, tree: Tree, end: End) -> Option<Shift> {
        let (mut id, mut corner) = (tree.id, tree.corner());
        for level in (LEAF_LEVEL..tree.level).rev() {
            let (quadrant, inner) =
                end.of((0u8..).zip(self.quadrants(id).0).filter(|it| !self.is_empty(it.1, level)))?;
            (0..2).for_each(|axis| corner[axis] += BigInt::from(quadrant >> axis & 1) << level);
            id = inner;
        }
        let cells = (0..SQUARE_SIDE).flat_map(|y| set_bits(self.square(id).row(y).into()).map(move |x| [x, y]));
        end.of(cells).map(|cell| [0, 1].map(|axis| &corner[axis] + cell[axis]))
    }
}

/// One of the two patterns, with its landmarks.
#[derive(Clone, Copy)]
struct Marked<'a> {
    landmarks: Tree,
    layers: &'a [Tree],
}

/// Splits the forest's layers, which are one pattern's landmarks and layers followed by the other's.
fn split_roots(roots: &[Tree]) -> [Marked<'_>; 2] {
    let (from, to) = roots.split_at(roots.len() / 2);
    [from, to].map(|roots| Marked { landmarks: roots[0], layers: &roots[1..] })
}
