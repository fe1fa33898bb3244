//! A pass over tiles of bytes, which is always one step. Whatever is due is copied to a [`ByteGrid`] with its
//! surroundings, stepped there, and copied back.
//!
//! At a long range the surroundings of a single tile would be most of the work, so neighbouring tiles form a *group*,
//! which is stepped as one grid.
//!
//! [`ByteGrid`]: crate::kernel::states::ByteGrid

use super::bytes;
use super::costs::{byte_grid_load, threads};
use super::lattice::{Place, area_of, part_of};
use super::store::{ThreadWork, Tiles};
use super::view::TileView;
use crate::base::error::Result;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::states::Stepper;
use crate::kernel::tile::{HEIGHT, TilePart, TileRows};
use crate::model::rect64::Rect64;
use crate::model::symmetry::Symmetry;
use smallvec::SmallVec;

/// A group's side is about this many times the range. Larger groups spend less on their surroundings, but step more
/// cells that are not due.
const SIDE_PER_RANGE: usize = 8;
/// The most cells along a side of a group, which bounds the memory that its byte grid takes.
const LONGEST_SIDE: usize = 2048;

/// A tile that is due to be stepped.
struct Job<'a> {
    /// The group that the tile is stepped with.
    group: Place,
    tile: u32,
    /// The area that the tile covers.
    own: Rect64,
    due: Rect64,
    /// The tile's cells of one pass ago, which are written over.
    old: &'a mut [TileRows],
}

/// Returns the smallest area around all that is due in a group.
#[inline]
fn hull(jobs: &[Job]) -> Rect64 {
    jobs.iter().map(|job| job.due).reduce(Rect64::union).expect("a group has a tile")
}

impl Tiles {
    /// Steps whatever is due in tiles of bytes. Returns the work in whole tiles, and the number of threads that did it.
    #[inline]
    pub(super) fn step_byte_tiles(
        &mut self,
        odd: bool,
        stepper: &Stepper,
        workers: &WorkerPool,
    ) -> Result<(f64, usize)> {
        let Self { lattice, ids, places, slots, now, before, stepping, per_thread, .. } = self;
        let (view, mut jobs) = (
            TileView { lattice, ids, places, slots: *slots, rows: &now.rows, used: [&now.used, &before.used] },
            SmallVec::new(),
        );
        view.add_jobs(stepping, &mut before.rows, stepper.range, &mut jobs);
        let (mut cells, mut largest, mut count) = (0, self.largest_grid, 0);
        for byte_grid in jobs.chunk_by(|a, b| a.group == b.group).map(|jobs| hull(jobs).grown(stepper.range as i64)) {
            (largest, cells, count) = (
                [0, 1].map(|axis| largest[axis].max(byte_grid.sides()[axis])),
                cells + byte_grid.cell_count(),
                count + 1,
            );
        }
        let load = byte_grid_load(count, cells);
        let threads = if count > 1 { threads(load, self.pass_seconds, workers).min(count) } else { 1 };
        if largest != self.largest_grid || threads > per_thread.len() {
            self.grid_room.resize(threads.max(per_thread.len()) as u64 * stepper.scratch_bytes(largest))?;
            self.largest_grid = largest;
            per_thread.resize_with(per_thread.len().max(threads), ThreadWork::default);
        }
        let groups = jobs.chunk_by_mut(|a, b| a.group == b.group);
        if threads == 1 {
            groups.for_each(|jobs| view.step_group(jobs, odd, stepper, &mut per_thread[0]));
        } else {
            let mut groups = Vec::from_iter(groups);
            let mut work = Vec::from_iter(groups.chunks_mut(count.div_ceil(threads)).zip(per_thread));
            workers.for_each(&mut work, |_, (groups, thread_work)| {
                groups.iter_mut().for_each(|jobs| view.step_group(jobs, odd, stepper, thread_work))
            });
        }
        Ok((load, threads))
    }
}

