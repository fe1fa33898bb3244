//! Choosing which engine should have the cells. The choice depends on the clock, but no result depends on the choice.
//!
//! # The problem
//!
//! No engine is best for every pattern, and the best one changes as a pattern evolves. There are two kinds:
//!
//! - A **stepping engine** (dense, tiles, the GPU) computes every generation. Its time for a step can be estimated from
//!   a sample of the cells, and the estimate is corrected once the engine has been timed.
//! - A **jumping engine** (Hashlife, StreamLife, islands) passes over many generations at once. It is either far faster
//!   than stepping or useless, and it may look useless until its memo has filled. Only running it shows which.
//!
//! So [`Engine::Auto`](crate::Engine::Auto) risks a bounded share of the run on *trials* of other engines.
//!
//! # Reviews
//!
//! The choice is made at *reviews*, which grow rarer as the run goes on. A review samples the cells, estimates for each
//! engine the time of a step and the time to start up on the cells, and applies the rule below. Between reviews, every
//! segment of the run is timed against the *rival* of the engine that has the cells, which is the best of the other
//! engines. Time beyond what the rival would have taken is *lost*, and an engine wins it back by being faster.
//!
//! # The rule
//!
//! 1. The *favourite* is the engine that is known to be fastest, counting the time to move the cells to it. It must be
//!    clearly faster than the current engine to replace it.
//! 2. Each engine has a *loss limit*: the time that it may lose against its rival, moves included. The limit is 20% of
//!    the run if the engine is promising, and 1.5% otherwise. "The run" is the time spent so far plus the rival's time
//!    for the steps ahead, but at most three times the time that remains. Steps are expected to slow down if the cells
//!    are spreading. If the run may end early in a cycle, or the engine is StreamLife, or its rival is a jumping
//!    engine, only as many steps are counted ahead as have been taken. A promising engine on trial is also allowed time
//!    for its moves.
//! 3. Another engine gets a trial if it might be twice as fast as the favourite, or if it is a stepping engine with a
//!    similar estimate that has never been timed. The unused part of its loss limit must cover both the moves and half
//!    of what it has lost already. (For islands, only the part of a move that a failure would waste is counted.) The
//!    limit grows with the run, so an engine that lost is tried again later, with more time.
//! 4. A jumping engine keeps the cells until it cannot win or reaches its loss limit, even in the middle of a jump.
//!    Then the favourite takes them. While it is behind and not catching up, its memory is limited too: it may grow by
//!    half of what its rival would take, plus 36 MB, plus 12 MB for each second of its loss limit.
//!
//! For example, suppose that tiles would take 10 s over a run, and that Hashlife is promising. Hashlife may fall 2 s
//! behind the pace of tiles. If its memo pays off before then, it keeps the cells. If not, tiles finish the run, and
//! the trial has cost about 2 s.
//!
//! | engine | is promising if |
//! |---|---|
//! | Hashlife | the pattern repeats in space; or has empty room or recurring parts, and is neither chaotic nor settling |
//! | StreamLife | jumps are long, and spaceships fly both ways through a pattern that is varied or has run for a second |
//! | islands, and a GPU that is not yet open | the cells are not settling |
//!
//! Hashlife's jumps pass over the period of a spaceship. So on a long run, a pattern that looks like one is first
//! stepped for up to 2000 generations, to let the cycle finder see it.
//!
//! # What the rule guarantees
//!
//! A jumping engine that loses costs its loss limit and one abandoned jump. One that starts slowly but would win is
//! missed until its limits cover that start, in both time and memory. Neither bound counts cycles that only a stepping
//! engine would have noticed.
//!
//! # Files
//!
//! Read `rule.rs` first. `simulation/reviews.rs` is the caller.
//!
//! | file | job |
//! |---|---|
//! | `cell_stats.rs` | statistics from a sample of the cells |
//! | `trends.rs` | what only several samples can show |
//! | `estimate.rs` | the values that the rule is given |
//! | `estimator.rs` | each engine's estimate, from the statistics |
//! | `accounts.rs` | the time that each engine has taken and lost |
//! | `rule.rs` | the rule |

mod accounts;
mod cell_stats;
mod estimate;
mod estimator;
mod rule;
#[cfg(test)]
mod tests;
mod trends;

pub(super) use accounts::{Planner, Work};
pub(super) use cell_stats::CellStats;
#[cfg(test)]
pub(super) use estimate::Promise;
pub(super) use estimate::{Estimate, Outlook, is_jumping};
pub(super) use estimator::{Estimator, ReadKind, Workload};
pub(super) use trends::Trends;
