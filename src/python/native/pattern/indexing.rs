//! Indexes a pattern with square brackets, and gives its cells as arrays.

use super::class::PyPattern;
use crate::arrays::{self, Coordinates};
use crate::errors::value_error;
use crate::numbers::{BoxArgument, Int, int};
use lifeleap::{BigInt, Error, Operation, Pattern, Rect, Result, Size, Topology};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PySlice, PyTuple};

/// What is between the square brackets.
enum Key {
    /// `p[n]` is the pattern after n steps.
    Steps(Int),
    /// `p[x, y]` is one cell.
    Cell([BigInt; 2]),
    /// `p[x0:x1, y0:y1]` is a rectangle.
    Slices(Slices),
    /// `p[array]` is the cells whose coordinates the array lists.
    Listed,
}

/// A slice of x and a slice of y. Each is a start and an exclusive end, either of which may be left open.
struct Slices([[Option<BigInt>; 2]; 2]);

impl Key {
    fn extract(key: &Bound<PyAny>) -> PyResult<Self> {
        if let Some(pair) = key.cast::<PyTuple>().ok().filter(|pair| pair.len() == 2) {
            let (x, y) = (pair.get_item(0)?, pair.get_item(1)?);
            if x.is_instance_of::<PySlice>() || y.is_instance_of::<PySlice>() {
                return Ok(Self::Slices(Slices([slice_ends(&x)?, slice_ends(&y)?])));
            }
            return Ok(Self::Cell([x.extract::<Int>()?.0, y.extract::<Int>()?.0]));
        }
        if !key.is_instance_of::<PyInt>() && is_array(key)? {
            return Ok(Self::Listed);
        }
        let usage = "index a pattern like p[steps], p[x, y] or p[x0:x1, y0:y1], or with an N x 2 array";
        key.extract().map(Self::Steps).map_err(|_| PyTypeError::new_err(usage))
    }
}

/// Returns whether `object` is a list, or an array with at least one dimension. NumPy's scalars have none.
fn is_array(object: &Bound<PyAny>) -> PyResult<bool> {
    let dimensions = object.getattr_opt(intern!(object.py(), "ndim"))?;
    Ok(object.is_instance_of::<PyList>() || dimensions.map_or(Ok(false), |dimensions| dimensions.is_truthy())?)
}

/// Returns the slice that holds only the coordinate `at`.
fn single_slice(at: BigInt) -> [Option<BigInt>; 2] {
    [Some(at.clone()), Some(at + 1)]
}

/// Returns the start and the end of an `index` on one axis, which may be a slice or an integer.
fn slice_ends(index: &Bound<PyAny>) -> PyResult<[Option<BigInt>; 2]> {
    let py = index.py();
    if !index.is_instance_of::<PySlice>() {
        return index.extract().map(|Int(at)| single_slice(at));
    }
    let part = |name| index.getattr(name)?.extract::<Option<Int>>().map(|part| part.map(|part| part.0));
    if part(intern!(py, "step"))?.is_some_and(|step| step != 1.into()) {
        return Err(value_error("a slice of a pattern cannot have a step"));
    }
    Ok([part(intern!(py, "start"))?, part(intern!(py, "stop"))?])
}

impl Slices {
    /// Returns the rectangle that the slices select, which may be empty. Open ends are taken from the rectangle that
    /// `whole` returns. If one is needed and `whole` has none, this returns `None`.
    fn to_rect(&self, whole: impl Fn() -> Option<Rect>) -> Option<Rect> {
        let whole = if self.0.as_flattened().contains(&None) { whole()? } else { Rect::new(0, 0, 0u32, 0u32) };
        let [(x, width), (y, height)] =
            [(0, whole.x, whole.width), (1, whole.y, whole.height)].map(|(axis, start, length)| {
                let [start, end] = match self.0[axis].clone() {
                    [own_start, Some(end)] => [own_start.unwrap_or(start), end],
                    [own_start, None] => [own_start.unwrap_or_else(|| start.clone()), start + BigInt::from(length)],
                };
                (start.clone(), (end - start).to_biguint().unwrap_or_default())
            });
        Some(Rect::new(x, y, width, height))
    }

    /// Returns the part of `cells` that is inside the slices.
    fn crop(&self, cells: &Pattern) -> Result<Pattern> {
        match self.to_rect(|| cells.bounds()).filter(has_cells) {
            Some(area) => cells.cropped(&area),
            None => cells.combined(Operation::Minus, cells),
        }
    }
}

fn has_cells(area: &Rect) -> bool {
    area.width.bits() > 0 && area.height.bits() > 0
}

fn check_inside(area: &Rect, grid: Topology) -> Result<()> {
    if grid.clip(area).as_ref() == Some(area) {
        Ok(())
    } else {
        Err(Error::OutsideGrid(format!("some cells would lie outside the {grid}")))
    }
}

/// Converts `value` to a state. Returns `None` if it is neither an integer nor a truth value.
fn extract_state(value: &Bound<PyAny>) -> PyResult<Option<u8>> {
    let Ok(Int(state)) = value.extract().or_else(|_| value.extract::<bool>().map(|is_alive| int(u8::from(is_alive))))
    else {
        return Ok(None);
    };
    u8::try_from(&state).map(Some).map_err(|_| value_error(format!("there is no state {state}")))
}

/// Returns the area that a picture or an array shows by default: the whole of a finite grid, or else the bounding box.
pub fn default_area(cells: &Pattern) -> Option<Rect> {
    cells.topology().size().map(Size::rect).or_else(|| cells.bounds())
}

/// Returns the numbers of rows and columns of `area`, in the order of a NumPy shape.
pub fn shape(area: &Rect) -> [usize; 2] {
    [&area.height, &area.width].map(|side| side.try_into().unwrap_or(usize::MAX))
}

