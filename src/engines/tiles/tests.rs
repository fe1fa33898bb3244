//! Tests the tile engine against the naive simulator.

use super::Tiles;
use crate::base::memory::Budget;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::states::Stepper;
use crate::model::automaton::System;
use crate::model::bitmap::Bitmap;
use crate::model::isa::Isa;
use crate::model::rect::moved;
use crate::model::rule::Rule;
use crate::model::topology::{Size, Topology};
use crate::naive::{self, Board};

fn life(isa: Isa) -> Stepper {
    Stepper::new(&Rule::life().into(), isa)
}

fn tiles_of(board: &Board, topology: Topology, corner: [i64; 2]) -> Tiles {
    let mut tiles =
        Tiles::new(&System::of_rule(Rule::life(), topology), &life(Isa::best()), &Budget::UNLIMITED).unwrap();
    board.live_cells().for_each(|(x, y)| tiles.paste(0, [corner[0] + x as i64, corner[1] + y as i64], &[1]).unwrap());
    tiles
}

#[test]
fn sleeping_changes_nothing_as_a_soup_settles_whatever_the_gaps() {
    let (life, workers) = (naive::contest_rule([2, 3, 3]), WorkerPool::new(2.try_into().ok()));
    let cases = [(213, 197, 3000), (6, 330, 300), (53, 49, 500), (3, 2, 40), (105, 101, 500), (1300, 470, 30)];
    for ((width, height, steps), is_torus) in cases.into_iter().flat_map(|case| [(case, true), (case, false)]) {
        let (start, size) = (Board::soup(width, height, 1), Size::new(width as u64, height as u64).unwrap());
        let expected = Bitmap::of_board(&if is_torus {
            start.after(steps, &life)
        } else {
            start.after_within_walls(steps, &life)
        });
        for (isa, gap) in Isa::available().flat_map(|isa| [1, 7, 10, 101, steps].map(|gap| (isa, gap))) {
            let stepper = self::life(isa);
            let mut tiles =
                tiles_of(&start, if is_torus { Topology::Torus(size) } else { Topology::Bounded(size) }, size.corner());
            for done in (0..steps).step_by(gap as usize) {
                tiles.choose_pass_length(gap, &stepper);
                tiles.advance(gap.min(steps - done), false, &stepper, &workers).unwrap();
                tiles.prepare_to_read();
            }
            let mut bitmap = Bitmap::new_unclaimed([width, height]);
            tiles.paint(0, &mut bitmap, size.corner());
            assert!(
                bitmap == expected && tiles.now.bit_counts.total == expected.live_cells().count() as u64,
                "{size:?} {is_torus} {isa:?} gap {gap}"
            );
            assert_eq!(tiles.bounds(), expected.bounds().map(|spans| moved(spans, size.corner())), "{isa:?}");
            assert!(
                steps < 3000 || tiles.activity.is_some_and(|awake| awake < tiles.len() as f64 / 2.0),
                "few tiles have fallen asleep"
            );
            assert!(width < 1000 || gap < 30 || tiles.per_thread.len() == 2, "the work was not shared");
        }
    }
}

#[test]
fn a_glider_on_the_plane_leaves_no_tiles_behind_it() {
    let (stepper, workers) = (life(Isa::best()), WorkerPool::new(None));
    let mut tiles = tiles_of(&Board::drawn(3, 3, &["###", "#..", ".#."]), Topology::Plane, [5, 7]);
    tiles.choose_pass_length(40_000, &stepper);
    tiles.advance(40_000, false, &stepper, &workers).unwrap();
    tiles.prepare_to_read();
    assert_eq!((tiles.now.bit_counts.total, tiles.bounds()), (5, Some([-9995..-9992, -9993..-9990])));
    assert!(tiles.infos.len() < 40);
}
