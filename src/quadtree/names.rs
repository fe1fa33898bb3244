//! Numbers for nodes that, unlike ids, outlast collections: a node that is lost and made again gets its old number.
//!
//! Across a collection a node is known by a 64-bit hash of its cells. All this is for a store that one thread fills, in
//! which every node is younger than its parts.

use super::hand::Reader;
use super::node::NodeId;
use super::store::Store;
use crate::hash::{Map, digest, new_map};

const UNNUMBERED: u32 = u32::MAX;

pub(crate) struct Names {
    /// Of nodes, and of leaves, by index.
    hashes: [Vec<u64>; 2],
    /// Of nodes, by index.
    numbers: Vec<u32>,
    /// By hash, those that were given before the last collection.
    earlier: Map<u64, u32>,
    collections: u64,
    count: u32,
}

impl Names {
    pub fn new() -> Self {
        Self { hashes: Default::default(), numbers: Vec::new(), earlier: new_map(), collections: 0, count: 0 }
    }

    /// Must be called before a store's ids are used, if it may have collected.
    pub fn follow(&mut self, store: &Store) {
        if std::mem::replace(&mut self.collections, store.counters.collections) != self.collections {
            let named = self.hashes[0].iter().copied().zip(self.numbers.drain(..));
            self.earlier.extend(named.filter(|&(_, number)| number != UNNUMBERED));
            self.hashes.iter_mut().for_each(Vec::clear);
        }
    }

    /// From now on no node gets a number that has been given.
    pub fn retire(&mut self) {
        *self = Self { count: self.count, ..Self::new() };
    }

    /// How many numbers have been given.
    pub fn len(&self) -> usize {
        self.count as usize
    }

    /// Numbers are given in order, from 0.
    #[inline]
    pub fn number(&mut self, reader: Reader, node: NodeId) -> u32 {
        match self.numbers.get(node.index()) {
            Some(&number) if number != UNNUMBERED => number,
            _ => self.give_number(reader, node.index()),
        }
    }

    fn give_number(&mut self, reader: Reader, index: usize) -> u32 {
        let [nodes, leaves] = &mut self.hashes;
        while nodes.len() <= index {
            let quad = reader.quadrants(NodeId::node(nodes.len()));
            let [nw, ne, sw, se] = quad.parts().map(|part| {
                while part.is_leaf() && leaves.len() <= part.index() {
                    leaves.push(digest(reader.square(NodeId::leaf(leaves.len()))));
                }
                u128::from(if part.is_leaf() { leaves[part.index()] } else { nodes[part.index()] })
            });
            let last = if quad.is_note() { quad.0[3].bits().into() } else { se };
            nodes.push(digest((nw << u64::BITS | ne, sw << u64::BITS | last)));
            self.numbers.push(UNNUMBERED);
        }
        let number = self.earlier.get(&nodes[index]).copied().unwrap_or(self.count);
        (self.numbers[index], self.count) = (number, self.count.max(number + 1));
        number
    }

    pub fn bytes(&self) -> usize {
        let hashes: usize = self.hashes.iter().map(|hashes| size_of_val(&hashes[..])).sum();
        hashes + size_of_val(&self.numbers[..]) + self.earlier.allocation_size()
    }
}
