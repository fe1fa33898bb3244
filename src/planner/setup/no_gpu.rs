//! The stand-in for `gpu.rs` in builds without the `gpu` feature. Its GPU is never available.

use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::model::automaton::System;
use crate::model::settings::Settings;
use crate::model::stats::GpuUse;

#[derive(Default)]
pub(in crate::planner) struct GpuManager(());

impl GpuManager {
    pub fn check(_: &System) -> Result<()> {
        Err(Error::unsupported(
            "this build has no GPU engine; build with LIFELEAP_GPU=on ./build.sh, or Cargo's feature gpu",
        ))
    }

    pub fn is_open(&self) -> bool {
        false
    }

    pub fn open(&self, _sides: Option<[usize; 2]>, _steps: f64, _: &System, _: &Settings, _: &Budget) -> bool {
        false
    }

    pub fn costs(
        &self,
        _sides: [usize; 2],
        _gap: u64,
        _host_bytes: u64,
        _: &System,
        _: &Settings,
        _: &Budget,
    ) -> Option<[f64; 2]> {
        None
    }

    pub fn give_up(&self, _: &Error) {}

    pub fn stats(&self) -> Option<GpuUse> {
        None
    }
}
