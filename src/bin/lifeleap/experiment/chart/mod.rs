//! Draws a chart as SVG, and knows nothing of sweeps.
//!
//! The `plotters` crate maps values to pixels, and draws the axes, their labels and the grid. The series and the legend
//! are drawn here from its shapes, since its own legend can only lie on top of the data. Read `data` first.
//!
//! | file | job |
//! |---|---|
//! | `data` | what a chart shows |
//! | `axis` | fits an axis to its values, and chooses its ticks |
//! | `svg` | lays a chart out, and draws it |

mod axis;
mod data;
mod svg;

pub use axis::{Axis, Scale};
pub use data::{Chart, Point, Series, SeriesStyle};
