//! Hashlife: advancing a hash-consed quadtree by remembering what each node becomes.
//!
//! Nothing travels faster than one cell a generation, so a square of side 2^n fixes its own central half 2^(n-2)
//! generations on. That is its RESULT. It is made from the RESULTs of smaller squares, and each node remembers its own.
//! Equal squares are the same node (see `quadtree`), so what has happened once, anywhere, is not worked out again.
//!
//! `result` is the recursion, `surround` fits it to a topology, and `pace` says how far to jump.

mod pace;
mod result;
mod surround;

pub(crate) use pace::FIRST_JUMP;
pub(crate) use result::{Halt, Watcher};
pub(crate) use surround::longest_jump;

use crate::kernel::Kernel;
use crate::model::schedule::next_jump;
use crate::model::topology::Topology;
use crate::quadtree::{Forest, Jump, Store};
use num_bigint::BigUint;
use pace::Pace;
use result::{Evolver, Workspace};
use std::ops::ControlFlow;

/// Only a very high tree needs more, and then readers of the cells need the room.
const LARGEST_KEPT_WORKSPACE: u64 = 1 << 20;

/// What Hashlife keeps between jumps, apart from the trees and their RESULTs.
pub(crate) struct Hashlife {
    topology: Topology,
    max_jump: u32,
    pace: Pace,
    workspace: Workspace,
}

impl Hashlife {
    /// No jump will be longer than 2^`max_jump` generations.
    pub fn new(topology: Topology, max_jump: Option<u32>) -> Self {
        Self { topology, max_jump: max_jump.unwrap_or(u32::MAX), pace: Pace::new(), workspace: Workspace::default() }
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
    pub fn jump(
        &mut self,
        forest: &mut Forest,
        jump: Jump,
        kernel: &Kernel,
        watcher: &mut Watcher,
    ) -> Result<(), Halt> {
        let (topology, k) = (self.topology, u32::from(jump.k));
        let (misses, collections) = (forest.store.counters.misses, forest.store.counters.collections);
        let is_futile = pace::futility(forest, k);

        let surrounded = forest.with_room(|store, _, layers| surround::surround(store, layers[0], topology, k))?;
        let mut watcher = |store: &Store| if is_futile(store) { ControlFlow::Break(()) } else { watcher(store) };
        let result = Evolver::new(forest, kernel, &mut self.workspace, &mut watcher).result(surrounded, jump);
        if self.workspace.bytes() > LARGEST_KEPT_WORKSPACE {
            self.workspace = Workspace::default();
            forest.store.note_workspace(0);
        }
        if matches!(result, Err(Halt::GivenUp)) && is_futile(&forest.store) {
            let budget = forest.store.budget();
            return Err(budget.shortage(budget.limit().saturating_add(1)).into());
        }
        forest.hold(result?);
        let landed = forest.edit(|store, result, _| Ok(vec![surround::unsurround(store, result, topology)?]));
        forest.release();
        landed?;

        let counters = &forest.store.counters;
        self.pace.note(k, counters.misses - misses, counters.collections - collections, topology);
        Ok(())
    }
}

#[test]
fn running_out_of_ids_collects_and_then_fails_cleanly() {
    use crate::model::{grid::Grid, rule::Rule, topology::Size};
    use crate::naive::{Board, contest_rule};
    use crate::{Error, Settings};

    let (start, size, settings) = (Board::soup(256, 256, 1), Size::new(256, 256).unwrap(), Settings::default());
    let run = |most_ids: usize| {
        let mut store = Store::new(&settings, &crate::memory::Budget::NONE);
        let tree = store.plant(&Grid::of_board(&start), size.corner()).unwrap();
        store.limit_ids(most_ids);
        let (mut forest, kernel) =
            (Forest::new(store, &[tree], settings.gc).unwrap(), Kernel::new(Rule::life(), settings.isa));
        let mut hashlife = Hashlife::new(Topology::Torus(size), None);
        let outcome =
            hashlife.jump(&mut forest, Jump { k: 8, odd: false }, &kernel, &mut |_| ControlFlow::Continue(()));
        let mut cells = Grid::small(size.bitmap_sides());
        forest.store.paint(forest.layers()[0], &mut cells, size.corner());
        (outcome, cells, forest.store.counters.collections)
    };
    let (outcome, cells, collections) = run(750);
    assert!(outcome.is_ok() && collections > 1, "{collections} collections");
    assert!(cells == Grid::of_board(&start.after(256, &contest_rule([2, 3, 3]))));
    let (outcome, cells, _) = run(150);
    assert!(
        matches!(outcome, Err(Halt::Failed(error)) if matches!(*error, Error::OutOfMemory { needed, limit } if needed > limit))
    );
    assert!(cells == Grid::of_board(&start));
}
