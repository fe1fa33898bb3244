//! The panel that edits a world's species.

use super::legend::letter;
use super::messages::Command;
use super::prompt::{Prompt, Purpose};
use anyhow::{Context, Result};
use lifeleap::{Automaton, Pattern, Rule, Species};
use ratatui::crossterm::event::KeyCode;
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};
use std::collections::BTreeSet;

const REACH: i8 = 3;
const NO_SUCH_SPECIES: &str = "there is no such species; n adds one";

pub struct SpeciesEditor {
    pub selected: usize,
    /// The cell of the mask that Space toggles.
    spot: [i8; 2],
}

pub enum Request {
    Nothing,
    Send(Command),
    Ask(Prompt),
    Leave,
}

/// The session applies a change to the list that it has then, so quick keys never undo one another.
fn change_list(change: impl FnOnce(&mut Vec<Species>) -> Option<()> + Send + 'static) -> Command {
    Command::Edit(Box::new(|pattern| {
        let mut list = pattern.automaton().species().to_vec();
        change(&mut list).context(NO_SUCH_SPECIES)?;
        Ok(pattern.set_species(list)?)
    }))
}

pub fn change(index: usize, change: impl FnOnce(&mut Species) + Send + 'static) -> Command {
    change_list(move |list| list.get_mut(index).map(change))
}

/// Beings stay with a name when the list is set, and with a place in it when the whole automaton is.
pub fn rename(index: usize, name: String) -> Command {
    Command::Edit(Box::new(move |pattern| {
        let mut list = pattern.automaton().species().to_vec();
        list.get_mut(index).context(NO_SUCH_SPECIES)?.name = name;
        let mut renamed = Pattern::new(Rule::life(), pattern.topology(), pattern.settings())?;
        renamed.set_species(list)?;
        Ok(pattern.set_automaton(renamed.automaton().clone(), None)?)
    }))
}

/// The first species of an ordinary pattern keeps its rule, if a species can.
fn add(pattern: &mut Pattern) -> Result<()> {
    let mut list = pattern.automaton().species().to_vec();
    let mut unused = (0..).map(|index| Species::new(format!("species {}", index + 1), index));
    let mut new = unused.find(|new| list.iter().all(|old| old.name != new.name)).expect("not every name is taken");
    if let Some(counts) = births_and_survivals(pattern.automaton()).filter(|_| list.is_empty()) {
        [new.birth, new.survival] = counts;
    }
    list.push(new);
    Ok(pattern.set_species(list)?)
}

/// Those of a rule such as `B36/S23`. With B0, the cells that are shown are not those that it counts.
fn births_and_survivals(automaton: &Automaton) -> Option<[BTreeSet<u32>; 2]> {
    let counts = |digits: &str| digits.chars().map(|digit| digit.to_digit(9)).collect::<Option<BTreeSet<_>>>();
    let name = automaton.rule()?.to_string();
    let (births, survivals) = name.strip_prefix('B')?.split_once("/S")?;
    Some([counts(births).filter(|births| !births.contains(&0))?, counts(survivals)?])
}

/// Such as `1-3 5`.
fn ranges(counts: &BTreeSet<u32>) -> String {
    let range = |run: &[u32]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    Vec::from_iter(Vec::from_iter(counts.iter().copied()).chunk_by(|a, b| a + 1 == *b).map(range)).join(" ")
}

impl SpeciesEditor {
    pub fn new(selected: usize) -> Self {
        Self { selected, spot: [0, -1] }
    }

