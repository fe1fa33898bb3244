//! Taking an orbit apart into objects, as Catagolue does. A part is an object if it would go through the same phases
//! alone, and so would the other parts.
//!
//! Cells that touch, or that have a part in each other's birth, form a *component* in space and time. Components can
//! affect each other only through a *shared cell*: a dead cell beside several of them, which stays dead when all are
//! there but might be born if only some were. So a set of components can stand alone exactly if it causes no birth in
//! any shared cell.
//!
//! ```text
//! A A . B B      Two blocks, A and B. Each cell between them is shared.
//! A A . B B      Neither block alone would cause a birth there, so they are two objects.
//! ```

use super::apgcode::{SizeLimit, apgcode, oversized_apgcode};
use super::cells::{Cell, ListRule};
use super::disjoint_sets::DisjointSets;
use super::orbit::{Orbit, PlacedOrbit};
use crate::model::rule::Rule;
use std::collections::BTreeSet;

/// Components that cannot each stand alone are divided into at most this many sets.
const MOST_SETS: u32 = 4;
/// The most ways of dividing them that are tried. If there are more, they stay one object.
const MOST_WAYS: u64 = 1 << 16;

/// A dead cell, in one phase, that is beside several components.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct SharedCell {
    odd: bool,
    /// Each component beside the cell, with the bits that its cells set in the cell's neighbourhood.
    neighbours: Vec<(usize, usize)>,
}

impl SharedCell {
    /// Returns this cell with each component renumbered by `name`, or left out where that gives `None`. Returns `None`
    /// if fewer than two components are left.
    fn renamed(&self, mut name: impl FnMut(usize) -> Option<usize>) -> Option<Self> {
        let mut neighbours: Vec<_> =
            self.neighbours.iter().filter_map(|&(component, cells)| Some((name(component)?, cells))).collect();
        neighbours.sort_unstable();
        neighbours.dedup_by(|(component, cells), (kept, all)| {
            *all |= if component == kept { *cells } else { 0 };
            component == kept
        });
        (neighbours.len() > 1).then_some(Self { odd: self.odd, neighbours })
    }

    /// Returns whether the cell would be born if only the components that satisfy `is_there` were present.
    fn gives_birth(&self, list_rule: &ListRule, is_there: impl Fn(usize) -> bool) -> bool {
        let present = self.neighbours.iter().filter(|&&(component, _)| is_there(component));
        list_rule.rule(self.odd).lives(present.map(|&(_, cells)| cells).sum())
    }

    /// Returns whether any set of the components would cause a birth here.
    fn matters(&self, list_rule: &ListRule) -> bool {
        let cells = |set: usize| {
            self.neighbours
                .iter()
                .enumerate()
                .filter(|(at, _)| set >> at & 1 == 1)
                .map(|(_, neighbour)| neighbour.1)
                .sum()
        };
        (0..1 << self.neighbours.len()).any(|set| list_rule.rule(self.odd).lives(cells(set)))
    }

    /// Returns whether some single component would cause a birth here, and so cannot stand alone.
    fn has_lone_birth(&self, list_rule: &ListRule) -> bool {
        self.neighbours.iter().any(|&(_, cells)| list_rule.rule(self.odd).lives(cells))
    }
}

impl Orbit {
    /// Returns each object of this orbit, in its place within the orbit, with its apgcode.
    pub fn objects(&self, list_rule: &ListRule) -> &[(PlacedOrbit, String)] {
        self.objects.get_or_init(|| {
            let object = |cells: Vec<Cell>| {
                let orbit = Orbit::of(cells, self.odd, list_rule, u64::MAX, u64::MAX).expect("it stands alone");
                let oversized = || oversized_apgcode(orbit.period(), orbit.shift != [0; 2], orbit.phases[0].len());
                let code = apgcode(&orbit, list_rule, SizeLimit::USUAL).unwrap_or_else(oversized);
                (PlacedOrbit { orbit: orbit.into(), place: [0; 2] }, code)
            };
            self.parts(list_rule).into_iter().map(object).collect()
        })
    }

    /// Returns the first phase of each object.
    fn parts(&self, list_rule: &ListRule) -> Vec<Vec<Cell>> {
        let (mut components, shared_cells) = self.find_components(list_rule);
        let mut pending = vec![Vec::from_iter(shared_cells)];
        while let Some(shared_cells) = pending.pop() {
            let shared_cells = join_forced(&mut components, shared_cells, list_rule);
            for group in linked_groups(shared_cells, list_rule) {
                match partition(&group, list_rule) {
                    Some(sets) => pending.extend(sets),
                    None => group.iter().for_each(|shared| {
                        shared
                            .neighbours
                            .iter()
                            .for_each(|neighbour| _ = components.join(neighbour.0, shared.neighbours[0].0))
                    }),
                }
            }
        }
        components.gather(self.phases[0].iter().copied())
    }

