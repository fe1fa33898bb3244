//! Stepping any automaton.
//!
//! A rule that is a circuit steps `planes`, a block of bits for each layer. A `table` or a rule that counts over a
//! long `range` steps a *sheet*: rows of bytes, one for each cell. The [`Stepper`] takes cells in either form, and
//! converts them if its rule wants the other.

mod planes;
mod range;
mod sieve;
mod table;

use super::isa::{Isa, Task};
use super::vector::Vector;
use super::{SQUARE_SIDE, Square};
use crate::model::area::Area;
use crate::model::automaton::{Automaton, Coding, Family};
use crate::model::grid::{BLOCK_SIDE, low_bits};
use crate::model::table::Lookup;
use planes::{Plane, PlaneRule};

/// The cells at each edge of a block that a pass over a sheet gives up.
const HALO: usize = 6;
/// A loop may read and write this many bytes beyond the last cell of a sheet.
const OVERHANG: usize = 2 * BLOCK_SIDE;
/// A leaf of bytes has this many cells along a side.
pub(crate) const PATCH_SIDE: usize = 8;

#[derive(Debug)]
pub(crate) struct Stepper {
    pub coding: Coding,
    /// See [`Automaton::live_layers`].
    pub live_layers: usize,
    pub range: usize,
    isa: Isa,
    form: Form,
}

#[derive(Debug)]
enum Form {
    Planes(Box<PlaneRule>),
    Table(table::Stages),
    Sieve(sieve::Sifter),
    Range(range::Counter),
}

/// One thread's working room, for one stepper.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    sheet: Vec<u8>,
    next: Vec<u8>,
    walls: Vec<u8>,
    planes: Vec<Plane>,
    species: planes::SpeciesRoom,
    keys: Vec<u16>,
    sums: range::Sums,
}

/// Rows of states.
pub(crate) struct Sheet<T> {
    pub cells: T,
    pub stride: usize,
}

/// Makes a vector at least so long, and its overhang.
fn with_room<T: Copy + Default>(items: &mut Vec<T>, length: usize) -> &mut [T] {
    if items.len() < length + OVERHANG {
        items.reserve_exact(length + OVERHANG - items.len());
        items.resize(length + OVERHANG, T::default());
    }
    items
}

impl Stepper {
    pub fn new(automaton: &Automaton, isa: Isa) -> Self {
        let (coding, isa) = (automaton.coding(), isa.min(Isa::best()));
        let form = match (&automaton.family, automaton.rule()) {
            (Family::Table(table), None) => match &table.lookup {
                Lookup::Diagram(diagram) => Form::Table(table::Stages::new(diagram)),
                Lookup::Sieve(sieve) => Form::Sieve(sieve::Sifter::new(sieve, &table.inputs)),
            },
            (Family::Range(rule), None) => Form::Range(range::Counter::new(rule)),
            _ => Form::Planes(PlaneRule::new(automaton, isa).into()),
        };
        Self { coding, live_layers: automaton.live_layers(), range: automaton.range(), isa, form }
    }

    /// The most that a rule's table takes, with a stepper's own form of it. No other rule takes much.
    pub fn bytes_for(automaton: &Automaton) -> u64 {
        let Family::Table(table) = &automaton.family else { return 0 };
        let lookup = match &table.lookup {
            Lookup::Diagram(diagram) => table::bytes_for(diagram),
            Lookup::Sieve(sieve) => 2 * sieve.bytes(),
        };
        (lookup + table.source.as_ref().map_or(0, |(text, _)| text.len())) as u64
    }

    /// Whether Hashlife's leaves should be patches of bytes, which are smaller, since each cell is dear.
    pub fn wants_patches(&self) -> bool {
        matches!(self.form, Form::Table(_) | Form::Sieve(_))
    }

    /// How far from all other cells one can be born, if that is less than the range.
    pub fn birth_range(&self) -> Option<usize> {
        if let Form::Range(counter) = &self.form { counter.birth_range } else { None }
    }

