//! A pattern as bodies that each repeat alone. Those that keep pace with each other are never near enough to share a
//! neighbour, so the pattern is their sum until two with different velocities meet.

use super::meetings::Traffic;
use super::orbit::{BYTES_PER_CELL, Body, LARGEST_ORBIT, Orbit};
use super::sets::Sets;
use super::shape::{Cell, Physics, bounds, clusters, moved};
use crate::base::hash::{Map, new_map};
use crate::base::memory::{Budget, Claim};
use crate::model::area::Area;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use std::collections::BTreeSet;
use std::rc::Rc;

/// Cells that are farther apart than this have no neighbour in common.
pub(super) const REACH: i64 = 2;
/// What a census and its list of objects take for each body, or a known orbit takes, beside the cells.
const BYTES_PER_BODY: u64 = 400;
/// What a known orbit takes for each cell in all its phases. Orbits are taken apart one at a time, which needs the
/// second for each cell in one phase.
const BYTES_PER_ORBIT_CELL: u64 = 64;
const BYTES_PER_PHASE_CELL: u64 = 512;
/// What listing a pattern and taking it apart need for each cell, if it is all one still life.
pub(crate) const MOST_BYTES_PER_CELL: u64 = BYTES_PER_CELL + BYTES_PER_ORBIT_CELL + BYTES_PER_PHASE_CELL;

/// How hard to try before a pattern is taken to be restless.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// The most steps that one cluster is run for, and the most cells in all its phases.
    pub steps: u64,
    pub cells: u64,
    /// A cluster that does not come back is tried again with its neighbours, as far out as this.
    pub reach: u64,
}

/// Takes censuses under one rule, and remembers the orbits that it has met.
pub(crate) struct Finder {
    pub physics: Physics,
    /// By their first phases, which start at (0, 0), and whether those are at odd generations.
    known: Map<(Vec<Cell>, bool), Rc<Orbit>>,
    /// In all their phases, and in the largest.
    known_cells: u64,
    largest_phase: u64,
    room: Claim,
    /// Whether some census may have failed for lack of memory.
    pub has_lacked_room: bool,
}

pub(crate) struct Census {
    pub bodies: Vec<Body>,
    pub(super) traffic: Traffic,
    _room: Option<Claim>,
}

/// Some of the cells, which are empty once another piece has taken them.
struct Piece {
    cells: Vec<Cell>,
    bounds: Area,
    body: Option<Body>,
}

impl Piece {
    fn of(mut cells: Vec<Cell>) -> Self {
        cells.sort_unstable();
        Self { bounds: bounds(&cells), cells, body: None }
    }
}

impl Finder {
    pub fn new(physics: Physics, budget: &Budget) -> Self {
        Self {
            physics,
            known: new_map(),
            known_cells: 0,
            largest_phase: 0,
            room: budget.empty_claim(),
            has_lacked_room: false,
        }
    }

    /// `None` unless some cells, at an odd or an even generation, are proved to be bodies that never meet. Those that are
    /// linked within an `envelope`, which has them all, are kept together. It is `None` too if memory is short.
    pub fn census(&mut self, cells: &[Cell], envelope: &[Cell], odd: bool, effort: Effort) -> Option<Census> {
        if self.known_cells > LARGEST_ORBIT / 8 || !self.room.budget().has_room(8 * self.room.bytes()) {
            (self.known, self.known_cells, self.largest_phase) = (new_map(), 0, 0);
            self.room.shrink(0);
        }
        let mut groups = clusters(envelope, REACH);
        if envelope.len() > cells.len() {
            groups.iter_mut().for_each(|group| group.retain(|cell| cells.binary_search(cell).is_ok()));
        }
        let room = self.room.budget().claim(groups.len() as u64 * BYTES_PER_BODY);
        let room = room.inspect_err(|_| self.has_lacked_room = true).ok()?;
        let mut pieces: Vec<_> = groups.into_iter().filter(|group| !group.is_empty()).map(Piece::of).collect();
        loop {
            for index in 0..pieces.len() {
                self.resolve(&mut pieces, index, odd && self.physics.strobes, effort)?;
            }
            pieces.retain(|piece| !piece.cells.is_empty());
            let census = Census::of(pieces.iter().filter_map(|piece| piece.body.clone()).collect());
            let (mut sets, mut is_joined) = (Sets::new(pieces.len()), false);
            census.for_each_companion(|a, b| is_joined |= sets.join(a, b));
            if !is_joined {
                return Some(Census { _room: Some(room), ..census }).filter(|census| census.is_final(&self.physics));
            }
            let merged = |mut set: Vec<Piece>| match set.len() {
                1 => set.remove(0),
                _ => Piece::of(set.into_iter().flat_map(|piece| piece.cells).collect()),
            };
            pieces = sets.gather(pieces).into_iter().map(merged).collect();
        }
    }

