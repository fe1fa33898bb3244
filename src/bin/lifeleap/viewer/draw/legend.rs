//! The line that gives each state's colour and population.

use super::text::{abbreviate, state_letter};
use crate::viewer::app::App;
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};

/// The columns that are kept for a remark such as `+200 more`, when not all the entries fit.
const REMARK_WIDTH: usize = 9;
/// The most characters that are shown of a species' name.
const MAX_NAME_LENGTH: usize = 16;

/// Returns a legend of at most `width` columns, with an entry for every species, or for every state that is in use.
/// If they do not all fit, the rarest are left out. The state that the pen paints is underlined, and is left out last.
pub fn line(app: &App, width: usize) -> Line<'static> {
    let (automaton, populations) = (&app.scene.automaton, &app.scene.populations);
    let entry = |index: usize| {
        let state = index as u8 + 1;
        let [red, green, blue] = automaton.colour(state);
        let swatch = if app.has_colour {
            "██".fg(Color::Rgb(red, green, blue))
        } else {
            state_letter(state).to_string().into()
        };
        let name =
            automaton.species().get(index).map_or(format!("{state}:"), |it| format!("{:.MAX_NAME_LENGTH$}", it.name));
        let name = if index == app.brush_index { name.underlined() } else { name.into() };
        Line::from(vec![swatch, " ".into(), name, format!(" {}  ", abbreviate(&populations[index])).into()])
    };
    let is_listed =
        |&index: &usize| !automaton.species().is_empty() || index == app.brush_index || populations[index].bits() > 0;
    let mut listed: Vec<_> = (0..populations.len()).filter(is_listed).map(|index| (index, entry(index))).collect();
    let (count, mut needed) = (listed.len(), listed.iter().map(|(_, entry)| entry.width()).sum::<usize>());
    if needed > width {
        listed.sort_by_key(|&(index, _)| std::cmp::Reverse((index == app.brush_index, &populations[index])));
        while needed + REMARK_WIDTH > width
            && let Some((_, entry)) = listed.pop()
        {
            needed -= entry.width();
        }
        listed.sort_by_key(|&(index, _)| index);
    }
    let more = (listed.len() < count).then(|| Span::from(format!("+{} more", count - listed.len())));
    listed.into_iter().flat_map(|(_, entry)| entry.spans).chain(more).collect()
}
