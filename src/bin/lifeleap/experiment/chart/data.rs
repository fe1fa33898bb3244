//! What a chart shows, in the units of its data.

use super::axis::Axis;

pub struct Chart {
    pub title: String,
    pub subtitle: String,
    /// The x axis and the y axis.
    pub axes: [Axis; 2],
    pub series: Vec<Series>,
    /// Upright lines at these values of x, with their labels.
    pub reference_lines: Vec<(f64, String)>,
}

/// Points that are drawn alike.
pub struct Series {
    /// The name in the legend. A series with an empty name is left out of the legend.
    pub name: String,
    pub style: SeriesStyle,
    /// Series with the same number have the same colour and marker.
    pub number: usize,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SeriesStyle {
    /// A solid line with markers.
    Line,
    /// Markers alone.
    Markers,
    /// A dashed line, with no markers.
    Dashes,
    /// A dotted line, with no markers.
    Dots,
    /// A short upright stroke at each point.
    Strokes,
    /// Horizontal bars, in a chart that has this many series of them. A point's x is its category, and its y is the
    /// bar's length.
    Bars(usize),
    /// A square of side 1 at each point, with this darkness from 0 to 1.
    Squares(f64),
}

#[derive(Clone, Copy)]
pub struct Point {
    /// The point's x and y.
    pub at: [f64; 2],
    /// The least and the greatest y, which are the ends of the error bar.
    pub range: [f64; 2],
    /// Whether the point is from a run that reached its time limit. Such a point is drawn hollow.
    pub is_cut_off: bool,
}

impl From<[f64; 2]> for Point {
    fn from(at: [f64; 2]) -> Self {
        Self { at, range: [at[1]; 2], is_cut_off: false }
    }
}

impl Chart {
    pub(super) fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    pub fn is_empty(&self) -> bool {
        self.points().next().is_none()
    }
}
