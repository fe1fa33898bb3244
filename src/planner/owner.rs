//! The one owner of the cells. They are in one engine at a time, and are converted only when another is to have them.

use super::cells::{Cells, Form, NEAR_LEVEL};
use super::runners::{self, DenseRunner, HashlifeRunner, Runner};
use super::setup::{Output, Setup};
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Claim};
use crate::model::grid::{Grid, block_corner};
use crate::model::settings::Settings;
use crate::model::stats::Method;
use crate::model::topology::{Shift, Size, Topology};
use crate::quadtree::{Forest, Pin, Store, Tree};
use num_traits::{ToPrimitive, Zero};
use std::sync::{Mutex, PoisonError};

/// A store for copies is used again until it holds this many bytes: making one takes longer than a small copy does.
const LARGEST_SPARE_STORE: u64 = 1 << 20;
const ROOM_FOR_HUGE_PAGES: u64 = 4 << 20;
/// With this much room for each live node, most readers are slowed little.
pub(crate) const READER_BYTES_PER_NODE: u64 = 24;

/// Gives the stored cells as trees of the store that is being edited, whichever engine has them.
pub(super) type CurrentCells<'a> = dyn Fn(&mut Store) -> Result<Vec<Tree>> + 'a;

#[derive(Default)]
pub(super) struct Owner {
    /// Made when first needed. It has the cells unless `guest` does.
    hashlife: Option<HashlifeRunner>,
    guest: Option<Box<dyn Runner>>,
    /// Where the cells are painted for a reader who wants a bitmap, if their engine has none.
    canvas: Option<Grid>,
    /// Stands for the canvas until it is made.
    canvas_room: Option<Claim>,
    /// Where the last copy was made for a reader who wants trees.
    spare_store: Mutex<Option<Store>>,
}

impl Owner {
    pub fn of_trees(store: Store, layers: &[Tree], setup: &Setup) -> Result<Self> {
        let hashlife = HashlifeRunner::new(Forest::new(store, layers, setup.settings.gc)?, setup);
        Ok(Self { hashlife: Some(hashlife), ..Self::default() })
    }

    pub fn of_grid(grid: Grid, size: Size, setup: &Setup) -> Result<Self> {
        Ok(Self { guest: Some(Box::new(DenseRunner::of_grids(vec![grid], size, setup)?)), ..Self::default() })
    }

    pub fn engine(&self) -> &dyn Runner {
        self.guest.as_deref().unwrap_or_else(|| self.hashlife.as_ref().expect("some engine has the cells"))
    }

    pub fn engine_mut(&mut self) -> &mut dyn Runner {
        match &mut self.guest {
            Some(guest) => &mut **guest,
            None => self.hashlife.as_mut().expect("some engine has the cells"),
        }
    }

    /// Hashlife, whether or not it has the cells.
    pub fn hashlife(&self) -> Option<&HashlifeRunner> {
        self.hashlife.as_ref()
    }

    /// The node store, if there has been a use for one.
    pub fn store(&self) -> Option<&Store> {
        self.hashlife.as_ref().map(|hashlife| &hashlife.forest.store)
    }

