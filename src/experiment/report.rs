//! What `--stats` writes: JSON, or a summary to read.

use bytesize::ByteSize;
use lifeleap::stats::Stats;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Within a version fields are added, but never changed or removed.
pub const VERSION: u32 = 1;
/// A summary shows this many levels, switches or jumps. The JSON has them all.
const MOST_LINES: usize = 40;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    /// Reading and writing included.
    pub seconds: f64,
    pub peak_rss_bytes: Option<u64>,
    pub hardware: Option<Hardware>,
    pub hardware_unavailable: Option<String>,
    /// Of the last state.
    pub fingerprint: Option<String>,
    #[serde(flatten)]
    pub stats: Stats,
}

#[derive(Serialize, Deserialize)]
pub struct Hardware {
    pub instructions: Option<u64>,
    pub cache_misses: Option<u64>,
    pub l1_data_misses: Option<u64>,
    pub tlb_misses: Option<u64>,
}

impl Report {
    /// Not every one may have a record of its own.
    pub fn collections(&self) -> u64 {
        self.stats.timeline.last().map_or(0, |now| now.collections)
    }

    /// The time spent advancing, without reading and writing.
    pub fn simulation_seconds(&self) -> f64 {
        self.stats.engines.iter().fold(0.0, |total, engine| total + engine.seconds)
    }

    pub fn hit_rate(&self) -> Option<f64> {
        self.stats.timeline.last()?.hit_rate()
    }
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = if items.len() > MOST_LINES { ", ..." } else { "" };
    items.take(MOST_LINES).collect::<Vec<_>>().join(", ") + more
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Stats { engines, switches, jumps, levels, store, collections, .. } = &self.stats;
        writeln!(out, "time         {:.3} s, of which {:.3} s advancing", self.seconds, self.simulation_seconds())?;
        for engine in engines {
            writeln!(out, "  {:<10} {:.3} s for {} steps", engine.engine, engine.seconds, engine.steps)?;
        }
        let switches = switches.iter().map(|switch| format!("{} from {}", switch.engine, switch.generation));
        writeln!(out, "engines      {}", listed(switches))?;
        writeln!(
            out,
            "jumps        {}",
            listed(jumps.iter().map(|jumps| format!("{} x 2^{}", jumps.count, jumps.exponent)))
        )?;
        writeln!(out, "peak RSS     {}", or_dash(self.peak_rss_bytes.map(ByteSize)))?;
        let [arenas, tables, peak] = [store.arena_bytes, store.table_bytes, store.peak_bytes].map(ByteSize);
        writeln!(
            out,
            "store        {} nodes, {} leaves, {} short results",
            store.nodes, store.leaves, store.short_results
        )?;
        writeln!(out, "             {arenas} of arenas and {tables} of tables; {peak} at the peak")?;
        writeln!(
            out,
            "             {:.1} bytes a node; tables {} full",
            store.bytes_per_node,
            percent(Some(store.table_load))
        )?;
        let seconds = collections.iter().fold(0.0, |total, collection| total + collection.seconds);
        let freed = ByteSize(collections.iter().map(|collection| collection.bytes_freed).sum());
        writeln!(out, "collections  {}, which took {seconds:.3} s and freed {freed}", self.collections())?;
        match &self.hardware {
            Some(Hardware { instructions, cache_misses, l1_data_misses, tlb_misses }) => {
                let [instructions, cache, l1, tlb] =
                    [instructions, cache_misses, l1_data_misses, tlb_misses].map(|count| or_dash(*count));
                writeln!(
                    out,
                    "hardware     {instructions} instructions; misses: {cache} cache, {l1} L1 data, {tlb} TLB"
                )?;
            }
            None => writeln!(out, "hardware     {}", or_dash(self.hardware_unavailable.as_ref()))?,
        }
        writeln!(out, "hit rate     {}", percent(self.hit_rate()))?;
        writeln!(
            out,
            "level {:>12} {:>14} {:>12} {:>12} {:>12} {:>9}",
            "nodes", "table look-ups", "look-ups", "hits", "misses", "hit rate"
        )?;
        for level in levels.iter().take(MOST_LINES) {
            let rate = percent((level.lookups > 0).then(|| level.hits as f64 / level.lookups as f64));
            write!(out, "{:>5} {:>12} {:>14} ", level.level, level.nodes, level.table_lookups)?;
            writeln!(out, "{:>12} {:>12} {:>12} {rate:>9}", level.lookups, level.hits, level.misses)?;
        }
        if levels.len() > MOST_LINES {
            writeln!(out, "  ... and {} more levels", levels.len() - MOST_LINES)
        } else {
            Ok(())
        }
    }
}
