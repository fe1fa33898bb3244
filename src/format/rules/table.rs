//! Parses the `@TABLE` section of a `.rule` file, which has three descriptors and then variables and transitions.
//!
//! ```text
//! n_states:3
//! neighborhood:vonNeumann
//! symmetries:rotate4
//! var a={1,2}
//! 0,a,0,0,0,a      a cell's state, the states of its neighbours, and its next state
//! ```
//!
//! A variable that occurs twice in a transition is *bound*, which means that it has the same value throughout. So a
//! line stands for one transition for each choice of those values, and for each rearrangement of the neighbours that
//! the symmetries allow. This module expands each line into all of those.

use super::file::Line;
use crate::base::error::{Error, Result, quoted};
use crate::base::hash::{FixedHashMap, new_map};
use crate::base::memory::{Budget, Claim};
use crate::model::states::MOST_STATES;
use crate::model::symmetry::Symmetry;
use crate::model::table::{MOORE, RuleTable, StateSet, TableBuilder, VON_NEUMANN};
use std::rc::Rc;

/// The most transitions that a table may expand to.
const MOST_TRANSITIONS: u64 = 1 << 22;
/// The memory for a variable, apart from its name and values: an entry in a growing map, and two allocations.
const BYTES_PER_VARIABLE: u64 = 200;

/// The name of each neighbourhood, the offsets of its cells, and the names of its symmetries. The offsets start with
/// the centre, and then go round it.
const NEIGHBOURHOODS: [(&str, &[[i8; 2]], &str); 4] = [
    ("vonNeumann", &VON_NEUMANN, "none rotate4 rotate4reflect reflect_horizontal permute"),
    ("Moore", &MOORE, "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute"),
    (
        "hexagonal",
        &[[0, 0], [0, -1], [1, 0], [1, 1], [0, 1], [-1, 0], [-1, -1]],
        "none rotate2 rotate3 rotate6 rotate6reflect permute",
    ),
    ("oneDimensional", &[[0, 0], [-1, 0], [1, 0]], "none reflect permute"),
];

/// The rearrangements of a transition's neighbours under which the transition applies too.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Symmetries {
    /// The ring of neighbours is rotated to `turns` evenly spaced positions, and also mirrored if `reflects`.
    Ring { turns: usize, reflects: bool },
    /// The neighbours may be in any order.
    Permutations,
}

/// One entry of a transition.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Entry {
    /// A list, or a variable that is not bound, which matches any of these states.
    AnyOf(StateSet),
    /// A bound variable, by its index in [`Transition::bound`].
    Bound(usize),
    State(u8),
}

/// One line of the table, before it is expanded.
struct Transition {
    /// The cell, its neighbours, and last the cell's next state.
    entries: Vec<Entry>,
    /// The possible values of each bound variable, in the alphabetical order of their names.
    bound: Vec<Rc<[u8]>>,
}

/// The descriptors and the variables that have been declared so far.
struct Reader {
    states: Option<usize>,
    /// An index into [`NEIGHBOURHOODS`].
    neighbourhood: Option<usize>,
    symmetries: Option<Symmetries>,
    variables: FixedHashMap<String, Rc<[u8]>>,
    has_transitions: bool,
    /// The memory that has been claimed for `variables`.
    room: Claim,
}

