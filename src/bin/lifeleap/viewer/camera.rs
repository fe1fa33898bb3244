//! Which cells lie under which characters of the screen.
//!
//! Between characters and cells are *dots*: the smallest marks that can be drawn, like pixels. Zooming out first
//! packs more dots into each character, and then more cells into each dot. The *scale* counts the steps of that:
//!
//! ```text
//!   scale   glyphs       looks like   dots in a character   cells in a dot
//!     0     Wide             ██             1/2 x 1              1
//!     1     Single           █                1 x 1              1
//!     2     HalfBlocks       ▀                1 x 2              1
//!     3     Braille          ⣿                2 x 4              1
//!   3 + n   Braille          ⣿                2 x 4          2^n x 2^n
//! ```
//!
//! Characters and dots are counted from the north-west corner of the screen. The cells of a dot always start at a
//! multiple of its side, so panning never regroups them.

use crate::rectangles::{Cell, centre, corners};
use lifeleap::{BigInt, BigUint, Rect, Snapshot, Viewport};

// The scales at which the glyphs of these names start.
const SINGLE: u32 = 1;
const HALF_BLOCKS: u32 = 2;
const BRAILLE: u32 = 3;
/// How many scales [`Camera::zoom_in_until_states_show`] takes at once. More would need fewer looks at the cells, but
/// the dot that it aims at might then outgrow the screen.
const ZOOM_IN_STRIDE: u32 = 3;
/// The farthest that the camera zooms out, which is enough for the widest pattern: coordinates stay below 2^4096.
const MAX_SCALE: u32 = 4200;

/// The characters that dots are drawn with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Glyphs {
    /// Two characters side by side make one square dot.
    Wide,
    /// Each character is one dot.
    Single,
    /// Each character is two dots, one above the other.
    HalfBlocks,
    /// Each character is two columns of four dots.
    Braille,
}

/// The part of the field that is in view, and how large it is drawn.
#[derive(Clone)]
pub struct Camera {
    /// The cell in the middle of the view.
    pub centre: Cell,
    scale: u32,
    /// The columns and rows of characters that show the field. Both are 0 until the screen is first drawn.
    pub size: [u16; 2],
    /// Whether each dot needs a colour of its own. A braille character has one colour for all eight dots, so the camera
    /// then zooms out with half blocks instead.
    pub keeps_colours: bool,
}

impl Camera {
    pub fn new(keeps_colours: bool) -> Self {
        Self { centre: Default::default(), scale: 0, size: [0, 0], keeps_colours }
    }

    /// Returns the largest scale at which a dot is still one cell.
    fn densest_scale(&self) -> u32 {
        if self.keeps_colours { HALF_BLOCKS } else { BRAILLE }
    }

    pub fn glyphs(&self) -> Glyphs {
        [Glyphs::Wide, Glyphs::Single, Glyphs::HalfBlocks, Glyphs::Braille]
            [self.scale.min(self.densest_scale()) as usize]
    }

    /// Returns n such that each dot is 2^n by 2^n cells.
    pub fn zoom(&self) -> u32 {
        self.scale.saturating_sub(self.densest_scale())
    }

    /// Returns the north-west dot of a character. Given the screen's size in characters, it returns the size in dots.
    pub fn first_dot_of(&self, [column, row]: [u16; 2]) -> [usize; 2] {
        let [column, row] = [column, row].map(usize::from);
        match self.glyphs() {
            Glyphs::Wide => [column / 2, row],
            Glyphs::Single => [column, row],
            Glyphs::HalfBlocks => [column, 2 * row],
            Glyphs::Braille => [2 * column, 4 * row],
        }
    }

    /// Returns the north-west and south-east dots of a character.
    pub fn dots_of(&self, [column, row]: [u16; 2]) -> [[usize; 2]; 2] {
        let (first, end) = (self.first_dot_of([column, row]), self.first_dot_of([column + 1, row + 1]));
        [first, [0, 1].map(|axis| first[axis].max(end[axis].saturating_sub(1)))]
    }

    /// Returns the box of cells that the character at `place` shows.
    pub fn cells_under_character(&self, place: [u16; 2]) -> Rect {
        let [first, last] = self.dots_of(place).map(|dot| self.cells_sharing_dot(&self.first_cell_of(dot)));
        first.union(&last)
    }

    /// Returns the box of all the cells that are in one dot with the given cell.
    pub fn cells_sharing_dot(&self, [x, y]: &Cell) -> Rect {
        let (zoom, side) = (self.zoom(), BigUint::from(1u32) << self.zoom());
        Rect::new(x >> zoom << zoom, y >> zoom << zoom, side.clone(), side)
    }

