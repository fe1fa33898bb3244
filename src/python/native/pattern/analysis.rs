//! Asks how a pattern repeats, and what it is.

use super::class::PyPattern;
use super::repetition::Repetition;
use crate::errors::{exception, value_error};
use crate::numbers::{Int, int};
use lifeleap::{Field, Format, SearchLimit};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

/// lifelib's default for `maxexp`. A period is looked for within 2^(`maxexp` + 1) steps.
const DEFAULT_MAXEXP: u32 = 16;

pyo3::import_exception!(lifeleap._types, NotPeriodic);

impl PyPattern {
    /// Returns how the pattern repeats from this generation on, or `None` if it was not seen to, or starts to only
    /// later. The search is made only the first time.
    pub(super) fn repetition(&self, py: Python) -> PyResult<Option<Repetition>> {
        let contents = self.contents();
        if let Some(known) = contents.repetition.get() {
            return Ok(known.clone());
        }
        let found = self
            .workspace
            .get()
            .run_interruptibly(py, || Repetition::find(&mut contents.cells.try_clone()?, DEFAULT_MAXEXP))?;
        Ok(contents.repetition.get_or_init(|| found.filter(Repetition::is_immediate)).clone())
    }

    /// Returns what [`Self::repetition`] does, but raises `NotPeriodic` in place of `None`.
    fn required_repetition(&self, py: Python) -> PyResult<Repetition> {
        let cause = "it was not seen to come back to itself; identify() and oscar() say what it becomes";
        self.repetition(py)?.ok_or_else(|| NotPeriodic::new_err(cause))
    }

    /// Returns the apgcode of the object that the pattern is or becomes, given its `repetition`. The search has found
    /// the code already only if the rule is isotropic.
    fn apgcode_of(&self, py: Python, repetition: Repetition) -> PyResult<String> {
        self.contents().cells.check_format(Format::Apgcode).map_err(exception)?;
        match repetition {
            Repetition { is_gun: true, .. } => Err(value_error("a gun has no apgcode")),
            Repetition { apgcode: Some(apgcode), .. } => Ok(apgcode),
            _ if repetition.is_immediate() => Ok(self.to_text(py, Format::Apgcode)?.trim_end().into()),
            _ => self.advanced(py, repetition.transient.into())?.apgcode(py),
        }
    }
}

/// Returns the `fields` of an answer as a dict. A field that does not apply is None, or empty if it is a collection.
fn dict_of<'py>(py: Python<'py>, fields: Vec<(&str, Field)>) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for (name, value) in fields {
        let name = PyString::intern(py, name);
        match value {
            Field::Text(text) => dict.set_item(name, text),
            Field::Integer(number) => dict.set_item(name, number.map(Int)),
            Field::Real(number) => dict.set_item(name, number),
            Field::Flag(flag) => dict.set_item(name, flag),
            Field::Counts(counts) => dict.set_item(name, counts.unwrap_or_default()),
            Field::Objects(objects) => {
                let objects = objects.unwrap_or_default().iter().map(|object| dict_of(py, object.fields()));
                dict.set_item(name, objects.collect::<PyResult<Vec<_>>>()?)
            }
        }?;
    }
    Ok(dict)
}

#[pymethods]
impl PyPattern {
    /// The fewest steps after which the pattern is the same again, though perhaps in another place. For a gun, it is
    /// the gun's period. Raises NotPeriodic if no period is found within 2**17 steps.
    #[getter]
    fn period(&self, py: Python) -> PyResult<Int> {
        Ok(self.required_repetition(py)?.period)
    }

    /// How far the pattern moves in one period, as (dx, dy). Raises NotPeriodic if `period` does.
    #[getter]
    fn displacement(&self, py: Python) -> PyResult<(Int, Int)> {
        Ok(self.required_repetition(py)?.displacement)
    }

    /// Catagolue's name for a still life, an oscillator or a spaceship, such as "xq4_153".
    #[getter]
    fn apgcode(&self, py: Python) -> PyResult<String> {
        self.apgcode_of(py, self.required_repetition(py)?)
    }

    /// Looks for a period within 2**(maxexp + 1) steps, and returns a dict of its "period" and "displacement". The dict
    /// is empty if none is found.
    ///
    /// With `eventual_oscillator`, the pattern may start to repeat only later. With `allow_guns`, a gun counts as
    /// repeating. With `return_apgcode`, the dict also has the "apgcode" of anything but a gun. `verbose` is ignored.
    #[pyo3(signature = (maxexp=16, eventual_oscillator=true, verbose=true, return_apgcode=false, allow_guns=true))]
    fn oscar<'py>(
        &self,
        py: Python<'py>,
        maxexp: i64,
        eventual_oscillator: bool,
        #[expect(unused_variables, reason = "lifelib's scripts pass it")] verbose: bool,
        return_apgcode: bool,
        allow_guns: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (maxexp, facts) = (int(maxexp.min(64)).into_unsigned("maxexp")?, PyDict::new(py));
        let found = self.run_on_copy(py, |cells| Repetition::find(cells, maxexp))?;
        if let Some(found) = found.filter(|it| (eventual_oscillator || it.is_immediate()) && (allow_guns || !it.is_gun))
        {
            facts.set_item("period", found.period.clone())?;
            facts.set_item("displacement", found.displacement.clone())?;
            if return_apgcode && !found.is_gun {
                facts.set_item("apgcode", self.apgcode_of(py, found)?)?;
            }
        }
        Ok(facts)
    }

    /// Works out what the pattern is or becomes, and returns a dict with the fields of the command's `identify --json`,
    /// such as "kind", "period", "lifespan" and "census".
    ///
    /// It watches for at most `max_steps`. By default it stops after 2**24 steps or 30 seconds, whichever comes first.
    #[pyo3(signature = (max_steps=None))]
    fn identify<'py>(&self, py: Python<'py>, max_steps: Option<Int>) -> PyResult<Bound<'py, PyDict>> {
        let limit = SearchLimit::new(max_steps.map(Int::steps).transpose()?);
        dict_of(py, self.run_on_copy(py, |cells| limit.identify(cells, |_| {}))?.fields())
    }
}
