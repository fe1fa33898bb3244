//! The options that every mode shares, and the board that they describe.

use crate::board::Board;
use crate::error::BadInput;
use lifeleap::{Pattern, Rect, Settings};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// The greatest width or height of a board.
const MAX_SIDE: usize = 500;
/// The speeds that are allowed, in moves a second.
pub const RATES: RangeInclusive<f64> = 0.01..=1e6;

#[derive(clap::Args)]
pub struct Options {
    /// The board's width and height [default: 20x20, or 8x8 for bench, or to suit the walls]
    #[arg(long, global = true, value_name = "WxH", value_parser = parse_size)]
    size: Option<[usize; 2]>,
    /// The same seed gives the same food [default: a random one, or 1 for bench]
    #[arg(long, global = true, value_name = "S")]
    pub seed: Option<u64>,
    /// Moves a second, which + and - change [default: 8 to play, 40 to watch]
    #[arg(long, global = true, value_name = "RATE", value_parser = parse_rate)]
    pub speed: Option<f64>,
    /// Make the live cells of any file that lifeleap reads into obstacles
    #[arg(long, global = true, value_name = "FILE")]
    walls: Option<PathBuf>,
}

fn parse_size(text: &str) -> Result<[usize; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (2..=MAX_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("give a width and a height from 2 to {MAX_SIDE}, such as 20x20"))
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| RATES.contains(rate)).ok_or("give a rate from 0.01 to 1000000")
}

impl Options {
    /// Returns the board that the options describe. With no size and no walls, it is a square of `default_side`.
    pub fn board(&self, default_side: usize) -> Result<Board, BadInput> {
        let Some(file) = &self.walls else { return Board::new(self.size.unwrap_or([default_side; 2]), |_| false) };
        self.walled_board(file, default_side)
            .map_err(|BadInput(cause)| BadInput(format!("{}: {cause}", file.display())))
    }

    /// Returns a board with the live cells of `file` as walls in its middle.
    fn walled_board(&self, file: &Path, default_side: usize) -> Result<Board, BadInput> {
        let pattern = Pattern::load(file, &Settings::default()).map_err(|error| BadInput(error.to_string()))?;
        let grid = pattern.topology().size().filter(|_| self.size.is_none()).map(lifeleap::Size::rect);
        let Rect { x: left, y: top, width, height, .. } =
            grid.clone().or(pattern.bounds()).unwrap_or(Rect::new(0, 0, 0u32, 0u32));
        let most = self.size.unwrap_or([MAX_SIDE; 2]);
        let sides = [&width, &height].map(|side| usize::try_from(side).unwrap_or(usize::MAX));
        if sides[0] > most[0] || sides[1] > most[1] {
            return Err(BadInput(format!(
                "the walls are {width} x {height}, and the board is at most {} x {}",
                most[0], most[1]
            )));
        }
        let is_wall = |[x, y]: [usize; 2]| x < sides[0] && y < sides[1] && pattern.state(&left + x, &top + y) > 0;
        // Unless a size is given, a pattern with a grid of its own, or a maze with a wall all round it, is the whole
        // board. Any other pattern gets open space around it.
        let mut rim = (0..sides[0])
            .flat_map(|x| (0..sides[1]).map(move |y| [x, y]))
            .filter(|at| (0..2).any(|axis| at[axis] == 0 || at[axis] == sides[axis] - 1));
        let is_whole = grid.is_some() || (sides.iter().all(|&side| side > 3) && rim.all(is_wall));
        let size = self.size.unwrap_or(if is_whole {
            sides
        } else {
            sides.map(|side| (side + 2).clamp(default_side, MAX_SIDE))
        });
        Board::new(size, |at| is_wall([0, 1].map(|axis| at[axis].wrapping_sub((size[axis] - sides[axis]) / 2))))
    }
}
