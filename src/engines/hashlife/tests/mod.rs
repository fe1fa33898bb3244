//! Tests of single jumps, and what those tests share.

mod mosaic;
mod streams;
mod textbook;
mod threads;

use super::threads::Thresholds;
use super::{Hashlife, JumpContext, JumpError, JumpMode, ThreadChoice};
use crate::Settings;
use crate::base::memory::Budget;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::Kernel;
use crate::model::automaton::System;
use crate::model::rule::Rule;
use crate::model::topology::{Size, Topology};
use crate::naive::{Board, live_neighbours};
use crate::quadtree::{Builder, Forest, Jump, Store};
use std::collections::BTreeSet;
use std::ops::ControlFlow;

/// Live cells, each as [y, x].
type Cells = BTreeSet<[i64; 2]>;

/// Chooses as many threads as there can be.
struct AllThreads;

impl ThreadChoice for AllThreads {
    fn choose(&mut self, most: usize) -> (usize, usize) {
        (most, usize::MAX)
    }

    fn record(&mut self, _: usize, _: f64) {}
}

/// A pattern, and all that is needed to make it jump.
struct Trial {
    forest: Forest,
    hashlife: Hashlife,
    kernel: Kernel,
    workers: WorkerPool,
}

impl Trial {
    /// Lowers the thresholds, so that even a small pattern is computed, collected and refilled by all the `threads`.
    fn new(cells: &Cells, rule: Rule, topology: Topology, threads: usize, settings: &Settings) -> Self {
        let mut trial = Self::with_usual_thresholds(cells, rule, topology, threads, settings);
        trial.hashlife.threads.thresholds = Thresholds { bytes_per_batched_square: 1 << 8, work_before_help: 1 << 6 };
        let task_sizes = &mut trial.forest.store.task_sizes;
        (task_sizes.refill, task_sizes.collection) = (1 << 8, 1 << 8);
        trial
    }

    fn with_usual_thresholds(
        cells: &Cells,
        rule: Rule,
        topology: Topology,
        threads: usize,
        settings: &Settings,
    ) -> Self {
        const FAR: i64 = 1 << 20;
        let mut builder = Builder::new(Store::new(settings, &Budget::new(settings.max_memory))).unwrap();
        cells.iter().for_each(|[y, x]| builder.add((x + FAR) as u64, (y + FAR) as u64, 1).unwrap());
        let (store, layers) = builder.finish(&[-FAR; 2].map(Into::into)).unwrap();
        Self {
            forest: Forest::new(store, &layers, settings.gc).unwrap(),
            hashlife: Hashlife::new(&System::of_rule(rule, topology), settings, Box::new(AllThreads)),
            kernel: Kernel::new(rule, settings.isa),
            workers: WorkerPool::with_exact_threads(threads),
        }
    }

    fn try_jump(
        &mut self,
        k: u16,
        as_streams: bool,
        mut gives_up: impl FnMut() -> bool + Send,
    ) -> Result<(), JumpError> {
        let context = JumpContext {
            base: &super::Bits(&self.kernel),
            kernel: &self.kernel,
            workers: &self.workers,
            has_watched_box: false,
            record: None,
        };
        let monitor = &mut |_| if gives_up() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        self.hashlife.jump(
            &mut self.forest,
            Jump { k, odd: false },
            if as_streams { JumpMode::Streams } else { JumpMode::Plain },
            context,
            monitor,
        )
    }

    fn jump(&mut self, k: u16, as_streams: bool) {
        assert!(self.try_jump(k, as_streams, || false).is_ok());
    }

    fn cells(&self) -> Cells {
        let mut cells = Cells::new();
        let mut add = |square: &crate::kernel::LeafBitmap, [left, top]: [i64; 2]| {
            let live = (0..1024).filter(|at| square.row(*at as usize / 32) >> (at % 32) & 1 == 1);
            cells.extend(live.map(|at| [top + at / 32, left + at % 32]));
            Ok(())
        };
        self.forest.store.for_each_leaf(self.forest.layers()[0], &mut add).unwrap();
        cells
    }
}

fn cells_of(board: &Board) -> Cells {
    let [left, top] = Size::new(board.width as u64, board.height as u64).unwrap().corner();
    board.live_cells().map(|(x, y)| [top + y as i64, left + x as i64]).collect()
}

/// Advances cells on the endless plane, one generation at a time.
fn naively(cells: &Cells, steps: u32, rule: &impl Fn([[bool; 3]; 3]) -> bool) -> Cells {
    (0..steps).fold(cells.clone(), |cells, _| {
        let mut around = crate::base::hash::new_map::<[i64; 2], [[bool; 3]; 3]>();
        for (&[y, x], at) in cells.iter().flat_map(|cell| (0..9).map(move |at| (cell, at))) {
            around.entry([y + 1 - at / 3, x + 1 - at % 3]).or_default()[at as usize / 3][at as usize % 3] = true;
        }
        around.into_iter().filter(|&(_, around)| rule(around)).map(|(cell, _)| cell).collect()
    })
}

fn high_life(cells: [[bool; 3]; 3]) -> bool {
    matches!((cells[1][1], live_neighbours(cells)), (_, 3) | (true, 2) | (false, 6))
}
