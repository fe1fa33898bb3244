//! Whether one pattern is another, or is somewhere in it. States are compared by number, and rules are not compared.

use super::Pattern;
use super::algebra::{recoded, turned, turned_grid};
use crate::engine::surely;
use crate::error::{Error, Result};
use crate::hashlife::tiling;
use crate::memory::Budget;
use crate::model::automaton::Coding;
use crate::model::topology::{Rect, Shift, Topology};
use crate::model::transform::Transform;
use crate::quadtree::{Frozen, Store, Tree, Walk};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// The largest box of a pattern that is looked for, in cells, and its longest side.
const LARGEST_SOUGHT: u64 = 1 << 28;
const LONGEST_SOUGHT: u64 = 1 << 20;

/// A transform, and then a move.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// How the pattern is turned or flipped.
    pub transform: Transform,
    /// How far east it is then moved.
    pub dx: BigInt,
    /// How far south it is then moved.
    pub dy: BigInt,
}

/// A place where a pattern was found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrence {
    /// The westmost column of its live cells there.
    pub x: BigInt,
    /// Their northmost row.
    pub y: BigInt,
    /// How it is turned or flipped there.
    pub transform: Transform,
}

/// All the places where a pattern was found, in no stated order. They are listed only as they are asked for, since there
/// may be no end of them.
#[derive(Debug)]
pub struct Occurrences {
    places: Walk,
    transforms: Vec<Transform>,
}

impl Iterator for Occurrences {
    type Item = Occurrence;

    fn next(&mut self) -> Option<Occurrence> {
        self.places.next().map(|(tree, [x, y])| Occurrence { x, y, transform: self.transforms[tree] })
    }
}

/// # Panics
/// Where [`Pattern::has_same_cells`] fails.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        (self.automaton(), self.topology()) == (other.automaton(), other.topology())
            && surely(self.has_same_cells(other))
    }
}

impl Eq for Pattern {}

impl Pattern {
    /// Whether another has the same live cells, in the same places and states, under whatever rule.
    ///
    /// # Errors
    /// If memory runs out. Outside a workspace it takes a copy of both, which is outside the limit.
    pub fn has_same_cells(&self, other: &Self) -> Result<bool> {
        self.beside(other, &Budget::NONE, |store, own, theirs| {
            store.moves_onto(theirs, &Shift::default(), own, Topology::Plane)
        })
    }

    /// The first of some transforms after which this pattern can be moved onto another, with that move. If both are on
    /// one torus, it may go round the edges.
    ///
    /// # Errors
    /// As for [`Self::has_same_cells`].
    pub fn placement_on(&self, other: &Self, transforms: &[Transform]) -> Result<Option<Placement>> {
        if self.population() != other.population() {
            return Ok(None);
        }
        let [sides, other_sides] = [self, other].map(|pattern| pattern.bounds().map(|it| [it.width, it.height]));
        let fits = |transform: Transform| {
            let swaps = usize::from(transform.symmetry().swaps);
            sides.iter().zip(&other_sides).all(|(own, other)| own[swaps] == other[0] && own[1 - swaps] == other[1])
        };
        self.beside(other, &Budget::NONE, |store, own, theirs| {
            for &transform in transforms {
                let grid = turned_grid(self.topology(), transform);
                let grid =
                    if grid == other.topology() && matches!(grid, Topology::Torus(_)) { grid } else { Topology::Plane };
                if grid == Topology::Plane && !fits(transform) {
                    continue;
                }
                let turned = turned(store, own, transform, grid)?;
                if let Some([dx, dy]) = store.shift_between(&turned, theirs, grid)? {
                    return Ok(Some(Placement { transform, dx, dy }));
                }
            }
            Ok(None)
        })
    }

