//! The simulations that the patterns of a workspace share.
//!
//! A memoised RESULT holds only under one rule and on one grid, so a workspace has a simulation for each [`System`]
//! that is in use. A pattern is a [`Member`] of one of them. Between operations its cells are just trees that are
//! pinned in that simulation's store. For an operation it takes a *turn*: it locks the simulation, and loads its cells.
//!
//! Even an empty simulation takes some memory and much address space, so only those that were used last stay active.
//! Any other is *frozen*: only its members' trees are kept, until one of them wants a turn.

use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::base::memory::{Budget, Reclaimable};
use crate::base::worker_pool::WorkerPool;
use crate::model::automaton::System;
use crate::model::settings::Settings;
use crate::planner::{Simulation, or_panic};
use crate::quadtree::{FrozenPins, Pin, Store, Tree};
use num_bigint::BigUint;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// How many simulations without members keep their memos, in case their rule is used again.
const MOST_WITHOUT_MEMBERS: usize = 4;
/// How many simulations are active. More would keep the memos of more rules, but each takes some memory that the limit
/// does not count.
const MOST_ACTIVE: usize = 32;

/// The contents of a workspace.
pub(in crate::pattern) struct SharedSimulations {
    pub settings: Settings,
    budget: Budget,
    workers: Arc<WorkerPool>,
    /// The simulations that are not frozen, from the least to the most recently used.
    active: Mutex<Vec<Arc<SharedSimulation>>>,
}

struct SharedSimulation {
    system: System,
    state: Mutex<State>,
    /// A hash of the thread whose turn it is, or 0. A thread that asks for a second turn would wait for itself.
    current_thread: AtomicU64,
}

enum State {
    Active(Box<Active>),
    Frozen(FrozenPins),
}

struct Active {
    simulation: Simulation,
    /// The member's cells that the simulation still has from the last turn, if any.
    loaded: Option<Arc<[Pin]>>,
}

/// A pattern's cells in a workspace.
#[derive(Clone)]
pub(in crate::pattern) struct Member {
    pub workspace: Arc<SharedSimulations>,
    shared: Arc<SharedSimulation>,
    /// The stored cells, as a pinned tree for each layer.
    pub layers: Arc<[Pin]>,
    pub generation: BigUint,
}

/// Takes a lock even if it is poisoned. A panic during a turn leaves the members' trees as they were.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SharedSimulations {
    pub fn new(settings: &Settings) -> Self {
        let (budget, workers) = (settings.budget(), WorkerPool::new(settings.threads).into());
        Self { settings: settings.clone(), budget, workers, active: Mutex::default() }
    }

    /// Adds a member to the simulation for `system`. `make` builds its shown cells in that simulation's store.
    pub fn add(
        self: &Arc<Self>,
        system: &System,
        generation: &BigUint,
        make: impl Fn(&mut Store) -> Result<Vec<Tree>>,
    ) -> Result<Member> {
        let shared = self.find_or_start(system)?;
        self.mark_used(&shared);
        let layers = self.take_turn(&shared, |active| {
            active.loaded = None;
            active.simulation.set_cells(system.clone(), generation.clone(), make)?;
            active.simulation.end_turn()
        })?;
        Ok(Member { workspace: Arc::clone(self), shared, layers, generation: generation.clone() })
    }

    fn find_or_start(&self, system: &System) -> Result<Arc<SharedSimulation>> {
        let mut active = locked(&self.active);
        if let Some(shared) = active.iter().rfind(|shared| shared.system == *system) {
            return Ok(Arc::clone(shared));
        }
        make_room_for_one(&mut active);
        let state = self.start(system, None)?.into();
        let shared = Arc::new(SharedSimulation { system: system.clone(), state, current_thread: 0.into() });
        self.budget.register(Arc::<SharedSimulation>::downgrade(&shared));
        active.push(Arc::clone(&shared));
        Ok(shared)
    }

    /// Starts a simulation. `pins` are its members' trees, if it was frozen.
    fn start(&self, system: &System, pins: Option<&mut FrozenPins>) -> Result<State> {
        let simulation = Simulation::for_workspace(system.clone(), &self.settings, &self.budget, &self.workers, pins)?;
        Ok(State::Active(Box::new(Active { simulation, loaded: None })))
    }

    fn mark_used(&self, shared: &Arc<SharedSimulation>) {
        let mut active = locked(&self.active);
        if let Some(index) = active.iter().rposition(|other| Arc::ptr_eq(shared, other)) {
            active[index..].rotate_left(1);
        }
    }

    /// Runs `turn` with a simulation to itself. A frozen simulation is started again first.
    fn take_turn<T>(&self, shared: &Arc<SharedSimulation>, turn: impl FnOnce(&mut Active) -> T) -> T {
        struct ClearOnDrop<'a>(&'a AtomicU64);
        impl Drop for ClearOnDrop<'_> {
            fn drop(&mut self) {
                self.0.store(0, Relaxed);
            }
        }
        let (thread, current) = (hash_of(std::thread::current().id()) | 1, &shared.current_thread);
        assert!(current.load(Relaxed) != thread, "a callback used a pattern of the workspace that called it");
        let (mut state, _clear) = (locked(&shared.state), ClearOnDrop(current));
        current.store(thread, Relaxed);
        if let State::Frozen(pins) = &mut *state {
            let mut active = locked(&self.active);
            make_room_for_one(&mut active);
            *state = or_panic(self.start(&shared.system, Some(pins)));
            active.push(Arc::clone(shared));
        }
        let State::Active(active) = &mut *state else { unreachable!("it has just been started") };
        active.simulation.times_asked_to_free = 0;
        turn(active)
    }
}

