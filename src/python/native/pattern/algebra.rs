//! New patterns from old: moving, turning, combining, matching and taking apart.

use super::{Cells, Pattern, Value};
use crate::errors::{exception, invalid};
use crate::numbers::Int;
use lifeleap::{BigInt, Operation, Result, Topology, Transform};
use pyo3::basic::CompareOp;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use std::sync::Arc;

const MOORE: &str = "3o$3o$3o!";

/// It also knows lifelib's other names.
fn transform(name: &str) -> PyResult<Transform> {
    match name {
        "flip" => Ok(Transform::Rot180),
        "rot90" => Ok(Transform::Rccw),
        "rot270" => Ok(Transform::Rcw),
        "transpose" => Ok(Transform::SwapXy),
        _ => name.parse().map_err(exception),
    }
}

fn centred(cells: &Cells) -> Result<Cells> {
    let Some(bounds) = cells.bounds() else { return cells.try_clone() };
    cells.moved(-bounds.x - BigInt::from(bounds.width / 2u32), -bounds.y - BigInt::from(bounds.height / 2u32))
}

/// The same cells, but on the plane if their halo could otherwise be folded across a twisted or a shifted edge.
fn off_seams(cells: &Cells) -> Result<Cells> {
    let mut copy = cells.try_clone()?;
    if let Topology::Surface(_) = copy.topology() {
        copy.set_topology(Topology::Plane)?;
    }
    Ok(copy)
}

/// What to look for, in the workspace that it is looked for in.
struct Sought {
    live: Arc<Value>,
    dead: Option<Arc<Value>>,
    halo: Option<Arc<Value>>,
}

impl Sought {
    /// Where it is when turned so, and its live cells turned. The halo stays as it is.
    fn places(&self, cells: &Cells, transform: Transform) -> Result<(Cells, Cells)> {
        let live = self.live.cells.transformed(transform)?;
        let dead = match (&self.halo, &self.dead) {
            (Some(halo), _) => Some(off_seams(&live)?.convolved(&halo.cells)?),
            (None, dead) => dead.as_ref().map(|dead| dead.cells.transformed(transform)).transpose()?,
        };
        Ok((cells.matches(&live, dead.as_ref())?, live))
    }

    /// All that is found in any orientation is found before any is replaced.
    fn replaced(&self, cells: &Cells, replacement: &Cells, transforms: &[Transform]) -> Result<Cells> {
        let (mut kept, mut added) = (cells.try_clone()?, Vec::new());
        for &transform in transforms {
            let (places, live) = self.places(cells, transform)?;
            kept = kept.combined(Operation::Minus, &places.convolved(&live)?)?;
            added.push(places.convolved(&replacement.transformed(transform)?)?);
        }
        added.iter().try_fold(kept, |all, more| all.combined(Operation::Or, more))
    }
}

impl Pattern {
    /// A pattern, or its text.
    fn operand(&self, given: &Bound<PyAny>) -> PyResult<Arc<Value>> {
        match given.cast::<Self>() {
            Ok(pattern) => pattern.get().value_in(given.py(), &self.workspace),
            Err(_) => self.like(given).map(|pattern| pattern.value()),
        }
    }

    /// The same, but text is centred.
    fn halo(&self, given: &Bound<PyAny>) -> PyResult<Arc<Value>> {
        if given.is_instance_of::<Self>() {
            self.operand(given)
        } else {
            Ok(self.like(given)?.centre(given.py())?.value())
        }
    }

    fn sought(&self, live: &Bound<PyAny>, dead: Option<Bound<PyAny>>, halo: Option<Bound<PyAny>>) -> PyResult<Sought> {
        let (dead, halo) = (dead.map(|dead| self.operand(&dead)), halo.map(|halo| self.halo(&halo)));
        Ok(Sought { live: self.operand(live)?, dead: dead.transpose()?, halo: halo.transpose()? })
    }

    fn combined(&self, operation: Operation, other: PyRef<Self>) -> PyResult<Self> {
        let (py, other) = (other.py(), other.value_in(other.py(), &self.workspace)?);
        self.derive(py, |cells| cells.combined(operation, &other.cells))
    }

