//! Finding a small circuit for a truth table.
//!
//! A *goal* is the cases in which a signal must be set and those in which it must be clear; the others are free. If no
//! gate on the signals at hand meets it, the search peels off the last gate or two, choosing whatever leaves the
//! simplest goal, and starts on that. Everything made on the way is at hand from then on. The choices have a little
//! seeded noise, and the best of several attempts is kept.

use super::{Circuit, Op, Signal};
use crate::model::rule::Rule;
use fastrand::Rng;
use std::sync::LazyLock;

/// What a gate is worth, in bits of a goal's [`entropy`].
const BITS_PER_GATE: f32 = 3.0;
/// About so many bits of any goal are met by luck. Splitting a goal gets that twice.
const LUCKY_BITS: f32 = 4.0;
/// The most bits of noise in a choice.
const NOISE: f32 = 3.0;
/// With more signals than this, only so many random pairs of them are tried as a new gate.
const MOST_FOR_ALL_PAIRS: usize = 14;
const RANDOM_PAIRS: usize = 24;

/// Of the candidates that could feed a goal's last gate, only so many are tried in pairs.
const MOST_PAIRED: usize = 32;
const ATTEMPTS: u64 = 5;

/// Adds a rule that is a function of six signals at most.
pub(super) fn of_few_signals(circuit: &mut Circuit, signals: &[Signal], rule: &Rule) -> Signal {
    let (tables, mut goal) = (circuit.tables(), Goal { set: [0], clear: [0] });
    for cells in 1..512 {
        let bits =
            signals.iter().enumerate().map(|(bit, &signal)| (tables[signal][cells / 64] >> (cells % 64) & 1) << bit);
        (if rule.lives(cells) { &mut goal.set } else { &mut goal.clear })[0] |= 1 << bits.sum::<u64>();
    }
    let column = |bit: usize| [!(u64::MAX / ((1 << (1 << bit)) + 1))];
    let pool: Vec<_> = signals.iter().enumerate().map(|(bit, &signal)| (signal, column(bit))).collect();
    let attempts = (0..ATTEMPTS).map(|seed| Search::attempt(circuit, &pool, goal, seed));
    *circuit = attempts.min_by_key(|found| found.ending_in(found.output).cost()).expect("there was an attempt");
    circuit.output
}

/// The circuit of a rule, made by adding to that of one that differs from it in few neighbourhoods.
pub(super) fn corrected(mut nearly: Circuit, rule: &Rule) -> Circuit {
    let goal = Goal { set: rule.outcomes(), clear: Rule::from_fn(|cells| cells > 0 && !rule.lives(cells)).outcomes() };
    nearly.cells();
    let pool: Vec<_> = nearly.tables().into_iter().enumerate().collect();
    let found = Search::attempt(&nearly, &pool, goal, 0);
    found.ending_in(found.output)
}

/// A signal's value in each case.
type Table<const WORDS: usize> = [u64; WORDS];

#[inline(always)]
fn combine<const WORDS: usize>(op: Op, a: Table<WORDS>, b: Table<WORDS>) -> Table<WORDS> {
    std::array::from_fn(|word| op.apply(a[word], b[word]))
}

#[inline(always)]
fn is_none<const WORDS: usize>(table: Table<WORDS>) -> bool {
    table.into_iter().fold(0, |any, word| any | word) == 0
}

#[derive(Clone, Copy)]
struct Goal<const WORDS: usize> {
    set: Table<WORDS>,
    clear: Table<WORDS>,
}

impl<const WORDS: usize> Goal<WORDS> {
    /// With `And`, the part of the goal in a table's cases, and with `AndNot` the rest.
    #[inline(always)]
    fn part(self, op: Op, table: Table<WORDS>) -> Self {
        Self { set: combine(op, self.set, table), clear: combine(op, self.clear, table) }
    }

    fn opposite(self) -> Self {
        Self { set: self.clear, clear: self.set }
    }

    /// The opposite goal in a table's cases, and the same one elsewhere.
    fn flipped(self, table: Table<WORDS>) -> Self {
        let flips = combine(Op::And, combine(Op::Or, self.set, self.clear), table);
        Self { set: combine(Op::Xor, self.set, flips), clear: combine(Op::Xor, self.clear, flips) }
    }

    #[inline(always)]
    fn is_met_by(self, table: Table<WORDS>) -> bool {
        is_none(combine(Op::Or, combine(Op::AndNot, self.set, table), combine(Op::And, self.clear, table)))
    }

    #[inline(always)]
    fn counts(self) -> [usize; 2] {
        [self.set, self.clear].map(|table| table.into_iter().map(u64::count_ones).sum::<u32>() as usize)
    }
}

