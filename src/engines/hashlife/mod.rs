//! Hashlife: advancing a hash-consed quadtree by remembering what each node becomes.
//!
//! Nothing travels faster than one cell a generation, so a square of side 2^n fixes its own central half 2^(n-2)
//! generations on. That is its RESULT. It is made from the RESULTs of smaller squares, and each node remembers its own.
//! Equal squares are the same node (see `quadtree`), so what has happened once, anywhere, is not worked out again.
//!
//! `result` is the recursion, `batch` its steps, and `base` where it ends. A `crew` of threads runs it, `surround`
//! fits it to a topology, and `pace` says how far to jump. `streams` and `traffic` add StreamLife, and a `wire`
//! notices whether anything lived in a box during a jump.

mod base;
mod batch;
mod crew;
mod pace;
mod result;
pub(crate) mod reuse;
mod small_leaves;
mod streams;
mod surround;
#[cfg(test)]
mod tests;
mod traffic;
mod wire;

pub(crate) use base::{BaseCase, Bits, Patches, Stacks};
pub(crate) use crew::{Halt, Tools, Watcher};
pub(crate) use pace::FIRST_JUMP;
pub(crate) use small_leaves::SmallLeaves;
pub(crate) use streams::{can_part_streams, two_way_share};
pub(crate) use surround::{longest_jump, pieces, tiling};

use crate::base::error::Result;
use crate::model::automaton::System;
use crate::model::schedule::next_jump;
use crate::model::settings::Settings;
use crate::model::topology::{Rect, Topology};
use crate::quadtree::{BLOCK_LEVEL, Converter, Forest, Jump, Store, Tree};
use crew::Crew;
use num_bigint::BigUint;
use pace::Pace;
use result::Plain;
use std::ops::ControlFlow;
use streams::Pairs;

/// A block must take a step, and only its central half is kept.
pub(crate) const LONGEST_RANGE: usize = 1 << (BLOCK_LEVEL - 2);

/// How a jump is made.
#[derive(Clone, Copy)]
pub(crate) enum Manner<'a> {
    Plain,
    /// By StreamLife, which [`can_part_streams`] must allow.
    Streams,
    /// Only if no cell lives in a box at any of its steps, of which there are at least two.
    Wired(&'a Rect),
}

/// What Hashlife keeps between jumps, apart from the trees and their RESULTs.
pub(crate) struct Hashlife {
    topology: Topology,
    range: usize,
    strobes: bool,
    /// Whether a jump may leave cells beyond the grid.
    spills: bool,
    /// As powers of two: the longest jump on this grid, and the longest allowed.
    longest_jump: u32,
    max_jump: u32,
    pace: Pace,
    /// That of StreamLife while plain Hashlife runs, and the other way round.
    other_pace: Pace,
    crew: Crew,
    packer: Converter,
    unpacker: Converter,
}

impl Hashlife {
    pub fn new(system: &System, settings: &Settings) -> Self {
        let (topology, range, longest_jump) = (system.topology, system.automaton.range(), longest_jump(system));
        let max_jump = longest_jump.min(settings.max_jump.unwrap_or(u32::MAX));
        let spills = !topology.has_walls() || system.automaton.fills_empty_space();
        Self {
            topology,
            range,
            strobes: system.automaton.strobes(),
            spills,
            longest_jump,
            max_jump,
            pace: Pace::new(),
            other_pace: Pace::new(),
            crew: Crew::new(settings.batch),
            packer: Converter::default(),
            unpacker: Converter::default(),
        }
    }

    pub fn slow_down(&mut self) {
        (self.pace, self.other_pace) = (Pace::new(), Pace::new());
    }

    /// For a change to or from StreamLife. A jump that one has worked up to may be far too long for the other.
    pub fn swap_paces(&mut self) {
        std::mem::swap(&mut self.pace, &mut self.other_pace);
    }

    /// The longest jump that it would ever make, as a power of two.
    pub fn max_jump(&self) -> u32 {
        self.max_jump
    }

