//! The options that decide how a picture looks.

use crate::base::error::Error;
use crate::model::names::unknown;
use strum::{Display, EnumString, VariantNames};

/// How a [`Canvas`](crate::Canvas) draws. Start from [`Style::default`], which draws only the cells, in their rule's
/// colours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// The colours to use for the states that `colours` does not list.
    pub theme: Theme,
    /// States, each with the red, green and blue to draw it in instead of its usual colour. State 0 is the background.
    pub colours: Vec<(u8, [u8; 3])>,
    /// Whether to draw lines between the cells. They are drawn only if a cell is at least four pixels wide.
    pub grid: bool,
    /// A line of text beneath the cells, in which `{}` stands for the generation. Latin and Greek letters can be drawn.
    pub caption: Option<String>,
    /// What to show of the past: that is, of the snapshots that the canvas has [recorded](crate::Canvas::trace), and of
    /// an animation's earlier frames.
    pub trail: Option<Trail>,
}

/// The colour scheme of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum Theme {
    /// The rule's own colours, which nearly always have a black background.
    #[default]
    Dark,
    /// A white background. White cells become black, and pale ones become darker.
    Light,
}

/// What a picture shows of the past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum Trail {
    /// A dead cell that was once alive is blue, or grey if there are several live states. The colour fades with time,
    /// but never disappears.
    History,
    /// A live cell's colour changes with the time that it has been in its state.
    Age,
}

impl Trail {
    /// The number of generations over which a trail fades. After that long in one state, a cell's colour stays the
    /// same.
    pub const GENERATIONS: u8 = 64;
}
