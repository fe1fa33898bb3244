//! [`LineScan`] tells a rule's loop where to read cells and where to write them. Every engine steps its cells this way.
//!
//! A *line* is three cells side by side: west, middle and east. Three lines in succession make a neighbourhood, so the
//! loop reads line after line, and from the third on it writes one new cell for each. Every bit of a word is a separate
//! scan, and so is every word of the `width`.
//!
//! ```text
//!                    <- gap -><- gap ->
//!                    west     middle   east
//!   from             w0       m0       e0            to            <- the next state of m1
//!   from + pitch     w1       m1       e1     -->    to + pitch    <- the next state of m2
//!   from + 2 pitch   w2       m2       e2
//!   from + 3 pitch   w3       m3       e3            (count = 2)
//! ```

use std::cell::Cell;

/// How the three cells of a line lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineLayout {
    /// The cells are the same bit of three words: west, middle and east, each `gap` words after the one before.
    Apart,
    /// The cells are neighbouring bits of one word. The cells beyond the word's ends count as dead.
    Packed,
}

/// One run of a rule's loop. It reads `count + 2` lines, and writes the next state of the middle cell of every line
/// but the first and the last. Distances are in words.
///
/// `to` may be `from`. The new cells then lie one line earlier than the old, and under [`LineLayout::Apart`] they
/// replace the west words.
#[derive(Clone, Copy)]
pub(crate) struct LineScan<'a> {
    pub from: &'a [Cell<u64>],
    pub to: &'a [Cell<u64>],
    /// The distance between the three words of a line, under [`LineLayout::Apart`].
    pub gap: usize,
    /// The distance from one line to the next.
    pub pitch: usize,
    /// The number of lines that are written.
    pub count: usize,
    /// The number of words side by side, each with lines of its own. The loop may round it up to a multiple of eight.
    pub width: usize,
}

impl<'a> LineScan<'a> {
    /// Returns a scan that writes over the `words` that it reads.
    #[inline(always)]
    pub fn in_place(words: &'a mut [u64], gap: usize, pitch: usize, count: usize, width: usize) -> Self {
        let words = shared(words);
        Self { from: words, to: words, gap, pitch, count, width }
    }

    /// Returns the width, rounded up to a multiple of `vector_words`, or `None` if there is nothing to do. The safety
    /// of the generated code rests on this check.
    ///
    /// # Panics
    /// If a word would be read or written beyond the slices.
    #[inline(always)]
    pub(super) fn checked_width(&self, layout: LineLayout, vector_words: usize) -> Option<usize> {
        let width = self.width.checked_add(vector_words - 1)? & !(vector_words - 1);
        let last_line = self.count.checked_sub(1).filter(|_| width > 0)?;
        let [gap, pitch] =
            [if layout == LineLayout::Apart { self.gap } else { 0 }, self.pitch].map(|words| words as u128);
        let written = last_line as u128 * pitch + width as u128;
        assert!(written <= self.to.len() as u128 && written + 2 * (pitch + gap) <= self.from.len() as u128);
        Some(width)
    }
}

/// Views `words` as `Cell`s, so that a scan can read and write the same memory.
#[inline(always)]
pub(crate) fn shared(words: &mut [u64]) -> &[Cell<u64>] {
    Cell::from_mut(words).as_slice_of_cells()
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::model::rule::Rule;

    /// Checks that `run` carries out in-place scans as `rule` says, by looking up each cell's neighbourhood.
    pub fn check(rule: &Rule, layout: LineLayout, run: impl Fn(LineScan)) {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, width, pitch) in [(1, 8, 8), (4, 16, 24), (7, 8, 8), (19, 8, 16)] {
            let gap = if layout == LineLayout::Apart { (count + 2) * pitch } else { 0 };
            let old: Vec<u64> = (0..2 * gap + (count + 1) * pitch + width).map(|_| random.u64(..)).collect();
            let line = |at: usize| match layout {
                LineLayout::Apart => [old[at], old[at + gap], old[at + 2 * gap]],
                LineLayout::Packed => [old[at] << 1, old[at], old[at] >> 1],
            };
            let (mut new, mut expected) = (old.clone(), old.clone());
            for at in (0..count).flat_map(|line| line * pitch..line * pitch + width) {
                let words = [0, 1, 2].map(|down| line(at + down * pitch));
                let cells = |bit: u32| {
                    words.as_flattened().iter().fold(0, |cells, word| 2 * cells + (word >> bit & 1) as usize)
                };
                expected[at] = (0..64).map(|bit| u64::from(rule.lives(cells(bit))) << bit).sum();
            }
            run(LineScan::in_place(&mut new, gap, pitch, count, width));
            assert!(new == expected, "{rule} on {count} lines, {layout:?}");
        }
    }

    #[test]
    #[should_panic = "assertion failed"]
    fn a_scan_one_word_too_long_is_refused() {
        LineScan::in_place(&mut [0; 71], 24, 8, 1, 8).checked_width(LineLayout::Apart, 4);
    }
}
