//! A grid's buffers on the card, and the commands that act on them. Commands run in order.
//! An upload and a download wait for them.

use super::device::{Device, PATIENCE};
use super::layout::{CHORE_THREADS, DEEPEST, Layout};
use super::receipt::{COUNTS_BYTES, Receipt, SEAL_BYTES};
use super::tuning::Program;
use crate::base::error::Result;
use crate::base::memory::{Budget, Claim};
use crate::model::grid::Grid;
use crate::model::topology::Edges;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, ComputePass, ComputePipeline};

/// The bytes for each entry of the table of facts: the most alignment that any device asks for.
const FACTS_BYTES: u32 = 256;
/// One generation is kept, while steps go back and forth between the two others.
const SLOTS: usize = 3;

pub(super) struct Field {
    device: Arc<Device>,
    layout: Layout,
    edges: Option<Edges>,
    /// For each number of steps, from an even generation and from an odd one.
    facts: Buffer,
    slots: [Buffer; SLOTS],
    bitmap: Buffer,
    /// A bitmap to compare with.
    mark: Buffer,
    tally: Buffer,
    /// The host's memory, into which the bitmap and its tally are copied.
    staging: Buffer,
    _staging_room: Claim,
    /// For all the work that has been submitted.
    submitted: Mutex<Receipt>,
    /// For the work up to the last staging, which is what its download must show.
    staged: Mutex<Receipt>,
    clear: ComputePipeline,
    pad: ComputePipeline,
    unpad: ComputePipeline,
    join: ComputePipeline,
    census: ComputePipeline,
}

