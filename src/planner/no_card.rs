//! What takes the place of `card.rs` without the `gpu` feature.

use super::Setup;
use super::survey::Survey;
use crate::base::error::{Error, Result};
use crate::model::automaton::System;
use crate::model::stats::GpuUse;

#[derive(Default)]
pub(super) struct Card(());

impl Card {
    pub fn check(_: &System) -> Result<()> {
        Err(Error::unsupported(
            "this build has no GPU engine; build with LIFELEAP_GPU=on ./build.sh, or Cargo's feature gpu",
        ))
    }

    pub fn is_open(&self) -> bool {
        false
    }

    pub fn open(&self, _: &Survey, _steps: f64, _: &Setup) -> bool {
        false
    }

    pub fn costs(&self, _sides: [usize; 2], _gap: u64, _: &Setup) -> Option<[f64; 2]> {
        None
    }

    pub fn give_up(&self, _: &Error) {}

    pub fn stats(&self) -> Option<GpuUse> {
        None
    }
}
