//! The Super family, which adds 24 states to a two-state rule for annotating patterns. It is compiled to a table.
//!
//! The odd states are alive, and only state 6 affects which cells live.
//!
//! | states | meaning |
//! |---|---|
//! | 0 to 6 | as in History: empty, alive, once alive, marked and alive, marked, alive from the start, boundary |
//! | 7, 8 | a second mark, alive and dead, which a boundary erases |
//! | 9, 11 | live cells that leave their own states, 10 and 12, where they die |
//! | odd from 13 | live cells that leave nothing where they die |
//! | even from 14 | labels, some of which change when certain states are beside them |

use super::{DecisionDiagram, MOORE, RuleTable};
use crate::model::rule::marked::{BOUNDARY, MarkedRule};
use crate::model::rule::notation::Dialect;
use crate::model::rule::{CENTRE, Rule};
use crate::model::symmetry::Symmetry;

const STATES: usize = 26;
/// The odd states, as a set with a bit for each state.
const ALIVE: u32 = 0x02aa_aaaa;
/// The live states that leave nothing where they die.
const LEAVING_NOTHING: u32 = ALIVE >> 13 << 13;

#[rustfmt::skip]
const COLOURS: [[u8; 3]; STATES] = [
    [0, 0, 0], [0, 255, 0], [0, 0, 160], [255, 216, 255], [255, 0, 0], [255, 255, 0], [96, 96, 96], [255, 105, 180],
    [128, 0, 128], [0, 191, 255], [0, 64, 128], [64, 224, 208], [0, 128, 64], [255, 255, 255], [255, 99, 71],
    [250, 128, 114], [219, 112, 147], [255, 165, 0], [245, 222, 179], [0, 255, 255], [192, 192, 192], [192, 255, 128],
    [255, 182, 193], [0, 255, 127], [1, 1, 1], [255, 0, 127],
];

/// All that Super needs to know about the cells that have been read so far.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Summary {
    centre: u8,
    /// The arrangement of the live cells so far, or another after which the two-state rule behaves the same.
    cells: usize,
    /// Whether a neighbouring boundary kills or erases the centre.
    is_erased: bool,
    /// Whether a neighbour changes the centre's label.
    is_relabelled: bool,
    /// The set of the live neighbours' states, or another set that would give the same child.
    parents: u32,
}

/// Returns the table of the Super automaton over `marked`.
pub(crate) fn super_rule(marked: MarkedRule) -> RuleTable {
    let (rule, neighbourhood) = (marked.on_odd_states(), marked.neighbourhood);
    let weights = MOORE.map(|offset| Rule::weight(offset.map(i64::from)));
    // `alike[input][cells]` is the least arrangement of the inputs up to `input` that has the same outcome as `cells`
    // whatever the other inputs are. Using it in place of `cells` keeps the number of summaries small.
    let alike = (0..MOORE.len()).map(|input| {
        let unread: usize = weights[input + 1..].iter().sum();
        let futures = |cells: usize| {
            Vec::from_iter((0..512).filter(|rest| rest & !unread == 0).map(|rest| rule.lives(cells | rest)))
        };
        let mut least = crate::base::hash::new_map();
        Vec::from_iter(
            (0..512).map(|cells| if cells & unread == 0 { *least.entry(futures(cells)).or_insert(cells) } else { 0 }),
        )
    });
    let (alike, seen) = (Vec::from_iter(alike), neighbourhood as usize | CENTRE);
    let next = |old: &Summary, input: usize, state: u8| {
        let cells = alike[input][old.cells | (usize::from(state % 2) * weights[input])];
        let has_parents = old.centre.is_multiple_of(2) && ![4, BOUNDARY, 8].contains(&old.centre);
        Ok(match input {
            0 => Summary { centre: state, cells, ..*old },
            _ if weights[input] & seen == 0 => Summary { cells, ..*old },
            // Once a cell is erased, nothing else about its neighbours matters.
            _ if old.is_erased || state == BOUNDARY && is_erasable(old.centre) => {
                Summary { centre: old.centre, is_erased: true, ..Summary::default() }
            }
            _ => Summary {
                centre: old.centre,
                cells,
                is_erased: false,
                is_relabelled: old.is_relabelled || relabellers(old.centre) >> state & 1 == 1,
                parents: if has_parents { simplest_parents(old.parents | 1 << state & ALIVE) } else { 0 },
            },
        })
    };
    let diagram =
        DecisionDiagram::build(STATES, &MOORE, Summary::default(), next, |all| outcome(all, rule.lives(all.cells)));
    let symmetries = [Symmetry::mirror(0), Symmetry::mirror(1), Symmetry::QUARTER_TURN].into_iter();
    RuleTable {
        colours: COLOURS.map(Some).into(),
        symmetries: symmetries.filter(|&it| rule.has_symmetry(it) && neighbourhood.has_symmetry(it)).collect(),
        marked: Some(marked),
        ..RuleTable::new(&(marked.notation(Dialect::Native) + "Super"), diagram.expect("it has under 2^24 branches"))
    }
}

/// Returns whether a boundary beside a cell in `state` kills or erases it. The other states are left alone, and cells
/// may still be born on them.
fn is_erasable(state: u8) -> bool {
    ![0, 2, 4, BOUNDARY, 10, 12].contains(&state)
}

/// Returns the set of states that, in a neighbour, change the label `state` if no cell is born on it.
fn relabellers(state: u8) -> u32 {
    match state {
        16 => ALIVE | 1 << 14,
        18 => 1 << 22,
        20 => 1 << 18,
        22 => 1 << 20,
        24 => ALIVE | 1 << 14 | 1 << 18,
        _ => 0,
    }
}

/// Returns the state of a newborn cell, given the set of its live neighbours' states. It inherits a state of 9 or more
/// if all its parents have that state, apart from any that have the mark which that state ignores.
fn child(parents: u32) -> u8 {
    let only =
        |states: u32, among: u32| (states.is_power_of_two() && states & among != 0).then(|| states.ilog2() as u8);
    let inherited = only(parents & !(1 << 3), LEAVING_NOTHING).or(only(parents & !(1 << 7), 1 << 9 | 1 << 11));
    inherited.unwrap_or(if parents != 0 && parents & !(LEAVING_NOTHING | 1 << 7) == 0 { 13 } else { 1 })
}

/// Returns a standard set of states that gives the same child as `parents`, whichever further parents are added.
fn simplest_parents(parents: u32) -> u32 {
    match child(parents) {
        _ if parents.count_ones() < 2 => parents,
        1 => 1 << 1,
        13 if parents & 1 << 3 == 0 => 1 << 7 | 1 << 13,
        _ => parents,
    }
}

/// Returns the centre's next state. `lives` is what the two-state rule says.
fn outcome(&Summary { centre, is_erased, is_relabelled, parents, .. }: &Summary, lives: bool) -> u8 {
    match (centre, lives) {
        (BOUNDARY, _) => BOUNDARY,
        (7 | 8 | 13.., _) if is_erased => 0,
        (_, true) if centre % 2 == 1 && !is_erased => centre,
        (5, _) => 4,
        (1 | 3 | 7 | 9 | 11, _) => centre + 1,
        _ if centre % 2 == 1 => 0,
        (4 | 8, true) => centre - 1,
        (_, true) => child(parents),
        (14, _) => 0,
        (16, _) if is_relabelled => 14,
        (18, _) if is_relabelled => 22,
        (20 | 24, _) if is_relabelled => 18,
        (22, _) if is_relabelled => 20,
        _ => centre,
    }
}
