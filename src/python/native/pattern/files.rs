//! Reads and writes patterns as text, files, pictures and pickles.

use super::class::PyPattern;
use super::indexing::default_area;
use crate::errors::{exception, file_exception, value_error};
use crate::numbers::{BoxArgument, Int};
use crate::rules::{SpeciesFields, rule_override};
use crate::workspace::PyWorkspace;
use lifeleap::{Canvas, Format, Operation, Pattern, Rect, Result, Settings, Topology, WriteOptions, write_atomically};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::io::Write;
use std::path::PathBuf;

/// Reads a pattern from a file in any format, which may be gzipped or zipped.
///
/// The other arguments are those of `Pattern`. A .rule file is first looked for beside the pattern's file.
#[pyfunction]
#[pyo3(signature = (path, rule=None, *, species=None, rules=None, workspace=None))]
pub fn load(
    py: Python,
    path: PathBuf,
    rule: Option<String>,
    species: Option<Vec<SpeciesFields>>,
    rules: Option<PathBuf>,
    workspace: Option<Py<PyWorkspace>>,
) -> PyResult<PyPattern> {
    let workspace = PyWorkspace::or_default(py, workspace)?;
    let (owner, settings) = (workspace.get(), workspace.get().inner.settings());
    let rule = rule_override(rule, species, rules, Some(&path), settings)?;
    let read = owner.run_to_end(py, || Ok(rule.read_options().load(&path, settings)))?;
    let mut cells = read.map_err(|error| file_exception(&path, error))?;
    PyPattern::make(py, Some(workspace), |_| rule.apply(&mut cells).map(|()| cells))?
        .issue_warnings(py, Some(&path.to_string_lossy()))
}

/// Rebuilds a pattern from what `Pattern.__reduce__` gave to pickle. Existing pickles call this function, so its name
/// and its arguments must never change.
#[pyfunction]
pub fn _unpickle(py: Python, text: &[u8], is_literal: bool) -> PyResult<PyPattern> {
    PyPattern::make(py, None, |settings| {
        let cells = Pattern::read(text, settings)?;
        if is_literal { with_literal_cells(&cells, true, settings) } else { Ok(cells) }
    })
}

/// Returns the same shown cells on a torus that is literal or not, as `is_literal` says. Any other pattern is just
/// copied.
///
/// Under a B0 rule, a *literal* torus shows its cells as they really are, and not as they differ from the background. A
/// macrocell file cannot record which kind a torus is, so a pickle records that beside the file.
fn with_literal_cells(cells: &Pattern, is_literal: bool, settings: &Settings) -> Result<Pattern> {
    let (Some(rule), Topology::Torus(size)) = (cells.automaton().rule(), cells.topology()) else {
        return cells.try_clone();
    };
    let mut blank = if is_literal {
        Pattern::literal_torus(rule, size, settings)
    } else {
        Pattern::new(rule, cells.topology(), settings)
    }?;
    blank.set_generation(cells.generation().clone())?;
    blank.combined(Operation::Or, cells)
}

/// Returns the bytes that `write` writes.
fn bytes_of(write: impl FnOnce(&mut FallibleBuffer) -> Result<()>) -> Result<Vec<u8>> {
    let mut text = FallibleBuffer(Vec::new());
    write(&mut text).map(|()| text.0)
}

/// A buffer that returns an error when the system has no more memory, where a plain `Vec` would abort the interpreter.
struct FallibleBuffer(Vec<u8>);

impl Write for FallibleBuffer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Writes a PNG of `area` to `out`. Without a `size` in pixels, one is chosen to suit the area.
fn draw(cells: &Pattern, area: Option<Rect>, size: Option<[usize; 2]>, out: impl Write) -> Result<()> {
    let area = area.or_else(|| default_area(cells)).unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32));
    let canvas = size.map_or_else(|| Canvas::fitting(&area), |[width, height]| Canvas::sized(&area, width, height));
    canvas?.write_png(&cells.snapshot()?, out)
}

fn format_named(name: &str) -> PyResult<Format> {
    name.parse().map_err(|error| value_error(format!("the format {error}")))
}

impl PyPattern {
    /// Returns the text of the pattern in `format`. Bytes of a comment that are not UTF-8 are replaced.
    pub(super) fn to_text(&self, py: Python, format: Format) -> PyResult<String> {
        let bytes = self.read(py, |cells| bytes_of(|text| cells.write(text, format)))?;
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()))
    }
}

