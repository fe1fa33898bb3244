//! Which engine runs next. The clock decides this, and never a result.
//!
//! The dense engine's cost is easy to predict, so it is the yardstick. Hashlife runs on *credit*: it earns the dense
//! cost of every step that it takes, pays with its own time, and is dropped when it is in debt. While the dense engine
//! runs, surveys at growing intervals look for a reason to lend to Hashlife again, or to try islands. A loan is a
//! fraction of the time already spent, so failed tries cost a fraction of the run.

use super::survey::Survey;
use crate::dense::islands::WATCHED_STEPS;
use crate::kernel::Isa;

// Rough costs in seconds. They choose when to try; the clock then judges the try.
const HASHLIFE_PER_TILE: f64 = 3e-6;
const HASHLIFE_PER_RESTLESS_TILE_STEP: f64 = 100e-9;
const HASHLIFE_START: f64 = 100e-6;
const ISLANDS_PER_RESTLESS_CELL: f64 = 1e-6;
const DENSE_PER_STEP: f64 = 50e-9;

/// In dense steps: the cost of a plain step, of a survey, and of moving between a tree and a woven grid.
const PLAIN_STEP: f64 = 6.0;
const SURVEY: f64 = 50.0;
const CONVERSION: f64 = 100.0;

/// A gap shorter than this cannot repay a survey.
const SHORTEST_SURVEYED_GAP: f64 = 4.0 * SURVEY;
/// Each survey comes when the run is this many times as old as at the last.
const SURVEY_SPACING: f64 = 1.3;
/// The most that a try may be expected to cost, as a share of the time since the last one.
const TRY_SHARE: f64 = 0.3;
/// A try may cost this many times what was expected before it is dropped.
const PATIENCE: f64 = 3.0;
/// With more of its cells restless than this, a grid is one big island.
const MOST_RESTLESS: f64 = 0.2;

pub(super) enum Plan {
    Stay,
    Hashlife,
    Islands { seconds: f64 },
}

#[derive(Debug)]
pub(super) struct Planner {
    /// What the dense engine takes for one step of one cell: a guess until it has been measured.
    cell_step_seconds: f64,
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
    pub fn new(isa: Isa) -> Self {
        let cells_per_second = match isa {
            Isa::Avx512 => 250e9,
            Isa::Avx2 => 100e9,
            Isa::Portable => 30e9,
        };
        let (dense_seconds, next_survey, tried_hashlife, tried_islands) = (0.0, 0.0, 0.0, 0.0);
        let (cell_step_seconds, credit, most_credit) = (1.0 / cells_per_second, 0.0, 0.0);
        Self { cell_step_seconds, dense_seconds, next_survey, tried_hashlife, tried_islands, credit, most_credit }
    }

    fn dense_cost(&self, cells: f64, steps: f64) -> f64 {
        steps * (cells * self.cell_step_seconds + DENSE_PER_STEP)
    }

    pub fn note_dense(&mut self, cells: f64, steps: f64, seconds: f64) {
        self.dense_seconds += seconds;
        // A short run mostly measures the change of layout.
        if steps >= CONVERSION {
            self.cell_step_seconds = (seconds / steps - DENSE_PER_STEP).max(seconds / steps / 2.0) / cells;
        }
    }

    /// How long the dense engine should run before it reports back.
    pub fn until_survey(&self) -> f64 {
        self.next_survey - self.dense_seconds
    }

    pub fn wants_survey(&self, steps_left: f64) -> bool {
        self.until_survey() <= 0.0 && steps_left >= SHORTEST_SURVEYED_GAP
    }

    pub fn review(&mut self, survey: Survey, cells: f64, steps_left: f64, islands_possible: bool) -> Plan {
        let step = self.dense_cost(cells, 1.0);
        let (now, left) = (self.dense_seconds, step * steps_left);
        self.next_survey = (now * SURVEY_SPACING).max(now + (20.0 * SURVEY * step).max(5.0 * HASHLIFE_START));

        let watch = WATCHED_STEPS as f64 * PLAIN_STEP * step;
        let islands = watch + survey.restless_cells as f64 * ISLANDS_PER_RESTLESS_CELL;
        // A grid that has not settled usually shows it at once, so the watch is most of the risk.
        let risk = watch + (islands - watch) / 10.0;
        let is_calm = (survey.restless_cells as f64) < MOST_RESTLESS * cells;
        if islands_possible
            && is_calm
            && PATIENCE * islands < left
            && risk < TRY_SHARE / 2.0 * (now - self.tried_islands)
        {
            self.tried_islands = now;
            self.next_survey = now;
            return Plan::Islands { seconds: (PATIENCE * islands + now).min(left / PATIENCE) };
        }

        let start = HASHLIFE_START + survey.tiles as f64 * HASHLIFE_PER_TILE;
        let running = survey.restless_tiles as f64 * HASHLIFE_PER_RESTLESS_TILE_STEP * steps_left;
        let affordable = TRY_SHARE * (now - self.tried_hashlife) + CONVERSION * step;
        if start < affordable && 2.0 * start + running < left {
            self.tried_hashlife = now;
            self.lend(PATIENCE * start + CONVERSION * step);
            return Plan::Hashlife;
        }
        Plan::Stay
    }

    /// Sets Hashlife's credit.
    pub fn lend(&mut self, seconds: f64) {
        (self.credit, self.most_credit) = (seconds, seconds);
    }

    /// How long Hashlife may take over a jump before the dense engine would have been the better choice.
    pub fn jump_allowance(&self, cells: f64, steps: f64) -> f64 {
        self.credit + HASHLIFE_START + self.dense_cost(cells, steps + CONVERSION)
    }

    /// Settles the account for a jump. False if Hashlife owes more than it costs to leave it.
    pub fn note_jump(&mut self, cells: f64, steps: f64, seconds: f64) -> bool {
        self.most_credit += TRY_SHARE * seconds;
        self.credit = (self.credit + self.dense_cost(cells, steps) - seconds).min(self.most_credit);
        self.credit + HASHLIFE_START + self.dense_cost(cells, CONVERSION) > 0.0
    }

    /// Notes that Hashlife lost, so that it is not tried again straight away.
    pub fn note_defeat(&mut self, cells: f64) {
        self.next_survey = self.next_survey.max(self.dense_seconds + self.dense_cost(cells, 20.0 * SURVEY));
        self.tried_hashlife = self.dense_seconds * (1.0 + TRY_SHARE);
    }
}
