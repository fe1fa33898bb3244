//! Finding the cells that merely travel: in which direction, and on which lanes. StreamLife uses this.
//!
//! Nothing here knows any spaceship by sight. A square *travels* at a velocity if stepping it for one period gives the
//! same cells, moved, everywhere that the outside cannot have affected. It then does the same in every later period,
//! since the rule is the same everywhere. So what is found is true under any rule, although under most rules nothing is
//! found.
//!
//! A *lane* is a line of cells along the direction of travel. Two streams never meet if their lanes are far enough
//! apart.

use crate::kernel::{Kernel, LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::{BLOCK_SIDE, Block, set_bits};
use crate::quadtree::Level;
use std::ops::Range;

/// The period that is tried, in generations. It suits Life's glider and its three common spaceships.
const PERIOD: usize = 4;
/// The directions in which the second stream goes. The first stream goes in the opposite ones.
const AXES: [[i32; 2]; 4] = [[1, 0], [0, 1], [1, 1], [-1, 1]];
/// The speeds that are tried, in cells for each period.
const SPEEDS: [i32; 2] = [1, 2];

/// Lanes are counted in groups of this many. Streams that differ only in the phases of their ships then mostly have the
/// same traffic, which is stored once.
const LANES_PER_GROUP: u32 = 4;
/// Cells with this many empty groups between them are over 16 lanes apart, which is at least 9 cells even on a
/// diagonal. Within a period each strays by at most 3 cells, so no cell ever has neighbours in both streams.
const SAFE_GAP: u32 = 4;
/// The number of a group has its axis in the bits from this one up. A square above `HIGHEST_LEVEL` has too many groups
/// for that, and is never said to travel.
const AXIS_SHIFT: u32 = 30;
const HIGHEST_LEVEL: Level = AXIS_SHIFT;
/// The most bands that fit in a leaf. If there are more, the nearest ones are merged.
const MOST_BANDS: usize = (SQUARE_SIDE - 2) / 2;

/// A set of velocities, with a bit for each of two streams, four axes and two speeds.
type Velocities = u32;
/// The velocities of each stream.
const STREAMS: [Velocities; 2] = [0x00ff, 0xff00];

/// Returns the velocities of both streams along one `axis`.
fn along(axis: usize) -> Velocities {
    0x0303 << (2 * axis)
}

/// Returns how far a cell moves in one period, at the velocity that has this bit number.
fn displacement(velocity: usize) -> [i32; 2] {
    AXES[velocity / 2 % 4].map(|way| way * SPEEDS[velocity % 2] * if velocity < 8 { -1 } else { 1 })
}

/// A range of groups of lanes that are in use: the first, and the one after the last.
type Band = [u32; 2];

/// The velocities at which a square travels, and the bands that it uses along their axes.
///
/// It is kept in a leaf, so that the store can memoise and collect it. The first row holds the velocities, the second
/// the number of bands, and the rest the bands in order.
#[derive(Clone, Copy)]
pub(super) struct Traffic<'a>(pub &'a LeafBitmap);

impl Traffic<'_> {
    fn velocities(self) -> Velocities {
        self.0.row(0)
    }

    fn bands(self) -> impl Iterator<Item = Band> {
        (1..=self.0.row(1) as usize).map(move |band| [self.0.row(2 * band), self.0.row(2 * band + 1)])
    }

    /// Returns whether two squares that lie in the same place each travel in a direction of their own stream, along one
    /// axis, and never meet.
    pub fn pass_each_other(streams: [Self; 2]) -> bool {
        let [first, second] = [0, 1].map(|stream| streams[stream].velocities() & STREAMS[stream]);
        let is_clear = |axis: usize| {
            let bands =
                |stream: usize| streams[stream].bands().filter(move |band| band[0] >> AXIS_SHIFT == axis as u32);
            bands(0).all(|a| bands(1).all(|b| a[1] + SAFE_GAP <= b[0] || b[1] + SAFE_GAP <= a[0]))
        };
        (0..AXES.len()).any(|axis| first & along(axis) != 0 && second & along(axis) != 0 && is_clear(axis))
    }

    /// Returns the traffic of a block, which it finds by stepping the block. `bands` is scratch space.
    pub fn of_block(block: [&LeafBitmap; 4], kernel: &Kernel, bands: &mut Vec<Band>) -> LeafBitmap {
        let [now, later] = [0, PERIOD as u32].map(|steps| kernel.step_whole_block(block, steps));
        let travels = |&velocity: &usize| {
            let ([dx, dy], inside) = (displacement(velocity), PERIOD..BLOCK_SIDE - PERIOD);
            let pairs = later[inside].iter().zip(&now[(PERIOD as i32 - dy) as usize..]);
            pairs.fold(0, |changed, (later, now)| changed | later ^ now.rotate_left(dx as u32)) << PERIOD
                >> (2 * PERIOD)
                == 0
        };
        let velocities = (0..16).filter(travels).fold(0, |all, velocity| all | 1 << velocity);
        bands.clear();
        for axis in (0..AXES.len()).filter(|&axis| velocities & along(axis) != 0) {
            let lanes = now.iter().enumerate().fold(0u128, |lanes, (y, &row)| {
                let row = u128::from(row);
                lanes | [u128::from(row != 0) << y, row, row << (BLOCK_SIDE - y), row << y][axis]
            });
            let groups = (0..u128::BITS / LANES_PER_GROUP).filter(|group| lanes >> (group * LANES_PER_GROUP) & 15 != 0);
            bands.extend(groups.map(|group| [group, group + 1].map(|group| group | (axis as u32) << AXIS_SHIFT)));
        }
        pack(velocities, bands)
    }

    /// Returns the traffic of a square of `level`, from that of its `nine` overlapping squares. They overlap enough for
    /// the whole square to travel if they all do. `bands` is scratch space.
    pub fn of_square(nine: [Self; 9], level: Level, bands: &mut Vec<Band>) -> LeafBitmap {
        let velocities = nine.iter().fold(!0, |all, square| all & square.velocities());
        if velocities == 0 || level > HIGHEST_LEVEL {
            return LeafBitmap::EMPTY;
        }
        let half = (1 << (level - 1)) / LANES_PER_GROUP;
        bands.clear();
        for [x, y] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            for band in nine[(2 * x + 6 * y) as usize].bands() {
                let axis = (band[0] >> AXIS_SHIFT) as usize;
                if velocities & along(axis) != 0 {
                    bands.push(band.map(|group| group + half * [y, x, x + 1 - y, x + y][axis]));
                }
            }
        }
        pack(velocities, bands)
    }
}

