//! The stored cells in whatever form an engine has them: to read, and to copy into another form.

use crate::base::error::Result;
use crate::base::memory::{Budget, Buffer};
use crate::engines::tiles::Tiles;
use crate::kernel::SQUARE_SIDE;
use crate::kernel::census::populations;
use crate::model::area::Area;
use crate::model::automaton::Coding;
use crate::model::grid::{Grid, blocks_over};
use crate::model::isa::Isa;
use crate::model::topology::{Rect, Shift, Spans, moved};
use crate::quadtree::{Store, Tree};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// Bitmaps and tiles reckon in 64 bits, and so does a tree up to this level. Such coordinates are *near* ones.
pub(super) const NEAR_LEVEL: u32 = 60;

pub(super) static NO_SHIFT: Shift = [BigInt::ZERO, BigInt::ZERO];

#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub form: Form<'a>,
    /// Where the form's own (0, 0) is. On a finite grid that is (0, 0).
    pub origin: &'a Shift,
}

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    /// One for each layer, aligned.
    Trees(&'a Store, &'a [Tree]),
    /// One for each layer, and their north-west cell.
    Bitmaps(&'a [Grid], [i64; 2]),
    Tiles(&'a Tiles),
}

impl<'a> Cells<'a> {
    pub fn new(form: Form<'a>) -> Self {
        Self { form, origin: &NO_SHIFT }
    }

    pub fn layers(self) -> usize {
        match self.form {
            Form::Trees(_, layers) => layers.len(),
            Form::Bitmaps(layers, _) => layers.len(),
            Form::Tiles(tiles) => tiles.layers(),
        }
    }

    /// Of state 1, state 2 and so on.
    pub fn populations(self, coding: Coding, isa: Isa) -> Vec<BigUint> {
        match self.form {
            Form::Trees(store, layers) => store.populations(layers, coding, isa),
            Form::Bitmaps(layers, _) => populations(layers, coding, isa).into_iter().map(BigUint::from).collect(),
            Form::Tiles(tiles) => tiles.populations().into_iter().map(BigUint::from).collect(),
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

    pub fn state_at(self, cell: &[BigInt; 2], coding: Coding) -> u8 {
        let cell = self.own(cell);
        match (self.form, near(&cell)) {
            (Form::Trees(store, layers), _) => coding.state(|layer| store.is_alive(layers[layer], &cell)),
            (_, None) => 0,
            (Form::Bitmaps(layers, [left, top]), Some([x, y])) => {
                coding.state(|layer| layers[layer].bits(x - left, y - top) & 1 == 1)
            }
            (Form::Tiles(tiles), Some(cell)) => coding.state(|layer| tiles.read::<1>(layer, cell)[0] & 1 == 1),
        }
    }

    /// A cell in the form's own coordinates.
    pub fn own(self, cell: &[BigInt; 2]) -> [BigInt; 2] {
        [0, 1].map(|axis| &cell[axis] - &self.origin[axis])
    }

    /// A small rectangle of each layer. Trees must have no cells outside it.
    pub fn excerpt(self, corner: &[BigInt; 2], sides: [usize; 2], budget: &Budget) -> Result<Vec<Grid>> {
        // Any other place where there are no cells is as good as a far one.
        let corner = near(&self.own(corner)).unwrap_or([4 << NEAR_LEVEL; 2]);
        match self.form {
            Form::Tiles(tiles) => {
                let mut grids = Grid::layers(self.layers(), sides, budget)?;
                grids.iter_mut().enumerate().for_each(|(layer, grid)| tiles.excerpt(layer, corner, grid));
                Ok(grids)
            }
            _ => self.bitmaps(corner, sides, budget),
        }
    }

    /// The same cells as trees of a store.
    pub fn plant(self, store: &mut Store) -> Result<Vec<Tree>> {
        let near = match self.form {
            Form::Trees(own, layers) => store.import(own, layers)?,
            Form::Bitmaps(layers, corner) => {
                layers.iter().map(|layer| store.plant(layer, corner)).collect::<Result<_>>()?
            }
            Form::Tiles(tiles) => {
                let plant = |layer| {
                    store.plant_blocks(blocks(tiles.occupied(), store.budget())?, &|corner| tiles.read(layer, corner))
                };
                (0..tiles.layers()).map(plant).collect::<Result<_>>()?
            }
        };
        let layers = near.into_iter().map(|tree| store.translate(tree, self.origin)).collect::<Result<Vec<_>>>()?;
        store.aligned(&layers)
    }

    /// Each layer as a bitmap whose north-west cell is at `corner`, in near coordinates. It must hold all the cells.
    pub fn bitmaps(self, corner: [i64; 2], sides: [usize; 2], budget: &Budget) -> Result<Vec<Grid>> {
        let mut grids = Grid::layers(self.layers(), sides, budget)?;
        grids.iter_mut().enumerate().for_each(|(layer, grid)| self.paint(layer, grid, corner));
        Ok(grids)
    }

    /// Draws a layer on an empty bitmap, as for [`Self::bitmaps`].
    pub fn paint(self, layer: usize, grid: &mut Grid, corner: [i64; 2]) {
        match self.form {
            Form::Trees(store, layers) => store.paint(layers[layer], grid, corner),
            Form::Bitmaps(layers, own) => layers[layer].crop_into([0, 1].map(|axis| corner[axis] - own[axis]), grid),
            Form::Tiles(tiles) => tiles.paint(layer, grid, corner),
        }
    }

    /// Puts them into empty tiles, in near coordinates.
    pub fn fill(self, tiles: &mut Tiles) -> Result<()> {
        match self.form {
            Form::Bitmaps([grid], corner) if tiles.is_one_plane() => tiles.paste_grid(grid, corner),
            _ => (0..self.layers())
                .try_for_each(|layer| self.for_each_part(layer, &mut |corner, rows| tiles.paste(layer, corner, rows))),
        }
    }

    /// Visits some rows of up to 64 cells, with their north-west one, until all of a layer has been seen. No part is
    /// empty.
    pub fn for_each_part(self, layer: usize, visit: &mut impl FnMut([i64; 2], &[u64]) -> Result<()>) -> Result<()> {
        let mut visit = |corner: [i64; 2], rows: &[u64]| {
            if rows.iter().fold(0, |any, row| any | row) == 0 { Ok(()) } else { visit(corner, rows) }
        };
        match self.form {
            Form::Trees(store, layers) => store.for_each_leaf(layers[layer], &mut |square, corner| {
                visit(corner, &std::array::from_fn::<_, SQUARE_SIDE, _>(|y| square.row(y).into()))
            }),
            Form::Bitmaps(layers, [left, top]) => blocks_over(Area::new([0; 2], layers[layer].sides()).spans())
                .try_for_each(|[x, y]| visit([left + x, top + y], &layers[layer].block([x, y]))),
            Form::Tiles(tiles) => tiles.for_each_tile(layer, visit),
        }
    }
}

/// The north-west cell of each block that overlaps any of some areas.
fn blocks(areas: impl Iterator<Item = Spans>, budget: &Budget) -> Result<Buffer<[i64; 2]>> {
    let mut blocks = Buffer::collect(areas.flat_map(blocks_over), budget)?;
    blocks.sort_unstable();
    blocks.as_vec().dedup();
    Ok(blocks)
}

pub(super) fn near(cell: &[BigInt; 2]) -> Option<[i64; 2]> {
    let near = |at: &BigInt| at.to_i64().filter(|_| at.bits() <= u64::from(NEAR_LEVEL) + 1);
    Some([near(&cell[0])?, near(&cell[1])?])
}