/// Parses a `@TABLE` section into the table called `name`. `lines` is called twice, and must give all the section's
/// lines each time.
pub(super) fn read<'a, L>(name: &str, lines: impl Fn() -> L, budget: &Budget) -> Result<RuleTable>
where
    L: Iterator<Item = Line<'a>>,
{
    // As in Golly, the last symmetries that are declared apply to the whole table, so a first pass finds them. It
    // ignores errors, which the second pass reports in their order.
    let mut declared = Reader::new(budget);
    lines().filter(|(_, line)| line.contains(':')).for_each(|(_, line)| drop(declared.take(&line)));
    let (mut reader, mut count) = (Reader::new(budget), 0u64);
    let mut transitions = TableBuilder::new(declared.states.unwrap_or(MOST_STATES), budget);
    for (number, line) in lines() {
        let Some(transition) = reader.take(&line).map_err(|error| error.blaming_line(number))? else { continue };
        let Some(symmetries) = declared.symmetries.filter(|_| declared.neighbourhood == reader.neighbourhood) else {
            continue;
        };
        count = count.saturating_add(transition.count(symmetries));
        if count > MOST_TRANSITIONS {
            let cause =
                "with its repeated variables and its symmetries, the table stands for over 2^22 transitions by here";
            return Err(Error::on_line(number, cause));
        }
        transition.expand(symmetries, &mut transitions)?;
    }
    let (_, inputs, symmetries) = reader.descriptors()?;
    let has = |symmetry: &Symmetry| symmetries.include(*symmetry, inputs);
    let square_symmetries =
        [Symmetry::mirror(0), Symmetry::mirror(1), Symmetry::QUARTER_TURN].into_iter().filter(has).collect();
    Ok(RuleTable { symmetries: square_symmetries, ..transitions.into_table(name, inputs)? })
}

impl Reader {
    fn new(budget: &Budget) -> Self {
        let (variables, room) = (new_map(), budget.empty_claim());
        Self { states: None, neighbourhood: None, symmetries: None, variables, has_transitions: false, room }
    }

    /// Returns the number of states, the offsets of the cells and the symmetries, or fails if any is undeclared.
    fn descriptors(&self) -> Result<(usize, &'static [[i8; 2]], Symmetries)> {
        let all = || Some((self.states?, NEIGHBOURHOODS[self.neighbourhood?].1, self.symmetries?));
        all().ok_or_else(|| Error::bad_rule("a table starts with n_states:, neighborhood: and symmetries:"))
    }

    /// Parses one `line`. A descriptor or a variable is recorded, and a transition is returned.
    fn take(&mut self, line: &str) -> Result<Option<Transition>> {
        if let Some((key, value)) = line.split_once(':') {
            return self.describe(&key.trim().to_ascii_lowercase(), value.trim()).map(|()| None);
        }
        let Some(definition) = line.strip_prefix("var").filter(|rest| rest.starts_with([' ', '\t'])) else {
            self.has_transitions = true;
            return self.transition(line).map(Some);
        };
        let (name, values) = definition.trim().split_once(['=', ' ', '\t']).unwrap_or((definition, ""));
        let values = self.values(values)?;
        self.room.grow(BYTES_PER_VARIABLE + (name.len() + values.len()) as u64)?;
        self.variables.insert(name.into(), values);
        Ok(None)
    }

    /// Records the descriptor `key: value`.
    fn describe(&mut self, key: &str, value: &str) -> Result<()> {
        let unknown =
            |what: &str, known: &str| Error::bad_rule(format!("{} is not one of {what}: {known}", quoted(value)));
        match key {
            "symmetries" => {
                let unplaced = || Error::bad_rule("neighborhood: must come before symmetries:");
                let (name, _, known) = NEIGHBOURHOODS[self.neighbourhood.ok_or_else(unplaced)?];
                let found = known.split(' ').find(|known| known.eq_ignore_ascii_case(value));
                self.symmetries =
                    Some(Symmetries::named(found.ok_or_else(|| unknown(&format!("{name}'s symmetries"), known))?));
            }
            "n_states" | "neighborhood" | "neighbourhood" if self.has_transitions || !self.variables.is_empty() => {
                return Err(Error::bad_rule(format!("{key} must come before the variables and transitions")));
            }
            "n_states" => {
                let states = value.parse().ok().filter(|states| (2..=MOST_STATES).contains(states));
                self.states =
                    Some(states.ok_or_else(|| Error::bad_rule(format!("n_states must be from 2 to {MOST_STATES}")))?);
            }
            "neighborhood" | "neighbourhood" => {
                let found = NEIGHBOURHOODS.iter().position(|(name, ..)| name.eq_ignore_ascii_case(value));
                let known = NEIGHBOURHOODS.map(|(name, ..)| name).join(" ");
                (self.neighbourhood, self.symmetries) =
                    (Some(found.ok_or_else(|| unknown("the neighbourhoods", &known))?), None);
            }
            _ => return Err(Error::bad_rule(format!("{} is not n_states, neighborhood or symmetries", quoted(key)))),
        }
        Ok(())
    }

