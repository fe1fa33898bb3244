//! Leaping over a torus that is periodic everywhere, though not as a whole.
//!
//! Call a cell *calm* while it repeats every two generations, and *restless* otherwise. Restless cells within two
//! cells of one another form an *island*, and the calm cells that touch it are its *shore*.
//!
//! ```text
//!   . . . . . .      # restless
//!   . s s s s .      s shore: sees this island, and no other
//!   . s # # s .      . calm cells that the shore sees
//!   . s s s s .
//!   . . . . . .
//! ```
//!
//! A calm cell with only calm neighbours stays calm. So as long as every shore stays calm, each island can be run
//! alone until it repeats, and then advanced modulo its own period. A shore cell that stirs is made restless, which
//! may join islands, and the larger island starts again. What comes out is therefore proved, not guessed.

use crate::kernel::island::{Halt, Patch, Voyage};
use crate::kernel::{Kernel, PlainStepper};
use crate::model::grid::{Grid, set_bits};
use hashbrown::HashMap;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// Bitmaps alive at once during a leap, the dense engine's own included.
pub(crate) const BITMAPS: u64 = super::BITMAPS + 6;
/// Steps spent seeing which cells are restless. A longer look leaves fewer islands to start again.
pub(crate) const WATCHED_STEPS: u64 = 32;
/// An island wider or taller than this is a sign that the torus has not settled.
const LONGEST_SIDE: i64 = 250;
/// Islands remembered so that identical ones share their work: bounds the memory for that.
const MOST_REMEMBERED: usize = 1 << 14;
/// An island that floods this many times in a row is probably a spaceship, which would for ever.
const MOST_FLOODS: usize = 60;
/// Steps of an island between looks at whether to give up.
const STEPS_PER_CHECK: u64 = 1 << 12;

/// An island with two cells of margin, cut out of the torus.
#[derive(PartialEq, Eq, Hash)]
struct Island {
    restless: Grid,
    /// The cells within two of the island, at the start and one step later. All others are dead.
    phases: [Grid; 2],
}

#[derive(Clone)]
enum Fate {
    /// The island's cells at the end of the leap.
    Arrives(Grid),
    /// These cells of the shore do not stay calm.
    Floods(Grid),
}

struct Leap<'a> {
    steps: &'a BigUint,
    kernel: Kernel,
    keep_going: &'a dyn Fn(f64) -> bool,
    /// The share of the torus that has been solved.
    done: f64,
}

/// The torus `steps` steps later. `None` if it has not settled into islands, or when `keep_going`, which hears what
/// share is done, says no.
pub(crate) fn leap(start: &Grid, kernel: Kernel, steps: &BigUint, keep_going: &dyn Fn(f64) -> bool) -> Option<Grid> {
    let mut leap = Leap { steps, kernel, keep_going, done: 0.0 };
    let (second, mut restless) = leap.watch(start);
    let mut end = if steps.bit(0) { second.clone() } else { start.clone() };
    let mut unsolved = restless.clone();
    let mut fates = HashMap::with_hasher(ahash::RandomState::with_seed(0));
    for (x, y) in restless.clone().live_cells() {
        leap.done = y as f64 / start.height() as f64;
        let mut tries = 0..MOST_FLOODS;
        while unsolved.get(x, y) {
            tries.next()?;
            let (cells, corner, shape) = outline(&mut restless, x, y)?;
            let island = Island::cut(shape, corner, [start, &second]);
            if fates.len() == MOST_REMEMBERED {
                fates.clear();
            }
            let fate = match fates.entry(island) {
                hashbrown::hash_map::Entry::Occupied(known) => known.into_mut(),
                hashbrown::hash_map::Entry::Vacant(new) => {
                    let fate = leap.follow(new.key())?;
                    new.insert(fate)
                }
            };
            let on_torus = |(x, y): (usize, usize)| wrap(start, [corner[0] + x as i64, corner[1] + y as i64]);
            match fate {
                Fate::Floods(shore) => shore.live_cells().map(on_torus).for_each(|(x, y)| restless.set(x, y, true)),
                // This overwrites whatever was written for smaller islands that have since become part of this one.
                Fate::Arrives(patch) => {
                    for cell in cells {
                        let (x, y) = on_torus(cell);
                        end.set(x, y, patch.get(cell.0, cell.1));
                        unsolved.set(x, y, false);
                    }
                }
            }
        }
    }
    Some(end)
}

