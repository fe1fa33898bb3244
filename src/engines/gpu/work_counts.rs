//! Checks that the GPU has done all that it was told to. A driver may drop a dispatch or a copy and report no error.
//!
//! Every workgroup adds to a count on the GPU, and the host adds up what the counts should be. They come back with each
//! download. The bitmap is copied separately from them, so it ends with a *trailer*, which is the count of steps at the
//! time when the bitmap was made.
//!
//! Work is counted in multiples of a *nonce*, which is a random odd number for each set of buffers. So counts that an
//! earlier set left in memory do not pass for this one's, and nor does a shader that has read an old set's parameters.

/// The size of the trailer at the end of a bitmap.
pub(super) const TRAILER_BYTES: u64 = 4;
/// The size of the two counts of work.
pub(super) const COUNTS_BYTES: u64 = 8;

/// What the GPU's counts of work should be. They wrap round on overflow, as the GPU's do.
#[derive(Clone, Copy)]
pub(super) struct WorkCounts {
    nonce: u32,
    steps: u32,
    support_groups: u32,
}

impl WorkCounts {
    pub fn new() -> Self {
        Self { nonce: fastrand::u32(..) | 1, steps: 0, support_groups: 0 }
    }

    pub fn nonce(self) -> u32 {
        self.nonce
    }

    pub fn add_steps(&mut self, steps: u32, tiles: u32) {
        self.steps = self.steps.wrapping_add(self.nonce.wrapping_mul(steps).wrapping_mul(tiles));
    }

    pub fn add_support_groups(&mut self, workgroups: u32) {
        self.support_groups = self.support_groups.wrapping_add(self.nonce.wrapping_mul(workgroups));
    }

    /// Returns whether `bytes`, which follow a downloaded bitmap, start with the right trailer and counts.
    pub fn is_at_start_of(self, bytes: &[u8]) -> bool {
        bytes.starts_with(bytemuck::cast_slice(&[self.steps, self.steps, self.support_groups]))
    }
}
