//! The owner of the cells. They are in one engine at a time, and are converted only when another is to have them.
//!
//! Hashlife's runner is kept even while another engine has the cells, so that its memo can serve again. Every edit is
//! made on trees in its store, and so leaves the cells with Hashlife.

use super::cells::{Cells, Form, NEAR_LEVEL};
use super::runners::{self, DenseRunner, HashlifeRunner, Runner};
use super::setup::{Output, Setup};
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Claim};
use crate::model::bitmap::{Bitmap, block_corner};
use crate::model::rect::Shift;
use crate::model::settings::Settings;
use crate::model::stats::Method;
use crate::model::topology::{Size, Topology};
use crate::quadtree::{Forest, Pin, Store, Tree};
use num_traits::{ToPrimitive, Zero};
use std::sync::{Mutex, PoisonError};

/// The store in which copies are made for readers is reused until it holds this many bytes. Making a store takes longer
/// than a small copy does, but a reused one collects garbage.
const LARGEST_SPARE_STORE: u64 = 1 << 20;
/// With less free memory than this, that store is not kept and uses no huge pages.
const ROOM_FOR_HUGE_PAGES: u64 = 4 << 20;
/// The free memory for each live node with which most readers of trees run at nearly full speed.
pub(crate) const READER_BYTES_PER_NODE: u64 = 24;

/// A function that returns the stored cells as trees of the store that is being edited, whichever engine has them. An
/// edit that replaces all the cells never calls it, and so converts nothing.
pub(super) type CurrentCells<'a> = dyn Fn(&mut Store) -> Result<Vec<Tree>> + 'a;

/// Holds the engine that has the cells.
#[derive(Default)]
pub(super) struct Owner {
    /// Hashlife, which is made when it is first needed. It has the cells unless `other_engine` does.
    hashlife: Option<HashlifeRunner>,
    other_engine: Option<Box<dyn Runner>>,
    /// The bitmap on which the cells are painted for a reader, if their engine has no bitmap of its own.
    frame: Option<Bitmap>,
    /// The memory that is reserved for `frame` until it is made.
    frame_room: Option<Claim>,
    /// The store in which the last copy was made for a reader of trees.
    spare_store: Mutex<Option<Store>>,
}

impl Owner {
    /// Starts with the cells in Hashlife.
    pub fn of_trees(store: Store, layers: &[Tree], setup: &Setup) -> Result<Self> {
        let hashlife = HashlifeRunner::new(Forest::new(store, layers, setup.settings.gc)?, setup);
        Ok(Self { hashlife: Some(hashlife), ..Self::default() })
    }

    /// Starts with the cells of a finite grid in the dense engine.
    pub fn of_bitmap(bitmap: Bitmap, size: Size, setup: &Setup) -> Result<Self> {
        Ok(Self { other_engine: Some(Box::new(DenseRunner::of_grids(vec![bitmap], size, setup)?)), ..Self::default() })
    }

    /// Returns the engine that has the cells.
    pub fn engine(&self) -> &dyn Runner {
        self.other_engine.as_deref().unwrap_or_else(|| self.hashlife.as_ref().expect("some engine has the cells"))
    }

    pub fn engine_mut(&mut self) -> &mut dyn Runner {
        match &mut self.other_engine {
            Some(other_engine) => &mut **other_engine,
            None => self.hashlife.as_mut().expect("some engine has the cells"),
        }
    }

    /// Returns Hashlife if it has been made, whether or not it has the cells.
    pub fn hashlife(&self) -> Option<&HashlifeRunner> {
        self.hashlife.as_ref()
    }

    /// Returns Hashlife's node store, if Hashlife has been made.
    pub fn store(&self) -> Option<&Store> {
        self.hashlife.as_ref().map(|hashlife| &hashlife.forest.store)
    }

