//! Changing a tour ahead of the snake, so that it comes to the food sooner.
//!
//! The body always lies along the tour, so following it never crashes. Only the free stretch from head to tail is
//! changed. Where two of its steps pass each other, they can be rewired:
//!
//! ```text
//!   a > b          a   b      That cuts the cells from b to c off as a loop. Rewiring a second pair,
//!            =>    v   ^      with one step in the loop and one outside it, joins the loop in again there.
//!   d < c          d   c
//! ```

use crate::game::Game;
use crate::tour::Tour;

/// Two steps that pass each other. Each is numbered by the moves that the head needs to get to its start.
#[derive(Clone, Copy)]
struct Passing {
    out: usize,
    back: usize,
}

impl Passing {
    fn loop_length(self) -> usize {
        self.back - self.out
    }
}

/// Makes the best repair, for as long as there is any. Each leaves the food nearer, so the snake cannot loop.
pub fn repair(tour: &mut Tour, game: &Game) {
    let head = game.snake.head();
    while tour.distance(head, game.food) > game.board.distance(head, game.food)
        && let Some([cut, join]) = best_repair(&passings(tour, game), tour.distance(head, game.food))
    {
        tour.swap(head, cut.out + 1..join.out + 1, cut.back + 1..join.back + 1);
    }
}

/// Those of the free stretch, in the order of their first steps.
fn passings(tour: &Tour, Game { board, snake, .. }: &Game) -> Vec<Passing> {
    let (mut found, mut a) = (Vec::new(), snake.head());
    let steps = tour.distance(snake.head(), snake.tail());
    for out in 0..steps {
        let b = tour.after(a);
        for d in board.neighbours(a) {
            let (end, c) = (tour.distance(snake.head(), d), tour.before(d));
            if (out + 2..=steps).contains(&end) && a + c == b + d {
                found.push(Passing { out, back: end - 1 });
            }
        }
        a = b;
    }
    found
}

/// The passing to cut and the one to join that save the most moves, if the food is so many away.
fn best_repair(passings: &[Passing], food: usize) -> Option<[Passing; 2]> {
    let (before, around): (Vec<Passing>, Vec<Passing>) =
        passings.iter().take_while(|passing| passing.out < food).partition(|passing| passing.back < food);
    let joins = |cut: Passing| {
        let within = around[around.partition_point(|join| join.out <= cut.out)..].iter();
        within.take_while(move |join| join.out < cut.back).filter(move |join| join.back > cut.back)
    };
    // A loop before the food is put off until after it. One with the food in it is left out, and entered from beyond.
    let put_off = before.iter().filter_map(|&cut| Some((cut.loop_length(), [cut, *joins(cut).next()?])));
    let entered = around.iter().flat_map(|&cut| {
        joins(cut).map(move |&join| (cut.loop_length().saturating_sub(join.loop_length()), [cut, join]))
    });
    put_off.chain(entered).filter(|&(saved, _)| saved > 0).max_by_key(|&(saved, _)| saved).map(|(_, pair)| pair)
}
