//! Steps a rule table that is a decision diagram, once that has been multiplied out into [`Stages`].
//!
//! SIMD code works out every cell's key for each stage. That leaves two loads for each cell and stage (the key, and the
//! table's entry), and no cell waits for another.

use super::byte_grid::with_room;
use super::stages::{Input, KEYS, Stages};
use crate::kernel::vector::{SimdTask, Vector};

/// The number of keys in a vector.
const CHUNK: usize = 32;
/// The most vectors of keys that are summed together, in registers.
const RUN: usize = 8;
/// The number of cells that are looked up in one turn of the loop.
const GROUP: usize = 8;

/// The task of taking one step from `current` to `next`.
pub(super) struct TableStep<'a> {
    pub stages: &'a Stages,
    pub current: &'a [u8],
    pub stride: usize,
    /// The width and height of the new cells.
    pub inner: [usize; 2],
    pub next: &'a mut [u8],
    pub keys: &'a mut Vec<u16>,
}

impl SimdTask for TableStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { stages, current, stride, inner: [width, height], next, keys } = self;
        let shape = AnyShape { stride, width, height };
        stages.step::<V, _, GROUP>(shape, current, next, with_room(keys, shape.keys::<GROUP>() * stages.len()));
    }
}

/// The size of the new cells, and the distance between their rows.
pub(super) trait Shape: Copy {
    fn sizes(self) -> AnyShape;

    /// Returns the number of keys for each stage, if `CELLS` are looked up at a time. The rows are treated as one long
    /// row, so the keys of the cells in the margins are computed too, but not used.
    #[inline(always)]
    fn keys<const CELLS: usize>(self) -> usize {
        let AnyShape { stride, width, height } = self.sizes();
        ((height - 1) * stride + width.next_multiple_of(CELLS)).next_multiple_of(CHUNK)
    }
}

#[derive(Clone, Copy)]
pub(super) struct AnyShape {
    stride: usize,
    width: usize,
    height: usize,
}

impl Shape for AnyShape {
    #[inline(always)]
    fn sizes(self) -> Self {
        self
    }
}

/// A shape that is known when the code is compiled. Its loops are unrolled.
#[derive(Clone, Copy)]
pub(super) struct SmallSquare<const SIDE: usize, const STRIDE: usize>;

impl<const SIDE: usize, const STRIDE: usize> Shape for SmallSquare<SIDE, STRIDE> {
    #[inline(always)]
    fn sizes(self) -> AnyShape {
        AnyShape { stride: STRIDE, width: SIDE, height: SIDE }
    }
}

impl Stages {
    /// Takes one step from `current` to `next`, and looks up so many `CELLS` of a row in each turn of the loop.
    #[inline(always)]
    pub(super) fn step<V: Vector, S: Shape, const CELLS: usize>(
        &self,
        shape: S,
        current: &[u8],
        next: &mut [u8],
        keys: &mut [u16],
    ) {
        let (length, stride) = (shape.keys::<CELLS>(), shape.sizes().stride);
        for (inputs, keys) in self.inputs.iter().zip(keys.chunks_exact_mut(length)) {
            let (runs, rest) = keys.as_chunks_mut().0[..length / CHUNK].as_chunks_mut::<RUN>();
            for (number, keys) in runs.iter_mut().enumerate() {
                find_keys::<V>(inputs, &current[number * RUN * CHUNK..], stride, keys);
            }
            find_keys::<V>(inputs, &current[runs.len() * RUN * CHUNK..], stride, rest);
        }
        match &self.branches[..] {
            [] => self.look_up::<S, CELLS, 0>(shape, [], keys, next),
            [a] => self.look_up::<S, CELLS, 1>(shape, [a], keys, next),
            [a, b] => self.look_up::<S, CELLS, 2>(shape, [a, b], keys, next),
            [a, b, c] => self.look_up::<S, CELLS, 3>(shape, [a, b, c], keys, next),
            _ => self.look_up_one_by_one(shape.sizes(), length, keys, next),
        }
    }

