//! Tests of the rules, the paths and the solvers, with no screen.

use crate::bench::score;
use crate::board::Board;
use crate::game::{Game, Outcome, TurnQueue};
use crate::grid::{Cell, Direction, Direction::*};
use crate::modes::Mode;
use crate::paths::{longest, shortest};
use crate::repair::repair;
use crate::solvers::Strategy;
use crate::tour::Tour;
use std::collections::HashSet;

/// Returns a board with no walls.
fn open(width: usize, height: usize) -> Board {
    Board::new([width, height], |_| false).unwrap()
}

/// Returns small random boards, each with about a fifth of its cells walled, and with its seed.
fn mazes() -> impl Iterator<Item = (Board, u64)> {
    (0..300).filter_map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = [random.usize(2..12), random.usize(2..12)];
        let walls: Vec<bool> = (0..size[0] * size[1]).map(|_| random.u8(..5) == 0).collect();
        Some((Board::new(size, |[x, y]| walls[y * size[0] + x]).ok()?, seed))
    })
}

/// Checks that `path` moves one cell at a time, avoids blocked cells, and visits no cell twice.
fn assert_legal(board: &Board, blocked: &[bool], path: &[Cell]) {
    assert!(path.windows(2).all(|pair| board.grid.distance(pair[0], pair[1]) == 1), "{path:?} jumps");
    assert!(path[1..path.len() - 1].iter().all(|&cell| !blocked[cell]), "{path:?} is blocked");
    assert_eq!(path.iter().collect::<HashSet<_>>().len(), path.len(), "{path:?} crosses itself");
}

/// Returns the fewest moves between two cells. It grows the set of reached cells by one move at a time, by comparing
/// every pair of cells.
fn naive_distance(board: &Board, blocked: &[bool], from: Cell, to: Cell) -> Option<usize> {
    let mut reached = HashSet::from([from]);
    (1..blocked.len()).find(|_| {
        let is_next = |&cell: &Cell| !blocked[cell] && reached.iter().any(|&old| board.grid.distance(old, cell) == 1);
        reached.extend((0..blocked.len()).filter(is_next).collect::<Vec<_>>());
        reached.contains(&to)
    })
}

#[test]
fn the_shortest_path_is_legal_and_minimal() {
    for (board, seed) in mazes() {
        let Game { snake, food, .. } = Game::new(&board, seed);
        let path = shortest(&board.grid, &snake.blocked, snake.head(), food, Direction::ALL);
        assert_eq!(
            path.as_ref().map(|path| path.len() - 1),
            naive_distance(&board, &snake.blocked, snake.head(), food)
        );
        path.inspect(|path| assert_legal(&board, &snake.blocked, path));
    }
}

#[test]
fn the_longest_path_is_legal_and_no_pair_of_it_can_move() {
    for (board, seed) in mazes() {
        let Game { snake, food, .. } = Game::new(&board, seed);
        let Some(path) = longest(&board.grid, &snake.blocked, snake.head(), food, Direction::ALL) else { continue };
        assert_legal(&board, &snake.blocked, &path);
        assert_eq!((path[0], path[path.len() - 1]), (snake.head(), food));
        let is_free =
            |cell, side| board.grid.step(cell, side).is_some_and(|next| !snake.blocked[next] && !path.contains(&next));
        assert!(
            path.windows(2)
                .all(|pair| Direction::ALL.into_iter().all(|side| !(is_free(pair[0], side) && is_free(pair[1], side))))
        );
    }
}

#[test]
fn a_tour_visits_each_cell_once_on_every_board_with_an_even_side() {
    for (width, height) in (2..=15).flat_map(|width| (2..=15).map(move |height| (width, height))) {
        let board = open(width, height);
        for tour in [Tour::closing_longest_path(&board), Tour::zigzag(&board)] {
            if width * height % 2 == 1 {
                assert!(tour.err().unwrap().0.contains("even number of cells"));
                continue;
            }
            let cells = tour.unwrap().cells;
            assert_legal(&board, &board.grid.walls, &cells);
            assert_eq!((cells.len(), board.grid.distance(cells[0], cells[cells.len() - 1])), (width * height, 1));
            assert!(cells.starts_with(&board.start));
        }
    }
}

