//! A compiled shader, with what is known of its speed.

use super::device::Device;
use super::layout::{GREATEST_DEPTH, Layout, TileShape};
use super::shader::ShaderRule;
use crate::base::error::Result;
use crate::model::stats::GpuTile;
use std::sync::Arc;

/// A compiled shader that steps a rule.
#[derive(Clone)]
pub(crate) struct Program {
    pub(super) device: Arc<Device>,
    pub(super) shader_rule: ShaderRule,
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) shape: TileShape,
    /// The number of steps to take in each dispatch.
    pub(super) depth: u32,
    pub(super) timing: Option<Timing>,
}

/// The seconds that a trial measured for a step and for a download, on a grid with this `layout`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub layout: Layout,
    pub step: f64,
    pub download: f64,
}

impl Timing {
    /// Estimates the times for another grid. A smaller one is taken to be no quicker, as it leaves more of the GPU
    /// idle.
    pub fn on(self, layout: Layout) -> Self {
        let times = layout.padded_bytes() as f64 / self.layout.padded_bytes() as f64;
        Self { layout, step: self.step * times.max(1.0), download: self.download * times.max(1.0) }
    }
}

impl Program {
    pub(super) fn new(device: &Arc<Device>, shader_rule: ShaderRule, shape: TileShape) -> Result<Self> {
        let pipeline = device.compile("main", shader_rule.source(shape))?;
        Ok(Self { device: Arc::clone(device), shader_rule, pipeline, shape, depth: GREATEST_DEPTH, timing: None })
    }

    /// Compiles the shader that is likely to be fastest, without a trial.
    pub fn likeliest(device: &Arc<Device>, shader_rule: ShaderRule, layout: Layout) -> Result<Self> {
        Self::new(device, shader_rule, device.shapes(layout)?[0])
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    pub fn timing(&self) -> Option<Timing> {
        self.timing
    }

    pub fn can_step(&self, layout: Layout) -> bool {
        layout.allows(self.shape, &self.device.limits)
    }

    /// Describes the shader's tiles, for a run's statistics.
    pub fn tile(&self) -> GpuTile {
        let [width, height] = self.shape.sides();
        GpuTile { width, height, threads: self.shape.threads, steps: self.depth, tuned: self.timing.is_some() }
    }
}
