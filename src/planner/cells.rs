//! A view of the stored cells in whatever form an engine has them, to read them or to copy them into another form.
//!
//! A pattern may be any distance from (0, 0), but bitmaps and tiles count in 64 bits. So each form has *local*
//! coordinates, which are measured from an origin that is a big integer. Coordinates that fit in 64 bits with room to
//! spare are called *near*.

use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use crate::engines::tiles::Tiles;
use crate::kernel::SQUARE_SIDE;
use crate::kernel::counts::populations;
use crate::model::bitmap::{Bitmap, blocks_over};
use crate::model::isa::Isa;
use crate::model::rect::{Rect, Shift, Spans, moved};
use crate::model::rect64::Rect64;
use crate::model::states::LayerCoding;
use crate::quadtree::{Store, Tree};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// The highest level of a tree whose coordinates are all near.
pub(super) const NEAR_LEVEL: u32 = 60;

pub(super) static NO_SHIFT: Shift = [BigInt::ZERO, BigInt::ZERO];

/// The stored cells of whichever engine has them.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub form: Form<'a>,
    /// The place on the grid of the local (0, 0). On a finite grid it is always (0, 0).
    pub origin: &'a Shift,
}

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    /// A tree for each layer, all of the same level and origin.
    Trees(&'a Store, &'a [Tree]),
    /// A bitmap for each layer, and the local coordinates of their north-west cell.
    Bitmaps(&'a [Bitmap], [i64; 2]),
    Tiles(&'a Tiles),
}

impl<'a> Cells<'a> {
    /// Returns a view whose local coordinates are those of the grid.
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

    /// Returns the number of cells in state 1, in state 2, and so on.
    pub fn populations(self, coding: LayerCoding, isa: Isa) -> Vec<BigUint> {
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
                layers.iter().filter_map(Bitmap::bounds).map(placed).reduce(|all, next| all.union(&next))
            }
            Form::Tiles(tiles) => tiles.bounds().map(Rect::of_spans),
        }?;
        bounds.x += &self.origin[0];
        bounds.y += &self.origin[1];
        Some(bounds)
    }

    pub fn state_at(self, cell: &[BigInt; 2], coding: LayerCoding) -> u8 {
        let cell = self.to_local(cell);
        match (self.form, near(&cell)) {
            (Form::Trees(store, layers), _) => coding.state(|layer| store.is_alive(layers[layer], &cell)),
            (_, None) => 0,
            (Form::Bitmaps(layers, [left, top]), Some([x, y])) => {
                coding.state(|layer| layers[layer].bits(x - left, y - top) & 1 == 1)
            }
            (Form::Tiles(tiles), Some(cell)) => coding.state(|layer| tiles.read::<1>(layer, cell)[0] & 1 == 1),
        }
    }

    /// Converts the coordinates of `cell` from the grid's to local ones.
    pub fn to_local(self, cell: &[BigInt; 2]) -> [BigInt; 2] {
        [0, 1].map(|axis| &cell[axis] - &self.origin[axis])
    }

    /// Returns a bitmap of each layer of a small rectangle, whose north-west cell is at `corner` on the grid. If the
    /// cells are trees, they must have no live cell outside the rectangle.
    pub fn excerpt(self, corner: &[BigInt; 2], sides: [usize; 2], budget: &Budget) -> Result<Vec<Bitmap>> {
        // A rectangle that is not near is empty, so any other empty place can stand for it.
        let corner = near(&self.to_local(corner)).unwrap_or([4 << NEAR_LEVEL; 2]);
        match self.form {
            Form::Tiles(tiles) => {
                let mut bitmaps = Bitmap::layers(self.layers(), sides, budget)?;
                bitmaps.iter_mut().enumerate().for_each(|(layer, bitmap)| tiles.excerpt(layer, corner, bitmap));
                Ok(bitmaps)
            }
            _ => self.bitmaps(corner, sides, budget),
        }
    }

    /// Copies the cells into `store`, and returns a tree for each layer.
    pub fn to_trees(self, store: &mut Store) -> Result<Vec<Tree>> {
        let near = match self.form {
            Form::Trees(source, layers) => store.import(source, layers)?,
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

    /// Returns a bitmap of each layer, whose north-west cell is at the local coordinates `corner`. The bitmaps must be
    /// large enough for all the cells.
    pub fn bitmaps(self, corner: [i64; 2], sides: [usize; 2], budget: &Budget) -> Result<Vec<Bitmap>> {
        let mut grids = Bitmap::layers(self.layers(), sides, budget)?;
        grids.iter_mut().enumerate().for_each(|(layer, bitmap)| self.paint(layer, bitmap, corner));
        Ok(grids)
    }

    /// Draws one layer on `bitmap`, which must be empty and is placed as in [`Self::bitmaps`].
    pub fn paint(self, layer: usize, bitmap: &mut Bitmap, corner: [i64; 2]) {
        match self.form {
            Form::Trees(store, layers) => store.paint(layers[layer], bitmap, corner),
            Form::Bitmaps(layers, start) => {
                layers[layer].crop_into([0, 1].map(|axis| corner[axis] - start[axis]), bitmap)
            }
            Form::Tiles(tiles) => tiles.paint(layer, bitmap, corner),
        }
    }

    /// Copies the cells into `tiles`, which must be empty, at their local coordinates.
    pub fn fill(self, tiles: &mut Tiles) -> Result<()> {
        match self.form {
            Form::Bitmaps([bitmap], corner) if tiles.is_one_bitmap() => tiles.paste_bitmap(bitmap, corner),
            _ => (0..self.layers())
                .try_for_each(|layer| self.for_each_part(layer, &mut |corner, rows| tiles.paste(layer, corner, rows))),
        }
    }

    /// Calls `visit` with each non-empty part of a layer. A part is some rows of up to 64 cells, and comes with the
    /// local coordinates of its north-west cell.
    pub fn for_each_part(self, layer: usize, visit: &mut impl FnMut([i64; 2], &[u64]) -> Result<()>) -> Result<()> {
        let mut visit = |corner: [i64; 2], rows: &[u64]| {
            if rows.iter().fold(0, |any, row| any | row) == 0 { Ok(()) } else { visit(corner, rows) }
        };
        match self.form {
            Form::Trees(store, layers) => store.for_each_leaf(layers[layer], &mut |square, corner| {
                visit(corner, &std::array::from_fn::<_, SQUARE_SIDE, _>(|y| square.row(y).into()))
            }),
            Form::Bitmaps(layers, [left, top]) => blocks_over(Rect64::new([0; 2], layers[layer].sides()).spans())
                .try_for_each(|[x, y]| visit([left + x, top + y], &layers[layer].block([x, y]))),
            Form::Tiles(tiles) => tiles.for_each_tile(layer, visit),
        }
    }
}

/// Returns the north-west cell of each block that overlaps any of `areas`, sorted and without repeats.
fn blocks(areas: impl Iterator<Item = Spans>, budget: &Budget) -> Result<BudgetVec<[i64; 2]>> {
    let mut blocks = BudgetVec::collect(areas.flat_map(blocks_over), budget)?;
    blocks.sort_unstable();
    blocks.as_vec().dedup();
    Ok(blocks)
}

/// Returns `cell` as plain integers, or `None` if it is not near.
pub(super) fn near(cell: &[BigInt; 2]) -> Option<[i64; 2]> {
    let near = |at: &BigInt| at.to_i64().filter(|_| at.bits() <= u64::from(NEAR_LEVEL) + 1);
    Some([near(&cell[0])?, near(&cell[1])?])
}
