//! Finding a small pattern in a large one, and stamping one onto another's cells.

use super::Pattern;
use super::algebra::{check_place, recoded, turned};
use super::occurrences::Occurrences;
use super::seams::{Views, is_twisted, moved_and_folded, moves_to};
use crate::base::error::{Error, Result};
use crate::engines::hashlife::tiling;
use crate::model::isa::Isa;
use crate::model::rect::{Rect, Shift};
use crate::model::states::LayerCoding;
use crate::model::topology::Topology;
use crate::model::transform::Transform;
use crate::quadtree::{Frozen, LiveCells, Overlay, Store, Tree};
use num_bigint::BigUint;
use num_traits::Zero;

/// The most cells that the small pattern may have. For `find`, the dead cells in its box count too.
const MOST_SMALL_CELLS: u64 = 1 << 28;
/// The small pattern's sides are at most 2^`LONGEST_SMALL`, because a margin that wide is tiled around a grid. The
/// plane needs no margin.
const LONGEST_SMALL: u32 = 20;
const LONGEST_ON_THE_PLANE: u32 = 59;

/// # Searching
impl Pattern {
    /// Finds every place where `small` lies in this pattern, after any of `transforms`. Every cell of its box must
    /// match, and a border one cell wide around the box must be dead. If several transforms make `small` look the same,
    /// only the first is reported.
    ///
    /// A box that lies across joined edges is listed once, if it looks right from either side. It may not cover a cell
    /// twice. If `small` has only two states, the marks of History and Super are ignored.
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
    /// If `small` is empty, its box has over 2^28 cells or a side over 2^20, or memory runs out.
    pub fn find(&self, small: &Self, transforms: &[Transform]) -> Result<Occurrences> {
        let bounds = small.bounds().ok_or_else(nothing_sought)?;
        check_small(&bounds, &bounds.width * &bounds.height, LONGEST_SMALL)?;
        // A pattern that knows nothing of marks is sought among the live cells.
        if small.automaton().states() == 2
            && let Some(live) = self.only_live_cells()?
        {
            return live.find(small, transforms);
        }
        let topology = self.topology();
        let has_views = matches!(topology, Topology::Surface(_)) && topology.size().is_some();
        self.beside(small, |store, own, small| {
            let (mut tried, mut distinct, mut places) = (Vec::new(), Vec::new(), Vec::new());
            for &transform in transforms {
                let sought = shape(store, small, transform)?;
                let sought_box = store.bounds_of_all(&sought).expect("it is not empty");
                if !tried.contains(&sought) && may_fit(&sought_box, topology) {
                    let mask = store.rectangle(&sought_box.grown(1))?;
                    places.push(corners(store, own, &sought, mask, topology)?);
                    distinct.push(transform);
                    tried.push(sought);
                }
            }
            let mut views = has_views.then(|| Views { topology, sides: bounds.usize_sides(), sought: Vec::new() });
            if let Some(views) = &mut views {
                for &transform in Transform::ALL {
                    views.sought.extend(tried.contains(&shape(store, small, transform)?).then_some(transform));
                }
            }
            let places = LiveCells::new(Frozen::new(store, &places, store.budget())?);
            Ok(Occurrences { places, transforms: distinct, views, budget: store.budget().clone() })
        })
    }

