//! The dense engine's inner loop, over woven rows.
//!
//! A woven row cuts the cells of a grid row into 64 runs and gives each run one bit position: word k holds the k-th
//! cell of every run. A cell's neighbours are then the same bit of the neighbouring words, and stepping needs no
//! shifts. A ghost word at each end carries the cells that lie next to the runs' ends.
//!
//! ```text
//!           ghost | word 0  word 1  word 2 | ghost        11 cells on 4 bits
//!   bit 0    10   |   0       1       2    |   3
//!   bit 1     2   |   3       4       5    |   6
//!   bit 2     5   |   6       7       8    |   9
//!   bit 3     8   |   9      10      (0)   |   1          a short run ends with a copy of the next cell
//! ```

use super::isa::{Isa, Task};
use super::logic::{Fixed, Logic, Summed};
use super::vector::{Lanes, Vector};
use super::{Form, Kernel, Stepper};
use crate::model::rule::{Counts, Rule};

/// Several steps over a stack of woven rows, in place.
///
/// A step writes each new row over the old row above it, which nothing needs any more. So the stack loses two rows a
/// step, and what is left of it stays at the top.
pub(crate) struct Sweep<'a> {
    pub rows: &'a mut [Lanes],
    /// Vectors in a row, ghosts included.
    pub stride: usize,
    /// The bits whose runs fill every word.
    pub long_runs: u64,
    pub steps: usize,
    /// Rows that go through all the steps before the next ones start, to stay in the cache.
    pub block_rows: usize,
}

/// One step of consecutive rows: all but the first and the last, each written over the one above it.
struct Rows<'a> {
    rows: &'a mut [Lanes],
    stride: usize,
    long_runs: u64,
}

/// Runs sweeps for one rule.
#[derive(Clone, Debug)]
pub(crate) struct Sweeper {
    kernel: Kernel,
    specialised: Specialised,
}

type Specialised = for<'a> fn(&Kernel, Rows<'a>);

impl Sweeper {
    pub fn new(rule: &Rule, isa: Isa) -> Self {
        // The loop runs along rows, so its lines are columns.
        let kernel = Kernel::new(&rule.transposed(), isa);
        let contest_rule = match kernel.form {
            Form::Counts(counts) if counts != Counts::LIFE => counts.as_contest(),
            _ => None,
        };
        let specialised =
            contest_rule.map_or(general as Specialised, |[a, b, c]| CONTEST[a as usize][b as usize][c as usize]);
        Self { kernel, specialised }
    }

    pub fn run(&self, Sweep { rows, stride, long_runs, steps, block_rows }: Sweep) {
        let (first_step_rows, mut top) = (rows.len() / stride - 2, 0);
        while top < first_step_rows {
            let bottom = first_step_rows.min(top + block_rows);
            // Each step trails the one before it by the two rows that it reads beyond its own.
            for lag in (0..steps).map(|step| 2 * step).take_while(|&lag| lag < bottom) {
                let rows = &mut rows[top.saturating_sub(lag) * stride..(bottom - lag + 2) * stride];
                (self.specialised)(&self.kernel, Rows { rows, stride, long_runs });
            }
            top = bottom;
        }
    }
}

#[inline(never)]
fn general(kernel: &Kernel, rows: Rows) {
    kernel.run(rows);
}

fn fixed<const BIRTH: u16, const SURVIVAL: u16>(kernel: &Kernel, rows: Rows) {
    let task = FixedRows::<BIRTH, SURVIVAL>(rows);
    if cfg!(target_arch = "x86_64") {
        // Too few x86 processors lack AVX2 to be worth a third copy of 414 loops.
        kernel.isa.run_simd(task).unwrap_or_else(|task| general(kernel, task.0));
    } else {
        kernel.isa.run(task);
    }
}

/// Builds `[[[fixed::<..>; 9]; 9]; 9]`, indexed by the contest's A, B and C.
macro_rules! contest_rules {
    ($a:literal $b:literal $c:literal) => {
        fixed::<{ Counts::contest($a, $b, $c).birth }, { Counts::contest($a, $b, $c).survival }>
    };
    ($($known:literal)*) => {[
        contest_rules!($($known)* 0), contest_rules!($($known)* 1), contest_rules!($($known)* 2),
        contest_rules!($($known)* 3), contest_rules!($($known)* 4), contest_rules!($($known)* 5),
        contest_rules!($($known)* 6), contest_rules!($($known)* 7), contest_rules!($($known)* 8),
    ]};
}

/// Not a static, which would be compiled even into programs that never sweep.
const CONTEST: &[[[Specialised; 9]; 9]; 9] = &contest_rules!();

struct FixedRows<'a, const BIRTH: u16, const SURVIVAL: u16>(Rows<'a>);

impl<const BIRTH: u16, const SURVIVAL: u16> Task for FixedRows<'_, BIRTH, SURVIVAL> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        self.0.step::<V, _>(Summed(Fixed::<BIRTH, SURVIVAL>));
    }
}

impl Stepper for Rows<'_> {
    #[inline(always)]
    fn step<V: Vector, L: Logic<V>>(self, mut logic: L) {
        let Self { mut rows, stride, long_runs } = self;
        while let Some((above, rest)) = rows.split_at_mut_checked(stride)
            && let Some((row, beyond)) = rest.split_at_checked(stride)
            && let Some(below) = beyond.get(..stride)
        {
            step_row(&mut logic, above, row, below, V::splat(long_runs));
            rows = rest;
        }
    }
}

/// Overwrites `above` with the next generation of `row`.
#[inline(always)]
fn step_row<V: Vector, L: Logic<V>>(logic: &mut L, above: &mut [Lanes], row: &[Lanes], below: &[Lanes], long_runs: V) {
    let stride = above.len();
    assert!(stride >= 4 && row.len() == stride && below.len() == stride);
    macro_rules! column {
        ($k:expr) => {
            L::line(above[$k].get(), row[$k].get(), below[$k].get())
        };
    }
    let (mut west, mut here) = (column!(0), column!(1));
    let mut k = 2;
    // Two words a turn, so that they can share work. The circuit appears only twice: there are 414 of these loops.
    loop {
        let east = column!(k);
        above[k - 1].set(logic.next_sharing_south(west, here, east, row[k - 1].get()));
        if k + 1 >= stride {
            break;
        }
        let beyond = column!(k + 1);
        above[k].set(logic.next(here, east, beyond, row[k].get()));
        (west, here) = (east, beyond);
        k += 2;
        if k >= stride {
            break;
        }
    }
    fill_ghosts(above, long_runs);
}

/// Sets the two ghosts of a woven row of at least two words.
#[inline(always)]
pub(crate) fn fill_ghosts<V: Vector>(row: &mut [Lanes], long_runs: V) {
    let last = row.len() - 2;
    let run_ends = long_runs.select(row[last].get(), row[last - 1].get());
    // A short run's last word already holds the next run's first cell, so its ghost is the second.
    let beyond_ends = long_runs.rotate_left().select(row[1].get(), row[2].get());
    row[0].set(run_ends.rotate_left());
    row[last + 1].set(beyond_ends.rotate_right());
}
