//! A copy of some layers of cells over an area, whose memory serves one area after another.
//!
//! It is kept in columns of 64 cells with a word for each row, as a tile is. So cells come and go a vector at a time.

use super::vector::{LANES, Vector};
use crate::model::area::Area;

/// It may also hold cells that lie a little beyond its area.
#[derive(Debug, Default)]
pub(crate) struct Cutout {
    area: Area,
    columns: usize,
    /// The words of a column. A vector can stick out at either end.
    pitch: usize,
    /// By layer, then by column, then by row.
    words: Vec<u64>,
}

impl Cutout {
    /// Makes it an area with no cells.
    #[inline]
    pub fn clear(&mut self, area: Area, layers: usize) {
        let [width, height] = area.sides();
        (self.area, self.columns, self.pitch) = (area, width.div_ceil(64), height + 2 * LANES);
        self.words.clear();
        self.words.reserve_exact(layers * self.layer_words());
        self.words.resize(layers * self.layer_words(), 0);
    }

    /// The words from one layer to the next.
    #[inline(always)]
    pub fn layer_words(&self) -> usize {
        self.columns * self.pitch
    }

    /// Where the first layer has the 64 cells from one eastwards: up to two words, and the bit of the first one there.
    #[inline(always)]
    fn place(&self, [x, y]: [i64; 2]) -> ([Option<usize>; 2], u32) {
        let (x, row) = (x - self.area.start[0], (y - self.area.start[1] + LANES as i64) as usize);
        let word = |column: i64| ((column as usize) < self.columns).then(|| column as usize * self.pitch + row);
        ([word(x >> 6), word((x >> 6) + 1)], (x & 63) as u32)
    }

    /// The words from that of a cell of the first layer, which is the first of its column.
    #[inline(always)]
    pub fn words_from(&self, cell: [i64; 2]) -> &[u64] {
        &self.words[self.place(cell).0[0].expect("it is in the area")..]
    }

    #[inline(always)]
    pub fn words_from_mut(&mut self, cell: [i64; 2]) -> &mut [u64] {
        let first = self.place(cell).0[0].expect("it is in the area");
        &mut self.words[first..]
    }

    /// Eight rows of 64 cells of a layer, from a north-west one. Some of those rows are the area's.
    #[inline(always)]
    pub fn get<V: Vector>(&self, layer: usize, corner: [i64; 2]) -> V {
        let (([west, east], bit), words) = (self.place(corner), &self.words[layer * self.layer_words()..]);
        let mut cells = V::splat(0);
        if let Some(at) = west {
            cells = V::load(words[at..].first_chunk().expect("it is in a column")).shr(bit);
        }
        if let Some(at) = east {
            cells = cells.or(V::load(words[at..].first_chunk().expect("it is in a column")).shl(64 - bit));
        }
        cells
    }

    /// The reverse, which adds to the cells that are there.
    #[inline(always)]
    pub fn add<V: Vector>(&mut self, layer: usize, corner: [i64; 2], cells: V) {
        let (([west, east], bit), first) = (self.place(corner), layer * self.layer_words());
        for (at, cells) in [(west, cells.shl(bit)), (east, cells.shr(64 - bit))] {
            if let Some(at) = at {
                let words = self.words[first + at..].first_chunk_mut().expect("it is in a column");
                *words = cells.or(V::load(words)).words();
            }
        }
    }

    /// The same for one row.
    #[inline]
    pub fn add_row(&mut self, layer: usize, cell: [i64; 2], cells: u64) {
        let ((words, bit), first) = (self.place(cell), layer * self.layer_words());
        for (at, cells) in words.into_iter().zip([cells << bit, cells.unbounded_shr(64 - bit)]) {
            at.into_iter().for_each(|at| self.words[first + at] |= cells);
        }
    }

    /// An area around the cells that it has in its own.
    pub fn bounds(&self) -> Option<Area> {
        let ([left, top], height) = (self.area.start, self.area.sides()[1]);
        let columns = self.words.chunks(self.pitch).enumerate().filter_map(|(number, words)| {
            let (words, x) = (&words[LANES..][..height], left + 64 * (number % self.columns) as i64);
            let any = Some(words.iter().fold(0, |any, word| any | word)).filter(|&any| any != 0)?;
            let (first, last) = (words.iter().position(|&word| word != 0)?, words.iter().rposition(|&word| word != 0)?);
            let start = [x + i64::from(any.trailing_zeros()), top + first as i64];
            Some(Area { start, end: [x + i64::from(any.ilog2()) + 1, top + last as i64 + 1] })
        });
        columns.reduce(Area::hull)
    }
}