    /// Returns a pattern with a cell in state 1 at each (dx, dy) where `live` matches. There, every cell of `live`,
    /// moved by (dx, dy), lands on a cell of this pattern in the same state. Every cell of `dead` that is not also in
    /// `live` lands on a dead cell. Matches are found across joined edges too.
    ///
    /// ```
    /// let row: lifeleap::Pattern = "3ob2o!".parse()?;
    /// assert_eq!(row.matches(&"2o!".parse()?, Some(&"2bo!".parse()?))?.cells()?, [(1, 0, 1), (4, 0, 1)]);
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `live` is empty or has a state that the rule lacks; if the two have over 2^28 cells, or a side of their box
    /// is over 2^59 (2^20 on any grid but the plane); if a match needs a move that the grid has no cell for, beyond a
    /// wall or a twisted edge; or if memory runs out.
    pub fn matches(&self, live: &Self, dead: Option<&Self>) -> Result<Self> {
        self.check_states_of(live)?;
        let (topology, codings) = (self.topology(), [live, self].map(|it| it.automaton().coding()));
        let (live, dead) =
            (live.storage.lend_to(&self.storage)?, dead.map(|it| it.storage.lend_to(&self.storage)).transpose()?);
        self.derived(topology, |store, own| {
            let live = recoded(store, &live, codings)?;
            let corner = store.bounds_of_all(&live).ok_or_else(nothing_sought)?.start();
            let dead = dead.as_ref().map(|dead| dead.layers(store)).transpose()?.unwrap_or_default();
            let mask = store.union(&[&live[..], &dead].concat())?;
            let shift = small_corner(store, mask, topology)?.map(|at| -at);
            let (live, mask) = (brought_near(store, &live, &shift)?, brought_near(store, &[mask], &shift)?[0]);
            let places = corners(store, own, &live, mask, topology)?;
            let mut moves = vec![store.empty_tree()?; own.len()];
            moves[0] = match is_twisted(topology) {
                true => moves_to(store, places, &[&live[..], &[mask]].concat(), &corner, topology)?,
                false => store.moved(places, &corner.map(|at| -at), topology)?,
            };
            check_place(store, &moves, topology).map(|()| moves)
        })
    }

    /// Stamps a copy of this pattern at every live cell of `other`, across joined edges too. Each pair of cells, one
    /// from each pattern, makes one cell of the result, which takes the highest state of all the pairs that make it.
    ///
    /// # Errors
    /// If `other` has a state that the rule lacks; if `other` is larger than [`Self::matches`] allows, unless this
    /// pattern is small enough and on the plane; if a cell would pass a wall or reach 2^4096; if memory runs out; or on
    /// an interrupt.
    pub fn convolved(&self, other: &Self) -> Result<Self> {
        self.check_states_of(other)?;
        let (topology, codings @ [_, coding]) = (self.topology(), [other, self].map(|it| it.automaton().coding()));
        let (lent, interrupt) = (other.storage.lend_to(&self.storage)?, &self.settings().interrupt);
        let convolve = |store: &mut Store, own: Tree, theirs: Tree| {
            let Some((own_box, their_box)) = store.bounds(own).zip(store.bounds(theirs)) else {
                return store.empty_tree();
            };
            let is_smaller = topology == Topology::Plane && longest_side(&own_box) < longest_side(&their_box);
            let (large, brush) = if is_smaller { (theirs, own) } else { (own, theirs) };
            let corner = small_corner(store, brush, topology)?;
            let brush = brought_near(store, &[brush], &corner.each_ref().map(|at| -at))?[0];
            let sum = if topology != Topology::Plane && topology.translation_bands().is_some() {
                let tiled = tiling(store, large, topology, reach_of(&their_box))?;
                let spread = store.spread(tiled, brush, interrupt)?;
                store.bounds(spread).map_or(Ok(spread), |bounds| store.crop(spread, &topology.extent_over(&bounds)))?
            } else {
                store.spread(large, brush, interrupt)?
            };
            match is_twisted(topology) {
                true => moved_and_folded(store, sum, &corner, topology),
                false => store.moved(sum, &corner, topology),
            }
        };
        self.derived(topology, |store, own| {
            let theirs = recoded(store, &lent, codings)?;
            let (mine, yours) = (store.union(own)?, store.union(&theirs)?);
            let mut sum = vec![store.empty_tree()?; own.len()];
            sum[0] = convolve(store, mine, yours)?;
            for state in higher_states(store, [own, &theirs], coding) {
                let (own, theirs) = (in_state(store, own, coding, state)?, in_state(store, &theirs, coding, state)?);
                let pairs = [convolve(store, own, yours)?, convolve(store, mine, theirs)?];
                let raised = store.union(&pairs)?;
                for (index, layer) in sum.iter_mut().enumerate() {
                    let how = if coding.has(index, state) { Overlay::Or } else { Overlay::Minus };
                    *layer = store.overlay(*layer, raised, how)?;
                }
            }
            check_place(store, &sum, topology).map(|()| sum)
        })
    }
}

fn nothing_sought() -> Error {
    Error::invalid("the pattern to find has no live cells")
}

fn longest_side(area: &Rect) -> &BigUint {
    (&area.width).max(&area.height)
}

