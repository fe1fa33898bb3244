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