    fn combine(&self, operation: Operation, other: PyRef<Self>) -> PyResult<()> {
        let (py, other) = (other.py(), other.value_in(other.py(), &self.workspace)?);
        self.change(py, |cells| cells.combined(operation, &other.cells).map(|both| *cells = both))
    }
}

#[pymethods]
impl Pattern {
    /// Moved east and south by (x, y) times 2**exponent, and round the edges of a torus.
    #[pyo3(signature = (x, y, exponent=None), text_signature = "($self, x, y, exponent=0)")]
    fn shift(&self, py: Python, x: Int, y: Int, exponent: Option<Int>) -> PyResult<Self> {
        let (dx, dy) = (x.scaled(exponent.clone())?, y.scaled(exponent)?);
        self.derive(py, |cells| cells.moved(dx, dy))
    }

    /// Turned or flipped about cell (0, 0): "identity", "rccw" or "rot90", "rcw" or "rot270", "rot180" or "flip",
    /// "flip_x", "flip_y", "swap_xy" or "transpose", or "swap_xy_flip".
    fn transform(&self, py: Python, tfm: &str) -> PyResult<Self> {
        let transform = transform(tfm)?;
        self.derive(py, |cells| cells.transformed(transform))
    }

    /// p(dx, dy) shifts, p("rccw") transforms, and p("rccw", dx, dy) does one after the other.
    #[pyo3(signature = (*args))]
    fn __call__(&self, py: Python, args: &Bound<PyTuple>) -> PyResult<Self> {
        let (name, shift): (Option<String>, Option<(Int, Int)>) = match args.len() {
            0 => (None, None),
            1 => (Some(args.get_item(0)?.extract()?), None),
            2 => (None, Some(args.extract()?)),
            3 => args.extract().map(|(name, dx, dy)| (Some(name), Some((dx, dy))))?,
            _ => return Err(PyTypeError::new_err("call a pattern like p(8, -5), p('rccw') or p('rccw', 8, -5)")),
        };
        match (name.as_deref().map(transform).transpose()?, shift) {
            (None, None) => Ok(self.__copy__(py)),
            (None, Some((dx, dy))) => self.derive(py, |cells| cells.moved(dx.0, dy.0)),
            (Some(transform), None) => self.derive(py, |cells| cells.transformed(transform)),
            (Some(transform), Some((dx, dy))) => {
                self.derive(py, |cells| cells.transformed(transform)?.moved(dx.0, dy.0))
            }
        }
    }

    /// Moved so that the middle of its bounding box is at (0, 0).
    fn centre(&self, py: Python) -> PyResult<Self> {
        self.derive(py, centred)
    }

    fn __add__(&self, other: PyRef<Self>) -> PyResult<Self> {
        self.combined(Operation::Or, other)
    }

    fn __or__(&self, other: PyRef<Self>) -> PyResult<Self> {
        self.combined(Operation::Or, other)
    }

    fn __and__(&self, other: PyRef<Self>) -> PyResult<Self> {
        self.combined(Operation::And, other)
    }

    fn __xor__(&self, other: PyRef<Self>) -> PyResult<Self> {
        self.combined(Operation::Xor, other)
    }

    fn __sub__(&self, other: PyRef<Self>) -> PyResult<Self> {
        self.combined(Operation::Minus, other)
    }

    fn __iadd__(&self, other: PyRef<Self>) -> PyResult<()> {
        self.combine(Operation::Or, other)
    }

    fn __ior__(&self, other: PyRef<Self>) -> PyResult<()> {
        self.combine(Operation::Or, other)
    }

    fn __iand__(&self, other: PyRef<Self>) -> PyResult<()> {
        self.combine(Operation::And, other)
    }

    fn __ixor__(&self, other: PyRef<Self>) -> PyResult<()> {
        self.combine(Operation::Xor, other)
    }

    fn __isub__(&self, other: PyRef<Self>) -> PyResult<()> {
        self.combine(Operation::Minus, other)
    }

