//! Builds a tree from live cells that come in any order, and may be repeated.
//!
//! The quadtree's [`Builder`] wants its cells in reading order. A list of all the cells would take many times the
//! memory of their tree, so they are sorted and handed over one batch at a time.

use crate::base::error::{Error, Result};
use crate::base::memory::BudgetVec;
use crate::quadtree::{Builder, CellRun, LONGEST_EXTENT, Store, Tree};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// A batch takes the memory limit divided by this. Larger batches leave less room for the tree, but fewer need merging.
const BATCHES_IN_LIMIT: u64 = 16;
/// The least and the greatest capacity of a batch, in runs of cells, whatever the memory limit is.
const BATCH_RUNS: [u64; 2] = [1 << 14, 1 << 21];

/// Collects live cells in any order, and makes a tree of them.
pub(crate) struct UnorderedBuilder {
    builder: Builder,
    /// The north-west corner of the last batch, which is where `builder` counts from.
    start: [BigInt; 2],
    /// The point from which the runs in `batch` are counted. It is far to the north-west of the first cell, so that
    /// their coordinates are not negative.
    origin: Option<[BigInt; 2]>,
    batch: BudgetVec<CellRun>,
    /// The number of runs at which the batch is full.
    most_runs: usize,
}

impl UnorderedBuilder {
    pub fn new(store: Store) -> Result<Self> {
        let most_runs =
            (store.limit() / BATCHES_IN_LIMIT / size_of::<CellRun>() as u64).clamp(BATCH_RUNS[0], BATCH_RUNS[1]);
        let (batch, builder) = (BudgetVec::new(store.budget()), Builder::new(store)?);
        Ok(Self { builder, start: Default::default(), origin: None, batch, most_runs: most_runs as usize })
    }

    /// Adds the live cell at `base` plus `offset`.
    pub fn add(&mut self, base: &[BigInt; 2], offset: [u64; 2]) -> Result<()> {
        let origin = self.origin.get_or_insert_with(|| base.each_ref().map(|at| at - LONGEST_EXTENT / 2));
        let place =
            |axis: usize| (&base[axis] - &origin[axis] + offset[axis]).to_u64().filter(|&at| at < LONGEST_EXTENT);
        let (x, y) = place(0).zip(place(1)).ok_or_else(|| Error::too_large("this cell is over 2^61 from the first"))?;
        match self.batch.last_mut() {
            Some(run) if (run.x + run.length, run.y) == (x, y) => run.length += 1,
            _ => self.batch.push(CellRun { y, x, length: 1 })?,
        }
        if self.batch.len() < self.most_runs { Ok(()) } else { self.flush_batch() }
    }

    /// Returns the store and the layers of all the cells that were added.
    pub fn finish(mut self) -> Result<(Store, Vec<Tree>)> {
        self.flush_batch()?;
        drop(self.batch);
        self.builder.finish(&self.start)
    }

    /// Sorts the batch, merges the runs that touch or overlap, and moves them into the builder.
    fn flush_batch(&mut self) -> Result<()> {
        let Self { builder, start, origin: Some(origin), batch, .. } = self else { return Ok(()) };
        batch.sort_unstable();
        batch.as_vec().dedup_by(|next, run| {
            let touches = next.y == run.y && next.x <= run.x + run.length;
            if touches {
                run.length = run.length.max(next.x + next.length - run.x);
            }
            touches
        });
        let Some((left, top)) = batch.iter().map(|run| run.x).min().zip(batch.first().map(|run| run.y)) else {
            return Ok(());
        };
        *start = [&origin[0] + left, &origin[1] + top];
        builder.start_at(start)?;
        batch.as_vec().drain(..).try_for_each(|run| builder.add(run.x - left, run.y - top, run.length))
    }
}
