//! Square brackets, and cells as arrays.

use super::{Cells, Pattern};
use crate::arrays::{self, Places};
use crate::errors::invalid;
use crate::numbers::{Area, Int, int};
use lifeleap::{BigInt, Error, Operation, Rect, Result, Size, Topology};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PySlice, PyTuple};

enum Key {
    Steps(Int),
    Cell([BigInt; 2]),
    Window(Window),
    /// An array of cells.
    Listed,
}

/// On each axis, its start and its end, if it has them.
struct Window([[Option<BigInt>; 2]; 2]);

impl Key {
    fn of(key: &Bound<PyAny>) -> PyResult<Self> {
        if let Some(pair) = key.cast::<PyTuple>().ok().filter(|pair| pair.len() == 2) {
            let (x, y) = (pair.get_item(0)?, pair.get_item(1)?);
            if x.is_instance_of::<PySlice>() || y.is_instance_of::<PySlice>() {
                return Ok(Self::Window(Window([span(&x)?, span(&y)?])));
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

fn is_array(object: &Bound<PyAny>) -> PyResult<bool> {
    let dimensions = object.getattr_opt(intern!(object.py(), "ndim"))?;
    Ok(object.is_instance_of::<PyList>() || dimensions.map_or(Ok(false), |dimensions| dimensions.is_truthy())?)
}

fn one_line(at: BigInt) -> [Option<BigInt>; 2] {
    [Some(at.clone()), Some(at + 1)]
}

fn span(index: &Bound<PyAny>) -> PyResult<[Option<BigInt>; 2]> {
    let py = index.py();
    if !index.is_instance_of::<PySlice>() {
        return index.extract().map(|Int(at)| one_line(at));
    }
    let part = |name| index.getattr(name)?.extract::<Option<Int>>().map(|part| part.map(|part| part.0));
    if part(intern!(py, "step"))?.is_some_and(|step| step != 1.into()) {
        return Err(invalid("a slice of a pattern cannot have a step"));
    }
    Ok([part(intern!(py, "start"))?, part(intern!(py, "stop"))?])
}

impl Window {
    /// With its open ends taken from a box. It may have no cells.
    fn closed(&self, by: impl Fn() -> Option<Rect>) -> Option<Rect> {
        let by = if self.0.as_flattened().contains(&None) { by()? } else { Rect::new(0, 0, 0u32, 0u32) };
        let [(x, width), (y, height)] = [(0, by.x, by.width), (1, by.y, by.height)].map(|(axis, start, length)| {
            let [start, end] = match self.0[axis].clone() {
                [own_start, Some(end)] => [own_start.unwrap_or(start), end],
                [own_start, None] => [own_start.unwrap_or_else(|| start.clone()), start + BigInt::from(length)],
            };
            (start.clone(), (end - start).to_biguint().unwrap_or_default())
        });
        Some(Rect::new(x, y, width, height))
    }

    fn crop(&self, cells: &Cells) -> Result<Cells> {
        match self.closed(|| cells.bounds()).filter(has_cells) {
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

/// `None` if it is no integer or truth value.
fn state(value: &Bound<PyAny>) -> PyResult<Option<u8>> {
    let Ok(Int(state)) = value.extract().or_else(|_| value.extract::<bool>().map(|is_alive| int(u8::from(is_alive))))
    else {
        return Ok(None);
    };
    u8::try_from(&state).map(Some).map_err(|_| invalid(format!("there is no state {state}")))
}

/// What a picture or an array shows unless it is told.
pub fn usual_area(cells: &Cells) -> Option<Rect> {
    cells.topology().size().map(Size::rect).or_else(|| cells.bounds())
}

/// Rows and columns.
pub fn shape(area: &Rect) -> [usize; 2] {
    [&area.height, &area.width].map(|side| side.try_into().unwrap_or(usize::MAX))
}

impl Pattern {
    pub(super) fn set_states(&self, py: Python, area: &Rect, states: &[u8]) -> PyResult<()> {
        self.change(py, |cells| {
            if has_cells(area) {
                check_inside(area, cells.topology()).and_then(|()| cells.set_states(area, states))
            } else {
                Ok(())
            }
        })
    }

    pub(super) fn set_listed(&self, places: &Bound<PyAny>, states: &Bound<PyAny>) -> PyResult<()> {
        let (py, places, (states, shape)) = (places.py(), Places::of(places)?, arrays::states(states)?);
        if !shape.is_empty() && shape != [places.iter().len()] {
            return Err(invalid(format!("give one state, or one for each of the {} cells", places.iter().len())));
        }
        self.change(py, |cells| {
            if cells.topology() != Topology::Plane {
                places.iter().try_for_each(|[x, y]| check_inside(&Rect::new(x, y, 1u32, 1u32), cells.topology()))?;
            }
            cells.set_cells(places.iter().zip(states.iter().cycle()).map(|([x, y], &state)| (x, y, state)))
        })
    }

    fn set_window(&self, window: &Window, value: &Bound<PyAny>) -> PyResult<()> {
        let py = value.py();
        if let Ok(source) = value.cast::<Self>() {
            let source = source.get().value_in(py, &self.workspace)?;
            return self.change(py, |cells| {
                let cleared = cells.combined(Operation::Minus, &window.crop(cells)?)?;
                cleared.combined(Operation::Or, &window.crop(&source.cells)?).map(|pasted| *cells = pasted)
            });
        }
        let state = state(value)?;
        if state == Some(0) {
            return self
                .change(py, |cells| cells.combined(Operation::Minus, &window.crop(cells)?).map(|it| *cells = it));
        }
        let area = window.closed(|| self.value().cells.topology().size().map(Size::rect));
        let area =
            area.ok_or_else(|| invalid("on an endless grid, the slices that are filled need both their ends"))?;
        match state {
            Some(state) => self.change(py, |cells| if has_cells(&area) { cells.fill(&area, state) } else { Ok(()) }),
            None => {
                let states = arrays::call(py, "filling", (value, shape(&area)))?;
                self.set_states(py, &area, &arrays::states(&states)?.0)
            }
        }
    }
}

#[pymethods]
impl Pattern {
    fn __getitem__<'py>(&self, py: Python<'py>, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let pattern = match Key::of(key)? {
            Key::Steps(steps) => self.advanced(py, steps.0)?,
            Key::Window(window) => self.derive(py, |cells| window.crop(cells))?,
            Key::Cell([x, y]) => return Ok(PyInt::new(py, self.read(py, |cells| Ok(cells.state(x, y)))?).into_any()),
            Key::Listed => {
                let places = Places::of(key)?;
                let states =
                    self.read(py, |cells| Ok(Vec::from_iter(places.iter().map(|[x, y]| cells.state(x, y)))))?;
                return arrays::of_states(py, &states, &[states.len()])?.call_method1("astype", ("uint64",));
            }
        };
        Ok(Bound::new(py, pattern)?.into_any())
    }

    fn __setitem__(&self, py: Python, key: &Bound<PyAny>, value: &Bound<PyAny>) -> PyResult<()> {
        match Key::of(key)? {
            Key::Steps(_) => Err(PyTypeError::new_err("a later generation cannot be assigned to")),
            Key::Window(window) => self.set_window(&window, value),
            Key::Listed => self.set_listed(key, value),
            Key::Cell([x, y]) => match (Rect::new(x.clone(), y.clone(), 1u32, 1u32), state(value)?) {
                (cell, Some(state)) => self
                    .change(py, |cells| check_inside(&cell, cells.topology()).and_then(|()| cells.fill(&cell, state))),
                (_, None) => self.set_window(&Window([x, y].map(one_line)), value),
            },
        }
    }

    fn __delitem__(&self, py: Python, key: &Bound<PyAny>) -> PyResult<()> {
        self.__setitem__(py, key, &PyInt::new(py, 0))
    }

    /// The x and the y of each live cell, in reading order: an N x 2 array of int64. p[p.coords()] gives their states.
    fn coords<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let cells = self.read(py, Cells::cells)?;
        arrays::of_numbers(py, cells.iter().flat_map(|&(x, y, _)| [x, y]), &[cells.len(), 2])
    }

    /// The states in a box (x, y, width, height), as an array of rows of uint8. Unless one is given, that is the whole of a
    /// finite grid, or else the bounding box.
    #[pyo3(signature = (r#box=None))]
    fn to_array<'py>(&self, py: Python<'py>, r#box: Option<Area>) -> PyResult<Bound<'py, PyAny>> {
        let (states, shape) = self.read(py, |cells| match r#box.map(|area| area.0).or_else(|| usual_area(cells)) {
            Some(area) if has_cells(&area) => Ok((cells.states(&area)?, shape(&area))),
            area => Ok((Vec::new(), area.as_ref().map(shape).unwrap_or_default())),
        })?;
        arrays::of_states(py, &states, &shape)
    }
}
