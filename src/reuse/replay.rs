//! A record's jumps again, with no cells, in several models of a store at once.
//!
//! Each model is a *lane*, whose time goes in *epochs*. One ends when it has used as many different RESULTs as a
//! collection keeps, and a RESULT is lost unless it was used in this epoch or the last. What is lost is made again from
//! the look-ups that made it in the record. That is done in batches, as Hashlife does it, for the order matters: one
//! square at a time would need up to five times the memory.

use super::Record;
use std::array::from_fn;
use std::ops::Range;

/// A byte for each fills a vector register.
pub(super) const LANES: usize = 16;
/// Below its cliff, a lane would take as long as the run itself does there. So the lowest is dropped whenever the replay
/// has made more than so many RESULTs for each that the record has so far, and a spare share of them all.
const MOST_MADE: u64 = 3;
const SPARE_SHARE: u64 = 16;
/// So many are made in a moment.
const LEAST_SPARE: u64 = 1 << 13;
/// A lane is not dropped until it has had so many tenths of the record's misses so far.
const TENTHS_OF_A_CLIFF: u64 = 22;
/// The counts of so many groups of look-ups fit in a byte.
const GROUPS_PER_COUNT: u32 = 28;
const NO_LOOKUPS: u32 = u32::MAX;

/// 1 for some lanes, and 0 for the others.
type Flags = [u8; LANES];
/// They are numbered round and round from 1. So after 255 a lost RESULT is briefly taken for a kept one, which is too
/// rare to matter.
type Epochs = [u8; LANES];

#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub misses: u64,
    /// If the lane was dropped, its misses then for each of the next lane's.
    pub excess: Option<f64>,
}

pub(super) struct Replay<'a> {
    record: &'a Record,
    /// For each RESULT: where its nine look-ups and its four start in the record, and when it was last used.
    parts: Vec<[u32; 2]>,
    last_used: Vec<Epochs>,
    /// The RESULTs that are being made, with the lanes that have lost each.
    making: Vec<(u32, Flags)>,
    width: usize,
    lanes: Lanes,
    /// RESULTs made for the first time, and for any lane at any time.
    firsts: u64,
    made: u64,
    /// What has been made beyond [`MOST_MADE`], and may be.
    allowance: u64,
}

/// From the smallest store to the largest.
struct Lanes {
    are_going: Flags,
    now: Epochs,
    before: Epochs,
    keeps_last_epoch: bool,
    /// The RESULTs that each epoch uses, and those that the present one has.
    epoch_sizes: [u64; LANES],
    used: [u64; LANES],
    outcomes: [Outcome; LANES],
    /// What is not yet in `used` and in the outcomes, from so many groups.
    uncounted: [[u8; LANES]; 2],
    groups: u32,
}

impl Lanes {
    /// Notes that some lanes use a RESULT, and returns those that had lost it.
    #[inline(always)]
    fn touch(&mut self, last_used: &mut Epochs, lanes: Flags) -> Flags {
        let last = *last_used;
        let is_new: Flags = from_fn(|lane| lanes[lane] & u8::from(last[lane] != self.now[lane]));
        *last_used = from_fn(|lane| last[lane] ^ (last[lane] ^ self.now[lane]) & lanes[lane].wrapping_neg());
        self.uncounted[0] = from_fn(|lane| self.uncounted[0][lane].wrapping_add(is_new[lane]));
        from_fn(|lane| is_new[lane] & u8::from(last[lane] != self.before[lane]))
    }

    /// Brings the counts up to date, and ends the epochs that are full.
    fn count(&mut self) {
        let [used, missed] = std::mem::take(&mut self.uncounted);
        for lane in 0..LANES {
            self.outcomes[lane].misses += u64::from(missed[lane]);
            self.used[lane] += u64::from(used[lane]);
            if self.used[lane] > self.epoch_sizes[lane] {
                let next = self.now[lane] % u8::MAX + 1;
                self.before[lane] = if self.keeps_last_epoch { self.now[lane] } else { next };
                (self.now[lane], self.used[lane]) = (next, 0);
            }
        }
        self.groups = 0;
    }
}

