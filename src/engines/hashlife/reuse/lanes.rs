//! Models of stores of several sizes, which are run side by side in the lanes of a vector register.
//!
//! A model holds no nodes. It only says whether a RESULT would still be in the store. Its time passes in *epochs*, and
//! an epoch ends when it has used as many different RESULTs as would fill its share of the store. A RESULT is *lost*
//! unless it was used in the present epoch or the one before.

use std::array::from_fn;

pub(super) const LANES: usize = 16;

/// A set of lanes, with all ones for each member and 0 for the others.
pub(super) type Flags = [u8; LANES];
/// An epoch for each lane. Epochs are numbered from 1 to 255 and then from 1 again. So a RESULT that was lost long ago
/// is sometimes taken to be kept, but too seldom to matter.
pub(super) type Epochs = [u8; LANES];

/// The models, in order from the smallest store to the largest.
pub(super) struct Lanes {
    /// The lanes that are in use and have not been dropped.
    pub are_going: Flags,
    pub misses: [u64; LANES],
    now: Epochs,
    before: Epochs,
    /// Whether the RESULTs of the previous epoch are kept. If not, a RESULT is lost as soon as its epoch ends.
    keeps_last_epoch: bool,
    /// How many different RESULTs each lane's epochs may use.
    epoch_sizes: [i32; LANES],
    /// How many more the present epoch may use.
    room: [i32; LANES],
}

/// The counts of up to 255 look-ups, during which no epoch ends.
pub(super) struct Tally {
    are_going: Flags,
    now: Epochs,
    before: Epochs,
    /// How many RESULTs were used for the first time in this epoch.
    pub used: [u8; LANES],
    /// How many of those had been lost.
    pub missed: [u8; LANES],
}

impl Tally {
    /// Records that some `lanes` want a RESULT, given the epochs when it was `last_used`. Returns those that had lost
    /// it.
    #[inline(always)]
    pub fn look_up(&mut self, last_used: &mut Epochs, lanes: Flags) -> Flags {
        let (last, lanes): (_, Flags) = (*last_used, from_fn(|lane| lanes[lane] & self.are_going[lane]));
        let is_not = |epochs: Epochs, lane: usize| if last[lane] == epochs[lane] { 0 } else { u8::MAX };
        let is_new: Flags = from_fn(|lane| lanes[lane] & is_not(self.now, lane));
        let is_lost: Flags = from_fn(|lane| is_new[lane] & is_not(self.before, lane));
        *last_used = from_fn(|lane| last[lane] & !is_new[lane] | self.now[lane] & is_new[lane]);
        self.used = from_fn(|lane| self.used[lane].wrapping_sub(is_new[lane]));
        self.missed = from_fn(|lane| self.missed[lane].wrapping_sub(is_lost[lane]));
        is_lost
    }
}

impl Lanes {
    /// Gives the last lanes these `epoch_sizes`, and leaves any others idle.
    pub fn new(epoch_sizes: &[i32], keeps_last_epoch: bool) -> Self {
        let size = |lane: usize| (lane + epoch_sizes.len()).checked_sub(LANES).map(|index| epoch_sizes[index]);
        let are_going = from_fn(|lane| if size(lane).is_some() { u8::MAX } else { 0 });
        let ([now, before], [epoch_sizes, room]) = ([[1; LANES]; 2], [from_fn(|lane| size(lane).unwrap_or(0)); 2]);
        Self { are_going, misses: [0; LANES], now, before, keeps_last_epoch, epoch_sizes, room }
    }

    pub fn tally(&self) -> Tally {
        Tally { are_going: self.are_going, now: self.now, before: self.before, used: [0; LANES], missed: [0; LANES] }
    }

    /// Adds the counts of a [`Tally`], and ends the epochs that are full.
    #[inline(never)]
    pub fn count(&mut self, used: [u8; LANES], missed: [u8; LANES]) {
        self.misses = from_fn(|lane| self.misses[lane] + u64::from(missed[lane]));
        self.room = from_fn(|lane| self.room[lane] - i32::from(used[lane]));
        if self.room.iter().fold(0, |signs, room| signs | room) >= 0 {
            return;
        }
        for (lane, room) in self.room.iter_mut().enumerate().filter(|(_, room)| **room < 0) {
            let next = self.now[lane] % u8::MAX + 1;
            self.before[lane] = if self.keeps_last_epoch { self.now[lane] } else { next };
            (self.now[lane], *room) = (next, self.epoch_sizes[lane]);
        }
    }
}
