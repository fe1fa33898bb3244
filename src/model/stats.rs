//! What a run did, and what it cost. `docs/measuring.md` explains each figure.
//!
//! Counts are always kept. Times, switches, collections and the timeline are kept only when
//! [`Settings::record_stats`](crate::Settings::record_stats) is set. Times are seconds since the pattern was loaded.

use serde::{Deserialize, Serialize};

/// Everything that has been counted so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// Each way of advancing that was used.
    pub engines: Vec<EngineUse>,
    /// Each change from one way of advancing to another.
    pub switches: Vec<Switch>,
    /// Hashlife's finished jumps, by length.
    pub jumps: Vec<Jumps>,
    /// The quadtree's levels, from the leaves up.
    pub levels: Vec<LevelCounts>,
    /// The node store as it is now.
    pub store: StoreSize,
    /// Each garbage collection. After 16,384 or more, the last record takes in the rest; the timeline counts them all.
    pub collections: Vec<Collection>,
    /// Samples spread over the run.
    pub timeline: Vec<Sample>,
    /// How far apart the uses of each level's RESULTs were, if
    /// [`Settings::record_reuse`](crate::Settings::record_reuse) is set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reuse: Vec<Reuse>,
    /// With that too, the misses that the same run would have under each memory limit, from the least that it could work
    /// in to the most that it would fill.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub miss_curve: Vec<Forecast>,
    /// The GPU, if one was opened, or if [`Engine::Auto`](crate::Engine::Auto) wanted one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<GpuUse>,
}

/// A way of advancing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Memoised jumps.
    Hashlife,
    /// Stepping every cell.
    Dense,
    /// Stepping only the tiles that have not settled.
    Tiles,
    /// Advancing each oscillating group of cells modulo its own period.
    Islands,
    /// Skipping whole periods of the pattern.
    Cycle,
    /// Memoised jumps, with opposite streams of spaceships kept apart.
    Streamlife,
    /// Stepping every cell on a graphics card.
    Gpu,
}

impl std::fmt::Display for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The share of a run that one method took.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EngineUse {
    /// The method.
    pub engine: Method,
    /// Its time, failed tries included.
    pub seconds: f64,
    /// The generations that it advanced, in decimal.
    pub steps: String,
}

/// The GPU of a run. Whether it advanced the cells is in [`Stats::engines`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GpuUse {
    /// Its name, if it was opened.
    pub adapter: Option<String>,
    /// What it is driven through: `vulkan`, `metal` or `dx12`.
    pub backend: Option<String>,
    /// How it steps the cells.
    pub tile: Option<GpuTile>,
    /// Why [`Engine::Auto`](crate::Engine::Auto) had to do without it.
    pub failure: Option<String>,
}

/// The cells that one workgroup of the GPU steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GpuTile {
    /// In cells, with the halo.
    pub width: u32,
    /// The same.
    pub height: u32,
    /// In the workgroup.
    pub threads: u32,
    /// The most in one dispatch.
    pub steps: u32,
    /// Whether a trial on the card chose these. A short run makes none.
    pub tuned: bool,
}

/// The moment at which a method took over.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Switch {
    /// When.
    pub seconds: f64,
    /// The generation, in decimal.
    pub generation: String,
    /// The method from then on.
    pub engine: Method,
}

/// The jumps of one length.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Jumps {
    /// Each was 2^`exponent` generations.
    pub exponent: u32,
    /// How many there were.
    pub count: u64,
}

/// The squares of side 2^`level`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevelCounts {
    /// The level: 5 for leaves.
    pub level: u32,
    /// Squares in the store now, garbage included.
    pub nodes: u64,
    /// Squares that RESULT looked up in the hash table.
    pub table_lookups: u64,
    /// Times that a RESULT was wanted.
    pub lookups: u64,
    /// Times that it was remembered, or already being computed.
    pub hits: u64,
    /// Times that it had to be computed.
    pub misses: u64,
}

/// The look-ups of the RESULTs of one level, by *distance*: how many other RESULTs, of any level, had been looked up
/// since the last look-up of the same one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reuse {
    /// The level of their squares.
    pub level: u32,
    /// Those that had no distance, since they were the first.
    pub first_uses: u64,
    /// Those at distances of 0, 1, 2 to 3, 4 to 7, and so on.
    pub distances: Vec<u64>,
}

/// What a run is expected to cost under one memory limit.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The limit.
    pub bytes: u64,
    /// The RESULTs computed, at all levels, and for the first time too.
    pub misses: u64,
    /// Whether it was worked out from only the start of the run, because the whole would have taken too long.
    pub extrapolated: bool,
}

/// The size of the node store.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StoreSize {
    /// Squares above the leaves.
    pub nodes: u64,
    /// Squares of 32 x 32 cells.
    pub leaves: u64,
    /// RESULTs remembered for jumps shorter than their squares allow.
    pub short_results: u64,
    /// The share of the hash tables' buckets in use.
    pub table_load: f64,
    /// Arena and table bytes for each node or leaf.
    pub bytes_per_node: f64,
    /// The nodes and leaves themselves.
    pub arena_bytes: u64,
    /// The hash tables, and the short results.
    pub table_bytes: u64,
    /// The most that arenas and tables have held together.
    pub peak_bytes: u64,
}

/// One garbage collection.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collection {
    /// When it started.
    pub at_seconds: f64,
    /// How long it took, with the refill of the tables.
    pub seconds: f64,
    /// Nodes and leaves before it.
    pub nodes_before: u64,
    /// Nodes and leaves that survived.
    pub nodes_after: u64,
    /// The arena bytes that it freed.
    pub bytes_freed: u64,
}

/// The running totals at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    /// When.
    pub seconds: f64,
    /// The last finished generation, in decimal.
    pub generation: String,
    /// The method at work.
    pub engine: Method,
    /// Nodes and leaves in the store.
    pub nodes: u64,
    /// The bytes of the store's arenas and tables.
    pub store_bytes: u64,
    /// The process's resident memory, where the system tells.
    pub resident_bytes: Option<u64>,
    /// RESULTs wanted so far.
    pub lookups: u64,
    /// RESULTs remembered so far.
    pub hits: u64,
    /// Collections so far.
    pub collections: u64,
}

impl Sample {
    /// The share of RESULTs that were remembered, if any was wanted.
    pub fn hit_rate(&self) -> Option<f64> {
        (self.lookups > 0).then(|| self.hits as f64 / self.lookups as f64)
    }
}
