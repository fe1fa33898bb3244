//! How the two kinds of item, nodes and leaves, lie in memory.
//!
//! Each kind has a plain form, which the store's owner uses, and an atomic form with the same layout, which is all that
//! threads can see while they share the store.
#![allow(unsafe_code)]

use super::memo::Memo;
use super::raw::{self, MadeOfWords};
use crate::kernel::LeafBitmap;
use crate::quadtree::node::{NodeId, Quad};
use std::hash::Hash;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// A number for each kind of item. It is indexed by [`NODES`] and [`LEAVES`].
pub(in crate::quadtree) type ItemCounts = [usize; 2];
pub(super) const NODES: usize = 0;
pub(super) const LEAVES: usize = 1;
pub(super) const KINDS: [usize; 2] = [NODES, LEAVES];
pub(super) const ITEM_BYTES: ItemCounts = [size_of::<Node>(), size_of::<LeafBitmap>()];

/// Returns the bytes that so many items take in their arenas.
pub(super) fn item_bytes([nodes, leaves]: ItemCounts) -> usize {
    nodes * ITEM_BYTES[NODES] + leaves * ITEM_BYTES[LEAVES]
}

/// A square that is larger than a leaf, or a query node.
#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Node {
    pub quadrants: Quad,
    /// The square's RESULT over a full jump, or the answer to a query.
    pub memo: Memo,
}

/// A [`Node`] that other threads may be writing.
#[repr(C)]
pub(super) struct AtomicNode {
    quadrants: [AtomicU32; 4],
    pub memo: Memo,
}

/// A leaf that other threads may be writing.
#[repr(C, align(64))]
pub(super) struct AtomicLeaf([[AtomicU32; 16]; 2]);

// SAFETY: both types are `repr(C)` structs of five 32-bit words, since `Quad`, `NodeId` and `Memo` are transparent. Any
// word is a valid `NodeId` or `Memo`, and all five words of an `AtomicNode` are atomic.
unsafe impl MadeOfWords for Node {
    type Atomic = AtomicNode;
}

// SAFETY: a `LeafBitmap` is an array of 32 plain `u32`s and nothing else, and an `AtomicLeaf` is 32 atomic ones.
unsafe impl MadeOfWords for LeafBitmap {
    type Atomic = AtomicLeaf;
}

impl AtomicNode {
    #[inline(always)]
    pub fn quadrants(&self) -> Quad {
        Quad([self.quadrant(0), self.quadrant(1), self.quadrant(2), self.quadrant(3)])
    }

    /// Returns the quadrants by one vector load, which is quicker if they are only going to be copied elsewhere.
    #[inline(always)]
    pub fn quadrants_at_once(&self) -> Quad {
        Quad(raw::load_4(&self.quadrants).map(NodeId::of_bits))
    }

    #[inline(always)]
    pub fn quadrant(&self, position: usize) -> NodeId {
        NodeId::of_bits(self.quadrants[position].load(Relaxed))
    }
}

impl AtomicLeaf {
    /// Returns a copy of the leaf's cells.
    #[inline(always)]
    pub fn square(&self) -> LeafBitmap {
        let words = [raw::load_16(&self.0[0]), raw::load_16(&self.0[1])];
        // SAFETY: any 32 words are a valid `LeafBitmap`.
        unsafe { std::mem::transmute::<[[u32; 16]; 2], LeafBitmap>(words) }
    }
}

#[inline(always)]
fn words_of(square: &LeafBitmap) -> &[[u32; 16]; 2] {
    // SAFETY: a `LeafBitmap` is 32 words with no padding, and is aligned at least as a word is.
    unsafe { &*std::ptr::from_ref(square).cast() }
}

/// A node or a leaf, of which the store keeps one for each key.
pub(super) trait Item: MadeOfWords + Default {
    /// What makes two items equal: a node's quadrants, or a leaf's cells.
    type Key: Hash + Eq;
    /// What a cache lists an item by. A leaf's key is too large, so its label is its hash.
    type Label: Copy + Eq;
    /// [`NODES`] or [`LEAVES`].
    const KIND: usize;
    /// Whether equal labels prove that the keys are equal.
    const IS_LABELLED_BY_KEY: bool;
    /// The label of an unused entry in a cache. If labels are keys, no item has it.
    const NO_LABEL: Self::Label;

    fn new(key: &Self::Key) -> Self;

    fn key(&self) -> &Self::Key;

    fn label(hash: u64, key: &Self::Key) -> Self::Label;

    /// Returns the id of the item at `index` in the arena.
    fn id(index: usize) -> NodeId;

    /// Writes a new item with this key into a shared `slot`.
    fn write(slot: &Self::Atomic, key: &Self::Key);

    /// Returns whether the item in a shared `slot` has this key.
    fn has_key(slot: &Self::Atomic, key: &Self::Key) -> bool;
}

impl Item for Node {
    type Key = Quad;
    type Label = Quad;
    const KIND: usize = NODES;
    const IS_LABELLED_BY_KEY: bool = true;
    const NO_LABEL: Quad = Quad([NodeId::NONE; 4]);

    fn new(&quadrants: &Quad) -> Self {
        Self { quadrants, ..Self::default() }
    }

    fn key(&self) -> &Quad {
        &self.quadrants
    }

    fn label(_: u64, &quadrants: &Quad) -> Quad {
        quadrants
    }

    fn id(index: usize) -> NodeId {
        NodeId::node(index)
    }

    #[inline(always)]
    fn write(slot: &AtomicNode, quadrants: &Quad) {
        raw::store_4(&slot.quadrants, quadrants.0.map(NodeId::bits));
        slot.memo.forget();
    }

    #[inline(always)]
    fn has_key(slot: &AtomicNode, quadrants: &Quad) -> bool {
        raw::equals_4(&slot.quadrants, quadrants.0.map(NodeId::bits))
    }
}

impl Item for LeafBitmap {
    type Key = Self;
    type Label = u64;
    const KIND: usize = LEAVES;
    const IS_LABELLED_BY_KEY: bool = false;
    const NO_LABEL: u64 = 0;

    fn new(key: &Self) -> Self {
        *key
    }

    fn key(&self) -> &Self {
        self
    }

    fn label(hash: u64, _: &Self) -> u64 {
        hash
    }

    fn id(index: usize) -> NodeId {
        NodeId::leaf(index)
    }

    #[inline(always)]
    fn write(slot: &AtomicLeaf, square: &Self) {
        let fours = words_of(square).as_flattened().as_chunks().0;
        slot.0.as_flattened().as_chunks().0.iter().zip(fours).for_each(|(slot, &four)| raw::store_4(slot, four));
    }

    #[inline(always)]
    fn has_key(slot: &AtomicLeaf, square: &Self) -> bool {
        raw::equals_16(&slot.0[0], &words_of(square)[0]) & raw::equals_16(&slot.0[1], &words_of(square)[1])
    }
}