/// Merges the `bands` that are near each other, and returns the leaf that holds them and the `velocities`.
fn pack(velocities: Velocities, bands: &mut Vec<Band>) -> LeafBitmap {
    bands.sort_unstable();
    // No other stream could safely use a gap that is narrower than this.
    let mut gap = 2 * SAFE_GAP;
    loop {
        bands.dedup_by(|next, last| {
            let is_near = next[0] <= last[1].saturating_add(gap) && next[0] >> AXIS_SHIFT == last[0] >> AXIS_SHIFT;
            last[1] = last[1].max(if is_near { next[1] } else { 0 });
            is_near
        });
        if bands.len() <= MOST_BANDS {
            break;
        }
        gap *= 2;
    }
    let mut packed = LeafBitmap::EMPTY;
    let rows = [velocities, bands.len() as u32].into_iter().chain(bands.as_flattened().iter().copied());
    rows.enumerate().for_each(|(y, row)| *packed.row_mut(y) = row);
    packed
}

/// A block after 8, 12 and 16 generations. That shows, for each cell of its central leaf, whether the cell's
/// surroundings were travelling a period earlier. Two blocks therefore agree about a ship that lies across their
/// border.
pub(super) struct BlockHistory([Block; 3]);

impl BlockHistory {
    /// The cells between the edge of the block and its central leaf.
    const MARGIN: usize = SQUARE_SIDE / 2;
    /// A cell counts as travelling only if all the cells within this distance of it were.
    const AROUND: usize = 2;
    const CENTRE: Range<usize> = Self::MARGIN..Self::MARGIN + SQUARE_SIDE;

    pub fn of(block: [&LeafBitmap; 4], kernel: &Kernel) -> Self {
        Self([2, 1, 0].map(|ago| kernel.step_whole_block(block, (Self::MARGIN - ago * PERIOD) as u32)))
    }

    /// Returns the cells of the central leaf that have arrived at one of some `velocities`.
    fn travellers(&self, velocities: Velocities) -> [u32; SQUARE_SIDE] {
        const ROWS: usize = SQUARE_SIDE + 2 * BlockHistory::AROUND;
        let (Self([before, then, now]), mut cells) = (self, [0; SQUARE_SIDE]);
        if now[Self::CENTRE] == then[Self::CENTRE] {
            return cells;
        }
        for [dx, dy] in set_bits(velocities.into()).map(displacement) {
            let rows = |periods_ago: i32| ((Self::MARGIN - Self::AROUND) as i32 - periods_ago * dy) as usize..;
            let (then, before) = (&then[rows(1)][..ROWS], &before[rows(2)][..ROWS]);
            let strayed: [u64; ROWS] = std::array::from_fn(|y| then[y] ^ before[y].rotate_left(dx as u32));
            for (y, (cells, now)) in cells.iter_mut().zip(&now[Self::CENTRE]).enumerate() {
                let near = strayed[y..=y + 2 * Self::AROUND].iter().fold(0, |any, row| any | row);
                let near = (1..=Self::AROUND).fold(near, |wide, reach| wide | near << reach | near >> reach);
                *cells |= ((now & (then[y + Self::AROUND] & !near).rotate_left(dx as u32)) >> Self::MARGIN) as u32;
            }
        }
        cells
    }

    /// Splits the central leaf into the first stream and the second. Any split would give the right cells in the end,
    /// but this one lets the streams be advanced apart.
    pub fn sorted(&self) -> [LeafBitmap; 2] {
        let (now, second) = (&self.0[2][Self::CENTRE], self.travellers(STREAMS[1]));
        [LeafBitmap::from_rows(|y| (now[y] >> Self::MARGIN) as u32 ^ second[y]), LeafBitmap::from_rows(|y| second[y])]
    }

    /// Returns, for each stream, whether the central leaf has a ship that goes in one of its directions.
    pub fn streams(&self) -> [bool; 2] {
        const SMALLEST_SHIP: u32 = 4;
        STREAMS.map(|stream| self.travellers(stream).iter().map(|row| row.count_ones()).sum::<u32>() >= SMALLEST_SHIP)
    }
}
