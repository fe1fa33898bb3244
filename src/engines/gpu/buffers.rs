//! A grid's buffers on the GPU, and the commands that act on them. Commands run in the order of their submission. Only
//! an upload and a download wait for them to finish.
//!
//! ```text
//!   upload     host --> bitmap --pad--> slot
//!   step       slot --step, join--> another slot
//!   download   slot --unpad--> bitmap -----------------------+--> staging --> host
//!                              bitmap --summarise--> summary +
//! ```

use super::device::{Device, HANG_TIMEOUT};
use super::layout::{GREATEST_DEPTH, Layout, SUPPORT_THREADS};
use super::program::Program;
use super::work_counts::{COUNTS_BYTES, TRAILER_BYTES, WorkCounts};
use crate::base::error::Result;
use crate::base::memory::{Budget, Claim};
use crate::model::bitmap::Bitmap;
use crate::model::topology::Edges;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, ComputePass, ComputePipeline};

/// The bytes for each entry in the table of parameters. This is the strictest alignment that any device asks for.
const PARAMS_BYTES: u32 = 256;
/// The number of copies of the padded cells. One generation is kept, while steps go back and forth between two others.
const SLOTS: usize = 3;

pub(super) struct GridBuffers {
    device: Arc<Device>,
    layout: Layout,
    edges: Option<Edges>,
    /// The shaders' parameters for each number of steps, from an even generation and from an odd one.
    params: Buffer,
    /// The cells in their padded layout.
    slots: [Buffer; SLOTS],
    /// The cells as they are uploaded and downloaded.
    bitmap: Buffer,
    /// An earlier bitmap, which later ones are compared with.
    mark: Buffer,
    summary: Buffer,
    /// Memory that the host can read, into which the bitmap and its summary are copied.
    staging: Buffer,
    _staging_room: Claim,
    /// The counts for all the work that has been submitted.
    submitted: Mutex<WorkCounts>,
    /// The counts for the work up to the last [`Self::stage`], which are what its download must show.
    staged: Mutex<WorkCounts>,
    clear: ComputePipeline,
    pad: ComputePipeline,
    unpad: ComputePipeline,
    join: ComputePipeline,
    summarise: ComputePipeline,
}

