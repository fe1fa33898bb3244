//! Integers of any size, in and out.

use crate::errors::invalid;
use lifeleap::{BigInt, BigUint, Rect};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt};

/// More than any number that the library takes has. It keeps a shift from filling the memory.
const MOST_BITS: u32 = 1 << 13;

/// Python's `int`, or on the way in anything with `__index__`.
#[derive(Clone)]
pub struct Int(pub BigInt);

pub fn int(number: impl Into<BigInt>) -> Int {
    Int(number.into())
}

impl Int {
    /// Times 2 to a power.
    pub fn scaled(self, exponent: Option<Self>) -> PyResult<BigInt> {
        let exponent = exponent.map_or(Ok(0), |exponent| exponent.small("an exponent"))?;
        Ok(self.0 << u32::min(exponent, MOST_BITS))
    }

    /// As a type that has no sign.
    pub fn small<T: TryFrom<BigInt>>(self, what: &str) -> PyResult<T> {
        let fault = if self.0 < BigInt::ZERO { "cannot be negative" } else { "cannot be so large" };
        self.0.try_into().map_err(|_| invalid(format!("{what} {fault}")))
    }

    pub fn steps(self) -> PyResult<BigUint> {
        self.small("a number of steps")
    }
}

fn signed(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    pyo3::types::IntoPyDict::into_py_dict([("signed", true)], py)
}

impl FromPyObject<'_, '_> for Int {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if let Ok(small) = object.extract::<i64>() {
            return Ok(int(small));
        }
        let large = object.py().import("operator")?.call_method1("index", (object,))?;
        let length = large.call_method0("bit_length")?.extract::<usize>()? / 8 + 1;
        let bytes = large.call_method("to_bytes", (length, "little"), Some(&signed(object.py())?))?;
        Ok(Self(BigInt::from_signed_bytes_le(bytes.extract()?)))
    }
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Ok(small) = i64::try_from(&self.0) {
            return Ok(PyInt::new(py, small).into_any());
        }
        let bytes = PyBytes::new(py, &self.0.to_signed_bytes_le());
        py.get_type::<PyInt>().call_method("from_bytes", (bytes, "little"), Some(&signed(py)?))
    }
}

/// A box as lifelib spells it: x, y, width and height.
pub struct Area(pub Rect);

impl FromPyObject<'_, '_> for Area {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let numbers = <[Int; 4]>::try_from(object.extract::<Vec<Int>>()?);
        let [x, y, width, height] = numbers.map_err(|_| invalid("a box is four numbers: x, y, width and height"))?;
        Ok(Self(Rect::new(x.0, y.0, width.small::<BigUint>("a width")?, height.small::<BigUint>("a height")?)))
    }
}

pub fn spelt(Rect { x, y, width, height, .. }: Rect) -> [Int; 4] {
    [Int(x), Int(y), int(width), int(height)]
}
