//! Larger than Life and HROT (higher-range outer totalistic): rules that count live cells over a wide neighbourhood.
//!
//! Each cell in state 1 adds its weight, which is usually 1, to the sum of every cell that has it as a neighbour. A
//! cell is born or survives if its sum is in the rule's list. With more than two states, a cell that does not survive
//! passes through the later states as it does under Generations. With only two, a rule with B0 has a background, as a
//! rule on 3 x 3 cells does. Read `counting.rs` first.
//!
//! | file | job |
//! |---|---|
//! | [`counting`] | [`RangeRule`], its sums and its background |
//! | [`shape`] | the shapes of neighbourhoods |
//! | [`notation`] | parsing a rule, and choosing the notation that it displays as |

mod counting;
mod notation;
mod shape;

pub(crate) use counting::{RangeCounts, RangeRule};