/// Returns the least n for which both sides are at most 2^n.
fn reach_of(area: &Rect) -> u32 {
    (longest_side(area) - 1u32).bits() as u32
}

fn check_small(bounds: &Rect, cells: BigUint, most_reach: u32) -> Result<()> {
    if cells > MOST_SMALL_CELLS.into() || reach_of(bounds) > most_reach {
        let limits = format!("2^28 cells, with no side over 2^{most_reach}");
        return Err(Error::too_large(format!("the pattern to find or to stamp must fit in {limits}")));
    }
    Ok(())
}

/// Returns the north-west corner of the box of a tree's cells. Fails if the tree is too large to be the small pattern.
fn small_corner(store: &Store, tree: Tree, topology: Topology) -> Result<Shift> {
    let bounds = store.bounds(tree).expect("there are some");
    let most_reach = if topology == Topology::Plane { LONGEST_ON_THE_PLANE } else { LONGEST_SMALL };
    check_small(&bounds, store.population(tree), most_reach).map(|()| bounds.start())
}

/// Moves trees by `shift`, and puts their origins at (0, 0).
fn brought_near(store: &mut Store, layers: &[Tree], shift: &Shift) -> Result<Vec<Tree>> {
    layers.iter().map(|&layer| store.translate(layer, shift).and_then(|it| store.with_origin(it, [0; 2]))).collect()
}

/// Transforms a small pattern, and moves the corner of its box to (1, 1), which leaves room for the dead border.
fn shape(store: &mut Store, small: &[Tree], transform: Transform) -> Result<Vec<Tree>> {
    let turned = turned(store, small, transform, Topology::Plane)?;
    let shift = store.corner(&turned).map(|at| 1 - at);
    brought_near(store, &turned, &shift)
}

/// Returns false if a box of this size would cover some cell twice, wherever it lay. Across a shifted or a twisted
/// edge, a box that is longer than the grid may still miss itself, so there only the areas are compared.
fn may_fit(area: &Rect, topology: Topology) -> bool {
    let grid = topology.extent_over(area);
    match topology {
        Topology::Surface(_) if topology.size().is_some() => &area.width * &area.height <= grid.width * grid.height,
        _ => area.width <= grid.width && area.height <= grid.height,
    }
}

/// Returns a tree with a cell at the north-west corner of each place where `layers` agree with `sought` on all the
/// cells of `mask`. That corner is on the grid. On a twisted grid it is enough that some cell of the box is.
fn corners(store: &mut Store, layers: &[Tree], sought: &[Tree], mask: Tree, topology: Topology) -> Result<Tree> {
    let own = store.bounds_of_all(sought).expect("it is not empty");
    let Some(bounds) = store.bounds_of_all(layers) else { return store.empty_tree() };
    let reach = reach_of(&store.bounds(mask).expect("it covers what is sought"));
    let tiled = layers.iter().map(|&layer| tiling(store, layer, topology, reach)).collect::<Result<Vec<_>>>()?;
    let (tiled, grid) = (store.aligned(&tiled)?, topology.extent_over(&bounds));
    let last = if is_twisted(topology) { own.end().map(|at| at - 1) } else { own.start() };
    let [start, end] = [(grid.start(), last), (grid.end(), own.start())].map(|([x, y], [dx, dy])| [x - dx, y - dy]);
    let moves = store.rectangle(&Rect::between(start, end))?;
    let moves = store.occurrences(&tiled, sought, mask, moves)?;
    store.translate(moves, &own.start())
}

/// Returns, in ascending order, the states above 1 that occur in either of two patterns.
fn higher_states(store: &Store, patterns: [&[Tree]; 2], coding: LayerCoding) -> Vec<u8> {
    if coding.states == 2 {
        return Vec::new();
    }
    let counts = patterns.map(|layers| store.populations(layers, coding, Isa::Portable));
    let is_used = |&state: &u8| counts.iter().any(|counts| !counts[usize::from(state) - 1].is_zero());
    (2..=(coding.states - 1) as u8).filter(is_used).collect()
}

/// Returns the tree of the cells that are in one state.
fn in_state(store: &mut Store, layers: &[Tree], coding: LayerCoding, state: u8) -> Result<Tree> {
    Ok(store.recode(layers, [coding, LayerCoding::binary(2)], |own| u8::from(own == state))?[0])
}
