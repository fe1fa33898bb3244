//! Tests the search for the shift that takes one pattern onto another on a torus or a tube, against trying every shift.
//! Many of the patterns have the same number of cells in each row and column, so those counts give the search no clue.

use crate::algebra::{States, mapped, pattern_of, turned};
use crate::common::{read, settings, written};
use fastrand::Rng;
use lifeleap::{BigInt, Error, Format, Operation, Pattern, Rect, Transform};

type Place = (i64, i64);

/// A torus whose top edge is joined to its bottom edge `by` cells along, or a tube if a side is 0.
#[derive(Clone, Copy)]
struct JoinedGrid {
    sides: Place,
    by: i64,
    is_transposed: bool,
}

impl JoinedGrid {
    fn transposed(self, (x, y): Place) -> Place {
        if self.is_transposed { (y, x) } else { (x, y) }
    }

    fn suffix(self) -> String {
        let [along, across] = [format!("{}{:+}", self.sides.0, self.by), self.sides.1.to_string()];
        if self.is_transposed { format!(":T{across},{along}") } else { format!(":T{along},{across}") }
    }

    fn wrapped(self, cell: Place) -> Place {
        let ((x, y), (width, height)) = (self.transposed(cell), self.sides);
        let laps = |at: i64, side: i64| (at + side / 2).checked_div_euclid(side).unwrap_or(0);
        let x = x + laps(y, height) * self.by;
        self.transposed((x - laps(x, width) * width, y - laps(y, height) * height))
    }

    fn moved(self, cells: &States, (dx, dy): Place) -> States {
        mapped(cells, |(x, y)| self.wrapped((x + dx, y + dy)))
    }

    /// Returns the shortest shift that takes `from` onto `to`. A tie goes to the least |dx|, then east, then south.
    fn shortest_shift(self, from: &States, to: &States) -> Option<Place> {
        let mut shifts: Vec<Place> = (-40..=40).flat_map(|dx| (-40..=40).map(move |dy| (dx, dy))).collect();
        shifts.sort_by_key(|&(dx, dy)| (dx.abs() + dy.abs(), dx.abs(), dx < 0, dy < 0));
        let lands =
            |(dx, dy): Place| from.iter().all(|(&(x, y), it)| to.get(&self.wrapped((x + dx, y + dy))) == Some(it));
        shifts.into_iter().find(|&shift| from.len() == to.len() && lands(shift))
    }

    /// Returns a few cells repeated under one or two shifts, which often puts as many cells in each row and column.
    fn regular(self, random: &mut Rng) -> States {
        let mut any = |side: i64| if side == 0 { 0 } else { random.i64(0..side) };
        let [first, second] = [(); 2].map(|()| self.transposed((any(self.sides.0), any(self.sides.1))));
        let (mut cells, rows) = (States::new(), random.choice([1, 1, 24]).unwrap());
        for _ in 0..random.usize(0..5) {
            let (x, y, state) = (random.i64(-6..6), random.i64(-6..6), random.u8(1..3));
            let copies = (0..rows).flat_map(|row| (0..48).map(move |column| (column, row)));
            let place = |(a, b): Place| (x + a * first.0 + b * second.0, y + a * first.1 + b * second.1);
            cells.extend(copies.map(|copy| (self.wrapped(place(copy)), state)));
        }
        cells
    }
}

/// Makes two of the `cells` swap columns if they can, which leaves the count of every row and column as it was.
fn swap_columns(cells: &mut States, random: &mut Rng) {
    let all = Vec::from_iter(cells.clone());
    let mut pairs = (0..20).filter_map(|_| random.choice(&all).zip(random.choice(&all)));
    let is_free = |&(&(a, own), &(b, other)): &(&(Place, u8), &(Place, u8))| {
        own == other && !cells.contains_key(&(a.0, b.1)) && !cells.contains_key(&(b.0, a.1))
    };
    if let Some((&(a, state), &(b, _))) = pairs.find(is_free) {
        cells.retain(|&cell, _| cell != a && cell != b);
        cells.extend([((a.0, b.1), state), ((b.0, a.1), state)]);
    }
}

