//! The one loop that applies a rule: sliding its circuit along a run of lines. Every engine steps its cells so.

use super::circuit::{Basis, Circuit};
use super::portable;
use crate::model::isa::Isa;
use std::cell::Cell;

/// How the three cells of a line lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lines {
    /// At the same bit of three words: west, then middle, then east, each a gap after the last.
    Apart,
    /// Side by side in one word. Nothing lies beyond its ends.
    Packed,
}

/// Reads `count + 2` lines, and writes what becomes of the middle cells of all but the first and the last. Distances
/// are in words.
///
/// `to` may be `from`, and then the cells move one line back, onto the west ones if they are apart.
#[derive(Clone, Copy)]
pub(crate) struct Slide<'a> {
    pub from: &'a [Cell<u64>],
    pub to: &'a [Cell<u64>],
    pub gap: usize,
    /// From one line to the next.
    pub pitch: usize,
    pub count: usize,
    /// Words side by side, each with lines of its own. It may be rounded up to a multiple of eight.
    pub width: usize,
}

impl<'a> Slide<'a> {
    #[inline(always)]
    pub fn in_place(words: &'a mut [u64], gap: usize, pitch: usize, count: usize, width: usize) -> Self {
        let words = shared(words);
        Self { from: words, to: words, gap, pitch, count, width }
    }

    /// The width in whole vectors of so many words, unless there is nothing to do.
    ///
    /// # Panics
    /// If a word would be read or written beyond the slices.
    #[inline(always)]
    pub(super) fn checked_width(&self, lines: Lines, vector_words: usize) -> Option<usize> {
        let width = self.width.checked_add(vector_words - 1)? & !(vector_words - 1);
        let last_line = self.count.checked_sub(1).filter(|_| width > 0)?;
        let [gap, pitch] = [if lines == Lines::Apart { self.gap } else { 0 }, self.pitch].map(|words| words as u128);
        let written = last_line as u128 * pitch + width as u128;
        assert!(written <= self.to.len() as u128 && written + 2 * (pitch + gap) <= self.from.len() as u128);
        Some(width)
    }
}

/// Words that may be both read and written by a slide.
#[inline(always)]
pub(crate) fn shared(words: &mut [u64]) -> &[Cell<u64>] {
    Cell::from_mut(words).as_slice_of_cells()
}

/// The loop for one rule and one kind of line.
#[derive(Debug)]
pub(crate) struct Routine(Form);

#[derive(Debug)]
enum Form {
    #[cfg(target_arch = "x86_64")]
    Generated(super::jit::Code),
    Life(Lines, Isa),
    Interpreted(Circuit, Lines, Isa),
}

impl Basis {
    pub fn of(isa: Isa) -> Self {
        if isa == Isa::Avx512 { Self::Ternary } else { Self::Binary }
    }
}

impl Routine {
    pub(super) fn new(circuit: &Circuit, is_life: bool, lines: Lines, isa: Isa) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(code) = super::jit::Code::new(circuit, lines, isa) {
            return Self(Form::Generated(code));
        }
        Self::without_code(circuit, is_life, lines, isa)
    }

    fn without_code(circuit: &Circuit, is_life: bool, lines: Lines, isa: Isa) -> Self {
        Self(if is_life { Form::Life(lines, isa) } else { Form::Interpreted(circuit.clone(), lines, isa) })
    }

    #[inline(always)]
    pub fn run(&self, slide: Slide) {
        match &self.0 {
            #[cfg(target_arch = "x86_64")]
            Form::Generated(code) => code.run(slide),
            &Form::Life(lines, isa) => isa.run(portable::SlideLife(slide, lines)),
            &Form::Interpreted(ref circuit, lines, isa) => portable::interpret(circuit, slide, lines, isa),
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::kernel::circuit::tests::assorted_rules;
    use crate::model::rule::Rule;

    /// Checks a way of sliding, in place, against looking up each cell.
    pub fn check(rule: &Rule, lines: Lines, run: impl Fn(Slide)) {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, width, pitch) in [(1, 8, 8), (4, 16, 24), (7, 8, 8), (19, 8, 16)] {
            let gap = if lines == Lines::Apart { (count + 2) * pitch } else { 0 };
            let old: Vec<u64> = (0..2 * gap + (count + 1) * pitch + width).map(|_| random.u64(..)).collect();
            let line = |at: usize| match lines {
                Lines::Apart => [old[at], old[at + gap], old[at + 2 * gap]],
                Lines::Packed => [old[at] << 1, old[at], old[at] >> 1],
            };
            let (mut new, mut expected) = (old.clone(), old.clone());
            for at in (0..count).flat_map(|line| line * pitch..line * pitch + width) {
                let words = [0, 1, 2].map(|down| line(at + down * pitch));
                let cells = |bit: u32| {
                    words.as_flattened().iter().fold(0, |cells, word| 2 * cells + (word >> bit & 1) as usize)
                };
                expected[at] = (0..64).map(|bit| u64::from(rule.lives(cells(bit))) << bit).sum();
            }
            run(Slide::in_place(&mut new, gap, pitch, count, width));
            assert!(new == expected, "{rule} on {count} lines, {lines:?}");
        }
    }

    #[test]
    fn generated_code_and_its_stand_ins_follow_any_rule_on_every_instruction_set() {
        for (rule, isa) in assorted_rules().into_iter().flat_map(|rule| Isa::available().map(move |isa| (rule, isa))) {
            let (circuit, is_life) = (Circuit::new(&rule, Basis::of(isa)), rule == Rule::life());
            for lines in [Lines::Apart, Lines::Packed] {
                let routines = [Routine::new, Routine::without_code].map(|new| new(&circuit, is_life, lines, isa));
                assert_eq!(matches!(routines[0].0, Form::Life(..) | Form::Interpreted(..)), isa == Isa::Portable);
                routines.iter().for_each(|routine| check(&rule, lines, |slide| routine.run(slide)));
            }
        }
    }

    #[test]
    #[should_panic = "assertion failed"]
    fn a_slide_one_word_too_long_is_refused() {
        Slide::in_place(&mut [0; 71], 24, 8, 1, 8).checked_width(Lines::Apart, 4);
    }
}