    /// Finds the body of one piece, which may have to take in its neighbours for that.
    fn resolve(&mut self, pieces: &mut [Piece], index: usize, odd: bool, effort: Effort) -> Option<()> {
        let mut reach = REACH as u64;
        while !pieces[index].cells.is_empty() && pieces[index].body.is_none() {
            pieces[index].body = self.body_of(&pieces[index].cells, odd, effort);
            let (own, count) = (pieces[index].bounds, pieces[index].cells.len());
            while pieces[index].body.is_none() && pieces[index].cells.len() == count {
                reach = Some(2 * reach)
                    .filter(|&reach| reach <= effort.reach && count as u64 <= self.most_cells(effort))?;
                let near = pieces.iter_mut().filter(|piece| piece.bounds.distance(own) <= reach);
                pieces[index] = Piece::of(near.flat_map(|piece| std::mem::take(&mut piece.cells)).collect());
            }
        }
        Some(())
    }

    /// In all the phases of one more orbit.
    fn most_cells(&mut self, effort: Effort) -> u64 {
        let wanted = effort.cells.min(LARGEST_ORBIT - self.known_cells);
        let possible = self.room.budget().room() / BYTES_PER_ORBIT_CELL;
        self.has_lacked_room |= possible < wanted;
        wanted.min(possible)
    }

    fn body_of(&mut self, cells: &[Cell], odd: bool, effort: Effort) -> Option<Body> {
        let place = [cells[0].x, cells[0].y];
        let key = (moved(cells, place.map(|at| -at)).collect::<Vec<_>>(), odd);
        if let Some(orbit) = self.known.get(&key) {
            return Some(Body { orbit: Rc::clone(orbit), place });
        }
        let most_cells = self.most_cells(effort);
        let orbit = Rc::new(Orbit::of(key.0.clone(), odd, &self.physics, effort.steps, most_cells)?);
        let largest_phase = orbit.phases.iter().map(|phase| phase.len() as u64).fold(self.largest_phase, u64::max);
        let for_parting = (largest_phase - self.largest_phase) * BYTES_PER_PHASE_CELL;
        let room = self.room.grow(BYTES_PER_BODY + orbit.cells() * BYTES_PER_ORBIT_CELL + for_parting);
        room.inspect_err(|_| self.has_lacked_room = true).ok()?;
        (self.known_cells, self.largest_phase) = (self.known_cells + orbit.cells(), largest_phase);
        self.known.insert(key, Rc::clone(&orbit));
        Some(Body { orbit, place })
    }
}

impl Census {
    pub fn of(bodies: Vec<Body>) -> Self {
        Self { traffic: Traffic::new(&bodies), bodies, _room: None }
    }

    /// What the cells would be if no bodies met.
    pub fn cells_at(&self, time: i64) -> Vec<Cell> {
        let mut cells: Vec<_> = self.bodies.iter().flat_map(|body| body.cells_at(time)).collect();
        cells.sort_unstable();
        cells
    }

    pub fn population_at(&self, time: i64) -> usize {
        self.bodies.iter().map(|body| body.population_at(time)).sum()
    }

    /// Each with its apgcode.
    pub fn objects<'a>(&'a self, physics: &'a Physics) -> impl Iterator<Item = (Body, &'a str)> {
        self.bodies.iter().flat_map(|body| {
            let placed =
                |(object, code): &'a (Body, String)| (Body { place: body.place, ..object.clone() }, code.as_str());
            body.orbit.objects(physics).iter().map(placed)
        })
    }

    /// The least period of the whole, and its velocity, if there are bodies and they all keep pace.
    pub fn period(&self) -> Option<(BigUint, [i64; 3])> {
        let velocity = self.bodies.first()?.velocity();
        if self.bodies.iter().any(|body| body.velocity() != velocity) {
            return None;
        }
        let periods: BTreeSet<u64> = self.bodies.iter().map(|body| body.orbit.period() as u64).collect();
        let mut period = periods.iter().fold(BigUint::from(1u32), |all, &period| all.lcm(&period.into()));
        // Bodies on one track may take each other's places.
        for prime in periods.into_iter().flat_map(crate::model::number::prime_factors).collect::<BTreeSet<_>>() {
            while (&period % prime).is_zero() && self.repeats_after(&(&period / prime), velocity) {
                period /= prime;
            }
        }
        Some((period, velocity))
    }

    fn repeats_after(&self, steps: &BigUint, [dx, dy, per]: [i64; 3]) -> bool {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for body in &self.bodies {
            let time = (steps % body.orbit.period() as u64).to_i64().expect("it is a remainder");
            if time % per != 0 || body.orbit.strobes && time % 2 != 0 {
                return false;
            }
            if time != 0 {
                before.extend(body.cells_at(0));
                after.extend(body.cells_at(time).map(|cell| cell.moved([dx, dy].map(|speed| -speed * time / per))));
            }
        }
        before.sort_unstable();
        after.sort_unstable();
        before == after
    }
}
