//! The arithmetic of cells and rectangles that the viewer and the pictures share.

use lifeleap::{BigInt, BigUint, Rect, parse_steps};

pub type Cell = [BigInt; 2];

/// Written as steps are, perhaps after a minus sign.
pub fn parse_coordinate(text: &str) -> lifeleap::Result<BigInt> {
    match text.trim().strip_prefix('-') {
        Some(magnitude) => parse_steps(magnitude).map(|magnitude| -BigInt::from(magnitude)),
        None => parse_steps(text).map(BigInt::from),
    }
}

/// Its north-west cell and its south-east one.
pub fn corners(Rect { x, y, width, height, .. }: &Rect) -> [Cell; 2] {
    [[x.clone(), y.clone()], [x + BigInt::from(width.clone()) - 1, y + BigInt::from(height.clone()) - 1]]
}

/// The least rectangle that holds two cells.
pub fn between(cells: [Cell; 2]) -> Rect {
    let [one, other] = cells.map(|[x, y]| Rect::new(x, y, 1u32, 1u32));
    one.union(&other)
}

/// Of two middle columns or rows it takes the later, as a grid's cell (0, 0) does.
pub fn centre(area: &Rect) -> Cell {
    [&area.x + BigInt::from(&area.width / 2u32), &area.y + BigInt::from(&area.height / 2u32)]
}

pub fn moved(area: &Rect, [dx, dy]: &Cell) -> Rect {
    Rect::new(&area.x + dx, &area.y + dy, area.width.clone(), area.height.clone())
}

pub fn grown(area: &Rect, margin: &BigUint) -> Rect {
    let back = BigInt::from(margin.clone());
    Rect::new(&area.x - &back, &area.y - &back, &area.width + 2u32 * margin, &area.height + 2u32 * margin)
}

/// The move from one cell to another.
pub fn shift(from: &Cell, to: &Cell) -> Cell {
    [0, 1].map(|axis| &to[axis] - &from[axis])
}
