//! Taking a census: dividing a pattern into orbits that never disturb each other.
//!
//! 1. The cells are divided into clusters that have no neighbour in common.
//! 2. Each cluster is stepped alone until it comes back. One that does not takes in the clusters around it, and tries
//!    again.
//! 3. Orbits with the same velocity that ever come within reach of each other are merged, and stepped again.
//! 4. `collisions.rs` proves that orbits with different velocities never disturb each other.
//!
//! A caller whose census fails can try again with an *envelope*, which is all the cells that have lived lately. Its
//! clusters keep the parts of a large machine together.

use super::cells::{Cell, ListRule, REACH, bounds, clusters, moved};
use super::census::Census;
use super::disjoint_sets::DisjointSets;
use super::orbit::{BYTES_PER_CELL, LARGEST_ORBIT, Orbit, PlacedOrbit};
use crate::base::hash::{FixedHashMap, new_map};
use crate::base::memory::{Budget, Claim};
use crate::model::rect64::Rect64;
use std::rc::Rc;

/// The memory that an orbit takes besides its cells, in a census and its list of objects or in the cache.
const BYTES_PER_ORBIT: u64 = 400;
/// The memory that a cached orbit takes for each cell in all its phases.
const BYTES_PER_ORBIT_CELL: u64 = 64;
/// The memory that taking an orbit apart needs for each cell in one phase. Only one is taken apart at a time.
const BYTES_PER_PHASE_CELL: u64 = 512;
/// The memory that listing a pattern and taking it apart need for each cell, if it is all one still life.
pub(crate) const MOST_BYTES_PER_CELL: u64 = BYTES_PER_CELL + BYTES_PER_ORBIT_CELL + BYTES_PER_PHASE_CELL;

/// How hard to try before a pattern is taken not to have settled.
#[derive(Clone, Copy)]
pub(crate) struct CensusLimits {
    /// The most steps that one cluster is run for.
    pub steps: u64,
    /// The most cells in all the phases of one cluster.
    pub cells: u64,
    /// The greatest distance from which a cluster that does not come back takes in its neighbours.
    pub reach: u64,
}

/// Takes censuses under one rule, and caches the orbits that it has met.
pub(crate) struct CensusTaker {
    pub list_rule: ListRule,
    /// The cached orbits, by their first phase, moved so that its first cell is at (0, 0), and by whether that phase is
    /// at an odd generation.
    known: FixedHashMap<(Vec<Cell>, bool), Rc<Orbit>>,
    /// The number of cells in all the phases of all the cached orbits.
    known_cells: u64,
    /// The number of cells in the largest of those phases.
    largest_phase: u64,
    room: Claim,
    /// Whether some census may have failed for lack of memory.
    pub has_lacked_room: bool,
}

/// Some of the pattern's cells, and their orbit once that is known. `cells` is empty once another cluster has taken
/// them.
struct Cluster {
    cells: Vec<Cell>,
    bounds: Rect64,
    placed: Option<PlacedOrbit>,
}

impl Cluster {
    fn of(mut cells: Vec<Cell>) -> Self {
        cells.sort_unstable();
        Self { bounds: bounds(&cells), cells, placed: None }
    }
}

impl CensusTaker {
    pub fn new(list_rule: ListRule, budget: &Budget) -> Self {
        Self {
            list_rule,
            known: new_map(),
            known_cells: 0,
            largest_phase: 0,
            room: budget.empty_claim(),
            has_lacked_room: false,
        }
    }