    /// Returns the states in a `list` of states and variables, in order and without repeats.
    fn values(&self, list: &str) -> Result<Rc<[u8]>> {
        let (states, mut values) = (self.descriptors()?.0, Vec::new());
        for word in list.split([',', ' ', '\t', '=', '{', '}']).filter(|word| !word.is_empty()) {
            let more = match (self.variables.get(word), word.parse::<usize>()) {
                (Some(more), _) => more,
                (_, Ok(state)) if state < states => &[state as u8][..],
                (_, Ok(state)) => {
                    return Err(Error::bad_rule(format!("there is no state {state}: n_states is {states}")));
                }
                _ => return Err(Error::bad_rule(format!("{} is neither a state nor a variable", quoted(word)))),
            };
            values.extend(Vec::from_iter(more.iter().filter(|state| !values.contains(*state))));
        }
        if values.is_empty() {
            Err(Error::bad_rule("a variable needs some states, as in: var a={0,1}"))
        } else {
            Ok(values.into())
        }
    }

    /// Parses a `line` that is a transition.
    fn transition(&self, line: &str) -> Result<Transition> {
        let ((_, inputs, _), mut words) = (self.descriptors()?, words_of(line.split(';').next().unwrap_or(line)));
        // Golly ignores a comment after the entries even if it lacks its `#`.
        if words
            .get(inputs.len() + 1)
            .is_some_and(|word| word.starts_with(char::is_alphabetic) && self.values(word).is_err())
        {
            words.truncate(inputs.len() + 1);
        }
        if words.len() != inputs.len() + 1 {
            let (wanted, found) = (inputs.len() + 1, words.len());
            return Err(Error::bad_rule(format!(
                "a transition here has {wanted} entries, but {} has {found}",
                quoted(line)
            )));
        }
        let is_bound =
            |word: &&str| self.variables.contains_key(*word) && words.iter().filter(|other| *other == word).count() > 1;
        let mut names = Vec::from_iter(words.iter().copied().filter(is_bound));
        names.sort_unstable();
        names.dedup();
        let entry = |word: &&str| match (names.binary_search(word), &self.values(word)?[..]) {
            (Ok(place), _) => Ok(Entry::Bound(place)),
            (_, &[state]) => Ok(Entry::State(state)),
            (_, states) => Ok(Entry::AnyOf(StateSet::of(states.iter().copied()))),
        };
        let entries = words.iter().map(entry).collect::<Result<Vec<_>>>()?;
        if let Entry::AnyOf(_) = entries[inputs.len()] {
            return Err(Error::bad_rule("the outcome must be a state, or a variable that is among the inputs too"));
        }
        let bound = Vec::from_iter(names.iter().map(|name| self.variables[*name].clone()));
        Ok(Transition { entries, bound })
    }
}

/// Splits a transition into its entries. Single digits need no commas between them, and a list in braces is one entry.
fn words_of(line: &str) -> Vec<&str> {
    if line.bytes().all(|byte| byte.is_ascii_digit()) {
        return (0..line.len()).map(|at| &line[at..=at]).collect();
    }
    let mut is_in_list = false;
    let parts = |letter: char| {
        is_in_list = letter == '{' || is_in_list && letter != '}';
        !is_in_list && (letter == ',' || letter.is_whitespace())
    };
    line.split(parts).filter(|word| !word.is_empty()).collect()
}

impl Transition {
    /// Returns an upper bound on the number of transitions that this one expands to.
    fn count(&self, symmetries: Symmetries) -> u64 {
        let each = symmetries.count(&self.entries[1..self.entries.len() - 1]);
        self.bound.iter().fold(each, |count, values| count.saturating_mul(values.len() as u64))
    }

