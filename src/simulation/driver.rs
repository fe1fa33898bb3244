//! Holds the cells in trees, in bitmaps or in both, and converts between them on demand. `legs` advances them.

use super::board::Board;
use super::cycle::CycleFinder;
use super::journal::Journal;
use super::laws::Laws;
use super::pace::Pace;
use super::planner::Planner;
use super::window::{Placement, Window};
use crate::dense;
use crate::error::{Error, Result};
use crate::hashlife::Universe;
use crate::model::grid::Grid;
use crate::model::rule::Rule;
use crate::model::topology::{Rect, Size, Topology};
use crate::quadtree::{Frozen, Shift, Store, Tree};
use crate::settings::{Engine, Settings};
use crate::stats::{Method, Sample, Stats};
use crate::workers::Workers;
use num_bigint::BigUint;
use std::time::Instant;

/// The tree of a chaotic bitmap takes no more room than this many.
const TREE_BITMAPS: u64 = 2;

pub(crate) struct Driver {
    pub laws: Laws,
    pub generation: BigUint,
    pub settings: Settings,
    /// Made when first needed.
    pub(super) universe: Option<Universe>,
    /// The generation that `universe` holds. It falls behind while `window` runs.
    pub(super) tree_generation: Option<BigUint>,
    /// If present, it holds the current cells.
    pub(super) window: Option<Window>,
    pub(super) in_hashlife: bool,
    pub(super) repeats: Repeats,
    pub(super) planner: Planner,
    pub(super) pace: Pace,
    pub(super) journal: Journal,
    pub(super) workers: Workers,
    /// Cell-steps that the dense engine has taken.
    pub(super) dense_work: u64,
}

/// What is known of the cells' future.
#[derive(Default)]
pub(super) struct Repeats {
    /// A number of steps after which the cells are as they are now.
    pub period: Option<BigUint>,
    /// A number of steps after which they have only moved, and how far.
    pub drift: Option<(BigUint, Shift)>,
    /// Watches Hashlife's jumps.
    pub finder: CycleFinder<SavedRoot>,
}

/// What goes with the root that a universe has saved.
pub(super) struct SavedRoot {
    pub background: bool,
    /// Whether it has so few cells that looking for a shift costs little.
    pub is_sparse: bool,
}

/// The cells that users saw at one generation.
#[derive(Clone, Debug)]
pub(crate) struct Moment {
    pub generation: BigUint,
    pub cells: Frozen,
}

impl Driver {
    fn new(laws: Laws, generation: BigUint, settings: &Settings) -> Self {
        Self {
            planner: Planner::new(&laws.rule, settings.isa),
            laws,
            generation,
            settings: settings.clone(),
            universe: None,
            tree_generation: None,
            window: None,
            in_hashlife: settings.engine == Engine::Hashlife,
            repeats: Repeats::default(),

            pace: Pace::new(),
            journal: Journal::new(settings.record_stats.then(Instant::now)),
            workers: Workers::new(settings.threads),
            dense_work: 0,
        }
    }

    /// A torus of literal cells, at generation 0.
    pub fn of_torus(grid: Grid, rule: Rule, settings: &Settings) -> Result<Self> {
        let size = Size::new(grid.width() as u64, grid.height() as u64)?;
        let laws = Laws { is_literal: true, ..Laws::of_rule(rule, Topology::Torus(size)) };
        let mut driver = Self::new(laws, BigUint::ZERO, settings);
        let placement = Placement::new(size.rect(), u64::MAX).expect("the bitmap exists");
        driver.window =
            Some(Window::new(Board::new(vec![grid], &driver.laws, settings.isa, &driver.workers), placement));
        Ok(driver)
    }

    /// `layers` are the cells as users see them.
    pub fn of_trees(
        store: Store,
        layers: &[Tree],
        laws: Laws,
        generation: BigUint,
        settings: &Settings,
    ) -> Result<Self> {
        let mut driver = Self::new(Laws::default(), BigUint::ZERO, settings);
        driver.universe = Some(Universe::new(store, layers, laws.rule, settings)?);
        driver.tree_generation = Some(BigUint::ZERO);
        driver.in_hashlife = settings.engine != Engine::Dense;
        driver.revise(laws, generation, |_, layers| Ok(layers.to_vec()))?;
        Ok(driver)
    }

    pub fn period(&self) -> Option<&BigUint> {
        self.repeats.period.as_ref()
    }

    /// Whether empty space is alive just now.
    pub fn background(&self) -> bool {
        self.laws.rule.background(self.generation.bit(0))
    }

    pub(super) fn tree_is_current(&self) -> bool {
        self.tree_generation.as_ref() == Some(&self.generation)
    }

    /// The bytes that the dense engine needs for a window.
    fn window_bytes(&self, placement: &Placement) -> u64 {
        (placement.cells() / 8).saturating_mul(dense::BITMAPS * self.laws.layers() as u64)
    }

    /// The current cells as trees.
    pub(super) fn tree(&mut self) -> Result<&mut Universe> {
        let (is_current, background) = (self.tree_is_current(), self.background());
        let taken = self.window.as_ref().map_or(0, |window| self.window_bytes(&window.placement));
        let universe = match &mut self.universe {
            Some(universe) => universe,
            none => none.insert(Universe::new(Store::new(&self.settings), &[], self.laws.rule, &self.settings)?),
        };
        universe.set_aside(taken);
        if let Some(window) = self.window.as_mut().filter(|_| !is_current) {
            if window.plant(universe, background).is_err() {
                // The cells need only one bitmap, so the others can make room.
                window.shed(&self.laws, self.settings.isa, &self.workers);
                universe.set_aside(taken / dense::BITMAPS);
                window.plant(universe, background).inspect_err(|_| universe.set_aside(taken))?;
                self.window = None;
            }
            self.tree_generation = Some(self.generation.clone());
        }
        Ok(universe)
    }

