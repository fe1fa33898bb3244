use super::{ORIGIN, TEXT_LEVEL};
use crate::error::Result;
use crate::format::Saved;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::memory::{Budget, Buffer, Notes};
use crate::model::topology::Rect;
use crate::quadtree::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Store, Tree};
use num_bigint::BigInt;
use num_traits::Zero;
use std::io::Write;

/// The number of a line, or 0 for an empty square.
type Number = u32;

const DEEPEST_RECURSION: Level = 64;

/// Moves a centred tree one row north as it goes, without making nodes: a file must be writable when memory has run
/// out. For that reason too, its maps are outside the limit.
struct Writer<'a> {
    out: &'a mut dyn Write,
    store: &'a Store,
    /// The rows by which the tree moves north.
    raise: usize,
    /// The line of each square, given the one south of it.
    raised: Notes<[NodeId; 2], Number>,
    leaves: Notes<[u8; 8], Number>,
    nodes: Notes<[Number; 4], Number>,
}

pub fn write(out: &mut dyn Write, saved: &Saved) -> Result<()> {
    let (tree, store) = (saved.two_state()?, saved.store);
    writeln!(out, "[M2] (lifeleap {})\n#R {}", env!("CARGO_PKG_VERSION"), saved.rule())?;
    if !saved.generation.is_zero() {
        writeln!(out, "#G {}", saved.generation)?;
    }
    saved.about.write(out, ["#N", "#O", "#C"])?;
    assert!(tree.is_centred() || tree.origin == ORIGIN, "only this format gives a tree an origin");
    let mut writer = Writer {
        out,
        store,
        raise: usize::from(tree.is_centred()),
        raised: Notes::new(&Budget::NONE),
        leaves: Notes::new(&Budget::NONE),
        nodes: Notes::new(&Budget::NONE),
    };
    let (grid, level) = sixteenths(store, tree);
    let at = |x: usize, y: usize| grid.get(4 * y + x).copied().unwrap_or_else(|| store.known_empty(level));
    writer.write_upwards(
        (0..16).map(|index| [at(index % 4, index / 4), at(index % 4, index / 4 + 1)]).collect(),
        level,
    )?;
    writer.node(level + 2, |writer, outer| {
        writer.node(level + 1, |writer, inner| {
            let (x, y) = (outer % 2 * 2 + inner % 2, outer / 2 * 2 + inner / 2);
            writer.square([at(x, y), at(x, y + 1)], level)
        })
    })?;
    Ok(())
}

/// A 4 x 4 grid, in reading order, and the level of its squares. The middle four are just large enough for the cells
/// when centred, so the file does not depend on the tree's origin.
fn sixteenths(store: &Store, tree: Tree) -> ([NodeId; 16], Level) {
    let reach = |bounds: Rect| {
        let (start, end) = (
            bounds.start().map(|at| (-at - 1u32).max(BigInt::ZERO)),
            bounds.end().map(|at| (at - 1u32).max(BigInt::ZERO)),
        );
        start.iter().chain(&end).map(BigInt::bits).max().unwrap_or(0) as Level
    };
    let level =
        if tree.is_centred() { tree.level - 1 } else { store.bounds(tree).map_or(0, reach).max(BLOCK_LEVEL - 1) };
    let mut middle = store.quadrants(tree.id);
    let grid = if tree.level == level + 1 {
        [0, 1, 2, 3].map(|outer| {
            Quad([0, 1, 2, 3].map(|inner| if outer + inner == 3 { middle.0[outer] } else { store.known_empty(level) }))
        })
    } else {
        (level + 2..tree.level).for_each(|_| middle = Quad::within(&store.sixteenths(middle), 1, 1));
        store.sixteenths(middle)
    };
    (std::array::from_fn(|at| grid[at / 8 * 2 + at % 4 / 2].0[at / 4 % 2 * 2 + at % 2]), level)
}

