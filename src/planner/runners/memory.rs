//! The memory that the engines with bitmaps need. Each function takes the width and height of the bitmap as `sides`.

use crate::engines::islands;
use crate::model::bitmap::Bitmap;
use crate::planner::setup::{Output, Setup};
use crate::quadtree::Store;

/// Returns the bytes that an engine reserves so that one layer can always be converted to a tree for output.
pub(super) fn output_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    if setup.output == Output::Trees { Store::bytes_to_plant(sides) } else { 0 }
}

/// Returns the least host memory that the GPU needs: the cells, a download, an upload, and room for the output.
pub(in crate::planner) fn gpu_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    let layer = bitmap_bytes(sides).saturating_mul(3).saturating_add(output_bytes(sides, setup));
    layer.saturating_mul(setup.system.automaton.coding().layers() as u64)
}

/// Returns the bytes of one bitmap.
pub(in crate::planner) fn bitmap_bytes(sides: [usize; 2]) -> u64 {
    Bitmap::bytes_for(sides.map(|side| side as u64))
}

/// Returns the least memory that the dense engine needs: two generations, and room for the output.
pub(in crate::planner) fn dense_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    let layer = bitmap_bytes(sides).saturating_mul(2).saturating_add(output_bytes(sides, setup));
    layer.saturating_mul(setup.stepper.coding.layers() as u64)
}

/// Returns the memory that the islands engine needs: its bitmaps, and room for the output.
pub(in crate::planner) fn islands_bytes(sides: [usize; 2], setup: &Setup) -> u64 {
    bitmap_bytes(sides).saturating_mul(islands::BITMAPS).saturating_add(output_bytes(sides, setup))
}
