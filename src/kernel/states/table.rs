//! Stepping by a decision diagram.
//!
//! Several of its levels are multiplied out into one table, a *stage*. The states of a stage's inputs are packed into a
//! *key* for every cell in SIMD. That leaves two loads for each cell and stage, and no cell waits for another.

use super::with_room;
use crate::kernel::isa::Task;
use crate::kernel::vector::Vector;
use crate::model::table::Diagram;

/// A larger table saves stages, but takes longer to make. Little of it is ever read.
const MOST_ENTRIES: usize = 1 << 18;
const KEY_BITS: u32 = u16::BITS;
/// The keys in a vector.
const CHUNK: usize = 32;
/// The cells that are looked up in one turn of a loop.
const GROUP: usize = 4;

#[derive(Debug)]
pub(super) struct Stages {
    /// Of a state.
    bits: u32,
    stages: Vec<Stage>,
}

#[derive(Debug)]
struct Stage {
    /// East and south of the neighbourhood's corner.
    inputs: Vec<[usize; 2]>,
    /// For each node and key: where the next stage's table has the node that it leads to, or else the outcome.
    table: Vec<u32>,
}

/// Whether a stage with so many entries and inputs can take in another.
fn has_room(entries: usize, inputs: usize, bits: u32) -> bool {
    entries << bits <= MOST_ENTRIES && (inputs as u32 + 1) * bits <= KEY_BITS
}

/// What a diagram and its stages take.
pub(super) fn bytes_for(Diagram { states, levels, .. }: &Diagram) -> usize {
    let (bits, mut stages) = (states.next_power_of_two().ilog2(), Vec::<(usize, usize)>::new());
    for level in levels {
        let open = stages.pop_if(|&mut (entries, inputs)| has_room(entries, inputs, bits));
        let (entries, inputs) = open.unwrap_or((level.len() / states, 0));
        stages.push((entries << bits, inputs + 1));
    }
    let entries = stages.into_iter().map(|(entries, _)| entries.next_power_of_two());
    entries.chain(levels.iter().map(Vec::len)).sum::<usize>() * size_of::<u32>()
}

impl Stages {
    pub fn new(&Diagram { states, ref inputs, ref levels }: &Diagram) -> Self {
        let (bits, mut stages) = (states.next_power_of_two().ilog2(), Vec::<Stage>::new());
        for (input, level) in inputs.iter().map(|input| input.map(|at| (at + 1) as usize)).zip(levels) {
            if !stages.last().is_some_and(|stage| has_room(stage.table.len(), stage.inputs.len(), bits)) {
                stages.push(Stage { inputs: Vec::new(), table: (0..(level.len() / states) as u32).collect() });
            }
            let Stage { inputs, table } = stages.last_mut().expect("there is one");
            inputs.push(input);
            for (place, node) in std::mem::replace(table, vec![0; table.len() << bits]).into_iter().enumerate() {
                table[place << bits..][..states].copy_from_slice(&level[node as usize * states..][..states]);
            }
        }
        for later in 1..stages.len() {
            let key_bits = stages[later].inputs.len() as u32 * bits;
            stages[later - 1].table.iter_mut().for_each(|node| *node <<= key_bits);
        }
        stages.iter_mut().for_each(|stage| stage.table.resize(stage.table.len().next_power_of_two(), 0));
        Self { bits, stages }
    }

    pub fn len(&self) -> usize {
        self.stages.len()
    }

    pub fn seconds_per_cell(&self) -> f64 {
        0.1e-9 + 0.3e-9 * self.len() as f64
    }
}

pub(super) struct Step<'a> {
    pub stages: &'a Stages,
    pub sheet: &'a [u8],
    pub stride: usize,
    /// The sides of what is written.
    pub inner: [usize; 2],
    pub next: &'a mut [u8],
    pub keys: &'a mut Vec<u16>,
}

impl Task for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { stages: &Stages { bits, ref stages }, sheet, stride, inner: [width, height], next, keys } = self;
        // The rows are taken as one. The keys of the cells between them are of no use.
        let length = ((height - 1) * stride + width.next_multiple_of(GROUP)).next_multiple_of(CHUNK);
        let keys = with_room(keys, length * stages.len());
        for (Stage { inputs, .. }, keys) in stages.iter().zip(keys.chunks_exact_mut(length)) {
            for (start, keys) in (0..).step_by(CHUNK).zip(keys.as_chunks_mut::<CHUNK>().0) {
                let mut packed = V::splat(0);
                for [x, y] in inputs {
                    let states = sheet[start + y * stride + x..].first_chunk().expect("a sheet has an overhang");
                    packed = packed.shl(bits).or(V::widen(states));
                }
                *keys = packed.quarters();
            }
        }
        let rows = Rows { keys, length, stride, inner: [width, height] };
        match &stages[..] {
            [a] => rows.look_up([&a.table], next),
            [a, b] => rows.look_up([&a.table, &b.table], next),
            [a, b, c] => rows.look_up([&a.table, &b.table, &c.table], next),
            [a, b, c, d] => rows.look_up([&a.table, &b.table, &c.table, &d.table], next),
            _ => {
                for cell in (0..height).flat_map(|y| y * stride..y * stride + width) {
                    let keys = keys[cell..].iter().step_by(length);
                    next[cell] = stages
                        .iter()
                        .zip(keys)
                        .fold(0, |node, (stage, &key)| stage.table[node as usize + usize::from(key)])
                        as u8;
                }
            }
        }
    }
}

/// The keys of each stage, `length` apart.
struct Rows<'a> {
    keys: &'a [u16],
    length: usize,
    stride: usize,
    inner: [usize; 2],
}

impl Rows<'_> {
    /// It is kept from the SIMD code, whose compiler would gather, which is slower.
    #[inline(never)]
    fn look_up<const STAGES: usize>(&self, tables: [&[u32]; STAGES], next: &mut [u8]) {
        let &Self { keys, length, stride, inner: [width, height] } = self;
        // A mask costs less than a check of the index.
        let tables = tables.map(|table| (&table[..=table.len() - 1], table.len() - 1));
        let groups = width.div_ceil(GROUP);
        for start in (0..height).map(|y| y * stride) {
            let keys: [_; STAGES] =
                std::array::from_fn(|stage| &keys[stage * length + start..].as_chunks::<GROUP>().0[..groups]);
            for (group, states) in next[start..].as_chunks_mut::<GROUP>().0[..groups].iter_mut().enumerate() {
                *states = std::array::from_fn(|x| {
                    let branch = |node: u32, stage: usize| {
                        let (table, mask) = tables[stage];
                        table[(node as usize + usize::from(keys[stage][group][x])) & mask]
                    };
                    (0..STAGES).fold(0, branch) as u8
                });
            }
        }
    }
}