    /// Returns the components, as sets of cells that are numbered through all the phases, and the shared cells. Every
    /// component has cells in the first phase, so its root is there.
    fn find_components(&self, list_rule: &ListRule) -> (DisjointSets, BTreeSet<SharedCell>) {
        let (mut components, mut shared_cells, mut first) =
            (DisjointSets::new(self.cells() as usize), BTreeSet::new(), 0);
        for (time, phase) in self.phases.iter().enumerate() {
            let (next, next_first, back) = match self.phases.get(time + 1) {
                Some(next) => (next, first + phase.len(), [0; 2]),
                None => (&self.phases[0], 0, self.shift.map(|shift| -shift)),
            };
            let influences_of = |(number, cell): (usize, &Cell)| {
                let cell = *cell;
                list_rule.neighbourhood.iter().map(move |&at @ [x, y]| (cell.moved([-x, -y]), number, Rule::weight(at)))
            };
            let mut influences: Vec<_> = (first..).zip(phase).flat_map(influences_of).collect();
            influences.sort_unstable();
            let mut dead = Vec::new();
            for around in influences.chunk_by(|a, b| a.0 == b.0) {
                let (cell, one, _) = around[0];
                let child = next.binary_search(&cell.moved(back)).ok().map(|at| next_first + at);
                if child.is_some() || phase.binary_search(&cell).is_ok() {
                    around
                        .iter()
                        .map(|influence| influence.1)
                        .chain(child)
                        .for_each(|other| _ = components.join(one, other));
                } else if around.len() > 1 {
                    dead.push(around);
                }
            }
            for around in dead {
                let neighbours = around.iter().map(|&(_, number, weight)| (number, weight)).collect();
                let shared = SharedCell { odd: self.is_odd_at(time as i64), neighbours };
                shared_cells.extend(shared.renamed(|number| Some(components.root(number))));
            }
            first += phase.len();
        }
        (components, shared_cells)
    }
}

/// Joins each component to another if that other is all that keeps it from causing a birth. Returns the cells that are
/// still shared.
fn join_forced(
    components: &mut DisjointSets,
    mut shared_cells: Vec<SharedCell>,
    list_rule: &ListRule,
) -> Vec<SharedCell> {
    loop {
        let renamed =
            shared_cells.iter().filter_map(|shared| shared.renamed(|component| Some(components.root(component))));
        shared_cells = renamed.collect::<BTreeSet<_>>().into_iter().collect();
        let forced =
            shared_cells.iter().filter(|shared| shared.neighbours.len() == 2 && shared.has_lone_birth(list_rule));
        if forced.filter(|shared| components.join(shared.neighbours[0].0, shared.neighbours[1].0)).count() == 0 {
            return shared_cells;
        }
    }
}

/// Returns the components beside any of `shared_cells`, sorted and without repeats.
fn components_of(shared_cells: &[SharedCell]) -> Vec<usize> {
    let components = shared_cells.iter().flat_map(|shared| &shared.neighbours).map(|&(component, _)| component);
    components.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Divides the shared cells that matter into groups with no component in common, and returns those groups in which some
/// component cannot stand alone.
fn linked_groups(mut shared_cells: Vec<SharedCell>, list_rule: &ListRule) -> Vec<Vec<SharedCell>> {
    shared_cells.retain(|shared| shared.matters(list_rule));
    let (mut linked, mut first_beside) = (DisjointSets::new(shared_cells.len()), crate::base::hash::new_map());
    for (index, shared) in shared_cells.iter().enumerate() {
        shared
            .neighbours
            .iter()
            .for_each(|neighbour| _ = linked.join(index, *first_beside.entry(neighbour.0).or_insert(index)));
    }
    linked
        .gather(shared_cells)
        .into_iter()
        .filter(|group| group.iter().any(|shared| shared.has_lone_birth(list_rule)))
        .collect()
}

/// Divides the components of `group` into the fewest sets, but at least two, that can all stand alone. Returns the
/// cells that are shared within each set, or `None` if no such division is found.
fn partition(group: &[SharedCell], list_rule: &ListRule) -> Option<Vec<Vec<SharedCell>>> {
    let components = components_of(group);
    (2..=MOST_SETS).map(u64::from).find_map(|sets| {
        // A way is a number with one digit for each component, which is its set. The last component is always in set 0.
        let ways = sets.checked_pow(components.len() as u32 - 1).filter(|&ways| ways <= MOST_WAYS)?;
        let set_of = |component: usize, way: u64| {
            way / sets.pow(components.partition_point(|&other| other < component) as u32) % sets
        };
        let stands = |way: u64, set: u64| {
            !group.iter().any(|it| it.gives_birth(list_rule, |component| set_of(component, way) == set))
        };
        let way = (1..ways).find(|&way| (0..sets).all(|set| stands(way, set)))?;
        let within = |set| {
            group
                .iter()
                .filter_map(|it| it.renamed(|component| (set_of(component, way) == set).then_some(component)))
                .collect()
        };
        Some((0..sets).map(within).collect())
    })
}
