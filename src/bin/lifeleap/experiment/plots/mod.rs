//! A sweep's plots. Some go `across` its combinations, some show what happened `within` a run, and some its `reuse`.

mod across;
mod plot;
mod reuse;
mod within;

use super::results::Results;
use anyhow::Result;
use std::path::Path;

/// A plot that would be empty is not drawn.
pub fn draw_plots(directory: &Path, results: &Results) -> Result<()> {
    let plots = [across::plots(results), within::plots(results), reuse::plots(results)];
    for (file, chart) in plots.into_iter().flatten().filter(|(_, chart)| !chart.is_empty()) {
        let svg = chart.svg()?;
        lifeleap::write_atomically(directory.join(format!("{file}.svg")), |out| out.write_all(svg.as_bytes()))?;
    }
    Ok(())
}
