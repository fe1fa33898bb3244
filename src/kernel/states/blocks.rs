//! Hashlife's base case for cells that are layers of bits, under rules with more than two states or a long range. It
//! steps a block of four leaves and keeps its centre, which the wrong cells that creep in from its edges have not
//! reached.

use super::byte_grid::{clear_walls, with_room};
use super::stepper::{Scratch, Stepper};
use crate::kernel::block::{assemble, centre_of};
use crate::kernel::layered::StridedLayers;
use crate::kernel::scan::{LineLayout, LineScan};
use crate::kernel::vector::{BYTE_ONES, LANES, Lanes, SimdTask, Vector};
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::BLOCK_SIDE;

/// The number of vectors for one layer of a block: its own eight, room to move back by up to 16 lines, and a halo.
const LAYER_LINES: usize = SQUARE_SIDE / 2 + LANES + crate::model::species::RANGE;

impl Stepper {
    /// Steps the `side` by `side` bytes in the scratch's `current`, and returns them from the north-west cell of their
    /// central half on. If `has_walls` is true, the scratch's `walls` mark the cells in which nothing is born.
    fn step_square<'a>(
        &self,
        side: usize,
        has_walls: bool,
        steps: usize,
        odd: bool,
        scratch: &'a mut Scratch,
    ) -> &'a [u8] {
        for step in 0..steps {
            self.step_into_next(side, [side - 2 * step * self.range; 2], odd != (step % 2 == 1), scratch);
            let Scratch { current, next, walls, .. } = scratch;
            std::mem::swap(current, next);
            if has_walls {
                clear_walls(current, &walls[(step + 1) * self.range * (side + 1)..side * side]);
            }
        }
        &scratch.current[(side / 4 - steps * self.range) * (side + 1)..]
    }

    /// Steps a `block`, which has four squares for each layer, and appends each layer's centre to `centres`. The steps
    /// times the range may be at most 16. Nothing is born in the cells that `walls` marks.
    pub fn step_layers(
        &self,
        block: &[[&LeafBitmap; 4]],
        walls: Option<[&LeafBitmap; 4]>,
        steps: usize,
        odd: bool,
        scratch: &mut Scratch,
        centres: &mut Vec<LeafBitmap>,
    ) {
        self.kernel.isa.run(StepLayers { stepper: self, block, walls, steps, odd, scratch, centres });
    }
}

/// The task of [`Stepper::step_layers`].
struct StepLayers<'a> {
    stepper: &'a Stepper,
    block: &'a [[&'a LeafBitmap; 4]],
    walls: Option<[&'a LeafBitmap; 4]>,
    steps: usize,
    odd: bool,
    scratch: &'a mut Scratch,
    centres: &'a mut Vec<LeafBitmap>,
}

impl SimdTask for StepLayers<'_> {
    type Output = ();

    /// As in `kernel::block`, row y of a layer is lane `y / 8` of line `y % 8`.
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
            _ if self.stepper.is_circuit() => self.step_circuit::<V>(layers, &walls),
            _ => self.step_bytes::<V>(layers, &walls),
        }
        for lines in &*layers {
            let (mut rows, mut centre) = ([V::splat(0); LANES], LeafBitmap::EMPTY);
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

impl StepLayers<'_> {
    /// Steps the layers as a circuit. Each step moves the lines back by the range, so they end at index 0.
    #[inline(always)]
    fn step_circuit<V: Vector>(&mut self, layers: &mut [[Lanes; LAYER_LINES]], walls: &[Lanes; LANES]) {
        let Stepper { kernel, range, .. } = self.stepper;
        let rule_loops = kernel.rule_loops(LineLayout::Packed, self.odd);
        for step in 0..self.steps {
            let first = (self.steps - step - 1) * range;
            for lines in &mut *layers {
                for above in first..first + range {
                    lines[above].set(lines[above + LANES].get::<V>().previous_lanes());
                    lines[above + range + LANES].set(lines[above + range].get::<V>().next_lanes());
                }
            }
            let words = Lanes::words_mut(&mut layers.as_flattened_mut()[first..]);
            let strided = StridedLayers::of_packed_lines(words, LAYER_LINES, LANES);
            kernel.step_strided(strided, &mut self.scratch.outcomes, |from, to| {
                rule_loops[step % 2].run(LineScan { from, to, gap: 0, pitch: LANES, count: LANES, width: LANES })
            });
            for lines in if self.walls.is_some() { &mut *layers } else { &mut [] } {
                for (line, wall) in lines[first..].iter_mut().zip(walls) {
                    line.set(line.get::<V>().and(wall.get::<V>().not()));
                }
            }
        }
    }

    /// Converts the layers to bytes, steps those, and converts the centre back.
    #[inline(always)]
    fn step_bytes<V: Vector>(&mut self, layers: &mut [[Lanes; LAYER_LINES]], walls: &[Lanes; LANES]) {
        let Scratch { current, walls: mask, .. } = self.scratch;
        let [current, mask] = [current, mask].map(|bytes| with_room(bytes, BLOCK_SIDE.pow(2)));
        for y in 0..BLOCK_SIDE {
            layers_to_bytes::<V>(
                layers.len(),
                |layer| layers[layer][y % LANES].0[y / LANES],
                &mut current[y * BLOCK_SIDE..],
            );
            if self.walls.is_some() {
                let walls = V::bits_to_bytes(walls[y % LANES].0[y / LANES], 0, u8::MAX);
                mask[y * BLOCK_SIDE..][..BLOCK_SIDE].copy_from_slice(&walls);
            }
        }
        let centre = self.stepper.step_square(BLOCK_SIDE, self.walls.is_some(), self.steps, self.odd, self.scratch);
        for (row, y) in (SQUARE_SIDE / 2..).take(SQUARE_SIDE).enumerate() {
            bytes_to_layers::<V>(layers.len(), &centre[row * BLOCK_SIDE..], |layer, word| {
                layers[layer][y % LANES].0[y / LANES] = word << (SQUARE_SIDE / 2)
            });
        }
    }
}

/// Writes the `states` of 64 cells, given their `word` in each layer. The layers are the binary digits of the state:
/// only species have a layer for each state, and they are never stepped as bytes.
#[inline(always)]
fn layers_to_bytes<V: Vector>(layers: usize, word: impl Fn(usize) -> u64, states: &mut [u8]) {
    let mut sum = V::splat(0);
    for layer in (0..layers).rev() {
        sum = sum.plus(sum).or(V::of_bytes(&V::bits_to_bytes(word(layer), 0, 1)));
    }
    states[..BLOCK_SIDE].copy_from_slice(&sum.bytes());
}

/// Splits the first 64 of `states` into layers, and calls `put` with the number and the word of each layer.
#[inline(always)]
fn bytes_to_layers<V: Vector>(layers: usize, states: &[u8], mut put: impl FnMut(usize, u64)) {
    let mut states = V::of_bytes(states.first_chunk().expect("a byte grid has an overhang"));
    for layer in 0..layers {
        put(layer, V::find_bytes(&states.and(V::splat(BYTE_ONES)).bytes(), 1));
        states = states.shr(1);
    }
}
