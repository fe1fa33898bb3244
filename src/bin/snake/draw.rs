//! The board on the screen. A cell is two characters wide, and every kind differs in shape as well as in colour.

use crate::board::{Board, Cell, Direction};
use crate::game::{Game, Outcome};
use crate::tour::Tour;
use ratatui::Frame;
use ratatui::layout::{Constraint, Flex, Layout};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Paragraph, Wrap};

/// These two can be seen on black and on white.
const VISITED: Color = Color::Indexed(33);
const TOUR: Color = Color::Indexed(244);
const THIN_PIECES: [&str; 6] = ["──", "│ ", "┌─", "┐ ", "┘ ", "└─"];

pub struct Picture<'a> {
    pub game: &'a Game<'a>,
    pub tour: Option<&'a Tour>,
    pub visited: &'a [Cell],
    pub path: Vec<Cell>,
    pub caption: String,
}

impl<'a> Picture<'a> {
    pub fn of(game: &'a Game<'a>, caption: String) -> Self {
        Self { game, tour: None, visited: &[], path: Vec::new(), caption }
    }
}

/// What goes around the board, whatever is on it.
pub struct Trimmings {
    pub title: &'static str,
    pub best: Option<usize>,
    pub keys: String,
    pub has_colour: bool,
}

/// False if the terminal is too small for it.
pub fn picture(frame: &mut Frame, picture: &Picture, Trimmings { title, best, keys, has_colour }: &Trimmings) -> bool {
    let (board, screen) = (picture.game.board, frame.area());
    let [width, height] = [2 * board.width as u16 + 2, board.height as u16 + 2];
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
    cells(picture, |cell, text, colour| {
        let (x, y) = (border.x + 1 + 2 * (cell % board.width) as u16, border.y + 1 + (cell / board.width) as u16);
        frame.buffer_mut().set_string(x, y, text, Style::new().fg(if *has_colour { colour } else { Color::Reset }));
    });
    true
}

/// Later ones cover earlier ones.
fn cells(Picture { game, tour, visited, path, .. }: &Picture, mut put: impl FnMut(Cell, &str, Color)) {
    let board = game.board;
    (0..board.walls.len()).filter(|&cell| board.walls[cell]).for_each(|cell| put(cell, "▒▒", Color::Gray));
    if let Some(tour) = tour {
        let piece = |cell| bend(board, &[tour.before(cell), cell, tour.after(cell)], THIN_PIECES);
        tour.cells.iter().for_each(|&cell| put(cell, piece(cell), TOUR));
    }
    visited.iter().for_each(|&cell| put(cell, "• ", VISITED));
    path.windows(3).for_each(|cells| put(cells[1], bend(board, cells, THIN_PIECES), Color::LightCyan));
    if game.outcome != Some(Outcome::Won) {
        put(game.food, "()", Color::Yellow);
    }
    let body: Vec<Cell> = game.snake.body.iter().copied().collect();
    put(body[0], if body[1] == body[0] + 1 { "o═" } else { "o " }, Color::Green);
    body.windows(3)
        .for_each(|cells| put(cells[1], bend(board, cells, ["══", "║ ", "╔═", "╗ ", "╝ ", "╚═"]), Color::Green));
    put(game.snake.head(), "██", if game.outcome == Some(Outcome::Crashed) { Color::Red } else { Color::LightGreen });
}

/// The piece for the middle of three cells, from a set: across, down, then the corners clockwise from the top left.
fn bend<'a>(board: &Board, cells: &[Cell], pieces: [&'a str; 6]) -> &'a str {
    let joins = |direction| [cells[0], cells[2]].into_iter().any(|cell| board.step(cells[1], direction) == Some(cell));
    pieces[match Direction::ALL.map(joins) {
        [true, _, true, _] => 0,
        [_, true, _, true] => 1,
        [true, true, ..] => 2,
        [_, true, ..] => 3,
        [_, _, true, _] => 4,
        _ => 5,
    }]
}
