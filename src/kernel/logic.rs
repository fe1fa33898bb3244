//! Rules as circuits.
//!
//! A 3 x 3 neighbourhood is three parallel lines of three cells. Each line serves three neighbourhoods, so a circuit
//! digests it once ([`Logic::line`]) and then combines three digests ([`Logic::next`]). For a rule that counts, the
//! digest is the line's sum.

use super::vector::{Gate, Table, Vector};
use crate::model::rule::Counts;

/// A rule, applied to 512 cells at once. Lines are rows: to pass columns, use the transposed rule.
pub(super) trait Logic<V: Vector> {
    type Line: Copy;

    fn line(west: V, middle: V, east: V) -> Self::Line;

    /// The next state of `centre`, which is the middle cell of `here`.
    fn next(&mut self, north: Self::Line, here: Self::Line, south: Self::Line, centre: V) -> V;

    /// The same, but starting from `here` and `south`: [`Self::next`] for the cell to the south starts from those too,
    /// and the compiler shares the work.
    #[inline(always)]
    fn next_sharing_south(&mut self, north: Self::Line, here: Self::Line, south: Self::Line, centre: V) -> V {
        self.next(north, here, south, centre)
    }
}

/// The number of live cells in a 3 x 3 block, centre included: `odd + 2 * (carry + twos) + 4 * fours`.
/// Half of that, rounded down, is the number of *pairs*.
#[derive(Clone, Copy)]
pub(super) struct Total<V> {
    odd: V,
    carry: V,
    twos: V,
    fours: V,
}

/// A rule that depends only on the centre and the [`Total`].
pub(super) trait Totalistic<V: Vector> {
    fn decide(&self, total: Total<V>, centre: V) -> V;
}

/// The circuit that works out totals for a [`Totalistic`] rule.
pub(super) struct Summed<T>(pub T);

impl<V: Vector, T: Totalistic<V>> Logic<V> for Summed<T> {
    type Line = (V, V);

    #[inline(always)]
    fn line(west: V, middle: V, east: V) -> (V, V) {
        V::add(west, east, middle)
    }

    #[inline(always)]
    fn next(&mut self, north: (V, V), here: (V, V), south: (V, V), centre: V) -> V {
        let (odd, carry) = V::add(north.0, here.0, south.0);
        let (twos, fours) = V::add(north.1, here.1, south.1);
        self.0.decide(Total { odd, carry, twos, fours }, centre)
    }

    #[inline(always)]
    fn next_sharing_south(&mut self, north: (V, V), here: (V, V), south: (V, V), centre: V) -> V {
        if V::HAS_GATES { self.next(north, here, south, centre) } else { self.next(here, south, north, centre) }
    }
}

/// Conway's Life: a total of 3, or of 4 around a live centre.
pub(super) struct Life;

impl<V: Vector> Totalistic<V> for Life {
    #[inline(always)]
    fn decide(&self, Total { odd, carry, twos, fours }: Total<V>, centre: V) -> V {
        if V::HAS_GATES {
            // An exhaustive search gives these three gates.
            let first = V::gate::<Table<0x16>>(twos, carry, fours);
            let second = V::gate::<Table<0x34>>(first, fours, odd);
            return V::gate::<Table<0xc2>>(second, odd, centre);
        }
        // The total is 3 if it is odd with one pair, and 4 if it is even with two.
        let odd_pairs = carry.xor(twos);
        let two_or_three_pairs = fours.xor(carry.and(twos));
        odd.xor(odd_pairs).not().and(odd.xor(two_or_three_pairs)).and(odd.or(centre))
    }
}

/// A contest rule, known at compile time: five gates for any survival set and one birth count.
///
/// A live cell's fate depends on the pairs and on whether the total is odd. One gate tabulates each case, and a third
/// chooses between them. For the number of pairs at which births occur, those two gates are set to pass on "the total
/// has the parity of a birth" instead, from which the last gate works out both birth and survival.
pub(super) struct Fixed<const BIRTH: u16, const SURVIVAL: u16>;

impl<const BIRTH: u16, const SURVIVAL: u16> Fixed<BIRTH, SURVIVAL> {
    const BIRTH_TOTAL: u32 = BIRTH.trailing_zeros();

    const fn survives(total: u32) -> bool {
        (SURVIVAL << 1) >> total & 1 == 1
    }

