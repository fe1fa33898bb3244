//! The cells that hang together around one cell, and the spaceships that can be peeled off a pattern's edges.

use crate::boxes::{between, corners, grown};
use lifeleap::{BigInt, Operation, Pattern, PeriodKind, Rect, Result, Rule, Topology};
use num_integer::Integer;
use std::collections::HashSet;

/// A larger cluster is not taken apart.
const MOST_CELLS: usize = 4000;
/// A cluster at an edge is watched for so many steps, to see if it is a spaceship.
const LONGEST_SHIP_PERIOD: u32 = 64;

/// The cells that can be reached from a cell, by hops of at most `hop` along each axis onto live ones. They come alone on
/// the plane, with that cell at (0, 0). `None` if there are none, or too many.
pub fn cluster(pattern: &Pattern, [x, y]: &[BigInt; 2], hop: i64) -> Result<Option<Pattern>> {
    let state_at = |[dx, dy]: [i64; 2]| {
        let [x, y] = round_torus([x + dx, y + dy], pattern.topology());
        pattern.state(x, y)
    };
    let (mut cells, mut seen, mut ahead) = (Vec::new(), HashSet::new(), vec![[0, 0]]);
    while let Some([from_x, from_y]) = ahead.pop() {
        let near = (-hop..=hop).flat_map(|dy| (-hop..=hop).map(move |dx| [from_x + dx, from_y + dy]));
        for (at, state) in
            near.filter(|&at| seen.insert(at)).map(|at| (at, state_at(at))).filter(|(_, state)| *state > 0)
        {
            cells.push((at[0], at[1], state));
            ahead.push(at);
        }
        if cells.len() > MOST_CELLS {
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

fn round_torus(cell: [BigInt; 2], topology: Topology) -> [BigInt; 2] {
    let Topology::Torus(size) = topology else { return cell };
    let (Rect { x: left, y: top, .. }, [x, y]) = (size.rect(), cell);
    let round = |at: BigInt, start: BigInt, side: u64| (at - &start).mod_floor(&side.into()) + start;
    [round(x, left, size.width()), round(y, top, size.height())]
}

/// The box of the live cells, without the spaceships that are leaving it. If nothing else is left, it has them all.
pub fn core(pattern: &Pattern) -> Result<Option<Rect>> {
    let mut rest = pattern.try_clone()?;
    while let Some(bounds) = rest.bounds() {
        let mut sides = [(0, -1), (0, 1), (1, -1), (1, 1)].into_iter();
        let Some(ship) = sides.find_map(|(axis, way)| leaving(&rest, &bounds, axis, way).transpose()) else {
            return Ok(Some(bounds));
        };
        // A gun's stream may have no end of them, so all that are alike go at once.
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

/// The cluster at one edge of the box, if it is a spaceship on its way out through that edge.
fn leaving(pattern: &Pattern, bounds: &Rect, axis: usize, way: i32) -> Result<Option<Pattern>> {
    let (mut edge, outer) = (corners(bounds), usize::from(way > 0));
    edge[1 - outer][axis] = edge[outer][axis].clone();
    let Rect { x, y, .. } = pattern.cropped(&between(edge))?.bounds().expect("the box touches a cell");
    let Some(mut ship) = cluster(pattern, &[x, y], 2 * pattern.automaton().range() as i64)? else { return Ok(None) };
    let found = ship.period(LONGEST_SHIP_PERIOD, |_| {})?.filter(|found| found.kind == PeriodKind::Spaceship);
    Ok(found.is_some_and(|found| [found.dx, found.dy][axis].clone() * way > BigInt::ZERO).then_some(ship))
}
