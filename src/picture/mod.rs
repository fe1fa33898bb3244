//! Pictures of patterns: PNG files, animated GIFs, and the pixels that the viewer draws.
//!
//! Pictures are drawn straight from a quadtree. A node that lies beneath one pixel is drawn from its density alone, so
//! the cost follows the number of pixels and not the number of cells. A picture is made a band of rows at a time, and
//! is never held whole. The stages are these:
//!
//! ```text
//! Snapshot + Viewport  ->  a Shade for each pixel  ->  rows of palette indices  ->  PNG or GIF
//!                 painter.rs                    canvas.rs                    files.rs
//! ```
//!
//! Read `shade.rs` and `painter.rs` first.
//!
//! | file | job |
//! |---|---|
//! | [`snapshot`] | [`Snapshot`], a pattern's cells at one generation |
//! | [`shade`] | [`Viewport`] and [`Shade`]: where the pixels are, and what lies beneath each |
//! | [`painter`] | the descent of the quadtree that finds the shades |
//! | [`shade_source`] | the shade of one node, from one layer or from all |
//! | [`canvas`] | [`Canvas`]: a picture's layout, and drawing its rows |
//! | [`style`] | [`Style`]: the user's options |
//! | [`palette`] | a picture's colours |
//! | [`ages`] | how long each pixel has been in its state, for trails |
//! | [`caption`] | the text beneath a picture |
//! | [`files`] | writing PNG and GIF files |
//! | [`gif_frame`] | compressing one frame of a GIF |

mod ages;
mod canvas;
mod caption;
mod files;
mod gif_frame;
mod painter;
mod palette;
mod shade;
mod shade_source;
mod snapshot;
mod style;

pub use canvas::Canvas;
pub use files::Animation;
pub use shade::{Shade, Viewport};
pub use snapshot::Snapshot;
pub use style::{Style, Theme, Trail};
