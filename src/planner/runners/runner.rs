//! The trait that the planner drives every engine through, and the values that pass through it.

use crate::base::error::Result;
use crate::model::rect::Rect;
use crate::model::signature::PatternHashes;
use crate::model::stats::Method;
use crate::planner::cells::Cells;
use crate::planner::setup::Setup;
use crate::quadtree::StoreUsage;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// An engine together with the cells that it is advancing.
pub(in crate::planner) trait Runner: Send + Sync {
    /// Returns which engine this is.
    fn method(&self) -> Method;

    /// Returns the engine that did the work of the latest segment, for the statistics. This differs from
    /// [`Self::method`] only for StreamLife, which leaves some jumps to Hashlife.
    fn method_in_use(&self) -> Method {
        self.method()
    }

    /// Runs one segment, and returns the number of steps taken, which is zero if the segment was abandoned. After an
    /// error the cells are as they were.
    fn advance(&mut self, segment: Segment, setup: &Setup) -> Result<BigUint>;

    /// Brings the cells from the engine's working layout into the form that [`Self::cells`] returns. Call it between
    /// advancing the cells and reading them.
    fn prepare_to_read(&mut self, _setup: &Setup) {}

    /// Frees whatever the engine can make again, and the memory that it reserves for its output. Call
    /// [`Self::prepare_to_read`] first.
    fn free_scratch(&mut self) {}

    /// Returns a view of the cells. [`Self::prepare_to_read`] must have been called since the last segment.
    fn cells(&self) -> Cells<'_>;

    /// Returns hashes of the present cells, for the cycle finder.
    fn hashes(&mut self, setup: &Setup) -> PatternHashes;

    /// Keeps a copy of the cells to compare later ones with, and returns true, if the engine can do that more cheaply
    /// than the cycle finder can. Only the GPU can.
    fn save_state(&mut self) -> bool {
        false
    }

    /// Returns whether every cell is as it was at [`Self::save_state`], or `None` if the engine has no such copy.
    fn is_at_saved_state(&self) -> Option<bool> {
        None
    }

    /// Returns what the engine's operations cost at present, if stops are `gap` steps apart.
    fn costs(&self, gap: u64, setup: &Setup) -> Costs;
}

/// A request to advance the cells by one segment of a run.
pub(in crate::planner) struct Segment<'a> {
    /// The most steps that the engine may take. It is never zero.
    pub max_steps: &'a BigUint,
    /// Roughly the number of steps that a stepping engine should take.
    pub wanted_steps: u64,
    /// The number of steps between stops.
    pub gap: u64,
    /// Whether another stop follows the next one.
    pub has_later_stops: bool,
    /// If `max_steps` steps reach a stop, the probable number of steps from that stop to the one after it.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the GPU works while the cells are read"))]
    pub next_gap: Option<u64>,
    /// The number of steps that are left in the whole run.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the GPU works while the cells are read"))]
    pub steps_ahead: f64,
    /// Whether the segment starts on an odd generation.
    pub odd: bool,
    /// A box that Hashlife must watch: it may not jump past a generation in which a cell is alive there. Other engines
    /// are never given one.
    pub watched_box: Option<&'a Rect>,
    /// A jumping engine calls this now and then, and abandons the segment if it returns false.
    pub keep_going: &'a mut (dyn FnMut(Progress) -> bool + Send),
}

/// How far a jumping engine has got with a segment.
pub(in crate::planner) struct Progress {
    /// The length of the jump that is under way, or the part of it that is done if the engine can tell.
    pub steps: f64,
    pub store: Option<StoreUsage>,
}

/// What an engine's operations cost. Except on the GPU these are computed and not timed, so a run on a fixed engine is
/// always cut into the same segments.
#[derive(Clone, Copy, Debug)]
pub(in crate::planner) struct Costs {
    /// Roughly the seconds that one step takes, or `None` for a jumping engine.
    pub step_seconds: Option<f64>,
    /// The number of steps that the engine takes most efficiently at once. Segments are whole multiples of this where
    /// they can be.
    pub granularity: u64,
    /// The cost of [`Runner::hashes`], as a number of steps.
    pub hashing_cost: f64,
    /// The extra cost, as a number of steps, of a segment that is not a multiple of `granularity`.
    pub early_end_cost: f64,
}

impl Segment<'_> {
    /// Returns the number of steps for a stepping engine to take: the wanted number rounded down to a multiple of
    /// `granularity`, but at least one such multiple, and at most `max_steps`.
    pub(super) fn steps(&self, granularity: u64) -> u64 {
        (self.wanted_steps / granularity * granularity)
            .max(granularity)
            .min(self.max_steps.to_u64().unwrap_or(u64::MAX))
    }
}
