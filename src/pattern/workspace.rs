//! Patterns that share a store, a memo and a memory limit.
//!
//! A memo holds under one rule, so a workspace has a *hall* for each system that is in use: one simulation, in which
//! its *lodgers* take turns. Even an empty simulation takes some memory and many addresses, so only the halls that were
//! last used are open. Any other is just its lodgers' trees, until one of them wants a turn.

use super::Pattern;
use super::home::Home;
use crate::base::error::Result;
use crate::base::hash::digest;
use crate::base::memory::{Budget, Reclaimable};
use crate::base::workers::Workers;
use crate::model::automaton::System;
use crate::model::settings::Settings;
use crate::planner::{Simulation, surely};
use crate::quadtree::{FrozenPins, Pin, Store, Tree};
use num_bigint::BigUint;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// So many halls keep their memos while they have no lodgers.
const MOST_EMPTY_HALLS: usize = 4;
/// More would keep more rules' memos, and take more memory that the limit does not count.
const MOST_OPEN_HALLS: usize = 32;

/// One store of nodes and results, one pool of threads and one memory limit, for any number of patterns.
///
/// A pattern that it has [adopted](Self::adopt) is a handle. A clone of it is free, what is made from it is in the
/// workspace too, and what one of them has been through, another need not work out again. Clones of a workspace are the
/// same workspace.
///
/// Its patterns take turns: while one runs, another under the same rule waits, whichever thread has it. Their
/// [statistics](Pattern::stats) are those of them all, and last as long as their rule and grid are among the 32 that
/// were last used. Each goes back to the store at every frame of a run, so a long series is quicker with
/// [`Run::read_frames`](crate::Run::read_frames).
///
/// ```
/// use lifeleap::{Operation, Pattern, Settings, Workspace};
///
/// let glider = Workspace::new(&Settings::default()).adopt(&"xq4_153".parse()?)?;
/// let mut pair = glider.combined(Operation::Or, &glider.moved(10, 0)?)?;
/// pair.advance(1000u32)?;
/// assert_eq!((glider.population(), pair.population()), (5u32.into(), 10u32.into()));
/// # Ok::<(), lifeleap::Error>(())
/// ```
///
/// # Panics
/// A callback for progress runs within its pattern's turn. It panics if it uses another, which would wait for ever.
#[derive(Clone)]
pub struct Workspace(Arc<Commons>);

struct Commons {
    settings: Settings,
    budget: Budget,
    workers: Arc<Workers>,
    /// Those that are open. The one that was last used is last.
    halls: Mutex<Vec<Arc<Hall>>>,
}

struct Hall {
    system: System,
    inside: Mutex<Inside>,
    /// A hash of the thread that has the floor, or 0.
    speaker: AtomicU64,
}

enum Inside {
    Open(Box<Floor>),
    Shut(FrozenPins),
}

struct Floor {
    simulation: Simulation,
    /// The cells that it has, if they are a lodger's.
    tenant: Option<Arc<[Pin]>>,
}

/// A pattern's cells in a workspace.
#[derive(Clone)]
pub(super) struct Lodger {
    pub workspace: Workspace,
    hall: Arc<Hall>,
    /// The stored cells.
    pub layers: Arc<[Pin]>,
    pub generation: BigUint,
}

impl std::fmt::Debug for Workspace {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Workspace").field("settings", self.settings()).finish_non_exhaustive()
    }
}

