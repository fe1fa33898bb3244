//! Divides the screen into its parts, and has each one drawn.

use super::{field, legend, panels, status};
use crate::viewer::app::{App, Dialogue};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Stylize;
use ratatui::text::Line;

/// Draws the whole screen. It first tells `app` how much room the field has.
pub fn screen(frame: &mut Frame, app: &mut App) {
    let has_legend = app.scene.automaton.states() > 2 || !app.scene.automaton.species().is_empty();
    let lines = [has_legend.into(), 1, 1].map(Constraint::Length);
    let [field, legend, status, hint] =
        Layout::vertical([Constraint::Fill(1)].into_iter().chain(lines)).areas(frame.area());
    app.resize([field.width, field.height]);
    field::draw(frame.buffer_mut(), app);
    frame.render_widget(legend::line(app, legend.width.into()), legend);
    frame.render_widget(Line::from(status::status_line(app)).reversed(), status);
    frame.render_widget(status::hint_line(app, hint.width.into()), hint);
    if let Some(editor) = &app.editor {
        panels::draw_species(frame, field, editor, &app.scene.automaton, app.has_colour);
    }
    match &app.dialogue {
        None => status::draw_long_message(frame, &app.message),
        Some(Dialogue::Help) => panels::draw_keys(frame, field.union(legend)),
        Some(Dialogue::Identification(text)) => panels::draw_identification(frame, field, text),
        Some(_) => {}
    }
}
