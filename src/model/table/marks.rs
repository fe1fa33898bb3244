//! Super: a two-state rule with 24 more states, for marking patterns up.
//!
//! Odd states are alive, and only state 6 changes what lives. States 0 to 6 are those of History. 7 and 8 are marks
//! that end trails. 9 and 11 leave trails of their own, 10 and 12. The odd states from 13 leave none, and the even ones
//! are labels.

use super::{Diagram, MOORE, Table};
use crate::model::area::Symmetry;
use crate::model::rule::marked::{BOUNDARY, MarkedRule};
use crate::model::rule::notation::Audience;
use crate::model::rule::{CENTRE, Rule};

const STATES: usize = 26;
/// Sets of states, a bit for each.
const ALIVE: u32 = 0x02aa_aaaa;
const TRAILLESS: u32 = ALIVE >> 13 << 13;

#[rustfmt::skip]
const COLOURS: [[u8; 3]; STATES] = [
    [0, 0, 0], [0, 255, 0], [0, 0, 160], [255, 216, 255], [255, 0, 0], [255, 255, 0], [96, 96, 96], [255, 105, 180],
    [128, 0, 128], [0, 191, 255], [0, 64, 128], [64, 224, 208], [0, 128, 64], [255, 255, 255], [255, 99, 71],
    [250, 128, 114], [219, 112, 147], [255, 165, 0], [245, 222, 179], [0, 255, 255], [192, 192, 192], [192, 255, 128],
    [255, 182, 193], [0, 255, 127], [1, 1, 1], [255, 0, 127],
];

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Summary {
    centre: u8,
    /// The live cells so far, or others after which the rest of the rule is the same.
    cells: usize,
    /// Whether a boundary kills or erases the centre, and whether a neighbour changes its label.
    is_erased: bool,
    is_relabelled: bool,
    /// The states of the live neighbours, or others that would give the same child.
    parents: u32,
}

pub(crate) fn super_rule(marked: MarkedRule) -> Table {
    let (rule, neighbourhood) = (marked.on_odd_states(), marked.neighbourhood);
    let weights = MOORE.map(|offset| Rule::weight(offset.map(i64::from)));
    // For the first so many inputs: the least cells that are as good as any given ones.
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
                parents: if has_parents { simplest(old.parents | 1 << state & ALIVE) } else { 0 },
            },
        })
    };
    let diagram = Diagram::build(STATES, &MOORE, Summary::default(), next, |all| outcome(all, rule.lives(all.cells)));
    let symmetries = [Symmetry::mirror(0), Symmetry::mirror(1), Symmetry::QUARTER_TURN].into_iter();
    Table {
        colours: COLOURS.map(Some).into(),
        symmetries: symmetries.filter(|&it| rule.has_symmetry(it) && neighbourhood.has_symmetry(it)).collect(),
        marked: Some(marked),
        ..Table::new(&(marked.spelling(Audience::People) + "Super"), diagram.expect("it has under 2^24 branches"))
    }
}

/// A boundary leaves empty space, trails and the mark 4 alone, and cells may be born there.
fn is_erasable(state: u8) -> bool {
    ![0, 2, 4, BOUNDARY, 10, 12].contains(&state)
}

/// The states of the neighbours that change a label on which nothing is born.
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

/// The state of a cell that is born to some parents. A mark among them gives way to a single other kind.
fn child(parents: u32) -> u8 {
    let only =
        |states: u32, among: u32| (states.is_power_of_two() && states & among != 0).then(|| states.ilog2() as u8);
    let inherited = only(parents & !(1 << 3), TRAILLESS).or(only(parents & !(1 << 7), 1 << 9 | 1 << 11));
    inherited.unwrap_or(if parents != 0 && parents & !(TRAILLESS | 1 << 7) == 0 { 13 } else { 1 })
}

fn simplest(parents: u32) -> u32 {
    match child(parents) {
        _ if parents.count_ones() < 2 => parents,
        1 => 1 << 1,
        13 if parents & 1 << 3 == 0 => 1 << 7 | 1 << 13,
        _ => parents,
    }
}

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
