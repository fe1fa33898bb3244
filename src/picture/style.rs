//! How a picture looks.

/// How a [`Canvas`](super::Canvas) draws. The default is the cells alone, in their rule's colours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// The colours to start from.
    pub theme: Theme,
    /// States, each with the red, green and blue that it has instead. State 0 is the background.
    pub colours: Vec<(u8, [u8; 3])>,
    /// Lines between the cells, if those are at least four pixels wide.
    pub grid: bool,
    /// A line of text beneath the cells, in which `{}` stands for the generation. Latin and Greek letters can be drawn.
    pub caption: Option<String>,
    /// What is shown of the moments that the canvas has [traced](super::Canvas::trace).
    pub trail: Option<Trail>,
}

/// The colours of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Theme {
    /// The rule's own, which are nearly always on black.
    #[default]
    Dark,
    /// On white. White cells become black, and pale ones darker.
    Light,
}

/// What a picture shows of the past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trail {
    /// A dead cell that has been alive is blue, or grey if there are several live states. It fades, but never quite away.
    History,
    /// A live cell's colour changes with the time that it has been in its state.
    Age,
}

impl Trail {
    /// After so many generations without a change, a cell's colour changes no more.
    pub const GENERATIONS: u8 = 64;
}