    /// See [`Store::charge_all_to`].
    pub fn charge_store_to(&mut self, budget: &Budget) {
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.forest.store.charge_all_to(budget));
    }

    /// The forest, if it has the cells.
    pub fn forest(&mut self) -> Option<&mut Forest> {
        self.hashlife.as_mut().filter(|_| self.guest.is_none()).map(|hashlife| &mut hashlife.forest)
    }

    /// While another engine has the cells, the memo is kept only as long as that engine has room to grow.
    pub fn share_memory(&mut self) {
        let is_cramped = |store: &Store| {
            let others = store.budget().claimed().saturating_sub(store.bytes());
            !store.budget().has_room(2 * others) || store.budget().check(others + store.bytes()).is_err()
        };
        if self.guest.is_some() && self.store().is_some_and(is_cramped) {
            self.drop_memo();
        }
    }

    /// Frees all that Hashlife remembers, unless it has the cells. False if that is next to nothing.
    pub fn drop_memo(&mut self) -> bool {
        let idle =
            self.hashlife.as_mut().filter(|hashlife| self.guest.is_some() && hashlife.forest.has_much_to_forget());
        idle.is_some_and(|hashlife| hashlife.forest.forget())
    }

    /// Gives the cells to an engine. If that fails, they stay where they are.
    pub fn move_to(&mut self, method: Method, setup: &Setup) -> Result<()> {
        if self.engine().method() == method {
            return Ok(());
        }
        if matches!(method, Method::Hashlife | Method::Streamlife) {
            if self.guest.is_some() {
                self.edit(setup, |store, stored| stored(store))?;
                self.restart_hashlife(setup);
            }
            self.hashlife.iter_mut().for_each(|hashlife| hashlife.use_streamlife(method == Method::Streamlife));
            return Ok(());
        }
        // Both engines have the cells for a moment.
        self.free_scratch(setup);
        if method != Method::Tiles {
            (self.canvas, self.canvas_room) = (None, None);
        }
        let guest = self.start(method, setup).or_else(|error| {
            let has_more_room = self.hashlife.as_mut().is_some_and(|hashlife| hashlife.forest.forget());
            if has_more_room { self.start(method, setup) } else { Err(error) }
        });
        let outcome = guest.map(|guest| self.install(guest));
        self.keep_canvas_room(setup);
        outcome
    }

    pub fn prepare_for_readers(&mut self, setup: &Setup) {
        self.engine_mut().prepare_to_read(setup);
        self.forest().into_iter().for_each(|forest| forest.make_room_to_read(READER_BYTES_PER_NODE));
    }

    /// See [`Forest::give_way`]. False if there is next to nothing to free.
    pub fn give_way(&mut self, all: bool) -> bool {
        let forest = self.hashlife.as_mut().map(|hashlife| &mut hashlife.forest);
        forest.filter(|forest| forest.has_much_to_forget()).map(|forest| forest.give_way(all)).is_some()
    }

    fn free_scratch(&mut self, setup: &Setup) {
        self.engine_mut().prepare_to_read(setup);
        self.engine_mut().free_scratch();
    }

    fn start(&mut self, method: Method, setup: &Setup) -> Result<Box<dyn Runner>> {
        let Some(forest) = self.forest().filter(|forest| forest.layers()[0].level > NEAR_LEVEL) else {
            return runners::start(method, self.engine().cells(), setup);
        };
        // The trees are too high for near coordinates, so the engine gets a copy from around (0, 0).
        let mut origin = block_corner(forest.store.corner(forest.layers()));
        (0..2).filter(|&axis| setup.system.topology.sides()[axis].is_some()).for_each(|axis| origin[axis].set_zero());
        forest.with_room(|store, _, layers| {
            let near = layers.iter().map(|&layer| store.translate(layer, &origin.each_ref().map(|at| -at)));
            let near = near.collect::<Result<Vec<_>>>()?;
            if near.iter().any(|layer| layer.level > NEAR_LEVEL) {
                return Err(setup.budget.shortage(u64::MAX));
            }
            runners::start(method, Cells { form: Form::Trees(store, &near), origin: &origin }, setup)
        })
    }

    fn install(&mut self, guest: Box<dyn Runner>) {
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.forest.clear());
        self.guest = Some(guest);
        self.share_memory();
    }

    /// An engine without a bitmap must not grow into the room for a frame. The bitmap that it replaced has left that.
    fn keep_canvas_room(&mut self, setup: &Setup) {
        let has_bitmap = self.canvas.is_some() || matches!(self.engine().cells().form, Form::Bitmaps(..));
        if setup.output == Output::Frames && !has_bitmap && self.canvas_room.is_none() {
            self.canvas_room =
                setup.system.topology.size().and_then(|size| setup.budget.claim(size.bitmap_bytes()).ok());
        }
    }

    pub fn restart_hashlife(&mut self, setup: &Setup) {
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.restart(setup));
    }

    /// Puts trees in the place of the cells, all or nothing. `make` can ask for the cells that they replace.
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
                self.guest.as_ref().map_or_else(|| Ok(layers.to_vec()), |guest| guest.cells().plant(store))
            })
        });
        if edited.is_ok() {
            self.guest = None;
            hashlife.use_streamlife(false);
            self.keep_canvas_room(setup);
        } else {
            // What was made so far lies in the room that the engine has lent.
            self.drop_memo();
        }
        edited
    }

    /// Puts trees that are pinned in the forest in the place of the cells.
    pub fn check_in(&mut self, layers: &[Pin]) {
        let hashlife = self.hashlife.as_mut().expect("the trees are in its forest");
        hashlife.forest.set_layers(layers.iter().map(Pin::tree));
        hashlife.slow_down();
        self.guest = None;
    }

    /// Forgets every RESULT, for a new rule.
    pub fn forget(&mut self) {
        if let Some(HashlifeRunner { forest, .. }) = &mut self.hashlife {
            forest.forget();
            forest.store.start_era();
        }
    }

    /// Moves every cell, round the edges if they are joined. They may then be in another engine.
    pub fn shift(&mut self, shift: &Shift, setup: &Setup) -> Result<()> {
        self.free_scratch(setup);
        let topology = setup.system.topology;
        if let (Topology::Torus(size), Form::Bitmaps(grids, _)) = (topology, self.engine().cells().form) {
            let corner = [0, 1].map(|axis| (-&shift[axis] % size.sides()[axis]).to_i64().expect("a remainder"));
            let mut moved = Grid::layers(grids.len(), grids[0].sides(), &setup.budget)?;
            grids.iter().zip(&mut moved).for_each(|(grid, moved)| grid.tile(corner, moved));
            self.install(Box::new(DenseRunner::of_grids(moved, size, setup)?));
            return Ok(());
        }
        self.edit(setup, |store, stored| {
            stored(store)?.into_iter().map(|layer| store.moved(layer, shift, topology)).collect()
        })
    }

    /// The first layer of a whole finite grid.
    pub fn bitmap(&mut self, size: Size, setup: &Setup) -> Result<&Grid> {
        if !matches!(self.engine().cells().form, Form::Bitmaps(..)) {
            let mut canvas = match self.canvas.take() {
                Some(mut canvas) => {
                    canvas.words_mut().fill(0);
                    canvas
                }
                None => {
                    self.canvas_room = None;
                    Grid::new(size.bitmap_sides(), &setup.budget)?
                }
            };
            self.engine().cells().paint(0, &mut canvas, size.corner());
            self.canvas = Some(canvas);
        }
        Ok(match self.engine().cells().form {
            Form::Bitmaps(layers, _) => &layers[0],
            _ => self.canvas.as_ref().expect("it has been painted"),
        })
    }

    /// Lends the cells as trees, in a store where more nodes can be made. If memory runs out, it frees what it can and
    /// runs the operation again.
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

    /// Lends the cells as trees.
    pub fn with_trees<T>(&self, setup: &Setup, read: impl FnOnce(&Store, &[Tree]) -> Result<T>) -> Result<T> {
        match self.engine().cells().form {
            Form::Trees(store, layers) => read(store, layers),
            _ => self.with_copy(setup, |store, layers| read(store, layers)),
        }
    }

    /// Lends a copy of another engine's cells, in a store of its own, so that no garbage is left behind. If the output is
    /// trees, the engine has claimed the room for that.
    fn with_copy<T>(&self, setup: &Setup, operation: impl FnOnce(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        let spare = || self.spare_store.lock().unwrap_or_else(PoisonError::into_inner);
        // That claim leaves out the unused ends of huge pages.
        let is_roomy = setup.budget.has_room(ROOM_FOR_HUGE_PAGES);
        let mut store = spare().take().filter(|_| is_roomy).unwrap_or_else(|| {
            let huge_pages = setup.settings.huge_pages && is_roomy;
            Store::new(&Settings { huge_pages, ..setup.settings.clone() }, &Budget::NONE)
        });
        if setup.output == Output::Frames {
            store.charge_to(&setup.budget);
        }
        let layers = self.engine().cells().plant(&mut store)?;
        if setup.output == Output::Trees {
            store.charge_growth_to(&setup.budget);
        }
        let outcome = operation(&mut store, &layers);
        store.charge_to(&Budget::NONE);
        let bytes = store.held_bytes();
        *spare() = Some(store).filter(|_| is_roomy && bytes < LARGEST_SPARE_STORE);
        setup.budget.note_freed(bytes);
        setup.budget.tidy();
        outcome
    }
}
