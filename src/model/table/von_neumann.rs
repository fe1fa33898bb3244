//! Von Neumann's self-replicating automaton with 29 states, and Renato Nobili's and Tim Hutton's variants with 32.
//!
//! Signals travel along lines of *arrows* (transmission states). A signal that runs off the end of a line builds a new
//! cell there, whose kind is chosen by the bits that follow. Each rule is written here as a function, and compiled to a
//! table.
//!
//! | states | meaning |
//! |---|---|
//! | 0 | the ground state: empty space |
//! | 1 to 8 | sensitised: being built, according to the bits that arrive |
//! | 9 to 12, 13 to 16 | ordinary arrows that point east, north, west and south: first quiet, and then excited |
//! | 17 to 20, 21 to 24 | special arrows, in the same order. An excited arrow destroys an arrow of the other kind |
//! | 25 to 28 | confluent: an AND gate with a delay of two. 26 is about to be excited, 27 is excited, and 28 is both |
//! | 29 to 31 | with 32 states, a crossing that carries a signal horizontally, vertically, or both ways |
//!
//! Where the published descriptions are silent, as on several arrows building one cell, these rules do what Golly does.

use super::{DecisionDiagram, RuleTable, VON_NEUMANN};

/// The first ordinary arrow. An arrow's state is that of its kind, plus its heading, plus [`EXCITED`] if it is excited.
const ORDINARY: u8 = 9;
/// The first special arrow.
const SPECIAL: u8 = 17;
const EXCITED: u8 = 4;
/// The first confluent state, which is the quiet one.
const CONFLUENT: u8 = 25;
/// A crossing's state is this, plus 1 for a horizontal signal and 2 for a vertical one.
const CROSSING: u8 = 28;

/// The heading on which each input after the centre lies. Headings run anticlockwise: east is 0, and north is 1.
const HEADINGS: [u8; 4] = [1, 0, 3, 2];

/// Whose version of the rule is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Author {
    VonNeumann,
    Nobili,
    Hutton,
}

/// The part that a neighbour plays for the centre.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Neighbour {
    /// The neighbour has no effect.
    #[default]
    Other,
    /// An arrow that points at the centre.
    Input { is_special: bool, is_excited: bool },
    /// An arrow that does not point at the centre. It is recorded only if the centre is confluent or a crossing.
    Output,
    /// A confluent cell or a crossing that is sending a signal this way. It is recorded only if the centre is an arrow.
    Source,
}

/// All that these rules need to know about a cell and its four neighbours.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Summary {
    centre: u8,
    /// The neighbours, indexed by heading.
    neighbours: [Neighbour; 4],
    /// Under Hutton's rule, the state of the cell that the centre points at. Quiet special arrows are all recorded as
    /// [`SPECIAL`], and other finished cells as [`ORDINARY`].
    ahead: u8,
}

/// Returns the table of the rule called `name`, which must be in lower case, or `None` if it is none of the three.
pub(in crate::model) fn named(name: &str) -> Option<RuleTable> {
    let (name, author, states) = match name {
        "jvn29" => ("JvN29", Author::VonNeumann, 29),
        "nobili32" => ("Nobili32", Author::Nobili, 32),
        "hutton32" => ("Hutton32", Author::Hutton, 32),
        _ => return None,
    };
    let next = |old: &Summary, input: usize, state| {
        Ok(if input == 0 { Summary { centre: state, ..*old } } else { old.with(HEADINGS[input - 1], state, author) })
    };
    let diagram = DecisionDiagram::build(states, &VON_NEUMANN, Summary::default(), next, |all| all.outcome(author));
    let colours = (0..states as u8).map(|state| Some(colour(state))).collect();
    Some(RuleTable { colours, ..RuleTable::new(name, diagram.expect("it is small")) })
}

fn colour(state: u8) -> [u8; 3] {
    let shade = 16 * heading_of(state).unwrap_or(state % 8);
    match state {
        0..ORDINARY => [255, 80 + shade, 0],
        ORDINARY..13 => [80 + shade, 80 + shade, 255],
        13..SPECIAL => [0, 200 + shade, shade],
        SPECIAL..21 => [255, 48 + shade, 48 + shade],
        21..CONFLUENT => [200 + shade, 48, 255],
        CONFLUENT => [0, 255, 128],
        _ => [255, 255, 2 * shade],
    }
}

