//! Hashlife as Bill Gosper described it in 1984, with nothing added for speed. Start here, and read from top to bottom.
//!
//! A plain simulator visits every cell in every generation. Yet most patterns repeat themselves: the same gliders and
//! blinkers turn up in many places and at many times, and always do the same thing. Hashlife turns that into speed with
//! two ideas.
//!
//! 1. **Store each distinct square of cells once,** and give it a number.
//! 2. **Remember the future of each square** under that number, so that it is computed only once.
//!
//! The larger a square is, the further ahead its future can be known. So a pattern that repeats itself enough is
//! advanced by a billion generations in little more time than by a million.
//!
//! This file uses nothing from the rest of the crate. The tests check it against a plain simulator, and then check the
//! fast engine against it, on runs that no plain simulator could finish.

use std::array::from_fn;
use std::collections::HashMap;

// ## 1. Nodes
//
// A square of *level* n has sides of 2^n cells. A square of level 0 is one cell. Any larger square is made of four
// squares of the level below, its *quadrants*, so a whole pattern is a tree:
//
//     +----+----+
//     | nw | ne |
//     +----+----+
//     | sw | se |
//     +----+----+

/// The number of a square. It is an index into [`Universe::nodes`].
pub type Id = usize;

/// The two squares of level 0.
pub const DEAD: Id = 0;
pub const ALIVE: Id = 1;

#[derive(Clone, Copy)]
pub struct Node {
    pub level: u32,
    /// In the order nw, ne, sw, se. They mean nothing at level 0.
    pub quadrants: [Id; 4],
}

/// Says whether a cell will be alive, given the 3 x 3 cells around it. Empty space must stay empty.
pub type Rule = fn([[bool; 3]; 3]) -> bool;

/// Every square that has been met under one rule, and all that is known of their futures.
pub struct Universe {
    rule: Rule,
    pub nodes: Vec<Node>,
    /// The square that has each set of quadrants. This is the first idea.
    ids: HashMap<[Id; 4], Id>,
    /// The centre of each square after 2^k generations, by the square and k. This is the second idea.
    memo: HashMap<(Id, u32), Id>,
}

impl Universe {
    pub fn new(rule: Rule) -> Self {
        let cell = Node { level: 0, quadrants: [DEAD; 4] };
        Self { rule, nodes: vec![cell; 2], ids: HashMap::new(), memo: HashMap::new() }
    }

    // ## 2. Join
    //
    // There is only one way to make a square, and it looks first for one that has the same quadrants. By induction from
    // single cells, two squares then have the same id exactly when they have the same cells. This is *hash-consing*.
    // It makes the tree tiny wherever the pattern repeats: an empty square with a billion cells to a side is 30 nodes.

    /// Returns the square that has these quadrants.
    pub fn join(&mut self, quadrants: [Id; 4]) -> Id {
        *self.ids.entry(quadrants).or_insert_with(|| {
            self.nodes.push(Node { level: self.nodes[quadrants[0]].level + 1, quadrants });
            self.nodes.len() - 1
        })
    }

    /// Returns the square of `level` that has no live cells.
    pub fn empty(&mut self, level: u32) -> Id {
        (0..level).fold(DEAD, |smaller, _| self.join([smaller; 4]))
    }

    // ## 3. Centre
    //
    // Two levels down, a square is a 4 x 4 grid of *sixteenths*. Any 2 x 2 of them can be joined into a square of half
    // the side, even if it is not one of the quadrants. The one in the middle is the square's *centre*.
    //
    //     +---+---+---+---+
    //     |   |   |   |   |
    //     +---+---+---+---+
    //     |   |###|###|   |
    //     +---+---+---+---+
    //     |   |###|###|   |
    //     +---+---+---+---+
    //     |   |   |   |   |
    //     +---+---+---+---+

    /// Returns the sixteenths of a square, row by row.
    fn sixteenths(&self, square: Id) -> [[Id; 4]; 4] {
        let quadrant = |square: Id, x: usize, y: usize| self.nodes[square].quadrants[2 * y + x];
        from_fn(|y| from_fn(|x| quadrant(quadrant(square, x / 2, y / 2), x % 2, y % 2)))
    }

    /// Joins the 2 x 2 squares of a `grid` that start in column `x` and row `y`.
    fn join_at<const N: usize>(&mut self, grid: [[Id; N]; N], x: usize, y: usize) -> Id {
        self.join([grid[y][x], grid[y][x + 1], grid[y + 1][x], grid[y + 1][x + 1]])
    }

    pub fn centre(&mut self, square: Id) -> Id {
        self.join_at(self.sixteenths(square), 1, 1)
    }

    // ## 4. RESULT
    //
    // A cell's next state depends only on its neighbours, so news travels at most one cell a generation. The centre of
    // a square of level n is 2^(n-2) cells from the edge. For that many generations, then, nothing outside the square
    // can affect it. The centre after those generations is called the square's *RESULT*. It depends on the square
    // alone, wherever and whenever that occurs, which is why it is worth remembering.
    //
    // The smallest square that has a RESULT is 4 x 4 cells. The rule gives its central 2 x 2 cells, one generation on.

