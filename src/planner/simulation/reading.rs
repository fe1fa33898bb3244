//! Reading a simulation at a stop.
//!
//! The cells stay in their engine, and each reader gets only what it asks for. A population, a bounding box or a few
//! cells are read from whatever form the cells are in. A whole bitmap is painted only for those who want frames. A
//! reader that needs trees from another engine gets a copy in a separate store, so that a series of stops leaves no
//! garbage.
//!
//! What is read is also recorded, since the planner counts the cost of reading when it chooses an engine.

use super::state::{SavedState, Simulation, invert_within};
use crate::base::error::{Error, Result};
use crate::base::memory::Claim;
use crate::kernel::Kernel;
use crate::model::bitmap::{Bitmap, block_corner};
use crate::model::rect::{Rect, Shift, moved};
use crate::model::topology::{Size, Topology};
use crate::planner::cells::{Cells, Form, NEAR_LEVEL, near};
use crate::planner::choice::ReadKind;
use crate::quadtree::{Fingerprint, Frozen, Store, Tree};
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};
use std::sync::Arc;

/// Returns the same cells as trees that are centred on (0, 0).
fn centred(store: &mut Store, layers: &[Tree]) -> Result<Vec<Tree>> {
    let layers = layers.iter().map(|&layer| store.with_origin(layer, [0; 2])).collect::<Result<Vec<_>>>()?;
    store.aligned(&layers)
}

/// Unwraps `outcome`, and panics with the error's message if there is one. It is for work whose memory has been
/// reserved, or whose caller has no way to report a shortage.
pub(crate) fn or_panic<T>(outcome: Result<T>) -> T {
    outcome.unwrap_or_else(|error| panic!("{error}"))
}

impl Simulation {
    /// Returns the grid, if at this generation the shown cells are the inverse of the stored ones.
    fn grid_if_shown_inverted(&self) -> Option<Size> {
        self.setup.system.grid_if_shown_inverted(&self.generation)
    }

    /// Makes the cells readable, and charges their engine for the reading that was done at the previous stop.
    pub(super) fn arrive_at_stop(&mut self) {
        let started = self.start_timing();
        self.owner.prepare_for_readers(&self.setup);
        self.end_timing(started);
        let timed = self.reads.next_stop();
        // Summaries are timed. Any costlier reading is taken to have cost what was estimated.
        let estimated = if self.reads.read_kind() == ReadKind::Summary { 0.0 } else { self.reading_seconds };
        self.planner.record_overhead(self.method(), timed + estimated);
    }

    /// Runs `read` on the stored cells where they are, and charges the time to their engine.
    fn read_summary<T>(&self, read: impl FnOnce(Cells) -> T) -> T {
        let started = self.start_timing();
        let summary = read(self.owner.engine().cells());
        self.end_timing(started);
        summary
    }

    /// Reads the clock, if this stop is being timed.
    fn start_timing(&self) -> Option<f64> {
        self.reads.is_timed().then(|| self.now())
    }

    fn end_timing(&self, started: Option<f64>) {
        if let Some(started) = started {
            self.reads.add_seconds(self.now() - started);
        }
    }

    /// Returns the number of shown cells in state 1, in state 2, and so on.
    pub fn populations(&self) -> Vec<BigUint> {
        self.reads.record(ReadKind::Summary);
        let mut counts =
            self.read_summary(|cells| cells.populations(self.setup.stepper.coding, self.setup.kernel().isa()));
        if let Some(grid) = self.grid_if_shown_inverted() {
            counts[0] = BigUint::from(grid.width()) * grid.height() - &counts[0];
        }
        counts
    }

    /// Returns the bounding box of the shown cells.
    pub fn bounds(&self) -> Option<Rect> {
        let cells = self.owner.engine().cells();
        match (self.grid_if_shown_inverted(), cells.form) {
            (None, _) => self.read_summary(|cells| cells.bounds()),
            (Some(_), Form::Bitmaps(layers, corner)) => {
                layers[0].dead_bounds().map(|spans| Rect::of_spans(moved(spans, corner)))
            }
            (Some(grid), _) => or_panic(self.read_stored(|store, stored| Ok(store.dead_bounds(stored[0], grid)))),
        }
    }

    pub fn is_empty(&self) -> bool {
        match (self.grid_if_shown_inverted(), self.owner.engine().cells().form) {
            (None, Form::Trees(store, layers)) => layers.iter().all(|tree| store.is_empty(tree.id, tree.level)),
            _ => self.populations().iter().all(Zero::is_zero),
        }
    }

    /// Returns a hash of the shown cells and their places.
    pub fn fingerprint(&self) -> u64 {
        or_panic(self.read_stored(|store, stored| {
            Ok(match self.grid_if_shown_inverted() {
                None => store.fingerprint(stored, &Default::default()),
                Some(grid) => store.dead_fingerprint(stored[0], grid, &Default::default()),
            })
        }))
    }

