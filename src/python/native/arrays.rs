//! Passes arrays to and from NumPy as plain bytes. The Python module `lifeleap._arrays` turns those into NumPy's arrays
//! and back, so nothing here depends on NumPy's version, and NumPy is imported only when an array is first needed.

use crate::numbers::{Int, int};
use lifeleap::BigInt;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyByteArray;

/// Calls the function `name` of `lifeleap._arrays`. The first call imports that module, and so NumPy.
pub fn call<'py>(py: Python<'py>, name: &str, arguments: impl PyCallArgs<'py>) -> PyResult<Bound<'py, PyAny>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    // This avoids `get_or_init`, which would hold a lock during the slow import. A child that was forked meanwhile
    // would wait for that lock for ever.
    if MODULE.get(py).is_none() {
        let _ = MODULE.set(py, py.import("lifeleap._arrays")?.unbind());
    }
    MODULE.get(py).expect("it is set").bind(py).call_method1(name, arguments)
}

/// Returns `states` as a NumPy array of `uint8` with the given `shape`.
pub fn from_states<'py>(py: Python<'py>, states: &[u8], shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    let bytes = PyByteArray::new_with(py, states.len(), |bytes| {
        bytes.copy_from_slice(states);
        Ok(())
    })?;
    call(py, "from_bytes", (bytes, "uint8", shape))
}

/// Returns `numbers` as a NumPy array of `int64` with the given `shape`.
pub fn from_numbers<'py>(
    py: Python<'py>,
    numbers: impl Iterator<Item = i64>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    let bytes = PyByteArray::new_with(py, shape.iter().product::<usize>() * size_of::<i64>(), |bytes| {
        bytes.as_chunks_mut().0.iter_mut().zip(numbers).for_each(|(bytes, number)| *bytes = number.to_ne_bytes());
        Ok(())
    })?;
    call(py, "from_bytes", (bytes, "int64", shape))
}

/// Returns the bytes and the shape of `array`, which may be anything that NumPy can turn into an array of states.
pub fn to_states(array: &Bound<PyAny>) -> PyResult<(PyBackedBytes, Vec<usize>)> {
    call(array.py(), "state_bytes", (array,))?.extract()
}

/// The (x, y) pairs of an N x 2 array, held as the bytes of their `i64`s.
pub struct Coordinates(PyBackedBytes);

impl Coordinates {
    pub fn from_array(array: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(call(array.py(), "coordinate_bytes", (array,))?.extract()?))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = [i64; 2]> {
        self.0.as_chunks().0.as_chunks().0.iter().map(|place: &[_; 2]| place.map(i64::from_ne_bytes))
    }
}

/// Collects integers of any size for a NumPy array. The array is of `int64`, unless some integer is too large for that,
/// in which case it is of Python's integers.
#[derive(Default)]
pub struct ArrayBuilder {
    /// Every integer in order, with 0 in the place of each that is too large.
    small: Vec<i64>,
    /// The integers that are too large for an `i64`, each with its index.
    large: Vec<(usize, Int)>,
}

impl ArrayBuilder {
    /// Reserves memory for `count` integers, or returns `None` if the system cannot give that much.
    pub fn try_with_capacity(count: usize) -> Option<Self> {
        let mut builder = Self::default();
        builder.small.try_reserve_exact(count).is_ok().then_some(builder)
    }

    pub fn push(&mut self, number: impl Into<BigInt>) {
        let number = int(number);
        let small = i64::try_from(&number.0).ok();
        self.large.extend(small.is_none().then_some((self.small.len(), number)));
        self.small.push(small.unwrap_or(0));
    }

    pub fn into_array<'py>(self, py: Python<'py>, shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
        let array = from_numbers(py, self.small.into_iter(), shape)?;
        if self.large.is_empty() { Ok(array) } else { call(py, "with_large_numbers", (array, self.large)) }
    }
}
