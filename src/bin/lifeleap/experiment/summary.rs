//! A report as text, which is what `--stats -` prints.

use super::columns::aligned;
use super::report::{Hardware, Report};
use crate::text::escape_controls;
use bytesize::ByteSize;
use lifeleap::stats::{GpuTile, GpuUse, LevelCounts, Stats};
use std::fmt::{self, Formatter};

/// A summary shows at most this many levels, switches or jumps. The JSON has them all.
const MOST_LINES: usize = 40;
/// How many bins of the histogram of distances are added up in one column. Each bin is twice as wide as the last.
const BINS_PER_COLUMN: usize = 4;
const DISTANCE_COLUMNS: [&str; 7] = ["0-15", "16-255", "256-4Ki", "4Ki-64Ki", "64Ki-1Mi", "1Mi-16Mi", "more"];

pub fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

/// Joins the first `items` with commas.
fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = if items.len() > MOST_LINES { ", ..." } else { "" };
    items.take(MOST_LINES).collect::<Vec<_>>().join(", ") + more
}

/// Returns the GPU's name, the shape of its tiles and any failure, on one line.
fn described(GpuUse { adapter, backend, tile, failure, .. }: &GpuUse) -> String {
    let name = adapter.as_ref().zip(backend.as_ref()).map(|(adapter, backend)| format!("{adapter}, through {backend}"));
    let tile = tile.as_ref().map(|&GpuTile { width, height, threads, steps, tuned, .. }| {
        let how = if tuned { "tuned" } else { "not tuned" };
        format!("tiles of {width} x {height} on {threads} threads, steps to a dispatch up to {steps}, {how}")
    });
    [name, tile, failure.clone()].into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// Writes a table of levels, under its `heads`. The cells of a line are each followed by a tab.
fn write_levels(out: &mut Formatter, heads: String, lines: impl ExactSizeIterator<Item = String>) -> fmt::Result {
    let left_out = lines.len().saturating_sub(MOST_LINES);
    write!(out, "{}", aligned([heads].into_iter().chain(lines.take(MOST_LINES))))?;
    if left_out > 0 { writeln!(out, "  ... and {left_out} more levels") } else { Ok(()) }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_costs(out)?;
        self.write_counts(out)?;
        if self.stats.miss_curve.is_empty() { Ok(()) } else { self.write_reuse(out) }
    }
}

impl Report {
    /// Writes the time and the memory that the run took.
    fn write_costs(&self, out: &mut Formatter) -> fmt::Result {
        let Stats { engines, switches, jumps, store, collections, .. } = &self.stats;
        let cpu = self.cpu_seconds.map(|seconds| format!("; {seconds:.3} s of CPU")).unwrap_or_default();
        writeln!(
            out,
            "time         {:.3} s, of which {:.3} s advancing{cpu}",
            self.seconds,
            self.simulation_seconds()
        )?;
        if self.stats.parallel_seconds > 0.0 {
            let serial = 1.0 - self.stats.parallel_seconds / self.simulation_seconds();
            writeln!(out, "serial       {} of the advancing was on one thread", percent(Some(serial.max(0.0))))?;
        }
        for engine in engines {
            writeln!(out, "  {:<10} {:.3} s for {} steps", engine.engine, engine.seconds, engine.steps)?;
        }
        let switches = switches.iter().map(|switch| format!("{} from {}", switch.engine, switch.generation));
        writeln!(out, "engines      {}", listed(switches))?;
        if let Some(gpu) = &self.stats.gpu {
            writeln!(out, "gpu          {}", escape_controls(&described(gpu)))?;
        }
        let jumps = jumps.iter().map(|jumps| format!("{} x 2^{}", jumps.count, jumps.exponent));
        writeln!(out, "jumps        {}", listed(jumps))?;
        let mosaics = Vec::from_iter(self.stats.levels.iter().filter(|counts| counts.mosaic_jumps > 0));
        if !mosaics.is_empty() {
            let mosaics = mosaics.iter().map(|counts| format!("{} of level {}", counts.mosaic_jumps, counts.level));
            writeln!(out, "mosaics      {}", listed(mosaics))?;
        }
        writeln!(out, "peak RSS     {}", or_dash(self.peak_rss_bytes.map(ByteSize)))?;
        let [arenas, tables, peak] = [store.arena_bytes, store.table_bytes, store.peak_bytes].map(ByteSize);
        let (nodes, leaves, short) = (store.nodes, store.leaves, store.short_results);
        writeln!(out, "store        {nodes} nodes of 20 bytes, {leaves} leaves of 128, {short} short results")?;
        writeln!(out, "             {arenas} of arenas and {tables} of tables; {peak} at the peak")?;
        let (each, load) = (store.bytes_per_node, percent(Some(store.table_load)));
        writeln!(
            out,
            "             {each:.1} bytes for the average node or leaf, with its share of tables {load} full"
        )?;
        let (seconds, freed) = (self.collection_seconds(), collections.iter().map(|one| one.bytes_freed).sum());
        writeln!(out, "collections  {}, which took {seconds:.3} s and freed {}", self.collections(), ByteSize(freed))?;
        let Some(Hardware { instructions, cache_misses, l1_data_misses, tlb_misses }) = self.hardware else {
            return writeln!(out, "hardware     {}", or_dash(self.hardware_unavailable.as_ref()));
        };
        let [instructions, cache, l1, tlb] = [instructions, cache_misses, l1_data_misses, tlb_misses].map(or_dash);
        writeln!(out, "hardware     {instructions} instructions; misses: {cache} cache, {l1} L1 data, {tlb} TLB")
    }