    /// Follows each cell's `keys` through the tables, and writes the new states to `next`. This is kept out of the SIMD
    /// code, where the compiler would use gather instructions, which are slower.
    #[inline(never)]
    fn look_up<S: Shape, const CELLS: usize, const BRANCHES: usize>(
        &self,
        shape: S,
        branches: [&[u32]; BRANCHES],
        keys: &[u16],
        next: &mut [u8],
    ) {
        let (AnyShape { stride, width, height }, length) = (shape.sizes(), shape.keys::<CELLS>());
        // Each table's length is a power of two, and a mask costs less than a bounds check. One stage needs neither.
        let branches = branches.map(|table| (&table[..=table.len() - 1], table.len() - 1));
        let mask = if BRANCHES == 0 { KEYS } else { self.outcomes.len() } - 1;
        let (outcomes, groups) = (&self.outcomes[..=mask], width.div_ceil(CELLS));
        let (keys, next) = (&keys[..(BRANCHES + 1) * length], &mut next[..length]);
        for start in (0..height).map(|y| y * stride) {
            let keys_of = |stage: usize| &keys[stage * length + start..].as_chunks::<CELLS>().0[..groups];
            let (earlier, last): ([_; BRANCHES], _) = (std::array::from_fn(keys_of), keys_of(BRANCHES));
            for (group, states) in next[start..].as_chunks_mut::<CELLS>().0[..groups].iter_mut().enumerate() {
                for (x, state) in states.iter_mut().enumerate() {
                    let branch = |start: usize, stage: usize| {
                        let (table, mask) = branches[stage];
                        table[(start + usize::from(earlier[stage][group][x])) & mask] as usize
                    };
                    *state = outcomes[((0..BRANCHES).fold(0, branch) + usize::from(last[group][x])) & mask];
                }
            }
        }
    }

    /// Does [`Self::look_up`] for any number of stages, each of which has so many keys as its `length`.
    #[inline(never)]
    fn look_up_one_by_one(&self, shape: AnyShape, length: usize, keys: &[u16], next: &mut [u8]) {
        let (Self { branches, outcomes, .. }, AnyShape { stride, width, height }) = (self, shape);
        for cell in (0..height).flat_map(|y| y * stride..y * stride + width) {
            let key = |stage: usize| usize::from(keys[stage * length + cell]);
            let start = (0..branches.len()).fold(0, |start, stage| branches[stage][start + key(stage)] as usize);
            next[cell] = outcomes[start + key(branches.len())];
        }
    }
}

/// Works out the `keys` of some `cells` from a stage's `inputs`. There are at most [`RUN`] vectors of them.
#[inline(always)]
fn find_keys<V: Vector>(inputs: &[Input], cells: &[u8], stride: usize, keys: &mut [[u16; CHUNK]]) {
    let sums = &mut [[0; CHUNK]; RUN][..keys.len()];
    for &Input { offset: [x, y], ref classes, place_value } in inputs {
        let chunks = &cells[y * stride + x..].as_chunks().0[..keys.len()];
        // As one loop, this would test the classes again for every chunk.
        if let Some(classes) = classes {
            for (states, sums) in chunks.iter().zip(&mut *sums) {
                add_digits(sums, V::look_up_bytes(classes, states), place_value);
            }
        } else {
            for (states, sums) in chunks.iter().zip(&mut *sums) {
                add_digits(sums, *states, place_value);
            }
        }
    }
    keys.copy_from_slice(sums);
}

/// The compiler turns this loop into a few vector instructions.
#[inline(always)]
fn add_digits(keys: &mut [u16; CHUNK], digits: [u8; CHUNK], place_value: u16) {
    for (key, digit) in keys.iter_mut().zip(digits) {
        *key = key.wrapping_add(u16::from(digit).wrapping_mul(place_value));
    }
}
