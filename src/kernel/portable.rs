//! Slides without generated code: Life's circuit written out, and an interpreter for the others.

use super::circuit::{Circuit, Gate, Op, apply_table};
use super::isa::Task;
use super::slide::{Lines, Slide};
use super::vector::{LANES, Lanes, Table, Vector};
use crate::model::isa::Isa;
use std::cell::{Cell, RefCell};

/// Lines that go through each gate together. More save decoding, and crowd the cache.
const CHUNK: usize = 18;

/// The middle, west and east cells of the line at a word.
#[inline(always)]
fn line<V: Vector>(&Slide { from, gap, .. }: &Slide, lines: Lines, at: usize) -> [V; 3] {
    let first = load::<V>(from, at);
    match lines {
        Lines::Apart => [load(from, at + gap), first, load(from, at + 2 * gap)],
        Lines::Packed => [first, first.shl(1), first.shr(1)],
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

/// What Life makes of a cell, given the ones and twos of the sums of its three lines.
#[inline(always)]
pub(super) fn life<V: Vector>([north, here, south]: [(V, V); 3], centre: V) -> V {
    let ((odd, carry), (twos, fours)) = (V::add(north.0, here.0, south.0), V::add(north.1, here.1, south.1));
    if V::HAS_GATES {
        let first = V::gate::<Table<0x16>>(twos, carry, fours);
        return V::gate::<Table<0xc2>>(V::gate::<Table<0x34>>(first, fours, odd), odd, centre);
    }
    // The total is 3 if it is odd with one pair, and 4 if it is even with two.
    let (odd_pairs, two_or_three_pairs) = (carry.xor(twos), fours.xor(carry.and(twos)));
    odd.xor(odd_pairs).not().and(odd.xor(two_or_three_pairs)).and(odd.or(centre))
}

pub(super) struct SlideLife<'a>(pub Slide<'a>, pub Lines);

impl Task for SlideLife<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(slide @ Slide { to, pitch, count, .. }, lines) = self;
        for word in (0..slide.checked_width(lines, LANES).unwrap_or(0)).step_by(LANES) {
            let ([a, b, c], [mut centre, d, e]) =
                (line::<V>(&slide, lines, word), line::<V>(&slide, lines, word + pitch));
            let (mut north, mut here) = (V::add(a, b, c), V::add(centre, d, e));
            for at in (0..count).map(|line| word + line * pitch) {
                let [middle, west, east] = line::<V>(&slide, lines, at + 2 * pitch);
                let south = V::add(middle, west, east);
                store(to, at, life([north, here, south], centre));
                (north, here, centre) = (here, south, middle);
            }
        }
    }
}

#[inline(never)]
pub(super) fn interpret(circuit: &Circuit, slide: Slide, lines: Lines, isa: Isa) {
    thread_local!(static SCRATCH: RefCell<(Vec<Lanes>, Vec<usize>)> = RefCell::default());
    SCRATCH.with_borrow_mut(|(values, starts)| {
        // Each gate has a chunk of values. An earlier signal's chunk is the present one's, starting a line sooner.
        starts.clear();
        for (signal, gate) in circuit.gates.iter().enumerate() {
            starts.push(if let &Gate::Earlier(now) = gate { starts[now] - 1 } else { 2 + signal * CHUNK });
        }
        values.resize(values.len().max(2 + starts.len() * CHUNK), Lanes::default());
        isa.run(Interpret { circuit, slide, lines, values, starts });
    });
}

struct Interpret<'a> {
    circuit: &'a Circuit,
    slide: Slide<'a>,
    lines: Lines,
    values: &'a mut [Lanes],
    starts: &'a [usize],
}

impl Task for Interpret<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { circuit, slide: slide @ Slide { to, pitch, count, .. }, lines, values, starts } = self;
        for word in (0..slide.checked_width(lines, LANES).unwrap_or(0)).step_by(LANES) {
            for first in (0..count).step_by(CHUNK - 2) {
                let length = CHUNK.min(count - first + 2);
                for at in 0..length {
                    for (input, cells) in line::<V>(&slide, lines, word + (first + at) * pitch).into_iter().enumerate()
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

/// Fills a gate's chunk. Its operands are places in `earlier`.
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