    /// Writes the look-ups and misses, in all and for each level.
    fn write_counts(&self, out: &mut Formatter) -> fmt::Result {
        let cost = self.nanoseconds_per_lookup().map(|each| format!(", at {each:.1} ns each")).unwrap_or_default();
        writeln!(out, "look-ups     {}{cost}; {} missed", self.lookups(), self.misses())?;
        writeln!(out, "hit rate     {}", percent(self.hit_rate()))?;
        let lines = self.stats.levels.iter().map(
            |&LevelCounts { level, nodes, table_lookups, lookups, hits, misses, .. }| {
                let rate = percent((lookups > 0).then(|| hits as f64 / lookups as f64));
                format!("{level}\t{nodes}\t{table_lookups}\t{lookups}\t{hits}\t{misses}\t{rate}\t")
            },
        );
        write_levels(out, "level\tnodes\ttable look-ups\tlook-ups\thits\tmisses\thit rate\t".into(), lines)
    }

    /// Writes the distances between the uses of RESULTs, and the forecast of misses.
    fn write_reuse(&self, out: &mut Formatter) -> fmt::Result {
        let Stats { reuse, miss_curve, .. } = &self.stats;
        writeln!(out, "\nLook-ups, by the other RESULTs that were used since the same one last was:")?;
        let lines = reuse.iter().map(|level| {
            let mut columns = [0; DISTANCE_COLUMNS.len()];
            for (bin, count) in level.distances.iter().enumerate() {
                columns[(bin.saturating_sub(1) / BINS_PER_COLUMN).min(DISTANCE_COLUMNS.len() - 1)] += count;
            }
            format!("{}\t{}\t{}\t", level.level, level.first_uses, columns.map(|count| count.to_string()).join("\t"))
        });
        write_levels(out, format!("level\tfirst use\t{}\t", DISTANCE_COLUMNS.join("\t")), lines)?;
        let fewest = miss_curve.last().map_or(1, |peak| peak.misses) as f64;
        let lines = miss_curve.iter().rev().map(|point| {
            let remark = if point.extrapolated { "extrapolated" } else { "" };
            format!("{}\t{}\t{:.2}\t{remark}", ByteSize(point.bytes), point.misses, point.misses as f64 / fewest)
        });
        write!(out, "\nForecast:\n{}", aligned(["memory cap\tmisses\ttimes\t".into()].into_iter().chain(lines)))?;
        writeln!(out, "{}", self.forecast_sentence())
    }

    /// Returns the gist of the forecast, in words.
    pub fn forecast_sentence(&self) -> String {
        match self.cliff_bytes().map(ByteSize) {
            None => "No RESULT was computed, so there is no forecast.".into(),
            Some(cap) if self.doubling_bytes().is_some() => {
                format!("The misses are forecast to double under a cap of {cap}.")
            }
            Some(cap) => format!("The misses stay under double down to {cap}. Less may not hold the work in hand."),
        }
    }
}
