//! StreamLife, after Adam P. Goucher.
//!
//! Where two streams of spaceships pass each other, Hashlife meets every pairing of their parts, and remembers little
//! that it can use again. So here the cells are a *pair* of trees: the ships that are bound one way in the second, and
//! all else in the first. If the two squares of a pair only pass each other (see `traffic`), each is advanced by itself.
//! Any other pair goes through the usual RESULT, as a pair. Its base case merges the two, steps them, and sorts them.

use super::batch::{Batch, Bench, Step};
use super::crew::Pause;
use super::result::{Evolver, Kind, Plain};
use super::surround;
use super::traffic::{History, Traffic};
use crate::base::error::Result;
use crate::kernel::{Kernel, Square};
use crate::model::automaton::System;
use crate::model::settings::{LeafSize, Settings};
use crate::model::topology::Topology;
use crate::quadtree::{BLOCK_LEVEL, Forest, Full, Jump, LEAF_LEVEL, Level, Quad, Question, Store, Tree};

/// Whether it can make jumps of 2^k steps. Ships cannot be told in less than a base case's steps, walls or twisted edges
/// would stop them, and the base case knows only the usual leaves.
pub(crate) fn can_part_streams(k: Level, system: &System, settings: &Settings) -> bool {
    let has_room = matches!(system.topology, Topology::Plane | Topology::Torus(_));
    k >= BLOCK_LEVEL - 2 && has_room && system.automaton.rule().is_some() && settings.leaf == LeafSize::Side32
}

/// How much two-way traffic a sample of blocks shows: the share of them with ships that go one way, for the way that has
/// fewer. It is 0 if many have both ways within one leaf, where they are too close to be parted.
pub(crate) fn two_way_share(sample: &[[Square; 4]], kernel: &Kernel) -> f64 {
    let (mut counts, mut tangled) = ([0; 2], 0);
    for block in sample {
        // Only the middle of a block is seen, so its leaves change places to bring each part there.
        let parts = [0, 1, 2, 3].map(|turn| History::of([0, 1, 2, 3].map(|leaf| &block[leaf ^ turn]), kernel).ways());
        (0..2).for_each(|way| counts[way] += usize::from(parts.iter().any(|ways| ways[way])));
        tangled += usize::from(parts.contains(&[true; 2]));
    }
    if 3 * tangled < sample.len() { counts[0].min(counts[1]) as f64 / sample.len() as f64 } else { 0.0 }
}

/// Holds the pair whose RESULT after 2^k generations is the whole pattern. The first jump has it all in one stream.
pub(super) fn surround(forest: &mut Forest, topology: Topology, k: u32) -> Result<()> {
    let last_result = forest.keepsake();
    last_result.into_iter().for_each(|pair| forest.hold(pair));
    let pair = forest.with_room(|store, held, layers| {
        let streams =
            if last_result.is_some() { split(store, held, topology)? } else { [layers[0], store.empty_tree()?] };
        let [first, second] = streams.map(|stream| surround::surround(store, stream, topology, k));
        let (first, second) = (first?, second?);
        let second = store.with_origin(second, first.origin)?;
        let level = first.level.max(second.level);
        let pair = Quad::note([store.resize(first, level)?.id, store.resize(second, level)?.id], Question::Pair);
        Ok(Tree { id: store.join(pair)?, level, ..first })
    })?;
    forest.hold(pair);
    Ok(())
}

/// Makes the pair that is held the forest's one layer, and keeps it for the next jump.
pub(super) fn land(forest: &mut Forest, topology: Topology) -> Result<()> {
    forest.edit(|store, result, _| {
        let [first, second] = split(store, result, topology)?;
        Ok(vec![store.xor(first, second)?])
    })?;
    forest.keep(Some(forest.held()));
    Ok(())
}

/// The two streams of a jump's RESULT.
fn split(store: &mut Store, pair: Tree, topology: Topology) -> Result<[Tree; 2]> {
    let [first, second] = [0, 1].map(|stream| {
        let id = store.quadrants(pair.id).0[stream];
        surround::unsurround(store, Tree { id, ..pair }, topology).and_then(|stream| store.trim(stream))
    });
    Ok([first?, second?])
}

pub(super) struct Pairs;

