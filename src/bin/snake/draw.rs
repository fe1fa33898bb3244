//! The board on the screen. A cell is two characters wide, and every kind differs in shape as well as in colour.

use crate::board::{Board, Cell, Direction};
use crate::game::{Game, Outcome};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::widgets::{Block, Paragraph, Wrap};

pub struct Picture<'a> {
    pub game: &'a Game<'a>,
    pub visited: &'a [Cell],
    pub path: Vec<Cell>,
    pub caption: String,
}

/// False if the terminal is too small for it.
pub fn picture(
    frame: &mut Frame,
    Picture { game, visited, path, caption }: &Picture,
    is_paused: bool,
    has_colour: bool,
) -> bool {
    let (board, screen) = (game.board, frame.area());
    let border = Rect::new(0, 0, 2 * board.width as u16 + 2, board.height as u16 + 2);
    if screen.width < border.width || screen.height <= border.height {
        let advice = format!(
            "The board needs {} x {} characters. Enlarge the terminal, or press Esc and choose a smaller --size.",
            border.width,
            border.height + 1
        );
        frame.render_widget(Paragraph::new(advice).wrap(Wrap { trim: true }), screen);
        return false;
    }
    frame.render_widget(Block::bordered(), border);
    let keys = if is_paused { "Paused: Space resumes, Esc ends" } else { "Space pauses, Esc ends" };
    frame.render_widget(format!("{caption}   {keys}"), Rect::new(0, border.height, screen.width, 1));

    let mut put = |cell: Cell, text: &str, colour: Color| {
        let (x, y) = (1 + 2 * (cell % board.width) as u16, 1 + (cell / board.width) as u16);
        frame.buffer_mut().set_string(x, y, text, Style::new().fg(if has_colour { colour } else { Color::Reset }));
    };
    (0..board.walls.len()).filter(|&cell| board.walls[cell]).for_each(|cell| put(cell, "▒▒", Color::Gray));
    visited.iter().for_each(|&cell| put(cell, "· ", Color::Blue));
    path.windows(3)
        .for_each(|cells| put(cells[1], bend(board, cells, ["──", "│ ", "┌─", "┐ ", "┘ ", "└─"]), Color::Cyan));
    if game.outcome != Some(Outcome::Won) {
        put(game.food, "()", Color::Yellow);
    }
    let body: Vec<Cell> = game.snake.body.iter().copied().collect();
    put(body[0], if body[1] == body[0] + 1 { "o═" } else { "o " }, Color::Green);
    body.windows(3)
        .for_each(|cells| put(cells[1], bend(board, cells, ["══", "║ ", "╔═", "╗ ", "╝ ", "╚═"]), Color::Green));
    put(game.snake.head(), "██", if game.outcome == Some(Outcome::Crashed) { Color::Red } else { Color::LightGreen });
    true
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
