//! The strip of text at the foot of a picture.

use font8x8::{BASIC_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};
use num_bigint::BigUint;

/// A letter's side, and the strip's height, in the font's pixels.
const LETTER: usize = 8;
const STRIP: usize = 14;
/// A longer generation is cut to three figures.
const MOST_DIGITS: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct Caption {
    template: String,
    /// Picture pixels along the side of each of the font's.
    scale: usize,
}

impl Caption {
    /// The width in which any generation's text fits, in the smallest letters.
    pub fn least_width(template: &str) -> usize {
        (template.replace("{}", &"0".repeat(MOST_DIGITS)).chars().count() + 1) * LETTER
    }

    pub fn new(template: &str, width: usize) -> Self {
        Self { template: template.into(), scale: (width / Self::least_width(template)).clamp(1, 2) }
    }

    pub fn height(&self) -> usize {
        STRIP * self.scale
    }

    /// Text that is too long loses its start, since the generation tends to come last.
    pub fn draw(&self, generation: &BigUint, strip: &mut [u8], ink: u8) {
        let (width, side) = (strip.len() / self.height(), LETTER * self.scale);
        let letters = Vec::from_iter(self.template.replace("{}", &brief(generation)).chars());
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

fn glyph(letter: char) -> [u8; LETTER] {
    let letter = match letter {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    };
    let own = BASIC_FONTS.get(letter).or_else(|| LATIN_FONTS.get(letter)).or_else(|| GREEK_FONTS.get(letter));
    own.or_else(|| BASIC_FONTS.get('?')).unwrap_or_default()
}

fn brief(generation: &BigUint) -> String {
    match generation.to_string() {
        digits if digits.len() <= MOST_DIGITS => digits,
        digits => format!("{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1),
    }
}
