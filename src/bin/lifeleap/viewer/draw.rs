//! The screen: the field, any legend, two lines of status beneath it, and any panel on top.

use super::app::{App, Dialogue, Tool};
use super::{cells, legend};
use bytesize::ByteSize;
use lifeleap::BigUint;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Paragraph, Wrap};
use std::time::Duration;

/// A step shorter than this is not shown as work, which would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(100);
/// The rows of the species panel that are not its list.
const PANEL_ROWS: u16 = 10;
const MESSAGE_ROWS: usize = 8;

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

pub fn everything(frame: &mut Frame, app: &mut App) {
    let has_legend = app.scene.automaton.states() > 2 || !app.scene.automaton.species().is_empty();
    let lines = [has_legend.into(), 1, 1].map(Constraint::Length);
    let [field, legend, status, hint] =
        Layout::vertical([Constraint::Fill(1)].into_iter().chain(lines)).areas(frame.area());
    app.resize([field.width, field.height]);
    cells::draw(frame.buffer_mut(), app);
    frame.render_widget(legend::line(app, legend.width.into()), legend);
    frame.render_widget(Line::from(status_line(app)).reversed(), status);
    frame.render_widget(hint_line(app, hint.width.into()), hint);
    if let Some(editor) = &app.editor {
        let rows = field.height.saturating_sub(PANEL_ROWS).max(1);
        panel(frame, field, " Species ", editor.lines(&app.scene.automaton, rows.into(), app.has_colour));
    }
    if app.dialogue.is_none() {
        long_message(frame, &app.message);
    }
    match &app.dialogue {
        Some(Dialogue::Help) => panel(frame, field.union(legend), " Keys ", KEYS.map(Line::from).into()),
        Some(Dialogue::Answer(text)) => panel(frame, field, " Identify ", text.lines().map(Line::from).collect()),
        _ => {}
    }
}

/// One that is too long for its line takes those above it, since its end often says what to do.
fn long_message(frame: &mut Frame, message: &str) {
    let (screen, line) = (frame.area(), Line::from(without_controls(message)));
    if line.width() > screen.width.into() {
        // A line may break early, between words.
        let rows = line.width().div_ceil(usize::from(screen.width - screen.width / 8).max(1)).min(MESSAGE_ROWS);
        let [_, area] = Layout::vertical([Constraint::Fill(1), Constraint::Length(rows as u16)]).areas(screen);
        frame.render_widget(Clear, area);
        frame.render_widget(Paragraph::new(line).wrap(Wrap { trim: true }), area);
    }
}

fn panel(frame: &mut Frame, field: Rect, title: &str, lines: Vec<Line>) {
    let width = lines.iter().map(Line::width).max().unwrap_or(0).min(field.width.into());
    let area = field
        .centered(Constraint::Length((width as u16).saturating_add(2)), Constraint::Length(lines.len() as u16 + 2));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(Block::bordered().title(title)), area);
}

/// A number as it is, or if it is long, to three figures.
pub fn brief(number: &impl ToString) -> String {
    let text = number.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    if digits.len() <= 12 { text } else { format!("{sign}{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1) }
}

fn status_line(app: &App) -> String {
    let (scene, sample) = (&app.scene, &app.scene.sample);
    let rule = match scene.automaton.species().len() {
        0 => format!("{:.24}", scene.automaton),
        count => format!("{count} species"),
    };
    let hits = sample.hit_rate().map_or("-".into(), |rate| format!("{:.0}%", 100.0 * rate));
    let (generation, population) =
        (brief(scene.snapshot.generation()), brief(&scene.populations.iter().sum::<BigUint>()));
    let memory = ByteSize(sample.resident_bytes.unwrap_or(sample.store_bytes));
    format!("gen {generation}  pop {population}  {rule}  {}  {memory}  hits {hits}  {}", sample.engine, scene.topology)
}

fn hint_line(app: &App, width: usize) -> Line<'static> {
    let text = match &app.dialogue {
        Some(Dialogue::Prompt(prompt)) => {
            // On a narrow screen the end of the text matters most.
            let (label, text) = (format!("{}: ", prompt.label()), Span::from(without_controls(&prompt.text)));
            let line =
                Line::from(vec![label.into(), if prompt.is_fresh { text.underlined() } else { text }, " ".reversed()]);
            return if line.width() > width { line.right_aligned() } else { line };
        }
        Some(Dialogue::ConfirmQuit) => "There are unsaved edits. y quits, s saves, any other key goes back.".into(),
        Some(Dialogue::ConfirmOpen(_)) => {
            "There are unsaved edits. y opens it, s saves, any other key goes back.".into()
        }
        Some(Dialogue::ConfirmOverwrite(path)) => format!("Overwrite {}? (y/n)", path.display()),
        _ if !app.message.is_empty() => app.message.clone(),
        Some(Dialogue::Answer(_)) => "Any key closes this.".into(),
        _ if app.working_since.is_some_and(|since| since.elapsed() > NOTICEABLE) && !app.is_running => {
            format!("? keys  working (Esc cancels)  {}", pace(app))
        }
        _ if app.tool == Tool::Floating => {
            format!("Arrows move  t T turn  H V flip  Enter places  Esc drops{}", place(app))
        }
        _ => match app.selection().filter(|_| !app.is_running) {
            Some(area) => {
                let next = if app.tool == Tool::Selected { "Esc deselects" } else { "Arrows or a drag" };
                let [width, height] = [area.width, area.height].map(|side| brief(&side));
                format!("{width} x {height}  {next}  y copy  X cut  M move  t turn  n advance  ? keys")
            }
            None if app.is_running => format!("? keys  running  {}", pace(app)),
            None if app.tool == Tool::Pen => format!("? keys  pen down  {}", pace(app)),
            None => format!("? keys  paused  {}", pace(app)),
        },
    };
    Line::from(without_controls(&text))
}

fn pace(app: &App) -> String {
    format!("step 2^{} x {}/s  {}{}", app.step_exponent, app.rate(), app.camera.describe(), place(app))
}

/// Where the cursor is, and what it paints.
fn place(app: &App) -> String {
    let [x, y] = app.cursor.each_ref().map(brief);
    let brush = match app.scene.automaton.species().get(app.brush) {
        Some(species) => format!("  paint {}", species.name),
        None if app.scene.automaton.states() > 2 => format!("  paint state {}", app.brush + 1),
        None => String::new(),
    };
    format!("  at {x},{y}{brush}")
}

fn without_controls(text: &str) -> String {
    text.replace(char::is_control, " ")
}