    /// The most steps in a pass over a sheet.
    pub fn longest_pass(&self) -> usize {
        if let Form::Planes(_) = self.form { HALO / self.range } else { 1 }
    }

    /// The side of a square that is stepped well at once.
    pub fn tile_side(&self) -> usize {
        match self.form {
            Form::Planes(_) => 2 * (BLOCK_SIDE - 2 * HALO),
            Form::Table(_) | Form::Sieve(_) => BLOCK_SIDE,
            Form::Range(_) => (8 * self.range).next_multiple_of(BLOCK_SIDE).clamp(128, 2048),
        }
    }

    /// Roughly what a pass of so many steps takes for each cell.
    pub fn seconds_per_cell(&self, steps: usize) -> f64 {
        match &self.form {
            Form::Planes(rule) => {
                0.06e-9 * (1 + self.coding.layers()) as f64 + steps as f64 * rule.seconds_per_cell(self.coding)
            }
            Form::Table(stages) => steps as f64 * stages.seconds_per_cell(),
            Form::Sieve(sifter) => steps as f64 * sifter.seconds_per_cell(),
            Form::Range(counter) => steps as f64 * counter.seconds_per_cell(),
        }
    }

    /// The most that a scratch takes for a sheet with some sides.
    pub fn scratch_bytes(&self, [width, height]: [usize; 2]) -> u64 {
        let each = 2 + match &self.form {
            Form::Planes(_) | Form::Sieve(_) => 0,
            Form::Table(stages) => stages.len() * size_of::<u16>(),
            Form::Range(counter) => counter.bytes_per_sum(),
        };
        ((width + BLOCK_SIDE) * (height + BLOCK_SIDE) * each) as u64
    }

    fn stride(&self, width: usize) -> usize {
        if let Form::Planes(_) = self.form { width + BLOCK_SIDE } else { width }
    }

