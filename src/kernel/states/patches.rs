//! Hashlife's base case for rule tables, whose leaves are *patches* of 8 x 8 bytes. It steps a block of four patches
//! and keeps its centre, which the wrong cells that creep in from its edges have not reached.

use super::byte_grid::{OVERHANG, clear_walls, with_room};
use super::stepper::{ByteRule, Scratch, Stepper};
use super::table::SmallSquare;
use crate::kernel::LeafBitmap;
use crate::kernel::vector::{SimdTask, Vector};

/// The number of cells along a side of a patch.
pub(crate) const PATCH_SIDE: usize = 8;
/// The same for a block.
const SIDE: usize = 2 * PATCH_SIDE;

/// A byte for each cell of a block.
#[repr(align(64))]
struct Bytes([u8; SIDE * SIDE + OVERHANG]);

impl Bytes {
    const ZERO: Self = Self([0; _]);

    /// Draws the states (`layer` 0) or the walls (`layer` 1) of the block `[nw, ne, sw, se]`.
    #[inline(always)]
    fn draw(&mut self, block: &[LeafBitmap; 4], layer: usize) {
        let halves = self.0.as_chunks_mut::<PATCH_SIDE>().0;
        for (north, rows) in [(0, 0..PATCH_SIDE), (2, PATCH_SIDE..SIDE)] {
            for y in rows {
                halves[2 * y] = block[north].patch_row(y % PATCH_SIDE)[layer].to_le_bytes();
                halves[2 * y + 1] = block[north + 1].patch_row(y % PATCH_SIDE)[layer].to_le_bytes();
            }
        }
    }

    /// Returns row `y` of the block's centre, after so many `steps` have moved it north-west.
    #[inline(always)]
    fn central_row(&self, y: usize, steps: usize) -> u64 {
        let start = (SIDE / 4 - steps) * (SIDE + 1) + y * SIDE;
        u64::from_le_bytes(*self.0[start..].first_chunk().expect("it is within the block"))
    }
}

impl Stepper {
    /// Appends to `centres` the central patch of each of the `blocks` after `steps` steps, of which there are at most
    /// four. `read` returns the patches of a block, as `[nw, ne, sw, se]`, and must be `#[inline(always)]`.
    #[inline]
    pub fn step_patches<T>(
        &self,
        blocks: impl Iterator<Item = T>,
        read: impl Fn(T) -> [LeafBitmap; 4],
        steps: usize,
        scratch: &mut Scratch,
        centres: &mut Vec<LeafBitmap>,
    ) {
        let rule = self.byte_rule().expect("only a rule table has patches");
        self.kernel.isa.run(StepPatches { rule, blocks, read, steps, keys: &mut scratch.keys, centres });
    }
}

/// The task of [`Stepper::step_patches`].
struct StepPatches<'a, B, R> {
    rule: &'a ByteRule,
    blocks: B,
    read: R,
    steps: usize,
    keys: &'a mut Vec<u16>,
    centres: &'a mut Vec<LeafBitmap>,
}

impl<B: Iterator, R: Fn(B::Item) -> [LeafBitmap; 4]> SimdTask for StepPatches<'_, B, R> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let (mut even, mut odd, mut mask) = (Bytes::ZERO, Bytes::ZERO, Bytes::ZERO);
        while let Some(block) = self.blocks.next() {
            let block = (self.read)(block);
            let rows = block.iter().flat_map(|patch| (0..PATCH_SIDE).map(|y| patch.patch_row(y)[1]));
            let mut walls = None;
            if rows.fold(0, |any, row| any | row) != 0 {
                mask.draw(&block, 1);
                walls = Some(&mask);
            }
            even.draw(&block, 0);
            self.step::<V, 14>(&even, &mut odd, walls);
            self.step::<V, 12>(&odd, &mut even, walls);
            self.step::<V, 10>(&even, &mut odd, walls);
            self.step::<V, 8>(&odd, &mut even, walls);
            let cells = if self.steps.is_multiple_of(2) { &even } else { &odd };
            let row = |y| [cells.central_row(y, self.steps), walls.map_or(0, |walls| walls.central_row(y, 0))];
            self.centres.push(LeafBitmap::patch(row));
        }
    }
}

impl<B, R> StepPatches<'_, B, R> {
    /// Takes the step after which a square with sides of `LEFT` cells is still right, if that step is wanted.
    #[inline(always)]
    fn step<V: Vector, const LEFT: usize>(&mut self, current: &Bytes, next: &mut Bytes, walls: Option<&Bytes>) {
        let steps = (SIDE - LEFT) / 2;
        match self.rule {
            _ if steps > self.steps => return,
            ByteRule::Table(stages) => {
                let keys = with_room(self.keys, SIDE * SIDE * stages.len());
                stages.step::<V, _, LEFT>(SmallSquare::<LEFT, SIDE>, &current.0, &mut next.0, keys);
            }
            ByteRule::Masks(mask_rule) => mask_rule.step(&current.0, SIDE, [LEFT; 2], &mut next.0),
            ByteRule::Range(_) => unreachable!("a rule table has a range of one"),
        }
        if let Some(walls) = walls {
            clear_walls(&mut next.0, &walls.0[steps * (SIDE + 1)..SIDE * SIDE]);
        }
    }
}
