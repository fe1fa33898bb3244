//! Advances the tiles, pass by pass. Each pass steps the parts that are due, and then wakes whatever their changes can
//! reach, which is due in the next.

use super::costs::{best_pass, threads};
use super::lattice::area_of;
use super::store::{PassChoice, ThreadWork, Tiles};
use super::view::TileView;
use crate::base::error::Result;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::LANES;
use crate::kernel::states::Stepper;
use crate::kernel::tile::{HEIGHT, TilePass};
use crate::model::rect64::Rect64;

/// The length of passes is chosen again once the activity has fallen or risen by one of these factors. Choosing more
/// often follows the pattern more closely, but each change of length wakes every tile.
const FALL: f64 = 0.8;
const RISE: f64 = 1.25;

impl Tiles {
    /// Chooses the length of passes, for cells that are read every `gap` steps.
    pub fn choose_pass_length(&mut self, gap: u64, stepper: &Stepper) {
        let (tiles, PassChoice { gap: old_gap, activity, steps }) = (self.len() as f64, self.choice);
        let awake = self.activity.unwrap_or(tiles).max(1.0);
        if gap != old_gap || !(FALL * activity..RISE * activity).contains(&awake) {
            self.choice = PassChoice {
                gap,
                activity: awake,
                steps: best_pass(tiles, awake, gap, self.lattice.longest_pass, steps, stepper).0,
            };
        }
    }

    /// Takes `steps` steps from an `odd` or an even generation, in passes of the length that
    /// [`Self::choose_pass_length`] chose. Returns the steps taken, which are fewer if memory runs out. It fails only
    /// if it could take none.
    pub fn advance(&mut self, steps: u64, odd: bool, stepper: &Stepper, workers: &WorkerPool) -> Result<u64> {
        self.claim_room()?;
        let mut done = 0;
        while done < steps {
            let length = (steps - done).min(self.choice.steps as u64);
            if length as usize != self.streak.steps {
                self.restart_passes(length as usize, stepper);
            }
            let passed =
                self.memory_error.take().map_or_else(|| self.pass(odd != (done % 2 == 1), stepper, workers), Err);
            if let Err(error) = passed {
                // Some changes have not woken what they reach, so the next pass must wake everything.
                self.streak.steps = 0;
                return if done > 0 { Ok(done) } else { Err(error) };
            }
            done += length;
            // If every tile is asleep, each pair of passes changes nothing and can be skipped.
            if self.stepping.is_empty() {
                done = steps - (steps - done) % (2 * length);
            }
        }
        Ok(done)
    }

    /// Makes one pass: steps whatever is due, and wakes whatever the changes can reach.
    fn pass(&mut self, odd: bool, stepper: &Stepper, workers: &WorkerPool) -> Result<()> {
        self.stepping.clear();
        self.awake.drain().for_each(|tile| self.stepping.push((tile, std::mem::take(&mut self.due[tile as usize]))));
        let (load, threads) = if stepper.is_circuit() {
            self.step_bit_tiles(odd, stepper, workers)
        } else {
            self.step_byte_tiles(odd, stepper, workers)?
        };
        std::mem::swap(&mut self.now, &mut self.before);
        self.streak.passes += 1;
        if self.streak.passes == 1 {
            // This pass did not write over a real earlier generation, so being unchanged is no reason to sleep.
            (0..self.stepping.len()).for_each(|at| self.wake(self.stepping[at].0, self.stepping[at].1));
        }
        let (mut per_thread, reach) = (std::mem::take(&mut self.per_thread), self.streak.steps * stepper.range);
        for ThreadWork { changes, reached, .. } in &mut per_thread[..threads] {
            for (tile, changed) in changes.drain(..) {
                self.now.bit_counts.mark_stale(tile);
                if stepper.is_circuit() {
                    self.wake_around(tile, changed, reach);
                } else if !self.now.used.is_empty() {
                    let most = area_of(Rect64::default(), changed.with(self.now.used[tile as usize]));
                    self.now.used[tile as usize] = self.used_within(tile, most);
                }
            }
            reached.drain(..).for_each(|(tile, area)| self.wake_near(tile, area));
        }
        self.per_thread = per_thread;
        if self.streak.passes > 2 {
            self.activity = Some(load);
        }
        if self.len() >= self.cleanup_at {
            self.remove_empty_tiles();
        }
        Ok(())
    }

    /// Steps whatever is due under a circuit. Returns the work in whole tiles, and the number of threads that did it.
    fn step_bit_tiles(&mut self, odd: bool, Stepper { kernel, .. }: &Stepper, workers: &WorkerPool) -> (f64, usize) {
        let Self { lattice, ids, places, slots, infos, now, before, stepping, per_thread, streak, .. } = self;
        // A tile costs one unit for each band of eight rows that is due, and about one more for fetching its
        // surroundings.
        let bands: usize = stepping.iter().map(|(_, due)| due.bands()).map(|[first, end]| end - first + 1).sum();
        let load = bands as f64 / (HEIGHT / LANES + 1) as f64;
        let threads = threads(load, self.pass_seconds, workers);
        per_thread.resize_with(per_thread.len().max(threads), ThreadWork::default);
        let (view, mut rest) =
            (TileView { lattice, ids, places, slots: *slots, rows: &now.rows, used: [&[]; 2] }, &mut before.rows[..]);
        let surroundings = &|tile, layer| view.surroundings(tile, layer);
        let work = stepping.chunks(stepping.len().div_ceil(threads).max(1)).zip(per_thread).rev();
        let passes = work.map(|(tiles, ThreadWork { bit_scratch: scratch, changes, .. })| {
            let to = rest.split_off_mut(tiles[0].0 as usize * view.slots..).unwrap_or_default();
            TilePass { infos, from: view.rows, tiles, to, steps: streak.steps, odd, surroundings, scratch, changes }
        });
        if threads == 1 {
            passes.for_each(|pass| kernel.step_tiles(pass));
        } else {
            let mut passes: Vec<_> = passes.map(Some).collect();
            workers.for_each(&mut passes, |_, pass| pass.take().into_iter().for_each(|pass| kernel.step_tiles(pass)));
        }
        (load, threads)
    }
}