    /// Adds all that this transition stands for to `transitions`. The first match wins, so the order matters. As in
    /// Golly, the first bound variable changes fastest.
    fn expand(&self, symmetries: Symmetries, transitions: &mut TableBuilder) -> Result<()> {
        for choice in 0..self.bound.iter().map(|values| values.len()).product() {
            let state = |entry: Entry| match entry {
                Entry::Bound(place) => {
                    let faster: usize = self.bound[..place].iter().map(|values| values.len()).product();
                    Ok(self.bound[place][choice / faster % self.bound[place].len()])
                }
                Entry::State(state) => Ok(state),
                Entry::AnyOf(set) => Err(set),
            };
            let (&outcome, inputs) = self.entries.split_last().expect("it has entries");
            let set =
                |&entry| transitions.number_of(state(entry).map_or_else(|set| set, |state| StateSet::of([state])));
            let (mut sets, outcome) = (Vec::from_iter(inputs.iter().map(set)), state(outcome).expect("it was checked"));
            symmetries.for_each(&mut sets, |image| transitions.push(image, outcome))?;
        }
        Ok(())
    }
}

impl Symmetries {
    /// Returns the symmetries that `name` stands for. It must be one of those in [`NEIGHBOURHOODS`].
    fn named(name: &str) -> Self {
        match name {
            "permute" => Self::Permutations,
            "reflect" => Self::Ring { turns: 2, reflects: false },
            _ => Self::Ring {
                turns: name.chars().find_map(|digit| digit.to_digit(10)).unwrap_or(1) as usize,
                reflects: name.contains("reflect"),
            },
        }
    }

    /// Returns an upper bound on the number of rearrangements of `neighbours`.
    fn count(self, neighbours: &[Entry]) -> u64 {
        let Self::Ring { turns, reflects } = self else {
            let repeats = |at: usize| neighbours[..=at].iter().filter(|&&entry| entry == neighbours[at]).count();
            return (0..neighbours.len()).fold(1, |count, at| count * (at as u64 + 1) / repeats(at) as u64);
        };
        (turns as u64) << u32::from(reflects)
    }

    /// Calls `visit` with each rearrangement of `sets`. The first item is the centre, and stays where it is.
    fn for_each(self, sets: &mut [u32], mut visit: impl FnMut(&[u32]) -> Result<()>) -> Result<()> {
        let Self::Ring { turns, reflects } = self else {
            sets[1..].sort_unstable();
            visit(sets)?;
            while next_permutation(&mut sets[1..]) {
                visit(sets)?;
            }
            return Ok(());
        };
        let turn = (sets.len() - 1) / turns;
        for _ in 0..=usize::from(reflects) {
            for _ in 0..turns {
                visit(sets)?;
                sets[1..].rotate_left(turn);
            }
            sets[2..].reverse();
        }
        Ok(())
    }

    /// Returns whether these rearrangements include `symmetry`, for a neighbourhood with the offsets `inputs`.
    fn include(self, symmetry: Symmetry, inputs: &[[i8; 2]]) -> bool {
        let place = |input: &[i8; 2]| {
            inputs.iter().position(|other| other.map(i64::from) == symmetry.of_offset(input.map(i64::from)))
        };
        let Some(wanted) = inputs.iter().map(|input| Some(place(input)? as u32)).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let mut is_among = self == Self::Permutations;
        if !is_among {
            let _ = self.for_each(&mut Vec::from_iter(0..inputs.len() as u32), |image| {
                is_among |= image == wanted;
                Ok(())
            });
        }
        is_among
    }
}

/// Rearranges `items` into the next permutation in dictionary order. Returns false if they were in the last.
fn next_permutation(items: &mut [u32]) -> bool {
    let Some(pivot) = items.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let greater = items.iter().rposition(|&item| item > items[pivot]).expect("the next is greater");
    items.swap(pivot, greater);
    items[pivot + 1..].reverse();
    true
}
