//! Text, files, pictures and pickles.

use super::indexing::usual_area;
use super::{Cells, Pattern};
use crate::errors::{exception, in_file, invalid, one_of};
use crate::numbers::{Area, Int};
use crate::rules::{SpeciesFields, rule_override};
use crate::workspace::Workspace;
use lifeleap::{Canvas, Format, Operation, Rect, Result, Settings, Topology, WriteOptions, write_atomically};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::io::Write;
use std::path::PathBuf;

/// Reads a file in any format, perhaps gzipped or zipped. The other arguments are those of `Pattern`, and rules are first
/// looked for beside the file.
#[pyfunction]
#[pyo3(signature = (path, rule=None, *, species=None, rules=None, workspace=None))]
pub fn load(
    py: Python,
    path: PathBuf,
    rule: Option<String>,
    species: Option<Vec<SpeciesFields>>,
    rules: Option<PathBuf>,
    workspace: Option<Py<Workspace>>,
) -> PyResult<Pattern> {
    let workspace = Workspace::or_default(py, workspace)?;
    let (own, settings) = (workspace.get(), workspace.get().shared.settings());
    let rule = rule_override(rule, species, rules, Some(&path), settings)?;
    let read = own.work(py, || Ok(rule.read_options().load(&path, settings)))?;
    let mut cells = read.map_err(|error| in_file(&path, error))?;
    Pattern::make(py, Some(workspace), |_| rule.apply(&mut cells).map(|()| cells))?
        .warned(py, Some(&path.to_string_lossy()))
}

/// Pickles name this, so it stays as it is.
#[pyfunction]
pub fn _unpickle(py: Python, text: &[u8], is_literal: bool) -> PyResult<Pattern> {
    Pattern::make(py, None, |settings| {
        let cells = Cells::read(text, settings)?;
        if is_literal { on_torus(&cells, true, settings) } else { Ok(cells) }
    })
}

/// The same shown cells, on a torus that is literal or not. Files other than the contest's and worlds cannot say so.
fn on_torus(cells: &Cells, is_literal: bool, settings: &Settings) -> Result<Cells> {
    let (Some(rule), Topology::Torus(size)) = (cells.automaton().rule(), cells.topology()) else {
        return cells.try_clone();
    };
    let mut blank = if is_literal {
        Cells::literal_torus(rule, size, settings)
    } else {
        Cells::new(rule, cells.topology(), settings)
    }?;
    blank.set_generation(cells.generation().clone())?;
    blank.combined(Operation::Or, cells)
}

fn bytes_of(write: impl FnOnce(&mut Text) -> Result<()>) -> Result<Vec<u8>> {
    let mut text = Text(Vec::new());
    write(&mut text).map(|()| text.0)
}

/// Unlike a vector, it fails if the system has no more memory.
struct Text(Vec<u8>);

impl Write for Text {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn draw(cells: &Cells, area: Option<Rect>, size: Option<[usize; 2]>, out: impl Write) -> Result<()> {
    let area = area.or_else(|| usual_area(cells)).unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32));
    let canvas = size.map_or_else(|| Canvas::fitting(&area), |[width, height]| Canvas::sized(&area, width, height));
    canvas?.write_png(&cells.snapshot()?, out)
}

impl Pattern {
    pub(super) fn written(&self, py: Python, format: Format) -> PyResult<String> {
        let bytes = self.read(py, |cells| bytes_of(|text| cells.write(text, format)))?;
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()))
    }
}

#[pymethods]
impl Pattern {
    /// What a file would hold, with its position, generation and comments. The formats are "rle", "mc", "cells",
    /// "life105", "life106", "contest", "toml" and "apgcode".
    #[pyo3(signature = (format="rle"))]
    fn text(&self, py: Python, format: &str) -> PyResult<String> {
        self.written(py, one_of("the format", Format::NAMES, format)?)
    }

    /// An RLE of the rule and the cells alone. As in lifelib, it does not say where they are, unless their future depends
    /// on that. text() does.
    fn rle_string(&self, py: Python) -> PyResult<String> {
        let (text, cells) = (self.written(py, Format::Rle)?, &self.value().cells);
        let is_placed = cells.topology() != Topology::Plane || cells.automaton().strobes() && cells.generation().bit(0);
        let mut lines = text.split_inclusive('\n').peekable();
        let place = lines.next_if(|line| line.starts_with("#CXRLE")).filter(|_| is_placed);
        Ok(place.into_iter().chain(lines.skip_while(|line| line.starts_with('#'))).collect())
    }

    /// Writes a file, whole or not at all. Its extension names the format, unless one of text()'s or "png" is given, and
    /// ".gz" compresses it.
    #[pyo3(signature = (path, format=None))]
    fn save(&self, py: Python, path: PathBuf, format: Option<&str>) -> PyResult<()> {
        let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        let format = match format {
            Some("png") => None,
            Some(name) => Some(one_of("the format", Format::NAMES, name)?),
            None if is_png => None,
            None => Some(Format::of_path(&path).ok_or_else(|| {
                invalid("end the name with .rle, .mc, .cells, .lif, .life, .in, .toml or .png, or give a format")
            })?),
        };
        let written = self.read(py, |cells| {
            Ok(write_atomically(&path, |out| match format {
                Some(format) => cells.write(out, format),
                None => draw(cells, None, None, out),
            }))
        });
        written?
            .map_err(|error| if let lifeleap::Error::Io(_) = error { in_file(&path, error) } else { exception(error) })
    }

    /// The same as `save`.
    fn write_file(&self, py: Python, filename: PathBuf) -> PyResult<()> {
        self.save(py, filename, None)
    }

    /// The same as `save`, in RLE whatever the name.
    fn write_rle(&self, py: Python, filename: PathBuf) -> PyResult<()> {
        self.save(py, filename, Some("rle"))
    }

    /// A PNG of a box (x, y, width, height), which is that of to_array() unless one is given. Its `size` is
    /// (width, height) in pixels, or else suits the pattern.
    #[pyo3(signature = (r#box=None, size=None))]
    fn picture<'py>(
        &self,
        py: Python<'py>,
        r#box: Option<Area>,
        size: Option<(Int, Int)>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let size = size.map(|(width, height)| PyResult::Ok([width.small("a width")?, height.small("a height")?]));
        let (size, mut png) = (size.transpose()?, Vec::new());
        self.read(py, |cells| draw(cells, r#box.map(|area| area.0), size, &mut png))?;
        Ok(PyBytes::new(py, &png))
    }

    /// What a notebook shows: the picture, with a margin.
    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let bounds = self.read(py, |cells| Ok(cells.bounds().filter(|_| cells.topology().size().is_none())))?;
        let framed = |Rect { x, y, width, height, .. }| Area(Rect::new(x - 1, y - 1, width + 2u32, height + 2u32));
        self.picture(py, bounds.map(framed), None)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let (text, is_literal) = self.read(py, |cells| {
            let is_literal = cells.is_literal() && cells.automaton().species().is_empty();
            let cells = if is_literal { on_torus(cells, false, cells.settings()) } else { cells.try_clone() }?;
            // Under B0, only a world file has the literal cells.
            let is_flipped = cells.is_literal() && cells.automaton().rule().is_some();
            let format = if is_flipped { Format::World } else { Format::Macrocell };
            let mut options = WriteOptions::from(format);
            options.carries_rule = true;
            Ok((bytes_of(|text| cells.write(text, options))?, is_literal))
        })?;
        let arguments = (PyBytes::new(py, &text), is_literal).into_pyobject(py)?;
        Ok((py.import("lifeleap._native")?.getattr("_unpickle")?, arguments.into_any()))
    }
}
