//! Statistics of a run: which engines ran, how well Hashlife's memo worked, and what memory it took.
//!
//! [`Pattern::stats`](crate::Pattern::stats) returns a [`Stats`], and the other types here are its parts. They
//! serialise to the JSON that `--stats` writes, which `docs/measuring.md` describes.
//!
//! Counts are always kept. Times, switches, collections and the timeline are kept only when
//! [`Settings::record_stats`](crate::Settings::record_stats) is set. A moment is given in seconds since the pattern was
//! loaded. Generations are given as decimal strings, since they may not fit in any integer type.
//!
//! A *node* of *level* n is a square of 2^n x 2^n cells in Hashlife's quadtree, and the smallest are its *leaves*. A
//! node's *RESULT* is its central half some generations later, which Hashlife computes once and then remembers.

use serde::{Deserialize, Serialize};

/// Everything that has been measured so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// The time and the generations of each method that was used.
    pub engines: Vec<EngineUse>,
    /// The time for which work was shared among several threads. The rest of the run is its *serial* part.
    #[serde(default)]
    pub parallel_seconds: f64,
    /// Each change from one method to another. A long run keeps only the first 10,000 or fewer.
    pub switches: Vec<Switch>,
    /// Hashlife's finished jumps, counted by length.
    pub jumps: Vec<Jumps>,
    /// The counts for each level of the quadtree, from the leaves up.
    pub levels: Vec<LevelCounts>,
    /// The present size of the node store.
    pub store: StoreSize,
    /// Each garbage collection. After 16,384 or more, the rest are added to the last entry. The timeline counts them
    /// all.
    pub collections: Vec<Collection>,
    /// Samples of the running totals, spread over the run.
    pub timeline: Vec<Sample>,
    /// How far apart the uses of each level's RESULTs were. It is empty unless
    /// [`Settings::record_reuse`](crate::Settings::record_reuse) is set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reuse: Vec<Reuse>,
    /// The misses that the same run would have under various memory limits, from the least that it could work in to the
    /// most that it would fill. It is empty unless [`Settings::record_reuse`](crate::Settings::record_reuse) is set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub miss_curve: Vec<Forecast>,
    /// The GPU, if one was opened, or if [`Engine::Auto`](crate::Engine::Auto) wanted one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<GpuUse>,
}

/// A way of advancing a pattern: one of the engines, or skipping a cycle. An [`Engine`](crate::Engine) is what a user
/// may ask for, and this is what was used. It displays as its name in lower case.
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

/// The part of a run that one method carried out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EngineUse {
    /// The method.
    pub engine: Method,
    /// The time that the method took, including attempts that were abandoned.
    pub seconds: f64,
    /// The generations that the method advanced, in decimal.
    pub steps: String,
}

/// The GPU of a run. [`Stats::engines`] says whether it advanced the cells.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GpuUse {
    /// The GPU's name, if it was opened.
    pub adapter: Option<String>,
    /// The graphics interface that drives it: `vulkan`, `metal` or `dx12`.
    pub backend: Option<String>,
    /// How the work is divided among its workgroups.
    pub tile: Option<GpuTile>,
    /// The reason why [`Engine::Auto`](crate::Engine::Auto) had to do without the GPU, if it did.
    pub failure: Option<String>,
}

/// The rectangle of cells that one workgroup of the GPU steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GpuTile {
    /// The width in cells, including the *halo*: the margin that is read from neighbouring tiles and then discarded.
    pub width: u32,
    /// The height in cells, including the halo.
    pub height: u32,
    /// The number of threads in the workgroup.
    pub threads: u32,
    /// The most generations that one dispatch of the shader advances.
    pub steps: u32,
    /// Whether these figures were chosen by timing several on the GPU. A short run uses defaults instead.
    pub tuned: bool,
}

/// The moment at which a method took over.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Switch {
    /// The time of the switch.
    pub seconds: f64,
    /// The generation at the switch, in decimal.
    pub generation: String,
    /// The method that ran from then on.
    pub engine: Method,
}

/// Hashlife's jumps of one length.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Jumps {
    /// Each jump advanced 2^`exponent` generations.
    pub exponent: u32,
    /// The number of such jumps.
    pub count: u64,
}