    /// As between sets of cells with their states. Rules and generations are not compared.
    fn __richcmp__(&self, other: PyRef<Self>, comparison: CompareOp) -> PyResult<bool> {
        let (py, other) = (other.py(), other.value_in(other.py(), &self.workspace)?);
        let is_within = |part: &Cells, whole: &Cells| whole.combined(Operation::And, part)?.has_same_cells(part);
        self.read(py, |own| {
            let (other, is_same) = (&other.cells, own.has_same_cells(&other.cells)?);
            Ok(match comparison {
                CompareOp::Eq => is_same,
                CompareOp::Ne => !is_same,
                CompareOp::Le => is_same || is_within(own, other)?,
                CompareOp::Ge => is_same || is_within(other, own)?,
                CompareOp::Lt => !is_same && is_within(own, other)?,
                CompareOp::Gt => !is_same && is_within(other, own)?,
            })
        })
    }

    /// A copy of this pattern at each cell of another.
    fn convolve(&self, py: Python, other: &Bound<PyAny>) -> PyResult<Self> {
        let other = self.operand(other)?;
        self.run(py, |cells| cells.convolved(&other.cells)).map(|cells| self.sibling(py, cells))
    }

    /// A pattern with a cell at each (dx, dy) for which live(dx, dy) is part of this one, and no other cell of dead(dx, dy)
    /// is alive. With a `halo`, `dead` is that around each cell of `live`: "3o$3o$3o!" finds only what touches nothing.
    /// Each may be a pattern or its text, and a halo's text is centred.
    #[pyo3(signature = (live, dead=None, halo=None))]
    fn r#match(&self, live: &Bound<PyAny>, dead: Option<Bound<PyAny>>, halo: Option<Bound<PyAny>>) -> PyResult<Self> {
        let (py, sought) = (live.py(), self.sought(live, dead, halo)?);
        self.run(py, |cells| sought.places(cells, Transform::Identity)).map(|(places, _)| self.sibling(py, places))
    }

    /// With `replacement` in the place of `live`, wherever `match` finds it in any of some orientations: a list of
    /// transforms, or "rotate4reflect" for all. With `n_phases`, it advances by `stepsize` and replaces, so many times.
    #[pyo3(signature = (live, replacement, dead=None, n_phases=0, stepsize=1, orientations=None, *, halo=None))]
    #[expect(clippy::too_many_arguments, reason = "they are lifelib's")]
    fn replace(
        &self,
        live: &Bound<PyAny>,
        replacement: &Bound<PyAny>,
        dead: Option<Bound<PyAny>>,
        n_phases: i64,
        stepsize: i64,
        orientations: Option<Bound<PyAny>>,
        halo: Option<Bound<PyAny>>,
    ) -> PyResult<Self> {
        let (py, sought, replacement) = (live.py(), self.sought(live, dead, halo)?, self.operand(replacement)?);
        let transforms = match orientations {
            None => vec![Transform::Identity],
            Some(all) if all.eq("rotate4reflect")? => Transform::ALL.to_vec(),
            Some(one) if one.is_instance_of::<PyString>() => vec![transform(one.extract()?)?],
            Some(some) => some.try_iter()?.map(|name| transform(name?.extract()?)).collect::<PyResult<_>>()?,
        };
        if n_phases < 0 {
            return Err(invalid("n_phases cannot be negative"));
        }
        let mut pattern = self.__copy__(py);
        for _ in 0..n_phases.max(1) {
            py.check_signals()?;
            let phase = pattern.advanced(py, if n_phases > 0 { stepsize } else { 0 }.into())?;
            pattern = self.sibling(py, phase.run(py, |cells| sought.replaced(cells, &replacement.cells, &transforms))?);
        }
        Ok(pattern)
    }

    /// Its connected parts, each where it is. Two cells are connected if one is in the halo of the other, which is a
    /// pattern around (0, 0), or text that is centred. Unless one is given, that is its eight neighbours.
    #[pyo3(signature = (halo=None))]
    fn components(&self, py: Python, halo: Option<Bound<PyAny>>) -> PyResult<Vec<Self>> {
        let halo = self.halo(&halo.unwrap_or_else(|| PyString::new(py, MOORE).into_any()))?;
        let parts = self.run(py, |cells| cells.components(&halo.cells))?;
        Ok(parts.into_iter().map(|part| self.sibling(py, part)).collect())
    }
}