impl<'a> Replay<'a> {
    pub fn new(record: &'a Record, epoch_sizes: [u64; LANES], keeps_last_epoch: bool, width: usize) -> Self {
        let mut parts = vec![[NO_LOOKUPS; 2]; record.levels.len()];
        for (parent, positions) in record.groups().filter_map(|(parent, positions)| Some((parent?, positions))) {
            parts[parent][usize::from(positions.len() == 4)] = positions.start as u32;
        }
        let ([are_going, now, before], (used, outcomes, uncounted)) = ([[1; LANES]; 3], Default::default());
        let lanes =
            Lanes { are_going, now, before, keeps_last_epoch, epoch_sizes, used, outcomes, uncounted, groups: 0 };
        let last_used = vec![[0; LANES]; parts.len()];
        Self { record, parts, last_used, making: Vec::new(), width, lanes, firsts: 0, made: 0, allowance: 0 }
    }

    pub fn run(mut self) -> [Outcome; LANES] {
        for (_, root) in self.record.groups().filter(|(parent, _)| parent.is_none()) {
            self.look_up(root, [1; LANES]);
            self.make(0);
        }
        self.lanes.count();
        self.lanes.outcomes
    }

    /// Makes the RESULTs from some place in `making` on, and pops them.
    fn make(&mut self, first: usize) {
        let end = self.making.len();
        for (part, count) in [(0, 9), (1, 4)] {
            for index in first..end {
                let (result, lanes) = self.making[index];
                let start = self.parts[result as usize][part];
                if start != NO_LOOKUPS {
                    self.look_up(start as usize..start as usize + count, lanes);
                }
                let wanted = self.making.len() - end;
                if wanted >= self.width || wanted > 0 && index + 1 == end {
                    self.make(end);
                }
            }
        }
        // They may have taken many epochs.
        for index in first..end {
            let (result, lanes) = self.making[index];
            self.lanes.touch(&mut self.last_used[result as usize], lanes);
            self.end_group();
        }
        self.making.truncate(first);
    }

    /// Repeats a group of the record's look-ups in some lanes, and pushes the RESULTs that any of those has lost.
    #[inline(always)]
    fn look_up(&mut self, positions: Range<usize>, lanes: Flags) {
        let (lanes, first) = (from_fn(|lane| lanes[lane] & self.lanes.are_going[lane]), self.making.len());
        for lookup in &self.record.lookups[positions] {
            let last_used = &mut self.last_used[lookup.result()];
            self.firsts += u64::from(*last_used == [0; LANES]);
            let lost = self.lanes.touch(last_used, lanes);
            if lost != [0; LANES] {
                self.lanes.uncounted[1] = from_fn(|lane| self.lanes.uncounted[1][lane].wrapping_add(lost[lane]));
                self.making.push((lookup.result() as u32, lost));
            }
        }
        self.made += (self.making.len() - first) as u64;
        self.end_group();
    }

    #[inline(always)]
    fn end_group(&mut self) {
        self.lanes.groups += 1;
        if self.lanes.groups == GROUPS_PER_COUNT {
            self.lanes.count();
            self.drop_a_lane_if_dear();
        }
    }

    fn drop_a_lane_if_dear(&mut self) {
        let (Lanes { are_going, outcomes, .. }, firsts) = (&mut self.lanes, self.firsts);
        let overrun = self.made.saturating_sub(MOST_MADE * firsts);
        let spare = (self.parts.len() as u64 / SPARE_SHARE).max(LEAST_SPARE);
        if overrun > self.allowance + spare
            && let Some(lane) = are_going.iter().position(|&is_going| is_going == 1)
            && 10 * outcomes[lane].misses > TENTHS_OF_A_CLIFF * firsts
        {
            let next = outcomes.get(lane + 1).map_or(firsts, |next| next.misses);
            outcomes[lane].excess = Some(outcomes[lane].misses as f64 / next as f64);
            (are_going[lane], self.allowance) = (0, overrun);
        }
    }
}
