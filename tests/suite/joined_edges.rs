//! Tests finding, matching, convolving and components across every kind of joined edge. The oracle looks at each cell
//! in turn.

use crate::algebra::{States, mapped, pattern_of, states, turned};
use crate::automata::field::{Field, Grid};
use crate::common::read;
use fastrand::Rng;
use lifeleap::{Error, Pattern, Transform};
use std::collections::{BTreeMap, BTreeSet};

type Place = (i64, i64);

const RULE: &str = "345/2/4";
/// A dot, a domino, a block, a beehive, a boat, a glider, and two cells in different states.
const SMALL: [&str; 7] = ["A", "2A", "2A$2A", ".2A$A2.A$.2A", "2A$A.A$.A", ".A$2.A$3A", "AB"];

/// Returns an empty grid of each kind, `rounds` times over, each with a random generator of its own.
fn fields(rounds: usize) -> impl Iterator<Item = (Field, Rng)> {
    (0..rounds * 9).map(|seed| {
        let mut random = Rng::with_seed(seed as u64);
        let [width, height] = [(); 2].map(|()| random.choice([2, 3, 6, 7, 8, 9, 10, 13, 34]).unwrap());
        let (grid, sides) = [
            (Grid::Torus(0), [width, height]),
            (Grid::Torus(random.i64(-width..=width)), [width, height]),
            (Grid::Tube, [width, height]),
            (Grid::Strip, [width, height]),
            (Grid::Bounded, [width, height]),
            (Grid::Klein(0), [width, height]),
            (Grid::Klein(1), [width + width % 2, height]),
            (Grid::Cross, [width, height]),
            (Grid::Sphere, [width, width]),
        ][seed % 9];
        let (is_transposed, states) = (random.bool(), vec![0; (sides[0] * sides[1]) as usize]);
        let sides = if is_transposed { [sides[1], sides[0]] } else { sides };
        (Field { grid, is_transposed, sides, states }, random)
    })
}

/// Places here are counted from the grid's middle, as a pattern's are.
impl Field {
    fn index_at(&self, (x, y): Place) -> Option<usize> {
        self.index_of([x + self.sides[0] / 2, y + self.sides[1] / 2])
    }

    fn state_at(&self, place: Place) -> u8 {
        self.index_at(place).map_or(0, |index| self.states[index])
    }

    fn place_of(&self, index: usize) -> Place {
        let [width, height] = self.sides;
        (index as i64 % width - width / 2, index as i64 / width - height / 2)
    }

    fn has(&self, place: Place) -> bool {
        self.index_at(place).is_some_and(|index| self.place_of(index) == place)
    }

    /// Whether a place is beyond a wall, and not merely beyond the part of an endless side that is held.
    fn is_beyond_wall(&self, (x, y): Place) -> bool {
        let [across, down] = self.is_endless();
        self.index_at((if across { 0 } else { x }, if down { 0 } else { y })).is_none()
    }

    fn cells(&self) -> States {
        let live = self.states.iter().enumerate().filter(|&(_, &state)| state > 0);
        live.map(|(index, &state)| (self.place_of(index), state)).collect()
    }

    fn pattern(&self) -> Pattern {
        pattern_of(&format!("{RULE}{}", self.suffix()), &self.cells())
    }

    /// Returns the north-west corner of every box of this size that has a cell on the grid.
    fn corners(&self, (width, height): Place) -> impl Iterator<Item = Place> + use<> {
        let (left, top) = self.place_of(0);
        places((left - width + 1, top - height + 1), (self.sides[0] + width - 1, self.sides[1] + height - 1))
    }

    /// Draws some copies of `shape`, turned at random, mostly on the edges and the corners.
    fn scatter(&mut self, shape: &States, random: &mut Rng) {
        for _ in 0..=self.states.len() / 60 {
            let [x, y] = self.sides.map(|side| {
                let anywhere = random.i64(0..side);
                random.choice([0, side, anywhere]).unwrap() - side / 2 + random.i64(-3..=0)
            });
            for (cell, state) in in_corner(shape, *random.choice(Transform::ALL).unwrap()) {
                self.index_at(sum(cell, (x, y))).into_iter().for_each(|index| self.states[index] = state);
            }
        }
    }
}

fn sum(a: Place, b: Place) -> Place {
    (a.0 + b.0, a.1 + b.1)
}

fn places((left, top): Place, (width, height): Place) -> impl Iterator<Item = Place> {
    (top..top + height).flat_map(move |y| (left..left + width).map(move |x| (x, y)))
}

fn corner_of(cells: &States) -> Place {
    cells.keys().fold((i64::MAX, i64::MAX), |least, cell| (least.0.min(cell.0), least.1.min(cell.1)))
}

