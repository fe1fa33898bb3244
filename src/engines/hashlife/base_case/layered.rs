//! The base case of rules whose cells are several layers of bits, and of rules with a longer range.

use super::common::{layers_meet, pack_layers, prefetched, unpack_layers};
use super::interface::{BaseCase, WallsOf};
use crate::base::error::Result;
use crate::engines::hashlife::batch::{Batch, BatchStack, ThreadScratch};
use crate::engines::hashlife::surround::reach_of_step;
use crate::kernel::LeafBitmap;
use crate::kernel::states::Stepper;
use crate::quadtree::{Converter, LEAF_LEVEL, Layered, Level, NodeId, Quad, Reader, Store, StoreFull, Tree};
use smallvec::{SmallVec, smallvec};

/// Each packed leaf is a [layered leaf](Quad::layered_leaf): a list of one ordinary leaf for each layer, and then one
/// for the walls. Layers that are alike in many places, or empty, are thus stored only once.
pub(crate) struct LayeredBits<'a>(pub &'a Stepper);

impl BaseCase for LayeredBits<'_> {
    fn halvings(&self) -> Level {
        reach_of_step(self.0.range)
    }

    fn squares_per_block(&self) -> usize {
        self.0.coding.layers() + 1
    }

    fn step(&self, stack: &mut BatchStack, generations: u32, odd: bool) -> Result<Batch, StoreFull> {
        let (reader, Self(stepper), per_block) = (stack.store.reader(), self, self.squares_per_block());
        let ThreadScratch { quads, squares, kernel, copies, .. } = &mut *stack.scratch;
        copies.resize(per_block, [LeafBitmap::EMPTY; 4]);
        squares.clear();
        for leaves in prefetched(quads, reader) {
            let mut block = read_layers(reader, leaves, copies);
            let walls = block.pop().filter(|walls| walls.iter().any(|&walls| *walls != LeafBitmap::EMPTY));
            stepper.step_layers(&block, walls, generations as usize, odd, kernel, squares);
            match walls {
                Some(walls) => stepper.step_layers(&[walls], None, 0, odd, kernel, squares),
                None => squares.push(LeafBitmap::EMPTY),
            }
        }
        let leaves = stack.push_leaves()?;
        push_layered_leaves(stack, leaves, per_block)
    }

    fn pack(&self, store: &mut Store, layers: &[Tree], walls: Option<Tree>, converter: &mut Converter) -> Result<Tree> {
        let bottom = &mut |store: &mut Store, leaves: &Layered| {
            let empty = store.known_empty(LEAF_LEVEL);
            let link =
                |rest, &first| if rest == empty { Ok(first) } else { store.join(Quad::layered_leaf(first, rest)) };
            Ok(smallvec![leaves.iter().try_rfold(empty, link)?])
        };
        pack_layers(store, layers, walls, 0, converter, bottom)
    }

    fn unpack(&self, store: &mut Store, packed: Tree, _: &WallsOf, converter: &mut Converter) -> Result<Vec<Tree>> {
        let bottom = &mut |store: &mut Store, list: &Layered| {
            let mut rest = list[0];
            let mut next_layer = || {
                if store.is_leaf(rest) {
                    return std::mem::replace(&mut rest, store.known_empty(LEAF_LEVEL));
                }
                let [first, later, ..] = store.quadrants(rest).0;
                rest = later;
                first
            };
            Ok((0..self.0.coding.layers()).map(|_| next_layer()).collect())
        };
        unpack_layers(store, packed, 0, converter, bottom)
    }

    fn has_life_under(&self, reader: Reader, leaf: NodeId, piece: &LeafBitmap) -> bool {
        layers_meet(reader, leaf, self.0.live_layers, piece)
    }
}

/// Returns the four squares that a block of layered `leaves` has in each layer. They are read into `copies`, which has
/// an entry for each layer, unless they lie beyond the end of their list and so are empty.
#[inline]
fn read_layers<'a>(
    reader: Reader,
    leaves: Quad,
    copies: &'a mut [[LeafBitmap; 4]],
) -> SmallVec<[[&'a LeafBitmap; 4]; 9]> {
    let (mut unread, mut block) = (leaves.0.map(|leaf| reader.layers(leaf)), SmallVec::new());
    for copies in copies {
        let mut layer = [&LeafBitmap::EMPTY; 4];
        for ((square, copy), unread) in layer.iter_mut().zip(copies).zip(&mut unread) {
            if let Some(leaf) = unread.next() {
                *copy = reader.square(leaf);
                *square = copy;
            }
        }
        block.push(layer);
    }
    block
}

/// Pushes a layered leaf for each run of so many `layers` among the `leaves`, which must be on top of the stack. All
/// the lists are built together, from their last layer to their first.
fn push_layered_leaves(stack: &mut BatchStack, leaves: Batch, layers: usize) -> Result<Batch, StoreFull> {
    let (count, empty) = (leaves.len() / layers, stack.store.without_items().known_empty(LEAF_LEVEL));
    let (leaf, lists) =
        (|list: usize, layer: usize| leaves.start + list * layers + layer, leaves.end..leaves.end + count);
    (0..count).for_each(|list| stack.scratch.ids.push_copy(leaf(list, layers - 1)));
    for layer in (0..layers - 1).rev() {
        // A list that is still empty needs no link: it becomes this layer's leaf.
        let ThreadScratch { ids, quads, .. } = &mut *stack.scratch;
        let pairs = (0..count).map(|list| (ids[leaf(list, layer)], ids[lists.start + list]));
        quads.clear();
        quads.extend(pairs.filter(|&(_, rest)| rest != empty).map(|(first, rest)| Quad::layered_leaf(first, rest)));
        let (mut links, ids) = (stack.push_nodes(LEAF_LEVEL)?, &mut stack.scratch.ids);
        for (list, at) in lists.clone().enumerate() {
            ids[at] = ids[if ids[at] == empty { None } else { links.next() }.unwrap_or(leaf(list, layer))];
        }
        ids.truncate(lists.end);
    }
    Ok(lists)
}
