//! Which engine runs next. The clock decides this, and never a result.
//!
//! The dense engine's cost is easy to predict, so it is the yardstick. Hashlife runs on *credit*: it earns the dense
//! cost of every step that it takes, pays with its own time, and is dropped when it is in debt. While the dense engine
//! runs, surveys at growing intervals look for a reason to let tiles sleep, to lend to Hashlife again, or to try
//! islands. A loan is a fraction of the time spent since the grid was last seen to be settling by itself, so failed
//! tries cost a fraction of the run.

use super::survey::Survey;
use crate::dense::islands::WATCHED_STEPS;
use crate::kernel::{Isa, Kernel};
use crate::model::rule::Rule;

// Rough costs in seconds. They choose when to try; the clock then judges the try.
const HASHLIFE_PER_TILE: f64 = 10e-6;
const HASHLIFE_PER_RESTLESS_TILE_STEP: f64 = 30e-9;
const HASHLIFE_START: f64 = 100e-6;
const ISLANDS_PER_RESTLESS_CELL: f64 = 0.5e-6;
const DENSE_PER_STEP: f64 = 50e-9;

/// In woven steps: the cost of a plain step, of a survey, and of moving between a tree and a bitmap.
const PLAIN_STEP: f64 = 6.0;
const SURVEY: f64 = 30.0;
const CONVERSION: f64 = 100.0;

/// A gap shorter than this cannot repay a survey.
const SHORTEST_SURVEYED_GAP: f64 = 2.0 * CONVERSION;
/// Each survey comes when the run is this many times as old as at the last.
const SURVEY_SPACING: f64 = 1.3;
/// The most that a try may be expected to cost, as a share of the time since the last one.
const TRY_SHARE: f64 = 0.3;
/// A try may cost this many times what was expected before it is dropped.
const PATIENCE: f64 = 3.0;
/// With more of its cells restless than this, a grid is one big island.
const MOST_RESTLESS: f64 = 0.2;
/// A grid is settling by itself if it has under this share of the restless cells that the last survey found.
const SETTLING: f64 = 0.85;
/// On fewer cells, keeping track of tiles costs more than stepping them all.
const FEWEST_CELLS_FOR_TILES: f64 = 100_000.0;
/// Tiles are used until they cost this many times what woven steps would. Leaving them costs too.
const MOST_TILES_COST: f64 = 1.3;

pub(super) enum Plan {
    Stay,
    /// With `is_cheap`, even short jumps, which each cost a pass over the tree, beat dense steps.
    Hashlife {
        is_cheap: bool,
    },
    /// Give up after `seconds`, unless the whole is on course to take under `worthwhile`.
    Islands {
        seconds: f64,
        worthwhile: f64,
    },
}

#[derive(Debug, Default)]
pub(super) struct Planner {
    /// What a woven step of one cell takes: a guess until it has been measured.
    cell_step_seconds: f64,
    /// While tiles are sleeping, their cost as a share of a woven step's.
    tiles_cost: Option<f64>,

    last_survey: Option<Survey>,
    dense_seconds: f64,
    next_survey: f64,
    /// The value of `dense_seconds` at the last try of each kind.
    tried_hashlife: f64,
    tried_islands: f64,
    credit: f64,
    /// Credit cannot be hoarded beyond this, or a pattern that turned chaotic would stay in Hashlife for ages.
    most_credit: f64,
}

impl Planner {
    pub fn new(rule: &Rule, isa: Isa) -> Self {
        let cells_per_second = match isa {
            Isa::Avx512 => 250e9,
            Isa::Avx2 => 100e9,
            Isa::Portable => 30e9,
        };
        let [woven_cost, _] = Kernel::new(rule, isa).costs();
        Self { cell_step_seconds: woven_cost / cells_per_second, ..Self::default() }
    }

    fn woven_cost(&self, cells: f64, steps: f64) -> f64 {
        steps * (cells * self.cell_step_seconds + DENSE_PER_STEP)
    }

    fn dense_cost(&self, cells: f64, steps: f64) -> f64 {
        steps * (cells * self.cell_step_seconds * self.tiles_cost.unwrap_or(1.0) + DENSE_PER_STEP)
    }

    pub fn wants_tiles(&self) -> bool {
        self.tiles_cost.is_some()
    }

