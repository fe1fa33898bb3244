//! The base cases of RESULT, and the leaves that each one steps.
//!
//! RESULT knows a leaf only by its id. For a jump, a pattern's layers are *packed* into one tree with such leaves:
//!
//! | cells | a leaf is | a block takes |
//! |---|---|---|
//! | [`Bits`] | a square of 32 x 32 bits | 16 steps |
//! | [`Stacks`] | a stack of such squares, one for each layer | 16 steps, or fewer at a longer range |
//! | [`Patches`] | 8 x 8 bytes | 4 steps |
//!
//! Walls are one more layer. Blocks that touch one so have memos of their own, and all others share the plane's.

use super::batch::{Batch, Bench};
use super::surround::reach_of_step;
use super::wire::cover;
use crate::base::error::Result;
use crate::kernel::states::{PATCH_SIDE, Stepper};
use crate::kernel::{Kernel, SQUARE_SIDE, Square};
use crate::model::grid::low_bits;
use crate::model::topology::Rect;
use crate::quadtree::{
    Bottom, Converter, Full, LEAF_LEVEL, Layered, Level, NodeId, Overlay, Quad, Question, Reader, States, Store,
    Subject, Tree,
};
use smallvec::{SmallVec, smallvec};

/// How many blocks ahead of the kernel their leaves start to load.
const BLOCKS_AHEAD: usize = 4;

pub(crate) trait BaseCase: Sync {
    /// A block takes 16 steps, halved so many times.
    fn lag(&self) -> Level;

    /// The squares of bits that a block's step makes.
    fn squares_per_block(&self) -> usize {
        1
    }

    /// Pushes the central leaf of each of the bench's `quads`, some steps after an odd or an even generation.
    fn step(&self, bench: &mut Bench, steps: u32, odd: bool) -> Result<Batch, Full>;

    /// The layers and the walls are aligned.
    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, converter: &mut Converter) -> Result<Tree>;

    /// The layers again. `walls` gives the walls that lie in a tree of some level, if there are any.
    fn unpack(&self, store: &mut Store, packed: Tree, walls: &WallsOf, converter: &mut Converter) -> Result<Vec<Tree>>;

    /// As much of a box as lies in a packed tree, packed like cells in state 1.
    fn wire(&self, store: &mut Store, area: &Rect, like: Tree) -> Result<Tree> {
        cover(store, area, like)
    }

    /// Whether a leaf has a live cell under a piece of that.
    fn touches(&self, reader: Reader, leaf: NodeId, wire: &Square) -> bool;
}

pub(crate) type WallsOf<'a> = dyn Fn(&mut Store, Level) -> Result<Option<Tree>> + 'a;

/// Two states on 3 x 3 cells. The one layer is its own packed tree.
pub(crate) struct Bits<'a>(pub &'a Kernel);
pub(crate) struct Stacks<'a>(pub &'a Stepper);
pub(crate) struct Patches<'a>(pub &'a Stepper);

/// The blocks in order, while the leaves of later ones load.
#[inline(always)]
pub(super) fn prefetched<'a>(blocks: &'a [Quad], reader: Reader<'a>) -> impl Iterator<Item = [NodeId; 4]> {
    let prefetch = move |block: &Quad| block.0.into_iter().for_each(|leaf| reader.prefetch_leaf(leaf));
    blocks.iter().take(BLOCKS_AHEAD).for_each(prefetch);
    blocks.iter().enumerate().map(move |(index, block)| {
        blocks.get(index + BLOCKS_AHEAD).map(prefetch);
        block.0
    })
}

pub(super) fn touches_layers(reader: Reader, leaf: NodeId, layers: usize, wire: &Square) -> bool {
    reader.layers(leaf).take(layers).any(|layer| layer.merged(wire, |cells, wire| cells & wire) != Square::EMPTY)
}

/// One tree of some layers and walls. `bottom` makes a tree, so many levels high, of the leaves that they have in a place.
pub(super) fn pack_layers(
    store: &mut Store,
    layers: &[Tree],
    walls: Option<Tree>,
    height: Level,
    converter: &mut Converter,
    bottom: &mut Bottom,
) -> Result<Tree> {
    let (roots, level) = (Layered::of(layers.iter().chain(&walls).map(|layer| layer.id)), layers[0].level + height);
    store.empty(level)?;
    Ok(Tree { id: converter.convert(store, roots, layers[0].level - LEAF_LEVEL, bottom)?[0], level, ..layers[0] })
}