impl Kind for Pairs {
    fn apply<'a>(bench: &mut Bench<'a>, step: Step<'a>, pairs: Batch, level: Level) -> Result<Batch, Full> {
        let squares = bench.unzip(pairs);
        let outcome = step(bench, squares, level)?;
        bench.zip(outcome, level - 1)
    }

    fn base_case(bench: &mut Bench, pairs: Batch, _: Jump) -> Result<Batch, Full> {
        let (reader, count) = (bench.hand.reader(), pairs.len());
        bench.stacks.squares.resize(2 * count, Default::default());
        for (index, &pair) in bench.stacks.ids[pairs].iter().enumerate() {
            let [first, second] = [0, 1].map(|stream| reader.quadrants(reader.quadrants(pair).0[stream]).0);
            let merged = [0, 1, 2, 3].map(|at| reader.square(first[at]).xor(reader.square(second[at])));
            [bench.stacks.squares[index], bench.stacks.squares[count + index]] =
                History::of(merged.each_ref(), bench.kernel).sorted();
        }
        let leaves = bench.push_squares()?;
        bench.zip(leaves, LEAF_LEVEL)
    }

    fn compute(evolver: &mut Evolver, pairs: Batch, level: Level, jump: Jump) -> Result<Batch, Pause> {
        let squares = evolver.bench.unzip(pairs.clone());
        let traffic = evolver.traffic(squares, level)?;
        let (reader, (firsts, seconds)) =
            (evolver.bench.hand.reader(), evolver.bench.ids(traffic).split_at(pairs.len()));
        let are_apart = |(&a, &b)| Traffic::pass_each_other([a, b].map(|leaf| Traffic(reader.square(leaf))));
        let are_apart: Vec<bool> = firsts.iter().zip(seconds).map(are_apart).collect();

        let apart = evolver.bench.select(pairs.clone(), are_apart.iter().copied());
        let squares = evolver.bench.unzip(apart);
        let advanced = evolver.advance::<Plain>(squares, level, jump)?;
        let apart = evolver.bench.zip(advanced, level - 1)?;
        let mut tangled = evolver.bench.select(pairs, are_apart.iter().map(|is_apart| !is_apart));
        if !tangled.is_empty() {
            tangled = evolver.compute::<Self>(tangled, level, jump)?;
        }
        Ok(evolver.bench.interleave([tangled, apart], &are_apart))
    }
}

impl Evolver<'_> {
    /// The leaf that holds the [`Traffic`] of each square.
    fn traffic(&mut self, squares: Batch, level: Level) -> Result<Batch, Pause> {
        let compute = |this: &mut Self, squares: Batch| {
            let (reader, bands) = (this.bench.hand.reader(), &mut Vec::new());
            if level == BLOCK_LEVEL {
                let Bench { stacks, kernel, .. } = &mut this.bench;
                let leaves = |&block| reader.quadrants(block).0.map(|leaf| reader.square(leaf));
                stacks.squares.clear();
                stacks
                    .squares
                    .extend(stacks.ids[squares].iter().map(|block| Traffic::of_block(leaves(block), kernel, bands)));
            } else {
                let nine = this.bench.overlapping_blocks(squares, level)?;
                let (nine, stacks) = (this.traffic(nine, level - 1)?, &mut *this.bench.stacks);
                let of_square =
                    |nine: &[_; 9]| Traffic::of_square(nine.map(|leaf| Traffic(reader.square(leaf))), level, bands);
                stacks.squares.clear();
                stacks.squares.extend(stacks.ids[nine].as_chunks().0.iter().map(of_square));
            }
            Ok(this.bench.push_squares()?)
        };
        self.memoised(squares, level, Some(Question::Traffic), &mut 0, compute)
    }
}

impl Bench<'_> {
    /// Pushes the first square of each pair, and then the second of each.
    fn unzip(&mut self, pairs: Batch) -> Batch {
        let (reader, ids) = (self.hand.reader(), &mut self.stacks.ids);
        ids[pairs.clone()].iter().for_each(|&pair| reader.prefetch_node(pair));
        for stream in 0..2 {
            let base = ids.len();
            ids.extend_from_within(pairs.clone());
            ids[base..].iter_mut().for_each(|id| *id = reader.quadrants(*id).0[stream]);
        }
        self.last(2 * pairs.len())
    }

    /// The reverse.
    fn zip(&mut self, squares: Batch, level: Level) -> Result<Batch, Full> {
        let (firsts, seconds) = self.stacks.ids[squares.clone()].split_at(squares.len() / 2);
        self.stacks.quads.clear();
        self.stacks.quads.extend(firsts.iter().zip(seconds).map(|(&a, &b)| Quad::note([a, b], Question::Pair)));
        self.push_quads(level)
    }

    /// Pushes the chosen ones of a batch.
    fn select(&mut self, batch: Batch, are_chosen: impl Iterator<Item = bool>) -> Batch {
        let (base, ids) = (self.stacks.ids.len(), &mut self.stacks.ids);
        batch.zip(are_chosen).filter(|&(_, is_chosen)| is_chosen).for_each(|(position, _)| ids.push(ids[position]));
        base..ids.len()
    }

    /// Pushes the ids of two batches, each time the next of the one that is named.
    fn interleave(&mut self, mut batches: [Batch; 2], are_second: &[bool]) -> Batch {
        let (positions, ids) =
            (are_second.iter().filter_map(|&is| batches[usize::from(is)].next()), &mut self.stacks.ids);
        positions.for_each(|position| ids.push(ids[position]));
        self.last(are_second.len())
    }
}
