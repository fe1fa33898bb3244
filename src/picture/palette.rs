//! The palette of a picture: at most 256 colours, and the choice of one for each pixel.

use super::{Shade, Style, Theme, Trail};
use crate::model::automaton::Automaton;

type Colour = [u8; 3];

const BLACK: Colour = [0; 3];
const WHITE: Colour = [u8::MAX; 3];
/// Under a two-state rule, the colour of the trail that dead cells leave, and of old live cells.
const TRAIL: Colour = [0x2f, 0x7f, 0xf0];
/// The colour of the trail that dead cells leave when there are several live states, one of which may well be blue.
const GREY: Colour = [0x80; 3];
/// The greatest lightness, out of 255, that a state's colour may have on a light background.
const PALEST: f32 = 160.0;
/// How far the colour of grid lines is from the background's towards black or white.
const GRID_STRENGTH: f32 = 0.16;
/// How far a dead cell's colour is from the background's towards the trail's: when it has just died, and long
/// afterwards.
const HISTORY_STRENGTHS: [f32; 2] = [0.7, 0.28];
/// The number of colours through which a dead cell's trail fades.
const HISTORY_SHADES: u8 = 14;
/// How much of its state's colour an old cell keeps, when there are several live states.
const OLD_STRENGTH: f32 = 0.45;
/// The most colours that one live state has, for its various densities or ages.
const MOST_SHADES: u8 = 31;

/// The colours of a picture. The *extras* are present only if the style needs any of them.
///
/// ```text
/// | background | shades of state 1 | shades of state 2 | ... | caption | grid lines | shades of history |
///   0            starts[1]           starts[2]                 extras
/// ```
pub(super) struct Palette {
    /// The red, green and blue of each colour in turn.
    pub colours: Vec<u8>,
    /// The index of each state's first shade. If there are too few colours, states with close numbers share theirs.
    starts: [u8; 256],
    /// The number of shades that each live state has.
    shades: u8,
    /// The index of the first of the extras.
    extras: u8,
    trail: Option<Trail>,
    /// For each age, the shade that shows it: among those of a live state, and among those of history.
    by_age: [[u8; 2]; Trail::GENERATIONS as usize + 1],
}

/// Returns the colour that lies `share` of the way from `from` to `to`.
pub(super) fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|at| (f32::from(from[at]) + (f32::from(to[at]) - f32::from(from[at])) * share).round() as u8)
}

/// Returns how light a colour looks, from 0 to 255.
fn lightness([red, green, blue]: Colour) -> f32 {
    0.3 * f32::from(red) + 0.59 * f32::from(green) + 0.11 * f32::from(blue)
}

fn is_light(colour: Colour) -> bool {
    lightness(colour) > 127.0
}

/// Returns the colour that `style` gives to `state`, or else the automaton's own, darkened if the background is light.
fn colour_of(state: u8, automaton: &Automaton, style: &Style) -> Colour {
    let chosen = |state| style.colours.iter().rfind(|&&(own, _)| own == state).map(|&(_, colour)| colour);
    chosen(state).unwrap_or_else(|| match automaton.colour(state) {
        own if !chosen(0).map_or(style.theme == Theme::Light, is_light) => own,
        _ if state == 0 => WHITE,
        WHITE => BLACK,
        own => mix(BLACK, own, (PALEST / lightness(own)).min(1.0)),
    })
}

/// Returns how far `step` is along a scale of `steps` steps, from 0 for the first to 1 for the last.
fn share(step: u8, steps: u8) -> f32 {
    if steps > 1 { f32::from(step) / f32::from(steps - 1) } else { 1.0 }
}

impl Palette {
    pub fn new(automaton: &Automaton, style: &Style) -> Self {
        let background = colour_of(0, automaton, style);
        let ink = if is_light(background) { BLACK } else { WHITE };
        let history = if automaton.states() > 2 { GREY } else { TRAIL };
        let [fresh, faint] = HISTORY_STRENGTHS.map(|strength| mix(background, history, strength));
        let mut extras = vec![ink, mix(background, ink, GRID_STRENGTH)];
        match style.trail {
            Some(Trail::History) => {
                extras.extend((0..HISTORY_SHADES).map(|step| mix(fresh, faint, share(step, HISTORY_SHADES))));
            }
            _ if style.grid || style.caption.is_some() => {}
            _ => extras.clear(),
        }
        let (states, room) = (automaton.states() - 1, usize::from(u8::MAX) - extras.len());
        let (groups, shades) = (states.min(room), ((room / states) as u8).clamp(1, MOST_SHADES));
        let shades_of = |group: usize| {
            let own = colour_of((1 + (group * states).div_ceil(groups)) as u8, automaton, style);
            let old = if states == 1 { TRAIL } else { mix(background, own, OLD_STRENGTH) };
            (0..shades).map(move |step| match style.trail {
                Some(Trail::Age) if shades > 1 => mix(own, old, share(step, shades)),
                _ => mix(background, own, Shade { state: 1, density: share(step, shades).powi(2) }.brightness()),
            })
        };
        let start = |state: usize| 1 + ((state.clamp(1, states) - 1) * groups / states) as u8 * shades;
        let oldness = |age: usize| (1.0 + age as f32).ln() / (1.0 + f32::from(Trail::GENERATIONS)).ln();
        let steps = |age| [shades, HISTORY_SHADES].map(|steps| (oldness(age) * f32::from(steps - 1)).round() as u8);
        Self {
            colours: [background].into_iter().chain((0..groups).flat_map(shades_of)).chain(extras).flatten().collect(),
            starts: std::array::from_fn(start),
            shades,
            extras: (groups as u8 * shades).saturating_add(1),
            trail: style.trail,
            by_age: std::array::from_fn(steps),
        }
    }

    /// Returns the index of the caption's colour.
    pub fn caption(&self) -> u8 {
        self.extras
    }

    /// Returns the index of the grid lines' colour.
    pub fn grid(&self) -> u8 {
        self.extras + 1
    }

    /// Returns the index of a pixel's colour. `age` is for how many generations the pixel has been in its state, if
    /// known.
    #[inline]
    pub fn index(&self, Shade { state, density }: Shade, age: Option<u8>) -> u8 {
        let start = self.starts[usize::from(state)];
        match (state, self.trail.zip(age)) {
            (0, Some((Trail::History, age))) => self.extras + 2 + self.by_age[usize::from(age)][1],
            (0, _) => 0,
            (_, Some((Trail::Age, age))) => start + self.by_age[usize::from(age)][0],
            _ => start + (density.min(1.0).sqrt() * f32::from(self.shades - 1)).round() as u8,
        }
    }
}
