//! The base case of rule tables, whose cells are bytes.
//!
//! A leaf is a *patch* of 8 x 8 states and their walls, which takes the same room as 32 x 32 bits. It is so small
//! because each cell is slow to step, and small leaves repeat more often.

use super::common::{box_within, pack_layers, prefetched, unpack_layers};
use super::interface::{BaseCase, WallsOf};
use crate::base::error::Result;
use crate::engines::hashlife::batch::{Batch, BatchStack};
use crate::kernel::states::{PATCH_SIDE, Stepper};
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::low_bits;
use crate::model::rect::Rect;
use crate::quadtree::{Converter, Layered, Level, NodeId, Quad, Reader, States, Store, StoreFull, Tree};
use smallvec::smallvec;

pub(crate) struct Patches<'a>(pub &'a Stepper);

/// A tree of patches is this many levels higher than one of bits with the same cells.
const PATCH_LEVELS: Level = (SQUARE_SIDE / PATCH_SIDE).ilog2();

/// Returns the north-west cell of one of the sixteen patches in a leaf of bits: quadrant `inner` of quadrant `outer`.
fn patch_corner(outer: usize, inner: usize) -> [usize; 2] {
    [outer % 2 * 2 + inner % 2, outer / 2 * 2 + inner / 2].map(|at| at * PATCH_SIDE)
}

impl BaseCase for Patches<'_> {
    fn halvings(&self) -> Level {
        PATCH_LEVELS
    }

    fn step(&self, stack: &mut BatchStack, generations: u32, _: bool) -> Result<Batch, StoreFull> {
        let (reader, scratch) = (stack.store.reader(), &mut *stack.scratch);
        scratch.squares.clear();
        self.0.step_patches(
            prefetched(&scratch.quads, reader),
            #[inline(always)]
            |leaves| reader.squares(leaves),
            generations as usize,
            &mut scratch.kernel,
            &mut scratch.squares,
        );
        stack.push_leaves()
    }

    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, converter: &mut Converter) -> Result<Tree> {
        let coding = self.0.coding;
        let bottom = &mut |store: &mut Store, leaves: &Layered| {
            let (cells, walls) = leaves.split_at(coding.layers());
            let both = [store.states(cells, coding), store.states(walls, coding)];
            let patch = |[x, y]: [usize; 2]| {
                let row =
                    |states: &States, down: usize| u64::from_le_bytes(states[y + down].as_chunks().0[x / PATCH_SIDE]);
                LeafBitmap::patch(|down| [row(&both[0], down), row(&both[1], down) * u64::from(u8::MAX)])
            };
            let quadrants = Quad::try_from_fn(|outer| {
                Quad::try_from_fn(|inner| store.leaf(&patch(patch_corner(outer, inner))))
                    .and_then(|quad| store.join(quad))
            })?;
            Ok(smallvec![store.join(quadrants)?])
        };
        pack_layers(store, layers, walls, PATCH_LEVELS, converter, bottom)
    }

    fn unpack(&self, store: &mut Store, packed: Tree, _: &WallsOf, converter: &mut Converter) -> Result<Vec<Tree>> {
        let bottom = &mut |store: &mut Store, square: &Layered| {
            let (mut states, grid) = (States::default(), store.sixteenths(store.quadrants(square[0])));
            for (outer, inner) in (0..4).flat_map(|outer| (0..4).map(move |inner| (outer, inner))) {
                let ([x, y], patch) = (patch_corner(outer, inner), store.square(grid[outer].0[inner]));
                (0..PATCH_SIDE).for_each(|down| {
                    states[y + down].as_chunks_mut().0[x / PATCH_SIDE] = patch.patch_row(down)[0].to_le_bytes()
                });
            }
            store.leaves(&states, self.0.coding)
        };
        unpack_layers(store, packed, PATCH_LEVELS, converter, bottom)
    }

    fn pack_box(&self, store: &mut Store, area: &Rect, like: Tree) -> Result<Tree> {
        let cells = box_within(store, area, Tree { level: like.level - PATCH_LEVELS, ..like })?;
        let mut layers = vec![Tree { id: store.empty(cells.level)?, ..cells }; self.0.coding.layers()];
        layers[0] = cells;
        self.pack(store, &layers, None, &mut Converter::default())
    }

    fn has_life_under(&self, reader: Reader, leaf: NodeId, piece: &LeafBitmap) -> bool {
        let (cells, live_bits) = (reader.square(leaf), low_bits(self.0.live_layers));
        (0..PATCH_SIDE).any(|y| cells.patch_row(y)[0] & (piece.patch_row(y)[0] * live_bits) != 0)
    }
}