    /// Wherever a small pattern is in this one, under any of some transforms. Every cell of the small one's box must
    /// match, and a border one cell wide around that box must be dead. Of transforms that make it look the same, only the
    /// first is given.
    ///
    /// ```
    /// use lifeleap::{Pattern, Transform};
    ///
    /// let mut ash: Pattern = "x = 3, y = 3\nb2o$2o$bo!".parse()?;
    /// ash.advance(1103u32)?;
    /// assert_eq!(ash.find(&"xs4_33".parse()?, Transform::ALL)?.count(), 8);
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the small one is empty, its box has over 2^28 cells or a side over 2^20, or memory runs out.
    pub fn find(&self, small: &Self, transforms: &[Transform]) -> Result<Occurrences> {
        let bounds = small.bounds().ok_or_else(|| Error::invalid("the pattern to find has no live cells"))?;
        if &bounds.width * &bounds.height > LARGEST_SOUGHT.into()
            || bounds.width.max(bounds.height) > LONGEST_SOUGHT.into()
        {
            return Err(Error::invalid("the pattern to find must fit in 2^28 cells, with no side over 2^20"));
        }
        let budget = Budget::new(self.settings().max_memory);
        self.beside(small, &budget, |store, own, small| {
            let (mut tried, mut distinct, mut places) = (Vec::new(), Vec::new(), Vec::new());
            for &transform in transforms {
                let sought =
                    turned(store, small, transform, Topology::Plane).and_then(|it| within_border(store, &it))?;
                if !tried.contains(&sought) {
                    places.push(corners(store, own, &sought, self.topology())?);
                    distinct.push(transform);
                    tried.push(sought);
                }
            }
            Ok(Occurrences { places: Walk::new(Frozen::new(store, &places, &Budget::NONE)?), transforms: distinct })
        })
    }

    /// Runs an operation on the shown cells of this pattern and another, in one store and one coding.
    fn beside<T>(
        &self,
        other: &Self,
        budget: &Budget,
        operation: impl Fn(&mut Store, &[Tree], &[Tree]) -> Result<T>,
    ) -> Result<T> {
        let [own, theirs] = [self, other].map(|pattern| pattern.automaton().coding());
        let common = if own == theirs { own } else { Coding::binary(own.states.max(theirs.states)) };
        let loan = other.home.lend_to(&self.home)?;
        self.home.compute(budget, |store, layers| {
            let layers =
                if own == common { layers.to_vec() } else { store.recode(layers, [own, common], |state| state)? };
            recoded(store, &loan, [theirs, common]).and_then(|theirs| operation(store, &layers, &theirs))
        })
    }
}

/// Centred trees whose cells' box starts at (1, 1).
fn within_border(store: &mut Store, layers: &[Tree]) -> Result<Vec<Tree>> {
    let shift = store.corner(layers).map(|at| 1 - at);
    layers.iter().map(|&layer| store.translate(layer, &shift).and_then(|it| store.with_origin(it, [0; 2]))).collect()
}

/// The north-west cell of each box in which some layers have the cells that are `sought`, within a dead border.
fn corners(store: &mut Store, layers: &[Tree], sought: &[Tree], topology: Topology) -> Result<Tree> {
    let frame = store.bounds_of_all(sought).expect("it is not empty").grown(1);
    let sides = [&frame.width, &frame.height].map(|side| side.to_u64().expect("it is small"));
    let fits = sides.iter().zip(topology.sides()).all(|(&side, grid)| grid.is_none_or(|grid| side - 2 <= grid));
    let Some(bounds) = store.bounds_of_all(layers).filter(|_| fits) else { return store.empty_tree() };
    let reach = sides[0].max(sides[1]).next_power_of_two();
    let tiled =
        layers.iter().map(|&layer| tiling(store, layer, topology, reach.ilog2())).collect::<Result<Vec<_>>>()?;
    let (tiled, mask) = (store.aligned(&tiled)?, store.rectangle(&frame)?);
    let Rect { x, y, width, height } = topology.across(&bounds);
    let moves = store.rectangle(&Rect { x: x - 1, y: y - 1, width, height })?;
    let moves = store.occurrences(&tiled, sought, mask, moves)?;
    store.translate(moves, &[1.into(), 1.into()])
}