impl TileView<'_> {
    /// Appends a job for each of `tiles`, which must be in increasing order, so that each group's jobs are adjacent.
    #[inline]
    fn add_jobs<'a>(
        &self,
        tiles: &[(u32, TilePart)],
        mut old: &'a mut [TileRows],
        range: usize,
        jobs: &mut SmallVec<[Job<'a>; 4]>,
    ) {
        let (side, mut next) = (((SIDE_PER_RANGE * range).min(LONGEST_SIDE) / HEIGHT).max(3) as i64, 0);
        jobs.reserve(tiles.len());
        for &(tile, due) in tiles {
            let (place, skipped) = (self.places[tile as usize], (tile - next) as usize * self.slots);
            let (old, own) = (old.split_off_mut(..skipped + self.slots).expect("it exists"), self.lattice.area(place));
            // Patterns tend to start near (0, 0), and should not lie across four groups there.
            let group = if range == 1 { place } else { place.map(|at| (at + side / 3).div_euclid(side)) };
            jobs.push(Job { group, tile, own, due: area_of(own, due), old: &mut old[skipped..] });
            next = tile + 1;
        }
        if range > 1 {
            jobs.sort_unstable_by_key(|job| job.group);
        }
    }

    /// Steps one group, and records the changes and the area that they can reach.
    #[inline]
    fn step_group(
        &self,
        jobs: &mut [Job],
        odd: bool,
        stepper: &Stepper,
        ThreadWork { scratch, changes, reached, .. }: &mut ThreadWork,
    ) {
        let Some(due) = self.worth_stepping(jobs, stepper) else { return };
        let (area, &Job { tile, own, .. }) = (due.grown(stepper.range as i64), &jobs[0]);
        let mut byte_grid = stepper.blank_grid(area.sides(), scratch);
        if own.contains(area) {
            bytes::copy(
                bytes::byte_grid(self.cells(tile)).at(area.relative_to(own.start).start),
                byte_grid,
                area.sides(),
                Symmetry::IDENTITY,
            );
        } else {
            self.for_each_copy(area, |tile, own, part, motion| {
                if self.used[0].get(tile as usize).is_some_and(|used| used.rows == 0) {
                    return;
                }
                let (from, to) = (
                    bytes::byte_grid(self.cells(tile)).at(part.relative_to(own.start).start),
                    motion.of_area(part).relative_to(area.start),
                );
                bytes::copy(from, byte_grid.at(to.start), part.sides(), motion.symmetry);
            });
        }
        let (new, mut all) = (stepper.step_grid(area.sides(), odd, scratch), None::<Rect64>);
        for job in jobs {
            let Some(part) = job.due.intersection(due) else { continue };
            let (new, mut old) = (new.at(part.relative_to(due.start).start), bytes::byte_grid_mut(job.old));
            if let Some(changed) = bytes::overwrite(new, old.at(part.relative_to(job.own.start).start), part.sides()) {
                let changed = changed.moved(part.start);
                changes.push((job.tile, part_of(job.own, changed)));
                all = Some(all.map_or(changed, |all| all.union(changed)));
            }
        }
        reached.extend(all.map(|all| (tile, all.grown(stepper.range as i64))));
    }

    /// Returns the part of a group's due area in which there may be anything to write. At a long range, much of that
    /// area may be empty, and too far from all live cells for a birth.
    #[inline]
    fn worth_stepping(&self, jobs: &[Job], stepper: &Stepper) -> Option<Rect64> {
        let (due, Some(birth_range)) = (hull(jobs), stepper.birth_range()) else { return Some(hull(jobs)) };
        let used = |state: usize, tile: u32, own: Rect64| {
            Some(self.used[state][tile as usize]).filter(|part| part.rows != 0).map(|part| area_of(own, part))
        };
        let mut relevant = jobs.iter().filter_map(|job| used(1, job.tile, job.own)).reduce(Rect64::union);
        self.for_each_copy(due.grown(stepper.range as i64), |tile, own, _, motion| {
            let near = used(0, tile, own).map(|used| motion.of_area(used).grown(birth_range as i64));
            relevant = near.into_iter().chain(relevant).reduce(Rect64::union);
        });
        relevant?.intersection(due)
    }
}
