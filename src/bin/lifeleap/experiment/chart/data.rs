use super::axis::Axis;

pub struct Chart {
    pub title: String,
    pub subtitle: String,
    /// Across, and up.
    pub axes: [Axis; 2],
    pub series: Vec<Series>,
    /// Upright lines, with their labels.
    pub reference_lines: Vec<(f64, String)>,
}

pub struct Series {
    /// If it is empty, the legend leaves it out.
    pub name: String,
    pub style: SeriesStyle,
    /// Series with the same number have the same colour and marker.
    pub number: usize,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SeriesStyle {
    Line,
    Markers,
    /// Lines with no markers.
    Dashes,
    Dots,
    /// A short upright stroke at each point.
    Strokes,
    /// Lying down, with their places among so many in each category. A point's x is its category.
    Bars(usize),
    /// A square of side 1 at each point, as dark as this says from 0 to 1.
    Squares(f64),
}

#[derive(Clone, Copy)]
pub struct Point {
    pub at: [f64; 2],
    /// The least and the greatest y.
    pub range: [f64; 2],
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
