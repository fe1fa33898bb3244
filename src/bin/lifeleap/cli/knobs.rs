//! The options that say how a run uses the machine.

use super::values::{count, memory_size, one_of, positive_count, table_load};
use lifeleap::{Engine, GcPolicy, Isa, LeafSize, NodeHasher, NodeTable, Settings};
use std::num::NonZeroUsize;

pub const ISA_VARIABLE: &str = "LIFELEAP_ISA";

const SWITCH: &[(&str, bool)] = &[("on", true), ("off", false)];

/// No knob changes a result, and `sweep` can vary each.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Engine options", about = None, long_about = None)]
pub struct Knobs {
    /// Which engine steps the cells; the result is the same [default: auto]
    #[arg(long, value_parser = one_of(Engine::NAMES))]
    engine: Option<Engine>,
    /// The most threads to use [default: every core, but one for hashlife and streamlife under --stats or sweep]
    #[arg(long, value_name = "N", value_parser = positive_count)]
    threads: Option<NonZeroUsize>,
    /// The most memory to use, such as 512MiB or 4GB [default: 3/4 of what is available]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    max_memory: Option<u64>,
    /// Which memoised results survive a garbage collection [default: keep-useful]
    #[arg(long, value_name = "POLICY", value_parser = one_of(GcPolicy::NAMES))]
    gc: Option<GcPolicy>,
    /// Hashlife jumps at most 2^K generations at once
    #[arg(long, value_name = "K")]
    max_jump: Option<u32>,
    /// The hash function of the node tables [default: ahash]
    #[arg(long, value_parser = one_of(NodeHasher::NAMES))]
    hasher: Option<NodeHasher>,
    /// The kind of table in which Hashlife finds its nodes [default: lock-free]
    #[arg(long, value_name = "KIND", value_parser = one_of(NodeTable::NAMES))]
    table: Option<NodeTable>,
    /// Whether to ask for huge pages for the node store [default: on]
    #[arg(long, value_name = "SWITCH", value_parser = one_of(SWITCH))]
    huge_pages: Option<bool>,
    /// The share of its slots at which a node table grows [default: 0.8125]
    #[arg(long, value_name = "F", value_parser = table_load)]
    table_load: Option<f64>,
    /// The most squares that Hashlife works on together; 1 is the textbook algorithm [default: 128]
    #[arg(long, value_name = "N", value_parser = positive_count)]
    batch: Option<NonZeroUsize>,
    /// Whether Hashlife asks for memory before it needs it [default: on]
    #[arg(long, value_name = "SWITCH", value_parser = one_of(SWITCH))]
    prefetch: Option<bool>,
    /// The most entries in Hashlife's table of recent look-ups; 0 turns it off [default: 8192]
    #[arg(long, value_name = "N", value_parser = count)]
    recent: Option<usize>,
    /// The side of Hashlife's leaves under a two-state rule [default: 32]
    #[arg(long, value_name = "CELLS", value_parser = one_of(LeafSize::NAMES))]
    leaf: Option<LeafSize>,
    /// The best instruction set to use [default: the best that the processor has]
    #[arg(long, env = ISA_VARIABLE, value_parser = one_of(Isa::NAMES))]
    isa: Option<Isa>,
    /// Whether auto may use a GPU, in a build that has that engine [default: on, unless memory is capped]
    #[arg(long, value_name = "SWITCH", value_parser = one_of(SWITCH))]
    gpu: Option<bool>,
}

/// The defaults, with one memory limit for the whole process.
pub fn limited_settings(max_memory: Option<u64>) -> Settings {
    super::process::share_one_heap(max_memory.is_some());
    let mut settings = Settings::default();
    settings.max_memory = max_memory;
    settings.sharing_memory()
}

impl Knobs {
    pub fn settings(&self) -> Settings {
        let mut settings = limited_settings(self.max_memory);
        settings.engine = self.engine.unwrap_or(settings.engine);
        settings.threads = self.threads;
        settings.gpu = self.gpu;
        settings.gc = self.gc.unwrap_or(settings.gc);
        settings.max_jump = self.max_jump;
        settings.hasher = self.hasher.unwrap_or(settings.hasher);
        settings.table = self.table.unwrap_or(settings.table);
        settings.huge_pages = self.huge_pages.unwrap_or(settings.huge_pages);
        settings.table_load = self.table_load.unwrap_or(settings.table_load);
        settings.batch = self.batch.unwrap_or(settings.batch);
        settings.prefetch = self.prefetch.unwrap_or(settings.prefetch);
        settings.recent = self.recent.unwrap_or(settings.recent);
        settings.leaf = self.leaf.unwrap_or(settings.leaf);
        settings.isa = self.isa.unwrap_or(settings.isa);
        settings
    }
}
