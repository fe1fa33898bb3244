//! The two lines at the foot of the screen: the status line, about the pattern, and the hint line, about what the user
//! can do next.

use super::text::{abbreviate, without_controls};
use crate::viewer::app::{App, Dialogue, Prompt, Tool};
use bytesize::ByteSize;
use lifeleap::BigUint;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Wrap};
use std::time::Duration;

/// How long work must last before the hint line mentions it. With a shorter delay, the line would flicker.
const WORKING_HINT_DELAY: Duration = Duration::from_millis(100);
/// The most rows of the screen that a long message may cover.
const MAX_MESSAGE_ROWS: usize = 8;

/// Returns the generation, population, rule, engine, memory use, memo hit rate and topology.
pub fn status_line(app: &App) -> String {
    let (scene, sample) = (&app.scene, &app.scene.sample);
    let rule = match scene.automaton.species().len() {
        0 => format!("{:.24}", scene.automaton),
        count => format!("{count} species"),
    };
    let hits = sample.hit_rate().map_or("-".into(), |rate| format!("{:.0}%", 100.0 * rate));
    let (generation, population) =
        (abbreviate(scene.snapshot.generation()), abbreviate(&scene.populations.iter().sum::<BigUint>()));
    let memory = ByteSize(sample.resident_bytes.unwrap_or(sample.store_bytes));
    format!("gen {generation}  pop {population}  {rule}  {}  {memory}  hits {hits}  {}", sample.engine, scene.topology)
}

/// Returns the last line of a screen that is `width` columns wide. It holds a prompt or a question if one is open,
/// or else a message, or else what the viewer is doing and the keys that apply.
pub fn hint_line(app: &App, width: usize) -> Line<'static> {
    let text = match &app.dialogue {
        Some(Dialogue::Prompt(prompt)) => return prompt_line(prompt, width),
        Some(Dialogue::ConfirmQuit) => "There are unsaved edits. y quits, s saves, any other key goes back.".into(),
        Some(Dialogue::ConfirmOpen(_)) => {
            "There are unsaved edits. y opens it, s saves, any other key goes back.".into()
        }
        Some(Dialogue::ConfirmOverwrite(path)) => format!("Overwrite {}? (y/n)", path.display()),
        _ if !app.message.is_empty() => app.message.clone(),
        Some(Dialogue::Identification(_)) => "Any key closes this.".into(),
        _ if app.working_since.is_some_and(|since| since.elapsed() > WORKING_HINT_DELAY) && !app.is_running => {
            format!("? keys  working (Esc cancels)  {}", describe_controls(app))
        }
        _ if app.tool == Tool::Floating => {
            format!("Arrows move  t T turn  H V flip  Enter places  Esc drops{}", describe_cursor(app))
        }
        _ => match app.selection().filter(|_| !app.is_running) {
            Some(area) => {
                let next = if app.tool == Tool::Selected { "Esc deselects" } else { "Arrows or a drag" };
                let [width, height] = [area.width, area.height].map(|side| abbreviate(&side));
                format!("{width} x {height}  {next}  y copy  X cut  M move  t turn  n advance  ? keys")
            }
            None if app.is_running => format!("? keys  running  {}", describe_controls(app)),
            None if app.tool == Tool::Pen => format!("? keys  pen down  {}", describe_controls(app)),
            None => format!("? keys  paused  {}", describe_controls(app)),
        },
    };
    Line::from(without_controls(&text))
}

/// Returns a prompt's label and text, with its cursor in reverse video. If they are wider than `width`, the line
/// scrolls just far enough to show the cursor.
fn prompt_line(prompt: &Prompt, width: usize) -> Line<'static> {
    // The extra space is what the cursor stands on at the end of the text.
    let mut text = without_controls(prompt.input.value()) + " ";
    let cursor = text.char_indices().nth(prompt.input.cursor()).map_or(text.len(), |(byte, _)| byte);
    let mut at_cursor = text.split_off(cursor);
    // A letter and its accents are several characters, which must be drawn as one.
    let letter_length = Span::raw(&at_cursor).styled_graphemes(Style::new()).next().map_or(0, |it| it.symbol.len());
    let after_cursor = at_cursor.split_off(letter_length);
    let before_cursor = if prompt.is_suggestion { text.underlined() } else { text.into() };
    let line = Line::from(vec![format!("{}: ", prompt.label()).into(), before_cursor, at_cursor.reversed()]);
    // A line that is too wide loses its start if it is aligned right, and otherwise its end.
    if line.width() > width { line.right_aligned() } else { line + Span::from(after_cursor) }
}

/// Returns the step, the rate and the scale, followed by [`describe_cursor`].
fn describe_controls(app: &App) -> String {
    format!("step 2^{} x {}/s  {}{}", app.step_exponent, app.rate(), app.camera.describe(), describe_cursor(app))
}

/// Returns where the cursor is and, if there is a choice, what it paints.
fn describe_cursor(app: &App) -> String {
    let [x, y] = app.cursor.each_ref().map(abbreviate);
    let brush = match app.scene.automaton.species().get(app.brush_index) {
        Some(species) => format!("  paint {}", species.name),
        None if app.scene.automaton.states() > 2 => format!("  paint state {}", app.brush_index + 1),
        None => String::new(),
    };
    format!("  at {x},{y}{brush}")
}

/// If `message` is too long for the hint line, draws it over the lines above that too. It is not simply cut short,
/// because the end of a message often says what to do.
pub fn draw_long_message(frame: &mut Frame, message: &str) {
    let (screen, line) = (frame.area(), Line::from(without_controls(message)));
    if line.width() > screen.width.into() {
        // Rows break between words, so each is counted as only seven eighths full.
        let rows = line.width().div_ceil(usize::from(screen.width - screen.width / 8).max(1)).min(MAX_MESSAGE_ROWS);
        let [_, area] = Layout::vertical([Constraint::Fill(1), Constraint::Length(rows as u16)]).areas(screen);
        frame.render_widget(Clear, area);
        frame.render_widget(Paragraph::new(line).wrap(Wrap { trim: true }), area);
    }
}
