//! The geometry that selections and floating patterns share: turning a box, and laying one pattern over another.

use crate::rectangles::{between, corners, shift};
use anyhow::Result;
use lifeleap::{BigInt, Operation, Pattern, Rect, Topology, Transform};

/// Returns `area` turned or flipped about cell (0, 0).
pub(super) fn transformed_box(area: &Rect, transform: Transform) -> Rect {
    between(corners(area).map(|cell| transform.apply(cell)))
}

/// Returns `area` turned or flipped about its own centre. Where that would put it half a cell off, the move is rounded
/// towards zero, so that a second quarter turn puts the box back where it was.
pub(super) fn transformed_in_place(area: &Rect, transform: Transform) -> Rect {
    let Rect { width, height, .. } = transformed_box(area, transform);
    let slack = (BigInt::from(area.width.clone()) - BigInt::from(width.clone())) / 2;
    Rect::new(&area.x + &slack, &area.y - &slack, width, height)
}

/// Lays the live cells of `cells` over `field`. On a torus, those that hang over an edge wrap round to the other side.
pub(super) fn stamp(field: &mut Pattern, cells: &Pattern) -> Result<()> {
    let wrapped = match (field.topology(), cells.bounds()) {
        (torus @ Topology::Torus(_), Some(wanted)) if torus.clip(&wanted).as_ref() != Some(&wanted) => {
            // Putting the cells on the torus centres them there. Moving them back to their place then wraps them.
            let mut centred = cells.try_clone()?;
            centred.set_topology(torus)?;
            let [dx, dy] = shift(&corners(&centred.bounds().expect("it has cells"))[0], &corners(&wanted)[0]);
            Some(centred.moved(dx, dy)?)
        }
        _ => None,
    };
    let cells = wrapped.as_ref().unwrap_or(cells);
    // With several states, the cells beneath are cleared first, so that the new cells keep their own states.
    if field.automaton().states() > 2 {
        *field = field.combined(Operation::Minus, cells)?;
    }
    *field = field.combined(Operation::Or, cells)?;
    Ok(())
}