/// The bits that it takes to say which of a goal's cases are set.
fn entropy([set, clear]: [usize; 2]) -> f32 {
    static LOG_FACTORIALS: LazyLock<Vec<f32>> = LazyLock::new(|| {
        (0..=512u16).scan(0.0, |sum, n| Some(*sum + f32::from(n.max(1)).log2()).inspect(|&next| *sum = next)).collect()
    });
    LOG_FACTORIALS[set + clear] - LOG_FACTORIALS[set] - LOG_FACTORIALS[clear]
}

/// A signal at hand, or one gate away.
#[derive(Clone, Copy)]
struct Candidate<const WORDS: usize> {
    table: Table<WORDS>,
    /// Places in the pool. Without an operation the first is the signal itself.
    recipe: (Option<Op>, [usize; 2]),
}

impl<const WORDS: usize> Candidate<WORDS> {
    fn gates(&self) -> usize {
        usize::from(self.recipe.0.is_some())
    }
}

/// How a candidate and the rest of the circuit make the goal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Peel {
    /// The goal is set only where the candidate is.
    Within,
    /// The goal is set only where the candidate is not.
    Outside,
    /// The goal is set wherever the candidate is.
    Besides,
    Flip,
    /// One circuit serves where the candidate is set, and another elsewhere.
    Split,
}

struct Search<const WORDS: usize> {
    circuit: Circuit,
    /// The signals at hand. The methods take and return places in this.
    pool: Vec<(Signal, Table<WORDS>)>,
    candidates: Vec<Candidate<WORDS>>,
    random: Rng,
}

impl<const WORDS: usize> Search<WORDS> {
    fn attempt(start: &Circuit, pool: &[(Signal, Table<WORDS>)], goal: Goal<WORDS>, seed: u64) -> Circuit {
        let mut search =
            Self { circuit: start.clone(), pool: pool.to_vec(), candidates: Vec::new(), random: Rng::with_seed(seed) };
        let found = if is_none(goal.set) { search.gate(Op::Xor, 0, 0) } else { search.meet(goal, true) };
        Circuit { output: search.pool[found].0, ..search.circuit }
    }

    fn gate(&mut self, op: Op, a: usize, b: usize) -> usize {
        let ((a, a_table), (b, b_table)) = (self.pool[a], self.pool[b]);
        self.pool.push((self.circuit.binary(op, a, b), combine(op, a_table, b_table)));
        self.pool.len() - 1
    }

    fn make(&mut self, Candidate { recipe: (op, [a, b]), .. }: Candidate<WORDS>) -> usize {
        op.map_or(a, |op| self.gate(op, a, b))
    }

    /// Makes a signal that meets a goal in which some case is set. Flips are never made twice running, so it ends.
    fn meet(&mut self, goal: Goal<WORDS>, may_flip: bool) -> usize {
        self.list_candidates();
        if let Some(found) = self.finish(goal) {
            return found;
        }
        let (candidate, peel) = self.choose(goal, may_flip);
        let (signal, inside, outside) =
            (self.make(candidate), goal.part(Op::And, candidate.table), goal.part(Op::AndNot, candidate.table));
        let (op, rest) = match peel {
            Peel::Within => return self.masked(inside, Op::And, signal),
            Peel::Outside => return self.masked(outside, Op::AndNot, signal),
            Peel::Besides => (Op::Or, self.meet(outside, true)),
            Peel::Flip => (Op::Xor, self.meet(goal.flipped(candidate.table), false)),
            Peel::Split => return self.split(goal, signal),
        };
        self.gate(op, rest, signal)
    }

    /// Meets a goal that lies within a signal (`And`) or outside it (`AndNot`), and is clear everywhere else.
    fn masked(&mut self, goal: Goal<WORDS>, op: Op, mask: usize) -> usize {
        let [set, clear] = goal.counts();
        if op == Op::And && clear > 0 && self.random.usize(..set + clear) >= clear {
            let exceptions = self.meet(goal.opposite(), true);
            return self.gate(Op::AndNot, mask, exceptions);
        }
        let found = self.meet(goal, true);
        self.gate(op, found, mask)
    }

    fn split(&mut self, goal: Goal<WORDS>, by: usize) -> usize {
        let [first, second] = if self.random.bool() { [Op::And, Op::AndNot] } else { [Op::AndNot, Op::And] };
        let mut half = self.meet(goal.part(first, self.pool[by].1), true);
        // What the first half does in the other's cases is either mended there, or masked off at the cost of a gate.
        let afresh = goal.part(second, self.pool[by].1);
        let mut rest = afresh.flipped(self.pool[half].1);
        if entropy(afresh.counts()) + BITS_PER_GATE < entropy(rest.counts()) {
            (half, rest) = (self.gate(first, half, by), afresh);
        }
        if is_none(rest.set) {
            return half;
        }
        let other = self.masked(rest, second, by);
        self.gate(Op::Xor, half, other)
    }