    /// Returns a hash of the shown cells, with their places measured from the corner of their bounding box.
    pub fn shape_fingerprint(&self) -> u64 {
        or_panic(self.read_stored(|store, stored| {
            Ok(match self.grid_if_shown_inverted() {
                None => store.fingerprint(stored, &store.corner(stored)),
                Some(grid) => {
                    let corner = store.dead_bounds(stored[0], grid).map(|bounds| bounds.start()).unwrap_or_default();
                    store.dead_fingerprint(stored[0], grid, &corner)
                }
            })
        }))
    }

    /// Returns a hash of the shown cells that stays the same if they move, even round a torus, and whichever engine has
    /// them.
    pub fn position_free_hash(&mut self) -> Result<u64> {
        let (cells, topology) = (self.owner.engine().cells(), self.setup.system.topology);
        if topology != Topology::Plane || cells.layers() > 1 {
            return self.with_shown(|store, shown| store.likeness(shown, topology));
        }
        self.reads.record(ReadKind::Summary);
        if matches!(cells.form, Form::Trees(..)) {
            return self.owner.with_room(&self.setup, |store, layers| store.likeness(layers, topology));
        }
        let mut fingerprint = Fingerprint::new();
        cells.for_each_part(0, &mut |corner, rows| {
            fingerprint.add(corner, rows);
            Ok(())
        })?;
        Ok(fingerprint.finish(&cells.to_local(&cells.bounds().map(|bounds| bounds.start()).unwrap_or_default())))
    }

    /// Calls `visit` with each non-empty part of the first layer of stored cells. A part is some rows of up to 64
    /// cells, and comes with the place of its north-west cell, measured from `anchor`. Returns false, and visits
    /// nothing, if those places might not fit in 64 bits.
    pub fn for_each_part(&self, anchor: &Shift, visit: &mut impl FnMut([i64; 2], &[u64])) -> Result<bool> {
        let cells = self.owner.engine().cells();
        let is_low = !matches!(cells.form, Form::Trees(_, [tree, ..]) if tree.level > NEAR_LEVEL);
        let Some([left, top]) = near(&cells.to_local(anchor)).filter(|_| is_low) else { return Ok(false) };
        cells.for_each_part(0, &mut |[x, y], rows| {
            visit([x - left, y - top], rows);
            Ok(())
        })?;
        Ok(true)
    }

    /// Returns the state that `cell` shows.
    pub fn state_at(&self, cell: &[BigInt; 2]) -> u8 {
        let stored = self.owner.engine().cells().state_at(cell, self.setup.system.automaton.coding());
        let is_flipped = |grid: Size| grid.rect().contains(&Rect::new(cell[0].clone(), cell[1].clone(), 1u32, 1u32));
        stored ^ u8::from(self.grid_if_shown_inverted().is_some_and(is_flipped))
    }

    /// Returns the stored cells of a finite grid, and whether the background is alive, in which case the literal cells
    /// are their inverse.
    pub fn bitmap(&mut self) -> Result<(&Bitmap, bool)> {
        self.reads.record(ReadKind::Bitmap);
        let size = self.setup.system.topology.size().ok_or_else(|| Error::unsupported("the plane has no bitmap"))?;
        Ok((self.owner.bitmap(size, &self.setup)?, self.setup.system.automaton.background(self.generation.bit(0))))
    }

    /// Runs `read` on the stored cells, as a tree for each layer.
    pub fn read_stored<T>(&self, read: impl FnOnce(&Store, &[Tree]) -> Result<T>) -> Result<T> {
        self.reads.record(ReadKind::Trees);
        self.owner.with_trees(&self.setup, read)
    }

    /// Collects garbage if a reader would otherwise not have `bytes_per_node` for each node of the trees.
    pub fn make_room_to_read(&mut self, bytes_per_node: u64) {
        self.owner.forest().into_iter().for_each(|forest| forest.make_room_to_read(bytes_per_node));
    }

