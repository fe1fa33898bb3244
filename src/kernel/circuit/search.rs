//! A quick, greedy search for a small circuit with a given truth table.
//!
//! A *goal* is the cases in which a signal must be set and those in which it must be clear; the others are free. The
//! *pool* is the signals that exist already. If a few gates on those cannot meet the goal, the search chooses the last
//! gate or two of the circuit, so as to leave the simplest goal for the rest, and recurses on that. Everything that is
//! made on the way joins the pool. The choices have a little seeded noise, and the best of several attempts is kept.

use super::gates::{Circuit, Op, Signal};
use crate::model::rule::Rule;
use fastrand::Rng;
use std::sync::LazyLock;

/// What a gate is worth, in bits of a goal's [`entropy`].
const BITS_PER_GATE: f32 = 3.0;
/// About this many bits of any goal are met by luck. Splitting a goal in two gets that luck twice.
const LUCKY_BITS: f32 = 4.0;
/// The most bits of noise in a choice.
const NOISE: f32 = 3.0;
/// With up to this many signals in the pool, every pair is tried as a new gate. That finds more, but takes longer.
const MOST_FOR_ALL_PAIRS: usize = 14;
/// The number of random pairs that are tried when the pool is larger.
const RANDOM_PAIRS: usize = 24;

/// Of the candidates that could feed a goal's last gate, only this many are tried in pairs, to save time.
const MOST_PAIRED: usize = 32;
/// The number of attempts with different noise. More give smaller circuits, but delay the first step.
const ATTEMPTS: u64 = 5;

/// Adds the gates that compute `rule` from `signals`, of which there are six at most, and returns the output.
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

/// Returns a circuit for `rule`, made by adding gates to `nearly`, whose rule differs in only a few neighbourhoods.
pub(super) fn corrected(mut nearly: Circuit, rule: &Rule) -> Circuit {
    let goal = Goal { set: rule.outcomes(), clear: Rule::from_fn(|cells| cells > 0 && !rule.lives(cells)).outcomes() };
    nearly.cells();
    let pool: Vec<_> = nearly.tables().into_iter().enumerate().collect();
    let found = Search::attempt(&nearly, &pool, goal, 0);
    found.ending_in(found.output)
}

/// A signal's value in each case, with a bit for each.
type TruthTable<const WORDS: usize> = [u64; WORDS];

#[inline(always)]
fn combine<const WORDS: usize>(op: Op, a: TruthTable<WORDS>, b: TruthTable<WORDS>) -> TruthTable<WORDS> {
    std::array::from_fn(|word| op.apply(a[word], b[word]))
}

#[inline(always)]
fn is_none<const WORDS: usize>(table: TruthTable<WORDS>) -> bool {
    table.into_iter().fold(0, |any, word| any | word) == 0
}

/// The cases in which a signal must be set, and those in which it must be clear.
#[derive(Clone, Copy)]
struct Goal<const WORDS: usize> {
    set: TruthTable<WORDS>,
    clear: TruthTable<WORDS>,
}

impl<const WORDS: usize> Goal<WORDS> {
    /// Returns the part of the goal where `table` is set, if `op` is `And`, or where it is clear, if `op` is `AndNot`.
    #[inline(always)]
    fn part(self, op: Op, table: TruthTable<WORDS>) -> Self {
        Self { set: combine(op, self.set, table), clear: combine(op, self.clear, table) }
    }

    fn opposite(self) -> Self {
        Self { set: self.clear, clear: self.set }
    }

    /// Returns the goal that is the opposite of this one where `table` is set, and the same elsewhere.
    fn flipped(self, table: TruthTable<WORDS>) -> Self {
        let flips = combine(Op::And, combine(Op::Or, self.set, self.clear), table);
        Self { set: combine(Op::Xor, self.set, flips), clear: combine(Op::Xor, self.clear, flips) }
    }

    #[inline(always)]
    fn is_met_by(self, table: TruthTable<WORDS>) -> bool {
        is_none(combine(Op::Or, combine(Op::AndNot, self.set, table), combine(Op::And, self.clear, table)))
    }

    /// Returns the number of cases that must be set, and the number that must be clear.
    #[inline(always)]
    fn counts(self) -> [usize; 2] {
        [self.set, self.clear].map(|table| table.into_iter().map(u64::count_ones).sum::<u32>() as usize)
    }
}

/// Returns the bits that it takes to say which of a goal's cases are set. This measures how hard the goal is.
fn entropy([set, clear]: [usize; 2]) -> f32 {
    static LOG_FACTORIALS: LazyLock<Vec<f32>> = LazyLock::new(|| {
        (0..=512u16).scan(0.0, |sum, n| Some(*sum + f32::from(n.max(1)).log2()).inspect(|&next| *sum = next)).collect()
    });
    LOG_FACTORIALS[set + clear] - LOG_FACTORIALS[set] - LOG_FACTORIALS[clear]
}

/// A signal that is in the pool, or is one gate away from it.
#[derive(Clone, Copy)]
struct Candidate<const WORDS: usize> {
    table: TruthTable<WORDS>,
    /// An operation and its operands' indices in the pool. With no operation, the first index is the signal itself.
    recipe: (Option<Op>, [usize; 2]),
}

