//! [`Dense`] holds the cells, and switches between the plain layout and the woven one. The plain bitmaps always exist,
//! but they lag behind the woven cells until they are asked for.

use super::plan::LayoutPlan;
use super::woven::Woven;
use crate::base::error::Result;
use crate::base::memory::Budget;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::{Kernel, PlainStepper, counts};
use crate::model::automaton::System;
use crate::model::bitmap::Bitmap;
use crate::model::signature::PatternHashes;
use crate::model::topology::{Edges, Topology};
use smallvec::SmallVec;

/// The dense engine's cells.
#[derive(Debug)]
pub(crate) struct Dense {
    /// The plain bitmap of each layer, with its margins if it has any.
    bitmaps: Vec<Bitmap>,
    /// A copy of the cells without the margins, if there are margins.
    cropped: Option<Cropped>,
    topology: Topology,
    plan: LayoutPlan,
    layout: Layout,
    budget: Budget,
    /// The memory that was free when the woven layout last failed to fit. It is tried again only once more is free.
    too_little_room: Option<u64>,
}

/// The cells of a grid that has margins, as readers see them.
#[derive(Debug)]
struct Cropped {
    bitmaps: Vec<Bitmap>,
    /// Whether steps have been taken since `bitmaps` were written.
    is_stale: bool,
    /// The number of steps that can be taken before the margins must be filled again.
    steps_left: u64,
}

/// What the engine holds for stepping, beside its plain bitmaps.
#[derive(Debug)]
enum Layout {
    /// Nothing: no layout has been chosen yet, or its memory has been freed.
    Bare,
    /// The next generation's bitmaps, and a stepper for each thread.
    Plain(Vec<Bitmap>, Vec<PlainStepper>),
    Woven {
        woven: Box<Woven>,
        /// Whether steps have been taken since the plain bitmaps were written.
        is_ahead_of_grids: bool,
    },
}

impl Dense {
    /// Takes over `bitmaps`, which has a bitmap for each layer. The layout is chosen at the first advance.
    pub fn new(mut bitmaps: Vec<Bitmap>, system: &System, workers: &WorkerPool, budget: &Budget) -> Result<Self> {
        let (plan, mut cropped) = (LayoutPlan::new(bitmaps[0].sides(), system, workers), None);
        if plan.margins.exist() {
            let mut wide = Bitmap::layers(bitmaps.len(), plan.plain_sides, budget)?;
            let corner = plan.margins.widths.map(|width| -(width as i64));
            bitmaps.iter().zip(&mut wide).for_each(|(grid, wide)| grid.crop_into(corner, wide));
            cropped = Some(Cropped { bitmaps: std::mem::replace(&mut bitmaps, wide), is_stale: false, steps_left: 0 });
        }
        let (topology, budget) = (system.topology, budget.clone());
        Ok(Self { bitmaps, cropped, topology, plan, layout: Layout::Bare, budget, too_little_room: None })
    }

    /// Fails unless `budget` has the room to step a two-state bitmap with these `sides`, apart from the bitmap itself.
    pub fn check_room(sides: [usize; 2], kernel: &Kernel, budget: &Budget) -> Result<()> {
        budget
            .claim(Bitmap::bytes_for(sides.map(|side| side as u64)) + PlainStepper::bytes_for(sides, kernel))
            .map(drop)
    }

    pub fn cut(&self) -> &LayoutPlan {
        &self.plan
    }

    /// Returns the cells as they were at the last call of [`Self::prepare_to_read`].
    pub fn bitmaps(&self) -> &[Bitmap] {
        self.cropped.as_ref().map_or(&self.bitmaps, |cropped| &cropped.bitmaps)
    }

    /// Brings [`Self::bitmaps`] up to date with the steps that have been taken.
    pub fn prepare_to_read(&mut self, kernel: &Kernel, workers: &WorkerPool) {
        self.unweave(kernel, workers);
        if let Some(Cropped { bitmaps, is_stale: is_stale @ true, .. }) = &mut self.cropped {
            let corner = self.plan.margins.widths.map(|width| width as i64);
            self.bitmaps.iter().zip(bitmaps).for_each(|(wide, bitmap)| wide.crop_into(corner, bitmap));
            *is_stale = false;
        }
    }

    fn unweave(&mut self, kernel: &Kernel, workers: &WorkerPool) {
        if let Layout::Woven { woven, is_ahead_of_grids: is_ahead @ true } = &mut self.layout {
            woven.unweave(&mut self.bitmaps, kernel.isa(), workers);
            *is_ahead = false;
        }
    }

