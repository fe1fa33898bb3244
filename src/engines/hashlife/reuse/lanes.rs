//! Models of stores of several sizes, side by side in a vector register.
//!
//! Each is a *lane*, whose time goes in *epochs*. One ends when it has used as many different RESULTs as fill its share
//! of the store, and a RESULT is lost unless it was used in this epoch or the last.

use std::array::from_fn;

pub(super) const LANES: usize = 16;

/// All ones for some lanes, and 0 for the others.
pub(super) type Flags = [u8; LANES];
/// They are numbered round and round from 1. So after 255 a lost RESULT is briefly taken for a kept one, which is too
/// rare to matter.
pub(super) type Epochs = [u8; LANES];

/// From the smallest store to the largest.
pub(super) struct Lanes {
    pub are_going: Flags,
    pub misses: [u64; LANES],
    now: Epochs,
    before: Epochs,
    /// If not, a RESULT is lost as soon as its epoch ends.
    keeps_last_epoch: bool,
    /// The RESULTs that each epoch uses, and those that the present one has yet to.
    epoch_sizes: [i32; LANES],
    room: [i32; LANES],
}

/// Up to 255 look-ups, during which no epoch ends.
pub(super) struct Tally {
    are_going: Flags,
    now: Epochs,
    before: Epochs,
    /// The RESULTs that were new to this epoch, and those of them that had been lost.
    pub used: [u8; LANES],
    pub missed: [u8; LANES],
}

impl Tally {
    /// Records that some lanes want a RESULT, and returns those that had lost it.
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
    /// The last lanes have these epochs, and any others are idle.
    pub fn new(epoch_sizes: &[i32], keeps_last_epoch: bool) -> Self {
        let size = |lane: usize| (lane + epoch_sizes.len()).checked_sub(LANES).map(|index| epoch_sizes[index]);
        let are_going = from_fn(|lane| if size(lane).is_some() { u8::MAX } else { 0 });
        let ([now, before], [epoch_sizes, room]) = ([[1; LANES]; 2], [from_fn(|lane| size(lane).unwrap_or(0)); 2]);
        Self { are_going, misses: [0; LANES], now, before, keeps_last_epoch, epoch_sizes, room }
    }

    pub fn tally(&self) -> Tally {
        Tally { are_going: self.are_going, now: self.now, before: self.before, used: [0; LANES], missed: [0; LANES] }
    }

    /// Adds a tally's counts, and ends the epochs that are full.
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