    /// Runs `operation` on the shown cells, in a store where it can make nodes. It may be run again if memory runs out.
    pub fn with_shown<T>(&mut self, mut operation: impl FnMut(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        self.reads.record(ReadKind::Trees);
        let grid = self.grid_if_shown_inverted();
        self.owner.with_room(&self.setup, |store, stored| {
            invert_within(store, stored, grid).and_then(|shown| operation(store, &shown))
        })
    }

    /// Runs `read` on the shown cells that are in `area`.
    pub fn read_inside<T>(&mut self, area: &Rect, read: impl Fn(&Store, &[Tree]) -> T) -> Result<T> {
        self.with_shown(|store, shown| {
            let inside = shown.iter().map(|&layer| store.crop(layer, area)).collect::<Result<Vec<_>>>()?;
            Ok(read(store, &inside))
        })
    }

    /// Returns whether `area` has no live cell. The marks of History and Super rules do not count as alive.
    pub fn is_empty_inside(&mut self, area: &Rect) -> Result<bool> {
        let live_layers = self.setup.system.automaton.live_layers();
        self.read_inside(area, |store, inside| {
            inside[..live_layers].iter().all(|tree| store.is_empty(tree.id, tree.level))
        })
    }

    /// Copies the stored cells into `store`, as a tree for each layer. If an `area` is given, cells outside it may be
    /// left out.
    pub(super) fn copy_stored_into(&mut self, store: &mut Store, area: Option<&Rect>) -> Result<Vec<Tree>> {
        let cells = self.owner.engine().cells();
        if let Some(area) = area.filter(|area| area.is_small() && !matches!(cells.form, Form::Trees(..))) {
            let origin = block_corner(area.start());
            let corner = [0, 1].map(|axis| (&area.start()[axis] - &origin[axis]).to_i64().expect("it is in the block"));
            let excerpt = cells.excerpt(&area.start(), area.usize_sides(), &self.setup.budget)?;
            return Cells { form: Form::Bitmaps(&excerpt, corner), origin: &origin }.to_trees(store);
        }
        self.reads.record(ReadKind::Trees);
        if area.is_none() && !matches!(cells.form, Form::Trees(..)) {
            return cells.to_trees(store);
        }
        self.owner.with_room(&self.setup, |own, layers| {
            let inside = layers.iter().map(|&layer| area.map_or(Ok(layer), |area| own.crop(layer, area)));
            inside.collect::<Result<Vec<_>>>().and_then(|inside| store.import(own, &inside))
        })
    }

    /// Returns a bitmap of each layer of the shown cells in `area`, which must be small.
    pub fn excerpt(&mut self, area: &Rect) -> Result<Vec<Bitmap>> {
        let sides = area.usize_sides();
        let (cells, grid) = (self.owner.engine().cells(), self.grid_if_shown_inverted());
        let bytes = Bitmap::bytes_for(sides.map(|side| side as u64));
        let is_much = self.setup.system.topology.size().is_some_and(|size| 2 * bytes >= size.bitmap_bytes());
        self.reads.record(if grid.is_some() {
            ReadKind::Trees
        } else if is_much {
            ReadKind::Bitmap
        } else {
            ReadKind::Summary
        });
        if grid.is_none() && !matches!(cells.form, Form::Trees(..)) {
            return cells.excerpt(&area.start(), sides, &self.setup.budget);
        }
        let origin = block_corner(area.start());
        self.owner.with_room(&self.setup, |store, stored| {
            let shown = invert_within(store, stored, grid)?;
            let bring_near = |&layer| {
                let inside = store.crop(layer, area)?;
                store.translate(inside, &origin.each_ref().map(|at| -at))
            };
            let near = shown.iter().map(bring_near).collect::<Result<Vec<_>>>()?;
            Cells { form: Form::Trees(store, &near), origin: &origin }.excerpt(&area.start(), sides, store.budget())
        })
    }

    /// Saves a copy of the shown cells and their generation.
    pub fn save_state(&mut self) -> Result<SavedState> {
        let cells = self.with_shown(|store, shown| Frozen::new(store, shown, store.budget()))?;
        Ok(SavedState { generation: self.generation.clone(), cells: Arc::new(cells) })
    }

    /// Saves a copy whose trees are centred on (0, 0), so that their nodes line up with the pixels of a picture. More
    /// pictures will probably be wanted, so the simulation's own trees stay centred too.
    pub fn save_centred_state(&mut self) -> Result<SavedState> {
        if let Some(forest) = self.owner.forest().filter(|forest| !forest.layers()[0].is_centred()) {
            forest.edit(|store, _, layers| centred(store, layers))?;
        }
        self.save_state()
    }

    /// Frees memory for other patterns. The first call since the simulation was last used keeps the most useful
    /// RESULTs, and the second keeps none. Returns false if there is no more to free.
    pub fn free_memory(&mut self) -> bool {
        let times = self.times_asked_to_free;
        self.times_asked_to_free = times.saturating_add(1);
        times < 2 && self.owner.free_memory(times > 0)
    }

    /// Claims `bytes` for the caller's own use, and drops Hashlife's memo if there is no room otherwise.
    pub fn claim(&mut self, bytes: u64) -> Result<Claim> {
        self.setup.budget.claim(bytes).or_else(|_| {
            self.owner.forget_results();
            self.setup.budget.claim(bytes)
        })
    }

    /// Returns the compiled rule, which steps stored cells.
    pub fn kernel(&self) -> &Kernel {
        self.setup.kernel()
    }
}