/// The reverse, but for the walls.
pub(super) fn unpack_layers(
    store: &mut Store,
    packed: Tree,
    height: Level,
    converter: &mut Converter,
    bottom: &mut Bottom,
) -> Result<Vec<Tree>> {
    let level = packed.level - height;
    let roots = converter.convert(store, smallvec![packed.id], level - LEAF_LEVEL, bottom)?;
    Ok(roots.into_iter().map(|id| Tree { id, level, ..packed }).collect())
}

impl BaseCase for Bits<'_> {
    fn lag(&self) -> Level {
        0
    }

    fn step(&self, bench: &mut Bench, steps: u32, odd: bool) -> Result<Batch, Full> {
        let (reader, Self(kernel), stacks) = (bench.hand.reader(), self, &mut *bench.stacks);
        let mut walled = Vec::new();
        stacks.squares.clear();
        for (index, leaves) in prefetched(&stacks.quads, reader).enumerate() {
            stacks.squares.push(if leaves.iter().all(|leaf| leaf.is_leaf()) {
                kernel.step_block(leaves.map(|leaf| reader.square(leaf)), None, steps, odd)
            } else {
                let [cells, walls] = [0, 1].map(|layer| leaves.map(|leaf| reader.layer(leaf, layer)));
                walled.push((index, kernel.step_block(walls, None, 0, false)));
                kernel.step_block(cells, Some(walls), steps, odd)
            });
        }
        let batch = bench.push_squares()?;
        for (index, walls) in walled.into_iter().filter(|(_, walls)| *walls != Square::EMPTY) {
            let (hand, ids) = (&mut bench.hand, &mut bench.stacks.ids);
            hand.leaf_all(&[walls], ids)?;
            hand.join_all(&[Quad::stacked(ids[batch.start + index], ids[batch.end])], LEAF_LEVEL, ids)?;
            ids.swap_remove(batch.start + index);
            ids.truncate(batch.end);
        }
        Ok(batch)
    }

    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, _: &mut Converter) -> Result<Tree> {
        walls.map_or(Ok(layers[0]), |walls| store.overlay(layers[0], walls, Overlay::Attach(Question::Stack)))
    }

    fn unpack(&self, store: &mut Store, packed: Tree, walls: &WallsOf, _: &mut Converter) -> Result<Vec<Tree>> {
        let walls = walls(store, packed.level)?;
        Ok(vec![walls.map_or(Ok(packed), |walls| store.overlay(packed, walls, Overlay::Detach(Question::Stack)))?])
    }

    fn touches(&self, reader: Reader, leaf: NodeId, wire: &Square) -> bool {
        touches_layers(reader, leaf, 1, wire)
    }
}