    /// Returns the north-west cell of a dot.
    pub fn first_cell_of(&self, dot: [usize; 2]) -> Cell {
        let dots = self.first_dot_of(self.size);
        [0, 1].map(|axis| ((&self.centre[axis] >> self.zoom()) + dot[axis] - dots[axis] / 2) << self.zoom())
    }

    /// Returns the dot that shows `cell`, or `None` if the cell is out of view.
    pub fn dot_over(&self, cell: &Cell) -> Option<[usize; 2]> {
        let (corner, dots) = (self.first_cell_of([0, 0]), self.first_dot_of(self.size));
        let along = |axis: usize| {
            usize::try_from((&cell[axis] - &corner[axis]) >> self.zoom()).ok().filter(|&dot| dot < dots[axis])
        };
        Some([along(0)?, along(1)?])
    }

    /// Returns the view as the library describes it, with one pixel for each dot.
    pub fn viewport(&self) -> Viewport {
        let ([x, y], [width, height]) = (self.first_cell_of([0, 0]), self.first_dot_of(self.size));
        Viewport::new(x, y, self.zoom(), width, height)
    }

    /// Returns the box of all the cells in view.
    pub fn area(&self) -> Rect {
        let Viewport { x, y, width, height, .. } = self.viewport();
        let [width, height] = [width, height].map(|dots| BigUint::from(dots) << self.zoom());
        Rect::new(x, y, width, height)
    }

    /// Moves the view east and south by the given eighths of the screen.
    pub fn pan(&mut self, eighths: [i32; 2]) {
        let (dots, zoom) = (self.first_dot_of(self.size), self.zoom());
        (0..2).for_each(|axis| self.centre[axis] += (BigInt::from(eighths[axis]) * dots[axis].div_ceil(8)) << zoom);
    }

    /// Zooms out by `steps` scales, or in if that is negative. The cell under the character `fixed` stays where it is
    /// on the screen. Without `fixed`, the centre does.
    pub fn zoom_by(&mut self, steps: i32, fixed: Option<[u16; 2]>) {
        let before = fixed.map(|place| self.first_cell_of(self.first_dot_of(place)));
        self.scale = self.scale.saturating_add_signed(steps).min(MAX_SCALE);
        if let Some((before, after)) = before.zip(fixed.map(|place| self.first_cell_of(self.first_dot_of(place)))) {
            (0..2).for_each(|axis| self.centre[axis] += &before[axis] - &after[axis]);
        }
    }

    pub fn one_cell_per_character(&mut self) {
        self.scale = SINGLE;
    }

    /// Moves to the closest view that holds all of `area`.
    pub fn fit(&mut self, area: &Rect) {
        let [first, last] = corners(area);
        self.centre = centre(area);
        // One cell to a character stretches the picture, so half blocks are preferred to that scale.
        let mut scales = (0..=MAX_SCALE).filter(|&scale| scale != SINGLE).map(|scale| Self { scale, ..self.clone() });
        self.scale =
            scales.find(|view| view.dot_over(&first).and(view.dot_over(&last)).is_some()).map_or(0, |view| view.scale);
    }

    /// Zooms in on the live cells that are nearest the middle, until each cell's state can be seen: as a colour, or
    /// without colours, as a letter.
    pub fn zoom_in_until_states_show(&mut self, cells: &Snapshot) {
        let near = if self.keeps_colours { HALF_BLOCKS } else { SINGLE };
        while self.scale > near {
            let viewport @ Viewport { width, height, .. } = self.viewport();
            let shades = cells.shades(&viewport);
            let live = (0..shades.len()).filter(|&at| shades[at].state > 0).map(|at| [at % width, at / width]);
            if let Some(dot) = live.min_by_key(|[x, y]| x.abs_diff(width / 2).max(y.abs_diff(height / 2))) {
                self.centre = centre(&self.cells_sharing_dot(&self.first_cell_of(dot)));
            }
            self.scale = near.max(self.scale.saturating_sub(ZOOM_IN_STRIDE));
        }
    }

    /// Returns the scale in words, for the user.
    pub fn describe(&self) -> String {
        match self.glyphs() {
            Glyphs::Wide => "2 chars/cell".into(),
            Glyphs::Single => "1 char/cell".into(),
            Glyphs::HalfBlocks if self.zoom() == 0 => "half blocks".into(),
            Glyphs::HalfBlocks | Glyphs::Braille => format!("2^{} cells/dot", self.zoom()),
        }
    }
}
