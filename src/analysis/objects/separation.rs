//! Taking an orbit apart into objects, as Catagolue does: a part is an object if it would go through the same phases
//! alone, and so would the other parts.
//!
//! Cells that touch, or that have a part in each other's birth, make an *island* in space and time. Islands can affect
//! each other only through a *strait*: a dead cell beside several, which some of them alone might bring to life. So a
//! set of islands *stands* alone just if it gives birth in no strait.

use super::apgcode::{Length, apgcode, oversized_apgcode};
use super::orbit::{Body, Orbit};
use super::sets::Sets;
use super::shape::{Cell, Physics};
use crate::model::rule::Rule;
use std::collections::BTreeSet;

/// Islands that cannot each stand alone are tried in up to so many sets, in up to so many ways.
const MOST_SETS: u32 = 4;
const MOST_WAYS: u64 = 1 << 16;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Strait {
    odd: bool,
    /// Each island beside it, with the weights of its cells there.
    shores: Vec<(usize, usize)>,
}

impl Strait {
    /// With each island under a new name, or left out. `None` if that leaves fewer than two.
    fn renamed(&self, mut name: impl FnMut(usize) -> Option<usize>) -> Option<Self> {
        let mut shores: Vec<_> =
            self.shores.iter().filter_map(|&(island, cells)| Some((name(island)?, cells))).collect();
        shores.sort_unstable();
        shores.dedup_by(|(island, cells), (kept, all)| {
            *all |= if island == kept { *cells } else { 0 };
            island == kept
        });
        (shores.len() > 1).then_some(Self { odd: self.odd, shores })
    }

    fn gives_birth(&self, physics: &Physics, is_there: impl Fn(usize) -> bool) -> bool {
        let present = self.shores.iter().filter(|&&(island, _)| is_there(island));
        physics.rule(self.odd).lives(present.map(|&(_, cells)| cells).sum())
    }

    /// Whether any set of islands would give birth here.
    fn matters(&self, physics: &Physics) -> bool {
        let cells = |set: usize| {
            self.shores.iter().enumerate().filter(|(at, _)| set >> at & 1 == 1).map(|(_, shore)| shore.1).sum()
        };
        (0..1 << self.shores.len()).any(|set| physics.rule(self.odd).lives(cells(set)))
    }

    fn needs_company(&self, physics: &Physics) -> bool {
        self.shores.iter().any(|&(_, cells)| physics.rule(self.odd).lives(cells))
    }
}

impl Orbit {
    /// Each with its apgcode, and in its place in this orbit.
    pub fn objects(&self, physics: &Physics) -> &[(Body, String)] {
        self.objects.get_or_init(|| {
            let object = |cells: Vec<Cell>| {
                let orbit = Orbit::of(cells, self.odd, physics, u64::MAX, u64::MAX).expect("it stands alone");
                let oversized = || oversized_apgcode(orbit.period(), orbit.shift != [0; 2], orbit.phases[0].len());
                let code = apgcode(&orbit, physics, Length::USUAL).unwrap_or_else(oversized);
                (Body { orbit: orbit.into(), place: [0; 2] }, code)
            };
            self.parts(physics).into_iter().map(object).collect()
        })
    }

    /// The first phase of each object.
    fn parts(&self, physics: &Physics) -> Vec<Vec<Cell>> {
        let (mut islands, straits) = self.islands(physics);
        let mut pending = vec![Vec::from_iter(straits)];
        while let Some(straits) = pending.pop() {
            let straits = join_forced(&mut islands, straits, physics);
            for knot in knots(straits, physics) {
                match partition(&knot, physics) {
                    Some(sets) => pending.extend(sets),
                    None => knot.iter().for_each(|strait| {
                        strait.shores.iter().for_each(|shore| _ = islands.join(shore.0, strait.shores[0].0))
                    }),
                }
            }
        }
        islands.gather(self.phases[0].iter().copied())
    }

