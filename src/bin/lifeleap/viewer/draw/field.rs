//! Draws the field: cells as characters and colours, with the selection, any floating pattern and the cursor on top.
//!
//! The library reduces the cells in view to one [`Shade`] for each dot. This file packs those dots into characters, as
//! `camera.rs` describes.

use super::text::state_letter;
use crate::rectangles::{corners, moved};
use crate::viewer::app::{App, Tool};
use crate::viewer::camera::Glyphs;
use lifeleap::{Rect, Shade, Viewport};
use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

/// The bit of each dot in a braille character, by row and column.
const BRAILLE_BITS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
/// The code point of the braille character with no dots, to which those bits are added.
const BRAILLE_BLANK: u32 = 0x2800;
/// When colouring by age, the age at which a cell has its state's own colour. It is paler before, and darker after.
const TRUE_COLOUR_AGE: f32 = 6.0;
/// The background of the box of a selection or a floating pattern.
const HIGHLIGHT_BACKGROUND: Color = Color::Indexed(23);
/// The colour of a two-state field's live cells within that box.
const HIGHLIGHTED_CELL: Color = Color::Indexed(231);
/// The colour of a floating pattern's live cells on a two-state field.
const FLOATING_CELL: Color = Color::Indexed(220);

/// The column and row of a dot on the screen.
type Dot = [usize; 2];
/// A box of dots, given by its north-west and south-east ones.
type DotBox = [Dot; 2];

/// Everything that is in view, dot by dot.
struct Dots<'a> {
    app: &'a App,
    viewport: Viewport,
    /// The field's shade at each dot, in reading order.
    field: Vec<Shade>,
    /// The floating pattern's shade at each dot. It is empty if nothing floats.
    floating: Vec<Shade>,
    /// The dots that are on the grid, if any are.
    grid: Option<DotBox>,
    /// The dots in the box of the floating pattern or the selection, if any are in view.
    highlighted: Option<DotBox>,
}

/// Draws the part of the screen that the camera covers. Space beyond the grid's edges is hatched.
pub fn draw(buffer: &mut Buffer, app: &App) {
    let (camera, dots) = (&app.camera, Dots::new(app));
    let cursor = camera.dot_over(&app.cursor).filter(|_| app.shows_cursor && app.tool != Tool::Floating);
    for place in (0..camera.size[1]).flat_map(|row| (0..camera.size[0]).map(move |column| [column, row])) {
        let dot_box = camera.dots_of(place);
        let touches = |other: Option<DotBox>| other.is_some_and(|other| overlap(dot_box, other));
        let (letter, style) = match dots.character(dot_box[0], place[0], touches(dots.highlighted)) {
            (' ' | '·', _) if !touches(dots.grid) => ('░', Style::new().add_modifier(Modifier::DIM)),
            (' ' | '·', _) if touches(dots.highlighted) && !app.has_colour => (':', Style::new()),
            drawn => drawn,
        };
        let (letter, style) = match (touches(cursor.map(|dot| [dot; 2])), letter) {
            (true, '█') => ('▒', style),
            (true, _) => (letter, style.add_modifier(Modifier::REVERSED)),
            (false, _) => (letter, style),
        };
        buffer[(place[0], place[1])].set_char(letter).set_style(style);
    }
}

/// Returns whether two boxes have a dot in common.
fn overlap([first, last]: DotBox, [other_first, other_last]: DotBox) -> bool {
    (0..2).all(|axis| first[axis] <= other_last[axis] && other_first[axis] <= last[axis])
}

impl<'a> Dots<'a> {
    fn new(app: &'a App) -> Self {
        let (camera, viewport) = (&app.camera, app.camera.viewport());
        let dot_box_of = |area: Rect| {
            let [first, last] = corners(&area.intersection(&camera.area())?).map(|cell| camera.dot_over(&cell));
            Some([first?, last?])
        };
        let image = app.scene.floating.as_ref().filter(|_| app.tool == Tool::Floating);
        let Viewport { ref x, ref y, zoom, width, height, .. } = viewport;
        let from_cursor = Viewport::new(x - &app.cursor[0], y - &app.cursor[1], zoom, width, height);
        Self {
            app,
            field: app.scene.snapshot.shades(&viewport),
            floating: image.map(|image| image.snapshot.shades(&from_cursor)).unwrap_or_default(),
            grid: app.scene.topology.clip(&camera.area()).and_then(dot_box_of),
            highlighted: image.map(|image| moved(&image.area, &app.cursor)).or(app.selection()).and_then(dot_box_of),
            viewport,
        }
    }

    /// Returns the shade that shows at a dot, and whether it is the floating pattern's. Returns `None` for a dead dot.
    fn shade(&self, [x, y]: Dot) -> Option<(Shade, bool)> {
        let live = |shades: &[Shade]| shades.get(y * self.viewport.width + x).copied().filter(|shade| shade.state > 0);
        let shade = live(&self.floating).map(|shade| (shade, true)).or(live(&self.field).map(|shade| (shade, false)));
        shade.filter(|_| x < self.viewport.width)
    }