impl GridBuffers {
    pub fn new(device: &Arc<Device>, layout: Layout, edges: Option<Edges>, budget: &Budget) -> Result<Self> {
        let _staging_room = budget.claim(layout.download_bytes())?;
        let [clear, pad, unpad, join, summarise] =
            ["clear", "pad", "unpad", "join", "summarise"].map(|it| device.support_shader(it));
        let (clear, pad, unpad, join, summarise) = (clear?, pad?, unpad?, join?, summarise?);
        let (mut table, work_counts) = (Vec::new(), WorkCounts::new());
        for (steps, odd) in (0..=GREATEST_DEPTH).flat_map(|steps| [(steps, false), (steps, true)]) {
            table.extend(layout.params(steps, odd, work_counts.nonce()));
            table.resize(table.len().next_multiple_of(PARAMS_BYTES as usize / 4), 0);
        }
        device.attempt(|raw, queue| {
            let buffer = |size, usage| {
                let usage = usage | BufferUsages::COPY_DST;
                raw.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
            };
            let storage = |size| buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
            let params = buffer(size_of_val(&table[..]) as u64, BufferUsages::UNIFORM);
            queue.write_buffer(&params, 0, bytemuck::cast_slice(&table));
            Self {
                device: Arc::clone(device),
                layout,
                edges,
                params,
                slots: [layout.padded_bytes(); SLOTS].map(storage),
                bitmap: storage(layout.bitmap_with_trailer_bytes()),
                mark: storage(layout.bitmap_with_trailer_bytes()),
                summary: storage(COUNTS_BYTES + layout.summary_bytes()),
                staging: buffer(layout.download_bytes(), BufferUsages::MAP_READ),
                _staging_room,
                submitted: work_counts.into(),
                staged: work_counts.into(),
                clear,
                pad,
                unpad,
                join,
                summarise,
            }
        })
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn wait(&self) -> Result<()> {
        self.device.wait()
    }

    /// Fills `slot` with the cells of `layers`, and empties the other slots.
    pub fn upload(&self, layers: &[Bitmap], slot: usize, budget: &Budget) -> Result<()> {
        let _wgpus_copy = budget.claim(self.layout.bitmap_bytes())?;
        let trailer = [lock(&self.submitted).nonce()];
        // The cells and the trailer go in one copy, so that neither can arrive without the other.
        self.device.attempt(|_, queue| {
            let mut view = queue.write_buffer_with(&self.bitmap, 0, self.bitmap.size().try_into().ok()?)?;
            let (bitmaps, mut start) = (layers.iter().map(|bitmap| bytemuck::cast_slice::<_, u8>(bitmap.words())), 0);
            for part in bitmaps.chain([bytemuck::cast_slice(&trailer)]) {
                view.slice(start..start + part.len()).copy_from_slice(part);
                start += part.len();
            }
            Some(())
        })?;
        self.submit(|commands| {
            // wgpu empties a new buffer too, but nothing shows whether the driver has done that.
            for slot in &self.slots {
                self.dispatch_support(
                    &mut self.begin(commands, &self.bitmap, slot),
                    &self.clear,
                    self.layout.padded_bytes() / 4,
                );
            }
            let mut pass = self.begin(commands, &self.bitmap, &self.slots[slot]);
            self.dispatch_support(&mut pass, &self.pad, self.layout.bitmap_bytes() / 4);
            self.join_edges(&mut pass);
        })?;
        self.wait()
    }

    /// Submits some steps of the cells in `slot`, and returns the slot that will hold the result. The slot `kept` is
    /// not written to.
    pub fn step(&self, program: &Program, run: Steps, mut slot: usize, kept: usize) -> Result<usize> {
        let next = |slot: usize| (slot + if (slot + 1) % SLOTS == kept { 2 } else { 1 }) % SLOTS;
        self.submit(|commands| {
            let mut groups: [Option<BindGroup>; SLOTS] = Default::default();
            let mut pass = commands.begin_compute_pass(&Default::default());
            for taken in (0..run.count).step_by(run.depth as usize) {
                let (steps, odd) = ((run.count - taken).min(run.depth.into()) as u32, run.odd != (taken % 2 == 1));
                let group = groups[slot].get_or_insert_with(|| self.bind(&self.slots[slot], &self.slots[next(slot)]));
                pass.set_bind_group(0, &*group, &[(2 * steps + u32::from(odd)) * PARAMS_BYTES]);
                pass.set_pipeline(&program.pipeline);
                let [across, down] = self.layout.tiles(program.shape, steps);
                pass.dispatch_workgroups(across, down, 1);
                lock(&self.submitted).add_steps(steps, across * down);
                self.join_edges(&mut pass);
                slot = next(slot);
            }
        })?;
        Ok(slot)
    }

    /// Makes the cells in `slot` the mark, which later summaries compare their cells with.
    pub fn set_mark(&self, slot: usize) -> Result<()> {
        self.submit(|commands| self.unpad(commands, slot, &self.mark))
    }

    /// Starts to send the cells in `slot`, and their summary, to the host.
    pub fn stage(&self, slot: usize) -> Result<()> {
        self.submit(|commands| {
            self.unpad(commands, slot, &self.bitmap);
            self.dispatch_support(
                &mut self.begin(commands, &self.bitmap, &self.mark),
                &self.summarise,
                self.layout.summary_threads(),
            );
            commands.copy_buffer_to_buffer(&self.bitmap, 0, &self.staging, 0, None);
            commands.copy_buffer_to_buffer(
                &self.summary,
                0,
                &self.staging,
                self.layout.bitmap_with_trailer_bytes(),
                None,
            );
        })?;
        *lock(&self.staged) = *lock(&self.submitted);
        Ok(())
    }

    /// Waits for what was last staged, and checks that no work was left out of it. The GPU can be given more work
    /// while the download is read.
    pub fn receive(&self) -> Result<Download<'_>> {
        let (sender, mapped) = std::sync::mpsc::channel();
        self.device
            .attempt(|_, _| self.staging.map_async(wgpu::MapMode::Read, .., move |done| _ = sender.send(done)))?;
        self.wait()?;
        // Another thread's wait may be the one that calls back.
        let give_up = |cause: &dyn std::fmt::Display| self.device.give_up(cause);
        mapped.recv_timeout(HANG_TIMEOUT).map_err(|error| give_up(&error))?.map_err(|error| give_up(&error))?;
        let bytes = self.staging.get_mapped_range(..).map_err(|error| give_up(&error))?;
        if !lock(&self.staged).is_at_start_of(&bytes[self.layout.bitmap_bytes() as usize..]) {
            return Err(give_up(&"it left out some of its work, and reported no error"));
        }
        Ok(Download { bytes, buffers: self })
    }