impl Writer<'_> {
    /// Writes the squares of each level above [`DEEPEST_RECURSION`], lowest first, so that none recurses deeper.
    fn write_upwards(&mut self, pairs: Vec<[NodeId; 2]>, top: Level) -> Result<()> {
        let mut levels: Vec<(Level, Buffer<_>)> = Vec::new();
        for level in (DEEPEST_RECURSION..top).rev() {
            // In the order met: that of the ids depends on how the tree was made, and the file must not.
            let (mut met, mut below) = (Notes::new(&Budget::NONE), Buffer::new(&Budget::NONE));
            for pair in
                levels.last().map_or(&pairs[..], |(_, above)| above).iter().flat_map(|&pair| self.quadrants(pair))
            {
                if met.insert(pair, ())?.is_none() {
                    below.push(pair)?;
                }
            }
            levels.push((level, below));
        }
        let mut upwards = levels.into_iter().rev();
        upwards.try_for_each(|(level, pairs)| pairs.iter().try_for_each(|&pair| self.square(pair, level).map(drop)))
    }

    /// Each quadrant of a square, with the one south of it.
    fn quadrants(&self, pair: [NodeId; 2]) -> [[NodeId; 2]; 4] {
        let [Quad([nw, ne, sw, se]), Quad([below_west, below_east, ..])] = pair.map(|id| self.store.quadrants(id));
        [[nw, sw], [ne, se], [sw, below_west], [se, below_east]]
    }

    /// Writes a square as it is when raised, which may take the first row of the square below.
    fn square(&mut self, pair: [NodeId; 2], level: Level) -> Result<Number> {
        if pair.iter().all(|&id| self.store.is_empty(id, level)) {
            return Ok(0);
        }
        if let Some(&known) = self.raised.get(&pair) {
            return Ok(known);
        }
        let number = if level == LEAF_LEVEL {
            self.leaf(pair)?
        } else {
            let pairs = self.quadrants(pair);
            self.node(level, |writer, quadrant| writer.square(pairs[quadrant], level - 1))?
        };
        self.raised.insert(pair, number)?;
        Ok(number)
    }

    #[inline(never)]
    fn leaf(&mut self, pair: [NodeId; 2]) -> Result<Number> {
        let cells = Square::from_rows(|y| {
            self.store.square(pair[(y + self.raise) / SQUARE_SIDE]).row((y + self.raise) % SQUARE_SIDE)
        });
        self.part(&cells, LEAF_LEVEL, [0, 0])
    }

    /// Writes the part of a leaf that has this level and north-west cell.
    fn part(&mut self, cells: &Square, level: Level, [x, y]: [usize; 2]) -> Result<Number> {
        if level > TEXT_LEVEL {
            let corner = |quadrant: usize| [x + ((quadrant % 2) << (level - 1)), y + ((quadrant / 2) << (level - 1))];
            return self.node(level, |writer, quadrant| writer.part(cells, level - 1, corner(quadrant)));
        }
        let rows: [u8; 8] = std::array::from_fn(|row| (cells.row(y + row) >> x) as u8);
        let Some(last) = rows.iter().rposition(|&row| row != 0) else { return Ok(0) };
        if let Some(&known) = self.leaves.get(&rows) {
            return Ok(known);
        }
        let spell = |&row: &u8| {
            (0..8 - row.leading_zeros()).map(move |x| if row >> x & 1 == 1 { '*' } else { '.' }).chain(['$'])
        };
        writeln!(self.out, "{}", rows[..=last].iter().flat_map(spell).collect::<String>())?;
        self.leaves.insert(rows, self.lines() + 1)?;
        Ok(self.lines())
    }

    fn node(&mut self, level: Level, mut quadrant: impl FnMut(&mut Self, usize) -> Result<Number>) -> Result<Number> {
        let mut quadrants = [0; 4];
        for (index, number) in quadrants.iter_mut().enumerate() {
            *number = quadrant(self, index)?;
        }
        self.line(level, quadrants)
    }

    #[inline(never)]
    fn line(&mut self, level: Level, quadrants @ [nw, ne, sw, se]: [Number; 4]) -> Result<Number> {
        if let Some(&known) = if quadrants == [0; 4] { Some(&0) } else { self.nodes.get(&quadrants) } {
            return Ok(known);
        }
        writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?;
        self.nodes.insert(quadrants, self.lines() + 1)?;
        Ok(self.lines())
    }

    fn lines(&self) -> Number {
        (self.leaves.len() + self.nodes.len()) as Number
    }
}
