//! Picking objects out of a pattern.
//!
//! A *cluster* is a group of live cells that are linked by short gaps. The viewer identifies the cluster at its cursor.
//! A pattern's *core* is what is left once the clusters that are escaping spaceships are taken away. Pictures show the
//! core, because the box of all the cells may grow for ever.

use crate::rectangles::{between, corners, grown};
use lifeleap::{BigInt, Operation, Pattern, PeriodKind, Rect, Result, Rule, Topology};
use num_integer::Integer;
use std::collections::HashSet;

/// The size at which the search for a cluster gives up. It bounds the time taken, since cells are read one by one.
const MAX_CELLS: usize = 4000;
/// How many generations a cluster at an edge is watched for, to see whether it is a spaceship.
const MAX_SHIP_PERIOD: u32 = 64;

/// Returns the live cells that can be reached from the cell (`x`, `y`), by moving from one to the next at most `gap`
/// cells along each axis. They are returned as a pattern of their own on the plane, moved so that the starting cell is
/// at (0, 0). Returns `None` if there are no such cells, or more than [`MAX_CELLS`].
pub fn cluster(pattern: &Pattern, [x, y]: &[BigInt; 2], gap: i64) -> Result<Option<Pattern>> {
    let state_at = |[dx, dy]: [i64; 2]| {
        let [x, y] = wrap_round_torus([x + dx, y + dy], pattern.topology());
        pattern.state(x, y)
    };
    let (mut cells, mut seen, mut to_visit) = (Vec::new(), HashSet::new(), vec![[0, 0]]);
    while let Some([from_x, from_y]) = to_visit.pop() {
        let near = (-gap..=gap).flat_map(|dy| (-gap..=gap).map(move |dx| [from_x + dx, from_y + dy]));
        for (at, state) in
            near.filter(|&at| seen.insert(at)).map(|at| (at, state_at(at))).filter(|(_, state)| *state > 0)
        {
            cells.push((at[0], at[1], state));
            to_visit.push(at);
        }
        if cells.len() > MAX_CELLS {
            return Ok(None);
        }
    }
    if cells.is_empty() {
        return Ok(None);
    }
    let mut alone = Pattern::new(Rule::life(), Topology::Plane, pattern.settings())?;
    alone.set_automaton(pattern.automaton().clone(), None)?;
    alone.set_generation(pattern.generation().clone())?;
    alone.set_cells(cells).map(|()| Some(alone))
}

/// Returns `cell` wrapped onto the grid if `topology` is a torus, and otherwise unchanged.
fn wrap_round_torus(cell: [BigInt; 2], topology: Topology) -> [BigInt; 2] {
    let Topology::Torus(size) = topology else { return cell };
    let (Rect { x: left, y: top, .. }, [x, y]) = (size.rect(), cell);
    let round = |at: BigInt, start: BigInt, side: u64| (at - &start).mod_floor(&side.into()) + start;
    [round(x, left, size.width()), round(y, top, size.height())]
}

/// Returns the box of the live cells, without the spaceships that are leaving it. If the pattern is nothing but such
/// spaceships, this returns the box of them all. Returns `None` for an empty pattern.
pub fn core_bounds(pattern: &Pattern) -> Result<Option<Rect>> {
    let mut rest = pattern.try_clone()?;
    while let Some(bounds) = rest.bounds() {
        let mut sides = [(0, -1), (0, 1), (1, -1), (1, 1)].into_iter();
        let Some(ship) = sides.find_map(|(axis, way)| leaving_ship(&rest, &bounds, axis, way).transpose()) else {
            return Ok(Some(bounds));
        };
        // A gun's stream may hold a vast number of ships, so every copy of this one with a dead border goes at once.
        let ship = ship?;
        let mut around = ship.try_clone()?;
        around.fill(&grown(&ship.bounds().expect("it is alive"), &1u32.into()), 1)?;
        let alike = rest.matches(&ship, Some(&around))?.convolved(&ship)?;
        if alike.is_empty() {
            return Ok(Some(bounds));
        }
        rest = rest.combined(Operation::Minus, &alike)?;
    }
    Ok(pattern.bounds())
}

/// Returns the cluster at one edge of `bounds`, if it is a spaceship on its way out through that edge. `axis` is 0 for
/// x and 1 for y. `way` is -1 for the west or north edge, and 1 for the east or south one.
fn leaving_ship(pattern: &Pattern, bounds: &Rect, axis: usize, way: i32) -> Result<Option<Pattern>> {
    let (mut edge, outer) = (corners(bounds), usize::from(way > 0));
    edge[1 - outer][axis] = edge[outer][axis].clone();
    let Rect { x, y, .. } = pattern.cropped(&between(edge))?.bounds().expect("the box touches a cell");
    let Some(mut ship) = cluster(pattern, &[x, y], 2 * pattern.automaton().range() as i64)? else { return Ok(None) };
    let found = ship.period(MAX_SHIP_PERIOD, |_| {})?.filter(|found| found.kind == PeriodKind::Spaceship);
    Ok(found.is_some_and(|found| [found.dx, found.dy][axis].clone() * way > BigInt::ZERO).then_some(ship))
}