    fn list_candidates(&mut self) {
        let (pool, count) = (&self.pool, self.pool.len());
        self.candidates.clear();
        self.candidates.extend((0..count).map(|at| Candidate { table: pool[at].1, recipe: (None, [at; 2]) }));
        let mut add = |a: usize, b: usize| {
            let gates =
                [(Op::And, [a, b]), (Op::Or, [a, b]), (Op::Xor, [a, b]), (Op::AndNot, [a, b]), (Op::AndNot, [b, a])];
            self.candidates.extend(gates.map(|(op, [a, b])| Candidate {
                table: combine(op, pool[a].1, pool[b].1),
                recipe: (Some(op), [a, b]),
            }));
        };
        if count <= MOST_FOR_ALL_PAIRS {
            (0..count).for_each(|a| (0..a).for_each(|b| add(a, b)));
        } else {
            (0..RANDOM_PAIRS).for_each(|_| add(self.random.usize(..count), self.random.usize(..count)));
        }
    }

    /// Meets a goal with one candidate, or with a gate on two, if that can be done.
    fn finish(&mut self, goal: Goal<WORDS>) -> Option<usize> {
        if let Some(&found) = self.candidates.iter().find(|candidate| goal.is_met_by(candidate.table)) {
            return Some(self.make(found));
        }
        let those = |test: &dyn Fn(Table<WORDS>) -> Table<WORDS>| -> Vec<_> {
            self.candidates.iter().filter(|candidate| is_none(test(candidate.table))).take(MOST_PAIRED).collect()
        };
        let covering = those(&|table| combine(Op::AndNot, goal.set, table));
        let (apart, inside) =
            (those(&|table| combine(Op::And, goal.set, table)), those(&|table| combine(Op::And, goal.clear, table)));
        let mut best: Option<(Op, Candidate<WORDS>, Candidate<WORDS>)> = None;
        let mut consider = |op, a: &Candidate<WORDS>, b: &Candidate<WORDS>| {
            if best.as_ref().is_none_or(|(_, c, d)| a.gates() + b.gates() < c.gates() + d.gates())
                && goal.is_met_by(combine(op, a.table, b.table))
            {
                best = Some((op, *a, *b));
            }
        };
        for (op, these, those) in
            [(Op::And, &covering, &covering), (Op::AndNot, &covering, &apart), (Op::Or, &inside, &inside)]
        {
            these.iter().for_each(|a| those.iter().for_each(|b| consider(op, a, b)));
        }
        // For an exclusive or, a candidate's partner can be looked up. Losing a few to collisions does no harm.
        let (cared, mut slots) = (combine(Op::Or, goal.set, goal.clear), [0u16; 2048]);
        let slot = |table| {
            let mixed = combine(Op::And, table, cared)
                .into_iter()
                .fold(0u64, |hash, word| (hash.rotate_left(32) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
            (mixed >> 53) as usize
        };
        self.candidates.iter().enumerate().rev().for_each(|(at, candidate)| slots[slot(candidate.table)] = at as u16);
        for a in &self.candidates {
            consider(Op::Xor, a, &self.candidates[usize::from(slots[slot(combine(Op::Xor, a.table, goal.set))])]);
        }
        let (op, a, b) = best?;
        let (a, b) = (self.make(a), self.make(b));
        Some(self.gate(op, a, b))
    }

    /// Some input tells any two cases apart, so there is always a choice.
    fn choose(&mut self, goal: Goal<WORDS>, may_flip: bool) -> (Candidate<WORDS>, Peel) {
        let ([set, clear], mut best) = (goal.counts(), (f32::MAX, 0, Peel::Split));
        for (at, candidate) in self.candidates.iter().enumerate() {
            let inside = goal.part(Op::And, candidate.table).counts();
            let outside = [set - inside[0], clear - inside[1]];
            let bits = [inside, outside].map(entropy);
            let halves = bits[0] + bits[1];
            let peel = match (inside, outside) {
                ([0, 0], _) | (_, [0, 0]) => None,
                (_, [0, _]) => Some((halves, Peel::Within)),
                ([0, _], _) => Some((halves, Peel::Outside)),
                ([_, 0], _) => Some((halves, Peel::Besides)),
                _ => Some((halves + BITS_PER_GATE - LUCKY_BITS.min(bits[0]).min(bits[1]), Peel::Split)),
            };
            let flip = [inside[1] + outside[0], inside[0] + outside[1]];
            let flip = (may_flip && inside != [0, 0]).then(|| (entropy(flip), Peel::Flip));
            for (bits, peel) in peel.into_iter().chain(flip) {
                let score = bits + BITS_PER_GATE * candidate.gates() as f32 + NOISE * self.random.f32();
                if score < best.0 {
                    best = (score, at, peel);
                }
            }
        }
        (self.candidates[best.1], best.2)
    }
}