    /// The longest jump that it would make now, as a power of two.
    pub fn pace(&self) -> u32 {
        self.pace.limit().min(self.max_jump)
    }

    /// The next jump across a gap that is not empty, from an odd or an even generation.
    pub fn next_jump(&self, gap: &BigUint, is_odd: bool) -> Jump {
        let limit = self.pace();
        match self.strobes {
            // Long jumps start on even generations, so that a strobing rule needs one memo and not two.
            true if is_odd => Jump { k: 0, odd: true },
            true => Jump { k: next_jump(&(gap >> 1u32 << 1u32), limit) as u16, odd: false },
            false => Jump { k: next_jump(gap, limit) as u16, odd: false },
        }
    }

    /// Advances a forest's layers, or leaves them as they were. Even then, what has been memoised is kept.
    pub fn jump(
        &mut self,
        forest: &mut Forest,
        jump: Jump,
        manner: Manner,
        tools: Tools,
        watcher: &mut Watcher,
    ) -> Result<(), Halt> {
        let (topology, k) = (self.topology, u32::from(jump.k));
        let (misses, collections) = (forest.store.counters.misses(), forest.store.counters.collections);
        let is_futile = pace::futility(forest, k);

        let mut watcher = |store: &Store| if is_futile(store) { ControlFlow::Break(()) } else { watcher(store) };
        // To RESULT, a block always takes 16 steps.
        let lagged = Jump { k: jump.k + tools.base.lag() as u16, ..jump };
        let result = match manner {
            Manner::Streams => {
                streams::surround(forest, topology, k)?;
                self.crew.result::<Pairs>(forest, jump, tools, &mut watcher)
            }
            Manner::Plain | Manner::Wired(_) => {
                let surrounded = forest.with_room(|store, _, layers| self.surrounded(store, layers, k, tools.base))?;
                forest.hold(surrounded);
                match manner {
                    Manner::Wired(area) => wire::result(&mut self.crew, forest, area, lagged, tools, &mut watcher),
                    _ => self.crew.result::<Plain>(forest, lagged, tools, &mut watcher),
                }
            }
        };
        if matches!(result, Err(Halt::Tripped)) {
            self.pace.stay_under(k);
        }
        forest.release();
        if matches!(result, Err(Halt::GivenUp)) && is_futile(&forest.store) {
            let budget = forest.store.budget();
            return Err(budget.shortage(budget.limit().saturating_add(1)).into());
        }
        forest.hold(result?);
        let landed = match manner {
            Manner::Streams => streams::land(forest, topology),
            _ => forest.edit(|store, result, _| self.unsurrounded(store, result, tools.base)),
        };
        forest.release();
        landed?;

        let counters = &forest.store.counters;
        self.pace.note(k, counters.misses() - misses, counters.collections - collections, self.longest_jump);
        Ok(())
    }

    /// One tree, whose RESULT holds all the layers after 2^k generations.
    fn surrounded(&mut self, store: &mut Store, layers: &[Tree], k: u32, base: &dyn BaseCase) -> Result<Tree> {
        let surround =
            |&layer| surround::surround(store, layer, self.topology, k + surround::reach_of_step(self.range));
        let layers = layers.iter().map(surround).collect::<Result<Vec<_>>>()?;
        let level = layers.iter().map(|layer| layer.level).max().unwrap_or(BLOCK_LEVEL);
        let layers = layers.into_iter().map(|layer| store.resize(layer, level)).collect::<Result<Vec<_>>>()?;
        let walls = surround::walls(store, self.topology, self.range, level)?;
        base.pack(store, &layers, walls, &mut self.packer)
    }

    fn unsurrounded(&mut self, store: &mut Store, result: Tree, base: &dyn BaseCase) -> Result<Vec<Tree>> {
        let layers = base.unpack(
            store,
            result,
            &|store, level| surround::walls(store, self.topology, self.range, level),
            &mut self.unpacker,
        )?;
        let crop = |layer| if self.spills { surround::unsurround(store, layer, self.topology) } else { Ok(layer) };
        layers.into_iter().map(crop).collect()
    }
}
