//! How a pattern repeats, and what it is.

use super::{Cells, Pattern};
use crate::errors::{exception, invalid};
use crate::numbers::{Int, int};
use lifeleap::{BigUint, Field, Format, IdentityKind, Result, SearchLimit};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::ops::ControlFlow;

/// lifelib's. It looks at up to twice 2 to this power steps.
const USUAL_MAXEXP: u32 = 16;

pyo3::import_exception!(lifeleap._types, NotPeriodic);

#[derive(Clone)]
pub struct Repetition {
    pub period: Int,
    pub displacement: (Int, Int),
    pub is_gun: bool,
    apgcode: Option<String>,
    /// The steps before it starts.
    transient: BigUint,
}

impl Repetition {
    fn of(cells: &mut Cells, maxexp: u32) -> Result<Option<Self>> {
        let found = cells.identify(BigUint::from(2u32) << maxexp, |_| ControlFlow::Continue(()))?;
        let (is_gun, transient) = (found.kind == IdentityKind::Gun, found.repeats.map(|repeats| repeats.transient));
        let Some((period, (dx, dy))) = found.period.zip(found.displacement).filter(|_| is_gun || transient.is_some())
        else {
            return Ok(None);
        };
        let (period, displacement, transient) = (int(period), (Int(dx), Int(dy)), transient.unwrap_or_default());
        Ok(Some(Self { period, displacement, is_gun, apgcode: found.apgcode, transient }))
    }

    fn is_immediate(&self) -> bool {
        self.transient == BigUint::ZERO
    }
}

impl Pattern {
    /// From now on, and not only later.
    pub(super) fn repetition(&self, py: Python) -> PyResult<Option<Repetition>> {
        let value = self.value();
        if let Some(known) = value.repetition.get() {
            return Ok(known.clone());
        }
        let found = self.workspace.get().run(py, || Repetition::of(&mut value.cells.try_clone()?, USUAL_MAXEXP))?;
        Ok(value.repetition.get_or_init(|| found.filter(Repetition::is_immediate)).clone())
    }

    fn sure_repetition(&self, py: Python) -> PyResult<Repetition> {
        let cause = "it was not seen to come back to itself; identify() and oscar() say what it becomes";
        self.repetition(py)?.ok_or_else(|| NotPeriodic::new_err(cause))
    }

    /// Of the cells that repeat so. Only under an isotropic rule is it known already.
    fn apgcode_of(&self, py: Python, repetition: Repetition) -> PyResult<String> {
        self.value().cells.check_format(Format::Apgcode).map_err(exception)?;
        match repetition {
            Repetition { is_gun: true, .. } => Err(invalid("a gun has no apgcode")),
            Repetition { apgcode: Some(apgcode), .. } => Ok(apgcode),
            _ if repetition.is_immediate() => Ok(self.written(py, Format::Apgcode)?.trim_end().into()),
            _ => self.advanced(py, repetition.transient.into())?.apgcode(py),
        }
    }
}

/// Converts the fields of an answer. A number or a text that does not apply is None, and a collection is empty.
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
impl Pattern {
    /// The fewest steps after which it is itself again, though perhaps elsewhere; or a gun's. Raises NotPeriodic if that
    /// is not seen within 2**17 steps.
    #[getter]
    fn period(&self, py: Python) -> PyResult<Int> {
        Ok(self.sure_repetition(py)?.period)
    }

    /// (dx, dy) in one period.
    #[getter]
    fn displacement(&self, py: Python) -> PyResult<(Int, Int)> {
        Ok(self.sure_repetition(py)?.displacement)
    }

    /// Catagolue's name for a still life, an oscillator or a spaceship, such as "xq4_153".
    #[getter]
    fn apgcode(&self, py: Python) -> PyResult<String> {
        self.apgcode_of(py, self.sure_repetition(py)?)
    }

    /// The "period" and "displacement" with which it repeats within 2**(maxexp + 1) steps, and if asked its "apgcode"; or
    /// an empty dict. With `eventual_oscillator` it may start to repeat later. `verbose` is ignored.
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
        let (maxexp, facts) = (int(maxexp.min(64)).small("maxexp")?, PyDict::new(py));
        let found = self.run(py, |cells| Repetition::of(cells, maxexp))?;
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

    /// What it is or becomes, as a dict with the fields of the command's `identify --json`: its "kind", "period",
    /// "lifespan", "census" and so on. Without `max_steps`, it watches for 2**24 steps or 30 seconds.
    #[pyo3(signature = (max_steps=None))]
    fn identify<'py>(&self, py: Python<'py>, max_steps: Option<Int>) -> PyResult<Bound<'py, PyDict>> {
        let limit = SearchLimit::new(max_steps.map(Int::steps).transpose()?);
        dict_of(py, self.run(py, |cells| limit.identify(cells, |_| {}))?.fields())
    }
}