#[pymethods]
impl PyPattern {
    /// Returns the text that a file of the pattern would hold, with its position, generation and comments.
    ///
    /// The formats are "rle", "mc", "cells", "life105", "life106", "contest", "toml" and "apgcode".
    #[pyo3(signature = (format="rle"))]
    fn text(&self, py: Python, format: &str) -> PyResult<String> {
        self.to_text(py, format_named(format)?)
    }

    /// Returns an RLE of the rule and the cells alone.
    ///
    /// As in lifelib, it leaves out the position and the generation, unless the future of the cells depends on them.
    /// Use text() to keep them always.
    fn rle_string(&self, py: Python) -> PyResult<String> {
        let (text, cells) = (self.to_text(py, Format::Rle)?, &self.contents().cells);
        let is_placed = cells.topology() != Topology::Plane || cells.automaton().strobes() && cells.generation().bit(0);
        let mut lines = text.split_inclusive('\n').peekable();
        let place = lines.next_if(|line| line.starts_with("#CXRLE")).filter(|_| is_placed);
        Ok(place.into_iter().chain(lines.skip_while(|line| line.starts_with('#'))).collect())
    }

    /// Writes the pattern to a file, either whole or not at all.
    ///
    /// `format` is "png" or one of the formats of text(). By default the file's extension chooses it. A name that ends
    /// in ".gz" is compressed.
    #[pyo3(signature = (path, format=None))]
    fn save(&self, py: Python, path: PathBuf, format: Option<&str>) -> PyResult<()> {
        let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        let format = match format {
            Some("png") => None,
            Some(name) => Some(format_named(name)?),
            None if is_png => None,
            None => Some(Format::of_path(&path).ok_or_else(|| {
                value_error(format!("end the name with {} or .png, or give a format", Format::list_of_extensions()))
            })?),
        };
        let written = self.read(py, |cells| {
            Ok(write_atomically(&path, |out| match format {
                Some(format) => cells.write(out, format),
                None => draw(cells, None, None, out),
            }))
        });
        written?.map_err(|error| {
            if let lifeleap::Error::Io(_) = error { file_exception(&path, error) } else { exception(error) }
        })
    }

    /// Calls `save`. This is lifelib's name for it.
    fn write_file(&self, py: Python, filename: PathBuf) -> PyResult<()> {
        self.save(py, filename, None)
    }

    /// Saves the pattern as RLE, whatever the file's extension is.
    fn write_rle(&self, py: Python, filename: PathBuf) -> PyResult<()> {
        self.save(py, filename, Some("rle"))
    }

    /// Returns the bytes of a PNG that shows a box (x, y, width, height).
    ///
    /// The default box is the one that to_array() uses. `size` is (width, height) in pixels, and by default is chosen
    /// to suit the box.
    #[pyo3(signature = (r#box=None, size=None))]
    fn picture<'py>(
        &self,
        py: Python<'py>,
        r#box: Option<BoxArgument>,
        size: Option<(Int, Int)>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let size = size
            .map(|(width, height)| PyResult::Ok([width.into_unsigned("a width")?, height.into_unsigned("a height")?]));
        let (size, mut png) = (size.transpose()?, Vec::new());
        self.read(py, |cells| draw(cells, r#box.map(|area| area.0), size, &mut png))?;
        Ok(PyBytes::new(py, &png))
    }

    /// Returns the picture that a notebook shows, which has a margin unless the grid is finite.
    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let bounds = self.read(py, |cells| Ok(cells.bounds().filter(|_| cells.topology().size().is_none())))?;
        let framed =
            |Rect { x, y, width, height, .. }| BoxArgument(Rect::new(x - 1, y - 1, width + 2u32, height + 2u32));
        self.picture(py, bounds.map(framed), None)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let (text, is_literal) = self.read(py, |cells| {
            let is_literal = cells.is_literal() && cells.automaton().species().is_empty();
            let cells =
                if is_literal { with_literal_cells(cells, false, cells.settings()) } else { cells.try_clone() }?;
            // What is still literal here is a world of one species. Under B0, only a world file can hold its literal
            // cells.
            let needs_world_file = cells.is_literal() && cells.automaton().rule().is_some();
            let format = if needs_world_file { Format::World } else { Format::Macrocell };
            let mut options = WriteOptions::from(format);
            options.carries_rule = true;
            Ok((bytes_of(|text| cells.write(text, options))?, is_literal))
        })?;
        let arguments = (PyBytes::new(py, &text), is_literal).into_pyobject(py)?;
        Ok((py.import("lifeleap._native")?.getattr("_unpickle")?, arguments.into_any()))
    }
}
