//! The integration tests. They are one program, so that they are linked only once.
//!
//! Most tests compare the library with an *oracle*: a slow, plain program that shares no code with it. `naive` is the
//! oracle for two states, and `automata::field` for any rule on any grid. `common` has what many tests use, and
//! `cli_support` and `shell` run the command.

mod algebra;
#[cfg(feature = "cli")]
mod analysis_commands;
mod automata;
#[cfg(feature = "cli")]
mod cli_support;
#[cfg(feature = "cli")]
mod commands;
mod common;
#[cfg(feature = "cli")]
mod contest_command;
mod contest_job;
mod engines;
mod formats;
mod golly;
mod golly_answers;
#[cfg(feature = "gpu")]
mod gpu;
mod identify;
#[cfg(feature = "cli")]
mod inputs;
mod interface;
mod joined_edges;
mod layers;
mod long_runs;
#[cfg(all(feature = "cli", unix))]
mod manual;
mod many_states;
#[cfg(feature = "cli")]
mod marks;
mod matching;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod memory_limit;
mod naive;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod no_data_loss;
#[cfg(feature = "cli")]
mod outputs;
mod periods;
#[cfg(feature = "cli")]
mod picture_options;
mod pictures;
mod programs;
mod real_world_files;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod rescues;
#[cfg(feature = "cli")]
mod reuse;
mod rule_files;
mod rules;
#[cfg(all(feature = "cli", target_os = "linux", not(lifeleap_portable)))]
mod shell;
mod shifts;
#[cfg(feature = "cli")]
mod statistics;
mod streamlife;
mod strict_parsing;
#[cfg(feature = "cli")]
mod sweeps;
#[cfg(all(feature = "cli", unix))]
mod terminal;
mod until_hit;
mod upgrades;
mod workspaces;
mod worlds;
