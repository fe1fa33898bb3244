//! Evidence that the card has done all that it was given. A driver may drop a dispatch or a copy and report no error.
//!
//! Every workgroup adds to a count on the card, and the host adds up what the counts should be. They come back with each
//! download. The bitmap is copied apart from them, so it ends with a *seal*: the count of steps when it was made.
//!
//! Work is counted in units of a *stamp*, which is a random odd number for each field. So what an earlier field has left
//! in memory does not pass for this one's counts, and nor does a shader that has read an earlier field's facts.

pub(super) const SEAL_BYTES: u64 = 4;
pub(super) const COUNTS_BYTES: u64 = 8;

/// What the card's counts should be. They wrap round, as the card's do.
#[derive(Clone, Copy)]
pub(super) struct Receipt {
    stamp: u32,
    steps: u32,
    chores: u32,
}

impl Receipt {
    pub fn new() -> Self {
        Self { stamp: fastrand::u32(..) | 1, steps: 0, chores: 0 }
    }

    pub fn stamp(self) -> u32 {
        self.stamp
    }

    pub fn add_steps(&mut self, steps: u32, tiles: u32) {
        self.steps = self.steps.wrapping_add(self.stamp.wrapping_mul(steps).wrapping_mul(tiles));
    }

    pub fn add_chore(&mut self, workgroups: u32) {
        self.chores = self.chores.wrapping_add(self.stamp.wrapping_mul(workgroups));
    }

    /// Whether the bytes that follow a downloaded bitmap have the right seal and counts.
    pub fn is_at_start_of(self, bytes: &[u8]) -> bool {
        bytes.starts_with(bytemuck::cast_slice(&[self.steps, self.steps, self.chores]))
    }
}
