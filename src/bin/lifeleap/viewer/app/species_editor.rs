//! The keys of the panel that edits a world's species. `draw/panels.rs` draws it.
//!
//! The panel lists the species, and shows the *mask* of the selected one: the cells that are its neighbours.

use super::prompt::{Prompt, Purpose};
use super::species_edits::{add_species, change_species, change_species_list};
use crate::viewer::messages::Command;
use lifeleap::Species;
use ratatui::crossterm::event::KeyCode;
use std::collections::BTreeSet;

/// How many cells the panel shows of a mask on each side of its centre.
pub const MASK_RADIUS: i8 = 3;

/// Where the user is in the panel. The species themselves are in the scene.
pub struct SpeciesEditor {
    /// The index of the species that the keys act on.
    pub selected: usize,
    /// The cell of the mask that Space toggles, as an offset from the centre.
    pub mask_cursor: [i8; 2],
}

/// What a key in the panel asks the `App` to do.
pub enum Request {
    Nothing,
    Send(Command),
    Ask(Prompt),
    Leave,
}

/// Returns `counts` as a prompt would accept them, with consecutive ones as a range: `1-3 5`.
pub fn format_counts(counts: &BTreeSet<u32>) -> String {
    let range = |run: &[u32]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    Vec::from_iter(Vec::from_iter(counts.iter().copied()).chunk_by(|a, b| a + 1 == *b).map(range)).join(" ")
}

impl SpeciesEditor {
    pub fn new(selected: usize) -> Self {
        Self { selected, mask_cursor: [0, -1] }
    }

    /// Acts on `key`. `list` is the species that the world has.
    pub fn press(&mut self, key: KeyCode, list: &[Species]) -> Request {
        let (index, mask_cursor) = (self.selected, self.mask_cursor);
        let ask = |purpose, suggestion: fn(&Species) -> String| {
            Request::Ask(Prompt::new(purpose, list.get(index).map(suggestion).unwrap_or_default()))
        };
        let swap = |other: usize| {
            change_species_list(move |list| (index.max(other) < list.len()).then(|| list.swap(index, other)))
        };
        let mut move_mask_cursor =
            |axis: usize, by: i8| self.mask_cursor[axis] = (mask_cursor[axis] + by).clamp(-MASK_RADIUS, MASK_RADIUS);
        match key {
            KeyCode::Esc | KeyCode::Char('w' | 'q') => return Request::Leave,
            KeyCode::Char('z' | 'u') => return Request::Send(Command::Undo),
            KeyCode::Char('Z') => return Request::Send(Command::Redo),
            KeyCode::Up => self.selected = index.saturating_sub(1),
            KeyCode::Down if index + 1 < list.len() => self.selected += 1,
            KeyCode::Char('h') => move_mask_cursor(0, -1),
            KeyCode::Char('l') => move_mask_cursor(0, 1),
            KeyCode::Char('k') => move_mask_cursor(1, -1),
            KeyCode::Char('j') => move_mask_cursor(1, 1),
            KeyCode::Char(' ') => {
                return Request::Send(change_species(index, move |species| {
                    species.neighbourhood = species.neighbourhood.toggled(mask_cursor)
                }));
            }
            KeyCode::Char('o') => {
                return Request::Send(change_species(index, |species| species.observe_others ^= true));
            }
            KeyCode::Char('p') => return Request::Send(change_species(index, |species| species.push_out ^= true)),
            KeyCode::Char('r') => return ask(Purpose::Name(index), |species| species.name.clone()),
            KeyCode::Char('s') => return ask(Purpose::Survival(index), |species| format_counts(&species.survival)),
            KeyCode::Char('b') => return ask(Purpose::Birth(index), |species| format_counts(&species.birth)),
            KeyCode::Char('m') => return ask(Purpose::Neighbourhood(index), |_| "moore 1".into()),
            KeyCode::Char('c') => {
                return ask(Purpose::Colour(index), |Species { colour: [red, green, blue], .. }| {
                    format!("#{red:02x}{green:02x}{blue:02x}")
                });
            }
            KeyCode::Char('n') => {
                self.selected = list.len();
                return Request::Send(Command::Edit(Box::new(add_species)));
            }
            KeyCode::Char('d') | KeyCode::Delete => {
                self.selected = index.saturating_sub(1);
                return Request::Send(change_species_list(move |list| {
                    (index < list.len()).then(|| drop(list.remove(index)))
                }));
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
}
