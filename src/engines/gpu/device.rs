//! Opens the GPU, once for the whole process. Whatever goes wrong with it becomes an [`Error::Gpu`].

use super::layout::{Layout, TileShape};
use super::shader::SUPPORT_SOURCE;
use crate::base::error::{Error, Result};
use crate::base::hash::{FixedHashMap, new_map};
use pollster::block_on;
use std::fmt::Display;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use wgpu::{AdapterInfo, BufferBindingType, ComputePipeline, DeviceType, ErrorFilter, Limits};

// As in other programs that use wgpu, these give a part of the name of the adapter to use, and the kinds of driver.
const ADAPTER_VARIABLE: &str = "WGPU_ADAPTER_NAME";
const BACKEND_VARIABLE: &str = "WGPU_BACKEND";
/// The least address space for opening a GPU. A driver maps whole compilers, and may crash if it is refused the room.
const LEAST_ADDRESSES: u64 = 2 << 30;
/// The most seconds for one dispatch. A desktop's watchdog resets a GPU that spends half a second or more on one.
pub(super) const LONGEST_DISPATCH: f64 = 0.05;
/// The most seconds for one submission. An interrupt is heeded only between submissions, but the GPU idles there.
pub(super) const LONGEST_SUBMISSION: f64 = 0.025;
/// A submission takes a fraction of a second, so a device that takes this long has hung.
pub(super) const HANG_TIMEOUT: Duration = Duration::from_secs(60);
/// How long to wait for a lost device to finish its work, before its buffers are freed.
const LOST_TIMEOUT: Duration = Duration::from_secs(1);
/// Once this many shaders have been compiled, those that step a rule are dropped from the cache.
const MOST_SHADERS: usize = 32;

/// The kinds of adapter, the best first, each with roughly the number of threads that it takes to keep one busy.
const KINDS: [(DeviceType, u64); 5] = [
    (DeviceType::DiscreteGpu, 16_384),
    (DeviceType::VirtualGpu, 16_384),
    (DeviceType::IntegratedGpu, 4096),
    (DeviceType::Other, 4096),
    (DeviceType::Cpu, 0),
];

/// An open GPU.
pub(crate) struct Device {
    pub(super) raw: wgpu::Device,
    queue: wgpu::Queue,
    info: AdapterInfo,
    pub(super) limits: Limits,
    /// The bindings that every shader has: the parameters, a source, a destination and the summary.
    pub(super) bindings: wgpu::BindGroupLayout,
    /// The compiled shaders, by their entry points and their source.
    shaders: Mutex<FixedHashMap<(&'static str, String), ComputePipeline>>,
    /// The reason why the device is of no more use, once it has been lost.
    loss: Arc<OnceLock<String>>,
}

/// Whether a driver that imitates a GPU on the CPU will do, if there is no real one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Software {
    Allowed,
    Refused,
}