    /// Frees everything but the plain bitmaps. [`Self::prepare_to_read`] must have been called since the last step.
    pub fn free_spare_memory(&mut self) {
        self.layout = Layout::Bare;
    }

    /// Switches to the better layout for cells that are read every `gap` steps, as far as memory allows.
    fn lay_out(&mut self, gap: u64, kernel: &Kernel, workers: &WorkerPool) -> Result<()> {
        let wants_woven = self.plan.prefers_woven(gap, kernel);
        match self.layout {
            Layout::Woven { is_ahead_of_grids, .. } if wants_woven || is_ahead_of_grids => return Ok(()),
            Layout::Plain(..)
                if !wants_woven || self.too_little_room.is_some_and(|room| self.budget.room() <= room) =>
            {
                return Ok(());
            }
            // The old layout is large, so it is freed before the new one is made.
            _ => self.free_spare_memory(),
        }
        let (Self { bitmaps, plan, budget, .. }, [width, height]) = (&*self, self.plan.plain_sides);
        if wants_woven && let Ok(woven) = Woven::new(bitmaps, plan, kernel, workers, budget) {
            self.layout = Layout::Woven { woven: Box::new(woven), is_ahead_of_grids: false };
            return Ok(());
        }
        let steppers = |count: usize| -> Result<Vec<_>> {
            (0..count).map(|_| PlainStepper::new([width, height.div_ceil(count)], kernel, budget)).collect()
        };
        let next = Bitmap::layers(bitmaps.len(), [width, height], budget)?;
        self.layout = Layout::Plain(next, steppers(plan.plain_threads).or_else(|_| steppers(1))?);
        self.too_little_room = wants_woven.then(|| self.budget.room());
        Ok(())
    }

    /// Takes `steps` steps from an `odd` or an even generation. The cells are expected to be read every `gap` steps.
    pub fn advance(&mut self, steps: u64, odd: bool, gap: u64, kernel: &Kernel, workers: &WorkerPool) -> Result<()> {
        self.lay_out(gap, kernel, workers)?;
        let mut done = 0;
        while done < steps {
            let length = self.ready_margins(steps - done, kernel, workers);
            self.step(length, odd != (done % 2 == 1), kernel, workers);
            done += length;
        }
        Ok(())
    }

    /// Fills the margins if they are used up. Returns how many of the `wanted` steps they are good for, and counts
    /// those steps as taken.
    fn ready_margins(&mut self, wanted: u64, kernel: &Kernel, workers: &WorkerPool) -> u64 {
        let Some(Cropped { mut steps_left, .. }) = self.cropped else { return wanted };
        if steps_left == 0 {
            self.unweave(kernel, workers);
            self.bitmaps.iter_mut().for_each(|grid| self.plan.margins.fill(grid, self.topology));
            if let Layout::Woven { woven, .. } = &mut self.layout {
                woven.weave(&self.bitmaps, kernel.isa(), workers);
            }
            steps_left = self.plan.margins.steps;
        }
        let steps = steps_left.min(wanted);
        self.cropped.iter_mut().for_each(|cropped| (cropped.steps_left, cropped.is_stale) = (steps_left - steps, true));
        steps
    }

    fn step(&mut self, steps: u64, odd: bool, kernel: &Kernel, workers: &WorkerPool) {
        match &mut self.layout {
            Layout::Bare => unreachable!("it has been laid out"),
            Layout::Woven { woven, is_ahead_of_grids } => {
                woven.advance(steps, odd, kernel, workers);
                *is_ahead_of_grids = true;
            }
            Layout::Plain(next, steppers) => {
                for step in 0..steps {
                    step_plain(&self.bitmaps, next, steppers, self.plan.edges, odd != (step % 2 == 1), kernel, workers);
                    std::mem::swap(&mut self.bitmaps, next);
                }
            }
        }
    }

    /// Returns the hashes by which the cycle finder recognises the present cells.
    pub fn hashes(&mut self, kernel: &Kernel, workers: &WorkerPool) -> PatternHashes {
        match &mut self.layout {
            Layout::Woven { woven, .. } if self.cropped.is_none() => woven.hashes(kernel.isa(), workers),
            _ => {
                self.prepare_to_read(kernel, workers);
                counts::hashes(self.bitmaps(), kernel.isa(), &self.budget)
            }
        }
    }
}

