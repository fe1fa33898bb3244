//! The rule loops that need no generated code: Life's circuit written out in Rust, and an interpreter for any other.

use super::circuit::{Circuit, Gate, Op, apply_table};
use super::scan::{LineLayout, LineScan};
use super::vector::{LANES, Lanes, SimdTask, TruthTable, Vector};
use crate::model::isa::Isa;
use std::cell::{Cell, RefCell};

/// The number of lines that the interpreter takes through each gate together. More save decoding, but crowd the cache.
const CHUNK: usize = 18;

/// Loads the middle, west and east cells, in that order, of the line that starts at word `at`.
#[inline(always)]
fn line<V: Vector>(&LineScan { from, gap, .. }: &LineScan, layout: LineLayout, at: usize) -> [V; 3] {
    let first = load::<V>(from, at);
    match layout {
        LineLayout::Apart => [load(from, at + gap), first, load(from, at + 2 * gap)],
        LineLayout::Packed => [first, first.shl(1), first.shr(1)],
    }
}

#[inline(always)]
fn load<V: Vector>(words: &[Cell<u64>], at: usize) -> V {
    let words = &words[at..at + LANES];
    V::load(&std::array::from_fn(|lane| words[lane].get()))
}

#[inline(always)]
fn store(words: &[Cell<u64>], at: usize, vector: impl Vector) {
    words[at..at + LANES].iter().zip(vector.words()).for_each(|(word, new)| word.set(new));
}

/// Returns the next state of `centre` under Life. Each pair has the ones and the twos of the sum of one line.
#[inline(always)]
pub(super) fn life<V: Vector>([north, here, south]: [(V, V); 3], centre: V) -> V {
    // The total of the nine cells is `odd + 2 * (carry + twos) + 4 * fours`. A cell lives if that is 3, or if it is 4
    // and the cell is alive.
    let ((odd, carry), (twos, fours)) = (V::add(north.0, here.0, south.0), V::add(north.1, here.1, south.1));
    if V::HAS_GATES {
        let first = V::gate::<TruthTable<0x16>>(twos, carry, fours);
        return V::gate::<TruthTable<0xc2>>(V::gate::<TruthTable<0x34>>(first, fours, odd), odd, centre);
    }
    // Call half the total its pairs. The total is 3 if it is odd with one pair, and 4 if it is even with two.
    let (odd_pairs, two_or_three_pairs) = (carry.xor(twos), fours.xor(carry.and(twos)));
    odd.xor(odd_pairs).not().and(odd.xor(two_or_three_pairs)).and(odd.or(centre))
}

/// A scan under Life.
pub(super) struct LifeScan<'a>(pub LineScan<'a>, pub LineLayout);

impl SimdTask for LifeScan<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(scan @ LineScan { to, pitch, count, .. }, layout) = self;
        for word in (0..scan.checked_width(layout, LANES).unwrap_or(0)).step_by(LANES) {
            let ([a, b, c], [mut centre, d, e]) =
                (line::<V>(&scan, layout, word), line::<V>(&scan, layout, word + pitch));
            let (mut north, mut here) = (V::add(a, b, c), V::add(centre, d, e));
            for at in (0..count).map(|line| word + line * pitch) {
                let [middle, west, east] = line::<V>(&scan, layout, at + 2 * pitch);
                let south = V::add(middle, west, east);
                store(to, at, life([north, here, south], centre));
                (north, here, centre) = (here, south, middle);
            }
        }
    }
}

/// Carries out `scan` by interpreting `circuit`.
#[inline(never)]
pub(super) fn interpret(circuit: &Circuit, scan: LineScan, layout: LineLayout, isa: Isa) {
    thread_local!(static SCRATCH: RefCell<(Vec<Lanes>, Vec<usize>)> = RefCell::default());
    SCRATCH.with_borrow_mut(|(values, starts)| {
        // Each gate has a chunk of values, one for each line. An `Earlier` gate needs no work: its chunk is that of its
        // operand, starting one line sooner.
        starts.clear();
        for (signal, gate) in circuit.gates.iter().enumerate() {
            starts.push(if let &Gate::Earlier(now) = gate { starts[now] - 1 } else { 2 + signal * CHUNK });
        }
        values.resize(values.len().max(2 + starts.len() * CHUNK), Lanes::default());
        isa.run(Interpret { circuit, scan, layout, values, starts });
    });
}

struct Interpret<'a> {
    circuit: &'a Circuit,
    scan: LineScan<'a>,
    layout: LineLayout,
    /// The values of all the gates.
    values: &'a mut [Lanes],
    /// Where each gate's chunk starts in `values`.
    starts: &'a [usize],
}

impl SimdTask for Interpret<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { circuit, scan: scan @ LineScan { to, pitch, count, .. }, layout, values, starts } = self;
        for word in (0..scan.checked_width(layout, LANES).unwrap_or(0)).step_by(LANES) {
            for first in (0..count).step_by(CHUNK - 2) {
                let length = CHUNK.min(count - first + 2);
                for at in 0..length {
                    for (input, cells) in line::<V>(&scan, layout, word + (first + at) * pitch).into_iter().enumerate()
                    {
                        values[starts[input] + at].set(cells);
                    }
                }
                for (&gate, &start) in circuit.gates.iter().zip(starts) {
                    let (earlier, own) = values.split_at_mut(start);
                    apply::<V>(gate.rewired(|operand| starts[operand]), earlier, &mut own[..length]);
                }
                for at in 2..length {
                    store(to, word + (first + at - 2) * pitch, values[starts[circuit.output] + at].get::<V>());
                }
            }
        }
    }
}

/// Fills `own`, which is the chunk of `gate`. The gate's operands are the starts of their chunks in `earlier`.
#[inline(always)]
fn apply<V: Vector>(gate: Gate, earlier: &[Lanes], own: &mut [Lanes]) {
    macro_rules! each {
        ($a:ident, $b:ident => $value:expr) => {
            for ((own, $a), $b) in own.iter_mut().zip(&earlier[$a..]).zip(&earlier[$b..]) {
                let ($a, $b) = ($a.get::<V>(), $b.get::<V>());
                own.set($value);
            }
        };
    }
    match gate {
        Gate::Input | Gate::Earlier(_) => {}
        Gate::Binary(Op::And, [a, b]) => each!(a, b => a.and(b)),
        Gate::Binary(Op::Or, [a, b]) => each!(a, b => a.or(b)),
        Gate::Binary(Op::Xor, [a, b]) => each!(a, b => a.xor(b)),
        Gate::Binary(Op::AndNot, [a, b]) => each!(a, b => a.and(b.not())),
        Gate::Ternary(table, inputs) => {
            for (at, own) in own.iter_mut().enumerate() {
                own.0 = std::array::from_fn(|lane| apply_table(table, inputs.map(|input| earlier[input + at].0[lane])));
            }
        }
    }
}
