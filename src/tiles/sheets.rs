//! A pass under a table or a long range: what is due is cut out with its surroundings, stepped on a sheet of bytes, and
//! put back.

use super::costs::{sheet_load, threads};
use super::lattice::{Place, area_of};
use super::{Share, Tiles, View};
use crate::error::Result;
use crate::kernel::states::Stepper;
use crate::kernel::tile::{HALO, HEIGHT, Part, Rows};
use crate::kernel::{Cutout, LANES, Task, Vector};
use crate::model::area::Area;
use crate::workers::Workers;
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
    due: Part,
    /// Its layers of one pass ago, which are written over.
    old: &'a mut [Rows],
}

/// The tiles along the side of a group.
fn group_side(range: usize) -> i64 {
    if range == 1 { 1 } else { ((SIDE_PER_RANGE * range).min(LONGEST_SIDE) / HEIGHT).max(3) as i64 }
}

impl View<'_> {
    /// The jobs for some tiles, which are in increasing order, by their groups.
    #[inline]
    fn jobs<'a>(&self, tiles: &[(u32, Part)], mut old: &'a mut [Rows], range: usize) -> SmallVec<[Job<'a>; 4]> {
        let (side, mut next) = (group_side(range), 0);
        let job = |&(tile, due): &(u32, Part)| {
            let (place, skipped) = (self.places[tile as usize], (tile - next) as usize * self.layers);
            let (old, own) = (old.split_off_mut(..skipped + self.layers).expect("it exists"), self.lattice.area(place));
            next = tile + 1;
            let group = if side == 1 { place } else { place.map(|at| at.div_euclid(side)) };
            Job { group, tile, own, due, old: &mut old[skipped..] }
        };
        let mut jobs = SmallVec::from_iter(tiles.iter().map(job));
        if side > 1 {
            jobs.sort_unstable_by_key(|job: &Job| job.group);
        }
        jobs
    }

    /// Steps one group.
    #[inline]
    fn step_group(&self, jobs: &mut [Job], odd: bool, stepper: &Stepper, share: &mut Share) {
        let (due, Share { scratch, cutouts: [old, new], changes, stirred, .. }) = (hull(jobs), share);
        let (isa, range) = (stepper.kernel.isa(), stepper.range as i64);
        self.cut_out(due.grown(range), old, isa);
        new.clear(due, self.layers);
        // At a long range, much of what is due may be too far from all cells for a birth.
        let lively = match stepper.birth_range() {
            Some(range) => old.bounds().and_then(|bounds| bounds.grown(range as i64).intersection(due)),
            None => Some(due),
        };
        if let Some(mut lively) = lively {
            lively.start[0] -= (lively.start[0] - due.start[0]) % 64;
            stepper.step_sheet(old, lively, odd, scratch, new);
        }
        let tile = jobs[0].tile;
        let changed = isa.run(PutBack { new, jobs, changes });
        stirred.extend(changed.map(|area| (tile, area.grown(range))));
    }
}

/// Writes what is due over the old cells, notes the `changes`, and returns an area around them all.
struct PutBack<'a, 'b> {
    new: &'a Cutout,
    jobs: &'a mut [Job<'b>],
    changes: &'a mut Vec<(u32, Part)>,
}

impl Task for PutBack<'_, '_> {
    type Output = Option<Area>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Option<Area> {
        let (Self { new, jobs, changes }, mut all) = (self, None::<Area>);
        for &mut Job { tile, own, due, ref mut old, .. } in jobs {
            let (mut anywhere, mut rows, [first, end]) = (V::splat(0), 0, due.bands());
            for band in first..end {
                let mut is_due = [0; LANES];
                for (lane, bits) in is_due.iter_mut().enumerate() {
                    *bits = if due.rows >> (LANES * band + lane) & 1 == 1 { due.columns } else { 0 };
                }
                let (corner, mut changed) =
                    ([own.start[0] - HALO as i64, own.start[1] + (LANES * band) as i64], V::splat(0));
                for (layer, old) in old.iter_mut().enumerate() {
                    let flips = new.get::<V>(layer, corner).xor(old[band].get()).and(V::load(&is_due));
                    let cells = flips.xor(old[band].get());
                    old[band].set(cells);
                    changed = changed.or(flips);
                }
                (anywhere, rows) = (anywhere.or(changed), rows | u64::from(changed.lanes_in_use()) << (LANES * band));
            }
            if rows != 0 {
                let changed = Part { columns: anywhere.any_lane(), rows };
                changes.push((tile, changed));
                all = Some(all.unwrap_or(area_of(own, changed)).hull(area_of(own, changed)));
            }
        }
        all
    }
}

/// The least area around what is due in a group.
#[inline]
fn hull(jobs: &[Job]) -> Area {
    jobs.iter().map(|job| area_of(job.own, job.due)).reduce(Area::hull).expect("a group has a tile")
}

impl Tiles {
    /// Steps what is due, and returns the work in whole tiles and the threads that shared it.
    pub(super) fn step_sheets(&mut self, odd: bool, stepper: &Stepper, workers: &Workers) -> Result<(f64, usize)> {
        let Self { lattice, ids, places, layers, now, before, stepping, shares, .. } = self;
        let view = View { lattice, ids, places, layers: *layers, rows: &now.rows };
        let mut jobs = view.jobs(stepping, &mut before.rows, stepper.range);
        let (mut load, mut largest, mut count) = (0.0, [0; 2], 0);
        for sheet in jobs.chunk_by(|a, b| a.group == b.group).map(|jobs| hull(jobs).grown(stepper.range as i64)) {
            load += sheet_load(sheet);
            (largest, count) = ([0, 1].map(|axis| largest[axis].max(sheet.sides()[axis])), count + 1);
        }
        let threads = threads(load, self.pass_seconds, workers).min(count).max(1);
        shares.resize_with(shares.len().max(threads), Share::default);
        if (0..2).any(|axis| largest[axis] > self.largest_sheet[axis]) || threads > 1 {
            self.largest_sheet = [0, 1].map(|axis| largest[axis].max(self.largest_sheet[axis]));
            self.sheet_room.resize(shares.len() as u64 * stepper.scratch_bytes(self.largest_sheet))?;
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
