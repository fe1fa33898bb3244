//! Later generations: one, the first that hits a box, or a series of them.

use super::Pattern;
use super::indexing::shape;
use crate::arrays::{self, Column};
use crate::errors::{exception, invalid};
use crate::numbers::{Area, Int, spelt};
use lifeleap::{BigInt, BigUint, Frame, Rect, Result, Schedule};
use num_integer::Integer;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyString};

const STEPS_PER_PAUSE: usize = 1 << 18;

impl Pattern {
    pub(super) fn advanced(&self, py: Python, steps: BigInt) -> PyResult<Self> {
        let Some(steps) = steps.to_biguint() else { return self.rewound(py, steps) };
        let goal = self.value().cells.generation() + steps;
        let later = self.run(py, |cells| cells.advance(&goal - cells.generation()).and_then(|()| cells.try_clone()));
        Ok(self.sibling(py, later?))
    }

    /// What repeats can go back whole periods, and then on. No generation is before 0, so it stops in the first period.
    fn rewound(&self, py: Python, steps: BigInt) -> PyResult<Self> {
        let repetition = self.repetition(py)?.filter(|repetition| !repetition.is_gun);
        let repetition = repetition.ok_or_else(|| invalid("only a pattern that repeats can go back"))?;
        let (period, (dx, dy)) = (repetition.period.0, repetition.displacement);
        let ((laps, rest), generation) = (steps.div_mod_floor(&period), self.generation().0 + steps);
        let generation = generation.clone().max(generation.mod_floor(&period)).into_parts().1;
        self.advanced(py, rest)?.derive(py, |cells| {
            let mut earlier = cells.moved(dx.0 * &laps, dy.0 * &laps)?;
            earlier.set_generation(generation).map(|()| earlier)
        })
    }
}

fn schedule(steps: &Bound<PyAny>, every: Option<Bound<PyAny>>) -> PyResult<Schedule> {
    let schedule = match (steps.try_iter(), every) {
        (Ok(_), Some(_)) => return Err(invalid("give either a list of steps or `every`")),
        (Ok(steps), None) => Schedule::at(listed(steps)?),
        (Err(_), every) => {
            let last = steps.extract::<Int>()?.steps()?;
            match every {
                None => Schedule::every(1u32, last),
                Some(every) if !every.is_instance_of::<PyString>() => {
                    Schedule::every(every.extract::<Int>()?.steps()?, last)
                }
                Some(every) if every.eq("x2")? && last.bits() <= 4096 => Ok(Schedule::doubling(last)),
                Some(_) => return Err(invalid("`every` is a number of steps, or 'x2' for fewer than 2^4096 steps")),
            }
        }
    };
    schedule.map_err(exception)
}

/// There may be no end of them.
fn listed(steps: Bound<PyIterator>) -> PyResult<Vec<BigUint>> {
    let (py, mut listed) = (steps.py(), Vec::new());
    listed.try_reserve(steps.size_hint().0).map_err(|_| too_many())?;
    for step in steps {
        if listed.len().is_multiple_of(STEPS_PER_PAUSE) {
            // Other threads, and Ctrl-C, get their chance.
            py.detach(|| ());
            py.check_signals()?;
        }
        listed.try_reserve(1).map_err(|_| too_many())?;
        listed.push(step?.extract::<Int>()?.steps()?);
    }
    Ok(listed)
}

fn too_many() -> PyErr {
    PyMemoryError::new_err("out of memory: the series has too many frames")
}

/// What has been read of the frames so far.
struct Series {
    generations: Column,
    totals: Column,
    populations: Column,
    boxes: Column,
    states: Vec<u8>,
}

impl Series {
    fn with_room(frames: usize, live_states: usize, cells: usize) -> Option<Self> {
        let column = |each: usize| Column::with_room(frames.checked_mul(each)?);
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

    fn add(&mut self, mut frame: Frame, window: Option<&Rect>) -> Result<()> {
        let (populations, bounds) =
            (frame.populations(), frame.bounds().unwrap_or_else(|| Rect::new(0, 0, 0u32, 0u32)));
        self.generations.push(frame.generation().clone());
        self.totals.push(populations.iter().sum::<BigUint>());
        populations.into_iter().for_each(|population| self.populations.push(population));
        spelt(bounds).into_iter().for_each(|number| self.boxes.push(number.0));
        window.map_or(Ok(()), |window| frame.states(window).map(|states| self.states.extend(states)))
    }
}

#[pymethods]
impl Pattern {
    /// The pattern numgens * 2**exponent generations on, as p[n] is. One that repeats can also go back.
    #[pyo3(signature = (numgens, exponent=None), text_signature = "($self, numgens, exponent=0)")]
    fn advance(&self, py: Python, numgens: Int, exponent: Option<Int>) -> PyResult<Self> {
        self.advanced(py, numgens.scaled(exponent)?)
    }

    /// The first generation, from this one on, with a live cell in a box (x, y, width, height); or None if there is none
    /// within `max_steps`.
    fn until_hit(&self, py: Python, r#box: Area, max_steps: Int) -> PyResult<Option<Self>> {
        let goal = self.value().cells.generation() + max_steps.steps()?;
        let hit = self.run(py, |cells| {
            cells.advance_until_hit(&r#box.0, &goal - cells.generation())?.then(|| cells.try_clone()).transpose()
        });
        Ok(hit?.map(|cells| self.sibling(py, cells)))
    }

    /// Arrays with a row for each of steps 0, every, 2 * every, ... and `steps`. With every="x2" those are 0, 1, 2, 4, ...,
    /// and `steps` may instead list them, which are then taken in order, once each.
    ///
    /// They are "generation", "population", "populations" (a column for each live state), "bounding_box" (zeros if there
    /// are no cells) and, if a box (x, y, width, height) is given, the "cells" in it. Numbers are int64, or objects in an
    /// array that needs more.
    #[pyo3(signature = (steps, every=None, *, r#box=None))]
    fn series<'py>(
        &self,
        steps: &Bound<'py, PyAny>,
        every: Option<Bound<PyAny>>,
        r#box: Option<Area>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, schedule, window) = (steps.py(), schedule(steps, every)?, r#box.map(|area| area.0));
        let (frames, [height, width]) =
            (schedule.frames_left().try_into().unwrap_or(usize::MAX), window.as_ref().map(shape).unwrap_or_default());
        let live_states = self.value().cells.automaton().states() - 1;
        let mut series = Series::with_room(frames, live_states, height.saturating_mul(width)).ok_or_else(too_many)?;
        let mut cells = self.value().cells.clone();
        let mut run = cells.run(schedule);
        self.workspace.get().run(py, || run.read_frames(|frame| series.add(frame, window.as_ref())))?;
        let all = PyDict::new(py);
        all.set_item("generation", series.generations.into_array(py, &[frames])?)?;
        all.set_item("population", series.totals.into_array(py, &[frames])?)?;
        all.set_item("populations", series.populations.into_array(py, &[frames, live_states])?)?;
        all.set_item("bounding_box", series.boxes.into_array(py, &[frames, 4])?)?;
        if window.is_some() {
            all.set_item("cells", arrays::of_states(py, &series.states, &[frames, height, width])?)?;
        }
        Ok(all)
    }
}
