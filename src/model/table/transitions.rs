//! From a list of transitions, of which the first that matches wins, to a decision diagram, or failing that a sieve.
//!
//! After some inputs, all that matters is which transitions still match, and of each only its *tail*: the inputs that
//! are left, and its outcome. Equal tails are one, so the permutations of a transition soon merge again.

use super::{Diagram, Lookup, Sieve, Table};
use crate::base::error::{Error, Result};
use crate::base::hash::{Map, new_map};
use crate::base::memory::{Budget, Claim};
use crate::model::automaton::MOST_STATES;
use std::rc::Rc;

/// The most tails that are looked at. It takes about a second.
const MOST_WORK: usize = 1 << 29;
/// The most transitions that are ever sifted.
const LONGEST_SIEVE: usize = 1 << 16;
/// A diagram is given up for a sieve once it has so many branches for each transition, or if that is more, in all.
const BRANCHES_WORTH: [usize; 2] = [256, 1 << 20];
/// For a tail or a list of them, with its place in a map that is growing.
const ENTRY_BYTES: u64 = 64;

/// Bit n stands for state n.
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

/// The first [`MOST_STATES`] are the outcomes.
#[derive(Clone, Copy, Default)]
struct Tail {
    set: u32,
    rest: u32,
    matches_all: bool,
}

pub(crate) struct Transitions {
    states: usize,
    /// The first has all the states.
    sets: Vec<StateSet>,
    set_numbers: Map<StateSet, u32>,
    tails: Vec<Tail>,
    tail_numbers: Map<[u32; 2], u32>,
    list: Vec<u32>,
    room: Claim,
}

impl Transitions {
    pub fn new(states: usize, budget: &Budget) -> Self {
        let (tails, room) = (vec![Tail { matches_all: true, ..Tail::default() }; MOST_STATES], budget.empty_claim());
        let mut new = Self {
            states,
            sets: Vec::new(),
            set_numbers: new_map(),
            tails,
            tail_numbers: new_map(),
            list: Vec::new(),
            room,
        };
        new.number_of(StateSet::of((0..states).map(|state| state as u8)));
        new
    }

    /// By which a set is named in [`Self::push`].
    pub fn number_of(&mut self, set: StateSet) -> u32 {
        *self.set_numbers.entry(set).or_insert_with(|| {
            self.sets.push(set);
            self.sets.len() as u32 - 1
        })
    }

    /// Adds a transition: a set for the centre and for each other input, and the outcome.
    pub fn push(&mut self, sets: &[u32], outcome: u8) -> Result<()> {
        let before = self.tails.len();
        let whole = sets.iter().rfold(outcome.into(), |rest, &set| {
            *self.tail_numbers.entry([set, rest]).or_insert_with(|| {
                self.tails.push(Tail { set, rest, matches_all: set == 0 && self.tails[rest as usize].matches_all });
                self.tails.len() as u32 - 1
            })
        });
        self.list.push(whole);
        self.room.grow((self.tails.len() - before) as u64 * ENTRY_BYTES + 8)
    }

    /// The inputs start with the centre. A cell that no transition matches stays as it is.
    pub fn into_table(mut self, name: &str, inputs: &[[i8; 2]]) -> Result<Table> {
        for state in (0..self.states).map(|state| state as u8) {
            let mut sets = vec![0; inputs.len()];
            sets[0] = self.number_of(StateSet::of([state]));
            self.push(&sets, state)?;
        }
        match self.diagram(inputs) {
            Err(_) if self.list.len() <= LONGEST_SIEVE => {
                Ok(Table::of(name, self.states, inputs.into(), Lookup::Sieve(self.sieve())))
            }
            diagram => Ok(Table::new(name, diagram?)),
        }
    }

    fn sieve(&self) -> Sieve {
        let mut sieve = Sieve::new(self.states);
        for &whole in &self.list {
            let (mut tail, mut sets) = (whole as usize, Vec::new());
            while tail >= MOST_STATES {
                sets.push(&self.sets[self.tails[tail].set as usize]);
                tail = self.tails[tail].rest as usize;
            }
            sieve.push(sets.len(), |input, state| sets[input].has(state), tail as u8);
        }
        sieve
    }

    fn diagram(&self, inputs: &[[i8; 2]]) -> Result<Diagram> {
        let (&Self { states, ref sets, ref tails, ref list, .. }, mut room) = (self, self.room.budget().empty_claim());
        let mut branches = 0..(BRANCHES_WORTH[0] * list.len()).max(BRANCHES_WORTH[1]);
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
                    break;
                }
            }
            if !known.contains_key(&matching[..]) {
                room.grow(ENTRY_BYTES + size_of_val(&matching[..]) as u64 + (states * size_of::<u32>()) as u64)?;
                known.insert(matching[..].into(), ());
            }
            Ok(known.get_key_value(&matching[..]).expect("it has been added").0.clone())
        };
        Diagram::build(states, inputs, list[..].into(), next, |alive| alive[0] as u8)
    }
}

#[test]
fn a_table_is_a_sieve_only_if_its_diagram_is_large_and_either_way_the_first_match_wins() {
    for (count, is_sieve) in [(5, false), (150, true)] {
        let (mut random, mut transitions) = (fastrand::Rng::with_seed(0), Transitions::new(12, &Budget::NONE));
        let mut set = || StateSet::of((0..12).filter(|_| random.u8(..3) > 0));
        let list = Vec::from_iter((0..count).map(|index| ([(); 9].map(|()| set()), index % 12)));
        for &(sets, outcome) in &list {
            let numbers = sets.map(|set| transitions.number_of(set));
            transitions.push(&numbers, outcome).unwrap();
        }
        let table = transitions.into_table("Random", &super::MOORE).unwrap();
        assert_eq!(matches!(table.lookup, Lookup::Sieve(_)), is_sieve);
        for states in (0..2000).map(|_| [(); 9].map(|()| random.u8(..12))) {
            let first = list.iter().find(|(sets, _)| sets.iter().zip(states).all(|(set, state)| set.has(state)));
            let state_at = |offset| states[super::MOORE.iter().position(|&input| input == offset).unwrap()];
            assert_eq!(table.outcome(state_at), first.map_or(states[0], |&(_, outcome)| outcome));
        }
    }
}
