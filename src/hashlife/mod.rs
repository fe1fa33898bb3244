//! Hashlife: advancing a hash-consed quadtree by remembering what each node becomes.
//!
//! Nothing travels faster than one cell a generation, so a square of side 2^n fixes its own central half 2^(n-2)
//! generations on. That is its RESULT. It is made from the RESULTs of smaller squares, and each node remembers its own.
//! Equal squares are the same node (see `quadtree`), so what has happened once, anywhere, is not worked out again.
//!
//! `result` is the recursion and `batch` its steps. A `crew` of threads runs it, `surround` fits it to a topology, and
//! `pace` says how far to jump. `streams` and `traffic` add StreamLife.

mod batch;
mod crew;
mod pace;
mod result;
mod streams;
mod surround;
#[cfg(test)]
mod tests;
mod traffic;

pub(crate) use crew::{Halt, Tools, Watcher};
pub(crate) use pace::FIRST_JUMP;
pub(crate) use streams::{can_part_streams, shows_streams};
pub(crate) use surround::longest_jump;

use crate::kernel::Kernel;
use crate::model::schedule::next_jump;
use crate::model::topology::Topology;
use crate::quadtree::{Forest, Jump, Store};
use crew::Crew;
use num_bigint::BigUint;
use pace::Pace;
use result::Plain;
use std::ops::ControlFlow;
use streams::Pairs;

/// What Hashlife keeps between jumps, apart from the trees and their RESULTs.
pub(crate) struct Hashlife {
    topology: Topology,
    max_jump: u32,
    pace: Pace,
    crew: Crew,
}

impl Hashlife {
    /// No jump will be longer than 2^`max_jump` generations.
    pub fn new(topology: Topology, max_jump: Option<u32>) -> Self {
        Self { topology, max_jump: max_jump.unwrap_or(u32::MAX), pace: Pace::new(), crew: Crew::default() }
    }

    /// The longest jump that it would make now, as a power of two.
    pub fn pace(&self) -> u32 {
        self.pace.limit().min(self.max_jump)
    }

    /// The next jump across a gap that is not empty, from an odd or an even generation.
    pub fn next_jump(&self, gap: &BigUint, is_odd: bool, kernel: &Kernel) -> Jump {
        let limit = self.pace();
        match kernel.strobes() {
            // Long jumps start on even generations, so that a strobing rule needs one memo and not two.
            true if is_odd => Jump { k: 0, odd: true },
            true => Jump { k: next_jump(&(gap >> 1u32 << 1u32), limit) as u16, odd: false },
            false => Jump { k: next_jump(gap, limit) as u16, odd: false },
        }
    }

    /// Advances a forest's one layer, or leaves it as it was. Even then, what has been memoised is kept.
    /// It is StreamLife that does so if the jump is made `as_streams`, which [`can_part_streams`] must allow.
    pub fn jump(
        &mut self,
        forest: &mut Forest,
        jump: Jump,
        as_streams: bool,
        tools: Tools,
        watcher: &mut Watcher,
    ) -> Result<(), Halt> {
        let (topology, k) = (self.topology, u32::from(jump.k));
        let (misses, collections) = (forest.store.counters.misses(), forest.store.counters.collections);
        let is_futile = pace::futility(forest, k);

        let mut watcher = |store: &Store| if is_futile(store) { ControlFlow::Break(()) } else { watcher(store) };
        let result = if as_streams {
            streams::surround(forest, topology, k)?;
            self.crew.result::<Pairs>(forest, jump, tools, &mut watcher)
        } else {
            let surrounded = forest.with_room(|store, _, layers| surround::surround(store, layers[0], topology, k))?;
            forest.hold(surrounded);
            self.crew.result::<Plain>(forest, jump, tools, &mut watcher)
        };
        forest.release();
        if matches!(result, Err(Halt::GivenUp)) && is_futile(&forest.store) {
            let budget = forest.store.budget();
            return Err(budget.shortage(budget.limit().saturating_add(1)).into());
        }
        forest.hold(result?);
        let landed = match as_streams {
            true => streams::land(forest, topology),
            false => forest.edit(|store, result, _| Ok(vec![surround::unsurround(store, result, topology)?])),
        };
        forest.release();
        landed?;

        let counters = &forest.store.counters;
        self.pace.note(k, counters.misses() - misses, counters.collections - collections, topology);
        Ok(())
    }
}
