//! Every engine behind one trait, [`Runner`].
//!
//! The engines in `crate::engines` know nothing of each other or of the planner, and each has an interface of its own.
//! A *runner* is the adapter that holds one engine and its cells, and advances them a [`Segment`] at a time. Read
//! `runner.rs` first, and then `tiles.rs`, which is the simplest adapter.
//!
//! | file | job |
//! |---|---|
//! | `runner.rs` | the trait |
//! | `hashlife.rs`, `dense.rs`, `tiles.rs`, `islands.rs`, `gpu.rs` | the adapters |
//! | `window.rs` | the part of an endless grid that the dense engine or the GPU steps |
//! | `memory.rs` | the memory that each engine with bitmaps needs |
//!
//! # Adding an engine
//!
//! 1. Give it a folder in `src/engines/`. It steps stored cells, and uses no other engine. Whatever grows with the
//!    pattern must claim its memory from the `Budget`.
//! 2. Add it to the end of [`Method`], and make the array `Planner::accounts` in `choice/accounts.rs` long enough for
//!    it.
//! 3. Implement [`Runner`] for it in a file here, and name it in [`start`]. If its cells are not trees, bitmaps or
//!    tiles, add a `Form` in `cells.rs`. The compiler then lists what must be read and converted.
//! 4. Give it an estimate in `choice/estimator.rs`. If only trying it can show its speed, add it to `is_jumping` in
//!    `choice/estimate.rs`. It is then judged as Hashlife is, by the steps that it completes. `islands.rs` shows how to
//!    be judged by progress within a jump instead.
//! 5. If users may ask for it by name, add it to `Engine`, to `Simulation::fixed_method`, and to `Settings` in the
//!    Python package's `_types.py`.
//! 6. Add it to `ENGINES` in `simulation/tests/mod.rs` and in `tests/suite/common.rs`, and run the `planner` benchmark.

mod dense;
#[cfg(feature = "gpu")]
mod gpu;
mod hashlife;
mod islands;
mod memory;
mod runner;
mod tiles;
mod window;

pub(super) use dense::DenseRunner;
pub(super) use hashlife::HashlifeRunner;
pub(super) use memory::{bitmap_bytes, dense_bytes, gpu_bytes, islands_bytes};
pub(super) use runner::{Costs, Progress, Runner, Segment};
pub(super) use window::{margin as window_margin, window_sides};

use super::cells::Cells;
use super::setup::Setup;
use crate::base::error::Result;
use crate::model::stats::Method;

/// Starts the engine `method` on a copy of `cells`, which must have near coordinates (see `cells.rs`). Hashlife and
/// StreamLife are never started here, since their runner lasts as long as the simulation.
pub(super) fn start(method: Method, cells: Cells, setup: &Setup) -> Result<Box<dyn Runner>> {
    Ok(match method {
        #[cfg(feature = "gpu")]
        Method::Gpu => Box::new(gpu::GpuRunner::new(cells, setup)?),
        #[cfg(not(feature = "gpu"))]
        Method::Gpu => unreachable!("without the gpu feature, the GPU is refused and gets no estimate"),
        Method::Tiles => Box::new(tiles::TilesRunner::new(cells, setup)?),
        Method::Islands => Box::new(islands::IslandsRunner::new(cells, setup)?),
        Method::Dense => Box::new(DenseRunner::new(cells, setup)?),
        Method::Hashlife | Method::Streamlife | Method::Cycle => unreachable!("{method} takes no copy of the cells"),
    })
}
