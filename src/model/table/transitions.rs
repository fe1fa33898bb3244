//! Compiles the transitions of a `.rule` file's `@TABLE` into a decision diagram, or into bit masks if that is too
//! large.
//!
//! A *transition* gives a set of states for each input, and an outcome. The first transition whose sets all contain
//! their inputs' states decides what a cell becomes.
//!
//! After some inputs have been read, all that matters is which transitions still match, and of each of those only its
//! *tail*: its sets for the remaining inputs, and its outcome. So a list of tails is the summary from which the diagram
//! is built. Equal tails are stored once, which lets the many rotations and permutations of a transition share nodes.

use super::{DecisionDiagram, RuleTable, TableForm, TransitionMasks};
use crate::base::error::{Error, Result};
use crate::base::hash::{FixedHashMap, new_map};
use crate::base::memory::{Budget, Claim};
use crate::model::states::MOST_STATES;
use std::rc::Rc;

/// The most tails that are examined while a diagram is built. That many take about a second.
const MOST_WORK: usize = 1 << 29;
/// The most transitions that may be held as bit masks. A step's time grows with their number, so more are refused.
const MOST_MASKED_TRANSITIONS: usize = 1 << 16;
/// A diagram is abandoned once it has more branches than this for each transition, and more than
/// [`BRANCHES_ALWAYS_ALLOWED`]. A higher figure gives more tables the faster form, but wastes more time on those that
/// fail.
const BRANCHES_PER_TRANSITION: usize = 256;
/// The branches that a diagram may have however few its transitions are.
const BRANCHES_ALWAYS_ALLOWED: usize = 1 << 20;
/// Roughly the bytes that one tail, or one list of tails, takes with its entry in a growing map.
const ENTRY_BYTES: u64 = 64;

/// A set of states. Bit n stands for state n.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StateSet([u64; MOST_STATES / 64]);

impl StateSet {
    pub fn of(states: impl IntoIterator<Item = u8>) -> Self {
        let mut set = Self::default();
        states.into_iter().for_each(|state| set.0[usize::from(state) / 64] |= 1 << (state % 64));
        set
    }

    fn has(&self, state: u8) -> bool {
        self.0[usize::from(state) / 64] >> (state % 64) & 1 == 1
    }
}

/// The end of a transition, from some input onwards, as a linked list. Tails are named by their indices in a vector,
/// and the first [`MOST_STATES`] indices stand for the bare outcomes that end the lists.
#[derive(Clone, Copy, Default)]
struct Tail {
    /// The number of the set of states that the first remaining input must be in.
    set: u32,
    /// The index of the tail that follows that input.
    rest: u32,
    /// Whether this tail matches whatever states the remaining inputs have.
    matches_all: bool,
}

/// Collects a table's transitions, and then compiles them.
pub(crate) struct TableBuilder {
    states: usize,
    /// The distinct sets of states, by number. Set 0 has every state.
    sets: Vec<StateSet>,
    set_numbers: FixedHashMap<StateSet, u32>,
    tails: Vec<Tail>,
    tail_numbers: FixedHashMap<[u32; 2], u32>,
    /// Each transition in order, as the index of the tail that is the whole of it.
    list: Vec<u32>,
    claim: Claim,
}

impl TableBuilder {
    pub fn new(states: usize, budget: &Budget) -> Self {
        let (tails, claim) = (vec![Tail { matches_all: true, ..Tail::default() }; MOST_STATES], budget.empty_claim());
        let mut new = Self {
            states,
            sets: Vec::new(),
            set_numbers: new_map(),
            tails,
            tail_numbers: new_map(),
            list: Vec::new(),
            claim,
        };
        new.number_of(StateSet::of((0..states).map(|state| state as u8)));
        new
    }

    /// Returns the number that names `set` in calls to [`Self::push`].
    pub fn number_of(&mut self, set: StateSet) -> u32 {
        *self.set_numbers.entry(set).or_insert_with(|| {
            self.sets.push(set);
            self.sets.len() as u32 - 1
        })
    }

    /// Appends a transition. `sets` has the number of a set for each input, starting with the centre.
    pub fn push(&mut self, sets: &[u32], outcome: u8) -> Result<()> {
        let before = self.tails.len();
        let whole = sets.iter().rfold(outcome.into(), |rest, &set| {
            *self.tail_numbers.entry([set, rest]).or_insert_with(|| {
                self.tails.push(Tail { set, rest, matches_all: set == 0 && self.tails[rest as usize].matches_all });
                self.tails.len() as u32 - 1
            })
        });
        self.list.push(whole);
        self.claim.grow((self.tails.len() - before) as u64 * ENTRY_BYTES + 8)
    }