fn shift(from: &Pattern, to: &Pattern) -> Option<Place> {
    let found = from.placement_on(to, &[Transform::Identity]).unwrap()?;
    Some((found.dx.try_into().unwrap(), found.dy.try_into().unwrap()))
}

/// Returns a diagonal line that goes right round a torus, except that the two `rows` have swapped places.
fn flawed_diagonal(rule: &str, side: i64, rows: [i64; 2]) -> Pattern {
    let column = |y: i64| if rows.contains(&y) { rows[0] + rows[1] - y } else { y };
    pattern_of(&format!("{rule}:T{side},{side}"), &(-side / 2..side / 2).map(|y| ((column(y), y), 1)).collect())
}

#[test]
fn the_shortest_shift_is_the_one_that_trying_every_shift_finds() {
    let mut outcomes = [0; 2];
    for seed in 0..900 {
        let mut random = Rng::with_seed(seed);
        let [width, height] = [(); 2].map(|()| random.choice([1, 5, 8, 12, 12, 16, 24]).unwrap());
        let (sides, by) =
            [((width, height), 0), ((width, height), random.i64(-width..width)), ((0, height), 0)][seed as usize % 3];
        let grid = JoinedGrid { sides, by, is_transposed: random.bool() };
        let mut from = grid.regular(&mut random);
        (0..random.usize(0..3)).for_each(|_| swap_columns(&mut from, &mut random));
        let transform = *random.choice(&[Transform::Identity, Transform::Identity, Transform::Rot180]).unwrap();
        let turned = mapped(&from, |cell| turned(cell, transform));
        let mut to = grid.moved(&turned, (random.i64(-12..12), random.i64(-12..12)));
        (0..random.usize(0..2)).for_each(|_| swap_columns(&mut to, &mut random));

        let [a, b] = [&from, &to].map(|cells| pattern_of(&format!("345/2/4{}", grid.suffix()), cells));
        let found = a.placement_on(&b, &[transform]).unwrap().map(|it| (it.dx, it.dy));
        let expected = grid.shortest_shift(&turned, &to).map(|(dx, dy)| (dx.into(), dy.into()));
        assert_eq!(found, expected, "seed {seed} on {}", grid.suffix());
        outcomes[usize::from(found.is_some())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn a_flawed_diagonal_is_found_half_way_round_its_torus() {
    for side in [130, 10_000] {
        let (diagonal, half) = (flawed_diagonal("B3/S23", side, [3, 4]), side / 2);
        assert_eq!(shift(&diagonal, &diagonal.moved(half, half).unwrap()), Some((half, half)));
        assert_eq!(shift(&diagonal, &flawed_diagonal("B3/S23", side, [3, 5])), None);
    }
}

#[test]
fn a_glider_is_turned_onto_one_that_lies_across_the_seam_of_a_tube() {
    let glider = read("x = 3, y = 3, rule = B3/S23:T0,10\nbo$2bo$3o!");
    let (far, across) =
        (glider.moved(1000, 0).unwrap(), glider.transformed(Transform::Rcw).unwrap().moved(0, 5).unwrap());
    let found = far.placement_on(&across, Transform::ALL).unwrap().unwrap();
    assert_eq!((found.transform, found.dx, found.dy), (Transform::Rcw, 0.into(), 5.into()));
}

#[test]
fn a_period_counts_a_shift_even_if_every_row_and_column_has_as_many_cells() {
    // Under this rule every cell moves south-east. The search tries 151 steps, a divisor of 22,801, and those take the
    // flaw half way round.
    let outcomes: Vec<u8> = (0..64).map(|byte| if byte < 32 { 0 } else { u8::MAX }).collect();
    let rule = format!("MAP{}", base64::Engine::encode(&base64::engine::general_purpose::STANDARD_NO_PAD, outcomes));
    let found = flawed_diagonal(&rule, 302, [3, 4]).period_dividing(22_801u32, |_| {}).unwrap().unwrap();
    assert_eq!((found.period, found.dx, found.dy), (1u32.into(), 1.into(), 1.into()));
}

#[test]
fn shifts_are_found_on_tori_with_too_many_cells_to_list() {
    for side in [1_000_000u64, (1 << 40) - 4] {
        let mut full = read(format!("x = 0, y = 0, rule = B/S012345678:T{side},{side}\n!"));
        let grid = full.topology().size().unwrap().rect();
        full.fill(&grid, 1).unwrap();
        let holes = |cells: &str| full.combined(Operation::Minus, &read(cells)).unwrap();
        let (far, pair) = (side as i64 / 3, holes("obo!"));
        assert_eq!(shift(&pair, &pair.moved(far, -far).unwrap()), Some((far, -far)));
        assert_eq!(shift(&pair, &holes("o2bo!")), None);
    }

    let side = 1u64 << 26;
    let mut stripes = read(format!("x = 0, y = 0, rule = B3/S23:T{side},{side}\n!"));
    stripes.fill(&Rect::new(-BigInt::from(side / 2), 0, side, 1u32), 1).unwrap();
    for doubling in 2..26 {
        stripes = stripes.combined(Operation::Or, &stripes.moved(0, 1u64 << doubling).unwrap()).unwrap();
    }
    assert_eq!(shift(&stripes, &stripes.moved(12_345, 1_000_003).unwrap()), Some((0, -1)));
}

#[test]
fn a_vast_fleet_of_gliders_is_a_spaceship_unless_it_passes_blocks() {
    let period = |cells: &str| {
        let mut fleet = read(format!("x = 0, y = 0, rule = B3/S23:T{0},{0}\n{cells}", 256u64 << 18));
        for (dx, dy) in (0..18).flat_map(|doubling| [(256u64 << doubling, 0), (0, 256u64 << doubling)]) {
            fleet = fleet.combined(Operation::Or, &fleet.moved(dx, dy).unwrap()).unwrap();
        }
        let found = fleet.period(9999u32, |_| {}).unwrap().unwrap();
        format!("{:?} {} {}", found.kind, found.period, found.exact_period.unwrap())
    };
    assert_eq!(["bo$2bo$3o!", "bo38b2o$2bo37b2o$3o!"].map(period), ["Spaceship 4 1024", "Oscillator 1024 1024"]);
}

#[test]
fn on_a_tube_or_a_shifted_torus_a_period_counts_only_a_move_along_an_endless_side() {
    let period = |grid: &str| {
        let found = read(format!("x = 3, y = 3, rule = B3/S23:{grid}\nbo$2bo$3o!")).period(9999u32, |_| {});
        found.unwrap().map(|it| format!("{:?} {} ({}, {})", it.kind, it.period, it.dx, it.dy)).unwrap()
    };
    // Each lap of 10 rows takes the glider 13 columns on, so it takes 12 laps to come home.
    let expected = ["Spaceship 40 (10, 0)", "Spaceship 40 (0, 10)", "Oscillator 480 (0, 0)"];
    assert_eq!(["T0,10", "T10,0", "T12+3,10"].map(period), expected);
}

#[test]
fn a_search_that_lacks_the_memory_fails_and_does_not_say_no() {
    // Each square of 2 x 2 has one of its diagonals, so every row and column is half full.
    let (mut random, half) = (Rng::with_seed(1), 512);
    let squares = (-half..half).step_by(2).flat_map(|y| (-half..half).step_by(2).map(move |x| (x, y)));
    let diagonal = |(x, y): Place| if random.bool() { [(x, y), (x + 1, y + 1)] } else { [(x + 1, y), (x, y + 1)] };
    let from = pattern_of("B3/S23:T1024,1024", &squares.flat_map(diagonal).map(|cell| (cell, 1)).collect());
    let texts = [&from, &from.moved(333, -77).unwrap()].map(|pattern| written(pattern, Format::Rle));
    let within = |limit: u64| {
        let settings = settings(|all| all.max_memory = Some(limit));
        let [from, to] = texts.each_ref().map(|text| Pattern::read(text.as_bytes(), &settings).unwrap());
        from.placement_on(&to, &[Transform::Identity]).map(|found| found.map(|it| (it.dx, it.dy)))
    };
    assert!(matches!(within(320 << 10), Err(Error::OutOfMemory { .. })));
    assert_eq!(within(2 << 20).unwrap(), Some((333.into(), (-77).into())));
}
