//! Draws the board. A cell is two characters wide, so that it looks square. Each kind of cell has a shape of its own as
//! well as a colour, so the game can be played without colour.

use crate::game::{Game, Outcome};
use crate::grid::{Cell, Direction, Grid};
use crate::tour::Tour;
use ratatui::Frame;
use ratatui::layout::{Constraint, Flex, Layout};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Paragraph, Wrap};

// The colours of a search's cells and of the tour. Both can be seen on black and on white.
const VISITED: Color = Color::Indexed(33);
const TOUR: Color = Color::Indexed(244);
// The pieces of line for a path or a tour, and for the snake's body, in the order that `bend` needs.
const THIN_PIECES: [&str; 6] = ["──", "│ ", "┌─", "┐ ", "┘ ", "└─"];
const BODY_PIECES: [&str; 6] = ["══", "║ ", "╔═", "╗ ", "╝ ", "╚═"];

/// What a mode wants drawn: a game, with anything that explains a solver's moves.
pub struct Picture<'a> {
    pub game: &'a Game<'a>,
    pub tour: Option<&'a Tour>,
    /// The cells that a search has visited.
    pub visited: &'a [Cell],
    /// A path to draw as a line. It is empty if there is none.
    pub path: Vec<Cell>,
    /// The text beneath the board.
    pub caption: String,
}

impl<'a> Picture<'a> {
    /// Returns a picture of `game` alone.
    pub fn of(game: &'a Game<'a>, caption: String) -> Self {
        Self { game, tour: None, visited: &[], path: Vec::new(), caption }
    }
}

/// What goes around the board, in every mode.
pub struct Decorations {
    pub title: &'static str,
    /// The player's best length, if it is to be shown.
    pub best: Option<usize>,
    /// A line that lists the keys.
    pub keys: String,
    pub has_colour: bool,
}

/// Draws `picture` in the middle of the screen, and returns true. If the terminal is too small for the board, it says
/// so instead, and returns false.
pub fn picture(
    frame: &mut Frame,
    picture: &Picture,
    Decorations { title, best, keys, has_colour }: &Decorations,
) -> bool {
    let (grid, screen) = (&picture.game.board.grid, frame.area());
    let [width, height] = [2 * grid.width as u16 + 2, grid.height as u16 + 2];
    if screen.width < width || screen.height <= height {
        let advice = format!(
            "The board needs {width} x {} characters. Enlarge the terminal, or press Esc and choose a smaller --size.",
            height + 1
        );
        frame.render_widget(Paragraph::new(advice).wrap(Wrap { trim: true }), screen);
        return false;
    }
    let caption = best.map_or(picture.caption.clone(), |best| format!("{}. Best length {best}", picture.caption));
    let lines =
        if screen.height > height + 1 { vec![caption, keys.clone()] } else { vec![format!("{caption}. {keys}")] };
    let [row, text] =
        Layout::vertical([height, lines.len() as u16].map(Constraint::Length)).flex(Flex::Center).areas(screen);
    let (border, title) = (row.centered_horizontally(Constraint::Length(width)), format!(" {title} "));
    let block =
        Block::bordered().title(Line::from(if title.len() + 2 <= width.into() { &*title } else { "" }).centered());
    frame.render_widget(Paragraph::new(Text::from_iter(lines)).centered(), text);
    frame.render_widget(block, border);
    draw_cells(picture, |cell, text, colour| {
        let (x, y) = (border.x + 1 + 2 * (cell % grid.width) as u16, border.y + 1 + (cell / grid.width) as u16);
        frame.buffer_mut().set_string(x, y, text, Style::new().fg(if *has_colour { colour } else { Color::Reset }));
    });
    true
}

/// Calls `put` with the two characters and the colour of each thing on the board. A later call covers an earlier one.
fn draw_cells(Picture { game, tour, visited, path, .. }: &Picture, mut put: impl FnMut(Cell, &str, Color)) {
    let grid = &game.board.grid;
    (0..grid.walls.len()).filter(|&cell| grid.walls[cell]).for_each(|cell| put(cell, "▒▒", Color::Gray));
    if let Some(tour) = tour {
        let piece = |cell| bend(grid, &[tour.before(cell), cell, tour.after(cell)], THIN_PIECES);
        tour.cells.iter().for_each(|&cell| put(cell, piece(cell), TOUR));
    }
    visited.iter().for_each(|&cell| put(cell, "• ", VISITED));
    path.windows(3).for_each(|cells| put(cells[1], bend(grid, cells, THIN_PIECES), Color::LightCyan));
    if game.outcome != Some(Outcome::Won) {
        put(game.food, "()", Color::Yellow);
    }
    let body: Vec<Cell> = game.snake.body.iter().copied().collect();
    put(body[0], if body[1] == body[0] + 1 { "o═" } else { "o " }, Color::Green);
    body.windows(3).for_each(|cells| put(cells[1], bend(grid, cells, BODY_PIECES), Color::Green));
    put(game.snake.head(), "██", if game.outcome == Some(Outcome::Crashed) { Color::Red } else { Color::LightGreen });
}

/// Returns the piece of line that joins the middle one of three `cells` to the other two. `pieces` must be in this
/// order: across, down, and then the four corners of a box, clockwise from the top left.
fn bend<'a>(grid: &Grid, cells: &[Cell], pieces: [&'a str; 6]) -> &'a str {
    let joins = |direction| [cells[0], cells[2]].into_iter().any(|cell| grid.step(cells[1], direction) == Some(cell));
    // The four flags are for east, south, west and north.
    pieces[match Direction::ALL.map(joins) {
        [true, _, true, _] => 0,
        [_, true, _, true] => 1,
        [true, true, ..] => 2,
        [_, true, ..] => 3,
        [_, _, true, _] => 4,
        _ => 5,
    }]
}