    /// The cells are numbered through all the phases. Every island has some in the first, so its leader is there.
    fn islands(&self, physics: &Physics) -> (Sets, BTreeSet<Strait>) {
        let (mut islands, mut straits, mut first) = (Sets::new(self.cells() as usize), BTreeSet::new(), 0);
        for (time, phase) in self.phases.iter().enumerate() {
            let (next, next_first, back) = match self.phases.get(time + 1) {
                Some(next) => (next, first + phase.len(), [0; 2]),
                None => (&self.phases[0], 0, self.shift.map(|shift| -shift)),
            };
            let seen_from = |(number, cell): (usize, &Cell)| {
                let cell = *cell;
                physics.neighbourhood.iter().map(move |&at @ [x, y]| (cell.moved([-x, -y]), number, Rule::weight(at)))
            };
            let mut sightings: Vec<_> = (first..).zip(phase).flat_map(seen_from).collect();
            sightings.sort_unstable();
            let mut dead = Vec::new();
            for around in sightings.chunk_by(|a, b| a.0 == b.0) {
                let (cell, one, _) = around[0];
                let child = next.binary_search(&cell.moved(back)).ok().map(|at| next_first + at);
                if child.is_some() || phase.binary_search(&cell).is_ok() {
                    around
                        .iter()
                        .map(|sighting| sighting.1)
                        .chain(child)
                        .for_each(|other| _ = islands.join(one, other));
                } else if around.len() > 1 {
                    dead.push(around);
                }
            }
            for around in dead {
                let shores = around.iter().map(|&(_, number, weight)| (number, weight)).collect();
                let strait = Strait { odd: self.is_odd_at(time as i64), shores };
                straits.extend(strait.renamed(|number| Some(islands.leader(number))));
            }
            first += phase.len();
        }
        (islands, straits)
    }
}

/// An island that only one other can hold back belongs with that one. Returns the straits that are left.
fn join_forced(islands: &mut Sets, mut straits: Vec<Strait>, physics: &Physics) -> Vec<Strait> {
    loop {
        let renamed = straits.iter().filter_map(|strait| strait.renamed(|island| Some(islands.leader(island))));
        straits = renamed.collect::<BTreeSet<_>>().into_iter().collect();
        let forced = straits.iter().filter(|strait| strait.shores.len() == 2 && strait.needs_company(physics));
        if forced.filter(|strait| islands.join(strait.shores[0].0, strait.shores[1].0)).count() == 0 {
            return straits;
        }
    }
}

fn islands_of(straits: &[Strait]) -> Vec<usize> {
    let islands = straits.iter().flat_map(|strait| &strait.shores).map(|&(island, _)| island);
    islands.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The straits that link islands, in groups that share none, but only those in which some island cannot stand alone.
fn knots(mut straits: Vec<Strait>, physics: &Physics) -> Vec<Vec<Strait>> {
    straits.retain(|strait| strait.matters(physics));
    let (mut linked, mut first_beside) = (Sets::new(straits.len()), crate::base::hash::new_map());
    for (index, strait) in straits.iter().enumerate() {
        strait.shores.iter().for_each(|shore| _ = linked.join(index, *first_beside.entry(shore.0).or_insert(index)));
    }
    linked.gather(straits).into_iter().filter(|knot| knot.iter().any(|strait| strait.needs_company(physics))).collect()
}

/// The straits within each of the fewest sets, but at least two, that all stand alone.
fn partition(knot: &[Strait], physics: &Physics) -> Option<Vec<Vec<Strait>>> {
    let islands = islands_of(knot);
    (2..=MOST_SETS).map(u64::from).find_map(|sets| {
        // A way is a number with a digit for each island. The last is always in set 0.
        let ways = sets.checked_pow(islands.len() as u32 - 1).filter(|&ways| ways <= MOST_WAYS)?;
        let set_of =
            |island: usize, way: u64| way / sets.pow(islands.partition_point(|&other| other < island) as u32) % sets;
        let stands =
            |way: u64, set: u64| !knot.iter().any(|it| it.gives_birth(physics, |island| set_of(island, way) == set));
        let way = (1..ways).find(|&way| (0..sets).all(|set| stands(way, set)))?;
        let within = |set| {
            knot.iter().filter_map(|it| it.renamed(|island| (set_of(island, way) == set).then_some(island))).collect()
        };
        Some((0..sets).map(within).collect())
    })
}
