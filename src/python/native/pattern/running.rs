//! Advances a pattern: by some steps, until a cell enters a box, or through a series of frames.

use super::class::PyPattern;
use super::indexing::shape;
use crate::arrays::{self, ArrayBuilder};
use crate::errors::{exception, value_error};
use crate::numbers::{BoxArgument, Int, rect_numbers};
use lifeleap::{BigInt, BigUint, Frame, Rect, Result, Schedule};
use num_integer::Integer;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyString};

/// How many items of a list of steps are read between checks for signals. Fewer would answer Ctrl-C sooner, but cost
/// more.
const STEPS_PER_SIGNAL_CHECK: usize = 1 << 18;

impl PyPattern {
    /// Returns the pattern after `steps`, which may be negative if the pattern repeats.
    pub(super) fn advanced(&self, py: Python, steps: BigInt) -> PyResult<Self> {
        let Some(steps) = steps.to_biguint() else { return self.rewound(py, steps) };
        let goal = self.contents().cells.generation() + steps;
        let later =
            self.run_on_copy(py, |cells| cells.advance(&goal - cells.generation()).and_then(|()| cells.try_clone()));
        Ok(self.with_cells(py, later?))
    }

    /// Returns the pattern after a negative number of `steps`, by moving it back whole periods and advancing it by the
    /// remainder. A generation that would be below 0 wraps round into the first period.
    fn rewound(&self, py: Python, steps: BigInt) -> PyResult<Self> {
        let repetition = self.repetition(py)?.filter(|repetition| !repetition.is_gun);
        let repetition = repetition.ok_or_else(|| value_error("only a pattern that repeats can go back"))?;
        let (period, (dx, dy)) = (repetition.period.0, repetition.displacement);
        let ((periods, rest), generation) =
            (steps.div_mod_floor(&period), BigInt::from(self.contents().cells.generation().clone()) + steps);
        let generation = generation.clone().max(generation.mod_floor(&period)).into_parts().1;
        self.advanced(py, rest)?.derive(py, |cells| {
            let mut earlier = cells.moved(dx.0 * &periods, dy.0 * &periods)?;
            earlier.set_generation(generation).map(|()| earlier)
        })
    }
}

/// Converts the arguments `steps` and `every` of `series`.
fn schedule(steps: &Bound<PyAny>, every: Option<Bound<PyAny>>) -> PyResult<Schedule> {
    let schedule = match (steps.try_iter(), every) {
        (Ok(_), Some(_)) => return Err(value_error("give either a list of steps or `every`")),
        (Ok(steps), None) => Schedule::at(collect_steps(steps)?),
        (Err(_), every) => {
            let last = steps.extract::<Int>()?.steps()?;
            match every {
                None => Schedule::every(1u32, last),
                Some(every) if !every.is_instance_of::<PyString>() => {
                    Schedule::every(every.extract::<Int>()?.steps()?, last)
                }
                Some(every) if every.eq("x2")? && last.bits() <= 4096 => Ok(Schedule::doubling(last)),
                Some(_) => {
                    return Err(value_error("`every` is a number of steps, or 'x2' for fewer than 2^4096 steps"));
                }
            }
        }
    };
    schedule.map_err(exception)
}

/// Collects the `steps` of an iterator. It may be endless, so this heeds Ctrl-C and fails cleanly if memory runs out.
fn collect_steps(steps: Bound<PyIterator>) -> PyResult<Vec<BigUint>> {
    let (py, mut listed) = (steps.py(), Vec::new());
    listed.try_reserve(steps.size_hint().0).map_err(|_| too_many_frames())?;
    for step in steps {
        if listed.len().is_multiple_of(STEPS_PER_SIGNAL_CHECK) {
            // Releasing the GIL for a moment lets other threads run.
            py.detach(|| ());
            py.check_signals()?;
        }
        listed.try_reserve(1).map_err(|_| too_many_frames())?;
        listed.push(step?.extract::<Int>()?.steps()?);
    }
    Ok(listed)
}

fn too_many_frames() -> PyErr {
    PyMemoryError::new_err("out of memory: the series has too many frames")
}

/// The arrays that `series` returns, as far as they have been filled.
struct Series {
    generations: ArrayBuilder,
    totals: ArrayBuilder,
    populations: ArrayBuilder,
    boxes: ArrayBuilder,
    states: Vec<u8>,
}

