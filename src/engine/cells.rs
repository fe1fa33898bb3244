//! The stored cells in whatever form an engine has them: to read, and to copy into another form.

use crate::error::Result;
use crate::kernel::census::population;
use crate::kernel::{Isa, SQUARE_SIDE};
use crate::memory::{Budget, Buffer};
use crate::model::grid::{BLOCK_SIDE, Grid, blocks_over};
use crate::model::topology::{Rect, Shift, Topology, moved};
use crate::quadtree::{Store, Tree};
use crate::tiles::Tiles;
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// Bitmaps and tiles reckon in 64 bits, and so does a tree up to this level. Such coordinates are *near* ones.
pub(super) const NEAR_LEVEL: u32 = 60;

pub(super) static NO_SHIFT: Shift = [BigInt::ZERO, BigInt::ZERO];

/// The north-west cell of a cell's block. A tree that is moved by whole blocks keeps its leaves.
pub(super) fn block_corner(cell: [BigInt; 2]) -> Shift {
    cell.map(|at| at & -BigInt::from(BLOCK_SIDE))
}

#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub form: Form<'a>,
    /// Where the form's own (0, 0) is. On a finite grid that is (0, 0).
    pub origin: &'a Shift,
}

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    /// One for each layer.
    Trees(&'a Store, &'a [Tree]),
    /// One for each layer, and their north-west cell.
    Bitmaps(&'a [Grid], [i64; 2]),
    Tiles(&'a Tiles),
}

impl<'a> Cells<'a> {
    pub fn new(form: Form<'a>) -> Self {
        Self { form, origin: &NO_SHIFT }
    }

    pub fn populations(self, isa: Isa) -> Vec<BigUint> {
        match self.form {
            Form::Trees(store, layers) => layers.iter().map(|&layer| store.population(layer)).collect(),
            Form::Bitmaps(layers, _) => layers.iter().map(|layer| population(layer, isa).into()).collect(),
            Form::Tiles(tiles) => vec![tiles.population().into()],
        }
    }

    pub fn bounds(self) -> Option<Rect> {
        let mut bounds = match self.form {
            Form::Trees(store, layers) => store.bounds_of_all(layers),
            Form::Bitmaps(layers, corner) => {
                let placed = |spans| Rect::of_spans(moved(spans, corner));
                layers.iter().filter_map(Grid::bounds).map(placed).reduce(|all, next| all.union(&next))
            }
            Form::Tiles(tiles) => tiles.bounds().map(Rect::of_spans),
        }?;
        bounds.x += &self.origin[0];
        bounds.y += &self.origin[1];
        Some(bounds)
    }

    /// The layer that has a cell.
    pub fn layer_at(self, cell: &[BigInt; 2]) -> Option<usize> {
        let cell = self.own(cell);
        match self.form {
            Form::Trees(store, layers) => layers.iter().position(|&layer| store.is_alive(layer, &cell)),
            Form::Bitmaps(layers, [left, top]) => {
                let [x, y] = near(&cell)?;
                layers.iter().position(|layer| layer.bits(x - left, y - top) & 1 == 1)
            }
            Form::Tiles(tiles) => (tiles.read::<1>(near(&cell)?)[0] & 1 == 1).then_some(0),
        }
    }

    /// A cell in the form's own coordinates.
    fn own(self, cell: &[BigInt; 2]) -> [BigInt; 2] {
        [0, 1].map(|axis| &cell[axis] - &self.origin[axis])
    }

    /// A small rectangle of each layer. Trees must have no cells outside it.
    pub fn excerpt(self, corner: &[BigInt; 2], sides: [usize; 2]) -> Result<Vec<Grid>> {
        // Any other place where there are no cells is as good as a far one.
        let corner = near(&self.own(corner)).unwrap_or([4 << NEAR_LEVEL; 2]);
        match self.form {
            Form::Tiles(tiles) => Ok(vec![tiles.excerpt(corner, sides)]),
            _ => self.bitmaps(corner, sides, &Budget::NONE),
        }
    }

    /// The same cells as trees of a store.
    pub fn plant(self, store: &mut Store) -> Result<Vec<Tree>> {
        let near = match self.form {
            Form::Trees(own, layers) => crate::quadtree::Frozen::new(own, layers, store.budget())?.thaw(store)?,
            Form::Bitmaps(layers, corner) => {
                layers.iter().map(|layer| store.plant(layer, corner)).collect::<Result<_>>()?
            }
            Form::Tiles(tiles) => {
                let mut blocks = Buffer::collect(tiles.occupied().flat_map(blocks_over), store.budget())?;
                blocks.sort_unstable();
                blocks.as_vec().dedup();
                vec![store.plant_blocks(blocks, &|corner| tiles.read(corner))?]
            }
        };
        near.into_iter().map(|tree| store.translate(tree, self.origin)).collect()
    }

    /// Each layer as a bitmap whose north-west cell is at `corner`, in near coordinates. It must hold all the cells.
    pub fn bitmaps(self, corner: [i64; 2], sides: [usize; 2], budget: &Budget) -> Result<Vec<Grid>> {
        let layers = match self.form {
            Form::Bitmaps(layers, _) => layers.len(),
            Form::Trees(_, layers) => layers.len(),
            Form::Tiles(_) => 1,
        };
        let mut grids = Grid::layers(layers, sides, budget)?;
        grids.iter_mut().enumerate().for_each(|(layer, grid)| self.paint(layer, grid, corner));
        Ok(grids)
    }

    /// Draws a layer on an empty bitmap, as for [`Self::bitmaps`].
    pub fn paint(self, layer: usize, grid: &mut Grid, corner: [i64; 2]) {
        match self.form {
            Form::Trees(store, layers) => store.paint(layers[layer], grid, corner),
            Form::Bitmaps(layers, own) => layers[layer].crop_into([0, 1].map(|axis| corner[axis] - own[axis]), grid),
            Form::Tiles(tiles) => tiles.paint(grid, corner),
        }
    }

    /// The one layer as tiles, in near coordinates.
    pub fn tiles(self, topology: Topology, budget: &Budget) -> Result<Tiles> {
        let mut tiles = Tiles::new(topology, budget)?;
        let mut paste = |corner: [i64; 2], rows: &[u64]| {
            if rows.iter().fold(0, |any, row| any | row) == 0 { Ok(()) } else { tiles.paste(corner, rows) }
        };
        match self.form {
            Form::Trees(store, layers) => store.for_each_leaf(layers[0], &mut |square, corner| {
                paste(corner, &std::array::from_fn::<_, SQUARE_SIDE, _>(|y| square.row(y).into()))
            }),
            Form::Bitmaps(layers, corner) => tiles.paste_grid(&layers[0], corner),
            Form::Tiles(own) => own
                .occupied()
                .flat_map(blocks_over)
                .try_for_each(|corner| paste(corner, &own.read::<BLOCK_SIDE>(corner))),
        }?;
        Ok(tiles)
    }
}

fn near(cell: &[BigInt; 2]) -> Option<[i64; 2]> {
    let near = |at: &BigInt| at.to_i64().filter(|_| at.bits() <= u64::from(NEAR_LEVEL) + 1);
    Some([near(&cell[0])?, near(&cell[1])?])
}
