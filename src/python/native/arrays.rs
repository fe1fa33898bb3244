//! NumPy's arrays, as bytes. `lifeleap._arrays` does the rest, so nothing here depends on NumPy's version.

use crate::numbers::{Int, int};
use lifeleap::BigInt;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyByteArray;

/// Calls a function of `lifeleap._arrays`, which imports NumPy.
pub fn call<'py>(py: Python<'py>, name: &str, arguments: impl PyCallArgs<'py>) -> PyResult<Bound<'py, PyAny>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    // An import may take long, and a child that was forked meanwhile would wait for this lock for ever.
    if MODULE.get(py).is_none() {
        let _ = MODULE.set(py, py.import("lifeleap._arrays")?.unbind());
    }
    MODULE.get(py).expect("it is set").bind(py).call_method1(name, arguments)
}

pub fn of_states<'py>(py: Python<'py>, states: &[u8], shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    let bytes = PyByteArray::new_with(py, states.len(), |bytes| {
        bytes.copy_from_slice(states);
        Ok(())
    })?;
    call(py, "of_bytes", (bytes, "uint8", shape))
}

pub fn of_numbers<'py>(
    py: Python<'py>,
    numbers: impl Iterator<Item = i64>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    let bytes = PyByteArray::new_with(py, shape.iter().product::<usize>() * size_of::<i64>(), |bytes| {
        bytes.as_chunks_mut().0.iter_mut().zip(numbers).for_each(|(bytes, number)| *bytes = number.to_ne_bytes());
        Ok(())
    })?;
    call(py, "of_bytes", (bytes, "int64", shape))
}

/// The bytes of anything that NumPy takes for an array of states, and its shape.
pub fn states(array: &Bound<PyAny>) -> PyResult<(PyBackedBytes, Vec<usize>)> {
    call(array.py(), "states", (array,))?.extract()
}

/// The rows of an N x 2 array.
pub struct Places(PyBackedBytes);

impl Places {
    pub fn of(array: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(call(array.py(), "places", (array,))?.extract()?))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = [i64; 2]> {
        self.0.as_chunks().0.as_chunks().0.iter().map(|place: &[_; 2]| place.map(i64::from_ne_bytes))
    }
}

/// Integers on their way to an array, which is of `int64` unless any is too large for that.
#[derive(Default)]
pub struct Column {
    small: Vec<i64>,
    large: Vec<(usize, Int)>,
}

impl Column {
    /// `None` if the system has no room for so many.
    pub fn with_room(count: usize) -> Option<Self> {
        let mut column = Self::default();
        column.small.try_reserve_exact(count).is_ok().then_some(column)
    }

    pub fn push(&mut self, number: impl Into<BigInt>) {
        let number = int(number);
        let small = i64::try_from(&number.0).ok();
        self.large.extend(small.is_none().then_some((self.small.len(), number)));
        self.small.push(small.unwrap_or(0));
    }

    pub fn into_array<'py>(self, py: Python<'py>, shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
        let array = of_numbers(py, self.small.into_iter(), shape)?;
        if self.large.is_empty() { Ok(array) } else { call(py, "widened", (array, self.large)) }
    }
}
