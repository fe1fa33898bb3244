//! Turns a two-state rule into a small circuit of logic gates. Each gate becomes one vector instruction, so the fewer
//! the gates, the faster the rule runs.
//!
//! A 3 x 3 neighbourhood is three parallel *lines* of three cells. A circuit is fed one line at a time, and its output
//! is the next state of the centre of the last three. Each line belongs to three neighbourhoods, so what the circuit
//! has computed from a line is not computed again: an [`Earlier`](Gate::Earlier) gate keeps it for the next line.
//!
//! ```text
//!   256 128  64     Earlier(Earlier(..))                    The numbers are the cells' weights,
//!    32  16   8     Earlier(..)                             which add up to an index into the rule.
//!     4   2   1     WEST  MIDDLE  EAST: the newest line
//! ```
//!
//! No gate makes a one out of zeros, so empty space must stay empty under the rule.
//!
//! | rule | circuit | gates with AVX2 | with AVX-512 |
//! |---|---|--:|--:|
//! | Life | adders, and then gates that a long search found | 17 | 9 |
//! | the contest's rules | the same kind as Life's | up to 21 | up to 11 |
//! | other B/S rules | adders, and then gates from a short search | up to 28 | up to 13 |
//! | B/S with a few exceptions, such as `B2-a/S12` | the nearest B/S rule's, corrected | about 35 | about 22 |
//! | any other | a decision diagram | up to 160 | up to 95 |
//!
//! | file | job |
//! |---|---|
//! | `gates.rs` | [`Circuit`] and its gates. Read it first |
//! | `counting.rs` | circuits for rules that only count their neighbours |
//! | `ternary.rs` | circuits of three-input gates, for AVX-512 |
//! | `diagram.rs` | circuits for any rule at all |
//! | `search.rs` | the short search, which runs when a rule is first stepped |
//! | `polish.rs` | the long search, which is run by hand and writes `known.txt` |

mod counting;
mod diagram;
mod gates;
#[cfg(test)]
mod polish;
mod search;
mod ternary;

pub(super) use gates::*;

use crate::model::rule::Rule;

/// Most rules in use count their neighbours in all but a few neighbourhoods. With more exceptions than this, correcting
/// a counting circuit takes long, and gives no smaller a circuit than a decision diagram does.
const MOST_EXCEPTIONS: usize = 64;

impl Circuit {
    /// Returns the smallest circuit that can be found quickly for `rule`, which must not have B0.
    pub fn new(rule: &Rule, basis: Basis) -> Self {
        debug_assert!(!rule.lives(0));
        counting::circuit(rule, basis).unwrap_or_else(|| {
            let nearest = rule.nearest_totalistic();
            let exceptions = (0..512).filter(|&cells| rule.lives(cells) != nearest.lives(cells)).count();
            let nearly = counting::circuit(&nearest, Basis::Binary).filter(|_| exceptions <= MOST_EXCEPTIONS);
            let corrected = nearly.map(|nearly| search::corrected(nearly, rule));
            let circuits = diagram::ORDERS.map(|order| diagram::circuit(rule, order)).into_iter().chain(corrected);
            circuits.map(|circuit| circuit.in_basis(basis)).min_by_key(Self::cost).expect("there is a diagram")
        })
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::model::rule::{NeighbourCounts, Neighbourhood};

    /// Returns some rules for each way of making a circuit.
    pub fn assorted_rules() -> Vec<Rule> {
        let named = ["B3/S23", "B36/S23", "B/S", "B/S012345678", "B1357/S02468", "B2/S34H", "B13/S024V", "B2-a/S12"];
        let random = (0..12).map(|seed| {
            let (mut random, odds) = (fastrand::Rng::with_seed(seed), [2, 2, 9, 200][seed as usize % 4]);
            let outcomes: Vec<bool> = (0..512).map(|cells| cells > 0 && random.u8(..odds) == 0).collect();
            Rule::from_fn(|cells| outcomes[cells])
        });
        let copies = (0..9).map(|bit| Rule::from_fn(|cells| cells >> bit & 1 == 1));
        named.into_iter().map(|text| text.parse().unwrap()).chain(random).chain(copies).collect()
    }

    fn checked_cost(rule: &Rule, basis: Basis) -> usize {
        let circuit = Circuit::new(rule, basis);
        let table = circuit.tables()[circuit.output];
        assert_eq!(Rule::from_fn(|cells| table[cells / 64] >> (cells % 64) & 1 == 1), *rule, "{basis:?}");
        circuit.cost()
    }

    #[test]
    fn any_rule_gets_a_true_circuit_of_bounded_size() {
        for rule in assorted_rules() {
            assert!(checked_cost(&rule, Basis::Binary) <= 160, "{rule}");
            assert!(checked_cost(&rule, Basis::Ternary) <= 95, "{rule}");
        }
    }

    #[test]
    fn a_rule_that_counts_takes_under_twice_the_gates_of_life() {
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!([Basis::Binary, Basis::Ternary].map(|basis| checked_cost(&Rule::life(), basis)), [17, 9]);
        for _ in 0..300 {
            let rule = Rule::totalistic(
                Neighbourhood::Moore,
                NeighbourCounts { birth: random.u16(..256) << 1, survival: random.u16(..512) },
            );
            assert!(checked_cost(&rule, Basis::Binary) <= 28, "{rule}");
            assert!(checked_cost(&rule, Basis::Ternary) <= 13, "{rule}");
        }
    }

    #[test]
    fn a_contest_rule_takes_few_more_gates_than_life() {
        for (a, b, c) in (0..9).flat_map(|a| (0..9).flat_map(move |b| (0..9).map(move |c| (a, b, c)))) {
            let rule = Rule::totalistic(Neighbourhood::Moore, NeighbourCounts::contest(a, b, c));
            for stored in [false, true].map(|odd| rule.on_stored_cells(odd)) {
                assert!(
                    checked_cost(&stored, Basis::Binary) <= 21 && checked_cost(&stored, Basis::Ternary) <= 11,
                    "{rule}"
                );
            }
        }
    }
}
