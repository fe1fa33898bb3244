//! A two-state rule, held as the outcome of each of the 512 arrangements of 3 x 3 cells.

use super::counts::NeighbourCounts;
use super::neighbourhood::{self, CENTRE, FULL, Neighbourhood, turned};
use crate::model::bitmap::set_bits;
use crate::model::symmetry::Symmetry;

/// In each word of a rule's table, the bits for the arrangements in which the centre is alive.
pub(super) const WITH_CENTRE: u64 = 0xffff_0000_ffff_0000;

/// A rule with two states, which says what a cell becomes given itself and its eight neighbours.
///
/// It parses from a well-known name such as `HighLife`, B/S notation (with `H` or `V` for the hexagonal or von Neumann
/// neighbourhood), Hensel notation, a MAP string, or one of Wolfram's numbers such as `W30`. It displays as the
/// simplest notation that fits. The default is Conway's Life. For more states or a longer range, see
/// [`Automaton`](crate::Automaton).
///
/// ```
/// use lifeleap::Rule;
///
/// assert_eq!("23/3".parse::<Rule>()?, Rule::life());
/// assert_eq!("HighLife".parse::<Rule>()?.to_string(), "B36/S23");
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// A bit for each of the 512 arrangements, which is set if the centre is alive a generation later.
    pub(super) outcomes: [u64; 8],
}

impl Rule {
    /// Returns Conway's Life, B3/S23.
    pub fn life() -> Self {
        Self::totalistic(Neighbourhood::Moore, NeighbourCounts::LIFE)
    }

    /// Returns what a live cell at `offset` from the centre adds to the number of an arrangement.
    pub(crate) fn weight(offset: [i64; 2]) -> usize {
        neighbourhood::weight(offset)
    }

    /// Returns the rule under which the centre of an arrangement lives exactly when `lives` says so.
    pub(crate) fn from_fn(lives: impl Fn(usize) -> bool) -> Self {
        let mut outcomes = [0; 8];
        for cells in 0..=FULL {
            outcomes[cells / 64] |= u64::from(lives(cells)) << (cells % 64);
        }
        Self { outcomes }
    }

    /// Returns the rule that depends only on the centre and on the number of live cells in `neighbourhood`.
    pub(crate) fn totalistic(neighbourhood: Neighbourhood, counts: NeighbourCounts) -> Self {
        let mut outcomes = [0; 8];
        for (set, centres) in [(counts.birth, !WITH_CENTRE), (counts.survival, WITH_CENTRE)] {
            for entries in set_bits(set.into()).filter_map(|count| neighbourhood.by_count().get(count)) {
                outcomes.iter_mut().zip(entries).for_each(|(word, entries)| *word |= entries & centres);
            }
        }
        Self { outcomes }
    }

    /// Returns whether the centre of the arrangement `cells` is alive one generation later.
    pub(crate) fn lives(&self, cells: usize) -> bool {
        self.outcomes[cells / 64] >> (cells % 64) & 1 == 1
    }

    /// Returns the rule's table, in which bit n is the outcome of arrangement n.
    pub(crate) fn outcomes(&self) -> [u64; 8] {
        self.outcomes
    }

    /// Returns the rule that the stored cells, which are those that differ from the background, follow in a step from
    /// an `odd` or an even generation. Under the returned rule, empty space always stays empty.
    pub(crate) fn on_stored_cells(&self, odd: bool) -> Self {
        let (before, after) = (if self.background(odd) { FULL } else { 0 }, self.background(!odd));
        Self::from_fn(|cells| self.lives(cells ^ before) != after)
    }

    /// Returns the rule with every outcome reversed if it has B0, and otherwise unchanged. Empty space stays empty
    /// under the returned rule, as the kernel's circuits require.
    pub(crate) fn inverted_if_b0(&self) -> Self {
        Self::from_fn(|cells| self.lives(cells) != self.lives(0))
    }

    /// Returns the rule that a function of 3 x 3 cells defines, as the naive simulator writes them.
    #[cfg(test)]
    pub(crate) fn of_definition(lives: &impl Fn([[bool; 3]; 3]) -> bool) -> Self {
        Self::from_fn(|cells| lives([6, 3, 0].map(|row| [2, 1, 0].map(|x| cells >> (row + x) & 1 == 1))))
    }

    /// Returns the rule that only counts the Moore neighbourhood, and that agrees with this one on most arrangements.
    pub(crate) fn nearest_totalistic(&self) -> Self {
        let class = |cells: usize| 2 * (cells & !CENTRE).count_ones() as usize + usize::from(cells & CENTRE != 0);
        let mut votes = [0; 18];
        (0..=FULL).for_each(|cells| votes[class(cells)] += if self.lives(cells) { 1 } else { -1 });
        Self::from_fn(|cells| votes[class(cells)] > 0)
    }

    /// Returns the rule's birth and survival counts in `neighbourhood`, or `None` if it depends on more than those
    /// counts.
    pub(crate) fn counts(&self, neighbourhood: Neighbourhood) -> Option<NeighbourCounts> {
        let [birth, survival] = [!WITH_CENTRE, WITH_CENTRE].map(|centres| {
            let has_any =
                |entries: &[u64; 8]| entries.iter().zip(self.outcomes).any(|(own, all)| own & all & centres != 0);
            (0..).zip(neighbourhood.by_count()).map(|(count, entries)| u16::from(has_any(entries)) << count).sum()
        });
        let counts = NeighbourCounts { birth, survival };
        (Self::totalistic(neighbourhood, counts) == *self).then_some(counts)
    }

    /// Returns the smallest neighbourhood that contains every cell that the rule depends on. If the rule depends on no
    /// neighbour at all, that is taken to be Moore's.
    pub(crate) fn least_neighbourhood(&self) -> Neighbourhood {
        let suffices = |seen: usize| (0..=FULL).all(|cells| self.lives(cells) == self.lives(cells & (seen | CENTRE)));
        let smaller = [Neighbourhood::VonNeumann, Neighbourhood::Hexagonal];
        smaller.into_iter().find(|&it| suffices(it as usize) && !suffices(0)).unwrap_or(Neighbourhood::Moore)
    }

    /// Returns whether the rule treats every arrangement and its image under `symmetry` alike.
    pub(crate) fn has_symmetry(&self, symmetry: Symmetry) -> bool {
        (0..=FULL).all(|cells| self.lives(cells) == self.lives(turned(cells, symmetry)))
    }

    /// Returns the rule that a pattern follows once its rows and columns have been exchanged.
    pub(crate) fn transposed(&self) -> Self {
        Self::from_fn(|cells| self.lives(turned(cells, Symmetry { swaps: true, ..Symmetry::IDENTITY })))
    }

    /// Returns whether empty space is alive at an `odd` or an even generation. Only a rule with B0 brings it to life.
    /// It is then alive at every generation if a fully surrounded cell survives, and otherwise at the odd ones.
    pub(crate) fn background(&self, odd: bool) -> bool {
        self.lives(0) && (odd || self.lives(FULL))
    }

    /// Returns whether empty space flips between dead and alive at every generation.
    pub(crate) fn strobes(&self) -> bool {
        self.background(false) != self.background(true)
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::life()
    }
}
