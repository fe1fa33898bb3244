//! The one owner of the cells. They are in one engine at a time, and are converted only when another is to have them.

use super::Setup;
use super::cells::{Cells, Form, NEAR_LEVEL, block_corner};
use super::runners::{self, Advance, DenseRunner, HashlifeRunner, bitmap_bytes, check_room, too_little_room};
use crate::error::Result;
use crate::model::grid::Grid;
use crate::model::topology::{Shift, Size, Topology};
use crate::quadtree::{Forest, Store, Tree};
use crate::stats::Method;
use num_traits::ToPrimitive;
use std::sync::{Mutex, PoisonError};

/// A store for copies is used again until it holds this many bytes: making one takes longer than a small copy does.
const LARGEST_SPARE_STORE: u64 = 1 << 20;

/// Gives the stored cells as trees of the store that is being edited, whichever engine has them.
pub(super) type Planter<'a> = dyn Fn(&mut Store) -> Result<Vec<Tree>> + 'a;

pub(super) struct Owner {
    /// Made when first needed. It has the cells unless `guest` does.
    hashlife: Option<HashlifeRunner>,
    guest: Option<Box<dyn Advance>>,
    /// Where the cells are painted for a reader who wants a bitmap, if their engine has none.
    canvas: Option<Grid>,
    /// Where the last copy was made for a reader who wants trees.
    spare_store: Mutex<Option<Store>>,
}

impl Owner {
    pub fn of_trees(store: Store, layers: &[Tree], setup: &Setup) -> Result<Self> {
        let hashlife = HashlifeRunner::new(Forest::new(store, layers, setup.settings.gc)?, setup);
        Ok(Self { hashlife: Some(hashlife), guest: None, canvas: None, spare_store: Mutex::default() })
    }

    pub fn of_grid(grid: Grid, size: Size, setup: &Setup) -> Self {
        Self {
            hashlife: None,
            guest: Some(Box::new(DenseRunner::of_grid(grid, size, setup))),
            canvas: None,
            spare_store: Mutex::default(),
        }
    }

    pub fn engine(&self) -> &dyn Advance {
        self.guest.as_deref().unwrap_or_else(|| self.hashlife.as_ref().expect("some engine has the cells"))
    }

    pub fn engine_mut(&mut self) -> &mut dyn Advance {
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

    /// The forest, if it has the cells.
    pub fn forest(&mut self) -> Option<&mut Forest> {
        self.hashlife.as_mut().filter(|_| self.guest.is_none()).map(|hashlife| &mut hashlife.forest)
    }

    fn bytes_outside_store(&self) -> u64 {
        self.engine().bytes() + self.canvas.as_ref().map_or(0, |canvas| bitmap_bytes(canvas.sides()))
    }

    /// Makes the store give way to whatever else is held.
    pub fn share_memory(&mut self) {
        let bytes = self.bytes_outside_store();
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.forest.set_aside(bytes));
    }

    /// Gives the cells to an engine. If that fails, they stay where they are.
    pub fn hand_to(&mut self, method: Method, setup: &Setup) -> Result<()> {
        if self.engine().method() == method {
            return Ok(());
        }
        self.engine_mut().settle(setup);
        // Both engines have the cells for a moment.
        self.engine_mut().shed();
        if method == Method::Hashlife {
            self.edit(setup, |store, stored| stored(store))?;
            self.restart_hashlife(setup);
            return Ok(());
        }
        let (origin, beside) = (self.bring_near(setup)?, self.bytes_outside_store());
        let near = self.forest().map(|forest| [forest.held()]);
        let cells = match (self.engine().cells(), &near, &origin) {
            (Cells { form: Form::Trees(store, _), .. }, Some(near), Some(origin)) => {
                Cells { form: Form::Trees(store, near), origin }
            }
            (cells, ..) => cells,
        };
        let guest = runners::start(method, cells, beside, setup)?;
        self.install(guest);
        Ok(())
    }