    pub fn press(&mut self, key: KeyCode, list: &[Species]) -> Request {
        let (index, spot) = (self.selected, self.spot);
        let ask = |question, suggestion: fn(&Species) -> String| {
            Request::Ask(Prompt::new(question, list.get(index).map(suggestion).unwrap_or_default()))
        };
        let swap =
            |other: usize| change_list(move |list| (index.max(other) < list.len()).then(|| list.swap(index, other)));
        let mut nudge = |axis: usize, by: i8| self.spot[axis] = (spot[axis] + by).clamp(-REACH, REACH);
        match key {
            KeyCode::Esc | KeyCode::Char('w' | 'q') => return Request::Leave,
            KeyCode::Char('z' | 'u') => return Request::Send(Command::Undo),
            KeyCode::Char('Z') => return Request::Send(Command::Redo),
            KeyCode::Up => self.selected = index.saturating_sub(1),
            KeyCode::Down if index + 1 < list.len() => self.selected += 1,
            KeyCode::Char('h') => nudge(0, -1),
            KeyCode::Char('l') => nudge(0, 1),
            KeyCode::Char('k') => nudge(1, -1),
            KeyCode::Char('j') => nudge(1, 1),
            KeyCode::Char(' ') => {
                return Request::Send(change(index, move |species| {
                    species.neighbourhood = species.neighbourhood.toggled(spot)
                }));
            }
            KeyCode::Char('o') => return Request::Send(change(index, |species| species.observe_others ^= true)),
            KeyCode::Char('p') => return Request::Send(change(index, |species| species.push_out ^= true)),
            KeyCode::Char('r') => return ask(Purpose::Name(index), |species| species.name.clone()),
            KeyCode::Char('s') => return ask(Purpose::Survival(index), |species| ranges(&species.survival)),
            KeyCode::Char('b') => return ask(Purpose::Birth(index), |species| ranges(&species.birth)),
            KeyCode::Char('m') => return ask(Purpose::Preset(index), |_| "moore 1".into()),
            KeyCode::Char('c') => {
                return ask(Purpose::Colour(index), |Species { colour: [red, green, blue], .. }| {
                    format!("#{red:02x}{green:02x}{blue:02x}")
                });
            }
            KeyCode::Char('n') => {
                self.selected = list.len();
                return Request::Send(Command::Edit(Box::new(add)));
            }
            KeyCode::Char('d') | KeyCode::Delete => {
                self.selected = index.saturating_sub(1);
                return Request::Send(change_list(move |list| (index < list.len()).then(|| drop(list.remove(index)))));
            }
            KeyCode::Char('<') if index > 0 => {
                self.selected -= 1;
                return Request::Send(swap(self.selected));
            }
            KeyCode::Char('>') if index + 1 < list.len() => {
                self.selected += 1;
                return Request::Send(swap(self.selected));
            }
            _ => {}
        }
        Request::Nothing
    }

    /// The panel's text, showing at most `rows` of the list.
    pub fn lines(&self, automaton: &Automaton, rows: usize, has_colour: bool) -> Vec<Line<'static>> {
        let list = automaton.species();
        let entry = |(index, species): (usize, &Species)| {
            let [red, green, blue] = species.colour;
            let swatch = format!("{}██ ", letter(index as u8 + 1)).fg(if has_colour {
                Color::Rgb(red, green, blue)
            } else {
                Color::Reset
            });
            let flags = [(species.observe_others, ", observes others"), (species.push_out, ", pushes out")];
            let flags: String = flags.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)).collect();
            let [survival, birth] =
                [&species.survival, &species.birth].map(|it| if it.is_empty() { "nothing".into() } else { ranges(it) });
            let text = Span::from(format!("{}: survives on {survival}, born on {birth}{flags}", species.name));
            Line::from(vec![swatch, if index == self.selected { text.reversed() } else { text }])
        };
        let mut lines: Vec<Line> =
            list.iter().enumerate().skip((self.selected + 1).saturating_sub(rows)).take(rows).map(entry).collect();
        lines.push(Line::from(match births_and_survivals(automaton) {
            _ if !list.is_empty() => "",
            Some(_) => "No species yet: n makes this pattern a world.",
            None => "n makes this a world, whose first species follows Life and not this rule.",
        }));
        let keys = [
            "Up Down  choose a species",
            "n d r    add one, remove it, rename it",
            "< >      move it up, down (the last claimant wins)",
            "hjkl     move in the mask; Space toggles; m preset",
            "s b c    survival counts, birth counts, colour",
            "o p      observe others, push out",
            "z Esc    undo; back to the field",
        ];
        let mask: Vec<_> =
            list.get(self.selected).into_iter().flat_map(|species| species.neighbourhood.offsets()).collect();
        for (dy, keys) in (-REACH..=REACH).zip(keys) {
            let cell = |dx: i8| {
                let letter = Span::from(if [dx, dy] == [0, 0] {
                    "C "
                } else if mask.contains(&[dx, dy]) {
                    "a "
                } else {
                    ". "
                });
                if [dx, dy] == self.spot { letter.reversed() } else { letter }
            };
            lines.push((-REACH..=REACH).map(cell).chain([Span::from(format!("  {keys}"))]).collect());
        }
        lines
    }
}