/// A panic in a turn leaves the lodgers' trees as they were.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Workspace {
    /// All its patterns run with these settings.
    pub fn new(settings: &Settings) -> Self {
        let (budget, workers) = (settings.budget(), Workers::new(settings.threads).into());
        Self(Arc::new(Commons { settings: settings.clone(), budget, workers, halls: Mutex::default() }))
    }

    /// The settings that its patterns run with.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// A copy of a pattern that lives here.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn adopt(&self, pattern: &Pattern) -> Result<Pattern> {
        let (system, generation) = (pattern.home.system(), pattern.generation());
        let lodger = match &pattern.home {
            Home::Own(_) => {
                pattern.home.compute(|own, shown| self.lodge(system, generation, |store| store.import(own, shown)))
            }
            // Its turn must be over before one can start here.
            Home::Shared(lodger) => {
                let moment = lodger.read(Simulation::moment)?;
                self.lodge(system, generation, |store| moment.cells.thaw(store))
            }
        };
        lodger.map(|lodger| pattern.in_home(Home::Shared(lodger)))
    }

    /// `make` gives the shown cells.
    pub(super) fn lodge(
        &self,
        system: &System,
        generation: &BigUint,
        make: impl Fn(&mut Store) -> Result<Vec<Tree>>,
    ) -> Result<Lodger> {
        let hall = self.hall(system)?;
        self.note_use(&hall);
        let layers = self.with_floor(&hall, |floor| {
            floor.tenant = None;
            floor.simulation.put(system.clone(), generation.clone(), make)?;
            floor.simulation.check_out()
        })?;
        Ok(Lodger { workspace: self.clone(), hall, layers, generation: generation.clone() })
    }

    fn hall(&self, system: &System) -> Result<Arc<Hall>> {
        let mut halls = locked(&self.0.halls);
        if let Some(hall) = halls.iter().rfind(|hall| hall.system == *system) {
            return Ok(Arc::clone(hall));
        }
        self.make_room_for_one(&mut halls);
        let hall =
            Arc::new(Hall { system: system.clone(), inside: self.open(system, None)?.into(), speaker: 0.into() });
        self.0.budget.enrol(Arc::<Hall>::downgrade(&hall));
        halls.push(Arc::clone(&hall));
        Ok(hall)
    }

    fn open(&self, system: &System, pins: Option<&mut FrozenPins>) -> Result<Inside> {
        let Commons { settings, budget, workers, .. } = &*self.0;
        let simulation = Simulation::for_lodgers(system.clone(), settings, budget, workers, pins)?;
        Ok(Inside::Open(Box::new(Floor { simulation, tenant: None })))
    }

    fn make_room_for_one(&self, halls: &mut Vec<Arc<Hall>>) {
        let is_empty = |hall: &Arc<Hall>| Arc::strong_count(hall) == 1;
        let spare = halls.iter().filter(|hall| is_empty(hall)).count().saturating_sub(MOST_EMPTY_HALLS);
        halls.extract_if(.., |hall| is_empty(hall)).take(spare).for_each(drop);
        let crowd = (halls.len() + 1).saturating_sub(MOST_OPEN_HALLS);
        halls.extract_if(.., |hall| hall.shut()).take(crowd).for_each(drop);
    }

    fn note_use(&self, hall: &Arc<Hall>) {
        let mut halls = locked(&self.0.halls);
        if let Some(index) = halls.iter().rposition(|other| Arc::ptr_eq(hall, other)) {
            halls[index..].rotate_left(1);
        }
    }

    fn with_floor<T>(&self, hall: &Arc<Hall>, turn: impl FnOnce(&mut Floor) -> T) -> T {
        struct Speaking<'a>(&'a AtomicU64);
        impl Drop for Speaking<'_> {
            fn drop(&mut self) {
                self.0.store(0, Relaxed);
            }
        }
        let thread = digest(std::thread::current().id()) | 1;
        assert!(hall.speaker.load(Relaxed) != thread, "a callback used a pattern of the workspace that called it");
        let (mut inside, _speaking) = (locked(&hall.inside), Speaking(&hall.speaker));
        hall.speaker.store(thread, Relaxed);
        if let Inside::Shut(pins) = &mut *inside {
            let mut halls = locked(&self.0.halls);
            self.make_room_for_one(&mut halls);
            *inside = surely(self.open(&hall.system, Some(pins)));
            halls.push(Arc::clone(hall));
        }
        let Inside::Open(floor) = &mut *inside else { unreachable!("it has been opened") };
        floor.simulation.times_given_way = 0;
        turn(floor)
    }
}

impl Reclaimable for Hall {
    fn give_way(&self) -> bool {
        let Ok(mut inside) = self.inside.try_lock() else { return false };
        let Inside::Open(floor) = &mut *inside else { return false };
        // The last lodger's cells may be garbage by now.
        floor.tenant = None;
        floor.simulation.check_in(&[], &BigUint::ZERO);
        floor.simulation.give_way()
    }
}

impl Hall {
    /// False if it is in use, or there is no room for a copy of its trees.
    fn shut(&self) -> bool {
        let Ok(mut inside) = self.inside.try_lock() else { return false };
        let Inside::Open(floor) = &mut *inside else { return true };
        floor.tenant = None;
        floor.simulation.freeze_pins().map(|pins| *inside = Inside::Shut(pins)).is_ok()
    }
}

impl Lodger {
    pub fn system(&self) -> &System {
        &self.hall.system
    }

    pub fn lives_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.hall, &other.hall)
    }

    /// Puts its cells in the simulation, unless they are still there with all that was learnt of them.
    fn check_in(&self, floor: &mut Floor) {
        if !floor.tenant.take().is_some_and(|tenant| Arc::ptr_eq(&tenant, &self.layers)) {
            floor.simulation.check_in(&self.layers, &self.generation);
        }
    }

    /// `read` may make nodes, but must leave the cells as they are.
    pub fn read<T>(&self, read: impl FnOnce(&mut Simulation) -> T) -> T {
        self.workspace.with_floor(&self.hall, |floor| {
            self.check_in(floor);
            let outcome = read(&mut floor.simulation);
            floor.tenant = Some(Arc::clone(&self.layers));
            outcome
        })
    }

    /// `change` must keep the system. If the cells cannot be stored afterwards, they are as they were before.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Simulation) -> Result<T>) -> Result<T> {
        self.workspace.note_use(&self.hall);
        let (outcome, layers, generation) = self.workspace.with_floor(&self.hall, |floor| -> Result<_> {
            self.check_in(floor);
            let outcome = change(&mut floor.simulation);
            let layers = floor.simulation.check_out()?;
            floor.tenant = Some(Arc::clone(&layers));
            Ok((outcome, layers, floor.simulation.generation().clone()))
        })?;
        (self.layers, self.generation) = (layers, generation);
        outcome
    }
}