    fn install(&mut self, guest: Box<dyn Advance>) {
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.forest.clear());
        self.guest = Some(guest);
        self.share_memory();
    }

    pub fn restart_hashlife(&mut self, setup: &Setup) {
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.restart(setup));
    }

    /// If the cells are in a tree that is too high for near coordinates, holds a copy around (0, 0), and returns where
    /// that is.
    fn bring_near(&mut self, setup: &Setup) -> Result<Option<Shift>> {
        let Some(forest) = self.forest().filter(|forest| forest.layers()[0].level > NEAR_LEVEL) else {
            return Ok(None);
        };
        let corner = forest.store.bounds(forest.layers()[0]).map(|bounds| bounds.start()).unwrap_or_default();
        let origin = block_corner(corner);
        let near = forest.with_room(|store, _, layers| store.translate(layers[0], &origin.each_ref().map(|at| -at)))?;
        if near.level > NEAR_LEVEL {
            return Err(too_little_room(u64::MAX, setup));
        }
        forest.hold(near);
        Ok(Some(origin))
    }

    /// Puts trees in the place of the cells, all or nothing. `make` can ask for the cells that they replace.
    pub fn edit(
        &mut self,
        setup: &Setup,
        mut make: impl FnMut(&mut Store, &Planter) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        let taken = self.bytes_outside_store();
        let hashlife = match &mut self.hashlife {
            Some(hashlife) => hashlife,
            none => none
                .insert(HashlifeRunner::new(Forest::new(Store::new(&setup.settings), &[], setup.settings.gc)?, setup)),
        };
        hashlife.forest.set_aside(taken);
        hashlife.forest.edit(|store, _, layers| {
            make(store, &|store| {
                self.guest.as_ref().map_or_else(|| Ok(layers.to_vec()), |guest| guest.cells().plant(store))
            })
        })?;
        self.guest = None;
        self.share_memory();
        Ok(())
    }

    /// Forgets every RESULT, for a new rule.
    pub fn forget(&mut self) {
        self.hashlife.iter_mut().for_each(|hashlife| hashlife.forest.forget());
    }

    /// Moves every cell, round the edges if they are joined. They may then be in another engine.
    pub fn shift(&mut self, shift: &Shift, setup: &Setup) -> Result<()> {
        self.engine_mut().settle(setup);
        let topology = setup.system.topology;
        if let (Topology::Torus(size), Form::Bitmaps([grid], _)) = (topology, self.engine().cells().form) {
            let [left, top] = [0, 1].map(|axis| (-&shift[axis] % size.sides()[axis]).to_i64().expect("a remainder"));
            let moved = grid.window(left, top, grid.width(), grid.height());
            self.install(Box::new(DenseRunner::of_grid(moved, size, setup)));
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
                    check_room(size.bitmap_bytes(), setup)?;
                    let [width, height] = size.bitmap_sides();
                    Grid::new(width, height)
                }
            };
            self.engine().cells().paint(0, &mut canvas, size.corner());
            self.canvas = Some(canvas);
            self.share_memory();
        }
        Ok(match self.engine().cells().form {
            Form::Bitmaps(layers, _) => &layers[0],
            _ => self.canvas.as_ref().expect("it has been painted"),
        })
    }

    /// Lends the cells as trees, in a store where more nodes can be made. Unless they are in the forest, that is a
    /// store of its own, so that no garbage is left behind.
    pub fn with_room<T>(
        &mut self,
        setup: &Setup,
        mut operation: impl FnMut(&mut Store, &[Tree]) -> Result<T>,
    ) -> Result<T> {
        match self.forest() {
            Some(forest) => forest.with_room(|store, _, layers| operation(store, layers)),
            None => self.with_copy(setup, operation),
        }
    }

    /// Lends a copy of the cells as trees. Engines leave room for it.
    pub fn with_copy<T>(&self, setup: &Setup, operation: impl FnOnce(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        let spare = || self.spare_store.lock().unwrap_or_else(PoisonError::into_inner);
        let mut store = spare().take().unwrap_or_else(|| Store::unlimited(&setup.settings));
        let outcome = self.engine().cells().plant(&mut store).and_then(|layers| operation(&mut store, &layers));
        *spare() = Some(store).filter(|store| store.held_bytes() < LARGEST_SPARE_STORE);
        outcome
    }

    /// Lends the cells as trees.
    pub fn with_trees<T>(&self, setup: &Setup, read: impl FnOnce(&Store, &[Tree]) -> Result<T>) -> Result<T> {
        match self.engine().cells().form {
            Form::Trees(store, layers) => read(store, layers),
            _ => self.with_copy(setup, |store, layers| read(store, layers)),
        }
    }
}
