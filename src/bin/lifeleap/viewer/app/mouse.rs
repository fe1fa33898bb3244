//! What the mouse does on the field.

use super::state::{App, Tool};
use crate::viewer::messages::Command;
use ratatui::crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

impl App {
    /// Acts on a mouse event. The wheel zooms. A drag paints or selects, and a click places a floating pattern.
    pub(super) fn use_mouse(&mut self, MouseEvent { kind, column, row, modifiers }: MouseEvent) {
        if self.camera.size.contains(&0) {
            return;
        }
        let place = [column.min(self.camera.size[0] - 1), row.min(self.camera.size[1] - 1)];
        let (cell, is_on_field) = (self.camera.first_cell_of(self.camera.first_dot_of(place)), place == [column, row]);
        match (kind, self.drag_point, &self.tool) {
            (MouseEventKind::Up(_), Some(_), _) => {
                self.drag_point = None;
                self.finish_selection();
            }
            (MouseEventKind::Drag(_), Some(first), Tool::Selecting(_)) => self.select_characters(first, place),
            _ if !is_on_field => {}
            (MouseEventKind::ScrollUp, ..) => self.camera.zoom_by(-1, Some(place)),
            (MouseEventKind::ScrollDown, ..) => self.camera.zoom_by(1, Some(place)),
            (MouseEventKind::Moved, _, Tool::None | Tool::Selected | Tool::Floating) => self.cursor = cell,
            (MouseEventKind::Down(MouseButton::Left), _, Tool::Floating) => {
                self.cursor = cell;
                self.place_floating();
            }
            (MouseEventKind::Down(_), _, Tool::Floating) => self.drop_floating(),
            (MouseEventKind::Down(button), _, tool) => {
                let selects = matches!(tool, Tool::Selecting(_) | Tool::Selected)
                    || button == MouseButton::Middle
                    || modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT)
                    || self.camera.zoom() > 0;
                self.message.clear();
                if selects {
                    self.select_characters(place, place);
                } else {
                    self.cursor = cell;
                    self.start_stroke(if button == MouseButton::Left { self.brush_state() } else { 0 }, true);
                }
                (self.drag_point, self.shows_cursor) = (Some(place), false);
            }
            (MouseEventKind::Drag(_), Some(last), Tool::None) if self.camera.zoom() == 0 => {
                // A quick mouse skips characters, so a straight line is painted from where it was last seen.
                let [from, to] = [last, place].map(|place| self.camera.first_dot_of(place));
                let count = from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1]));
                let between = |step: usize| {
                    [0, 1].map(|axis| (from[axis] * (count - step) + to[axis] * step + count / 2) / count)
                };
                self.commands.push(Command::ContinueStroke(
                    (1..=count).map(|step| self.camera.first_cell_of(between(step))).collect(),
                ));
                self.drag_point = Some(place);
            }
            _ => {}
        }
    }

    /// Selects all the cells under the box of characters whose corners are `first` and `last`.
    fn select_characters(&mut self, first: [u16; 2], last: [u16; 2]) {
        self.cursor = self.camera.first_cell_of(self.camera.first_dot_of(last));
        self.tool =
            Tool::Selecting(self.camera.cells_under_character(first).union(&self.camera.cells_under_character(last)));
    }
}
