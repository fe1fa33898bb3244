//! Makes new patterns from old ones, by moving, turning, combining, matching and taking apart.

use super::class::{Contents, PyPattern};
use crate::errors::{exception, value_error};
use crate::numbers::Int;
use lifeleap::{BigInt, Operation, Pattern, Result, Topology, Transform};
use pyo3::basic::CompareOp;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use std::sync::Arc;

/// The halo of a cell and its eight neighbours.
const MOORE_HALO: &str = "3o$3o$3o!";

/// Returns the transform with this `name`, which may be the library's or one of lifelib's other names.
fn transform(name: &str) -> PyResult<Transform> {
    match name {
        "flip" => Ok(Transform::Rot180),
        "rot90" => Ok(Transform::Rccw),
        "rot270" => Ok(Transform::Rcw),
        "transpose" => Ok(Transform::SwapXy),
        _ => name.parse().map_err(exception),
    }
}

fn centred(cells: &Pattern) -> Result<Pattern> {
    let Some(bounds) = cells.bounds() else { return cells.try_clone() };
    cells.moved(-bounds.x - BigInt::from(bounds.width / 2u32), -bounds.y - BigInt::from(bounds.height / 2u32))
}

/// Returns a copy of `cells` around which a halo can be drawn. On a grid with twisted or shifted edges the copy is put
/// on the plane, since the halo could otherwise be folded across such an edge.
fn untwisted(cells: &Pattern) -> Result<Pattern> {
    let mut copy = cells.try_clone()?;
    if let Topology::Surface(_) = copy.topology() {
        copy.set_topology(Topology::Plane)?;
    }
    Ok(copy)
}

/// What `match` and `replace` look for. All its parts are in the workspace of the pattern that is searched.
struct Target {
    /// The cells that must be there.
    live: Arc<Contents>,
    /// The cells that must be dead, unless they are in `live`.
    dead: Option<Arc<Contents>>,
    /// If this is given, it replaces `dead` by a copy of the halo around each cell of `live`.
    halo: Option<Arc<Contents>>,
}

impl Target {
    /// Searches `cells` for the target, turned by `transform`. Returns a pattern with a cell at the offset of each
    /// match, and the target's turned live cells. The halo is not turned.
    fn find_in(&self, cells: &Pattern, transform: Transform) -> Result<(Pattern, Pattern)> {
        let live = self.live.cells.transformed(transform)?;
        let dead = match (&self.halo, &self.dead) {
            (Some(halo), _) => Some(untwisted(&live)?.convolved(&halo.cells)?),
            (None, dead) => dead.as_ref().map(|dead| dead.cells.transformed(transform)).transpose()?,
        };
        Ok((cells.matches(&live, dead.as_ref())?, live))
    }

    /// Returns `cells` with `replacement` in the place of each match, under each of the `transforms`. Every search is
    /// made in the original cells, so no replacement can make or spoil another match.
    fn replaced(&self, cells: &Pattern, replacement: &Pattern, transforms: &[Transform]) -> Result<Pattern> {
        let (mut kept, mut added) = (cells.try_clone()?, Vec::new());
        for &transform in transforms {
            let (places, live) = self.find_in(cells, transform)?;
            kept = kept.combined(Operation::Minus, &places.convolved(&live)?)?;
            added.push(places.convolved(&replacement.transformed(transform)?)?);
        }
        added.iter().try_fold(kept, |all, more| all.combined(Operation::Or, more))
    }
}

impl PyPattern {
    /// Converts an argument that may be a pattern or the text of one, and brings it into this pattern's workspace.
    fn operand(&self, given: &Bound<PyAny>) -> PyResult<Arc<Contents>> {
        match given.cast::<Self>() {
            Ok(pattern) => pattern.get().contents_in(given.py(), &self.workspace),
            Err(_) => self.parse_operand(given).map(|pattern| pattern.contents()),
        }
    }

    /// Converts a halo as [`Self::operand`] does, except that one which is given as text is centred on (0, 0).
    fn halo(&self, given: &Bound<PyAny>) -> PyResult<Arc<Contents>> {
        if given.is_instance_of::<Self>() {
            self.operand(given)
        } else {
            Ok(self.parse_operand(given)?.centre(given.py())?.contents())
        }
    }

    fn target(&self, live: &Bound<PyAny>, dead: Option<Bound<PyAny>>, halo: Option<Bound<PyAny>>) -> PyResult<Target> {
        let (dead, halo) = (dead.map(|dead| self.operand(&dead)), halo.map(|halo| self.halo(&halo)));
        Ok(Target { live: self.operand(live)?, dead: dead.transpose()?, halo: halo.transpose()? })
    }

    fn combined(&self, operation: Operation, other: PyRef<Self>) -> PyResult<Self> {
        let (py, other) = (other.py(), other.contents_in(other.py(), &self.workspace)?);
        self.derive(py, |cells| cells.combined(operation, &other.cells))
    }

    fn combine(&self, operation: Operation, other: PyRef<Self>) -> PyResult<()> {
        let (py, other) = (other.py(), other.contents_in(other.py(), &self.workspace)?);
        self.change(py, |cells| cells.combined(operation, &other.cells).map(|both| *cells = both))
    }
}

