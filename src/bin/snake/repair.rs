//! Changing a tour ahead of the snake, so that it comes to the food sooner.
//!
//! The snake's body always lies along the tour, so following the tour never crashes. Only the free part, from the head
//! round to the tail, is changed. Where two of its steps run side by side in opposite directions, they can be rewired:
//!
//! ```text
//!   a > b          a   b
//!            =>    v   ^
//!   d < c          d   c
//! ```
//!
//! That *cuts* the cells from b to c off as a loop. Rewiring a second pair, with one step inside the loop and one
//! beyond it, *joins* the loop in again there. A *repair* is a cut and a join. Their four steps divide the tour into
//! five sections, and together they exchange the second section with the fourth:
//!
//! ```text
//!   head  A  |  B  |  C  |  D  |  E  tail     =>     head  A  D  C  B  E  tail
//!           cut   join  cut   join
//!           out   out   back  back
//! ```

use crate::game::Game;
use crate::tour::Tour;

/// Two steps of the tour that run side by side in opposite directions. Each is given as the number of moves that the
/// head needs to get to its start.
#[derive(Clone, Copy)]
struct OpposedSteps {
    /// The earlier step, from a to b.
    out: usize,
    /// The later step, from c to d.
    back: usize,
}

impl OpposedSteps {
    /// Returns the number of cells in the loop that rewiring these steps would cut off.
    fn loop_length(self) -> usize {
        self.back - self.out
    }
}

/// Makes the best repair to `tour`, again and again until none helps. Every repair and every move leaves the food
/// nearer along the tour, so the snake always reaches it.
pub fn repair(tour: &mut Tour, game: &Game) {
    let head = game.snake.head();
    while tour.distance(head, game.food) > game.board.grid.distance(head, game.food)
        && let Some([cut, join]) = best_repair(&opposed_steps(tour, game), tour.distance(head, game.food))
    {
        tour.swap(head, cut.out + 1..join.out + 1, cut.back + 1..join.back + 1);
    }
}

/// Returns all the pairs of opposed steps in the free part of `tour`, in the order of their earlier steps.
fn opposed_steps(tour: &Tour, Game { board, snake, .. }: &Game) -> Vec<OpposedSteps> {
    let (mut found, mut a) = (Vec::new(), snake.head());
    let steps = tour.distance(snake.head(), snake.tail());
    for out in 0..steps {
        let b = tour.after(a);
        for d in board.grid.neighbours(a) {
            let (end, c) = (tour.distance(snake.head(), d), tour.before(d));
            // A cell's index is linear in x and y, so this equation says that the steps a to b and d to c are parallel.
            if (out + 2..=steps).contains(&end) && a + c == b + d {
                found.push(OpposedSteps { out, back: end - 1 });
            }
        }
        a = b;
    }
    found
}

/// Returns the pair to cut and the pair to join that together save the most moves, if any save some. `food` is the
/// number of moves along the tour to the food.
fn best_repair(pairs: &[OpposedSteps], food: usize) -> Option<[OpposedSteps; 2]> {
    // A pair's loop ends before the food, or goes around the food. Pairs that start after the food are of no use.
    let (before, around): (Vec<OpposedSteps>, Vec<OpposedSteps>) =
        pairs.iter().take_while(|pair| pair.out < food).partition(|pair| pair.back < food);
    let joins = |cut: OpposedSteps| {
        let within = around[around.partition_point(|join| join.out <= cut.out)..].iter();
        within.take_while(move |join| join.out < cut.back).filter(move |join| join.back > cut.back)
    };
    // A cut before the food leaves the food in section D, which then comes sooner by the lengths of B and C.
    let put_off = before.iter().filter_map(|&cut| Some((cut.loop_length(), [cut, *joins(cut).next()?])));
    // A cut around the food leaves the food in section C, which then comes after D instead of after B.
    let entered = around.iter().flat_map(|&cut| {
        joins(cut).map(move |&join| (cut.loop_length().saturating_sub(join.loop_length()), [cut, join]))
    });
    put_off.chain(entered).filter(|&(saved, _)| saved > 0).max_by_key(|&(saved, _)| saved).map(|(_, pair)| pair)
}