impl PyPattern {
    /// Sets the cells of `area` to `states`, which are in reading order.
    pub(super) fn set_states(&self, py: Python, area: &Rect, states: &[u8]) -> PyResult<()> {
        self.change(py, |cells| {
            if has_cells(area) {
                check_inside(area, cells.topology()).and_then(|()| cells.set_states(area, states))
            } else {
                Ok(())
            }
        })
    }

    /// Sets the cells at `places`, an N x 2 array, to `states`, which is one state for all or an array with one for
    /// each.
    pub(super) fn set_listed(&self, places: &Bound<PyAny>, states: &Bound<PyAny>) -> PyResult<()> {
        let (py, places, (states, shape)) = (places.py(), Coordinates::from_array(places)?, arrays::to_states(states)?);
        if !shape.is_empty() && shape != [places.iter().len()] {
            return Err(value_error(format!("give one state, or one for each of the {} cells", places.iter().len())));
        }
        self.change(py, |cells| {
            if cells.topology() != Topology::Plane {
                places.iter().try_for_each(|[x, y]| check_inside(&Rect::new(x, y, 1u32, 1u32), cells.topology()))?;
            }
            cells.set_cells(places.iter().zip(states.iter().cycle()).map(|([x, y], &state)| (x, y, state)))
        })
    }

    /// Assigns `value` to a rectangle. It may be a pattern, a state, or anything that `lifeleap._arrays.fill_rows`
    /// takes.
    fn set_slices(&self, slices: &Slices, value: &Bound<PyAny>) -> PyResult<()> {
        let py = value.py();
        if let Ok(source) = value.cast::<Self>() {
            let source = source.get().contents_in(py, &self.workspace)?;
            return self.change(py, |cells| {
                let cleared = cells.combined(Operation::Minus, &slices.crop(cells)?)?;
                cleared.combined(Operation::Or, &slices.crop(&source.cells)?).map(|pasted| *cells = pasted)
            });
        }
        let state = extract_state(value)?;
        if state == Some(0) {
            return self
                .change(py, |cells| cells.combined(Operation::Minus, &slices.crop(cells)?).map(|it| *cells = it));
        }
        let area = slices.to_rect(|| self.contents().cells.topology().size().map(Size::rect));
        let area =
            area.ok_or_else(|| value_error("on an endless grid, the slices that are filled need both their ends"))?;
        match state {
            Some(state) => self.change(py, |cells| if has_cells(&area) { cells.fill(&area, state) } else { Ok(()) }),
            None => {
                let states = arrays::call(py, "fill_rows", (value, shape(&area)))?;
                self.set_states(py, &area, &arrays::to_states(&states)?.0)
            }
        }
    }
}

#[pymethods]
impl PyPattern {
    fn __getitem__<'py>(&self, py: Python<'py>, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let pattern = match Key::extract(key)? {
            Key::Steps(steps) => self.advanced(py, steps.0)?,
            Key::Slices(slices) => self.derive(py, |cells| slices.crop(cells))?,
            Key::Cell([x, y]) => return Ok(PyInt::new(py, self.read(py, |cells| Ok(cells.state(x, y)))?).into_any()),
            Key::Listed => {
                let places = Coordinates::from_array(key)?;
                let states =
                    self.read(py, |cells| Ok(Vec::from_iter(places.iter().map(|[x, y]| cells.state(x, y)))))?;
                return arrays::from_states(py, &states, &[states.len()])?.call_method1("astype", ("uint64",));
            }
        };
        Ok(Bound::new(py, pattern)?.into_any())
    }

    fn __setitem__(&self, py: Python, key: &Bound<PyAny>, value: &Bound<PyAny>) -> PyResult<()> {
        match Key::extract(key)? {
            Key::Steps(_) => Err(PyTypeError::new_err("a later generation cannot be assigned to")),
            Key::Slices(slices) => self.set_slices(&slices, value),
            Key::Listed => self.set_listed(key, value),
            Key::Cell([x, y]) => match (Rect::new(x.clone(), y.clone(), 1u32, 1u32), extract_state(value)?) {
                (cell, Some(state)) => self
                    .change(py, |cells| check_inside(&cell, cells.topology()).and_then(|()| cells.fill(&cell, state))),
                (_, None) => self.set_slices(&Slices([x, y].map(single_slice)), value),
            },
        }
    }

    fn __delitem__(&self, py: Python, key: &Bound<PyAny>) -> PyResult<()> {
        self.__setitem__(py, key, &PyInt::new(py, 0))
    }

    /// Returns the x and y of each live cell, in reading order, as an N x 2 array of int64. p[p.coords()] gives their
    /// states.
    fn coords<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let cells = self.read(py, Pattern::cells)?;
        arrays::from_numbers(py, cells.iter().flat_map(|&(x, y, _)| [x, y]), &[cells.len(), 2])
    }

    /// Returns the states in a box (x, y, width, height), as an array of uint8 that is indexed [y, x].
    ///
    /// The default box is the whole of a finite grid, or else the bounding box.
    #[pyo3(signature = (r#box=None))]
    fn to_array<'py>(&self, py: Python<'py>, r#box: Option<BoxArgument>) -> PyResult<Bound<'py, PyAny>> {
        let (states, shape) =
            self.read(py, |cells| match r#box.map(|area| area.0).or_else(|| default_area(cells)) {
                Some(area) if has_cells(&area) => Ok((cells.states(&area)?, shape(&area))),
                area => Ok((Vec::new(), area.as_ref().map(shape).unwrap_or_default())),
            })?;
        arrays::from_states(py, &states, &shape)
    }
}
