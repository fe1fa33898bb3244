//! The tile engine steps only the parts of a pattern that are changing, so its cost follows the activity, however large
//! or scattered the pattern is. It is the best engine for ash, spaceships and guns, and it runs every rule.
//!
//! # How it works
//!
//! The grid is cut into *tiles* of 52 x 48 cells, and only those with something in or near them exist. Time is cut into
//! *passes* of up to six steps. The engine keeps two generations, one pass apart, and a pass writes over the older:
//!
//! ```text
//!                  pass 1     pass 2     pass 3
//!   one buffer     t ---+     t + 12 -+               If the cells at t + 12 equal those at t,
//!                       v       ^     v               then those at t + 18 equal those at t + 6,
//!   the other         t + 6 ----+   t + 18            which are in the buffer already.
//! ```
//!
//! So where a pass changes nothing that it writes over, the next pass has nothing to do. Such a tile *sleeps*, at no
//! cost, until a change comes near it. That *wakes* it, and only the part that the change can reach is *due* to be
//! stepped. With passes of six steps, anything whose period divides 12 sleeps. The argument holds only while the passes
//! keep their length, so a pass of another length wakes every tile.
//!
//! Under a circuit, a tile has a bitmap for each layer, and `kernel::tile` steps eight tiles at once. Under a table or
//! a long range, a tile has a byte for each cell, and a pass is one step. Such rules have no dense engine, since tiles
//! lose nothing on them.
//!
//! Most tiles find their neighbours by links. Across a *seam*, where edges are joined with a shift or a twist, and at a
//! long range, they look up whatever lies there in the grid's tiling of the plane.
//!
//! | file | job |
//! |---|---|
//! | `store.rs` | [`Tiles`], and making and removing its tiles. Read it first |
//! | `pass.rs` | advances the tiles, pass by pass. Read it second |
//! | `waking.rs` | wakes whatever a change can reach |
//! | `byte_pass.rs`, `bytes.rs` | the pass over tiles of bytes, and the copying that it needs |
//! | `generation.rs` | the cells of all the tiles at one generation, and their population |
//! | `cells.rs` | puts cells into the tiles, and reads them out |
//! | `lattice.rs` | where the tiles lie on the grid |
//! | `view.rs` | the tiles as threads read them during a pass |
//! | `costs.rs` | estimates what a pass costs, and chooses its length |

mod byte_pass;
mod bytes;
mod cells;
mod costs;
mod generation;
mod lattice;
mod pass;
mod store;
#[cfg(test)]
mod tests;
mod view;
mod waking;

pub(crate) use costs::{best_step_seconds, byte_grid_load, sleeping_period, step_seconds};
pub(crate) use store::{TILE_CELLS, Tiles, tile_bytes};