    /// Counts all of Hashlife's store against `budget`, even if that passes the limit.
    pub fn charge_store_to(&mut self, budget: &Budget) {
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.forest.store.charge_all_to(budget));
    }

    /// Returns Hashlife's forest, if Hashlife has the cells.
    pub fn forest(&mut self) -> Option<&mut Forest> {
        self.hashlife.as_mut().filter(|_| self.other_engine.is_none()).map(|hashlife| &mut hashlife.forest)
    }

    /// Drops Hashlife's memo if another engine has the cells and is running short of room to grow.
    pub fn drop_memo_if_cramped(&mut self) {
        let is_cramped = |store: &Store| {
            let others = store.budget().claimed().saturating_sub(store.bytes());
            !store.budget().has_room(2 * others) || store.budget().check(others + store.bytes()).is_err()
        };
        if self.other_engine.is_some() && self.store().is_some_and(is_cramped) {
            self.drop_memo();
        }
    }

    /// Drops Hashlife's memo, unless Hashlife has the cells. Returns whether that freed a useful amount of memory.
    pub fn drop_memo(&mut self) -> bool {
        let idle = self
            .hashlife
            .as_mut()
            .filter(|hashlife| self.other_engine.is_some() && hashlife.forest.has_much_to_forget());
        idle.is_some_and(|hashlife| hashlife.forest.forget())
    }

    /// Moves the cells to the engine `method`. If that fails, they stay where they are.
    pub fn move_to(&mut self, method: Method, setup: &Setup) -> Result<()> {
        if self.engine().method() == method {
            return Ok(());
        }
        if matches!(method, Method::Hashlife | Method::Streamlife) {
            if self.other_engine.is_some() {
                self.edit(setup, |store, stored| stored(store))?;
                self.restart_hashlife(setup);
            }
            self.hashlife.iter_mut().for_each(|hashlife| hashlife.use_streamlife(method == Method::Streamlife));
            return Ok(());
        }
        // Both engines will have the cells for a moment, so first free all that can be spared.
        self.free_scratch(setup);
        if method != Method::Tiles {
            (self.frame, self.frame_room) = (None, None);
        }
        let other_engine = self.start(method, setup).or_else(|error| {
            let has_more_room = self.hashlife.as_mut().is_some_and(|hashlife| hashlife.forest.forget());
            if has_more_room { self.start(method, setup) } else { Err(error) }
        });
        let outcome = other_engine.map(|other_engine| self.install(other_engine));
        self.keep_frame_room(setup);
        outcome
    }

    /// Makes the cells readable. If they are trees, this also collects garbage if readers would be short of memory.
    pub fn prepare_for_readers(&mut self, setup: &Setup) {
        self.engine_mut().prepare_to_read(setup);
        self.forest().into_iter().for_each(|forest| forest.make_room_to_read(READER_BYTES_PER_NODE));
    }

    /// Collects Hashlife's garbage, and drops the whole memo too if `all`. Returns false, and does nothing, if there is
    /// next to nothing to free.
    pub fn free_memory(&mut self, all: bool) -> bool {
        let forest = self.hashlife.as_mut().map(|hashlife| &mut hashlife.forest);
        forest.filter(|forest| forest.has_much_to_forget()).map(|forest| forest.free_memory(all)).is_some()
    }

    fn free_scratch(&mut self, setup: &Setup) {
        self.engine_mut().prepare_to_read(setup);
        self.engine_mut().free_scratch();
    }

    /// Starts the engine `method` on a copy of the cells.
    fn start(&mut self, method: Method, setup: &Setup) -> Result<Box<dyn Runner>> {
        let Some(forest) = self.forest().filter(|forest| forest.layers()[0].level > NEAR_LEVEL) else {
            return runners::start(method, self.engine().cells(), setup);
        };
        // The trees are too high for near coordinates, so the engine gets a copy that is moved close to (0, 0).
        let mut origin = block_corner(forest.store.corner(forest.layers()));
        (0..2).filter(|&axis| setup.system.topology.sides()[axis].is_some()).for_each(|axis| origin[axis].set_zero());
        forest.with_room(|store, _, layers| {
            let near = layers.iter().map(|&layer| store.translate(layer, &origin.each_ref().map(|at| -at)));
            let near = near.collect::<Result<Vec<_>>>()?;
            if near.iter().any(|layer| layer.level > NEAR_LEVEL) {
                return Err(setup.budget.over_limit_error(u64::MAX));
            }
            runners::start(method, Cells { form: Form::Trees(store, &near), origin: &origin }, setup)
        })
    }

    /// Makes `other_engine` the one that has the cells, and lets go of the previous engine's copy.
    fn install(&mut self, other_engine: Box<dyn Runner>) {
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.forest.clear());
        self.other_engine = Some(other_engine);
        self.drop_memo_if_cramped();
    }

    /// Reserves memory for a frame if frames will be wanted and the engine has no bitmap, so that the engine cannot
    /// grow into it. The bitmap that the cells came from has just left that much free.
    fn keep_frame_room(&mut self, setup: &Setup) {
        let has_bitmap = self.frame.is_some() || matches!(self.engine().cells().form, Form::Bitmaps(..));
        if setup.output == Output::Frames && !has_bitmap && self.frame_room.is_none() {
            self.frame_room =
                setup.system.topology.size().and_then(|size| setup.budget.claim(size.bitmap_bytes()).ok());
        }
    }

    /// Makes Hashlife go back to short jumps, under the rule and the grid in `setup`.
    pub fn restart_hashlife(&mut self, setup: &Setup) {
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.restart(setup));
    }

    /// Replaces the cells with the trees that `make` returns, or changes nothing if that fails. `make` is given a
    /// function that returns the current cells, and may be run again after a garbage collection.
    pub fn edit(
        &mut self,
        setup: &Setup,
        mut make: impl FnMut(&mut Store, &CurrentCells) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        self.free_scratch(setup);
        let hashlife = match &mut self.hashlife {
            Some(hashlife) => hashlife,
            none => {
                let forest = Forest::new(Store::new(&setup.settings, &setup.budget), &[], setup.settings.gc)?;
                none.insert(HashlifeRunner::new(forest, setup))
            }
        };
        let edited = hashlife.forest.edit(|store, _, layers| {
            make(store, &|store| {
                self.other_engine
                    .as_ref()
                    .map_or_else(|| Ok(layers.to_vec()), |other_engine| other_engine.cells().to_trees(store))
            })
        });
        if edited.is_ok() {
            self.other_engine = None;
            hashlife.use_streamlife(false);
            self.keep_frame_room(setup);
        } else {
            // The nodes that were made so far occupy memory that the other engine will want back.
            self.drop_memo();
        }
        edited
    }

    /// Replaces the cells with trees that are pinned in Hashlife's store.
    pub fn load_pins(&mut self, layers: &[Pin]) {
        let hashlife = self.hashlife.as_mut().expect("the trees are in its forest");
        hashlife.forest.set_layers(layers.iter().map(Pin::tree));
        hashlife.slow_down();
        self.other_engine = None;
    }

    /// Drops every memoised RESULT, as a change of rule requires.
    pub fn forget_results(&mut self) {
        if let Some(HashlifeRunner { forest, .. }) = &mut self.hashlife {
            forest.forget();
            forest.store.start_era();
        }
    }

    /// Moves every cell by `shift`, wrapping round edges that are joined. The cells may then be in another engine.
    pub fn shift(&mut self, shift: &Shift, setup: &Setup) -> Result<()> {
        self.free_scratch(setup);
        let topology = setup.system.topology;
        if let (Topology::Torus(size), Form::Bitmaps(bitmaps, _)) = (topology, self.engine().cells().form) {
            let corner = [0, 1].map(|axis| (-&shift[axis] % size.sides()[axis]).to_i64().expect("a remainder"));
            let mut moved = Bitmap::layers(bitmaps.len(), bitmaps[0].sides(), &setup.budget)?;
            bitmaps.iter().zip(&mut moved).for_each(|(grid, moved)| grid.copy_wrapped_into(corner, moved));
            self.install(Box::new(DenseRunner::of_grids(moved, size, setup)?));
            return Ok(());
        }
        self.edit(setup, |store, stored| {
            stored(store)?.into_iter().map(|layer| store.moved(layer, shift, topology)).collect()
        })
    }

    /// Returns the first layer of a whole finite grid, and paints it first if the engine has no bitmap.
    pub fn bitmap(&mut self, size: Size, setup: &Setup) -> Result<&Bitmap> {
        if !matches!(self.engine().cells().form, Form::Bitmaps(..)) {
            let mut frame = match self.frame.take() {
                Some(mut frame) => {
                    frame.words_mut().fill(0);
                    frame
                }
                None => {
                    self.frame_room = None;
                    Bitmap::new(size.bitmap_sides(), &setup.budget)?
                }
            };
            self.engine().cells().paint(0, &mut frame, size.corner());
            self.frame = Some(frame);
        }
        Ok(match self.engine().cells().form {
            Form::Bitmaps(layers, _) => &layers[0],
            _ => self.frame.as_ref().expect("it has been painted"),
        })
    }

    /// Runs `operation` on the cells as trees, in a store where it can make more nodes. If memory runs out, this frees
    /// what it can and runs `operation` again.
    pub fn with_room<T>(
        &mut self,
        setup: &Setup,
        mut operation: impl FnMut(&mut Store, &[Tree]) -> Result<T>,
    ) -> Result<T> {
        if let Some(forest) = self.forest() {
            return forest.with_room(|store, _, layers| operation(store, layers));
        }
        match self.with_copy(setup, &mut operation) {
            Err(Error::OutOfMemory { .. }) if self.drop_memo() => self.with_copy(setup, operation),
            outcome => outcome,
        }
    }

    /// Runs `read` on the cells as trees, which are a copy if the engine has another form.
    pub fn with_trees<T>(&self, setup: &Setup, read: impl FnOnce(&Store, &[Tree]) -> Result<T>) -> Result<T> {
        match self.engine().cells().form {
            Form::Trees(store, layers) => read(store, layers),
            _ => self.with_copy(setup, |store, layers| read(store, layers)),
        }
    }

    /// Runs `operation` on a copy of the cells in a separate store, so that Hashlife's store gains no garbage. If the
    /// output is trees, the engine has already reserved the memory for the copy.
    fn with_copy<T>(&self, setup: &Setup, operation: impl FnOnce(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        let spare = || self.spare_store.lock().unwrap_or_else(PoisonError::into_inner);
        // That reservation does not cover the unused ends of huge pages.
        let is_roomy = setup.budget.has_room(ROOM_FOR_HUGE_PAGES);
        let mut store = spare().take().filter(|_| is_roomy).unwrap_or_else(|| {
            let huge_pages = setup.settings.huge_pages && is_roomy;
            Store::new(&Settings { huge_pages, ..setup.settings.clone() }, &Budget::UNLIMITED)
        });
        if setup.output == Output::Frames {
            store.charge_to(&setup.budget);
        }
        let layers = self.engine().cells().to_trees(&mut store)?;
        if setup.output == Output::Trees {
            store.charge_growth_to(&setup.budget);
        }
        let outcome = operation(&mut store, &layers);
        store.charge_to(&Budget::UNLIMITED);
        let bytes = store.held_bytes();
        *spare() = Some(store).filter(|_| is_roomy && bytes < LARGEST_SPARE_STORE);
        setup.budget.record_freed(bytes);
        setup.budget.trim_heap_if_needed();
        outcome
    }
}