impl<const WORDS: usize> Candidate<WORDS> {
    fn gates(&self) -> usize {
        usize::from(self.recipe.0.is_some())
    }
}

/// How the last gates combine a candidate with the rest of the circuit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Combination {
    /// The goal is set only where the candidate is.
    Within,
    /// The goal is set only where the candidate is not.
    Outside,
    /// The goal is set wherever the candidate is.
    Besides,
    /// The goal is the exclusive or of the candidate and the rest.
    Flip,
    /// One circuit serves where the candidate is set, and another elsewhere.
    Split,
}

struct Search<const WORDS: usize> {
    circuit: Circuit,
    /// The signals that exist. The methods take and return indices into this.
    pool: Vec<(Signal, TruthTable<WORDS>)>,
    candidates: Vec<Candidate<WORDS>>,
    random: Rng,
}

impl<const WORDS: usize> Search<WORDS> {
    /// Returns `start` with the gates added that meet `goal`. Each `seed` gives another attempt.
    fn attempt(start: &Circuit, pool: &[(Signal, TruthTable<WORDS>)], goal: Goal<WORDS>, seed: u64) -> Circuit {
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

    /// Makes a signal that meets `goal`, in which some case must be set. A flip need not shrink the goal, so two are
    /// never made in succession, which ensures that the recursion ends.
    fn meet(&mut self, goal: Goal<WORDS>, may_flip: bool) -> usize {
        self.list_candidates();
        if let Some(found) = self.finish(goal) {
            return found;
        }
        let (candidate, combination) = self.choose(goal, may_flip);
        let (signal, inside, outside) =
            (self.make(candidate), goal.part(Op::And, candidate.table), goal.part(Op::AndNot, candidate.table));
        let (op, rest) = match combination {
            Combination::Within => return self.masked(inside, Op::And, signal),
            Combination::Outside => return self.masked(outside, Op::AndNot, signal),
            Combination::Besides => (Op::Or, self.meet(outside, true)),
            Combination::Flip => (Op::Xor, self.meet(goal.flipped(candidate.table), false)),
            Combination::Split => return self.split(goal, signal),
        };
        self.gate(op, rest, signal)
    }

    /// Makes a signal that meets `goal` within `mask` (for `And`) or outside it (for `AndNot`), and is clear elsewhere.
    fn masked(&mut self, goal: Goal<WORDS>, op: Op, mask: usize) -> usize {
        let [set, clear] = goal.counts();
        if op == Op::And && clear > 0 && self.random.usize(..set + clear) >= clear {
            let exceptions = self.meet(goal.opposite(), true);
            return self.gate(Op::AndNot, mask, exceptions);
        }
        let found = self.meet(goal, true);
        self.gate(op, found, mask)
    }

    /// Meets `goal` with one circuit for the cases where the signal `by` is set, and another for the rest.
    fn split(&mut self, goal: Goal<WORDS>, by: usize) -> usize {
        let [first, second] = if self.random.bool() { [Op::And, Op::AndNot] } else { [Op::AndNot, Op::And] };
        let mut half = self.meet(goal.part(first, self.pool[by].1), true);
        // What the first half does in the other half's cases is either corrected there, or masked off with a gate.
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

    /// Meets `goal` with one candidate, or with a gate on two, if that can be done.
    fn finish(&mut self, goal: Goal<WORDS>) -> Option<usize> {
        if let Some(&found) = self.candidates.iter().find(|candidate| goal.is_met_by(candidate.table)) {
            return Some(self.make(found));
        }
        let those = |test: &dyn Fn(TruthTable<WORDS>) -> TruthTable<WORDS>| -> Vec<_> {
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
        // For an exclusive or, a candidate's partner can be looked up by its hash. A collision only loses a chance.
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

    /// Chooses the candidate, and the way to use it, that leave the simplest goal. There is always a choice, because
    /// some input tells any two cases apart.
    fn choose(&mut self, goal: Goal<WORDS>, may_flip: bool) -> (Candidate<WORDS>, Combination) {
        let ([set, clear], mut best) = (goal.counts(), (f32::MAX, 0, Combination::Split));
        for (at, candidate) in self.candidates.iter().enumerate() {
            let inside = goal.part(Op::And, candidate.table).counts();
            let outside = [set - inside[0], clear - inside[1]];
            let bits = [inside, outside].map(entropy);
            let halves = bits[0] + bits[1];
            let combination = match (inside, outside) {
                ([0, 0], _) | (_, [0, 0]) => None,
                (_, [0, _]) => Some((halves, Combination::Within)),
                ([0, _], _) => Some((halves, Combination::Outside)),
                ([_, 0], _) => Some((halves, Combination::Besides)),
                _ => Some((halves + BITS_PER_GATE - LUCKY_BITS.min(bits[0]).min(bits[1]), Combination::Split)),
            };
            let flip = [inside[1] + outside[0], inside[0] + outside[1]];
            let flip = (may_flip && inside != [0, 0]).then(|| (entropy(flip), Combination::Flip));
            for (bits, combination) in combination.into_iter().chain(flip) {
                let score = bits + BITS_PER_GATE * candidate.gates() as f32 + NOISE * self.random.f32();
                if score < best.0 {
                    best = (score, at, combination);
                }
            }
        }
        (self.candidates[best.1], best.2)
    }
}
