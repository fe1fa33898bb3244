//! The base case of Life, and of every other rule with two states and 3 x 3 neighbourhoods.

use super::common::{layers_meet, prefetched};
use super::interface::{BaseCase, WallsOf};
use crate::base::error::Result;
use crate::engines::hashlife::batch::{Batch, BatchStack};
use crate::kernel::{Kernel, LeafBitmap};
use crate::quadtree::{Converter, LEAF_LEVEL, Level, NodeId, Overlay, Quad, Query, Reader, Store, StoreFull, Tree};

/// The one layer is its own packed tree, except that a leaf with walls on it becomes a layered leaf of cells and walls.
pub(crate) struct Bits<'a>(pub &'a Kernel);

impl Bits<'_> {
    /// Steps a block that has walls in it. Returns the cells of its centre, and the walls there.
    #[inline(never)]
    fn step_within_walls(&self, reader: Reader, block: Quad, generations: u32, odd: bool) -> [LeafBitmap; 2] {
        let (Self(kernel), mut layers) = (self, [[LeafBitmap::EMPTY; 4]; 2]);
        for (at, leaf) in block.0.into_iter().enumerate() {
            layers.iter_mut().zip(reader.layers(leaf)).for_each(|(layer, leaf)| layer[at] = reader.square(leaf));
        }
        let [cells, walls] = layers.each_ref().map(<[_; 4]>::each_ref);
        [kernel.step_block(cells, Some(walls), generations, odd), kernel.step_block(walls, None, 0, false)]
    }
}

impl BaseCase for Bits<'_> {
    fn halvings(&self) -> Level {
        0
    }

    fn step(&self, stack: &mut BatchStack, generations: u32, odd: bool) -> Result<Batch, StoreFull> {
        let (reader, Self(kernel), scratch) = (stack.store.reader(), self, &mut *stack.scratch);
        let mut walled = Vec::new();
        scratch.squares.clear();
        for (index, block) in prefetched(&scratch.quads, reader).enumerate() {
            scratch.squares.push(if block.0.iter().all(|&leaf| reader.is_leaf(leaf)) {
                kernel.step_block(reader.squares(block).each_ref(), None, generations, odd)
            } else {
                let [cells, walls] = self.step_within_walls(reader, block, generations, odd);
                walled.push((index, walls));
                cells
            });
        }
        let batch = stack.push_leaves()?;

        // Replace each new leaf that has walls on it by a layered leaf.
        for (index, walls) in walled.into_iter().filter(|(_, walls)| *walls != LeafBitmap::EMPTY) {
            let (store, ids) = (&mut stack.store, &mut stack.scratch.ids);
            store.leaf_all(&[walls], ids)?;
            store.join_all(&[Quad::layered_leaf(ids[batch.start + index], ids[batch.end])], LEAF_LEVEL, ids)?;
            ids.swap_remove(batch.start + index);
            ids.truncate(batch.end);
        }
        Ok(batch)
    }

    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, _: &mut Converter) -> Result<Tree> {
        walls.map_or(Ok(layers[0]), |walls| store.overlay(layers[0], walls, Overlay::Attach(Query::Layers)))
    }

    fn unpack(&self, store: &mut Store, packed: Tree, walls: &WallsOf, _: &mut Converter) -> Result<Vec<Tree>> {
        let walls = walls(store, packed.level)?;
        Ok(vec![walls.map_or(Ok(packed), |walls| store.overlay(packed, walls, Overlay::Detach(Query::Layers)))?])
    }

    fn has_life_under(&self, reader: Reader, leaf: NodeId, piece: &LeafBitmap) -> bool {
        layers_meet(reader, leaf, 1, piece)
    }
}