#[test]
fn both_tour_followers_always_win_and_shortcuts_save_three_moves_in_ten() {
    for (width, height, games) in [(8, 8, 1000), (20, 20, 100), (2, 3, 20), (3, 2, 20), (7, 4, 50), (6, 5, 50)] {
        let [plain, quick] = [Strategy::Hamilton, Strategy::Shortcut]
            .map(|strategy| score(strategy, &open(width, height), games, 1, None).unwrap());
        assert_eq!([plain.wins, quick.wins], [games.into(); 2]);
        assert!(
            width < 8 || quick.mean_moves <= 0.7 * plain.mean_moves,
            "{} and {}",
            quick.mean_moves,
            plain.mean_moves
        );
    }
}

#[test]
fn a_repaired_tour_is_still_a_tour_along_the_body_and_no_farther_from_the_food() {
    let mut moves_saved = 0;
    for (width, height) in (2..=9).flat_map(|width| (2..=9).map(move |height| (width, height))) {
        let board = open(width, height);
        let (Ok(mut tour), mut game) = (Tour::zigzag(&board), Game::new(&board, 7)) else { continue };
        while game.outcome.is_none() {
            let (head, before) = (game.snake.head(), tour.distance(game.snake.head(), game.food));
            repair(&mut tour, &game);
            moves_saved += before.checked_sub(tour.distance(head, game.food)).unwrap();
            assert_legal(&board, &board.grid.walls, &tour.cells);
            assert_eq!(board.grid.distance(tour.cells[0], tour.before(tour.cells[0])), 1);
            let body = &game.snake.body;
            assert!(body.iter().zip(body.iter().skip(1)).all(|(&cell, &next)| tour.after(cell) == next));
            game.advance(board.grid.direction(head, tour.after(head)));
        }
        assert_eq!(game.outcome, Some(Outcome::Won));
    }
    assert!(moves_saved > 0);
}

#[test]
fn repairs_always_win_and_in_fewer_moves_than_shortcuts() {
    for (width, height, games) in [(8, 8, 300), (20, 20, 10), (7, 4, 100), (9, 12, 30)] {
        let [cut, repaired] = [Strategy::Shortcut, Strategy::Repair]
            .map(|strategy| score(strategy, &open(width, height), games, 1, None).unwrap());
        assert_eq!(repaired.wins, games.into());
        assert!(repaired.mean_moves < cut.mean_moves, "{} and {}", repaired.mean_moves, cut.mean_moves);
    }
}

#[test]
fn the_search_goes_on_to_the_next_food_until_there_is_no_way() {
    let lengths = mazes().map(|(board, seed)| {
        let mut running = Mode::Shortest.start(&board, seed).unwrap();
        while !running.is_over() {
            running.tick();
        }
        let Game { snake, food, outcome, .. } = running.picture().game;
        let is_barred = || naive_distance(&board, &snake.blocked, snake.head(), *food).is_none();
        assert!(*outcome == Some(Outcome::Won) || outcome.is_none() && is_barred());
        snake.body.len()
    });
    assert!(lengths.max().unwrap() > 10);
}

#[test]
fn the_ai_nearly_fills_a_small_board() {
    let length = score(Strategy::Ai, &open(8, 8), 200, 1, None).unwrap().mean_length;
    assert!(length >= 60.0, "{length}");
}

#[test]
fn food_is_never_walled_off() {
    let board = Board::new([9, 4], |[x, _]| x == 3).unwrap();
    assert!((0..200).all(|seed| Game::new(&board, seed).food % 9 > 3));
    assert_eq!(board.playable.len(), 20);
}

#[test]
fn a_snake_grows_on_food_may_chase_its_tail_and_dies_on_itself_or_the_edge() {
    let board = open(6, 6);
    let after = |food: &[Cell], moves: &[Direction]| {
        let mut game = Game::new(&board, 0);
        for (index, &direction) in moves.iter().enumerate() {
            game.food = food.get(index).copied().unwrap_or(35);
            game.advance(direction);
        }
        (game.snake.body.len(), game.outcome)
    };
    assert_eq!(after(&[], &[North]), (3, Some(Outcome::Crashed)));
    assert_eq!(after(&[3], &[East, South, West, North]), (4, None));
    assert_eq!(after(&[3, 9], &[East, South, West, North]), (5, Some(Outcome::Crashed)));
}

#[test]
fn quick_turns_are_queued_and_reversing_is_ignored() {
    let mut turns = TurnQueue::default();
    [West, South, North, West].into_iter().for_each(|direction| turns.press(direction, East));
    assert_eq!([turns.next(East), turns.next(South), turns.next(West)], [South, West, West]);
}
