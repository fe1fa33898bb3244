//! The exact search for a shift, round the edges of a grid, that turns one state into another.
//!
//! Each state has a set of *landmarks*, which at first are its live cells. Whatever is done to one set is done to the
//! other, so a shift between the states is always one between their landmarks too. Each round takes two landmarks of the
//! first state, and asks whether the state looks the same from both.
//!
//! - If so, the shift between them is a symmetry. Landmarks that are symmetries apart count as one from then on.
//! - If not, some move puts one on a live cell and the other on a dead one. All the landmarks make that move, and only
//!   those on live cells are kept, or only those on dead ones, whichever are fewer.
//!
//! Either way at most half as many are left, so a grid of 2^n cells takes n rounds at most, of a few operations on trees.
//! When one landmark is left, there is one shift to try. The halving is Uzi Vishkin's deterministic sampling.

use super::forest::Forest;
use super::lattice::Lattice;
use super::node::{LEAF_LEVEL, Tree};
use super::overlay::Overlay;
use super::store::Store;
use crate::base::error::Result;
use crate::kernel::SQUARE_SIDE;
use crate::model::grid::set_bits;
use crate::model::settings::{GcPolicy, Settings};
use crate::model::topology::{Rect, Shift, Topology};
use num_bigint::BigInt;

/// A shift is first tried on the cells this near to one of them. Most wrong shifts show there, at little cost.
const SAMPLE_RADIUS: u64 = 32;

/// What a round has found.
enum Finding {
    /// The shift between the states, but for symmetries, if there is one.
    Answer(Option<Shift>),
    Symmetry(Shift),
    /// This move puts some landmarks on cells of this layer, and others not.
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
    /// The shortest shift that turns one state into another, on a grid whose copies are only moved.
    pub fn shift_by_landmarks(&self, from: &[Tree], to: &[Tree], topology: Topology) -> Result<Option<Shift>> {
        // The search has a store of its own, so that it can collect what each round leaves behind.
        let mut store = Store::new(&Settings::default(), self.budget());
        let layers = store.import(self, &[from, to].concat())?;
        let (from, to) = layers.split_at(from.len());
        let roots = [&[store.union(from)?], from, &[store.union(to)?], to].concat();
        let mut forest = Forest::new(store, &roots, GcPolicy::DropAll)?;
        // Along an endless side, no shift between the two is half as long as this.
        let mut symmetries = Lattice::of_grid(topology, &(forest.layers()[0].radius() * 8));
        loop {
            match forest.with_room(|store, _, roots| store.round(states(roots), &symmetries, topology))? {
                Finding::Answer(shift) => return Ok(shift.map(|shift| symmetries.shortest(&shift))),
                Finding::Symmetry(shift) => symmetries.add(&shift),
                Finding::Contrast(shift, layer) => {
                    forest.edit(|store, _, roots| store.halve(states(roots), &shift, layer, topology))?;
                }
            }
            if forest.has_much_to_forget() {
                forest.forget();
            }
        }
    }

    fn round(&mut self, [from, to]: [State; 2], symmetries: &Lattice, topology: Topology) -> Result<Finding> {
        if self.population(from.landmarks) != self.population(to.landmarks) {
            return Ok(Finding::Answer(None));
        }
        let Some(bounds) = self.bounds(from.landmarks) else { return Ok(Finding::Answer(Some(Shift::default()))) };
        let distinct = self.crop(from.landmarks, &symmetries.tile_at(topology.across(&bounds).start()))?;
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

    /// The roots again, with the landmarks moved, and at least half of the first state's gone.
    fn halve(&mut self, [from, to]: [State; 2], shift: &Shift, layer: usize, topology: Topology) -> Result<Vec<Tree>> {
        let [own, theirs] = [self.moved(from.landmarks, shift, topology)?, self.moved(to.landmarks, shift, topology)?];
        let on_live = self.overlay(own, from.layers[layer], Overlay::And)?;
        let how = if self.population(on_live) * 2u32 <= self.population(own) { Overlay::And } else { Overlay::Minus };
        let [own, theirs] = [self.overlay(own, from.layers[layer], how)?, self.overlay(theirs, to.layers[layer], how)?];
        Ok([&[own], from.layers, &[theirs], to.layers].concat())
    }

    /// A few of a tree's cells that are near each other.
    pub(super) fn sample_of(&mut self, tree: Tree) -> Result<Tree> {
        let Some([x, y]) = self.cell_at(tree, End::First) else { return Ok(tree) };
        self.crop(tree, &Rect::new(x, y, 1u32, 1u32).grown(SAMPLE_RADIUS))
    }

    /// A cell that a shift takes one of `cells` to, and that is not among `others`.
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

#[derive(Clone, Copy)]
struct State<'a> {
    landmarks: Tree,
    layers: &'a [Tree],
}

/// The roots are one state's landmarks and layers, and then the other's.
fn states(roots: &[Tree]) -> [State<'_>; 2] {
    let (from, to) = roots.split_at(roots.len() / 2);
    [from, to].map(|roots| State { landmarks: roots[0], layers: &roots[1..] })
}

pub(super) fn between(from: &Shift, to: &Shift) -> Shift {
    [0, 1].map(|axis| &to[axis] - &from[axis])
}
