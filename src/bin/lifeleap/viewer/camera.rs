//! Which cells lie beneath which characters.

use crate::boxes::{Cell, centre, corners};
use lifeleap::{BigInt, BigUint, Rect, Snapshot, Viewport};

/// The scales at which a dot of each kind is one cell. Each scale beyond the last kind doubles the dot's side.
const SINGLE: u32 = 1;
const HALF_BLOCKS: u32 = 2;
const BRAILLE: u32 = 3;
/// Closing in takes so many scales at once, so that what was the middle dot stays in view.
const CLOSING_PACE: u32 = 3;
/// Enough to show the widest pattern.
const FARTHEST: u32 = 4200;

/// How characters are divided into dots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Glyphs {
    /// Two characters side by side make one square dot.
    Wide,
    Single,
    HalfBlocks,
    Braille,
}

#[derive(Clone)]
pub struct Camera {
    pub centre: Cell,
    scale: u32,
    /// Columns and rows of characters.
    pub size: [u16; 2],
    /// A braille character has one colour for its eight dots, so several states go no further than half blocks.
    pub keeps_colours: bool,
}

impl Camera {
    pub fn new(keeps_colours: bool) -> Self {
        Self { centre: Default::default(), scale: 0, size: [0, 0], keeps_colours }
    }

    fn finest(&self) -> u32 {
        if self.keeps_colours { HALF_BLOCKS } else { BRAILLE }
    }

    pub fn glyphs(&self) -> Glyphs {
        [Glyphs::Wide, Glyphs::Single, Glyphs::HalfBlocks, Glyphs::Braille][self.scale.min(self.finest()) as usize]
    }

    /// The side of a dot is 2 to this power cells.
    pub fn zoom(&self) -> u32 {
        self.scale.saturating_sub(self.finest())
    }

    /// The north-west dot of a character, counted from the screen's.
    pub fn dot_of(&self, [column, row]: [u16; 2]) -> [usize; 2] {
        let [column, row] = [column, row].map(usize::from);
        match self.glyphs() {
            Glyphs::Wide => [column / 2, row],
            Glyphs::Single => [column, row],
            Glyphs::HalfBlocks => [column, 2 * row],
            Glyphs::Braille => [2 * column, 4 * row],
        }
    }

    /// The first dot of a character and its last.
    pub fn dots_of(&self, [column, row]: [u16; 2]) -> [[usize; 2]; 2] {
        let (first, end) = (self.dot_of([column, row]), self.dot_of([column + 1, row + 1]));
        [first, [0, 1].map(|axis| first[axis].max(end[axis].saturating_sub(1)))]
    }

    /// The cells beneath a character.
    pub fn beneath(&self, place: [u16; 2]) -> Rect {
        let [first, last] = self.dots_of(place).map(|dot| self.dot_around(&self.cell_of(dot)));
        first.union(&last)
    }

    /// The cells that share a dot with one.
    pub fn dot_around(&self, [x, y]: &Cell) -> Rect {
        let (zoom, side) = (self.zoom(), BigUint::from(1u32) << self.zoom());
        Rect::new(x >> zoom << zoom, y >> zoom << zoom, side.clone(), side)
    }

    /// The north-west cell of a dot.
    pub fn cell_of(&self, dot: [usize; 2]) -> Cell {
        let dots = self.dot_of(self.size);
        [0, 1].map(|axis| ((&self.centre[axis] >> self.zoom()) + dot[axis] - dots[axis] / 2) << self.zoom())
    }

    /// The dot over a cell, if it is in view.
    pub fn dot_over(&self, cell: &Cell) -> Option<[usize; 2]> {
        let (corner, dots) = (self.cell_of([0, 0]), self.dot_of(self.size));
        let along = |axis: usize| {
            usize::try_from((&cell[axis] - &corner[axis]) >> self.zoom()).ok().filter(|&dot| dot < dots[axis])
        };
        Some([along(0)?, along(1)?])
    }

    pub fn viewport(&self) -> Viewport {
        let ([x, y], [width, height]) = (self.cell_of([0, 0]), self.dot_of(self.size));
        Viewport::new(x, y, self.zoom(), width, height)
    }

    /// All the cells in view.
    pub fn area(&self) -> Rect {
        let Viewport { x, y, width, height, .. } = self.viewport();
        let [width, height] = [width, height].map(|dots| BigUint::from(dots) << self.zoom());
        Rect::new(x, y, width, height)
    }

    /// Moves by eighths of the screen.
    pub fn pan(&mut self, eighths: [i32; 2]) {
        let (dots, zoom) = (self.dot_of(self.size), self.zoom());
        (0..2).for_each(|axis| self.centre[axis] += (BigInt::from(eighths[axis]) * dots[axis].div_ceil(8)) << zoom);
    }

    /// Zooms out, or in if negative, keeping the cell beneath a character where it is.
    pub fn zoom_by(&mut self, steps: i32, fixed: Option<[u16; 2]>) {
        let before = fixed.map(|place| self.cell_of(self.dot_of(place)));
        self.scale = self.scale.saturating_add_signed(steps).min(FARTHEST);
        if let Some((before, after)) = before.zip(fixed.map(|place| self.cell_of(self.dot_of(place)))) {
            (0..2).for_each(|axis| self.centre[axis] += &before[axis] - &after[axis]);
        }
    }

    pub fn one_cell_per_character(&mut self) {
        self.scale = SINGLE;
    }

    /// The closest view that holds all of an area.
    pub fn fit(&mut self, area: &Rect) {
        let [first, last] = corners(area);
        self.centre = centre(area);
        // One cell to a character stretches the picture, so half blocks are preferred to it.
        let mut scales = (0..=FARTHEST).filter(|&scale| scale != SINGLE).map(|scale| Self { scale, ..self.clone() });
        self.scale =
            scales.find(|view| view.dot_over(&first).and(view.dot_over(&last)).is_some()).map_or(0, |view| view.scale);
    }

    /// Zooms in on the live cells that are nearest the middle, until each shows its state.
    pub fn close_in(&mut self, cells: &Snapshot) {
        let near = if self.keeps_colours { HALF_BLOCKS } else { SINGLE };
        while self.scale > near {
            let viewport @ Viewport { width, height, .. } = self.viewport();
            let shades = cells.shades(&viewport);
            let live = (0..shades.len()).filter(|&at| shades[at].state > 0).map(|at| [at % width, at / width]);
            if let Some(dot) = live.min_by_key(|[x, y]| x.abs_diff(width / 2).max(y.abs_diff(height / 2))) {
                self.centre = centre(&self.dot_around(&self.cell_of(dot)));
            }
            self.scale = near.max(self.scale.saturating_sub(CLOSING_PACE));
        }
    }

    pub fn describe(&self) -> String {
        match self.glyphs() {
            Glyphs::Wide => "2 chars/cell".into(),
            Glyphs::Single => "1 char/cell".into(),
            Glyphs::HalfBlocks if self.zoom() == 0 => "half blocks".into(),
            Glyphs::HalfBlocks | Glyphs::Braille => format!("2^{} cells/dot", self.zoom()),
        }
    }
}
