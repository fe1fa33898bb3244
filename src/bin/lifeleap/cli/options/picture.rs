//! The options that say what a picture shows, and how it looks.

use super::values::{rect, size, steps, variant};
use crate::cli::support::failure::bad_input;
use crate::clusters::core_bounds;
use crate::rectangles::grown;
use anyhow::Result;
use lifeleap::{BigUint, Canvas, Pattern, Rect, Size, Style, Theme, Trail, parse_colour};

const DEFAULT_FRAME_RATE: f64 = 10.0;

/// What a picture shows, and how it looks.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Picture options")]
pub struct PictureOptions {
    /// A picture's size in pixels [default: to suit the pattern, up to 1024 on a side]
    #[arg(long = "size", value_name = "WxH", value_parser = size)]
    pixels: Option<Size>,
    /// The cells that a picture shows [default: the whole grid, or all the live cells of all frames]
    #[arg(long, value_name = "X,Y,W,H", value_parser = rect, allow_hyphen_values = true)]
    viewport: Option<Rect>,
    /// Show all the live cells, or the core that is left without the spaceships that fly away from it
    #[arg(long, conflicts_with = "viewport")]
    fit: Option<Fit>,
    /// Show this much more on every side: some cells, or a share of the longer side such as 5%
    #[arg(long, value_name = "N", value_parser = margin, allow_negative_numbers = true)]
    margin: Option<Margin>,
    /// The rule's own colours, or dark cells on white [default: dark]
    #[arg(long, value_parser = variant::<Theme>())]
    theme: Option<Theme>,
    /// The colours of states 0, 1, ..., such as 102030,ffcc00; or of some, such as 2=ff0000
    #[arg(long, alias = "colors", value_name = "RRGGBB,...", value_parser = colours)]
    colours: Option<Colours>,
    /// Draw lines between the cells, if those are at least 4 pixels wide
    #[arg(long = "grid")]
    has_grid: bool,
    /// Write the generation beneath the cells, or any text, in which {} is the generation
    #[arg(long, value_name = "TEXT", num_args = 0..=1, require_equals = true, default_missing_value = "generation {}")]
    caption: Option<String>,
    /// A GIF's frames a second [default: 10]
    #[arg(long, value_name = "RATE")]
    fps: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Fit {
    All,
    Core,
}

#[derive(Clone, PartialEq)]
enum Margin {
    Cells(BigUint),
    Percent(BigUint),
}

/// States, each with its colour as red, green and blue.
#[derive(Clone, PartialEq)]
struct Colours(Vec<(u8, [u8; 3])>);

fn margin(text: &str) -> Result<Margin, String> {
    text.strip_suffix('%').map_or_else(|| steps(text).map(Margin::Cells), |share| steps(share).map(Margin::Percent))
}

/// Parses the value of `--colours`. A colour that names no state is for the state after the previous colour's.
fn colours(text: &str) -> Result<Colours, String> {
    let mut list: Vec<(u8, [u8; 3])> = Vec::new();
    for item in text.split(',') {
        let next = list.last().map_or(Some(0), |(state, _)| state.checked_add(1));
        let (state, colour) =
            item.split_once('=').map_or((next, item), |(state, rest)| (state.trim().parse().ok(), rest));
        // The `#` is optional, since a shell would take a word that starts with it for a comment.
        let colour = parse_colour(&format!("#{}", colour.trim().trim_start_matches('#')))
            .map_err(|_| "a colour is six hexadecimal digits, such as ffcc00")?;
        list.push((state.ok_or("a state is from 0 to 255")?, colour));
    }
    Ok(Colours(list))
}

impl PictureOptions {
    pub fn is_any_given(&self) -> bool {
        *self != Self::default()
    }

    /// Fails if a colour is given for a state that the rule of `pattern` lacks.
    pub fn check(&self, pattern: &Pattern) -> Result<()> {
        let last = pattern.automaton().states() - 1;
        match self.colours.iter().flat_map(|colours| &colours.0).find(|(state, _)| usize::from(*state) > last) {
            Some((state, _)) => Err(bad_input(format!("--colours has one for state {state}, but the last is {last}"))),
            None => Ok(()),
        }
    }

    /// Returns a warning if `canvas` lacks the grid lines that were asked for.
    pub fn caveat(&self, canvas: &Canvas) -> Option<&'static str> {
        let advice = "the cells are too small for grid lines; give a larger --size or a smaller --viewport";
        (self.has_grid && !canvas.has_grid()).then_some(advice)
    }

    pub fn frame_rate(&self) -> f64 {
        self.fps.unwrap_or(DEFAULT_FRAME_RATE)
    }

    /// Returns the area to show if it does not depend on where the live cells are: the viewport, or the whole of a
    /// finite grid.
    pub fn fixed_area(&self, pattern: &Pattern) -> Option<Rect> {
        self.viewport.clone().or(pattern.topology().size().filter(|_| self.fit.is_none()).map(Size::rect))
    }

    pub fn fits_core(&self) -> bool {
        self.fit == Some(Fit::Core)
    }

    /// Returns the box of the cells that a picture of `pattern` must show, or `None` if there are no such cells.
    pub fn extent(&self, pattern: &Pattern) -> lifeleap::Result<Option<Rect>> {
        if self.fits_core() { core_bounds(pattern) } else { Ok(pattern.bounds()) }
    }

    /// Returns the area to show, with its margin. That is the fixed area, or else the box that holds `all_frames`, or
    /// else the extent of `pattern`.
    pub fn area(&self, pattern: &Pattern, all_frames: Option<Rect>) -> lifeleap::Result<Rect> {
        let area =
            self.fixed_area(pattern).or(all_frames).map_or_else(|| self.extent(pattern), |area| Ok(Some(area)))?;
        let area = area.unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32));
        Ok(match &self.margin {
            None => area,
            Some(Margin::Cells(cells)) => grown(&area, cells),
            Some(Margin::Percent(share)) => grown(&area, &(((&area.width).max(&area.height) * share + 99u32) / 100u32)),
        })
    }

    /// Returns a canvas that shows `area` in the chosen style.
    pub fn canvas(&self, area: &Rect, trail: Option<Trail>) -> lifeleap::Result<Canvas> {
        let mut style = Style::default();
        (style.theme, style.grid, style.trail) = (self.theme.unwrap_or_default(), self.has_grid, trail);
        style.colours = self.colours.clone().map(|colours| colours.0).unwrap_or_default();
        style.caption = self.caption.clone();
        Canvas::styled(area, self.pixels.map(|size| [size.width(), size.height()].map(|side| side as usize)), style)
    }
}
