//! The line that gives each state's colour and population.

use super::app::App;
use super::draw::brief;
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};

/// Room is kept for saying how many more there are.
const TAIL: usize = 9;
const LONGEST_NAME: usize = 16;

/// A state's last letter in RLE.
pub fn letter(state: u8) -> char {
    char::from(b'A' + (state - 1) % 24)
}

/// Every species, or every state that is in use. If they do not all fit, the commonest do. The one to paint is marked.
pub fn line(app: &App, width: usize) -> Line<'static> {
    let (automaton, populations) = (&app.scene.automaton, &app.scene.populations);
    let entry = |index: usize| {
        let state = index as u8 + 1;
        let [red, green, blue] = automaton.colour(state);
        let swatch =
            if app.has_colour { "██".fg(Color::Rgb(red, green, blue)) } else { letter(state).to_string().into() };
        let name =
            automaton.species().get(index).map_or(format!("{state}:"), |it| format!("{:.LONGEST_NAME$}", it.name));
        let name = if index == app.brush { name.underlined() } else { name.into() };
        Line::from(vec![swatch, " ".into(), name, format!(" {}  ", brief(&populations[index])).into()])
    };
    let is_listed =
        |&index: &usize| !automaton.species().is_empty() || index == app.brush || populations[index].bits() > 0;
    let mut listed: Vec<_> = (0..populations.len()).filter(is_listed).map(|index| (index, entry(index))).collect();
    let (count, mut needed) = (listed.len(), listed.iter().map(|(_, entry)| entry.width()).sum::<usize>());
    if needed > width {
        listed.sort_by_key(|&(index, _)| std::cmp::Reverse((index == app.brush, &populations[index])));
        while needed + TAIL > width
            && let Some((_, entry)) = listed.pop()
        {
            needed -= entry.width();
        }
        listed.sort_by_key(|&(index, _)| index);
    }
    let more = (listed.len() < count).then(|| Span::from(format!("+{} more", count - listed.len())));
    listed.into_iter().flat_map(|(_, entry)| entry.spans).chain(more).collect()
}