/// Takes one step from `from` to `to`. Each of the `steppers` does a band of rows, on a thread of its own.
fn step_plain(
    from: &[Bitmap],
    to: &mut [Bitmap],
    steppers: &mut [PlainStepper],
    edges: Edges,
    odd: bool,
    kernel: &Kernel,
    workers: &WorkerPool,
) {
    let (band_rows, stride) = (from[0].height().div_ceil(steppers.len()), from[0].stride());
    let mut layers: SmallVec<[_; 4]> = to.iter_mut().map(|to| to.words_mut().chunks_mut(band_rows * stride)).collect();
    let band = |stepper| Some((stepper, layers.iter_mut().map(Iterator::next).collect::<Option<SmallVec<[_; 4]>>>()?));
    let mut bands: SmallVec<[_; 2]> = steppers.iter_mut().map_while(band).collect();
    workers
        .for_each(&mut bands, |band, (stepper, rows)| stepper.step(kernel, from, edges, odd, band * band_rows, rows));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::isa::Isa;
    use crate::model::rule::Rule;
    use crate::model::topology::Size;
    use crate::naive::Board;

    /// A rule with no symmetry, so that a layout that transposes the grid fails unless it transposes the rule too.
    fn lopsided(cells: [[bool; 3]; 3]) -> bool {
        cells[0][0] ^ (cells[0][1] & cells[1][2]) ^ cells[2][1] ^ (cells[1][0] | cells[2][2])
    }

    fn dense_of(start: &Board, edges: Edges, workers: &WorkerPool, budget: &Budget) -> Dense {
        let size = Size::new(start.width as u64, start.height as u64).unwrap();
        let topology = if edges == Edges::Joined { Topology::Torus(size) } else { Topology::Bounded(size) };
        Dense::new(vec![Bitmap::of_board(start)], &System::of_rule(Rule::life(), topology), workers, budget).unwrap()
    }

    #[test]
    fn without_room_to_weave_the_plain_layout_serves_until_there_is() {
        let (start, budget) = (Board::soup(3000, 600, 1), Budget::new(Some(0)));
        let (kernel, workers) = (Kernel::new(Rule::life(), Isa::best()), WorkerPool::new(None));
        let mut dense = dense_of(&start, Edges::Joined, &workers, &budget);
        let least = Bitmap::bytes_for([3000, 600]) + PlainStepper::bytes_for([3000, 600], &kernel);
        let mut others = budget.claim(budget.room() - least + 1).unwrap();
        assert!(dense.advance(5, false, 1000, &kernel, &workers).is_err());
        for (freed, is_woven) in [(1, false), (1 << 20, true)] {
            others.shrink(others.bytes() - freed);
            dense.advance(6, false, 1000, &kernel, &workers).unwrap();
            assert_eq!(matches!(dense.layout, Layout::Woven { .. }), is_woven);
        }
        dense.prepare_to_read(&kernel, &workers);
        assert!(dense.bitmaps[0] == Bitmap::of_board(&start.after(12, &crate::naive::contest_rule([2, 3, 3]))));
    }

    #[test]
    fn every_layout_steps_joined_and_walled_grids_as_the_definition_says() {
        let rule = Rule::of_definition(&lopsided);
        let workers = WorkerPool::new(3.try_into().ok());
        let sizes =
            [(1, 1), (9, 70), (100, 100), (64, 16), (777, 130), (3000, 9), (11, 4100), (1531, 801), (2050, 1500)];
        let mut layouts = std::collections::BTreeSet::new();
        for ((width, height), edges) in
            sizes.into_iter().flat_map(|size| [(size, Edges::Joined), (size, Edges::Walled)])
        {
            let (start, steps) = (Board::soup(width, height, 1), if width * height > 1_000_000 { 7 } else { 31 });
            let expected = if edges == Edges::Joined {
                start.after(steps, &lopsided)
            } else {
                start.after_within_walls(steps, &lopsided)
            };
            for (isa, gap) in Isa::available().flat_map(|isa| [(isa, 1), (isa, 1000)]) {
                let (kernel, mut dense) =
                    (Kernel::new(rule, isa), dense_of(&start, edges, &workers, &Budget::UNLIMITED));
                for steps in [1, steps - 1] {
                    dense.advance(steps, false, gap, &kernel, &workers).unwrap();
                    dense.prepare_to_read(&kernel, &workers);
                }
                assert!(
                    dense.bitmaps[0] == Bitmap::of_board(&expected),
                    "{width} x {height}, {edges:?}, {isa:?}, gap {gap}"
                );
                layouts.insert(match &dense.layout {
                    Layout::Bare => "bare".into(),
                    Layout::Plain(_, steppers) => format!("plain on {}", steppers.len()),
                    Layout::Woven { woven, .. } => woven.describe(),
                });
            }
        }
        for layout in
            ["plain on 1", "plain on 2", "stacked on 1", "stacked on 3", "spanning on 1", "transposed spanning on 1"]
        {
            assert!(layouts.contains(layout), "{layout} is not among {layouts:?}");
        }
    }
}
