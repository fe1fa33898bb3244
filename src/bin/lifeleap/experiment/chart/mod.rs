mod axis;
mod data;
mod svg;

pub use axis::{Axis, Scale, even_ticks};
pub use data::{Chart, Point, Series, SeriesStyle};
