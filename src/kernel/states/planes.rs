//! Rules that are circuits, on a block of bits for each layer. Wrong cells creep in from the block's edges.

use crate::kernel::block::{assemble, centre_of};
use crate::kernel::isa::Isa;
use crate::kernel::species::{SpeciesRules, SpeciesScratch};
use crate::kernel::vector::{LANES, Lanes, Vector};
use crate::kernel::{Kernel, Square};
use crate::model::automaton::{Automaton, Coding, Family};
use crate::model::grid::{BLOCK_SIDE, Grid};
use crate::model::rule::{Neighbourhood, Rule};
use crate::model::topology::Edges;

/// 64 x 64 bits, laid out as in `block`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Plane([Lanes; LANES]);

impl Plane {
    #[inline(always)]
    pub fn of_squares<V: Vector>(squares: [&Square; 4]) -> Self {
        let mut plane = Self::default();
        plane.set(assemble::<V>(squares));
        plane
    }

    #[inline(always)]
    pub fn centre<V: Vector>(&self) -> Square {
        let mut centre = Square::EMPTY;
        centre_of(self.get::<V>(), &mut centre);
        centre
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> u64 {
        self.0[y % LANES].0[y / LANES]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut u64 {
        &mut self.0[y % LANES].0[y / LANES]
    }

    #[inline(always)]
    fn get<V: Vector>(&self) -> [V; LANES] {
        let mut rows = [V::splat(0); LANES];
        for (row, lanes) in rows.iter_mut().zip(&self.0) {
            *row = lanes.get();
        }
        rows
    }

    #[inline(always)]
    fn set<V: Vector>(&mut self, rows: [V; LANES]) {
        for (lanes, row) in self.0.iter_mut().zip(rows) {
            lanes.set(row);
        }
    }
}

#[derive(Debug)]
pub(super) enum PlaneRule {
    Binary(Kernel),
    Generations(Kernel, usize),
    History(Kernel, Neighbourhood),
    Species(SpeciesRules),
}

/// The block as bitmaps, before and after a step.
#[derive(Debug, Default)]
pub(super) struct SpeciesRoom {
    grids: [Vec<Grid>; 2],
    scratch: SpeciesScratch,
}

impl PlaneRule {
    pub fn new(automaton: &Automaton, isa: Isa) -> Self {
        match (&automaton.family, automaton.rule()) {
            (_, Some(rule)) => Self::Binary(Kernel::new(rule, isa)),
            (&Family::Generations(rule, states), _) => Self::Generations(Kernel::literal(rule, isa), states),
            (Family::History(it), _) => Self::History(Kernel::literal(it.on_odd_states(), isa), it.neighbourhood),
            _ => Self::Species(SpeciesRules::new(automaton.species(), Edges::Walled, isa)),
        }
    }

    pub fn seconds_per_cell(&self, coding: Coding) -> f64 {
        let layers = coding.layers() as f64;
        match self {
            Self::Binary(kernel) | Self::Generations(kernel, _) | Self::History(kernel, _) => {
                3.0 * kernel.seconds_per_cell() + layers * 4e-12
            }
            Self::Species(_) => layers * 200e-12,
        }
    }

    /// Nothing is born in the `walls`.
    #[inline(always)]
    pub fn step<V: Vector>(
        &self,
        planes: &mut [Plane],
        walls: Option<&Plane>,
        steps: usize,
        odd: bool,
        room: &mut SpeciesRoom,
    ) {
        let open = match walls {
            Some(walls) => not(walls.get::<V>()),
            None => [V::splat(!0); LANES],
        };
        match self {
            Self::Binary(kernel) => {
                let mut rows = planes[0].get::<V>();
                for step in 0..steps {
                    kernel.step_rows(&mut rows, odd != (step % 2 == 1));
                    rows = and(rows, open);
                }
                planes[0].set(rows);
            }
            Self::Generations(kernel, states) => {
                for _ in 0..steps {
                    step_generations(kernel, *states, planes, open);
                }
            }
            Self::History(kernel, neighbourhood) => step_history(kernel, *neighbourhood, planes, open, steps),
            Self::Species(rules) => step_species(rules, planes, walls, steps, room),
        }
    }
}

#[inline(always)]
fn and<V: Vector>(mut rows: [V; LANES], other: [V; LANES]) -> [V; LANES] {
    for (row, other) in rows.iter_mut().zip(other) {
        *row = row.and(other);
    }
    rows
}

#[inline(always)]
fn not<V: Vector>(mut rows: [V; LANES]) -> [V; LANES] {
    for row in &mut rows {
        *row = row.not();
    }
    rows
}

/// The planes are a binary counter for each cell. It counts up unless the cell is empty or survives.
#[inline(always)]
fn step_generations<V: Vector>(kernel: &Kernel, states: usize, planes: &mut [Plane], open: [V; LANES]) {
    let mut is_young = [V::splat(!0); LANES];
    for plane in &planes[1..] {
        is_young = and(is_young, not(plane.get()));
    }
    let lowest = planes[0].get::<V>();
    let mut lives = and(lowest, is_young);
    kernel.step_rows(&mut lives, false);
    let (lives, is_empty) = (and(and(lives, is_young), open), and(is_young, not(lowest)));
    let mut is_last = [V::splat(!0); LANES];
    for (_, plane) in planes.iter().enumerate().filter(|(bit, _)| (states - 1) >> bit & 1 == 1) {
        is_last = and(is_last, plane.get());
    }
    let (mut carry, is_kept) = (and(not(lives), not(is_empty)), not(is_last));
    for plane in &mut *planes {
        for (at, lanes) in plane.0.iter_mut().enumerate() {
            let digit = lanes.get::<V>();
            lanes.set(digit.xor(carry[at]).and(is_kept[at]));
            carry[at] = carry[at].and(digit);
        }
    }
    for (lanes, lives) in planes[0].0.iter_mut().zip(lives) {
        lanes.set(lanes.get::<V>().or(lives));
    }
}

/// A cell that dies goes from 1 to 2, and from 3 or 5 to 4. One that is born goes from 4 to 3, and otherwise to 1.
/// State 6 never changes, and kills what lives beside it.
#[inline(always)]
fn step_history<V: Vector>(kernel: &Kernel, seen: Neighbourhood, planes: &mut [Plane], open: [V; LANES], steps: usize) {
    let [ones, twos, fours] = planes else { unreachable!("seven states take three bits") };
    let (boundary, mut is_beside) = (and(twos.get::<V>(), fours.get()), [V::splat(0); LANES]);
    for [dx, dy] in (0..9).map(|at| [at % 3 - 1, at / 3 - 1]).filter(|&at| seen as usize & Rule::weight(at) != 0) {
        for (y, is_beside) in (0..).zip(&mut is_beside) {
            let row = match y + dy {
                -1 => boundary[LANES - 1].previous_lanes(),
                8 => boundary[0].next_lanes(),
                y => boundary[y as usize],
            };
            *is_beside = is_beside.or(row.shr(dx.max(0) as u32).shl((-dx).max(0) as u32));
        }
    }
    let open = and(open, not(boundary));
    for _ in 0..steps {
        let mut next = ones.get::<V>();
        kernel.step_rows(&mut next, false);
        for at in 0..LANES {
            let (one, two, four) = (ones.0[at].get::<V>(), twos.0[at].get::<V>(), fours.0[at].get::<V>());
            let lives = next[at].and(open[at]).and(one.and(is_beside[at]).not());
            let (is_marked, is_five) = (two.select(one, four), one.and(four));
            ones.0[at].set(lives);
            twos.0[at].set(lives.select(is_marked.and(is_five.not()), one.or(two).and(is_marked.not())));
            fours.0[at].set(lives.select(is_five, is_marked).or(boundary[at]));
        }
    }
}

fn step_species(
    rules: &SpeciesRules,
    planes: &mut [Plane],
    walls: Option<&Plane>,
    steps: usize,
    room: &mut SpeciesRoom,
) {
    let SpeciesRoom { grids: [now, next], scratch } = room;
    [&mut *now, &mut *next]
        .into_iter()
        .for_each(|grids| grids.resize_with(planes.len(), || Grid::small([BLOCK_SIDE; 2])));
    for (grid, plane) in now.iter_mut().zip(&*planes) {
        grid.words_mut().iter_mut().enumerate().for_each(|(y, row)| *row = plane.row(y));
    }
    for _ in 0..steps {
        let mut claims = Vec::from_iter(next.iter_mut().map(Grid::words_mut));
        rules.step_strip(now, 0..BLOCK_SIDE, &mut claims, scratch);
        for (rows, walls) in claims.into_iter().filter_map(|rows| Some((rows, walls?))) {
            rows.iter_mut().enumerate().for_each(|(y, row)| *row &= !walls.row(y));
        }
        std::mem::swap(now, next);
    }
    for (grid, plane) in now.iter().zip(planes) {
        grid.words().iter().enumerate().for_each(|(y, &row)| *plane.row_mut(y) = row);
    }
}
