//! A rule table's decision diagram, multiplied out into a few plain tables.
//!
//! Following the diagram level by level would take a load for each neighbour of each cell. So several levels are
//! multiplied out into one table, a *stage*, whose *key* is a number with a digit for each of their inputs.
//!
//! A rule seldom cares exactly what state a neighbour is in. WireWorld asks only whether it is an electron's head. So a
//! digit is the *class* of the state, where two states are of one class if the input's level never tells them apart.
//! That way most rules need just one stage, even von Neumann's with its 29 states.

use crate::model::table::DecisionDiagram;

/// The most entries in a stage. A larger table saves stages, but takes longer to make, and little of it is ever read.
const MOST_ENTRIES: usize = 1 << 18;
/// The number of different keys.
pub(super) const KEYS: usize = 1 << u16::BITS;
/// The most states whose classes a vector can look up.
const MOST_CLASSIFIED: usize = 32;

/// All the stages of one diagram. Each table's length is a power of two.
#[derive(Debug)]
pub(super) struct Stages {
    /// The inputs of each stage.
    pub inputs: Vec<Vec<Input>>,
    /// The tables of all but the last stage, with an entry for each of the diagram's nodes and each key. It is the
    /// index at which the next node's entries start in the next table.
    pub branches: Vec<Vec<u32>>,
    /// The table of the last stage, whose entries are the new states. It has at least [`KEYS`] entries.
    pub outcomes: Vec<u8>,
}

/// One digit of a key.
#[derive(Debug)]
pub(super) struct Input {
    /// The cell's offset (east, south) from the neighbourhood's north-west corner.
    pub offset: [usize; 2],
    /// The class of each state, or `None` if each state is a class by itself.
    pub classes: Option<[u8; MOST_CLASSIFIED]>,
    /// What the digit is multiplied by.
    pub place_value: u16,
}

/// How one level of a diagram is read.
struct Digit {
    classes: Option<[u8; MOST_CLASSIFIED]>,
    /// The first state of each class.
    examples: Vec<usize>,
    /// Whether this level starts a stage.
    is_first: bool,
    /// The entries of the stage's table, up to and including this level.
    entries: usize,
}

/// Divides a diagram's levels into stages. Their states are sorted into classes only if `uses_classes` is set.
fn digits(&DecisionDiagram { states, ref levels, .. }: &DecisionDiagram, uses_classes: bool) -> Vec<Digit> {
    let (mut keys, mut entries) = (KEYS, MOST_ENTRIES);
    let digit = |(number, level): (usize, &Vec<u32>)| {
        let (mut classes, mut examples) = (None, Vec::from_iter(0..states));
        if uses_classes && states <= MOST_CLASSIFIED {
            let are_alike = |a: usize, b: usize| level.chunks(states).all(|node| node[a] == node[b]);
            examples.retain(|&state| !(0..state).any(|earlier| are_alike(earlier, state)));
            let class = |state| examples.iter().position(|&example| state < states && are_alike(example, state));
            classes = (examples.len() < states).then(|| std::array::from_fn(|state| class(state).unwrap_or(0) as u8));
        }
        let is_first = number == 0 || keys * examples.len() > KEYS || entries * examples.len() > MOST_ENTRIES;
        if is_first {
            (keys, entries) = (1, level.len() / states);
        }
        (keys, entries) = (keys * examples.len(), entries * examples.len());
        Digit { classes, examples, is_first, entries }
    };
    levels.iter().enumerate().map(digit).collect()
}

/// Returns the most memory that a diagram and its stages take, without making the stages.
pub(super) fn bytes_for(diagram: &DecisionDiagram) -> usize {
    let entries = |uses_classes| {
        let digits = digits(diagram, uses_classes);
        let stages = digits.chunk_by(|_, next| !next.is_first);
        stages.map(|stage| stage[stage.len() - 1].entries.next_power_of_two()).sum::<usize>()
    };
    KEYS + (entries(true).max(entries(false)) + diagram.levels.iter().map(Vec::len).sum::<usize>()) * size_of::<u32>()
}