/// Returns a message from wgpu as one line.
fn flattened(cause: impl Display) -> String {
    cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn rank(info: &AdapterInfo) -> usize {
    KINDS.iter().position(|&(kind, _)| kind == info.device_type).expect("every kind is listed")
}

fn check_kind(info: &AdapterInfo, software: Software) -> Result<()> {
    if info.device_type == DeviceType::Cpu && software == Software::Refused {
        return Err(Error::Gpu(format!("there is no GPU, but only the software device {}", info.name)));
    }
    Ok(())
}

/// Returns the best adapter that the environment variables allow.
fn best_adapter() -> Result<wgpu::Adapter> {
    if crate::base::os::address_limit().is_some_and(|limit| limit < LEAST_ADDRESSES) {
        return Err(Error::Gpu("a GPU's driver needs ulimit -v and -d to allow at least 2 GiB".into()));
    }
    // A debug build would otherwise load the validation layers, and the shaders' names, wherever it finds them.
    let quiet = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let is_narrowed = std::env::var_os(BACKEND_VARIABLE).is_some_and(|backends| !backends.is_empty());
    let mut wanted = quiet.with_env();
    wanted.backends = if is_narrowed { wanted.backends } else { wgpu::Backends::all() };
    let mut adapters = block_on(wgpu::Instance::new(wanted).enumerate_adapters(wgpu::Backends::all()));
    if adapters.is_empty() {
        let only = if is_narrowed {
            format!(" that {BACKEND_VARIABLE} allows (as vulkan, metal or dx12)")
        } else {
            String::new()
        };
        return Err(Error::Gpu(format!("no GPU was found; it needs a driver for Vulkan, Metal or Direct3D 12{only}")));
    }
    adapters.sort_by_key(|adapter| rank(&adapter.get_info()));
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let wanted = std::env::var_os(ADAPTER_VARIABLE).unwrap_or_default().to_string_lossy().to_lowercase();
    match names.iter().position(|name| name.to_lowercase().contains(&wanted)) {
        Some(best) => Ok(adapters.swap_remove(best)),
        None => Err(Error::Gpu(format!("{ADAPTER_VARIABLE} names none of the GPUs: {}", names.join("; ")))),
    }
}

impl Device {
    /// Returns the process's device. It opens one if there is none yet, or if the last has been lost.
    pub fn shared(software: Software) -> Result<Arc<Self>> {
        static SHARED: Mutex<Option<Arc<Device>>> = Mutex::new(None);
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let device = match shared.as_ref().filter(|device| !device.is_lost()) {
            Some(device) => device,
            None => shared.insert(Self::open(software)?),
        };
        check_kind(&device.info, software).map(|()| Arc::clone(device))
    }

    pub fn open(software: Software) -> Result<Arc<Self>> {
        let adapter = best_adapter()?;
        let (info, limits, loss) = (adapter.get_info(), adapter.limits(), Arc::new(OnceLock::new()));
        check_kind(&info, software)?;
        let request = wgpu::DeviceDescriptor {
            required_limits: limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (raw, queue) = block_on(adapter.request_device(&request))
            .map_err(|error| Error::Gpu(format!("cannot open the GPU {}: {}", info.name, flattened(error))))?;
        let (if_lost, if_unheeded) = (Arc::clone(&loss), Arc::clone(&loss));
        raw.set_device_lost_callback(move |_, cause| _ = if_lost.set(flattened(cause)));
        raw.on_uncaptured_error(Arc::new(move |error| _ = if_unheeded.set(flattened(error))));
        let bindings =
            raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &BINDINGS });
        Ok(Arc::new(Self { raw, queue, info, limits, bindings, shaders: Mutex::new(new_map()), loss }))
    }

    pub fn name(&self) -> &str {
        &self.info.name
    }

    pub fn backend(&self) -> &'static str {
        self.info.backend.to_str()
    }

    /// Returns the shapes of tile in which the device can step a grid, the likeliest to be fastest first. It fails if
    /// there are none.
    pub(super) fn shapes(&self, layout: Layout) -> Result<Vec<TileShape>> {
        let (shapes, [width, height]) = (layout.shapes(&self.limits, KINDS[rank(&self.info)].1), layout.sides());
        if shapes.is_empty() {
            let (name, excess) = (self.name(), layout.excess(&self.limits));
            return Err(Error::Gpu(format!(
                "the {width} x {height} cells to be stepped are beyond the limits of the GPU {name}: {excess}"
            )));
        }
        Ok(shapes)
    }

    pub fn is_lost(&self) -> bool {
        self.loss.get().is_some()
    }

    fn check(&self) -> Result<()> {
        let lost = |cause: &String| {
            if cause.is_empty() || cause.ends_with("is lost") { String::new() } else { format!(": {cause}") }
        };
        self.loss
            .get()
            .map_or(Ok(()), |cause| Err(Error::Gpu(format!("the GPU {} was lost{}", self.name(), lost(cause)))))
    }

    /// Records that the device is of no more use, and returns the error that says so.
    pub(super) fn give_up(&self, cause: impl Display) -> Error {
        self.loss.get_or_init(|| flattened(cause));
        self.check().expect_err("it is lost")
    }

    /// Runs `work`, and returns any error that wgpu reported meanwhile. wgpu carries on after an error and leaves out
    /// what failed, so every request to it must go through this.
    pub(super) fn attempt<T>(&self, work: impl FnOnce(&wgpu::Device, &wgpu::Queue) -> T) -> Result<T> {
        self.check()?;
        let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|filter| self.raw.push_error_scope(filter));
        let outcome = work(&self.raw, &self.queue);
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        self.check()?;
        match errors.first() {
            None => Ok(outcome),
            Some(wgpu::Error::OutOfMemory { .. }) => {
                Err(Error::Gpu(format!("the GPU {} is out of memory", self.name())))
            }
            Some(error) => Err(Error::Gpu(format!("the GPU {} failed: {}", self.name(), flattened(error)))),
        }
    }

    /// Waits for all the work that has been submitted.
    pub(super) fn wait(&self) -> Result<()> {
        self.check()?;
        self.poll(HANG_TIMEOUT).map_err(|cause| self.give_up(cause)).and_then(|()| self.check())
    }

    /// Waits for the submitted work, and ignores any error. It waits briefly even if the device has been given up.
    pub(super) fn drain(&self) {
        let _ = self.poll(if self.is_lost() { LOST_TIMEOUT } else { HANG_TIMEOUT });
    }

    fn poll(&self, timeout: Duration) -> Result<(), impl Display> {
        // wgpu's own `poll` panics if the device is lost meanwhile.
        let core = self.raw.as_core().expect("it is not in a browser");
        core.poll(wgpu::wgt::PollType::Wait { submission_index: None, timeout: Some(timeout) }).map(drop)
    }

    /// Returns one of the support shaders, compiled.
    pub(super) fn support_shader(&self, entry_point: &'static str) -> Result<ComputePipeline> {
        self.compile(entry_point, SUPPORT_SOURCE.into())
    }

    /// Compiles a shader, unless it is in the cache.
    pub(super) fn compile(&self, entry_point: &'static str, source: String) -> Result<ComputePipeline> {
        let (shaders, key) = (|| self.shaders.lock().unwrap_or_else(PoisonError::into_inner), (entry_point, source));
        if let Some(known) = shaders().get(&key) {
            return Ok(known.clone());
        }
        let pipeline = self.attempt(|device, _| {
            let source = wgpu::ShaderSource::Wgsl(key.1.as_str().into());
            let layout =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&self.bindings)], ..Default::default() };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&device.create_pipeline_layout(&layout)),
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                entry_point: Some(entry_point),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        })?;
        let mut shaders = shaders();
        if shaders.len() >= MOST_SHADERS {
            shaders.retain(|(_, source), _| source == SUPPORT_SOURCE);
        }
        shaders.insert(key, pipeline.clone());
        Ok(pipeline)
    }

    #[cfg(test)]
    pub fn destroy(&self) {
        self.raw.destroy();
    }
}

const BINDINGS: [wgpu::BindGroupLayoutEntry; 4] = [
    binding(0, BufferBindingType::Uniform),
    binding(1, BufferBindingType::Storage { read_only: true }),
    binding(2, BufferBindingType::Storage { read_only: false }),
    binding(3, BufferBindingType::Storage { read_only: false }),
];

/// Describes one binding. Binding 0 has a dynamic offset, by which each dispatch picks its parameters from a table.
const fn binding(binding: u32, ty: BufferBindingType) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
}
