//! Steps a rule table that is a decision diagram, with a level for each neighbour.
//!
//! Following the diagram level by level would take many loads for each cell. So several levels are multiplied out into
//! one table, a *stage*, and SIMD code packs the states of a stage's inputs into one *key* for every cell. That leaves
//! two loads for each cell and stage (the key, and the table's entry), and no cell waits for another.

use super::byte_grid::with_room;
use crate::kernel::vector::{SimdTask, Vector};
use crate::model::table::DecisionDiagram;

/// The most entries in a stage. A larger table saves stages, but takes longer to make, and little of it is ever read.
const MOST_ENTRIES: usize = 1 << 18;
const KEY_BITS: u32 = u16::BITS;
/// The number of keys in a vector.
const CHUNK: usize = 32;
/// The number of cells that are looked up in one turn of the loop.
const GROUP: usize = 4;

/// A decision diagram, multiplied out into stages.
#[derive(Debug)]
pub(super) struct Stages {
    /// The number of bits that one state takes in a key.
    bits: u32,
    stages: Vec<Stage>,
}

#[derive(Debug)]
struct Stage {
    /// The offset (east, south) of each input from the neighbourhood's north-west corner.
    inputs: Vec<[usize; 2]>,
    /// An entry for each of the diagram's nodes and each key. It is the index at which the next node's entries start in
    /// the next stage's table or, in the last stage, the new state.
    table: Vec<u32>,
}

/// Returns whether a stage that has these numbers of `entries` and `inputs` can take another input, of `bits` bits.
fn has_room(entries: usize, inputs: usize, bits: u32) -> bool {
    entries << bits <= MOST_ENTRIES && (inputs as u32 + 1) * bits <= KEY_BITS
}

/// Returns the memory that a diagram and its stages take, without making the stages.
pub(super) fn bytes_for(DecisionDiagram { states, levels, .. }: &DecisionDiagram) -> usize {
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
    pub fn new(&DecisionDiagram { states, ref inputs, ref levels }: &DecisionDiagram) -> Self {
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

/// The task of taking one step from `current` to `next`.
pub(super) struct TableStep<'a> {
    pub stages: &'a Stages,
    pub current: &'a [u8],
    pub stride: usize,
    /// The width and height of the new cells.
    pub inner: [usize; 2],
    pub next: &'a mut [u8],
    pub keys: &'a mut Vec<u16>,
}

impl SimdTask for TableStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { stages: &Stages { bits, ref stages }, current, stride, inner: [width, height], next, keys } = self;
        // The rows are treated as one long row. The keys of the cells in the margins are computed, but not used.
        let length = ((height - 1) * stride + width.next_multiple_of(GROUP)).next_multiple_of(CHUNK);
        let keys = with_room(keys, length * stages.len());
        for (Stage { inputs, .. }, keys) in stages.iter().zip(keys.chunks_exact_mut(length)) {
            for (start, keys) in (0..).step_by(CHUNK).zip(keys.as_chunks_mut::<CHUNK>().0) {
                let mut packed = V::splat(0);
                for [x, y] in inputs {
                    let states = current[start + y * stride + x..].first_chunk().expect("a byte grid has an overhang");
                    packed = packed.shl(bits).or(V::widen(states));
                }
                *keys = packed.quarters();
            }
        }
        let rows = KeyRows { keys, length, stride, inner: [width, height] };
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

/// The keys of all the cells. Those of each stage start `length` after those of the stage before.
struct KeyRows<'a> {
    keys: &'a [u16],
    length: usize,
    stride: usize,
    inner: [usize; 2],
}

impl KeyRows<'_> {
    /// Follows each cell's keys through `tables`, and writes the new states to `next`. This is kept out of the SIMD
    /// code, where the compiler would use gather instructions, which are slower.
    #[inline(never)]
    fn look_up<const STAGES: usize>(&self, tables: [&[u32]; STAGES], next: &mut [u8]) {
        let &Self { keys, length, stride, inner: [width, height] } = self;
        // Each table's length is a power of two, and a mask costs less than a bounds check.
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
