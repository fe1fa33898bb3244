//! `@TABLE`: three descriptors, then variables and transitions.
//!
//! A variable that occurs twice in a transition is *bound*: it has one value throughout. So a line stands for one
//! transition for each choice of those values, in each of its symmetric images.

use super::file::Line;
use crate::base::error::{Error, Result, quoted};
use crate::base::hash::{Map, new_map};
use crate::base::memory::{Budget, Claim};
use crate::model::area::Symmetry;
use crate::model::automaton::MOST_STATES;
use crate::model::table::{MOORE, StateSet, Table, Transitions, VON_NEUMANN};
use std::rc::Rc;

/// The most transitions that a table may stand for.
const MOST_TRANSITIONS: u64 = 1 << 22;
/// Its place in a map that is growing, and its two blocks on the heap.
const BYTES_PER_VARIABLE: u64 = 200;

/// Each with its inputs, which after the centre go round it, and its symmetries.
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

/// The ways in which a transition's neighbours are rearranged.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Symmetries {
    Ring { turns: usize, reflects: bool },
    Permutations,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Entry {
    AnyOf(StateSet),
    /// Its place among the line's bound variables.
    Bound(usize),
    State(u8),
}

struct Transition {
    /// The inputs, and then the outcome.
    entries: Vec<Entry>,
    /// The values of each bound variable, by the order of their names.
    bound: Vec<Rc<[u8]>>,
}

struct Reader {
    states: Option<usize>,
    neighbourhood: Option<usize>,
    symmetries: Option<Symmetries>,
    variables: Map<String, Rc<[u8]>>,
    has_transitions: bool,
    room: Claim,
}

/// `lines` gives them anew each time.
pub(super) fn read<'a, L>(name: &str, lines: impl Fn() -> L, budget: &Budget) -> Result<Table>
where
    L: Iterator<Item = Line<'a>>,
{
    // As in Golly, the last symmetries that are declared are those of the whole table. A fault is left until its turn.
    let mut declared = Reader::new(budget);
    lines().filter(|(_, line)| line.contains(':')).for_each(|(_, line)| drop(declared.take(&line)));
    let (mut reader, mut count) = (Reader::new(budget), 0u64);
    let mut transitions = Transitions::new(declared.states.unwrap_or(MOST_STATES), budget);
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
    Ok(Table { symmetries: square_symmetries, ..transitions.into_table(name, inputs)? })
}

impl Reader {
    fn new(budget: &Budget) -> Self {
        let (variables, room) = (new_map(), budget.empty_claim());
        Self { states: None, neighbourhood: None, symmetries: None, variables, has_transitions: false, room }
    }

    fn descriptors(&self) -> Result<(usize, &'static [[i8; 2]], Symmetries)> {
        let all = || Some((self.states?, NEIGHBOURHOODS[self.neighbourhood?].1, self.symmetries?));
        all().ok_or_else(|| Error::bad_rule("a table starts with n_states:, neighborhood: and symmetries:"))
    }

    /// Gives the transition on a line, if that is what it has.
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

    /// The states of a list of states and variables, in order and once each.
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

    fn transition(&self, line: &str) -> Result<Transition> {
        let ((_, inputs, _), mut words) = (self.descriptors()?, words_of(line.split(';').next().unwrap_or(line)));
        // Golly passes over a remark that lacks its `#`.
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

/// The entries of a transition. Single digits need no commas, and a list in braces is one entry.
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
    /// How many it stands for, at most.
    fn count(&self, symmetries: Symmetries) -> u64 {
        let each = symmetries.count(&self.entries[1..self.entries.len() - 1]);
        self.bound.iter().fold(each, |count, values| count.saturating_mul(values.len() as u64))
    }

    /// As in Golly, the first bound variable changes fastest.
    fn expand(&self, symmetries: Symmetries, transitions: &mut Transitions) -> Result<()> {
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

    /// At most.
    fn count(self, neighbours: &[Entry]) -> u64 {
        let Self::Ring { turns, reflects } = self else {
            let repeats = |at: usize| neighbours[..=at].iter().filter(|&&entry| entry == neighbours[at]).count();
            return (0..neighbours.len()).fold(1, |count, at| count * (at as u64 + 1) / repeats(at) as u64);
        };
        (turns as u64) << u32::from(reflects)
    }

    /// Visits each rearrangement of all but the first of some inputs.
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

    /// Whether a symmetry of the square is among them.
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

/// The next in dictionary order, unless it is the last.
fn next_permutation(items: &mut [u32]) -> bool {
    let Some(pivot) = items.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let greater = items.iter().rposition(|&item| item > items[pivot]).expect("the next is greater");
    items.swap(pivot, greater);
    items[pivot + 1..].reverse();
    true
}
