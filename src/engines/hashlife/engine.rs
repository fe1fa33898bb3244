//! One whole jump: surround the pattern, take the RESULT, and remove the surroundings.

use super::base_case::BaseCase;
use super::interface::{JumpContext, JumpError, JumpMode, Monitor, ThreadChoice};
use super::litter::Litter;
use super::mosaic::{Misses, Mosaic, MosaicChoice};
use super::pace::{self, Pace};
use super::result::Plain;
use super::streams::{self, Pairs};
use super::threads::Threads;
use super::{surround, watched_box};
use crate::base::error::Result;
use crate::model::automaton::System;
use crate::model::schedule::next_jump;
use crate::model::settings::Settings;
use crate::model::topology::Topology;
use crate::quadtree::{BLOCK_LEVEL, Converter, Forest, Jump, Store, Tree};
use num_bigint::BigUint;
use std::ops::ControlFlow;

/// What Hashlife keeps from one jump to the next, apart from the trees and their memos, which are in a [`Forest`].
///
/// Every length of a jump here is an exponent: k stands for 2^k generations.
pub(crate) struct Hashlife {
    topology: Topology,
    /// How far away a cell's farthest neighbours are.
    range: usize,
    /// Whether the rule makes the background flip every generation.
    strobes: bool,
    /// Whether a RESULT may have cells beyond the grid, which must be cropped off.
    needs_cropping: bool,
    /// The longest jump that the grid allows.
    longest_jump: u32,
    /// The longest jump that both the grid and the settings allow.
    max_jump: u32,
    pace: Pace,
    /// The pace of StreamLife while plain Hashlife is in use, and the other way round.
    other_pace: Pace,
    litter: Litter,
    /// This is `None` if no jump may be made by a mosaic.
    pub(super) mosaics: Option<MosaicChoice>,
    pub(super) threads: Threads,
    /// The memos for packing the layers into one tree, and for unpacking them.
    packer: Converter,
    unpacker: Converter,
}

impl Hashlife {
    pub fn new(system: &System, settings: &Settings, thread_choice: Box<dyn ThreadChoice>) -> Self {
        let (topology, longest_jump) = (system.topology, surround::longest_jump(system));
        // A mosaic has no pieces where there is empty space, so that must stay empty.
        let has_mosaics = settings.mosaic && topology == Topology::Plane && !system.automaton.fills_empty_space();
        Self {
            topology,
            range: system.automaton.range(),
            strobes: system.automaton.strobes(),
            needs_cropping: !topology.has_walls() || system.automaton.fills_empty_space(),
            longest_jump,
            max_jump: longest_jump.min(settings.max_jump.unwrap_or(u32::MAX)),
            pace: Pace::new(),
            other_pace: Pace::new(),
            litter: Litter::default(),
            mosaics: has_mosaics.then(MosaicChoice::new),
            threads: Threads::new(settings.batch, thread_choice),
            packer: Converter::default(),
            unpacker: Converter::default(),
        }
    }

    /// Advances the layers of a `forest` by one `jump`. If that fails the layers stay as they were, but whatever has
    /// been memoised is kept.
    pub fn jump(
        &mut self,
        forest: &mut Forest,
        jump: Jump,
        mode: JumpMode,
        context: JumpContext,
        monitor: &mut Monitor,
    ) -> Result<(), JumpError> {
        let k = u32::from(jump.k);
        if self.litter.has_piled_up(&forest.store) {
            forest.forget();
            self.litter = Litter::after_tidying(&forest.store);
        }
        let (before @ [misses, _], collections) = (Litter::counts(&forest.store, k), forest.store.counters.collections);
        let is_hopeless = pace::hopelessness_test(forest, k);
        let monitor = &mut |usage| if is_hopeless(usage) { ControlFlow::Break(()) } else { monitor(usage) };

        self.hold_root(forest, k, mode, context.base)?;
        let result = self.result_of_root(forest, jump, mode, context, monitor);
        forest.release();
        match result {
            Ok(result) => self.land(forest, result, mode, context.base)?,
            Err(JumpError::BoxEntered) => {
                self.pace.stay_under(k);
                return Err(JumpError::BoxEntered);
            }
            Err(JumpError::GivenUp) if is_hopeless(forest.store.usage()) => {
                let budget = forest.store.budget();
                return Err(budget.over_limit_error(budget.limit().saturating_add(1)).into());
            }
            Err(halt) => return Err(halt),
        }

        self.litter.record(before, Litter::counts(&forest.store, k));
        let counters = &forest.store.counters;
        self.pace.record(k, counters.misses() - misses, counters.collections - collections, self.longest_jump);
        Ok(())
    }

    /// Makes the `forest` hold the root of a jump: one tree whose RESULT has the whole pattern after 2^k generations.
    fn hold_root(&mut self, forest: &mut Forest, k: u32, mode: JumpMode, base: &dyn BaseCase) -> Result<()> {
        if matches!(mode, JumpMode::Streams) {
            return streams::hold_root(forest, self.topology, k);
        }
        let root = forest.with_room(|store, _, layers| self.surround_and_pack(store, layers, k, base))?;
        forest.hold(root);
        Ok(())
    }