impl Series {
    /// Reserves memory for all the `frames`, each with a count for each of the `live_states` and a box of so many
    /// `cells`. Returns `None` if the system cannot give that much.
    fn try_with_capacity(frames: usize, live_states: usize, cells: usize) -> Option<Self> {
        let column = |each: usize| ArrayBuilder::try_with_capacity(frames.checked_mul(each)?);
        let mut states = Vec::new();
        states.try_reserve_exact(frames.checked_mul(cells)?).ok()?;
        Some(Self {
            generations: column(1)?,
            totals: column(1)?,
            populations: column(live_states)?,
            boxes: column(4)?,
            states,
        })
    }

    /// Appends a row for `frame` to each array, with its cells in `window` if there is one.
    fn add(&mut self, mut frame: Frame, window: Option<&Rect>) -> Result<()> {
        let (populations, bounds) =
            (frame.populations(), frame.bounds().unwrap_or_else(|| Rect::new(0, 0, 0u32, 0u32)));
        self.generations.push(frame.generation().clone());
        self.totals.push(populations.iter().sum::<BigUint>());
        populations.into_iter().for_each(|population| self.populations.push(population));
        rect_numbers(bounds).into_iter().for_each(|number| self.boxes.push(number.0));
        window.map_or(Ok(()), |window| frame.states(window).map(|states| self.states.extend(states)))
    }
}

#[pymethods]
impl PyPattern {
    /// Returns the pattern after numgens * 2**exponent generations. `p[n]` is short for `p.advance(n)`.
    ///
    /// The number may be negative if the pattern repeats.
    #[pyo3(signature = (numgens, exponent=None), text_signature = "($self, numgens, exponent=0)")]
    fn advance(&self, py: Python, numgens: Int, exponent: Option<Int>) -> PyResult<Self> {
        self.advanced(py, numgens.times_power_of_two(exponent)?)
    }

    /// Returns the pattern at the first generation, from this one on, that has a live cell in a box
    /// (x, y, width, height). Returns None if there is no such generation within `max_steps`.
    fn until_hit(&self, py: Python, r#box: BoxArgument, max_steps: Int) -> PyResult<Option<Self>> {
        let goal = self.contents().cells.generation() + max_steps.steps()?;
        let hit = self.run_on_copy(py, |cells| {
            cells.advance_until_hit(&r#box.0, &goal - cells.generation())?.then(|| cells.try_clone()).transpose()
        });
        Ok(hit?.map(|cells| self.with_cells(py, cells)))
    }

    /// Runs the pattern once, and returns a dict of arrays that have a row for each chosen step.
    ///
    /// The steps are 0, every, 2 * every, ... and finally `steps`. With every="x2" they are 0, 1, 2, 4, ... instead.
    /// `steps` may also be a list of steps, which are then taken in increasing order, once each.
    ///
    /// The arrays are "generation", "population", "populations" (with a column for each live state) and "bounding_box"
    /// (which is zeros if no cell is alive). If a `box` (x, y, width, height) is given, "cells" has the states in it.
    /// Numbers are int64, except that an array which needs larger ones holds Python's integers.
    #[pyo3(signature = (steps, every=None, *, r#box=None))]
    fn series<'py>(
        &self,
        steps: &Bound<'py, PyAny>,
        every: Option<Bound<PyAny>>,
        r#box: Option<BoxArgument>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, schedule, window) = (steps.py(), schedule(steps, every)?, r#box.map(|area| area.0));
        let (frames, [height, width]) =
            (schedule.frames_left().try_into().unwrap_or(usize::MAX), window.as_ref().map(shape).unwrap_or_default());
        let live_states = self.contents().cells.automaton().states() - 1;
        let mut series =
            Series::try_with_capacity(frames, live_states, height.saturating_mul(width)).ok_or_else(too_many_frames)?;
        let mut cells = self.contents().cells.clone();
        let mut run = cells.run(schedule);
        self.workspace.get().run_interruptibly(py, || run.read_frames(|frame| series.add(frame, window.as_ref())))?;
        let all = PyDict::new(py);
        all.set_item("generation", series.generations.into_array(py, &[frames])?)?;
        all.set_item("population", series.totals.into_array(py, &[frames])?)?;
        all.set_item("populations", series.populations.into_array(py, &[frames, live_states])?)?;
        all.set_item("bounding_box", series.boxes.into_array(py, &[frames, 4])?)?;
        if window.is_some() {
            all.set_item("cells", arrays::from_states(py, &series.states, &[frames, height, width])?)?;
        }
        Ok(all)
    }
}