/// Returns the heading of an arrow, or `None` if `state` is not an arrow.
fn heading_of(state: u8) -> Option<u8> {
    (ORDINARY..CONFLUENT).contains(&state).then(|| (state - ORDINARY) % 4)
}

const fn input(is_special: bool, is_excited: bool) -> Neighbour {
    Neighbour::Input { is_special, is_excited }
}

// A *pulse* is an excited arrow that points at the centre, and a *pause* is a quiet one.
const ORDINARY_PULSE: Neighbour = input(false, true);
const SPECIAL_PULSE: Neighbour = input(true, true);
const ORDINARY_PAUSE: Neighbour = input(false, false);

impl Summary {
    /// Returns the summary after reading that the neighbour on `heading` is in `state`. What cannot affect the outcome
    /// is left out, to keep the number of summaries small.
    fn with(mut self, heading: u8, state: u8, author: Author) -> Self {
        self.neighbours[usize::from(heading)] = match heading_of(state) {
            Some(own) if own == (heading + 2) % 4 => input(state >= SPECIAL, (state - ORDINARY) & EXCITED != 0),
            Some(_) if self.centre >= CONFLUENT => Neighbour::Output,
            None if [27, 28, 29 + heading % 2, 31].contains(&state) && heading_of(self.centre).is_some() => {
                Neighbour::Source
            }
            _ => Neighbour::Other,
        };
        if author == Author::Hutton && heading_of(self.centre) == Some(heading) {
            self.ahead = if state < ORDINARY {
                state
            } else if (SPECIAL..21).contains(&state) {
                SPECIAL
            } else {
                ORDINARY
            };
        }
        self
    }

    fn has(&self, neighbour: Neighbour) -> bool {
        self.neighbours.contains(&neighbour)
    }

    fn count(&self, neighbour: Neighbour) -> usize {
        self.neighbours.iter().filter(|&&own| own == neighbour).count()
    }

    /// Returns whether the centre, an arrow, has a neighbour like `neighbour` anywhere but straight ahead.
    fn is_fed_by(&self, neighbour: Neighbour) -> bool {
        (0..).zip(self.neighbours).any(|(heading, own)| own == neighbour && Some(heading) != heading_of(self.centre))
    }

    fn outcome(&self, author: Author) -> u8 {
        match (self.centre, author) {
            (0..ORDINARY, Author::Hutton) => self.built_by_hutton(),
            (0..ORDINARY, _) => self.built(self.has(ORDINARY_PULSE) || self.has(SPECIAL_PULSE)),
            (ORDINARY..CONFLUENT, Author::Hutton) => self.arm(),
            (ORDINARY..CONFLUENT, _) => self.arrow(),
            _ if self.has(SPECIAL_PULSE) => 0,
            (_, Author::VonNeumann) => self.gate(),
            (_, Author::Nobili) => self.gate_or_crossing_by_nobili(),
            (_, Author::Hutton) => self.gate_or_crossing_by_hutton(),
        }
    }

    /// Returns the next state of a ground or sensitised cell that receives `bit`, by von Neumann's tree of codes.
    fn built(&self, bit: bool) -> u8 {
        const NEXT: [[u8; 2]; 9] = [[0, 1], [2, 3], [4, 5], [6, 7], [8, 11], [12, 17], [18, 19], [20, 25], [9, 10]];
        NEXT[usize::from(self.centre)][usize::from(bit)]
    }

    /// Returns the next state of an arrow. A pulse of the other kind destroys it, and otherwise it passes signals on.
    fn arrow(&self) -> u8 {
        let (own, other) =
            if self.centre < SPECIAL { (ORDINARY_PULSE, SPECIAL_PULSE) } else { (SPECIAL_PULSE, ORDINARY_PULSE) };
        let quiet = self.centre - ((self.centre - ORDINARY) & EXCITED);
        if self.has(other) {
            0
        } else {
            quiet + EXCITED * u8::from(self.is_fed_by(own) || self.is_fed_by(Neighbour::Source))
        }
    }

    /// Returns the next state of a confluent cell, which fires two steps after all its ordinary inputs do.
    fn gate(&self) -> u8 {
        let is_open = self.has(ORDINARY_PULSE) && !self.has(ORDINARY_PAUSE);
        CONFLUENT + u8::from(is_open) + 2 * u8::from([26, 28].contains(&self.centre))
    }

