//! Finds the island that an active cell belongs to, by a flood fill.

use crate::model::bitmap::{Bitmap, set_bits};

/// An island wider or taller than this is a sign that the torus has not settled.
const LONGEST_SIDE: i64 = 250;

/// Returns the cell of `torus` at `[x, y]`, which may lie beyond its edges.
pub(super) fn wrap(torus: &Bitmap, [x, y]: [i64; 2]) -> (usize, usize) {
    let wrapped = |at: i64, side: i64| if (0..side).contains(&at) { at } else { at.rem_euclid(side) } as usize;
    (wrapped(x, torus.width() as i64), wrapped(y, torus.height() as i64))
}

/// Where an island lies. Its *box* is its bounding rectangle, with a margin of two cells.
pub(super) struct Outline {
    /// The island's cells, measured from the box's corner.
    pub cells: Vec<(usize, usize)>,
    /// The box's north-west corner on the torus.
    pub corner: [i64; 2],
    /// The island's cells as a bitmap of the box.
    pub shape: Bitmap,
}

/// Returns the island that holds the `active` cell (x, y), or `None` if it is too large or could meet itself around the
/// torus. After `None`, some cells of `active` have been cleared.
pub(super) fn outline(active: &mut Bitmap, x: usize, y: usize) -> Option<Outline> {
    let most = [active.width(), active.height()].map(|side| LONGEST_SIDE.min(side as i64 - 4));
    let mut cells = vec![[x as i64, y as i64]];
    let (mut low, mut high) = (cells[0], cells[0]);
    // Cells are cleared as they are found, and put back afterwards.
    active.set(x, y, false);
    let mut explored = 0;
    while let Some(&cell) = cells.get(explored) {
        explored += 1;
        for axis in 0..2 {
            (low[axis], high[axis]) = (low[axis].min(cell[axis]), high[axis].max(cell[axis]));
            if high[axis] - low[axis] >= most[axis] {
                return None;
            }
        }
        for y in cell[1] - 2..=cell[1] + 2 {
            let (left, row) = wrap(active, [cell[0] - 2, y]);
            let mut near = active.bits(left as i64, row as i64);
            if left + 5 > active.width() {
                near |= active.row(row)[0] << (active.width() - left);
            }
            for found in set_bits(near & 0b11111).map(|offset| [cell[0] - 2 + offset as i64, y]) {
                let (x, y) = wrap(active, found);
                active.set(x, y, false);
                cells.push(found);
            }
        }
    }
    let corner = low.map(|low| low - 2);
    let mut shape = Bitmap::new_unclaimed([0, 1].map(|axis| (high[axis] - low[axis]) as usize + 5));
    let within_box = cells.into_iter().map(|cell| {
        let (x, y) = wrap(active, cell);
        active.set(x, y, true);
        let (x, y) = ((cell[0] - corner[0]) as usize, (cell[1] - corner[1]) as usize);
        shape.set(x, y, true);
        (x, y)
    });
    Some(Outline { cells: within_box.collect(), corner, shape })
}