    /// The table over (carry, twos, fours) for one of the first three gates.
    const fn over_pairs(role: u8) -> u8 {
        let (mut table, mut inputs) = (0, 0);
        while inputs < 8 {
            let pairs = (inputs >> 2) + (inputs >> 1 & 1) + 2 * (inputs & 1);
            let value = match (role, pairs == Self::BIRTH_TOTAL / 2) {
                (BIRTH_PAIRS, birth_pairs) => birth_pairs,
                (parity, true) => parity as u32 == Self::BIRTH_TOTAL % 2,
                (parity, false) => Self::survives(2 * pairs + parity as u32),
            };
            table |= (value as u8) << inputs;
            inputs += 1;
        }
        table
    }
}

const IF_EVEN: u8 = 0;
const IF_ODD: u8 = 1;
const BIRTH_PAIRS: u8 = 2;

struct OverPairs<const BIRTH: u16, const SURVIVAL: u16, const ROLE: u8>;

impl<const BIRTH: u16, const SURVIVAL: u16, const ROLE: u8> Gate for OverPairs<BIRTH, SURVIVAL, ROLE> {
    const TABLE: u8 = Fixed::<BIRTH, SURVIVAL>::over_pairs(ROLE);
}

/// The last gate, over (birth pairs, chosen, centre).
impl<const BIRTH: u16, const SURVIVAL: u16> Gate for Fixed<BIRTH, SURVIVAL> {
    const TABLE: u8 = 1 << 0b011
        | 1 << 0b110
        | (Self::survives(Self::BIRTH_TOTAL) as u8) << 0b111
        | (Self::survives(Self::BIRTH_TOTAL ^ 1) as u8) << 0b101;
}

impl<V: Vector, const BIRTH: u16, const SURVIVAL: u16> Totalistic<V> for Fixed<BIRTH, SURVIVAL> {
    #[inline(always)]
    fn decide(&self, Total { odd, carry, twos, fours }: Total<V>, centre: V) -> V {
        let if_even = V::gate::<OverPairs<BIRTH, SURVIVAL, IF_EVEN>>(carry, twos, fours);
        let if_odd = V::gate::<OverPairs<BIRTH, SURVIVAL, IF_ODD>>(carry, twos, fours);
        let birth_pairs = V::gate::<OverPairs<BIRTH, SURVIVAL, BIRTH_PAIRS>>(carry, twos, fours);
        V::gate::<Self>(birth_pairs, odd.select(if_odd, if_even), centre)
    }
}

/// Any B/S rule, known only at run time: a tree of selections over the bits of the total.
pub(super) struct AnyCounts<V> {
    /// For each total, all ones if a dead centre comes alive, and the same for a live centre.
    outcomes: [[V; 2]; 10],
}

impl<V: Vector> AnyCounts<V> {
    #[inline(always)]
    pub fn new(counts: Counts) -> Self {
        let mut outcomes = [[V::splat(0); 2]; 10];
        for (total, [born, survives]) in outcomes.iter_mut().enumerate() {
            *born = V::splat(u64::from(counts.birth >> total & 1).wrapping_neg());
            *survives = V::splat(u64::from((counts.survival << 1) >> total & 1).wrapping_neg());
        }
        Self { outcomes }
    }

    #[inline(always)]
    fn with_pairs(&self, pairs: usize, odd: V, centre: V) -> V {
        let (even_total, odd_total) = (self.outcomes[2 * pairs], self.outcomes[2 * pairs + 1]);
        odd.select(centre.select(odd_total[1], odd_total[0]), centre.select(even_total[1], even_total[0]))
    }
}

impl<V: Vector> Totalistic<V> for AnyCounts<V> {
    #[inline(always)]
    fn decide(&self, Total { odd, carry, twos, fours }: Total<V>, centre: V) -> V {
        let (just_one, both) = (carry.xor(twos), carry.and(twos));
        let middle = self.with_pairs(2, odd, centre);
        let low =
            just_one.select(self.with_pairs(1, odd, centre), both.select(middle, self.with_pairs(0, odd, centre)));
        let high =
            just_one.select(self.with_pairs(3, odd, centre), both.select(self.with_pairs(4, odd, centre), middle));
        fours.select(high, low)
    }
}