impl Stages {
    /// Classes should be used only if the instruction set can look them up for many cells at once.
    pub fn new(
        diagram @ &DecisionDiagram { states, ref inputs, ref levels }: &DecisionDiagram,
        uses_classes: bool,
    ) -> Self {
        let (mut stages, mut tables) = (Vec::<Vec<Input>>::new(), Vec::<Vec<u32>>::new());
        for ((input, level), digit) in inputs.iter().zip(levels).zip(digits(diagram, uses_classes)) {
            let Digit { classes, examples, is_first, .. } = digit;
            if is_first {
                stages.push(Vec::new());
                tables.push((0..(level.len() / states) as u32).collect());
            }
            let (last, base) = (stages.len() - 1, examples.len());
            // A digit that has only one class is always 0, so it does not matter if its place value overflows.
            stages[last].iter_mut().for_each(|input| input.place_value = input.place_value.wrapping_mul(base as u16));
            stages[last].push(Input { offset: input.map(|at| (at + 1) as usize), classes, place_value: 1 });
            let mut table = Vec::with_capacity(tables[last].len() * base);
            for &node in &tables[last] {
                table.extend(examples.iter().map(|state| level[node as usize * states + state]));
            }
            tables[last] = table;
            if let Some(earlier) = last.checked_sub(1) {
                tables[earlier].iter_mut().for_each(|start| *start *= base as u32);
            }
        }
        let mut outcomes = Vec::from_iter(tables.pop().into_iter().flatten().map(|state| state as u8));
        outcomes.resize(outcomes.len().next_power_of_two().max(KEYS), 0);
        tables.iter_mut().for_each(|table| table.resize(table.len().next_power_of_two(), 0));
        Self { inputs: stages, branches: tables, outcomes }
    }

    pub fn len(&self) -> usize {
        self.inputs.len()
    }

    pub fn seconds_per_cell(&self) -> f64 {
        0.3e-9 * self.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::states::byte_grid::OVERHANG;
    use crate::kernel::states::table::TableStep;
    use crate::model::isa::Isa;
    use crate::model::table::MOORE;

    /// Returns a rule with so many `states` and `inputs`, that sorts each input's states at random into so many
    /// `classes`.
    fn random_diagram(states: usize, inputs: usize, classes: usize, random: &mut fastrand::Rng) -> DecisionDiagram {
        let level = |input: usize| {
            let (nodes, next_nodes) = (if input == 0 { 1 } else { states }, 0..states as u32);
            let class_of = Vec::from_iter((0..states).map(|state| (state + input) % classes));
            let mut node = |_| {
                let branches = Vec::from_iter((0..classes).map(|_| random.u32(next_nodes.clone())));
                Vec::from_iter(class_of.iter().map(|&class| branches[class]))
            };
            (0..nodes).flat_map(&mut node).collect()
        };
        DecisionDiagram { states, inputs: MOORE[..inputs].into(), levels: (0..inputs).map(level).collect() }
    }

    #[test]
    fn stages_follow_their_diagram_and_classes_make_them_fewer() {
        const SIDE: usize = 21;
        let random = &mut fastrand::Rng::with_seed(1);
        // The states, the inputs and the classes, and then the stages with classes and without them.
        for [states, inputs, classes, fewer, more] in
            [[29, 5, 6, 1, 2], [9, 5, 9, 1, 1], [4, 9, 2, 1, 2], [32, 9, 17, 3, 4], [200, 9, 3, 8, 8], [16, 5, 1, 1, 2]]
        {
            let diagram = random_diagram(states, inputs, classes, random);
            let current = Vec::from_iter((0..SIDE * SIDE + OVERHANG).map(|_| random.usize(..states) as u8));
            for (isa, uses_classes) in Isa::available().flat_map(|isa| [(isa, true), (isa, false)]) {
                let (stages, mut next) = (&Stages::new(&diagram, uses_classes), vec![0; current.len()]);
                assert_eq!(stages.len(), if uses_classes { fewer } else { more }, "{states} states");
                let (inner, keys) = ([SIDE - 2; 2], &mut Vec::new());
                isa.run(TableStep { stages, current: &current, stride: SIDE, inner, next: &mut next, keys });
                for cell in (0..SIDE - 2).flat_map(|y| y * SIDE..y * SIDE + SIDE - 2) {
                    let state_at = |[x, y]: [i8; 2]| current[cell + (y + 1) as usize * SIDE + (x + 1) as usize];
                    assert_eq!(next[cell], diagram.outcome(state_at), "{states} states on {isa:?}");
                }
            }
        }
    }
}