    /// Returns the RESULT of the tree that the `forest` holds.
    fn result_of_root(
        &mut self,
        forest: &mut Forest,
        jump: Jump,
        mode: JumpMode,
        context: JumpContext,
        monitor: &mut Monitor,
    ) -> Result<Tree, JumpError> {
        // The recursion takes every block to go 16 generations. If the base case goes fewer, ask for a longer jump.
        let scaled = Jump { k: jump.k + context.base.halvings() as u16, ..jump };
        match mode {
            JumpMode::Plain => self.plain_result(forest, scaled, context, monitor),
            JumpMode::Streams => self.threads.result::<Pairs>(forest, jump, None, context, monitor),
            JumpMode::Watched(area) => {
                watched_box::attach(forest, area, context.base)?;
                let result = self.threads.result::<Plain>(
                    forest,
                    scaled,
                    None,
                    JumpContext { has_watched_box: true, ..context },
                    monitor,
                )?;
                forest.hold(result);
                watched_box::detach_if_whole(forest, area, context.base)?.ok_or(JumpError::BoxEntered)
            }
        }
    }

    /// Returns the RESULT of the tree that the `forest` holds, by a mosaic if that should be quicker.
    fn plain_result(
        &mut self,
        forest: &mut Forest,
        jump: Jump,
        context: JumpContext,
        monitor: &mut Monitor,
    ) -> Result<Tree, JumpError> {
        let k = u32::from(jump.k);
        let Some(choice) = self.mosaics.as_mut().filter(|_| k >= BLOCK_LEVEL) else {
            return self.threads.result::<Plain>(forest, jump, None, context, monitor);
        };
        let before = Misses::of(&forest.store);
        let mut mosaic = choice.plan(&forest.store, forest.held(), k, self.threads.last_count).map(Mosaic::new);
        let result = self.threads.result::<Plain>(forest, jump, mosaic.as_mut(), context, monitor)?;
        let effort = mosaic.map(|mosaic| mosaic.effort);
        choice.record(k, Misses::of(&forest.store).since(&before), effort);
        if let Some(effort) = effort.filter(|effort| effort.has_finished) {
            forest.store.counters.count_mosaic(effort.level);
        }
        Ok(result)
    }

    /// Replaces the layers of the `forest` by those in the `result` of a jump.
    fn land(&mut self, forest: &mut Forest, result: Tree, mode: JumpMode, base: &dyn BaseCase) -> Result<()> {
        forest.hold(result);
        let outcome = match mode {
            JumpMode::Streams => streams::land(forest, self.topology),
            _ => forest.edit(|store, result, _| self.unpack_and_crop(store, result, base)),
        };
        forest.release();
        outcome
    }

    fn surround_and_pack(&mut self, store: &mut Store, layers: &[Tree], k: u32, base: &dyn BaseCase) -> Result<Tree> {
        let reach = k + surround::reach_of_step(self.range);
        let surround = |&layer| surround::surround(store, layer, self.topology, reach);
        let layers = layers.iter().map(surround).collect::<Result<Vec<_>>>()?;
        let level = layers.iter().map(|layer| layer.level).max().unwrap_or(BLOCK_LEVEL);
        let layers = layers.into_iter().map(|layer| store.resize(layer, level)).collect::<Result<Vec<_>>>()?;
        let walls = surround::walls(store, self.topology, self.range, level)?;
        base.pack(store, &layers, walls, &mut self.packer)
    }

    fn unpack_and_crop(&mut self, store: &mut Store, result: Tree, base: &dyn BaseCase) -> Result<Vec<Tree>> {
        let walls = &|store: &mut Store, level| surround::walls(store, self.topology, self.range, level);
        let layers = base.unpack(store, result, walls, &mut self.unpacker)?;
        let crop = |layer| if self.needs_cropping { surround::crop(store, layer, self.topology) } else { Ok(layer) };
        layers.into_iter().map(crop).collect()
    }
}

/// Choosing the length of the next jump.
impl Hashlife {
    /// Returns the next jump to make across a `gap` of one or more generations, from an odd or an even generation.
    pub fn next_jump(&self, gap: &BigUint, is_odd: bool) -> Jump {
        let limit = self.pace();
        match self.strobes {
            // Long jumps start on even generations, so that a square needs only one RESULT even if the background
            // flips.
            true if is_odd => Jump { k: 0, odd: true },
            true => Jump { k: next_jump(&(gap >> 1u32 << 1u32), limit) as u16, odd: false },
            false => Jump { k: next_jump(gap, limit) as u16, odd: false },
        }
    }

    /// Returns the longest jump that it would make now.
    pub fn pace(&self) -> u32 {
        self.pace.limit().min(self.max_jump)
    }

    /// Returns the longest jump that it would ever make.
    pub fn max_jump(&self) -> u32 {
        self.max_jump
    }

    /// Goes back to the short jumps with which a run starts.
    pub fn slow_down(&mut self) {
        (self.pace, self.other_pace) = (Pace::new(), Pace::new());
    }

    /// Prepares for a change to or from StreamLife. A jump that suits one may be far too long for the other.
    pub fn swap_paces(&mut self) {
        std::mem::swap(&mut self.pace, &mut self.other_pace);
    }
}
