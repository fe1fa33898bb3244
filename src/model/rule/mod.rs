//! Two-state rules on the 3 x 3 neighbourhood.
//!
//! Every rule is a table of 512 outcomes, indexed by the sum of the live cells' weights:
//!
//! ```text
//! 256 128  64
//!  32  16   8
//!   4   2   1
//! ```

mod hensel;
mod hexagonal;
pub(crate) mod marked;
pub(crate) mod names;
pub(crate) mod notation;

use super::area::Symmetry;
use super::grid::set_bits;

/// The weight of the cell itself.
pub(crate) const CENTRE: usize = 16;
/// The neighbourhood in which every cell is alive.
const FULL: usize = 511;
/// In each word of the table, the entries in which the cell itself is alive.
const WITH_CENTRE: u64 = 0xffff_0000_ffff_0000;

/// What a cell becomes, given itself and its eight neighbours.
///
/// It parses from, and displays as, B/S notation (with `H` or `V` for other neighbourhoods), Hensel notation, a MAP
/// string or one of Wolfram's numbers. An [`Automaton`](crate::Automaton) may have more states, or a longer range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    outcomes: [u64; 8],
}

/// A rule that only counts neighbours. Bit n of a set stands for n live neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counts {
    pub birth: u16,
    pub survival: u16,
}

/// The neighbours that a rule counts, as the sum of their weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Neighbourhood {
    Moore = 0b111_101_111,
    Hexagonal = 0b110_101_011,
    VonNeumann = 0b010_101_010,
}

impl Neighbourhood {
    /// For each number of live neighbours, the entries of a rule's table that have so many.
    fn by_count(self) -> &'static [[u64; 8]; 9] {
        const fn sorted(neighbourhood: Neighbourhood) -> [[u64; 8]; 9] {
            let (mut sets, mut cells) = ([[0; 8]; 9], 0);
            while cells <= FULL {
                sets[(cells & neighbourhood as usize).count_ones() as usize][cells / 64] |= 1 << (cells % 64);
                cells += 1;
            }
            sets
        }
        match self {
            Self::Moore => &const { sorted(Self::Moore) },
            Self::Hexagonal => &const { sorted(Self::Hexagonal) },
            Self::VonNeumann => &const { sorted(Self::VonNeumann) },
        }
    }

    pub fn has_symmetry(self, symmetry: Symmetry) -> bool {
        turned(self as usize, symmetry) == self as usize
    }
}

fn turned(cells: usize, symmetry: Symmetry) -> usize {
    let offsets = (0..9).map(|index| [index % 3 - 1, index / 3 - 1]);
    offsets.filter(|&at| cells & Rule::weight(at) != 0).map(|at| Rule::weight(symmetry.of_offset(at))).sum()
}

impl Counts {
    pub const LIFE: Self = Self::contest(2, 3, 3);

    /// The contest's `A B C`: survival on `A..=B` neighbours, birth on exactly `C`.
    pub const fn contest(a: u8, b: u8, c: u8) -> Self {
        Self { birth: 1 << c, survival: ((2 << b) - 1) & !((1 << a) - 1) }
    }

    /// The `A B C` of these counts, if the contest can express them.
    pub fn as_contest(self) -> Option<[u8; 3]> {
        let (a, b) = match self.survival {
            0 => (1, 0),
            set => (set.trailing_zeros() as u8, set.ilog2() as u8),
        };
        let c = self.birth.checked_ilog2()? as u8;
        (Self::contest(a, b, c) == self).then_some([a, b, c])
    }
}

impl Rule {
    /// Conway's Life, B3/S23.
    pub fn life() -> Self {
        Self::totalistic(Neighbourhood::Moore, Counts::LIFE)
    }

    /// Of the cell so far east and south of the centre.
    pub(crate) fn weight([dx, dy]: [i64; 2]) -> usize {
        1 << (4 - 3 * dy - dx)
    }

    pub(crate) fn from_fn(lives: impl Fn(usize) -> bool) -> Self {
        let mut outcomes = [0; 8];
        for cells in 0..=FULL {
            outcomes[cells / 64] |= u64::from(lives(cells)) << (cells % 64);
        }
        Self { outcomes }
    }

