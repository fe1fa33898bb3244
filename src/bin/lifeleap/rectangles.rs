//! The arithmetic of cells and rectangles that the viewer and the pictures share.
//!
//! Coordinates are big integers, since a pattern may be far wider than 2^64 cells. x grows eastwards and y southwards.

use lifeleap::{BigInt, BigUint, Rect, parse_steps};

/// The x and y of a cell, or of a displacement.
pub type Cell = [BigInt; 2];

/// Parses a coordinate. It is written as a number of steps is, such as `1e30` or `2^10`, perhaps after a minus sign.
pub fn parse_coordinate(text: &str) -> lifeleap::Result<BigInt> {
    match text.trim().strip_prefix('-') {
        Some(magnitude) => parse_steps(magnitude).map(|magnitude| -BigInt::from(magnitude)),
        None => parse_steps(text).map(BigInt::from),
    }
}

/// Returns the north-west and south-east cells of a rectangle. Both are inside it.
pub fn corners(Rect { x, y, width, height, .. }: &Rect) -> [Cell; 2] {
    [[x.clone(), y.clone()], [x + BigInt::from(width.clone()) - 1, y + BigInt::from(height.clone()) - 1]]
}

/// Returns the smallest rectangle that holds both `cells`.
pub fn between(cells: [Cell; 2]) -> Rect {
    let [one, other] = cells.map(|[x, y]| Rect::new(x, y, 1u32, 1u32));
    one.union(&other)
}

/// Returns the middle cell of `area`. Of two middle columns or rows it takes the later, as a grid does for cell (0, 0).
pub fn centre(area: &Rect) -> Cell {
    [&area.x + BigInt::from(&area.width / 2u32), &area.y + BigInt::from(&area.height / 2u32)]
}

/// Returns `area` moved `dx` cells east and `dy` cells south.
pub fn moved(area: &Rect, [dx, dy]: &Cell) -> Rect {
    Rect::new(&area.x + dx, &area.y + dy, area.width.clone(), area.height.clone())
}

/// Returns `area` with `margin` more cells on every side.
pub fn grown(area: &Rect, margin: &BigUint) -> Rect {
    let back = BigInt::from(margin.clone());
    Rect::new(&area.x - &back, &area.y - &back, &area.width + 2u32 * margin, &area.height + 2u32 * margin)
}

/// Returns the displacement that takes the cell `from` to the cell `to`.
pub fn shift(from: &Cell, to: &Cell) -> Cell {
    [0, 1].map(|axis| &to[axis] - &from[axis])
}