#[pymethods]
impl PyPattern {
    /// Returns the pattern moved east by x * 2**exponent cells, and south by y * 2**exponent. On a torus, the cells
    /// wrap round the edges.
    #[pyo3(signature = (x, y, exponent=None), text_signature = "($self, x, y, exponent=0)")]
    fn shift(&self, py: Python, x: Int, y: Int, exponent: Option<Int>) -> PyResult<Self> {
        let (dx, dy) = (x.times_power_of_two(exponent.clone())?, y.times_power_of_two(exponent)?);
        self.derive(py, |cells| cells.moved(dx, dy))
    }

    /// Returns the pattern turned or flipped about cell (0, 0).
    ///
    /// `tfm` is one of "identity", "rccw" (or "rot90"), "rcw" (or "rot270"), "rot180" (or "flip"), "flip_x", "flip_y",
    /// "swap_xy" (or "transpose") and "swap_xy_flip".
    fn transform(&self, py: Python, tfm: &str) -> PyResult<Self> {
        let transform = transform(tfm)?;
        self.derive(py, |cells| cells.transformed(transform))
    }

    /// p(dx, dy) shifts the pattern, p("rccw") transforms it, and p("rccw", dx, dy) transforms it and then shifts it.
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
            (None, None) => Ok(self.clone_ref(py)),
            (None, Some((dx, dy))) => self.derive(py, |cells| cells.moved(dx.0, dy.0)),
            (Some(transform), None) => self.derive(py, |cells| cells.transformed(transform)),
            (Some(transform), Some((dx, dy))) => {
                self.derive(py, |cells| cells.transformed(transform)?.moved(dx.0, dy.0))
            }
        }
    }

    /// Returns the pattern moved so that the middle of its bounding box is at (0, 0).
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

    /// Compares two patterns as sets of cells with their states. Their rules and generations are not compared.
    fn __richcmp__(&self, other: PyRef<Self>, comparison: CompareOp) -> PyResult<bool> {
        let (py, other) = (other.py(), other.contents_in(other.py(), &self.workspace)?);
        let is_within = |part: &Pattern, whole: &Pattern| whole.combined(Operation::And, part)?.has_same_cells(part);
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

    /// Returns a pattern with a copy of this one at each live cell of `other`, which may be a pattern or its text.
    fn convolve(&self, py: Python, other: &Bound<PyAny>) -> PyResult<Self> {
        let other = self.operand(other)?;
        self.run_on_copy(py, |cells| cells.convolved(&other.cells)).map(|cells| self.with_cells(py, cells))
    }

    /// Finds where `live` occurs in this pattern, and returns a pattern with a cell at each such offset.
    ///
    /// An offset (dx, dy) matches if live(dx, dy) is part of this pattern, and no other cell of dead(dx, dy) is alive.
    /// With a `halo`, `dead` is instead a copy of the halo around each cell of `live`. For example, halo="3o$3o$3o!"
    /// finds only the copies that touch nothing else.
    ///
    /// Each argument may be a pattern or its text. A halo that is given as text is centred on (0, 0).
    #[pyo3(signature = (live, dead=None, halo=None))]
    fn r#match(&self, live: &Bound<PyAny>, dead: Option<Bound<PyAny>>, halo: Option<Bound<PyAny>>) -> PyResult<Self> {
        let (py, target) = (live.py(), self.target(live, dead, halo)?);
        self.run_on_copy(py, |cells| target.find_in(cells, Transform::Identity))
            .map(|(places, _)| self.with_cells(py, places))
    }

    /// Returns the pattern with `replacement` in the place of `live`, wherever `match` finds that with `dead` or
    /// `halo`.
    ///
    /// `orientations` names the transforms under which to look: one name, a list of names, or "rotate4reflect" for all
    /// eight. If `n_phases` is not 0, the pattern is advanced by `stepsize` and then searched, that many times over.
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
        let (py, target, replacement) = (live.py(), self.target(live, dead, halo)?, self.operand(replacement)?);
        let transforms = match orientations {
            None => vec![Transform::Identity],
            Some(all) if all.eq("rotate4reflect")? => Transform::ALL.to_vec(),
            Some(one) if one.is_instance_of::<PyString>() => vec![transform(one.extract()?)?],
            Some(some) => some.try_iter()?.map(|name| transform(name?.extract()?)).collect::<PyResult<_>>()?,
        };
        if n_phases < 0 {
            return Err(value_error("n_phases cannot be negative"));
        }
        let mut pattern = self.clone_ref(py);
        for _ in 0..n_phases.max(1) {
            py.check_signals()?;
            let phase = pattern.advanced(py, if n_phases > 0 { stepsize } else { 0 }.into())?;
            pattern = self.with_cells(
                py,
                phase.run_on_copy(py, |cells| target.replaced(cells, &replacement.cells, &transforms))?,
            );
        }
        Ok(pattern)
    }

    /// Returns a list of the pattern's connected parts, each in the place where it was.
    ///
    /// Two cells are connected if one is in the halo of the other. `halo` is a pattern around (0, 0), or text, which is
    /// centred there. By default it is a cell's eight neighbours.
    #[pyo3(signature = (halo=None))]
    fn components(&self, py: Python, halo: Option<Bound<PyAny>>) -> PyResult<Vec<Self>> {
        let halo = self.halo(&halo.unwrap_or_else(|| PyString::new(py, MOORE_HALO).into_any()))?;
        let parts = self.run_on_copy(py, |cells| cells.components(&halo.cells))?;
        Ok(parts.into_iter().map(|part| self.with_cells(py, part)).collect())
    }
}