/// The counts for one level of the quadtree, whose nodes have sides of 2^`level` cells.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevelCounts {
    /// The level, which is 5 for leaves.
    pub level: u32,
    /// The nodes of this level that are in the store, including garbage.
    pub nodes: u64,
    /// How many times the RESULT recursion looked for a node of this level in the hash table.
    pub table_lookups: u64,
    /// How many times the RESULT of a node of this level was wanted.
    pub lookups: u64,
    /// How many of those RESULTs were remembered, or were already being computed.
    pub hits: u64,
    /// How many of those RESULTs had to be computed.
    pub misses: u64,
    /// How many jumps were made by a [mosaic](crate::Settings::mosaic) that wanted no RESULT above this level.
    #[serde(default)]
    pub mosaic_jumps: u64,
}

/// The look-ups of one level's RESULTs, counted by *distance*. The distance of a look-up is the number of other
/// RESULTs, of any level, that have been looked up since the same RESULT last was.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reuse {
    /// The level of the nodes whose RESULTs were looked up.
    pub level: u32,
    /// The look-ups that had no distance, since each was the first of its RESULT.
    pub first_uses: u64,
    /// The numbers of look-ups at distances of 0, 1, 2 to 3, 4 to 7, and so on.
    pub distances: Vec<u64>,
}

/// What a run is expected to cost under one memory limit.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The memory limit.
    pub bytes: u64,
    /// The RESULTs that would be computed, at all levels, counting both first and repeated computations.
    pub misses: u64,
    /// Whether the figure was extrapolated from the start of the run, because replaying all of it would take too long.
    pub extrapolated: bool,
}

/// The size of the node store, which keeps the nodes in arenas and finds them through hash tables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StoreSize {
    /// The number of nodes above the leaves.
    pub nodes: u64,
    /// The number of leaves, which are squares of 32 x 32 cells.
    pub leaves: u64,
    /// The number of RESULTs that are remembered for jumps shorter than the longest that their nodes allow.
    pub short_results: u64,
    /// The share of the hash tables' buckets that is in use, from 0 to 1.
    pub table_load: f64,
    /// The bytes of the arenas and the tables, divided by the number of nodes and leaves.
    pub bytes_per_node: f64,
    /// The bytes of the nodes and leaves themselves.
    pub arena_bytes: u64,
    /// The bytes of the hash tables, and of the short results.
    pub table_bytes: u64,
    /// The most bytes that the arenas and the tables have held together.
    pub peak_bytes: u64,
}

/// One garbage collection.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collection {
    /// The time at which the collection started.
    pub at_seconds: f64,
    /// How long it took, including the time to refill the hash tables.
    pub seconds: f64,
    /// The number of nodes and leaves before the collection.
    pub nodes_before: u64,
    /// The number of nodes and leaves that survived.
    pub nodes_after: u64,
    /// The bytes of the arenas that were freed.
    pub bytes_freed: u64,
}

/// The running totals at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    /// The time of the sample.
    pub seconds: f64,
    /// The last finished generation, in decimal.
    pub generation: String,
    /// The method that was running.
    pub engine: Method,
    /// The number of nodes and leaves in the store.
    pub nodes: u64,
    /// The bytes of the store's arenas and tables.
    pub store_bytes: u64,
    /// The process's resident memory, if the operating system reports it.
    pub resident_bytes: Option<u64>,
    /// How many times a RESULT has been wanted so far.
    pub lookups: u64,
    /// How many of those RESULTs were remembered.
    pub hits: u64,
    /// The number of garbage collections so far.
    pub collections: u64,
    /// Whether the run was thrashing at its last collection.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thrashing: Option<Thrashing>,
}

/// The finding that Hashlife keeps computing the RESULTs that it has had to forget, because its memory limit is too
/// low.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Thrashing {
    /// How many RESULTs are being computed for each one that is new.
    pub times: f64,
    /// An estimate of the limit under which the run would keep all the RESULTs that it has been using.
    pub needed_bytes: u64,
}

impl Thrashing {
    /// Returns the limit that is needed, rounded up to whole MiB.
    pub fn needed_mebibytes(&self) -> u64 {
        self.needed_bytes.div_ceil(1 << 20)
    }
}

impl std::fmt::Display for Thrashing {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "memory is so short that each result is being computed {:.0} times", self.times)
    }
}

impl Sample {
    /// Returns the share of look-ups that found their RESULT remembered, or `None` if there has been no look-up.
    pub fn hit_rate(&self) -> Option<f64> {
        (self.lookups > 0).then(|| self.hits as f64 / self.lookups as f64)
    }
}
