//! The 256 colours or fewer of a picture.

use super::{Shade, Style, Theme, Trail};
use crate::model::automaton::Automaton;

type Colour = [u8; 3];

const BLACK: Colour = [0; 3];
const WHITE: Colour = [u8::MAX; 3];
const TRAIL: Colour = [0x2f, 0x7f, 0xf0];
/// A history's colour among several states, of which one may well be blue.
const GREY: Colour = [0x80; 3];
/// On white, no state is paler than this.
const PALEST: f32 = 160.0;
const GRID_STRENGTH: f32 = 0.16;
/// Of the trail's colour, where a cell has just died and where it died long ago.
const HISTORY_STRENGTHS: [f32; 2] = [0.7, 0.28];
const HISTORY_SHADES: u8 = 14;
/// What is left of a state's colour in old age, where there are others to tell it from.
const OLD_STRENGTH: f32 = 0.45;
const MOST_SHADES: u8 = 31;

/// Empty space; the same number of shades for each live state; and if the style needs any of them, the caption's
/// colour, the grid's, and the shades of history.
pub(super) struct Palette {
    pub colours: Vec<u8>,
    /// The first shade of each state. Where there are too few colours, neighbouring states share theirs.
    starts: [u8; 256],
    shades: u8,
    extras: u8,
    trail: Option<Trail>,
    /// For each age, how far it is from new to old, as a shade of a live cell and of history.
    by_age: [[u8; 2]; Trail::GENERATIONS as usize + 1],
}

pub(super) fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|at| (f32::from(from[at]) + (f32::from(to[at]) - f32::from(from[at])) * share).round() as u8)
}

fn lightness([red, green, blue]: Colour) -> f32 {
    0.3 * f32::from(red) + 0.59 * f32::from(green) + 0.11 * f32::from(blue)
}

fn is_light(colour: Colour) -> bool {
    lightness(colour) > 127.0
}

fn colour_of(state: u8, automaton: &Automaton, style: &Style) -> Colour {
    let chosen = |state| style.colours.iter().rfind(|&&(own, _)| own == state).map(|&(_, colour)| colour);
    chosen(state).unwrap_or_else(|| match automaton.colour(state) {
        own if !chosen(0).map_or(style.theme == Theme::Light, is_light) => own,
        _ if state == 0 => WHITE,
        WHITE => BLACK,
        own => mix(BLACK, own, (PALEST / lightness(own)).min(1.0)),
    })
}

/// How far a step is along so many, from 0 to 1.
fn share(step: u8, steps: u8) -> f32 {
    if steps > 1 { f32::from(step) / f32::from(steps - 1) } else { 1.0 }
}

impl Palette {
    pub fn new(automaton: &Automaton, style: &Style) -> Self {
        let ground = colour_of(0, automaton, style);
        let ink = if is_light(ground) { BLACK } else { WHITE };
        let history = if automaton.states() > 2 { GREY } else { TRAIL };
        let [fresh, faint] = HISTORY_STRENGTHS.map(|strength| mix(ground, history, strength));
        let mut extras = vec![ink, mix(ground, ink, GRID_STRENGTH)];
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
            let old = if states == 1 { TRAIL } else { mix(ground, own, OLD_STRENGTH) };
            (0..shades).map(move |step| match style.trail {
                Some(Trail::Age) if shades > 1 => mix(own, old, share(step, shades)),
                _ => mix(ground, own, Shade { state: 1, density: share(step, shades).powi(2) }.brightness()),
            })
        };
        let start = |state: usize| 1 + ((state.clamp(1, states) - 1) * groups / states) as u8 * shades;
        let oldness = |age: usize| (1.0 + age as f32).ln() / (1.0 + f32::from(Trail::GENERATIONS)).ln();
        let steps = |age| [shades, HISTORY_SHADES].map(|steps| (oldness(age) * f32::from(steps - 1)).round() as u8);
        Self {
            colours: [ground].into_iter().chain((0..groups).flat_map(shades_of)).chain(extras).flatten().collect(),
            starts: std::array::from_fn(start),
            shades,
            extras: (groups as u8 * shades).saturating_add(1),
            trail: style.trail,
            by_age: std::array::from_fn(steps),
        }
    }

    pub fn caption(&self) -> u8 {
        self.extras
    }

    pub fn grid(&self) -> u8 {
        self.extras + 1
    }

    /// `age` is for how long the pixel has been in its state, if that is known.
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
