//! The integration tests, as one program so that they link once.

mod algebra;
mod automata;
mod cells;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod contest_command;
mod contest_job;
mod engines;
#[cfg(feature = "cli")]
mod experiments;
mod formats;
mod golly;
#[cfg(feature = "gpu")]
mod gpu;
mod hits;
mod identities;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod lost_work;
mod matching;
mod naive;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod one_limit;
mod ordinary_files;
mod periods;
#[cfg(feature = "cli")]
mod picture_options;
mod pictures;
#[cfg(feature = "cli")]
mod questions;
#[cfg(all(feature = "cli", unix))]
mod readme;
mod reuse;
mod rule_files;
mod rules;
mod seams;
mod shifts;
mod states;
mod streams;
#[cfg(feature = "cli")]
mod support;
#[cfg(feature = "cli")]
mod sweeps;
#[cfg(all(feature = "cli", unix))]
mod terminal;
mod workspaces;
mod worlds;