/// Drops the oldest simulations that have no members, and freezes the oldest of the rest, until one more may be active.
fn make_room_for_one(active: &mut Vec<Arc<SharedSimulation>>) {
    let has_no_members = |shared: &Arc<SharedSimulation>| Arc::strong_count(shared) == 1;
    let to_drop = active.iter().filter(|shared| has_no_members(shared)).count().saturating_sub(MOST_WITHOUT_MEMBERS);
    active.extract_if(.., |shared| has_no_members(shared)).take(to_drop).for_each(drop);
    let to_freeze = (active.len() + 1).saturating_sub(MOST_ACTIVE);
    active.extract_if(.., |shared| shared.freeze()).take(to_freeze).for_each(drop);
}

impl Reclaimable for SharedSimulation {
    fn reclaim(&self) -> bool {
        let Ok(mut state) = self.state.try_lock() else { return false };
        let State::Active(active) = &mut *state else { return false };
        // The member that had the last turn may have been dropped since, which makes its cells garbage.
        active.loaded = None;
        active.simulation.begin_turn(&[], &BigUint::ZERO);
        active.simulation.free_memory()
    }
}

impl SharedSimulation {
    /// Keeps only the members' trees. Returns false if the simulation is in use, or there is no room to copy them.
    fn freeze(&self) -> bool {
        let Ok(mut state) = self.state.try_lock() else { return false };
        let State::Active(active) = &mut *state else { return true };
        active.loaded = None;
        active.simulation.freeze_pins().map(|pins| *state = State::Frozen(pins)).is_ok()
    }
}

impl Member {
    pub fn system(&self) -> &System {
        &self.shared.system
    }

    pub fn shares_store_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    /// Puts the cells in the simulation. If they are still there, what the planner has learnt about them is kept.
    fn load(&self, active: &mut Active) {
        if !active.loaded.take().is_some_and(|loaded| Arc::ptr_eq(&loaded, &self.layers)) {
            active.simulation.begin_turn(&self.layers, &self.generation);
        }
    }

    /// Takes a turn for `work`, which may make nodes but must leave the cells as they are.
    pub fn work<T>(&self, work: impl FnOnce(&mut Simulation) -> T) -> T {
        self.workspace.take_turn(&self.shared, |active| {
            self.load(active);
            let outcome = work(&mut active.simulation);
            active.loaded = Some(Arc::clone(&self.layers));
            outcome
        })
    }

    /// Takes a turn for `change`, which must keep the system. If there is no room to pin the new cells, the old ones
    /// stay.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Simulation) -> Result<T>) -> Result<T> {
        self.workspace.mark_used(&self.shared);
        let (outcome, layers, generation) = self.workspace.take_turn(&self.shared, |active| -> Result<_> {
            self.load(active);
            let outcome = change(&mut active.simulation);
            let layers = active.simulation.end_turn()?;
            active.loaded = Some(Arc::clone(&layers));
            Ok((outcome, layers, active.simulation.generation().clone()))
        })?;
        (self.layers, self.generation) = (layers, generation);
        outcome
    }
}
