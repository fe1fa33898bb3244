//! The bordered panels that lie on top of the field.

use super::text::state_letter;
use crate::viewer::app::{MASK_RADIUS, SpeciesEditor, births_and_survivals, format_counts};
use lifeleap::{Automaton, Species};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Paragraph};

/// The rows of the species panel besides its list: the border, a line of advice, and the mask.
const SPECIES_PANEL_FIXED_ROWS: u16 = 10;

/// The text of the help panel. `app/keys.rs` and `app/mouse.rs` give these keys their meanings.
const KEYS: [&str; 20] = [
    "Enter    run, pause                 Arrows     pan",
    "Esc      stop, cancel, deselect     [ ] wheel  zoom out, in",
    "Space b  a generation on, back      f 1        fit; one cell a character",
    "Tab B    a step on, back            G m        go to a place, to 0,0",
    "+ -      double, halve a step       a          colour by age",
    "> <      faster, slower",
    "g        go to a generation         Mouse      left paints, right erases",
    "Ctrl-R   reset                      h j k l    move the cursor",
    "z Z      undo, redo                 x          flip the cursor's cell",
    "                                    d e        pen, eraser: down or up",
    "r        change the rule or grid    c          next state to paint",
    "w        edit the species           i          identify the object there",
    "o s      open, save",
    "q        quit                       v Ctrl-A   select a box, or all",
    "                                    y X p      copy, cut, paste",
    "Paste an RLE or an apgcode as you   M          pick it up and move it",
    "would text. Enter places it, and    t T H V    turn right, left; flip",
    "Esc drops it.                       n N        advance it alone",
    "                                    Delete 5   clear, fill at random",
    "Any key closes this.",
];

/// The species editor's keys, with one line beside each row of the mask.
const SPECIES_KEYS: [&str; 7] = [
    "Up Down  choose a species",
    "n d r    add one, remove it, rename it",
    "< >      move it up, down (the last claimant wins)",
    "hjkl     move in the mask; Space toggles; m preset",
    "s b c    survival counts, birth counts, colour",
    "o p      observe others, push out",
    "z Esc    undo; back to the field",
];

/// Draws the list of keys in the middle of `area`.
pub fn draw_keys(frame: &mut Frame, area: Rect) {
    draw_panel(frame, area, " Keys ", KEYS.map(Line::from).into());
}

/// Draws `text`, which says what an object is, in the middle of `area`.
pub fn draw_identification(frame: &mut Frame, area: Rect, text: &str) {
    draw_panel(frame, area, " Identify ", text.lines().map(Line::from).collect());
}

/// Draws the species editor in the middle of `area`. A list that is too long scrolls to show the selected species.
pub fn draw_species(frame: &mut Frame, area: Rect, editor: &SpeciesEditor, automaton: &Automaton, has_colour: bool) {
    let list = automaton.species();
    let rows = usize::from(area.height.saturating_sub(SPECIES_PANEL_FIXED_ROWS).max(1));
    let shown = list.iter().enumerate().skip((editor.selected + 1).saturating_sub(rows)).take(rows);
    let mut lines: Vec<Line> =
        shown.map(|(index, species)| species_line(index, species, index == editor.selected, has_colour)).collect();
    lines.push(Line::from(match births_and_survivals(automaton) {
        _ if !list.is_empty() => "",
        Some(_) => "No species yet: n makes this pattern a world.",
        None => "n makes this a world, whose first species follows Life and not this rule.",
    }));
    lines.extend(mask_lines(list.get(editor.selected), editor.mask_cursor));
    draw_panel(frame, area, " Species ", lines);
}

/// Returns the line that describes `species`, which is at `index` in the list.
fn species_line(index: usize, species: &Species, is_selected: bool, has_colour: bool) -> Line<'static> {
    let [red, green, blue] = species.colour;
    let colour = if has_colour { Color::Rgb(red, green, blue) } else { Color::Reset };
    let swatch = format!("{}██ ", state_letter(index as u8 + 1)).fg(colour);
    let flags = [(species.observe_others, ", observes others"), (species.push_out, ", pushes out")];
    let flags: String = flags.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)).collect();
    let [survival, birth] =
        [&species.survival, &species.birth].map(|it| if it.is_empty() { "nothing".into() } else { format_counts(it) });
    let text = Span::from(format!("{}: survives on {survival}, born on {birth}{flags}", species.name));
    Line::from(vec![swatch, if is_selected { text.reversed() } else { text }])
}

/// Returns the rows of the mask of `species`, with the editor's keys beside them. `cursor` is the cell to highlight.
fn mask_lines(species: Option<&Species>, cursor: [i8; 2]) -> Vec<Line<'static>> {
    let mask: Vec<_> = species.into_iter().flat_map(|species| species.neighbourhood.offsets()).collect();
    let cell = |offset: [i8; 2]| {
        let letter = Span::from(match offset {
            [0, 0] => "C ",
            _ if mask.contains(&offset) => "a ",
            _ => ". ",
        });
        if offset == cursor { letter.reversed() } else { letter }
    };
    let row = |(dy, keys)| {
        (-MASK_RADIUS..=MASK_RADIUS).map(|dx| cell([dx, dy])).chain([Span::from(format!("  {keys}"))]).collect()
    };
    (-MASK_RADIUS..=MASK_RADIUS).zip(SPECIES_KEYS).map(row).collect()
}

/// Draws `lines` within a border, in the middle of `area`.
fn draw_panel(frame: &mut Frame, area: Rect, title: &str, lines: Vec<Line>) {
    let width = lines.iter().map(Line::width).max().unwrap_or(0).min(area.width.into());
    let area =
        area.centered(Constraint::Length((width as u16).saturating_add(2)), Constraint::Length(lines.len() as u16 + 2));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(Block::bordered().title(title)), area);
}
