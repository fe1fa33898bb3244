//! Chooses what each of a sweep's plots shows. Each of the first three files turns the sweep's results into charts,
//! which `chart` then draws. `within` is the simplest to read first.
//!
//! | file | plots |
//! |---|---|
//! | `across` | a point for each combination: time, misses, hit rate, speed-up and the cost of a look-up |
//! | `within` | a line for each combination: its levels, and its memory and progress over time |
//! | `reuse` | the distances between uses of RESULTs, and the forecast of misses |
//! | `plot` | (none) the titles and points that the others share |

mod across;
mod plot;
mod reuse;
mod within;

use super::results::Results;
use anyhow::Result;
use std::path::Path;

/// Writes the plots of `results` as SVG files in `directory`. A plot that would be empty is left out.
pub fn draw_plots(directory: &Path, results: &Results) -> Result<()> {
    let plots = [across::plots(results), within::plots(results), reuse::plots(results)];
    for (file, chart) in plots.into_iter().flatten().filter(|(_, chart)| !chart.is_empty()) {
        let svg = chart.svg()?;
        lifeleap::write_atomically(directory.join(format!("{file}.svg")), |out| out.write_all(svg.as_bytes()))?;
    }
    Ok(())
}