/// Returns `shape` turned by `transform`, and moved so that the corner of its box is at (0, 0).
fn in_corner(shape: &States, transform: Transform) -> States {
    let shape = mapped(shape, |cell| turned(cell, transform));
    let (left, top) = corner_of(&shape);
    mapped(&shape, |cell| sum(cell, (-left, -top)))
}

fn sides_of(shape: &States) -> Place {
    in_corner(shape, Transform::Identity)
        .keys()
        .fold((0, 0), |most, cell| (most.0.max(cell.0 + 1), most.1.max(cell.1 + 1)))
}

fn small_shape(random: &mut Rng) -> States {
    let shape = states(&read(format!("x = 0, y = 0, rule = {RULE}\n{}!", random.choice(SMALL).unwrap())));
    in_corner(&shape, Transform::Identity)
}

#[test]
fn a_block_across_either_seam_of_a_sphere_is_found_once() {
    let found = |cells: &str| {
        let sphere = read(format!("#CXRLE Pos=-5,-5\nx = 10, y = 10, rule = B3/S23:S10\n{cells}"));
        sphere.find(&read("xs4_33"), &[Transform::Identity]).unwrap().map(|it| (it.x, it.y)).collect::<Vec<_>>()
    };
    assert_eq!(found("4b2o4$o$o!"), [((-1).into(), (-6).into())]);
    assert_eq!(found("4$9bo$9bo4$4b2o!"), [(4.into(), (-1).into())]);
    // A cell in this corner is its own neighbour three times, but it is no block.
    assert_eq!(found("9$9bo!"), []);
}

#[test]
fn each_occurrence_is_listed_once_on_every_grid() {
    let mut across_edges = BTreeMap::<_, usize>::new();
    for (mut field, mut random) in fields(150) {
        let small = small_shape(&mut random);
        field.scatter(&small, &mut random);
        let pattern = field.pattern();
        for transforms in [&[Transform::Identity], &[Transform::Rcw, Transform::FlipX][..], Transform::ALL] {
            // An occurrence is known by the cells of the grid that its box covers.
            let mut occurrences = BTreeMap::<_, Vec<_>>::new();
            let shapes: Vec<_> = transforms.iter().map(|&transform| in_corner(&small, transform)).collect();
            for (number, shape) in shapes.iter().enumerate().filter(|&(at, shape)| !shapes[..at].contains(shape)) {
                let sides = sides_of(shape);
                for corner in field.corners(sides) {
                    let is_right = |cell| field.state_at(sum(corner, cell)) == shape.get(&cell).copied().unwrap_or(0);
                    if places((-1, -1), sum(sides, (2, 2))).all(is_right) {
                        let covered: BTreeSet<_> = places(corner, sides).map(|cell| field.index_at(cell)).collect();
                        if covered.len() as i64 == sides.0 * sides.1 {
                            occurrences.entry(covered).or_default().push((corner, transforms[number]));
                        }
                    }
                }
            }
            let chosen =
                |views: &Vec<(Place, _)>| views.iter().copied().min_by_key(|&(at, _)| (!field.has(at), at.1, at.0));
            let mut expected: Vec<_> = occurrences.values().filter_map(chosen).collect();
            let found = pattern.find(&pattern_of(RULE, &small), transforms).unwrap();
            let mut found: Vec<_> =
                found.map(|it| ((it.x.try_into().unwrap(), it.y.try_into().unwrap()), it.transform)).collect();
            [&mut found, &mut expected].into_iter().for_each(|list| list.sort());
            assert_eq!(found, expected, "{small:?} as {transforms:?} in\n{}", field.rle(RULE));
            *across_edges.entry(pattern.topology().kind()).or_default() +=
                occurrences.values().filter(|views| views.len() > 1).count();
        }
    }
    let joined = ["torus", "shifted torus", "tube", "klein bottle", "cross-surface", "sphere"];
    assert!(joined.iter().all(|kind| across_edges[kind] > 20), "{across_edges:?}");
}

