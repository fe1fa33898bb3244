//! Draws the strip of text at the foot of a picture, in a built-in font of 8 x 8 pixels.

use font8x8::{BASIC_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};
use num_bigint::BigUint;

/// The side of a letter, in the font's pixels.
const LETTER_SIDE: usize = 8;
/// The height of the strip, in the font's pixels.
const STRIP_HEIGHT: usize = 14;
/// A generation with more digits than this is written with three significant figures, like `1.23e45`.
const MOST_DIGITS: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct Caption {
    /// The text, in which `{}` stands for the generation.
    template: String,
    /// The number of picture pixels along the side of each of the font's pixels.
    scale: usize,
}

impl Caption {
    /// Returns the width in pixels that the text needs at any generation, in the smallest letters.
    pub fn least_width(template: &str) -> usize {
        (template.replace("{}", &"0".repeat(MOST_DIGITS)).chars().count() + 1) * LETTER_SIDE
    }

    /// Returns a caption for a picture that is `width` pixels wide. Its letters are doubled in size if there is room.
    pub fn new(template: &str, width: usize) -> Self {
        Self { template: template.into(), scale: (width / Self::least_width(template)).clamp(1, 2) }
    }

    pub fn height(&self) -> usize {
        STRIP_HEIGHT * self.scale
    }

    /// Draws the text for `generation` into the pixels of `strip`, in the colour `ink`. Text that is too long loses its
    /// start, since the generation tends to come last.
    pub fn draw(&self, generation: &BigUint, strip: &mut [u8], ink: u8) {
        let (width, side) = (strip.len() / self.height(), LETTER_SIDE * self.scale);
        let letters = Vec::from_iter(self.template.replace("{}", &abbreviated(generation)).chars());
        let letters = &letters[letters.len().saturating_sub(width.saturating_sub(side / 2) / side)..];
        for (index, &letter) in letters.iter().enumerate() {
            let (rows, left, top) = (glyph(letter), side / 2 + index * side, (self.height() - side) / 2);
            for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
                if rows[y / self.scale] >> (x / self.scale) & 1 == 1 {
                    strip[(top + y) * width + left + x] = ink;
                }
            }
        }
    }
}

/// Returns the rows of pixels of `letter`, or those of a question mark if the font lacks it.
fn glyph(letter: char) -> [u8; LETTER_SIDE] {
    let letter = match letter {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    };
    let own = BASIC_FONTS.get(letter).or_else(|| LATIN_FONTS.get(letter)).or_else(|| GREEK_FONTS.get(letter));
    own.or_else(|| BASIC_FONTS.get('?')).unwrap_or_default()
}

/// Returns `generation` in decimal, shortened if it has too many digits.
fn abbreviated(generation: &BigUint) -> String {
    match generation.to_string() {
        digits if digits.len() <= MOST_DIGITS => digits,
        digits => format!("{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1),
    }
}