fn wrap(torus: &Grid, [x, y]: [i64; 2]) -> (usize, usize) {
    let wrapped = |at: i64, side: i64| if (0..side).contains(&at) { at } else { at.rem_euclid(side) } as usize;
    (wrapped(x, torus.width() as i64), wrapped(y, torus.height() as i64))
}

/// An island's cells within its patch, the patch's corner on the torus, and the same cells as a bitmap.
type Outline = (Vec<(usize, usize)>, [i64; 2], Grid);

/// The island that holds (x, y), unless it is too large or could meet itself around the torus.
fn outline(restless: &mut Grid, x: usize, y: usize) -> Option<Outline> {
    let most = [restless.width(), restless.height()].map(|side| LONGEST_SIDE.min(side as i64 - 4));
    let mut cells = vec![[x as i64, y as i64]];
    let (mut low, mut high) = (cells[0], cells[0]);
    // Cells are cleared as they are found, and put back afterwards.
    restless.set(x, y, false);
    let mut explored = 0;
    while let Some(&cell) = cells.get(explored) {
        explored += 1;
        for axis in 0..2 {
            (low[axis], high[axis]) = (low[axis].min(cell[axis]), high[axis].max(cell[axis]));
            if high[axis] - low[axis] >= most[axis] {
                return None;
            }
        }
        for y in cell[1] - 2..=cell[1] + 2 {
            let (left, row) = wrap(restless, [cell[0] - 2, y]);
            let mut near = restless.bits(left as i64, row as i64);
            if left + 5 > restless.width() {
                near |= restless.row(row)[0] << (restless.width() - left);
            }
            for found in set_bits(near & 0b11111).map(|offset| [cell[0] - 2 + offset as i64, y]) {
                let (x, y) = wrap(restless, found);
                restless.set(x, y, false);
                cells.push(found);
            }
        }
    }
    let corner = low.map(|low| low - 2);
    let mut shape = Grid::new((high[0] - low[0]) as usize + 5, (high[1] - low[1]) as usize + 5);
    let within_patch = cells.into_iter().map(|cell| {
        let (x, y) = wrap(restless, cell);
        restless.set(x, y, true);
        let (x, y) = ((cell[0] - corner[0]) as usize, (cell[1] - corner[1]) as usize);
        shape.set(x, y, true);
        (x, y)
    });
    Some((within_patch.collect(), corner, shape))
}

/// The live cells and all their neighbours. None may lie on the edge.
fn dilated(grid: &Grid) -> Grid {
    let mut wider = Grid::new(grid.width(), grid.height());
    for y in 1..grid.height() - 1 {
        for word in 0..grid.stride() {
            let [west, here, east] = [-1, 0, 1].map(|shift| grid.bits(64 * word as i64 + shift, y as i64));
            (y - 1..=y + 1).for_each(|y| wider.row_mut(y)[word] |= west | here | east);
        }
    }
    wider
}

impl Island {
    fn cut(restless: Grid, [left, top]: [i64; 2], torus: [&Grid; 2]) -> Self {
        let in_sight = dilated(&dilated(&restless));
        let phases = torus.map(|torus| {
            let mut phase = torus.window(left, top, restless.width(), restless.height());
            phase.merge(&in_sight, |cells, in_sight| cells & in_sight);
            phase
        });
        Self { restless, phases }
    }
}