    pub(crate) fn totalistic(neighbourhood: Neighbourhood, counts: Counts) -> Self {
        let mut outcomes = [0; 8];
        for (set, centres) in [(counts.birth, !WITH_CENTRE), (counts.survival, WITH_CENTRE)] {
            for entries in set_bits(set.into()).filter_map(|count| neighbourhood.by_count().get(count)) {
                outcomes.iter_mut().zip(entries).for_each(|(word, entries)| *word |= entries & centres);
            }
        }
        Self { outcomes }
    }

    /// Whether the centre of `cells` is alive one generation later.
    pub(crate) fn lives(&self, cells: usize) -> bool {
        self.outcomes[cells / 64] >> (cells % 64) & 1 == 1
    }

    /// Bit n is the outcome of neighbourhood n.
    pub(crate) fn outcomes(&self) -> [u64; 8] {
        self.outcomes
    }

    /// What the rule does to the cells that differ from the background, from an odd or an even generation. Under this
    /// rule empty space always stays empty.
    pub(crate) fn on_stored_cells(&self, odd: bool) -> Self {
        let (before, after) = (if self.background(odd) { FULL } else { 0 }, self.background(!odd));
        Self::from_fn(|cells| self.lives(cells ^ before) != after)
    }

    /// The same, or under B0 its opposite, so that empty space stays empty as a circuit needs.
    pub(crate) fn inverted_if_b0(&self) -> Self {
        Self::from_fn(|cells| self.lives(cells) != self.lives(0))
    }

    /// From a definition in the naive simulator's terms.
    #[cfg(test)]
    pub(crate) fn of_definition(lives: &impl Fn([[bool; 3]; 3]) -> bool) -> Self {
        Self::from_fn(|cells| lives([6, 3, 0].map(|row| [2, 1, 0].map(|x| cells >> (row + x) & 1 == 1))))
    }

    /// The rule that counts the Moore neighbourhood, and agrees with this one most often.
    pub(crate) fn nearest_totalistic(&self) -> Self {
        let class = |cells: usize| 2 * (cells & !CENTRE).count_ones() as usize + usize::from(cells & CENTRE != 0);
        let mut votes = [0; 18];
        (0..=FULL).for_each(|cells| votes[class(cells)] += if self.lives(cells) { 1 } else { -1 });
        Self::from_fn(|cells| votes[class(cells)] > 0)
    }

    /// The rule as counts over `neighbourhood`, if counts are all that matter to it.
    pub(crate) fn counts(&self, neighbourhood: Neighbourhood) -> Option<Counts> {
        let [birth, survival] = [!WITH_CENTRE, WITH_CENTRE].map(|centres| {
            let has_any =
                |entries: &[u64; 8]| entries.iter().zip(self.outcomes).any(|(own, all)| own & all & centres != 0);
            (0..).zip(neighbourhood.by_count()).map(|(count, entries)| u16::from(has_any(entries)) << count).sum()
        });
        let counts = Counts { birth, survival };
        (Self::totalistic(neighbourhood, counts) == *self).then_some(counts)
    }

    /// The least that has all the cells that matter to it. If none does, Moore's.
    pub(crate) fn least_neighbourhood(&self) -> Neighbourhood {
        let suffices = |seen: usize| (0..=FULL).all(|cells| self.lives(cells) == self.lives(cells & (seen | CENTRE)));
        let smaller = [Neighbourhood::VonNeumann, Neighbourhood::Hexagonal];
        smaller.into_iter().find(|&it| suffices(it as usize) && !suffices(0)).unwrap_or(Neighbourhood::Moore)
    }

    pub(crate) fn has_symmetry(&self, symmetry: Symmetry) -> bool {
        (0..=FULL).all(|cells| self.lives(cells) == self.lives(turned(cells, symmetry)))
    }

    /// The same rule for a grid whose rows and columns are exchanged.
    pub(crate) fn transposed(&self) -> Self {
        Self::from_fn(|cells| self.lives(turned(cells, Symmetry { swaps: true, ..Symmetry::NONE })))
    }

    /// Whether empty space is alive at a generation of the given parity. Only B0 rules bring it to life: for good if
    /// a fully surrounded cell survives, else on every odd generation.
    pub(crate) fn background(&self, odd: bool) -> bool {
        self.lives(0) && (odd || self.lives(FULL))
    }

    /// Whether empty space flips every generation.
    pub(crate) fn strobes(&self) -> bool {
        self.background(false) != self.background(true)
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::life()
    }
}
