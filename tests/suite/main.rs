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
mod golly_answers;
#[cfg(feature = "gpu")]
mod gpu;
mod grammars;
mod hits;
mod identities;
#[cfg(feature = "cli")]
mod inputs;
mod interface;
mod layers;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod lost_work;
#[cfg(all(feature = "cli", unix))]
mod manual;
#[cfg(feature = "cli")]
mod marks;
mod matching;
mod naive;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod one_limit;
mod ordinary_files;
#[cfg(feature = "cli")]
mod outputs;
mod periods;
#[cfg(feature = "cli")]
mod picture_options;
mod pictures;
mod programs;
#[cfg(feature = "cli")]
mod questions;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod refuges;
#[cfg(feature = "cli")]
mod reuse;
mod rule_files;
mod rules;
mod seams;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod shell;
mod shifts;
mod states;
mod streams;
#[cfg(feature = "cli")]
mod support;
#[cfg(feature = "cli")]
mod sweeps;
#[cfg(all(feature = "cli", unix))]
mod terminal;
mod upgrades;
mod workspaces;
mod worlds;