    /// The current cells, literally, as a bitmap.
    pub fn grid(&mut self) -> Result<&Grid> {
        Ok(&self.window()?.board.layers()[0])
    }

    pub(super) fn window(&mut self) -> Result<&mut Window> {
        if self.window.is_none() {
            let (placement, background) = (self.placement()?, self.background());
            let taken = self.window_bytes(&placement);
            let universe = self.tree()?;
            universe.set_aside(taken);
            let layers = placement.paint(universe, background)?;
            self.window =
                Some(Window::new(Board::new(layers, &self.laws, self.settings.isa, &self.workers), placement));
        }
        Ok(self.window.as_mut().expect("just made"))
    }

    /// Where a window onto the tree would go, if memory allows one beside the tree.
    pub(super) fn placement(&mut self) -> Result<Placement> {
        self.tree()?;
        let (placement, limit) = (Placement::around(self.settled(), &self.laws), self.settings.memory_limit());
        let with_tree =
            |placement| (self.window_bytes(placement) / dense::BITMAPS).saturating_mul(dense::BITMAPS + TREE_BITMAPS);
        let needed = placement.as_ref().map_or(u64::MAX, with_tree);
        placement.filter(|_| needed <= limit).ok_or(Error::OutOfMemory { needed, limit })
    }

    /// Readies [`Self::shown`]. If memory does not allow it, goes back to the last generation that a tree holds.
    pub fn settle(&mut self) -> Result<()> {
        let planted = self.tree().map(|_| ());
        if let (Err(_), Some(generation)) = (&planted, &self.tree_generation) {
            (self.generation, self.window, self.repeats) = (generation.clone(), None, Repeats::default());
        }
        if let Some(grid) = inverted_grid(&self.laws, &self.generation) {
            self.tree()?.hold(|store, root| store.invert(root, &grid))?;
        }
        planted
    }

    /// The universe, which a driver has once it has settled.
    fn settled(&self) -> &Universe {
        self.universe.as_ref().expect("the driver has settled")
    }

    pub fn store(&self) -> &Store {
        self.settled().store()
    }

    /// The cells as differences from the background.
    pub fn stored(&self) -> &[Tree] {
        self.settled().layers()
    }

    /// The cells as users see them.
    pub fn shown(&self) -> &[Tree] {
        if inverted_grid(&self.laws, &self.generation).is_some() { self.settled().held() } else { self.stored() }
    }

    /// Runs an operation that may make nodes on the cells as users see them.
    pub(super) fn with_shown<T>(&mut self, mut operation: impl FnMut(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        let inverted = inverted_grid(&self.laws, &self.generation);
        self.tree()?.with_room(|store, layers| {
            let shown = invert_within(store, layers.to_vec(), inverted.as_ref())?;
            operation(store, &shown)
        })
    }

    /// Replaces the laws, the generation and the cells that users see, all or nothing.
    pub fn revise(
        &mut self,
        laws: Laws,
        generation: BigUint,
        mut change: impl FnMut(&mut Store, &[Tree]) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        let (before, after) = (inverted_grid(&self.laws, &self.generation), inverted_grid(&laws, &generation));
        self.tree()?;
        self.window = None;
        let settings = self.settings.clone();
        let universe = self.tree()?;
        universe.edit(|store, layers| {
            let shown = invert_within(store, layers.to_vec(), before.as_ref())?;
            let changed = change(store, &shown)?;
            invert_within(store, changed, after.as_ref())
        })?;
        universe.set_rule(laws.rule, &settings);
        if laws != self.laws {
            (self.pace, self.planner) = (Pace::new(), Planner::new(&laws.rule, settings.isa));
        }
        (self.laws, self.tree_generation, self.generation) = (laws, Some(generation.clone()), generation);
        self.repeats = Repeats::default();
        self.settle()
    }

    pub fn moment(&self) -> Moment {
        Moment { generation: self.generation.clone(), cells: Frozen::new(self.store(), self.shown()) }
    }

    pub fn restore(&mut self, laws: Laws, moment: &Moment) -> Result<()> {
        self.revise(laws, moment.generation.clone(), |store, _| moment.cells.thaw(store))
    }

    /// The running totals.
    pub fn sample(&self) -> Sample {
        let next = if self.in_hashlife && !self.laws.is_mixed { Method::Hashlife } else { Method::Dense };
        let store = self.universe.as_ref().map(Universe::store);
        self.journal.sample(self.journal.method.unwrap_or(next), &self.generation, store)
    }

    pub fn stats(&self) -> Stats {
        self.journal.stats(self.sample(), self.universe.as_ref().map(Universe::store))
    }
}

/// The grid, if users see the opposite of what its tree holds.
fn inverted_grid(laws: &Laws, generation: &BigUint) -> Option<Rect> {
    laws.topology.size().filter(|_| laws.is_literal && laws.rule.background(generation.bit(0))).map(Size::rect)
}

fn invert_within(store: &mut Store, layers: Vec<Tree>, grid: Option<&Rect>) -> Result<Vec<Tree>> {
    layers.into_iter().map(|layer| grid.map_or(Ok(layer), |grid| store.invert(layer, grid))).collect()
}