#[test]
fn on_every_grid_all_matches_are_found_or_the_search_is_refused() {
    let (mut twisted, mut refused) = (0, 0);
    for (mut field, mut random) in fields(100) {
        let shape = small_shape(&mut random);
        field.scatter(&shape, &mut random);
        let (reach, sides) = (random.choice([0, 0, 3, 100]).unwrap(), sides_of(&shape));
        let corner = (random.i64(-reach..=reach), random.i64(-reach..=reach));
        let live = mapped(&shape, |cell| sum(cell, corner));
        let border = places(sum(corner, (-1, -1)), sum(sides, (2, 2))).filter(|cell| !live.contains_key(cell));
        let dead: States = border.take(random.choice([0, 2, 99]).unwrap()).map(|cell| (cell, 1)).collect();

        // A match is known by the cells of the grid that it needs alive, and those that it needs dead.
        let match_at = |shift: Place| {
            let is_match = live.iter().all(|(&cell, &state)| field.state_at(sum(cell, shift)) == state)
                && dead.keys().all(|&cell| field.state_at(sum(cell, shift)) == 0);
            let under =
                |cells: &States| BTreeSet::from_iter(cells.keys().map(|&cell| field.index_at(sum(cell, shift))));
            is_match.then(|| [under(&live), under(&dead)])
        };
        let seen: BTreeSet<_> =
            field.corners(sides).filter_map(|at| match_at(sum(at, (-corner.0, -corner.1)))).collect();
        let [across, down] = field.is_endless().map(|is_endless| if is_endless { 110 } else { 0 });
        let all = places(sum(field.place_of(0), (-across, -down)), sum(field.sides.into(), (2 * across, 2 * down)));
        let moves: BTreeMap<_, _> = all.filter_map(|shift| Some((shift, match_at(shift)?))).collect();
        let reached: BTreeSet<_> = moves.values().cloned().collect();

        let case = format!("{live:?} without {dead:?} in\n{}", field.rle(RULE));
        let is_twisted = matches!(field.grid, Grid::Klein(_) | Grid::Cross | Grid::Sphere);
        match field.pattern().matches(&pattern_of(RULE, &live), Some(&pattern_of(RULE, &dead))) {
            Ok(found) => {
                let found: BTreeSet<_> = states(&found).keys().map(|shift| moves.get(shift).expect(&case)).collect();
                assert!(seen.iter().all(|it| found.contains(it)), "{case}");
                twisted += usize::from(is_twisted && !seen.is_empty());
            }
            Err(error) => {
                // On a tiny grid, matches that are turned in different ways may still need the same cells.
                let is_tiny = is_twisted && field.sides.iter().any(|&side| side < 6);
                assert!(
                    matches!(error, Error::Unsupported(_) | Error::OutsideGrid(_))
                        && (is_tiny || !seen.is_subset(&reached)),
                    "{error}: {case}"
                );
                refused += 1;
            }
        }
    }
    assert!(twisted > 50 && refused > 10, "{twisted} and {refused}");
}

#[test]
fn a_convolution_goes_across_every_joined_edge_and_never_through_a_wall() {
    for (mut field, mut random) in fields(30) {
        field.scatter(&small_shape(&mut random), &mut random);
        let [x, y] = [(); 2].map(|()| random.choice([0, -2, 77, -1000]).unwrap());
        let brush: States = (0..4).map(|_| ((x + random.i64(0..9), y + random.i64(0..9)), random.u8(1..4))).collect();
        let (mut expected, mut passes_wall) = (States::new(), false);
        for (cell, own) in field.cells() {
            for (&offset, &other) in &brush {
                let (place, [across, down]) = (sum(cell, offset), field.is_endless());
                let far = (if across { place.0 } else { 0 }, if down { place.1 } else { 0 });
                passes_wall |= field.is_beyond_wall(place);
                if let Some(index) = field.index_at(sum(place, (-far.0, -far.1))) {
                    let state = expected.entry(sum(field.place_of(index), far)).or_default();
                    *state = own.max(other).max(*state);
                }
            }
        }
        let found = field.pattern().convolved(&pattern_of(RULE, &brush)).ok().map(|it| states(&it));
        assert_eq!(found, (!passes_wall).then_some(expected), "{brush:?} on\n{}", field.rle(RULE));
    }
}

#[test]
fn components_hang_together_across_every_joined_edge() {
    for (mut field, mut random) in fields(20) {
        (0..2).for_each(|_| field.scatter(&small_shape(&mut random), &mut random));
        let halo: States = (0..5).map(|_| ((random.i64(-4..=4), random.i64(-4..=4)), 1)).collect();
        let mut parts: Vec<States> = field.cells().into_iter().map(|cell| [cell].into()).collect();
        for cell in field.cells().into_keys() {
            for index in halo.keys().filter_map(|&offset| field.index_at(sum(cell, offset))) {
                let is_joined =
                    |part: &mut States| part.contains_key(&cell) || part.contains_key(&field.place_of(index));
                let joined = parts.extract_if(.., is_joined).flatten().collect();
                parts.push(joined);
            }
        }
        let mut found: Vec<_> =
            field.pattern().components(&pattern_of(RULE, &halo)).unwrap().iter().map(states).collect();
        [&mut found, &mut parts].into_iter().for_each(|list| list.sort());
        assert_eq!(found, parts, "{halo:?} on\n{}", field.rle(RULE));
    }
}
