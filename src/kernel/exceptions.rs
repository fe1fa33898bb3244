//! Rules that count their neighbours in all but a few neighbourhoods, as most isotropic rules in use do.

use super::logic::{AnyCounts, Logic, Summed};
use super::vector::{Table, Vector};
use crate::model::rule::{CENTRE, Counts, Neighbourhood, Rule};

/// With more exceptions than this, a look-up in the whole table is faster.
const MOST_EXCEPTIONS: usize = 48;

#[derive(Clone, Debug)]
pub(super) struct Exceptions {
    counts: Counts,
    /// The neighbourhoods whose outcome is the opposite. Each has all ones for a dead cell, in reading order.
    opposites: Vec<[u64; 9]>,
}

impl Exceptions {
    pub fn new(rule: &Rule) -> Option<Self> {
        let usual = |centre: usize| {
            let mostly_lives = |&count: &u32| {
                let alike = (0..512)
                    .filter(|cells: &usize| cells & CENTRE == centre && (cells & !CENTRE).count_ones() == count);
                alike.map(|cells| if rule.lives(cells) { 1 } else { -1 }).sum::<i32>() > 0
            };
            (0..=8).filter(mostly_lives).map(|count| 1 << count).sum()
        };
        let counts = Counts { birth: usual(0), survival: usual(CENTRE) };
        let counted = Rule::totalistic(Neighbourhood::Moore, counts);
        let dead_cells = |cells: usize| std::array::from_fn(|cell| (cells as u64 >> (8 - cell) & 1).wrapping_sub(1));
        let opposites: Vec<_> =
            (0..512).filter(|&cells| rule.lives(cells) != counted.lives(cells)).map(dead_cells).collect();
        (opposites.len() <= MOST_EXCEPTIONS).then_some(Self { counts, opposites })
    }

    /// Roughly the instructions for each vector.
    pub fn cost(&self) -> f64 {
        40.0 + 9.0 * self.opposites.len() as f64
    }

    #[inline(always)]
    pub fn logic<V: Vector>(&self) -> Corrected<'_, V> {
        Corrected { counted: Summed(AnyCounts::new(self.counts)), opposites: &self.opposites }
    }
}

pub(super) struct Corrected<'a, V> {
    counted: Summed<AnyCounts<V>>,
    opposites: &'a [[u64; 9]],
}

impl<V: Vector> Logic<V> for Corrected<'_, V> {
    type Line = [V; 3];

    #[inline(always)]
    fn line(west: V, middle: V, east: V) -> [V; 3] {
        [west, middle, east]
    }

    #[inline(always)]
    fn next(&mut self, [a, b, c]: [V; 3], [d, e, f]: [V; 3], [g, h, i]: [V; 3], centre: V) -> V {
        let mut next = self.counted.next(V::add(a, c, b), V::add(d, f, e), V::add(g, i, h), centre);
        for dead in self.opposites {
            let mut matches = a.xor(V::splat(dead[0]));
            for (cell, &dead) in [b, c, d, e, f, g, h, i].into_iter().zip(&dead[1..]) {
                // matches & (cell ^ dead)
                matches = V::gate::<Table<0x60>>(matches, cell, V::splat(dead));
            }
            next = next.xor(matches);
        }
        next
    }
}
