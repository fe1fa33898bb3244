//! Which cells lie beneath which characters.

use lifeleap::{BigInt, Rect, Viewport};

/// The scale at which a braille dot is one cell. Each scale beyond it doubles the dot's side.
const BRAILLE: u32 = 3;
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
    pub centre: [BigInt; 2],
    scale: u32,
    /// Columns and rows of characters.
    pub size: [u16; 2],
}

impl Camera {
    pub fn new() -> Self {
        Self { centre: Default::default(), scale: 0, size: [0, 0] }
    }

    pub fn glyphs(&self) -> Glyphs {
        [Glyphs::Wide, Glyphs::Single, Glyphs::HalfBlocks, Glyphs::Braille][self.scale.min(BRAILLE) as usize]
    }

    /// The side of a dot is 2 to this power cells.
    pub fn zoom(&self) -> u32 {
        self.scale.saturating_sub(BRAILLE)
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

    /// The north-west cell of a dot.
    pub fn cell_of(&self, dot: [usize; 2]) -> [BigInt; 2] {
        let dots = self.dot_of(self.size);
        [0, 1].map(|axis| ((&self.centre[axis] >> self.zoom()) + dot[axis] - dots[axis] / 2) << self.zoom())
    }

    /// The dot over a cell, if it is in view.
    pub fn dot_over(&self, cell: &[BigInt; 2]) -> Option<[usize; 2]> {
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
        let [width, height] = [width, height].map(|dots| lifeleap::BigUint::from(dots) << self.zoom());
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
        self.scale = 1;
    }

    /// The closest view that holds all of an area.
    pub fn fit(&mut self, area: &Rect) {
        let first = [area.x.clone(), area.y.clone()];
        let last = [&area.x + BigInt::from(area.width.clone()) - 1, &area.y + BigInt::from(area.height.clone()) - 1];
        self.centre = [0, 1].map(|axis| (&first[axis] + &last[axis] + 1) >> 1);
        // One cell to a character stretches the picture, so half blocks are preferred to it.
        let mut scales = (0..=FARTHEST).filter(|&scale| scale != 1).map(|scale| Self { scale, ..self.clone() });
        self.scale =
            scales.find(|view| view.dot_over(&first).and(view.dot_over(&last)).is_some()).map_or(0, |view| view.scale);
    }

    pub fn describe(&self) -> String {
        match self.glyphs() {
            Glyphs::Wide => "2 chars/cell".into(),
            Glyphs::Single => "1 char/cell".into(),
            Glyphs::HalfBlocks => "half blocks".into(),
            Glyphs::Braille => format!("2^{} cells/dot", self.zoom()),
        }
    }
}