    /// Compiles the transitions into a table. `inputs` must start with the centre. A cell that no transition matches
    /// keeps its state.
    pub fn into_table(mut self, name: &str, inputs: &[[i8; 2]]) -> Result<RuleTable> {
        for state in (0..self.states).map(|state| state as u8) {
            let mut sets = vec![0; inputs.len()];
            sets[0] = self.number_of(StateSet::of([state]));
            self.push(&sets, state)?;
        }
        match self.diagram(inputs) {
            Err(_) if self.list.len() <= MOST_MASKED_TRANSITIONS => {
                Ok(RuleTable::of(name, self.states, inputs.into(), TableForm::Masks(self.masks())))
            }
            diagram => Ok(RuleTable::new(name, diagram?)),
        }
    }

    /// Returns the transitions as bit masks.
    fn masks(&self) -> TransitionMasks {
        let mut masks = TransitionMasks::new(self.states);
        for &whole in &self.list {
            let (mut tail, mut sets) = (whole as usize, Vec::new());
            while tail >= MOST_STATES {
                sets.push(&self.sets[self.tails[tail].set as usize]);
                tail = self.tails[tail].rest as usize;
            }
            masks.push(sets.len(), |input, state| sets[input].has(state), tail as u8);
        }
        masks
    }

    /// Returns the transitions as a decision diagram, or fails if that takes too much time or memory.
    fn diagram(&self, inputs: &[[i8; 2]]) -> Result<DecisionDiagram> {
        let (&Self { states, ref sets, ref tails, ref list, .. }, mut claim) =
            (self, self.claim.budget().empty_claim());
        let mut branches = 0..(BRANCHES_PER_TRANSITION * list.len()).max(BRANCHES_ALWAYS_ALLOWED);
        // `known` interns the lists of tails. `work` differs at each call of `next`, so it also serves as the stamp in
        // `last_seen` that keeps a tail from being listed twice.
        let (mut known, mut matching) = (new_map::<Rc<[u32]>, ()>(), Vec::new());
        let (mut last_seen, mut work) = (vec![0; tails.len()], 0);
        let next = |alive: &Rc<[u32]>, _, state| {
            work += alive.len();
            if work > MOST_WORK || branches.next().is_none() {
                return Err(Error::too_large("the table is too intricate: its transitions overlap in too many ways"));
            }
            matching.clear();
            for &Tail { rest, .. } in
                alive.iter().map(|&it| &tails[it as usize]).filter(|it| sets[it.set as usize].has(state))
            {
                matching.extend((std::mem::replace(&mut last_seen[rest as usize], work) != work).then_some(rest));
                if tails[rest as usize].matches_all {
                    // This transition is sure to match, so no later one can be the first to.
                    break;
                }
            }
            if !known.contains_key(&matching[..]) {
                claim.grow(ENTRY_BYTES + size_of_val(&matching[..]) as u64 + (states * size_of::<u32>()) as u64)?;
                known.insert(matching[..].into(), ());
            }
            Ok(known.get_key_value(&matching[..]).expect("it has been added").0.clone())
        };
        DecisionDiagram::build(states, inputs, list[..].into(), next, |alive| alive[0] as u8)
    }
}

#[test]
fn the_first_matching_transition_wins_both_in_a_small_diagram_and_in_the_masks_of_a_large_table() {
    for (count, is_sieve) in [(5, false), (150, true)] {
        let (mut random, mut transitions) = (fastrand::Rng::with_seed(0), TableBuilder::new(12, &Budget::UNLIMITED));
        let mut set = || StateSet::of((0..12).filter(|_| random.u8(..3) > 0));
        let list = Vec::from_iter((0..count).map(|index| ([(); 9].map(|()| set()), index % 12)));
        for &(sets, outcome) in &list {
            let numbers = sets.map(|set| transitions.number_of(set));
            transitions.push(&numbers, outcome).unwrap();
        }
        let table = transitions.into_table("Random", &super::MOORE).unwrap();
        assert_eq!(matches!(table.lookup, TableForm::Masks(_)), is_sieve);
        for states in (0..2000).map(|_| [(); 9].map(|()| random.u8(..12))) {
            let first = list.iter().find(|(sets, _)| sets.iter().zip(states).all(|(set, state)| set.has(state)));
            let state_at = |offset| states[super::MOORE.iter().position(|&input| input == offset).unwrap()];
            assert_eq!(table.outcome(state_at), first.map_or(states[0], |&(_, outcome)| outcome));
        }
    }
}