    /// An empty sheet, for the caller to fill and then to step.
    pub fn blank_sheet<'a>(&self, [width, height]: [usize; 2], scratch: &'a mut Scratch) -> Sheet<&'a mut [u8]> {
        let stride = self.stride(width);
        let cells = with_room(&mut scratch.sheet, stride * height);
        cells[..stride * height].fill(0);
        Sheet { cells, stride }
    }

    /// Steps the sheet from an odd or an even generation, and returns what is known of it: all but its margin, which is
    /// the range for each step. Nothing is born outside the `open` area, if there is one.
    pub fn step_sheet<'a>(
        &self,
        sides: [usize; 2],
        open: Option<Area>,
        steps: usize,
        odd: bool,
        scratch: &'a mut Scratch,
    ) -> Sheet<&'a [u8]> {
        let stride = self.stride(sides[0]);
        match &self.form {
            Form::Planes(rule) => self.isa.run(SheetOfPlanes { stepper: self, rule, sides, open, steps, odd, scratch }),
            _ => self.step_bytes(stride, sides, odd, scratch),
        }
        Sheet { cells: &scratch.next, stride }
    }

    /// One step from `sheet` to `next`, in which the cells lie a range farther north and west.
    #[inline]
    fn step_bytes(&self, stride: usize, sides: [usize; 2], odd: bool, scratch: &mut Scratch) {
        let Scratch { sheet, next, keys, sums, .. } = scratch;
        let (inner, next) = (sides.map(|side| side - 2 * self.range), with_room(next, stride * sides[1]));
        match &self.form {
            Form::Table(stages) => self.isa.run(table::Step { stages, sheet, stride, inner, next, keys }),
            Form::Sieve(sifter) => sifter.step(sheet, stride, inner, next),
            Form::Range(counter) => self.isa.run(range::Step { counter, sheet, stride, inner, odd, next, sums }),
            Form::Planes(_) => unreachable!("a circuit steps planes"),
        }
    }

    /// Steps a square sheet, and returns its central half. If it `has_walls`, the scratch has a mask of them.
    fn step_square<'a>(
        &self,
        side: usize,
        has_walls: bool,
        steps: usize,
        odd: bool,
        scratch: &'a mut Scratch,
    ) -> &'a [u8] {
        for step in 0..steps {
            self.step_bytes(side, [side - 2 * step * self.range; 2], odd != (step % 2 == 1), scratch);
            let Scratch { sheet, next, walls, .. } = scratch;
            std::mem::swap(sheet, next);
            if has_walls {
                let walls = &walls[(step + 1) * self.range * (side + 1)..side * side];
                sheet.iter_mut().zip(walls).for_each(|(state, wall)| *state &= !wall);
            }
        }
        &scratch.sheet[(side / 4 - steps * self.range) * (side + 1)..]
    }

    /// Hashlife's base case for patches: the central one of `[nw, ne, sw, se]`, after at most four steps.
    pub fn step_patches(&self, block: [&Square; 4], steps: usize, scratch: &mut Scratch) -> Square {
        const SIDE: usize = 2 * PATCH_SIDE;
        let [sheet, walls] = [&mut scratch.sheet, &mut scratch.walls].map(|bytes| with_room(bytes, SIDE * SIDE));
        let mut any_walls = 0;
        for (quadrant, patch) in block.into_iter().enumerate() {
            for y in 0..PATCH_SIDE {
                let (at, row) =
                    ((quadrant / 2 * PATCH_SIDE + y) * SIDE + quadrant % 2 * PATCH_SIDE, patch.patch_row(y));
                sheet[at..][..PATCH_SIDE].copy_from_slice(&row[0].to_le_bytes());
                walls[at..][..PATCH_SIDE].copy_from_slice(&row[1].to_le_bytes());
                any_walls |= row[1];
            }
        }
        let row = |bytes: &[u8], y: usize| u64::from_le_bytes(*bytes[y * SIDE..].first_chunk().expect("it is a row"));
        let walls: [u64; PATCH_SIDE] = std::array::from_fn(|y| row(&walls[SIDE / 4 * (SIDE + 1)..], y));
        let centre = self.step_square(SIDE, any_walls != 0, steps, false, scratch);
        Square::patch(|y| [row(centre, y), walls[y]])
    }

    /// Hashlife's base case for layers: appends the central square of each layer of a block, after steps that reach at
    /// most 16 cells. Nothing is born in the cells that `walls` marks.
    pub fn step_layers(
        &self,
        block: &[[&Square; 4]],
        walls: Option<[&Square; 4]>,
        steps: usize,
        odd: bool,
        scratch: &mut Scratch,
        centres: &mut Vec<Square>,
    ) {
        self.isa.run(Layers { stepper: self, block, walls, steps, odd, scratch, centres });
    }
}

#[inline(always)]
fn read_row<V: Vector>(coding: Coding, states: &[u8], y: usize, planes: &mut [Plane]) {
    let states: &[u8; BLOCK_SIDE] = states.first_chunk().expect("a sheet has an overhang");
    for (layer, plane) in planes.iter_mut().enumerate() {
        let ([mask, value], mut masked) = (coding.mask_and_value(layer), *states);
        for state in &mut masked {
            *state &= mask;
        }
        *plane.row_mut(y) = V::find_bytes(&masked, value);
    }
}

/// Writes a row from column `x` on.
#[inline(always)]
fn write_row<V: Vector>(coding: Coding, planes: &[Plane], [x, y]: [usize; 2], states: &mut [u8]) {
    let mut sum = [0; BLOCK_SIDE];
    for (layer, plane) in planes.iter().enumerate() {
        let values = V::spell_bits(plane.row(y) >> x, 0, coding.mask_and_value(layer)[1]);
        for (sum, value) in sum.iter_mut().zip(values) {
            *sum |= value;
        }
    }
    states[..BLOCK_SIDE].copy_from_slice(&sum);
}