    fn base_case(&mut self, square: Id) -> Id {
        let cells = self.sixteenths(square);
        let next = |x: usize, y: usize| {
            let around = from_fn(|dy| from_fn(|dx| cells[y + dy - 1][x + dx - 1] == ALIVE));
            if (self.rule)(around) { ALIVE } else { DEAD }
        };
        self.join([next(1, 1), next(2, 1), next(1, 2), next(2, 2)])
    }

    // A larger square is advanced in two halves, by the RESULTs of squares of half its side.
    //
    // Its four quadrants are not enough for that, since their centres do not touch. So we take *nine* overlapping
    // squares, one around each crossing of the grid of sixteenths. Their RESULTs fit together as a 3 x 3 grid, which is
    // half-way through the generations. That grid holds *four* overlapping squares, again one around each crossing.
    // Their RESULTs are the other half of the way on, and are exactly the quadrants of the centre.
    //
    //            now                    half-way                 the RESULT
    //
    //     +---+---+---+---+
    //     |   |   |   |   |          +---+---+---+
    //     +---1---2---3---+          | 1 | 2 | 3 |               +---+---+
    //     |   |   |   |   |          +---a---b---+               | a | b |
    //     +---4---5---6---+   --->   | 4 | 5 | 6 |     --->      +---+---+
    //     |   |   |   |   |          +---c---d---+               | c | d |
    //     +---7---8---9---+          | 7 | 8 | 9 |               +---+---+
    //     |   |   |   |   |          +---+---+---+
    //     +---+---+---+---+

    fn nine_squares(&mut self, square: Id) -> [[Id; 3]; 3] {
        let grid = self.sixteenths(square);
        from_fn(|y| from_fn(|x| self.join_at(grid, x, y)))
    }

    fn four_squares(&mut self, halfway: [[Id; 3]; 3]) -> [Id; 4] {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| self.join_at(halfway, x, y))
    }

    /// Computes the centre of a square after 2^k generations. For a *full jump*, k is the square's level less 2. Until
    /// section 6, take every jump to be full.
    fn compute(&mut self, square: Id, k: u32) -> Id {
        let level = self.nodes[square].level;
        if level == 2 {
            return self.base_case(square);
        }
        let halfway = if k == level - 2 {
            let nine = self.nine_squares(square);
            nine.map(|row| row.map(|square| self.result(square, k)))
        } else {
            self.nine_centres(square)
        };
        let four = self.four_squares(halfway);
        let quadrants = four.map(|square| self.result(square, k));
        self.join(quadrants)
    }

    // ## 5. The memo
    //
    // So far this is slower than a plain simulator. Each level up makes thirteen calls, for only four times the cells
    // and twice the generations. But the thirteen squares overlap with those of their neighbours, and in most patterns
    // nearly all of them have been seen before. Remembering each RESULT ends the recursion at the first familiar
    // square.

    /// Returns the centre of a square after 2^k generations, or after a full jump if that is shorter.
    fn result(&mut self, square: Id, k: u32) -> Id {
        let k = k.min(self.nodes[square].level - 2);
        if let Some(&known) = self.memo.get(&(square, k)) {
            return known;
        }
        let result = self.compute(square, k);
        self.memo.insert((square, k), result);
        result
    }

    // ## 6. Short jumps
    //
    // A large square need not go as far as it could. To make a shorter jump, `compute` lets no time pass in its first
    // half: it takes the centres of the nine squares as they are now. The whole jump is left to the four squares. They
    // do likewise, and so on down to the level at which 2^k generations are a full jump.

    fn nine_centres(&mut self, square: Id) -> [[Id; 3]; 3] {
        self.nine_squares(square).map(|row| row.map(|square| self.centre(square)))
    }

    // ## 7. Any number of generations
    //
    // Any number is a sum of powers of two, so we make one jump for each of its bits. A RESULT is only the centre of a
    // square, and the pattern may grow, so it is first padded with empty space. The pattern then spans at most a
    // quarter of the side, and grows by at most an eighth each way, so it ends within the centre.
    //
    //     +---------------+
    //     |               |
    //     |   +-------+   |
    //     |   |  ###  |   |       ### is the pattern before the jump.
    //     |   +-------+   |       The inner square is the RESULT.
    //     |               |
    //     +---------------+

    /// Returns the square of twice the side that has `square` as its centre, and is empty elsewhere.
    fn pad(&mut self, square: Id) -> Id {
        let Node { level, quadrants: [nw, ne, sw, se] } = self.nodes[square];
        let e = self.empty(level - 1);
        let quadrants = [[e, e, e, nw], [e, e, ne, e], [e, sw, e, e], [se, e, e, e]].map(|four| self.join(four));
        self.join(quadrants)
    }

    /// Advances a `pattern` of level 1 or more, which lies alone on the endless plane. The square that is returned has
    /// the same middle point, and is large enough to hold all that the pattern has become.
    pub fn advance(&mut self, mut pattern: Id, generations: u64) -> Id {
        for k in (0..u64::BITS).filter(|k| generations >> k & 1 == 1) {
            let level = (self.nodes[pattern].level + 2).max(k + 3);
            while self.nodes[pattern].level < level {
                pattern = self.pad(pattern);
            }
            pattern = self.result(pattern, k);
        }
        pattern
    }
}

// That is all of Hashlife. What it lacks is speed on patterns that seldom repeat, and any way to stop its two maps from
// filling the memory. `result.rs` is the same recursion with those things added.