    /// Returns a census of `cells`, which are at an `odd` or an even generation, if they can be proved to have settled.
    /// Returns `None` if they cannot within `limits`, or if memory is short.
    ///
    /// `envelope` must include all of `cells`. Cells that are in one cluster of the envelope are kept together.
    pub fn census(&mut self, cells: &[Cell], envelope: &[Cell], odd: bool, limits: CensusLimits) -> Option<Census> {
        if self.known_cells > LARGEST_ORBIT / 8 || !self.room.budget().has_room(8 * self.room.bytes()) {
            (self.known, self.known_cells, self.largest_phase) = (new_map(), 0, 0);
            self.room.shrink(0);
        }
        let mut groups = clusters(envelope, REACH);
        if envelope.len() > cells.len() {
            groups.iter_mut().for_each(|group| group.retain(|cell| cells.binary_search(cell).is_ok()));
        }
        let room = self.room.budget().claim(groups.len() as u64 * BYTES_PER_ORBIT);
        let room = room.inspect_err(|_| self.has_lacked_room = true).ok()?;
        let mut pending: Vec<_> = groups.into_iter().filter(|group| !group.is_empty()).map(Cluster::of).collect();
        loop {
            for index in 0..pending.len() {
                self.resolve(&mut pending, index, odd && self.list_rule.strobes, limits)?;
            }
            pending.retain(|cluster| !cluster.cells.is_empty());
            let census = Census::of(pending.iter().filter_map(|cluster| cluster.placed.clone()).collect());
            let (mut sets, mut is_joined) = (DisjointSets::new(pending.len()), false);
            census.for_each_touching_pair(|a, b| is_joined |= sets.join(a, b));
            if !is_joined {
                return Some(Census { _room: Some(room), ..census }).filter(|census| census.is_final(&self.list_rule));
            }
            let merged = |mut set: Vec<Cluster>| match set.len() {
                1 => set.remove(0),
                _ => Cluster::of(set.into_iter().flat_map(|cluster| cluster.cells).collect()),
            };
            pending = sets.gather(pending).into_iter().map(merged).collect();
        }
    }

    /// Finds the orbit of the cluster at `index`, which may have to take in its neighbours for that. Returns `None` if
    /// there is none within `limits`.
    fn resolve(&mut self, pending: &mut [Cluster], index: usize, odd: bool, limits: CensusLimits) -> Option<()> {
        let mut reach = REACH as u64;
        while !pending[index].cells.is_empty() && pending[index].placed.is_none() {
            pending[index].placed = self.orbit_of(&pending[index].cells, odd, limits);
            let (own, count) = (pending[index].bounds, pending[index].cells.len());
            while pending[index].placed.is_none() && pending[index].cells.len() == count {
                reach = Some(2 * reach)
                    .filter(|&reach| reach <= limits.reach && count as u64 <= self.most_cells(limits))?;
                let near = pending.iter_mut().filter(|cluster| cluster.bounds.distance(own) <= reach);
                pending[index] = Cluster::of(near.flat_map(|cluster| std::mem::take(&mut cluster.cells)).collect());
            }
        }
        Some(())
    }

    /// Returns the most cells that the phases of one more orbit may have in all.
    fn most_cells(&mut self, limits: CensusLimits) -> u64 {
        let wanted = limits.cells.min(LARGEST_ORBIT - self.known_cells);
        let possible = self.room.budget().room() / BYTES_PER_ORBIT_CELL;
        self.has_lacked_room |= possible < wanted;
        wanted.min(possible)
    }

    /// Returns the orbit of `cells`, in their place, from the cache or else by stepping them.
    fn orbit_of(&mut self, cells: &[Cell], odd: bool, limits: CensusLimits) -> Option<PlacedOrbit> {
        let place = [cells[0].x, cells[0].y];
        let key = (moved(cells, place.map(|at| -at)).collect::<Vec<_>>(), odd);
        if let Some(orbit) = self.known.get(&key) {
            return Some(PlacedOrbit { orbit: Rc::clone(orbit), place });
        }
        let most_cells = self.most_cells(limits);
        let orbit = Rc::new(Orbit::of(key.0.clone(), odd, &self.list_rule, limits.steps, most_cells)?);
        let largest_phase = orbit.phases.iter().map(|phase| phase.len() as u64).fold(self.largest_phase, u64::max);
        let for_separation = (largest_phase - self.largest_phase) * BYTES_PER_PHASE_CELL;
        let room = self.room.grow(BYTES_PER_ORBIT + orbit.cells() * BYTES_PER_ORBIT_CELL + for_separation);
        room.inspect_err(|_| self.has_lacked_room = true).ok()?;
        (self.known_cells, self.largest_phase) = (self.known_cells + orbit.cells(), largest_phase);
        self.known.insert(key, Rc::clone(&orbit));
        Some(PlacedOrbit { orbit, place })
    }
}