struct SheetOfPlanes<'a> {
    stepper: &'a Stepper,
    rule: &'a PlaneRule,
    sides: [usize; 2],
    open: Option<Area>,
    steps: usize,
    odd: bool,
    scratch: &'a mut Scratch,
}

impl Task for SheetOfPlanes<'_> {
    type Output = ();

    /// Overlapping blocks cover the sheet.
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { stepper, rule, sides: [width, height], open, steps, odd, scratch } = self;
        let (Scratch { sheet, next, planes, species, .. }, coding) = (scratch, stepper.coding);
        let (stride, margin) = (stepper.stride(width), steps * stepper.range);
        let (next, pitch) = (with_room(next, stride * height), BLOCK_SIDE - 2 * margin);
        planes.resize(coding.layers(), Plane::default());
        for top in (0..height - 2 * margin).step_by(pitch) {
            let rows = BLOCK_SIDE.min(height - top);
            for left in (0..width - 2 * margin).step_by(pitch) {
                for y in 0..rows {
                    read_row::<V>(coding, &sheet[(top + y) * stride + left..], y, planes);
                }
                let walls = open.map(|open| walls_around(open.from([left as i64, top as i64])));
                rule.step::<V>(planes, walls.as_ref(), steps, odd, species);
                for y in 0..rows - 2 * margin {
                    write_row::<V>(coding, planes, [margin, margin + y], &mut next[(top + y) * stride + left..]);
                }
            }
        }
    }
}

fn walls_around(open: Area) -> Plane {
    let ([across, down], mut walls) = (open.spans(), Plane::default());
    let before = |x: i64| low_bits(x.clamp(0, BLOCK_SIDE as i64) as usize);
    let columns = before(across.end) ^ before(across.start);
    (0..BLOCK_SIDE).for_each(|y| *walls.row_mut(y) = if down.contains(&(y as i64)) { !columns } else { !0 });
    walls
}

struct Layers<'a> {
    stepper: &'a Stepper,
    block: &'a [[&'a Square; 4]],
    walls: Option<[&'a Square; 4]>,
    steps: usize,
    odd: bool,
    scratch: &'a mut Scratch,
    centres: &'a mut Vec<Square>,
}

impl Task for Layers<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { stepper, block, walls, steps, odd, scratch, centres } = self;
        let (mut planes, coding) = (std::mem::take(&mut scratch.planes), stepper.coding);
        #[allow(clippy::manual_map, reason = "what `map` calls might not be compiled for this instruction set")]
        let walls = match walls {
            Some(walls) => Some(Plane::of_squares::<V>(walls)),
            None => None,
        };
        planes.clear();
        for &squares in block {
            planes.push(Plane::of_squares::<V>(squares));
        }
        match &stepper.form {
            _ if steps == 0 => {}
            Form::Planes(rule) => rule.step::<V>(&mut planes, walls.as_ref(), steps, odd, &mut scratch.species),
            _ => {
                let [sheet, mask] =
                    [&mut scratch.sheet, &mut scratch.walls].map(|bytes| with_room(bytes, BLOCK_SIDE.pow(2)));
                for y in 0..BLOCK_SIDE {
                    write_row::<V>(coding, &planes, [0, y], &mut sheet[y * BLOCK_SIDE..]);
                    if let Some(walls) = &walls {
                        mask[y * BLOCK_SIDE..][..BLOCK_SIDE].copy_from_slice(&V::spell_bits(walls.row(y), 0, u8::MAX));
                    }
                }
                let centre = stepper.step_square(BLOCK_SIDE, walls.is_some(), steps, odd, scratch);
                for y in 0..SQUARE_SIDE {
                    read_row::<V>(coding, &centre[y * BLOCK_SIDE..], SQUARE_SIDE / 2 + y, &mut planes);
                    planes.iter_mut().for_each(|plane| *plane.row_mut(SQUARE_SIDE / 2 + y) <<= SQUARE_SIDE / 2);
                }
            }
        }
        for plane in &planes {
            centres.push(plane.centre::<V>());
        }
        scratch.planes = planes;
    }
}