    /// Submits the commands that `record` makes. If that fails, their work is not counted.
    fn submit(&self, record: impl FnOnce(&mut CommandEncoder)) -> Result<()> {
        let before = *lock(&self.submitted);
        let outcome = self.device.attempt(|raw, queue| {
            let mut commands = raw.create_command_encoder(&Default::default());
            record(&mut commands);
            queue.submit([commands.finish()]);
        });
        outcome.inspect_err(|_| *lock(&self.submitted) = before)
    }

    fn bind(&self, source: &Buffer, destination: &Buffer) -> BindGroup {
        let params =
            wgpu::BufferBinding { buffer: &self.params, offset: 0, size: u64::from(PARAMS_BYTES).try_into().ok() };
        let storage = [source, destination, &self.summary].map(Buffer::as_entire_binding);
        let entries: Vec<_> = (0..)
            .zip([wgpu::BindingResource::Buffer(params)].into_iter().chain(storage))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let layout = &self.device.bindings;
        self.device.raw.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Begins a pass whose shaders read `source` and write `destination`.
    fn begin<'a>(&self, commands: &'a mut CommandEncoder, source: &Buffer, destination: &Buffer) -> ComputePass<'a> {
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.bind(source, destination), &[0]);
        pass
    }

    /// Dispatches one of the support shaders, with at least this many `threads`.
    fn dispatch_support(&self, pass: &mut ComputePass, shader: &ComputePipeline, threads: u64) {
        let groups = threads.div_ceil(SUPPORT_THREADS) as u32;
        let down = groups.div_ceil(self.device.limits.max_compute_workgroups_per_dimension);
        let across = groups.div_ceil(down);
        pass.set_pipeline(shader);
        pass.dispatch_workgroups(across, down, 1);
        lock(&self.submitted).add_support_groups(across * down);
    }

    /// On a torus, fills the ghosts of the destination of `pass`.
    fn join_edges(&self, pass: &mut ComputePass) {
        if self.edges == Some(Edges::Joined) {
            self.dispatch_support(pass, &self.join, self.layout.ghost_threads());
        }
    }

    fn unpad(&self, commands: &mut CommandEncoder, slot: usize, bitmap: &Buffer) {
        self.dispatch_support(
            &mut self.begin(commands, &self.slots[slot], bitmap),
            &self.unpad,
            self.layout.bitmap_bytes() / 4,
        );
    }
}

fn lock(work_counts: &Mutex<WorkCounts>) -> MutexGuard<'_, WorkCounts> {
    work_counts.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The GPU's work is waited for, because a process that ends while its driver is at work may crash.
impl Drop for GridBuffers {
    fn drop(&mut self) {
        self.device.drain();
    }
}

/// `count` steps from an `odd` or an even generation, with `depth` of them in each dispatch.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    pub count: u64,
    pub depth: u32,
    pub odd: bool,
}

/// Cells that have reached the host's memory. Nothing more can be staged until they have been read.
pub(super) struct Download<'a> {
    bytes: wgpu::BufferView,
    buffers: &'a GridBuffers,
}

impl Download<'_> {
    /// Copies the cells to `layers`, and their summary to `summary`. That has two words for each row, after two that
    /// are zero if the cells equal the mark.
    pub fn read_into(self, layers: &mut [Bitmap], summary: &mut [[u32; 2]]) {
        let mut rest = &self.bytes[..];
        for part in layers.iter_mut().map(|bitmap| bytemuck::cast_slice_mut::<_, u8>(bitmap.words_mut())) {
            part.copy_from_slice(rest.split_off(..part.len()).expect("it has the buffers' layout"));
        }
        bytemuck::cast_slice_mut(summary).copy_from_slice(&rest[(TRAILER_BYTES + COUNTS_BYTES) as usize..]);
        drop(self.bytes);
        self.buffers.staging.unmap();
    }
}