    /// Returns the colour behind the cells. That is normally the terminal's own. But a rule whose state 0 is not black
    /// may have black live cells, so its own background is drawn.
    fn background(&self, is_highlighted: bool) -> Color {
        match self.app.scene.automaton.colour(0) {
            _ if !self.app.has_colour => Color::Reset,
            _ if is_highlighted => HIGHLIGHT_BACKGROUND,
            [red, green, blue] if red | green | blue != 0 && self.app.scene.automaton.states() > 2 => {
                Color::Rgb(red, green, blue)
            }
            _ => Color::Reset,
        }
    }

    /// Returns the character whose north-west dot is `dot`, and its style. `column` is the character's, which tells the
    /// two halves of a wide dot apart.
    fn character(&self, dot @ [x, y]: Dot, column: u16, is_highlighted: bool) -> (char, Style) {
        let (app, glyphs) = (self.app, self.app.camera.glyphs());
        let on_background = Style::new().bg(self.background(is_highlighted));
        let colour = |dot| self.shade(dot).map(|shade| self.colour(shade, dot, is_highlighted));
        let coloured = |letter, colour| (letter, on_background.fg(colour));
        match glyphs {
            Glyphs::Wide | Glyphs::Single => match self.shade(dot) {
                None if glyphs == Glyphs::Single || column.is_multiple_of(2) => {
                    ('·', on_background.add_modifier(Modifier::DIM))
                }
                None => (' ', on_background),
                Some((shade, _)) if !app.has_colour && app.scene.automaton.states() > 2 => {
                    (state_letter(shade.state), on_background)
                }
                Some((_, true)) if !app.has_colour => ('▓', on_background),
                Some(shade) => coloured('█', self.colour(shade, dot, is_highlighted)),
            },
            Glyphs::HalfBlocks => match [dot, [x, y + 1]].map(colour) {
                [None, None] => (' ', on_background),
                [Some(top), None] => coloured('▀', top),
                [None, Some(bottom)] => coloured('▄', bottom),
                [Some(top), Some(bottom)] if top == bottom => coloured('█', top),
                [Some(top), Some(bottom)] => ('▀', Style::new().fg(top).bg(bottom)),
            },
            Glyphs::Braille => {
                let dots = (0..8).map(|index| [x + index % 2, y + index / 2]);
                let live = dots.filter_map(|dot| self.shade(dot).map(|(shade, floats)| (dot, (floats, shade.density))));
                let bits: u32 = live.clone().map(|([at_x, at_y], _)| BRAILLE_BITS[at_y - y][at_x - x]).sum();
                // The character has one colour. It takes that of a floating dot if it can, and then of the densest.
                let strongest = live.reduce(|best, next| if next.1 > best.1 { next } else { best });
                let drawn = char::from_u32(BRAILLE_BLANK + bits).zip(strongest.and_then(|(dot, _)| colour(dot)));
                drawn.map_or((' ', on_background), |(letter, colour)| coloured(letter, colour))
            }
        }
    }

    /// Returns the colour of a live dot, given what [`Self::shade`] found there. An ordinary two-state pattern is drawn
    /// in the terminal's own colour, which suits a light background too.
    fn colour(&self, (mut shade, floats): (Shade, bool), dot: Dot, is_highlighted: bool) -> Color {
        let (app, scene) = (self.app, &self.app.scene);
        let age = scene.ages.as_ref().filter(|_| !floats).and_then(|ages| ages.at(app.camera.first_cell_of(dot)));
        let is_plain = scene.automaton.species().is_empty() && scene.automaton.states() == 2 && age.is_none();
        let colour = match scene.floating.as_ref().filter(|_| floats) {
            _ if !app.has_colour => return Color::Reset,
            Some(image) if image.states > 2 => image.snapshot.colour(shade),
            Some(_) if is_plain => return FLOATING_CELL,
            Some(_) => {
                shade.state = app.brush_state();
                scene.snapshot.colour(shade)
            }
            None if is_plain => return if is_highlighted { HIGHLIGHTED_CELL } else { Color::Reset },
            None => scene.snapshot.colour(shade),
        };
        let [red, green, blue] = colour.map(|channel| age.map_or(channel, |age| aged(channel, age)));
        Color::Rgb(red, green, blue)
    }
}

/// Returns one channel of the colour of a cell of the given `age`. A new cell is 80% of the way to white, and an old
/// one fades towards 35% of its brightness.
fn aged(channel: u8, age: u8) -> u8 {
    let (channel, relative_age) = (f32::from(channel), f32::from(age) / TRUE_COLOUR_AGE);
    let aged = if relative_age < 1.0 {
        channel + (255.0 - channel) * 0.8 * (1.0 - relative_age)
    } else {
        channel * (0.35 + 0.65 / relative_age.sqrt())
    };
    aged as u8
}