    /// Returns the next state of a crossing, which carries horizontal and vertical signals separately.
    fn crossing(&self) -> u8 {
        let carries =
            |heading: usize| u8::from([heading, heading + 2].iter().any(|&at| self.neighbours[at] == ORDINARY_PULSE));
        if self.has(ORDINARY_PULSE) { CROSSING + carries(0) + 2 * carries(1) } else { CONFLUENT }
    }

    fn has_two_outputs_and_two_of(&self, inputs: &[Neighbour]) -> bool {
        self.count(Neighbour::Output) == 2 && inputs.iter().map(|&input| self.count(input)).sum::<usize>() == 2
    }

    /// Returns the next state of a confluent cell or a crossing under Nobili's rule. A confluent cell with no output
    /// keeps its signal, and so serves as a memory.
    fn gate_or_crossing_by_nobili(&self) -> u8 {
        let lines_cross = (self.neighbours[0] == Neighbour::Output) != (self.neighbours[2] == Neighbour::Output);
        match self.gate() {
            _ if self.has_two_outputs_and_two_of(&[ORDINARY_PULSE, ORDINARY_PAUSE]) && lines_cross => self.crossing(),
            25 | 27 if self.centre <= CROSSING && !self.has(Neighbour::Output) => self.centre,
            next => next,
        }
    }

    /// Returns the next state of a confluent cell or a crossing under Hutton's rule.
    fn gate_or_crossing_by_hutton(&self) -> u8 {
        let is_junction = self.has_two_outputs_and_two_of(&[ORDINARY_PULSE, ORDINARY_PAUSE, input(true, false)]);
        let crosses = self.centre > CROSSING || self.centre == CONFLUENT && is_junction;
        if crosses { self.crossing() } else { self.gate() }
    }

    /// Returns the next state of a ground or sensitised cell under Hutton's rule. A new arrow's heading is relative to
    /// that of the arrow which builds it, and a special pulse stands for a 0.
    fn built_by_hutton(&self) -> u8 {
        let is_pulse = |&heading: &u8| [ORDINARY_PULSE, SPECIAL_PULSE].contains(&self.neighbours[usize::from(heading)]);
        let (builder, bit) = ([2, 3, 0, 1].into_iter().find(is_pulse), self.has(ORDINARY_PULSE));
        let Some(behind) = builder else {
            return [0, 2, 4, 6, 8, 7, 17, 15, 8][usize::from(self.centre)];
        };
        let turned = |kind: u8, lefts: u8| kind + (behind + 2 + lefts) % 4;
        match (self.centre, bit) {
            (0 | 8, false) => turned(ORDINARY, 0),
            (4, true) => turned(ORDINARY, 2),
            (5, false) => turned(ORDINARY, 3),
            (5, true) if self.neighbours[usize::from(behind)] == SPECIAL_PULSE => turned(CONFLUENT, 0),
            (5, true) => turned(SPECIAL, 0),
            (6, _) => turned(SPECIAL, 1 + u8::from(bit)),
            (7, false) => turned(SPECIAL, 3),
            (8, true) => turned(ORDINARY, 1),
            _ => self.built(bit),
        }
    }

    /// Returns the next state of an arrow under Hutton's rule, in which a single line of ordinary arrows can build a
    /// cell and then retract. The tip of the line turns special to pass on a 0.
    fn arm(&self) -> u8 {
        let (usual, heading) = (self.arrow(), (self.centre - ORDINARY) % 4);
        let is_fed = usual == ORDINARY + EXCITED + heading;
        match (self.centre - heading, self.ahead) {
            (ORDINARY | 13, _) if usual == 0 => 0,
            (ORDINARY, 5) | (13, 4) | (ORDINARY | 13, 8 | SPECIAL) if is_fed => 0,
            (13, 7) => is_fed.into(),
            (13, 0..=3) if !is_fed => SPECIAL + EXCITED + heading,
            (21, 0) => SPECIAL + heading + EXCITED * u8::from(self.is_fed_by(SPECIAL_PULSE)),
            (21, 1..=4) if self.has(ORDINARY_PULSE) => ORDINARY + EXCITED + heading,
            (21, 1..=4) if self.has(ORDINARY_PAUSE) => self.centre,
            (21, 5..=8) if self.has(ORDINARY_PAUSE) && usual != 0 => ORDINARY + heading,
            _ => usual,
        }
    }
}