impl BaseCase for Stacks<'_> {
    fn lag(&self) -> Level {
        reach_of_step(self.0.range)
    }

    fn squares_per_block(&self) -> usize {
        self.0.coding.layers() + 1
    }

    fn step(&self, bench: &mut Bench, steps: u32, odd: bool) -> Result<Batch, Full> {
        let (reader, Self(stepper), stacks) = (bench.hand.reader(), self, &mut *bench.stacks);
        let (layers, count, mut block) = (stepper.coding.layers(), stacks.quads.len(), SmallVec::<[_; 9]>::new());
        stacks.squares.clear();
        for leaves in prefetched(&stacks.quads, reader) {
            let mut unread = leaves.map(|leaf| reader.layers(leaf));
            block.clear();
            block.extend((0..=layers).map(|_| unread.each_mut().map(|layers| layers.next().unwrap_or(&Square::EMPTY))));
            let walls = block.pop().filter(|walls| walls.iter().any(|&walls| *walls != Square::EMPTY));
            stepper.step_layers(&block, walls, steps as usize, odd, &mut stacks.scratch, &mut stacks.squares);
            match walls {
                Some(walls) => stepper.step_layers(&[walls], None, 0, odd, &mut stacks.scratch, &mut stacks.squares),
                None => stacks.squares.push(Square::EMPTY),
            }
        }
        // Each block has pushed its layers and its walls. They are stacked from the last to the first.
        let (leaves, empty) = (bench.push_squares()?, bench.hand.store().known_empty(LEAF_LEVEL));
        let (leaf, stacked) =
            (|block: usize, layer: usize| leaves.start + block * (layers + 1) + layer, leaves.end..leaves.end + count);
        (0..count).for_each(|block| bench.stacks.ids.push(bench.stacks.ids[leaf(block, layers)]));
        for layer in (0..layers).rev() {
            let (ids, quads) = (&bench.stacks.ids, &mut bench.stacks.quads);
            let pairs = (0..count).map(|block| (ids[leaf(block, layer)], ids[stacked.start + block]));
            quads.clear();
            quads.extend(pairs.filter(|&(_, rest)| rest != empty).map(|(top, rest)| Quad::stacked(top, rest)));
            let (mut notes, ids) = (bench.push_quads(LEAF_LEVEL)?, &mut bench.stacks.ids);
            for (block, at) in stacked.clone().enumerate() {
                ids[at] = ids[if ids[at] == empty { None } else { notes.next() }.unwrap_or(leaf(block, layer))];
            }
            ids.truncate(stacked.end);
        }
        Ok(stacked)
    }

    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, converter: &mut Converter) -> Result<Tree> {
        let bottom = &mut |store: &mut Store, leaves: &Layered| {
            let empty = store.known_empty(LEAF_LEVEL);
            let stack = |rest, &top| if rest == empty { Ok(top) } else { store.join(Quad::stacked(top, rest)) };
            Ok(smallvec![leaves.iter().try_rfold(empty, stack)?])
        };
        pack_layers(store, layers, walls, 0, converter, bottom)
    }

    fn unpack(&self, store: &mut Store, packed: Tree, _: &WallsOf, converter: &mut Converter) -> Result<Vec<Tree>> {
        let bottom = &mut |store: &mut Store, stack: &Layered| {
            let mut rest = stack[0];
            let mut top = || {
                let [top, below, ..] = if rest.is_leaf() {
                    [rest, store.known_empty(LEAF_LEVEL), rest, rest]
                } else {
                    store.quadrants(rest).0
                };
                rest = below;
                top
            };
            Ok((0..self.0.coding.layers()).map(|_| top()).collect())
        };
        unpack_layers(store, packed, 0, converter, bottom)
    }

    fn touches(&self, reader: Reader, leaf: NodeId, wire: &Square) -> bool {
        touches_layers(reader, leaf, self.0.live_layers, wire)
    }
}

/// A tree of patches is this many levels higher than one of bits with the same cells.
const PATCH_LEVELS: Level = (SQUARE_SIDE / PATCH_SIDE).ilog2();

/// The corner of the patch at some place in a 4 x 4 grid that is given quadrant by quadrant.
fn patch_corner(outer: usize, inner: usize) -> [usize; 2] {
    [outer % 2 * 2 + inner % 2, outer / 2 * 2 + inner / 2].map(|at| at * PATCH_SIDE)
}

impl BaseCase for Patches<'_> {
    fn lag(&self) -> Level {
        PATCH_LEVELS
    }

    fn step(&self, bench: &mut Bench, steps: u32, _: bool) -> Result<Batch, Full> {
        let (reader, stacks) = (bench.hand.reader(), &mut *bench.stacks);
        stacks.squares.clear();
        for leaves in prefetched(&stacks.quads, reader) {
            let block = leaves.map(|leaf| reader.square(leaf));
            stacks.squares.push(self.0.step_patches(block, steps as usize, &mut stacks.scratch));
        }
        bench.push_squares()
    }

    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, converter: &mut Converter) -> Result<Tree> {
        let coding = self.0.coding;
        let bottom = &mut |store: &mut Store, leaves: &Layered| {
            let (cells, walls) = leaves.split_at(coding.layers());
            let both = [store.states(cells, coding), store.states(walls, coding)];
            let patch = |[x, y]: [usize; 2]| {
                let row =
                    |states: &States, down: usize| u64::from_le_bytes(states[y + down].as_chunks().0[x / PATCH_SIDE]);
                Square::patch(|down| [row(&both[0], down), row(&both[1], down) * u64::from(u8::MAX)])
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

    fn wire(&self, store: &mut Store, area: &Rect, like: Tree) -> Result<Tree> {
        let wire = cover(store, area, Tree { level: like.level - PATCH_LEVELS, ..like })?;
        let mut layers = vec![Tree { id: store.empty(wire.level)?, ..wire }; self.0.coding.layers()];
        layers[0] = wire;
        self.pack(store, &layers, None, &mut Converter::default())
    }

    fn touches(&self, reader: Reader, leaf: NodeId, wire: &Square) -> bool {
        let live_bits = low_bits(self.0.live_layers);
        (0..PATCH_SIDE).any(|y| reader.square(leaf).patch_row(y)[0] & (wire.patch_row(y)[0] * live_bits) != 0)
    }
}
