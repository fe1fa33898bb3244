//! Converts integers of any size, and boxes made of them, between Python and the library.

use crate::errors::value_error;
use lifeleap::{BigInt, BigUint, Rect};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt};

/// The largest exponent that is applied. A larger one could fill the memory, and this one already makes any number but
/// 0 too large for the library, which then refuses it.
const MAX_EXPONENT: u32 = 1 << 13;

/// An integer that goes to Python as an `int`, and may come from any object that has `__index__`.
#[derive(Clone)]
pub struct Int(pub BigInt);

pub fn int(number: impl Into<BigInt>) -> Int {
    Int(number.into())
}

impl Int {
    /// Returns this number times 2^`exponent`, or unchanged if there is no exponent.
    pub fn times_power_of_two(self, exponent: Option<Self>) -> PyResult<BigInt> {
        let exponent = exponent.map_or(Ok(0), |exponent| exponent.into_unsigned("an exponent"))?;
        Ok(self.0 << u32::min(exponent, MAX_EXPONENT))
    }

    /// Converts to an unsigned type. If the number does not fit, this raises a `ValueError` that calls it `what`.
    pub fn into_unsigned<T: TryFrom<BigInt>>(self, what: &str) -> PyResult<T> {
        let fault = if self.0 < BigInt::ZERO { "cannot be negative" } else { "cannot be so large" };
        self.0.try_into().map_err(|_| value_error(format!("{what} {fault}")))
    }

    /// Converts to a number of steps, which cannot be negative.
    pub fn steps(self) -> PyResult<BigUint> {
        self.into_unsigned("a number of steps")
    }
}

/// Returns the keyword argument `signed=True`, for `int.to_bytes` and `int.from_bytes`.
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

/// A box that Python gives as lifelib does: a sequence of x, y, width and height.
pub struct BoxArgument(pub Rect);

impl FromPyObject<'_, '_> for BoxArgument {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let numbers = <[Int; 4]>::try_from(object.extract::<Vec<Int>>()?);
        let [x, y, width, height] =
            numbers.map_err(|_| value_error("a box is four numbers: x, y, width and height"))?;
        Ok(Self(Rect::new(
            x.0,
            y.0,
            width.into_unsigned::<BigUint>("a width")?,
            height.into_unsigned::<BigUint>("a height")?,
        )))
    }
}

/// Returns a rectangle's x, y, width and height, which Python receives as a list.
pub fn rect_numbers(Rect { x, y, width, height, .. }: Rect) -> [Int; 4] {
    [Int(x), Int(y), int(width), int(height)]
}