impl Leap<'_> {
    /// The torus one step on, and the cells seen to be restless.
    fn watch(&self, start: &Grid) -> (Grid, Grid) {
        let mut stepper = PlainStepper::new(self.kernel.clone());
        let blank = || Grid::new(start.width(), start.height());
        let (mut second, mut restless) = (blank(), blank());
        stepper.step(start, &mut second);
        let (mut now, mut next) = (second.clone(), blank());
        for step in 2..WATCHED_STEPS {
            stepper.step(&now, &mut next);
            let calm = if step.is_multiple_of(2) { start } else { &second };
            for ((restless, next), calm) in restless.words_mut().iter_mut().zip(next.words()).zip(calm.words()) {
                *restless |= next ^ calm;
            }
            std::mem::swap(&mut now, &mut next);
        }
        (second, restless)
    }

    /// Runs an island alone, skipping whole periods once it repeats.
    fn follow(&self, Island { restless, phases }: &Island) -> Option<Fate> {
        let mut shore = dilated(restless);
        shore.merge(restless, |near, restless| near & !restless);
        let calm = phases.each_ref().map(Patch::new);
        let [now, spare, saved] = [(); 3].map(|()| calm[0].clone());
        let mut voyage =
            Voyage { restless: Patch::new(restless), shore: Patch::new(&shore), calm, now, spare, saved, step: 0 };
        let (mut saved_at, mut end) = (0u64, self.steps.to_u64().unwrap_or(u64::MAX));
        while voyage.step < end {
            if !(self.keep_going)(self.done) {
                return None;
            }
            // The saved state is renewed each time the run has doubled, as in Brent's method.
            let renewal = saved_at.saturating_mul(2).max(WATCHED_STEPS);
            let until = end.min(renewal).min(voyage.step.saturating_add(STEPS_PER_CHECK));
            match self.kernel.sail(&mut voyage, until) {
                Halt::Arrived if voyage.step == renewal => (voyage.saved, saved_at) = (voyage.now.clone(), renewal),
                Halt::Arrived => {}
                Halt::Returned => {
                    let rest = (self.steps - voyage.step) % (voyage.step - saved_at);
                    end = voyage.step + rest.to_u64().expect("a remainder");
                }
                Halt::Flooded => {
                    let mut stirred = voyage.now.to_grid(restless);
                    stirred.merge(&phases[voyage.step as usize % 2], |now, calm| now ^ calm);
                    stirred.merge(&shore, |changed, shore| changed & shore);
                    return Some(Fate::Floods(stirred));
                }
            }
        }
        Some(Fate::Arrives(voyage.now.to_grid(restless)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Isa;
    use crate::model::rule::{Counts, Neighbourhood, Rule};
    use crate::naive::{self, Board};

    fn kernel([a, b, c]: [u8; 3]) -> Kernel {
        Kernel::new(&Rule::totalistic(Neighbourhood::Moore, Counts::contest(a, b, c)), Isa::best())
    }

    #[test]
    fn a_leap_lands_where_stepping_does() {
        // The early starts have islands that are still spreading, and `2 3 0` strobes.
        for (abc, settle) in [([4, 8, 4], 15), ([4, 8, 4], 200), ([3, 4, 1], 400), ([2, 3, 0], 600), ([2, 3, 3], 3000)]
        {
            let rule = naive::contest_rule(abc);
            let start = Board::soup(83, 70, settle).after(settle, &rule);
            for steps in [1, 700, 1001] {
                let landed = leap(&Grid::of_board(&start), kernel(abc), &steps.into(), &|_| true);
                assert_eq!(
                    landed,
                    Some(Grid::of_board(&start.after(steps, &rule))),
                    "{abc:?} after {settle} + {steps}"
                );
            }
        }
    }

    #[test]
    fn a_glider_is_an_island_only_for_a_while() {
        let (start, rule) = (Board::drawn(60, 60, &[".#.", "..#", "###"]), naive::contest_rule([2, 3, 3]));
        let leap = |steps: u64| leap(&Grid::of_board(&start), kernel([2, 3, 3]), &steps.into(), &|_| true);
        assert_eq!(leap(50), Some(Grid::of_board(&start.after(50, &rule))));
        assert_eq!(leap(1000), None);
    }
}
