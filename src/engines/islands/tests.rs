//! Tests the islands engine against the naive simulator.

use super::*;
use crate::model::isa::Isa;
use crate::model::rule::{NeighbourCounts, Neighbourhood, Rule};
use crate::naive::{self, Board};

fn kernel([a, b, c]: [u8; 3], isa: Isa) -> Kernel {
    Kernel::new(Rule::totalistic(Neighbourhood::Moore, NeighbourCounts::contest(a, b, c)), isa)
}

fn jump(islands: &mut Islands, steps: u64, odd: bool, room: u64, kernel: &Kernel) -> bool {
    islands
        .jump(JumpRequest { steps: &steps.into(), odd, room, go_on: &mut |_| true }, kernel, &Budget::UNLIMITED)
        .unwrap()
}

#[test]
fn jumps_agree_with_stepping_whether_or_not_the_islands_are_kept() {
    // The early starts have islands that are still spreading, and `2 3 0` strobes.
    for (abc, settle) in [([4, 8, 4], 15), ([4, 8, 4], 200), ([3, 4, 1], 400), ([2, 3, 0], 601), ([2, 3, 3], 3000)] {
        let (rule, gaps) = (naive::contest_rule(abc), [1, 40, 700, 1001, 3]);
        let (mut board, mut generation) = (Board::soup(83, 70, settle).after(settle, &rule), settle);
        let stored = |board: &Board, generation: u64| {
            Bitmap::of_board(&Board::from_fn(83, 70, |x, y| board.get(x, y) != (abc[2] == 0 && generation % 2 == 1)))
        };
        let ways = Isa::available().flat_map(|isa| [0, u64::MAX].map(|room| (kernel(abc, isa), room)));
        let mut ways: Vec<_> = ways.map(|way| (way, Islands::new(stored(&board, generation)))).collect();
        for steps in gaps {
            (board, generation) = (board.after(steps, &rule), generation + steps);
            for ((kernel, room), islands) in &mut ways {
                assert!(jump(islands, steps, (generation - steps) % 2 == 1, *room, kernel));
                assert!(islands.bitmap == stored(&board, generation), "{abc:?} at {generation}, in {room} bytes");
                let map = islands.map.as_ref();
                assert!(
                    abc != [4, 8, 4]
                        || map.map(|map| &map.steps_since) == (*room > 0).then_some(&(generation - settle).into())
                );
            }
        }
    }
}

#[test]
fn a_glider_is_an_island_only_for_a_while() {
    let (life, kernel) = (naive::contest_rule([2, 3, 3]), kernel([2, 3, 3], Isa::best()));
    let start = Board::drawn(60, 60, &[".#.", "..#", "###"]);
    let mut islands = Islands::new(Bitmap::of_board(&start));
    assert_eq!([50, 1000].map(|steps| jump(&mut islands, steps, false, u64::MAX, &kernel)), [true, false]);
    assert_eq!(islands.bitmap, Bitmap::of_board(&start.after(50, &life)));
}

#[test]
fn an_island_may_be_wider_than_a_word() {
    let (life, row) = (naive::contest_rule([2, 3, 3]), ".".repeat(20) + &"#".repeat(71));
    let start = Board::from_fn(200, 150, |x, y| y == 75 && row.as_bytes().get(x) == Some(&b'#'));
    for isa in Isa::available() {
        let mut islands = Islands::new(Bitmap::of_board(&start));
        assert!(jump(&mut islands, 45, false, 0, &kernel([2, 3, 3], isa)));
        assert_eq!(islands.bitmap, Bitmap::of_board(&start.after(45, &life)));
    }
}
