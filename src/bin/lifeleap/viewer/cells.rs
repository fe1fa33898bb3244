//! Cells as characters.

use super::app::{App, Tool};
use super::camera::Glyphs;
use super::legend::letter;
use crate::boxes::{corners, moved};
use lifeleap::{Rect, Shade, Viewport};
use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

/// The bit of each dot in a braille character, by row and column.
const BRAILLE_BITS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
const BRAILLE_BLANK: u32 = 0x2800;
/// At this age a being has its species' own colour. It is paler before, and darker after.
const PRIME_AGE: f32 = 6.0;
/// The ground of a selection or a floating pattern, and on that the field's cells and the floating ones.
const MARKED_GROUND: Color = Color::Indexed(23);
const MARKED: Color = Color::Indexed(231);
const FLOATING: Color = Color::Indexed(220);

type Dot = [usize; 2];
/// The first dot and the last.
type Patch = [Dot; 2];

/// Everything that is in view, dot by dot.
struct Dots<'a> {
    app: &'a App,
    viewport: Viewport,
    field: Vec<Shade>,
    /// Empty if nothing floats.
    floating: Vec<Shade>,
    grid: Option<Patch>,
    marked: Option<Patch>,
}

/// Draws the part of the screen that the camera covers.
pub fn draw(buffer: &mut Buffer, app: &App) {
    let (camera, dots) = (&app.camera, Dots::new(app));
    let cursor = camera.dot_over(&app.cursor).filter(|_| app.shows_cursor && app.tool != Tool::Floating);
    for place in (0..camera.size[1]).flat_map(|row| (0..camera.size[0]).map(move |column| [column, row])) {
        let patch = camera.dots_of(place);
        let touches = |other: Option<Patch>| other.is_some_and(|other| overlap(patch, other));
        let (letter, style) = match dots.character(patch[0], place[0], touches(dots.marked)) {
            (' ' | '·', _) if !touches(dots.grid) => ('░', Style::new().add_modifier(Modifier::DIM)),
            (' ' | '·', _) if touches(dots.marked) && !app.has_colour => (':', Style::new()),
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

fn overlap([first, last]: Patch, [other_first, other_last]: Patch) -> bool {
    (0..2).all(|axis| first[axis] <= other_last[axis] && other_first[axis] <= last[axis])
}

impl<'a> Dots<'a> {
    fn new(app: &'a App) -> Self {
        let (camera, viewport) = (&app.camera, app.camera.viewport());
        let patch_of = |area: Rect| {
            let [first, last] = corners(&area.intersection(&camera.area())?).map(|cell| camera.dot_over(&cell));
            Some([first?, last?])
        };
        let outline = app.scene.floating.as_ref().filter(|_| app.tool == Tool::Floating);
        let Viewport { ref x, ref y, zoom, width, height, .. } = viewport;
        let from_cursor = Viewport::new(x - &app.cursor[0], y - &app.cursor[1], zoom, width, height);
        Self {
            app,
            field: app.scene.snapshot.shades(&viewport),
            floating: outline.map(|outline| outline.snapshot.shades(&from_cursor)).unwrap_or_default(),
            grid: app.scene.topology.clip(&camera.area()).and_then(patch_of),
            marked: outline.map(|outline| moved(&outline.area, &app.cursor)).or(app.selection()).and_then(patch_of),
            viewport,
        }
    }

    /// What shows at a dot, and whether it floats.
    fn shade(&self, [x, y]: Dot) -> Option<(Shade, bool)> {
        let live = |shades: &[Shade]| shades.get(y * self.viewport.width + x).copied().filter(|shade| shade.state > 0);
        let shade = live(&self.floating).map(|shade| (shade, true)).or(live(&self.field).map(|shade| (shade, false)));
        shade.filter(|_| x < self.viewport.width)
    }

    /// Black is left to the terminal, but a rule with another ground may have black cells.
    fn ground(&self, is_marked: bool) -> Color {
        match self.app.scene.automaton.colour(0) {
            _ if !self.app.has_colour => Color::Reset,
            _ if is_marked => MARKED_GROUND,
            [red, green, blue] if red | green | blue != 0 && self.app.scene.automaton.states() > 2 => {
                Color::Rgb(red, green, blue)
            }
            _ => Color::Reset,
        }
    }

    /// The character whose north-west dot this is.
    fn character(&self, dot @ [x, y]: Dot, column: u16, is_marked: bool) -> (char, Style) {
        let (app, glyphs) = (self.app, self.app.camera.glyphs());
        let on_ground = Style::new().bg(self.ground(is_marked));
        let colour = |dot| self.shade(dot).map(|shade| self.colour(shade, dot, is_marked));
        let inked = |letter, colour| (letter, on_ground.fg(colour));
        match glyphs {
            Glyphs::Wide | Glyphs::Single => match self.shade(dot) {
                None if glyphs == Glyphs::Single || column.is_multiple_of(2) => {
                    ('·', on_ground.add_modifier(Modifier::DIM))
                }
                None => (' ', on_ground),
                Some((shade, _)) if !app.has_colour && app.scene.automaton.states() > 2 => {
                    (letter(shade.state), on_ground)
                }
                Some((_, true)) if !app.has_colour => ('▓', on_ground),
                Some(shade) => inked('█', self.colour(shade, dot, is_marked)),
            },
            Glyphs::HalfBlocks => match [dot, [x, y + 1]].map(colour) {
                [None, None] => (' ', on_ground),
                [Some(top), None] => inked('▀', top),
                [None, Some(bottom)] => inked('▄', bottom),
                [Some(top), Some(bottom)] if top == bottom => inked('█', top),
                [Some(top), Some(bottom)] => ('▀', Style::new().fg(top).bg(bottom)),
            },
            Glyphs::Braille => {
                let dots = (0..8).map(|index| [x + index % 2, y + index / 2]);
                let live = dots.filter_map(|dot| self.shade(dot).map(|(shade, floats)| (dot, (floats, shade.density))));
                let bits: u32 = live.clone().map(|([at_x, at_y], _)| BRAILLE_BITS[at_y - y][at_x - x]).sum();
                let boldest = live.reduce(|best, next| if next.1 > best.1 { next } else { best });
                let drawn = char::from_u32(BRAILLE_BLANK + bits).zip(boldest.and_then(|(dot, _)| colour(dot)));
                drawn.map_or((' ', on_ground), |(letter, colour)| inked(letter, colour))
            }
        }
    }

    /// An ordinary pattern is drawn in the terminal's own colour, which suits a light background too.
    fn colour(&self, (mut shade, floats): (Shade, bool), dot: Dot, is_marked: bool) -> Color {
        let (app, scene) = (self.app, &self.app.scene);
        let age = scene.ages.as_ref().filter(|_| !floats).and_then(|ages| ages.at(app.camera.cell_of(dot)));
        let is_plain = scene.automaton.species().is_empty() && scene.automaton.states() == 2 && age.is_none();
        let colour = match scene.floating.as_ref().filter(|_| floats) {
            _ if !app.has_colour => return Color::Reset,
            Some(outline) if outline.states > 2 => outline.snapshot.colour(shade),
            Some(_) if is_plain => return FLOATING,
            Some(_) => {
                shade.state = app.ink();
                scene.snapshot.colour(shade)
            }
            None if is_plain => return if is_marked { MARKED } else { Color::Reset },
            None => scene.snapshot.colour(shade),
        };
        let [red, green, blue] = colour.map(|channel| age.map_or(channel, |age| aged(channel, age)));
        Color::Rgb(red, green, blue)
    }
}

fn aged(channel: u8, age: u8) -> u8 {
    let (channel, years) = (f32::from(channel), f32::from(age) / PRIME_AGE);
    let aged = if years < 1.0 {
        channel + (255.0 - channel) * 0.8 * (1.0 - years)
    } else {
        channel * (0.35 + 0.65 / years.sqrt())
    };
    aged as u8
}