    /// `tiles_cost` is what the next step would cost, if the stretch ran on tiles.
    pub fn note_dense(&mut self, cells: f64, steps: f64, seconds: f64, tiles_cost: Option<f64>) {
        self.dense_seconds += seconds;
        self.tiles_cost = tiles_cost.filter(|&cost| cost < MOST_TILES_COST);
        // A short run mostly measures the change of layout.
        if tiles_cost.is_none() && steps >= CONVERSION {
            self.cell_step_seconds = (seconds / steps - DENSE_PER_STEP).max(seconds / steps / 2.0) / cells;
        }
    }

    /// How long the dense engine should run before it reports back.
    pub fn stretch_seconds(&self, cells: f64) -> f64 {
        let until_survey = Some(self.next_survey - self.dense_seconds).filter(|&seconds| seconds > 0.0);
        until_survey.unwrap_or(f64::MAX).min(if self.wants_tiles() {
            self.woven_cost(cells, 3.0 * CONVERSION)
        } else {
            f64::MAX
        })
    }

    pub fn wants_survey(&self, steps_left: f64) -> bool {
        self.dense_seconds >= self.next_survey && steps_left >= SHORTEST_SURVEYED_GAP
    }

    pub fn review(&mut self, survey: Survey, cells: f64, steps_left: f64, islands_possible: bool) -> Plan {
        let (step, now, left) = (self.woven_cost(cells, 1.0), self.dense_seconds, self.dense_cost(cells, steps_left));
        self.next_survey = (now * SURVEY_SPACING).max(now + (20.0 * SURVEY * step).max(5.0 * HASHLIFE_START));
        if self.last_survey.replace(survey).is_some_and(|last| survey.restless_cells < SETTLING * last.restless_cells) {
            (self.tried_islands, self.tried_hashlife) = (self.tried_islands.max(now), self.tried_hashlife.max(now));
        }
        if survey.tiles_cost < 1.0 && cells >= FEWEST_CELLS_FOR_TILES {
            self.tiles_cost.get_or_insert(survey.tiles_cost.max(0.1));
        }

        let watch = WATCHED_STEPS as f64 * PLAIN_STEP * step;
        let islands = watch + survey.restless_cells * ISLANDS_PER_RESTLESS_CELL;
        // A grid that has not settled usually shows it at once, so the watch is most of the risk.
        let risk = watch + (islands - watch) / 30.0;
        let is_calm = survey.restless_cells < MOST_RESTLESS * cells;
        if islands_possible && is_calm && PATIENCE * islands < left && risk < TRY_SHARE * (now - self.tried_islands) {
            (self.tried_islands, self.next_survey) = (now * (1.0 + TRY_SHARE), now);
            return Plan::Islands { seconds: PATIENCE * risk + TRY_SHARE * now, worthwhile: left / 2.0 };
        }

        let start = HASHLIFE_START + survey.tiles * HASHLIFE_PER_TILE;
        let running = survey.restless_tiles * HASHLIFE_PER_RESTLESS_TILE_STEP * steps_left;
        let affordable = TRY_SHARE * (now - self.tried_hashlife) + CONVERSION * step;
        if start < affordable && 2.0 * start + running < self.woven_cost(cells, steps_left) && 2.0 * start < left {
            self.tried_hashlife = now;
            self.credit = PATIENCE * start + CONVERSION * step;
            self.most_credit = self.credit;
            return Plan::Hashlife { is_cheap: start < SURVEY * step };
        }
        Plan::Stay
    }

    /// How long Hashlife may take over a jump before the dense engine would have been the better choice.
    pub fn jump_allowance(&self, cells: f64, steps: f64) -> f64 {
        self.margin(cells) + self.dense_cost(cells, steps)
    }

    /// Hashlife's credit, and what it would cost to leave it.
    fn margin(&self, cells: f64) -> f64 {
        self.credit + HASHLIFE_START + self.woven_cost(cells, CONVERSION)
    }

    /// Settles the account for a jump. False if Hashlife owes more than it costs to leave it.
    pub fn note_jump(&mut self, cells: f64, steps: f64, seconds: f64) -> bool {
        self.most_credit += TRY_SHARE * seconds;
        self.credit = (self.credit + self.dense_cost(cells, steps) - seconds).min(self.most_credit);
        self.margin(cells) > 0.0
    }

    /// Notes that Hashlife lost, so that it is not tried again straight away.
    pub fn note_defeat(&mut self, cells: f64) {
        self.next_survey = self.next_survey.max(self.dense_seconds + self.woven_cost(cells, 2.0 * SURVEY));
        self.tried_hashlife = self.dense_seconds * (1.0 + TRY_SHARE) + self.woven_cost(cells, CONVERSION) / TRY_SHARE;
    }
}
