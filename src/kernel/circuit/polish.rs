//! The long search that makes `known.txt`. It takes minutes, so it is a test that runs only when asked:
//!
//! ```sh
//! cargo test --release --lib polish -- --ignored
//! ```
//!
//! The search is a random walk among correct circuits: one gate at a time is replaced by any other that agrees with it
//! in every case where it affects the output. Gates that fall out of use are randomised, as material for later moves.

use super::counting::SYMBOLS;
use super::gates::{Circuit, Gate, Op};
use super::search::of_few_signals;
use crate::model::rule::{NeighbourCounts, Neighbourhood, Rule};
use fastrand::Rng;
use std::collections::BTreeSet;

/// The gates that follow the adders. Signals 0 to 4 are the sums, and gate n is signal n + 5.
type Gates = Vec<(Op, [usize; 2])>;
const OPS: [Op; 4] = [Op::And, Op::Or, Op::Xor, Op::AndNot];
/// The truth tables of the five sums.
const SUMS: [u64; 5] = [0xaaaa_aaaa, 0xcccc_cccc, 0xf0f0_f0f0, 0xff00_ff00, 0xffff_0000];
/// The cases that can occur. No live centre has a total of 0, and no dead one a total of 9.
const POSSIBLE: u64 = 0xffff_ffff & !(1 << 0b10000) & !(1 << 0b00101);
/// The length of the walk for each rule.
const MOVES: usize = 400_000;
/// HighLife, Day & Night and Morley, which are popular but are not among the contest's rules.
const OTHER_RULES: [&str; 3] = ["B36/S23", "B3678/S34678", "B368/S245"];
/// The number of unused gates that are added at the start, to give the walk room to move.
const SPARE_GATES: usize = 3;

/// Returns the truth table of each signal, when the signal `flipped` is inverted. An input is never inverted.
fn values(gates: &Gates, flipped: usize) -> [u64; 32] {
    let mut values = [0; 32];
    values[..5].copy_from_slice(&SUMS);
    for (&(op, [a, b]), signal) in gates.iter().zip(5..) {
        values[signal] = op.apply(values[a], values[b]) ^ if signal == flipped { !0 } else { 0 };
    }
    values
}

/// Returns a mask with a bit for each signal that leads to the last.
fn in_use(gates: &Gates) -> u32 {
    let gates_backwards = gates.iter().enumerate().rev();
    gates_backwards
        .fold(1 << (gates.len() + 4), |used, (at, (_, [a, b]))| used | ((used >> (at + 5) & 1) * (1 << a | 1 << b)))
}

/// Returns `gates` without those that do not lead to the last.
fn trimmed(gates: &Gates) -> Gates {
    let used = in_use(gates) | 31;
    let renumbered = |signal: usize| (used & ((1 << signal) - 1)).count_ones() as usize;
    gates
        .iter()
        .zip(5..)
        .filter(|(_, signal)| used >> signal & 1 == 1)
        .map(|(&(op, operands), _)| (op, operands.map(renumbered)))
        .collect()
}

/// Returns the smallest circuit that the walk finds with the same output as `start`.
fn polished(start: &Gates) -> Gates {
    let (mut random, mut best, mut choices) = (Rng::with_seed(0), start.clone(), Vec::new());
    let later = |signal: usize| if signal < 5 { signal } else { signal + SPARE_GATES };
    let mut gates: Gates = [(Op::And, [0, 1]); SPARE_GATES]
        .into_iter()
        .chain(start.iter().map(|&(op, operands)| (op, operands.map(later))))
        .collect();
    for _ in 0..MOVES {
        // Adjacent gates change places, so that in time any gate may feed any other.
        let (at, last) = (random.usize(..gates.len()), gates.len() + 4);
        let signal = at + 5;
        if signal + 1 < last && !gates[at + 1].1.contains(&signal) && random.bool() {
            gates.swap(at, at + 1);
            let swapped = |old: usize| {
                if old == signal {
                    old + 1
                } else if old == signal + 1 {
                    signal
                } else {
                    old
                }
            };
            gates.iter_mut().for_each(|gate| gate.1 = gate.1.map(swapped));
            continue;
        }
        let (now, used) = (values(&gates, 0), in_use(&gates));
        let matters = (now[last] ^ values(&gates, signal)[last]) & POSSIBLE;
        choices.clear();
        if matters == 0 {
            choices.push((OPS[random.usize(..4)], [(); 2].map(|()| random.usize(..signal))));
        } else {
            for (a, b) in (0..signal).flat_map(|a| (0..signal).map(move |b| (a, b))) {
                let agrees = |op: &Op| (op.apply(now[a], now[b]) ^ now[signal]) & matters == 0;
                choices.extend(OPS.into_iter().filter(agrees).map(|op| (op, [a, b])));
            }
        }
        let old = std::mem::replace(&mut gates[at], choices[random.usize(..choices.len())]);
        let count = (in_use(&gates) >> 5).count_ones();
        if count > (used >> 5).count_ones() && random.u8(..3) > 0 {
            gates[at] = old;
        } else if (count as usize) < best.len() {
            best = trimmed(&gates);
        }
    }
    best
}

/// Returns the gates that the quick search puts after the adders. There are none if the output is one of the sums.
fn unpolished(counts: NeighbourCounts) -> Gates {
    let mut circuit = Circuit::of_inputs();
    let (sums, first) = (circuit.moore_sums(), circuit.gates.len());
    of_few_signals(&mut circuit, &sums, &Rule::totalistic(Neighbourhood::Moore, counts));
    let renumbered = |signal| sums.iter().position(|&sum| sum == signal).unwrap_or_else(|| signal - first + sums.len());
    let gate =
        |gate: &Gate| if let Gate::Binary(op, operands) = *gate { Some((op, operands.map(renumbered))) } else { None };
    circuit.gates[first..].iter().filter_map(gate).collect()
}

#[test]
#[ignore = "it rewrites known.txt, and takes minutes"]
fn polish() {
    let contest = (0..9).flat_map(|a| (0..9).flat_map(move |b| (0..9).map(move |c| NeighbourCounts::contest(a, b, c))));
    let rules = contest
        .map(|counts| Rule::totalistic(Neighbourhood::Moore, counts))
        .chain(OTHER_RULES.map(|text| text.parse().unwrap()));
    let stored =
        rules.flat_map(|rule| [false, true].map(|odd| rule.on_stored_cells(odd).counts(Neighbourhood::Moore).unwrap()));
    let mut text = String::new();
    for (birth, survival) in stored.map(|counts| (counts.birth, counts.survival)).collect::<BTreeSet<_>>() {
        let start = unpolished(NeighbourCounts { birth, survival });
        if !start.is_empty() {
            let spelled = |(op, [a, b]): (Op, [usize; 2])| {
                let (_, symbol) = SYMBOLS.into_iter().find(|&(known, _)| known == op).unwrap();
                String::from_iter([b'a' + a as u8, symbol, b'a' + b as u8].map(char::from))
            };
            let gates: Vec<String> = polished(&start).into_iter().map(spelled).collect();
            text += &format!("{birth:03x}/{survival:03x} {}\n", gates.join(" "));
        }
    }
    std::fs::write("src/kernel/circuit/known.txt", text).unwrap();
}
