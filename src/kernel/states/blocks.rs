//! Hashlife's base cases for more than two states. Wrong cells creep in from a block's edges, and its centre is kept.

use super::{Scratch, Stepper, with_room};
use crate::kernel::block::{assemble, centre_of};
use crate::kernel::isa::Task;
use crate::kernel::slide::{Lines, Slide};
use crate::kernel::vector::{BYTE_ONES, LANES, Lanes, Vector};
use crate::kernel::{Field, SQUARE_SIDE, Square};
use crate::model::grid::BLOCK_SIDE;

/// A leaf of bytes has this many cells along a side.
pub(crate) const PATCH_SIDE: usize = 8;
/// The vectors of one layer of a block, with room to move back by as many as the cells reach, and for a halo.
const LAYER_LINES: usize = SQUARE_SIDE / 2 + LANES + crate::model::species::RANGE;

impl Stepper {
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

    /// The central patch of `[nw, ne, sw, se]`, after at most four steps.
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

    /// Appends the central square of each layer of a block, after steps that reach at most 16 cells. Nothing is born in
    /// the cells that `walls` marks.
    pub fn step_layers(
        &self,
        block: &[[&Square; 4]],
        walls: Option<[&Square; 4]>,
        steps: usize,
        odd: bool,
        scratch: &mut Scratch,
        centres: &mut Vec<Square>,
    ) {
        self.kernel.isa.run(Layers { stepper: self, block, walls, steps, odd, scratch, centres });
    }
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

    /// As in `block`, row y of a layer is lane y / 8 of line y % 8.
    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let (mut lines, mut walls) = (std::mem::take(&mut self.scratch.lines), [Lanes::default(); LANES]);
        lines.resize(lines.len().max(self.block.len() * LAYER_LINES), Lanes::default());
        let layers = &mut lines.as_chunks_mut().0[..self.block.len()];
        let start = if self.stepper.is_circuit() { self.steps * self.stepper.range } else { 0 };
        for (lines, &squares) in layers.iter_mut().zip(self.block) {
            set_lines(&mut lines[start..], assemble::<V>(squares));
        }
        if let Some(squares) = self.walls {
            set_lines(&mut walls, assemble::<V>(squares));
        }
        match self.steps {
            0 => {}
            _ if self.stepper.is_circuit() => self.step_planes::<V>(layers, &walls),
            _ => self.step_bytes::<V>(layers, &walls),
        }
        for lines in &*layers {
            let (mut rows, mut centre) = ([V::splat(0); LANES], Square::EMPTY);
            for (row, line) in rows.iter_mut().zip(lines) {
                *row = line.get();
            }
            centre_of(rows, &mut centre);
            self.centres.push(centre);
        }
        self.scratch.lines = lines;
    }
}

#[inline(always)]
fn set_lines<V: Vector>(lines: &mut [Lanes], rows: [V; LANES]) {
    for (line, row) in lines[..LANES].iter_mut().zip(rows) {
        line.set(row);
    }
}

impl Layers<'_> {
    /// Each step moves the lines back by the range, so they end at the start.
    #[inline(always)]
    fn step_planes<V: Vector>(&mut self, layers: &mut [[Lanes; LAYER_LINES]], walls: &[Lanes; LANES]) {
        let Stepper { kernel, range, .. } = self.stepper;
        let routines = kernel.routines(Lines::Packed, self.odd);
        for step in 0..self.steps {
            let first = (self.steps - step - 1) * range;
            for lines in &mut *layers {
                for above in first..first + range {
                    lines[above].set(lines[above + LANES].get::<V>().previous_lanes());
                    lines[above + range + LANES].set(lines[above + range].get::<V>().next_lanes());
                }
            }
            let words = Lanes::words_mut(&mut layers.as_flattened_mut()[first..]);
            let field = Field::of_packed_lines(words, LAYER_LINES, LANES);
            kernel.step_field(field, &mut self.scratch.counted, |from, to| {
                routines[step % 2].run(Slide { from, to, gap: 0, pitch: LANES, count: LANES, width: LANES })
            });
            for lines in if self.walls.is_some() { &mut *layers } else { &mut [] } {
                for (line, wall) in lines[first..].iter_mut().zip(walls) {
                    line.set(line.get::<V>().and(wall.get::<V>().not()));
                }
            }
        }
    }

    #[inline(always)]
    fn step_bytes<V: Vector>(&mut self, layers: &mut [[Lanes; LAYER_LINES]], walls: &[Lanes; LANES]) {
        let Scratch { sheet, walls: mask, .. } = self.scratch;
        let [sheet, mask] = [sheet, mask].map(|bytes| with_room(bytes, BLOCK_SIDE.pow(2)));
        for y in 0..BLOCK_SIDE {
            spell::<V>(layers.len(), |layer| layers[layer][y % LANES].0[y / LANES], &mut sheet[y * BLOCK_SIDE..]);
            if self.walls.is_some() {
                let walls = V::spell_bits(walls[y % LANES].0[y / LANES], 0, u8::MAX);
                mask[y * BLOCK_SIDE..][..BLOCK_SIDE].copy_from_slice(&walls);
            }
        }
        let centre = self.stepper.step_square(BLOCK_SIDE, self.walls.is_some(), self.steps, self.odd, self.scratch);
        for (row, y) in (SQUARE_SIDE / 2..).take(SQUARE_SIDE).enumerate() {
            unspell::<V>(layers.len(), &centre[row * BLOCK_SIDE..], |layer, word| {
                layers[layer][y % LANES].0[y / LANES] = word << (SQUARE_SIDE / 2)
            });
        }
    }
}

/// Writes the states of 64 cells, given their `word` in each layer. Only species, which need no sheet, are one-hot.
#[inline(always)]
fn spell<V: Vector>(layers: usize, word: impl Fn(usize) -> u64, states: &mut [u8]) {
    let mut sum = V::splat(0);
    for layer in (0..layers).rev() {
        sum = sum.plus(sum).or(V::of_bytes(&V::spell_bits(word(layer), 0, 1)));
    }
    states[..BLOCK_SIDE].copy_from_slice(&sum.bytes());
}

/// The reverse: `put` hears each layer and its word.
#[inline(always)]
fn unspell<V: Vector>(layers: usize, states: &[u8], mut put: impl FnMut(usize, u64)) {
    let mut states = V::of_bytes(states.first_chunk().expect("a sheet has an overhang"));
    for layer in 0..layers {
        put(layer, V::find_bytes(&states.and(V::splat(BYTE_ONES)).bytes(), 1));
        states = states.shr(1);
    }
}
