//! A pass over tiles of bytes: what is due is copied to a sheet with its surroundings, stepped there, and copied back.

use super::costs::{sheet_load, threads};
use super::lattice::{Place, area_of, part_of};
use super::{Share, Tiles, View, bytes};
use crate::base::error::Result;
use crate::base::workers::Workers;
use crate::kernel::states::Stepper;
use crate::kernel::tile::{HEIGHT, Part, Rows};
use crate::model::area::{Area, Symmetry};
use smallvec::SmallVec;

/// A sheet has about this many cells along a side for each of the range, so that its surroundings are a small share.
const SIDE_PER_RANGE: usize = 8;
const LONGEST_SIDE: usize = 2048;

/// A tile that is due.
struct Job<'a> {
    /// The tiles of a group share a sheet.
    group: Place,
    tile: u32,
    own: Area,
    due: Area,
    /// Its cells of one pass ago, which are written over.
    old: &'a mut [Rows],
}

/// The least area around what is due in a group.
#[inline]
fn hull(jobs: &[Job]) -> Area {
    jobs.iter().map(|job| job.due).reduce(Area::hull).expect("a group has a tile")
}

impl Tiles {
    /// Steps what is due, and returns the work in whole tiles and the threads that shared it.
    #[inline]
    pub(super) fn step_sheets(&mut self, odd: bool, stepper: &Stepper, workers: &Workers) -> Result<(f64, usize)> {
        let Self { lattice, ids, places, slots, now, before, stepping, shares, .. } = self;
        let (view, mut jobs) = (
            View { lattice, ids, places, slots: *slots, rows: &now.rows, used: [&now.used, &before.used] },
            SmallVec::new(),
        );
        view.add_jobs(stepping, &mut before.rows, stepper.range, &mut jobs);
        let (mut cells, mut largest, mut count) = (0, self.largest_sheet, 0);
        for sheet in jobs.chunk_by(|a, b| a.group == b.group).map(|jobs| hull(jobs).grown(stepper.range as i64)) {
            (largest, cells, count) =
                ([0, 1].map(|axis| largest[axis].max(sheet.sides()[axis])), cells + sheet.cells(), count + 1);
        }
        let load = sheet_load(count, cells);
        let threads = if count > 1 { threads(load, self.pass_seconds, workers).min(count) } else { 1 };
        if largest != self.largest_sheet || threads > shares.len() {
            self.sheet_room.resize(threads.max(shares.len()) as u64 * stepper.scratch_bytes(largest))?;
            self.largest_sheet = largest;
            shares.resize_with(shares.len().max(threads), Share::default);
        }
        let groups = jobs.chunk_by_mut(|a, b| a.group == b.group);
        if threads == 1 {
            groups.for_each(|jobs| view.step_group(jobs, odd, stepper, &mut shares[0]));
        } else {
            let mut groups = Vec::from_iter(groups);
            let mut work = Vec::from_iter(groups.chunks_mut(count.div_ceil(threads)).zip(shares));
            workers.for_each(&mut work, |_, (groups, share)| {
                groups.iter_mut().for_each(|jobs| view.step_group(jobs, odd, stepper, share))
            });
        }
        Ok((load, threads))
    }
}

impl View<'_> {
    /// Lists the jobs for some tiles, which are in increasing order, by their groups.
    #[inline]
    fn add_jobs<'a>(
        &self,
        tiles: &[(u32, Part)],
        mut old: &'a mut [Rows],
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

    #[inline]
    fn step_group(
        &self,
        jobs: &mut [Job],
        odd: bool,
        stepper: &Stepper,
        Share { scratch, changes, stirred, .. }: &mut Share,
    ) {
        let Some(due) = self.worth_stepping(jobs, stepper) else { return };
        let (area, &Job { tile, own, .. }) = (due.grown(stepper.range as i64), &jobs[0]);
        let mut sheet = stepper.blank_sheet(area.sides(), scratch);
        if own.contains(area) {
            bytes::copy(
                bytes::sheet(self.cells(tile)).at(area.from(own.start).start),
                sheet,
                area.sides(),
                Symmetry::NONE,
            );
        } else {
            self.for_each_shown(area, |tile, own, part, motion| {
                if self.used[0].get(tile as usize).is_some_and(|used| used.rows == 0) {
                    return;
                }
                let (from, to) = (
                    bytes::sheet(self.cells(tile)).at(part.from(own.start).start),
                    motion.of_area(part).from(area.start),
                );
                bytes::copy(from, sheet.at(to.start), part.sides(), motion.symmetry);
            });
        }
        let (new, mut all) = (stepper.step_sheet(area.sides(), odd, scratch), None::<Area>);
        for job in jobs {
            let Some(part) = job.due.intersection(due) else { continue };
            let (new, mut old) = (new.at(part.from(due.start).start), bytes::sheet_mut(job.old));
            if let Some(changed) = bytes::overwrite(new, old.at(part.from(job.own.start).start), part.sides()) {
                let changed = changed.moved(part.start);
                changes.push((job.tile, part_of(job.own, changed)));
                all = Some(all.map_or(changed, |all| all.hull(changed)));
            }
        }
        stirred.extend(all.map(|all| (tile, all.grown(stepper.range as i64))));
    }

    /// At a long range, much of what is due may be empty, and too far from other cells for a birth.
    #[inline]
    fn worth_stepping(&self, jobs: &[Job], stepper: &Stepper) -> Option<Area> {
        let (due, Some(birth_range)) = (hull(jobs), stepper.birth_range()) else { return Some(hull(jobs)) };
        let used = |state: usize, tile: u32, own: Area| {
            Some(self.used[state][tile as usize]).filter(|part| part.rows != 0).map(|part| area_of(own, part))
        };
        let mut lively = jobs.iter().filter_map(|job| used(1, job.tile, job.own)).reduce(Area::hull);
        self.for_each_shown(due.grown(stepper.range as i64), |tile, own, _, motion| {
            let near = used(0, tile, own).map(|used| motion.of_area(used).grown(birth_range as i64));
            lively = near.into_iter().chain(lively).reduce(Area::hull);
        });
        lively?.intersection(due)
    }
}