impl Field {
    pub fn new(device: &Arc<Device>, layout: Layout, edges: Option<Edges>, budget: &Budget) -> Result<Self> {
        let _staging_room = budget.claim(layout.download_bytes())?;
        let [clear, pad, unpad, join, census] = ["clear", "pad", "unpad", "join", "census"].map(|it| device.chore(it));
        let (clear, pad, unpad, join, census) = (clear?, pad?, unpad?, join?, census?);
        let (mut table, receipt) = (Vec::new(), Receipt::new());
        for (steps, odd) in (0..=DEEPEST).flat_map(|steps| [(steps, false), (steps, true)]) {
            table.extend(layout.facts(steps, odd, receipt.stamp()));
            table.resize(table.len().next_multiple_of(FACTS_BYTES as usize / 4), 0);
        }
        device.attempt(|raw, queue| {
            let buffer = |size, usage| {
                let usage = usage | BufferUsages::COPY_DST;
                raw.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
            };
            let storage = |size| buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
            let facts = buffer(size_of_val(&table[..]) as u64, BufferUsages::UNIFORM);
            queue.write_buffer(&facts, 0, bytemuck::cast_slice(&table));
            Self {
                device: Arc::clone(device),
                layout,
                edges,
                facts,
                slots: [layout.padded_bytes(); SLOTS].map(storage),
                bitmap: storage(layout.sealed_bytes()),
                mark: storage(layout.sealed_bytes()),
                tally: storage(COUNTS_BYTES + layout.tally_bytes()),
                staging: buffer(layout.download_bytes(), BufferUsages::MAP_READ),
                _staging_room,
                submitted: receipt.into(),
                staged: receipt.into(),
                clear,
                pad,
                unpad,
                join,
                census,
            }
        })
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn wait(&self) -> Result<()> {
        self.device.wait()
    }

    /// Fills one slot, and empties the others.
    pub fn upload(&self, layers: &[Grid], slot: usize, budget: &Budget) -> Result<()> {
        let _wgpus_copy = budget.claim(self.layout.bitmap_bytes())?;
        let seal = [lock(&self.submitted).stamp()];
        // The cells and the seal go in one copy, so that neither can arrive without the other.
        self.device.attempt(|_, queue| {
            let mut view = queue.write_buffer_with(&self.bitmap, 0, self.bitmap.size().try_into().ok()?)?;
            let (bitmaps, mut start) = (layers.iter().map(|grid| bytemuck::cast_slice::<_, u8>(grid.words())), 0);
            for part in bitmaps.chain([bytemuck::cast_slice(&seal)]) {
                view.slice(start..start + part.len()).copy_from_slice(part);
                start += part.len();
            }
            Some(())
        })?;
        self.submit(|commands| {
            // wgpu empties a new buffer too, but nothing shows whether the driver has done that.
            for slot in &self.slots {
                self.chore(&mut self.begin(commands, &self.bitmap, slot), &self.clear, self.layout.padded_bytes() / 4);
            }
            let mut pass = self.begin(commands, &self.bitmap, &self.slots[slot]);
            self.chore(&mut pass, &self.pad, self.layout.bitmap_bytes() / 4);
            self.join_edges(&mut pass);
        })?;
        self.wait()
    }

    /// Steps the cells of one slot without changing the slot that is `kept`, and returns the slot that has them then.
    pub fn step(&self, program: &Program, run: Steps, mut slot: usize, kept: usize) -> Result<usize> {
        let next = |slot: usize| (slot + if (slot + 1) % SLOTS == kept { 2 } else { 1 }) % SLOTS;
        self.submit(|commands| {
            let mut groups: [Option<BindGroup>; SLOTS] = Default::default();
            let mut pass = commands.begin_compute_pass(&Default::default());
            for taken in (0..run.count).step_by(run.depth as usize) {
                let (steps, odd) = ((run.count - taken).min(run.depth.into()) as u32, run.odd != (taken % 2 == 1));
                let group = groups[slot].get_or_insert_with(|| self.bind(&self.slots[slot], &self.slots[next(slot)]));
                pass.set_bind_group(0, &*group, &[(2 * steps + u32::from(odd)) * FACTS_BYTES]);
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

    /// Makes a slot's cells those that later tallies compare with.
    pub fn set_mark(&self, slot: usize) -> Result<()> {
        self.submit(|commands| self.unpad(commands, slot, &self.mark))
    }

    /// Sends a slot's cells and their tally towards the host.
    pub fn stage(&self, slot: usize) -> Result<()> {
        self.submit(|commands| {
            self.unpad(commands, slot, &self.bitmap);
            self.chore(&mut self.begin(commands, &self.bitmap, &self.mark), &self.census, self.layout.counters());
            commands.copy_buffer_to_buffer(&self.bitmap, 0, &self.staging, 0, None);
            commands.copy_buffer_to_buffer(&self.tally, 0, &self.staging, self.layout.sealed_bytes(), None);
        })?;
        *lock(&self.staged) = *lock(&self.submitted);
        Ok(())
    }

    /// Waits for what was last staged, and checks that no work was left out of it. The card can be given more work before that is read.
    pub fn receive(&self) -> Result<Download<'_>> {
        let (sender, mapped) = std::sync::mpsc::channel();
        self.device
            .attempt(|_, _| self.staging.map_async(wgpu::MapMode::Read, .., move |done| _ = sender.send(done)))?;
        self.wait()?;
        // Another thread's wait may be the one that calls back.
        let give_up = |cause: &dyn std::fmt::Display| self.device.give_up(cause);
        mapped.recv_timeout(PATIENCE).map_err(|error| give_up(&error))?.map_err(|error| give_up(&error))?;
        let bytes = self.staging.get_mapped_range(..).map_err(|error| give_up(&error))?;
        if !lock(&self.staged).is_at_start_of(&bytes[self.layout.bitmap_bytes() as usize..]) {
            return Err(give_up(&"it left out some of its work, and reported no error"));
        }
        Ok(Download { bytes, field: self })
    }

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
        let facts =
            wgpu::BufferBinding { buffer: &self.facts, offset: 0, size: u64::from(FACTS_BYTES).try_into().ok() };
        let storage = [source, destination, &self.tally].map(Buffer::as_entire_binding);
        let entries: Vec<_> = (0..)
            .zip([wgpu::BindingResource::Buffer(facts)].into_iter().chain(storage))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let layout = &self.device.bindings;
        self.device.raw.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    fn begin<'a>(&self, commands: &'a mut CommandEncoder, source: &Buffer, destination: &Buffer) -> ComputePass<'a> {
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.bind(source, destination), &[0]);
        pass
    }

    fn chore(&self, pass: &mut ComputePass, chore: &ComputePipeline, threads: u64) {
        let groups = threads.div_ceil(CHORE_THREADS) as u32;
        let down = groups.div_ceil(self.device.limits.max_compute_workgroups_per_dimension);
        let across = groups.div_ceil(down);
        pass.set_pipeline(chore);
        pass.dispatch_workgroups(across, down, 1);
        lock(&self.submitted).add_chore(across * down);
    }

    /// Of the pass's destination.
    fn join_edges(&self, pass: &mut ComputePass) {
        if self.edges == Some(Edges::Joined) {
            self.chore(pass, &self.join, self.layout.ghosts());
        }
    }

    fn unpad(&self, commands: &mut CommandEncoder, slot: usize, bitmap: &Buffer) {
        self.chore(&mut self.begin(commands, &self.slots[slot], bitmap), &self.unpad, self.layout.bitmap_bytes() / 4);
    }
}

fn lock(receipt: &Mutex<Receipt>) -> MutexGuard<'_, Receipt> {
    receipt.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A process that ends while its driver is at work may crash.
impl Drop for Field {
    fn drop(&mut self) {
        self.device.drain();
    }
}

/// So many steps from an odd or an even generation, `depth` to a dispatch.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    pub count: u64,
    pub depth: u32,
    pub odd: bool,
}

/// Cells that have reached the host's memory. Nothing more can be staged until they have been read.
pub(super) struct Download<'a> {
    bytes: wgpu::BufferView,
    field: &'a Field,
}

impl Download<'_> {
    /// The tally has two words for each row, after two that are zero if the cells are those of the mark.
    pub fn read_into(self, layers: &mut [Grid], tally: &mut [[u32; 2]]) {
        let mut rest = &self.bytes[..];
        for part in layers.iter_mut().map(|grid| bytemuck::cast_slice_mut::<_, u8>(grid.words_mut())) {
            part.copy_from_slice(rest.split_off(..part.len()).expect("it has the field's layout"));
        }
        bytemuck::cast_slice_mut(tally).copy_from_slice(&rest[(SEAL_BYTES + COUNTS_BYTES) as usize..]);
        drop(self.bytes);
        self.field.staging.unmap();
    }
}
