//! Parses the `@TREE` section of a `.rule` file, which gives a rule as a decision diagram.
//!
//! Three parameters come first, and then a line for each node, with children before their parents. A node examines one
//! cell of the neighbourhood. Its line has its depth, and then a branch for every state of that cell. A branch is the
//! number of a node whose depth is one less, or at depth 1 it is the cell's next state.

use super::file::Line;
use crate::base::error::{Error, Result, quoted};
use crate::base::memory::{Budget, BudgetVec};
use crate::model::states::MOST_STATES;
use crate::model::table::DecisionDiagram;

/// The offsets of the cells that a tree examines, from its root down. A tree with four neighbours uses the last five.
const INPUTS: [[i8; 2]; 9] = [[-1, -1], [1, -1], [-1, 1], [1, 1], [0, -1], [-1, 0], [1, 0], [0, 1], [0, 0]];
const PARAMETERS: [&str; 3] = ["num_states", "num_neighbors", "num_nodes"];
/// The memory that building the diagram takes for each node, apart from its branches.
const BYTES_PER_NODE: usize = 64;

/// Parses the `lines` of a `@TREE` section into a diagram.
pub(super) fn read<'a>(lines: impl Iterator<Item = Line<'a>>, budget: &Budget) -> Result<DecisionDiagram> {
    let (mut parameters, mut depths, mut branches) = ([None; 3], BudgetVec::new(budget), BudgetVec::new(budget));
    for (number, line) in lines {
        let fault = |cause: &str| Error::on_line(number, cause);
        if let Some((key, value)) = line.split_once('=').filter(|_| depths.is_empty()) {
            let which = PARAMETERS.iter().position(|&known| known == key.trim());
            match (which, value.trim().parse::<usize>()) {
                (Some(which @ 0), Ok(value @ 2..=MOST_STATES))
                | (Some(which @ 1), Ok(value @ (4 | 8)))
                | (Some(which @ 2), Ok(value)) => parameters[which] = Some(value),
                _ => return Err(fault("a tree has num_states from 2 to 256, num_neighbors of 4 or 8, and num_nodes")),
            }
            continue;
        }
        let [Some(states), Some(neighbours), Some(_)] = parameters else {
            return Err(fault("num_states, num_neighbors and num_nodes must come before the first node"));
        };
        let numbers: Option<Vec<u32>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some((&depth, own)) =
            numbers.as_deref().and_then(<[_]>::split_first).filter(|(_, own)| own.len() == states)
        else {
            return Err(fault(&format!("{} should be a depth and {states} more numbers", quoted(&*line))));
        };
        if !(1..=neighbours as u32 + 1).contains(&depth) {
            return Err(fault(&format!("the depth is {depth}, but must be from 1 to {}", neighbours + 1)));
        }
        match own.iter().find(|&&branch| {
            if depth == 1 { branch as usize >= states } else { depths.get(branch as usize) != Some(&(depth - 1)) }
        }) {
            Some(state) if depth == 1 => return Err(fault(&format!("there is no state {state}"))),
            Some(node) => return Err(fault(&format!("node {node} is not an earlier one of depth {}", depth - 1))),
            None => branches.reserve(own.len())?.extend_from_slice(own),
        }
        depths.push(depth)?;
    }
    match parameters {
        [.., Some(nodes)] if nodes != depths.len() => {
            Err(Error::bad_rule(format!("num_nodes is {nodes}, but the tree has {}", depths.len())))
        }
        [Some(states), Some(neighbours), _] if depths.last() == Some(&(neighbours as u32 + 1)) => {
            // While equal nodes are being merged, the diagram holds each node twice, and a map holds it too.
            let _room = budget.claim((2 * size_of_val(&branches[..]) + BYTES_PER_NODE * depths.len()) as u64)?;
            let next = |&node: &u32, _, state: u8| Ok(branches[node as usize * states + usize::from(state)]);
            DecisionDiagram::build(states, &INPUTS[8 - neighbours..], depths.len() as u32 - 1, next, |&state| {
                state as u8
            })
        }
        _ => Err(Error::bad_rule("the tree must end with its root, whose depth is num_neighbors + 1")),
    }
}
